"""Decide a claim that has proof lines or is not scalar, and give each of its lines a verdict."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

from proofs_checks.citations import Citations
from proofs_checks.decisions import (
    LINES_A_TRY,
    MAY_BE_VACUOUS,
    PROVER_STEPS_A_SECOND,
    REFUTER_STEPS_A_SECOND,
    Decision,
    LineDecision,
)
from proofs_checks.kernel import Refusal
from proofs_checks.kernel.meaning import holding
from proofs_checks.lines import Line, as_claims, lines_of, pruned
from proofs_checks.refute.laws import LawRefuter
from proofs_checks.refute.matrices import MatrixRefuter
from proofs_checks.refute.resumable import Resumable
from proofs_checks.refute.sequences import SequenceRefuter
from proofs_checks.refuting import Search, is_abstract, refutation, refuter_for, searched
from proofs_checks.search import prove
from proofs_checks.search.linking import Certificate
from proofs_checks.search.prover import Problem, searching
from proofs_checks.search.reduction import library
from proofs_checks.search.reduction.effort import Pause
from proofs_checks.search.reduction.lemmas import Shelf
from proofs_checks.search.reduction.scripts import Progress, follow
from proofs_checks.search.steps import Step
from proofs_checks.stopping import stopped_at
from symbolic.claims import Claim, Position, Statement, Use
from symbolic.terms import apply, number, relation

# Shares of the time for one line.
_GLANCE = 0.003
_FIRST_LOOK = 0.03
_PROVER = 0.65
_REFUTER = 0.3
_VACUITY = 0.1
_FIRST_STEPS = 60  # Of the prover, between the glance and the first look.
_TRUE = relation(number(1), ">", number(0))


class _Refuted(Exception):
    def __init__(self, decision: Decision) -> None:
        self.decision = decision


@cache
def load() -> Shelf:
    library.stored_certificate("")
    return library.shelf()


class Guided:
    """`seconds` is the time for each line, and `allowance` that for them all."""

    def __init__(self, claim: Claim, seconds: float, allowance: float, lemmas: Mapping[str, Certificate | None]):
        self.claim, self.seconds, self.citations = claim, seconds, Citations(lemmas)
        self.shelf, self.started, self.allowance = load(), time.monotonic(), allowance
        self.deadline = self.started + allowance - 0.07 * seconds
        self.lines = lines_of(claim)
        self.unproved = {
            line.position: line.lemma.id
            for line in self.lines
            if isinstance(line, Use) and isinstance(line.lemma, Claim) and not self.citations.allows(line.lemma)
        }
        self.theorems: dict[Position, Step] = {}
        self.stuck: dict[Position, str] = {}
        self.refusal = ""

    def decision(self) -> Decision:
        with searching():
            decision = self._of_the_claim()
            shown, whole = self._shown_lines()
            return replace(decision, lines=dict(self._of_the_lines(shown)), of_lines=whole)

    def _of_the_claim(self) -> Decision:
        claim, refuter = self.claim, refuter_for(self.claim, 0.9 * LINES_A_TRY * self.seconds)
        # Most false claims fall at a glance, and most true ones to the prover's first steps.
        is_bare = not self.lines and isinstance(refuter, MatrixRefuter)
        if refuted := self._refuted(refuter, _GLANCE if is_bare else _FIRST_LOOK):
            if self.lines:  # They get their verdicts all the same.
                self._follow(replace(claim, goals=tuple(it for it in claim.goals if it.steps) or _nothing(claim)))
            return refuted
        try:
            progress = self._follow(claim, pause=Pause(_FIRST_STEPS, partial(self._look, refuter)) if is_bare else None)
        except _Refuted as found:
            return found.decision
        proved = self._checked(progress.certificate)
        if not proved and (refuted := self._refuted(refuter, _REFUTER)):
            return refuted
        proved = proved or self._without_open_lines(progress)
        if not _is_met(claim, refuter, self._budget(_FIRST_LOOK), self.deadline):
            if vacuous := self._vacuous(has_refuter=refuter is not None):
                return vacuous
            proved = proved and replace(proved, warning=MAY_BE_VACUOUS)
        if proved:
            return proved
        # A `show` that follows from the lines above it is held up by the first of those that is open.
        places = [line.position for line in (*claim.goals, *self.lines) if line.position not in self.theorems]
        stuck = next((self.stuck[place] for place in places if place in self.stuck), "")
        waits_on = tuple(dict.fromkeys(self.unproved.values()))
        return Decision("unknown", stuck=stuck, tried=self._tried(refuter), waits_on=waits_on)

    def _look(self, refuter: Search | None) -> None:
        if refuted := self._refuted(refuter, _FIRST_LOOK):
            raise _Refuted(refuted)

    def _budget(self, share: float) -> float:
        return share * self.seconds * REFUTER_STEPS_A_SECOND

    def _refuted(self, refuter: Search | None, share: float) -> Decision | None:
        deadline = min(time.monotonic() + 3 * max(share, _FIRST_LOOK) * self.seconds, self.deadline)
        found = refuter and refuter.run(self._budget(share), deadline)
        return refutation(refuter, found, self.seconds, self.deadline) if refuter and found else None

    def _tried(self, refuter: Search | None) -> str:
        steps = max(1, round(_PROVER * self.seconds * PROVER_STEPS_A_SECOND))
        refused = f"; the kernel refused a step: {self.refusal}" if self.refusal else ""
        return f"the prover, for up to {steps:,} steps{' a line' * bool(self.lines)}, and {searched(refuter)}{refused}"

    def _follow(
        self, claim: Claim, verdict: str = "proved", share: float = _PROVER, pause: Pause | None = None
    ) -> Progress:
        doubted = [line for line in lines_of(claim) if isinstance(line, Use) and line.position in self.unproved]
        steps = share * self.seconds * PROVER_STEPS_A_SECOND
        # However slow its steps are, the prover leaves some time for the refuter.
        until = self.started + 0.8 * self.allowance if verdict == "proved" else self.deadline
        progress = follow(
            claim, self.shelf, steps, 1.2 * share * self.seconds, verdict, until=until, doubted=doubted, pause=pause
        )
        for line, step in progress.theorems.items():
            if isinstance(line, Use) or step.formula is apply("and", *holding([line.formula])):
                self.theorems.setdefault(line.position, step)
        if verdict == "proved" and claim.steps == self.claim.steps and not self.stuck:
            self.refusal = progress.refusal
            for line, core in progress.open.items():
                if core or not (line.position in self.unproved or lines_of(line)):
                    self.stuck[line.position] = stopped_at(claim, line, core)
        return progress

    def _checked(self, certificate: Certificate | None) -> Decision | None:
        try:
            return self.citations.checked(self.claim, certificate) if certificate else None
        except Refusal as refusal:
            self.refusal = str(refusal)
            return None

    def _without_open_lines(self, progress: Progress) -> Decision | None:
        """The proof leaned on lines that were only assumed, and another may do without them."""
        claim = self.claim
        while not any(progress.open.get(goal) for goal in claim.goals):
            unshown = {line.position for line in lines_of(claim) if line not in progress.theorems}
            # A `have` gets another try without the open lines under it.
            gone = unshown - {it.position for it in lines_of(claim) if unshown & {x.position for x in lines_of(it)}}
            if not gone:
                break
            claim = pruned(claim, lambda line: line.position not in gone)  # noqa: B023
            progress = self._follow(claim)
            if proved := self._checked(progress.certificate):
                return proved
        if not claim.is_scalar:
            return None
        steps = max(1, round(_PROVER * self.seconds * PROVER_STEPS_A_SECOND))
        until = min(time.monotonic() + _PROVER * self.seconds, self.deadline - _REFUTER * self.seconds)
        return self._checked(prove(claim, steps, until).certificate)

    def _vacuous(self, *, has_refuter: bool) -> Decision | None:
        """Where no point could be looked for, there is too little suspicion to follow the lines again."""
        claim = pruned(self.claim, lambda line: has_refuter and line.position in self.theorems)
        return self._checked(self._follow(claim, "vacuous", _VACUITY).certificate)

    def _shown_lines(self) -> tuple[dict[Position, tuple[str, ...]], dict[str, Any] | None]:
        """The facts under each line that is proved, and the certificate of them all."""
        places = [line.position for line in self.lines if line.position in self.theorems]
        try:
            if places:
                whole = self.citations.of_lines(self.claim, [self.theorems[place] for place in places])
                return dict(zip(places, self.citations.confirmed_lines(self.claim, places, whole), strict=True)), whole
        except Refusal as refusal:
            self.refusal = str(refusal)
        return {}, None

    def _of_the_lines(self, rests_on: Mapping[Position, tuple[str, ...]]) -> Iterator[tuple[Position, LineDecision]]:
        own_claims = as_claims(self.claim, rests_on) if len(rests_on) < len(self.lines) else {}
        for line in self.lines:
            if line.position in rests_on:
                yield line.position, LineDecision(Decision("proved", rests_on=rests_on[line.position]))
            else:
                yield line.position, self._of_an_open_line(line, own_claims.get(line.position))

    def _of_an_open_line(self, line: Line, own: Claim | None) -> LineDecision:
        stuck = self.stuck.get(line.position, "")
        waits_on = (self.unproved[line.position],) if line.position in self.unproved else ()
        if own is None or (waits_on and not stuck):  # Its conditions hold.
            return LineDecision(Decision("unknown", stuck=stuck, waits_on=waits_on))
        refuter = refuter_for(own)
        with suppress(Refusal):
            if refuted := self._refuted(refuter, _REFUTER):
                return LineDecision(refuted, own.variables)
        below = (self.stuck[it.position] for it in lines_of(line) if it.position in self.stuck)
        stuck = stuck or next(below, "")
        return LineDecision(Decision("unknown", stuck=stuck, tried=self._tried(refuter), waits_on=waits_on))


def _nothing(claim: Claim) -> tuple[Statement, ...]:
    return (Statement(_TRUE, claim.position, (claim.position,)),)


def _is_met(claim: Claim, refuter: Search | None, steps: float, deadline: float) -> bool:
    """Whether floats find a point that meets the hypotheses. The goals, and what only they speak of, play no part."""
    if isinstance(refuter, Resumable) and refuter.admissible:
        return True
    spoken_of = frozenset().union(*(formula.variables for formula in claim.hypotheses))
    variables = tuple(it for it in claim.variables if it.term in spoken_of or not is_abstract(it))
    given = replace(claim, variables=variables, goals=_nothing(claim), tries=())
    if not given.hypotheses:
        return True
    if given.is_scalar and variables:
        return Problem.of(given).sampled().count > 0
    if (own := refuter_for(given)) is None:
        return False
    search = own if isinstance(own, SequenceRefuter | LawRefuter) else MatrixRefuter(given)
    for part in range(1, 11):
        search.run(steps * part / 10, deadline)
        if search.admissible:
            return True
    return False
