"""The walk over a term that the two NumPy evaluators share. NaN stands for no value."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from typing import Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from symbolic.terms import Term

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Places = NDArray[np.intp]
Points = dict[Term, Array]
V = TypeVar("V")

SHORT_SUM = 200
_MOST_SUMMANDS = 400_000  # Over all points together; it bounds the memory that nested sums take.
FACTORIALS = np.array([float(math.factorial(n)) for n in range(171)])


def log_factorial(n: Array) -> Array:
    """Of integers from 0. Past the table, Stirling's series is exact to rounding."""
    series = (n + 0.5) * np.log(n) - n + math.log(2 * math.pi) / 2 + 1 / (12 * n) - 1 / (360 * n**3)
    return np.where(n <= 170, np.log(FACTORIALS[np.where((n >= 0) & (n <= 170), n, 0).astype(np.intp)]), series)


def is_count(n: Array) -> Mask:
    whole: Mask = n == np.floor(n)
    return whole & (n >= 0)


class Batch(ABC, Generic[V]):
    """Values of terms at the same points, each computed once. The variables' arrays need only broadcast together.

    Callers silence NumPy's warnings, which is cheaper done once than for each term.
    """

    def __init__(self, points: Mapping[Term, Array], longest_sum: int = SHORT_SUM) -> None:
        self.points = points
        self.longest_sum = longest_sum
        self.known: dict[Term, V] = {}
        # Inside a sum there is one point for each summand: the batch outside, its shape, and the point of each there.
        self.outside: tuple[Self, tuple[int, ...], Places] | None = None
        self.indices: tuple[Array, ...] = ()

    def __call__(self, term: Term) -> V:
        value = self.known.get(term)
        if value is None:
            value = self.known[term] = self._compute(term)
        return value

    def _compute(self, term: Term) -> V:
        if term.op == "num":
            return self.constant(term.value)
        if self.outside and not term.loose:
            batch, shape, owners = self.outside
            return self.spread(batch(term), shape, owners)
        match term.op:
            case "var":
                return self.exact(self.points[term])
            case "index":
                return self.exact(self.indices[term.value])
            case "let":
                return self(term.args[0])
            case "sum":
                return self._sum(term)
        return self.operate(term, [self(arg) for arg in term.args])

    def _sum(self, term: Term) -> V:
        body, low, high = term.args
        sizes = [np.shape(self.outside[2])] if self.outside else [np.shape(self.points[v]) for v in term.variables]
        shape = np.broadcast_shapes(*sizes)
        first, last = (np.broadcast_to(self.plain(self(end)), shape).ravel() for end in (low, high))
        lengths = np.maximum(last - first + 1, 0)
        valid = is_count(np.abs(first)) & is_count(np.abs(last)) & (lengths <= self.longest_sum)
        valid &= np.abs(first) < 2**53
        counts = np.where(valid, lengths, 0).astype(np.intp)
        if counts.sum() > _MOST_SUMMANDS:
            ordered = np.argsort(counts, kind="stable")
            dropped = ordered[np.cumsum(counts[ordered]) > _MOST_SUMMANDS]
            valid[dropped], counts[dropped] = False, 0
        owners = np.repeat(np.arange(counts.size), counts)
        index = first[owners] + (np.arange(owners.size) - (np.cumsum(counts) - counts)[owners])
        inside = type(self)(self.points, self.longest_sum)
        inside.outside = (self, shape, owners)
        inside.indices = (index, *(outer[owners] for outer in self.indices))
        return self.total(inside(body), owners, valid.reshape(shape))

    @abstractmethod
    def constant(self, value: Fraction) -> V: ...

    @abstractmethod
    def exact(self, values: Array) -> V: ...

    @abstractmethod
    def plain(self, value: V) -> Array: ...

    @abstractmethod
    def operate(self, term: Term, args: list[V]) -> V: ...

    @abstractmethod
    def spread(self, value: V, shape: tuple[int, ...], owners: Places) -> V:
        """The value at each summand's own point."""

    @abstractmethod
    def total(self, summands: V, owners: Places, valid: Mask) -> V:
        """The sum of each point's summands, in the shape of `valid`, and NaN where that is false."""


def spread(values: Array, shape: tuple[int, ...], owners: Places) -> Array:
    return np.broadcast_to(values, shape).ravel()[owners] if np.ndim(values) else values


def total(summands: Array, owners: Places, valid: Mask) -> Array:
    sums = np.bincount(owners, np.broadcast_to(summands, owners.shape), valid.size)
    return np.where(valid, sums.reshape(valid.shape), np.nan)
