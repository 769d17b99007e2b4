"""Two changes to a goal that linear programming cannot make: squaring both sides, and multiplying them by an atom."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import MINUS_ONE, ONE
from proofs_checks.kernel.polynomials import Polynomial
from proofs_checks.search.reduction import logic, polys
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.reduction.products import Products
from proofs_checks.search.steps import Proof, Step, assumed, once
from symbolic.terms import Term, apply, instantiate

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

_MOST_TERMS = 8
_MOST_FACTORS = 4


def attempts(scope: Scope, products: Products, formula: Term, most: int) -> Iterator[Proof | None]:
    poly = scope.normal.of(formula.args[0])
    if formula.op != ">=" or not 1 < len(poly) <= _MOST_TERMS:
        return
    powers = [
        pair
        for monomial in poly
        for pair in polys.factors(monomial)
        if pair[0].op == "pow" and pair[0].args[1] is MINUS_ONE
    ]
    below = [
        atom.args[0] for atom, power in dict(sorted(powers, key=lambda pair: pair[1])).items() for _ in range(power)
    ]
    if below and (positive := products.proof(apply(">", apply("mul", *below)), most // 4)):
        multiplied = products.proof(apply(">=", apply("mul", formula.args[0], *below)), 2 * most)
        yield multiplied and once(lambda: Step("combine", [multiplied(), positive()], formula, ONE))
    # The larger side is the terms of known sign; or else, if one term is a root or a norm, all the others.
    larger = {m: c for m, c in poly.items() if c > 0 and products.is_nonnegative(m)}
    lone = [{m: c} for m, c in poly.items() if c < 0 and any(atom.op in ("fro", "pow", "abs") for atom, _ in m)]
    sides = [larger, *([polys.difference(poly, lone[0])] if len(lone) == 1 else [])]
    for side in sides[: 1 + (sides[0] != sides[-1])]:
        if side:
            yield _by_squares(scope, products, formula, polys.difference(side, poly), side, most)
    signed = [atom for atom in polys.atoms(poly) if atom in products.signs]
    for atom in sorted(signed, key=polys.is_scalar)[:_MOST_FACTORS]:
        yield _by_factor(scope, products, formula, atom, most)


def _by_squares(
    scope: Scope, products: Products, formula: Term, smaller: Polynomial, larger: Polynomial, most: int
) -> Proof | None:
    lemma = scope.effort.shelf.by_name.get("from-squares")
    if lemma is None:
        return None
    values = lemma.values({"a": polys.term_of(smaller), "b": polys.term_of(larger)})
    premises = []
    for condition in reversed(lemma.conditions):
        if (proof := products.proof(instantiate(condition, values), most)) is None:
            return None
        premises.append(proof)
    return scope.normal.derived(formula, [(polys.constant(1), lemma.given(values, premises).parts()[-1])]).proof


def _by_factor(scope: Scope, products: Products, formula: Term, atom: Term, most: int) -> Proof | None:
    multiplied = products.proof(apply(">=", apply("mul", formula.args[0], atom)), most)
    if multiplied is None:
        return None
    positive = apply(">", atom)
    if products.signs[atom].sign == ">":
        return once(lambda: Step("combine", [multiplied(), products.signs[atom].known.proof()], formula, ONE))
    vanishes = Known(logic.opposite(positive), partial(assumed, logic.opposite(positive)))
    at_zero = Products(scope, [*products.given, vanishes]).proof(formula, most)
    if at_zero is None:
        return None
    return once(
        lambda: logic.by_cases(positive, Step("combine", [multiplied(), assumed(positive)], formula, ONE), at_zero())
    )
