"""A closer look at a goal that is slow to yield: it may be false somewhere that the sample points miss."""

from typing import Any

import numpy as np

from proofs_checks.search.algebra import Poly
from proofs_checks.search.goals import Goal
from proofs_checks.search.points import Flags, Floats, Points
from symbolic.terms import Term

PARENTS, OFFSPRING = 24, 8
GENERATIONS = 5
KEPT = 4


def is_false(goal: Goal) -> bool:
    """Climb from the tightest points towards a failure. What is found takes the place of some sample points."""
    ctx = goal.ctx
    points, random = ctx.points, ctx.search.random
    facts = [fact for fact in ctx.facts if fact.poly.variables]
    free = sorted({x for poly in (goal.poly, *(fact.poly for fact in facts)) for x in poly.variables})
    if points.count <= PARENTS or not goal.poly.variables or any(x.term not in points.columns for x in free):
        return False
    ctx.search.spend(2)
    for _ in range(GENERATIONS):
        parents = np.argsort(_slack(goal, points), kind="stable")[:PARENTS]
        columns: dict[Term, Any] = {
            term: np.repeat(column[parents], OFFSPRING) for term, column in points.columns.items()
        }
        count = len(parents) * OFFSPRING
        is_parent = np.arange(count) % OFFSPRING == 0
        reach = 30 * 10 ** random.uniform(-3.5, 0, count)
        for x in free:
            moves = (random.random(count) < 1.5 / len(free)) & ~is_parent
            moved = columns[x.term] * np.exp(reach * random.normal(size=count) * moves)
            moved = np.where(moves & (random.random(count) < 0.15), random.permutation(columns[x.term]), moved)
            columns[x.term] = np.round(moved) if x.term.value.sort == "int" else moved
        points = Points(columns, count)
        inside = is_parent.copy()
        inside |= np.all([_holds(points, fact.poly, fact.strict) for fact in facts] or [~inside], axis=0)
        points = points.where(inside)
        # Where the whole claim seems to fail too, rounding is the likelier cause.
        is_trusted = ~(points.values((ctx.search.attempted or goal).poly).clear_sign < 0)
        failing = np.flatnonzero((points.values(goal.poly).clear_sign < 0) & is_trusted)[:KEPT]
        if len(failing):
            _adopt(goal, points.where(failing))
            return True
    return False


def _holds(points: Points, poly: Poly, strict: bool) -> Flags:
    """Beyond doubt: clearly, or because a plain variable sits on its bound."""
    sign = points.values(poly).clear_sign
    is_plain = not strict and len(poly.inside) == 1
    is_on_bound: Flags = is_plain & (sign == 0) & ((points.values(poly).error > 0.1) | (points.values(poly).sign == 0))
    return is_on_bound | (sign > 0)


def _slack(goal: Goal, points: Points) -> Floats:
    """The logarithm of the ratio of the positive terms to the negative ones."""
    terms = points.terms(goal.poly)[0]
    ratio = np.log(terms.clip(min=0).sum(axis=0) / -terms.clip(max=0).sum(axis=0))
    return np.where(ratio > 1e-9, ratio, np.inf)  # A tie leads nowhere.


def _adopt(goal: Goal, found: Points) -> None:
    ctx = goal.ctx
    if not ctx.rewrites:  # Or the columns of the variables that were solved for would be out of date.
        places = ctx.search.random.choice(ctx.points.count, found.count, replace=False)
        columns = {term: column.copy() for term, column in ctx.points.columns.items()}
        for term, column in columns.items():
            column[places] = found.columns[term]
        ctx.points = Points(columns, ctx.points.count)
