"""Differential evolution towards a point that meets an aim, on islands that measure the slack in different ways.

No one measure will do: each is drawn to some place where both sides merely agree, such as x = 0 or infinity.
"""

from __future__ import annotations

import math
from functools import reduce
from typing import Any

import numpy as np

from numeric.batch import Array, Points
from numeric.drawing import Drawing
from numeric.floats import Floats
from numeric.margins import balance, meets
from numeric.region import Region, Span
from numeric.wide import Wides, aligned, log_size
from proofs_checks.refute.landmarks import Landmark
from symbolic.terms import Term

_WORST = 1e200
_FARTHEST = 690.0
_TINY = 1e-280


def slack(formula: Term, wides: Wides, measure: Any = 0) -> Any:
    """Negative where the formula surely holds, and the greater the further it is from holding."""
    if formula.op != "chain":
        return reduce(
            np.maximum if formula.op == "and" else np.minimum, (slack(x, wides, measure) for x in formula.args)
        )
    difference, error, gains, losses, scale = balance(formula, wides)
    lack = error - {"=": -np.abs(difference), "!=": np.abs(difference)}.get(formula.value[0], difference)
    (left, right), _, side_scale = aligned(*map(wides, formula.args))
    logs = [log_size(wides(side)) for side in formula.args]
    relative = np.log1p(np.abs(lack) / (np.minimum(gains, losses) + _TINY))
    # Where one total is nothing beside the other, only the sizes of the sides still tell which way is better.
    apart = np.abs(logs[0] - logs[1])
    relative = np.where((apart > 600) & (apart < _WORST), apart, relative)
    absolute = np.logaddexp(0, np.log(np.abs(lack)) + scale * math.log(2))
    relative = relative + (np.minimum(gains, losses) == 0) * absolute
    if np.ndim(measure) == 0:
        return np.sign(lack) * relative
    ratio = np.log1p(np.abs(lack) * np.exp2(scale - side_scale) / np.minimum(np.abs(left), np.abs(right)))
    ratio = np.where((left * right > 0) & np.isfinite(ratio), ratio, relative)
    of_logs = np.where(left * right > 0, ratio / (np.minimum(np.abs(logs[0]), np.abs(logs[1])) + _TINY), ratio)
    return np.sign(lack) * np.choose(measure, (ratio, relative, absolute, of_logs))


def _warp(values: Array, span: Span, whole: bool) -> Any:
    """Coordinates in which a step is a factor, counted from the ends of the range."""
    if math.isinf(span.low) and math.isinf(span.high):
        return np.arcsinh(values * (1 if whole else 1e3))
    above = np.log(values - span.low + whole) if math.isfinite(span.low) else 0
    below = np.log(span.high - values + whole) if math.isfinite(span.high) else 0
    return np.clip(above - below, -_FARTHEST, _FARTHEST)


def _unwarp(places: Any, span: Span, whole: bool) -> Any:
    if math.isinf(span.low) and math.isinf(span.high):
        return np.sinh(np.clip(places, -_FARTHEST, _FARTHEST)) / (1 if whole else 1e3)
    size = np.exp(np.minimum(places, _FARTHEST)) * (places > -_FARTHEST)
    if math.isinf(span.high):
        return span.low - whole + size
    if math.isinf(span.low):
        return span.high + whole - 1 / size
    width = span.high - span.low + 2 * whole
    return np.where(size < 1, span.low - whole + width * size / (1 + size), span.high + whole - width / (1 + size))


