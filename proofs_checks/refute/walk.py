"""A random walk over exact points, for what floats cannot see: slack below 1e-16, and values past 1e308."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from flint import arb

from numeric.balls import Balls, Blurred, as_fraction
from numeric.margins import summands
from numeric.region import Region
from proofs_checks.refute.candidates import Candidate
from proofs_checks.refute.constants import SIMPLEST, log10, rounded
from proofs_checks.refute.judge import Judge
from proofs_checks.refute.landmarks import Landmark
from symbolic.terms import Term

_TEN = Fraction(10)
_MOST_DECADES = 12_000
_MOST_DIGITS = 3_000
_MET = -math.inf


def _log_slack(formula: Term, balls: Balls) -> float:
    """The logarithm of how far the formula is from holding, relative to its summands. A tie is no progress."""
    if formula.op != "chain":
        return (max if formula.op == "and" else min)(_log_slack(part, balls) for part in formula.args)
    parts = [balls(term) if added else -balls(term) for added, term in summands(formula)]
    difference, symbol = sum(parts), formula.value[0]
    if symbol == "=" and balls.trust_ties and arb(difference).contains(0):
        return _MET
    sign = balls.sign(difference)
    if sign in {">": (1,), ">=": (0, 1), "=": (0,), "!=": (-1, 1)}[symbol]:
        return _MET
    if sign == 0:
        return math.inf
    if not arb(difference).rad() < abs(arb(difference)) / 2**40:
        if balls.trust_ties:
            return math.inf
        raise Blurred
    gains = sum((arb(part) for part in parts if part * sign < 0), arb(0))
    ratio = abs(arb(difference)) / gains if gains > 0 else abs(arb(difference))
    return max(-1e300, float(ratio.log()))


class Walk:
    """`aim` is in the region's free variables."""

    def __init__(self, region: Region, aim: Term, marks: list[Landmark], judge: Judge, seed: int) -> None:
        self.region = region
        self.aim = aim
        self.marks = marks
        self.judge = judge
        self.random = random.Random(seed)

    def from_point(self, start: Candidate, moves: int, *, far: bool) -> Iterator[Candidate]:
        """Points that meet the aim. If `far`, most moves leap across decades; otherwise they home in."""
        here = dict(start.free)
        best = self._fitness(here)
        stride, velocity = 1e-7, dict.fromkeys(here, 0.0)
        stop = self.judge.effort.steps + 1500 * moves
        for _ in range(moves):
            if best == (0, _MET) or self.judge.effort.steps > stop:
                break
            leaps = self.random.random() < (0.85 if far else 0.15)
            if not leaps:
                velocity = {x: self.random.gauss(0, 1) * (self.random.random() < 0.7) for x in here}
            there = self._leap(here) if leaps else self._nudge(here, velocity, stride)
            fitness = self._fitness(there)
            if not leaps:
                stride = min(1.0, max(1e-60, stride * (2 if fitness < best else 0.7)))
            if fitness < best or (far and fitness[0] <= best[0] and self.random.random() < 0.1):
                here, best = there, fitness
        if best == (0, _MET):
            yield Candidate(here, start.solved)

    def _fitness(self, point: dict[Term, Fraction]) -> tuple[float, float]:
        def read(balls: Balls) -> tuple[float, float]:
            misses = [miss for part in self.region.constraints if (miss := _log_slack(part, balls)) != _MET]
            return (len(misses), max(misses)) if misses else (0, _log_slack(self.aim, balls))

        return self.judge.precisely(point, read) or (math.inf, math.inf)

    def _nudge(self, here: dict[Term, Fraction], velocity: dict[Term, float], stride: float) -> dict[Term, Fraction]:
        digits = 6 - math.floor(math.log10(stride))
        there = dict(here)
        for variable, speed in velocity.items():
            if speed:
                moved = rounded(here[variable] * (1 + Fraction(speed * stride)), digits)
                there[variable] = self._sorted(variable, moved)
        return there

    def _leap(self, here: dict[Term, Fraction]) -> dict[Term, Fraction]:
        choose, there = self.random, dict(here)
        decades = round(math.exp(choose.uniform(0, math.log(choose.choice((40, 400, _MOST_DECADES))))))
        scale = choose.randint(1, 9) * _TEN ** (decades * choose.choice((1, -1)))
        for variable in choose.sample(list(here), choose.choice((1, 1, choose.randint(1, len(here))))):
            value = self._far_value(variable, there, scale)
            if not value or abs(log10(value)) <= _MOST_DECADES:
                there[variable] = self._sorted(variable, value)
        # Whatever was tied to the variables that moved has to follow them.
        moved = {variable for variable in here if there[variable] != here[variable]}
        followers = [mark for mark in self.marks if mark.variable not in moved and mark.place.variables & moved]
        marks = followers if followers and choose.random() < 0.7 else self.marks
        for mark in choose.sample(marks, min(len(marks), choose.choice((0, 1, 1, 2)))):
            place = self.judge.precisely(there, partial(_place, mark.place, min(decades, _MOST_DIGITS)))
            if place is not None:
                beside = choose.choice((0, 1, -1)) * _TEN ** -choose.choice((min(decades, _MOST_DIGITS), 1, 3))
                shift = choose.choice((0, 0, 1, -1)) if mark.variable.value.sort == "int" else 0
                there[mark.variable] = self._sorted(mark.variable, place * (1 + beside * (not shift)) + shift)
        return there

    def _far_value(self, variable: Term, here: dict[Term, Fraction], scale: Fraction) -> Fraction:
        choose, span, value = self.random, self.region.spans[variable], here[variable]
        size = max(scale, 1 / scale) if variable.value.sort == "int" else scale
        ends = [(end, way) for end, way in ((span.low, 1), (span.high, -1)) if math.isfinite(end)]
        kind = choose.random()
        if kind < 0.15:
            return choose.choice((*SIMPLEST, *here.values()))
        if kind < 0.35 and value:
            return rounded(value * scale, 3) if kind < 0.25 else _TEN ** round(log10(value) * choose.uniform(0.3, 3))
        if kind < 0.45 or not ends:
            return choose.choice((1, -1)) * size + choose.choice((0, 0, value, choose.choice(list(here.values()))))
        end, way = choose.choice(ends)
        return Fraction(repr(end)) + way * (size if len(ends) == 1 else min(size, 1 / size))

    def _sorted(self, variable: Term, value: Fraction) -> Fraction:
        if max(value.numerator.bit_length(), value.denominator.bit_length()) > 4 * _MOST_DECADES:
            value = rounded(value, 30)
        return Fraction(round(value)) if variable.value.sort == "int" else value


def _place(term: Term, digits: int, balls: Balls) -> Fraction | None:
    value = balls(term)
    if isinstance(value, arb) and value.rel_accuracy_bits() < 4 * digits + 20 and not balls.trust_ties:
        raise Blurred
    exact = as_fraction(value)
    if exact and abs(log10(exact)) > _MOST_DECADES:
        return None
    return rounded(exact, digits + 8) if exact and isinstance(value, arb) else exact
