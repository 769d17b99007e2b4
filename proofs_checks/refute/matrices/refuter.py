"""Search ever larger sizes, and turn what floats find into a plain, exact counterexample with a certificate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, groupby
from typing import Any

import numpy as np

from numeric.solving import ZERO
from numeric.stacks import Stack
from proofs_checks.kernel import Refusal
from proofs_checks.refute.effort import OutOfTime
from proofs_checks.refute.matrices.charts import Chart, Plan
from proofs_checks.refute.matrices.draws import drawn
from proofs_checks.refute.matrices.fields import Irrational, RationalField, literals
from proofs_checks.refute.matrices.landscape import Landscape, Survey
from proofs_checks.refute.matrices.plain import costs, plainer, rational, without
from proofs_checks.refute.matrices.problem import Problem, Sizes
from proofs_checks.refute.matrices.witnesses import certified
from proofs_checks.refute.refuter import Counterexample
from proofs_checks.refute.resumable import Resumable
from symbolic.claims import Claim
from symbolic.errors import InputError
from symbolic.terms import Term, relation, subterms
from symbolic.text import to_text

Exact = dict[Term, Stack]

_SHARES = {"climbs": 0.45, "large": 0.3, "samples": 0.18, "gaps": 0.07}
_DECADES = (2, 1, 4, 2, 8, 1, 3, 14)
_GRAINS = (2, 3, 5, 12, 100, 10**4, 10**8)
_NUMBERS_A_SAMPLE = 40_000
_MOST_ADAPTED = 80  # Numbers, for learning their covariance.
_MOST_REFUSED_TIES = 6
_STEPS_PER_REFUSAL = 20_000
_STEPS_TO_IMPROVE = 500_000
_PLAIN_LENGTH = 4  # Characters in an entry, on average.
_TIME_TO_CERTIFY = 0.5  # Seconds past the deadline, so that a point found just in time is not lost.
_BEYOND = ("for", "lambda", "call", "provided", "E", "uniform", "draws", "draw", "drawn")


class MatrixRefuter(Resumable):
    def __init__(self, claim: Claim) -> None:
        super().__init__(claim)
        self._random = np.random.default_rng(0)
        self._refusals: Counter[str] = Counter()
        is_within_reach = not any(term.op in _BEYOND for term in subterms(*claim.hypotheses, *claim.conclusions))
        self._searches = self._schedule() if is_within_reach else iter(())
        self._search: Iterator[tuple[Landscape, Survey]] = iter(())

    def run(self, steps: float, deadline: float) -> Counterexample | None:
        """Go on until so many steps are spent in all. An undefined point is kept while a false one is looked for."""
        self.effort.deadline = deadline
        with np.errstate(all="ignore"), suppress(OutOfTime):
            while self.effort.steps < steps and not (self.found and self.found.verdict == "refuted"):
                if surveyed := next(self._search, None):
                    self._consider(*surveyed)
                elif search := next(self._searches, None):
                    self._search = search
                else:
                    break
        return self.found

    def _schedule(self) -> Iterator[Iterator[tuple[Landscape, Survey]]]:
        """Yields searches that have not begun, so that running out of time in one does not end the schedule."""
        problem = self.problem = Problem(self.claim)
        levels = [list(level) for _, level in groupby(problem.ladder, key=lambda sizes: max(sizes.values(), default=0))]
        if not levels:
            return
        small = levels[:4]
        places = (1, 2, 0, 1, 3, 1, 2) if 1 in levels[0][0].values() else (0, 1, 0, 2, 0, 1, 3)
        large = [levels[place] for place in (4, 5, 7, 9, 15, 24, 39, 63, 120) if place < len(levels) - 1] + levels[-1:]
        for level in (*small, *large[:2]):
            for sizes in level[:3] + level[3:][-1:] if level in small[:3] else level[-1:]:
                yield self._hunt(sizes, 0, is_usual=True)
        # Hunts differ a thousandfold in cost, so each kind gets a share of the steps.
        spent = dict.fromkeys(_SHARES, 0.0)
        turns: Counter[str] = Counter()
        while True:
            kinds = [kind for kind in _SHARES if kind != "gaps" or (problem.domains and not self.found)]
            kind, before = min(kinds, key=lambda kind: spent[kind] / _SHARES[kind]), self.effort.steps
            turn = turns[kind]
            if kind == "large":
                level = large[turn % len(large)] if turn < 2 * len(large) else levels[turn * 7 % len(levels)]
                yield self._hunt(self._among(level), turn // len(large), climbs=int(turn >= len(large)))
            elif kind == "gaps":
                need = problem.domains[turn % len(problem.domains)]
                yield self._hunt(self._among(small[self._random.integers(len(small))]), turn, need, climbs=1)
            else:
                level = small[min(places[turn % len(places)], len(small) - 1)]
                yield self._hunt(self._among(level), turn, climbs=(1 + turn // 2 % 3) * (kind == "climbs"))
            turns[kind] += 1
            spent[kind] += self.effort.steps - before + 100

    def _among(self, level: list[Sizes]) -> Sizes:
        return level[-1 if self._random.random() < 0.5 else self._random.integers(len(level))]

    def _hunt(
        self, sizes: Sizes, turn: int, need: Term | None = None, *, climbs: int = 0, is_usual: bool = False
    ) -> Iterator[tuple[Landscape, Survey]]:
        """Sample one chart, and climb from its best points. `need` is a condition for the goals to have values."""
        problem, random = self.problem, self._random
        extra = [relation(need.args[0], "=", ZERO)] if need and need.value == ("!=",) else []
        for _ in range(4):
            plan = problem.plan([*problem.hypotheses, *extra], sizes, random, is_usual)
            landscape = self._landscape(Chart(plan, sizes))
            survey = self._sample(landscape, _DECADES[turn % len(_DECADES)])
            yield landscape, survey
            if not plan.equations or (survey.misses == 0).mean() > 0.02:
                break
            is_usual = False
        dimension = landscape.chart.dimension
        if not climbs or extra or not dimension:
            return
        climber = self._landscape(landscape.chart, [need] if need else None)
        goal = int(random.integers(len(climber.goals)))
        order = np.argsort(-_without_ties(climber.survey(survey.numbers).heights(goal)))
        islands = 8 if dimension <= 40 else 4 if dimension <= 200 else 1
        starts = survey.numbers[order[(random.random(islands) ** 3 * len(order) / 3).astype(int)]]
        is_adapting = dimension <= _MOST_ADAPTED and random.random() < 0.45
        climb = climber.adapting if is_adapting else climber.mutating
        record, idle = -np.inf, 0
        for step in climb(starts, goal, (30 if is_adapting else 15) * climbs, 24, random):
            yield landscape, landscape.survey(step.numbers) if need else step
            best = _without_ties(step.heights(goal)).max()
            record, idle = (best, 0) if best > record + 1e-3 * min(1, abs(best)) else (record, idle + 1)
            if idle > (20 if is_adapting else 8):
                break

    def _landscape(self, chart: Chart, goals: Sequence[Term] | None = None) -> Landscape:
        ties = self._refusals["refuted"] < _MOST_REFUSED_TIES
        return Landscape(chart, self.problem.hypotheses, goals or self.problem.goals, self.effort, ties)

    def _sample(self, landscape: Landscape, decades: float) -> Survey:
        chart = landscape.chart
        is_slow = any(chart.equations.values()) or any(block.kind == "axes" for block in chart.blocks)
        rows = min(600, max(12 if is_slow else 40, _NUMBERS_A_SAMPLE // max(1, chart.dimension * (1 + 3 * is_slow))))
        self.effort.spend(300 * len(chart.blocks) + rows * chart.dimension / 4)
        return landscape.survey(landscape.mended(drawn(chart, rows, decades, self._random), self._random, 0.4))

    def _consider(self, landscape: Landscape, survey: Survey) -> None:
        self.admissible = self.admissible or bool((survey.misses == 0).any())
        for verdict in ("refuted", "undefined")[: 1 if self.found else 2]:
            rows = survey.numbers[survey.failing(verdict)]
            # After many refusals, what floats find is probably rounding again.
            if not len(rows) or self._random.random() * self._refusals[verdict] > 8:
                continue
            deadline = self.effort.deadline
            try:
                self.effort.deadline = deadline + _TIME_TO_CERTIFY
                is_settled = self._settled(landscape, rows, verdict)
            finally:
                self.effort.deadline = deadline
            if is_settled:
                self._improve(self._shrunk(landscape.chart, verdict), verdict)
                return
            self._refusals[verdict] += 1
            self._search = iter(()) if verdict == "refuted" and self._refusals[verdict] > 3 else self._search
            self.effort.spend(_STEPS_PER_REFUSAL)

    def _improve(self, place: int, verdict: str) -> None:
        """Look for others, of these sizes and the next smaller ones, if it is long to write or was hard to find."""
        limit, was_hard = self.effort.steps + _STEPS_TO_IMPROVE, self.effort.steps > _STEPS_TO_IMPROVE / 2
        for turn in count(1):
            witness = self.found.witness if self.found else {}
            if _length(witness) <= _PLAIN_LENGTH * len(_entries(witness)) and not (was_hard and place and turn == 1):
                return
            for landscape, survey in self._hunt(self.problem.ladder[max(0, place - turn % 2)], turn % 2, climbs=2):
                if self.effort.steps > limit:
                    return
                if len(rows := survey.numbers[survey.failing(verdict)]):
                    self._settled(landscape, rows, verdict)
                    break

    def _shrunk(self, chart: Chart, verdict: str) -> int:
        """Large sizes are tried in leaps, so bisect for smaller ones. Gives their place on the ladder."""
        ladder = self.problem.ladder
        sizes = {x: int(self.found.witness[x.value.name].value) for x in chart.sizes} if self.found else chart.sizes
        low, high = 0, ladder.index(dict(sizes if sizes in ladder else chart.sizes))
        while low < high:
            middle = (low + high) // 2
            landscape = self._landscape(Chart(chart.plan, ladder[middle]))
            surveys = (self._sample(landscape, decades) for decades in _DECADES[:3])
            rows = next((rows for survey in surveys if len(rows := survey.numbers[survey.failing(verdict)])), None)
            is_found = rows is not None and self._settled(landscape, rows, verdict)
            low, high = (low, middle) if is_found else (middle + 1, high)
        return high

    def _settled(self, landscape: Landscape, rows: Stack, verdict: str) -> bool:
        """Whether one of the rows led to a certificate."""
        chart = landscape.chart
        rows = rows[np.argsort(np.count_nonzero(rows, axis=1), kind="stable")][
            : max(3, 5000 // max(1, chart.dimension))
        ]
        for start in rows[np.argsort(costs(rows), kind="stable")[:2]]:
            trail = plainer(chart, start, partial(_fails, landscape, verdict))
            for row in {row.tobytes(): row for row in (trail[0], trail[len(trail) // 2], trail[-1])}.values():
                if (point := self._certify(landscape, row, verdict)) is not None:
                    self._polish(chart, point, verdict)
                    return True
        return False

    def _polish(self, chart: Chart, point: Exact, verdict: str) -> None:
        """Plain numbers of a chart need not give plain entries, so go on with the entries themselves."""
        free = tuple(self.problem.free)
        if not free or any(isinstance(x.flat[0], Term) for x in point.values()):
            return
        plan, sizes = Plan(free, ("entries",) * len(free)), dict(chart.sizes)
        arrays = {x: point[x].astype(float) for x in free}
        for size in sizes:  # Leave out rows and columns that play no part.
            while sizes[size] > 1:
                landscape = self._landscape(Chart(plan, sizes | {size: sizes[size] - 1}))
                options = [without(arrays, size, place) for place in range(sizes[size])]
                fails = _fails(landscape, verdict, np.array([_row(option) for option in options]))
                if not fails.any():
                    break
                arrays, sizes[size] = options[fails.argmax()], sizes[size] - 1
        landscape = self._landscape(Chart(plan, sizes))
        trail = plainer(landscape.chart, _row(arrays), partial(_fails, landscape, verdict))
        any(self._certify(landscape, row, verdict) for row in (*trail[:2], trail[-1]))

    def _certify(self, landscape: Landscape, row: Stack, verdict: str) -> Exact | None:
        numbers = np.array([[rational(x) for x in row.tolist()]], object)
        for grain in _GRAINS:
            field = RationalField(grain)
            self.effort.spend(500 + 30 * len(row))
            with suppress(Irrational, InputError, Refusal, ZeroDivisionError, OverflowError):
                point: Exact = landscape.chart.point(numbers, field).points
                terms = literals(point)
                if (key := (verdict, *terms.values())) not in self._seen:
                    self._seen.add(key)
                    self.effort.spend(3000 + 60 * len(_entries(terms)))
                    if found := certified(self.claim, verdict, terms):
                        self.found = min(found, self.found or found, key=_burden)
                        return point
                    if verdict == "refuted" and not field.is_turned and self._is_clear(landscape, row):
                        self.uncertified = self.uncertified or {v.name: terms[v.term] for v in self.claim.variables}
            if not field.is_turned:
                break
        return None

    def _is_clear(self, landscape: Landscape, row: Stack) -> bool:
        return bool(landscape.survey(row[None]).margins.min() < -1e-6)


def _without_ties(heights: Stack) -> Stack:
    """A point where the sides are equal is a summit already, and seldom near a higher one."""
    return np.where(np.abs(heights) < 1e-9, -1, heights)


def _row(arrays: Exact) -> Stack:
    return np.concatenate([array.ravel() for array in arrays.values()])


def _entries(values: Mapping[Any, Term]) -> list[Term]:
    return [entry for value in values.values() for entry in (value.args if value.op == "matrix" else [value])]


def _length(witness: Mapping[str, Term]) -> int:
    return sum(len(to_text(entry)) for entry in _entries(witness))


def _burden(found: Counterexample) -> tuple[bool, int]:
    return found.verdict != "refuted", _length(found.witness) + 2 * len(_entries(found.witness))


def _fails(landscape: Landscape, verdict: str, rows: Stack) -> Stack:
    return landscape.survey(rows).failing(verdict)
