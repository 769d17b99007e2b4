"""Varied points that meet the hypotheses of a claim about vectors and matrices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from numeric.arrays.draws import USUAL_SIZE, RandomSource, Source, draw_array, draw_scalar, draw_size, one_of
from numeric.arrays.evaluate import Point, Values
from numeric.arrays.operations import Value
from numeric.arrays.repair import met, repaired
from numeric.batch import Points
from numeric.errors import NoValue
from numeric.margins import conjuncts
from numeric.region import Span
from numeric.sampling import sample
from symbolic.terms import Term, number, relation, substitute, subterms
from symbolic.text.forms import shape

LARGEST_SIZE = 2000
_EASES = (0.5, 0.5, 0.0, 0.0, 0.1, 0.9, 0.01)
_POOL = 64


class Sampler:
    """Draws `variables` and mends them until `hypotheses` hold. `others` are formulas whose sizes must stay small."""

    def __init__(self, variables: Sequence[Term], hypotheses: Sequence[Term], others: Sequence[Term] = ()) -> None:
        self.variables = list(variables)
        self.arrays = [variable for variable in variables if variable.args]
        self.scalars = [variable for variable in variables if not variable.args]
        shaped = (term for term in subterms(*self.arrays, *hypotheses, *others) if term.op in ("var", "identity"))
        self.sizes = {size for term in shaped for size in shape(term) if size.op == "var"}
        sums = (term for term in subterms(*hypotheses, *others) if term.op == "sum")
        self.counted = {variable for term in sums for end in term.args[1:] for variable in end.variables}
        parts = dict.fromkeys(part for formula in hypotheses for part in conjuncts(formula))
        self.parts = sorted(parts, key=_urgency)
        self.scalar_parts = [part for part in self.parts if _is_scalar(part)]
        self.array_parts = [part for part in self.parts if not _is_scalar(part)]

    def sample(self, count: int, seed: int = 0, fixed: Point | None = None) -> list[dict[Term, Value]]:
        source = RandomSource(seed)
        found: list[dict[Term, Value]] = []
        for attempt in range(4 * count + 20):
            if len(found) == count or (attempt >= 40 and not found):
                break
            # A fresh draw is cheaper than least squares, unless few of them succeed.
            if (point := self.draw(source, fixed or {}, persist=attempt >= 3 + 2 * len(found))) is not None:
                found.append(point)
        return found

    def draw(self, source: Source, fixed: Point, persist: bool = True) -> dict[Term, Value] | None:
        """One point that extends `fixed`, or None if this attempt failed."""
        at = self._scalars(source, fixed)
        if at is None or not all(1 <= at(size) <= LARGEST_SIZE or size in fixed for size in self.sizes):
            return None
        point = dict(at.point)
        for variable in (variable for variable in self.arrays if variable not in fixed):
            rows, columns = (int(at(size)) for size in shape(variable))
            earlier = [point[other] for other in self.arrays if other in point and shape(other) == shape(variable)]
            point[variable] = draw_array(source, variable.value.sort, rows, columns, earlier)
        eases = _eases(source, self.array_parts)
        return self._mend(source, point, fixed, eases, persist)

    def toward(self, source: Source, point: Point, fixed: Point, aim: Term) -> dict[Term, Value] | None:
        """A point of the same sizes that also meets `aim`, if one is within easy reach."""
        eases = dict.fromkeys(_eases(source, self.array_parts), 0.5) | _eases(source, conjuncts(aim))
        return self._mend(source, point, fixed, eases, persist=False)

    def _mend(
        self, source: Source, point: Point, fixed: Point, eases: dict[Term, float], persist: bool
    ) -> dict[Term, Value] | None:
        at: Values | None = Values(point)
        free = [variable for variable in self.variables if variable not in fixed and variable not in self.sizes]
        if eases:
            # The links on scalars alone are as tight as they were meant to be already.
            kept = dict.fromkeys(_eases(source, self.scalar_parts), 0.5)
            at = repaired(Values(point), kept | eases, _rotated(source, free), persist)
        if at is None or not all(met(part, at) for part in self.parts):
            return None
        return {x: int(at(x)) if x.value.sort == "int" else at(x) for x in self.variables}

    def _scalars(self, source: Source, fixed: Point) -> Values | None:
        point = dict(fixed)
        free = [variable for variable in self.scalars if variable not in fixed]
        for variable in free:
            span = self._span(variable, Values(point))
            whole, small = variable.value.sort == "int", variable in self.counted
            point[variable] = (
                draw_size(source, span) if variable in self.sizes else draw_scalar(source, span, whole, small)
            )
        at = Values(point)
        eases = _eases(source, self.scalar_parts)
        # Drawing favours the ends of a range enough.
        eases = {
            link: ease or 0.5 * (len(link.variables) == 1 or link.variables <= self.sizes)
            for link, ease in eases.items()
        }
        order, place = _rotated(source, free), source.pick(_POOL)
        found = repaired(at, eases, sorted(order, key=self.sizes.__contains__), persist=False)
        if found and all(met(part, found) for part in self.scalar_parts):
            return found
        numbers = {variable: number(Fraction(fixed[variable])) for variable in self.scalars if variable in fixed}
        constraints = tuple(substitute(part, numbers) for part in self.scalar_parts)
        pool = _pool(tuple(free), constraints, frozenset(self.sizes.intersection(free))) if free else {}
        if not pool or not (rows := len(pool[free[0]])):
            return None
        return Values({**fixed, **{variable: float(pool[variable][place % rows]) for variable in free}})

    def _span(self, variable: Term, at: Values) -> Span:
        """Its bounds in terms of what is drawn already."""
        span = Span()
        for link in self.scalar_parts:
            if link.value not in ((">",), (">=",)) or variable not in link.args:
                continue
            way, other = (1, link.args[1]) if link.args[0] is variable else (-1, link.args[0])
            if not other.variables <= at.point.keys():
                continue
            with suppress(NoValue, OverflowError):
                end, is_open = way * at(other), link.value == (">",)
                if variable.value.sort == "int":
                    end, is_open = float(math.floor(end) + 1 if is_open else math.ceil(end)), False
                if way > 0 and (end, is_open) > (span.low, span.low_open) and end < math.inf:
                    span.low, span.low_open = end, is_open
                if way < 0 and (end, is_open) > (-span.high, span.high_open) and end < math.inf:
                    span.high, span.high_open = 0.0 - end, is_open
        return span


def _eases(source: Source, parts: Sequence[Term]) -> dict[Term, float]:
    """How much room to give each link, in one branch of each `or`."""
    eases: dict[Term, float] = {}
    for part in parts:
        if part.op == "chain":
            eases[part] = one_of(source, _EASES)
        else:
            eases |= _eases(source, part.args if part.op == "and" else [one_of(source, part.args)])
    return eases


def _rotated(source: Source, variables: list[Term]) -> list[Term]:
    """The order in which variables give way: by default the last declared is the first."""
    start = source.pick(max(1, len(variables)))
    return variables[::-1][start:] + variables[::-1][:start]


def _is_scalar(formula: Term) -> bool:
    return not any(variable.args for variable in formula.variables)


def _urgency(part: Term) -> tuple[int, int]:
    """Ranges first, then equations between matrices, which rescaling tends to keep, then the other equations."""
    if _is_scalar(part):
        return 0, len(part.variables)
    if part.value != ("=",):
        return 3, 0
    return (1, len(part.variables)) if shape(part.args[0]) else (2, -len(part.variables))


@lru_cache(maxsize=64)
def _pool(variables: tuple[Term, ...], constraints: tuple[Term, ...], sizes: frozenset[Term]) -> Points:
    """Points from the scalar sampler, which is slower to start but reaches thinner regions."""
    for most in (USUAL_SIZE, 40, LARGEST_SIZE):
        caps = [relation(size, "<=", number(most)) for size in variables if size in sizes]
        points = sample(variables, [*constraints, *caps], _POOL)
        if not caps or len(points[variables[0]]):
            break
    return points
