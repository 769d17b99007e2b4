"""Test ridge regression and a sample mean against ridge.bounds: `pytest examples/test_ridge.py`."""

from pathlib import Path

import numpy as np
from hypothesis import given, settings

import bounds
from bounds.testing import assert_holds, assert_in_expectation, assert_with_probability, points

claims = bounds.load(Path(__file__).with_name("ridge.bounds"))


def ridge(X, y, penalty):
    return np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)


def error_of_mean(rng):
    return rng.integers(2, size=50).mean() - 0.5


@settings(deadline=None)
@given(points(claims["optimal"], penalty=(0.01, 100)))
def test_ridge_is_optimal(point):
    assert_holds(claims["optimal"], point, w=ridge(point["X"], point["y"], point["penalty"]))


def test_the_mean_is_usually_within_the_width():
    assert_with_probability(claims["width"], lambda rng: abs(error_of_mean(rng)), n=50, delta=0.05, within=(0, 1))


def test_the_mean_has_a_small_variance():
    assert_in_expectation(claims["variance"], lambda rng: {"error": error_of_mean(rng)}, n=50)
