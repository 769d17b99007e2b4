"""`fit` against cvxpy with Clarabel, its memory as n grows, and the bandit's cost in m and in T.

Run it as `OPENBLAS_NUM_THREADS=1 python benchmarks/fit.py`. Times are CPU seconds, the least of three runs.
It exits 1 if a target is missed.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import cvxpy
import numpy as np

from bounds.quadratic import explore_then_commit, fit, predict
from numeric.quadratic.arguments import Array
from numeric.quadratic.bandit import explore
from numeric.quadratic.estimator import minimise
from numeric.quadratic.loss import Loss, pack

D, N = 30, 100_000


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    seconds = []
    for _ in range(3):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def data(n: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    theta = rng.standard_normal((D, D // 3))
    theta *= np.sqrt(0.9 / np.linalg.norm(theta @ theta.T))
    X = explore(D, n, rng)
    return X, predict(theta, X) + rng.uniform(-0.1, 0.1, n)


def with_clarabel(loss: Loss, phi_max: float) -> Array:
    phi = cvxpy.Variable((D, D), PSD=True)
    packed = cvxpy.multiply(pack(np.ones((D, D))), phi[np.triu_indices(D)])
    objective = cvxpy.quad_form(packed, cvxpy.psd_wrap(loss.second)) - 2 * loss.cross @ packed
    problem = cvxpy.Problem(cvxpy.Minimize(objective), [cvxpy.norm(packed) <= phi_max])
    problem.solve(solver=cvxpy.CLARABEL, max_threads=1)
    return phi.value


def speed() -> bool:
    X, y = data(N)
    statistics, loss = timed(partial(Loss.of, X, y))
    print(f"d = {D}, n = {N:,}: the statistics take {statistics:.2f} s")
    met = True
    for phi_max in (1.0, 0.6):
        ours, found = timed(partial(minimise, loss, phi_max))
        theirs, phi = timed(partial(with_clarabel, loss, phi_max))
        excess = np.mean((np.einsum("ni,ni->n", X @ phi, X) - y) ** 2 - (predict(found.theta, X) - y) ** 2)
        print(
            f"phi_max = {phi_max}: solve {ours:.3f} s to a gap of {found.gap:.0e}; "
            f"cvxpy with Clarabel {theirs:.3f} s, to a loss higher by {excess:.0e}; "
            f"{theirs / ours:.1f} times faster; with the statistics, {statistics + ours:.2f} s against "
            f"{statistics + theirs:.2f} s"
        )
        met &= found.gap <= 1e-10 and theirs >= 3 * ours
    return met


def memory() -> bool:
    peaks = []
    for n in (N // 10, N, 4 * N):
        X, y = data(n)
        tracemalloc.start()
        fit(X, y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        print(f"n = {n:,}: {peaks[-1] / 1e6:.1f} MB beyond {(X.nbytes + y.nbytes) / 1e6:.0f} MB of data")
    return peaks[-1] <= 1.01 * peaks[0]


def bandit() -> bool:
    seconds = {}
    for m, T in ((10**5, 10**6), (10**5, 10**15), (10**6, 10**15)):
        seconds[m, T], _ = timed(partial(explore_then_commit, lambda x: x[0] ** 2, 5, T, m, 1.0, 0))
        print(f"bandit, d = 5, m = {m:.0e}, T = {T:.0e}: {seconds[m, T]:.3f} s")
    return seconds[10**5, 10**15] <= 2 * seconds[10**5, 10**6]


if __name__ == "__main__":
    missed = [measure.__name__ for measure in (speed, memory, bandit) if not measure()]
    sys.exit(f"missed: {', '.join(missed)}" if missed else 0)
