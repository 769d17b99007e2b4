"""The claims and definitions that the checks evaluate, and how an answer is held to them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from bounds.api import load
from bounds.library import ALGORITHMS
from bounds.testing.arguments import claim_of, point_of
from bounds.testing.assertions import Comparison, heading, measure

# Each part that the checks need, with its name in the library.
_NAMES = {
    "norm bound": "feasible-gap",
    "least loss": "basic-inequality",
    "radius": "ball-diameter",
    "unit ball": "argmax",
    "best action": "argmax-nearby",
    "best separated action": "argmax-separated",
    "cube": "explore-cube",
    "half width": "half_width",
    "frequency": "explore-frequency",
    "reach": "explore-reach",
}


class Wrong(Exception):
    """What is wrong with an answer."""


@cache
def _library() -> dict[str, Any]:
    return load(ALGORITHMS)


def value(part: str, **values: object) -> float:
    return float(measure(_library()[_NAMES[part]], values))


def require_assumed(part: str, complaint: str, allowance: float, **values: object) -> None:
    """The values meet each hypothesis that speaks only of them. These are the constraints on an answer."""
    _require(part, complaint, allowance, values, shown=False)


def require_shown(part: str, complaint: str, allowance: float, **values: object) -> None:
    """The values meet what the claim shows. A correct answer meets its hypotheses, which cannot all be observed."""
    _require(part, complaint, allowance, values, shown=True)


def _require(part: str, complaint: str, allowance: float, values: Mapping[str, object], *, shown: bool) -> None:
    claim = claim_of(_library()[_NAMES[part]])
    formulas = claim.conclusions
    point = point_of(claim, values, frozenset().union(*(goal.variables for goal in formulas)) if shown else ())
    if not shown:
        parts = (it for formula in claim.hypotheses for it in (formula.args if formula.op == "and" else (formula,)))
        formulas = tuple(formula for formula in parts if formula.variables <= point.keys())
    comparison = Comparison.at(point, 1e-9, allowance / 1e-9)
    if fault := next(filter(None, map(comparison.fault, formulas)), None):
        raise Wrong(f"{complaint}\n{'By' if shown else 'A hypothesis of'} {heading(claim)}:\n{fault}")
