"""Whether actions are independent draws from (9). Nothing here depends on their order."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from bounds.testing.checks.library import Wrong, require_assumed, require_shown, value
from numeric.quadratic.arguments import Array

# The false-alarm rate of each test. A case has at most 100 tests, so that of 100 cases is at most 1e-6.
_DELTA = 1e-10


def require_in_cube(actions: Array, tolerance: float) -> None:
    farthest = actions[np.abs(actions).max(axis=1).argmax()]
    require_assumed("cube", "It explores outside the cube of (9)", tolerance, x=farthest)


def require_uniform(actions: Array) -> None:
    n, d = actions.shape
    complaint = "Its pulls are not independent and uniform on the cube of (9)"
    # Two repeats, since one has a chance of 1e-7 among ten thousand draws in single precision.
    if (repeats := n - len(np.unique(np.abs(actions), axis=0))) > 1:
        raise Wrong(f"{complaint}: up to signs, {repeats} of {n} repeat another, over two calls with different `rng`")
    scaled = actions / value("half width", d=d)
    for event, frequency, probability, draws in _frequencies(scaled):
        values = {"frequency": frequency, "probability": probability, "n": draws, "delta": _DELTA}
        require_shown("frequency", f"{complaint}: see how often {event}", 0, **values)
    for i, largest in enumerate(np.abs(scaled).max(axis=0)):
        require_shown("reach", f"{complaint}: x[{i}] stays short of the faces", 0, largest=largest, n=n, delta=_DELTA)


def _frequencies(scaled: Array) -> Iterator[tuple[str, float, float, int]]:
    """Events with their frequency, their probability on the cube of half-width 1, and the number of draws."""
    n, d = scaled.shape
    samples = {f"x[{i}]": (scaled[:, i] + 1) / 2 for i in range(d)}
    samples |= {"a coordinate": (scaled.ravel() + 1) / 2, "the size of a coordinate": np.abs(scaled).ravel()}
    samples["the largest size of a coordinate"] = np.abs(scaled).max(axis=1) ** d
    for name, uniform in samples.items():
        quantiles, shares = np.sort(uniform), np.arange(1, len(uniform) + 1) / len(uniform)
        worst = np.abs(shares - quantiles).argmax()
        yield f"{name} is below its {quantiles[worst]:.0%} quantile", shares[worst], quantiles[worst], len(uniform)
    positive, outer = scaled > 0, np.abs(scaled) > 0.5
    for i, j in combinations(range(d), 2):
        yield f"x[{i}] and x[{j}] have one sign", np.mean(positive[:, i] == positive[:, j]), 0.5, n
        yield f"x[{i}] and x[{j}] are both large or both small", np.mean(outer[:, i] == outer[:, j]), 0.5, n
