"""Prove an inequality with a certificate that a small kernel checks, or refute it with an exact counterexample."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bounds.api import Claim, Definition, Sides, check, load
from bounds.results import Failure, Result
from symbolic.errors import InputError

if TYPE_CHECKING:
    from bounds import paper

__all__ = ["Claim", "Definition", "Failure", "InputError", "Result", "Sides", "check", "load", "paper"]


def __getattr__(name: str) -> Any:
    if name == "paper":  # It needs SymPy, which is slow to import.
        return import_module("bounds.paper")
    raise AttributeError(f"module 'bounds' has no attribute {name!r}")
