"""Case splits: on a sign that `abs`, `max`, `min` or a power waits for, and on the boundary of a range."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from proofs_checks.kernel.core import negative
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.algebra import UNIT, Atom, Poly, rational_gcd
from proofs_checks.search.context import Context
from proofs_checks.search.facts import Fact, sign_formula
from proofs_checks.search.goals import Goal, Later, Move, Need
from proofs_checks.search.steps import Step, assumed, by_sign, contradiction
from symbolic.terms import Term, apply


def moves(goal: Goal) -> Iterator[Move | Later]:
    ctx, inside = goal.ctx, set(goal.poly.inside)
    for fact in ctx.facts:
        if not fact.poly.is_settled and not inside.isdisjoint(fact.poly.variables):
            inside |= fact.poly.inside - ctx.opened
    waiting = [(atom, atom.undecided) for atom in sorted(inside) if atom.undecided is not None]
    waiting.sort(key=lambda pair: (not pair[1].is_settled, pair[0] not in goal.poly.inside))
    for rank, (atom, poly) in enumerate(waiting[:3]):
        is_closed = atom.kind in ("abs", "min", "max", "binomial") or (
            atom.kind == "sum" and not ctx.licence(atom, True)
        )
        cost = (-1.5 if atom in goal.poly.inside else -0.5) + 3 * rank - 2 * (atom.kind in ("pow", "log"))
        yield Later(cost, partial(by_cases, goal, poly, max(0, cost + 1.2), is_closed))
    for atom in goal.poly.atoms:
        if atom.kind in ("floor", "ceil"):  # Where it rounds an integer over a small one, split on the remainder.
            divisor = 1 / rational_gcd([1, *atom.args[0].terms.values()])
            remainder = (atom.args[0] - atom.poly) * divisor * (1 if atom.kind == "floor" else -1)
            if divisor <= 4 and is_integer(remainder.term):
                yield Later(1.5, partial(by_cases, goal, remainder, 0.5, is_closed=False))
    for first, second in combinations((atom for atom in goal.poly.atoms if atom.kind in ("floor", "ceil")), 2):
        yield Later(0.5, partial(_by_carry, goal, first, second))
    if 2 <= len(goal.poly.variables) <= 4 and all(atom.kind == "var" for atom in goal.poly.atoms):
        yield Later(4.0, partial(_by_order, goal))
    for x in goal.poly.variables if 2 <= len(goal.poly.variables) <= 3 and not waiting else ():
        if all(ctx.points.signs(x.poly)) and any(
            x in it.inside and it.kind not in ("var", "sum") for it in goal.poly.inside
        ):
            cost = -1.0 if is_integer(x.term) else 1.0  # Induction needs somewhere to start.
            yield Later(cost + 1.5, partial(by_cases, goal, x.poly, cost, is_closed=is_integer(x.term)))
    for fact in ctx.facts:
        if not fact.strict and len(fact.poly) <= 3 and set(goal.poly.variables).issuperset(fact.poly.variables):
            cost = _boundary_cost(goal, fact) + 3 * any(atom in goal.poly.inside for atom, _ in waiting)
            yield Later(cost, partial(by_cases, goal, fact.poly, cost - 1.5, is_closed=False))


def _by_order(goal: Goal) -> Iterator[Move]:
    """An order among the variables lets `coefficients` shift by one. So does 1, where the goal is tight there."""
    sides = [x.poly for x in goal.poly.variables] + [UNIT] * (sum(goal.poly.terms.values()) == 0)
    is_homogeneous = len({sum(e for _, e in monomial) for monomial in goal.poly.terms}) == 1
    gaps = (a - b for a, b in combinations(sides[: len(goal.poly.variables) if is_homogeneous else None][::-1], 2))
    if gap := next((gap for gap in gaps if all(goal.ctx.points.signs(gap))), None):
        yield from by_cases(goal, gap, -0.5, is_closed=True)


def _by_carry(goal: Goal, first: Atom, second: Atom) -> Iterator[Move]:
    """Where one argument is a whole multiple of the other, up to a constant, so are the two, up to a small carry."""
    for large, small in ((first, second), (second, first)):
        monomial, c = max(small.args[0])
        multiple = large.args[0].terms.get(monomial, 0) / c
        carry = large.poly - small.poly * multiple
        if multiple.denominator == 1 and not (large.args[0] - small.args[0] * multiple).variables:
            points = goal.ctx.points
            seen = sorted(set(np.round(points.floats(carry)[np.abs(points.floats(large.poly)) < 1e6]).tolist()))
            if 1 < len(seen) <= 8:
                yield from by_cases(goal, carry * 2 - (2 * int(seen[len(seen) // 2]) - 1), -0.5, is_closed=True)
            return


def _boundary_cost(goal: Goal, fact: Fact) -> float:
    """A boundary is worth a case of its own where an atom vanishes there, since the interior can then divide by it."""
    ctx = goal.ctx
    edge = ctx.points.values(fact.poly).clear_sign == 0
    vanishing = [
        atom
        for atom in goal.poly.inside
        if edge.any() and (ctx.points.values(atom.poly).clear_sign[edge] == 0).all() and not ctx.licence(atom, True)
    ]
    in_every_term = any(all(atom in dict(monomial) for monomial in goal.poly.terms) for atom in vanishing)
    if in_every_term or any(exponent % 1 for m in goal.poly.terms for atom, exponent in m if atom in vanishing):
        return 1.5
    return 2.5 if vanishing else 3.0 if is_integer(fact.poly.term) and len(fact.poly.variables) == 1 else 5.0


def by_cases(goal: Goal, poly: Poly, cost: float, is_closed: bool) -> Iterator[Move]:
    """Split on the sign of a polynomial. If `is_closed`, zero goes with the two sides rather than on its own."""
    ctx = goal.ctx
    poly = (ctx.normal(poly.term).poly if ctx.is_stale(poly) else poly).expanded
    known = ctx.sign(poly)
    if known and (known.fact.strict or is_closed):
        return
    if known:
        known_fact = _simpler_boundary(ctx, known.fact)
        poly = known_fact.poly
    term, opposite = poly.term, negative(poly.term)
    below, above = ctx.points.signs(poly)
    if is_closed:
        is_open = not below or (above and is_integer(term))
        cases = [apply(">=" if above or not below else ">", term), apply(">" if is_open else ">=", opposite)]
    else:
        cases = [apply(">", term), apply("=", term)] + [apply(">", opposite)] * (known is None)
    if any(
        case is formula
        for context in ctx.lineage()
        for formula, _ in context.premises
        for case in cases[:2]
        if is_closed or case.op != ">="
    ):
        return
    excluded = [(apply(">", opposite), known_fact)] if known else []
    needs = [Need(ctx.assuming(case), goal.poly, goal.strict) for case in cases]
    yield Move(
        "split",
        cost,
        needs,
        lambda facts: joined_cases(goal.poly, term, list(zip(cases, facts, strict=True)), excluded),
    )


def _simpler_boundary(ctx: Context, fact: Fact) -> Fact:
    """A plain hypothesis that is tight where this fact is: `T >= 1` for `log(T) >= 0`."""
    edge = ctx.points.values(fact.poly).clear_sign == 0
    for other in ctx.facts if not fact.poly.as_atom or fact.poly.as_atom.kind != "var" else ():
        if not other.strict and len(other.poly) <= 2 and all(atom.kind == "var" for atom in other.poly.atoms):
            own = ctx.points.values(other.poly).clear_sign == 0
            if own.any() and np.all(edge[own]):
                return other
    return fact


def joined_cases(
    poly: Poly, term: Term, cases: list[tuple[Term, Fact]], excluded: list[tuple[Term, Fact]] | None = None
) -> Fact:
    """The sign of `poly`, which each fact shows under its sign of `term`. An excluded sign comes with its denial."""
    strict = all(fact.strict for _, fact in cases)
    formula = sign_formula(poly, strict)

    def build() -> Step:
        branches = [(case, fact.proof()) for case, fact in cases]
        branches += [
            (case, Step("absurd", [contradiction(assumed(case), fact.proof())], formula))
            for case, fact in excluded or ()
        ]
        return by_sign(term, branches, formula)

    return Fact(poly, strict, build)
