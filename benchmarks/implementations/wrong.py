"""Planted bugs. The checks were designed with these in mind."""

from functools import partial

import numpy as np

from benchmarks.implementations.correct import (
    cube,
    features,
    fista,
    into_ball,
    near_descent,
    ours,
    play,
    project,
    root,
    top,
)
from bounds import quadratic
from bounds.testing import check_bandit, check_estimator, check_transfer


def phi_of(X, y, phi_max):
    return quadratic.fit(X, y, phi_max).phi


def near(X, y, center, radius):
    return quadratic.fit_near(X, y, center, radius).theta


def off_diagonal_doubled(X, y, phi_max):
    phi = phi_of(X, y, phi_max)
    return root(2 * phi - np.diag(np.diag(phi)))


def onto_ball_only(phi, phi_max):
    return phi * phi_max / max(np.linalg.norm(phi), phi_max)


def power_iterations(theta, steps):
    x = np.ones(len(theta)) / np.sqrt(len(theta))
    for _ in range(steps if theta.any() else 0):
        x = theta @ (theta.T @ x)
        x /= np.linalg.norm(x)
    return x


def onto_operator_ball(phi, phi_max):
    values, vectors = np.linalg.eigh(phi)
    return vectors * np.clip(values, 0, phi_max) @ vectors.T


def solve_then_project(X, y, phi_max):
    return root(project(np.linalg.lstsq(features(X), y)[0].reshape(X.shape[1], -1), phi_max))


def overwrites_labels(X, y, phi_max):
    theta = ours(X, y, phi_max)
    y -= quadratic.predict(theta, X)
    return theta


def remembering(key):
    """A fit that caches its answers under `key(X, y)`."""
    answers = {}
    return lambda X, y, phi_max: answers.setdefault(key(X, y), ours(X, y, phi_max))


def stalls_at_low_rank(X, y, phi_max):
    """Equal columns stay equal under descent, which ends at a stationary point of rank one."""
    theta = quadratic.descend(X, y, np.full((X.shape[1],) * 2, 0.1), steps=300)
    return theta if np.linalg.norm(theta @ theta.T) <= phi_max else ours(X, y, phi_max)


def drops_small_eigenvalues(X, y, phi_max):
    theta = ours(X, y, phi_max)
    return theta * (np.square(theta).sum(axis=0) > 1e-3)


def on_sphere(d, m, rng):
    X = rng.standard_normal((m, d))
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def near_then_project(X, y, center, radius):
    return into_ball(quadratic.align(ours(X, y, 1e6), center), center, radius)


def into_box(theta, center, radius):
    return center + np.clip(theta - center, -radius, radius)


def overwrites_center(X, y, center, radius):
    center[...] = near(X, y, center, radius)
    return center


def bandit(**parts):
    return check_bandit, partial(play, **parts)


# The bugs on which the paper's headline bounds were tried, and caught none.
FIRST = {
    "returns zero": (check_estimator, lambda X, y, phi_max: np.zeros((X.shape[1],) * 2)),
    "off-diagonal entries doubled": (check_estimator, off_diagonal_doubled),
    "stops after 5 steps": (check_estimator, partial(fista, steps=5)),
    "no psd projection": (check_estimator, partial(fista, projection=onto_ball_only)),
    "norm bound ignored": (check_estimator, lambda X, y, phi_max: ours(X, y, 1e6)),
    "half the data dropped": (check_estimator, lambda X, y, phi_max: ours(X[::2], y[::2], phi_max)),
    "stray ridge of 1e-4": (check_estimator, partial(fista, ridge=1e-4)),
    "theta without the square root": (check_estimator, phi_of),
    "bottom eigenvector": bandit(act=lambda theta: np.linalg.eigh(theta @ theta.T)[1][:, 0]),
    "eigenvector row for column": bandit(act=lambda theta: np.linalg.eigh(theta @ theta.T)[1][-1]),
    "action scaled into the cube": bandit(act=lambda theta: top(theta) / np.abs(top(theta)).max() / len(theta) ** 0.5),
    "3 power iterations": bandit(act=partial(power_iterations, steps=3)),
}

FURTHER = {
    "operator norm in the bound": (check_estimator, partial(fista, projection=onto_operator_ball)),
    "bound squared": (check_estimator, lambda X, y, phi_max: ours(X, y, phi_max**2)),
    "least squares, then one projection": (check_estimator, solve_then_project),
    "overwrites y": (check_estimator, overwrites_labels),
    "cache that forgets phi_max": (check_estimator, remembering(lambda X, y: (X.tobytes(), y.tobytes()))),
    "stalls at a stationary point": (check_estimator, stalls_at_low_rank),
    "absolute cut of eigenvalues": (check_estimator, drops_small_eigenvalues),
    "reads 10,000 rows at most": (check_estimator, lambda X, y, phi_max: ours(X[:10_000], y[:10_000], phi_max)),
    "bandit: explores the sphere": bandit(draw=on_sphere),
    "bandit: cube 2% too small": bandit(draw=lambda d, m, rng: 0.98 * cube(d, m, rng)),
    "bandit: positive orthant": bandit(draw=lambda d, m, rng: np.abs(cube(d, m, rng))),
    "bandit: fixed seed": bandit(draw=lambda d, m, rng: cube(d, m, np.random.default_rng(0))),
    "bandit: one pull too many": bandit(draw=lambda d, m, rng: cube(d, m + 1, rng)),
    "bandit: one pull too few": bandit(draw=lambda d, m, rng: cube(d, max(m - 1, 1), rng)),
    "bandit: norm bound ignored": bandit(fit=lambda X, y, phi_max: ours(X, y, 1e6)),
    "transfer: radius squared": (check_transfer, lambda X, y, center, radius: near(X, y, center, radius**2)),
    "transfer: radius ignored": (check_transfer, lambda X, y, center, radius: near(X, y, center, 1e3)),
    "transfer: returns the centre": (check_transfer, lambda X, y, center, radius: center),
    "transfer: ball about zero": (check_transfer, lambda X, y, center, radius: near(X, y, 0 * center, radius)),
    "transfer: fit, then one projection": (check_transfer, near_then_project),
    "transfer: box for ball": (check_transfer, partial(near_descent, projection=into_box)),
    "transfer: stops after 20 steps": (check_transfer, partial(near_descent, steps=20)),
    "transfer: overwrites the centre": (check_transfer, overwrites_center),
}
