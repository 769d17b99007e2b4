"""Arithmetic on the kernel's own polynomials, and the way back to terms."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce

from proofs_checks.kernel.core import ONE
from proofs_checks.kernel.polynomials import UNIT, Monomial, Polynomial, Word, rank
from proofs_checks.search.algebra import joined
from proofs_checks.search.linear import Column, nonnegative_solution
from symbolic.terms import Term, apply, number, subterms

Number = int | Fraction
_NIL = Fraction(0)

# What gives a number, and is beyond the scalar prover.
OPAQUE = frozenset(("inner", "fro", "op", "sv", "eig", "det", "l1", "linf", "kl", "entry", "call", "E", "drawn", "if"))


def constant(c: Number) -> Polynomial:
    return {UNIT: c} if c else {}


def monomial_of(atom: Term, exponent: int = 1) -> Monomial:
    return frozenset([(atom, exponent)])


def single(atom: Term) -> Polynomial:
    return {monomial_of(atom): 1}


def degree(monomial: Monomial) -> int:
    return sum(exponent for _, exponent in monomial)


def total(polys: Iterable[Polynomial]) -> Polynomial:
    result: Polynomial = {}
    for poly in polys:
        for monomial, c in poly.items():
            result[monomial] = result.get(monomial, 0) + c
    return {monomial: c for monomial, c in result.items() if c}


def scaled(c: Number, poly: Polynomial) -> Polynomial:
    return {monomial: c * d for monomial, d in poly.items()} if c else {}


def difference(left: Polynomial, right: Polynomial) -> Polynomial:
    return total([left, scaled(-1, right)])


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    return total({merged(first, second): a * b for second, b in right.items()} for first, a in left.items())


def product(polys: Iterable[Polynomial]) -> Polynomial:
    return reduce(times, polys, constant(1))


def merged(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    return frozenset(powers.items())


def divided(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    if divisor <= monomial:
        return monomial - divisor
    powers = dict(monomial)
    for atom, power in divisor:
        if powers.get(atom, 0) < power:
            return None
        powers[atom] -= power
    return frozenset(pair for pair in powers.items() if pair[1])


def without(monomial: Monomial, *taken: Term) -> Monomial:
    """With one factor fewer for each of these atoms."""
    return frozenset((atom, left) for atom, power in monomial if (left := power - taken.count(atom)) > 0)


def weights_for(columns: Sequence[Column], target: Column) -> list[Fraction] | None:
    """Weights that are not negative, with which the columns add up to the target."""
    weights = nonnegative_solution(columns, target)
    return None if weights is None else [Fraction(int(c.numerator), int(c.denominator)) if c else _NIL for c in weights]


def value_of(poly: Polynomial) -> Number | None:
    return poly.get(UNIT, 0) if poly.keys() <= {UNIT} else None


@lru_cache(maxsize=1 << 15)
def factors(monomial: Monomial) -> list[tuple[Term, int]]:
    """In an order that is the same in every run, as that of a set is not."""
    return sorted(monomial, key=lambda pair: rank(pair[0]))


def atoms(poly: Polynomial) -> list[Term]:
    return list(dict.fromkeys(atom for monomial in poly for atom, _ in factors(monomial)))


def ordered(poly: Polynomial) -> list[tuple[Monomial, Number]]:
    """The constant comes last."""
    return sorted(poly.items(), key=lambda it: (not it[0], [(rank(atom), power) for atom, power in factors(it[0])]))


def term_of(poly: Polynomial) -> Term:
    """Equal polynomials give the same term."""

    def summand(monomial: Monomial, c: Number) -> Term:
        powers = [atom if power == 1 else apply("pow", atom, number(power)) for atom, power in factors(monomial)]
        return joined("mul", [number(c)] * (c != 1) + powers)

    return joined("add", [summand(*it) for it in ordered(poly)])


def product_of(word: Word, size_if_empty: Term = ONE) -> Term:
    return reduce(lambda a, b: apply("times", a, b), word) if word else apply("identity", size_if_empty)


@lru_cache(maxsize=1 << 14)
def is_scalar(term: Term) -> bool:
    """Whether the scalar prover can take the term or formula as it is."""
    is_plain = term.op not in OPAQUE and term.op not in ("for", "implies", "not", "integrable")
    return is_plain and (term.value.sort != "bool" if term.op == "var" else all(map(is_scalar, term.args)))


@lru_cache(maxsize=1 << 14)
def opaque_parts(term: Term) -> tuple[Term, ...]:
    """The largest subterms that stand between it and the scalar prover."""
    if is_scalar(term):
        return ()
    if term.op in OPAQUE or term.op == "sum":
        return (term,)
    return tuple(dict.fromkeys(part for arg in term.args for part in opaque_parts(arg)))


@lru_cache(maxsize=1 << 14)
def weight(term: Term) -> int:
    """Its size as a tree, not counting transposes and scalar factors."""
    if term.op in ("transpose", "scale"):
        return weight(term.args[-1])
    return 1 if term.op in ("var", "identity") else 1 + sum(map(weight, term.args))


def closed_subterms(*roots: Term) -> list[Term]:
    return [term for term in subterms(*roots) if not term.loose]
