"""Goals in a few variables: bisect where their ranges are bounded, and cut off the tails where they are not."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice, product

import numpy as np
from gmpy2 import mpq

from proofs_checks.search.algebra import DISCRETE, NOUGHT, Atom, Poly
from proofs_checks.search.bisection import Bisection, TooManyBoxes
from proofs_checks.search.context import Context
from proofs_checks.search.estimates import estimates
from proofs_checks.search.facts import Fact
from proofs_checks.search.goals import Goal, Later, Move
from proofs_checks.search.moves.partition import summed
from proofs_checks.search.moves.split import by_cases
from proofs_checks.search.moves.tails import cuts
from proofs_checks.search.points import Points
from proofs_checks.search.ranges import Box, Range, Ranges, limits, simplest_between
from proofs_checks.search.steps import Step, cut, restated
from proofs_checks.search.taylor import FAR
from symbolic.terms import substitute

MAX_VARIABLES = 8
MAX_CORNERS = 8
MARGIN_ORDER = 8
End = tuple[Fraction, Fact]


def moves(goal: Goal) -> Iterator[Later]:
    count = len(goal.poly.variables)
    if 1 <= count <= MAX_VARIABLES and goal.ctx.points.count:
        yield Later(-0.3 if count == 1 else 1.5, lambda: _on_ranges(goal))


def _end(ctx: Context, x: Atom, is_upper: bool) -> End | None:
    """A rational bound on a variable."""
    sign, values = 1 if is_upper else -1, []
    for bound in estimates(ctx, x):
        if bound.is_upper == is_upper and (ends := not bound.value.variables and Ranges({}).exactly(bound.value.term)):
            slack = abs(ends[1]) / 10**9 * (ends[0] != ends[1])
            values.append(sign * simplest_between(*sorted((ends[is_upper], ends[is_upper] + sign * slack))))
    seen = sign * ctx.points.floats(x.poly)
    if not values and abs(most := np.nanmax(seen)) < 1e3 and len(seen) > 40:
        room = 0.02 if any(bound.is_upper == is_upper for bound in estimates(ctx, x)) else 0.2
        values = [simplest_between(Fraction(most), Fraction(most + room * (most - np.nanmin(seen).clip(most - 50))))]
    fact = values and ctx.shown(Poly.constant(min(values)) - x.poly * sign)
    return (sign * min(values), fact) if fact else None


def _on_ranges(goal: Goal) -> Iterator[Move | Later]:
    ends = {}
    for x in goal.poly.variables:
        ends[x] = _end(goal.ctx, x, False), _end(goal.ctx, x, True)
        if None in ends[x] and len(goal.poly.variables) > 2:
            return
    bounded = {x: (low, high) for x, (low, high) in ends.items() if low and high}
    is_discrete = any(atom.kind in DISCRETE for atom in goal.poly.inside)
    if len(bounded) == len(ends) > 1 and all(len(Poly.of(monomial).variables) <= 1 for monomial in goal.poly.terms):
        yield from _separately(goal, {x: (low[0], high[0]) for x, (low, high) in bounded.items()})
    if len(bounded) == len(ends) == 1 and goal.strict:
        yield from _with_margin(goal)
    if len(bounded) == len(ends) and not is_discrete:
        yield from _bisected(
            goal,
            bounded,
            30 if goal.ctx.search.nesting > 1 else 60,
            [(1.5, 600), (3.5, 5000)] if len(ends) <= 3 else [(4.0, 2000)],
        )
    for x, ((first, _), (last, _)) in bounded.items():
        if x.term.value.sort == "int" and last - first <= 64:  # Few enough to try each.
            middle = Poly.constant((first + last) // 2 + Fraction(1, 2))
            yield Later(0.5, partial(by_cases, goal, x.poly - middle, -1.0, is_closed=True))
    if len(ends) == 1 and not any(atom.kind == "series" for atom in goal.poly.inside):
        [(x, (low, high))] = ends.items()
        for rank, point in enumerate(cuts(goal, x, low and low[0], high and high[0])):
            cost = 0.3 * rank
            yield Later(
                0.7 + cost,
                partial(by_cases, goal, x.poly - Poly.constant(point), cost, is_closed=True),
            )


def _separately(goal: Goal, ranges: dict[Atom, Range]) -> Iterator[Move]:
    """A sum of functions of one variable each is least where each of them is."""
    parts = [Poly({m: c for m, c in goal.poly if x in Poly.of(m).variables}) for x in ranges]
    constant = goal.poly - sum(parts, NOUGHT)
    least = [_least(part, x, ranges[x]) for part, x in zip(parts, ranges, strict=True)]
    spare = (sum(least) + goal.ctx.points.floats(constant)[0]) / (len(parts) + 1)
    rounding = 1e-9 * (1 + sum(map(abs, least)))
    if spare > -rounding:
        room = (spare, spare / 2) if spare > rounding else (rounding, -rounding)
        lows = [Poly.constant(simplest_between(*(Fraction(value - gap) for gap in room))) for value in least]
        parts = [part - low for part, low in zip(parts, lows, strict=True)]
        yield from summed(goal, "separately", -1.0, [*parts, sum(lows, constant)])


def _least(poly: Poly, x: Atom, ends: Range) -> float:
    low, high = (float(min(max(end, -FAR), FAR)) for end in ends)
    for _ in range(3):
        grid = np.linspace(low, high, 2001)
        values = np.nan_to_num(Points({x.term: grid}, len(grid)).floats(poly), nan=np.inf)
        best = int(values.argmin())
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    return float(values[best]) if abs(values[best]) < 1e100 else np.nan


def _with_margin(goal: Goal) -> Iterator[Move]:
    """A strict goal may touch zero at an open end. A high power of the distance from there fits underneath it."""
    ctx, [x] = goal.ctx, goal.poly.variables
    touching = [
        bound.prove()
        for bound in estimates(ctx, x)
        if bound.strict
        and bound.value.value is not None
        and ctx.normal(substitute(goal.poly.term, {x.term: bound.value.term})).poly.is_zero
    ]
    factors, is_clear = touching * MARGIN_ORDER, ctx.points.values(goal.poly).clear_sign > 0
    if touching and is_clear.any():
        margin = sum(ctx.points.values(fact.poly).log for fact in factors)
        halvings = np.nanmax((margin - ctx.points.values(goal.poly).log)[is_clear]) / np.log(2) + 4
        yield from goal.less("margin", -1.5, [(mpq(1, 2) ** int(np.clip(halvings, 0, 200)), factors)])


def _holds_at_the_corners(goal: Goal, box: Box) -> bool:
    """Where it has no value, or a strict goal touches zero, no amount of halving would end."""
    for corner in islice(product(*box.values()), MAX_CORNERS):
        ends = Ranges({x: (end, end) for x, end in zip(box, corner, strict=True)})(goal.poly.term)
        if ends is None or ends[1] < 0 or (goal.strict and ends[0] <= 0):
            return False
    return True


def _bisected(
    goal: Goal, ranges: dict[Atom, tuple[End, End]], boxes: int, later: list[tuple[float, int]]
) -> Iterator[Move | Later]:
    box = {x.term: (low[0], high[0]) for x, (low, high) in ranges.items()}
    constraints = [
        fact
        for fact in goal.ctx.facts
        if ranges.keys() >= set(fact.poly.variables) and sum(bool(it.term.variables) for it in fact.poly.inside) > 1
    ]
    if not constraints and not _holds_at_the_corners(goal, box):
        return
    try:
        proof = Bisection(goal.ctx, goal.strict, boxes).prove(goal.poly.term, box, constraints)
    except TooManyBoxes:
        if later:
            yield Later(later[0][0], lambda: _bisected(goal, ranges, later[0][1], later[1:]))
        return

    def build() -> Step:
        assert proof is not None
        given = [end[1].proof() for pair in ranges.values() for end in pair]
        return cut(proof(), *(restated(limit, *given) for x, ends in box.items() for limit in limits(x, *ends)))

    if proof:
        yield Move("bisect", 0, [], lambda _: Fact(goal.poly, goal.strict, build))
