"""Prove an inequality with a certificate that a small kernel checks, or refute it with an exact counterexample."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bounds.api import Claim, Definition, Sides, check, load
from bounds.pasted import Reading, read_latex
from bounds.results import Failure, Result
from symbolic.errors import InputError

if TYPE_CHECKING:
    from bounds import paper, quadratic, testing

__all__ = [
    "Claim",
    "Definition",
    "Failure",
    "InputError",
    "Reading",
    "Result",
    "Sides",
    "check",
    "load",
    "paper",
    "quadratic",
    "read_latex",
    "testing",
]


def __getattr__(name: str) -> Any:
    if name in ("paper", "quadratic", "testing"):  # They need SymPy, NumPy and Hypothesis, which are slow to import.
        return import_module(f"bounds.{name}")
    raise AttributeError(f"module 'bounds' has no attribute {name!r}")
