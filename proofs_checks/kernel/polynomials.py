"""Polynomials over the rationals in syntactic atoms. Nothing here cancels, factors or asks for a sign."""

from fractions import Fraction
from functools import lru_cache

from proofs_checks.kernel.core import is_natural
from proofs_checks.kernel.refusal import require
from symbolic.terms import Term

MAX_PRODUCT = 1_000_000  # Pairs of monomials in one multiplication.
MAX_COEFFICIENT_BITS = 1 << 18
MAX_DEGREE, MAX_DEGREE_OF_SUM = 10_000, 64  # A higher power is an atom.

Monomial = frozenset[tuple[Term, int]]
Polynomial = dict[Monomial, int | Fraction]
UNIT: Monomial = frozenset()


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    require(len(left) * len(right) <= MAX_PRODUCT, f"a product has more than {MAX_PRODUCT:,} terms")
    bits = sum(max((c.numerator.bit_length() + c.denominator.bit_length() for c in p.values()), default=0) for p in (left, right))
    require(bits <= MAX_COEFFICIENT_BITS, f"a coefficient has more than {MAX_COEFFICIENT_BITS:,} bits")
    total: Polynomial = {}
    for first, a in left.items():
        for second, b in right.items():
            powers = dict(first)
            for atom, power in second:
                powers[atom] = powers.get(atom, 0) + power
            monomial = frozenset(powers.items())
            total[monomial] = total[monomial] + a * b if monomial in total else a * b
    return {monomial: c for monomial, c in total.items() if c}


def _power(base: Polynomial, exponent: int) -> Polynomial:
    if exponent <= 1:
        return base if exponent else {UNIT: 1}
    half = _power(base, exponent // 2)
    return times(times(half, half), base) if exponent % 2 else times(half, half)


@lru_cache(maxsize=1 << 14)
def polynomial(term: Term) -> Polynomial:
    """The term multiplied out. Results are shared: do not change them."""
    total: Polynomial = {}
    match term.op:
        case "num":
            return {UNIT: term.value.numerator if term.value.denominator == 1 else term.value} if term.value else {}
        case "add":
            for arg in term.args:
                for monomial, c in polynomial(arg).items():
                    total[monomial] = total[monomial] + c if monomial in total else c
            return {monomial: c for monomial, c in total.items() if c}
        case "mul":
            for place, arg in enumerate(term.args):
                total = times(total, polynomial(arg)) if place else polynomial(arg)
            return total
        case "pow" if is_natural(term.args[1]):
            base, exponent = polynomial(term.args[0]), int(term.args[1].value)
            if exponent <= (MAX_DEGREE_OF_SUM if len(base) > 1 else MAX_DEGREE):
                return _power(base, exponent)
    return {frozenset([(term, 1)]): 1}


def constant_value(term: Term) -> int | Fraction | None:
    """The number that the term multiplies out to, if it does."""
    expanded = polynomial(term)
    return expanded.get(UNIT, 0) if expanded.keys() <= {UNIT} else None
