"""The language's operations on arrays. Each raises `Outside` where it has no value."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Value: TypeAlias = Any  # A float, or a 2-D array of floats.
_SINGULAR = 1e-14


class Outside(Exception):
    """An argument is outside the domain of an operation."""


def magnitude(x: Value) -> float:
    """The absolute value, or the Frobenius norm."""
    if not isinstance(x, np.ndarray):
        return abs(float(x))
    square = float(np.vdot(x, x))
    return math.sqrt(square) if 1e-280 < square < 1e280 else math.hypot(*x.flat)


def sort_fault(sort: str, x: Value, tolerance: float) -> str | None:
    """Why a finite value is not of the sort, beyond a relative tolerance; None if it is."""
    if sort == "int" and x != math.floor(x):
        return "it is not an integer"
    if sort in ("symmetric", "psd") and (skew := magnitude(x - x.T)) > tolerance * magnitude(x):
        return f"it differs from its transpose by {skew:.3g}"
    if sort == "psd" and (least := np.linalg.eigvalsh(x + x.T)[0] / 2) < -tolerance * magnitude(x):
        return f"it has the eigenvalue {least:.3g}"
    if sort == "orthogonal" and (off := magnitude(x.T @ x - np.eye(len(x)))) > tolerance * math.sqrt(len(x)):
        return f"its columns are {off:.3g} from orthonormal"
    if sort in ("distribution", "stochastic"):
        if x.min() < -tolerance:
            return f"it has the entry {x.min():.3g}"
        if (off := np.abs(x.sum(axis=int(sort == "stochastic")) - 1).max()) > tolerance:
            return f"its probabilities sum to {off:.3g} away from 1"
    return None


def symmetrised(x: Value, allowance: float) -> Value:
    if magnitude(x - x.T) > allowance:
        raise Outside("a matrix that is not symmetric")
    return (x + x.T) / 2


def root(x: Value, allowance: float) -> Value:
    values, vectors = np.linalg.eigh(symmetrised(x, allowance))
    if values[0] < -allowance:
        raise Outside("the square root of a matrix that is not psd")
    # The root of an eigenvalue that is only rounding would be 1e-8 of the rest.
    values = np.where(values > 4e-16 * len(x) * values[-1], values, 0)
    return (vectors * np.sqrt(np.abs(values))) @ vectors.T


def inverse(x: Value) -> Value:
    try:
        result = np.linalg.inv(x)
    except np.linalg.LinAlgError:
        raise Outside("the inverse of a singular matrix") from None
    if not magnitude(result) * magnitude(x) * _SINGULAR < 1:
        raise Outside("the inverse of a matrix that is singular to within rounding")
    return result


def power(x: Value, exponent: float) -> Value:
    return np.linalg.matrix_power(x if exponent >= 0 else inverse(x), abs(int(exponent)))


def ranked(items: Value, place: float) -> float:
    if not (1 <= place <= len(items) and place == int(place)):
        raise Outside(f"a place that is not an integer from 1 to {len(items)}")
    return float(items[int(place) - 1])


def divergence(p: Value, q: Value, tolerance: float) -> float:
    if sort_fault("distribution", p, tolerance) or sort_fault("distribution", q, tolerance):
        raise Outside("`kl` of a vector that is not a distribution")
    p, q = p[p > 0], q[p > 0]
    if q.min() <= 0:
        raise Outside("`kl` where q is 0 and p is not")
    return max(0.0, float(p @ (np.log(p) - np.log(q))))


def entry(x: Value, row: float, column: float = 1) -> float:
    return ranked(x[:, int(ranked(range(x.shape[1]), column))], row)


def identity(size: float) -> Value:
    if size < 1:
        raise Outside("a size below 1")
    return np.eye(int(size))


def product(*factors: Value) -> Value:
    result = factors[0]
    for factor in factors[1:]:
        both = isinstance(result, np.ndarray) and isinstance(factor, np.ndarray)
        result = result @ factor if both else result * factor
    return result


# Those that need no tolerance.
PLAIN: dict[str, Callable[..., Value]] = {
    "add": lambda first, *rest: sum(rest, first),
    "neg": lambda x: -x,
    "let": lambda x: x,
    "mul": product,
    "identity": identity,
    "inverse": inverse,
    "entry": entry,
    "transpose": lambda x: x.T,
    "outer": lambda x, y: x @ y.T,
    "inner": lambda x, y: float(np.vdot(x, y)),
    "trace": lambda x: float(x.trace()),
    "det": lambda x: float(np.linalg.det(x)),
    "norm": magnitude,
    "fro": magnitude,
    "l1": lambda x: float(np.abs(x).sum()),
    "linf": lambda x: float(np.abs(x).max()),
}
