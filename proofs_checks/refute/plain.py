"""Points of round numbers that meet some hypotheses, the roundest first.

They are found one by one in Python's own floats, in less time than it takes to set up a sampler.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from heapq import heappop, heappush
from itertools import combinations, count
from typing import Any, NamedTuple

from numeric.balls import Balls, Blurred, precision
from numeric.errors import NoValue
from numeric.truth import is_met
from proofs_checks.refute.constants import EDGE_COST, SIMPLEST, complexity, nearest_simple, rounded
from symbolic.claims import links
from symbolic.terms import Term

Floats = Sequence[float]  # A value for each variable, or for the first few.
FAILS, TIGHT, HOLDS = range(3)

_MOST_OPERATIONS = 300  # In one term, written out as a tree.
_ROUNDING, _ROUNDING_OF_EQUALS = 1e-14, 1e-9
_SECANT_STEPS = 12
_TRIES_FOR_EDGES = 100
_FURTHER = ("-1/2", "1/100", "1000", "9/10", "-10", "1/1000", "1e6", "99/100", "1e-6", "1e12", "1e-12")
_OPERATIONS: dict[str, Callable[..., float]] = {
    "add": operator.add,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    **{name: getattr(math, name) for name in ("pow", "sqrt", "exp", "log", "log2", "floor", "ceil")},
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}
# Where the left side is below the right, level with it, and above it.
_STANDINGS = {
    "<": (HOLDS, FAILS, FAILS),
    "<=": (HOLDS, TIGHT, FAILS),
    "=": (FAILS, HOLDS, FAILS),
    "!=": (HOLDS, FAILS, HOLDS),
    ">=": (FAILS, TIGHT, HOLDS),
    ">": (FAILS, FAILS, HOLDS),
}
_NO_VALUE = (ArithmeticError, ValueError)


class NotPlain(Exception):
    """A formula is too large, or has an operation that floats are not given, such as a sum."""


class _Choice(NamedTuple):
    cost: float
    near: float
    exact: Fraction


def _choices(values: Iterable[Fraction]) -> list[_Choice]:
    return sorted((_Choice(complexity(x), float(x), x) for x in values), key=lambda choice: choice.cost)


_ROUND = _choices((*SIMPLEST, *map(Fraction, _FURTHER)))


class Point(NamedTuple):
    near: tuple[float, ...]
    exact: tuple[Fraction, ...]


class PlainPoints:
    """A search that can be resumed. Raises `NotPlain` if it cannot read the hypotheses."""

    def __init__(self, variables: Sequence[Term], hypotheses: Sequence[Term]) -> None:
        self.variables, self.hypotheses, self.tries = variables, hypotheses, 0
        self._places = {x: place for place, x in enumerate(variables)}
        self._functions: dict[Term, tuple[Callable[[Floats], float], int]] = {}
        # Each part is looked at as soon as its last variable has a value.
        self._guides: list[list[Term]] = [[] for _ in variables]
        for part in _parts(hypotheses):
            if part.variables:
                self._guides[max(map(self._places.__getitem__, part.variables))].append(part)
        self._standings = [self.standing(*guides) for guides in self._guides]
        self._ties, self._seeks_edges = count(), False
        self._heap: list[tuple[float, int, Point, Iterator[tuple[float, _Choice]] | None, float]] = []
        self._push(0, Point((), ()), None, 0)

    def within(self, tries: int) -> Iterator[Point]:
        """Further points, until so many values have been tried in all.

        A point costs what each of its values costs more than the roundest that its variable could have had.
        """
        while self.tries < tries:
            if not self._heap:  # The round points are few, so there is time for those near the edges.
                if self._seeks_edges:
                    return
                self._seeks_edges, self.tries = True, self.tries + _TRIES_FOR_EDGES
                self._push(0, Point((), ()), None, 0)
                continue
            cost, _, point, siblings, base = heappop(self._heap)
            if siblings and (sibling := next(siblings, None)):
                self._push(base + sibling[0], _with(point, -1, sibling[1]), siblings, base)
            if len(point.near) == len(self.variables):
                yield point
            elif first := next(children := self._values(point.near), None):
                self._push(cost, _with(point, len(point.near), first[1]), children, cost - first[0])

    def exact(self, point: Point) -> dict[Term, Fraction]:
        return dict(zip(self.variables, point.exact, strict=True))

    def is_confirmed(self, point: Point) -> bool:
        """Whether it meets the hypotheses beyond any doubt about rounding."""
        with suppress(Blurred, NoValue), precision(128):
            balls = Balls(self.exact(point))
            return all(is_met(formula, balls) for formula in self.hypotheses)
        return False

    def standing(self, *formulas: Term) -> Callable[[Floats], int | None]:
        """Whether they all hold at a point, and if only just. None if a term has no value there."""
        tests = [self._test(formula) for formula in formulas]

        def of_all(near: Floats) -> int | None:
            least = HOLDS
            try:
                for test in tests:
                    if (one := test(near)) < least and (least := one) == FAILS:
                        break
            except _NO_VALUE:
                return None
            return least

        return of_all

    def _push(self, cost: float, point: Point, siblings: Iterator[tuple[float, _Choice]] | None, base: float) -> None:
        heappush(self._heap, (cost, -next(self._ties), point, siblings, base))

    def _values(self, earlier: tuple[float, ...]) -> Iterator[tuple[float, _Choice]]:
        """Those that the next variable can take, each with its cost, the cheapest first."""
        place = len(earlier)
        standing, is_whole = self._standings[place], self.variables[place].value.sort == "int"
        on_edges: list[tuple[float, _Choice]] = []
        for is_round in (True, False):
            found = False
            for choice in _ROUND if is_round else _choices(self._near_edges(earlier)):
                while on_edges and on_edges[0][0] <= choice.cost:
                    yield on_edges.pop(0)
                self.tries += 1
                if (not is_whole or choice.near.is_integer()) and (how := standing((*earlier, choice.near))):
                    found = True
                    if how == TIGHT:
                        on_edges.append((choice.cost + EDGE_COST, choice))
                    else:
                        yield choice.cost, choice
            if found and not self._seeks_edges:
                break
        yield from on_edges

    def _near_edges(self, earlier: tuple[float, ...]) -> set[Fraction]:
        """Values on, beside and between those at which a hypothesis is tight."""
        edges = []
        for link in (link for guide in self._guides[len(earlier)] for link in links(guide)):
            left, right = (self._function(side)[0] for side in link.args)
            with suppress(*_NO_VALUE):
                root = _root(lambda x: left((*earlier, x)) - right((*earlier, x)))  # noqa: B023
                edges.append(nearest_simple(root, 1e-12))
        self.tries += 30 * len(edges)
        beside = (rounded(edge, digits, side) for edge in edges for digits in (1, 2) for side in (1, -1))
        further = (edge + side for edge in edges for side in (1, -1))
        return {*edges, *beside, *further, *((a + b) / 2 for a, b in combinations(edges, 2))}

    def _test(self, formula: Term) -> Callable[[Floats], int]:
        if formula.op not in ("and", "or", "chain"):
            raise NotPlain
        if formula.op != "chain" or len(formula.args) > 2:
            tests = [*map(self._test, links(formula) if formula.op == "chain" else formula.args)]
            join = max if formula.op == "or" else min
            return lambda near: join([test(near) for test in tests])
        (left, _), (right, _) = map(self._function, formula.args)
        below, level, above = _STANDINGS[formula.value[0]]
        rounding = _ROUNDING_OF_EQUALS if formula.value == ("=",) else _ROUNDING

        def test(near: Floats) -> int:
            a, b = left(near), right(near)
            return level if abs(a - b) <= rounding * abs(a) else below if a < b else above

        return test

    def _function(self, term: Term) -> tuple[Callable[[Floats], float], int]:
        """With the number of operations that a call of it does."""
        if term not in self._functions:
            self._functions[term] = self._compiled(term)
        return self._functions[term]

    def _compiled(self, term: Term) -> tuple[Callable[[Floats], float], int]:
        if term.op == "var":
            return operator.itemgetter(self._places[term]), 1
        if term.op == "let":
            return self._function(term.args[0])
        if term.op in ("num", "e", "pi"):
            try:
                value = float(term.value) if term.op == "num" else getattr(math, term.op)
            except OverflowError:
                raise NotPlain from None
            return lambda _: value, 1
        if term.op not in _OPERATIONS:
            raise NotPlain
        operation, (function, size), *others = _OPERATIONS[term.op], *map(self._function, term.args)
        if not others:
            function = _composed(operation, function)
        for other, its_size in others:
            function, size = _joined(operation, function, other), size + its_size
        if size > _MOST_OPERATIONS:
            raise NotPlain
        return function, size + 1


def _composed(operation: Any, inner: Any) -> Callable[[Floats], float]:
    return lambda near: operation(inner(near))


def _joined(operation: Any, left: Any, right: Any) -> Callable[[Floats], float]:
    return lambda near: operation(left(near), right(near))


def _parts(formulas: Sequence[Term]) -> Iterator[Term]:
    for formula in formulas:
        yield from (
            _parts(formula.args) if formula.op == "and" else links(formula) if formula.op == "chain" else [formula]
        )


def _with(point: Point, place: int, choice: _Choice) -> Point:
    return Point((*point.near[:place], choice.near), (*point.exact[:place], choice.exact))


def _root(function: Callable[[float], float]) -> float:
    """By secants, which find that of a linear function in one step."""
    a, b = 1.0, 2.0
    at_a, at_b = function(a), function(b)
    for _ in range(_SECANT_STEPS):
        a, b, at_a = b, b - at_b * (b - a) / (at_b - at_a), at_b
        if not (at_b := function(b)) or abs(a - b) <= _ROUNDING * abs(b):
            break
    if not abs(b) < 1e100:
        raise OverflowError
    return b
