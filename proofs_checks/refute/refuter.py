"""Run the hunts in order of cost, and turn what they find into a simple counterexample with a certificate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np

from numeric.balls import MOST_TERMS
from numeric.region import Region
from numeric.sampling import sample_region
from proofs_checks.refute.candidates import Candidate
from proofs_checks.refute.constants import complexity, log10
from proofs_checks.refute.effort import Effort, OutOfTime
from proofs_checks.refute.hunts import Hunt
from proofs_checks.refute.judge import Failure, Judge, Outcome
from proofs_checks.refute.plain import FAILS, HOLDS, TIGHT, NotPlain, PlainPoints
from proofs_checks.refute.simplify import simplified
from proofs_checks.refute.targets import Target, targets
from symbolic.claims import Claim
from symbolic.terms import Term, number, relation

Certify = Callable[[Claim, Mapping[str, Term], Any, float], "dict[str, Any] | None"]

_DECADES = (9, 4, 30, 9, 150, 2)
_MOST_RIVALS = 40
_MOST_REFUSED_TIES = 6
_STEPS_PER_REFUSAL = 100_000
_TIME_TO_CERTIFY = 0.5  # Seconds past the deadline, so that a point found just in time is not lost.


@dataclass(frozen=True)
class Counterexample:
    """`verdict` is what the certificate is meant to show: refuted or undefined."""

    verdict: str
    witness: dict[str, Term]
    certificate: dict[str, Any]
    failure: Failure


class Refuter:
    """A search that can be resumed. `certify` builds the certificate for an exact point, or returns None."""

    def __init__(self, claim: Claim, certify: Certify) -> None:
        self.claim = claim
        self.certify = certify
        self.effort = Effort()
        self.found: Counterexample | None = None
        self.uncertified: dict[str, Term] | None = None  # A point that seems to fail, but got no certificate.
        self.admissible = False  # Whether a glance has seen a point that meets the hypotheses.
        self._judge = Judge(claim, self.effort)
        self._seen: set[object] = set()
        self._refused_ties = 0
        self._looks_left = {FAILS: 3, TIGHT: 1, None: 1, HOLDS: 0}  # By how the goals stand at a point, in floats.
        self._searches = self._schedule()

    def glance(self, tries: int, deadline: float) -> Counterexample | None:
        """Look among the roundest points, until so many values are tried in all. What it finds needs no simplifying."""
        self.effort.deadline = deadline
        with suppress(NotPlain, OutOfTime):
            points = self._plain_points
            standing = points.standing(*self.claim.conclusions)
            met = []
            for point in points.within(tries):
                met.append(point)
                # Where floats cannot tell, as at a tie, one exact look is worth its cost.
                if self._looks_left[how := standing(point.near)]:
                    self._looks_left[how] -= 1
                    candidate = Candidate(points.exact(point), {})
                    outcome = self._judge.outcome(candidate.values)
                    if (
                        outcome.verdict == "refuted"
                        and not outcome.ties
                        and self._certified(candidate, outcome, outcome)
                    ):
                        return self.found
            self.admissible = self.admissible or any(map(points.is_confirmed, met))
        return None

    @cached_property
    def _plain_points(self) -> PlainPoints:
        return PlainPoints([declared.term for declared in self.claim.variables], self.claim.hypotheses)

    def run(self, steps: float, deadline: float) -> Counterexample | None:
        """Go on until so many steps are spent in all. An undefined point is kept while a false one is looked for."""
        self.effort.deadline = deadline
        declared = {variable.term for variable in self.claim.variables}
        with np.errstate(all="ignore"), suppress(OutOfTime):
            while self.effort.steps < steps and not (self.found and self.found.verdict == "refuted"):
                search = next(self._searches, None)
                if search is None:
                    break
                self.effort.spend(100)
                candidates = (candidate.without_indices(declared) for candidate in search)
                with suppress(RecursionError):  # Formulas put into formulas can outgrow the stack; other hunts remain.
                    any(self._consider(candidate, candidates) for candidate in candidates)
        return self.found

    def _schedule(self) -> Iterator[Iterator[Candidate]]:
        """Yields searches that have not begun, so that running out of time in one does not end the schedule."""
        random = np.random.default_rng(0)
        base = Region([declared.term for declared in self.claim.variables], self.claim.hypotheses)
        if not base.free:
            yield iter([Candidate({}, base.solved)])
            return
        aims = targets(self.claim)
        hunts = [Hunt(target, base, self._judge, random) for target in aims]
        false = [hunt for hunt in hunts if hunt.target.verdict == "refuted"]
        gaps = hunts[len(false) :]
        points = sample_region(base, 600, random)
        # Any point will do for a goal with a constant part that has no value.
        anywhere = Hunt(Target("undefined", relation(number(1), ">", number(0))), base, self._judge, random)
        yield (candidate for hunt in false for candidate in hunt.among(base, points, 2))
        yield (candidate for hunt in false for candidate in hunt.with_long_sums(MOST_TERMS, 0))
        yield from (hunt.among(base, points, 0) for hunt in (anywhere, *gaps) if not hunt.target.setting)
        for turn in count():
            decades = _DECADES[turn % len(_DECADES)]
            for hunt in false:
                yield hunt.solving(200, decades)
            for hunt in false:
                yield hunt.on_a_face(0.6 if turn % 2 else 1, decades)
                is_long = turn % 3 == 2  # Fewer islands for longer, to follow a narrow valley to its end.
                yield (
                    hunt.descending(decades, 240, islands=10)
                    if is_long
                    else hunt.descending(decades, 30 + 30 * (turn > 0))
                )
            for hunt in gaps if turn % 4 == 0 and not self.found else ():
                yield hunt.solving(60, decades, rounds=2)
            # There can be many of these, and most are hopeless: they take turns.
            for hunt in (*false, *([gaps[(turn - 1) % len(gaps)]] if gaps and turn and not self.found else [])):
                yield hunt.sampling(3000, _DECADES[(turn + 2) % len(_DECADES)])
                yield hunt.on_landmarks(6)
                if hunt not in false:
                    yield hunt.descending(decades, 30)
                yield hunt.walking(100)
                yield hunt.with_long_sums(MOST_TERMS, 6) if turn % 3 == 1 else hunt.with_long_sums(2500, 20)
                if hunt.ties_count:
                    yield hunt.on_a_line()
                if turn == 1:
                    yield hunt.towers()

    def _consider(self, candidate: Candidate, rivals: Iterator[Candidate]) -> bool:
        """Whether it led to a better counterexample than was known."""
        if candidate.key in self._seen:
            return False
        self._seen.add(candidate.key)
        outcome = self._judge.outcome(candidate.values)
        if outcome.verdict != "refuted" and (outcome.verdict != "undefined" or self.found):
            return False
        if outcome.ties and not self._is_worth_a_try(candidate):
            return False
        trail = simplified(candidate, outcome, islice(rivals, _MOST_RIVALS), self._judge)
        for point in {point.key: point for point in (trail[0], trail[len(trail) // 2], trail[-1])}.values():
            if self._certified(point, outcome):
                return True
        self._refused_ties += bool(outcome.ties)
        self.effort.spend(_STEPS_PER_REFUSAL)
        return False

    def _is_worth_a_try(self, candidate: Candidate) -> bool:
        """Far from 1, two sides that no precision tells apart are seldom equal: think of tanh(10^6) and 1."""
        allowance = 8 * (_MOST_REFUSED_TIES - self._refused_ties)
        sizes = (complexity(value) + abs(log10(value)) for value in candidate.free.values() if value)
        return max(sizes, default=0) < allowance

    def _certified(self, point: Candidate, first: Outcome, own: Outcome | None = None) -> bool:
        """`first` is the outcome at the point that this one was simplified from."""
        constants = point.constants()
        witness = {declared.name: constants[declared.term] for declared in self.claim.variables}
        deadline = self.effort.deadline + _TIME_TO_CERTIFY
        certificate = self.certify(self.claim, witness, first.verdict, deadline)
        if certificate is None:
            self.uncertified = self.uncertified or (None if first.ties else witness)
            return False
        failure = self._judge.failure(own or Judge(self.claim, Effort()).outcome(point.values))
        self.found = Counterexample(first.verdict, witness, certificate, failure)
        return True
