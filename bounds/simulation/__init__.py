"""The experiments of `bounds simulate`: the paper's algorithms, run beside their bounds."""

from __future__ import annotations

import numpy as np

from bounds.simulation import bandit, estimator, modules, transfer
from bounds.simulation.panels import Panel, Track
from symbolic.errors import InputError, did_you_mean

_EXPERIMENTS = {"estimator": estimator, "bandit": bandit, "transfer": transfer, "modules": modules}


def require_known(name: str) -> None:
    if name not in _EXPERIMENTS:
        raise InputError(
            f"expected one of {', '.join(_EXPERIMENTS)}, but found `{name}`{did_you_mean(name, _EXPERIMENTS)}"
        )


def simulate(name: str, seed: int, runs: int | None = None, track: Track = iter) -> list[Panel]:
    """`track` is handed the range of runs, and may show progress as it yields them."""
    require_known(name)
    experiment = _EXPERIMENTS[name]
    panels: list[Panel] = experiment.simulate(np.random.default_rng(seed), track(range(runs or experiment.RUNS)))
    return panels
