"""Why a term has no value to show."""

from __future__ import annotations

from symbolic.terms import Term


class NoValue(ArithmeticError):
    """`term` is the part at fault, and `reason` says why in words."""

    def __init__(self, term: Term, reason: str) -> None:
        super().__init__(term, reason)
        self.term = term
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


class Undefined(NoValue):
    """The language gives the term no value."""


class TooLarge(NoValue):
    """The term may have a value, but it is beyond a limit on size or precision."""
