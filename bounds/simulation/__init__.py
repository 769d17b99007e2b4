"""The experiments of `bounds simulate`: the paper's algorithms, run beside their bounds."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from bounds.runner import Job, run_all
from bounds.simulation import bandit, estimator, modules, transfer
from bounds.simulation.panels import Panel
from symbolic.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from bounds.cluster import Cluster

_EXPERIMENTS = {"estimator": estimator, "bandit": bandit, "transfer": transfer, "modules": modules}
_SECONDS_FOR_A_RUN = 600.0


def experiment_named(name: str) -> ModuleType:
    if name not in _EXPERIMENTS:
        raise InputError(
            f"expected one of {', '.join(_EXPERIMENTS)}, but found `{name}`{did_you_mean(name, _EXPERIMENTS)}"
        )
    return _EXPERIMENTS[name]


def simulate(
    name: str,
    seed: int,
    runs: int | None = None,
    *,
    jobs: int | None = None,
    cluster: Cluster | None = None,
    on_finish: Callable[[], None] = lambda: None,
) -> list[Panel]:
    experiment, rng = experiment_named(name), np.random.default_rng(seed)

    def repeat(trial: Callable[[np.random.Generator], Any]) -> list[Any]:
        streams = rng.spawn(runs or experiment.RUNS)
        work = [Job(partial(trial, stream), _SECONDS_FOR_A_RUN, is_remote=True) for stream in streams]
        outcomes = run_all(work, jobs=jobs, cluster=cluster, on_finish=on_finish)
        if mishap := next((outcome.mishap for outcome in outcomes if outcome.mishap), None):
            raise InputError(f"a run of the simulation did not finish: {mishap}")  # To drop it would bias the rest.
        return [outcome.answer for outcome in outcomes]

    panels: list[Panel] = experiment.simulate(rng, repeat)
    return panels
