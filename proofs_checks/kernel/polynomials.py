"""Polynomials over the rationals in syntactic atoms. Nothing here cancels, factors or asks for a sign."""

from fractions import Fraction

from proofs_checks.kernel.core import is_natural
from proofs_checks.kernel.refusal import require
from proofs_checks.kernel.work import arithmetic, remembered, size, spend
from symbolic.terms import Term

MAX_PRODUCT = 1_000_000  # Pairs of monomials in one multiplication.
MAX_COEFFICIENT_BITS = 1 << 18
MAX_DEGREE, MAX_DEGREE_OF_SUM = 10_000, 64  # A higher power is an atom.

Monomial = frozenset[tuple[Term, int]]
Polynomial = dict[Monomial, int | Fraction]
UNIT: Monomial = frozenset()


def _include(total: Polynomial, monomial: Monomial, c: int | Fraction) -> None:
    if monomial in total:
        spend(arithmetic(size(total[monomial]), size(c)) + len(monomial) // 16)
        c += total[monomial]
    total[monomial] = c


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    require(len(left) * len(right) <= MAX_PRODUCT, f"a product has more than {MAX_PRODUCT:,} terms")
    bits = [max(map(size, factor.values()), default=0) for factor in (left, right)]
    require(sum(bits) <= MAX_COEFFICIENT_BITS, f"a coefficient has more than {MAX_COEFFICIENT_BITS:,} bits")
    atoms = max(map(len, left), default=0) + max(map(len, right), default=0)
    spend((1 + len(left)) * (1 + len(right)) * (1 + atoms // 4 + arithmetic(*bits)))
    total: Polynomial = {}
    for first, a in left.items():
        for second, b in right.items():
            powers = dict(first)
            for atom, power in second:
                powers[atom] = powers.get(atom, 0) + power
            monomial = frozenset(powers.items())
            _include(total, monomial, a * b)
    return {monomial: c for monomial, c in total.items() if c}


def _power(base: Polynomial, exponent: int) -> Polynomial:
    if exponent <= 1:
        return base if exponent else {UNIT: 1}
    half = _power(base, exponent // 2)
    return times(times(half, half), base) if exponent % 2 else times(half, half)


@remembered
def polynomial(term: Term) -> Polynomial:
    """The term multiplied out. Results are shared: do not change them."""
    spend(1 + len(term.args))
    total: Polynomial = {}
    match term.op:
        case "num":
            return {UNIT: term.value.numerator if term.value.denominator == 1 else term.value} if term.value else {}
        case "add":
            for arg in term.args:
                summand = polynomial(arg)
                spend(len(summand))
                for monomial, c in summand.items():
                    _include(total, monomial, c)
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
