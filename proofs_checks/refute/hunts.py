"""The searches for a point that meets one target. Each yields exact candidates, most of which come to nothing."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from numeric.batch import Points
from numeric.drawing import Drawing
from numeric.margins import conjuncts, may_meet, meets
from numeric.region import Region
from numeric.sampling import sample_region
from numeric.solving import negated, over
from numeric.wide import Wides
from proofs_checks.refute.candidates import Candidate, exact_points, roughness
from proofs_checks.refute.constants import SIMPLEST, nearest_simple
from proofs_checks.refute.descent import Descent
from proofs_checks.refute.judge import Judge
from proofs_checks.refute.landmarks import Landmark, face, landmarks
from proofs_checks.refute.targets import Target
from proofs_checks.refute.walk import Walk
from symbolic.claims import links
from symbolic.terms import Term, apply, number, substitute, subterms

_TOWERS = (5, 6, 9, 20, 100)  # As in 10^(10^5).


class Hunt:
    def __init__(self, target: Target, base: Region, judge: Judge, random: np.random.Generator) -> None:
        self.target = target
        self.judge = judge
        self.effort = judge.effort
        self.random = random
        self.region = Region(base.variables, (*base.given, *target.setting)) if target.setting else base
        self.aim = substitute(target.aim, self.region.solved)
        self.goals = [part for conclusion in judge.claim.conclusions for part in conjuncts(conclusion)]
        parts = list(subterms(self.aim, *self.region.constraints))
        self.size = len(parts)
        self.has_sums = any(part.op == "sum" for part in parts)
        self.ties_count = any(link.value in ((">=",), ("=",)) for link in links(target.aim))
        self.closest: list[Candidate] = []  # Where descents ended without being able to tell.

    @cached_property
    def marks(self) -> list[Landmark]:
        return landmarks(self.region, self.aim)

    @cached_property
    def aimed(self) -> Region:
        return Region(self.region.variables, (*self.region.given, self.target.aim))

    def among(self, region: Region, points: Points, doubtful: int, *, guess_forms: bool = False) -> Iterator[Candidate]:
        """The simplest of these points that meet the aim, then some at which floats cannot tell."""
        count = len(next(iter(points.values()), [0]))
        self._charge(count)
        if not count:
            return
        wides = Wides(points, region.longest_sum)
        sure = meets(self.target.aim, wides, np.zeros(count, bool)) + np.zeros(count) == 1
        unclear = may_meet(self.target.aim, wides) & ~sure
        if not sure.any() and not unclear.any():
            return
        rough = roughness(points, count)
        if self.target.verdict == "refuted" and sure.any():
            for goal in self.goals:
                rough += 1000 * np.isnan(meets(goal, wides, sure))
        order = np.argsort(rough, kind="stable")
        unclear_order = order[unclear[order]]
        spaced = unclear_order[doubtful :: max(1, len(unclear_order) // max(1, doubtful))][:doubtful]
        sure_order = order[sure[order]]
        for place in (*sure_order[:4], *sure_order[4:][-2:], *unclear_order[:doubtful], *spaced):
            self.effort.spend(150 + 10 * self.size)
            point = {variable: float(values[place]) for variable, values in points.items()}
            yield from exact_points(region, point, self.target.aim, guess_forms=guess_forms)

    def sampling(self, count: int, decades: float, region: Region | None = None) -> Iterator[Candidate]:
        """Blind draws from the hypotheses."""
        region = region or self.region
        self._charge(count, 4)
        yield from self.among(region, sample_region(region, count, self.random, decades, rounds=2), 4)

    def solving(self, count: int, decades: float, rounds: int = 4) -> Iterator[Candidate]:
        """Draws with the aim as one more hypothesis, so that its boundary is solved for."""
        self._charge(4 * count, 3 * rounds * len(self.region.free))
        yield from self.among(self.aimed, sample_region(self.aimed, count, self.random, decades, rounds), 2)

    def descending(
        self, decades: float, generations: int, region: Region | None = None, islands: int = 20, island_size: int = 16
    ) -> Iterator[Candidate]:
        region = region or self.region
        if not region.free:
            yield Candidate({}, region.solved)
            return
        aim = substitute(self.aim, region.solved)
        marks = self.marks if region.free == self.region.free else landmarks(region, aim)
        count = islands * island_size
        descent = Descent(Drawing(region, count, decades, self.random), aim, marks, island_size)
        for _ in range(generations):
            if descent.arrived:
                break
            self._charge(count, 1.5, region.longest_sum)
            self.effort.spend(200 * len(region.free))
            descent.step()
        is_chosen = (descent.miss == 0) & (descent.slack < 0)
        is_chosen[descent.leaders()] = True
        chosen = np.flatnonzero(is_chosen & (descent.miss < 1e-9))
        points = region.completed(
            {variable: values[chosen] for variable, values in descent.points.items()}, len(chosen)
        )
        close = np.flatnonzero(descent.slack[chosen] < 1e-11)
        close = close[np.argsort(roughness(points, len(chosen))[close], kind="stable")]
        yield from self.among(region, points, 3, guess_forms=self.ties_count)
        for place in close[:2]:
            point = {variable: float(values[place]) for variable, values in points.items()}
            exact = list(exact_points(region, point, self.target.aim, guess_forms=self.ties_count))
            yield from exact
            self.closest += exact[:1] if region is self.region else ()

    def on_landmarks(self, how_many: int) -> Iterator[Candidate]:
        """Draws in which up to three variables sit exactly on landmarks."""
        starts = self._starts(8)
        for turn in range(how_many if starts else 0):
            region, marks = self.region, self.marks
            start = starts[self.random.integers(len(starts))].free
            for _ in range(1 + turn % 3):
                if marks:
                    variable, place, link = marks[self.random.integers(len(marks))]
                    region = region.where(variable, substitute(place, {variable: number(start[variable])}), link)
                    marks = landmarks(region, substitute(self.aim, region.solved))
                    self.effort.spend(100 * self.size)
            if region is not self.region:
                yield from self.sampling(200, 6, region)

    def on_a_face(self, share: float, decades: float) -> Iterator[Candidate]:
        self._charge(32, 4)
        region = face(self.region, sample_region(self.region, 32, self.random, rounds=1), self.random, share)
        if region is not self.region:
            yield from self.descending(decades, 25, region, islands=10)

    def on_a_line(self) -> Iterator[Candidate]:
        """Descent in one variable, the others being simple: a point of contact can then be recognised."""
        start = self._starts(8)
        if start and len(self.region.free) > 1:
            region, moving = self.region, self.region.free[self.random.integers(len(self.region.free))]
            for variable, value in start[self.random.integers(len(start))].free.items():
                region = region if variable is moving else region.where(variable, number(value))
            yield from self.descending(3, 30, region, islands=5)

    def with_long_sums(self, longest: int, generations: int) -> Iterator[Candidate]:
        """The other searches give up on a sum of more than a few hundred terms. With no generations, it only draws."""
        if self.has_sums:
            region = Region(self.region.variables, self.region.given, longest)
            if generations:
                yield from self.descending(math.log10(longest) / 1.5, generations, region, islands=5, island_size=12)
            else:
                yield from self.sampling(200, 3, region)

    def walking(self, moves: int) -> Iterator[Candidate]:
        """Exact arithmetic takes over: near where a descent lost its sight, and far beyond the range of floats."""
        if self.region.free:
            walk = Walk(self.region, self.aim, self.marks, self.judge, int(self.random.integers(1 << 30)))
            closest, self.closest = self.closest[-2:], []
            for start in closest:
                if list(start.free) == self.region.free:
                    yield from walk.from_point(start, moves // 2, far=False)
            starts = self._starts(8) or [Candidate(dict.fromkeys(self.region.free, SIMPLEST[0]), self.region.solved)]
            yield from walk.from_point(starts[self.random.integers(len(starts))], moves, far=True)

    def towers(self) -> Iterator[Candidate]:
        """Values too large or too small to write out, for what grows like `log(log(n))`."""
        if not any(part.op in ("log", "log2") for part in subterms(self.aim, *self.region.constraints)):
            return
        for start in self._starts(2):
            for height in _TOWERS:
                tower = apply("pow", number(10), apply("pow", number(10), number(height)))
                for variable in start.free:
                    span, rest = self.region.spans[variable], {x: v for x, v in start.free.items() if x is not variable}
                    for value in self._extremes(tower, span.low, span.high, variable):
                        candidate = Candidate(rest, self.region.where(variable, value).solved)
                        if not self.judge.outcome(candidate.values).ties:
                            yield candidate

    @staticmethod
    def _extremes(tower: Term, low: float, high: float, variable: Term) -> Sequence[Term]:
        small = [over(number(1), tower)] if low <= 0 < high and variable.value.sort != "int" else []
        return [*[tower] * math.isinf(high), *[negated(tower)] * math.isinf(low), *small]

    def _starts(self, how_many: int) -> list[Candidate]:
        """Simple points of the region."""
        self._charge(64, 4)
        points = sample_region(self.region, 64, self.random, 3)
        count = len(next(iter(points.values()), []))
        places = np.argsort(roughness(points, count), kind="stable")[:how_many]
        rows = ({x: nearest_simple(float(points[x][place]), 1e-14) for x in self.region.free} for place in places)
        return [Candidate(row, self.region.solved) for row in rows]

    def _charge(self, count: int, passes: float = 1, longest_sum: int = 200) -> None:
        summands = min(count * longest_sum / 10, 400_000) * self.has_sums
        self.effort.spend(passes * (150 + self.size * (15 + count / 50) + summands / 3), count)
