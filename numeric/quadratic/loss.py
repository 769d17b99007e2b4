"""The mean squared loss as a quadratic in phi. Its coefficients are sufficient statistics, of a size free of n."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from numeric.quadratic.arguments import Array, Indices, numbers
from numeric.quadratic.network import norm
from symbolic.errors import InputError

_BATCH_ENTRIES = 2**19
_LARGEST_MOMENT = 1e150  # Norms square the moments.


@cache
def _triangle(d: int) -> tuple[Indices, Indices, Array]:
    rows, columns = np.triu_indices(d)
    return rows, columns, np.where(rows == columns, 1, np.sqrt(2))


def pack(symmetric: Array) -> Array:
    """The upper triangle, weighted so that inner products are kept."""
    rows, columns, weights = _triangle(symmetric.shape[-1])
    return symmetric[..., rows, columns] * weights


def unpack(packed: Array, d: int) -> Array:
    rows, columns, weights = _triangle(d)
    symmetric = np.empty((*packed.shape[:-1], d, d))
    symmetric[..., rows, columns] = symmetric[..., columns, rows] = packed / weights
    return symmetric


def batch_size(d: int) -> int:
    return max(256, _BATCH_ENTRIES // (d * (d + 1) // 2))


@dataclass(frozen=True, eq=False)
class Loss:
    """L(phi) = v^T second v - 2 cross^T v + at_zero, where v = pack(phi)."""

    d: int
    second: Array
    cross: Array
    at_zero: float

    @staticmethod
    def of(X: ArrayLike, y: ArrayLike, *, suffix: str = "", d: int | str = "d") -> Loss:
        """`suffix` ends the arguments' names in an error."""
        inputs = numbers(f"X{suffix}", X, ("n", d))
        n, columns = inputs.shape
        labels = numbers(f"y{suffix}", y, (n,))
        size = batch_size(columns)
        batches = ((inputs[start : start + size], labels[start : start + size]) for start in range(0, n, size))
        return Loss.of_batches(columns, batches, f"`X{suffix}` and `y{suffix}`")

    @staticmethod
    def of_batches(d: int, batches: Iterable[tuple[Array, Array]], source: str) -> Loss:
        weights = np.append(_triangle(d)[2], 1)
        n, sums = 0, np.zeros((len(weights), len(weights)))
        for X, y in batches:
            n += len(y)
            with np.errstate(over="ignore", invalid="ignore"):
                sums += _products(X, y)
        if not np.abs(sums).max() / n < _LARGEST_MOMENT:
            raise InputError(f"{source}: expected moments below {_LARGEST_MOMENT:g}; rescale the data")
        moments = sums * np.outer(weights, weights) / n
        return Loss(d, moments[:-1, :-1].copy(), moments[-1, :-1].copy(), float(moments[-1, -1]))

    def gradient(self, phi: Array) -> Array:
        return unpack(2 * (self.second @ pack(phi) - self.cross), self.d)

    def change(self, theta: Array, step: Array) -> float:
        """L at theta + step less L at theta. Subtracting the two values would lose a small change to rounding."""
        half = step @ (theta + step / 2).T
        move = pack(half + half.T)
        return float(move @ (self.second @ (2 * pack(theta @ theta.T) + move) - 2 * self.cross))

    def hessian(self, theta: Array) -> Array:
        """The second derivative in the entries of theta, taken row by row."""
        d, k = theta.shape
        halves = np.einsum("ia,bj->ijab", np.eye(d), theta).reshape(d * k, d, d)
        jacobian = pack(halves + halves.transpose(0, 2, 1))
        return 2 * jacobian @ self.second @ jacobian.T + 2 * np.kron(self.gradient(theta @ theta.T), np.eye(k))

    def with_ridge(self, weight: float) -> Loss:
        """L(phi) + weight |phi|^2."""
        return replace(self, second=self.second + weight * np.eye(len(self.second)))

    def negligible(self, phi_max: float) -> float:
        """A gap that is good enough: a tiny part of all that a fit can gain, plus the rounding of the gap itself."""
        linear_gain = 2 * phi_max * norm(self.cross)
        return 1e-13 * min(self.at_zero, linear_gain) + 2e-15 * linear_gain


def _products(X: Array, y: Array) -> Array:
    """The Gram matrix of the monomials x_i x_j with i <= j, and of y."""
    n, d = X.shape
    coordinates = np.ascontiguousarray(X.T, dtype=float)
    features = np.empty((d * (d + 1) // 2 + 1, n))
    start = 0
    for i in range(d):
        np.multiply(coordinates[i], coordinates[i:], out=features[start : start + d - i])
        start += d - i
    features[-1] = y
    return features @ features.T
