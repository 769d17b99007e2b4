"""Explore-then-commit (Algorithm 1) for a quadratic reward on the unit ball."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.quadratic.arguments import Array, Seed, count, floats, generator, magnitude
from numeric.quadratic.estimator import minimise
from numeric.quadratic.loss import Loss, batch_size
from symbolic.errors import InputError


def explore(d: int, n: int, rng: np.random.Generator) -> Array:
    """n draws from (9): the largest cube in the unit ball."""
    return rng.uniform(-(d**-0.5), d**-0.5, (n, d))


def explore_then_commit(
    pull: Callable[[Array], ArrayLike], d: int, T: int, m: int, phi_max: float, rng: Seed, *, batched: bool = False
) -> Array:
    """Pull min(m, T) random actions, fit the rewards, and return the unit action that is best for the fit.

    `pull` takes an action and gives its reward. With `batched` it takes actions as rows, and gives a reward for each.
    """
    if not callable(pull):
        raise InputError(f"`pull`: expected a function from an action to its reward, but found {pull!r}")
    d, rounds = count("d", d), min(count("T", T), count("m", m))
    phi_max, draws = magnitude("phi_max", phi_max), generator(rng)

    def history() -> Iterator[tuple[Array, Array]]:
        for done in range(0, rounds, batch_size(d)):
            actions = explore(d, min(batch_size(d), rounds - done), draws)
            played = actions.copy()  # `pull` may write to its argument.
            rewards: Any = pull(played) if batched else [pull(action) for action in played]
            yield actions, floats("pull", rewards, (len(actions),))

    estimate = minimise(Loss.of_batches(d, history(), "`pull`"), phi_max)
    action: Array = np.linalg.eigh(estimate.phi)[1][:, -1].copy()
    return action
