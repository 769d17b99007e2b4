"""Write the goal as `A >= B`, and compare powers, logarithms or exponentials of the two sides."""

from collections.abc import Iterator
from functools import partial

from gmpy2 import lcm

from proofs_checks.kernel.polynomials import MAX_DEGREE_OF_SUM
from proofs_checks.search.algebra import Poly, Rational
from proofs_checks.search.estimates import function_of, power_of
from proofs_checks.search.facts import Fact, Mismatch
from proofs_checks.search.goals import Goal, Later, Move
from proofs_checks.search.lemmas import lemma
from proofs_checks.search.moves.contradict import by_denial
from symbolic.terms import apply

MAX_SIDE = 8
MAX_SEARCHED = 3  # The sign of a longer side is seldom easier than the goal.


def moves(goal: Goal) -> Iterator[Later]:
    poly = goal.poly
    if len(poly) < 2 or len(poly) > 40:
        return
    if any(exponent % 1 and atom.kind != "exp" for m in poly.terms for atom, exponent in m):
        yield Later(-0.5, lambda: _powers(goal))
    is_high = any(abs(exponent) > MAX_DEGREE_OF_SUM / 4 for m in poly.terms for _, exponent in m)
    if is_high or any(atom.kind in ("exp", "factorial") and atom.term.variables for atom in poly.atoms):
        yield Later(-1.0, lambda: _logarithms(goal, 0.3))
    elif len(poly) == 2 and any(
        a.kind == "log" and a.args[0].as_atom in poly.atoms for f in goal.ctx.facts for a in f.poly.atoms
    ):
        yield Later(0.5, lambda: _logarithms(goal, 0.5))
    if any(atom.kind == "log" and atom.term.variables for atom in poly.atoms):
        yield Later(0.0, lambda: _exponentials(goal))


def _sides(goal: Goal, marked: list[Poly]) -> Iterator[tuple[Poly, Poly]]:
    """Ways to write the goal as a difference of two non-negative sides: by signs, and with a marked part alone."""
    points = goal.ctx.points
    above = Poly({m: c for m, c in goal.poly if not points.signs(Poly.of(m, c))[0]})
    firsts = [above] + [part if points.allows(part) else goal.poly - part for part in marked]
    for high in dict.fromkeys(firsts):
        low = high - goal.poly
        if high and low and points.allows(high) and max(len(high), len(low)) <= 3 * MAX_SIDE:
            yield high, low


def _conclude(goal: Goal, stem: str, low: Poly, high: Poly, facts: list[Fact]) -> Fact:
    found = lemma(goal.ctx, f"{stem}-{'increasing' if facts[0].strict else 'monotone'}", facts, a=low, b=high)
    if not found:
        raise Mismatch
    return found[0]


def _powers(goal: Goal) -> Iterator[Move]:
    poly = goal.poly
    rooted = [atom for atom in poly.atoms if atom.kind != "exp" and any(e % 1 for e in poly.by_power(atom))]
    marked = [Poly({m: c for m, c in poly if dict(m).get(atom, 0) % 1}) for atom in rooted if atom.term.variables]
    for high, low in _sides(goal, marked):
        degrees = {_degree(goal.ctx.factored(side), kinds) for side in (high, low) for kinds in (("sum",), None)}
        degrees.add(lcm(*degrees))
        for degree in sorted(degrees - {1}):
            if all(len(side) == 1 or (degree <= 4 and len(side) <= MAX_SIDE) for side in (high, low)) and degree <= 120:
                yield from _raised(goal, high, low, int(degree))


def _degree(side: Poly, kinds: tuple[str, ...] | None) -> Rational:
    return lcm(1, *(e.denominator for m in side.terms for a, e in m if (a.kind in kinds if kinds else a.kind != "exp")))


def _raised(goal: Goal, high: Poly, low: Poly, degree: int) -> Iterator[Move]:
    """If `low > high >= 0`, then `low^degree > high^degree`. So the lower side may have either sign."""
    ctx = goal.ctx
    difference = (high**degree - low**degree).expanded
    if not ctx.points.allows(difference, goal.strict):
        return

    def finish(facts: list[Fact]) -> Fact:
        gap, natural = facts

        def opposite(denial: Fact) -> Fact:
            # low^n - high^n = (low - high) * sum of low^k * high^(n - 1 - k)
            above = ctx.combine(low, [(1, [denial]), (1, [natural])])
            products = [(1, [denial, *[above] * k, *[natural] * (degree - 1 - k)]) for k in range(degree)]
            return ctx.combine(-difference, products)

        return by_denial(goal, gap, opposite)

    yield Move("power", 0.4, [goal.need(difference), goal.need(high, False)], finish)


def _logarithms(goal: Goal, cost: float) -> Iterator[Move]:
    ctx, poly = goal.ctx, goal.poly
    groups = poly.by_factors(a for a in poly.atoms if a.kind in ("exp", "factorial") and a.term.variables)
    marked = [Poly.of(monomial) * factor for monomial, factor in groups.items()]
    for high, low in _sides(goal, marked):
        if not ctx.points.allows(low, True):
            continue
        if not all((ctx.shown if len(side) <= MAX_SEARCHED else ctx.evident)(side, True) for side in (low, high)):
            continue
        first, second = (ctx.normal(apply("log", ctx.embedded(side))).poly.expanded for side in (high, low))
        if first.is_settled >= poly.is_settled <= second.is_settled:
            yield Move(
                "log",
                cost - 1.3 * (len(poly) == 2),
                [goal.need(first - second)],
                partial(_conclude, goal, "exp", second, first),
            )


def _exponentials(goal: Goal) -> Iterator[Move]:
    """Divide by the factor that some logarithms share, so that they stand alone, and undo them."""
    ctx, poly = goal.ctx, goal.poly
    logs = [atom for atom in poly.atoms if atom.kind == "log" and atom.term.variables]
    groups = poly.by_factors(logs)
    if any(len(monomial) > 1 or (monomial and monomial[0][1] != 1) for monomial in groups):
        return
    factors = [ctx.factored(factor) for monomial, factor in groups.items() if monomial]
    if len({next(iter(factor.terms)) for factor in factors}) > 1:
        return
    by_size = sorted(factors, key=lambda factor: abs(next(iter(factor.terms.values()))))
    for unit in dict.fromkeys([by_size[-1], by_size[0]]):
        yield from _undone(goal, unit, 0.4 if () in groups else -0.3)


def _undone(goal: Goal, unit: Poly, cost: float) -> Iterator[Move]:
    ctx = goal.ctx
    sign = ctx.sign(unit)
    if not sign or not sign.fact.strict:
        return
    whole = ctx.cancelled(goal.poly * power_of(ctx, sign.fact.poly, -1))
    high = Poly({m: c for m, c in whole if c > 0})
    first, second = (function_of(ctx, "exp", side) for side in (high, high - whole))

    def finish(facts: list[Fact]) -> Fact:
        return ctx.combine(goal.poly, [(1, [sign.fact, _conclude(goal, "log", second, first, facts)])])

    yield Move("exp", cost, [goal.need((first - second).expanded)], finish)
