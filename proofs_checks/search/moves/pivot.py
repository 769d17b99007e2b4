"""Pivot at x0: the goal holds there, and its derivative has the sign of `x - x0` on the way to x.

This one move completes squares, and proves AM-GM, Bernoulli's inequality and Taylor bounds. Any atom can play x.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from proofs_checks.kernel.core import compare, negative
from proofs_checks.kernel.derivatives import differentiate
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search import learning
from proofs_checks.search.algebra import NOUGHT, UNIT, Atom, Poly
from proofs_checks.search.context import Context
from proofs_checks.search.estimates import estimates, power_of
from proofs_checks.search.facts import Fact, Mismatch, sign_formula
from proofs_checks.search.goals import Goal, Later, Move, Need
from proofs_checks.search.moves.split import joined_cases
from proofs_checks.search.points import Points
from proofs_checks.search.roots import roots
from proofs_checks.search.steps import Step, assumed, restated
from symbolic.terms import Term, apply, rewrite, substitute

MAX_TERMS = 60


def replaced(term: Term, atom: Atom, new: Term) -> Term:
    return rewrite(term, lambda sub, _: new if sub is atom.term else None if sub.variables else sub)


def slope_of(ctx: Context, poly: Poly, x: Atom) -> Poly | None:
    """The derivative in a variable, if there is one."""
    try:
        return ctx.normal(differentiate(ctx.embedded(poly), x.term)[0]).poly.expanded
    except Refusal:
        return None


def moves(goal: Goal) -> Iterator[Later]:
    poly = goal.poly
    if len(poly) > MAX_TERMS or not goal.ctx.points.count:
        return
    rough = [atom for atom in poly.inside if atom.kind not in ("var", "sum", "log", "exp", "sin", "cos")]
    for atom in sorted(poly.inside):
        if atom.term.variables and not any(atom in other.inside and atom != other for other in rough):
            hides = len(replaced(poly.term, atom, UNIT.term).variables) < len(poly.term.variables)
            cost = (
                0.3 + 0.15 * len(poly.variables)
                if atom.kind == "var"
                else 1.2
                if hides
                else 3.5
                if atom.kind != "sum"
                else 5.0
            )
            yield Later(cost, partial(_forms, goal, atom, cost))


def _forms(goal: Goal, x: Atom, cost: float) -> Iterator[Move | Later]:
    """Dividing first by what multiplies a term lets the derivative remove that term's logarithm or exponential."""
    ctx, poly = goal.ctx, goal.poly
    moving = [atom for atom in poly.atoms if x in atom.inside]
    divisors: dict[Poly, float] = {UNIT: 0}
    for atom in moving:
        groups = poly.by_power(atom)
        if atom.kind == "log" and atom != x and max(groups) == 1:
            [(monomial, _)] = ctx.factored(groups[1])
            divisors.setdefault(Poly.of(tuple(f for f in monomial if x in f[0].inside)), 0.2)
    for monomial in poly.by_factors(moving):
        divisors.setdefault(Poly.of(tuple(f for f in monomial if f[0].kind == "exp")), 0.7)
    for monomial in poly.by_factors(moving):
        divisors.setdefault(Poly.of(tuple(f for f in monomial if f[0].kind != "log" or f[0] == x)), 1.5)
    yield from _centres(goal, x, UNIT, cost)
    for divisor, extra in list(divisors.items())[1:6]:
        yield Later(cost + extra, partial(_centres, goal, x, divisor, cost))


@dataclass
class Curve:
    """The goal divided by something positive, as a function of a fresh variable t that stands for the atom x."""

    goal: Goal
    x: Atom
    divisor: Fact
    height: Poly
    t: Atom
    function: Term
    slope: Poly  # At x.
    positives: list[Poly]  # What must be positive for it to have one.
    forgets_x: bool = True  # Whether it is enough to know of t what is known of x.


def _curve(goal: Goal, x: Atom, divisor: Poly) -> Curve | None:
    ctx = goal.ctx
    sign = ctx.sign(divisor)
    if sign is None or not sign.fact.strict:
        return None
    height = goal.poly if divisor == UNIT else (goal.poly * power_of(ctx, sign.fact.poly, -1)).expanded
    t = ctx.table.fresh("t")
    function = replaced(ctx.embedded(height), x, t.term)
    for atom in height.inside:
        ctx.embedded(atom.poly)
    derivative, positive = differentiate(function, t.term)
    slope, *positives = (
        ctx.normal(substitute(term, {t.term: x.term})).poly.expanded for term in (derivative, *positive)
    )
    return Curve(goal, x, sign.fact, height, t, function, slope, positives)


