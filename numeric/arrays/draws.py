"""Values of every sort, built from a source of choices. Choice 0 is the simplest, so Hypothesis can shrink them.

The number of choices that a value takes does not depend on the choices, so changing one leaves the rest in place.
"""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np

from numeric.arrays.operations import Value, magnitude
from numeric.region import Span

USUAL_SIZE = 6
_LARGEST_DRAWN = 32
_EXPONENTS = (0, 0, 0, 0, 0, -1, -1, -1, 1, 1, -2, 2, -3, 3, -4, 4, -6, 6)
_SMALL, _MODERATE = 7, 12  # How many of those exponents stay within one decade, and two.
_STYLES = (*("plain",) * 6, "diagonal", "diagonal", "low rank", "low rank", "repeated", "near", "near", "graded")
T = TypeVar("T")


class Source(Protocol):
    wide: bool  # Whether scalars span twelve decades, and not five.

    def pick(self, count: int) -> int:
        """One of 0, ..., count - 1."""

    def entries(self, rows: int, columns: int) -> Value:
        """An array of numbers of order 1."""


class RandomSource:
    wide = False

    def __init__(self, seed: int) -> None:
        self._choices = random.Random(seed)
        self._normal = np.random.default_rng(seed)

    def pick(self, count: int) -> int:
        return int(self._choices.random() * count)

    def entries(self, rows: int, columns: int) -> Value:
        entries = self._normal.standard_normal((rows, columns))
        return entries if self.pick(5) else np.round(entries) + 0.0


def one_of(source: Source, options: Sequence[T]) -> T:
    return options[source.pick(len(options))]


def draw_size(source: Source, span: Span) -> int:
    low = math.ceil(max(span.low, 1))
    step, rare = source.pick(7), source.pick(_LARGEST_DRAWN * 4)
    if rare >= _LARGEST_DRAWN * 3 and USUAL_SIZE < span.high < math.inf:
        return int(min(low + rare % _LARGEST_DRAWN, span.high))
    sizes = range(low, int(max(low, min(max(USUAL_SIZE, low + 2), span.high))) + 1)
    return sizes[step] if step < len(sizes) else sizes[(step - len(sizes) + 1) % len(sizes)]


def draw_scalar(source: Source, span: Span, whole: bool, small: bool) -> float:
    """A closed end or 0, a short decimal of any magnitude, or a point at such a distance from an end."""
    kind, digit = source.pick(12), source.pick(9)
    exponent = one_of(source, _EXPONENTS[:_SMALL] if small else _EXPONENTS if source.wide else _EXPONENTS[:_MODERATE])
    negative, decimals = source.pick(2), source.pick(100)
    size = float(f"{1 + digit}.{decimals * (kind > 4):02}e{abs(exponent) if whole else exponent}")
    low, high = span.low, span.high
    ends = [end for end, is_open in ((low, span.low_open), (high, span.high_open)) if not is_open]
    special = [0.0] * (low < 0 < high) + sorted(ends, key=abs)
    signed = -size if high <= 0 or (negative and low < 0) else size
    if special and kind in (0, 11):
        value = special[0 if kind == 0 else -1]
    elif low < signed < high and (kind < 8 or high - low == math.inf):
        value = signed
    elif high - low < math.inf:
        value = low + (high - low) * (size / 2 if size <= 1 and not whole else _share(size, negative))
    else:
        value = low + size * max(1, abs(low)) if low > -math.inf else high - size * max(1, abs(high))
    return float(round(value)) if whole else value


def _share(size: float, from_below: int) -> float:
    return 0.5 / size if from_below else 1 - 0.5 / size


def draw_array(source: Source, sort: str, rows: int, columns: int, earlier: Sequence[Value]) -> Value:
    """`earlier` are arrays of the same shape, one of which it may nearly equal."""
    style, detail = one_of(source, _STYLES), source.pick(12)
    scale = 10.0 ** one_of(source, _EXPONENTS[:_MODERATE])
    x = source.entries(rows, columns)
    if style == "near" and earlier:
        other = earlier[-1 - detail % len(earlier)]
        step = (0.1, 0.3, 0.01, 1e-3, 1e-4, 0.0)[detail // 2] * (magnitude(other) or 1) / (magnitude(x) or 1)
        return nearest(sort, other + step * x)
    if sort in ("distribution", "stochastic"):
        return nearest(sort, _weights(style, detail, x))
    if sort == "orthogonal":
        return np.diag(np.where(x.diagonal() < 0, -1.0, 1.0)) if style == "diagonal" else nearest(sort, x)
    if style == "diagonal":
        x = x * np.roll(np.eye(rows, columns), detail * (columns == 1), axis=0)
    elif style == "low rank" and min(rows, columns) == 1:
        x = np.maximum(x, 0) if detail % 3 else np.sign(x)
    elif style == "low rank":
        rank = 1 + detail % (min(rows, columns) - 1)
        x = x[:, :rank] @ (x[:, :rank].T if sort == "symmetric" else x[:rank]) * (-1) ** (detail > 7)
    if sort == "symmetric":
        x = np.triu(x) + np.triu(x, 1).T
    elif sort == "psd":
        x = x @ x.T
    if style in ("repeated", "graded"):
        x = _respaced(sort, style, detail, x)
    return x * scale + 0.0


def _weights(style: str, detail: int, x: Value) -> Value:
    if style == "diagonal":
        return (x == x.max(axis=int(x.shape[1] > 1), keepdims=True)) * 1.0
    if style == "low rank":
        return np.maximum(x, 0) if detail % 2 else (x > 0) * 1.0
    return np.exp(3 * x) if style == "graded" else 1 + x * x if style == "repeated" else np.abs(x)


def _respaced(sort: str, style: str, detail: int, x: Value) -> Value:
    """The same singular vectors, with values that repeat or that fall over decades."""
    if min(x.shape) == 1:
        return np.full(x.shape, x.flat[0]) if style == "repeated" else x**3
    if sort in ("symmetric", "psd"):
        values, left = np.linalg.eigh(x)
        right = left.T
    else:
        left, values, right = np.linalg.svd(x, full_matrices=False)
    if style == "graded":
        values = values * 10.0 ** np.linspace(-3, 0, len(values))[:: 1 if sort == "psd" else -1]
    else:
        start = detail % (len(values) - 1)
        values[start : start + 2 + detail // 6 * len(values)] = values[start + 1]
    x = (left * values) @ right
    return (x + x.T) / 2 if sort in ("symmetric", "psd") else x


def nearest(sort: str, x: Value) -> Value:
    """A value of the sort near `x`; `x` itself, to rounding, if it is one."""
    match sort:
        case "int":
            return float(round(x))
        case "symmetric":
            return (x + x.T) / 2
        case "psd":
            values, vectors = np.linalg.eigh((x + x.T) / 2)
            x = x if values[0] >= 0 else (vectors * np.maximum(values, 0)) @ vectors.T
            return (x + x.T) / 2
        case "orthogonal":
            left, _, right = np.linalg.svd(x, full_matrices=False)
            return left @ right
        case "distribution" | "stochastic":
            axis = int(sort == "stochastic")
            x = np.maximum(x, 0)
            x = x + (x.sum(axis=axis, keepdims=True) == 0)
            return x / x.sum(axis=axis, keepdims=True)
    return x
