"""The two-stage estimator of Section 5, and its second stage: least squares over a ball of parameters."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from numeric.quadratic.arguments import Array, floats, magnitude
from numeric.quadratic.estimator import minimise
from numeric.quadratic.loss import Loss, pack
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
    best = Fit(center, _tangent_minimum(loss, center, center, radius)[0])
    beyond, low, high = None, -16.0, 16.0
    for _ in range(60):
        exponent = (low + high) / 2
        weight = 10**exponent * norm(loss.cross) / phi_max
        found = _newton(loss.with_ridge(weight), best.theta, center, radius)
        room = phi_max**2 - norm(found.phi) ** 2
        if room < 0:
            low, beyond = exponent, found
            continue
        high, best = exponent, Fit(found.theta, found.gap + weight * room)  # Weak duality.
        if weight * room <= loss.negligible(phi_max):
            return best
    if beyond is None or norm(best.phi) >= phi_max:
        return best
    # Rounding leaves a little room between the last two fits, and a mixture of them takes it up.
    share = (phi_max - norm(best.phi)) / (norm(beyond.phi) - norm(best.phi))
    theta = rotated(_mixture(best.theta, beyond.theta, share), center)
    return Fit(theta, max(0.0, best.gap + loss.change(best.theta, theta - best.theta)))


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
        offset *= min(radius, norm(center) + math.sqrt(norm(loss.cross) / norm(loss.second))) / norm(offset)
        found = _newton(loss, center + offset, center, radius)
        if loss.change(best.theta, found.theta - best.theta) < 0:
            best, found = found, best
        best = Fit(best.theta, min(best.gap, found.gap))
    return best


def _newton(loss: Loss, theta: Array, center: Array, radius: float) -> Fit:
    """Newton steps on theta, with a Frank-Wolfe step on phi wherever they come to rest short of the minimum."""
    damping = 1e-2
    for _ in range(_NEWTON_STEPS):
        gap, vertex = _tangent_minimum(loss, theta, center, radius)
        if gap <= loss.negligible(norm(theta @ theta.T)):
            break
        moved, damping = _newton_step(loss, theta, center, radius, damping)
        if moved is None:
            moved, damping = _frank_wolfe_step(loss, theta, vertex, gap), 1e-2
        if moved is None:
            break
        # A rotation is free, and a model that is only quadratic would follow its curve slowly.
        theta = rotated(moved, center)
    return Fit(theta, _tangent_minimum(loss, theta, center, radius)[0])


def _newton_step(loss: Loss, theta: Array, center: Array, radius: float, damping: float) -> tuple[Array | None, float]:
    """Minimises a damped quadratic model over the ball. Gives a better theta if it finds one, and the next damping."""
    values, vectors = np.linalg.eigh(loss.hessian(theta))
    slopes = (2 * loss.gradient(theta @ theta.T) @ theta).ravel() @ vectors
    offset = (theta - center).ravel() @ vectors
    unit = float(np.abs(values).max()) + norm(slopes) / radius
    while damping < 1e12:
        move = _step_in_ball(values + unit * damping, slopes, offset, radius)
        step = (vectors @ move).reshape(theta.shape)
        if norm(step) <= 1e-14 * norm(theta):
            break
        if loss.change(theta, step) < float(slopes @ move + values @ move**2 / 2) / 10 < 0:
            return theta + step, max(damping / 5, 1e-15)
        damping *= 4
    return None, damping


def _frank_wolfe_step(loss: Loss, theta: Array, vertex: Array, gap: float) -> Array | None:
    """The best point on the segment in phi toward the vertex."""
    d, k = theta.shape
    chord = pack(vertex @ vertex.T - theta @ theta.T)
    share = gap / max(gap, 2 * float(chord @ loss.second @ chord))
    if k < d or share * gap <= 1e-3 * loss.negligible(norm(theta @ theta.T)):
        return None
    return _mixture(theta, vertex, share)


def _mixture(theta: Array, other: Array, share: float) -> Array:
    """A square factor of the mixed phi. By convexity, it can be rotated into any ball that holds both."""
    both = np.hstack([math.sqrt(1 - share) * theta, math.sqrt(share) * other])
    factor: Array = np.linalg.qr(both.T).R.T
    return factor


def _tangent_minimum(loss: Loss, theta: Array, center: Array, radius: float) -> tuple[float, Array]:
    """How far the tangent in phi falls on the ball, and where. L lies above its tangent, so this is a duality gap."""
    values, vectors = np.linalg.eigh(loss.gradient(theta @ theta.T))
    curvatures = np.repeat(2 * values, theta.shape[1])
    slopes = curvatures * (vectors.T @ theta).ravel()
    move = _step_in_ball(curvatures, slopes, (vectors.T @ (theta - center)).ravel(), radius)
    return max(0.0, -float(slopes @ move + curvatures @ move**2 / 2)), theta + vectors @ move.reshape(theta.shape)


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
