"""Goals and hypotheses with `and`, `or`, `not` and "for each", reduced to signs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

from proofs_checks.kernel.core import FALSE, compare, negative
from proofs_checks.kernel.sorts import SIGNS
from proofs_checks.search import learning
from proofs_checks.search.algebra import UNIT, numeral
from proofs_checks.search.context import Context, as_constraint
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.facts import ready
from proofs_checks.search.integers import wholeness
from proofs_checks.search.points import Flags
from proofs_checks.search.signs import SHORT_SEARCH, closed_sign
from proofs_checks.search.steps import Proof, Step, antisymmetry, assumed, by_sign, contradiction, once
from symbolic.terms import Term, apply, at_index

Premise = tuple[Term, Proof]
MAX_CLOSED_BITS = 1 << 14
MAX_INDICES_TRIED = 200


class Unproved(Exception):
    """The search gave up on a part of the formula."""


def _conjuncts(formula: Term, proof: Proof) -> list[Premise]:
    if formula.op != "and":
        return [(formula, proof)]

    def of(part: Term) -> Proof:
        return once(lambda: Step("part", [proof()], part))

    return [inner for part in formula.args for inner in _conjuncts(part, of(part))]


def under(
    ctx: Context, premises: Sequence[Premise], then: Callable[[Context], Proof], is_sampled: bool = False
) -> Proof:
    """Set up a new context with the premises, and prove something in each case that their `or`s give."""
    parts = [part for formula, proof in premises for part in _conjuncts(formula, proof)]
    learning.learn(ctx, [part for part in parts if part[0].op in SIGNS], is_sampled)
    return _by_cases(ctx, sorted((part for part in parts if part[0].op == "or"), key=lambda part: part[0].depth), then)


def _by_cases(ctx: Context, pending: list[Premise], then: Callable[[Context], Proof]) -> Proof:
    while pending and not ctx.absurdity:
        (formula, proof), *pending = pending
        if not any(_is_quick(ctx, case) for case in formula.args):
            branches = [
                under(
                    _child(ctx, case),
                    [(case, partial(assumed, case))],
                    partial(_by_cases, pending=pending, then=then),
                )
                for case in formula.args
            ]
            return lambda: Step("cases", [proof(), *(branch() for branch in branches)])
    return then(ctx)


def _child(ctx: Context, case: Term) -> Context:
    child = Context(ctx.search, ctx)
    child.constraints += [
        as_constraint(part) for part, _ in _conjuncts(case, lambda: assumed(case)) if part.op in SIGNS
    ]
    return child


def _is_quick(ctx: Context, formula: Term) -> bool:
    try:
        return bool(_holds_at(ctx, formula).all() and establish(ctx, formula, SHORT_SEARCH))
    except Unproved:
        return False


def _holds_at(ctx: Context, formula: Term) -> Flags:
    """The sample points at which it is not seen to be false."""
    if formula.op in ("and", "or"):
        result = ctx.points.meets(UNIT if formula.op == "and" else -UNIT, True)
        for part in formula.args:
            result = result & _holds_at(ctx, part) if formula.op == "and" else result | _holds_at(ctx, part)
        return result
    if formula.op not in SIGNS:
        return ctx.points.meets(UNIT, True)
    poly = ctx.normal(formula.args[0]).poly.expanded
    sign = ctx.points.values(poly).clear_sign
    if formula.op == ">" and ctx.points.touches(poly):
        return ~(sign <= 0)
    return ~(sign < 0) & ~((sign > 0) & (formula.op == "="))


def establish(ctx: Context, formula: Term, steps: float = math.inf) -> Proof:
    if absurdity := ctx.absurdity:
        return lambda: Step("absurd", [absurdity()], formula)
    match formula.op:
        case "and":
            proofs = []
            for part in formula.args:
                proofs.append(once(establish(ctx, part, steps)))
                ctx = _remembering(ctx, part, proofs[-1]) if part is not formula.args[-1] else ctx
            return lambda: Step("both", [proof() for proof in proofs])
        case "or":
            return _one_of(ctx, formula, list(formula.args), steps)
        case "all":
            body, low, high = formula.args
            inner, index = ctx.ranging(low, high)
            each = establish(inner, at_index(body, index.term), steps)
            return lambda: Step("every", [each()], index.term, low, high)
        case "not":
            refutation = _refuted(ctx, formula.args[0], lambda: assumed(formula.args[0]))
            return lambda: Step("deny", [refutation()], formula.args[0])
    if not formula.variables and (step := closed_sign(formula)):
        return ready(step)
    if formula.op != "=":
        return _inequality(ctx, formula, steps)
    if whole := wholeness(ctx, formula):
        return whole
    equal = ctx.normal(formula.args[0])
    if equal.poly.is_zero:
        return lambda: derive(ctx, formula, added(*equal.steps))
    above, below = (_inequality(ctx, apply(">=", side), steps) for side in (formula.args[0], negative(formula.args[0])))
    return lambda: antisymmetry(formula, above(), below())


def _remembering(ctx: Context, formula: Term, proof: Proof) -> Context:
    """Later parts may lean on this one, above all where it says that a term is defined."""
    if formula.op not in (">", ">=") or not formula.variables:
        return ctx
    fact = ctx.fact_of(formula, proof)
    was_searched = ctx.search.attempted is not None and ctx.search.attempted.work > SHORT_SEARCH / 4
    return ctx.knowing(fact) if was_searched else ctx


def _inequality(ctx: Context, formula: Term, steps: float) -> Proof:
    written = ctx.normal(formula.args[0]).poly
    poly = written.expanded
    ctx.search.written[poly] = written
    if not formula.variables and poly and (step := closed_sign(formula, MAX_CLOSED_BITS)):
        return lambda: step
    fact = (
        ctx.search.solve(ctx, poly, formula.op == ">", steps) if formula.variables or ctx.points.allows(poly) else None
    )
    if fact is None:
        raise Unproved
    return ctx.proof_of(formula, fact)


def _one_of(ctx: Context, formula: Term, cases: list[Term], steps: float) -> Proof:
    """Prove an alternative that holds at every point. Failing that, split on a sign that one of them asks for."""
    if absurdity := ctx.absurdity:
        return lambda: Step("absurd", [absurdity()], formula)
    if not formula.variables and (case := next((c for c in cases if c.op in SIGNS and closed_sign(c)), None)):
        cases = [case]
    everywhere = cases if len(cases) == 1 else [case for case in cases if _holds_at(ctx, case).all()]
    for case in everywhere:
        try:
            proof = establish(ctx, case, steps if len(cases) == 1 else min(steps, ctx.search.steps_left / 4))
            return lambda: Step("either", [proof()], formula)
        except Unproved:
            continue
    if len(cases) == 1 or not formula.variables or steps < math.inf:
        raise Unproved
    simplest = min(cases, key=lambda case: (case.op not in SIGNS, case.op == "=", case.depth))
    signs = [part for part, _ in _conjuncts(simplest, lambda: assumed(simplest)) if part.op in SIGNS]
    asked = next((part for part in signs if not _is_quick(ctx, part)), None)
    if asked is None:
        return _one_of(ctx, formula, [simplest], steps)
    [term] = asked.args
    opposite = [apply(">=" if asked.op == ">" else ">", negative(term))] + [apply(">", term)] * (asked.op == "=")
    others = [case for case in cases if case is not simplest]
    if asked is simplest:
        branches = [(asked, once(lambda: Step("either", [assumed(asked)], formula)))]
    else:
        branches = [(asked, _one_of(ctx.assuming(asked), formula, cases, steps))]
    branches += [(sign, _one_of(ctx.assuming(sign), formula, others, steps)) for sign in opposite]
    return lambda: by_sign(term, [(sign, proof()) for sign, proof in branches], formula)


def _refuted(ctx: Context, formula: Term, proof: Proof) -> Proof:
    """`0 > 0`, from a false formula without variables."""
    if formula.op == "or":
        branches = [_refuted(ctx, case, partial(assumed, case)) for case in formula.args]
        return lambda: Step("cases", [proof(), *(branch() for branch in branches)])
    suspects = (
        _conjuncts(formula, proof)
        if formula.op == "and"
        else _instances(ctx, formula, proof)
        if formula.op == "all"
        else []
    )
    if formula.op in SIGNS:
        [term] = formula.args
        denials = [apply(">=" if formula.op == ">" else ">", negative(term))] + [apply(">", term)] * (formula.op == "=")
        for denial in sorted(denials, key=lambda denial: closed_sign(denial) is None):
            try:
                opposite = establish(ctx, denial, 20 * SHORT_SEARCH)
                return lambda: contradiction(proof(), opposite())
            except Unproved:
                continue
    for part, its_proof in suspects:
        try:
            if len(suspects) == 1 or part.op not in SIGNS or not closed_sign(part):
                return _refuted(ctx, part, its_proof)
        except Unproved:
            continue
    raise Unproved


def _instances(ctx: Context, formula: Term, proof: Proof) -> list[Premise]:
    body, *ends = formula.args
    low, high = (ctx.normal(end).poly.expanded.value for end in ends)
    if low is None or high is None:
        return []
    every = range(-int(-low // 1), int(high // 1) + 1)
    tried = dict.fromkeys([*every[:1], *every[-1:], *every[:MAX_INDICES_TRIED], *every[-MAX_INDICES_TRIED:]])

    def picked(index: Term) -> Step:
        inside = [establish(ctx, compare(a, ">=", b))() for a, b in ((index, ends[0]), (ends[1], index))]
        return Step("pick", [proof(), *inside], index)

    return [(at_index(body, index), partial(picked, index)) for index in map(numeral, tried)]


def absurdity(ctx: Context) -> Proof:
    """`0 > 0`, in a context that no point meets."""
    fact = ctx.search.solve(ctx, -UNIT, False)
    if fact is None:
        raise Unproved
    return lambda: Step("combine", [fact.proof()], FALSE, numeral(1))
