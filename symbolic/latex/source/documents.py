"""A paper as a run of formulas, each with its place and the words around it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from symbolic.claims import Position
from symbolic.errors import InputError
from symbolic.latex.source.expansion import Expansion
from symbolic.latex.source.files import opened
from symbolic.latex.source.macros import Macro
from symbolic.latex.source.stream import TEXT_COMMANDS
from symbolic.latex.source.tokens import FAULT, NOTE, PARAGRAPH, Token, joined

DISPLAYS = [
    "equation",
    "align",
    "gather",
    "multline",
    "eqnarray",
    "flalign",
    "alignat",
    "displaymath",
    "math",
    "dmath",
    "IEEEeqnarray",
]
_ENDINGS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_ENDINGS |= {rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}" for name in DISPLAYS for star in ("", "*")}
_HEADINGS = frozenset(rf"\{name}" for name in ("part", "chapter", "section", "subsection", "subsubsection"))
_REFERENCES = frozenset(
    rf"\{name}" for name in ["label", "ref", "eqref", "cref", "Cref", "autoref", "cite", "citep", "citet", "index"]
)
_PICTURES = ("tikzpicture", "axis", "picture", "pspicture", "thebibliography")
_RELATION = re.compile(r"[<>=≤≥≠]|\\([lg]eq?(slant)?|neq?|lesssim|gtrsim|approx)")
_STATEMENTS = ("theorem", "lemma", "proposition", "corollary", "claim", "fact", "observation")
# What a string that is not raw makes of `\frac`, `\tau` or `\nu`. The rest would read as a product of letters.
_ESCAPED = re.compile(
    r"[\a\x08\f\v][a-z]+|\r(ho|ight|angle|floor|ceil|[vV]ert|m)|\t(heta|imes|ilde|ext|frac|binom)"
    r"|(\t(au|o|op|an|anh)|\n(eq|abla|ot|u|e(?= [\w\\])|ewcommand|icefrac))(?![A-Za-z])"
)
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(.*)\}")

Macros = str | Mapping[str, Macro]  # Definitions as they are typed, or those in force at some place of a paper.


@dataclass(eq=False)
class Block:
    """An environment, a section, or the whole paper. `title` is what `\\newtheorem` calls it, or else its name."""

    title: str
    start: Token
    parent: Block | None = None
    proves: Block | None = None  # For a proof, the statement before it.

    @property
    def is_in_proof(self) -> bool:
        return any(block.title.startswith("proof") for block in self.outwards())

    def outwards(self) -> Iterator[Block]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent


@dataclass(eq=False)
class Formula:
    """`tokens` are expanded. `before` has the words since the last formula, with a newline for a new paragraph."""

    start: Token
    tokens: list[Token]
    is_display: bool
    block: Block
    before: str
    macros: dict[str, Macro]  # Those without parameters that it uses.
    after: str = ""
    last_line: int = 0

    @property
    def has_relation(self) -> bool:
        return any(_RELATION.fullmatch(token.text) for token in self.tokens)

    @property
    def is_modular(self) -> bool:
        return bool(re.search(r"\bmod(ulo)?\b", self.before[-80:] + self.after[:40] + joined(self.tokens)))


@dataclass(frozen=True)
class Note:
    """A `% bounds:` comment. `place` counts the formulas that end before it."""

    token: Token
    block: Block
    place: int
    macros: Mapping[str, Macro]
    is_inside: bool = False

    @property
    def text(self) -> str:
        return self.token.text.removeprefix(NOTE)


@dataclass
class Manuscript:
    file: str
    formulas: list[Formula] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    problems: list[tuple[Token, str]] = field(default_factory=list)


def read_manuscript(path: str, main: str | None = None) -> Manuscript:
    folder, file, text = opened(path, main)
    expansion = Expansion(folder)
    return _Walk(expansion, expansion.of(text, file), file).manuscript()


def formula_tokens(text: str, macros: Macros, file: str) -> list[Token]:
    """Of one formula, with or without its delimiters."""
    _require_raw(text, file)
    _require_raw(macros if isinstance(macros, str) else "", "<macros>")
    if found := re.search(r"[0-9] ?%", text):
        message = "this `%` may mean a hundredth, or start a comment that hides the rest of the line"
        raise InputError(message, Position(file, 1 + text.count("\n", 0, found.start())))
    expansion = Expansion()
    if not isinstance(macros, str):
        expansion.macros.update(macros)
    for _ in expansion.of(macros if isinstance(macros, str) else "", "<macros>"):
        pass
    expansion.stream.in_maths = True
    tokens = [token for token in expansion.of(text, file) if token.text != PARAGRAPH and token.text[0] != NOTE]
    while len(tokens) > 1 and _ENDINGS.get(tokens[0].text) == tokens[-1].text:
        tokens = tokens[1:-1] if "alignat" not in tokens[0].text else tokens[4:-1]
    return tokens


def _require_raw(text: str, file: str) -> None:
    if found := _ESCAPED.search(text):
        command = found[0].translate(str.maketrans("\a\b\f\v\r\n\t", "abfvrnt"))
        message = f'expected `\\{command}`, but found a control character; in Python, write the string as r"..."'
        raise InputError(message, Position(file, 1 + text.count("\n", 0, found.start())))


class _Walk:
    def __init__(self, expansion: Expansion, tokens: Iterator[Token], file: str) -> None:
        self._expansion, self._tokens, self._found = expansion, tokens, Manuscript(file)
        self._block = self._whole = Block("paper", Token("", file, 1))
        self._statement: Block | None = None
        self._words: list[str] = []
        self._titles: dict[str, str] = {}
        self._ahead: list[Token] = []

    def manuscript(self) -> Manuscript:
        found = self._found
        while (token := self._next()) and token.text != r"\end{document}":
            self._take(token)
        if found.formulas:
            found.formulas[-1].after = "".join(self._words)
        found.problems += self._expansion.problems
        return found

    def _next(self) -> Token | None:
        return self._ahead.pop() if self._ahead else next(self._tokens, None)

    def _skip(self, text: str) -> bool:
        token = self._next()
        self._ahead += [token] if token and token.text != text else []
        return token is not None and token.text == text

    def _group(self, opener: str = "{", closer: str = "}") -> list[Token]:
        tokens, depth = list[Token](), int(self._skip(opener))
        while depth and (token := self._next()) and token.text != PARAGRAPH:
            depth += (token.text == opener) - (token.text == closer)
            tokens += [token] * bool(depth)
        return tokens

    def _take(self, token: Token) -> None:
        text = token.text
        if text in _ENDINGS:
            self._formula(token)
        elif text.startswith(NOTE):
            self._found.notes.append(Note(token, self._block, len(self._found.formulas), dict(self._expansion.macros)))
        elif text.startswith(FAULT):
            if self._block is not self._whole or self._found.formulas:
                self._found.problems.append((token, text.removeprefix(FAULT)))
        elif text[0] != "\\":
            self._words.append(" " * token.is_spaced + ({"~": " ", "{": "", "}": ""}.get(text, text)))
        elif environment := _ENVIRONMENT.fullmatch(text):
            self._environment(token, environment[1] == "begin", environment[2].rstrip("*"))
        elif text == r"\ensuremath":
            self._add(token, self._group(), token.line, is_display=False)
        elif text == r"\newtheorem":
            self._skip("*")
            name, _ = joined(self._group()), self._group("[", "]")
            self._titles[name] = joined(self._group()).lower()
        elif text in _REFERENCES:
            self._group()
            self._words.append(" REF" * (text != r"\label"))
        elif text in _HEADINGS:
            self._block = Block("section", token, self._whole)
            self._words.append("\n")
        else:
            self._words.append("\n" if text in (PARAGRAPH, r"\item", r"\paragraph") else " ")

    def _environment(self, token: Token, begins: bool, name: str) -> None:
        title = self._titles.get(name, name)
        self._words.append("\n")
        if name == "document":  # What a preamble holds is no part of the text.
            self._found.formulas.clear()
            self._found.problems.clear()
            self._found.notes[:] = [replace(note, place=0, is_inside=False) for note in self._found.notes]
            self._block = Block("section", token, self._whole)
        elif begins and name in _PICTURES:
            while (inner := self._next()) and inner.text != rf"\end{{{name}}}":
                pass
        elif begins:
            self._block = Block(title, token, self._block, self._statement if title.startswith("proof") else None)
            self._statement = self._block if title in _STATEMENTS else self._statement
        elif ended := next((it for it in self._block.outwards() if it.title == title), None):
            self._block = ended.parent or ended

    def _formula(self, start: Token) -> None:
        stream = self._expansion.stream
        stream.in_maths = True
        self._expansion.used = {}
        opener = "$$" if start.text == "$" and self._skip("$") else start.text
        if "alignat" in opener or "IEEE" in opener:
            self._group()
        tokens, last = self._inside(_ENDINGS[opener][:1] if opener == "$$" else _ENDINGS[opener])
        if last is None:
            tokens.append(start._replace(text=f"{FAULT}this `{opener}` is never closed"))
        elif opener == "$$":
            self._skip("$")
        stream.in_maths = False
        self._add(start, tokens, (last or tokens[-1]).line, is_display=opener not in ("$", r"\("))

    def _inside(self, ending: str) -> tuple[list[Token], Token | None]:
        """The formula, and the token that ends it. A `$` in a `\\text` starts another, which is a part of this one."""
        tokens, braces, depth = list[Token](), list[bool](), 0
        while token := self._next():
            text = token.text
            if text == ending and not (text in ("$", r"\)") and any(braces)):
                return tokens, token
            depth += text.startswith(r"\begin{") - text.startswith(r"\end{")
            is_lost = text == PARAGRAPH and not ending.startswith(r"\end")
            if is_lost or depth < 0 or text in _HEADINGS or (text in _ENDINGS and text not in ("$", r"\(")):
                self._ahead.append(token)
                break
            if text == "{":
                braces.append(bool(tokens) and tokens[-1].text in TEXT_COMMANDS)
            elif text == "}":
                del braces[-1:]
            if text.startswith(NOTE):
                self._found.notes.append(
                    Note(token, self._block, len(self._found.formulas), dict(self._expansion.macros), is_inside=True)
                )
            elif text != PARAGRAPH:
                tokens.append(token)
        return tokens, None

    def _add(self, start: Token, tokens: list[Token], last_line: int, *, is_display: bool) -> None:
        formulas, before = self._found.formulas, "".join(self._words) + " " * start.is_spaced
        if formulas:
            formulas[-1].after = before
        formulas.append(
            Formula(start, tokens, is_display, self._block, before, self._expansion.used, last_line=last_line)
        )
        self._words, self._expansion.used = [], {}
