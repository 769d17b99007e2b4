"""Round a chart's numbers to the plainest that still give a counterexample."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np

from numeric.stacks import Stack
from proofs_checks.refute.constants import complexity, nearest_simple
from proofs_checks.refute.matrices.charts import Chart
from symbolic.terms import Term
from symbolic.text.forms import shape

_ROUNDS = 40
_MOST_NUMBERS = 150_000  # In the rows that one round tries.
_MANY = 300  # Numbers, past which fewer changes are tried.
_SIMPLE = (0, 1, -1, 2, 0.5, 3, -2, 4, 0.25, 0.1, 10)
_MULTIPLES = (1, 2, 3, 4, 5, 6, 8, 10, 20, 100)


@lru_cache(maxsize=1 << 14)
def rational(x: float) -> Fraction:
    return nearest_simple(x, 1e-14)


@lru_cache(maxsize=1 << 16)
def _cost(x: float) -> float:
    """Zeros are the plainest entries of a matrix. Most floats are long, which is quick to tell."""
    if x == 0 or not np.isfinite(x):
        return 0 if x == 0 else np.inf
    is_short = float(f"{x:.8e}") == x or (1e-4 < abs(x) < 1e4 and abs(x * 25200 - round(x * 25200)) < 1e-9)
    return 1 + (complexity(rational(x)) if is_short else 60) + abs(math.log10(abs(x))) / 4


def costs(numbers: Stack) -> Stack:
    values, places = np.unique(numbers, return_inverse=True)
    return np.array([_cost(x) for x in values.tolist()])[places].reshape(numbers.shape).sum(axis=1)


def plainer(chart: Chart, start: Stack, fails: Callable[[Stack], Stack]) -> list[Stack]:
    """Ever plainer rows at which the claim still `fails`, the plainest first and `start` last."""
    trail = [start]
    most = max(30, _MOST_NUMBERS // max(1, chart.dimension))
    for _ in range(0 if not chart.dimension else _ROUNDS if chart.dimension <= _MANY else _ROUNDS // 5):
        x = trail[-1]
        rows = np.array([*_wholesale(chart, x)])
        rows = np.concatenate([rows, _one_by_one(x, most)]) + 0.0
        gains = costs(x[None]) - costs(rows)
        rows = rows[[place for place in np.argsort(-gains, kind="stable")[:most] if gains[place] > 1e-9]]
        if not len(rows) or not len(rows := rows[fails(rows)]):
            break
        # Changes that work apart often work together.
        merged = [rows[0]]
        for row in rows[1:200]:
            if (merged[-1] == x)[row != x].all():
                merged.append(np.where(row != x, row, merged[-1]))
        trail.append(merged[np.flatnonzero(np.append(True, fails(np.array(merged))[1:]))[-1]])
    return trail[::-1]


def without(arrays: dict[Term, Stack], size: Term, place: int) -> dict[Term, Stack]:
    """The arrays, less one row or column along each axis of that size."""
    smaller = dict(arrays)
    for x in arrays:
        for axis in (axis for axis, extent in enumerate(shape(x), 1) if extent is size):
            smaller[x] = np.delete(smaller[x], place, axis)
    return smaller


def _digits(x: Stack, count: int, rounding: Callable[[Stack], Stack], size: Stack) -> Stack:
    exponent = count - 1 - np.floor(np.log10(np.where(size > 0, size, 1)))
    up, down = 10.0 ** np.maximum(exponent, 0), 10.0 ** np.maximum(-exponent, 0)
    return rounding(np.round(x * up / down, 6)) * down / up


def _outward(x: Stack) -> Stack:
    return np.sign(x) * np.ceil(np.abs(x))


def _wholesale(chart: Chart, x: Stack) -> Iterator[Stack]:
    """Changes to a block, to all blocks of a kind, or to all at once."""
    kinds = np.array([block.kind for block in chart.blocks for _ in range(block.rows * block.columns)])
    owners = np.array([place for place, block in enumerate(chart.blocks) for _ in range(block.rows * block.columns)])
    sizes = np.array([np.abs(x[block.places]).max() or 1 for block in chart.blocks])[owners]
    axes = np.concatenate([np.eye(block.rows, block.columns).ravel() for block in chart.blocks])
    groups = [owners >= 0, kinds != "axes", ~np.isin(kinds, ("real", "int"))]
    groups += [*(kinds == kind for kind in dict.fromkeys(kinds)), *(owners == at for at in range(len(chart.blocks)))]
    shared = [axes, 0 * x, np.abs(x), *(np.round(x * multiple) / multiple for multiple in _MULTIPLES[:5])]
    shared += [np.round(x / sizes * multiple) for multiple in _MULTIPLES]
    for count in (1, 2, 3, 4, 6, 8) if len(x) <= _MANY else (1, 3):
        shared += [_digits(x, count, way, size) for way in (np.round, np.trunc, _outward) for size in (sizes, abs(x))]
    for group in {group.tobytes(): group for group in groups if group.any()}.values():
        size = np.abs(x[group]).max() or 1
        factors: tuple[float, ...] = (*(multiple / size for multiple in _MULTIPLES), 0.1, 0.5, 2, 5, 10, 25)
        factors = factors if len(x) <= _MANY else (1 / size,)
        for changed in (*shared, *(np.round(x * factor, digits) for factor in factors for digits in (0, 9))):
            yield np.where(group, changed, x)


def _one_by_one(x: Stack, most: int) -> Stack:
    """Changes to one number, or to all that equal it."""
    options = [np.full_like(x, simple) for simple in _SIMPLE]
    options += [_digits(x, count, way, np.abs(x)) for count in (1, 2, 3, 5, 8) for way in (np.floor, np.ceil)]
    options += [-x, x - np.sign(x), np.round(x / 2)]
    places = np.argsort(-costs(x[:, None]), kind="stable")[: max(1, most // len(options))]
    alone = places[:, None] == np.arange(len(x))
    together = np.abs(x) == np.unique(np.abs(x[places]))[:, None]
    masks = np.concatenate([alone, together[together.sum(axis=1) > 1]])
    return np.concatenate([np.where(masks, option, x) for option in options])
