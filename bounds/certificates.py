"""Certificates on disk: saving them, and checking them again with the kernel alone."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bounds.results import Result
from bounds.runner import Job, run_all
from proofs_checks.kernel import Refusal, verify
from proofs_checks.kernel.certificates import MAX_BYTES
from symbolic.errors import InputError
from symbolic.files import write_whole
from symbolic.text import claim_to_text

_LONGEST_NAME = 100


@dataclass(frozen=True, kw_only=True)
class Verification:
    """What the kernel made of one file: the claim and its verdict, or else a refusal."""

    file: str
    id: str | None = None
    verdict: str | None = None
    reading: str | None = None
    rests_on: tuple[str, ...] | None = None
    refusal: str | None = None


def prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: expected a folder to save certificates in: {error.strerror}") from None


def save(results: Sequence[Result], folder: Path, *, is_complete: bool = True) -> None:
    """One file for each decided claim, named after its id. A run that was cut short removes none."""
    copies = Counter[str]()
    for result in results:
        # A leading dot would hide the file, and some file systems do not tell capitals apart.
        stem = result.id.lstrip(".")[:_LONGEST_NAME] or "claim"
        copy = copies[stem.casefold()] = copies[stem.casefold()] + 1
        path = folder / (f"{stem}.json" if copy == 1 else f"{stem}~{copy}.json")
        if result.certificate is not None:
            write_whole(path, json.dumps(result.certificate, separators=(",", ":")) + "\n")
        elif is_complete and path.is_file() and _verify_file(path).id == result.id:
            try:
                path.unlink()  # It would go on vouching for an earlier wording of the claim.
            except OSError as error:
                raise InputError(f"{path}: cannot remove it: {error.strerror}") from None


def verify_all(places: Sequence[Path], timeout: float, jobs: int | None = None) -> list[Verification]:
    """Check the given files, and every `.json` file under the given folders."""
    paths: list[Path] = []
    for place in places:
        found = sorted(place.rglob("*.json")) if place.is_dir() else [place] if place.exists() else []
        if not found:
            state = "it holds no `.json` file" if place.is_dir() else "it does not exist"
            raise InputError(f"{place}: expected a folder written by `bounds check --save`, but {state}")
        paths += found
    outcomes = run_all([Job(partial(_verify_file, path), timeout) for path in paths], jobs=jobs)
    return [
        outcome.answer or Verification(file=str(path), refusal=outcome.mishap)
        for path, outcome in zip(paths, outcomes, strict=True)
    ]


def _text_of(path: Path) -> str:
    """The file's text, without reading past the kernel's limit."""
    too_large = Refusal(f"the certificate is larger than {MAX_BYTES:,} bytes")
    if path.stat().st_size > MAX_BYTES:
        raise too_large
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)  # A pipe has no size to look at first.
    if len(content) > MAX_BYTES:
        raise too_large
    return content.decode("utf-8-sig")


def _verify_file(path: Path) -> Verification:
    try:
        claim, verdict, facts = verify(_text_of(path))
    except OSError as error:
        return Verification(file=str(path), refusal=f"cannot read it: {error.strerror}")
    except UnicodeDecodeError:
        return Verification(file=str(path), refusal="it is not text in UTF-8")
    except Refusal as refusal:
        return Verification(file=str(path), refusal=str(refusal))
    rests_on = tuple(fact.id for fact in facts)
    return Verification(file=str(path), id=claim.id, verdict=verdict, reading=claim_to_text(claim), rests_on=rests_on)
