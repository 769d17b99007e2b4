"""Comparing sums term by term, and expectations outcome by outcome."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from proofs_checks.kernel.core import negative
from proofs_checks.kernel.polynomials import Polynomial, polynomial
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.reduction import expectations, polys, sums
from proofs_checks.search.reduction.effort import PRODUCTS
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.reduction.products import Products
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.steps import Proof, assumed
from symbolic.terms import Term, apply, at_index, rewrite


def _by_entries(scope: Scope, formula: Term, found: Sequence[Known]) -> Polynomial:
    """The goal, with each atom that is known to equal some sums replaced by them."""
    poly = scope.normal.of(formula.args[0])
    for known in (known for known in (*scope.signs, *found) if known.formula.op == "="):
        equation = scope.poly(known)
        opaque = [atom for atom in polys.atoms(equation) if not polys.is_scalar(atom)]
        others = [atom for atom in opaque if atom.op != "sum"]
        if len(others) == 1 < len(opaque) and (c := equation.get(polys.monomial_of(others[0]))):
            value = polys.difference(polys.single(others[0]), polys.scaled(1 / Fraction(c), equation))
            poly = polynomial(rewrite(polys.term_of(poly), partial(_replacing, others[0], polys.term_of(value))))
    return poly


def _replacing(old: Term, new: Term, term: Term, _: int) -> Term | None:
    return new if term is old else None if term.op in ("add", "mul", "pow") else term


def term_by_term(scope: Scope, formula: Term, found: Sequence[Known], splits: int) -> Iterator[Proof | None]:
    """Compare the sums over one range term by term. The rest of the goal stands aside, or is shared out."""
    poly = _by_entries(scope, formula, found)
    totals = [atom for atom in polys.atoms(poly) if atom.op == "sum"]
    for low, high in dict.fromkeys(total.args[1:] for total in totals):
        inner = scope.ranging(low, high)
        assert inner.index
        terms, rest = [], dict(poly)
        for monomial, c in poly.items():
            own = [atom for atom, _ in polys.factors(monomial) if atom in totals and atom.args[1:] == (low, high)]
            if own:
                factor = polys.term_of({polys.without(monomial, own[0]): c})
                terms.append(apply("mul", factor, at_index(own[0].args[0], inner.index)))
                del rest[monomial]
        count = apply("add", high, negative(low), polys.term_of(polys.constant(1)))
        units = [
            atom
            for atom, it in scope.normal.values.items()
            if atom.op == "sum" and atom.args[1:] == (low, high) and it.poly == polys.constant(1)
        ]
        shares = [apply("add", *terms)]
        if rest:
            shares += [
                apply("add", *terms, apply("mul", polys.term_of(rest), at_index(it.args[0], inner.index)))
                for it in units
            ]
            if is_integer(count):
                shares.append(apply("add", apply("mul", count, apply("add", *terms)), polys.term_of(rest)))
        for share in shares:
            each = apply(">=", share)
            whole = sums.summed(inner, Known(each, partial(assumed, each)))
            # Only a comparison that would finish the goal is worth proving.
            if whole and Products(scope, [*scope.signs, *found, whole]).proof(formula, PRODUCTS // 5):
                proof = inner.attempt(each, splits)
                if whole := proof and sums.summed(inner, Known(each, proof)):
                    yield Products(scope, [*scope.signs, *found, whole]).proof(formula, PRODUCTS // 5)


def outcome_by_outcome(scope: Scope, formula: Term, found: Sequence[Known], splits: int) -> Iterator[Proof | None]:
    """The goal with the expectations over one law taken away, at every outcome."""
    forms = (polynomial(formula.args[0]), scope.normal.of(formula.args[0])) if splits else ()
    laws = [(poly, atom.args[1]) for poly in forms for atom in polys.atoms(poly) if atom.op == "E"]
    for poly, law in (it for place, it in enumerate(laws) if it not in laws[:place]):
        w, terms = expectations.outcome(law, polys.term_of(poly)), []
        for monomial, c in poly.items():
            own = [atom for atom, _ in polys.factors(monomial) if atom.op == "E" and atom.args[1] is law][:1]
            rest = polys.without(monomial, *own)
            terms.append(apply("mul", polys.term_of({rest: c}), *(at_index(atom.args[0], w) for atom in own)))
        each = apply(">=", apply("add", *terms))
        proof = expectations.supported(scope, w).attempt(each, splits - 2 if splits > 1 else 0, 0.4)
        if whole := proof and expectations.averaged(scope, Known(each, proof), w):
            yield Products(scope, [*scope.signs, *found, whole]).proof(formula, PRODUCTS // 5)
