"""Prove an inequality with a certificate that a small kernel checks, or refute it with an exact counterexample."""

from importlib import import_module

TYPE_CHECKING = False  # Each name is imported on first use, so that a command loads only what it needs.
if TYPE_CHECKING:
    from bounds import paper, quadratic, testing
    from bounds.api import Claim, Definition, Sides, check, load
    from bounds.pasted import Reading, read_latex
    from bounds.results import Result
    from symbolic.errors import InputError

__all__ = [
    "Claim",
    "Definition",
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

_HOMES = {
    **dict.fromkeys(("Claim", "Definition", "Sides", "check", "load"), "bounds.api"),
    **dict.fromkeys(("Reading", "read_latex"), "bounds.pasted"),
    "Result": "bounds.results",
    "InputError": "symbolic.errors",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'bounds' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name) if name in _HOMES else import_module(f"bounds.{name}")


def __dir__() -> list[str]:
    return __all__
