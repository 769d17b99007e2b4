"""Change of variable: name a root, a reciprocal, a multiple, a phase, or a product through which two variables act."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
from gmpy2 import mpq

from proofs_checks.kernel.core import ONE, ZERO, compare, minus
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search import learning
from proofs_checks.search.algebra import (
    DISCRETE,
    Atom,
    Monomial,
    Poly,
    Rational,
    is_counting,
    joined,
    numeral,
    raised,
    rational_gcd,
    times,
)
from proofs_checks.search.context import Context, as_constraint
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.estimates import estimates
from proofs_checks.search.facts import Fact, sign_formula
from proofs_checks.search.goals import Goal, Later, Move, Need
from proofs_checks.search.steps import Step, assumed, axiom, parts_of, restated
from symbolic.terms import Term, apply, substitute


def moves(goal: Goal) -> Iterator[Later]:
    ctx, poly = goal.ctx, goal.poly
    if not ctx.points.count or len(poly) > 40:
        return
    monomials = [m for part in (poly, *(arg for atom in sorted(poly.inside) for arg in atom.args)) for m in part.terms]
    is_algebraic = all(atom.kind in ("var", "prime", "pi") or not atom.term.variables for atom in poly.inside)
    for x in poly.variables if len(poly.variables) <= 2 else ():
        unit = rational_gcd(e for m in monomials for atom, e in m if atom == x)
        if ("rename", x) in ctx.origins or not unit or is_algebraic:
            continue
        if any(fact.poly.variables == (x,) and len(fact.poly.atoms) > 1 for fact in ctx.facts):
            yield Later(-0.5, partial(_to_a_rational_end, goal, x))
        if unit.denominator > 1 or (unit > 1 and ctx.licence(x, False)):
            cost = -1.0 if unit.denominator > 1 and len(poly.variables) == 1 else 0.5
            yield Later(cost + 1, partial(_renamed, goal, x, _with_its_surd(x, unit, monomials), cost))
        if ctx.licence(x, True):
            yield Later(2.5, partial(_towards_infinity, goal, x, unit))
    for x in poly.variables if len(poly.variables) <= 3 else ():
        if ("rename", x) not in ctx.origins and not is_integer(x.term) and (laps := _laps(goal, x)):
            yield Later(-0.5, partial(_within_a_period, goal, x, laps))
    if len(poly.variables) > 1 and not is_algebraic:
        yield Later(-0.5, lambda: _merged(goal))


def _with_its_surd(x: Atom, unit: Rational, monomials: list[Monomial]) -> Poly:
    """In a function of `sqrt(2*x)`, naming `sqrt(x)` alone would leave irrational coefficients."""
    alone = (m for m in monomials if [f for f in m if f[0].kind != "prime"] == [(x, unit)])
    return Poly.of(max(alone, key=len, default=((x, unit),)))


def _towards_infinity(goal: Goal, x: Atom, unit: Rational) -> Iterator[Move]:
    if not any(bound.is_upper and not bound.value.variables for bound in estimates(goal.ctx, x)):
        yield from _renamed(goal, x, x.power(-mpq(unit)), 1.2)


def _to_a_rational_end(goal: Goal, x: Atom) -> Iterator[Move]:
    """Bisection can start from such an end, and finds simple fractions of the way there."""
    ends = [bound.value for bound in estimates(goal.ctx, x) if not bound.value.variables and bound.value.atoms]
    for end in ends[:1]:
        is_scale = len(end) == 1 and all(map(goal.ctx.is_positive, end.atoms))
        yield from _renamed(goal, x, x.poly * Poly.of(*end.terms) ** -1 if is_scale else x.poly - end, -1.5)


def _laps(goal: Goal, x: Atom) -> Poly | None:
    """How many periods x has gone through, if the goal is periodic in it and it goes through several."""
    places = [(None, goal.poly), *((atom.kind, arg) for atom in sorted(goal.poly.inside) for arg in atom.args)]
    summands = [(kind, m, c) for kind, poly in places for m, c in poly if x in dict(m)]
    if {kind for kind, _, _ in summands} - {"sin", "cos"} or len({m for _, m, _ in summands}) != 1:
        return None
    pi = goal.ctx.table.intern("pi", apply("pi"))
    laps = Poly.of(summands[0][1], rational_gcd(c for _, _, c in summands) / 2) * pi.power(-1)
    is_linear = laps.variables == (x,) and set(laps.by_power(x)) == {1}
    return laps if is_linear and np.ptp(goal.ctx.points.floats(laps)) > 2 else None


def _within_a_period(goal: Goal, x: Atom, laps: Poly) -> Iterator[Move]:
    """The laps are `k + u`, with k an integer and u in [0, 1]. The sines and cosines then lose k."""
    ctx = goal.ctx
    k, u = ctx.table.fresh("k", "int"), ctx.table.fresh("u")
    whole, seen = apply("floor", ctx.embedded(laps)), ctx.points.floats(laps)
    points = ctx.points.with_column(k.term, np.floor(seen)).with_column(u.term, seen % 1)
    limits = [compare(u.term, ">=", ZERO), compare(ONE, ">=", u.term)]
    definition = compare(apply("add", k.term, u.term), "=", laps.term)
    inner = ctx.assuming(*limits, points=points, origin=("rename", u))
    _define(inner, definition, x)

    def build(fact: Fact) -> Step:
        values, bounds = {k.term: whole, u.term: minus(laps.term, whole)}, parts_of(axiom("floor-bounds", a=laps.term))
        given = [restated(substitute(formula, values), *bounds) for formula in (*limits, definition)]
        return Step("instance", [fact.proof(), *given], *chain(*values.items()))

    if x.term in inner.rewrites:
        need = Need(inner, goal.poly, goal.strict)
        yield Move("period", -1.5, [need], lambda facts: Fact(goal.poly, facts[0].strict, partial(build, facts[0])))


def _merged(goal: Goal) -> Iterator[Move | Later]:
    ctx, poly = goal.ctx, goal.poly
    products: list[Monomial] = []
    for atom in sorted(poly.inside):
        for arg in atom.args if atom.kind != "log" else ():
            first, *others = [*arg.terms] or [()]
            products += [times(other, raised(first, -1)) for other in others] if atom.kind == "sum" else arg.terms
    for product in list(dict.fromkeys(tuple(f for f in m if f[0].kind == "var") for m in products))[:8]:
        unsigned = [f for f in product if not ((sign := ctx.sign(f[0].poly)) and sign.fact.strict)]
        if len(product) < 2 or len(unsigned) > 2:
            continue
        x, exponent = (
            unsigned[0]
            if unsigned
            else min(product, key=lambda f: (f[0].term.value.sort == "int", abs(f[1]) != 1, -f[0]))
        )
        monomial = raised(product, 1 / mpq(exponent))
        if not all(is_counting(e) or ctx.is_positive(atom) for atom, e in monomial):
            continue
        divisor = joined("mul", [apply("pow", atom.term, numeral(-e)) for atom, e in monomial if atom != x])
        if len(unsigned) == 2:
            is_free = not any(
                atom in fact.poly.inside and len(fact.poly.variables) > 1 for fact in ctx.facts for atom, _ in monomial
            )
            for move in _generalised(goal, x, monomial) if is_free else ():
                yield move
                return
        elif len(
            ctx.normal(substitute(poly.term, {x.term: apply("mul", x.term, divisor)})).poly.cleared[1].variables
        ) < len(poly.cleared[1].variables):
            yield from _renamed(goal, x, Poly.of(monomial), -0.5)
            return


def _generalised(goal: Goal, x: Atom, monomial: Monomial) -> Iterator[Move]:
    """If the goal is a function of this product alone, it may hold for any number in its place."""
    ctx, named = goal.ctx, Poly.of(monomial)
    u = ctx.table.fresh("u")
    general = substitute(goal.poly.term, {atom.term: u.term if atom == x else ONE for atom, _ in monomial})
    if ctx.normal(substitute(general, {u.term: ctx.embedded(named)})).poly.expanded != goal.poly:
        return
    inner = Context(ctx.search, ctx)
    inner.points = ctx.points.with_column(u.term, ctx.points.floats(named))

    def finish(facts: list[Fact]) -> Fact:
        formula = apply(">" if facts[0].strict else ">=", general)
        proof = inner.proof_of(formula, facts[0])
        return ctx.fact_of(
            substitute(formula, {u.term: named.term}), lambda: Step("instance", [proof()], u.term, named.term)
        )

    yield Move(
        "generalise",
        -1.5,
        [Need(inner, inner.normal(general).poly.expanded, goal.strict)],
        finish,
        is_forced=not any(set(named.atoms) & fact.poly.inside for fact in ctx.facts),
    )


def _define(ctx: Context, definition: Term, x: Atom) -> None:
    """Assume an equation that the points already meet, and solve it for x."""
    ctx.constraints.append(as_constraint(definition))
    ctx.premises.append((definition, partial(assumed, definition)))
    learning.equate(ctx, ctx.normal(definition.args[0]), partial(assumed, definition), x)
    learning.learn(ctx, [], True)


def _renamed(goal: Goal, x: Atom, named: Poly, cost: float) -> Iterator[Move]:
    ctx = goal.ctx
    atoms = goal.poly.inside.union(*(fact.poly.inside for fact in ctx.facts))
    if is_integer(x.term) and any(atom.kind in DISCRETE and x in atom.inside for atom in atoms):
        return
    u = ctx.table.fresh("u")
    definition = compare(u.term, "=", ctx.embedded(named))
    inner = Context(ctx.search, ctx)
    inner.points = ctx.points.with_column(u.term, ctx.points.floats(named))
    inner.origins |= {("rename", u)}
    if sign := ctx.sign(named):
        formula = sign_formula(u.poly * sign.sign, sign.fact.strict)
        weight = Poly.constant(sign.sign).term
        learning.learn(
            inner,
            [(formula, lambda: derive(inner, formula, [*added(sign.fact.proof()), (weight, assumed(definition))]))],
            True,
        )
    _define(inner, definition, x)

    def finish(facts: list[Fact]) -> Fact:
        trivial = compare(named.term, "=", named.term)
        return Fact(
            goal.poly,
            facts[0].strict,
            lambda: Step("instance", [facts[0].proof(), restated(trivial)], u.term, named.term),
        )

    if x.term in inner.rewrites:
        yield Move("rename", cost, [Need(inner, goal.poly, goal.strict)], finish)
