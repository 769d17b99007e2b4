"""The value of a scalar term at one point, by mpmath at any precision. Rationals stay exact while they are small.

Rounding can make the value, and even its definedness, wrong: only the kernel's enclosures confirm either.
`numeric.matrices` adds vectors and matrices. `numeric.floats` and `numeric.wide` evaluate over many points at once.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cache, reduce
from typing import Any

from numeric.errors import TooLarge, Undefined
from symbolic.terms import Term

__all__ = ["Evaluation", "TooLarge", "Undefined", "evaluate"]

MOST_TERMS = 100_000
_EXACT_BITS = 1 << 14
_ARGUMENT_BITS = 1 << 12  # Reducing the argument of exp or sin takes as many bits of log 2 or pi as it has itself.

Value = Any  # A Fraction or an mpf.


def evaluate(term: Term, values: Mapping[Term, Term | Fraction | int] | None = None, bits: int = 113) -> Value:
    """A Fraction where the value is known exactly, else an mpf. Raises `Undefined` or `TooLarge`."""
    return Evaluation(values or {}, bits).value(term, ())


@cache
def _context(bits: int) -> Any:
    from mpmath import MPContext

    context = MPContext()  # A context of our own leaves the caller's global precision alone.
    context.prec = bits
    return context


def _size(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _exact_root(value: Fraction, degree: int) -> Fraction | None:
    from gmpy2 import iroot

    (top, top_exact), (bottom, bottom_exact) = iroot(value.numerator, degree), iroot(value.denominator, degree)
    return Fraction(int(top), int(bottom)) if top_exact and bottom_exact else None


class Evaluation:
    def __init__(self, values: Mapping[Term, Term | Fraction | int], bits: int) -> None:
        self.values = values
        self.mp = _context(bits)
        self.known: dict[tuple[Term, tuple[int, ...]], Value] = {}
        self.terms_left = MOST_TERMS

    def value(self, term: Term, indices: tuple[int, ...]) -> Value:
        key = (term, indices[: term.loose])
        if key not in self.known:
            self.known[key] = self.compute(term, indices)
        return self.known[key]

    def compute(self, term: Term, indices: tuple[int, ...]) -> Value:
        match term.op:
            case "num":
                return term.value
            case "index":
                return Fraction(indices[term.value])
            case "var":
                if term not in self.values:
                    raise ValueError(f"no value was given for {term.value.name}")
                given = self.values[term]
                return self.value(given, ()) if isinstance(given, Term) else Fraction(given)
            case "e" | "pi":
                return +getattr(self.mp, term.op)
            case "sum":
                return self.sum(term, indices)
        return self.operate(term, [self.value(arg, indices) for arg in term.args])

    def operate(self, term: Term, args: list[Value]) -> Value:
        x = args[0]
        match term.op:
            case "let":
                return x
            case "neg":
                return -x
            case "abs":
                return abs(x)
            case "add":
                return reduce(self.add, args)
            case "mul":
                return reduce(self.multiply, args)
            case "div":
                if args[1] == 0:
                    raise Undefined(term, "division by zero")
                return self.multiply(x, 1 / args[1])
            case "min" | "max":
                return (min if term.op == "min" else max)(args, key=self.real)
            case "pow":
                return self.power(term, x, args[1])
            case "sqrt":
                if x < 0:
                    raise Undefined(term, "the square root of a negative number")
                return self.power(term, x, Fraction(1, 2))
            case "log" | "log2":
                return self.logarithm(term, x)
            case "floor" | "ceil":
                if isinstance(x, Fraction):
                    return Fraction(getattr(math, term.op)(x))
                rounded = getattr(self.mp, term.op)(x)
                return Fraction(int(rounded)) if self.mp.mag(rounded) < self.mp.prec else rounded
            case "factorial" | "binomial":
                return self.counting(term, args)
            case "exp" | "sin" | "cos" | "tan" | "sinh" | "cosh" | "tanh":
                if x == 0:
                    return Fraction(term.op in ("exp", "cos", "cosh"))
                return getattr(self.mp, term.op)(self.bounded(term, self.real(x)))
        raise ValueError(f"`{term.op}` is not a scalar operation")

    def real(self, x: Value) -> Value:
        return self.mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x

    def bounded(self, term: Term, argument: Value) -> Value:
        if self.mp.mag(argument) > _ARGUMENT_BITS:
            raise TooLarge(term, f"it needs an exponent or argument beyond 2^{_ARGUMENT_BITS}")
        return argument

    def add(self, x: Value, y: Value) -> Value:
        if isinstance(x, Fraction) and isinstance(y, Fraction) and _size(x) + _size(y) <= _EXACT_BITS:
            return x + y
        return self.real(x) + self.real(y)

    def multiply(self, x: Value, y: Value) -> Value:
        if isinstance(x, Fraction) and isinstance(y, Fraction) and _size(x) + _size(y) <= _EXACT_BITS:
            return x * y
        return self.real(x) * self.real(y)

    def is_whole(self, x: Value) -> bool:
        return bool(x.denominator == 1 if isinstance(x, Fraction) else self.mp.isint(x))

    def power(self, term: Term, base: Value, exponent: Value) -> Value:
        if base == 0:
            if exponent < 0:
                raise Undefined(term, "zero to a negative power")
            return Fraction(exponent == 0)
        if base < 0:
            if not self.is_whole(exponent):
                raise Undefined(term, "a negative number to a power that is not an integer")
            size = self.power(term, -base, exponent)
            return size if self.is_whole(exponent / 2) else -size
        if isinstance(base, Fraction) and base == 1:
            return base
        if isinstance(base, Fraction) and isinstance(exponent, Fraction) and _size(base) * _size(exponent) < 1 << 20:
            small = _size(base) * abs(exponent) <= _EXACT_BITS and exponent.denominator <= _EXACT_BITS
            root = _exact_root(base, exponent.denominator) if small else None
            if root is not None:
                return root**exponent.numerator
        return self.mp.exp(self.bounded(term, self.real(exponent) * self.natural_log(base)))

    def natural_log(self, x: Value) -> Value:
        if isinstance(x, Fraction) and abs(x - 1) < Fraction(1, 2):
            return self.mp.log1p(self.real(x - 1))
        return self.mp.log(self.real(x))

    def logarithm(self, term: Term, x: Value) -> Value:
        if x <= 0:
            raise Undefined(term, "the logarithm of a number that is not positive")
        if isinstance(x, Fraction) and (
            x == 1 or (term.op == "log2" and (x.numerator * x.denominator).bit_count() == 1)
        ):
            return Fraction(x.numerator.bit_length() - x.denominator.bit_length())
        return self.natural_log(x) / (self.mp.ln2 if term.op == "log2" else 1)

    def counting(self, term: Term, args: list[Value]) -> Value:
        if not all(self.is_whole(x) and x >= 0 for x in args):
            raise Undefined(term, f"`{term.op}` takes integers from 0")
        for x in args:
            self.bounded(term, self.real(x))
        n, k = int(args[0]), int(args[-1])
        if term.op == "factorial":
            return Fraction(math.factorial(n)) if n * n.bit_length() <= _EXACT_BITS else self.mp.factorial(n)
        if k > n or min(k, n - k) * n.bit_length() <= _EXACT_BITS:
            return Fraction(math.comb(n, k))
        return self.mp.binomial(n, k)

    def sum(self, term: Term, indices: tuple[int, ...]) -> Value:
        summands = (self.value(term.args[0], (index, *indices)) for index in self.places(term, indices))
        return reduce(self.add, summands, Fraction(0))

    def places(self, term: Term, indices: tuple[int, ...]) -> range:
        low, high = (self.value(end, indices) for end in term.args[1:])
        if not (self.is_whole(low) and self.is_whole(high)):
            raise Undefined(term, "the ends of a sum must be integers")
        for end in (low, high):
            self.bounded(term, self.real(end))
        self.terms_left -= max(0, int(high) - int(low) + 1)
        if self.terms_left < 0:
            raise TooLarge(term, f"sums are limited to {MOST_TERMS:,} terms")
        return range(int(low), int(high) + 1)
