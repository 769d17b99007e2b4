"""From lines to tokens, grouped into statements."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lark import Token

from symbolic.text.names import CLAIM_ID, NAME
from symbolic.text.source import Source

# A sign as typed, then its terminal in the grammar and its plain spelling.
_SIGNS = {
    typed: (terminal, spellings[0])
    for terminal, spellings in (
        ("SIGN", ["+"]),
        ("SIGN", ["-", "−", "–", "‐", "‑"]),
        ("TIMES", ["*", "·", "×", "⋅", "∗"]),
        ("TIMES", ["/", "÷", "∕"]),
        ("POWER", ["^", "**"]),
        ("ORDER", ["<"]),
        ("ORDER", [">"]),
        ("ORDER", ["<=", "≤", "⩽", "≦"]),
        ("ORDER", [">=", "≥", "⩾", "≧"]),
        ("EQUAL", ["=", "=="]),
        ("UNEQUAL", ["!=", "≠"]),
        ("AND", ["and", "∧"]),
        ("OR", ["or", "∨"]),
        ("IN", ["in", "∈"]),
        ("OPEN", ["("]),
        ("CLOSE", [")"]),
        ("OPEN_SQUARE", ["["]),
        ("CLOSE_SQUARE", ["]"]),
        ("COMMA", [","]),
        ("COLON", [":"]),
        ("DOTS", ["..", "...", "…"]),
        ("TILDE", ["~", "∼"]),
    )
    for typed in spellings
}
OPENERS = ("OPEN", "OPEN_SQUARE")
CLOSERS = ("CLOSE", "CLOSE_SQUARE")
_CONTINUERS = ("SIGN", "TIMES", "POWER", "ORDER", "EQUAL", "UNEQUAL", "AND", "OR")
_BEFORE_ID = ("claim", "fact", "have", "use", "spend", "needs")
_AFTER_NEW_NAME = ("COMMA", "COLON", "EQUAL", "STRING", "TILDE", "CLOSE", "IN")

_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\x0c\x1a"
_BLANKS = re.compile(rf"[\s{_INVISIBLE}]*")
_TOKEN = re.compile(
    rf"(?P<NAME>{NAME.pattern})"
    r"|(?P<NUMBER>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    r'|(?P<STRING>"[^"]*"|[“„][^"“”]*[”“])'
    rf"|(?P<SIGN>{'|'.join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))})"
    r"|(?P<STRAY>.)"
)

_ADVICE = {
    "|": "write `abs(x)` or `norm(x)`",
    "!": "write `factorial(n)`",
    "√": "write `sqrt(x)`",
    "∞": "leave an unbounded end out, as in `real > 0`",
    "\\": "this is not LaTeX: write `sqrt(x)`, `a/b` and `delta`",
    "&": "write `and`",
    "\x1b": "remove the terminal's colour codes",
    "%": "a comment starts with `#`",
    ";": "put each statement on a line of its own",
    "'": "write a name such as `x_prime`, or `transpose(A)`; a title goes in double quotes",
    **dict.fromkeys("{}", "group with round brackets"),
    **dict.fromkeys('"“', "the title has no closing quote on its line"),
    **dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", "write a power as `x^2`"),
    **dict.fromkeys("₀₁₂₃₄₅₆₇₈₉", "write a subscript as `x_1`"),
}


@dataclass(frozen=True)
class Line:
    """The tokens of one statement, continuation lines included, and how far it is indented."""

    indent: int
    tokens: list[Token]


def statement_lines(source: Source) -> list[Line]:
    statements: list[Line] = []
    open_brackets, runs_on = 0, False
    for number, text in enumerate(source.lines, 1):
        tokens = list(_line_tokens(text, number, starts_statement=not runs_on))
        if not tokens:
            continue
        first = tokens[0]
        _note_claimed_words(source, tokens)
        if statements and (runs_on or first.type in _CONTINUERS or first in ("and", "or")):
            statements[-1].tokens.extend(tokens)
        else:
            open_brackets = 0
            margin = text[: (first.column or 1) - 1]
            statements.append(Line(sum(blank not in _INVISIBLE for blank in margin), tokens))
        open_brackets += sum((token.type in OPENERS) - (token.type in CLOSERS) for token in tokens)
        ends_in_with = tokens[-1] == "with" and "with" not in source.claimed_words and tokens[-1].type == "NAME"
        runs_on = open_brackets > 0 or tokens[-1].type == "COLON" or ends_in_with
        runs_on |= tokens[-1].type == "COMMA" and statements[-1].tokens[0] == "try"
    return statements


def all_tokens(source: Source) -> list[Token]:
    """The tokens of a text that is one expression, however it is spread over lines."""
    tokens = [token for number, text in enumerate(source.lines, 1) for token in _line_tokens(text, number, False)]
    _note_claimed_words(source, tokens)
    return tokens


def _note_claimed_words(source: Source, tokens: list[Token]) -> None:
    """A word that stands where a name is declared, and a keyword never does, is a name throughout the text."""
    for place, (token, following) in enumerate(pairwise(tokens)):
        is_declared = following.type in _AFTER_NEW_NAME or following == "in" or (place == 1 and tokens[0] == "let")
        if token.type == "NAME" and token in ("for", "not", "with") and is_declared:
            source.claimed_words.add(str(token))


def describe_stray(char: str) -> str:
    code = f"U+{ord(char):04X} {unicodedata.name(char, '')}".strip()
    shown = code if not char.isprintable() else f"`{char}`" if char.isascii() else f"`{char}` ({code})"
    return f"{shown}; {_ADVICE[char]}" if char in _ADVICE else shown


def _line_tokens(text: str, line: int, starts_statement: bool) -> Iterator[Token]:
    start, count, id_follows, keyword = 0, 0, False, ""
    while True:
        blanks = _BLANKS.match(text, start)
        start = blanks.end() if blanks else start
        match = (id_follows and CLAIM_ID.match(text, start)) or _TOKEN.match(text, start)
        if not match or match[0] == "#":
            return
        terminal, value = match.lastgroup or "ID", match[0]
        if terminal == "SIGN":
            terminal, value = _SIGNS[value]
        yield Token(terminal, value, line=line, column=start + 1, end_line=line, end_column=match.end() + 1)
        keyword = value if starts_statement and count == 0 else keyword
        id_follows = keyword in _BEFORE_ID if count == 0 else keyword == "needs" and terminal == "COMMA"
        start, count = match.end(), count + 1
