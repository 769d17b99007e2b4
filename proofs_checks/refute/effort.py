"""Work is counted in steps, so that what the refuter finds does not depend on the machine's load."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass


class OutOfTime(Exception):
    """The clock, which is only a backstop, has run out."""


@dataclass
class Effort:
    """A step is about a microsecond's work."""

    steps: float = 0
    points: int = 0
    deadline: float = math.inf

    def spend(self, steps: float, points: int = 0) -> None:
        self.steps += steps
        self.points += points
        if time.monotonic() > self.deadline:
            raise OutOfTime
