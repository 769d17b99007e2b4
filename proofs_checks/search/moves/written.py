"""Moves on the goal as it was written, whose brackets show squares and products that multiplying out hides."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import prod

import numpy as np
from gmpy2 import mpq

from proofs_checks.search.algebra import UNIT, Monomial, Poly, Rational, is_counting
from proofs_checks.search.context import Product
from proofs_checks.search.facts import Fact
from proofs_checks.search.goals import Goal, Later, Move
from proofs_checks.search.moves import boxes, partition
from proofs_checks.search.ranges import simplest_between


def moves(goal: Goal) -> Iterator[Later]:
    if goal.written is None or len(goal.written) >= len(goal.poly) or not goal.ctx.points.count:
        return
    written = Goal(goal.ctx, goal.written, goal.strict)
    yield from partition.moves(written)
    yield from boxes.moves(written)
    for monomial, c in written.poly:
        if c > 0 and sum(atom.kind == "sum" for atom, _ in monomial) > 1 and all(is_counting(e) for _, e in monomial):
            yield Later(-1.0, partial(_by_factors, written, monomial, c))


def _by_factors(goal: Goal, monomial: Monomial, c: Rational) -> Iterator[Move]:
    """A product is at least that of positive lower bounds on its factors. The sample points suggest them."""
    ctx, factors = goal.ctx, [atom.power(exponent) for atom, exponent in monomial]
    least = [float(np.nanmin(ctx.points.floats(factor), initial=np.inf)) for factor in factors]
    if not all(1e-6 < value < 1e6 for value in least):
        return
    lows = [mpq(simplest_between(Fraction(value * 0.8), Fraction(value * (1 + 1e-9)))) for value in least]
    rest = (goal.poly - Poly.of(monomial, c) + Poly.constant(c * prod(lows))).expanded

    def finish(facts: list[Fact]) -> Fact:
        # a*b - a'*b' = (a - a')*b + a'*(b - b'), and so on.
        signs = [ctx.combine(f, [(1, [gap])], constant=low) for f, gap, low in zip(factors, facts, lows, strict=False)]
        products: list[Product] = [(c * prod(lows[:k]), [facts[k], *signs[k + 1 :]]) for k in range(len(factors))]
        return ctx.combine(goal.poly, [*products, (1, facts[-1:])])

    if ctx.points.allows(rest, goal.strict):
        gaps = [goal.need((factor - UNIT * low).expanded, False) for factor, low in zip(factors, lows, strict=True)]
        yield Move("factors", 0.0, [*gaps, goal.need(rest)], finish)
