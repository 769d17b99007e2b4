"""Draw points of a region one variable at a time: offer each point several values, and keep one that fits."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from numeric.batch import Array, Places, Points
from numeric.floats import Floats
from numeric.margins import rough_miss
from numeric.region import Region
from numeric.solving import solutions
from symbolic.claims import links
from symbolic.terms import Term

_SIMPLE = np.array([0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8, 10, 0.5, 0.5, 0.5, 0.25, 0.75, 1.5, 0.125])
_NO_VALUE = 3.0  # Worse than any link that fails.
_SIGN_BIT = np.int64(-(2**63))


def _ranks(values: Any) -> Any:
    """Floats as integers in the same order, and back: halving a range of these finds a root over any decades."""
    bits = values.view(np.int64)
    return np.where(bits < 0, _SIGN_BIT - bits, bits)


class Drawing:
    """`count` points, improved in place. Each has a temper: simple, moderate, or spread over up to `decades`."""

    def __init__(self, region: Region, count: int, decades: float, random: np.random.Generator) -> None:
        self.region = region
        self.count = count
        self.random = random
        temper = np.arange(count) % 8
        self.spread = np.array([0.7, 0.7, 1, 1.5, min(3, decades), decades / 2, decades, decades])[temper]
        self.simple_share = np.array([1, 0.5, 0, 0.2, 0.1, 0.1, 0, 0.5])[temper]
        self.points: Points = {}

    def fill(self, order: Sequence[Term]) -> None:
        """Draw afresh. A constraint guides the last of its variables."""
        self.points = {}
        for variable in order:
            self.move(variable)

    def keep(self, chosen: Places) -> None:
        self.points = {variable: values[chosen] for variable, values in self.points.items()}

    def misses(self) -> Array:
        return np.full(self.count, self._misses(self.region.constraints, self.points), np.float64)

    def move(self, variable: Term) -> None:
        """Give the variable a value that misses the fewest constraints, the others staying as they are."""
        placed = {variable, *self.points}
        guides = [part for part in self.region.constraints if variable in part.variables and part.variables <= placed]
        if self.region.ranges.issuperset(guides):
            self.points[variable] = self.fresh(variable, 1)[0]
            return
        offers = self.fresh(variable, 4)
        if variable in self.points:
            offers[0] = self.points[variable]
        roots = self.roots(variable, guides, offers)
        if roots:
            offers = np.concatenate((offers, self.around(variable, np.array(roots))))
        misses = self._misses(guides, {**self.points, variable: offers})
        misses = np.where(np.isfinite(offers), misses, np.inf)
        best = np.argmin(misses + 0.01 * self.random.random(offers.shape), axis=0)
        self.points[variable] = offers[best, np.arange(self.count)]

    def fresh(self, variable: Term, rows: int) -> Array:
        """Values within the variable's constant bounds: its ends, simple numbers, ties, and any magnitude."""
        span, whole = self.region.spans[variable], variable.value.sort == "int"
        simple, size, sign, anchor, special = self.random.random((5, rows, self.count))
        size = 10.0 ** (self.spread * (1.5 * size if whole else 2 * size - 1))
        is_simple = simple < self.simple_share
        size = np.where(is_simple, _SIMPLE[self.random.integers(len(_SIMPLE), size=size.shape)], size)
        loose = size if span.low >= 0 else -size if span.high <= 0 else np.where(sign < 0.55, size, -size)
        others = [values for other, values in self.points.items() if other is not variable]
        if others:
            tied = others[self.random.integers(len(others))]
            loose = np.where(special > 0.92, np.where(sign < 0.8, tied, -tied), loose)
        step = np.where(size == 0, 1.0, size)
        if math.isfinite(span.high - span.low):
            part = (span.high - span.low) * np.where(is_simple, 0.5, 1 / (1 + np.maximum(step, 1 / step)))
            anchored = np.where(sign < 0.5, span.low + part, span.high - part)
        elif math.isfinite(span.low):
            anchored = span.low + step * np.where(sign < 0.5, 1, abs(span.low) or 1)
        elif math.isfinite(span.high):
            anchored = span.high - step * np.where(sign < 0.5, 1, abs(span.high) or 1)
        else:
            anchored = loose
        inside = (loose > span.low) & (loose < span.high)
        values = np.where(inside & (is_simple | (anchor < 0.6)), loose, anchored)
        if not span.low_open:
            values = np.where(special < 0.1, span.low, values)
        if not span.high_open:
            values = np.where((special >= 0.1) & (special < 0.2), span.high, values)
        return np.asarray(np.clip(np.round(values), span.low, span.high) if whole else values, np.float64) + 0.0

    def roots(self, variable: Term, guides: Sequence[Term], probes: Array) -> list[Array]:
        """For each link, values of the variable at which it is tight; NaN where none was found."""
        floats, found = Floats(self.points, self.region.longest_sum), []
        for link in dict.fromkeys(link for guide in guides for link in links(guide) if variable in link.variables):
            formulas = solutions(link.args[0], link.args[1], variable)
            found += [floats(formula) + np.zeros(self.count) for formula in formulas]
            if not formulas:
                found.append(self._bisect(variable, link, np.concatenate((probes, self.fresh(variable, 4)))))
        return found

    def around(self, variable: Term, roots: Array) -> Array:
        """Values on the roots, just beside them, well away from them, and between two of them."""
        first, second, third, fourth = roots[
            self.random.integers(len(roots), size=(4, self.count)), np.arange(self.count)
        ]
        near, far, between = self.random.random((3, self.count))
        close = np.where(self.simple_share == 1, 0.5, 10.0 ** -np.minimum(16 * near, 13.5))
        close = close * np.where(first == 0, 1, np.abs(first))
        factor = np.where(self.simple_share == 1, 2, 1 + 10.0 ** (self.spread * (1.5 * far - 0.5)))
        middle = third + (fourth - third) * np.where(self.simple_share == 1, 0.5, between)
        away = (second * factor, second / factor, second + (factor - 1), second - (factor - 1))
        offers = np.concatenate((roots, np.array([first + close, first - close, *away, middle])))
        if variable.value.sort != "int":
            return offers
        return np.concatenate(
            (np.ceil(offers), np.floor(offers[: len(roots) + 2]), [np.ceil(first) - 1, np.floor(first) + 1])
        )

    def _bisect(self, variable: Term, link: Term, probes: Array) -> Array:
        whole = variable.value.sort == "int"
        fixed = Floats(self.points, self.region.longest_sum)

        def difference(values: Array) -> Any:
            floats = Floats({**self.points, variable: np.round(values) if whole else values}, fixed.longest_sum)
            floats.known.update(fixed.known)
            result = floats(link.args[0]) - floats(link.args[1])
            if not fixed.known:
                fixed.known = {term: value for term, value in floats.known.items() if variable not in term.variables}
            return result

        signs, columns = difference(probes), np.arange(self.count)
        above, below = probes[np.argmax(signs >= 0, axis=0), columns], probes[np.argmax(signs < 0, axis=0), columns]
        bracketed = (signs >= 0).any(axis=0) & (signs < 0).any(axis=0)
        if not bracketed.any():
            return np.full(self.count, np.nan)
        high, low = _ranks(above), _ranks(below)
        for _ in range(64 if link.value == ("=",) and not whole else 24):
            middle = (high >> 1) + (low >> 1) + (high & low & 1)
            holds = difference(_ranks(middle).view(np.float64)) >= 0
            high, low = np.where(holds, middle, high), np.where(holds, low, middle)
        return np.where(bracketed, _ranks(high).view(np.float64), np.nan)

    def _misses(self, constraints: Sequence[Term], points: Points) -> Any:
        floats = Floats(points, self.region.longest_sum)
        # Leaving a range is never a way to mend another constraint.
        return sum(
            np.fmin(rough_miss(part, floats), _NO_VALUE) * (100 if part in self.region.ranges else 1)
            for part in constraints
        )
