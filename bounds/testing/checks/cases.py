"""Trying cases, and shrinking one that fails.

A case takes one option from each row of a menu. Hypothesis does not drive this: a hundred slow calls have to cover
every option evenly and end on time, and code that keeps state must fail as wrong, where Hypothesis calls it flaky.
"""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from bounds.testing.arguments import count, real
from bounds.testing.checks.library import Wrong
from symbolic.errors import InputError

Case: TypeAlias = Mapping[str, Any]

TOLERANCE = 1e-6
CASES = 100
TIMEOUT = 50.0
_SEARCH_SHARE = 0.8  # Of the time. The rest is kept for shrinking.
_SIMPLE_SEEDS = (0, 1, 2)
_LARGE_EVERY = 25


@dataclass(frozen=True)
class Check:
    """`menu` lists options from the simplest. `large` holds costly options, each of which is tried in one case."""

    name: str
    menu: Mapping[str, Sequence[Any]]
    large: Sequence[Case]
    attempt: Callable[[Callable[..., Any], Case, float], None]

    def run(self, code: object, seed: object, tolerance: object, cases: object, timeout: object, case: object) -> None:
        __tracebackhide__ = True
        if not callable(code):
            raise InputError(f"expected a function for `{self.name}` to test, but found {code!r:.80}")
        allowed, seconds = real("tolerance", tolerance, 0, 1, ends=False), real("timeout", timeout, 0, ends=False)
        planned = list(self._drawn(count("seed", seed, 0), count("cases", cases)))
        start = time.monotonic()

        def fault(tried: Case) -> Wrong | None:
            try:
                self.attempt(code, tried, allowed)
            except Wrong as wrong:
                return wrong
            return None

        for done, tried in enumerate(planned if case is None else [self._given(case)]):
            if done and time.monotonic() > start + _SEARCH_SHARE * seconds:
                message = f"{self.name} had time for {done} of {len(planned)} cases; raise `timeout` to try them all"
                warnings.warn(message, RuntimeWarning, stacklevel=3)
                return
            if wrong := fault(tried):
                if case is None:
                    tried, wrong = self._shrunk(tried, wrong, fault, start + seconds)
                raise AssertionError(f"{wrong}\n{self._replay(code, tried, allowed)}") from wrong.__cause__

    def _drawn(self, seed: int, cases: int) -> Iterator[Case]:
        rng = np.random.default_rng(seed)
        columns = {
            name: np.concatenate([rng.permutation(len(options)) for _ in range(0, cases, len(options))])
            for name, options in self.menu.items()
        }
        large = {(place + 1) * _LARGE_EVERY: fixed for place, fixed in enumerate(self.large)}
        for place in range(cases):
            chosen = {name: options[columns[name][place]] for name, options in self.menu.items()}
            yield {**chosen, **large.get(place, {}), "seed": int(rng.integers(10**6))}

    def _given(self, case: object) -> Case:
        if not isinstance(case, Mapping) or case.keys() != {*self.menu, "seed"}:
            raise InputError(f"expected `case` as a failure of `{self.name}` prints it, but found {case!r:.200}")
        for name in self.menu:
            if case[name] not in (options := self._options(name)):
                raise InputError(f"expected one of {options} for `{name}` in `case`, but found {case[name]!r}")
        options_meant = {name: self._options(name)[self._options(name).index(case[name])] for name in self.menu}
        return {**options_meant, "seed": count("case['seed']", case["seed"], 0)}

    def _options(self, name: str) -> list[Any]:
        return list(dict.fromkeys([*self.menu[name], *(fixed[name] for fixed in self.large if name in fixed)]))

    def _shrunk(
        self, case: Case, wrong: Wrong, fault: Callable[[Case], Wrong | None], deadline: float
    ) -> tuple[Case, Wrong]:
        """Moves one row at a time to its simplest option that still fails, until none moves."""
        before = None
        while case != before:
            before = case
            for name in self.menu:
                options = self._options(name)
                seeds = dict.fromkeys((*_SIMPLE_SEEDS, case["seed"]))
                simpler = options[: options.index(case[name])]
                for tried in ({**case, name: option, "seed": seed} for option in simpler for seed in seeds):
                    if time.monotonic() > deadline:
                        return case, wrong
                    if found := fault(tried):
                        case, wrong = tried, found
                        break
        return case, wrong

    def _replay(self, code: object, case: Case, tolerance: float) -> str:
        name = getattr(code, "__name__", "")
        arguments = [name if name.isidentifier() else "your_function", f"case={dict(case)!r}"]
        arguments += [f"tolerance={tolerance!r}"] * (tolerance != TOLERANCE)
        return f"To replay:\n    bounds.testing.{self.name}({', '.join(arguments)})"
