"""The tokens of a paper with its macros expanded, its conditionals settled, and its other files read in place."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symbolic.errors import InputError
from symbolic.latex.source.conditions import Conditions
from symbolic.latex.source.files import Folder
from symbolic.latex.source.macros import DEFINERS, PRIMITIVE, Macro, definitions
from symbolic.latex.source.stream import Stream, Unfinished
from symbolic.latex.source.tokens import FAULT, Token, tokens_of

MOST_EXPANDED = 20_000  # Tokens that one use of a macro may give.
MOST_FILES = 2000
_INPUTS = (r"\input", r"\include", r"\subfile", r"\InputIfFileExists")
_IMPORTS = (r"\import", r"\subimport", r"\inputfrom", r"\subinputfrom")
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls", r"\LoadClass": ".cls"}
_IGNORED = (r"\long", r"\global", r"\protected", r"\protect", r"\relax", r"\expandafter", r"\noexpand", r"\xspace")
# What common packages define, or nearly every author does. The paper's own definitions replace these.
_USUAL = r"""
\def\eps{\varepsilon} \def\E{\mathbb{E}} \def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}}
\def\P{\mathbb{P}} \DeclareMathOperator\Var{Var} \DeclareMathOperator\Cov{Cov} \DeclareMathOperator\KL{KL}
\DeclareMathOperator\TV{TV} \DeclareMathOperator\tr{tr}
\DeclarePairedDelimiter\abs\lvert\rvert \DeclarePairedDelimiter\norm\lVert\rVert
\DeclarePairedDelimiter\ceil\lceil\rceil \DeclarePairedDelimiter\floor\lfloor\rfloor
"""


class Expansion:
    """`problems` has each file that could not be read, with the place that asks for it."""

    def __init__(self, folder: Folder | None = None) -> None:
        self.stream, self.macros = Stream(), dict[str, Macro]()
        self.problems: list[tuple[Token, str]] = []
        self.used: dict[str, Macro] = {}  # Those without parameters, since whoever reads the tokens last cleared it.
        self._folder, self._opened = folder, list[str]()
        self._conditions = Conditions(self.stream, self.macros)
        self._origins: dict[str, int | None] = {}  # The unsettled conditional that each was defined in.
        self._groups: list[tuple[str, dict[str, Macro | None]]] = []  # What to restore as each ends.
        self._has_body = False
        self._first_use, self._seen, self._made = Token("", "", 0), 0, 0
        for _ in self.of(_USUAL, ""):
            pass
        self._origins.clear()

    def of(self, text: str, file: str) -> Iterator[Token]:
        self.stream.open(file, tokens_of(text, file))
        while token := self.stream.take():
            if token.text[0] != "\\":
                self._note_group(token.text, "{", "}")
                yield token
                continue
            try:
                yield from self._command(token)
            except Unfinished:
                yield token._replace(text=f"{FAULT}an argument of `{token.text}` is missing or is never closed")

    def _command(self, token: Token) -> Iterator[Token]:
        name = token.text
        if name in self.macros and name not in (r"\begin", r"\end", *_INPUTS):
            self._expand(name, token)
        elif name in DEFINERS:
            for defined, macro in definitions(token, self.stream, self.macros):
                self._define(defined, macro, token)
        elif name in (r"\begin", r"\end"):
            yield from self._environment(token)
        elif name in _INPUTS or name in _IMPORTS or name in _PACKAGES:
            self._input(token)
        elif name == r"\endinput":
            if not self._conditions.doubt and self.stream.files:
                self.stream.close()
        elif name == r"\csname":
            self.stream.put_back(
                [token._replace(text="\\" + "".join(it.text for it in self.stream.until(r"\endcsname")))]
            )
        elif name.startswith(PRIMITIVE) and name != PRIMITIVE:
            yield token._replace(text=name[1:])
        elif name not in _IGNORED and not self._conditions.obey(token):
            self._note_group(name, r"\begingroup", r"\endgroup")
            yield token

    def _environment(self, token: Token) -> Iterator[Token]:
        """`\\begin{name}` is one token."""
        kind = self.stream.word()
        name = f"{token.text}{{{kind}}}"
        self._has_body |= kind == "document"
        self._note_group(name, rf"\begin{{{kind}}}", rf"\end{{{kind}}}")
        if name not in self.macros:
            yield token._replace(text=name)
        elif token.text == r"\begin":
            self._expand(name, token)
            yield token._replace(text=name)
        else:
            self.stream.put_back([token._replace(text="\\" + name)])
            self._expand(name, token)

    def _expand(self, name: str, use: Token) -> None:
        stream, macro = self.stream, self.macros[name]
        if stream.taken_from_files != self._seen:
            self._first_use, self._made = use._replace(text=name), 0
        tokens = macro.expanded(use, stream)
        self._seen = stream.taken_from_files
        self._made += 1 + min(len(tokens), len(macro.body) if self._made == 0 else len(tokens))
        if not macro.parameters:
            self.used[name] = macro
        if self._made > MOST_EXPANDED:  # Later uses then cost no time.
            endless = Macro.faulty(use, f"the macro `{self._first_use.text}` expands without end")
            self.macros[self._first_use.text], tokens = endless, list(endless.body)
            stream.pending.clear()
        stream.put_back(tokens)

    def _define(self, name: str, macro: Macro, definer: Token) -> None:
        earlier, doubt = self.macros.get(name), self._conditions.doubt
        if name in self._origins and earlier:
            if "rovide" in definer.text:
                return
            # TeX refuses a second `\newcommand`, so only one of the two can have been obeyed.
            is_rival = definer.text == r"\newcommand" or (doubt is not None and doubt == self._origins[name])
            if is_rival and not earlier.means_the_same(macro):
                macro = Macro.faulty(
                    definer, f"`{name}` has two definitions, and the source does not settle which holds"
                )
        if self._groups and definer.text not in (r"\gdef", r"\xdef"):
            self._groups[-1][1].setdefault(name, earlier)
        self.macros[name], self._origins[name] = macro, doubt

    def _note_group(self, text: str, opener: str, closer: str) -> None:
        """In the preamble, braces are nearly always those of an argument, so they keep nothing local."""
        if text == opener and self._has_body:
            self._groups.append((closer, {}))
        elif text == closer and any(closer == it for it, _ in self._groups[-(1 if text == "}" else 20) :]):
            while True:
                ending, earlier = self._groups.pop()
                self.macros.update({name: macro for name, macro in earlier.items() if macro})
                for name in (name for name, macro in earlier.items() if macro is None):
                    self.macros.pop(name, None)
                if ending == closer:
                    return

    def _input(self, token: Token) -> None:
        suffix = _PACKAGES.get(token.text)
        if suffix:
            self.stream.optional()
        prefix = f"{self._file_name()}/" if token.text in _IMPORTS else ""
        names = self._file_name().split(",") if suffix else [prefix + self._file_name()]
        for name in reversed(names) if self._folder else ():
            assert self._folder
            try:
                file, text = self._folder.read(name.strip(), suffix or ".tex", token.file)
                if not (suffix and file in self._opened):
                    self._open(file, text, at_is_letter=bool(suffix))
            except InputError as error:
                if not suffix and token.text != r"\InputIfFileExists":  # A package is seldom in the folder.
                    self.problems.append((token, error.message))

    def _open(self, file: str, text: str, *, at_is_letter: bool) -> None:
        if any(file == name for name, _, _ in self.stream.files):
            raise InputError(f"`{file}` is already being read, so this would go round in a circle")
        if len(self._opened) >= MOST_FILES:
            raise InputError(f"`{file}` is past the limit of {MOST_FILES:,} files")
        self._opened.append(file)
        self.stream.open(file, tokens_of(text, file, at_is_letter=at_is_letter))

    def _file_name(self) -> str:
        tokens, stream = list[Token](), self.stream
        if stream.skip("{"):
            with suppress(Unfinished):
                tokens = stream.until("}")
        else:  # As in `\input intro`.
            while (token := stream.take()) and token.text[0] != "\\" and not (tokens and token.is_spaced):
                tokens.append(token)
            stream.put_back([token] if token else [])
        parts = (
            it for token in tokens for it in (self.macros[token.text].body if token.text in self.macros else [token])
        )
        return "".join(" " * part.is_spaced + part.text.replace(r"\_", "_") for part in parts).strip().strip('"')