class Descent:
    """`aim` is in the region's free variables."""

    def __init__(self, drawing: Drawing, aim: Term, marks: list[Landmark], island_size: int) -> None:
        self.region: Region = drawing.region
        self.drawing = drawing
        self.aim = aim
        self.marks = marks
        self.random = drawing.random
        self.count = drawing.count
        self.island_size = island_size
        self.island = np.arange(self.count) // island_size
        self.measure = np.array([0, 1, 0, 2, 0, 1, 3, 0])[self.island % 8]
        # An island keeps to the decades that it was drawn from, so that not all of them drift to the same limit.
        drawing.spread = drawing.spread.max() * np.array([0.1, 0.2, 1, 0.4, 1])[self.island % 5].clip(
            1 / drawing.spread.max()
        )
        drawing.fill([self.region.free[k] for k in self.random.permutation(len(self.region.free))])
        self.points = drawing.points
        self.reach = {
            variable: np.where(self.island % 5 == 4, np.inf, self._reach(variable)) for variable in self.region.free
        }
        self.miss, self.slack = self._fitness(self.points)

    @property
    def arrived(self) -> bool:
        return bool(((self.miss == 0) & (self.slack < 0)).any())

    def leaders(self) -> Any:
        """The place of the best point of each island."""
        return np.lexsort((self.slack, self.miss, self.island))[:: self.island_size]

    def step(self) -> None:
        children = self._children()
        miss, slack = self._fitness(children)
        better = (miss < self.miss) | ((miss == self.miss) & (slack <= self.slack))
        self.points = {variable: np.where(better, children[variable], old) for variable, old in self.points.items()}
        self.miss, self.slack = np.where(better, miss, self.miss), np.where(better, slack, self.slack)

    def _reach(self, variable: Term) -> Any:
        places = np.abs(_warp(self.points[variable], self.region.spans[variable], variable.value.sort == "int"))
        places = np.where(places < _FARTHEST, places, 0).reshape(-1, self.island_size)
        return places.max(axis=1)[self.island] + 3

    def _fitness(self, points: Points) -> tuple[Array, Array]:
        wides, miss = Wides(points, self.region.longest_sum), np.zeros(self.count)
        for part in self.region.constraints:
            if part not in self.region.ranges:
                failing = meets(part, wides, np.zeros(self.count, bool)) != 1
                if failing.any():
                    miss += np.where(failing, np.fmin(np.abs(slack(part, wides)), 1e9) + 1e-20, 0)
        for variable, values in points.items():
            span = self.region.spans[variable]
            inside = (values > span.low if span.low_open else values >= span.low) & np.isfinite(values)
            miss += _WORST * ~(inside & (values < span.high if span.high_open else values <= span.high))
        return miss, np.fmin(slack(self.aim, wides, self.measure), _WORST) + np.zeros(self.count)

    def _children(self) -> Points:
        random, count, free = self.random, self.count, self.region.free
        first, second = self.island * self.island_size + random.integers(self.island_size, size=(2, count))
        kind, weight, stride, flat, share = random.random((5, count))
        start = np.where(random.random(count) < 0.5, self.leaders()[self.island], np.arange(count))
        weight, stride = 0.3 + 0.9 * weight**2, 10.0 ** (1 - 5 * stride**2)
        chosen, together = random.integers(len(free), size=count), random.standard_normal(count)
        children = {}
        self.drawing.points = self.points
        for place, variable in enumerate(free):
            values, span, whole = self.points[variable], self.region.spans[variable], variable.value.sort == "int"
            places = _warp(values, span, whole)
            noise = np.where(share < 0.3, together, random.standard_normal(count))
            leap = np.where(kind < 0.6, weight * (places[first] - places[second]), stride * noise)
            limit = np.maximum(self.reach[variable], np.abs(places[start]))
            child = _unwarp(np.clip(places[start] + leap, -limit, limit), span, whole)
            child = np.where(
                (kind < 0.6) & (flat < 0.3), values[start] + weight * (values[first] - values[second]), child
            )
            if whole:
                child = np.round(child + np.where(kind > 0.8, noise, 0))
            child = np.where(kind > 0.92, self.drawing.fresh(variable, 1)[0], child)
            moves = (chosen == place) | ((kind < 0.92) & (random.random(count) < np.where(kind < 0.5, 1, 0.5)))
            children[variable] = np.clip(np.where(moves & (leap != 0), child, values[start]), span.low, span.high)
        for _ in range(min(len(self.marks), 3)):
            self._snap(children, self.marks[random.integers(len(self.marks))])
        return children

    def _snap(self, children: Points, mark: Landmark) -> None:
        """Put some of the children on a landmark, or just beside it."""
        chosen, side, distance = self.random.random((3, self.count))
        place = Floats(children, self.region.longest_sum)(mark.place)
        if mark.variable.value.sort == "int":
            place = np.where(side < 0.5, np.ceil(place) - (distance < 0.5), np.floor(place) + (distance < 0.5))
        else:
            place = place * (1 + np.sign(side - 0.5) * 10.0 ** (-6 - 11 * distance))
        children[mark.variable] = np.where((chosen < 0.25) & np.isfinite(place), place, children[mark.variable])
