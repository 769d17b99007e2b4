"""Where to cut the range of one variable, so that bisection has a bounded part on which the goal is smooth."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from proofs_checks.search.algebra import Atom
from proofs_checks.search.estimates import estimates
from proofs_checks.search.goals import Goal
from proofs_checks.search.moves.pivot import slope_of
from proofs_checks.search.points import Flags, Points
from proofs_checks.search.ranges import simplest_between


def cuts(goal: Goal, x: Atom, low: Fraction | None, high: Fraction | None) -> list[Fraction]:
    """Points beyond which the goal is easier: there it is true for reals, or monotone, or has one dominant term."""
    found: list[Fraction] = []
    if (low is None or low < 0) and (high is None or high > 0) and None in (low, high):
        return [Fraction(0)]
    if (
        low is not None
        and high is not None
        and any(b.value.value is None and not b.value.variables for b in estimates(goal.ctx, x))
    ):
        found.append(simplest_between(low + (high - low) / 2, high - (high - low) / 4))  # Away from an irrational end.
    steps = np.geomspace(1e-6, 1e24, 480)
    tails = []  # The origin of each, its direction, and distances that run out along it.
    if high is None or low is None:
        tails.append((low, 1, steps[steps > 1e-2]) if low is not None else (high, -1, steps[steps > 1e-2]))
    for end, direction in ((low, 1), (high, -1)):
        at_end = (
            Points({x.term: np.array([float(end)])}, 1).values(goal.poly).clear_sign
            if end is not None and abs(end) < 1e300
            else [0]
        )
        if np.isnan(at_end[0]):
            inward = (1 / steps)[steps > 1e-2]
            tails.append(
                (
                    end,
                    direction,
                    inward[inward < (float(high - low) if high is not None and low is not None else np.inf)],
                )
            )
    for origin, direction, distances in tails:
        assert origin is not None
        distances = distances * max(1, abs(float(origin)) / 100 * (distances[-1] > 1))
        points = Points({x.term: float(origin) + direction * distances}, len(distances))
        is_clear = points.values(goal.poly).clear_sign > 0  # Elsewhere, what seems to change is only rounding.
        for is_easy in _easy(goal, x, points):
            hard = np.flatnonzero(~is_easy)
            if len(hard) and hard[-1] < len(distances) - 40 and is_clear[hard[-1] + 4]:
                near, far = sorted(Fraction(distances[hard[-1] + k]) for k in (1, 4))
                point = simplest_between(*sorted((origin + direction * near, origin + direction * far)))
                found.append(-(-point // 1) - Fraction(1, 2) if x.term.value.sort == "int" else point)
    return [point for point in dict.fromkeys(found) if (low is None or low < point) and (high is None or point < high)]


def _easy(goal: Goal, x: Atom, points: Points) -> Iterator[Flags]:
    holds = ~(points.values(goal.poly).clear_sign < 0)
    yield holds
    terms = points.terms(goal.poly)[0]
    if (slope := slope_of(goal.ctx, goal.poly, x)) is not None:
        signs = points.values(slope).clear_sign
        last = next((sign for sign in signs[::-1] if abs(sign) == 1), 0)
        yield holds & ~(signs == -last)
    final = terms[:, np.isfinite(terms).all(axis=0)]
    if final.size:
        yield holds & ~(terms[final[:, -1].argmax()] < -1.5 * terms.clip(max=0).sum(axis=0))
