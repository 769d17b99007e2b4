"""How strongly runs speak against a hypothesis. Each p-value is valid for every number of runs."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

_STAKES = np.array([1, 0.9, 0.7, 0.5, 0.35, 0.2, 0.1, 0.05, 0.02, 0.01, 0.003])


def binomial_p_value(failures: int, runs: int, delta: float) -> float:
    """The chance of this many failures or more, if each run fails with chance `delta`; 1 for a single failure."""
    from scipy.special import bdtrc

    return 1.0 if failures < 2 else float(bdtrc(failures - 1, runs, delta))


def betting_p_value(ratios: Sequence[float], level: float) -> float:
    """A p-value for `E[ratio] <= 1`, from independent ratios that are not negative.

    A gambler who stakes a fixed share of their wealth on each ratio holds a supermartingale, and so does the average
    over several shares. By Ville's inequality it ever reaches 1/p with chance at most p. A cap on the winnings of one
    run only lowers it, and keeps a single run from reaching `level`.
    """
    with np.errstate(divide="ignore"):
        winnings = np.log(1 - _STAKES + np.multiply.outer(np.asarray(ratios, float), _STAKES))
    wealth = np.cumsum(np.minimum(winnings, -math.log(level) / 2), axis=0)
    return math.exp(-max(0.0, np.logaddexp.reduce(wealth, axis=1).max() - math.log(len(_STAKES))))
