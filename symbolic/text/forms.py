"""Terms and formulas taken apart into what was written. No verdict rests on this."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from symbolic.claims import links
from symbolic.terms import Term, apply, at_index, index_of, relation, variable
from symbolic.text.sorts import Shape, declared_sort, shape_of

OPPOSITES = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
_PROBE = variable("#")


class Range(NamedTuple):
    """A bound variable's range, and the rest of its binder's body. All stand under the binder."""

    body: Term
    low: Term | None = None
    high: Term | None = None
    low_open: bool = False
    high_open: bool = False


def range_of(binder: Term, keep_before: Term | None = None) -> Range:
    """The range that the first conditions of a `for` spell. One that stands just before `keep_before` is left."""
    found, index = Range(binder.args[0]), index_of(binder.args[1])
    for signs in ((">", ">="), ("<", "<=")):
        if found.body.op != "implies" or binder.args[1].value not in ("real", "int"):
            break
        limit, rest = found.body.args
        if limit.op != "chain" or len(limit.value) != 1 or limit.value[0] not in signs or limit.args[0] is not index:
            continue
        end, is_open = limit.args[1], limit.value[0] == signs[0]
        if _PROBE in at_index(end, _PROBE).variables or rest is keep_before:
            break
        if signs[0] == ">":
            found = Range(rest, low=end, low_open=is_open)
        elif is_open or found.low_open or not found.low or binder.args[1].value == "real":  # Else it would be an `all`.
            found = found._replace(body=rest, high=end, high_open=is_open)
    return found


def is_formula(term: Term) -> bool:
    return term.op in ("chain", "and", "or", "not", "for", "all") or declared_sort(term) == "bool"


@lru_cache(maxsize=4096)
def shape(term: Term) -> Shape:
    """No sizes for a scalar; else its rows and columns, as terms."""
    return shape_of(term, [shape(arg) for arg in term.args])


def called(call: Term) -> tuple[Term, list[Term]]:
    """The function of a curried call, and its arguments."""
    args: list[Term] = []
    while call.op == "call":
        call, args = call.args[0], [call.args[1], *args]
    return call, args


def negation(formula: Term) -> Term:
    """Of relations under `and` and `or`, with no `not`."""
    if formula.op != "chain":
        return apply("or" if formula.op == "and" else "and", *map(negation, formula.args))
    denied = [relation(link.args[0], OPPOSITES[link.value[0]], link.args[1]) for link in links(formula)]
    return apply("or", *denied) if len(denied) > 1 else denied[0]
