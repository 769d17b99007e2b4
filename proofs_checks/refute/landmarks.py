"""The values of a variable at which something happens: a hypothesis is tight, a slope is flat, a floor jumps."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from numeric.region import Region
from numeric.solving import ZERO, minus, slope, solutions
from symbolic.claims import links
from symbolic.terms import Term, apply, substitute, subterms, variable

_LEVEL = variable("#level")
_MOST_LANDMARKS = 60
_LARGEST_TO_DIFFERENTIATE = 150


class Landmark(NamedTuple):
    """`place` is a term in the free variables. It mentions `variable` itself only to pick the nearest jump."""

    variable: Term
    place: Term


def landmarks(region: Region, aim: Term) -> list[Landmark]:
    found = (
        Landmark(unknown, substitute(place, {_LEVEL: level}))
        for left, right, level in _events(region, aim)
        for unknown in region.free
        for place in solutions(left, right, unknown)
    )
    return list(dict.fromkeys((*found, *_stationary(region, aim))))[-_MOST_LANDMARKS:]


def _events(region: Region, aim: Term) -> Iterator[tuple[Term, Term, Term]]:
    for part in subterms(aim, *region.constraints):
        if part.loose or not part.variables:
            continue
        if part.op in ("floor", "ceil"):
            yield part.args[0], _LEVEL, apply("floor", part.args[0])
            yield part.args[0], _LEVEL, apply("ceil", part.args[0])
        elif part.op == "abs":
            yield part.args[0], ZERO, ZERO
        elif part.op in ("min", "max", "chain"):
            yield part.args[0], part.args[1], ZERO


def _stationary(region: Region, aim: Term) -> Iterator[Landmark]:
    for link in links(aim):
        if sum(1 for _ in subterms(link)) <= _LARGEST_TO_DIFFERENTIATE:
            for unknown in region.free:
                derivative = slope(minus(*link.args), unknown)
                for place in solutions(derivative, ZERO, unknown) if derivative else ():
                    yield Landmark(unknown, place)
