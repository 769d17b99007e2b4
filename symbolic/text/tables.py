"""Functions of integers that are given by their values, as in `table(1 = 1/2, 2 = 3)`. Only a constant is so written.

A table is a `lambda` that takes the nearest argument that it lists, so it has a value at every integer.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import groupby, product
from typing import Any, NamedTuple

from lark import Token

from symbolic.terms import Term, apply, number, relation
from symbolic.text.building import Place
from symbolic.text.expressions import INT, Expressions
from symbolic.text.grammar import Node, Tree
from symbolic.text.sorts import is_whole

Key = tuple[int, ...]
_0, _1 = number(0), number(1)
TRUTHS = {"true": relation(_1, ">", _0), "false": relation(number(-1), ">", _0)}
WORDS = {truth: word for word, truth in TRUTHS.items()}
_MOST_ARGUMENTS = 8


class _Rows(NamedTuple):
    """Kept in place of the name of the `lambda`'s variable, for printing. It is no part of the meaning."""

    rows: tuple[tuple[Key, Term], ...]


def table(values: Mapping[Key, Term]) -> Term:
    """The values are of one shape, and no argument between two that are listed is missing."""
    spans = [range(min(places), max(places) + 1) for places in zip(*values, strict=True)]
    cells = [values[key] for key in product(*spans)]
    row, column, stride = _1, _1, 1
    for depth, span in enumerate(reversed(spans)):
        nearest = apply("min", apply("max", Term("index", (), depth), number(span[0])), number(span[-1]))
        steps = apply("add", nearest, number(-span[0]))
        if depth == len(spans) - 1:
            row = apply("add", steps, _1)
        else:
            column, stride = apply("add", column, apply("mul", number(stride), steps)), stride * len(span)

    def looked_up(scalars: list[Term]) -> Term:
        return apply("entry", Term("matrix", tuple(scalars), (len(spans[0]), stride)), row, column)

    if cells[0].op == "matrix":
        places = range(len(cells[0].args))
        body = Term("matrix", tuple(looked_up([cell.args[k] for cell in cells]) for k in places), cells[0].value)
    elif cells[0].op == "chain":
        body = relation(looked_up([cell.args[0] for cell in cells]), ">", _0)
    else:  # `floor` changes no value, and makes it an integer by its syntax.
        body = apply("floor", looked_up(cells)) if all(map(is_whole, cells)) else looked_up(cells)
    for _ in spans[1:]:
        body = apply("lambda", body, INT)
    return Term("lambda", (body, INT), _Rows(tuple(zip(product(*spans), cells, strict=True))))


def rows_of(term: Term) -> dict[Key, Term]:
    """Those that it was made of. There are none if it is no table."""
    return dict(term.value.rows) if isinstance(term.value, _Rows) else {}


def nested(rows: Mapping[Key, Term], leaf: Callable[[Term], Any], branch: Callable[[dict[str, Any]], Any]) -> Any:
    """By the first argument, then by the second, and so on."""
    if () in rows:
        return leaf(rows[()])
    groups = groupby(rows, key=lambda key: key[0])
    return branch({str(first): nested({k[1:]: rows[k] for k in keys}, leaf, branch) for first, keys in groups})


def spelt(entries: Mapping[str, str]) -> str:
    return f"table({', '.join(f'{argument} = {text}' for argument, text in entries.items())})"


def is_table(node: Node) -> bool:
    return isinstance(node, Tree) and node.data == "call" and node.children[0] == "table"


def read_rows(node: Node, reader: Expressions, place: Place, depth: int = 0) -> dict[Key, Term]:
    if isinstance(node, Token) and node in TRUTHS:
        return {(): TRUTHS[node]}
    if not isinstance(node, Tree) or not is_table(node):
        value = reader.term(node, place)
        if reader.shape(value) and value.op != "matrix":
            raise place.error(node, "expected a vector or a matrix in a table to be written out, as in `[1, 2]`")
        return {(): value}
    if depth == _MOST_ARGUMENTS:
        raise place.error(node, f"expected a table of at most {_MOST_ARGUMENTS} arguments")
    rows: dict[Key, Term] = {}
    last, form = None, None
    for entry in node.children[2::2]:
        if not isinstance(entry, Tree) or entry.data != "chain" or entry.children[1::2] != ["="]:
            raise place.error(entry, "expected `ARGUMENT = VALUE`, as in `table(1 = 1/2, 2 = 3)`")
        written = reader.term(entry.children[0], place)
        sign, size = (-1, written.args[0]) if written.op == "neg" else (1, written)
        if size.op != "num" or size.value % 1 or (last is not None and sign * size.value != last + 1):
            raise place.error(entry, "expected the arguments of a table to be consecutive integers")
        last, inner = sign * int(size.value), read_rows(entry.children[2], reader, place, depth + 1)
        its_form = [(key, reader.shape(value)) for key, value in inner.items()]
        if (form := form or its_form) != its_form:
            raise place.error(entry.children[2], "expected a value of the same shape as the table's first")
        rows |= {(last, *key): value for key, value in inner.items()}
    return rows
