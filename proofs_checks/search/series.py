"""The normal form of a sum: a combination of sums of monomials, with whatever is free of the index taken outside."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proofs_checks.kernel.core import MINUS_ONE, ONE, compare, minus
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.algebra import NOUGHT, Poly
from proofs_checks.search.elaborate import added, derive, equation
from proofs_checks.search.facts import Equal
from proofs_checks.search.functions import MAX_PEELED, through
from proofs_checks.search.lemmas import lemma_instance
from proofs_checks.search.steps import Step, congruent, restated
from symbolic.terms import Term, apply, at_index, bind

if TYPE_CHECKING:
    from proofs_checks.search.context import Context

MAX_UNROLLED = 12


def normal(ctx: Context, term: Term) -> Equal:
    body, *written = term.args
    ends = [ctx.normal(end) for end in written]
    low, high = (end.poly.expanded for end in ends)
    canonical = apply("sum", body, low.term, high.term)
    if canonical is not term:

        def same_ends() -> list[Step]:
            return [
                congruent(
                    term, canonical, *(equation(ctx, e.term, e.poly.expanded.term, *added(*e.steps)) for e in ends)
                )
            ]

        return through(ctx, term, canonical, same_ends)
    if backwards := ctx.shown(low - high, True):
        formula = compare(low.term, ">", high.term)
        return Equal(term, NOUGHT, lambda: Step("sum_empty", [restated(formula, backwards.proof())], term))
    length, offset = (high - low).value, high.terms.get((), 0)
    is_short = length is not None and length < MAX_UNROLLED
    if is_integer(high.term) and (is_short or (length is None and 0 < offset <= MAX_PEELED)):
        if peeled := peel(ctx, term, low, high, last=True):
            return peeled
    elif (
        is_integer(high.term)
        and length is None
        and -MAX_PEELED <= offset < 0
        and (longer := _lengthened(ctx, term, low, high))
    ):
        return longer
    if body is ONE and is_integer(low.term) and is_integer(high.term) and (counted := _count(ctx, term, low, high)):
        return counted
    return _linear(ctx, term, low, high)


def _count(ctx: Context, term: Term, low: Poly, high: Poly) -> Equal | None:
    proof = lemma_instance(ctx, "sum-of-ones", k=low, n=high)
    return proof and Equal(term, high - low + 1, lambda: equation(ctx, term, (high - low + 1).term, *added(proof())))


def peel(ctx: Context, term: Term, low: Poly, high: Poly, last: bool) -> Equal | None:
    """The sum as a shorter one and its last, or first, term."""
    order = ctx.shown(high - low)
    if order is None:
        return None
    body, start, end = term.args
    rest = apply("sum", body, start, minus(end, ONE)) if last else apply("sum", body, apply("add", start, ONE), end)
    formula, rule = compare(end, ">=", start), "sum_last" if last else "sum_first"
    split = apply("add", rest, at_index(body, end if last else start))
    return through(ctx, term, split, lambda: [Step(rule, [restated(formula, order.proof())], term)])


def _lengthened(ctx: Context, term: Term, low: Poly, high: Poly) -> Equal | None:
    body, end = term.args[0], (high + 1).term
    order = ctx.shown(high + 1 - low)
    if order is None or any(atom.kind == "pow" for atom in ctx.normal(at_index(body, end)).poly.inside):
        return None  # The further term has no value.
    longer = apply("sum", body, low.term, end)
    result = ctx.normal(minus(longer, at_index(body, end)))

    def build() -> Step:
        peeled = Step("sum_last", [restated(compare(end, ">=", low.term), order.proof())], longer)
        same = congruent(term, apply("sum", body, low.term, minus(end, ONE)))
        return equation(ctx, term, result.poly.term, (MINUS_ONE, peeled), *added(same, *result.steps))

    return Equal(term, result.poly, build)


def _linear(ctx: Context, term: Term, low: Poly, high: Poly) -> Equal:
    inner, index = ctx.ranging(low.term, high.term)
    summand = inner.normal(at_index(term.args[0], index.term))
    body = summand.poly.expanded
    groups = body.by_factors(atom for atom in body.atoms if index in atom.inside)
    # A power that is allowed only because the sum has terms must stay inside it.
    outside = [
        (atom, e) for factor in groups.values() for m in factor.terms for atom, e in m if e.denominator > 1 or e < 0
    ]
    for atom, _ in outside:
        ctx.is_positive(atom)
    if not all(ctx.licence(atom, exponent < 0) for atom, exponent in outside):
        groups = {monomial: Poly.constant(c) for monomial, c in body}
    total = NOUGHT
    for monomial, factor in groups.items():
        each = Poly.of(monomial)
        atom = ctx.table.intern(
            "series", apply("sum", bind(each.term, index.term), low.term, high.term), (low, high), each
        )
        if not hasattr(atom, "summand"):
            atom.summand = index, each
        total = total + factor * atom.poly
    if total.term is term:
        return Equal(term, total)

    def build() -> Step:
        pieces = [apply("mul", (-factor).term, Poly.of(monomial).term) for monomial, factor in groups.items()]
        each = derive(inner, apply("=", apply("add", apply("mul", ONE, summand.term), *pieces)), added(*summand.steps))
        return equation(ctx, term, total.term, *added(Step("sum_termwise", [each], index.term, low.term, high.term)))

    equal = Equal(term, total, build)
    if () in groups and term.args[0] is not ONE:  # Its constant part has a closed form.
        ones = apply("sum", ONE, low.term, high.term)
        rest = total - groups[()] * ctx.table.by_term[ones].poly
        return through(
            ctx,
            term,
            apply("add", ctx.embedded(rest), apply("mul", ctx.embedded(groups[()]), ones)),
            lambda: equal.steps,
        )
    return equal
