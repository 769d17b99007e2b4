"""The value of a term: exactly while it is a rational of modest size, and otherwise as an interval."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import partial, reduce

from proofs_checks.kernel import intervals
from proofs_checks.kernel.intervals import Interval
from proofs_checks.kernel.refusal import Refusal, require
from proofs_checks.kernel.work import arithmetic, size, spend
from symbolic.terms import BINDERS, Term

MAX_BITS = 1 << 16
MAX_EXACT_BITS = 1 << 17
EXACT_BITS_IN_SUMS = 1 << 12  # Or twice the precision, if that is more.
MAX_SUMMANDS = 50_000  # Over all the sums of one term.
MAX_FACTORIAL = 50_000

Value = Fraction | Interval


def whole(value: Value, least: float = -math.inf) -> int:
    if not isinstance(value, Fraction) or value.denominator != 1 or value < least:
        raise Refusal("the end of a sum, or an argument of factorial or binomial, may not be an integer in range")
    return value.numerator


class Enclosure:
    """Evaluates core terms, given intervals for some of their subterms. It refuses whatever may be undefined."""

    def __init__(self, bits: int, box: Mapping[Term, tuple[Fraction, Fraction]]) -> None:
        require(8 <= bits <= MAX_BITS, f"precision must be from 8 to {MAX_BITS:,} bits")
        self.bits = bits
        self.summands = 0
        self.known: dict[Term, Value] = {
            term: intervals.hull(self.interval(low), self.interval(high), bits) for term, (low, high) in box.items()
        }

    def interval(self, value: Value) -> Interval:
        return value if isinstance(value, Interval) else intervals.around(value, self.bits)

    def value(self, term: Term, indices: tuple[int, ...] = (), local: dict[Term, Value] | None = None) -> Value:
        """`indices` are the values of the enclosing sums' indices, nearest first, and `local` what is known there."""
        known = local if term.loose and local is not None else self.known
        if term not in known:
            spend((1 + len(term.args)) * (2 + self.bits // 2048))
            if term.op == "sum":
                known[term] = self._sum(term, indices, local)
            elif term.op == "index":
                known[term] = Fraction(indices[term.value])
            else:
                require(term.op not in BINDERS, f"`{term.op}` cannot be evaluated")
                known[term] = self._apply(term, [self.value(arg, indices, local) for arg in term.args])
        return known[term]

    def _sum(self, term: Term, indices: tuple[int, ...], local: dict[Term, Value] | None) -> Value:
        low, high = (whole(self.value(end, indices, local)) for end in term.args[1:])
        count = max(0, high - low + 1)
        self.summands += count
        require(self.summands <= MAX_SUMMANDS, f"the sums have more than {MAX_SUMMANDS:,} terms")
        spend(count * arithmetic(size(high), 0))
        summands = (self.value(term.args[0], (index, *indices), {}) for index in range(low, high + 1))
        nothing: Value = Fraction(0)
        return reduce(partial(self._arithmetic, term), summands, nothing)

    def _exact_bits(self, term: Term) -> int:
        """How large its value may be and stay exact. A sum would pay for large fractions at every index."""
        return max(EXACT_BITS_IN_SUMS, 2 * self.bits) if term.loose or term.op == "sum" else MAX_EXACT_BITS

    def _arithmetic(self, term: Term, x: Value, y: Value) -> Value:
        """One step of a `mul`, an `add` or a `sum`."""
        if isinstance(x, Fraction) and isinstance(y, Fraction) and size(x) + size(y) <= self._exact_bits(term):
            spend(arithmetic(size(x), size(y)))
            return x * y if term.op == "mul" else x + y
        operation = intervals.multiply if term.op == "mul" else intervals.add
        return operation(self.interval(x), self.interval(y), self.bits)

    def _power(self, base: Value, exponent: Value, exact_bits: int) -> Value:
        x, y, bits = self.interval(base), self.interval(exponent), self.bits
        if base == 1 or (x.low == x.high == 0 and y.low > 0):
            return Fraction(base == 1)
        if not isinstance(exponent, Fraction) or exponent.denominator > 2:
            return intervals.exp(intervals.multiply(y, intervals.log(x, bits), bits), bits)
        if exponent.denominator == 2:
            x = intervals.square_root(x, bits)
        elif isinstance(base, Fraction) and base and (length := size(base) * abs(exponent.numerator)) <= exact_bits:
            spend(arithmetic(length, length // 16))
            return base**exponent.numerator
        return intervals.whole_power(x, exponent.numerator, bits)

    def _apply(self, term: Term, args: list[Value]) -> Value:
        bits = self.bits
        match term.op, args:
            case "num", []:
                return Fraction(term.value)
            case "pi", []:
                return intervals.pi(bits)
            case "add" | "mul", _:
                return reduce(partial(self._arithmetic, term), args)
            case "pow", [base, exponent]:
                return self._power(base, exponent, self._exact_bits(term))
            case "exp" | "log", [x]:
                return (intervals.exp if term.op == "exp" else intervals.log)(self.interval(x), bits)
            case "sin" | "cos", [x]:
                return intervals.sine(self.interval(x), int(term.op == "cos"), bits)
            case "abs", [x]:
                return abs(x) if isinstance(x, Fraction) else intervals.absolute(x)
            case "min" | "max", [x, y]:
                choose = min if term.op == "min" else max
                a, b = intervals.aligned(self.interval(x), self.interval(y), bits)
                if isinstance(x, Fraction) and isinstance(y, Fraction):
                    spend(arithmetic(size(x), size(y)))
                    return choose(x, y)
                if a.high <= b.low or b.high <= a.low:
                    return x if (a.high <= b.low) == (term.op == "min") else y
                return Interval(choose(a.low, b.low), choose(a.high, b.high), a.shift)
            case "floor" | "ceil", [Fraction() as x]:
                spend(arithmetic(size(x.numerator), size(x.denominator)))
                return Fraction(math.floor(x) if term.op == "floor" else math.ceil(x))
            case "floor" | "ceil", [Interval(low, high, shift) as x]:
                if shift >= 0:  # The ends are integers, so rounding stays between them.
                    return x
                low, high = (end >> -shift if term.op == "floor" else -(-end >> -shift) for end in (low, high))
                return Fraction(low) if low == high else Interval(low, high, 0)
            case "factorial" | "binomial", _:
                counts = [whole(arg, least=0) for arg in args]
                length = counts[-1] * counts[0].bit_length()
                too_large = counts[-1] > MAX_FACTORIAL or length > 8 * MAX_EXACT_BITS
                require(not too_large, f"the arguments of {term.op} are too large: the limit is {MAX_FACTORIAL:,}")
                spend(arithmetic(length, length // 8))
                return Fraction(math.factorial(*counts) if term.op == "factorial" else math.comb(*counts))
        name = term.value.name if term.op == "var" else term.op  # Written out, a term may be exponentially long.
        raise Refusal(f"no interval is given for {name[:40]!a}")
