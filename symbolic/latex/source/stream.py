"""Tokens in the order that TeX would take them, and the ways to take an argument."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symbolic.claims import Position
from symbolic.errors import LimitError
from symbolic.latex.source.tokens import NOTE, PARAGRAPH, Token

_LONGEST_ARGUMENT = 50_000
MOST_PUT_BACK = 1_000_000  # Tokens that macros give, or that are taken in search of an argument's end, in all.
TEXT_COMMANDS = frozenset(
    f"\\{name}"
    for name in [
        "text",
        "mbox",
        "hbox",
        "textrm",
        "textit",
        "textbf",
        "textsf",
        "texttt",
        "textsc",
        "textnormal",
        "textup",
        "emph",
        "tag",
        "intertext",
        "shortintertext",
        "footnote",
        "parbox",
    ]
)


class Unfinished(Exception):
    """An argument has no end."""


class Stream:
    """`pending` has what was put back, the next token last. It comes before the open files."""

    def __init__(self) -> None:
        self.pending: list[Token] = []
        self.files: list[tuple[str, Iterator[Token], list[Token]]] = []
        self.in_maths = False
        self.taken_from_files = self._put_back = 0

    def open(self, name: str, tokens: Iterator[Token]) -> None:
        self.files.append((name, tokens, self.pending))
        self.pending = []

    def close(self) -> None:
        self.pending = self.files.pop()[2]

    def take(self) -> Token | None:
        while not self.pending and self.files:
            if token := next(self.files[-1][1], None):
                self.taken_from_files += 1
                return token
            self.close()
        return self.pending.pop() if self.pending else None

    def put_back(self, tokens: Sequence[Token]) -> None:
        self._put_back += len(tokens)
        if tokens and self._put_back > MOST_PUT_BACK:
            message = f"macros and unclosed arguments come to more tokens than the limit of {MOST_PUT_BACK:,}"
            raise LimitError(message, Position(tokens[0].file, tokens[0].line))
        self.pending += reversed(tokens)

    def skip(self, text: str) -> bool:
        """Take the next token if it is this one."""
        token = self.take()
        if token and token.text != text:
            self.pending.append(token)
        return token is not None and token.text == text

    def until(self, *ending: str) -> list[Token]:
        """What comes before these tokens, outside braces. If they never come, nothing is taken."""
        tokens, depth, has_text = list[Token](), 0, False
        while len(tokens) < _LONGEST_ARGUMENT and (token := self.take()):
            tokens.append(token)
            if not depth and token.text == ending[-1] and tuple(it.text for it in tokens[-len(ending) :]) == ending:
                return tokens[: -len(ending)]
            depth += (token.text == "{") - (token.text == "}")
            has_text |= token.text in TEXT_COMMANDS
            ends_maths = token.text in (PARAGRAPH, r"\]") or (token.text in ("$", r"\)") and not has_text)
            if depth < 0 or (self.in_maths and ends_maths):
                break
        self.put_back(tokens)
        raise Unfinished

    def argument(self) -> list[Token]:
        token = self.take()
        while token and token.text.startswith(NOTE):
            token = self.take()
        if token is None or token.text in ("}", "$", PARAGRAPH):
            self.put_back([token] if token else [])
            raise Unfinished
        try:
            return self.until("}") if token.text == "{" else [token]
        except Unfinished:
            self.pending.append(token)
            raise

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.skip("[") else None

    def word(self) -> str:
        return "".join(" " * token.is_spaced + token.text for token in self.argument()).strip()
