"""Interval arithmetic on Python integers. Every result holds the true value; `bits` only decides how tightly."""

from collections.abc import Callable
from fractions import Fraction
from math import isqrt
from typing import NamedTuple

from proofs_checks.kernel.refusal import require
from proofs_checks.kernel.work import arithmetic, remembered, size, spend

MAX_MAGNITUDE = 4096  # Arguments of exp, and whole exponents, stay below 2 to this power.
GUARD_BITS = 24


class Interval(NamedTuple):
    """The reals from `low * 2^shift` to `high * 2^shift`."""

    low: int
    high: int
    shift: int

    @property
    def magnitude(self) -> int:
        """Its members are below 2 to this power in size."""
        return max(self.low.bit_length(), self.high.bit_length()) + self.shift

    def in_units(self, shift: int) -> "Interval":
        """The same, with the ends rounded outwards to multiples of 2^shift."""
        drop = shift - self.shift
        if drop >= 0 or self.low == self.high == 0:
            return Interval(self.low >> abs(drop), -(-self.high >> abs(drop)), shift)
        return Interval(self.low << -drop, self.high << -drop, shift)

    def rounded(self, bits: int) -> "Interval":
        return self.in_units(max(self.shift, self.magnitude - bits))


def around(value: Fraction, bits: int) -> Interval:
    spend(arithmetic(size(value), bits))
    shift = value.numerator.bit_length() - value.denominator.bit_length() - bits
    top, bottom = value.numerator << max(0, -shift), value.denominator << max(0, shift)
    return Interval(top // bottom, -(-top // bottom), shift)


def aligned(x: Interval, y: Interval, bits: int) -> tuple[Interval, Interval]:
    shift = max((z.magnitude for z in (x, y) if z.low or z.high), default=0) - bits
    return x.in_units(shift), y.in_units(shift)


def hull(x: Interval, y: Interval, bits: int) -> Interval:
    x, y = aligned(x, y, bits)
    return Interval(min(x.low, y.low), max(x.high, y.high), x.shift)


def add(x: Interval, y: Interval, bits: int) -> Interval:
    x, y = aligned(x, y, bits)
    return Interval(x.low + y.low, x.high + y.high, x.shift)


def multiply(x: Interval, y: Interval, bits: int) -> Interval:
    spend(2 + arithmetic(bits, bits))
    corners = (x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high)
    return Interval(min(corners), max(corners), x.shift + y.shift).rounded(bits)


def absolute(x: Interval) -> Interval:
    return Interval(max(0, x.low, -x.high), max(-x.low, x.high), x.shift)


def reciprocal(x: Interval, bits: int) -> Interval:
    require(x.low > 0 or x.high < 0, "a divisor may be zero")
    spend(arithmetic(bits, bits))
    scale = bits + x.magnitude - x.shift
    return Interval((1 << scale) // x.high, -(-(1 << scale) // x.low), -scale - x.shift)


def whole_power(x: Interval, exponent: int, bits: int) -> Interval:
    require(exponent.bit_length() <= MAX_MAGNITUDE, f"an exponent is beyond 2^{MAX_MAGNITUDE}")
    require(x.magnitude.bit_length() <= 2 * MAX_MAGNITUDE, "a tower of powers is too high")
    if exponent < 0:
        return whole_power(reciprocal(x, bits), -exponent, bits)
    result = Interval(1, 1, 0)
    for digit in bin(exponent)[2:]:
        unsigned = absolute(result)
        result = multiply(unsigned, unsigned, bits)
        result = multiply(result, x, bits) if digit == "1" else result
    return result


def square_root(x: Interval, bits: int) -> Interval:
    require(x.low >= 0, "the argument of a root may be negative")
    spend(arithmetic(bits, bits))
    x = x.in_units(2 * (x.magnitude // 2 - bits))
    return Interval(isqrt(x.low), isqrt(x.high) + 1, x.shift // 2)


def _series(first: int, x: int, ratio: Callable[[int], tuple[int, int]], bits: int) -> Interval:
    """The sum of t(0) = first and t(k) = t(k - 1) * x * ratio(k), with `first` and `x` in units of 2^-bits.

    It needs |first| <= 1, |ratio| <= 1 and |x * ratio| <= 1/2, and both inputs within 8 units of their true values.
    A term then inherits at most half the error of the last, and gains at most 8 + 2 units, so it is off by under 21;
    and the tail is no larger than the last term taken.
    """
    most_terms = bits // max(1, bits - x.bit_length())
    spend(most_terms * (2 + arithmetic(bits, bits)) // 8)
    term, total, k = first, first, 0
    while abs(term) > 2:
        k += 1
        top, bottom = ratio(k)
        term = (term * x >> bits) * top // bottom
        total += term
    return Interval(total - 32 * (k + 2), total + 32 * (k + 2), -bits)


def _odd_series(top: int, bottom: int, sign: int, bits: int) -> Interval:
    """atanh (sign 1) or atan (sign -1) of top/bottom, which is at most 1/3 in size."""
    z = (top << bits) // bottom
    return _series(z, sign * (z * z >> bits), lambda k: (2 * k - 1, 2 * k + 1), bits)


@remembered
def pi(bits: int) -> Interval:
    fifth, small = (_odd_series(1, n, -1, bits + GUARD_BITS) for n in (5, 239))  # Machin's formula.
    return Interval(16 * fifth.low - 4 * small.high, 16 * fifth.high - 4 * small.low, fifth.shift)


def _exp_at(value: int, shift: int, bits: int) -> Interval:
    halvings = max(0, value.bit_length() + shift + 8) if value else 0
    bits += halvings + GUARD_BITS
    small = Interval(value, value, shift - halvings).in_units(-bits).low
    return whole_power(_series(1 << bits, small, lambda k: (1, k), bits), 1 << halvings, bits)


def exp(x: Interval, bits: int) -> Interval:
    require(x.magnitude < MAX_MAGNITUDE - 8, f"the argument of exp is beyond 2^{MAX_MAGNITUDE - 8}")
    return hull(_exp_at(x.low, x.shift, bits), _exp_at(x.high, x.shift, bits), bits)


def _log_at(value: int, shift: int, bits: int) -> Interval:
    # value/2^twos is in [2/3, 4/3], and log y = 2 atanh((y - 1)/(y + 1)); for y = 2 that is 2 atanh(1/3).
    twos = (3 * value).bit_length() - 2
    bits += GUARD_BITS + (twos + shift).bit_length()
    near_one = _odd_series(value - (1 << twos), value + (1 << twos), 1, bits)
    doublings = multiply(_half_log_two(bits), Interval(twos + shift, twos + shift, 0), bits)
    low, high, unit = add(near_one, doublings, bits)
    return Interval(low, high, unit + 1)


@remembered
def _half_log_two(bits: int) -> Interval:
    return _odd_series(1, 3, 1, bits)


def log(x: Interval, bits: int) -> Interval:
    require(x.low > 0, "the argument of log may not be positive")
    return hull(_log_at(x.low, x.shift, bits), _log_at(x.high, x.shift, bits), bits)


def _sine_at(quarters: int, bits: int) -> Interval:
    """The sine of so many quarter turns, given in units of 2^-bits."""
    whole = (quarters + (1 << bits - 1)) >> bits
    angle = (quarters - (whole << bits)) * pi(bits).in_units(-bits).low >> bits + 1  # At most pi/4, off by 2 units.
    odd = 1 - whole % 2  # The series of sin near an even number of quarter turns, and of cos near an odd one.
    first = angle if odd else 1 << bits
    value = _series(first, -(angle * angle >> bits), lambda k: (1, (2 * k + odd) * (2 * k + odd - 1)), bits)
    return value if whole % 4 < 2 else Interval(-value.high, -value.low, value.shift)


def sine(x: Interval, quarter_turns: int, bits: int) -> Interval:
    """sin(x + quarter_turns * pi/2)."""
    if x.magnitude > bits:
        return Interval(-1, 1, 0)
    bits += GUARD_BITS
    half_turns = multiply(x, reciprocal(pi(bits), bits), bits).in_units(-bits)
    low, high = (2 * end + (quarter_turns << bits) for end in half_turns[:2])
    result = hull(_sine_at(low, bits), _sine_at(high, bits), bits)
    for turn in range(low >> bits, min(high >> bits, (low >> bits) + 4) + 1):  # Between extremes it is monotone.
        if turn % 2 and turn << bits >= low:
            result = hull(result, Interval(2 - turn % 4, 2 - turn % 4, 0), bits)
    return result
