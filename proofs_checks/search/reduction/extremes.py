"""Bounding an eigenvalue or a singular value by its form at a unit vector that attains it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial
from itertools import takewhile

from proofs_checks.kernel.core import ONE
from proofs_checks.kernel.sorts import sort_of
from proofs_checks.search.reduction import logic, polys, words
from proofs_checks.search.reduction.binders import obtained
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.steps import Proof, once
from symbolic.terms import Term, apply, variable


def _attained(scope: Scope, formula: Term) -> Iterator[tuple[Term, str, dict[str, Term]]]:
    """Greatest values that the goal bounds above and least ones that it bounds below, of more than one matrix."""
    for monomial, c in polys.ordered(scope.normal.of(formula.args[0])):
        for atom, _ in polys.factors(monomial):
            if atom.op in ("op", "eig", "sv") and atom.args[0].op in ("plus", "times", "scale", "inverse", "sqrtm"):
                matrix, *place = atom.args
                is_least = c > 0 and place == [sort_of(matrix).args[1]]
                if atom.op == "op" and c < 0:
                    yield atom, "op-attained", {"A": matrix}
                elif atom.op == "sv" and is_least:
                    yield atom, "least-singular-value-attained", {"A": matrix}
                elif atom.op == "eig" and (is_least or (c < 0 and place == [ONE])):
                    yield atom, "eig-attained", {"S": matrix, "i": place[0]}


def by_test_vector(scope: Scope, formula: Term, splits: int, ops: Collection[str]) -> Proof | None:
    """For the heaviest atom of one of these kinds."""
    found = max(
        (it for it in _attained(scope, formula) if it[0].op in ops), key=lambda it: polys.weight(it[0]), default=None
    )
    if not found or not splits:
        return None
    atom, name, values = found
    if atom.op == "op" and words.is_symmetric(scope.normal, atom.args[0]):
        return _by_ends(scope, formula, atom, splits)
    if (exists := scope.normal.lemma(name, **values)) is None:
        return None
    w = variable(scope.effort.name("w"), "matrix", (sort_of(atom.args[0]).args[1], ONE))
    inner, closer = obtained(scope, exists, [w])
    attains = next(it for it in reversed(inner.known.values()) if it.formula.op == "=")
    proof = _without(inner.defining(atom, attains), formula, splits - 1)
    return proof and once(lambda: closer(proof()))


def _by_ends(scope: Scope, formula: Term, atom: Term, splits: int) -> Proof | None:
    """The operator norm of a symmetric matrix is at one end of its spectrum, where the form need not be squared."""
    either = scope.normal.lemma("op-at-an-end", S=atom.args[0])
    cases = map(Known.assumed, either.formula.args) if either else ()
    branches = list(takewhile(bool, (_without(scope.defining(atom, case), formula, splits) for case in cases)))
    if not either or len(branches) < len(either.formula.args):
        return None
    return once(partial(logic.from_rule, "cases", [either.proof, *filter(None, branches)]))


def _without(scope: Scope, formula: Term, splits: int) -> Proof | None:
    """From the goal's normal form, in which the atom that the scope defines no longer draws lemmas."""
    plain = apply(formula.op, polys.term_of(scope.normal.of(formula.args[0])))
    proof = scope.attempt(plain, splits, 0.7)
    return proof and scope.normal.derived(formula, [(polys.constant(1), Known(plain, proof))]).proof
