"""Try the edits that the pool does not rule out, kind by kind, and keep the first of each that the kernel proves."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from numeric.solving import ONE, ZERO
from proofs_checks import decide as deciding
from proofs_checks.decisions import REFUTER_STEPS_A_SECOND, Decision
from proofs_checks.lines import pruned
from proofs_checks.refute.effort import Effort, OutOfTime
from proofs_checks.refuting import refuter_for
from proofs_checks.repair.edits import Edit, edited
from proofs_checks.repair.hypotheses import bound_edits, domain_edits
from proofs_checks.repair.pool import Pool
from proofs_checks.repair.sites import exponent_sites, relation_edits, sign_edits, sites_without_exponent
from proofs_checks.repair.values import constant_edits, exponent_edits, slipped_constants
from symbolic.claims import Claim, Statement
from symbolic.terms import relation, subterms

Lemmas = Mapping[str, Mapping[str, Any] | None]

# Shares of the time. Every edit gets a short try before any gets a long one, so that no hard one starves the rest.
_SHORT_TRY, _LONG_TRY, _ESTIMATE, _POINT = 0.08, 0.5, 0.1, 0.03
_MOST_UNPROVED, _MOST_REFUTED = 3, 6  # Edits of one kind. A constant gets one more, for its closed form.
_OFTEN = 0.25  # A wrong sign is seldom hard to see: it fails at this share of the points, or more.
_KINDS = ("constant", "sign", "hypothesis", "exponent")  # The best first.
_WIDER = 0.05
_WEAKER = {"<": "<=", ">": ">="}
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def allowance(claim: Claim, seconds: float) -> float:
    """The time that `repairs` may take: the step that is under way when `seconds` are up is finished."""
    return 1.25 * seconds + (1 if claim.is_scalar else 2)


def repairs(
    claim: Claim, refuted: Decision, seconds: float, lemmas: Lemmas | None = None
) -> list[tuple[Edit, Decision]]:
    """At most one proved repair of each kind, the best first. `lemmas` are as for `decide`."""
    if refuted.verdict not in ("refuted", "undefined") or claim.sought:
        return []
    found: dict[str, tuple[Edit, Decision]] = {}
    with np.errstate(all="ignore"), suppress(OutOfTime, RecursionError):
        _Search(replace(claim, is_fact=False), refuted, seconds, lemmas, found).run()
    return [found[kind] for kind in _KINDS if kind in found]


class _Search:
    def __init__(
        self,
        claim: Claim,
        refuted: Decision,
        seconds: float,
        lemmas: Lemmas | None,
        found: dict[str, tuple[Edit, Decision]],
    ) -> None:
        self.claim, self.refuted, self.seconds, self.lemmas, self.found = claim, refuted, seconds, lemmas, found
        self.effort = Effort(deadline=time.monotonic() + seconds)
        self.pool = Pool(claim, self.effort)
        self.pool.add(refuted)
        self.tried: set[Edit] = set()
        self.open: dict[str, list[tuple[Edit, Claim]]] = {}  # By kind, those met while there was no repair.

    def run(self) -> None:
        claim, pool, failure = self.claim, self.pool, self.refuted.failure
        is_often_false = pool.failures.sum() >= _OFTEN * len(pool.failures)
        if failure and failure.term:
            self._first_of("hypothesis", domain_edits(pool, failure.term))
            self._try_longer()
            if self.found:
                return
        self._first_of("sign", relation_edits(claim, _WEAKER))
        self._try_longer()
        if self.found:  # Only the case of equality was overlooked.
            return
        if any(term.op == "chain" and "=" in term.value for term in subterms(*claim.conclusions)):
            self._first_of("constant", slipped_constants(pool))
        self._first_of("constant", constant_edits(pool, _ESTIMATE * self.seconds))
        if is_often_false:
            self._first_of("sign", sign_edits(claim), lambda it: self._is_close(it, widening=-_WIDER))
        self._first_of("hypothesis", bound_edits(pool, _ESTIMATE * self.seconds))
        self._first_of("exponent", exponent_edits(pool, exponent_sites(claim)), self._is_close)
        self._try_longer()
        last_resorts = (
            ("sign", sign_edits(claim), self._is_sharp),
            ("exponent", exponent_edits(pool, sites_without_exponent(claim)), self._is_sharp),
            ("sign", relation_edits(claim, _REVERSED), bool),
        )
        for kind, edits, is_wanted in last_resorts:
            if not self.found:
                self._first_of(kind, edits, is_wanted)
        self._try_longer()

    def _try_longer(self) -> None:
        """The loosest edit of each kind is the likeliest to be proved, and the first edit of all is the best."""
        unsettled, self.open = self.open, {}
        loosest = [(kind, edits[-1]) for kind, edits in unsettled.items()]
        for kind, (edit, repaired) in loosest:
            if not self.found:
                self._verdict(kind, edit, repaired, _LONG_TRY)
                unsettled[kind].pop()
        for kind, edits in [*unsettled.items()][:1]:
            for edit, repaired in edits[:1]:
                self._verdict(kind, edit, repaired, _LONG_TRY)

    def _is_close(self, repaired: Claim, widening: float = _WIDER) -> bool:
        """Many changes of sign or exponent make a claim true by making it crude. Few do better than a constant."""
        return self._is_sharp(repaired) or ("constant" not in self.found and self.pool.widening(repaired) <= widening)

    def _is_sharp(self, repaired: Claim) -> bool:
        return self.pool.widening(repaired) <= _WIDER and self.pool.is_attained(repaired)

    def _first_of(self, kind: str, edits: Iterable[Edit], is_wanted: Callable[[Claim], bool] = bool) -> None:
        if kind in self.found:
            return
        unproved = refuted = 0
        for edit, repaired in self._screened(edits):
            if not is_wanted(repaired):
                continue
            self.tried.add(edit)
            verdict = self._verdict(kind, edit, repaired, _SHORT_TRY)
            if verdict == "proved":
                return
            if verdict == "unknown" and not self.found:
                self.open.setdefault(kind, []).append((edit, repaired))
            refuted += verdict in ("refuted", "undefined")
            unproved += verdict in ("unknown", "vacuous")
            if unproved == _MOST_UNPROVED + (kind == "constant") - bool(self.found) or refuted == _MOST_REFUTED:
                return

    def _verdict(self, kind: str, edit: Edit, repaired: Claim, share: float) -> str:
        """It keeps a repair, or a counterexample. Hypotheses that no point is found to meet count as vacuous."""
        decision = self._decided(repaired, share)
        if decision.failure:
            self.pool.add(decision)
        elif decision.verdict == "proved":
            if not self._is_met(repaired):
                return "vacuous"
            self.found[kind] = edit, replace(decision, warning="")
        return decision.verdict

    def _screened(self, edits: Iterable[Edit]) -> Iterator[tuple[Edit, Claim]]:
        for edit in edits:
            self.effort.spend(0)
            if edit in self.tried:
                continue
            try:
                repaired = edited(self.claim, edit)
            except ValueError:  # Such as a value that is too long to be read.
                continue
            if self.pool.admits(repaired) and not self.pool.is_trivial(repaired):
                yield edit, repaired

    def _decided(self, repaired: Claim, share: float) -> Decision:
        if repaired.hypotheses == self.claim.hypotheses and repaired.steps == self.claim.steps:
            failed = {place for place, line in self.refuted.lines.items() if line.decision.verdict != "proved"}
            repaired = pruned(repaired, lambda line: line.position not in failed)
        left = (self.effort.deadline - time.monotonic()) / deciding.allowance(repaired, 1)
        seconds = min(left, self.seconds * share)
        if seconds <= 0:
            raise OutOfTime
        return deciding.decide(repaired, seconds, self.lemmas)

    def _is_met(self, repaired: Claim) -> bool:
        """Whether an exact point meets its hypotheses: the kernel confirms one as a counterexample to `0 > 1`."""
        if repaired.hypotheses == self.claim.hypotheses:
            return True  # The witness does.
        never = Statement(relation(ZERO, ">", ONE), repaired.position, (repaired.position,))
        refuter = refuter_for(replace(repaired, goals=(never,), steps=()))
        seconds = _POINT * self.seconds
        return bool(refuter and refuter.run(seconds * REFUTER_STEPS_A_SECOND, time.monotonic() + 3 * seconds))
