"""Varied points that meet a claim's hypotheses."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from numeric.batch import Mask, Points
from numeric.drawing import Drawing
from numeric.margins import meets
from numeric.region import Region
from numeric.wide import Wides
from symbolic.terms import Term

_DECADES = 9
_DECADES_WITH_EQUATIONS = 4  # Wider apart, a term of an equation would drown in another's rounding.
_ROUNDS = 4


def sample(variables: Sequence[Term], constraints: Sequence[Term], count: int, seed: int = 0) -> Points:
    """Up to `count` points, possibly none, at which each constraint holds to within rounding. Deterministic."""
    return sample_region(Region(variables, constraints), count, np.random.default_rng(seed))


def sample_region(
    region: Region, count: int, random: np.random.Generator, decades: float | None = None, rounds: int = _ROUNDS
) -> Points:
    if decades is None:
        decades = _DECADES_WITH_EQUATIONS if any(part.value == ("=",) for part in region.given) else _DECADES
    size = count + count // 4 + 8 if region.free else 1
    drawing = Drawing(region, size, decades, random)
    batches: list[Points] = []
    found = 0
    with np.errstate(all="ignore"):
        drawing.fill(region.free)
        for attempt in range(rounds):
            points = region.completed(drawing.points, size)
            good = (
                admissible(region, points, size)
                if attempt == 0 or (drawing.misses() == 0).any()
                else np.zeros(size, bool)
            )
            batches.append({variable: values[good] for variable, values in points.items()})
            found += int(good.sum())
            if found >= 0.7 * count or not region.free or attempt == rounds - 1:
                break
            order = [region.free[place] for place in random.permutation(len(region.free))]
            if attempt == 0:
                drawing.fill(region.free[::-1])
            elif attempt == 1 and not found:
                drawing.spread = drawing.spread * np.where(np.arange(size) % 8 >= 6, 6, 1)
            if attempt:
                # The best points have children, so that a thin region, once hit, is explored from inside.
                misses = drawing.misses()
                drawing.keep(np.resize(np.argsort(misses, kind="stable")[: max((misses == 0).sum(), size // 4)], size))
                for variable in order:
                    drawing.move(variable)
    joined = {variable: np.concatenate([batch[variable] for batch in batches]) for variable in region.variables}
    chosen = random.permutation(found)[:count] if found > count else np.arange(found)
    return {variable: values[chosen] for variable, values in joined.items()}


def admissible(region: Region, points: Points, count: int) -> Mask:
    """Which points meet the region's constraints as they were given."""
    good, moderate = np.ones(count, bool), np.ones(count, bool)
    for variable, values in points.items():
        size = np.abs(values)
        good &= np.isfinite(values) & ((size > 1e-300) | (size == 0))
        moderate &= (size == 0) | ((size >= 1 / 16) & (size <= 16))
        if variable.value.sort == "int":
            good &= values == np.floor(values)
    wides = Wides(points, region.longest_sum)
    for constraint in region.given:
        good &= meets(constraint, wides, moderate) == 1
    return good
