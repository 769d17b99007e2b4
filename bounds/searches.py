"""The searches for one claim. Each looks in the cache first, and leaves there what it finds."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from bounds.workers import Job, Outcome
from proofs_checks import decide
from proofs_checks.decisions import Decision
from proofs_checks.kernel.refusal import require
from symbolic.claims import Claim
from symbolic.terms import Term

if TYPE_CHECKING:
    from bounds.cache import Slot
    from proofs_checks.repair import Edit

Found = TypeVar("Found")

_GRACE = 2.0  # The search stops by itself near its limit. After that, checking what it found may take this long.


@dataclass(frozen=True)
class Finding:
    """For a `find`, `decision` is that of the claim at `value`, and `refutations` are at the values that fail."""

    decision: Decision
    value: Term | None = None
    refutations: tuple[tuple[Term, Decision], ...] = ()
    is_cached: bool = False


@dataclass(frozen=True)
class _Search(ABC, Generic[Found]):
    """`lemmas` is as for `decide`. What comes from the cache or from a cluster is a record, and is not believed."""

    kind: ClassVar[str]
    claim: Claim
    seconds: float
    lemmas: Mapping[str, Mapping[str, Any] | None]
    cache: Path | None

    @abstractmethod
    def allowance(self) -> float: ...

    @abstractmethod
    def search(self) -> Found: ...

    @abstractmethod
    def record(self, found: Found) -> object:
        """Plain data, for JSON."""

    @abstractmethod
    def restore(self, record: Any, *, is_cached: bool) -> Found:
        """Raises unless the kernel confirms every verdict."""

    def is_settled(self, found: Found) -> bool:
        return False

    def jobs(self, *, is_remote: bool) -> Generator[Job, Outcome[Any], Outcome[Found]]:
        limit = self.allowance() + _GRACE
        if not is_remote:
            return (yield Job(self._recalled_or_found, limit))
        if self.cache and (recalled := (yield Job(self._recalled, limit))).answer is not None:
            return recalled
        sent = yield Job(self._found_as_record, limit, is_remote=True)
        if sent.answer is None:
            return sent
        answer, seconds, mishap = yield Job(partial(self._confirmed, sent.answer), limit)
        return Outcome(answer, sent.seconds + seconds, mishap and f"the cluster's answer was not confirmed: {mishap}")

    def _recalled_or_found(self) -> Found:
        recalled = self._recalled()
        return self._kept(self.search()) if recalled is None else recalled

    def _recalled(self) -> Found | None:
        return self._slot.read(partial(self.restore, is_cached=True)) if self._slot else None

    def _found_as_record(self) -> str:
        return json.dumps(self.record(self.search()))

    def _confirmed(self, record: str) -> Found:
        return self._kept(self.restore(json.loads(record), is_cached=False))

    def _kept(self, found: Found) -> Found:
        if self._slot:
            self._slot.write(self.record(found), is_settled=self.is_settled(found))
        return found

    @cached_property
    def _slot(self) -> Slot | None:
        if self.cache is None:
            return None
        from bounds.cache import Slot

        return Slot.of(self.cache, self.kind, self.claim, self.seconds, self.lemmas)


@dataclass(frozen=True)
class VerdictSearch(_Search[Finding]):
    kind = "verdict"

    def allowance(self) -> float:
        if not self.claim.sought:
            return decide.allowance(self.claim, self.seconds)
        from proofs_checks import constants

        return constants.allowance(self.claim, self.seconds)

    def search(self) -> Finding:
        if not self.claim.sought:
            return Finding(decide.decide(self.claim, self.seconds, self.lemmas))
        from proofs_checks.constants import best_constant

        bracket = best_constant(self.claim, self.seconds, self.lemmas)
        refutations = tuple((trial.value, trial.decision) for trial in bracket.fails)
        answer = bracket.holds or (bracket.fails[-1] if bracket.is_hopeless else None)
        decision = replace(answer.decision if answer else Decision("unknown"), tried=bracket.tried)
        return Finding(decision, answer.value if answer else None, refutations)

    def record(self, found: Finding) -> object:
        from proofs_checks.records import recorded, term_rows

        trials = [(found.value, found.decision), *found.refutations]
        return [[value and term_rows(value), recorded(self._at(value), decision)] for value, decision in trials]

    def restore(self, record: Any, *, is_cached: bool) -> Finding:
        from proofs_checks.citations import Citations
        from proofs_checks.records import restored, term_of

        values, citations = [value and term_of(value) for value, _ in record], Citations(self.lemmas)
        decision, *others = (restored(self._at(it), row[1], citations) for it, row in zip(values, record, strict=True))
        require(all(other.failure for other in others), "a value that fails is refuted")
        return Finding(decision, values[0], tuple(zip(values[1:], others, strict=True)), is_cached)

    def is_settled(self, found: Finding) -> bool:
        from proofs_checks.records import is_settled

        return is_settled(found.decision) and not found.decision.tried

    def _at(self, value: Term | None) -> Claim:
        if value is None:
            return self.claim
        from proofs_checks.constants import at_value

        return at_value(self.claim, value)


@dataclass(frozen=True)
class RepairSearch(_Search[list[tuple["Edit", Decision]]]):
    kind = "repairs"
    refuted: Decision

    def allowance(self) -> float:
        from proofs_checks.repair import allowance

        return allowance(self.claim, self.seconds)

    def search(self) -> list[tuple[Edit, Decision]]:
        from proofs_checks.repair import repairs

        return repairs(self.claim, self.refuted, self.seconds, self.lemmas)

    def record(self, found: list[tuple[Edit, Decision]]) -> object:
        return [[asdict(edit), decision.certificate] for edit, decision in found]

    def restore(self, record: Any, *, is_cached: bool) -> list[tuple[Edit, Decision]]:
        from proofs_checks.citations import Citations
        from proofs_checks.repair import Edit, edited

        found = []
        for data, certificate in record:
            edit = Edit(**data)
            found.append((edit, Citations(self.lemmas).confirmed(edited(self.claim, edit), certificate)))
            require(found[-1][1].verdict == "proved", "a repair is proved")
        return found
