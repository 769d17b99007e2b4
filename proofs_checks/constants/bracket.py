"""A value at which the claim is proved, and one beside it at which it is refuted."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from proofs_checks import decide
from proofs_checks.constants.estimates import ROOM, counts_integers, estimate, narrowed, size_of, way_of
from proofs_checks.constants.fixing import at_value
from proofs_checks.constants.recognition import beyond, closed_forms, decimal
from proofs_checks.decisions import Decision
from proofs_checks.lines import pruned
from proofs_checks.refute.constants import log10, rounded
from symbolic.claims import Claim
from symbolic.terms import Term, subterms

_DECISIONS = 5  # That may each take their whole time.
_DECADES = (0, 1, 3, 10, 30, 100)
_NEARLY_ZERO = Fraction(1, 10**10)


@dataclass(frozen=True)
class Trial:
    value: Term
    decision: Decision


@dataclass(frozen=True)
class Bracket:
    """With `holds`, `fails` has the nearest value that is refuted, or ever nearer ones if the best value is 0.

    Without `holds`, it has ever further ones.
    `is_hopeless` says that even the furthest value was refuted, and `tried` what keeps the answer from being sharp.
    """

    holds: Trial | None
    fails: tuple[Trial, ...]
    tried: str = ""
    is_hopeless: bool = False


def allowance(claim: Claim, seconds: float) -> float:
    return (_DECISIONS + 1) * decide.allowance(claim, seconds) + seconds


def best_constant(claim: Claim, seconds: float, lemmas: Mapping[str, Any] | None = None) -> Bracket:
    return _Search(claim, seconds, lemmas or {}).bracket()


class _Search:
    def __init__(self, claim: Claim, seconds: float, lemmas: Mapping[str, Any]) -> None:
        self.claim, self.seconds, self.lemmas, self.way = claim, seconds, lemmas, way_of(claim)
        self.deadline = time.monotonic() + _DECISIONS * decide.allowance(claim, seconds)
        self.is_whole = counts_integers(claim)
        self.holds: Trial | None = None
        self.fails: list[Trial] = []  # Ever nearer to holding.

    def _rank(self, trial: Trial | Term) -> Fraction:
        return self.way * size_of(trial.value if isinstance(trial, Trial) else trial)

    def _try(self, value: Term, *, is_doubted: bool = False) -> str:
        """Proof lines that were written for the best value are no help at one that is expected to fail."""
        if self.fails and self._rank(value) <= self._rank(self.fails[-1]):
            return "refuted"
        if time.monotonic() > self.deadline:
            return "unknown"
        claim = at_value(self.claim, value)
        decision = decide.decide(pruned(claim, lambda _: not is_doubted), self.seconds, self.lemmas)
        if decision.failure and (self.holds is None or self._rank(value) < self._rank(self.holds)):
            self.fails.append(Trial(value, decision))
            return "refuted"
        if decision.verdict == "proved" and not decision.warning:
            self.holds = Trial(value, decision)
            return "proved"
        return "unknown"

    def bracket(self) -> Bracket:
        guesses = estimate(self.claim, self.seconds * (1 if self.claim.is_scalar else 2))
        if not self._is_near(guesses):
            verdicts = []
            for value in self._ladder():
                verdicts.append(self._try(decimal(value)))
                if self.holds or verdicts.count("unknown") == 2 - (len(self.fails) > 2):
                    break
            if self.holds is None:
                is_hopeless = verdicts[-1] == "refuted"
                tried = "" if is_hopeless else "no value was proved, though not every one was refuted"
                return Bracket(None, tuple(self.fails[-len(_DECADES) :]), tried, is_hopeless)
        self._close_in(guesses)
        self._recognise(guesses)
        assert self.holds
        if not self.fails:
            return Bracket(self.holds, (), "no value was refuted")
        good, bad = (size_of(trial.value) for trial in (self.holds, self.fails[-1]))
        # No share of 0 is a distance, so the values that fail have to come close in their own right.
        is_sharp = abs(good - bad) <= max(abs(good) / 1000 if good else _NEARLY_ZERO, Fraction(self.is_whole))
        shown = len(_DECADES) if is_sharp and not good and not self.is_whole else 1
        return Bracket(
            self.holds, tuple(self.fails[-shown:]), "" if is_sharp else "the values between these two were not decided"
        )

    def _is_near(self, guesses: list[Term]) -> bool:
        """Whether a guess is proved, or a value not far from one."""
        for value in guesses:
            verdict = self._try(value)
            if verdict == "proved":
                return True
            if verdict == "unknown" and value is guesses[0]:  # The prover may now use up all the time.
                self._try_beside(value)
        return any(self._try(value) == "proved" for value in self._further(guesses))

    def _try_beside(self, value: Term) -> str:
        """Just on the side that is expected to fail."""
        if not (size := size_of(value)):
            return "unknown"
        near = size - self.way if self.is_whole and abs(size) < 1e11 else beyond(float(size), -self.way, ROOM)
        return self._try(decimal(near), is_doubted=True)

    def _recognise(self, guesses: list[Term]) -> None:
        """A bracket that came from bisection may have a closed form inside it."""
        assert self.holds
        if not self.fails or self.is_whole or self.holds.value in guesses or not size_of(self.holds.value):
            return
        bad, good = (float(size_of(trial.value)) for trial in (self.fails[-1], self.holds))
        formulas = (*self.claim.hypotheses, *self.claim.conclusions)
        for form in closed_forms(bad, self.way, formulas, abs(bad / good - 1) / 8)[:1]:
            if form not in guesses and self._rank(form) < self._rank(self.holds):
                self._try(form)

    def _further(self, guesses: list[Term]) -> Iterator[Term]:
        """The prover may need more room than the truth does."""
        for share in (0.01, 1) if guesses and (last := size_of(guesses[-1])) else ():
            value = rounded(last + self.way * Fraction(share) * abs(last) / (1 + (self.way * last < 0)), 3)
            yield decimal(Fraction(round(value)) if self.is_whole else value)
        if guesses and self.way * size_of(guesses[-1]) < 0:
            yield decimal(Fraction(0))

    def _ladder(self) -> Iterator[Fraction]:
        """Far past any constant of the claim. A constant that should be large first shrinks towards 0."""
        numbers = [
            it.value for it in subterms(*self.claim.hypotheses, *self.claim.conclusions) if it.op == "num" and it.value
        ]
        top = 2 * math.ceil(max((abs(log10(it)) for it in numbers), default=0))
        decades = [*_DECADES, *[min(top, 300)] * (top > _DECADES[-1])]
        if self.way < 0:
            yield from (Fraction(1, 10**decade) for decade in decades[: -2 if not self.is_whole else 1])
            yield Fraction(0)
        yield from (Fraction(self.way * 10**decade) for decade in decades)

    def _close_in(self, guesses: list[Term]) -> None:
        """From the value that holds, towards one that fails."""
        assert self.holds
        for anchor in (self.holds.value, *guesses[-1:]):
            if self._try_beside(anchor) != "unknown":
                break
        if not size_of(self.holds.value) and not self.is_whole:
            for decade in _DECADES[1:]:
                if self._try(decimal(Fraction(-self.way, 10**decade)), is_doubted=True) != "refuted":
                    break
        for decade in _DECADES:
            if self.fails:
                break
            size = size_of(self.holds.value)
            step = max(abs(size), 1) * 10**decade
            self._try(decimal(rounded(size - self.way * Fraction(step), 3)), is_doubted=True)
        if self.fails and size_of(self.holds.value):
            bad, good = size_of(self.fails[-1].value), size_of(self.holds.value)
            narrowed(bad, good, lambda it: self._try(decimal(it)) != "proved", self.deadline, is_whole=self.is_whole)
