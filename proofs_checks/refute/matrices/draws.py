"""Many rows of a chart's numbers at once: small integers, the usual structures, near copies, and all scales."""

from __future__ import annotations

import numpy as np

from numeric.stacks import Stack, length
from proofs_checks.refute.matrices.charts import Block, Chart

_ENTRIES = np.array([0, 0, 0, 0, 1, 1, 1, 1, -1, -1, 2, 2, -2, 3, 4, 0.5])
_SCALARS = np.array([0, 1, 1, 1, 2, 2, 3, 4, 0.5, 0.5, 0.25, 0.75, 0.1, 0.9, 10, -1, -1, -2, -0.5])
_STEPS = np.array([0, 0, 1, 1, 0.5, 0.1, 0.1, 0.01, 1e-3])
_SCALES = np.array([1, 1, 1, 1, 0.5, 0.25, 0.1, 0.1, 0.01, 2, 4, 10, 10, 100])


def drawn(chart: Chart, count: int, decades: float, random: np.random.Generator) -> Stack:
    """Rows are of three kinds: plain numbers, plain numbers at plain scales, and any numbers over so many decades."""
    numbers = np.zeros((count, chart.dimension))
    kind = random.integers(3, size=(count, 1, 1))
    shared = 10 ** random.uniform(-decades, decades, (count, 1, 1))
    is_all_near, shared_step = random.random((count, 1, 1)) < 0.15, random.choice(_STEPS[4:], (count, 1, 1))
    for block in chart.blocks:
        chance = random.random((4, count, 1, 1))
        own = 10 ** (random.uniform(-decades, decades, (count, 1, 1)) * chance[0])
        scale = np.where(kind == 2, np.where(chance[1] < 0.4, shared, own), 1)
        scale = np.where(kind == 1, random.choice(_SCALES, (count, 1, 1)), scale)
        if block.kind == "int":
            x = np.floor(chance[2] * (max(chart.sizes.values(), default=1) + 2) * np.maximum(scale, 1) + 0.7)
            x = np.where(chance[3] < 0.05, -x, x)
        elif block.kind == "real":
            x = np.where(kind == 2, scale * np.sign(chance[2] - 0.15), random.choice(_SCALARS, (count, 1, 1)))
        else:
            grades = decades * 5 if block.kind in ("distribution", "stochastic") and decades > 3 else decades
            x = _arrays(block, kind == 2, grades, random) * (1 if block.kind == "axes" else scale)
        if alike := chart.alike(block):
            other = np.stack([b.of(numbers) for b in alike])[random.integers(len(alike), size=count), np.arange(count)]
            step = np.where(is_all_near, shared_step, random.choice(_STEPS, (count, 1, 1)))
            step = step * np.where(kind == 2, length(other) / (length(x) + 1e-99), 1)
            turned = np.where(chance[2] < 0.1, -other, np.where(chance[2] < 0.2, other[:, ::-1, ::-1], other))
            x = np.where(is_all_near, other + step * x, np.where(chance[3] > 0.75, turned + step * x, x))
        numbers[:, block.places] = x.reshape(count, -1)
    return numbers


def _columns(size: int, is_rough: Stack, decades: float, random: np.random.Generator) -> Stack:
    count = len(is_rough)
    places = np.arange(size)[:, None]

    def entries(*shape: int) -> Stack:
        return np.where(is_rough, random.standard_normal((count, *shape)), random.choice(_ENTRIES, (count, *shape)))

    first, second, cut = entries(1, 1), entries(1, 1), random.integers(size, size=(count, 1, 1))
    free = entries(size, 1)
    close = np.where(places <= cut, first, second) + free * 0.1 ** random.integers(1, 2 + int(decades), (count, 1, 1))
    graded = np.where(is_rough, free * 10 ** (-decades * random.random(free.shape)), first * 2.0 ** -(places % 30))
    options = [
        *(free, free, free, np.abs(free), graded, close, close, np.ones_like(free), (places == cut) * 1.0),
        np.where(places == 0, first, second),
        np.where(places <= cut, first, second),
        np.where(places < size // 2, first, second),
        np.where(places == 0, first * (cut + 1), 1),
        np.where(cut % 2, (-1.0) ** places, np.where(cut % 4, 1 / (places + 1), places + 1)),
    ]
    return np.choose(random.integers(len(options), size=(count, 1, 1)), options)


def _arrays(block: Block, is_rough: Stack, decades: float, random: np.random.Generator) -> Stack:
    count, rows, columns = len(is_rough), block.rows, block.columns
    left = _columns(rows, is_rough, decades, random)
    if columns == 1:
        return left
    right = _columns(columns, is_rough, decades, random).mT
    shape, eye = (count, rows, columns), np.eye(rows, columns)
    free = np.where(is_rough, random.standard_normal(shape), random.choice(_ENTRIES, shape))
    i, j = np.indices((rows, columns))
    fixed = [eye, eye, i <= j, j == i + 1, j == (i + 1) % columns, abs(i - j) == 1, (i == 0) != (j == 0), i != j]
    fixed += [(-1.0) ** np.bitwise_count(i & j), np.sign(j - i), eye - (i < j), 1 / (i + j + 1), eye[::-1]]
    pattern = np.array(fixed, float)[random.integers(len(fixed), size=count)]
    permutation = j == _orders(shape, random)
    sparse = free * (random.random(shape) < 1.5 / max(rows, columns))
    rank_one = left * (left.mT if rows == columns and block.kind != "stochastic" else right)
    options = [free, free, free, np.abs(free), sparse, left * eye, left * eye, rank_one, left * right, permutation]
    options += [pattern, pattern, pattern + left[:, :1] * eye, rank_one + right[:, :, :1] * eye]
    if block.kind == "axes":
        options = [free, free, eye, eye, eye, permutation, pattern, eye + sparse, np.where(j == 0, left, eye)]
    return np.choose(random.integers(len(options), size=(count, 1, 1)), options)


def _orders(shape: tuple[int, int, int], random: np.random.Generator) -> Stack:
    return np.argsort(random.random((shape[0], shape[1], 1)), axis=1) % shape[2]
