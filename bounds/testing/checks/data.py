"""The data that the checks draw, and the scale against which an error in the loss is measured."""

from __future__ import annotations

import numpy as np

from bounds.testing.checks.library import require_shown
from numeric.quadratic.arguments import Array
from numeric.quadratic.bandit import explore
from numeric.quadratic.loss import Loss
from numeric.quadratic.network import norm, predict

SAMPLES = (1, 2, 3, 5, 12, 40, 101, 300)
INPUTS = ("cube", "gaussian", "positive", "stretched", "grid", "subspace", "zero column")
NOISES = ("none", "small", "medium", "large", "outliers", "biased")
# The sizes of x and of phi. They set the loss, its gradient and the answer far from 1, together and apart.
UNITS = ((1, 1), (1, 0.05), (1, 20), (0.2, 1), (4, 1), (0.2, 25), (4, 0.05))

# Conic solvers stop at an absolute error of about 1e-8, so data of a smaller scale is judged as if it had this one.
_LEAST_SCALE = 0.1
# Gradient methods crawl where the loss is nearly flat in some direction, so there they get more room.
_FLAT, _ROOM_IF_FLAT = 1e-3, 100


def rotation(d: int, rng: np.random.Generator) -> Array:
    orthogonal, triangular = np.linalg.qr(rng.standard_normal((d, d)))
    uniform: Array = orthogonal * np.sign(np.diag(triangular))
    return uniform


def with_spectrum(spectrum: Array, rng: np.random.Generator) -> Array:
    """A symmetric matrix with random eigenvectors and eigenvalues in these ratios. Its norm is 1, unless it is 0."""
    vectors = rotation(len(spectrum), rng)
    phi: Array = vectors * (spectrum / (norm(spectrum) or 1)) @ vectors.T
    return phi


def inputs(kind: str, n: int, d: int, rng: np.random.Generator) -> Array:
    """Rows with a norm of about 1."""
    X: Array = explore(d, n, rng)
    match kind:
        case "gaussian":
            X = rng.standard_normal((n, d)) / np.sqrt(d)
        case "positive":
            X = X + 0.5 / np.sqrt(d)
        case "stretched":
            X = X * np.geomspace(1.5, 0.5, d) @ rotation(d, rng)
        case "grid":  # With rows that repeat, and rows of zeros.
            X = rng.integers(-1, 2, (n, d)) / np.sqrt(d)
            X[0, 0] = 1 / np.sqrt(d)
        case "subspace" | "zero column" if d > 1:
            X[:, rng.integers(d)] = 0
            X = X @ rotation(d, rng) if kind == "subspace" else X
    return X


def noise(kind: str, n: int, rng: np.random.Generator) -> Array:
    """For labels of a size up to about 1."""
    draws: Array = rng.uniform(-1, 1, n)
    match kind:
        case "outliers":
            return draws * np.where(rng.random(n) < 0.05, 5, 0.05)
        case "biased":
            return 0.1 * (draws + float(rng.choice((-1, 1))))
    return draws * {"none": 0, "small": 0.01, "medium": 0.1, "large": 1}[kind]


def quadratic_form(phi: Array, X: Array) -> Array:
    values: Array = ((X @ phi) * X).sum(axis=1)
    return values


def curvatures(X: Array, y: Array) -> tuple[float, float]:
    """Half the least and the greatest second derivative of the loss, over unit symmetric directions of phi."""
    least, greatest = np.linalg.eigvalsh(Loss.of(X, y).second)[[0, -1]]
    return float(least), float(greatest)


def slack(X: Array, y: Array, best: Array, tolerance: float) -> float:
    """What a solver may leave of the loss: a share of the size of its terms at the minimiser, if none cancelled."""
    reach = np.square(X).sum(axis=1) * norm(best @ best.T)
    least, greatest = curvatures(X, y)
    room = _ROOM_IF_FLAT if least < _FLAT * greatest else 1
    return tolerance * room * max(float(np.mean(y**2 + reach**2)), _LEAST_SCALE)


def require_least_loss(theta: Array, best: Array, X: Array, y: Array, tolerance: float) -> None:
    """`best` need only be feasible: if it is better, that proves theta wrong, however it was found."""
    complaint = "Its theta does not minimise the loss: a feasible rival does better"
    fitted = np.square(X @ theta).sum(axis=1)  # `predict` refuses a theta with no columns, which is the zero network.
    allowance = slack(X, y, best, tolerance)
    require_shown("least loss", complaint, allowance, y=y, fitted=fitted, rival=predict(best, X))
