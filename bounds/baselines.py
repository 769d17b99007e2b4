"""The failures that a project knows of, so that only new ones fail its build."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from bounds.results import Result
from symbolic.errors import InputError
from symbolic.files import write_whole
from symbolic.text import file_text

FORMAT, VERSION = "bounds-baseline", 1
_FAILING = ("refuted", "undefined", "vacuous")


class Baselines:
    """Both files are tried at once, so that a bad one costs no search."""

    def __init__(self, to_read: Path | None, to_write: Path | None) -> None:
        self._known, self._to_write = _read(to_read) if to_read else None, to_write
        if to_write:
            write_whole(to_write, "", is_trial=True)

    def __bool__(self) -> bool:
        return self._known is not None or self._to_write is not None

    def compared(self, results: Sequence[Result]) -> tuple[int, list[str]]:
        """How many failures are new, and what to say."""
        failures = [failure for result in results for failure in _failures(result)]
        if self._to_write:
            text = json.dumps(
                {"format": FORMAT, "version": VERSION, "failures": sorted(it for it, _ in failures)}, indent=2
            )
            write_whole(self._to_write, text + "\n")
            return 0, [f"Wrote {len(failures)} known failure{'s' * (len(failures) != 1)} to {self._to_write}"]
        left, new = Counter(self._known), []
        for name, place in failures:
            left[name] -= 1
            new += [f"{place}: new failure: {name}"] * (left[name] < 0)
        return len(new), [
            *new,
            f"Against the baseline: {len(new)} new, {len(failures) - len(new)} known, {(+left).total()} gone",
        ]


def _failures(result: Result) -> Iterator[tuple[str, str]]:
    """Each by a name that outlasts edits elsewhere, with its place. A relation of a LaTeX source has only its text."""
    name = result.title if result.given is not None else result.id
    if result.verdict in _FAILING:
        yield name, f"{result.file}:{result.failure.line if result.failure else result.line}"
    for line in (line for line in result.lines or () if line.verdict in _FAILING):
        yield f"{name}: {line.kind} {line.name}", f"{result.file}:{line.line}"


def _read(path: Path) -> list[str]:
    try:
        content = json.loads(file_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: expected a baseline, but it is not JSON: {error}") from None
    match content:
        case {"format": "bounds-baseline", "version": 1, "failures": list(names)} if all(
            type(it) is str for it in names
        ):
            return names
    raise InputError(f"{path}: expected version {VERSION} of the format {FORMAT}, as `--save-baseline` writes it")
