"""Planted bugs that were written after the checks were finished, without running them."""

from functools import partial

import numpy as np

from benchmarks.implementations.correct import cube, fista, into_ball, near_descent, ours, play, project, root, top
from benchmarks.implementations.wrong import bandit, near, phi_of, power_iterations
from bounds import quadratic
from bounds.testing import check_bandit, check_estimator, check_transfer


def ball_before_cone(phi, phi_max):
    return project(phi * phi_max / max(np.linalg.norm(phi), phi_max), 1e100)


def distinct_rows(X, y, phi_max):
    kept = np.unique(X, axis=0, return_index=True)[1]
    return ours(X[kept], y[kept], phi_max)


def normalised_rows(X, y, phi_max):
    lengths = np.maximum(np.linalg.norm(X, axis=1), 1e-12)
    return ours(X / lengths[:, None], y / lengths**2, phi_max)


def whole_batches(X, y, phi_max):
    kept = len(y) // 256 * 256 or len(y)
    return ours(X[:kept], y[:kept], phi_max)


def standardised_columns(X, y, phi_max):
    sizes = np.maximum(np.sqrt(np.mean(X**2, axis=0)), 1e-9)
    return ours(X / sizes, y, phi_max * np.mean(sizes**2)) / sizes[:, None]


def clipped_outliers(X, y, phi_max):
    return ours(X, np.clip(y, y.mean() - 4 * y.std(), y.mean() + 4 * y.std()), phi_max)


def with_jitter(X, y, phi_max):
    return np.linalg.cholesky(phi_of(X, y, phi_max) + 1e-5 * np.eye(X.shape[1]))


def into_shared_output():
    outputs = {}

    def fit(X, y, phi_max):
        output = outputs.setdefault(X.shape[1], np.empty((X.shape[1],) * 2))
        output[...] = ours(X, y, phi_max)
        return output

    return fit


def antithetic(d, m, rng):
    half = cube(d, (m + 1) // 2, rng)
    return np.vstack([half, -half])[:m]


def shared_sign(d, m, rng):
    return np.abs(cube(d, m, rng)) * rng.choice((-1, 1), (m, 1))


def clipped_gaussian(d, m, rng):
    return np.clip(rng.standard_normal((m, d)) / np.sqrt(3), -1, 1) / np.sqrt(d)


def best_pull(pull, d, T, m, phi_max, rng):
    x = max(cube(d, m, rng), key=pull)
    return x / np.linalg.norm(x)


def own_schedule(pull, d, T, m, phi_max, rng):
    return play(pull, d, T, min(m, int(np.ceil(T ** (2 / 3)))), phi_max, rng)


def with_old_history():
    histories = {}

    def fit(X, y, phi_max):
        history = histories.setdefault(X.shape[1], [])
        history[:] = [*history[-1:], (X, y)]
        return ours(*map(np.concatenate, zip(*history, strict=True)), phi_max)

    return fit


def into_spectral_ball(theta, center, radius):
    left, values, right = np.linalg.svd(theta - center, full_matrices=False)
    return center + left * np.minimum(values, radius) @ right


def onto_sphere(X, y, center, radius):
    offset = near(X, y, center, radius) - center
    return center + offset * radius / max(np.linalg.norm(offset), 1e-12)


def first_columns(X, y, center, radius):
    return np.hstack([near(X, y, center[:, : len(center)], radius), center[:, len(center) :]])


def fits_the_residual(X, y, center, radius):
    offset = quadratic.align(ours(X, y - quadratic.predict(center, X), radius**2), center)
    return into_ball(center + offset, center, radius)


def capped(X, y, center, radius):
    theta = near(X, y, center, radius)
    return into_ball(theta / max(1, np.linalg.norm(theta @ theta.T) / 10) ** 0.5, center, radius)


def from_zero(X, y, center, radius):
    return near_descent(X, y, center, radius, start=0 * center)


BLIND = {
    "ball before cone": (check_estimator, partial(fista, projection=ball_before_cone, steps=2000)),
    "negative labels clipped": (check_estimator, lambda X, y, phi_max: ours(X, np.maximum(y, 0), phi_max)),
    "last row dropped": (check_estimator, lambda X, y, p: ours(X[: max(len(y) - 1, 50)], y[: max(len(y) - 1, 50)], p)),
    "repeated rows dropped": (check_estimator, distinct_rows),
    "rows normalised": (check_estimator, normalised_rows),
    "last partial batch dropped": (check_estimator, whole_batches),
    "bound on standardised columns": (check_estimator, standardised_columns),
    "outliers clipped": (check_estimator, clipped_outliers),
    "Cholesky with a jitter of 1e-5": (check_estimator, with_jitter),
    "shared output array": (check_estimator, into_shared_output()),
    "theta transposed": (check_estimator, lambda X, y, phi_max: ours(X, y, phi_max).T),
    "rank capped at 5": (check_estimator, lambda X, y, phi_max: root(phi_of(X, y, phi_max))[:, -5:]),
    "bound 0.1% tight": (check_estimator, lambda X, y, phi_max: ours(X, y, 0.999 * phi_max)),
    "stops at a step of 1e-4": (check_estimator, partial(fista, rest=1e-4)),
    "stray ridge of 1e-7": (check_estimator, partial(fista, ridge=1e-7)),
    "bandit: antithetic pulls": bandit(draw=antithetic),
    "bandit: one sign for all coordinates": bandit(draw=shared_sign),
    "bandit: clipped Gaussian": bandit(draw=clipped_gaussian),
    "bandit: half-width capped at 1/2": bandit(draw=lambda d, m, rng: cube(d, m, rng) * min(1, d**0.5 / 2)),
    "bandit: commits to its best pull": (check_bandit, best_pull),
    "bandit: its own m": (check_bandit, own_schedule),
    "bandit: keeps the last run's data": bandit(fit=with_old_history()),
    "bandit: forgets the first reward": bandit(fit=lambda X, y, p: ours(X[len(y) > 1 :], y[len(y) > 1 :], p)),
    "bandit: phi_max fixed at 1": bandit(fit=lambda X, y, phi_max: ours(X, y, 1)),
    "bandit: 30 power iterations": bandit(act=partial(power_iterations, steps=30)),
    "bandit: action of length 0.999": bandit(act=lambda theta: 0.999 * top(theta)),
    "bandit: entries made positive": bandit(act=lambda theta: np.abs(top(theta))),
    "transfer: spectral ball": (check_transfer, partial(near_descent, projection=into_spectral_ball, steps=2000)),
    "transfer: always on the sphere": (check_transfer, onto_sphere),
    "transfer: moves d columns only": (check_transfer, first_columns),
    "transfer: fits the residual": (check_transfer, fits_the_residual),
    "transfer: stray cap of 10 on phi": (check_transfer, capped),
    "transfer: descent from zero": (check_transfer, from_zero),
    "transfer: radius 1% short": (check_transfer, lambda X, y, center, radius: near(X, y, center, 0.99 * radius)),
    "transfer: stops at a step of 1e-4": (check_transfer, partial(near_descent, rest=1e-4)),
}
