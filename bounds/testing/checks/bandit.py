"""Tests explore-then-commit (Algorithm 1): what it pulls, and the action that it commits to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bounds.testing.checks import data
from bounds.testing.checks.calls import call, real_array, reporting
from bounds.testing.checks.cases import CASES, TIMEOUT, TOLERANCE, Case, Check
from bounds.testing.checks.exploration import require_in_cube, require_uniform
from bounds.testing.checks.library import Wrong, require_assumed, require_shown
from numeric.quadratic.arguments import Array
from numeric.quadratic.estimator import fit

_MENU: dict[str, tuple[Any, ...]] = {
    "d": (2, 3, 4, 6),
    "m": (1, 4, 12, 25, 60, 151, 400),
    "T/m": (10, 1, 2, 10**6),
    "truth": ("separated", "rank one", "close", "tied", "on an axis"),
    "noise": ("none", "small", "medium", "large"),
    "bound": (1, 1.2, 10),  # Over the size of phi.
    "unit": (1, 0.1, 30),
}
_PLAIN = {"truth": "separated", "noise": "large", "unit": 1}
_LARGE = ({**_PLAIN, "d": 5, "m": 1543}, {**_PLAIN, "d": 9, "m": 400}, {**_PLAIN, "d": 3, "m": 6007})


def check_bandit(
    play: Callable[..., Any],
    /,
    *,
    seed: int = 0,
    tolerance: float = TOLERANCE,
    cases: int = CASES,
    timeout: float = TIMEOUT,
    case: Case | None = None,
) -> None:
    """Test that `play(pull, d, T, m, phi_max, rng)` is explore-then-commit.

    It must call `pull(x)` at m independent draws from (9), and return an action in the unit ball that is best for a
    fit of the rewards which `check_estimator` would accept. The options are those of `check_estimator`.
    """
    __tracebackhide__ = True
    Check("check_bandit", _MENU, _LARGE, _attempt).run(play, seed, tolerance, cases, timeout, case)


@dataclass
class _Arm:
    """A reward, with one draw of noise for each pull that is due. It records what is pulled."""

    truth: Array
    noise: Array
    actions: list[Array] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    calls: int = 0

    def pull(self, x: object) -> float:
        self.calls += 1
        if self.calls > len(self.noise):
            raise Wrong(f"It should call `pull` m = {len(self.noise)} times, but it went on")
        action = real_array("The argument of `pull`", x, len(self.truth), 1)
        self.actions.append(action)
        self.rewards.append(float(action @ self.truth @ action + self.noise[self.calls - 1]))
        return self.rewards[-1]


def _attempt(play: Callable[..., Any], case: Case, tolerance: float) -> None:
    d, m, phi_max = case["d"], case["m"], float(case["unit"] * case["bound"])
    explored: list[Array] = []
    for place in range(2):
        world, rng = np.random.default_rng([case["seed"], place]).spawn(2)
        arm = _Arm(case["unit"] * _truth(case["truth"], d, world), case["unit"] * data.noise(case["noise"], m, world))
        arguments = {"d": d, "T": m * case["T/m"], "m": m, "phi_max": phi_max}
        with reporting(place, shown := {**arguments, "true phi": arm.truth}):
            action = shown["action"] = real_array("The action", call(play, arm.pull, *arguments.values(), rng), d, 1)
            if not arm.calls == len(arm.actions) == m:
                raise Wrong(f"It should call `pull` m = {m} times, but it made {arm.calls} calls")
            X, y = np.array(arm.actions), np.array(arm.rewards)
            shown |= {"pulls": X, "rewards": y}
            require_in_cube(X, tolerance)
            _judge(action, tolerance, X, y, phi_max)
            explored.append(X)
            if place:
                require_uniform(np.vstack(explored))


def _truth(kind: str, d: int, rng: np.random.Generator) -> Array:
    if kind == "on an axis":
        return np.diag(np.eye(d)[rng.integers(d)])
    second = {"separated": 0.5, "rank one": 0, "close": 0.9, "tied": 1}[kind]
    return data.with_spectrum(np.append(1, second / np.arange(1, d)), rng)


def _judge(action: Array, tolerance: float, X: Array, y: Array, phi_max: float) -> None:
    require_assumed("unit ball", "Its action is outside the unit ball", tolerance, x=action)
    least, greatest = data.curvatures(X, y)
    if least <= 1e-12 * greatest:
        return  # Too few pulls to determine phi: there are many minimisers, and their best actions differ.
    best = fit(X, y, phi_max)
    # Both fits are near the exact minimiser, so their distances from it add.
    slack = (np.sqrt(data.slack(X, y, best.theta, tolerance)) + np.sqrt(best.gap)) ** 2
    values = {"x": action, "phi": best.phi, "slack": slack, "alpha": least}
    complaint = "Its action is not the best one for phi, the least-squares fit to its own pulls under the norm bound"
    size = float(np.linalg.norm(best.phi))
    require_shown("best action", complaint, tolerance * size, **values)
    require_shown("best separated action", complaint, tolerance * size**2, **values)
