"""What the kernel's `enclose` will make of a term on a box, foreseen in floats, which are many times faster."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, lru_cache

from proofs_checks.kernel.core import compare
from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search.steps import Step
from symbolic.terms import Term, number

Range = tuple[Fraction, Fraction]
Box = Mapping[Term, Range]
Rough = tuple[float, float, float]  # The ends, and a size such that each is off by less than `_ROUNDING` of it.

BITS = 96
_ROUNDING = 2.0**-46
_DOUBT = 2.0**-36  # An end this near to 0, beside the size, is left to the kernel's arithmetic.
_EXTREME = 1e140


def limits(x: Term, low: Fraction, high: Fraction) -> tuple[Term, Term]:
    return compare(x, ">=", number(low)), compare(number(high), ">=", x)


def enclosing(formula: Term, box: Box) -> Step:
    sides = [term for x, ends in box.items() if x in formula.variables for term in (x, *map(number, ends))]
    return Step("enclose", (), formula, number(BITS), *sides)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in a closed interval."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    whole = -(-low // 1)
    if whole <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest_between(1 / (high - whole + 1), 1 / (low - whole + 1))


class Ranges:
    """`ranges(term)` holds the kernel's interval for the term. It is None where the kernel would refuse."""

    def __init__(self, box: Box) -> None:
        self.box = box
        self._known: dict[Term, Rough] = {}

    def __call__(self, term: Term) -> Range | None:
        try:
            low, high, size = self._rough(term)
            if min(abs(low), abs(high)) > _DOUBT * size:
                return Fraction(low - _ROUNDING * size), Fraction(high + _ROUNDING * size)
        except ArithmeticError:
            pass
        return self.exactly(term)

    def is_positive(self, term: Term) -> bool:
        return (ends := self(term)) is not None and ends[0] > 0

    @cached_property
    def _enclosure(self) -> Enclosure:
        enclosure = Enclosure(BITS, self.box)
        enclosure.known |= {x: low for x, (low, high) in self.box.items() if low == high}
        return enclosure

    def exactly(self, term: Term) -> Range | None:
        try:
            value = self._enclosure.value(term)
        except Refusal:
            return None
        if isinstance(value, Fraction):
            return value, value
        if value.magnitude > 4000:
            return None
        low, high, shift = value.in_units(max(value.magnitude, -4000) - 60)
        unit = Fraction(2) ** shift
        return (low - 1 if low else 0) * unit, (high + 1 if high else 0) * unit

    def _rough(self, term: Term) -> Rough:
        found = self._known.get(term)
        if found is None:
            found = self._known[term] = self._computed(term)
        return found

    def _computed(self, term: Term) -> Rough:
        """Raises an `ArithmeticError` where floats cannot tell."""
        op = term.op
        if op == "num":
            return _numeral(term)
        if op == "var" and term in self.box:
            low, high = map(float, self.box[term])
            return _checked(low, high, max(-low, high), is_zero=not any(self.box[term]))
        if op == "pi":
            return math.pi, math.pi, math.pi
        if op not in ("add", "mul", "pow", "exp", "log", "sin", "cos"):
            raise ArithmeticError
        first, *others = [self._rough(arg) for arg in term.args]
        low, high, size = first
        if op == "add":
            for a, b, c in others:
                low, high, size = low + a, high + b, size + c
            return low, high, size
        if op == "mul":
            for factor in others:
                first = _product(first, factor)
            return first
        if op == "pow":
            return _power(first, term.args[1], others[0])
        return _exp(first) if op == "exp" else _log(first) if op == "log" else _sine(first, op == "cos")


def _checked(low: float, high: float, size: float, *, is_zero: bool = False) -> Rough:
    if not (is_zero or 1 / _EXTREME < size < _EXTREME):
        raise ArithmeticError
    return low, high, size


@lru_cache(maxsize=4096)
def _numeral(term: Term) -> Rough:
    value = float(term.value)
    return _checked(value, value, abs(value), is_zero=not term.value)


def _product(x: Rough, y: Rough) -> Rough:
    (a, b, s), (c, d, t) = x, y
    corners = a * c, a * d, b * c, b * d
    size = (max(-a, b) + _ROUNDING * s) * t + max(-c, d) * s
    return _checked(min(corners), max(corners), size, is_zero=not (s and t))


def _exp(x: Rough) -> Rough:
    high = math.exp(x[1])
    return _checked(math.exp(x[0]), high, high * (1 + x[2]))


def _log(x: Rough) -> Rough:
    if x[0] <= _DOUBT * x[2]:
        raise ArithmeticError
    low, high = math.log(x[0]), math.log(x[1])
    return low, high, x[2] / x[0] + max(-low, high)


def _power(base: Rough, exponent: Term, rough_exponent: Rough) -> Rough:
    if exponent.op != "num" or exponent.value.denominator > 1:
        return _exp(_product(rough_exponent, _log(base)))
    count = exponent.value.numerator
    if count < 0:
        low, high, size = base
        if (least := max(low, -high)) <= _DOUBT * size:
            raise ArithmeticError
        base = _checked(1 / high, 1 / low, size / least**2)
    result = (1.0, 1.0, 1.0)
    for digit in bin(abs(count))[2:]:  # By squaring, which is as loose as the kernel where the base changes sign.
        low, high, size = result
        unsigned = max(0.0, low, -high), max(-low, high), size
        result = _product(unsigned, unsigned)
        result = _product(result, base) if digit == "1" else result
    return result


def _sine(x: Rough, is_cosine: bool) -> Rough:
    low, high, size = x
    values = [*map(math.cos if is_cosine else math.sin, (low, high))]
    doubt = _DOUBT * (1 + size)
    first, last = (end / math.pi - 0.5 * (not is_cosine) for end in (low - doubt, high + doubt))  # Extremes are whole.
    values += [(-1.0) ** (k % 2) for k in range(math.ceil(first), min(math.floor(last), math.ceil(first) + 1) + 1)]
    return min(values), max(values), 1 + size