def _centres(goal: Goal, x: Atom, divisor: Poly, cost: float) -> Iterator[Later]:
    ctx, curve = goal.ctx, _curve(goal, x, divisor)
    if curve is None:
        return
    height, slope = curve.height, curve.slope
    lows, highs = ([bound.value for bound in estimates(ctx, x) if bound.is_upper == side] for side in (False, True))
    if lows and highs and divisor == UNIT and any(x in atom.inside and atom != x for atom in height.atoms):
        yield Later(0.3, lambda: _between_ends(curve, lows[-1], highs[-1], 0.0) if _is_concave(curve) else ())
    candidates = [bound.value for bound in estimates(ctx, x)] + list(roots(ctx, slope, x)) + [NOUGHT, UNIT]
    candidates += [atom.poly for atom in goal.poly.variables if x.kind == "var"][:4]
    candidates += [
        c
        for atom in sorted(height.inside)
        if atom.kind == "log" and x in atom.inside
        for c in roots(ctx, atom.args[0] - 1, x)
    ]
    for centre in dict.fromkeys(c.expanded for c in candidates if x not in c.inside and len(c) <= 12):
        if sides := _sides(curve, centre):
            yield Later(-2.0, partial(pivot_at, curve, centre, sides, max(0.3, cost - 0.7)))


def _is_concave(curve: Curve) -> bool:
    ctx, x = curve.goal.ctx, curve.x
    bend = slope_of(ctx, curve.slope, x) if x.kind == "var" and all(ctx.points.signs(curve.slope)) else None
    return bend is not None and bool(bend) and ctx.points.allows(-bend)


def _between_ends(curve: Curve, low: Poly, high: Poly, cost: float) -> Iterator[Move]:
    """A concave function is least at an end. Where it rises at x it has risen all the way from `low`; and likewise."""
    goal, x = curve.goal, curve.x
    cases, halves = [], []
    for side, end in ((1, low), (-1, high)):
        cases.append(sign_formula(curve.slope * side, False))
        inner = goal.ctx.assuming(cases[-1])
        for outer in pivot_at(
            replace(curve, goal=Goal(inner, goal.poly, goal.strict), forgets_x=False), end, [side], 0
        ):
            # The slope's own pivot, back to x.
            segment, slope, strict = outer.needs[1]
            bending = _curve(Goal(segment, slope, strict), curve.t, UNIT)
            halves += (
                [_composed(outer, 1, move) for move in pivot_at(bending, x.poly, [-side], 0)][:1] if bending else []
            )
            break
    if len(halves) == 2:
        count = len(halves[0].needs)

        def finish(facts: list[Fact]) -> Fact:
            each = [halves[0].finish(facts[:count]), halves[1].finish(facts[count:])]
            return joined_cases(goal.poly, curve.slope.term, list(zip(cases, each, strict=True)))

        yield Move("concave", cost, [*halves[0].needs, *halves[1].needs], finish)


def _composed(outer: Move, place: int, inner: Move) -> Move:
    """One move, with another in the place of one of its needs."""
    end = place + len(inner.needs)
    needs = [*outer.needs[:place], *inner.needs, *outer.needs[place + 1 :]]
    return Move(
        outer.name, outer.cost, needs, lambda f: outer.finish([*f[:place], inner.finish(f[place:end]), *f[end:]])
    )


def _sides(curve: Curve, centre: Poly) -> list[int]:
    """On which sides of the centre x lies, if the pivot is true at the sample points."""
    ctx, x = curve.goal.ctx, curve.x
    points = ctx.points
    here, there = points.floats(x.poly), points.floats(centre)
    at_centre = points.with_atom(x, there)
    base = at_centre.values(curve.height).clear_sign
    if any(
        at.signs(p)[0] or (at.values(p).clear_sign == 0).mean() > 0.3 for p in curve.positives for at in [at_centre]
    ):
        return []
    if (base < 0).any() or np.isnan(base).sum() > 0.5 * points.count + 0.5 * np.isnan(
        points.values(curve.height).log
    ).sum():
        return []
    side = points.values(x.poly - centre).clear_sign
    for fraction in (None, ctx.fractions(), ctx.fractions() ** 4):
        between = points if fraction is None else points.with_atom(x, there + fraction * (here - there))
        if (between.values(curve.slope).clear_sign * side < 0).any():
            return []
    return [sign for sign in (1, -1) if (side == sign).any()]


