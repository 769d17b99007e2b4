"""The moves, one file for each family. A move whose subgoal fails at a sample point is never offered."""

from collections.abc import Iterator

from proofs_checks.search.goals import Goal, Later, Move
from proofs_checks.search.moves import (
    angles,
    boxes,
    choices,
    close,
    coefficients,
    compare,
    confine,
    contradict,
    factor,
    induction,
    lattice,
    magnitudes,
    monomials,
    partition,
    pivot,
    rename,
    split,
    squares,
    weaken,
    written,
)


def for_goal(goal: Goal) -> Iterator[Move | Later]:
    if not goal.ctx.points.count:
        yield from contradict.in_void(goal)
        yield from lattice.in_void(goal)
    yield from factor.moves(goal)
    for family in (
        close,
        monomials,
        choices,
        written,
        angles,
        magnitudes,
        split,
        confine,
        partition,
        coefficients,
        compare,
        weaken,
        pivot,
        induction,
        rename,
        boxes,
        squares,
        contradict,
    ):
        yield from family.moves(goal)
