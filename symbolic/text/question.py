"""One pasted formula as a claim. Names that nothing declares are real."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile, zip_longest

from lark import Token

from symbolic.claims import Claim, Position
from symbolic.text.grammar import Tree, parse
from symbolic.text.names import spelt_out
from symbolic.text.reader import build_claim, declarations_in
from symbolic.text.scope import CONSTANTS, INFINITIES, Declaration, Scope
from symbolic.text.source import Source
from symbolic.text.tokens import all_tokens

_FILE = "<formula>"
_ID = "formula"


def read_question(formula: str, conditions: Sequence[str] = ()) -> Claim:
    """A condition is a declaration (`n : int >= 1`), a range (`a, b in (0, 1)`) or a hypothesis (`a + b = 1`).

    In positions, the formula is line 1 and the conditions are the lines after it.
    """
    source = Source("\n".join(" ".join(text.splitlines()) for text in (formula, *conditions)), _FILE)
    lines: list[list[Token]] = [[] for _ in source.lines]
    tokens = all_tokens(source)
    for token in tokens:
        lines[(token.line or 1) - 1].append(token)
    completed = [[_made("show", 1), *lines[0]], *(_complete(line, number) for number, line in enumerate(lines[1:], 2))]
    statements = [parse(source, line, "statement") for line in completed]

    declarations = declarations_in(source, statements)
    real = Tree("var", [None, None, None, Tree("sort", [_made("real", 1)]), None])
    for token, following in zip_longest(tokens, tokens[1:]):
        name, is_called = spelt_out(str(token)), following == "(" and following.line == token.line
        if token.type == "NAME" and not is_called and name not in (*CONSTANTS, *INFINITIES):
            declarations.setdefault(name, Declaration(token, real))
    scope = Scope(source, declarations)
    for declaration in declarations.values():
        scope.declared(declaration)
    return build_claim(scope, _ID, "", statements, Position(_FILE, 1))


def _complete(tokens: list[Token], line: int) -> list[Token]:
    """The statement that a condition is short for."""
    count = 1 + 2 * len(list(takewhile(lambda token: token.type == "COMMA", tokens[1::2])))
    names, rest = tokens[:count], tokens[count:]
    if rest and rest[0] == ":":
        return [_made("var", line), *tokens]
    if rest and (rest[0] == "in" or count > 1):
        return [_made("var", line), *names, _made(":", line, "COLON"), _made("real", line), *rest]
    return [_made("assume", line), *tokens]


def _made(text: str, line: int, terminal: str = "NAME") -> Token:
    return Token(terminal, text, line=line, column=1, end_line=line, end_column=1)
