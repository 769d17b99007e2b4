"""Calling the code under test, which may raise, return anything, write to its arguments or keep state."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from bounds.testing.checks.cases import Case
from bounds.testing.checks.library import Wrong
from numeric.quadratic.arguments import Array

_MOST_PRINTED = 40
_LARGEST = 1e50  # The loss has the fourth power of theta.


def call(code: Callable[..., Any], *arguments: object) -> Any:
    try:
        return code(*arguments)
    except Wrong:
        raise
    except Exception as error:
        raise Wrong(f"It raised {type(error).__name__}: {error}") from error


def real_array(what: str, given: object, d: int, ndim: int) -> Array:
    """A copy in floats of a vector of d entries, or of a matrix of d rows."""
    wanted = f"{what} should be a real array of shape {f'({d}, k)' if ndim == 2 else f'({d},)'}"
    try:
        array = np.asarray(given)
    except (TypeError, ValueError, RuntimeError):
        raise Wrong(f"{wanted}, but it is {given!r:.80}") from None
    if array.dtype.kind not in "iuf":
        raise Wrong(f"{wanted}, but it is {f'of type {array.dtype}' if array.ndim else f'{given!r:.80}'}")
    if array.ndim != ndim or len(array) != d:
        raise Wrong(f"{wanted}, but it has shape {array.shape}")
    floats = array.astype(float)
    if not np.abs(floats).max(initial=0) < _LARGEST:
        raise Wrong(f"{what} holds NaN, infinity or a number past {_LARGEST:g}")
    return floats


@contextmanager
def reporting(place: int, shown: Mapping[str, Any]) -> Iterator[None]:
    """Adds to a failure the values that `shown` holds by then."""
    try:
        yield
    except Wrong as wrong:
        lines = "".join(f"\n    {name} = {_printed(item, len(name) + 7)}" for name, item in shown.items())
        raise Wrong(f"{wrong}\nIn the {('first', 'second')[place]} call of the case:{lines}") from wrong.__cause__


@dataclass(frozen=True)
class Fitting:
    """Tries a fit on two problems of a case, and has `judge(theta, tolerance, **problem)` look at each answer.

    The second differs in the argument that the case names. If that is the `bound`, it is `tightened` by this factor.
    Both are passed in the same arrays, which exposes a cache with too weak a key.
    """

    problem: Callable[[Case, np.random.Generator], dict[str, Any]]
    judge: Callable[..., None]
    bound: str
    tightened: float

    def __call__(self, code: Callable[..., Any], case: Case, tolerance: float) -> None:
        rng = np.random.default_rng(case["seed"])
        first, fresh = self.problem(case, rng), self.problem(case, rng)
        fresh[self.bound] /= self.tightened
        problems = first, {**first, case["then"]: fresh[case["then"]]}
        buffers = {name: item.copy() for name, item in problems[0].items() if isinstance(item, np.ndarray)}
        earlier: list[tuple[Any, Array]] = []
        for place, problem in enumerate(problems):
            for name, buffer in buffers.items():
                buffer[...] = problem[name]
            with reporting(place, shown := dict(problem)):
                answer = call(code, *{**problem, **buffers}.values())
                answer = getattr(answer, "theta", answer)
                theta = shown["theta"] = real_array("theta", answer, problem["X"].shape[1], 2)
                for name, buffer in buffers.items():
                    if not np.array_equal(buffer, problem[name]):
                        raise Wrong(f"It changed its argument `{name}`")
                if not all(np.array_equal(returned, copy) for returned, copy in earlier):
                    raise Wrong("It changed the theta that it had returned from the call before")
                self.judge(theta, tolerance, **problem)
            # An answer may be an argument itself, as `center` is, and then it is we who overwrite it.
            if not any(np.may_share_memory(answer, buffer) for buffer in buffers.values()):
                earlier.append((answer, theta))


def _printed(item: object, indent: int) -> str:
    if not isinstance(item, np.ndarray):
        return f"{item:.12g}"
    if item.size > _MOST_PRINTED:
        return f"an array of shape {item.shape}"
    return np.array2string(item, separator=", ", prefix=" " * indent, max_line_width=120)
