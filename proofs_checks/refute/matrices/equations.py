"""Meet equations by moving one variable: solve for a scalar, project an array, or rescale it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from numeric.solving import solutions
from numeric.stacks import Stack, length, total
from proofs_checks.refute.matrices.fields import Field, Projection
from symbolic.terms import Term, apply, number, subterms
from symbolic.text.forms import shape

CONES = ("vector", "matrix", "symmetric", "psd")
_MOST_UNKNOWNS = 150


@lru_cache(maxsize=4096)
def degree(term: Term, x: Term) -> int:
    """0 without `x`, 1 if it is affine in `x`, and more otherwise."""
    if x not in term.variables:
        return 0
    degrees = [degree(arg, x) for arg in term.args]
    if term is x or term.op in ("mul", "inner", "outer"):
        return 1 if term is x else sum(degrees)
    if term.op in ("add", "chain", "matrix"):
        return max(degrees)
    is_linear = term.op in ("neg", "transpose", "trace", "div", "entry", "sum", "vector")
    return degrees[0] if is_linear and not any(degrees[1:]) else 2


def implied_form(x: Term, equations: Sequence[Term]) -> str | None:
    """Equations of the second degree that fix a matrix's spectrum."""
    flipped = apply("transpose", x)
    squares, grams = (
        (apply("mul", x, x), apply("pow", x, number(2))),
        (apply("mul", flipped, x), apply("mul", x, flipped)),
    )
    for left, right in (pair for link in equations for pair in (link.args, link.args[::-1])):
        if right is x and left in (*squares, *grams):
            return "projector"
        if right.op == "identity" and left in (*squares, *grams):
            return "involution" if left in squares else "isometry"
    return None


def offset(x: Term, equations: Sequence[Term]) -> Term | None:
    """The rest of a sum with `x` whose spectrum an equation speaks of. It is the sum that must be rational then."""
    for term in subterms(*equations):
        if term.op in ("eig", "sv", "op") and (summed := term.args[0]).op == "add" and not term.loose:
            for sign, own in ((1, x), (-1, apply("neg", x))):
                rest = [arg for arg in summed.args if arg is not own]
                if len(rest) == len(summed.args) - 1 and not any(x in arg.variables for arg in rest):
                    return apply("mul", number(sign), apply("add", *rest))
    return None


def met(x: Term, equations: Sequence[Term], at: Any, field: Field, branch: int) -> Stack:
    """A value of `x` near its present one, at which as many equations hold as there is a way for."""
    value, sort = at(x), x.value.sort
    if not x.args:
        roots = [root for link in equations if not shape(link.args[0]) for root in solutions(*link.args, x)]
        if roots:
            return field.scalar(roots[branch % len(roots)], at)
    if (determinant := next((link for link in equations if _has_determinant(link, x)), None)) and len(equations) == 1:
        # A determinant is affine in each entry, where a scale factor would be an irrational root.
        corner = field.numbers(np.eye(1, value[0].size).reshape(value.shape[1:]))
        here, there = (p(determinant.args[0]) - p(determinant.args[1]) for p in (at, at.moved(x, value + corner)))
        return value + corner * np.where(here == 0, here, here / np.where(here == there, 1, here - there))
    scalable = [link for link in equations if sort in CONES and not shape(link.args[0]) and number(0) not in link.args]
    # Projecting would seldom keep a matrix psd.
    scaling = next((link for link in scalable if degree(link, x) > 1 or sort == "psd"), None)
    linear = [link for link in equations if degree(link, x) == 1 and link is not scaling]
    project: Projection = _symmetric_part if sort in ("symmetric", "psd") else _itself
    if linear and sort != "orthogonal" and value[0].size <= _MOST_UNKNOWNS:
        value, project = _projected(x, linear, at, field)
    if any(_measures(link, x) for link in equations) and sort in CONES:
        value = field.measurable(value, project)
    return value * stretch(x, scaling, at.moved(x, value), field) if scaling else value


def stretch(x: Term, link: Term, at: Any, field: Field) -> Stack:
    """The factor for `x` that makes the sides equal, if their ratio is homogeneous in it."""
    ratio, doubled = (point(link.args[1]) / point(link.args[0]) for point in (at, at.moved(x, 2 * at(x))))
    return field.root(ratio, np.round(np.log2(np.abs((ratio / doubled).astype(float)))))


def _has_determinant(link: Term, x: Term) -> bool:
    is_matrix = x.value.sort in ("matrix", "symmetric", "psd")
    return (
        is_matrix
        and not shape(link.args[0])
        and any(t.op == "det" and degree(t.args[0], x) == 1 for t in subterms(link))
    )


def _measures(link: Term, x: Term) -> bool:
    return any(term in (apply("norm", x), apply("fro", x), apply("inner", x, x)) for term in subterms(link))


def _itself(x: Stack) -> Stack:
    return x


def _symmetric_part(x: Stack) -> Stack:
    return (x + x.mT) / 2


def _projected(x: Term, equations: Sequence[Term], at: Any, field: Field) -> tuple[Stack, Projection]:
    """The nearest solution, and the projection on the solutions' directions."""
    value = at(x)
    directions = field.numbers(_directions(x.value.sort, *value.shape[1:]))
    if not len(directions):
        return value, _itself

    def sides(y: Stack) -> list[Stack]:
        moved = at.moved(x, y)
        rows = [[moved(link.args[side]) + 0 * total(value) for link in equations] for side in (0, 1)]
        return [np.concatenate([part.reshape(len(value), -1, 1) for part in row], axis=1) for row in rows]

    origin = sides(0 * value)
    slopes = [[a - b for a, b in zip(sides(0 * value + way), origin, strict=True)] for way in directions]
    matrix = np.concatenate([left - right for left, right in slopes], axis=2)
    solve = field.solver(matrix, reduce(np.maximum, (length(side.astype(float)) for pair in slopes for side in pair)))

    def moved_to(y: Stack, target: Stack) -> Stack:
        left, right = sides(y)
        weights = solve(target - (left - right))
        return y + (weights.mT @ directions.reshape(len(directions), -1)).reshape(y.shape)

    solution = moved_to(value, field.numbers([0]))
    is_noise = length(solution.astype(float)) < 1e-10 * length(value.astype(float))
    tidy = _symmetric_part if x.value.sort in ("symmetric", "psd") else _itself
    return np.where(is_noise, 0 * solution, solution), lambda y: moved_to(tidy(y), origin[0] - origin[1])


def _directions(sort: str, rows: int, columns: int) -> Stack:
    """They span the changes that keep an array symmetric, or its probabilities' sums at 1."""
    units = np.eye(rows * columns).reshape(-1, rows, columns)
    if sort in ("symmetric", "psd"):
        return np.maximum(units, units.mT)[np.triu(np.ones((rows, rows), bool)).ravel()]
    if sort in ("distribution", "stochastic"):
        axis = 2 if sort == "stochastic" else 1
        return units * units.shape[axis] - units.sum(axis=axis, keepdims=True)
    return units
