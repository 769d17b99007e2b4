"""Theorem 3.3: the error falls as 1/n, and the printed bound fails once labels are measured in small units."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from bounds.quadratic import fit
from bounds.simulation.panels import Curve, Panel, Repeat, bound_curves, observed, value
from bounds.simulation.worlds import worst_squared_error

RUNS = 100
_D, _DELTA = 3, 0.05
_X_MAX = math.sqrt(_D) / 2
_SIZES = (1_000, 3_000, 10_000, 30_000, 100_000)
_UNITS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)
_FIXED_SIZE = 10_000


def simulate(_: np.random.Generator, repeat: Repeat) -> list[Panel]:
    settings = [*((n, 1.0) for n in _SIZES), *((_FIXED_SIZE, unit) for unit in _UNITS)]
    errors = np.quantile(repeat(partial(_errors, settings)), 1 - _DELTA, axis=0)
    shared = {"d": _D, "delta": _DELTA, "x_max": _X_MAX, "alpha": value("alpha_uniform", {})}
    points = [shared | {"n": n, "phi_max": unit, "xi_max": unit / 2} for n, unit in settings]
    fast = [value("error_bound_fast", it) if it["n"] >= value("n_fast", it) else None for it in points]

    def curves(part: slice) -> list[Curve]:
        seen = observed(f"observed, {1 - _DELTA:.0%} quantile", errors[part])
        return [seen, *bound_curves("error_bound", points[part]), Curve("fast bound", "fast", fast[part])]

    error, split = "worst squared error", len(_SIZES)
    return [
        Panel(f"Theorem 3.3, d = {_D}", "samples n", error, _SIZES, curves(slice(split))),
        Panel(
            f"In smaller units, n = {_FIXED_SIZE:,}", "scale of the labels", error, _UNITS, curves(slice(split, None))
        ),
    ]


def _errors(settings: list[tuple[int, float]], rng: np.random.Generator) -> list[float]:
    return [_error(n, unit, rng) for n, unit in settings]


def _error(n: int, unit: float, rng: np.random.Generator) -> float:
    height = unit / (2 * math.sqrt(_D))
    X = rng.uniform(-0.5, 0.5, (n, _D))
    y = height * np.square(X).sum(axis=1) + rng.choice([-unit / 2, unit / 2], n)
    return worst_squared_error(fit(X, y, unit).phi, math.sqrt(height) * np.eye(_D), _X_MAX)
