"""The two arithmetics in which a point is built: floats for many points, and rationals for one.

They agree, except that the rationals turn a direction a little where that gives it a rational length.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, Protocol

import numpy as np

from numeric.stacks import Stack, Stacks, length, total
from proofs_checks.kernel import enclose
from proofs_checks.refute.constants import written
from symbolic.terms import Term, substitute
from symbolic.text import read_constant, to_text

Projection = Callable[[Stack], Stack]
_NOISE = 1e-10
_fractions = np.frompyfunc(Fraction, 1, 1)


class Irrational(ArithmeticError):
    """The construction leaves the rationals."""


class Field(Protocol):
    def numbers(self, x: Any) -> Stack: ...

    def at(self, points: Mapping[Term, Stack]) -> Any:
        """What evaluates terms there. Like `Stacks`, it has `points` and `moved`."""

    def scalar(self, term: Term, at: Any) -> Stack:
        """Its value, or among the rationals a closed term if it has none there."""

    def unit(self, x: Stack) -> Stack:
        """A column of length 1 in its direction, or the first axis for 0."""

    def root(self, x: Stack, degree: Stack) -> Stack: ...

    def solver(self, matrix: Stack, size: Stack) -> Projection:
        """Gives the shortest w with `matrix @ w = b`, if there is one. Entries far below `size` are rounding."""

    def measurable(self, x: Stack, project: Projection) -> Stack:
        """Nearly `x`, within the range of the projection, with a Frobenius norm in the field."""


class FloatField:
    def __init__(self, spend: Callable[[float], None]) -> None:
        self.spend = spend

    def numbers(self, x: Any) -> Stack:
        return np.asarray(x, float)

    def at(self, points: Mapping[Term, Stack]) -> Stacks:
        return Stacks(points, self.spend)

    def scalar(self, term: Term, at: Any) -> Stack:
        return at(term) + np.zeros((max(map(len, at.points.values())), 1, 1))

    def unit(self, x: Stack) -> Stack:
        self.spend(60 + x.size / 8)
        size = length(x)
        return np.where(size > _NOISE, x / size, np.eye(x.shape[1], 1))

    def root(self, x: Stack, degree: Stack) -> Stack:
        return np.where(degree % 2 == 1, np.sign(x) * np.abs(x) ** (1 / degree), x ** (1 / degree))

    def solver(self, matrix: Stack, size: Stack) -> Projection:
        self.spend(150 + matrix.size / 2)
        left, values, right = np.linalg.svd(np.where(np.isfinite(matrix), matrix, 0), full_matrices=False)
        weights = np.where(values[..., None] > _NOISE * size, 1 / values[..., None], 0)
        return lambda b: right.mT @ (weights * (left.mT @ b))

    def measurable(self, x: Stack, project: Projection) -> Stack:
        return x


class RationalField:
    """Directions are rounded to denominators of at most `grain`. `is_turned` tells whether any had to be."""

    def __init__(self, grain: int) -> None:
        self.grain = grain
        self.is_turned = False
        self._axes: list[Stack] = []  # Of the frames made so far, which is where rational unit vectors are known.

    def numbers(self, x: Any) -> Stack:
        return _fractions(np.asarray(x).astype(object))

    def at(self, points: Mapping[Term, Stack]) -> _Exactly:
        return _Exactly(points)

    def scalar(self, term: Term, at: Any) -> Stack:
        try:
            return at(term)
        except Irrational:
            return np.full((1, 1, 1), read_constant(to_text(substitute(term, literals(at.points)))))

    def unit(self, x: Stack) -> Stack:
        if not x.any():
            return self.numbers(np.eye(x.shape[1], 1)[None])
        x = self.measurable(x, lambda y: y)
        return x / _root(total(x * x).item(), 2)

    def root(self, x: Stack, degree: Stack) -> Stack:
        return np.full((1, 1, 1), _root(x.item(), int(degree.item())))

    def solver(self, matrix: Stack, size: Stack) -> Projection:
        from flint import fmpq, fmpq_mat

        def solve(b: Stack) -> Stack:
            rows = np.concatenate([matrix @ matrix.mT, b], axis=2)[0]
            reduced, rank = fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in rows]).rref()
            weights = self.numbers(np.zeros((len(rows) + 1, 1)))
            for row in reduced.tolist()[:rank]:
                weights[next(place for place, x in enumerate(row) if x)] = Fraction(int(row[-1].p), int(row[-1].q))
            return matrix.mT @ weights[:-1]

        return solve

    def measurable(self, x: Stack, project: Projection) -> Stack:
        """A reflection keeps the length of an axis, and a rational mirror can send it near any direction."""
        if _has_rational_length(x):
            self._remember(x)
            return x
        self.is_turned = True
        axes = [self.numbers(np.eye(1, x.size, place).reshape(x.shape)) for place in np.argsort(-np.abs(x).ravel())]
        for axis in map(project, [*axes, *(axis for axis in self._axes if axis.shape == x.shape)]):
            if axis.any() and _has_rational_length(axis):
                break
        else:
            raise Irrational
        axis = axis / _root(total(axis * axis).item(), 2) * (1 if total(axis * x).item() >= 0 else -1)
        size = length(x.astype(float)).item()
        mirror = x.astype(float) / size + axis.astype(float)
        near = np.frompyfunc(lambda entry: Fraction(entry).limit_denominator(self.grain), 1, 1)
        mirror = project(near(mirror / np.abs(mirror).max()))
        turned = 2 * mirror * total(mirror * axis) / total(mirror * mirror) - axis
        self._remember(turned)
        scale = Fraction(10) ** math.floor(math.log10(size))
        return turned * near(size / scale) * scale

    def _remember(self, x: Stack) -> None:
        if x.shape[2] == 1 and x.any():
            self.remember(_reflection(x / _root(total(x * x).item(), 2), self))

    def remember(self, axes: Stack) -> None:
        self._axes += [axes[:, :, [place]] for place in range(axes.shape[2])]


class _Exactly:
    def __init__(self, points: Mapping[Term, Stack]) -> None:
        self.points = points

    def moved(self, variable: Term, value: Stack) -> _Exactly:
        return _Exactly({**self.points, variable: value})

    def __call__(self, term: Term) -> Stack:
        value = np.array(enclose(substitute(term, literals(self.points)), 64), object)
        if value.ndim == 1 or value.ndim > 2 or not all(isinstance(entry, Fraction) for entry in value.flat):
            raise Irrational
        return value.reshape(1, *(value.shape or (1, 1)))


def literals(points: Mapping[Term, Stack]) -> dict[Term, Term]:
    """The one rational point, as terms."""
    return {
        variable: Term("matrix", tuple(map(written, x.flat)), x.shape[1:]) if variable.args else _constant(x.item())
        for variable, x in points.items()
    }


def _constant(x: Fraction | Term) -> Term:
    return x if isinstance(x, Term) else written(x)


def frame(raw: Stack, field: Field) -> Stack:
    """An orthogonal matrix whose leading columns span what those of the square `raw` do (Householder)."""
    size = raw.shape[1]
    axes = field.numbers(np.eye(size)) + 0 * raw
    for place in range(size):
        rest = axes[:, :, place:]
        direction = field.unit(rest.mT @ raw[:, :, [place]])
        mirror, weight = _mirror(direction, field)
        axes[:, :, place:] = rest - (rest @ mirror * weight) @ mirror.mT
    if isinstance(field, RationalField):
        field.remember(axes)
    return axes


def _mirror(direction: Stack, field: Field) -> tuple[Stack, Stack]:
    """`I - weight*mirror*mirror^T` swaps the first axis with a unit vector."""
    mirror = direction - field.numbers(np.eye(direction.shape[1], 1))
    square: Stack = total(mirror * mirror)
    square = np.where(square > 1e-24, square, field.numbers([1]))
    return mirror, 2 / square


def _reflection(direction: Stack, field: Field) -> Stack:
    mirror, weight = _mirror(direction, field)
    return field.numbers(np.eye(direction.shape[1])) - weight * mirror @ mirror.mT


def _has_rational_length(x: Stack) -> bool:
    square = total(x * x).item()
    return all(math.isqrt(part) ** 2 == part for part in (square.numerator, square.denominator))


def _root(x: Fraction, degree: int) -> Fraction:
    from gmpy2 import iroot

    if degree == 0 or (x < 0 and degree % 2 == 0):
        raise Irrational
    (top, is_exact), (bottom, is_exact_too) = (iroot(abs(part), abs(degree)) for part in (x.numerator, x.denominator))
    if not (is_exact and is_exact_too):
        raise Irrational
    return Fraction(int(top) * (-1 if x < 0 else 1), int(bottom)) ** (1 if degree > 0 else -1)
