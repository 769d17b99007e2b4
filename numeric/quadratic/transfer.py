"""The two-stage estimator of Section 5, and its second stage: least squares over a ball of parameters."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from numeric.quadratic.arguments import Array, floats, magnitude
from numeric.quadratic.estimator import minimise
from numeric.quadratic.loss import Loss
from numeric.quadratic.network import Fit, norm, rotated

_NEWTON_STEPS = 500
_NARROW_STARTS = 20


def fit_near(X: ArrayLike, y: ArrayLike, center: ArrayLike, radius: float) -> Fit:
    """Minimise the mean squared loss over theta within Frobenius distance `radius` of the d by k matrix `center`.

    For k >= d the ball's image in phi is convex, and the minimum is global. For k < d it is the best of several
    local minima, and `gap` may stay large.
    """
    radius = magnitude("radius", radius)
    loss = Loss.of(X, y)
    middle = floats("center", center, (loss.d, "k"))
    if middle.shape[1] <= loss.d:
        return _minimise_near(loss, middle, radius)
    # Any theta can be rotated into d dimensions that hold the rows of the centre, and comes no farther from it.
    frame = np.linalg.qr(middle.T)[0]
    square = _minimise_near(loss, middle @ frame, radius)
    return Fit(middle + (square.theta - middle @ frame) @ frame.T, square.gap)


def transfer(
    X_proxy: ArrayLike, y_proxy: ArrayLike, X_gold: ArrayLike, y_gold: ArrayLike, radius: float, *, phi_max: float = 1.0
) -> Fit:
    """Fit the proxy data, and then the gold data within `radius` of that fit. Both keep |phi| <= `phi_max`."""
    radius, phi_max = magnitude("radius", radius), magnitude("phi_max", phi_max)
    proxy = Loss.of(X_proxy, y_proxy, suffix="_proxy")
    gold = Loss.of(X_gold, y_gold, suffix="_gold", d=proxy.d)
    center = minimise(proxy, phi_max).theta
    # A minimiser under one of the two constraints that meets the other is a minimiser under both.
    alone = minimise(gold, phi_max)
    if norm((theta := rotated(alone.theta, center)) - center) <= radius:
        return Fit(theta, alone.gap)
    near = _minimise_near(gold, center, radius)
    if norm(near.phi) <= phi_max * (1 + 1e-12):
        return near
    return _minimise_near_within(gold, center, radius, phi_max)


def _minimise_near_within(loss: Loss, center: Array, radius: float, phi_max: float) -> Fit:
    """Bisects on the multiplier of |phi|^2 <= phi_max^2, which acts as a ridge."""
    best = Fit(center, _certified(loss, center, center, radius).gap)
    low, high = -16.0, 16.0
    for _ in range(60):
        exponent = (low + high) / 2
        weight = 10**exponent * norm(loss.cross) / phi_max
        found = _newton(loss.with_ridge(weight), best.theta, center, radius)
        room = phi_max**2 - norm(found.phi) ** 2
        if room < 0:
            low = exponent
            continue
        high, best = exponent, Fit(found.theta, found.gap + weight * room)  # Weak duality.
        if weight * room <= loss.negligible(phi_max):
            break
    return best


def _minimise_near(loss: Loss, center: Array, radius: float) -> Fit:
    if not radius or not loss.second.any():
        return Fit(center, 0.0)
    best = _newton(loss, center, center, radius)
    d, k = center.shape
    rng = np.random.default_rng(0)
    for _ in range(_NARROW_STARTS if k < d else 0):
        if best.gap <= 1000 * loss.negligible(norm(best.phi)):
            break
        offset = rng.standard_normal((d, k))
        offset *= min(radius, 2 * (norm(center) + norm(best.theta))) / norm(offset)
        found = _newton(loss, center + offset, center, radius)
        if loss.change(best.theta, found.theta - best.theta) < 0:
            best, found = found, best
        best = Fit(best.theta, min(best.gap, found.gap))
    return best


def _newton(loss: Loss, theta: Array, center: Array, radius: float) -> Fit:
    """Each step minimises a damped quadratic model over the ball exactly, so a saddle does not hold it."""
    damping = 0.0
    for _ in range(_NEWTON_STEPS):
        if (found := _certified(loss, theta, center, radius)).gap <= loss.negligible(norm(found.phi)):
            return found
        values, vectors = np.linalg.eigh(loss.hessian(theta))
        slopes = (2 * loss.gradient(found.phi) @ theta).ravel() @ vectors
        offset = (theta - center).ravel() @ vectors
        largest = float(np.abs(values).max())
        damping = max(damping / 5, 1e-15 * largest) if damping else largest or norm(slopes) / radius
        while True:
            move = _step_in_ball(values + damping, slopes, offset, radius)
            step = (vectors @ move).reshape(theta.shape)
            promised = float(slopes @ move + values @ move**2 / 2)
            if loss.change(theta, step) < min(0, promised / 10):
                break
            if not norm(step) > 1e-15 * (norm(theta) + norm(center)) or damping > 1e30 * largest > 0:
                return found
            damping *= 4
        # A rotation is free, and a model that is only quadratic would follow its curve slowly.
        theta = rotated(theta + step, center)
    return _certified(loss, theta, center, radius)


def _certified(loss: Loss, theta: Array, center: Array, radius: float) -> Fit:
    """L lies above its tangent in phi. That is a quadratic in theta, whose least value on the ball can be found."""
    values, vectors = np.linalg.eigh(loss.gradient(theta @ theta.T))
    curvatures = np.repeat(2 * values, theta.shape[1])
    slopes = curvatures * (vectors.T @ theta).ravel()
    move = _step_in_ball(curvatures, slopes, (vectors.T @ (theta - center)).ravel(), radius)
    return Fit(theta, max(0.0, -float(slopes @ move + curvatures @ move**2 / 2)))


def _step_in_ball(curvatures: Array, slopes: Array, offset: Array, radius: float) -> Array:
    """The s with |offset + s| <= radius that minimises sum(slopes s + curvatures s^2 / 2), for rising curvatures.

    This is the trust-region problem: s is stationary for a multiplier that leaves no curvature negative.
    """
    least = max(0.0, -float(curvatures[0]))
    lifted, pull = curvatures + least, curvatures * offset - slopes
    extra = max(float((np.abs(pull) / radius - lifted).max()), 0.0)  # With less, one coordinate alone is too long.
    for _ in range(100):
        divisors = np.where(lifted + extra > 0, lifted + extra, 1)
        point = pull / divisors
        length = norm(point)
        if length <= radius * (1 + 1e-15):
            break
        # 1/length is concave in the multiplier, so Newton's method rises to the root without passing it.
        extra += (length / radius - 1) / float(np.sum((point / length) ** 2 / divisors))
    if least and not extra:  # Nothing pulls along the most negative curvature, so it takes up the rest of the radius.
        point[0] = math.sqrt(max(0.0, radius**2 - length**2))
    return point - offset
