"""The random truths and data that the experiments share."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from numeric.quadratic.arguments import Array
from numeric.quadratic.network import predict


def network(spectrum: Sequence[float], rng: np.random.Generator) -> Array:
    """A theta whose phi has these eigenvalues, and random eigenvectors."""
    theta: Array = np.linalg.qr(rng.standard_normal((len(spectrum), len(spectrum))))[0] * np.sqrt(spectrum)
    return theta


def labels(theta: Array, X: Array, xi_max: float, rng: np.random.Generator) -> Array:
    return predict(theta, X) + rng.uniform(-xi_max, xi_max, len(X))


def worst_squared_error(phi: Array, theta: Array, x_max: float = 1.0) -> float:
    """Over the ball, against the network `theta`. It is reached at an extreme eigenvector of the difference."""
    return float(x_max**2 * np.linalg.norm(phi - theta @ theta.T, 2)) ** 2
