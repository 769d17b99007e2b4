"""From what the search found, in terms, to a result in text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from bounds.results import Best, Failure, ProofLine, Repair, Result, Verdict
from bounds.runner import Outcome
from proofs_checks.lines import Line, lines_of
from symbolic.claims import Claim, Informal, Statement, Variable
from symbolic.terms import Term, type_of
from symbolic.text import Skipped, claim_to_text, to_text
from symbolic.text.tables import WORDS, nested, rows_of

if TYPE_CHECKING:
    from bounds.searches import Finding
    from proofs_checks.decisions import Decision, LineDecision
    from proofs_checks.repair import Edit


def verdict_of(decision: Decision | None) -> Verdict:
    return cast(Verdict, decision.verdict) if decision else "unknown"


def _heading(statement: Claim | Informal | Skipped) -> dict[str, Any]:
    position = statement.position
    return {"id": statement.id, "title": statement.title, "file": position.file, "line": position.line}


def unchecked(statement: Informal | Skipped) -> Result:
    if isinstance(statement, Skipped):
        details: dict[str, Any] = {"tried": f"nothing: {statement.error.message}"}
    else:
        details = {"informal": statement.text, "needs": tuple(it.id for it in statement.needs)}
    return Result(**_heading(statement), verdict="unknown", seconds=0.0, **details)


def result_of(claim: Claim, outcome: Outcome[Finding], used: Mapping[str, Verdict]) -> Result:
    """`used` has the verdict of each claim that it uses."""
    finding, lines = outcome.answer, [] if claim.is_fact else lines_of(claim)
    decision = finding.decision if finding else None
    if finding:
        evidence = _evidence(_with_value(claim, finding.value, finding.decision), claim.variables, used)
    else:
        evidence = {"tried": f"the search, but {outcome.mishap}"}
    return Result(
        **_heading(claim),
        verdict=verdict_of(decision),
        seconds=round(outcome.seconds, 3),
        reading=claim_to_text(claim),
        fact=claim.is_fact or None,
        warning=(decision and decision.warning) or None,
        lines=tuple(_line(it, decision.lines.get(it.position) if decision else None, used) for it in lines) or None,
        best=_best(claim, finding) if finding else None,
        cached=(finding and finding.is_cached) or None,
        certificate=decision.certificate if decision else None,
        **evidence,
    )


def repair_of(claim: Claim, edit: Edit, proved: Decision) -> Repair:
    from proofs_checks.repair import described, edited

    old, new, where = described(claim, edit)
    return Repair(
        kind=edit.kind,
        old=to_text(old) if old else None,
        new=to_text(new),
        where=where,
        reading=claim_to_text(edited(claim, edit)),
        certificate=proved.certificate,
    )


def _with_value(claim: Claim, value: Term | None, decision: Decision) -> Decision:
    """The sought constant is a part of the witness."""
    if not (claim.sought and value):
        return decision
    return replace(decision, witness={**decision.witness, claim.sought.term.value.name: value})


def _best(claim: Claim, finding: Finding) -> dict[str, Best] | None:
    if not claim.sought:
        return None
    best = Best(
        direction=claim.sought.direction,
        holds=to_text(finding.value) if finding.value and finding.decision.verdict == "proved" else None,
        fails=to_text(finding.refutations[-1][0]) if finding.refutations else None,
        witnesses=tuple(_witness(_with_value(claim, *trial), claim.variables) for trial in finding.refutations),
    )
    return {claim.sought.term.value.name: best}


def _witness(decision: Decision, variables: Sequence[Variable]) -> dict[str, Any]:
    return {v.name: _entries(decision.witness[v.name], type_of(v.term)) for v in variables}


def _entries(value: Term, type_: Term) -> object:
    if rows := rows_of(value):
        while type_.value == "function":
            type_ = type_.args[1]
        return nested(rows, lambda cell: WORDS.get(cell) or _entries(cell, type_), dict)
    if value.op != "matrix":
        return to_text(value)
    texts, columns = [to_text(entry) for entry in value.args], value.value[1]
    if type_.value in ("vector", "distribution", "law"):
        return texts
    return [texts[start : start + columns] for start in range(0, len(texts), columns)]


def _line(line: Line, decided: LineDecision | None, used: Mapping[str, Verdict]) -> ProofLine:
    named = line if isinstance(line, Statement) else line.lemma
    return ProofLine(
        kind="have" if isinstance(line, Statement) else "spend" if line.is_spent else "use",
        name=named.id if isinstance(named, Claim) else named.name,
        line=line.position.line,
        verdict=verdict_of(decided.decision if decided else None),
        uses=(named.id,) if isinstance(named, Claim) else (),
        **(_evidence(decided.decision, decided.variables, used) if decided else {}),
    )


def _evidence(decision: Decision, variables: Sequence[Variable], used: Mapping[str, Verdict]) -> dict[str, Any]:
    """The fields that claims and lines have in common."""
    witness = failure = None
    if found := decision.failure:
        witness = _witness(decision, variables)
        failure = Failure(
            link=to_text(found.link),
            line=found.position.line,
            left=found.left or None,
            right=found.right or None,
            term=to_text(found.term) if found.term else None,
            reason=found.reason or None,
        )
    return {
        "rests_on": decision.rests_on,
        "waits_on": {name: used[name] for name in decision.waits_on} or None,
        "witness": witness,
        "failure": failure,
        "stuck": decision.stuck or None,
        "tried": decision.tried or None,
    }
