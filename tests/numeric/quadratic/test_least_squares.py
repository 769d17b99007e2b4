"""The solvers reach the optimum, by their own certificates and against an independent convex solver."""

import tracemalloc

import cvxpy
import numpy as np
import pytest
from numpy.linalg import norm

from bounds.quadratic import align, descend, fit, fit_near, predict, transfer

INPUTS = {
    "plain": lambda X: X,
    "few": lambda X: X[:3],
    "repeated column": lambda X: X[:, [0, 1, 0]],
    "uneven columns": lambda X: X * [1, 0.1, 0.01],
    "off centre": lambda X: 1 + X / 10,
}
CENTRES = {
    "square": lambda rng: rng.standard_normal((3, 3)) / 2,
    "zero": lambda rng: np.zeros((3, 3)),
    "rank one": lambda rng: np.diag([1.0, 0, 0]),
    "wide": lambda rng: rng.standard_normal((3, 5)) / 3,
}


def data(inputs="plain", seed=0, noise=0.3):
    rng = np.random.default_rng(seed)
    X = INPUTS[inputs](rng.uniform(-1, 1, (40, 3)))
    return X, predict(rng.standard_normal((3, 2)) / 2, X) + rng.uniform(-noise, noise, len(X))


def loss(theta, X, y):
    return np.mean((predict(theta, X) - y) ** 2)


def optimum(X, y, phi_max=None, center=None, radius=None):
    d, k = X.shape[1], 1 if center is None else center.shape[1]
    lifted = cvxpy.Variable((d + k, d + k), PSD=True)
    phi, theta = lifted[:d, :d], lifted[:d, d:]
    constraints = [lifted[d:, d:] == np.eye(k)]
    if phi_max is not None:
        constraints.append(cvxpy.norm(phi, "fro") <= phi_max)
    if center is not None:
        constraints.append(cvxpy.trace(phi) - 2 * cvxpy.trace(center.T @ theta) + norm(center) ** 2 <= radius**2)
    residuals = cvxpy.sum(cvxpy.multiply(X @ phi, X), axis=1) - y
    return cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(residuals) / len(y)), constraints).solve(cvxpy.CLARABEL)


@pytest.mark.parametrize("phi_max", [0.2, 10])
@pytest.mark.parametrize("inputs", INPUTS)
def test_fit_is_feasible_and_optimal(inputs, phi_max):
    X, y = data(inputs)
    found = fit(X, y, phi_max)
    assert norm(found.phi) <= phi_max * (1 + 1e-12)
    assert 0 <= found.gap < 1e-10
    assert loss(found.theta, X, y) == pytest.approx(optimum(X, y, phi_max), abs=1e-6)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-6, 1), (1e5, 1e-3), (1, 1e9)])
def test_units_do_not_matter(x_unit, y_unit):
    (X, y), unit = data(), y_unit / x_unit**2
    assert fit(X * x_unit, y * y_unit, unit / 2).phi / unit == pytest.approx(fit(X, y, 0.5).phi, abs=1e-6)
    near = fit_near(X * x_unit, y * y_unit, np.eye(3) * unit**0.5, unit**0.5 / 2)
    assert near.phi / unit == pytest.approx(fit_near(X, y, np.eye(3), 0.5).phi, abs=1e-6)


@pytest.mark.parametrize("inputs", ["plain", "uneven columns"])
def test_a_bound_far_above_the_fit_costs_no_accuracy(inputs):
    X, y = data(inputs)
    least = loss(fit(X, y, 1e4).theta, X, y)
    assert loss(fit(X, y, 1e30).theta, X, y) == pytest.approx(least, abs=1e-10)
    assert loss(fit_near(X, y, np.zeros((3, 3)), 1e30).theta, X, y) == pytest.approx(least, abs=1e-10)


