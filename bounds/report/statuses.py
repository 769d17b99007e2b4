"""An audit as lines for a person: statement by statement, the worst first."""

from __future__ import annotations

from collections.abc import Iterator

from bounds.audit import STATUSES, Audit, Entry
from bounds.report.text import TRUSTED, Line, coq_summary, details, heading, proof_lines, row, summary

_GROUPS = (*STATUSES[:-1], TRUSTED, STATUSES[-1])


def audit_report(audit: Audit) -> Iterator[Line]:
    for group in _GROUPS:
        blocks = [list(_entry(entry, group)) for entry in audit.entries if _group(entry) == group]
        for block in (block for block in blocks if block[1:]):
            yield from (*block, Line())
        if bare := [block[0] for block in blocks if not block[1:]]:
            yield from (*bare, Line())
    results = [entry.result for entry in audit.entries]
    yield Line(summary(results))
    yield from coq_summary(results)
    yield from map(Line, audit.summary().replace(". ", ".\n").splitlines())


def _group(entry: Entry) -> str:
    return entry.theorem.status if entry.theorem else TRUSTED


def _entry(entry: Entry, group: str) -> Iterator[Line]:
    result, theorem = entry.result, entry.theorem
    yield heading(result, group)
    if theorem is None:
        return
    causes = [cause for cause in theorem.causes if cause.kind not in ("show", "informal")]
    # Where the proof explains why it is unknown, the search's own account adds nothing.
    omitted = ("stuck at", "tried", "waits on") if causes else ()
    yield from details(result, omitted=("rests on", "needs", *omitted))
    for cause in causes:
        yield row("because" if group != "false" else "also", f"{cause.text} (line {cause.line})")
    if causes and result.verdict == "proved":
        yield row("but", "The statement itself is proved.")
    elif group == "proof broken" and result.verdict == "unknown":
        yield row("but", "The statement itself may still be true.")
    if theorem.rests_on:
        yield row("rests on", ", ".join(theorem.rests_on))
    yield from proof_lines(result, [it for it in result.lines or () if it.failure or it.stuck])
