"""Results as lines for a person: failures first, each with its place and its evidence."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bounds.results import Result

_ORDER = ("refuted", "undefined", "vacuous", "unknown", "proved")
_LONGEST_DETAIL = 600
_COQ_MARKS = {"confirmed": " [confirmed by Coq]", "not exported": " [kernel alone]", "rejected": " [REJECTED BY COQ]"}


class Line(NamedTuple):
    """Plain text. `verdict` is the word in it that a terminal may colour."""

    text: str = ""
    verdict: str = ""


def report(results: Sequence[Result]) -> Iterator[Line]:
    # Claims with the same thing to say, such as that nothing was tried, say it once.
    groups: dict[object, list[Result]] = {}
    for result in sorted(results, key=lambda result: (_ORDER.index(result.verdict), not _is_detailed(result))):
        groups.setdefault(id(result) if _is_detailed(result) else (result.verdict, result.tried), []).append(result)
    for group in groups.values():
        for result in group:
            line = result.failure.line if result.failure else result.line
            title = f' "{result.title}"' if result.title else ""
            mark = _COQ_MARKS.get(result.coq or "", "")
            yield Line(f"{result.file}:{line}: {result.verdict}: {result.id}{title}{mark}", result.verdict)
        for detail in _details(group[0]):
            yield Line(f"{detail.text} (for each of these {len(group)})") if len(group) > 1 else detail
        yield Line()
    yield Line(summary(results))
    if counts := Counter(result.coq for result in results if result.coq):
        rejected = f", rejected {counts['rejected']}" if counts["rejected"] else ""
        alone = f"; the kernel alone checked {counts['not exported']}" if counts["not exported"] else ""
        yield Line(f"Coq confirmed {counts['confirmed']} of {counts.total()} verdicts{rejected}{alone}")


def exported(results: Sequence[Result], written: Sequence[Result], folder: str) -> Iterator[Line]:
    has_theorem = set(map(id, written))
    for result in (result for result in results if id(result) not in has_theorem):
        reason = "it has no verdict" if result.verdict == "unknown" else "it is checked by the kernel alone"
        yield Line(f"{result.file}:{result.line}: {result.verdict}: {result.id} is left out: {reason}", result.verdict)
    yield Line(summary(results))
    count = f"{len(written)} theorem{'s' * (len(written) != 1)}"
    yield Line(f"Wrote {count} in {os.path.join(folder, 'claims')}. To check them: make -C {shlex.quote(folder)}")


def answer(result: Result) -> Iterator[Line]:
    """For a claim that has no file: how it was read, and then its verdict."""
    for statement in result.reading.splitlines():
        if not statement.startswith("claim "):
            yield Line(statement.strip())
    yield Line(result.verdict, result.verdict)
    yield from _details(result)


def summary(results: Sequence[Result]) -> str:
    counts = Counter[str](result.verdict for result in results)
    parts = [f"{counts[verdict]} {verdict}" for verdict in ("proved", *_ORDER[:-1]) if counts[verdict]]
    return f"{len(results)} claim{'s' * (len(results) != 1)}: {', '.join(parts)}"


def _is_detailed(result: Result) -> bool:
    return bool(result.failure or result.stuck or result.warning)


def _written(value: object) -> str:
    return f"[{', '.join(map(_written, value))}]" if isinstance(value, list) else str(value)


def _details(result: Result) -> Iterator[Line]:
    rows: dict[str, str | None] = {}
    if failure := result.failure:
        rows["link"] = failure.link
        rows["at"] = ", ".join(f"{name} = {_written(value)}" for name, value in (result.witness or {}).items())
        rows |= {"left": failure.left, "right": failure.right}
        rows["no value"] = failure.term and f"{failure.term}: {failure.reason}"
    if result.verdict == "vacuous":
        rows["because"] = "no point meets the hypotheses"
    rows |= {"stuck at": result.stuck, "tried": result.tried, "warning": result.warning}
    for label, text in rows.items():
        if text:
            is_long = len(text) > _LONGEST_DETAIL and label != "at"
            yield Line(f"    {label:<9} {f'{text[:_LONGEST_DETAIL]} ...' if is_long else text}")
