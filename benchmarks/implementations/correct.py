"""Correct implementations. Apart from the reshaped ones, their solvers share no code with `bounds.quadratic`."""

import warnings
from functools import partial

import numpy as np
from scipy.optimize import minimize

from bounds import quadratic
from bounds.testing import check_bandit, check_estimator, check_transfer


def features(X):
    return np.einsum("ni,nj->nij", X, X).reshape(len(X), -1)


def root(phi):
    values, vectors = np.linalg.eigh(phi)
    return vectors * np.sqrt(np.maximum(values, 0))


def project(phi, phi_max):
    values, vectors = np.linalg.eigh(phi)
    values = np.maximum(values, 0)
    return vectors * (values * phi_max / max(np.linalg.norm(values), phi_max)) @ vectors.T


def loss_and_gradient(theta, X, y):
    residual = np.square(X @ theta).sum(axis=1) - y
    return np.mean(residual**2), 4 * X.T @ (residual[:, None] * (X @ theta)) / len(y)


def solve_conic(objective, constraints, solver):
    import cvxpy as cp

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        cp.Problem(cp.Minimize(objective), constraints).solve(solver=solver)


def conic(X, y, phi_max, solver="CLARABEL"):
    import cvxpy as cp

    phi = cp.Variable((X.shape[1],) * 2, PSD=True)
    loss = cp.sum_squares(features(X) @ cp.vec(phi, order="C") - y) / len(y)
    solve_conic(loss, [cp.norm(phi, "fro") <= phi_max], solver)
    return root(phi.value)


def lbfgs(X, y, phi_max):
    """L-BFGS on free u and s, where phi = phi_max u u^T / (|u u^T| + s^2) covers the feasible set."""
    d = X.shape[1]

    def parts(flat):
        u, s = flat[1:].reshape(d, -1), flat[0]
        size = np.linalg.norm(u @ u.T)
        return u, s, size, np.sqrt(phi_max / (size + s**2))

    def objective(flat):
        u, s, size, factor = parts(flat)
        loss, gradient = loss_and_gradient(factor * u, X, y)
        inward = np.vdot(gradient, u) / (size + s**2)
        return loss, factor * np.append(-inward * s, gradient - inward * u @ u.T @ u / size)

    start = np.append(1, np.random.default_rng(0).standard_normal(d * (d + 1)) / (2 * d))
    options = {"ftol": 1e-16, "gtol": 1e-13, "maxiter": 5000}
    u, _, _, factor = parts(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)
    return factor * u


def fista(X, y, phi_max, steps=20_000, projection=project, ridge=0.0, rest=1e-10):
    d, A = X.shape[1], features(X)
    second, cross = A.T @ A / len(y) + ridge * np.eye(d * d), A.T @ y / len(y)
    rate = 1 / max(np.linalg.eigvalsh(second)[-1], 1e-300)
    phi = ahead = np.zeros((d, d))
    age = 0
    for _ in range(steps):
        previous, phi = phi, projection(ahead - rate * (second @ ahead.ravel() - cross).reshape(d, d), phi_max)
        if np.linalg.norm(phi - ahead) <= rest * np.linalg.norm(phi):
            break
        age = 0 if np.vdot(ahead - phi, phi - previous) > 0 else age + 1
        ahead = phi + age / (age + 3) * (phi - previous)
    return root(phi)


def wide_and_rotated(X, y, phi_max):
    d = X.shape[1]
    rows = np.linalg.qr(np.random.default_rng(d).standard_normal((2 * d + 1, d)))[0].T
    return (quadratic.fit(X, y, phi_max).theta @ rows).tolist()


def narrowest(X, y, phi_max):
    theta = quadratic.fit(X, y, phi_max).theta
    return theta[:, np.linalg.norm(theta, axis=0) > 0].astype(np.float32)


def near_conic(X, y, center, radius):
    """The convex form: phi >= theta theta^T, with the distance written through trace(phi)."""
    import cvxpy as cp

    d, k = center.shape
    block = cp.Variable((d + k, d + k), PSD=True)
    phi, theta = block[:d, :d], block[:d, d:]
    squared_distance = cp.trace(phi) - 2 * cp.sum(cp.multiply(theta, center)) + np.sum(center**2)
    loss = cp.sum_squares(features(X) @ cp.vec(phi, order="C") - y) / len(y)
    solve_conic(loss, [block[d:, d:] == np.eye(k), squared_distance <= radius**2], "CLARABEL")
    return quadratic.align(root(phi.value), center)


def into_ball(theta, center, radius):
    return center + (theta - center) * radius / max(np.linalg.norm(theta - center), radius)


def near_descent(X, y, center, radius, steps=20_000, start=None, projection=into_ball, rest=1e-9):
    """Projected gradient on theta from the centre, with momentum and backtracking."""
    theta = ahead = center if start is None else projection(start, center, radius)
    rate, age = 1 / (np.mean(np.sum(X**2, axis=1) ** 2) * (np.sum(center**2) + radius**2)), 0
    for _ in range(steps):
        loss, gradient = loss_and_gradient(ahead, X, y)
        for _ in range(60):
            step = projection(ahead - rate * gradient, center, radius) - ahead
            model = loss + np.vdot(gradient, step) + np.vdot(step, step) / (2 * rate)
            if loss_and_gradient(ahead + step, X, y)[0] <= model + 1e-15 * loss:
                break
            rate /= 2
        previous, theta, rate = theta, ahead + step, rate * 1.1
        if np.linalg.norm(step) <= rest * np.linalg.norm(theta):
            break
        age = 0 if np.vdot(step, theta - previous) < 0 else age + 1
        ahead = theta + age / (age + 3) * (theta - previous)
    return theta


def cube(d, m, rng):
    return rng.uniform(-1, 1, (m, d)) / np.sqrt(d)


def top(theta):
    return np.linalg.eigh(theta @ theta.T)[1][:, -1]


def ours(X, y, phi_max):
    return quadratic.fit(X, y, phi_max).theta


def play(pull, d, T, m, phi_max, rng, draw=cube, fit=ours, act=top):
    X = draw(d, m, rng)
    return act(fit(X, np.array([pull(x) for x in X]), phi_max))


def sorted_by_column(d, m, rng):
    X = (1 - 2 * rng.random((d, m), np.float32).T.astype(float)) / np.sqrt(d)
    return X[np.argsort(X[:, 0])]


def left_singular_vector(theta):
    """The other sign, and the zero action where every action ties."""
    return -np.linalg.svd(theta)[0][:, 0] * theta.any()


def play_from_one_buffer(pull, d, T, m, phi_max, rng):
    x, X, y = np.empty(d), [], []
    for _ in range(m):
        x[:] = [rng.choice((-1, 1)) * rng.random() / np.sqrt(d) for _ in range(d)]
        X.append(x.copy())
        y.append(pull(x))
    return list(top(conic(np.array(X), np.array(y), phi_max)))


CORRECT = {
    "cvxpy with Clarabel": (check_estimator, conic),
    "tight L-BFGS": (check_estimator, lbfgs),
    "wide, rotated, as lists": (check_estimator, wide_and_rotated),
    "no spare columns, in single precision": (check_estimator, narrowest),
    "bandit: L-BFGS, sorted pulls, other sign": (
        check_bandit,
        partial(play, draw=sorted_by_column, fit=lbfgs, act=left_singular_vector),
    ),
    "bandit: Clarabel, one buffer, signs drawn apart": (check_bandit, play_from_one_buffer),
    "transfer: semidefinite form with Clarabel": (check_transfer, near_conic),
    "transfer: projected gradient on theta": (check_transfer, near_descent),
}
