"""Bounding a product of two sums of traces, such as a difference of squares, a factor at a time."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

import flint

from proofs_checks.kernel.core import compare, negative
from proofs_checks.kernel.polynomials import Monomial, Polynomial
from proofs_checks.search.reduction import polys
from proofs_checks.search.reduction.effort import PRODUCTS
from proofs_checks.search.reduction.products import Products
from proofs_checks.search.reduction.saturation import Saturation
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.steps import Proof
from symbolic.terms import Term, instantiate

_MOST_TERMS = 40
_HIGHEST_DEGREE = 8
_MOST_DIVISORS = 24


def by_factors(scope: Scope, formula: Term, splits: int) -> Proof | None:
    """For `abs(f*g) <= bound` or `f*g <= bound`. A monomial that divides the bound is tried for `f`."""
    poly, lemma = scope.normal.of(formula.args[0]), scope.effort.shelf.by_name.get("abs-of-product")
    bound = {m: c for m, c in poly.items() if c > 0 and not _has_trace({m: c})}
    smaller, scale = polys.difference(bound, poly), Fraction(1)
    if len(smaller) == 1 and polys.degree(lone := next(iter(smaller))) == 1 and polys.atoms(smaller)[0].op == "abs":
        smaller, scale = scope.normal.of(polys.atoms(smaller)[0].args[0]), Fraction(smaller[lone])
    for first, second in _halves(smaller) if lemma and bound and splits and scale > 0 else ():
        assert lemma
        if (share := _share(scope, first, bound)) is not None:
            rest: Polynomial = {polys.divided(m, share) or frozenset(): c / scale for m, c in bound.items()}
            parts: dict[str, Polynomial] = {"a": first, "b": second, "c": smaller, "p": {share: 1}, "q": rest}
            values = lemma.values({name: polys.term_of(it) for name, it in parts.items()})
            [condition] = lemma.conditions
            if proof := scope.attempt(instantiate(condition, values), splits):
                known = lemma.given(values, [proof]).parts()[-1]
                above = scope.normal.lemma("abs-at-least", a=polys.term_of(smaller))
                return Products(scope, [known, *filter(None, [above])]).proof(formula, PRODUCTS // 10)
    return None


def _has_trace(poly: Polynomial) -> bool:
    return any(part.op == "inner" for atom in polys.atoms(poly) for part in polys.opaque_parts(atom))


def _halves(poly: Polynomial) -> list[tuple[Polynomial, Polynomial]]:
    """If it has just two irreducible factors, each with a trace."""
    atoms = polys.atoms(poly)
    if not 1 < len(poly) <= _MOST_TERMS or not _has_trace(poly) or max(map(polys.degree, poly)) > _HIGHEST_DEGREE:
        return []
    rows = {tuple(dict(m).get(it, 0) for it in atoms): flint.fmpq(c.numerator, c.denominator) for m, c in poly.items()}
    try:
        content, found = flint.fmpq_mpoly_ctx.get(("x", len(atoms)), "lex").from_dict(rows).factor()
    except OverflowError:  # python-flint fails to sort factors that have large coefficients.
        return []
    factors: list[Polynomial] = [
        {
            frozenset((atom, int(k)) for atom, k in zip(atoms, row, strict=True) if k): Fraction(int(c.p), int(c.q))
            for row, c in factor.to_dict().items()
        }
        for factor, multiplicity in found
        for _ in range(multiplicity)
    ]
    if len(factors) != 2 or not all(map(_has_trace, factors)):
        return []
    c = Fraction(int(content.p), int(content.q))
    return [
        (first, polys.scaled(c, second))
        for first, second in sorted([factors, factors[::-1]], key=lambda it: len(it[0]))
    ]


def _share(scope: Scope, factor: Polynomial, bound: Polynomial) -> Monomial | None:
    """A divisor of the bound that the factor is quickly shown not to exceed in size."""
    term = polys.term_of(factor)
    saturation = Saturation(scope, compare(polys.term_of(bound), ">=", term), is_narrow=True)
    saturation.advance()
    products = Products(scope, [*scope.signs, *saturation.facts])
    shares = islice(_divisors(bound), _MOST_DIVISORS)
    both = (term, negative(term))

    def is_above(share: Monomial) -> bool:
        return all(products.proof(compare(polys.term_of({share: 1}), ">=", it), PRODUCTS // 10) for it in both)

    return next(filter(is_above, shares), None)


def _divisors(poly: Polynomial) -> Iterator[Monomial]:
    common = [(atom, min(dict(m).get(atom, 0) for m in poly)) for atom in polys.atoms(poly)]
    for powers in product(*(range(most + 1) for _, most in common)):
        yield frozenset((atom, k) for (atom, _), k in zip(common, powers, strict=True) if k)
