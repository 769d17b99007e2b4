"""Records of earlier searches, on disk. Nothing in them is believed: see `proofs_checks.records`."""

from __future__ import annotations

import gzip
import hashlib
import json
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from proofs_checks.kernel.certificates import MAX_BYTES
from symbolic.claims import Position
from symbolic.errors import InputError
from symbolic.files import write_whole
from symbolic.terms import Term

Found = TypeVar("Found")


def default_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("BOUNDS_CACHE") or user_cache_path("bounds"))


@dataclass(frozen=True)
class Slot:
    """The place of one search. `effort` stands for all else that could change what it leaves open.

    An open result has a file of its own, so that a shorter search in another run cannot replace a settled one.
    """

    settled: Path
    open: Path
    effort: str

    @staticmethod
    def of(folder: Path, kind: str, claim: object, seconds: float, lemmas: Collection[str]) -> Slot:
        # Where a search got stuck is told by line, so an open result lasts only while its lines stay in place.
        effort, name = (release(), float(seconds), tuple(sorted(lemmas)), claim), f"{digest(claim)}.{kind}"
        return Slot(folder / f"{name}.json.gz", folder / f"{name}.open.json.gz", digest(effort, with_lines=True))

    def read(self, restore: Callable[[Any], Found]) -> Found | None:
        for path in (self.settled, self.open):
            # A file may be damaged in any way, and then the search is simply made again.
            with suppress(Exception), gzip.open(path) as file:
                entry = json.loads(file.read(MAX_BYTES))
                if entry["effort"] in (None, self.effort):
                    return restore(entry["record"])
        return None

    def write(self, record: object, *, is_settled: bool) -> None:
        """A folder that is full or read-only costs only the next run's time."""
        text = json.dumps({"effort": None if is_settled else self.effort, "record": record}, separators=(",", ":"))
        with suppress(OSError, InputError):
            self.open.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_whole(self.settled if is_settled else self.open, gzip.compress(text.encode(), compresslevel=3))
            if is_settled:
                self.open.unlink(missing_ok=True)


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
    """It changes with the code, and with the library that comes with it."""
    root, whole = Path(__file__).parents[1], hashlib.sha256()
    paths = [
        path for package in ("symbolic", "numeric", "proofs_checks", "bounds") for path in (root / package).rglob("*")
    ]
    for path in sorted(path for path in paths if path.suffix in (".py", ".bounds", ".jsonl")):
        whole.update(path.read_bytes())
    return whole.hexdigest()
