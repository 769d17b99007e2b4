"""Terms over many points, with an exponent that does not overflow and an estimate of the rounding error.

`exp(-10^6)` and `factorial(10^6)` are ordinary numbers here, and a difference that is only rounding is known for
that. The estimate guides a search and is no proof.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from numeric import batch
from numeric.batch import FACTORIALS, Array, Batch, Mask, Places, is_count, log_factorial
from symbolic.terms import Term

ROUNDING = 2.0**-52
_ZERO_SCALE = -1e300  # Below the scale of every other number, so that adding 0 loses nothing.
_TINY = 1e-300
_LOG_2 = math.log(2)


class Wide(NamedTuple):
    """The number `(value ± error) * 2^scale`. Each field is an array or a NumPy scalar."""

    value: Any
    error: Any
    scale: Any


def _normal(value: Any, error: Any, scale: Any) -> Wide:
    size, shift = np.frexp(np.abs(value) + error)
    return Wide(np.ldexp(value, -shift), np.ldexp(error, -shift), np.where(size == 0, _ZERO_SCALE, scale + shift))


def _shifted(values: Any, by: Any) -> Any:
    return np.ldexp(values, np.fmin(np.fmax(by, -2200.0), 2200.0).astype(np.int32))


def _rounding(value: Any) -> Any:
    """A product or quotient with few bits was almost surely not rounded, and exact ties are worth keeping."""
    return np.abs(value) * ROUNDING * (value.astype(np.float32) != value)


def _choose(where: Any, x: Wide, y: Wide) -> Wide:
    return Wide(*(np.where(where, first, second) for first, second in zip(x, y, strict=True)))


@lru_cache(maxsize=1024)
def _constant(number: Fraction) -> Wide:
    scale = number.numerator.bit_length() - number.denominator.bit_length()
    scaled = number / Fraction(2) ** scale
    return _normal(np.float64(scaled), 0.0 if float(scaled) == scaled else ROUNDING / 2, float(scale))


def to_float(x: Wide) -> Any:
    return _shifted(x.value, x.scale)


def log_size(x: Wide) -> Any:
    """The natural logarithm of the absolute value."""
    return np.log(np.abs(x.value)) + x.scale * _LOG_2


def aligned(*numbers: Wide) -> tuple[list[Any], list[Any], Any]:
    """Their values and errors at one scale, and that scale. What underflows there counts as error."""
    scale = reduce(np.maximum, (x.scale for x in numbers))
    factors = [np.exp2(np.maximum(x.scale - scale, -900.0)) for x in numbers]
    values = [x.value * factor for x, factor in zip(numbers, factors, strict=True)]
    return values, [x.error * factor for x, factor in zip(numbers, factors, strict=True)], scale


def _add(x: Wide, y: Wide) -> Wide:
    (a, b), errors, scale = aligned(x, y)
    value = a + b
    return _normal(value, errors[0] + errors[1] + np.abs(value - a - b) + np.abs(value - b - a), scale)


def _negate(x: Wide) -> Wide:
    return Wide(-x.value, x.error, x.scale)


def _multiply(x: Wide, y: Wide) -> Wide:
    value = x.value * y.value
    error = (np.abs(x.value) + x.error) * y.error + np.abs(y.value) * x.error + _rounding(value)
    return _normal(value, error, x.scale + y.scale)


def _divide(x: Wide, y: Wide) -> Wide:
    least = np.abs(y.value) - y.error
    value = x.value / np.where(least > 0, y.value, np.nan)
    return _normal(value, (x.error + np.abs(value) * y.error) / least + _rounding(value), x.scale - y.scale)


def _sqrt(x: Wide) -> Wide:
    half = np.floor(x.scale / 2)
    odd = 1 + (x.scale - 2 * half)
    value = np.sqrt(x.value * odd)
    error = x.error * odd / (np.maximum(value, np.sqrt(x.error)) + _TINY)
    return _normal(value, error + _rounding(value), half)


def _log2(x: Wide) -> Wide:
    least = x.value - x.error
    near = np.clip(x.scale, -8.0, 8.0)  # Taken inside, so that nothing cancels near 1.
    value = np.log2(np.where(least > 0, x.value, np.nan) * np.exp2(near)) + (x.scale - near)
    return _normal(value, x.error / (least * _LOG_2) + np.abs(value) * ROUNDING * (x.value != 0.5), 0.0)


def _exp2(x: Wide) -> Wide:
    power, doubt = np.clip(to_float(x), -1e290, 1e290), _shifted(x.error, x.scale)
    scale = np.floor(power)
    value = np.exp2(power - scale)
    inexact = (power != scale) | ((power == 0) & (x.value != 0))
    sharp = _normal(value, value * (np.expm1(doubt * _LOG_2) + ROUNDING * inexact), scale)
    blurred = (doubt > 1) | (np.abs(power) > 2**52)
    if not blurred.any():
        return sharp
    # Only an upper bound is left, which still tells that exp(-10^20) is small.
    top = np.ceil(np.maximum(_shifted(x.value + x.error + ROUNDING * 4, x.scale), -1e290))
    return _choose(blurred, Wide(np.where(top < 1e290, 0.5, np.nan), 0.5, top), sharp)


_LN2 = Wide(np.float64(_LOG_2), ROUNDING / 4, 0.0)
_LOG2_E = Wide(np.float64(0.5 / _LOG_2), ROUNDING / 4, 1.0)


def _exp(x: Wide) -> Wide:
    return _exp2(_multiply(x, _LOG2_E))


def _whole_power(x: Wide, exponent: Any) -> Wide:
    """For exponents from 0 to 500, where the value cannot underflow."""
    value = x.value**exponent
    error = exponent * x.error * (np.abs(x.value) + x.error) ** np.maximum(exponent - 1, 0)
    return _normal(value + 0 * x.value, error + _rounding(value), x.scale * exponent)


def _power(x: Wide, y: Wide) -> Wide:
    exponent = to_float(y)
    whole = (exponent == np.floor(exponent)) & ((exponent != 0) | (y.value == 0))
    small = whole & (y.error == 0) & (exponent >= 0) & (exponent <= 500)
    if small.all():
        return _whole_power(x, exponent)
    size = _exp2(_multiply(y, _log2(Wide(np.abs(x.value), x.error, x.scale))))
    if (x.value <= 0).any():
        parity = np.where(whole & (y.error == 0), 1 - 2 * np.mod(exponent, 2), np.nan)
        size = Wide(size.value * np.where(x.value < 0, parity, 1.0), size.error, size.scale)
        size = _choose((x.value == 0) & (x.error == 0) & (y.value > y.error), x, size)
    return _choose(small, _whole_power(x, exponent), size) if small.any() else size


def _greater(x: Wide, y: Wide) -> Wide:
    (a, b), errors, scale = aligned(x, y)
    close = ~(np.abs(a - b) > errors[0] + errors[1])
    return _choose(close, Wide(np.maximum(a, b), np.maximum(*errors), scale), _choose(a > b, x, y))


def _floor(x: Wide) -> Wide:
    value, doubt = to_float(x), _shifted(x.error, x.scale)
    value = np.where((value == 0) & (x.value < 0), -_TINY, value)
    # A value that comes out whole is taken to be so, as in floor(log(8)/log(2)).
    sure = (np.floor(value - doubt) == np.floor(value + doubt)) | ((value == np.floor(value)) & (doubt < 1e-9))
    small = _normal(np.floor(value), np.where(sure, 0.0, doubt + 1), 0.0)
    return _choose(x.scale > 53, Wide(x.value, x.error + ROUNDING * (x.error > 0), x.scale), small)


def _count(x: Wide) -> Any:
    n = to_float(x)
    return np.where(is_count(n) & (_shifted(x.error, x.scale) < 0.25), n, np.nan)


def _factorial(x: Wide) -> Wide:
    n = _count(x)
    logarithm = log_factorial(n)
    listed = FACTORIALS[np.where(n <= 170, n, 0).astype(np.intp)]
    large = _exp(_normal(logarithm, 2 * ROUNDING * logarithm, 0.0))
    return _choose(n <= 170, _normal(listed, listed * ROUNDING * (n > 22), 0.0), large)


def _binomial(x: Wide, y: Wide) -> Wide:
    n, k = _count(x), _count(y)
    whole = log_factorial(n)
    size = _exp(_normal(whole - log_factorial(k) - log_factorial(n - k), 4 * ROUNDING * whole, 0.0))
    rounded = _normal(np.where(k > n, 0.0, np.round(to_float(size))), 0.0, 0.0)
    return _choose((k > n) | (_shifted(size.error, size.scale) < 0.25), rounded, size)


def _smooth(function: Callable[[Any], Any], slope: Callable[[Any], Any], *, odd: bool) -> Callable[[Wide], Wide]:
    """A function of a float, with a bound on its slope in terms of its value. An odd one is `x` near 0."""

    def apply(x: Wide) -> Wide:
        value, doubt = function(to_float(x)), _shifted(x.error, x.scale)
        result = _normal(value, doubt * (slope(value) + doubt) + np.abs(value) * ROUNDING * (x.value != 0), 0.0)
        return (
            _choose(x.scale < -900, Wide(x.value, x.error + ROUNDING * np.abs(x.value), x.scale), result)
            if odd
            else result
        )

    return apply


_near_sinh = _smooth(np.sinh, lambda value: 1 + np.abs(value), odd=True)


def _hyperbolic(x: Wide, sign: float) -> Wide:
    falling = _exp(_negate(x))
    twice = _add(_exp(x), Wide(sign * falling.value, falling.error, falling.scale))
    return Wide(twice.value, twice.error, twice.scale - 1)


_OPERATIONS: dict[str, Callable[..., Wide]] = {
    "e": lambda: _normal(np.float64(np.e), ROUNDING, 0.0),
    "pi": lambda: _normal(np.float64(np.pi), ROUNDING, 0.0),
    "add": lambda *args: reduce(_add, args),
    "mul": lambda *args: reduce(_multiply, args),
    "max": lambda *args: reduce(_greater, args),
    "min": lambda *args: _negate(reduce(_greater, map(_negate, args))),
    "neg": _negate,
    "div": _divide,
    "pow": _power,
    "sqrt": _sqrt,
    "exp": _exp,
    "log": lambda x: _multiply(_log2(x), _LN2),
    "log2": _log2,
    "abs": lambda x: Wide(np.abs(x.value), x.error, x.scale),
    "floor": _floor,
    "ceil": lambda x: _negate(_floor(_negate(x))),
    "sin": _smooth(np.sin, np.ones_like, odd=True),
    "cos": _smooth(np.cos, np.ones_like, odd=False),
    "tan": _smooth(np.tan, lambda value: 1 + value**2, odd=True),
    "tanh": _smooth(np.tanh, lambda value: 1 - value**2, odd=True),
    "sinh": lambda x: _choose(x.scale < 2, _near_sinh(x), _hyperbolic(x, -1.0)),
    "cosh": lambda x: _hyperbolic(x, 1.0),
    "factorial": _factorial,
    "binomial": _binomial,
}


class Wides(Batch[Wide]):
    def constant(self, value: Fraction) -> Wide:
        return _constant(value)

    def exact(self, values: Array) -> Wide:
        return _normal(values, 0.0, 0.0)

    def plain(self, value: Wide) -> Array:
        result: Array = to_float(value)
        return result

    def operate(self, term: Term, args: list[Wide]) -> Wide:
        return _OPERATIONS[term.op](*args)

    def spread(self, value: Wide, shape: tuple[int, ...], owners: Places) -> Wide:
        return Wide(*(batch.spread(field, shape, owners) for field in value))

    def total(self, summands: Wide, owners: Places, valid: Mask) -> Wide:
        scale = np.full(valid.size, _ZERO_SCALE)
        np.fmax.at(scale, owners, np.broadcast_to(summands.scale, owners.shape))
        factor = np.exp2(np.maximum(summands.scale - scale[owners], -900.0))
        values = summands.value * factor
        lengths = np.bincount(owners, minlength=valid.size)[owners]
        errors = summands.error * factor + _rounding(values) * np.sqrt(lengths)
        sums = batch.total(values, owners, valid)
        return _normal(sums, batch.total(errors, owners, valid) + _rounding(sums), scale.reshape(valid.shape))
