"""The expectation of a product of functions of single draws, by cases on which draws are the same."""

from __future__ import annotations

from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import ONE, compare
from proofs_checks.kernel.polynomials import Polynomial, polynomial
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.reduction import expectations, logic, polys, sums
from proofs_checks.search.reduction import normal as normalising
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.steps import Step, assumed, once, restated
from symbolic.terms import Term, apply, at_index, rewrite, subterms

if TYPE_CHECKING:
    from proofs_checks.search.reduction.expectations import Average
    from proofs_checks.search.reduction.scope import Scope

MOST_PLACES = 5


def _swapped(term: Term, old: Term, new: Term) -> Term:
    return rewrite(term, lambda part, _: new if part is old else None)


def _by_place(term: Term, w: Term) -> dict[Term, Polynomial] | None:
    """The factors of a monomial, by the one draw that each depends on."""
    groups: dict[Term, Polynomial] = {}
    [monomial] = polynomial(term)
    for atom, power in polys.factors(monomial):
        own = [it for it in subterms(atom) if it.op == "draw" and it.args[0] is w]
        if (
            len(own) != 1
            or own[0].loose
            or not is_integer(own[0].args[1])
            or w in _swapped(atom, own[0], ONE).variables
        ):
            return None
        groups[own[0].args[1]] = polys.times(
            groups.get(own[0].args[1], polys.constant(1)), {polys.monomial_of(atom, power): 1}
        )
    return groups


def average(scope: Scope, term: Term, w: Term, home: Scope) -> Average | None:
    """`home` is the scope without the cases, where the expectation of one draw is worked out once."""
    groups = _by_place(term, w)
    if groups is None or len(groups) > MOST_PLACES:
        return None
    places = list(groups)
    for i, j in combinations(places, 2):
        if compare(i, "!=", j) not in scope.known and compare(j, "!=", i) not in scope.known:
            gap = polys.value_of(polys.difference(polynomial(i), polynomial(j)))
            if gap is None and not (scope is home and scope.side(compare(i, "!=", j))):
                return _by_cases(scope, term, w, i, j, home)
    return _independent(scope, term, w, groups, home)


def _by_cases(scope: Scope, term: Term, w: Term, i: Term, j: Term, home: Scope) -> Average | None:
    """The value is that where the two draws are the same times their delta, plus the other times the rest."""
    condition, total = compare(i, "=", j), expectations.expectation_of(term, w)
    same, apart = scope.assuming(condition), scope.assuming(compare(i, "!=", j))
    merged = normalising.replaced(same.normal, term, apply("draw", w, j), i, Known.assumed(condition))
    together = average(same, _swapped(term, apply("draw", w, j), apply("draw", w, i)), w, home)
    cases = [together and expectations.transferred(same, together, term, w, merged), average(apart, term, w, home)]
    deltas = [same.normal.lemma("delta-same", m=i, n=j), apart.normal.lemma("delta-apart", m=i, n=j)]
    if cases[0] is None or cases[1] is None:
        return None
    jump = polys.difference(cases[0].value, cases[1].value)
    value = polys.total([cases[1].value, polys.times(polys.single(sums.delta(i, j)), jump)])
    equation, branches = compare(total, "=", polys.term_of(value)), []
    for found, delta in zip(cases, deltas, strict=True):
        if found is None or delta is None:
            return None
        premises, weight = [found.known.parts()[-1].proof, delta.proof], polys.term_of(polys.scaled(-1, jump))
        proof = once(partial(logic.from_rule, "combine", premises, equation, ONE, weight))
        branches.append(expectations.stated(total, value, found.known, Known(equation, proof)).known)

    def build() -> Step:
        other = logic.opposite(condition)
        return logic.by_cases(
            condition, branches[0].proof(), Step("instance", [branches[1].proof(), _as(other, compare(i, "!=", j))])
        )

    return expectations.Average(value, Known(branches[0].formula, once(build)))


def _as(given: Term, wanted: Term) -> Step:
    """One `or` from another, which it assumes, with the same alternatives in other words."""
    return Step("cases", [assumed(given), *(restated(wanted, assumed(case)) for case in given.args)])


def _independent(scope: Scope, term: Term, w: Term, groups: dict[Term, Polynomial], home: Scope) -> Average | None:
    law = w.args[0]
    u = expectations.outcome(law.args[0], term)
    bodies = [_swapped(polys.term_of(poly), apply("draw", w, i), u) for i, poly in groups.items()]
    parts = [expectations.average(home, expectations.expectation_of(body, u)) for body in bodies]
    conditions = [limit for i in groups for limit in (compare(i, ">=", ONE), compare(law.args[1], ">=", i))]
    sides = [scope.side(it) for it in (*conditions, *(compare(i, "!=", j) for i, j in combinations(groups, 2)))]
    found = [part for part in parts if part]
    if len(found) < len(parts) or None in sides:
        return None
    functions = [expectations.function_of(body, u) for body in bodies]
    premises = [*(part.known.parts()[0].proof for part in found), *filter(None, sides)]
    pairs = [it for pair in zip(functions, groups, strict=True) for it in pair]
    rule = once(partial(logic.from_rule, "independence", premises, law, *pairs))
    joint = apply("mul", *(at_index(f.args[0], apply("draw", w, i)) for f, i in zip(functions, groups, strict=True)))
    total, value = expectations.expectation_of(joint, w), polys.product(part.value for part in found)
    means = [polys.single(apply("E", f.args[0], law.args[0])) for f in functions]
    # The product of the expectations becomes that of their values, one factor at a time.
    weights = [
        polys.term_of(polys.product([*(it.value for it in found[:k]), *means[k + 1 :]])) for k in range(len(found))
    ]
    equation, exists = compare(total, "=", polys.term_of(value)), apply("integrable", *total.args)

    def build() -> Step:
        steps = [Step("part", [rule()], rule().formula.args[1]), *(part.known.parts()[-1].proof() for part in found)]
        return Step("both", [Step("part", [rule()], exists), Step("combine", steps, equation, ONE, *weights)])

    whole = expectations.Average(value, Known(apply("and", exists, equation), once(build)))
    return expectations.transferred(scope, whole, term, w, scope.normal.derived(compare(joint, "=", term)))
