"""A first try that takes every term as it stands: known signs, and instances of known `for`s, in a linear combination.

In a long probabilistic proof most steps are of this kind, and normal forms of its expectations would be slow to find.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile

from proofs_checks.kernel.polynomials import polynomial
from proofs_checks.kernel.sorts import SIGNS
from proofs_checks.search.reduction import polys
from proofs_checks.search.reduction.cases import evident
from proofs_checks.search.reduction.effort import PRODUCTS
from proofs_checks.search.reduction.equations import Equation
from proofs_checks.search.reduction.lemmas import Known, Lemma, is_matrix_equation
from proofs_checks.search.reduction.matching import Trigger, triggers_in
from proofs_checks.search.reduction.normal import Normaliser
from proofs_checks.search.reduction.products import Products
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.steps import Proof, once, restated
from symbolic.terms import Term, instantiate, subterms

_ROUNDS, _MOST_INSTANCES = 2, 6


class _AsItStands(Normaliser):
    def atom(self, atom: Term) -> Equation | None:
        return None


def literally(scope: Scope, formula: Term) -> Proof | None:
    facts, seen = [it for it in scope.known.values() if _is_sign(it.formula)], set[Term]()
    terms = triggers_in(formula)
    for turn in range(_ROUNDS + 1):
        if proof := _restating(formula, facts) or _linear(scope, formula, facts):
            return proof
        found = (
            [it for lemma in scope.universals for it in _instances(scope, lemma, terms, facts)]
            if turn < _ROUNDS
            else []
        )
        if not (new := [it for it in {it.formula: it for it in found}.values() if it.formula not in seen]):
            break
        seen.update(it.formula for it in new)
        facts += new
        terms = list(dict.fromkeys([*terms, *triggers_in(*(it.formula for it in new))]))
    is_wanted = formula.op != "=" and not scope.effort.nesting
    return Products(_plain(scope), _related(formula, facts)).proof(formula, PRODUCTS // 10) if is_wanted else None


def _plain(scope: Scope) -> Scope:
    plain = Scope(scope.effort, scope.search, scope)
    plain.normal = _AsItStands(plain, None)
    return plain


def _linear(scope: Scope, formula: Term, facts: list[Known]) -> Proof | None:
    """With numbers as weights."""
    signed = [(sign, known) for known in facts for sign in (1, -1)[: 1 + (known.formula.op == "=")]]
    columns = [polys.scaled(sign, polynomial(known.formula.args[0])) for sign, known in signed]
    weights = formula.op == ">=" and polys.weights_for([*columns, polys.constant(1)], polynomial(formula.args[0]))
    if not weights:
        return None
    parts = [
        (polys.constant(sign * weight), known) for (sign, known), weight in zip(signed, weights, strict=False) if weight
    ]
    return _plain(scope).normal.derived(formula, parts).proof


def _is_sign(formula: Term) -> bool:
    return formula.op in SIGNS and not is_matrix_equation(formula)


def _related(formula: Term, facts: list[Known]) -> list[Known]:
    """Without those that have an expectation or a sum which nothing else has."""
    atoms = [set(polys.atoms(polynomial(it.args[0]))) for it in (formula, *(known.formula for known in facts))]
    lonely = {atom for own in atoms for atom in own if atom.op in ("E", "sum") and sum(atom in it for it in atoms) == 1}
    return [known for known, own in zip(facts, atoms[1:], strict=True) if own.isdisjoint(lonely)]


def _restating(formula: Term, facts: list[Known]) -> Proof | None:
    if formula.op not in SIGNS:
        return None
    poly = polynomial(formula.args[0])
    if not poly and formula.op != ">":
        return once(lambda: restated(formula))
    for known in facts:
        if known.formula.op in (formula.op, ">" * (formula.op == ">=")) and polynomial(known.formula.args[0]) == poly:
            return once(lambda: restated(formula, known.proof()))  # noqa: B023
    return None


def _instances(scope: Scope, lemma: Lemma, terms: list[Term], facts: list[Known]) -> Iterator[Known]:
    """Where its conditions are quickly shown."""
    patterns = [it for it in (*lemma.triggers, *lemma.other_triggers) if it.variables.issuperset(lemma.variables)]
    pairs = ((pattern, term) for term in terms for pattern in patterns if pattern.op == term.op)
    matches = (it for pair in pairs for it in Trigger(lemma.variables).matched(*pair))
    points = {tuple(it.values[x] for x in lemma.variables): it.values for it in matches if not it.unset}
    for values in islice(points.values(), _MOST_INSTANCES) if lemma.variables else [{}]:
        scope.effort.spend(0.1)
        conditions = [instantiate(condition, values) for condition in lemma.conditions]
        premises = list(takewhile(bool, (_condition(scope, it, facts) for it in conditions)))
        if len(premises) == len(conditions):
            parts = lemma.given(values, list(filter(None, premises))).parts()
            yield from (part for part in parts if _is_sign(part.formula))


def _condition(scope: Scope, formula: Term, facts: list[Known]) -> Proof | None:
    if formula in scope.known:
        return scope.known[formula].proof
    if is_matrix_equation(formula):
        return evident(scope, formula)
    if formula.op in SIGNS and not polys.is_scalar(formula):
        return _restating(formula, facts) or _linear(scope, formula, facts)
    is_routine = formula.op != "call" and not any(it.op in ("E", "integrable") for it in subterms(formula))
    return _restating(formula, facts) or (scope.side(formula) if is_routine else None)
