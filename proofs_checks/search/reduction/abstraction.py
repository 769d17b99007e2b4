"""Handing a goal to the scalar prover, with a variable for each atom that it does not know."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import flint

from proofs_checks.kernel.polynomials import Polynomial, polynomial
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.prover import prove_formula
from proofs_checks.search.reduction import polys
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.reduction.products import Products
from proofs_checks.search.steps import Proof, Step, once
from symbolic.terms import Term, apply, number, rewrite, substitute, variable

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

_COST_OF_A_CALL = 3


def directly(scope: Scope, formula: Term, steps: float) -> Proof | None:
    """A scalar formula as it stands, from the scalar formulas that are known."""
    given = [known for known in scope.known.values() if polys.is_scalar(known.formula)]
    problem = (formula, *(known.formula for known in given))
    if scope.effort.hopeless.get(problem, 0) >= steps:
        return None
    step = _searched(scope, problem[1:], formula, steps)
    if step is None:
        scope.effort.hopeless[problem] = steps
        return None
    used = [known for known in given if known.formula in step.theorem.assumptions]
    return once(lambda: Step("instance", [step, *(known.proof() for known in used)]))


def _searched(scope: Scope, hypotheses: Sequence[Term], goal: Term, steps: float) -> Step | None:
    effort = scope.effort
    effort.spend(_COST_OF_A_CALL)
    step, spent = prove_formula(hypotheses, goal, int(min(steps, effort.steps)), effort.deadline)
    effort.steps -= spent
    return step


def _combinations(terms: Sequence[Term], atoms: Sequence[Term]) -> dict[Term, Polynomial]:
    """The fewest linear combinations of the atoms that the terms depend on, each under the atom that it starts with."""
    rows: dict[object, dict[int, polys.Number]] = {}
    places = {atom: place for place, atom in enumerate(atoms)}
    pending = list(terms)
    for term in pending:
        for monomial, c in polynomial(term).items():
            for atom, power in polys.factors(monomial):
                if atom in places:
                    rows.setdefault((term, polys.without(monomial, atom)), {})[places[atom]] = c * power
                elif not polys.is_scalar(atom):
                    pending += [arg for arg in atom.args if arg not in pending]
    matrix = flint.fmpq_mat(len(rows), len(atoms))
    for i, row in enumerate(rows.values()):
        for j, c in row.items():
            matrix[i, j] = flint.fmpq(c.numerator, c.denominator)
    reduced, rank = matrix.rref()
    found = [{j: Fraction(int(c.p), int(c.q)) for j in places.values() if (c := reduced[i, j])} for i in range(rank)]
    return {
        atoms[min(row)]: polys.total(polys.scaled(c, polys.single(atoms[j])) for j, c in row.items()) for row in found
    }


def abstractly(scope: Scope, formula: Term, facts: Sequence[Known], share: float) -> Proof | None:
    forms = [scope.normal.of(formula.args[0]), *map(scope.poly, facts)]
    inside = {it for poly in forms for atom in polys.atoms(poly) for it in polys.opaque_parts(atom) if it is not atom}
    products = Products(scope, facts, inside)  # An equation that holds only to rounding misleads the sampler.
    facts = [fact.known for fact in products.facts]
    terms = [polys.term_of(products.reduced(it.args[0])) for it in (formula, *(known.formula for known in facts))]
    atoms = list(dict.fromkeys(atom for term in terms for atom in polys.opaque_parts(term)))
    values = {atom: polys.term_of(poly) for atom, poly in _combinations(terms, atoms).items()}
    names = {
        atom: variable(f"a'{place}'a", "int" if is_integer(values[atom]) else "real")
        for place, atom in enumerate(atoms)
        if atom in values
    }
    hidden = {atom: names.get(atom, number(0)) for atom in atoms}
    abstract = [
        rewrite(term, lambda part, _: hidden.get(part, part if polys.is_scalar(part) else None)) for term in terms
    ]
    signs = (formula.op, *(known.formula.op for known in facts))
    goal, *hypotheses = (apply(sign, polys.term_of(polynomial(t))) for sign, t in zip(signs, abstract, strict=True))
    others = [it for it in scope.alternatives if polys.is_scalar(it.formula) and not scope.side(it.formula.args[0])]
    step = None
    with scope.effort.share(share):
        step = _searched(scope, [*hypotheses, *(known.formula for known in others)], goal, scope.effort.steps)
    if step is None:
        return None
    point, one = {names[atom]: value for atom, value in values.items()}, polys.constant(1)

    def build() -> Step:
        premises = [
            products.derived(substitute(hypothesis, point), [(one, known)])
            for hypothesis, known in zip(hypotheses, facts, strict=True)
            if hypothesis in step.theorem.assumptions
        ] + [known.proof() for known in others if known.formula in step.theorem.assumptions]
        shown = Step("instance", [step, *premises], *(term for pair in point.items() for term in pair))
        return products.derived(formula, [(one, Known(shown.formula, lambda: shown))])

    return once(build)
