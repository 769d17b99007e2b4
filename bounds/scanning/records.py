"""A scan as plain data, as lines for a person, and as the claims that `check` and `audit` report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from bounds.checking import Stated
from bounds.evidence import unchecked
from bounds.report.text import Line, details, point_text, row
from bounds.results import Result
from bounds.scanning.context import GUESSED
from bounds.scanning.findings import LIKELY_ERROR, NEEDS_CONTEXT, NOT_READ, SKIPPED, Finding, Scan
from bounds.scanning.relations import ASSUMPTION, DEFINITION
from symbolic.claims import Informal

_ORDER = (LIKELY_ERROR, NEEDS_CONTEXT, "unknown", NOT_READ, "proved", DEFINITION, ASSUMPTION, SKIPPED)
_LONGEST = 110


def as_json_fields(scan: Scan) -> dict[str, Any]:
    problems = [{"file": at.file, "line": at.line, "reason": reason} for at, reason in scan.problems]
    return {"formulas": [*map(_record, scan.findings)], "problems": problems, "summary": summary(scan.findings)}


def _record(finding: Finding) -> dict[str, Any]:
    relation, result = finding.relation, finding.result
    fields = {
        "id": finding.id,
        "file": relation.position.file,
        "line": relation.position.line,
        "latex": relation.latex,
        "reading": relation.link.text if relation.link and not relation.reason else None,
        "reason": relation.reason or None,
        "verdict": result.verdict if result is not None and not result.warning else "unknown",
        "status": finding.status,
        "why": finding.why or None,
        "given": finding.given or None,
        "opaque": finding.opaque or None,
    }
    fields |= {name: getattr(result, name, None) for name in ("witness", "failure", "repairs")}
    return {name: value for name, value in fields.items() if value is not None}


def summary(findings: Sequence[Finding]) -> str:
    statuses, total = Counter(finding.status for finding in findings), len(findings)
    refuted = [it.status for it in findings if it.result is not None and it.result.failure]
    errors, unknown = (
        refuted.count(LIKELY_ERROR),
        statuses["unknown"] + statuses[NEEDS_CONTEXT] - refuted.count(NEEDS_CONTEXT),
    )
    others = [f"{statuses[it]} {it}{'s' * (statuses[it] > 1 and it != SKIPPED)}" for it in _ORDER[-3:] if statuses[it]]
    return (
        f"{total} relation{'s' * (total != 1)}: {statuses['proved']} proved, {len(refuted)} refuted "
        f"({errors} likely error{'s' * (errors != 1)}, {len(refuted) - errors} needing context), "
        f"{unknown} unknown, {statuses[NOT_READ]} not read" + f"; not checked: {', '.join(others)}" * bool(others)
    )


def scan_report(scan: Scan, *, is_full: bool) -> Iterator[Line]:
    """The likely errors come last, where a terminal leaves them in sight."""
    for status in reversed(_ORDER if is_full else _ORDER[:5]):
        findings = [finding for finding in scan.findings if finding.status == status]
        for finding in findings:
            yield from _described(finding, is_detailed=is_full or status == LIKELY_ERROR)
        yield from [Line()] * bool(findings and not is_full and status != LIKELY_ERROR)
    for position, message in scan.problems:
        yield Line(f"{position.file}:{position.line}: {NOT_READ}: {message}", NOT_READ)
    yield Line(summary(scan.findings))


def _described(finding: Finding, *, is_detailed: bool) -> Iterator[Line]:
    relation, result = finding.relation, finding.result
    text = relation.link.text if relation.link and not relation.reason else relation.latex
    if not is_detailed:
        text = relation.reason or text
        text = (f"{text[:_LONGEST]} ..." if len(text) > _LONGEST else text) + "".join(
            f"  ({it})" for it in _marks(finding)
        )
    yield Line(f"{relation.position.file}:{relation.position.line}: {finding.status}: {text}", finding.status)
    if is_detailed:
        yield from (row(label, words) for label, words in (("because", relation.reason or finding.why),) if words)
        if result is not None:
            yield from details(annotated(finding, result), omitted=("link", "stuck at", "tried"))
        yield Line()


def _marks(finding: Finding) -> Iterator[str]:
    if finding.status == "proved":
        yield from ["in guessed ranges"] * any(given.source == GUESSED for given in finding.given)
        yield from ["from earlier lines"] * bool(finding.lines)
    elif finding.status == NEEDS_CONTEXT and finding.lacks_lines:
        yield "not settled with the lines before it"
    elif finding.result is not None and finding.result.witness and not finding.opaque:
        yield f"{finding.result.verdict} at {point_text(finding.result.witness)}"


def annotated(finding: Finding, result: Result) -> Result:
    return replace(result, given=finding.given, opaque=finding.opaque or None)


def as_results(scan: Scan) -> Iterator[tuple[Stated, Result]]:
    """Of what the paper claims. A failure that may only lack context is left `unknown`."""
    for finding in scan.findings:
        relation, result = finding.relation, finding.result
        if finding.claim and result is not None:
            if finding.status == NEEDS_CONTEXT or result.warning:
                tried = f"it needs context: {finding.why or result.warning}"
                result = replace(result, verdict="unknown", witness=None, failure=None, certificate=None, tried=tried)
            yield finding.claim, annotated(finding, result)
        elif finding.status == NOT_READ and relation.role not in (ASSUMPTION, DEFINITION):
            unread = Informal(finding.id, relation.latex, f"Not read: {relation.reason}", (), relation.position)
            yield unread, unchecked(unread)
    for place, (position, message) in enumerate(scan.problems, 1):
        unread = Informal(f"input-{place}", "", f"Not read: {message}", (), position)
        yield unread, unchecked(unread)
