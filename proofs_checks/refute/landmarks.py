"""The values of a variable at which something happens: a hypothesis is tight, a square is 0, a floor jumps."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from numeric.batch import Points
from numeric.floats import Floats
from numeric.margins import rough_miss
from numeric.region import Region
from numeric.solving import ZERO, minus, plus, slope, solutions, times
from symbolic.claims import links
from symbolic.terms import Term, apply, number, substitute, subterms, variable

_LEVEL = variable("#level")
_MOST_LANDMARKS = 60
_NUDGE = Fraction(1, 10**9)
_LARGEST_TO_DIFFERENTIATE = 150


class Landmark(NamedTuple):
    """`place` is a term in the free variables. It mentions `variable` itself only to pick the nearest jump."""

    variable: Term
    place: Term
    tightens: Term | None = None  # The `>=` constraint that is an equality there.


def landmarks(region: Region, aim: Term) -> list[Landmark]:
    closed = {constraint for constraint in region.constraints if constraint.value == (">=",)}
    found = (
        Landmark(unknown, substitute(place, {_LEVEL: level}), link if link in closed else None)
        for left, right, level, link in _events(region, aim)
        for unknown in region.free
        for place in solutions(left, right, unknown)
    )
    return list(dict.fromkeys((*found, *stationary(region, aim))))[-_MOST_LANDMARKS:]


def face(region: Region, points: Points, random: np.random.Generator, share: float) -> Region:
    """The part where about this share of the inequalities that relate variables are tight.

    A step such as "R^2 <= 4*n*S and S <= ..., so R <= ..." can only fail when all its bounds are nearly reached.
    """
    for given in reversed(region.constraints):
        link = substitute(given, region.solved)
        if link.value not in ((">",), (">=",)) or len(link.variables) < 2 or random.random() > share:
            continue
        options = [
            (unknown, place)
            for unknown in reversed(region.free)
            if unknown.value.sort != "int"
            for place in solutions(link.args[0], link.args[1], unknown)
        ]
        if not options:
            continue
        simplest = min(options, key=lambda option: option[1].depth - 9 * (option[0] in link.args))[0]
        options = [option for option in options if option[0] is simplest or random.random() < 0.1]
        unknown, place = options[random.integers(len(options))]
        if link.value == (">=",):
            region = region.where(unknown, place, settles=link)
        else:
            beside = (plus(place, times(number(way * _NUDGE), apply("abs", place))) for way in (1, -1))
            inside = max(beside, key=lambda x: np.sum(rough_miss(substitute(link, {unknown: x}), Floats(points)) == 0))
            region = region.where(unknown, inside)
    return region


def _events(region: Region, aim: Term) -> Iterator[tuple[Term, Term, Term, Term]]:
    for part in subterms(aim, *region.constraints):
        if part.loose or not part.variables:
            continue
        if part.op in ("floor", "ceil"):
            yield part.args[0], _LEVEL, apply("floor", part.args[0]), part
            yield part.args[0], _LEVEL, apply("ceil", part.args[0]), part
        elif part.op == "abs" or (part.op == "pow" and part.args[0].op == "add" and part.args[1].op == "num"):
            yield part.args[0], ZERO, ZERO, part
        elif part.op in ("min", "max", "chain"):
            yield part.args[0], part.args[1], ZERO, part


def stationary(region: Region, aim: Term) -> Iterator[Landmark]:
    for link in links(aim):
        if sum(1 for _ in subterms(link)) <= _LARGEST_TO_DIFFERENTIATE:
            for unknown in region.free:
                derivative = slope(minus(*link.args), unknown)
                for place in solutions(derivative, ZERO, unknown) if derivative else ():
                    yield Landmark(unknown, place)
