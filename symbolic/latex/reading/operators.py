"""Operators such as `\\log`, `\\max` and `\\sum`, and how far to the right each reaches."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from symbolic.latex.reading import commands as known
from symbolic.latex.reading import opaque
from symbolic.latex.reading.conventions import GROUPING, is_label
from symbolic.latex.reading.cursor import ATOM, POWER, PRODUCT, SIGNS, SLASHES, Cursor, Piece, ambiguous, split
from symbolic.latex.reading.nodes import Node, latex_of, refusal, walk
from symbolic.latex.reading.vocabulary import is_letter, is_symbol

if TYPE_CHECKING:
    from symbolic.latex.reading.terms import TermReader


def operator(reader: TermReader, head: Node, cursor: Cursor) -> Piece:
    name, start = reader.log if head.kind == r"\log" else known.OPERATORS[head.kind], cursor.place - 1
    base = reader.term(head.below, head) if head.below and head.kind == r"\log" else None
    power = reader.term(head.above, head) if head.above and not is_label(head.above) else None
    if (head.below and not base) or (head.above and (not power or power.text.startswith("-"))):
        raise refusal(head, f"`{latex_of([head])}` may be another function than a power of `{name}`")

    def applied(argument: str) -> Piece:
        piece = Piece(f"{name}({argument})")
        if base and base.text != "e":
            piece = Piece(f"log2({argument})") if base.text == "2" else Piece(f"(log({argument})/log({base.text}))")
        elif base:
            piece = Piece(f"log({argument})")
        return Piece(f"{piece.text}^{power.at(ATOM)}", POWER) if power else piece

    if cursor.sees(*GROUPING, "{"):
        return _of_group(reader, cursor.take(), cursor, applied, name)
    if cursor.sees(*SIGNS):
        raise refusal(head, f"expected brackets around the argument of `{head.kind}`")
    first, argument = cursor.peek(), reader.factor(cursor)
    assert first
    if cursor.sees(*SLASHES) and not _is_outer_slash(cursor, first):
        cursor.take()
        other, sign = reader.factor(cursor).at(POWER), "/"
    elif cursor.sees_factor and not cursor.sees(*known.OPERATORS, *known.BIG_OPERATORS):
        other, sign = reader.factor(cursor).at(POWER), "*"
    else:
        return applied(argument.text)
    inside, outside = applied(f"{argument.at(PRODUCT)}{sign}{other}"), applied(argument.text)
    raise ambiguous(head, cursor.since(start), inside.text, f"{outside.text}{sign}{other}")


def _of_group(reader: TermReader, group: Node, cursor: Cursor, applied: Callable[[str], Piece], name: str) -> Piece:
    inner = reader.term(group.inside, group)
    if not group.above or group.below:
        return reader.raised(applied(inner.text), group, cursor) if group.below else applied(inner.text)
    exponent = reader.term(group.above, group)
    outside = Piece(f"{applied(inner.text).at(ATOM)}^{exponent.at(ATOM)}", POWER)
    if group.kind == "{" or (name != "exp" and not re.fullmatch(r"[\d./()]+", exponent.text)):
        raise ambiguous(group, [group], applied(f"{inner.at(ATOM)}^{exponent.at(ATOM)}").text, outside.text)
    return outside


def big_operator(reader: TermReader, head: Node, cursor: Cursor) -> Piece:
    start, group = cursor.place - 1, cursor.peek()
    if head.kind in (r"\max", r"\min") and head.is_bare and group and group.kind in (*GROUPING, "{"):
        group = replace(group.inside[0], above=group.above) if group.kind == "{" and not group.inside[1:] else group
        parts = split(group.inside, ",", ";") if group.parts else []
        if len(parts) > 1 and not any(node.kind in (":", r"\mid", "|", r"\dots") for node in group.inside):
            cursor.take()
            whole = f"{head.kind[1:]}({', '.join(reader.term(part, group).text for part in parts)})"
            return reader.raised(Piece(whole), group, cursor)
    bound = opaque.bound_symbols(head)
    end = last = cursor.end_of_term(start)
    while last < len(cursor.nodes):  # A later summand that has its variable must be under it.
        after = cursor.end_of_term(last)
        is_under = opaque.mentions(cursor.nodes[last:after], bound) or "int" in head.kind
        end, last = after if is_under and not _rebinds(cursor.nodes[last:after], bound) else end, after
    is_one_term, cursor.place = end == cursor.end_of_term(start), end
    nodes, kind = (
        cursor.since(start),
        opaque.Kind({r"\sum": "sum", r"\prod": "product"}.get(head.kind, head.kind[1:])),
    )
    if nodes[1:] and head.kind == r"\sum" and is_one_term:
        return reader.read_or_named(lambda: _sum(reader, head, nodes[1:]), nodes, kind)
    return reader.named(nodes, kind)


def _sum(reader: TermReader, head: Node, body: Sequence[Node]) -> Piece:
    index, *limits = _range_under(head)
    if len(index) != 1 or not is_symbol(index[0]) or len(limits) != 2:
        raise refusal(head, "it has no ends")
    ends = [reader.term(end, head).text for end in limits]
    key, outer = latex_of(index), reader.indices
    if key in outer:
        raise refusal(head, "the sum before it may end here")
    name = reader.vocabulary.named(index).name
    reader.indices = {**outer, key: name}
    try:
        return Piece(f"sum({reader.term(body, head).text}, {name}, {', '.join(ends)})")
    finally:
        reader.indices = outer


def _range_under(head: Node) -> list[list[Node]]:
    """The index of a sum, and then its ends if it shows them."""
    below = head.below or []
    if head.above:
        return [*split(below, "="), head.above] if "=" in latex_of(below) else [[]]
    if len(parts := split(below, r"\le")) == 3:
        return [parts[1], parts[0], parts[2]]
    if [node.kind for node in below[1:]] == [r"\in", "["] and below[2].is_bare:
        return [below[:1], [Node("number", head.token, "1")], below[2].inside]
    return [[]]


def _rebinds(nodes: Sequence[Node], bound: set[str]) -> bool:
    return any(node.kind in known.BIG_OPERATORS and opaque.bound_symbols(node) & bound for node in walk(nodes))


def _is_outer_slash(cursor: Cursor, argument: Node) -> bool:
    """`\\log n/n` and `\\log n/\\log k` are quotients, where `\\log n/\\delta` may not be."""
    below = cursor.peek(1)
    if below is None or below.kind in known.OPERATORS:
        return True
    return is_letter(argument) and opaque.mentions([below], {latex_of([argument.bare])})
