"""One pasted formula as a claim. Names that nothing declares are real, or integers where only those can stand."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, takewhile, zip_longest

from lark import Token

from symbolic.claims import Claim, Position
from symbolic.text.blocks import build_claim
from symbolic.text.grammar import Node, Tree, descendants, parse
from symbolic.text.names import spelt_out
from symbolic.text.proofs import Block
from symbolic.text.scope import CONSTANTS, INFINITIES, Declaration, plain_variable
from symbolic.text.source import Source
from symbolic.text.tokens import CLOSERS, OPENERS, all_tokens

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

    declarations: dict[str, Declaration] = {}
    from_one = Tree("range", [_made(">=", 1, "ORDER"), _made("1", 1, "NUMBER")])
    sizes, ends = _whole_names(statements)
    for token, following in zip_longest(tokens, tokens[1:]):
        name, is_called = spelt_out(str(token)), following == "(" and following.line == token.line
        if token.type == "NAME" and not is_called and name not in (*CONSTANTS, *INFINITIES, *declarations):
            sort = "int" if name in sizes | ends else "real"
            declarations[name] = plain_variable(source, token, sort, from_one if name in sizes else None)
    heading = Claim(_ID, "", (), (), (), Position(_FILE, 1))
    return build_claim(heading, source, [Block(statement, []) for statement in statements], declarations, {})


def _whole_names(statements: list[Tree]) -> tuple[set[str], set[str]]:
    """The names that stand alone as a size, and as an end of `low..high`."""
    sizes, ends = [], []
    for tree in (node for statement in statements for node in descendants(statement) if isinstance(node, Tree)):
        if tree.data == "sort":
            sizes += tree.children[2::2]
        elif tree.data == "call" and tree.children[0] in ("identity", "vector"):
            sizes.append(tree.children[-2])
        elif tree.data == "member" and tree.children[-1]:
            ends += tree.children[2::2]
    return _spelt(sizes), _spelt(ends)


def _spelt(nodes: list[Node]) -> set[str]:
    return {spelt_out(str(node)) for node in nodes if isinstance(node, Token)}


def _complete(tokens: list[Token], line: int) -> list[Token]:
    """The statement that a condition is short for."""
    depths = list(accumulate((token.type in OPENERS) - (token.type in CLOSERS) for token in tokens))
    outside = [token for token, depth in zip(tokens, depths, strict=True) if not depth and token.type not in CLOSERS]
    count = 1 + 2 * len(list(takewhile(lambda token: token.type == "COMMA", outside[1::2])))
    if count >= len(outside) or not (outside[count] in (":", "in") or count > 1):
        return [_made("assume", line), *tokens]
    cut = next(place for place, token in enumerate(tokens) if token is outside[count])
    names, rest = tokens[:cut], tokens[cut:]
    is_interval = any(token.type in OPENERS for token in rest[1:2]) and all(token.type != "DOTS" for token in rest)
    if rest[0] == ":" or (rest[0] == "in" and not is_interval):
        return [_made("var", line), *tokens]
    return [_made("var", line), *names, _made(":", line, "COLON"), _made("real", line), *rest]


def _made(text: str, line: int, terminal: str = "NAME") -> Token:
    return Token(terminal, text, line=line, column=1, end_line=line, end_column=1)
