"""Theorem D.2: at these horizons the paper's m never commits, while an m of order sqrt(T) has regret to match."""

from __future__ import annotations

from functools import partial
from typing import Literal

import numpy as np

from bounds.quadratic import exploration_rounds, explore_then_commit, predict
from bounds.simulation.panels import Curve, Panel, Repeat, bound_curves, observed, value
from bounds.simulation.worlds import labels, network

RUNS = 60
_SPECTRUM, _XI_MAX = (0.9, 0.3, 0.1), 0.5
_D, _M_GAP = len(_SPECTRUM), 4 / (_SPECTRUM[0] - _SPECTRUM[1])
_HORIZONS = tuple(10**power for power in range(5, 10))
_RULES: tuple[Literal["printed", "repaired", "fast"], ...] = ("printed", "repaired", "fast")


def simulate(_: np.random.Generator, repeat: Repeat) -> list[Panel]:
    rounds = [
        [exploration_rounds(d=_D, T=T, M_gap=_M_GAP, xi_max=_XI_MAX, rule=it) for T in _HORIZONS] for it in _RULES
    ]
    regrets = repeat(partial(_regrets, rounds))
    points = [{"d": _D, "T": T, "M_gap": _M_GAP, "xi_max": _XI_MAX, "phi_max": 1} for T in _HORIZONS]
    curves = [
        *(observed(f"observed, {rule} m", row) for rule, row in zip(_RULES, np.mean(regrets, axis=0), strict=True)),
        *bound_curves("regret_bound", points),
        Curve("fast bound", "fast", [value("regret_bound_fast", point) for point in points]),
    ]
    choices = [Curve(f"{rule} m", rule, row) for rule, row in zip(_RULES, rounds, strict=True)]
    return [
        Panel(f"Theorem D.2, d = {_D}", "horizon T", "mean regret", _HORIZONS, curves),
        Panel("Exploration", "horizon T", "rounds m", _HORIZONS, choices),
    ]


def _regrets(rounds: list[list[int]], rng: np.random.Generator) -> list[list[float]]:
    return [[_regret(T, m, rng) for T, m in zip(_HORIZONS, row, strict=True)] for row in rounds]


def _regret(T: int, m: int, rng: np.random.Generator) -> float:
    # Under (9), E[x x^T] = I/(3d), so the cost of exploring is known exactly.
    exploring = m * (_SPECTRUM[0] - sum(_SPECTRUM) / (3 * _D))
    if m == T:
        return exploring
    theta = network(_SPECTRUM, rng)
    action = explore_then_commit(lambda X: labels(theta, X, _XI_MAX, rng), _D, T, m, 1.0, rng, batched=True)
    return exploring + (T - m) * (_SPECTRUM[0] - float(predict(theta, action)))
