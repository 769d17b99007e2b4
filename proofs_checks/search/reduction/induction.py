"""Induction over a recurrence, or over the length of a sum."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from proofs_checks.kernel.core import ONE, compare, minus
from proofs_checks.kernel.sorts import is_integer, is_matrix
from proofs_checks.search.reduction import logic, polys
from proofs_checks.search.reduction.effort import MOST_SPLITS
from proofs_checks.search.reduction.lemmas import is_matrix_equation
from proofs_checks.search.reduction.matching import Trigger
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.steps import Proof, once
from symbolic.terms import Term, apply, substitute, subterms, variable


def _starts(scope: Scope, n: Term, formula: Term) -> Iterator[Term]:
    """Integers that n is known to be at least, the greatest first where that can be told."""
    polynomials = [polys.difference(polys.single(n), scope.poly(it)) for it in scope.signs if it.formula.op == ">="]
    ends = [polys.term_of(poly) for poly in polynomials if len(poly) <= 2]
    yield from (end for end in dict.fromkeys(reversed(ends)) if n not in end.variables and is_integer(end))


def by_induction(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    """On a variable that is the end of a sum, or the argument of a function that a `for` speaks of."""
    if scope.effort.nesting or splits < MOST_SPLITS - 1:
        return
    terms = subterms(formula)
    counts = [
        t.args[2 if t.op == "sum" else 1]
        for t in terms
        if t.op in ("sum", "iterate") or (t.op == "call" and scope.universals)
    ]
    sizes = {size for x in formula.variables for size in x.args if size.op == "var"}
    for n in dict.fromkeys(
        x for count in counts for x in subterms(count) if x.op == "var" and is_integer(x) and x not in sizes
    ):
        for low in list(_starts(scope, n, formula))[:2]:
            k = variable(scope.effort.name("k"), "int")
            statement, before = substitute(formula, {n: k}), minus(n, ONE)
            order = scope.side(compare(n, ">=", low))
            base = order and scope.attempt(substitute(statement, {k: low}), splits - 2, 0.3)
            inner = scope.assuming(compare(k, ">=", low), compare(before, ">=", k), statement)
            step = base and inner.attempt(substitute(statement, {k: apply("add", k, ONE)}), splits - 2)
            if order and base and step:
                yield once(partial(logic.from_rule, "induction", [order, base, step], k, statement, low, n))


def with_recurrences(scope: Scope, formula: Term) -> Scope:
    """Knowing what each vector or matrix of a sequence in the formula equals, where a `for` says so."""
    calls = [term for term in polys.closed_subterms(formula) if term.op == "call" and is_matrix(term)]
    found = []
    for lemma in scope.universals if calls else ():
        for equation in filter(is_matrix_equation, lemma.gist):
            left = equation.args[0].args[0].args[0]
            for trigger in (it for call in calls for it in Trigger(lemma.variables).matched(left, call)):
                known = None if trigger.unset or left.op != "call" else lemma.at(scope, trigger.values)
                found += [known] if known else []
    return scope.knowing(*found)
