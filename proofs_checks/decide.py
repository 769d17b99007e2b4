"""Give one claim its verdict: the refuter and the prover take turns, and the kernel has the last word."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field, replace
from typing import Any

from numeric.errors import NoValue
from proofs_checks.digits import confirmed_digits
from proofs_checks.kernel import Refusal, check
from proofs_checks.refute import Counterexample, Failure, Refuter
from proofs_checks.search import certify, prove
from symbolic.claims import Claim
from symbolic.terms import Term, substitute
from symbolic.text import to_text

__all__ = ["Decision", "Failure", "decide"]

_REFUTER_STEPS_A_SECOND = 700_000
_PROVER_STEPS_A_SECOND = 300
_FIRST_LOOK = 20_000
# Each turn: the share of the time that the prover gets, and the share that the refuter has had in all after it.
_TURNS = ((0.05, 0.07), (0.65, 0.3))
_SHARE_AFTER_UNDEFINED = 0.06
_DIGITS = (6, 12, 24, 48, 96)
_MAY_BE_VACUOUS = "no point that meets the hypotheses was found, so the claim may be vacuous"


@dataclass(frozen=True)
class Decision:
    """`witness` and `failure` come with refuted and undefined; `stuck` and `tried` with unknown."""

    verdict: str
    certificate: dict[str, Any] | None = None
    witness: dict[str, Term] = field(default_factory=dict)
    failure: Failure | None = None
    stuck: str = ""
    tried: str = ""
    warning: str = ""


def decide(claim: Claim, seconds: float) -> Decision:
    """`seconds` sets the budgets, which are counted in steps. The clock is a backstop for a slow machine."""
    if not claim.is_scalar:
        return Decision("unknown", tried="nothing: claims about vectors and matrices are read, but not yet decided")
    started = time.monotonic()
    try:
        return _decide(claim, seconds, started)
    except Refusal as refusal:
        return Decision("unknown", tried=f"the search made a certificate, and the kernel refused it: {refusal}")


def _decide(claim: Claim, seconds: float, started: float) -> Decision:
    refuter = Refuter(claim, certify)
    refuter_steps, deadline = seconds * _REFUTER_STEPS_A_SECOND, started + 0.93 * seconds
    found = refuter.run(_FIRST_LOOK, deadline)
    stuck, prover_steps, doubtful = "", 0, None
    for prover_share, refuter_share in _TURNS:
        if found:
            break
        prover_steps = max(1, round(seconds * prover_share * _PROVER_STEPS_A_SECOND))
        # However slow its steps are, the prover leaves some time for the refuter's turn.
        attempt = prove(
            claim, prover_steps, min(time.monotonic() + 4 * prover_share * seconds, started + 0.8 * seconds)
        )
        if attempt.certificate is not None:
            verdict = check(claim, attempt.certificate)
            if verdict == "vacuous" or attempt.admissible:
                return Decision(verdict, attempt.certificate)
            doubtful = Decision(verdict, attempt.certificate, warning=_MAY_BE_VACUOUS)
            continue  # A longer turn may show that it is vacuous.
        stuck = attempt.stuck or stuck
        found = refuter.run(refuter_steps * refuter_share, deadline)
    if doubtful:
        return doubtful
    if found:
        found = refuter.run(refuter.effort.steps + refuter_steps * _SHARE_AFTER_UNDEFINED, deadline) or found
        verdict = check(claim, found.certificate)
        return Decision(verdict, found.certificate, found.witness, _with_sides(claim, found, started + 0.8 * seconds))
    tried = f"the prover, for up to {prover_steps:,} steps, and {refuter.effort.points:,} points for a counterexample"
    if refuter.uncertified is not None:
        point = ", ".join(f"{name} = {to_text(value)}" for name, value in refuter.uncertified.items())
        tried += f"; it seems to fail{f' at {point}' if point else ''}, but the kernel could not confirm that"
    return Decision("unknown", stuck=stuck, tried=tried)


def _with_sides(claim: Claim, found: Counterexample, deadline: float) -> Failure:
    """With the sides of a false link, to enough digits to tell them apart. The verdict is not put at risk for them."""
    failure = found.failure
    if found.verdict != "refuted":
        return failure
    point = {declared.term: found.witness[declared.name] for declared in claim.variables}
    sides = [substitute(side, point) for side in failure.link.args]
    for digits in _DIGITS:
        if time.monotonic() > deadline:
            break
        try:
            left, right = (confirmed_digits(side, digits) for side in sides)
        except NoValue:
            break
        if _without_zeros(left) != _without_zeros(right):
            return replace(failure, left=left, right=right)
        if not failure.left:
            failure = replace(failure, left=left, right=right)
    return failure


def _without_zeros(digits: str) -> str:
    return re.sub(r"\.?0*(?=e|$)", "", digits, count=1) if "." in digits else digits
