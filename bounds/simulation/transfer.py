"""Theorem E.2: the paper's radius holds every network, so only a tighter one gains from the proxy data."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from bounds.quadratic import fit, transfer
from bounds.simulation.panels import Curve, Panel, Repeat, observed, value
from bounds.simulation.worlds import labels, network, worst_squared_error
from numeric.quadratic.bandit import explore
from numeric.quadratic.network import norm

RUNS = 30
_SPECTRUM, _XI_MAX, _B, _PROXY_SIZE = (0.5, 0.4, 0.3, 0.25, 0.2), 0.1, 0.05, 100_000
_D, _SIGMA0 = len(_SPECTRUM), math.sqrt(min(_SPECTRUM))
_GOLD_SIZES = (10, 100, 1_000, 10_000)


def simulate(_: np.random.Generator, repeat: Repeat) -> list[Panel]:
    shared = {"d": _D, "n_p": _PROXY_SIZE, "B": _B, "sigma0": _SIGMA0, "delta": 0.1, "xi_max": _XI_MAX}
    shared |= {"x_max": 1, "phi_max": 1, "alpha": value("alpha_repaired", shared)}
    radius = value("B_hat", shared)
    errors = np.median(repeat(partial(_errors, radius)), axis=0).T
    names = ("transfer, printed radius", "transfer, oracle radius", "gold only", "proxy only")
    seen = [observed(name, row) for name, row in zip(names, errors, strict=True)]

    def bound(suffix: str) -> list[float]:
        point = shared | {"B_hat": value(f"B_hat{suffix}", shared)}
        return [value(f"transfer_bound{suffix}", point | {"n_g": n_g}) for n_g in _GOLD_SIZES]

    bounds = [Curve("printed bound", "printed", bound("")), Curve("repaired bound", "repaired", bound("_repaired"))]
    axes = ("gold samples", "median worst squared error", _GOLD_SIZES)
    return [
        Panel(f"Theorem E.2, d = {_D}, B = {_B}", *axes, [*seen[:2], *bounds]),
        Panel("Against one source alone", *axes, seen),
    ]


def _errors(printed_radius: float, rng: np.random.Generator) -> list[list[float]]:
    proxy, offset = network(_SPECTRUM, rng), rng.standard_normal((_D, _D))
    gold = proxy + _B * offset / norm(offset)
    X_proxy = explore(_D, _PROXY_SIZE, rng)
    y_proxy = labels(proxy, X_proxy, _XI_MAX, rng)
    first = fit(X_proxy, y_proxy)
    # Lemma E.3 with the proxy fit's true error, where the paper puts a bound on it.
    oracle_radius = _B + norm(first.phi - proxy @ proxy.T) / _SIGMA0
    rows = []
    for n_g in _GOLD_SIZES:
        X = explore(_D, n_g, rng)
        y = labels(gold, X, _XI_MAX, rng)
        fits = [*(transfer(X_proxy, y_proxy, X, y, it) for it in (printed_radius, oracle_radius)), fit(X, y), first]
        rows.append([worst_squared_error(it.phi, gold) for it in fits])
    return rows
