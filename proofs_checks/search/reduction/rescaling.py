"""Changes to a goal that linear programming cannot make: clearing denominators, squaring, and multiplying."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import starmap
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import FALSE, MINUS_ONE, ONE
from proofs_checks.kernel.polynomials import Monomial, Polynomial
from proofs_checks.search.reduction import logic, polys
from proofs_checks.search.reduction.effort import PRODUCTS
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.reduction.products import Products
from proofs_checks.search.steps import Proof, Step, assumed, once
from symbolic.terms import Term, apply, instantiate

if TYPE_CHECKING:
    pass

_MOST_TERMS = 16
_MOST_FACTORS = 4

Prover = Callable[[Term], Proof | None]


def attempts(products: Products, formula: Term, most: int, factors: int = _MOST_FACTORS) -> Iterator[Proof | None]:
    """With no denominators, with both sides squared, and times each of so many atoms."""
    scope = products.scope
    poly = scope.normal.of(formula.args[0])
    if formula.op == ">" and poly:
        yield _by_denial(products, formula, most)
    if formula.op != ">=" or not 1 < len(poly) <= _MOST_TERMS:
        return
    yield _by_clearing(
        products,
        formula,
        most,
        lambda cleared: (
            products.proof(cleared, 2 * most) or squared(products, cleared, partial(products.proof, most=most))
        ),
    )
    yield squared(products, formula, partial(products.proof, most=most))
    yield _squared_after_hypothesis(products, formula, most)
    signed = [atom for atom in polys.atoms(poly) if atom in products.signs]
    for atom in sorted(signed, key=polys.is_scalar)[:factors]:
        yield _by_factor(products, formula, atom, most)


def _by_denial(products: Products, formula: Term, most: int) -> Proof | None:
    """As a fact, the goal's denial can be multiplied by atoms that may be 0."""
    denial = Known.assumed(logic.opposite(formula))
    absurdity = Products(products.scope, [*products.given, denial]).proof(FALSE, most)
    return absurdity and once(lambda: logic.by_cases(formula, assumed(formula), Step("absurd", [absurdity()], formula)))


def _by_clearing(products: Products, formula: Term, most: int, prove: Prover) -> Proof | None:
    scope = products.scope
    poly = scope.normal.of(formula.args[0])
    pairs = [pair for monomial in poly for pair in polys.factors(monomial) if _is_reciprocal(pair[0])]
    powers = dict(sorted(pairs, key=lambda pair: pair[1]))
    below = [atom.args[0] for atom, power in powers.items() for _ in range(power)]
    positive = below and Products.proof(products, apply(">", apply("mul", *below)), most // 4)
    if not positive:
        return None

    def times_below(monomial: Monomial, c: polys.Number) -> Polynomial:
        own = dict(monomial)
        left = (scope.normal.of(it.args[0]) for it, power in powers.items() for _ in range(power - own.get(it, 0)))
        return polys.product([{frozenset(pair for pair in monomial if pair[0] not in powers): c}, *left])

    cleared = apply(">=", polys.term_of(polys.total(starmap(times_below, poly.items()))))
    if (proof := prove(cleared)) is None:
        return None
    equations = [
        known
        for known in products.given
        if known.formula.op == "=" and not powers.keys().isdisjoint(polys.atoms(scope.poly(known)))
    ]
    multiplied = Products(scope, [*equations, Known(cleared, proof)]).proof(
        apply(">=", apply("mul", formula.args[0], *below)), most
    )
    return multiplied and once(lambda: Step("combine", [multiplied(), positive()], formula, ONE))


def _is_reciprocal(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[1] is MINUS_ONE


def squared(products: Products, formula: Term, prove: Prover) -> Proof | None:
    """The larger side is the terms of known sign; or else, if one term is a root or a norm, all the others."""
    poly = products.scope.normal.of(formula.args[0])
    if not any(power % 2 and _is_root(atom) for monomial in poly for atom, power in monomial):
        return None
    larger = {m: c for m, c in poly.items() if c > 0 and products.is_nonnegative(m)}
    lone = [{m: c} for m, c in poly.items() if c < 0 and any(_is_root(atom) for atom, _ in m)]
    sides = [larger, *([polys.difference(poly, lone[0])] if len(lone) == 1 else [])]
    proofs = (
        by_squares(products, formula, polys.difference(side, poly), side, prove)
        for side in sides[: 1 + (sides[0] != sides[-1])]
        if side
    )
    return next(filter(None, proofs), None)


def _squared_after_hypothesis(products: Products, formula: Term, most: int) -> Proof | None:
    """Where one hypothesis alone speaks of a trace of the goal, it takes that trace away."""
    scope = products.scope
    poly = scope.normal.of(formula.args[0])
    for monomial, c in polys.ordered(poly):
        about = [it for it in scope.signs if monomial in scope.poly(it)]
        if len(about) == 1 and [atom.op for atom, _ in monomial] == ["inner"]:
            [known] = about
            weight = Fraction(c) / scope.poly(known)[monomial]
            rest = apply(">=", polys.term_of(polys.difference(poly, polys.scaled(weight, scope.poly(known)))))
            if weight > 0 and (proof := squared(products, rest, partial(products.proof, most=most))):
                parts = [(polys.constant(weight), known), (polys.constant(1), Known(rest, proof))]
                return scope.normal.derived(formula, parts).proof
    return None


def _is_root(atom: Term) -> bool:
    """Whether its square may be known better than it is."""
    return atom.op in ("fro", "op", "sv", "l1", "pow", "abs") and not _is_reciprocal(atom)


def by_squares(
    products: Products, formula: Term, smaller: Polynomial, larger: Polynomial, prove: Prover
) -> Proof | None:
    scope = products.scope
    lemma = scope.effort.shelf.by_name.get("from-squares")
    if lemma is None:
        return None
    values = lemma.values({"a": polys.term_of(smaller), "b": polys.term_of(larger)})
    [condition] = lemma.conditions
    sign, squares = instantiate(condition, values).args
    of_squares = prove(squares)
    of_sign = of_squares and Products.proof(products, sign, PRODUCTS // 4)
    if not (of_squares and of_sign):
        return None
    premises = [partial(logic.from_rule, "both", [of_sign, of_squares])]
    return scope.normal.derived(formula, [(polys.constant(1), lemma.given(values, premises).parts()[-1])]).proof


def _by_factor(products: Products, formula: Term, atom: Term, most: int) -> Proof | None:
    multiplied = products.proof(apply(">=", apply("mul", formula.args[0], atom)), most)
    if multiplied is None:
        return None
    positive = apply(">", atom)
    if products.signs[atom].sign == ">":
        return once(lambda: Step("combine", [multiplied(), products.signs[atom].known.proof()], formula, ONE))
    vanishes = Known.assumed(logic.opposite(positive))
    at_zero = Products(products.scope, [*products.given, vanishes]).proof(formula, most)
    if at_zero is None:
        return None
    return once(
        lambda: logic.by_cases(positive, Step("combine", [multiplied(), assumed(positive)], formula, ONE), at_zero())
    )
