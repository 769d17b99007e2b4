"""Where no integers seem to meet the hypotheses but some reals do, cut between two integers: branch and bound."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from numeric.sampling import sample
from proofs_checks.search.context import as_constraint
from proofs_checks.search.facts import sign_formula
from proofs_checks.search.goals import Goal, Later, Move, Need
from proofs_checks.search.moves.split import joined_cases
from symbolic.terms import apply, substitute, variable

POINTS = 32
MAX_WIDTH = 200


def in_void(goal: Goal) -> Iterator[Later]:
    sorts = {x.term.value.sort for fact in goal.ctx.facts for x in fact.poly.variables}
    if goal.ctx.search.nesting == 1 and "int" in sorts:
        yield Later(-2.0, lambda: _branches(goal))


def _branches(goal: Goal) -> Iterator[Move]:
    ctx = goal.ctx
    unknowns = sorted({x for fact in ctx.facts for x in fact.poly.variables})
    reals = {x.term: variable(f"{x.term.value.name}'real") for x in unknowns}
    polys = {fact.poly for fact in ctx.facts}
    constraints = [
        as_constraint(substitute(apply("=" if -fact.poly in polys else fact.formula.op, fact.poly.term), reals))
        for fact in ctx.facts
    ]
    ctx.search.spend(2)
    points = sample(list(reals.values()), constraints, POINTS)
    columns = [(points[reals[x.term]], x.poly) for x in unknowns if x.term.value.sort == "int"]
    columns += [(a + b * sign, x + y * sign) for (a, x), (b, y) in combinations(columns, 2) for sign in (1, -1)]
    columns = [(column, x) for column, x in columns if (column % 1).any() and np.ptp(column) < MAX_WIDTH]
    if columns:
        column, x = min(columns, key=lambda pair: np.ptp(pair[0]))
        middle = int(np.floor((column.min() + column.max()) / 2))
        cut = x * 2 - (2 * middle + 1)
        cases = [sign_formula(side, False) for side in (cut, -cut)]
        needs = [Need(ctx.assuming(case), goal.poly, goal.strict) for case in cases]
        yield Move("branch", -2.0, needs, lambda f: joined_cases(goal.poly, cut.term, [*zip(cases, f, strict=True)]))
