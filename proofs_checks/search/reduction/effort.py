"""What one claim's search may spend, and the lemmas that it may use."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.search.engine import Exhausted
from symbolic.terms import Term

if TYPE_CHECKING:
    from proofs_checks.search.reduction.lemmas import Shelf


MOST_SPLITS = 3
PRODUCTS = 2500  # In one linear program.
SIDE_STEPS = 25  # Of the scalar prover, for a side condition.
WORK_IN_PASSING = 500_000  # Of the kernel, for the value of a matrix term that the search comes upon.


class Unproved(Exception):
    def __init__(self, formula: Term) -> None:
        self.formula = formula


class Pause(NamedTuple):
    """Something to do once, if the search lasts so many steps. It may raise to end the search."""

    after: float
    action: Callable[[], None]


@dataclass
class Effort:
    """Steps are in the unit of the scalar prover's."""

    shelf: Shelf
    steps: float
    deadline: float
    nesting: int = 0  # How many side conditions are being proved, each for the last.
    fresh: int = 0
    hopeless: dict[tuple[Term, ...], float] = field(default_factory=dict)  # Scalar goals, and the steps they had.
    pause: Pause | None = None

    def spend(self, steps: float) -> None:
        self.steps -= steps
        if pause := self.pause:
            self.pause = pause._replace(after=pause.after - steps) if pause.after > steps else None
            if self.pause is None:
                pause.action()
        if self.steps < 0 or time.monotonic() > self.deadline:
            raise Exhausted

    @contextmanager
    def aside(self, levels: int = 1) -> Iterator[None]:
        self.nesting += levels
        try:
            yield
        finally:
            self.nesting -= levels

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """For a side condition that is needed wherever it first comes up."""
        nesting, self.nesting = self.nesting, 0
        try:
            yield
        finally:
            self.nesting = nesting

    @contextmanager
    def share(self, part: float) -> Iterator[None]:
        """Work that is given up once it has taken this part of the steps, or of the time, that is left."""
        kept, deadline = self.steps * (1 - part), self.deadline
        self.steps -= kept
        self.deadline = deadline - (1 - part) * (deadline - time.monotonic()) if deadline < math.inf else deadline
        try:
            with suppress(Exhausted):
                yield
        finally:
            self.steps, self.deadline = max(0, self.steps) + kept, deadline

    def name(self, stem: str) -> str:
        """One that the language cannot write."""
        self.fresh += 1
        return f"{stem}'{self.fresh}'"
