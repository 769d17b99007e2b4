"""Hand results to Coq: as a project on disk, or to be marked with what Coq makes of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bounds.results import Result
from bounds.runner import available_cores
from proofs_checks.coq import CoqMissing, Entry, confirm, exportable, require_folder, write_project
from symbolic.errors import InputError

__all__ = ["confirmed", "export", "require_folder"]


def _entries(results: Sequence[Result]) -> dict[int, Entry]:
    return {
        place: Entry(result.file, result.certificate)
        for place, result in enumerate(results)
        if result.certificate and exportable(result.certificate)
    }


def export(results: Sequence[Result], folder: Path) -> list[Result]:
    """Gives the results that became theorems."""
    entries = _entries(results)
    write_project(list(entries.values()), folder)
    return [results[place] for place in entries]


def confirmed(results: Sequence[Result], jobs: int | None) -> list[Result]:
    entries = _entries(results)
    try:
        with TemporaryDirectory(prefix="bounds-coq-") as folder:
            rejected = confirm(list(entries.values()), Path(folder), jobs or available_cores())
    except CoqMissing as error:
        raise InputError(str(error)) from None

    def marked(result: Result, entry: Entry | None) -> Result:
        if entry is None:
            return replace(result, coq="not exported") if result.certificate else result
        if entry in rejected:
            return replace(result, coq="rejected", warning=f"Coq did not accept its certificate: {rejected[entry]}")
        return replace(result, coq="confirmed")

    return [marked(result, entries.get(place)) for place, result in enumerate(results)]
