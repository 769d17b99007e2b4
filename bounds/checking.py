"""Decide claims in worker processes, each after those that it uses, and gather the results."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bounds.evidence import repair_of, result_of, unchecked, verdict_of
from bounds.results import Result
from bounds.runner import Outcome, Task, run_when_ready
from proofs_checks.lines import lemmas_of, pruned
from symbolic.claims import Claim, Informal
from symbolic.errors import InputError
from symbolic.text import Skipped, claim_to_text

if TYPE_CHECKING:
    from bounds.cluster import Cluster
    from bounds.searches import Finding
    from proofs_checks.decisions import Decision
    from proofs_checks.repair import Edit

Stated = Claim | Informal | Skipped
Search = Callable[..., list[Result]]  # `check_claims`, with all but the claims and `repair` given.

DEFAULT_TIMEOUT = 10.0
_UNFINISHED: Outcome[Any] = Outcome(None, 0.0, "the run was stopped before it finished")


def require_timeout(seconds: float) -> None:
    if not isinstance(seconds, int | float) or not math.isfinite(seconds) or not 0 < seconds <= 1e6:
        raise InputError(f"expected a timeout above 0 and at most 1,000,000 seconds, but found {seconds!r}")


def check_claims(
    claims: Sequence[Stated],
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    *,
    cache: Path | None = None,
    repair: bool = False,
) -> list[Result]:
    """One result for each, in order. With `repair`, each that fails gets the repairs that can be proved."""
    checking = Checking(claims, timeout, cache=cache, repair=repair)
    checking.run(jobs)
    return checking.results()


class Checking:
    """However `run` ends, `results` has all that was finished."""

    def __init__(
        self, claims: Sequence[Stated], timeout: float, *, cache: Path | None = None, repair: bool = False
    ) -> None:
        require_timeout(timeout)
        self._claims, self._timeout, self._cache, self._repair = claims, timeout, cache, repair
        listed = [claim for claim in claims if isinstance(claim, Claim)]
        self.total = len(listed)
        self._everything, self._needs = _with_lemmas(listed)
        self._findings: dict[int, Outcome[Finding]] = {}
        self._repairs: dict[int, list[tuple[Edit, Decision]] | None] = {}

    def run(
        self, jobs: int | None = None, cluster: Cluster | None = None, on_finish: Callable[[], None] = lambda: None
    ) -> None:
        if not self.total:
            return
        from bounds.searches import RepairSearch, VerdictSearch  # Here, so that every forked worker has them.
        from proofs_checks.decide import prepare

        prepare(self._everything)
        is_remote = cluster is not None

        def given(place: int) -> tuple[Claim, float, dict[str, Any], Path | None]:
            return pruned(self._everything[place]), self._timeout, self._lemmas(place), self._cache

        def deciding(place: int) -> Task:
            self._findings[place] = yield from VerdictSearch(*given(place)).jobs(is_remote=is_remote)
            if place < self.total and not self._repair:
                on_finish()

        # The repairs of a claim are a task of their own, so that its verdict is not put at risk for them.
        def repairing(place: int) -> Task:
            if (decision := self._decision(place)) and decision.failure and not self._everything[place].sought:
                outcome = yield from RepairSearch(*given(place), decision).jobs(is_remote=is_remote)
                self._repairs[place] = outcome.answer
            on_finish()

        count = len(self._everything)
        run_when_ready(
            [*self._needs, *((place,) for place in range(self.total) if self._repair)],
            lambda place: deciding(place) if place < count else repairing(place - count),
            jobs=jobs,
            cluster=cluster,
        )

    def results(self) -> list[Result]:
        decided = map(self._result, range(self.total))
        return [next(decided) if isinstance(claim, Claim) else unchecked(claim) for claim in self._claims]

    def _result(self, place: int) -> Result:
        claim, found = self._everything[place], self._repairs.get(place)
        used = {self._everything[need].id: verdict_of(self._decision(need)) for need in self._needs[place]}
        decided = result_of(claim, self._findings.get(place, _UNFINISHED), used)
        return decided if found is None else replace(decided, repairs=tuple(repair_of(claim, *it) for it in found))

    def _decision(self, place: int) -> Decision | None:
        finding = self._findings.get(place, _UNFINISHED).answer
        return finding.decision if finding else None

    def _lemmas(self, place: int) -> dict[str, Any]:
        """By its text, the certificate of each that it uses and is proved, and None for each fact that stands."""
        return {
            claim_to_text(lemma): decision.certificate if decision else None
            for lemma, decision in ((self._everything[need], self._decision(need)) for need in self._needs[place])
            if verdict_of(decision) == ("unknown" if lemma.is_fact else "proved")
        }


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
