"""Results as lines for a person: failures first, each with its place and its evidence."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from bounds.results import Best, ProofLine, Repair, Result
from symbolic.text.tables import spelt

TRUSTED = "taken on trust"
_INFORMAL = "not checked"
_ORDER = ("refuted", "undefined", "vacuous", "unknown", _INFORMAL, TRUSTED, "proved")
_LONGEST_DETAIL = 600
_COQ_MARKS = {"confirmed": " [confirmed by Coq]", "not exported": " [kernel alone]", "rejected": " [REJECTED BY COQ]"}


class Line(NamedTuple):
    """Plain text. `verdict` is the word in it that a terminal may colour."""

    text: str = ""
    verdict: str = ""


def report(results: Sequence[Result]) -> Iterator[Line]:
    # Claims with the same thing to say, such as that nothing was tried, say it once.
    groups: dict[object, list[Result]] = {}
    for result in sorted(results, key=_urgency):
        groups.setdefault(id(result) if _is_detailed(result) else (_status(result), result.tried), []).append(result)
    for group in groups.values():
        for result in group:
            yield heading(result, _status(result))
        for detail in details(group[0]):
            yield Line(f"{detail.text} (for each of these {len(group)})") if len(group) > 1 else detail
        yield from proof_lines(group[0], _open_lines(group[0]))
        yield Line()
    yield Line(summary(results))
    yield from coq_summary(results)


def heading(result: Result, status: str) -> Line:
    line = result.failure.line if result.failure else result.line
    title = f' "{result.title}"' if result.title else ""
    return Line(f"{result.file}:{line}: {status}: {result.id}{title}{_COQ_MARKS.get(result.coq or '', '')}", status)


def coq_summary(results: Sequence[Result]) -> Iterator[Line]:
    if counts := Counter(result.coq for result in results if result.coq):
        rejected = f", rejected {counts['rejected']}" if counts["rejected"] else ""
        alone = f"; the kernel alone checked {counts['not exported']}" if counts["not exported"] else ""
        yield Line(f"Coq confirmed {counts['confirmed']} of {counts.total()} verdicts{rejected}{alone}")


def exported(results: Sequence[Result], written: Sequence[Result], folder: str) -> Iterator[Line]:
    has_theorem = set(map(id, written))
    for result in (result for result in results if id(result) not in has_theorem):
        status = _status(result)
        reasons = {
            "unknown": "it has no verdict",
            _INFORMAL: "it is informal",
            TRUSTED: "a theorem that rests on it has it as a hypothesis",
        }
        reason = reasons.get(status, "it is checked by the kernel alone")
        yield Line(f"{result.file}:{result.line}: {status}: {result.id} is left out: {reason}", status)
    yield Line(summary(results))
    count = f"{len(written)} theorem{'s' * (len(written) != 1)}"
    yield Line(f"Wrote {count} in {os.path.join(folder, 'claims')}. To check them: make -C {shlex.quote(folder)}")


def answer(result: Result) -> Iterator[Line]:
    """For a claim that has no file: how it was read, and then its verdict."""
    for statement in result.reading.splitlines():
        if not statement.startswith(("claim ", "fact ")):
            yield Line(statement.strip())
    yield Line(_status(result), _status(result))
    yield from details(result)
    yield from proof_lines(result, _open_lines(result))


def summary(results: Sequence[Result]) -> str:
    lines = [line.verdict for result in results for line in result.lines or ()]
    return _counted("claim", [*map(_status, results)]) + (f"; {_counted('proof line', lines)}" if lines else "")


def _counted(noun: str, statuses: Sequence[str]) -> str:
    parts = [f"{statuses.count(status)} {status}" for status in ("proved", *_ORDER[:-1]) if status in statuses]
    return f"{len(statuses)} {noun}{'s' * (len(statuses) != 1)}: {', '.join(parts)}"


def _status(result: Result) -> str:
    if result.informal is not None:
        return _INFORMAL
    return TRUSTED if result.fact and result.verdict == "unknown" else result.verdict


def _open_lines(result: Result) -> list[ProofLine]:
    return [line for line in result.lines or () if line.verdict != "proved"]


def _urgency(result: Result) -> tuple[int, int, bool]:
    ranks = [_ORDER.index(status) for status in (_status(result), *(line.verdict for line in _open_lines(result)))]
    return min(ranks), ranks[0], not _is_detailed(result)


def _is_detailed(result: Result) -> bool:
    parts = (
        result.failure,
        result.stuck,
        result.warning,
        result.rests_on,
        result.best,
        result.informal is not None,
        result.given,
    )
    return any(parts) or bool(_open_lines(result))


def proof_lines(result: Result, lines: Sequence[ProofLine]) -> Iterator[Line]:
    for line in lines:
        number = line.failure.line if line.failure else line.line
        yield Line(f"{result.file}:{number}: {line.verdict}: {line.kind} {line.name}, in {result.id}", line.verdict)
        yield from details(line)


def written(value: object) -> str:
    if isinstance(value, dict):
        return spelt({argument: written(part) for argument, part in value.items()})
    return f"[{', '.join(map(written, value))}]" if isinstance(value, list) else str(value)


def point_text(witness: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {written(value)}" for name, value in witness.items())


def row(label: str, text: str) -> Line:
    is_long = len(text) > _LONGEST_DETAIL and label not in ("at", "rests on")
    return Line(f"    {label:<9} {f'{text[:_LONGEST_DETAIL]} ...' if is_long else text}")


def details(result: Result | ProofLine, omitted: Collection[str] = ()) -> Iterator[Line]:
    return (row(label, text) for label, text in _rows(result) if text and label not in omitted)


def _rows(result: Result | ProofLine) -> Iterator[tuple[str, str | None]]:
    if isinstance(result, Result):
        yield from (("name", f"{name} is {latex}") for name, latex in (result.opaque or {}).items())
        for source in dict.fromkeys(given.source for given in result.given or ()):
            texts = [
                f"{it.text}{f' (line {it.line})' * bool(it.line)}" for it in result.given or () if it.source == source
            ]
            yield source, "; ".join(texts)
    if failure := result.failure:
        yield from (("link", failure.link), ("at", point_text(result.witness or {})))
        yield from (("left", failure.left), ("right", failure.right))
        yield "no value", failure.term and f"{failure.term}: {failure.reason}"
    if result.verdict == "vacuous":
        yield "because", "no point meets the hypotheses"
    if isinstance(result, Result):
        yield from (("informal", result.informal), ("needs", ", ".join(result.needs or ())))
        for name, best in (result.best or {}).items():
            yield from _bracket(name, best)
        for repair in result.repairs or ():
            yield from (("repair", _repair(repair)), ("", repair.latex))
    yield "rests on", ", ".join(result.rests_on)
    yield "waits on", "; ".join(f"{name}, which is {verdict}" for name, verdict in (result.waits_on or {}).items())
    yield from (("stuck at", result.stuck), ("tried", result.tried))
    yield "warning", result.warning if isinstance(result, Result) else None


def _bracket(name: str, best: Best) -> Iterator[tuple[str, str | None]]:
    yield "holds at", best.holds and f"{name} = {best.holds}"
    for witness in best.witnesses:
        others = point_text({other: value for other, value in witness.items() if other != name})
        yield "fails at", f"{name} = {witness[name]}" + (f", with {others}" if others else "")


def _repair(repair: Repair) -> str:
    if repair.old is None:
        return f"assume {repair.new}"
    return f"{repair.new} in place of {repair.old}" + (f", in {repair.where}" if repair.where else "")
