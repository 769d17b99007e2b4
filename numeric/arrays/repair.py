"""Move a point until it meets some hypotheses: one link and one variable at a time, then by least squares."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np

from numeric.arrays.draws import nearest
from numeric.arrays.equations import exact_solutions, extremal_vectors
from numeric.arrays.evaluate import Point, Values
from numeric.arrays.least_squares import least_squares
from numeric.arrays.operations import Value, magnitude
from numeric.errors import NoValue
from numeric.solving import solutions
from symbolic.terms import Term, apply, subterms
from symbolic.text.forms import shape

ROUNDING = 1e-12
CLEAR = 1e-7  # The margin of a strict hypothesis: a gap must not be an artefact of rounding.
_PASSES = 3
_STRETCHES = (1 / 4, 4, 1 / 256, 256, 2.0**-20, 2.0**20)
_CONES = ("real", "vector", "matrix", "symmetric", "psd")

Path = Callable[[float], Value]


def met(formula: Term, at: Values) -> bool:
    try:
        return at.meets(formula, CLEAR if formula.value in ((">",), ("!=",)) else ROUNDING)
    except NoValue:
        return False


def repaired(at: Values, eases: Mapping[Term, float], free: Sequence[Term], persist: bool) -> Values | None:
    """A nearby point that meets each link of `eases`, whose relations are `> >= = !=`. Only `free` variables move.

    An ease of 0 asks for the link to be tight, and one up to 1 for more room once it has to be mended.
    Least squares is slow, and runs only under `persist`.
    """
    with np.errstate(all="ignore"):
        for attempt in range(_PASSES):
            start = at
            for link, ease in eases.items():
                holds = met(link, at)
                if not holds or (ease == 0 == attempt and link.value == (">=",)):
                    at = _mended(link, ease, holds, at, list(eases), free) or at
            if at is start:
                break
        if all(met(link, at) for link in eases):
            return at
        found = least_squares(at, list(eases), free) if persist else None
        return found if found and all(met(link, found) for link in eases) else None


def _mended(link: Term, ease: float, holds: bool, at: Values, links: list[Term], free: Sequence[Term]) -> Values | None:
    """The first change that meets the link and harms no earlier one, or else the first that meets the link."""
    harmful = None
    for changes in _changes(link, ease, at, free):
        moved = at.moved(changes)
        if not met(link, moved):
            continue
        touched = (other for other in links[: links.index(link)] if not other.variables.isdisjoint(changes))
        if all(met(other, moved) or not met(other, at) for other in touched):
            return moved
        harmful = harmful or moved
    return None if holds else harmful


def _changes(link: Term, ease: float, at: Values, free: Sequence[Term]) -> Iterator[Point]:
    movable = [variable for variable in free if variable in link.variables]
    if link.value == ("=",):
        with suppress(NoValue):
            yield from exact_solutions(link, at, set(movable))
    if shape(link.args[0]):
        return
    with suppress(NoValue):
        yield from extremal_vectors(link, at, set(movable))
    ease = 0 if link.value == ("=",) else ease or 1e-3 * (link.value != (">=",))
    for variable in movable:
        for solution in () if variable.args else solutions(*link.args, variable):
            with suppress(NoValue):
                yield from ({variable: value} for value in _beside(at(solution), ease, variable.value.sort == "int"))
        for path in _paths(link, variable, at):
            if (stretch := _stretch(link, variable, path, ease, at)) is not None:
                yield {variable: path(stretch)}


def _beside(root: float, ease: float, whole: bool) -> list[float]:
    if not math.isfinite(root):
        return []
    steps = [ease * (abs(root) or 1) * share for share in (1, 1 / 64)] if ease else []
    values = [*(root + way * step for step in steps for way in (1, -1)), root]
    if whole:
        values = [*map(round, values), math.floor(root) + 1, math.ceil(root) - 1]
    return list(dict.fromkeys(map(float, values)))


def _paths(link: Term, variable: Term, at: Values) -> Iterator[Path]:
    """Lines on which 1 is the variable's value or its mirror image, and 0 a value that tends to make norms small."""
    sort, x = variable.value.sort, at(variable)
    for partner in _partners(link, variable):
        with suppress(NoValue):
            if np.shape(anchor := at(partner)) == np.shape(x):
                yield partial(_between, sort, anchor, x)
    if sort in ("distribution", "stochastic"):
        yield partial(_between, sort, nearest(sort, np.ones_like(x)), x)
    elif sort in _CONES:
        x = x if magnitude(x) else np.eye(*x.shape) if variable.args else 1.0
        yield lambda stretch: x * stretch
        if sort != "psd":
            yield lambda stretch: 0.0 - x * stretch
        if sort in ("symmetric", "psd"):
            for way in (1, -1):
                yield partial(_shifted, sort, x, way * magnitude(x))
    elif sort == "int":
        yield partial(_between, sort, 0.0, x or 1.0)


def _between(sort: str, anchor: Value, x: Value, stretch: float) -> Value:
    return nearest(sort, anchor + stretch * (x - anchor))


def _shifted(sort: str, x: Value, step: float, stretch: float) -> Value:
    return nearest(sort, x + step * math.log2(stretch) * np.eye(len(x)))


@lru_cache(maxsize=4096)
def _partners(link: Term, variable: Term) -> tuple[Term, ...]:
    """The terms that the link measures the variable's distance from."""
    found = []
    for term in (term for term in subterms(link) if not term.loose and len(term.args) == 2):
        for one, other in (term.args, term.args[::-1]):
            if term.op == "kl" and one is variable:
                found.append(other)
            elif term.op == "add" and one is variable:
                found.append(apply("neg", other))
            elif term.op == "add" and one is apply("neg", variable):
                found.append(other)
    return tuple(partner for partner in found if variable not in partner.variables)


def _stretch(link: Term, variable: Term, path: Path, ease: float, at: Values) -> float | None:
    """A place on the path where the link is tight, or holds with the given ease."""

    def sides(exponent: float) -> tuple[float, float]:
        moved = at.moved({variable: path(math.exp(exponent))})
        try:
            return moved(link.args[0]), moved(link.args[1])
        except NoValue:
            return -math.inf, 0.0

    start = sides(0)
    holds = start[0] > start[1]
    if holds and ease:
        return 1.0
    for exponent in map(math.log, _STRETCHES):
        end = sides(exponent)
        if (end[0] > end[1]) != holds:
            break
    else:
        return 1.0 if start[0] >= start[1] else None
    # In logarithms a power law is a line, so for a norm the first secant step is exact.
    positive = min(*start, *end) > 0

    def gap(pair: tuple[float, float]) -> float:
        return math.log(pair[0]) - math.log(pair[1]) if positive and min(pair) > 0 else pair[0] - pair[1]

    (good, above), (bad, below) = ((exponent, gap(end)), (0.0, gap(start)))[:: -1 if holds else 1]
    inward = math.copysign(1, good - bad)
    for _ in range(3 if ease else 16 if variable.value.sort == "int" else 30):
        share = above / (above - below) if 0 < above - below < math.inf else 0.5
        middle = good + (bad - good) * share
        pair = sides(middle)
        if math.isclose(*pair, rel_tol=1e-14):
            good = middle
            break
        # Halving the end that stays keeps regula falsi from stalling.
        if (value := gap(pair)) > 0:
            good, above, below = middle, value, below * (1 - value / above if value < above else 0.5)
        else:
            bad, below, above = middle, value, above * (1 - value / below if value > below > -math.inf else 0.5)
    return math.exp(good - inward * math.log1p(-ease))
