"""A symbol as a factor: a variable, a constant, a power of one, or a function with its arguments."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from symbolic.latex.reading import opaque
from symbolic.latex.reading.conventions import ASYMPTOTIC, GROUPING, IMAGINARY, is_label, key_of
from symbolic.latex.reading.cursor import SIGNS, Cursor, Piece, ambiguous
from symbolic.latex.reading.nodes import Node, latex_of, refusal
from symbolic.latex.reading.vocabulary import is_symbol, stem, without_power

if TYPE_CHECKING:
    from symbolic.latex.reading.terms import TermReader


def symbol(reader: TermReader, node: Node, cursor: Cursor) -> Piece:
    (name, exponent), core, group = without_power(node), stem(node), cursor.peek()
    key = key_of(node)
    if group and group.kind in GROUPING and key not in reader.indices:
        is_applied = reader.usage.is_applied(node, group)
        if is_applied is None:
            inner = reader.term(group.inside, group).text
            letter = reader.vocabulary.named([name]).name
            raise ambiguous(node, [node, group], f"{letter}*({inner})", f"{letter}({inner})")
        if is_applied:
            return applied(reader, node, cursor, opaque.application_kind(node, group.inside))
    if key in IMAGINARY and reader.usage.has_phase and key not in reader.indices:
        raise refusal(node, "`i` may be the imaginary unit, and only real numbers are read")
    if core.font in ("bold", "bb") or node.kind == r"\vec":
        raise refusal(node, f"`{latex_of([name])}` looks like a vector, a matrix or a set, and only numbers are read")
    if key in ("e", r"\mathrm{e}", r"\pi") and key not in reader.indices and key not in reader.vocabulary.quantities:
        return reader.raised(Piece(key[-2:].replace("e}", "e")), node, cursor, exponent)
    if (
        is_label(exponent)
        and latex_of(exponent) not in reader.vocabulary.numbers
        and not reader.usage.is_declared(node)
    ):
        return reader.named([node], opaque.LABELLED)
    if key not in reader.indices and reader.usage.may_be_index(node, exponent):
        raise refusal(node, f"`{latex_of([node])}` may be a power, or a term of a sequence")
    if key in reader.indices:
        return reader.raised(Piece(reader.indices[key]), node, cursor, exponent)
    if name.below and latex_of(name.below) in SIGNS:
        raise refusal(node, f"`{key}` may be a name, or a positive or negative part")
    is_shifted = any(it.kind in SIGNS for it in (name.below or [])[1:])
    return reader.raised(
        reader.named([name], opaque.SEQUENCE if is_shifted else opaque.Kind("")), node, cursor, exponent
    )


def applied(reader: TermReader, head: Node, cursor: Cursor, kind: opaque.Kind) -> Piece:
    core = stem(head) if is_symbol(head) else head
    if (core.text or core.kind) in ASYMPTOTIC and not head.below:
        raise refusal(head, f"`{latex_of([head])}(...)` is asymptotic, and hides a constant")
    start = cursor.place - 1
    if not cursor.sees(*GROUPING):
        if head.kind != r"\nabla" or not cursor.peek():  # It takes the rest of the product, as a sum does.
            cursor.place = cursor.end_of_term(start) if cursor.peek() and kind.name != "indicator" else cursor.place
            return reader.named(cursor.since(start), kind)
        raise refusal(head, "a gradient is a vector, and only numbers are read")
    group = cursor.take()
    if kind.name == "expectation" and group.kind == "(" and cursor.sees("("):
        cursor.place = cursor.end_of_term(start)  # As in `\mathbb{E}(X - a)(Y - b)`.
        return reader.named(cursor.since(start), kind)
    if group.above and kind.name in ("expectation", "variance") and group.kind == "(":
        return reader.named([head, group], kind)  # The power may be inside or outside.
    whole = (
        [head, replace(group, kind="(", text=")", above=None)]
        if kind.name != "function"
        else [head, replace(group, above=None)]
    )
    return reader.raised(reader.named(whole, kind), group, cursor, group.above or [])
