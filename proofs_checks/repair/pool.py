"""Points that meet a false claim's hypotheses, with its counterexamples among them, on which repairs are screened."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import groupby
from typing import Any

import numpy as np

from numeric.batch import Array, Mask
from numeric.errors import NoValue
from numeric.floats import Floats
from numeric.margins import conjuncts, may_meet, meets
from numeric.sampling import sample
from numeric.stacks import Stacks
from numeric.unrolling import closed
from numeric.wide import Wides
from proofs_checks.decisions import Decision
from proofs_checks.refute.effort import Effort
from proofs_checks.refute.matrices.charts import Chart
from proofs_checks.refute.matrices.draws import drawn
from proofs_checks.refute.matrices.landscape import Landscape
from proofs_checks.refute.matrices.problem import Problem
from proofs_checks.refuting import is_abstract
from symbolic.claims import Claim, links
from symbolic.terms import Term, number, substitute, subterms, variable
from symbolic.text.forms import shape

HOLE = variable("the_constant")  # What stands for a constant that is yet to be chosen.

_SCALAR_POINTS = 1500
_POINTS_WITH_SUMS = 150
_LONGEST_SUM = 20_000
_NUMBERS_A_CHART = 6000
_FEW = 24
_LEAST_SHARE = 0.02
_TOUCHING = 0.005


class Points(ABC):
    """Some points that are evaluated together."""

    def __init__(self, columns: Mapping[Term, Any], effort: Effort) -> None:
        self.columns, self.effort = columns, effort
        self.count = max(map(len, columns.values()), default=1)

    def chosen(self, rows: Any) -> Points:
        return type(self)({x: a[rows] if len(a) == self.count else a for x, a in self.columns.items()}, self.effort)

    def spread(self, values: Any) -> Array:
        return np.broadcast_to(np.ravel(values), self.count)

    @abstractmethod
    def values(self, term: Term) -> Array:
        """Of a scalar."""

    @abstractmethod
    def truth(self, formulas: Sequence[Term], hole: float) -> Array:
        """1 where they hold to within rounding, 0 where one fails, NaN where one has no value."""


class Scalars(Points):
    def __init__(self, columns: Mapping[Term, Any], effort: Effort) -> None:
        super().__init__(columns, effort)
        self.longest_sum = _LONGEST_SUM if self.count == 1 else 200
        self.floats, self.known = Floats(columns, self.longest_sum), dict[Term, Any]()

    def values(self, term: Term) -> Array:
        return self.spread(self.floats(term))

    def truth(self, formulas: Sequence[Term], hole: float) -> Array:
        self.effort.spend(0)
        wides = Wides({**self.columns, HOLE: np.array([hole])}, self.longest_sum)
        wides.known = dict(self.known)
        truth = np.ones(self.count)
        for part in (part for formula in formulas for part in conjuncts(formula)):
            surely = meets(part, wides, np.zeros(1, bool))
            # Sides within rounding are taken to be equal, so that `!=` shuts out an irrational pole.
            truth = truth * (surely if part.value == ("!=",) else may_meet(part, wides) + 0 * surely)
        self.known = {term: value for term, value in wides.known.items() if HOLE not in term.variables}
        return truth


class Matrices(Points):
    def __init__(self, columns: Mapping[Term, Any], effort: Effort) -> None:
        super().__init__(columns, effort)
        self.at = Stacks(columns, effort.spend)

    def values(self, term: Term) -> Array:
        return self.spread(self.at(term))

    def truth(self, formulas: Sequence[Term], hole: float) -> Array:
        self.at = self.at.moved(HOLE, np.full((1, 1, 1), hole))
        margins = reduce(np.minimum, map(self.at.margin, formulas), np.ones((1, 1, 1)))
        return self.spread((margins > 0) + 0 * margins)


class Table(Points):
    """One point of a claim that has functions, which a witness gives as tables."""

    def __init__(self, point: Mapping[Term, Term], effort: Effort) -> None:
        super().__init__({}, effort)
        self.point, self.numbers = point, Matrices({}, effort)

    def values(self, term: Term) -> Array:
        with suppress(NoValue):
            return self.numbers.values(closed(term, self.point))
        return self.spread(np.nan)

    def truth(self, formulas: Sequence[Term], hole: float) -> Array:
        with suppress(NoValue):
            filled = (substitute(formula, {HOLE: number(Fraction(hole))}) for formula in formulas)
            return self.numbers.truth([closed(formula, self.point) for formula in filled], hole)
        return self.spread(np.nan)


class Pool:
    """`groups` are in the order in which they are likely to rule a repair out. Use it with NumPy's warnings off."""

    def __init__(self, claim: Claim, effort: Effort) -> None:
        self.claim, self.effort = claim, effort
        self.groups: list[Points] = []
        self._failures: list[Mask] = []
        self._hypotheses = set(claim.hypotheses)
        ops = {term.op for term in subterms(*claim.hypotheses, *claim.conclusions)}
        self._has_tables = any(map(is_abstract, claim.variables)) or bool(ops & {"for", "E"})
        for points in [] if self._has_tables else self._scalars("sum" in ops) if claim.is_scalar else self._matrices():
            truth = points.truth(claim.conclusions, 0)
            failing = np.flatnonzero(truth == 0)
            few = failing[:: max(1, len(failing) // _FEW)] if claim.is_scalar else failing[:0]
            for rows in (few, np.setdiff1d(np.flatnonzero(~np.isnan(truth)), few)):
                if len(rows):
                    self.groups.append(points.chosen(rows))
                    self._failures.append(truth[rows] == 0)

    def _scalars(self, has_sums: bool) -> Iterator[Points]:
        variables = [declared.term for declared in self.claim.variables]
        if variables:
            points = sample(variables, self.claim.hypotheses, _POINTS_WITH_SUMS if has_sums else _SCALAR_POINTS)
            yield from [Scalars(points, self.effort)] * bool(len(points[variables[0]]))

    def _matrices(self) -> Iterator[Points]:
        problem, random = Problem(self.claim), np.random.default_rng(0)
        levels = [[*level] for _, level in groupby(problem.ladder, key=lambda sizes: max(sizes.values(), default=0))]
        for level, decades in ((0, 1), (1, 2), (0, 3), (1, 1), (2, 2), (4, 1)) if levels else ():
            sizes = levels[min(level, len(levels) - 1)][-1]
            chart = Chart(problem.plan(problem.hypotheses, sizes, random, is_usual=True), sizes)
            landscape = Landscape(chart, problem.hypotheses, problem.goals, self.effort, ties=True)
            rows = _NUMBERS_A_CHART // max(1, chart.dimension) // (8 if chart.plan.equations else 1)
            numbers = landscape.mended(drawn(chart, min(600, max(12, rows)), decades, random), random, 0.5)
            numbers = numbers[landscape.survey(numbers).misses == 0]
            if len(numbers):
                yield Matrices(chart.point(numbers, landscape.field).points, self.effort)

    def add(self, decision: Decision) -> None:
        """The witness against the claim or against a repair of it, if floats can show how it fares there."""
        point = {declared.term: decision.witness[declared.name] for declared in self.claim.variables}
        points: Points
        if self._has_tables:
            points = Table(point, self.effort)
        elif self.claim.is_scalar:
            points = Scalars({x: np.ravel(Floats({})(value)) for x, value in point.items()}, self.effort)
        else:
            points = Matrices({x: Stacks({}, self.effort.spend)(value) for x, value in point.items()}, self.effort)
        truth = points.truth(self.claim.conclusions, 0)
        if decision.verdict == "undefined" or not np.isnan(truth).any():
            self.groups.insert(0, points)
            self._failures.insert(0, truth != 1)

    @property
    def failures(self) -> Mask:
        """The points at which the claim is false or undefined."""
        return np.concatenate([np.zeros(0, bool), *self._failures])

    def values(self, term: Term) -> Array:
        return np.concatenate([np.zeros(0), *(points.values(term) for points in self.groups)])

    def admits(self, repaired: Claim, hole: float = 0) -> bool:
        """Whether it holds at each point that meets its hypotheses, and those are not too few."""
        added = [formula for formula in repaired.hypotheses if formula not in self._hypotheses]
        kept = 0
        for points in self.groups:
            is_met = points.truth(added, hole) == 1
            if is_met.any() and (is_met & (points.truth(repaired.conclusions, hole) != 1)).any():
                return False
            kept += int(is_met.sum())
        return kept >= int(_LEAST_SHARE * len(self.failures))

    def is_trivial(self, repaired: Claim) -> bool:
        """Whether a link that was changed now holds by the signs of its sides alone."""
        for old, new in self._changes(repaired):
            was, now = (np.sign(self.values(it.args[0])) * np.sign(self.values(it.args[1])) for it in (old, new))
            if was.any() and not (now > 0).any() and not self._has_tables:
                return True
        return False

    def widening(self, repaired: Claim) -> float:
        """How much further apart the sides of a link are at a typical point, as a share of their sizes."""
        changes = [np.median(self._gaps(new)) - np.median(self._gaps(old)) for old, new in self._changes(repaired)]
        return float(max(changes, default=0))

    def is_attained(self, repaired: Claim) -> bool:
        """Whether the sides of each link that was changed nearly meet at a counterexample, where they did not."""
        gaps = ((self._gaps(old), self._gaps(new)) for old, new in self._changes(repaired))
        return all((self.failures & (now < _TOUCHING) & (now < was / 20)).any() for was, now in gaps)

    def _changes(self, repaired: Claim) -> list[tuple[Term, Term]]:
        pairs = zip(comparisons(self.claim), comparisons(repaired), strict=True)
        return [(old, new) for old, new in pairs if old is not new and self.groups]

    def _gaps(self, link: Term) -> Array:
        left, right = map(self.values, link.args)
        gaps: Array = np.nan_to_num(np.abs(left - right) / (np.abs(left) + np.abs(right)))
        return gaps


def comparisons(claim: Claim) -> list[Term]:
    """The links of its goals that are between scalars."""
    every = (link for goal in claim.conclusions for link in links(goal))
    return [link for link in every if link.op == "chain" and not shape(link.args[0])]
