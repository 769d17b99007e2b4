"""Exact points, and how to get them from points in floats."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq

from numeric.balls import Balls, Blurred, as_fraction, precision
from numeric.batch import Array, Points
from numeric.errors import NoValue
from numeric.floats import Floats
from numeric.margins import summands
from numeric.region import Region
from numeric.solving import negated, over, plus, solutions, times
from proofs_checks.refute.constants import SIMPLEST, closed_forms, nearest_simple, written
from proofs_checks.refute.landmarks import stationary
from symbolic.claims import links
from symbolic.terms import Term, apply, number, relation, rewrite, substitute, subterms

_TIGHT = 1e-9
_TRANSCENDENTAL = ("exp", "log", "log2", "pow", "sin", "cos", "tan")
_SIMPLEST_FLOATS = np.array([float(value) for value in SIMPLEST])


@dataclass(frozen=True)
class Candidate:
    """Rationals for the `free` variables, and terms in those for the `solved` ones."""

    free: Mapping[Term, Fraction]
    solved: Mapping[Term, Term]

    @property
    def values(self) -> dict[Term, Fraction | Term]:
        return {**self.free, **self.solved}

    @cached_property
    def key(self) -> frozenset[tuple[Term, object]]:
        ratios = ((x, value.as_integer_ratio()) for x, value in self.free.items())  # A Fraction is slow to hash.
        return frozenset((*ratios, *self.solved.items()))

    def moved(self, changes: Mapping[Term, Fraction]) -> Candidate:
        return Candidate({**self.free, **changes}, self.solved)

    def without_indices(self, declared: set[Term]) -> Candidate:
        """Only the declared variables: the search for an undefined summand adds one for the sum's index."""
        indices = {variable: number(value) for variable, value in self.free.items() if variable not in declared}
        return Candidate(
            {variable: value for variable, value in self.free.items() if variable in declared},
            {variable: substitute(term, indices) for variable, term in self.solved.items() if variable in declared},
        )

    def constants(self) -> dict[Term, Term]:
        """Every variable's value as a person would write it."""
        numbers = {variable: number(value) for variable, value in self.free.items()}
        exact = numbers | {variable: _folded(substitute(term, numbers)) for variable, term in self.solved.items()}
        return {variable: _tidied(term) for variable, term in exact.items()}


def _folded(term: Term) -> Term:
    """With the rational parts worked out, unless that would write out a huge power."""
    balls = Balls({})

    def fold(part: Term, _: int) -> Term | None:
        if part.loose or part.op in ("num", "sum"):
            return part
        try:
            value = balls(part)
        except (NoValue, Blurred):
            value = None
        if isinstance(value, fmpq) and value.height_bits() < 4000:
            return number(as_fraction(value) or 0)
        args = [rewrite(arg, fold) for arg in part.args]
        if part.op == "add":
            return plus(*(inner for arg in args for inner in (arg.args if arg.op == "add" else (arg,))))
        if part.op == "pow" and args[1] is number(1):
            return args[0]
        if part.op == "exp" and args[0] is number(1):
            return apply("e")
        rebuilt = Term(part.op, tuple(args))
        return _one_fraction(rebuilt) if part.op in ("mul", "div", "neg") else rebuilt

    with precision(128):
        return rewrite(term, fold)


def _one_fraction(term: Term) -> Term:
    ratio, pending = Fraction(1), [(term, 1)]
    factors: dict[int, list[Term]] = {1: [], -1: []}
    while pending:
        part, power = pending.pop(0)
        if part.op in ("mul", "div", "neg"):
            pending[:0] = [(arg, -power if part.op == "div" and k else power) for k, arg in enumerate(part.args)]
            ratio *= -1 if part.op == "neg" else 1
        elif part.op == "num" and part.value:
            ratio *= part.value**power
        elif part in factors[-power]:
            factors[-power].remove(part)
        else:
            factors[power].append(part)
    size = over(times(number(abs(ratio.numerator)), *factors[1]), times(number(ratio.denominator), *factors[-1]))
    return negated(size) if ratio < 0 else size


def _tidied(term: Term) -> Term:
    return rewrite(term, lambda part, _: written(part.value) if part.op == "num" else None)


