"""The errors that a user's input can cause."""

from __future__ import annotations

from collections.abc import Iterable

from symbolic.claims import Position

_EXCERPT_WIDTH = 100


class InputError(ValueError):
    """Input that cannot be read. As a string it gives the place, what was expected, and the offending line."""

    def __init__(self, message: str, position: Position | None = None, source_line: str = "") -> None:
        super().__init__(message, position, source_line)
        self.message = message
        self.position = position
        self.source_line = source_line

    def __str__(self) -> str:
        if self.position is None:
            return self.message
        heading = f"{self.position}: {self.message}"
        if not self.source_line.strip():
            return heading
        column = self.position.column - 1
        start = max(0, column - _EXCERPT_WIDTH // 2) if len(self.source_line) > _EXCERPT_WIDTH else 0
        end = start + _EXCERPT_WIDTH
        before, after = "..." * (start > 0), "..." * (end < len(self.source_line))
        # One blank for each tab or control character keeps the caret in place and the terminal safe.
        excerpt = "".join(char if char.isprintable() else " " for char in self.source_line[start:end])
        return f"{heading}\n    {before}{excerpt}{after}\n    {' ' * (len(before) + column - start)}^"


class LimitError(InputError):
    """Input that may be well formed, but is past a stated limit."""


def require_within_limits(errors: Iterable[LimitError]) -> None:
    """Raises them as one, with each told once."""
    if told := dict.fromkeys(map(str, errors)):
        raise LimitError("\n".join(told))


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """The end of a message that suggests the nearest candidate, or nothing if none is near."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    nearest = get_close_matches(name[:100].lower(), by_lower_case, n=1, cutoff=0.5)
    return f"; did you mean `{by_lower_case[nearest[0]]}`?" if nearest else ""
