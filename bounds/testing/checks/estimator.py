"""Tests least squares over the quadratic network, under a bound on the norm of phi."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from bounds.testing.checks import data
from bounds.testing.checks.calls import Fitting
from bounds.testing.checks.cases import CASES, TIMEOUT, TOLERANCE, Case, Check
from bounds.testing.checks.library import require_assumed
from numeric.quadratic import estimator
from numeric.quadratic.arguments import Array

_MENU: dict[str, tuple[Any, ...]] = {
    "d": (1, 2, 3, 4, 5, 7),
    "n": data.SAMPLES,
    "inputs": data.INPUTS,
    "truth": ("full rank", "rank one", "tied", "graded", "indefinite", "negative", "zero"),
    "noise": data.NOISES,
    "bound": (2, 1, 0.6, 0.1, 20),  # Over the size of phi.
    "units": data.UNITS,
    "then": ("y", "phi_max", "X"),  # What the second call takes from another problem.
}
_PLAIN = {"inputs": "cube", "truth": "full rank", "noise": "large", "bound": 2, "units": (1, 1)}
_LARGE = (
    {**_PLAIN, "d": 3, "n": 1543},
    {**_PLAIN, "d": 12, "n": 300, "noise": "small"},
    {**_PLAIN, "d": 2, "n": 12_347},
)


def check_estimator(
    fit: Callable[..., Any],
    /,
    *,
    seed: int = 0,
    tolerance: float = TOLERANCE,
    cases: int = CASES,
    timeout: float = TIMEOUT,
    case: Case | None = None,
) -> None:
    """Test that `fit(X, y, phi_max)` gives a theta of least squared loss with |theta theta^T|_F <= phi_max.

    Theta has d rows and any number of columns. Its loss may exceed the least by `tolerance` times the data's scale.
    A failure is an AssertionError with a shrunk case, which `case` replays. No call starts after `timeout` seconds.
    """
    __tracebackhide__ = True
    Check("check_estimator", _MENU, _LARGE, Fitting(_problem, _judge, "phi_max", 3)).run(
        fit, seed, tolerance, cases, timeout, case
    )


def _problem(case: Case, rng: np.random.Generator) -> dict[str, Any]:
    d, n, (x_unit, phi_unit) = case["d"], case["n"], case["units"]
    spectra = {
        "full rank": rng.uniform(0.2, 1, d),
        "rank one": np.eye(d)[0],
        "tied": np.ones(d),
        "graded": np.geomspace(1, 0.003, d),
        "indefinite": np.linspace(1, -1, d),
        "negative": -np.ones(d),
        "zero": np.zeros(d),
    }
    X = data.inputs(case["inputs"], n, d, rng)
    y = data.quadratic_form(data.with_spectrum(spectra[case["truth"]], rng), X) + data.noise(case["noise"], n, rng)
    return {"X": x_unit * X, "y": x_unit**2 * phi_unit * y, "phi_max": float(phi_unit * case["bound"])}


def _judge(theta: Array, tolerance: float, X: Array, y: Array, phi_max: float) -> None:
    allowance = tolerance * max(phi_max, 1)
    require_assumed("norm bound", "Its theta breaks the norm bound", allowance, phi=theta @ theta.T, phi_max=phi_max)
    # It may stop as far short of the boundary as it may go past it.
    data.require_least_loss(theta, estimator.fit(X, y, max(phi_max - allowance, 0)).theta, X, y, tolerance)
