"""Decide claims in worker processes, each after those that it uses, and gather the results."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bounds.evidence import repair_of, result_of, unchecked, verdict_of
from bounds.results import Result
from bounds.runner import Outcome, run_when_ready
from proofs_checks.lines import lemmas_of, pruned
from symbolic.claims import Claim, Informal
from symbolic.errors import InputError
from symbolic.text import Skipped, claim_to_text

if TYPE_CHECKING:
    from bounds.searches import Finding, Task
    from proofs_checks.decisions import Decision

Stated = Claim | Informal | Skipped
Search = Callable[..., list[Result]]  # `check_claims`, with all but the claims and `repair` given.

DEFAULT_TIMEOUT = 10.0
_GRACE = 2.0  # The search stops by itself near its limit. After that, checking what it found may take this long.


def require_timeout(seconds: float) -> None:
    if not isinstance(seconds, int | float) or not math.isfinite(seconds) or not 0 < seconds <= 1e6:
        raise InputError(f"expected a timeout above 0 and at most 1,000,000 seconds, but found {seconds!r}")


def check_claims(
    claims: Sequence[Stated],
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    on_finish: Callable[[], None] = lambda: None,
    *,
    cache: Path | None = None,
    repair: bool = False,
) -> list[Result]:
    """One result for each, in order. With `repair`, each that fails gets the repairs that can be proved."""
    require_timeout(timeout)
    if not any(isinstance(claim, Claim) for claim in claims):
        return [unchecked(claim) for claim in claims if not isinstance(claim, Claim)]
    from bounds.searches import Task  # Once, here, so that every forked worker has the search.
    from proofs_checks.decide import prepare

    listed = [claim for claim in claims if isinstance(claim, Claim)]
    everything, needs = _with_lemmas(listed)
    prepare(everything)
    tasks: dict[int, Task] = {}

    def plan(place: int, outcomes: Mapping[int, Outcome[Any]]) -> tuple[Callable[[], Any], float] | None:
        if place >= len(everything):
            return _repairing(tasks[place - len(everything)], _decision(outcomes[place - len(everything)]))
        lemmas = _lemmas([(everything[need], _decision(outcomes[need])) for need in needs[place]])
        task = tasks[place] = Task(pruned(everything[place]), timeout, lemmas, cache)
        return task.finding, task.allowance() + _GRACE

    # The repairs of a claim are a task of their own, so that its verdict is not put at risk for them.
    repairs = [{place} for place in range(len(listed)) if repair]
    first_counted = len(everything) if repair else 0
    counted = range(first_counted, first_counted + len(listed))
    outcomes = run_when_ready(
        [*needs, *repairs], plan, jobs=jobs, on_finish=lambda place: on_finish() if place in counted else None
    )

    def result(place: int, claim: Claim) -> Result:
        used = {everything[need].id: verdict_of(_decision(outcomes[need])) for need in needs[place]}
        decided = result_of(claim, outcomes[place], used)
        found = outcomes[len(everything) + place].answer if repair else None
        return decided if found is None else replace(decided, repairs=tuple(repair_of(claim, *it) for it in found))

    results = (result(place, claim) for place, claim in enumerate(listed))
    return [next(results) if isinstance(claim, Claim) else unchecked(claim) for claim in claims]


def _decision(outcome: Outcome[Finding]) -> Decision | None:
    return outcome.answer.decision if outcome.answer else None


def _lemmas(decided: Sequence[tuple[Claim, Decision | None]]) -> dict[str, Any]:
    """By its text, the certificate of each that is proved, and None for each fact that stands."""
    return {
        claim_to_text(lemma): decision.certificate if decision else None
        for lemma, decision in decided
        if verdict_of(decision) == ("unknown" if lemma.is_fact else "proved")
    }


def _repairing(task: Task, decision: Decision | None) -> tuple[Callable[[], Any], float] | None:
    if not decision or not decision.failure or task.claim.sought:
        return None
    from proofs_checks.repair import allowance

    return partial(task.repairs, decision), allowance(task.claim, task.seconds) + _GRACE


def _with_lemmas(listed: Sequence[Claim]) -> tuple[list[Claim], list[set[int]]]:
    """These claims and then the others that must be decided for them, each with the places of those that it uses."""
    everything, needs = list(listed), list[set[int]]()
    if not any(map(lemmas_of, listed)):
        return everything, [set() for _ in listed]
    from proofs_checks.citations import is_standard

    places = {identity_of(claim): place for place, claim in reversed(list(enumerate(listed)))}
    for claim in everything:  # It grows.
        needs.append(set())
        for lemma in lemmas_of(claim) if not claim.is_fact else ():
            if not is_standard(lemma):
                needs[-1].add(places.setdefault(identity := identity_of(lemma), len(everything)))
                everything += [lemma] * (places[identity] == len(everything))
    return everything, needs


def identity_of(claim: Stated) -> object:
    """One statement, whether its file is checked, imported, or both."""
    said = (claim.hypotheses, claim.conclusions) if isinstance(claim, Claim) else None
    return os.path.realpath(claim.position.file), claim.position.line, claim.id, said
