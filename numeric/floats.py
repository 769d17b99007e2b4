"""Terms over many points in plain floating point: fast, and blind to overflow and rounding."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from numeric import batch
from numeric.batch import FACTORIALS, Array, Batch, Mask, Places, is_count, log_factorial
from symbolic.terms import Term


def evaluate_many(term: Term, points: Mapping[Term, Array]) -> Array:
    """The term at each point; NaN where it is undefined or holds a long sum, infinite where it overflows."""
    with np.errstate(all="ignore"):
        return np.broadcast_to(Floats(points)(term), np.broadcast_shapes(*map(np.shape, points.values())))


def as_float(value: Fraction) -> Any:
    try:
        return np.float64(value.numerator / value.denominator)
    except OverflowError:
        return np.float64(np.inf if value > 0 else -np.inf)


def _power(base: Array, exponent: Array) -> Array:
    if np.ndim(exponent) == 0 and exponent > 0:
        return base**exponent
    # IEEE gives NaN^0 and 1^NaN the value 1.
    return np.where(np.isnan(base + exponent) | ((base == 0) & (exponent < 0)), np.nan, base**exponent)


def _factorial(n: Array) -> Array:
    listed = is_count(n) & (n <= 170)
    return np.where(listed, FACTORIALS[np.where(listed, n, 0).astype(np.intp)], np.where(is_count(n), np.inf, np.nan))


def _binomial(n: Array, k: Array) -> Array:
    size = np.round(np.exp(log_factorial(n) - log_factorial(k) - log_factorial(n - k)))
    return np.where(is_count(n) & is_count(k), np.where(k > n, 0.0, size), np.nan)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "e": lambda: np.float64(np.e),
    "pi": lambda: np.float64(np.pi),
    "add": lambda *args: reduce(np.add, args),
    "mul": lambda *args: reduce(np.multiply, args),
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
    "neg": np.negative,
    "div": lambda x, y: x / np.where(y == 0, np.nan, y),
    "pow": _power,
    "log": lambda x: np.log(np.where(x > 0, x, np.nan)),
    "log2": lambda x: np.log2(np.where(x > 0, x, np.nan)),
    "factorial": _factorial,
    "binomial": _binomial,
    **{name: getattr(np, name) for name in ("sqrt", "exp", "abs", "floor", "ceil", "sin", "cos", "tan")},
    **{name: getattr(np, name) for name in ("sinh", "cosh", "tanh")},
}


class Floats(Batch[Array]):
    def constant(self, value: Fraction) -> Array:
        result: Array = as_float(value)
        return result

    def exact(self, values: Array) -> Array:
        return values

    def plain(self, value: Array) -> Array:
        return value

    def operate(self, term: Term, args: list[Array]) -> Array:
        result: Array = _OPERATIONS[term.op](*args)
        return result

    def spread(self, value: Array, shape: tuple[int, ...], owners: Places) -> Array:
        return batch.spread(value, shape, owners)

    def total(self, summands: Array, owners: Places, valid: Mask) -> Array:
        return batch.total(summands, owners, valid)
