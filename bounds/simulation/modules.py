"""Theorem B.7: how the modules' errors, and a shift in the tokens, compound over a word."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from bounds.quadratic import MarkovChain, ModuleNetwork, fit_modules, fit_parser
from bounds.simulation.panels import Panel, Repeat, bound_curves, observed, value
from numeric.quadratic.arguments import Array
from numeric.quadratic.bandit import explore

RUNS = 60
_D, _K, _TOKENS = 2, 3, 4
_STEPS_PER_MODULE, _TRAINING_WORDS, _TEST_WORDS = 20_000, 500, 2_000
_PHI_MAX, _XI_MAX, _SHIFT, _DELTA = math.sqrt(_D), 0.1, 0.1, 0.01
_LENGTHS = (1, 2, 3, 4, 6, 8)


def simulate(rng: np.random.Generator, repeat: Repeat) -> list[Panel]:
    # Training never shows the last token, and the shift is toward it: the worst case of Proposition B.4.
    laws = np.pad(rng.dirichlet(np.full(_TOKENS - 1, 5), _TOKENS + 1), ((0, 0), (0, 1)))
    p = MarkovChain(laws[-1], laws[:-1])
    q = p.shifted(_SHIFT, np.eye(_TOKENS)[-1])
    errors, misparsed = np.transpose(repeat(partial(_run, p, q)), (2, 0, 1))
    shared = {"d": _D, "n": _STEPS_PER_MODULE, "x_max": 1, "phi_max": _PHI_MAX, "xi_max": _XI_MAX, "delta": _DELTA}
    shared |= {"alpha": value("alpha_repaired", shared), "shift": _SHIFT}
    points = [shared | {"T": T} for T in _LENGTHS]
    level = 1 - _D * _K * _DELTA
    error = [observed(f"observed, {level:.0%} quantile", np.quantile(errors, level, axis=0))]
    failure = [
        observed("observed misparses", misparsed.mean(axis=0)),
        observed("exact total variation / 2", [p.total_variation(q, T) / 2 for T in _LENGTHS]),
    ]
    error += bound_curves("module_bound", points)
    failure += bound_curves("shift_cost", points)
    return [
        Panel(f"Theorem B.7, d = {_D}, k = {_K}", "word length T", "worst error if parsed rightly", _LENGTHS, error),
        Panel(f"A shift of {_SHIFT} in each token", "word length T", "probability", _LENGTHS, failure),
    ]


def _run(p: MarkovChain, q: MarkovChain, rng: np.random.Generator) -> list[tuple[float, float]]:
    # Module j is x -> |x|^2 u_j for a unit u_j. It keeps the sphere, where it doubles an error in |x|.
    directions = np.abs(_on_sphere(_K, rng))
    truth = ModuleNetwork(np.sqrt(directions)[..., None, None] * np.eye(_D), rng.integers(_K, size=(_K + 1, _TOKENS)))
    called = np.repeat(np.arange(_K), _STEPS_PER_MODULE)
    X = explore(_D, len(called), rng)
    Y = np.square(X).sum(axis=1, keepdims=True) * directions[called] + rng.uniform(-_XI_MAX, _XI_MAX, X.shape)
    words = p.sample(_TRAINING_WORDS, max(_LENGTHS), rng)
    parser = fit_parser(words, truth.parse(words), k=_K, tokens=_TOKENS)
    learnt = ModuleNetwork(fit_modules(X, Y, called, phi_max=_PHI_MAX), parser)
    rows = []
    for T in _LENGTHS:
        X, words = _on_sphere(_TEST_WORDS, rng), q.sample(_TEST_WORDS, T, rng)
        right = (learnt.parse(words) == truth.parse(words)).all(axis=1)
        distances = np.linalg.norm(learnt.run(X, words) - truth.run(X, words), axis=1)
        rows.append((float(distances[right].max()), float(1 - right.mean())))
    return rows


def _on_sphere(n: int, rng: np.random.Generator) -> Array:
    points = rng.standard_normal((n, _D))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points
