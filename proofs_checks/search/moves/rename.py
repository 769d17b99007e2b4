"""Change of variable: name a root, a reciprocal, a multiple, or a product through which alone two variables act."""

from collections.abc import Iterator
from functools import partial

from gmpy2 import mpq

from proofs_checks.kernel.core import ONE, compare
from proofs_checks.search import learning
from proofs_checks.search.algebra import Atom, Monomial, Poly, is_counting, joined, numeral, raised, rational_gcd, times
from proofs_checks.search.context import Context, as_constraint
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.estimates import estimates
from proofs_checks.search.facts import Fact, sign_formula
from proofs_checks.search.goals import Goal, Later, Move, Need
from proofs_checks.search.steps import Step, assumed, restated
from symbolic.terms import apply, substitute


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
            yield Later(1.5, partial(_renamed, goal, x, x.power(unit), 0.5))
        if ctx.licence(x, True):
            yield Later(2.5, partial(_towards_infinity, goal, x, unit))
    if len(poly.variables) > 1 and not is_algebraic:
        yield Later(-0.5, lambda: _merged(goal))


def _towards_infinity(goal: Goal, x: Atom, unit: object) -> Iterator[Move]:
    if not any(bound.is_upper and not bound.value.variables for bound in estimates(goal.ctx, x)):
        yield from _renamed(goal, x, x.power(-mpq(unit)), 1.2)


def _to_a_rational_end(goal: Goal, x: Atom) -> Iterator[Move]:
    """Bisection can start from such an end, and finds simple fractions of the way there."""
    ends = [bound.value for bound in estimates(goal.ctx, x) if not bound.value.variables and bound.value.atoms]
    for end in ends[:1]:
        is_scale = len(end) == 1 and all(map(goal.ctx.is_positive, end.atoms))
        yield from _renamed(goal, x, x.poly * Poly.of(*end.terms) ** -1 if is_scale else x.poly - end, -1.5)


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


def _renamed(goal: Goal, x: Atom, named: Poly, cost: float) -> Iterator[Move]:
    ctx = goal.ctx
    u = ctx.table.fresh("u")
    definition = compare(u.term, "=", ctx.embedded(named))
    inner = Context(ctx.search, ctx)
    inner.points = ctx.points.with_column(u.term, ctx.points.floats(named))
    inner.origins |= {("rename", u)}
    inner.constraints.append(as_constraint(definition))
    if sign := ctx.sign(named):
        formula = sign_formula(u.poly * sign.sign, sign.fact.strict)
        weight = Poly.constant(sign.sign).term
        learning.learn(
            inner,
            [(formula, lambda: derive(inner, formula, [*added(sign.fact.proof()), (weight, assumed(definition))]))],
            True,
        )
    inner.premises.append((definition, lambda: assumed(definition)))
    learning.equate(inner, inner.normal(definition.args[0]), lambda: assumed(definition), x)
    learning.learn(inner, [], True)

    def finish(facts: list[Fact]) -> Fact:
        trivial = compare(named.term, "=", named.term)
        return Fact(
            goal.poly,
            facts[0].strict,
            lambda: Step("instance", [facts[0].proof(), restated(trivial)], u.term, named.term),
        )

    if x.term in inner.rewrites:
        yield Move("rename", cost, [Need(inner, goal.poly, goal.strict)], finish)
