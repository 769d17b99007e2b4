"""Equations that are solved for an atom, and putting them into a polynomial."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.polynomials import Polynomial, polynomial
from proofs_checks.search.reduction import polys
from proofs_checks.search.reduction.lemmas import Known
from symbolic.terms import Term

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope


class Equation(NamedTuple):
    """An atom equals `poly`. The formula of `known` multiplies out to their difference, divided by `factor`."""

    poly: Polynomial
    factor: Fraction
    known: Known


def solved(atom: Term, known: Known) -> Equation | None:
    """If the atom is a term of the equation, and occurs nowhere else in it."""
    poly = polynomial(known.formula.args[0])
    [monomial] = polys.single(atom)
    if monomial not in poly or any(atom in dict(other) for other in poly if other != monomial):
        return None
    factor = 1 / Fraction(poly[monomial])
    return Equation(polys.difference(polys.single(atom), polys.scaled(factor, poly)), factor, known)


def eliminated(
    poly: Polynomial, equation_for: Callable[[Term], Equation | None]
) -> tuple[Polynomial, list[tuple[Polynomial, Known]]]:
    """Without the atoms that have an equation, and the weighted equations that add up to what was taken away."""
    summands, weights = [], dict[Known, list[Polynomial]]()
    for monomial, c in poly.items():
        done, left = polys.constant(c), monomial
        for atom, power in polys.factors(monomial):
            if equation := equation_for(atom):
                for _ in range(power):
                    left = polys.without(left, atom)
                    weights.setdefault(equation.known, []).append(polys.times(done, {left: equation.factor}))
                    done = polys.times(done, equation.poly)
        summands.append({monomial: c} if left is monomial else polys.times(done, {left: 1}))
    return polys.total(summands), [(it, known) for known, parts in weights.items() if (it := polys.total(parts))]


def synonyms_in(scope: Scope, facts: Iterable[Known], kept: Collection[Term] = ()) -> dict[Term, Equation]:
    """The opaque atoms that a fact says are monomials in others, which stay."""
    found: dict[Term, Equation] = {}
    staying = set(kept)
    for known in (it for it in facts if it.formula.op == "=" and len(scope.poly(it)) == 2):
        poly = scope.poly(known)
        for monomial, c in ((m, c) for m, c in polys.ordered(poly) if polys.degree(m) == 1):
            [(atom, _)] = monomial
            value = polys.difference({monomial: 1}, polys.scaled(1 / Fraction(c), poly))
            others = polys.atoms(value)
            if atom.op in polys.OPAQUE and atom not in (*staying, *others) and found.keys().isdisjoint([atom, *others]):
                found[atom] = Equation(value, 1 / Fraction(c), known)
                staying.update(others)
                break
    return found
