"""Setting aside the hypotheses that have nothing to do with a claim's goals.

They matter only if they contradict each other, so one point that meets them is all that a search needs of them.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from proofs_checks.refute.plain import NotPlain, PlainPoints
from symbolic.claims import Claim
from symbolic.terms import SCALAR_SORTS, Term

_TRIES = 150  # For each variable.


class Separation(NamedTuple):
    """`core` is the claim without some variables, and `aside` has values for those that meet their hypotheses."""

    core: Claim
    aside: dict[Term, Fraction]


def separated(claim: Claim) -> Separation:
    """Only scalars are set aside, and only where a point for them is quickly found. The claim has no proof lines."""
    shown = frozenset().union(*(formula.variables for formula in claim.conclusions))
    variables, hypotheses, aside = [x.term for x in claim.variables], claim.hypotheses, dict[Term, Fraction]()
    for group in (
        () if shown.issuperset(variables) else groups([shown, *(it.variables for it in (*hypotheses, *variables))])
    ):
        if group.isdisjoint(shown):
            own = [formula for formula in hypotheses if not group.isdisjoint(formula.variables)]
            if all(x.value.sort in SCALAR_SORTS for x in group):
                aside |= _point([x for x in variables if x in group], own)
    if not aside:
        return Separation(claim, aside)
    kept = tuple(declared for declared in claim.variables if declared.term not in aside)
    assumptions = tuple(it for it in claim.assumptions if aside.keys().isdisjoint(it.formula.variables))
    return Separation(replace(claim, variables=kept, assumptions=assumptions), aside)


def groups(linked: Sequence[frozenset[Term]]) -> list[frozenset[Term]]:
    """The unions of sets that overlap."""
    group_of: dict[Term, frozenset[Term]] = {}
    for variables in linked:
        group = variables.union(*(group_of.get(x, ()) for x in variables))
        group_of.update(dict.fromkeys(group, group))
    return list(dict.fromkeys(group_of.values()))


def _point(variables: Sequence[Term], hypotheses: Sequence[Term]) -> dict[Term, Fraction]:
    """Values that meet the hypotheses, or none."""
    with suppress(NotPlain):
        points = PlainPoints(variables, hypotheses)
        return next((points.exact(it) for it in points.within(_TRIES * len(variables)) if points.is_confirmed(it)), {})
    return {}