def pivot_at(curve: Curve, centre: Poly, sides: list[int], cost: float) -> Iterator[Move]:
    goal, ctx = curve.goal, curve.goal.ctx
    base = ctx.normal(substitute(curve.function, {curve.t.term: ctx.embedded(centre)})).poly.expanded
    if not ctx.points.allows(base):
        return
    segments = [_Segment(curve, centre, side) for side in sides]
    gap = curve.x.poly - centre
    orders = [(gap * sides[0]).expanded] if len(sides) == 1 else []
    # A strict goal is strict at the centre, or else strictly away from it and rising strictly.
    ways = [(False, False)] if not goal.strict else []
    ways += [(True, False)] * (goal.strict and ctx.points.allows(base, True))
    ways += [(False, True)] * (goal.strict and bool(orders) and ctx.points.allows(orders[0], True))

    def finish(facts: list[Fact]) -> Fact:
        at_centre, rises = facts[0], facts[1 : 1 + len(sides)]
        if orders:
            rise = segments[0].rise(facts[-1], rises[0])
        else:
            cases = [
                Fact(p, False, partial(assumed, sign_formula(p, False)))
                for p in (gap.expanded * side for side in sides)
            ]
            each = [(case.formula, s.rise(case, fact)) for s, case, fact in zip(segments, cases, rises, strict=True)]
            rise = joined_cases(
                each[0][1].poly, gap.expanded.term, [(case, ctx.restate(each[0][1].poly, f)) for case, f in each]
            )
        return ctx.combine(goal.poly, [(1, [curve.divisor, rise]), (1, [curve.divisor, at_centre])])

    for at_centre, rising in ways:
        needs = [goal.need(base, at_centre), *(Need(s.inside, s.slope, rising) for s in segments)]
        if all(need.ctx.points.allows(need.poly) for need in needs):
            yield Move("pivot", cost, needs + [goal.need(order, rising) for order in orders], finish)


class _Segment:
    """The way from the centre to x, on one side. Raises Mismatch if the function is not seen to be smooth there."""

    def __init__(self, curve: Curve, centre: Poly, side: int) -> None:
        ctx, x, t = curve.goal.ctx, curve.x, curve.t
        self.ctx, self.t = ctx, t.term
        self.function = curve.function if side > 0 else negative(curve.function)
        self.low, self.high = (centre.term, x.term) if side > 0 else (x.term, centre.term)
        here, there = ctx.points.floats(x.poly), ctx.points.floats(centre)
        fraction = ctx.fractions() ** np.where(ctx.fractions() < 0.2, 3, 1)
        column = there + fraction * (here - there)
        plain = np.round(column * 2) / 2
        column = np.where((ctx.fractions() < 0.3) & ((plain - there) * (here - plain) > 0), plain, column)
        points = ctx.points.with_column(t.term, column).where(ctx.points.values(x.poly - centre).clear_sign == side)
        # The function falls on the way up to a centre above x; so its negative rises, in the kernel's terms.
        derivative, positive = differentiate(self.function, t.term)
        self.derivative = derivative
        if positive:
            closed = _between(ctx, curve, centre, side, ">=", points)
            self.smooth = []
            for term in positive:
                fact = closed.shown(closed.normal(term).poly.expanded, True)
                if fact is None:
                    raise Mismatch
                self.smooth.append(closed.proof_of(apply(">", term), fact))
        else:
            self.smooth = []
        self.inside = _between(ctx, curve, centre, side, ">", points)
        self.slope = self.inside.normal(derivative).poly.expanded
        self.side = side

    def rise(self, order: Fact, slope: Fact) -> Fact:
        """The height at x less that at the centre."""
        symbol = ">" if order.strict and slope.strict else ">="
        rising = self.inside.proof_of(apply(symbol, self.derivative), slope)
        ends = [substitute(self.function, {self.t: end}) for end in (self.high, self.low)]

        def build() -> Step:
            ordered = restated(compare(self.high, symbol, self.low), order.proof())
            return Step(
                "monotone",
                [ordered, rising(), *(proof() for proof in self.smooth)],
                self.t,
                self.function,
                self.low,
                self.high,
            )

        return self.ctx.fact_of(compare(ends[0], symbol, ends[1]), build)


def _between(ctx: Context, curve: Curve, centre: Poly, side: int, symbol: str, points: Points) -> Context:
    """A context with t between the centre and x. The bounds of x on that side pass to t."""
    x, t = curve.x, curve.t
    low, high = (centre.term, x.term) if side > 0 else (x.term, centre.term)
    formulas = compare(t.term, symbol, low), compare(high, symbol, t.term)
    inner = ctx.assuming(*formulas, points=points, origin="pivot")
    towards_x = inner.fact_of(formulas[side > 0], lambda: assumed(formulas[side > 0]))
    passed = [
        inner.combine(((bound.value - t.poly) * side).expanded, [(1, [bound.prove()]), (1, [towards_x])])
        for bound in estimates(ctx, x)
        if bound.is_upper == (side > 0) and len(bound.value) <= 6
    ]
    if (
        curve.forgets_x
        and x.kind == "var"
        and all(
            len(fact.poly.by_power(x)) <= 2 and x not in Poly(fact.poly.by_power(x).get(0, NOUGHT).terms).inside
            for fact in ctx.facts
        )
    ):
        inner.facts = [fact for fact in inner.facts if not (x in fact.poly.inside and t in fact.poly.inside)]
    learning.learn(inner, [(fact.formula, fact.proof) for fact in passed], is_sampled=True)
    return inner
