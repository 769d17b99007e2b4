"""Terms at one exact point, in Arb's ball arithmetic: it knows when a sign is lost to rounding, where mpmath cannot."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

from flint import arb, ctx, fmpq

from numeric.errors import TooLarge, Undefined
from symbolic.terms import Term

Ball = Any  # An fmpq where the value is known exactly, else an arb.

MOST_TERMS = 20_000
_EXACT_BITS = 1 << 17
_EXACT_BITS_IN_SUMS = 1 << 11
_LARGEST_ARGUMENT = arb(2) ** 4000
_ZERO, _ONE = fmpq(0), fmpq(1)


class Blurred(ArithmeticError):
    """More precision is needed."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    before, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = before


def as_fraction(value: Ball) -> Fraction | None:
    """The value, or the middle of its ball; None if that would take too many digits."""
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    if not value.is_finite():
        return None
    mantissa, exponent = map(int, value.mid().man_exp())
    return mantissa * Fraction(2) ** exponent if abs(exponent) <= _EXACT_BITS else None


class Balls:
    """Use it inside `precision`. With `trust_ties`, a narrow ball around 0 or an integer is taken to be that number."""

    def __init__(self, values: Mapping[Term, Fraction | Term], *, trust_ties: bool = False) -> None:
        self.values = values
        self.trust_ties = trust_ties
        self.ties = 0  # How often one was trusted.
        self.operations = 0
        self.summands = 0
        self.largest_count = 0  # Of the factorials, and the lower arguments of binomials.
        self.known: dict[Term, Ball] = {}
        self.indices: tuple[int, ...] = ()
        self.known_at_index: dict[Term, Ball] = {}

    def __call__(self, term: Term) -> Ball:
        known = self.known_at_index if term.loose else self.known
        value = known.get(term)
        if value is None:
            self.operations += 1
            value = known[term] = self._compute(term)
        return value

    def sign(self, value: Ball) -> int:
        if value > 0:
            return 1
        if value < 0:
            return -1
        if value == 0:
            return 0
        if not (self.trust_ties and value.rad() < arb(2) ** (-ctx.prec // 2)):
            raise Blurred
        self.ties += 1
        return 0

    def _compute(self, term: Term) -> Ball:
        op = term.op
        if op == "num":
            return fmpq(term.value.numerator, term.value.denominator)
        if op == "var":
            given = self.values[term]
            return self(given) if isinstance(given, Term) else fmpq(given.numerator, given.denominator)
        if op == "index":
            return fmpq(self.indices[term.value])
        if op == "sum":
            return self._sum(term)
        args = [self(arg) for arg in term.args]
        value = _TOTAL[op](*args) if op in _TOTAL else self._partial(term, *args)
        return arb(value) if isinstance(value, fmpq) and value.height_bits() > _EXACT_BITS else value

    def _partial(self, term: Term, x: Ball, y: Ball = None) -> Ball:
        match term.op:
            case "div":
                if self.sign(y) == 0:
                    raise Undefined(term, "division by zero")
                return x / y
            case "pow":
                return self._power(term, x, y)
            case "sqrt":
                if self.sign(x) < 0:
                    raise Undefined(term, "the square root of a negative number")
                return self._power(term, x, fmpq(1, 2))
            case "log" | "log2":
                if self.sign(x) <= 0:
                    raise Undefined(term, "the logarithm of a number that is not positive")
                if isinstance(x, fmpq) and (x == 1 or (term.op == "log2" and int(x.p * x.q).bit_count() == 1)):
                    return fmpq(x.p.bit_length() - x.q.bit_length())
                return _log(x) if term.op == "log" else _log(x) / arb.const_log2()
            case "floor":
                return self._floor(x)
            case "ceil":
                return -self._floor(-x)
            case "factorial" | "binomial":
                return self._counting(term, x, y)
        if x == 0:
            return _ONE if term.op in ("exp", "cos", "cosh") else _ZERO
        if term.op == "tan" and self.sign(_modest(term, x).cos()) == 0:
            raise Undefined(term, "the tangent of an odd multiple of pi/2")
        return getattr(_modest(term, x), term.op)()

    def _floor(self, x: Ball) -> Ball:
        if isinstance(x, fmpq):
            return fmpq(x.floor())
        if not x.rad() < 0.125 or not abs(x) < arb(2) ** _EXACT_BITS:
            return x + arb(-0.5, 0.5)
        nearest = fmpq(round(as_fraction(x) or 0))
        return nearest - 1 if self.sign(x - nearest) < 0 else nearest

    def _integer(self, term: Term, x: Ball, need: str) -> int:
        below = self._floor(x)
        if not isinstance(below, fmpq):
            raise Blurred
        if self.sign(x - below):
            raise Undefined(term, need)
        return int(below.p)

    def _power(self, term: Term, base: Ball, exponent: Ball) -> Ball:
        if isinstance(exponent, fmpq) and exponent.q == 1 and 0 <= exponent <= 8 and isinstance(base, arb):
            return reduce(mul, [base] * int(exponent.p), _ONE)
        sign = self.sign(base)
        if sign == 0:
            if self.sign(exponent) < 0:
                raise Undefined(term, "zero to a negative power")
            return _ZERO if self.sign(exponent) else _ONE
        if sign < 0:
            whole = self._integer(term, exponent, "a negative number to a power that is not an integer")
            return self._power(term, -base, fmpq(whole)) * (-1 if whole % 2 else 1)
        if base == 1:
            return _ONE
        limit = _EXACT_BITS_IN_SUMS if self.indices else _EXACT_BITS
        if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= 64:
            degree = int(exponent.q)
            if base.height_bits() * abs(exponent) <= limit:  # Past a limit, FLINT would abort the process.
                root = base if degree == 1 else fmpq(base.p.root(degree), base.q.root(degree))
                if degree == 1 or root**degree == base:
                    return root ** int(exponent.p)
        return arb(base).sqrt() if exponent == fmpq(1, 2) else _modest(term, _log(base) * exponent).exp()

    def _counting(self, term: Term, x: Ball, y: Ball) -> Ball:
        need = f"`{term.op}` takes integers from 0"
        n, k = (self._integer(term, arg, need) for arg in (x, x if y is None else y))
        if n < 0 or k < 0:
            raise Undefined(term, need)
        self.largest_count = max(self.largest_count, k)
        if y is None:
            return fmpq(math.factorial(n)) if n <= 1000 else _modest(term, fmpq(n + 1)).gamma()
        if k > n or min(k, n - k) * n.bit_length() <= 20_000:
            return fmpq(math.comb(n, k))
        return (_modest(term, fmpq(n + 1)).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()).exp()

    def _sum(self, term: Term) -> Ball:
        low, high = (self._integer(term, self(end), "the ends of a sum must be integers") for end in term.args[1:])
        self.summands += max(0, high - low + 1)
        if self.summands > 2 * MOST_TERMS or high - low >= MOST_TERMS:
            raise TooLarge(term, f"sums are limited to {MOST_TERMS:,} terms")
        outer, total = (self.indices, self.known_at_index), _ZERO
        try:
            for index in range(low, high + 1):
                self.indices, self.known_at_index = (index, *outer[0]), {}
                total += self(term.args[0])
                if isinstance(total, fmpq) and total.height_bits() > _EXACT_BITS_IN_SUMS:
                    total = arb(total)
        finally:
            self.indices, self.known_at_index = outer
        return total


def _log(x: Ball) -> Ball:
    return arb(x - 1).log1p() if isinstance(x, fmpq) and x > fmpq(1, 2) else arb(x).log()


def _modest(term: Term, x: Ball) -> Ball:
    if abs(arb(x)) > _LARGEST_ARGUMENT:
        raise TooLarge(term, "it needs an exponent or argument beyond 2^4000")
    return arb(x)


def _greater(x: Ball, y: Ball) -> Ball:
    gap = x - y
    return x if gap >= 0 else y if gap <= 0 else arb(x).union(arb(y))


_TOTAL: dict[str, Callable[..., Ball]] = {
    "e": arb.const_e,
    "pi": arb.pi,
    "let": lambda x: x,
    "neg": lambda x: -x,
    "abs": abs,
    "add": lambda *args: reduce(add, args),
    "mul": lambda *args: _ZERO if any(x == 0 for x in args) else reduce(mul, args),
    "max": lambda *args: reduce(_greater, args),
    "min": lambda *args: -reduce(_greater, (-x for x in args)),
}
