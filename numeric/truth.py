"""Whether a formula holds at one exact point. Raises `Blurred` where the precision is too low to tell."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from flint import arb

from numeric.balls import Balls
from symbolic.claims import links
from symbolic.terms import Term, apply

_SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


def is_met(formula: Term, balls: Balls) -> bool:
    return not any(false_links(linked(formula), {link: sign_of(link, balls) for link in links(formula)}))


def linked(formula: Term) -> Term:
    """The formula with each longer chain as an `and` of its links."""
    if formula.op == "chain":
        return apply("and", *links(formula)) if len(formula.value) > 1 else formula
    parts = [linked(part) for part in formula.args]
    return apply(formula.op, *(inner for part in parts for inner in (part.args if part.op == formula.op else (part,))))


def false_links(formula: Term, signs: Mapping[Term, int]) -> Iterator[Term]:
    """The links that make it false."""
    if formula.op == "chain":
        if signs[formula] not in _SIGNS[formula.value[0]]:
            yield formula
        return
    failures = [list(false_links(part, signs)) for part in formula.args]
    if formula.op == "and" or all(failures):
        yield from (link for failed in failures for link in failed)


def sign_of(link: Term, balls: Balls) -> int:
    left, right = map(balls, link.args)
    if link.args[0] is link.args[1]:
        return 0
    difference: Any = left - right
    if not isinstance(difference, arb) or not difference.contains(0):
        return balls.sign(difference)
    size, ties = abs(arb(left)) + abs(arb(right)), balls.ties
    sign = balls.sign(difference / size if size > 0 else difference)
    if link.value == ("=",):
        balls.ties = ties
    return sign
