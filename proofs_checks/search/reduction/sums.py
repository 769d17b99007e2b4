"""Sums: each is split into sums of monomials in its index, and facts about the terms are added up."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proofs_checks.kernel.core import ONE, compare, minus
from proofs_checks.kernel.polynomials import UNIT, Monomial, Polynomial, rank
from proofs_checks.kernel.sorts import INT, is_integer
from proofs_checks.search.reduction import polys
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.steps import Step, once
from symbolic.terms import Term, apply, at_index, bind, number

if TYPE_CHECKING:
    from proofs_checks.search.reduction.normal import Normaliser
    from proofs_checks.search.reduction.scope import Scope

LONGEST_WRITTEN_OUT = 4


def function_of(body: Term) -> Term:
    return apply("lambda", body, INT)


def by_index(poly: Polynomial, index: Term) -> list[tuple[Term, Term]]:
    """As a sum of products: of a factor that is free of the index, and of a monomial in it."""
    groups: dict[Monomial, Polynomial] = {}
    for monomial, c in poly.items():
        inside = frozenset(pair for pair in monomial if index in pair[0].variables)
        groups.setdefault(inside, {})[monomial - inside] = c

    def body(monomial: Monomial) -> Term:
        powers = sorted(monomial, key=lambda pair: rank(bind(pair[0], index)))  # Whatever the index is called.
        factors = [atom if power == 1 else apply("pow", atom, number(power)) for atom, power in powers]
        return apply("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE

    return [(polys.term_of(factor), body(monomial)) for monomial, factor in groups.items()]


def added_up(inner: Scope, sign: str, products: list[tuple[Term, Term]], given: Known | None = None) -> Known:
    """The sign of a combination of sums, from that of its term at the inner scope's index."""
    index, (low, high) = inner.index, inner.ends
    assert index
    combination = apply(sign, apply("add", *(apply("mul", *pair) for pair in products)))
    each = inner.normal.derived(combination, [(polys.constant(1), given)] if given else [])
    totals = [apply("mul", c, apply("sum", bind(body, index), low, high)) for c, body in products]
    return Known(
        apply(sign, apply("add", *totals)), once(lambda: Step("sum_termwise", [each.proof()], index, low, high))
    )


def summed(inner: Scope, known: Known) -> Known | None:
    """A sign formula that holds at each index, added up."""
    assert inner.index
    products = by_index(inner.normal.of(known.formula.args[0]), inner.index)
    return added_up(inner, "=" if known.formula.op == "=" else ">=", products, known) if products else None


def peeled(scope: Scope, total: Term, last: bool = True) -> Known | None:
    body, low, high = total.args
    end = high if last else low
    order = scope.side(compare(high, ">=", low)) if is_integer(end) else None
    if order is None:
        return None
    rest = apply("sum", body, low, minus(high, ONE)) if last else apply("sum", body, apply("add", low, ONE), high)
    formula = compare(total, "=", apply("add", rest, at_index(body, end)))
    return Known(formula, once(lambda: Step("sum_last" if last else "sum_first", [order()], total)))


def rewritten(normal: Normaliser, total: Term) -> Known | None:
    body, low, high = total.args
    span = polys.value_of(normal.of(minus(high, low)))
    if span is not None and span < 0:
        backwards = normal.derived(compare(low, ">", high))
        return Known(apply("=", total), once(lambda: Step("sum_empty", [backwards.proof()], total)))
    is_short = span is not None and span < LONGEST_WRITTEN_OUT
    is_past = bool(high.variables) and 0 < normal.of(high).get(UNIT, 0) < LONGEST_WRITTEN_OUT  # As in `n + 1`.
    if (is_short or is_past) and (known := peeled(normal.scope, total)):
        return known
    if body is ONE:
        return normal.lemma("sum-of-ones", m=low, n=high) if is_integer(low) and is_integer(high) else None
    inner = normal.scope.ranging(low, high)
    assert inner.index
    term = at_index(body, inner.index)
    products = by_index(inner.normal.of(term), inner.index)
    if products == [(ONE, term)]:
        return None
    return added_up(inner, "=", [(number(-1), term), *products])
