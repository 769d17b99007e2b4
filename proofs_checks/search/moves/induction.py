"""Induction on an integer atom, and comparing sums term by term."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from proofs_checks.kernel.core import ONE, compare, minus, negative
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.algebra import NOUGHT, Atom, Poly
from proofs_checks.search.estimates import estimates, power_of
from proofs_checks.search.facts import Fact, sign_formula
from proofs_checks.search.goals import Goal, Later, Move, Need
from proofs_checks.search.moves.pivot import replaced
from proofs_checks.search.steps import Step, assumed, restated
from symbolic.terms import Term, apply, at_index, bind, substitute

_COSTS = {"series": -1.5, "factorial": -0.5, "exp": 3.0, "sin": 0.0, "cos": 0.0}  # By where the integer occurs.


def moves(goal: Goal) -> Iterator[Later]:
    ctx, poly = goal.ctx, goal.poly
    if not ctx.points.count:
        return
    costs: dict[Atom, float] = {}
    for atom in sorted(poly.inside):
        if atom.kind in _COSTS:
            for inner in atom.args[-1].atoms:
                if is_integer(inner.term) and ("induction", inner) not in ctx.origins:
                    costs[inner] = min(costs.get(inner, 9.0), _COSTS[atom.kind])
    for atom, cost in costs.items():
        yield Later(cost, partial(_induction, goal, atom, max(0.2, cost - 1)))
    for ends in dict.fromkeys(atom.args for atom in poly.atoms if atom.kind == "series"):
        yield Later(0, partial(_termwise, goal, *ends))


def _induction(goal: Goal, n: Atom, cost: float) -> Iterator[Move]:
    ctx = goal.ctx
    least = np.nanmin(ctx.points.floats(n.poly), initial=np.inf)
    starts = [bound.value for bound in estimates(ctx, n) if not bound.is_upper and is_integer(bound.value.term)]
    for start in starts[:2] or ([Poly.constant(round(least))] if abs(least) < 10 else []):
        yield from _with_a_bare_sum(goal, n, start, cost)
        yield from _from_start(goal, n, start, cost)
    ends = [bound.value for bound in estimates(ctx, n) if bound.is_upper and is_integer(bound.value.term)]
    for end in ends[: not starts]:
        yield from _from_start(goal, n, -end, cost, -1)


def _with_a_bare_sum(goal: Goal, n: Atom, start: Poly, cost: float) -> Iterator[Move]:
    """A sum telescopes only once the factor beside it is free of n."""
    ctx = goal.ctx
    factors = [it for m, it in goal.poly.by_factors(a for a in goal.poly.atoms if a.kind == "series").items() if m]
    if len(factors) == 1 and n in factors[0].inside and (sign := ctx.sign(factors[0])) and sign.fact.strict:
        bare = Goal(ctx, ctx.cancelled(goal.poly * power_of(ctx, sign.fact.poly, -1)), goal.strict)
        for move in _from_start(bare, n, start, cost - 0.3):
            yield replace(move, finish=partial(_scaled, goal, sign.fact, move))


def _scaled(goal: Goal, scale: Fact, move: Move, facts: list[Fact]) -> Fact:
    return goal.ctx.combine(goal.poly, [(1, [scale, move.finish(facts)])])


def _from_start(goal: Goal, n: Atom, start: Poly, cost: float, direction: int = 1) -> Iterator[Move]:
    """Downwards, the induction is on `-n`."""
    ctx, end = goal.ctx, n.poly * direction
    k = ctx.table.fresh("k", "int")
    formula = replaced(sign_formula(goal.poly, goal.strict), n, k.term if direction > 0 else negative(k.term))
    last = end.term if direction < 0 else n.term
    first, following = (substitute(formula, {k.term: value}) for value in (start.term, apply("add", k.term, ONE)))
    base = ctx.normal(first.args[0]).poly.expanded
    low, high = (np.round(ctx.points.floats(it)) for it in (start, end))
    column = low + np.floor(np.minimum(high - low + 1, 1e15) ** ctx.fractions()) - 1
    column = np.where(ctx.fractions() < 0.3, high - 1, column)
    points = ctx.points.with_column(k.term, column).where(high > low)
    if not ctx.points.allows(base, goal.strict) or not points.count:
        return
    limits = compare(k.term, ">=", start.term), compare(minus(last, ONE), ">=", k.term)
    ranged = ctx.assuming(*limits, points=points, origin=("induction", k))
    before, after = (ranged.normal(f.args[0]).poly.expanded for f in (formula, following))
    if not ranged.points.allows(before, goal.strict) or not ranged.points.allows(after, goal.strict):
        return
    inner = ranged.assuming(formula)

    def finish(facts: list[Fact]) -> Fact:
        order, at_start, step = facts[0], ctx.proof_of(first, facts[1]), ranged.proof_of(following, facts[2])

        def build() -> Step:
            ordered = restated(compare(last, ">=", start.term), order.proof())
            return Step("induction", [ordered, at_start(), step()], k.term, formula, start.term, last)

        return (
            Fact(goal.poly, goal.strict, build)
            if direction > 0
            else ctx.fact_of(substitute(formula, {k.term: last}), build)
        )

    needs = [goal.need(end - start, False), goal.need(base)]
    yield Move("induction", cost + 0.5, [*needs, Need(inner, after, goal.strict)], finish)
    # Telescoping: the step alone, with nothing to be said of the sums.
    if ranged.points.allows(rise := after - before):
        hypothesis = ranged.fact_of(formula, lambda: assumed(formula))

        def telescoped(facts: list[Fact]) -> Fact:
            return finish([*facts[:2], ranged.combine(after, [(1, [facts[2]]), (1, [hypothesis])])])

        yield Move("telescope", cost, [*needs, Need(ranged, rise, False)], telescoped)


def _termwise(goal: Goal, low: Poly, high: Poly) -> Iterator[Move]:
    """All the sums over one range as one, with the rest of the goal spread evenly over its terms or left aside."""
    ctx = goal.ctx
    groups = goal.poly.by_factors(
        atom for atom in goal.poly.atoms if atom.kind == "series" and atom.args == (low, high)
    )
    rest = groups.pop((), NOUGHT)
    sums = [(Poly.of(monomial).as_atom, factor) for monomial, factor in groups.items()]
    if not all(atom for atom, _ in sums):
        return
    inner, index = ctx.ranging(low.term, high.term)
    pieces = [
        apply("mul", ctx.embedded(factor), at_index(atom.term.args[0], index.term)) for atom, factor in sums if atom
    ]
    variants = [(pieces, rest)]
    if rest and ctx.shown(high - low + 1, True):
        variants.append(
            (
                [*pieces, apply("mul", ctx.embedded(ctx.cancelled(rest * power_of(ctx, high - low + 1, -1))), ONE)],
                NOUGHT,
            )
        )
    for summands, left in variants:
        each = apply(">=", apply("add", *summands))
        summand = inner.normal(each.args[0]).poly.expanded

        def finish(facts: list[Fact], each: Term = each, summands: list[Term] = summands) -> Fact:
            proof = inner.proof_of(each, facts[0])
            totals = [
                apply("mul", s.args[0], apply("sum", bind(s.args[1], index.term), low.term, high.term))
                for s in summands
            ]
            fact = ctx.fact_of(
                apply(">=", apply("add", *totals)),
                lambda: Step("sum_termwise", [proof()], index.term, low.term, high.term),
            )
            return ctx.combine(goal.poly, [(1, [fact]), (1, [facts[1]])])

        if inner.points.allows(summand) and ctx.points.allows(left, goal.strict):
            yield Move("termwise", 0.5, [Need(inner, summand, False), goal.need(left)], finish)
