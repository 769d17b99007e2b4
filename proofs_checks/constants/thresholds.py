"""For a scalar claim, the value of the constant up to which each point is a counterexample, and the worst point."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

import numpy as np

from numeric.batch import Points
from numeric.margins import conjuncts, may_meet, meets
from numeric.region import Region
from numeric.sampling import admissible, sample_region
from numeric.wide import Wides
from symbolic.claims import Claim
from symbolic.terms import Term

_SMALLEST, _REACH = 1e-60, 320.0  # Values are `_SMALLEST*sinh(u)`, for u up to the reach.
_POPULATION, _PARENTS, _ROUNDS, _PATIENCE = 360, 12, 40, 5
_LADDER = np.arcsinh(np.array([1e70, 1e30, 1e12, 1e6, 1e3, 30, 4, 1, 0.3, 0.03, 1e-3, 1e-8, 1e-20]) / _SMALLEST)


class Extreme(NamedTuple):
    """The claim fails at `point` for the constant `value`, and was not seen to fail beyond it."""

    value: float
    point: dict[Term, float]


class Thresholds:
    """Oriented so that a larger u makes the claim easier, whichever direction is sought."""

    def __init__(self, claim: Claim) -> None:
        assert claim.sought
        self._sought, self._way = claim.sought.term, 1 if claim.sought.direction == "least" else -1
        given = [part for formula in claim.hypotheses for part in conjuncts(formula)]
        self._conditions = [part for part in given if self._sought in part.variables]
        self._goals = [part for formula in claim.conclusions for part in conjuncts(formula)]
        others = [declared.term for declared in claim.variables if declared.term is not self._sought]
        self._region = Region(others, [part for part in given if part not in self._conditions])
        self._random = np.random.default_rng(0)

    def _fails(self, points: Points, u: Any) -> Any:
        """Beyond rounding."""
        wides = Wides({**points, self._sought: self._way * _SMALLEST * np.sinh(u)}, self._region.longest_sum)
        ties, fails = np.ones(len(u), bool), np.zeros(len(u), bool)
        for goal in self._goals:
            fails |= ~may_meet(goal, wides) & (meets(goal, wides, ties) == 0)
        for condition in self._conditions:
            fails &= meets(condition, wides, ties) == 1
        return fails

    def _of(self, points: Points, count: int, floor: float | None) -> Any:
        """The threshold of each point, or minus infinity. With a `floor`, only of those that fail there."""
        low, high = np.full(count, -np.inf), np.full(count, _REACH)
        rungs = [*_LADDER, 0.0, *-_LADDER[::-1]] if floor is None else [floor + step for step in (20, 1, 1e-2, 1e-5, 0)]
        for rung in (rung for rung in rungs if rung < _REACH):
            is_open = np.isinf(low)
            fails = self._fails(points, np.full(count, rung))
            low, high = np.where(is_open & fails, rung, low), np.where(is_open & ~fails, rung, high)
        found = np.flatnonzero(np.isfinite(low))
        found = found[np.argsort(-low[found], kind="stable")[: 10 * _PARENTS]]
        some, below, above = {x: values[found] for x, values in points.items()}, low[found], high[found]
        # Each turn cuts every interval in eight, in one evaluation.
        while len(found) and np.max(above - below) > 2e-13:
            cuts = below[:, None] + (above - below)[:, None] * np.arange(1, 8) / 8
            fails = self._fails({x: np.repeat(values, 7) for x, values in some.items()}, cuts.ravel()).reshape(-1, 7)
            below = np.max(np.where(fails, cuts, below[:, None]), axis=1)
            above = np.min(np.where(~fails & (cuts > below[:, None]), cuts, above[:, None]), axis=1)
            above = np.where(above < np.sort(below)[-_PARENTS:][0], below, above)  # It cannot become a parent.
        low[found] = below
        return low

    def extreme(self, deadline: float) -> Extreme | None:
        """None if no point fails at any value."""
        region = self._region
        with np.errstate(all="ignore"):
            batches = [sample_region(region, _POPULATION, self._random, decades) for decades in (1, 3, 9)]
            points = {x: np.concatenate([batch[x] for batch in batches]) for x in region.variables}
            count = len(next(iter(points.values()))) if points else 1
            if not count:
                return None
            scores, idle = self._of(points, count, None), 0
            for _ in range(_ROUNDS):
                best = np.argsort(-scores, kind="stable")[:_PARENTS]
                best = best[np.isfinite(scores[best])]
                points, scores = {x: values[best] for x, values in points.items()}, scores[best]
                if not len(best) or not region.free or idle == _PATIENCE or time.monotonic() > deadline:
                    break
                children, count = self._children(points, len(best))
                theirs = self._of(children, count, float(scores[-1])) if count else np.zeros(0)
                idle = idle + 1 if np.max(theirs, initial=-np.inf) < scores[0] + 1e-12 else 0
                points = {x: np.concatenate([points[x], children[x]]) for x in points}
                scores = np.concatenate([scores, theirs])
        if not len(scores):
            return None
        top = int(np.argmax(scores))
        return Extreme(
            self._way * _SMALLEST * float(np.sinh(scores[top])), {x: float(it[top]) for x, it in points.items()}
        )

    def _children(self, parents: Points, count: int) -> tuple[Points, int]:
        """Steps of all sizes, in the logarithm of the distance to an end of the range, and along lines of parents."""
        random, region, size = self._random, self._region, _POPULATION
        first, second = (np.minimum(random.geometric(0.3, size) - 1, count - 1) for _ in range(2))
        scale, stride = 10 ** random.uniform(-7, 1, size), random.normal(0, 2, size)
        is_on_line, is_together = random.random(size) < 0.25, random.random(size) < 0.15
        common, children = random.normal(size=size), {}
        for x in region.free:
            span, value = region.spans[x], parents[x][first]
            ends = np.array([end for end in (span.low, span.high, 0.0) if np.isfinite(end)])
            anchor = ends[random.integers(len(ends), size=size)]
            step = scale * np.where(is_together, common, random.normal(size=size) * (random.random(size) < 0.7))
            moved = anchor + (value - anchor) * np.exp(step)
            moved = np.where((value == anchor) | (random.random(size) < 0.1), value + step, moved)
            moved = np.where(random.random(size) < 0.03, anchor, moved)
            moved = np.where(is_on_line, value + stride * (value - parents[x][second]), moved)
            if x.value.sort == "int":
                moved = np.round(moved) + random.integers(-1, 2, size) * (random.random(size) < 0.2)
            children[x] = np.clip(moved, span.low, span.high)
        points = region.completed(children, size)
        good = admissible(region, points, size)
        return {x: values[good] for x, values in points.items()}, int(good.sum())
