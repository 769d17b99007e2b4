"""Records of earlier searches, on disk. Nothing in them is believed: see `proofs_checks.records`."""

from __future__ import annotations

import gzip
import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from proofs_checks.kernel.certificates import MAX_BYTES
from symbolic.claims import Position
from symbolic.terms import Term

Found = TypeVar("Found")


def default_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("BOUNDS_CACHE") or user_cache_path("bounds"))


@dataclass(frozen=True)
class Slot:
    """The place of one search. `effort` stands for all else that could change what it leaves open."""

    path: Path
    effort: str

    @staticmethod
    def of(folder: Path, kind: str, claim: object, seconds: float, lemmas: Collection[str]) -> Slot:
        # Where a search got stuck is told by line, so an open result lasts only while its lines stay in place.
        effort = (release(), float(seconds), tuple(sorted(lemmas)), claim)
        return Slot(folder / f"{digest(claim)}.{kind}.json.gz", digest(effort, with_lines=True))

    def read(self, restore: Callable[[Any], Found]) -> Found | None:
        try:
            with gzip.open(self.path) as file:
                entry = json.loads(file.read(MAX_BYTES))
            return restore(entry["record"]) if entry["effort"] in (None, self.effort) else None
        except Exception:  # A file may be damaged in any way, and then the search is simply made again.
            return None

    def write(self, record: object, *, is_settled: bool) -> None:
        """Whole or not at all. A folder that is full or read-only costs only the next run's time."""
        text = json.dumps({"effort": None if is_settled else self.effort, "record": record}, separators=(",", ":"))
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            handle, draft = tempfile.mkstemp(dir=self.path.parent, suffix=".part")
            try:
                with open(handle, "wb") as file:
                    file.write(gzip.compress(text.encode(), compresslevel=3))
                os.replace(draft, self.path)
            finally:
                Path(draft).unlink(missing_ok=True)


def digest(content: object, *, with_lines: bool = False) -> str:
    """Of claims and terms, whatever file they stand in."""
    known: dict[int, tuple[object, str]] = {}

    def of(part: Any) -> str:
        if isinstance(part, Position):
            return str(part.line) * with_lines
        if not (isinstance(part, Term | tuple) or is_dataclass(part)):
            return repr(part)
        if id(part) not in known:
            if isinstance(part, Term):
                label = f"{part.value.numerator:x}/{part.value.denominator:x}" if part.op == "num" else part.value
                pieces = [part.op, label, *part.args]
            else:
                pieces = list(part) if isinstance(part, tuple) else [getattr(part, it.name) for it in fields(part)]
            known[id(part)] = part, hashlib.sha256(ascii([*map(of, pieces)]).encode()).hexdigest()[:40]
        return known[id(part)][1]

    return of(content)


@cache
def release() -> str:
    """It changes with the code that searches."""
    root, whole = Path(__file__).parents[1], hashlib.sha256()
    paths = [path for package in ("numeric", "proofs_checks") for path in (root / package).rglob("*.py")]
    for path in [*sorted(paths), root / "bounds" / "library" / "certificates.jsonl"]:
        whole.update(path.read_bytes())
    return whole.hexdigest()
