"""Setting aside the hypotheses that have nothing to do with a claim's goals.

They matter only if they contradict each other, so one point that meets them is all that a search needs of them.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from numeric.balls import Balls, Blurred, as_fraction, precision
from numeric.errors import NoValue
from numeric.margins import conjuncts
from numeric.solving import solutions
from numeric.truth import is_met
from symbolic.claims import Claim, are_scalar, links
from symbolic.terms import Term

_PLAIN = tuple(map(Fraction, ("1", "2", "1/2", "0", "-1", "10", "1/10")))
_TRIES_A_VARIABLE = 30


class Separation(NamedTuple):
    """`core` is the claim without some variables, and `aside` has values for those that meet their hypotheses."""

    core: Claim
    aside: dict[Term, Fraction]


def separated(claim: Claim) -> Separation:
    """Only scalars are set aside, and only where a point for them is quickly found. The claim has no proof lines."""
    shown = frozenset().union(*(formula.variables for formula in claim.conclusions))
    hypotheses, aside = claim.hypotheses, dict[Term, Fraction]()
    for group in groups([shown, *(it.variables for it in (*hypotheses, *(x.term for x in claim.variables)))]):
        own = [formula for formula in hypotheses if not group.isdisjoint(formula.variables)]
        if group.isdisjoint(shown) and are_scalar(*group, *own):
            with precision(64):
                aside |= _point([declared.term for declared in claim.variables if declared.term in group], own)
    if not aside:
        return Separation(claim, aside)
    variables = tuple(declared for declared in claim.variables if declared.term not in aside)
    assumptions = tuple(it for it in claim.assumptions if aside.keys().isdisjoint(it.formula.variables))
    return Separation(replace(claim, variables=variables, assumptions=assumptions), aside)


def groups(linked: Sequence[frozenset[Term]]) -> list[frozenset[Term]]:
    """The unions of sets that overlap."""
    group_of: dict[Term, frozenset[Term]] = {}
    for variables in linked:
        group = variables.union(*(group_of.get(x, ()) for x in variables))
        group_of.update(dict.fromkeys(group, group))
    return list(dict.fromkeys(group_of.values()))


def _point(order: Sequence[Term], hypotheses: Sequence[Term]) -> dict[Term, Fraction]:
    """Values for the variables in turn, going back on a choice that leaves the next one none. Empty if that fails."""
    guides: list[list[Term]] = [[] for _ in order]
    for formula in (part for hypothesis in hypotheses for part in conjuncts(hypothesis)):
        guides[max(map(order.index, formula.variables), default=0)].append(formula)
    values: dict[Term, Fraction] = {}
    choices = [_choices(order[0], guides[0], values)]
    for _ in range(_TRIES_A_VARIABLE * len(order)):
        place = len(choices) - 1
        if (value := next(choices[place], None)) is None:
            choices.pop()
            if not choices:
                break
            continue
        values[x := order[place]] = value
        with suppress(Blurred, NoValue):
            balls = Balls(values)
            if (x.value.sort != "int" or value.denominator == 1) and all(is_met(it, balls) for it in guides[place]):
                if place + 1 == len(order):
                    return values
                choices.append(_choices(order[place + 1], guides[place + 1], values))
    return {}


def _choices(x: Term, guides: Sequence[Term], values: dict[Term, Fraction]) -> Iterator[Fraction]:
    """Plain numbers, and then some on, beside and between the places where a hypothesis is tight."""
    yield from _PLAIN
    roots = []
    for link in (link for guide in guides for link in links(guide)):
        for formula in solutions(*link.args, x):
            with suppress(Blurred, NoValue):
                if (root := as_fraction(Balls(values)(formula))) is not None:
                    roots.append(root.limit_denominator(10**12))
    for root in roots:
        yield from (Fraction(math.floor(root) + 1), Fraction(math.ceil(root) - 1), root, root / 2)
    yield from ((a + b) / 2 for a, b in combinations(roots, 2))
