"""Make a counterexample simple: round numbers, near 1, away from the edges of the hypotheses."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from flint import fmpq

from numeric.balls import Balls, as_fraction
from proofs_checks.refute.candidates import Candidate
from proofs_checks.refute.constants import EDGE_COST, SIMPLEST, complexity, convergents, log10, rounded
from proofs_checks.refute.effort import OutOfTime
from proofs_checks.refute.judge import Judge, Outcome
from symbolic.terms import Term, subterms

_DOUBT_COST = 12  # Of a point that the kernel may fail to confirm.
_IRRATIONAL_COST = 5
_STEPS = 400_000
_POWERS = (1, -1, 2, -2, 0.5, -0.5)


def simplified(start: Candidate, outcome: Outcome, rivals: Iterable[Candidate], judge: Judge) -> list[Candidate]:
    """Points with the same verdict, each simpler than the next; the last is `start`. A rival may be a better start."""
    simplifier = _Simplifier(start, outcome, judge)
    with suppress(OutOfTime):
        simplifier.run(rivals)
    return simplifier.trail[::-1]


@lru_cache(maxsize=256)
def _simpler_values(value: Fraction, whole: bool) -> list[Fraction]:
    """Values that cost less, or a little more so as to leave an edge, the cheapest first."""
    options = set(SIMPLEST)
    if value:
        sign, decades = (1 if value > 0 else -1), log10(value)
        exponents = {round(decades * part / 8) for part in range(1, 13)} | {round(decades) + k for k in range(-2, 3)}
        options |= {sign * Fraction(10) ** exponent for exponent in exponents if abs(exponent) < 20_000}
        options |= {sign * Fraction(n) for n in range(6, 10)} | {
            -value,
            Fraction(math.floor(value)),
            value // 2 * Fraction(1),
        }
        options |= {sign * Fraction(10) ** math.ceil(decades) + step for step in (1, -1) if whole}
        options |= {rounded(value / part, 1) for part in (2, 3, 5)}
        options |= set(islice(convergents(value), 6))
        for digits in (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 48):
            options |= {rounded(value, digits, shift) for shift in (0, 1, -1)}
            base = rounded(value, digits)
            if base == value:
                break
            if digits <= 2 and abs(value - base) * 100 < abs(value):
                rest = value - base
                tens = {round(log10(rest) * part / 4) for part in range(1, 7)} | {
                    math.floor(log10(rest)),
                    math.ceil(log10(rest)),
                }
                options |= {base + (1 if rest > 0 else -1) * Fraction(10) ** ten for ten in tens if abs(ten) < 20_000}
                options |= {base + rounded(rest, places) for places in (1, 2, 4)}
    limit = complexity(value) + EDGE_COST
    kept = (x for x in options if x != value and (x.denominator == 1 or not whole) and complexity(x) < limit)
    return sorted(kept, key=lambda x: (complexity(x), abs(x), x))


class _Simplifier:
    def __init__(self, start: Candidate, outcome: Outcome, judge: Judge) -> None:
        self.judge = judge
        self.verdict = outcome.verdict
        self.has_long_sums = 0.02 < outcome.labour <= 2
        self.stop = judge.effort.steps + _STEPS * (1 + self.has_long_sums)
        self.random = random.Random(0)
        self.costs: dict[object, float] = {}
        self.trail = [start]

    def run(self, rivals: Iterable[Candidate]) -> None:
        self.polish(self.trail[0])
        for rival in rivals:
            if self.cost(self.trail[-1]) <= 3 * len(rival.values) or self.judge.effort.steps > self.stop - _STEPS / 2:
                break
            if rival.solved != self.trail[-1].solved or self.cost(rival) < self.cost(self.trail[-1]):
                self.polish(rival)
        self.polish(self.released(self.trail[-1]))
        for turn in range(min(3, len(self.trail[-1].free))):
            if self.cost(self.trail[-1]) > 2 * len(self.trail[-1].free) > 2:
                self.polish(self.rescaled(self.trail[-1], turn))

    def cost(self, point: Candidate) -> float:
        """Infinite unless the point is a counterexample."""
        key = point.key
        if key not in self.costs:
            if self.judge.effort.steps > self.stop:
                return math.inf
            self.costs[key] = math.inf
            if self.has_long_sums and not point.solved and self.judge.plainly_holds(point.free):
                return math.inf
            outcome = self.judge.outcome(point.values)
            if outcome.verdict == self.verdict:
                self.judge.effort.spend(300 * len(point.solved))
                solved = (
                    self.judge.precisely(point.values, lambda balls: _solved_cost(point, balls)) if point.solved else 0
                )
                penalty = EDGE_COST * outcome.edges + _DOUBT_COST * (bool(outcome.ties) + outcome.labour)
                self.costs[key] = sum(map(complexity, point.free.values())) + (solved or 0) + penalty
        return self.costs[key]

    def polish(self, point: Candidate) -> None:
        """Change one variable at a time, the most awkward first, for as long as that helps."""
        cost, improved = self.cost(point), True
        while improved and cost < math.inf:
            improved = False
            for variable in sorted(point.free, key=lambda x: -complexity(point.free[x])):
                for value in _simpler_values(point.free[variable], variable.value.sort == "int"):
                    other = point.moved({variable: value})
                    if sum(map(complexity, other.free.values())) < cost and self.cost(other) < cost:
                        point, cost, improved = other, self.cost(other), True
                        break
                if cost < self.costs.get(self.trail[-1].key, math.inf) and point.key != self.trail[-1].key:
                    self.trail.append(point)

    def released(self, point: Candidate) -> Candidate:
        """With rationals for the solved variables that do not have to be exactly where they are."""
        for variable in 2 * list(point.solved):  # One that is released may leave room for another.
            if variable not in point.solved:
                continue
            value = self.judge.precisely(point.values, lambda balls: as_fraction(balls(variable)))  # noqa: B023
            rest = {other: term for other, term in point.solved.items() if other is not variable}
            options = [] if value is None else [value, *(rounded(value, n, k) for n in (3, 6, 12) for k in (1, -1))]
            options = [x for x in options if x.denominator == 1 or variable.value.sort != "int"]
            freed = (Candidate({**point.free, variable: option}, rest) for option in options)
            loose = (other for other in freed if self.cost(other) < math.inf and complexity(other.free[variable]) < 100)
            point = next(loose, point)
        return point

    def rescaled(self, point: Candidate, turn: int) -> Candidate:
        """Fix the variables at simple values in turn, while those that are not yet fixed make up for it."""
        order = list(point.free)[turn:] + list(point.free)[:turn]
        for place, variable in enumerate(order[:-1]):
            value, whole = point.free[variable], variable.value.sort == "int"
            goals = [x for x in _simpler_values(value, whole) if x * value > 0 and complexity(x) < complexity(value)]
            tens = [x for x in goals if log10(x).is_integer()]
            changes = (
                {variable: goal, **others}
                for goal in dict.fromkeys((*goals[:2], *tens[:4], *goals[2:16:5]))
                for others in self._compensations(point.free, order[place + 1 :], value, goal)
            )
            point = next((other for other in map(point.moved, changes) if self.cost(other) < math.inf), point)
        return point

    def _compensations(
        self, values: Mapping[Term, Fraction], others: list[Term], old: Fraction, new: Fraction
    ) -> Iterator[dict[Term, Fraction]]:
        def scaled(powers: Mapping[Term, float]) -> dict[Term, Fraction]:
            changed = {x: values[x] * _power(new / old, power) for x, power in powers.items()}
            return {x: Fraction(round(value)) if x.value.sort == "int" else value for x, value in changed.items()}

        yield {}
        yield scaled({x: 1 for x in others if x.value.sort != "int"})
        yield scaled(dict.fromkeys(others, 1))
        yield {x: values[x] + new - old for x in others}
        yield from (scaled({x: power}) for x in others for power in _POWERS)
        for _ in range(20 * (len(others) > 1)):
            yield scaled({x: self.random.choice((0, 0, 1, 1, *_POWERS)) for x in others})


def _power(ratio: Fraction, power: float) -> Fraction:
    if power == int(power):
        return ratio ** int(power)
    decades = log10(ratio) * power
    return Fraction(10 ** (decades % 1)) * Fraction(10) ** math.floor(decades)


def _solved_cost(point: Candidate, balls: Balls) -> float:
    exact = {x: as_fraction(value) for x in point.solved if isinstance(value := balls(x), fmpq)}
    irrational = [x for x in point.solved if x not in exact]
    constants = point.constants() if irrational else {}
    return sum(complexity(value or Fraction(0)) for value in exact.values()) + sum(
        _IRRATIONAL_COST + _length(constants[x]) for x in irrational
    )


def _length(term: Term) -> float:
    return sum(complexity(part.value) / 2 if part.op == "num" else 0.5 for part in subterms(term))
