"""Least squares over the network: convex in phi under a norm bound, and by plain descent on theta."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from numeric.quadratic.arguments import Array, count, floats, magnitude
from numeric.quadratic.loss import Loss, pack, unpack
from numeric.quadratic.network import Fit, norm

_GRADIENT_STEPS = 1500
_STEPS_PER_GAP = 5
_NEWTON_STEPS = 300


def fit(X: ArrayLike, y: ArrayLike, phi_max: float = 1.0) -> Fit:
    """Minimise the mean squared loss over psd phi of Frobenius norm at most `phi_max`. Its theta is d by d."""
    bound = magnitude("phi_max", phi_max)
    return minimise(Loss.of(X, y), bound)


def minimise(loss: Loss, phi_max: float) -> Fit:
    if not phi_max or not loss.second.any():
        return Fit(np.zeros((loss.d, loss.d)), 0.0)
    best = _accelerated_gradient(loss, phi_max)
    if not _is_optimal(loss, best, phi_max):
        other = _central_path(loss, phi_max)
        if loss.change(best.theta, other.theta - best.theta) < 0:
            best, other = other, best
        # The lower loss is within either gap of the optimum.
        return Fit(best.theta, min(best.gap, other.gap))
    return best


def _root_of_projection(symmetric: Array, phi_max: float) -> Array:
    # The ball is centred at the apex of the cone, so projecting on one and then the other projects on both.
    values, vectors = np.linalg.eigh(symmetric)
    values = np.maximum(values, 0)
    root: Array = vectors * np.sqrt(values * (phi_max / max(norm(values), phi_max)))
    return root[:, ::-1].copy()


def _certified(loss: Loss, theta: Array, phi_max: float) -> Fit:
    # L lies above its tangent, and the tangent is least along the negative part of the gradient.
    phi = theta @ theta.T
    gradient = loss.gradient(phi)
    descent = norm(np.minimum(np.linalg.eigvalsh(gradient), 0))
    return Fit(theta, max(0.0, float(np.vdot(gradient, phi)) + phi_max * descent))


def _is_optimal(loss: Loss, found: Fit, phi_max: float) -> bool:
    # Under a bound far above the fit, rounding alone allows a large gap. So it must be small on a near ball too.
    near = min(phi_max, 2 * norm(found.phi))
    return found.gap <= loss.negligible(phi_max) and _certified(loss, found.theta, near).gap <= loss.negligible(near)


def _accelerated_gradient(loss: Loss, phi_max: float) -> Fit:
    """Nesterov's projected gradient, which drops its momentum whenever that points uphill."""
    smoothness = 2 * _largest_eigenvalue(loss)
    phi = ahead = np.zeros((loss.d, loss.d))
    momentum = 1.0
    for step in range(1, _GRADIENT_STEPS + 1):
        theta = _root_of_projection(ahead - loss.gradient(ahead) / smoothness, phi_max)
        if step % _STEPS_PER_GAP == 0 and _is_optimal(loss, found := _certified(loss, theta, phi_max), phi_max):
            return found
        previous, phi = phi, theta @ theta.T
        if np.vdot(ahead - phi, phi - previous) > 0:
            momentum = 1.0
        following = (1 + math.sqrt(1 + 4 * momentum**2)) / 2
        ahead, momentum = phi + (momentum - 1) / following * (phi - previous), following
    return _certified(loss, theta, phi_max)


def _largest_eigenvalue(loss: Loss) -> float:
    return float(np.linalg.eigvalsh(loss.second)[-1])


def _central_path(loss: Loss, phi_max: float) -> Fit:
    """Newton's method on L/weight - log det phi - log(phi_max^2 - |phi|^2), as the weight falls.

    It takes over where gradient steps crawl, since the conditioning of the inputs does not slow it.
    """
    d = loss.d
    basis = unpack(np.eye(len(loss.cross)), d)
    theta = np.eye(d) * math.sqrt(min(phi_max / (2 * d), norm(loss.cross) / _largest_eigenvalue(loss)))
    best = _certified(loss, theta, phi_max)
    weight = min(best.gap, loss.at_zero) / d
    for _ in range(_NEWTON_STEPS):
        phi = pack(theta @ theta.T)
        room = phi_max**2 - float(phi @ phi)
        if room <= 0 or weight * (d + 1) <= loss.negligible(norm(phi)):
            break
        # In the coordinates E of theta (I + E) theta^T, log det has the Hessian -I.
        frame = pack(theta @ basis @ theta.T)
        outward = frame @ phi * (2 / room)
        gradient = frame @ (loss.second @ phi - loss.cross) * (2 / weight) + outward - pack(np.eye(d))
        curvature = frame @ (loss.second * (2 / weight) + np.eye(len(phi)) * (2 / room)) @ frame.T
        values, vectors = np.linalg.eigh(curvature + np.outer(outward, outward))
        direction = -vectors @ (gradient @ vectors / (1 + np.maximum(values, 0)))
        decrement = math.sqrt(max(0.0, -float(gradient @ direction)))
        # The function is self-concordant, so this damped step stays feasible and descends.
        theta = theta @ np.linalg.cholesky(np.eye(d) + unpack(direction, d) / (1 + decrement))
        if decrement < 0.5:
            weight /= 8
            found = _certified(loss, _root_of_projection(theta @ theta.T, phi_max), phi_max)
            best = Fit(
                found.theta, min(found.gap, best.gap + max(0, loss.change(best.theta, found.theta - best.theta)))
            )
    return best


def descend(X: ArrayLike, y: ArrayLike, start: ArrayLike, *, steps: int = 10_000) -> Array:
    """Gradient descent on theta from `start`, of any width and with no norm bound. Returns the last theta.

    It stops early at a stationary point. With fewer than d columns that may be a spurious minimum (Theorem 3.4).
    """
    loss = Loss.of(X, y)
    theta, rate = floats("start", start, (loss.d, "k")), math.inf
    for _ in range(count("steps", steps, least=0)):
        gradient = 2 * loss.gradient(theta @ theta.T) @ theta
        slope, size = norm(gradient), norm(theta)
        if not slope:
            break
        rate = min(2 * rate, size / (2 * slope))
        while loss.change(theta, -rate * gradient) > -rate * slope**2 / 2:  # Armijo's rule.
            rate /= 2
            if rate * slope <= 1e-16 * size:
                return theta
        theta = theta - rate * gradient
    return theta
