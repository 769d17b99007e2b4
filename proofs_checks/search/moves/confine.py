"""Read off the sample points a range that the hypotheses only imply, and show that there is nothing outside it."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.algebra import Atom, Poly
from proofs_checks.search.context import Context
from proofs_checks.search.estimates import estimates
from proofs_checks.search.facts import Fact
from proofs_checks.search.goals import Goal, Later, Move
from proofs_checks.search.moves.split import by_cases
from proofs_checks.search.ranges import simplest_between

LARGEST_END = 1000
ROOM = 0.03  # The points come about this near to an end.


def moves(goal: Goal) -> Iterator[Later]:
    ctx = goal.ctx
    if ctx.points.count and ctx.search.nesting == 1:
        implicit = [fact.poly.variables for fact in ctx.facts if _is_implicit(fact)]
        if unknowns := sorted({x for linked in implicit if set(linked) & goal.poly.inside for x in linked}):
            yield Later(0.0, lambda: _confined(goal, unknowns))


def _is_implicit(fact: Fact) -> bool:
    """Whether it bounds one variable, or some integers, in a way that cannot be solved for."""
    variables = fact.poly.variables
    is_repeated = any(sum(x in Poly.of(monomial).inside for monomial in fact.poly.terms) > 1 for x in variables)
    if len(variables) == 1:
        return is_repeated or sum(bool(atom.term.variables) for atom in fact.poly.atoms) > 1
    return is_integer(fact.poly.term) and (is_repeated or any(e > 1 for m in fact.poly.terms for _, e in m))


def _confined(goal: Goal, unknowns: list[Atom]) -> Iterator[Move]:
    for side in (1, -1):
        for x in unknowns:
            if (end := _unstated_end(goal.ctx, x, side)) is not None:
                yield from by_cases(goal, x.poly * side - Poly.constant(end), -1.5, is_closed=True)
                return


def _unstated_end(ctx: Context, x: Atom, side: int) -> Fraction | None:
    """A lower bound on `side*x` that is better than any at hand."""
    least = float(np.min(side * ctx.points.floats(x.poly)))
    if not abs(least) < LARGEST_END:
        return None
    room = 0 if is_integer(x.term) else ROOM * max(abs(least), ROOM)
    end = simplest_between(Fraction(least - room - 1e-9), Fraction(least + 1e-9))
    known = (it.value for it in estimates(ctx, x) if it.is_upper == (side < 0) and not it.value.variables)
    return None if any(side * ctx.points.floats(value)[0] >= least - room - 1e-9 for value in known) else end
