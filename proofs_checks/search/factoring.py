"""Factoring polynomials into brackets, and rationals into primes."""

from collections import Counter

import flint
from gmpy2 import iroot, mpq

from proofs_checks.search.algebra import Atom, AtomTable, Monomial, Poly, Rational, exponent_of, rational_gcd, times

MAX_FACTORED_TERMS = 600
MAX_FACTORED_DEGREE = 48


def factored(table: AtomTable, poly: Poly) -> Poly:
    """The same as a single term, whose brackets are irreducible where that was cheap to find out."""
    if len(poly) <= 1:
        return poly
    if poly not in table.factorisations:
        product, rest = poly.cleared
        for factor, multiplicity in _irreducible_factors(rest):
            content, factor = factor.cleared
            if len(factor) > 1:
                sign = 1 if factor.terms[max(factor.terms)] > 0 else -1
                factor = table.bracket(factor * sign).poly * sign
            product = product * (content * factor) ** multiplicity
        table.factorisations[poly] = product
    return table.factorisations[poly]


def _irreducible_factors(poly: Poly) -> list[tuple[Poly, int]]:
    if not 1 < len(poly) <= MAX_FACTORED_TERMS:
        return [(poly, 1)]
    units: dict[Atom, Rational] = {}
    for atom in poly.atoms:
        exponents = [e for monomial in poly.terms if (e := exponent_of(atom, monomial))]
        unit = rational_gcd([1, *exponents])
        if exponents == [unit] and atom.kind != "prime":  # Linear in it, with a monomial for coefficient.
            return [(poly, 1)]
        units[atom] = unit if max(exponents) <= unit * MAX_FACTORED_DEGREE / 2 else rational_gcd(exponents)
        if max(exponents) > units[atom] * MAX_FACTORED_DEGREE or min(exponents) < 0:
            return [(poly, 1)]
    ring = flint.fmpz_mpoly_ctx.get(("x", len(units)), "lex")
    rows = {tuple(int(exponent_of(a, m) / unit) for a, unit in units.items()): int(c) for m, c in poly}
    try:
        content, factors = ring.from_dict(rows).factor()
    except OverflowError:  # python-flint fails to sort factors that have large coefficients.
        return [(poly, 1)]

    def monomial(degrees: tuple[int, ...]) -> Monomial:
        return tuple((a, unit * int(n)) for (a, unit), n in zip(units.items(), degrees, strict=True) if n)

    found = [(Poly({monomial(row): mpq(int(c)) for row, c in f.to_dict().items()}), int(n)) for f, n in factors]
    return [(Poly.constant(int(content)), 1), *found]


def prime_powers(table: AtomTable, value: Rational) -> Monomial:
    """A positive rational as a monomial. A cofactor too large to split stands in for a prime."""
    exponents: Counter[int] = Counter()
    for whole, sign in ((int(value.numerator), 1), (int(value.denominator), -1)):
        integer = flint.fmpz(whole)
        for base, count in integer.factor() if whole < 1 << 64 else integer.factor(trial_limit=200):
            base = int(base)
            while (root := iroot(base, 2))[1]:
                base, count = int(root[0]), 2 * count
            exponents[base] += sign * int(count)
    monomial: Monomial = ()
    for base, count in sorted(exponents.items()):
        monomial = times(monomial, ((table.prime(base), count),))
    return monomial


def partial_fractions(poly: Poly) -> Poly:
    """Each numerator divided by the brackets under it, so that equal exponents have the same monomials."""
    for _ in range(200):
        for monomial, coefficient in poly:
            if (quotient := _divided(monomial)) is not None:
                poly = poly + (quotient - Poly.of(monomial)) * coefficient
                break
        else:
            break
    return poly


def _divided(monomial: Monomial) -> Poly | None:
    for atom, exponent in monomial:
        if atom.kind == "sum" and exponent <= -1 and len(bracket := atom.args[0]) > 1:
            leading = max(bracket.terms, key=lambda m: m[::-1])
            if all(a.kind != "prime" and exponent_of(a, monomial) >= e for a, e in leading):
                head = Poly.of(leading, bracket.terms[leading])
                return (Poly.of(monomial) * head**-1 * (atom.poly - bracket + head)).expanded
    return None
