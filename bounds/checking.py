"""Decide claims in worker processes, and gather the results."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from bounds.results import Failure, ProofLine, Result, Verdict
from bounds.runner import Outcome, run_when_ready
from proofs_checks.lines import Line, lemmas_of, lines_of, pruned
from symbolic.claims import Claim, Statement, Variable
from symbolic.errors import InputError
from symbolic.terms import Term, type_of
from symbolic.text import Skipped, claim_to_text, to_text
from symbolic.text.tables import WORDS, nested, rows_of

if TYPE_CHECKING:
    from proofs_checks.decisions import Decision, LineDecision

DEFAULT_TIMEOUT = 10.0
_GRACE = 2.0  # The search stops by itself near its limit. After that, checking what it found may take this long.


def require_timeout(seconds: float) -> None:
    if not isinstance(seconds, int | float) or not math.isfinite(seconds) or not 0 < seconds <= 1e6:
        raise InputError(f"expected a timeout above 0 and at most 1,000,000 seconds, but found {seconds!r}")


def check_claims(
    claims: Sequence[Claim | Skipped],
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    on_finish: Callable[[], None] = lambda: None,
) -> list[Result]:
    """One result for each claim, in order."""
    require_timeout(timeout)
    from proofs_checks.decide import allowance, decide, prepare  # Once, here, so that every forked worker has it.

    listed = [claim for claim in claims if isinstance(claim, Claim)]
    everything, needs = _with_lemmas(listed)
    prepare(everything)

    def plan(place: int, outcomes: Mapping[int, Outcome[Decision]]) -> tuple[Callable[[], Decision], float]:
        lemmas = {}
        for need in needs[place]:
            lemma, decision = everything[need], outcomes[need].answer
            if decision and decision.verdict == "proved":
                lemmas[claim_to_text(lemma)] = decision.certificate
            elif lemma.is_fact and _verdict(decision) == "unknown":
                lemmas[claim_to_text(lemma)] = None
        claim = everything[place]
        return partial(decide, pruned(claim), timeout, lemmas), allowance(claim, timeout) + _GRACE

    outcomes = run_when_ready(
        needs, plan, jobs=jobs, on_finish=lambda place: on_finish() if place < len(listed) else None
    )
    results = (
        _decided(claim, outcome, {everything[need].id: _verdict(outcomes[need].answer) for need in used})
        for claim, outcome, used in zip(listed, outcomes, needs, strict=False)
    )
    return [next(results) if isinstance(claim, Claim) else _skipped(claim) for claim in claims]


def _with_lemmas(listed: Sequence[Claim]) -> tuple[list[Claim], list[set[int]]]:
    """These claims and then the others that must be decided for them, each with the places of those that it uses."""
    everything, needs = list(listed), list[set[int]]()
    if not any(map(lemmas_of, listed)):
        return everything, [set() for _ in listed]
    from proofs_checks.citations import is_standard

    places = {_identity(claim): place for place, claim in reversed(list(enumerate(listed)))}
    for claim in everything:  # It grows.
        needs.append(set())
        for lemma in lemmas_of(claim) if not claim.is_fact else ():
            if not is_standard(lemma):
                needs[-1].add(places.setdefault(identity := _identity(lemma), len(everything)))
                everything += [lemma] * (places[identity] == len(everything))
    return everything, needs


def _identity(claim: Claim) -> object:
    """One claim, whether its file is checked, imported, or both."""
    return os.path.realpath(claim.position.file), claim.position.line, claim_to_text(claim)


def _verdict(decision: Decision | None) -> Verdict:
    return cast(Verdict, decision.verdict) if decision else "unknown"


def _skipped(claim: Skipped) -> Result:
    return Result(
        id=claim.id,
        title=claim.title,
        file=claim.position.file,
        line=claim.position.line,
        verdict="unknown",
        seconds=0.0,
        tried=f"nothing: {claim.error.message}",
    )


def _entries(value: Term, type_: Term) -> object:
    if rows := rows_of(value):
        while type_.value == "function":
            type_ = type_.args[1]
        return nested(rows, lambda cell: WORDS.get(cell) or _entries(cell, type_), dict)
    if value.op != "matrix":
        return to_text(value)
    texts, columns = [to_text(entry) for entry in value.args], value.value[1]
    if type_.value in ("vector", "distribution"):
        return texts
    return [texts[start : start + columns] for start in range(0, len(texts), columns)]


def _decided(claim: Claim, outcome: Outcome[Decision], used: Mapping[str, Verdict]) -> Result:
    decision, lines = outcome.answer, [] if claim.is_fact else lines_of(claim)
    evidence = (
        _evidence(decision, claim.variables, used) if decision else {"tried": f"the search, but {outcome.mishap}"}
    )
    return Result(
        id=claim.id,
        title=claim.title,
        file=claim.position.file,
        line=claim.position.line,
        verdict=_verdict(decision),
        seconds=round(outcome.seconds, 3),
        reading=claim_to_text(claim),
        fact=claim.is_fact or None,
        warning=(decision and decision.warning) or None,
        lines=tuple(_line(it, decision.lines.get(it.position) if decision else None, used) for it in lines) or None,
        certificate=decision.certificate if decision else None,
        **evidence,
    )


def _line(line: Line, decided: LineDecision | None, used: Mapping[str, Verdict]) -> ProofLine:
    named = line if isinstance(line, Statement) else line.lemma
    return ProofLine(
        kind="have" if named is line else "use",
        name=named.id if isinstance(named, Claim) else named.name,
        line=line.position.line,
        verdict=_verdict(decided.decision if decided else None),
        uses=(named.id,) if isinstance(named, Claim) else (),
        **(_evidence(decided.decision, decided.variables, used) if decided else {}),
    )


def _evidence(decision: Decision, variables: Sequence[Variable], used: Mapping[str, Verdict]) -> dict[str, Any]:
    """The fields that claims and lines have in common."""
    witness = failure = None
    if found := decision.failure:
        witness = {v.name: _entries(decision.witness[v.name], type_of(v.term)) for v in variables}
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
