"""Decide claims in worker processes, and gather the results."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from bounds.results import Failure, Result, Verdict
from bounds.runner import Outcome, run_all
from symbolic.claims import Claim
from symbolic.errors import InputError
from symbolic.terms import Term
from symbolic.text import Skipped, claim_to_text, to_text

if TYPE_CHECKING:
    from proofs_checks.decide import Decision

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
    from proofs_checks.decide import decide  # Once, here, so that every forked worker has it.

    readable = [claim for claim in claims if isinstance(claim, Claim)]
    task = partial(decide, seconds=timeout)
    outcomes = iter(run_all(task, readable, kill_after=timeout + _GRACE, jobs=jobs, on_finish=on_finish))
    return [_decided(claim, next(outcomes)) if isinstance(claim, Claim) else _skipped(claim) for claim in claims]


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


def _entries(value: Term, sort: str) -> object:
    if value.op != "matrix":
        return to_text(value)
    texts, columns = [to_text(entry) for entry in value.args], value.value[1]
    if sort in ("vector", "distribution"):
        return texts
    return [texts[start : start + columns] for start in range(0, len(texts), columns)]


def _decided(claim: Claim, outcome: Outcome[Decision]) -> Result:
    result = partial(
        Result,
        id=claim.id,
        title=claim.title,
        file=claim.position.file,
        line=claim.position.line,
        seconds=round(outcome.seconds, 3),
        reading=claim_to_text(claim),
    )
    decision = outcome.answer
    if decision is None:
        return result(verdict="unknown", tried=f"the search, but {outcome.mishap}")
    witness = failure = None
    if found := decision.failure:
        witness = {v.name: _entries(decision.witness[v.name], v.sort) for v in claim.variables}
        failure = Failure(
            link=to_text(found.link),
            line=found.position.line,
            left=found.left or None,
            right=found.right or None,
            term=to_text(found.term) if found.term else None,
            reason=found.reason or None,
        )
    return result(
        verdict=cast(Verdict, decision.verdict),
        witness=witness,
        failure=failure,
        stuck=decision.stuck or None,
        tried=decision.tried or None,
        warning=decision.warning or None,
        certificate=decision.certificate,
    )