def roughness(points: Points, count: int) -> Array:
    """A quick stand-in for the complexity of each point, to choose which to look at first."""
    total = np.zeros(count)
    for values in points.values():
        decades = np.abs(np.log10(np.abs(values) + (values == 0)))
        is_round = (values * 8 == np.round(values * 8)) & (decades < 3)
        is_simplest = (values[:, None] == _SIMPLEST_FLOATS).any(axis=1)
        total += np.where(is_simplest, decades, np.where(is_round, 2, 6) + decades)
    return total


def exact_points(region: Region, point: Mapping[Term, float], aim: Term, *, guess_forms: bool) -> Iterator[Candidate]:
    """Exact points that a point in floats may stand for, the plainest first."""
    if not all(math.isfinite(point[variable]) for variable in region.free):
        return
    equations = [link for part in region.constraints for link in links(part) if link.value == ("=",)]
    base = _on_links(region, point, [link for link in equations if _is_tight(link, point)])
    yield from _rational(base, point, (1e-14, 0))
    bounds = (link for part in (*base.constraints, substitute(aim, base.solved)) for link in links(part))
    tight = [link for link in bounds if link.value in ((">=",), ("=",)) and _is_tight(link, point)]
    if not tight:
        return
    yield from _rational(base, point, (1e-6,))
    # Where the sides touch, the root of their difference is a double one, and the slope has the plainer formula.
    flat = [relation(mark.variable, "=", mark.place) for mark in stationary(base, substitute(aim, base.solved))]
    yield from _rational(_on_links(base, point, [*flat, *tight]), point, (1e-14,))
    yield from _rational(_on_links(base, point, tight), point, (1e-14, 1e-6))
    if guess_forms:  # Where two sides only touch, the place is known to half the digits of a float.
        yield from _rational(base, point, (1e-3,))
        guesses = _guessed_equations(base, point, substitute(aim, base.solved))
        for equations in (*([guess] for guess in guesses), guesses):
            yield from _rational(_on_links(base, point, equations), point, (1e-6,))


def _guessed_equations(region: Region, point: Mapping[Term, float], aim: Term) -> list[Term]:
    """Closed forms that a variable, or the argument of a function, seems to have at the point."""
    floats = _floats(point)
    arguments = (
        part.args[0] for part in subterms(aim) if part.op in _TRANSCENDENTAL and part.variables and not part.loose
    )
    return [
        relation(part, "=", form)
        for part in list(dict.fromkeys((*region.free, *arguments)))[:12]
        if math.isfinite(value := float(floats(part))) and nearest_simple(value, 1e-6).denominator > 24
        for form in closed_forms(value, 1e-6)
    ]


def _rational(region: Region, point: Mapping[Term, float], tolerances: tuple[float, ...]) -> Iterator[Candidate]:
    for tolerance in tolerances:
        free = {variable: nearest_simple(point[variable], tolerance) for variable in region.free}
        whole = {variable: Fraction(round(value)) for variable, value in free.items() if variable.value.sort == "int"}
        yield Candidate(free | whole, region.solved)


def _floats(point: Mapping[Term, float]) -> Floats:
    return Floats({variable: np.array(value) for variable, value in point.items()})


def _is_tight(link: Term, point: Mapping[Term, float]) -> bool:
    floats = _floats(point)
    parts = [float(floats(term)) * (1 if added else -1) for added, term in summands(link)]
    return abs(sum(parts)) <= _TIGHT * (sum(abs(part) for part in parts) if len(parts) > 1 else 1)


def _on_links(region: Region, point: Mapping[Term, float], tight: list[Term]) -> Region:
    """Solve each link for a real variable, by the formula that agrees with the point."""
    floats = _floats(point)
    for given in tight:
        left, right = (substitute(side, region.solved) for side in given.args)
        options = [
            (variable, formula)
            for variable in reversed(region.free)
            if variable.value.sort != "int"
            for formula in solutions(left, right, variable)
            if abs(floats(formula) - point[variable]) <= 1e-6 * abs(point[variable])
        ]
        if options:
            region = region.where(*min(options, key=lambda option: option[1].depth))
    return region
