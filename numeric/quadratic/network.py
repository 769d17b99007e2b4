"""The network f(x) = |theta^T x|^2 = x^T phi x, which sees theta only through phi = theta theta^T."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numeric.quadratic.arguments import Array, floats


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted network. Its mean squared loss is within `gap` of the least that the constraints allow."""

    theta: Array
    gap: float

    @property
    def phi(self) -> Array:
        return self.theta @ self.theta.T


def predict(theta: ArrayLike, X: ArrayLike) -> Array:
    """The output of the d by k network `theta` at each row of `X`, or at one input."""
    weights = floats("theta", theta, ("d", "k"))
    d = len(weights)
    outputs: Array = np.square(floats("X", X, ("n", d), (d,)) @ weights).sum(axis=-1)
    return outputs


def align(theta: ArrayLike, target: ArrayLike) -> Array:
    """The rotation `theta @ R` that is nearest to `target` (Lemma E.3). It computes the same function as `theta`.

    If the widths differ, the narrower matrix gains columns of zeros.
    """
    moved = floats("theta", theta, ("d", "k"))
    fixed = floats("target", target, (len(moved), "k"))
    width = max(moved.shape[1], fixed.shape[1])
    return rotated(*(np.pad(it, ((0, 0), (0, width - it.shape[1]))) for it in (moved, fixed)))


def rotated(theta: Array, target: Array) -> Array:
    # Procrustes: the orthogonal factor of theta^T target has the largest inner product with it.
    left, _, right = np.linalg.svd(theta.T @ target)
    nearest: Array = theta @ left @ right
    return nearest


def norm(array: Array) -> float:
    """The Frobenius norm."""
    return float(np.linalg.norm(array))