def test_lists_integers_and_degenerate_data():
    X, y = [[1, 0], [0, 1], [1, 1]], [1, 4, 9]
    assert fit(X, y, 10).phi == pytest.approx(np.array([[1, 2], [2, 4]]), abs=1e-5)
    # The squares overflow 8 bits.
    assert fit(np.array([[100]], np.int8), np.array([100], np.int8)).phi == pytest.approx(0.01)
    for found in (fit(X, [0, 0, 0]), fit(X, [-1, -1, -1]), fit([[0, 0]], [1]), fit(X, y, 0)):
        assert (found.gap, norm(found.phi)) == (0, 0)
    assert fit_near(X, y, [[1], [1]], 0).theta.tolist() == [[1], [1]]


def test_memory_does_not_grow_with_the_data():
    peaks = []
    for n in (30_000, 300_000):
        X, y = np.ones((n, 10), np.int8), np.ones(n, np.int8)
        tracemalloc.start()
        fit(X, y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.02 * peaks[0]


@pytest.mark.parametrize("radius", [0.3, 20])
@pytest.mark.parametrize("inputs", ["plain", "few", "repeated column"])
@pytest.mark.parametrize("centre", CENTRES)
def test_fit_near_is_feasible_and_optimal(centre, inputs, radius):
    (X, y), center = data(inputs), CENTRES[centre](np.random.default_rng(1))
    found = fit_near(X, y, center, radius)
    assert norm(found.theta - center) <= radius * (1 + 1e-12)
    assert found.gap < 1e-9
    assert loss(found.theta, X, y) == pytest.approx(optimum(X, y, None, center, radius), abs=1e-6)


def test_a_narrow_centre_at_a_spurious_minimum_is_left():
    X, y = [[1, 0], [0, 1], [0.5, 0.5]], [1, 1, 1]
    assert loss(fit_near(X, y, [[1], [-1]], 3).theta, X, y) < 1e-12


@pytest.mark.parametrize(("radius", "binding"), [(50, [0, 1]), (0.1, [1, 1]), (0.02, [1, 1])])
def test_transfer_is_optimal_under_both_constraints(radius, binding):
    X, y = data()
    proxy, gold = (X, predict(np.eye(3), X)), (X, 5 * y)
    found, center = transfer(*proxy, *gold, radius), fit(*proxy).theta
    used = np.array([norm(found.theta - center) / radius, norm(found.phi)])
    assert (used <= 1 + 1e-12).all()
    assert (used > 1 - 1e-6).tolist() == binding
    assert found.gap < 1e-9
    assert loss(found.theta, *gold) == pytest.approx(optimum(*gold, 1, center, radius), rel=1e-6)


def test_transfer_inside_the_norm_bound_is_fit_near():
    proxy, gold = data(seed=0), data(seed=1)
    expected = fit_near(*gold, fit(*proxy, 10).theta, 0.1)
    assert transfer(*proxy, *gold, 0.1, phi_max=10).phi == pytest.approx(expected.phi)


def test_descent_stays_at_a_spurious_minimum_only_when_narrow():
    X, y = [[1, 0], [0, 1], [0.5, 0.5]], [1, 1, 1]
    assert descend(X, y, [[1.2], [-0.7]]) == pytest.approx(np.array([[1], [-1]]))
    assert loss(descend(X, y, [[1.2, 0.01], [-0.7, 0.01]], steps=2000), X, y) < 1e-6


@pytest.mark.parametrize("width", [3, 6])
def test_wide_descent_reaches_the_convex_optimum(width):
    X, y = data()
    theta = descend(X, y, np.random.default_rng(2).standard_normal((3, width)))
    assert loss(theta, X, y) == pytest.approx(loss(fit(X, y, 100).theta, X, y), abs=1e-9)


@pytest.mark.parametrize("width", [2, 3, 5])
def test_align_undoes_a_rotation_of_any_width(width):
    rng = np.random.default_rng(3)
    theta = rng.standard_normal((3, 2))
    target = theta @ np.linalg.qr(rng.standard_normal((width, 2)))[0].T
    assert align(theta, target) == pytest.approx(target)
    assert align(target, theta) == pytest.approx(np.pad(theta, ((0, 0), (0, width - 2))))
