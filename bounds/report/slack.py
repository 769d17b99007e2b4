"""How much room a scalar inequality has, along one variable. It is drawn in floats, and is no evidence."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from numeric.batch import Array, Mask
from numeric.floats import evaluate_many
from numeric.margins import conjuncts, meets
from numeric.sampling import sample
from numeric.wide import Wides
from symbolic.claims import Claim, links
from symbolic.terms import Term

_POINTS = 61
_LEFT, _WIDTH, _TOP, _HEIGHT = 48, 280, 8, 110


class Plot(NamedTuple):
    """In the coordinates of the picture. `outside` has the start and width of each run where a hypothesis fails."""

    variable: Term
    is_logarithmic: bool
    others: str
    curve: str
    outside: list[tuple[int, int]]
    zero: int
    mark: tuple[int, int]
    across: list[tuple[int, str]]
    up: list[tuple[int, str]]


def plot(claim: Claim, link: Term | None = None, witness: Mapping[Term, Term] | None = None) -> Plot | None:
    link = link or links(claim.conclusions[0])[-1]
    if not claim.is_scalar or link.op != "chain" or link.value[0] in ("=", "!=") or not link.variables:
        return None
    with np.errstate(all="ignore"):
        centre = {x: float(evaluate_many(it, {})) for x, it in witness.items()} if witness else _admissible(claim)
        if not centre or not all(abs(value) < 1e290 for value in centre.values()):
            return None
        sweeps = [_sweep(claim, link, centre, x) for x in centre if x in link.variables]
        return max(sweeps, key=lambda sweep: sweep[0])[1]


def _admissible(claim: Claim) -> dict[Term, float]:
    """A point of moderate size."""
    points = sample([it.term for it in claim.variables], claim.hypotheses, 24)
    sizes = np.sum([np.abs(np.log(np.abs(values) + 1e-9) - 0.5) for values in points.values()], axis=0)
    return {x: float(values[np.argmin(sizes)]) for x, values in points.items()} if sizes.size else {}


def _sweep(claim: Claim, link: Term, centre: dict[Term, float], x: Term) -> tuple[float, Plot | None]:
    """With how telling it is: a change of sign counts most, then the range of the slack and of the variable."""
    at, steps = centre[x], np.linspace(-1, 1, _POINTS)
    is_logarithmic = at > 0
    values = at * 30.0**steps if is_logarithmic else at + 2 * max(1, abs(at)) * steps
    values = (
        np.unique(np.maximum(np.round(values), 1 if is_logarithmic else -np.inf)) if x.value.sort == "int" else values
    )
    points = {y: np.full(values.size, value) for y, value in centre.items()} | {x: values}
    left, right = (evaluate_many(side, points) for side in link.args[:2])
    size = np.abs(left) + np.abs(right)
    slack = (right - left) / np.where(size == 0, 1, size) * (1 if "<" in link.value[0] else -1)
    met, wides = np.ones(values.size, bool), Wides(points)
    for formula in (part for whole in claim.hypotheses for part in conjuncts(whole)):
        met &= meets(formula, wides, np.ones(values.size, bool)) == 1
    seen, middle = slack[met & np.isfinite(slack)], int(np.argmin(np.abs(values - at)))
    if seen.size < 3 or not np.isfinite(slack[middle]) or np.abs(seen).max() < 1e-9:
        return -1, None
    score = 2 * (seen.min() < -1e-9 and seen.max() > 1e-9) + np.ptp(seen) + seen.size / _POINTS / 2
    others = ", ".join(f"{y.value.name} = {value:.4g}" for y, value in centre.items() if y is not x)
    return score, _drawn(x, is_logarithmic, others, values, slack, met, middle)


def _drawn(x: Term, is_log: bool, others: str, values: Array, slack: Array, met: Mask, middle: int) -> Plot:
    along, finite = np.log(values) if is_log else values, np.isfinite(slack)
    low, high = min(slack[met & finite].min(), 0), max(slack[met & finite].max(), 0)
    us = np.round(_LEFT + _WIDTH * (along - along[0]) / np.ptp(along)).astype(int).tolist()

    def up(value: float) -> int:
        return round(_TOP + _HEIGHT * (high - value) / (high - low))

    shown = finite & (slack >= low) & (slack <= high)
    curve = "".join(f"{'L' if k and shown[k - 1] else 'M'}{us[k]} {up(slack[k])}" for k in np.flatnonzero(shown))
    borders = [us[0], *((a + b) // 2 for a, b in pairwise(us)), us[-1]]
    changes = np.flatnonzero(np.diff(np.concatenate(([True], met, [True])))).reshape(-1, 2)
    outside = [(borders[start], borders[end] - borders[start]) for start, end in changes]
    across = [(us[k], f"{values[k]:.3g}") for k in dict.fromkeys((0, middle, len(us) - 1))]
    ticks = [
        (up(0), "0"),
        *((up(it), f"{100 * it:.2g}%".replace("1e+02", "100")) for it in (low, high) if abs(up(it) - up(0)) > 12),
    ]
    mark = (us[middle], up(min(max(slack[middle], low), high)))
    return Plot(x, is_log, others, curve, outside, up(0), mark, across, ticks)
