"""Exact constants: how simple one is, the simpler ones near it, and how a person would write it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from numeric.solving import PI, negated, over, plus, times
from symbolic.terms import Term, apply, number

SIMPLEST = tuple(
    map(Fraction, ("1", "0", "2", "1/2", "-1", "10", "3", "1/10", "4", "1/4", "-2", "5", "100", "3/4", "3/2"))
)
EDGE_COST = 2.5  # Of a point at which a hypothesis only just holds, in the units of `complexity`.
_TEN = Fraction(10)


def log10(value: Fraction) -> float:
    return math.log10(abs(value.numerator)) - math.log10(value.denominator)


def _scientific(value: Fraction) -> tuple[int, int] | None:
    """A positive decimal as digits that do not end in 0, and a power of ten."""
    top, bottom = value.numerator, value.denominator
    from gmpy2 import remove

    fives, twos = remove(bottom, 5)[1], remove(bottom, 2)[1]
    if bottom != 5**fives << twos:
        return None
    digits, zeros = remove(top * 10 ** max(fives, twos) // bottom, 10)
    return int(digits), zeros - max(fives, twos)


def _plain_cost(value: Fraction) -> float:
    cost = math.log2(value.numerator) + math.log2(value.denominator)
    if decimal := _scientific(value):
        digits, exponent = decimal
        cost = min(cost, math.log2(digits) + 0.5 + math.log2(1 + abs(exponent)) + (digits > 1 and exponent < 0))
    return cost


def _offset(value: Fraction) -> tuple[Fraction, Fraction] | None:
    """A positive value as a round number and a much smaller rest."""
    base = rounded(value, 2)
    return (base, value - base) if 0 < abs(value - base) * 10**6 <= base else None


@lru_cache(maxsize=4096)
def complexity(value: Fraction) -> float:
    """Roughly the bits that a reader has to take in: 0 for 1, and under 2 for 1/2 and 10."""
    if value <= 0:
        return 0.8 + (complexity(-value) + 0.3 if value else 0)
    parts = _offset(value)
    return min(_plain_cost(value), 3 + _plain_cost(parts[0]) + _plain_cost(abs(parts[1])) if parts else math.inf)


def written(value: Fraction) -> Term:
    """As `1/2`, `0.37`, `2*10^15` or `1 - 1/10^9`."""
    if value <= 0:
        return apply("neg", written(-value)) if value else number(0)
    if (parts := _offset(value)) and complexity(value) < _plain_cost(value):
        return apply("add", *map(written, parts))
    decimal = _scientific(value)
    if decimal and (decimal[1] > 4 or (decimal[1] < -3 and value < Fraction(1, 1000))):
        digits, power = number(decimal[0]), apply("pow", number(10), number(abs(decimal[1])))
        return (
            apply("div", digits, power) if decimal[1] < 0 else power if decimal[0] == 1 else apply("mul", digits, power)
        )
    if value.denominator == 1 or (decimal and value.denominator > 10 and value.numerator > 1):
        return number(value)
    return apply("div", number(value.numerator), number(value.denominator))


def rounded(value: Fraction, digits: int, shift: int = 0) -> Fraction:
    """To so many significant digits, and then `shift` units of the last one on."""
    if not value:
        return value
    unit = _TEN ** (math.floor(log10(value)) + 1 - digits)
    return (round(value / unit) + shift) * unit


def convergents(value: Fraction) -> Iterator[Fraction]:
    """The best rational approximations, simplest first."""
    top, bottom = value.numerator, value.denominator
    before, last = (0, 1), (1, 0)
    while bottom:
        whole, (top, bottom) = top // bottom, (bottom, top % bottom)
        before, last = last, (whole * last[0] + before[0], whole * last[1] + before[1])
        yield Fraction(*last)


@lru_cache(maxsize=1024)
def nearest_simple(value: float, tolerance: float) -> Fraction:
    """A simple rational within a relative tolerance. With none, the shortest decimal that gives the float."""
    exact = Fraction(repr(value))
    if not tolerance or not exact:
        return exact
    slack = abs(exact) * Fraction(tolerance)
    fraction = next(near for near in convergents(exact) if abs(near - exact) <= slack)
    decimal = next(near for digits in range(1, 19) if abs((near := rounded(exact, digits)) - exact) <= slack)
    return min(decimal, fraction, key=complexity)


def closed_forms(value: float, tolerance: float) -> Iterator[Term]:
    """Irrational constants such as `pi/4`, `1/e` and `log(2)` that the value may be."""
    size, e = abs(value), apply("e")
    if not 1e-4 < size < 1e4:
        return
    forms = (
        (size / math.pi, lambda r: times(r, PI)),
        (size / math.e, lambda r: times(r, e)),
        (size * math.e, lambda r: over(r, e)),
        (size**2, lambda r: apply("sqrt", r)),
        (size**3, lambda r: apply("pow", r, number(Fraction(1, 3)))),
        (math.log(size), lambda r: apply("exp", r)),
        (math.exp(min(size, 9)), lambda r: apply("log", r)),
        (size * math.log(2), lambda r: over(r, apply("log", number(2)))),
        (size - math.e, lambda r: plus(e, r)),
        (size + 1 / math.e, lambda r: plus(r, negated(over(number(1), e)))),
        *((size - math.sqrt(n) / 2, lambda r, n=n: plus(r, over(apply("sqrt", number(n)), number(2)))) for n in (5, 8)),
    )
    for rest, build in forms:
        rational = nearest_simple(rest, tolerance)
        if rational.denominator <= 24 and abs(rational.numerator) <= 200:
            form = build(number(rational))  # type: ignore[no-untyped-call]
            yield form if value > 0 else negated(form)
