"""The last resort for hypotheses: Gauss-Newton steps of least length on what the links miss by."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from numeric.arrays.draws import nearest
from numeric.arrays.evaluate import Values
from numeric.arrays.operations import Value, magnitude
from numeric.errors import NoValue
from symbolic.terms import Term

_STEPS = 15
_MOST_UNKNOWNS = 400
_NUDGE = 1e-7
_INSIDE = 1e-3  # An inequality is aimed past its edge, so that it is crossed in finitely many steps.


def least_squares(at: Values, links: Sequence[Term], free: Sequence[Term]) -> Values | None:
    """The best point reached, which the caller checks. `links` have the relations `> >= = !=`."""
    links = [link for link in links if link.value != ("!=",)]
    moving = [x for x in free if x.value.sort != "int" and any(x in link.variables for link in links)]
    if not moving or sum(np.size(at(x)) for x in moving) > _MOST_UNKNOWNS:
        return None
    try:
        for _ in range(_STEPS):
            if (better := _step(at, links, moving)) is None:
                break
            at = better
    except (NoValue, np.linalg.LinAlgError):
        return None
    return at


def _step(at: Values, links: Sequence[Term], moving: Sequence[Term]) -> Values | None:
    units = [sum(map(at.size, link.args)) or 1.0 for link in links]

    def misses(values: Values) -> Value:
        parts = []
        for link, unit in zip(links, units, strict=True):
            room = (values(link.args[0]) - values(link.args[1])) / unit
            parts.append(np.ravel(room) if link.value == ("=",) else [min(room - _INSIDE, 0)])
        return np.concatenate(parts)

    miss = misses(at)
    if magnitude(miss) < 1e-14:
        return None
    columns, directions = [], []
    for x in moving:
        old = at(x)
        for place in np.ndindex(np.shape(old)):
            if x.value.sort in ("symmetric", "psd") and place[0] > place[1]:
                continue
            direction = np.zeros(np.shape(old))
            direction[place] = magnitude(old) or 1.0
            columns.append((misses(at.moved({x: nearest(x.value.sort, old + _NUDGE * direction)})) - miss) / _NUDGE)
            directions.append((x, direction))
    weights = np.linalg.lstsq(np.transpose(columns), -miss, rcond=1e-6)[0]
    steps = dict.fromkeys(moving, 0.0)
    for weight, (x, direction) in zip(weights, directions, strict=True):
        steps[x] = steps[x] + weight * direction
    for length in (1, 1 / 2, 1 / 8, 1 / 32):
        moved = at.moved({x: nearest(x.value.sort, at(x) + length * step) for x, step in steps.items()})
        try:
            if magnitude(misses(moved)) < (1 - length / 8) * magnitude(miss):
                return moved
        except NoValue:
            continue
    return None
