"""Give one claim its verdict: the refuter and the prover take turns, and the kernel has the last word."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from importlib import import_module
from typing import Any

from proofs_checks.decisions import LINES_A_TRY, MAY_BE_VACUOUS, PROVER_STEPS_A_SECOND, REFUTER_STEPS_A_SECOND, Decision
from proofs_checks.kernel import Refusal, check
from proofs_checks.lines import lines_of
from proofs_checks.refute import Refuter
from proofs_checks.refute.constants import written
from proofs_checks.refuting import refutation, refuter_for, searched
from proofs_checks.relevance import separated
from proofs_checks.search import certify, prove, prove_at_once
from proofs_checks.search.lemmas import read_lemmas
from proofs_checks.search.steps import last_step
from symbolic.claims import Claim
from symbolic.terms import Term
from symbolic.text import claim_to_text

__all__ = ["Decision", "allowance", "decide", "prepare"]

_LOOK_A_STEP = 150  # The steps that the refuter gets for each of the prover's, while that is at work.
# Each turn: the share of the time that the prover gets, and the share that the refuter has had in all after it.
_TURNS = ((0.05, 0.07), (0.65, 0.3))
_GLANCES = (100, 300)  # The values that the refuter has tried after each.
_SHARE_FOR_A_FACT = 0.3
_LATE_IMPORTS = ("numpy.random", "mpmath", "clarabel")


def _is_plain(claim: Claim) -> bool:
    return claim.is_scalar and not lines_of(claim) and not claim.tries


def prepare(claims: Collection[Claim]) -> None:
    """Load what these will need, so that workers forked from now on have it."""
    if len(claims) > 1:
        read_lemmas()
        for module in _LATE_IMPORTS:
            import_module(module)
    if not all(map(_is_plain, claims)):
        from proofs_checks import guided

        guided.load()


def allowance(claim: Claim, seconds: float) -> float:
    """The time that `decide` may take. Unless the claim is scalar and has no proof, each line has its own."""
    if claim.is_fact or _is_plain(claim):
        return seconds
    return seconds * (len(claim.goals) + len(lines_of(claim)) + LINES_A_TRY * len(claim.tries))


def decide(claim: Claim, seconds: float, lemmas: Mapping[str, Mapping[str, Any] | None] | None = None) -> Decision:
    """`seconds` sets the budgets, which are counted in steps. The clock is a backstop for a slow machine.

    `lemmas` has, by its text, each claim outside the library that a `use` may rest on: its certificate, or None for
    a fact.
    """
    started = time.monotonic()
    try:
        if claim.is_fact:
            return _attacked(claim, seconds, started)
        if not lines_of(claim) and not claim.tries and (separation := separated(claim)).aside:
            return _with_the_rest(claim, decide(separation.core, seconds), separation.aside)
        if _is_plain(claim):
            return _decide(claim, seconds, started)
        from proofs_checks.guided import Guided

        return Guided(claim, seconds, allowance(claim, seconds), lemmas or {}).decision()
    except Refusal as refusal:
        return Decision("unknown", tried=f"the search made a certificate, and the kernel refused it: {refusal}")


def _with_the_rest(claim: Claim, of_core: Decision, aside: Mapping[Term, Fraction]) -> Decision:
    """A proof of the core is one of the claim, and a counterexample needs only the values that were set aside."""
    if of_core.certificate is None:
        return of_core
    if of_core.failure:
        witness = {it.name: of_core.witness.get(it.name) or written(aside[it.term]) for it in claim.variables}
        certificate = certify(claim, witness, of_core.verdict, math.inf, last_step(of_core.certificate))
    else:
        witness, certificate = {}, {**of_core.certificate, "claim": claim_to_text(claim)}
    return replace(of_core, verdict=check(claim, certificate), certificate=certificate, witness=witness)


def _attacked(fact: Claim, seconds: float, started: float) -> Decision:
    refuter, deadline = refuter_for(fact, seconds / 2), started + 0.93 * seconds
    share = _SHARE_FOR_A_FACT * seconds
    if refuter and (found := refuter.run(share * REFUTER_STEPS_A_SECOND, started + 1.5 * share)):
        return refutation(refuter, found, seconds, deadline)
    return Decision("unknown", tried=searched(refuter))


def _at_a_glance(refuter: Refuter, seconds: float, deadline: float) -> Decision | None:
    """Many claims fail at a round point or have a short proof, and are settled before the searches could be set up."""
    claim, is_tried = refuter.claim, False
    for tries in _GLANCES:
        if found := refuter.glance(tries, deadline):
            return refutation(refuter, found, seconds, deadline)
        if not is_tried and (refuter.admissible or tries == _GLANCES[-1]):
            is_tried, attempt = True, prove_at_once(claim, "proved" if refuter.admissible else "vacuous")
            if attempt.certificate:
                return Decision(check(claim, attempt.certificate), attempt.certificate)
    return None


def _decide(claim: Claim, seconds: float, started: float) -> Decision:
    refuter = Refuter(claim, certify)
    refuter_steps, deadline = seconds * REFUTER_STEPS_A_SECOND, started + 0.93 * seconds
    with suppress(Refusal, RecursionError):  # The searches below may find a proof that is within the kernel's limits.
        if decision := _at_a_glance(refuter, seconds, deadline):
            return decision
    stuck, prover_steps, doubtful = "", 0, None
    for prover_share, refuter_share in _TURNS:
        prover_steps = max(1, round(seconds * prover_share * PROVER_STEPS_A_SECOND))
        # However slow its steps are, the prover leaves some time for the refuter's turn.
        until = min(time.monotonic() + 4 * prover_share * seconds, started + 0.8 * seconds)
        attempt = prove(claim, prover_steps, until, lambda doubt: refuter.run(_LOOK_A_STEP * doubt, deadline))
        if attempt.certificate is not None:
            verdict = check(claim, attempt.certificate)
            if verdict == "vacuous" or attempt.admissible:
                return Decision(verdict, attempt.certificate)
            doubtful = Decision(verdict, attempt.certificate, warning=MAY_BE_VACUOUS)
            continue  # A longer turn may show that it is vacuous.
        stuck = attempt.stuck or stuck
        if found := refuter.found or refuter.run(refuter_steps * refuter_share, deadline):
            return refutation(refuter, found, seconds, deadline)
    if doubtful:
        return doubtful
    tried = f"the prover, for up to {prover_steps:,} steps, and {searched(refuter)}"
    return Decision("unknown", stuck=stuck, tried=tried)
