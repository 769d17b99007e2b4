"""Tests the second stage of the transfer estimator: least squares over a ball of parameters."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from bounds.testing.checks import data
from bounds.testing.checks.calls import Fitting
from bounds.testing.checks.cases import CASES, TIMEOUT, TOLERANCE, Case, Check
from bounds.testing.checks.library import require_assumed
from numeric.quadratic.arguments import Array
from numeric.quadratic.network import norm, predict, rotated
from numeric.quadratic.transfer import fit_near

_MENU: dict[str, tuple[Any, ...]] = {
    "d": (1, 2, 3, 4, 5),
    "extra columns": (0, 1, 3),
    "n": data.SAMPLES,
    "inputs": data.INPUTS,
    "center": ("full rank", "tied"),
    "shift": (0.3, 0.15, 0.6),  # From the centre to the truth, over the size of the centre.
    "noise": data.NOISES,
    "radius": (0.5, 1, 0.3, 2, 20),  # Over the shift. In a far smaller ball, Clarabel can break down.
    "units": data.UNITS,
    "then": ("y", "radius", "center", "X"),  # What the second call takes from another problem.
}
_PLAIN = {"inputs": "cube", "noise": "large", "shift": 0.3, "radius": 2, "units": (1, 1)}
_LARGE = (
    {**_PLAIN, "d": 3, "n": 1543},
    {**_PLAIN, "d": 8, "n": 300, "noise": "small", "radius": 0.5},
    {**_PLAIN, "d": 2, "n": 12_347},
)


def check_transfer(
    fit: Callable[..., Any],
    /,
    *,
    seed: int = 0,
    tolerance: float = TOLERANCE,
    cases: int = CASES,
    timeout: float = TIMEOUT,
    case: Case | None = None,
    singular: bool = False,
) -> None:
    """Test that `fit(X, y, center, radius)` gives a theta of least squared loss with |theta - center|_F <= radius.

    The centre has rank d, as in Assumption E.1. With `singular` it may have less, and descent from it then stalls.
    The other options are those of `check_estimator`.
    """
    __tracebackhide__ = True
    replayed = isinstance(case, dict) and case.get("center") in ("singular", "zero")
    menu = {**_MENU, "center": _MENU["center"] + ("singular", "zero") * bool(singular or replayed)}
    Check("check_transfer", menu, _LARGE, Fitting(_problem, _judge, "radius", 2)).run(
        fit, seed, tolerance, cases, timeout, case
    )


def _problem(case: Case, rng: np.random.Generator) -> dict[str, Any]:
    d, k, n, (x_unit, phi_unit) = case["d"], case["d"] + case["extra columns"], case["n"], case["units"]
    spectra: dict[str, Array] = {
        "full rank": rng.uniform(0.5, 1, int(d)),
        "tied": np.ones(d),
        "singular": np.arange(d, dtype=float),
        "zero": np.zeros(d),
    }
    center = data.with_spectrum(spectra[case["center"]], rng) @ data.rotation(k, rng)[:d]
    shift = rng.standard_normal((d, k))
    X = data.inputs(case["inputs"], n, d, rng)
    y = predict(center + shift * case["shift"] / norm(shift), X) + data.noise(case["noise"], n, rng)
    return {
        "X": x_unit * X,
        "y": x_unit**2 * phi_unit * y,
        "center": phi_unit**0.5 * center,
        "radius": phi_unit**0.5 * case["shift"] * case["radius"],
    }


def _judge(theta: Array, tolerance: float, X: Array, y: Array, center: Array, radius: float) -> None:
    # Columns of zeros change no network, and with k >= d more columns reach no new one.
    width = max(theta.shape[1], center.shape[1])
    theta, middle = (np.pad(it, ((0, 0), (0, width - it.shape[1]))) for it in (theta, center))
    # A convex solver bounds the squared distance, as a difference of terms of the size of |center|^2.
    allowance = tolerance * max(radius**2, norm(center) ** 2, 1) / radius
    complaint = "Its theta is outside the ball"
    if norm(rotated(theta, middle) - middle) <= radius:
        complaint += ", though a rotation of it is inside: see `bounds.quadratic.align`"
    require_assumed("radius", complaint, allowance, theta=theta, center=middle, radius=radius)
    # It may stop as far short of the boundary as it may go past it.
    data.require_least_loss(theta, fit_near(X, y, center, max(radius - allowance, 0)).theta, X, y, tolerance)
