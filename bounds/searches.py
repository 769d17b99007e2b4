"""What a worker does for one claim. Each search looks in the cache first, and leaves there what it finds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from bounds.cache import Slot
from proofs_checks import decide
from proofs_checks.citations import Citations
from proofs_checks.decisions import Decision
from proofs_checks.kernel.refusal import require
from proofs_checks.records import is_settled, recorded, restored, term_of, term_rows
from symbolic.claims import Claim
from symbolic.terms import Term

if TYPE_CHECKING:
    from proofs_checks.repair import Edit

Found = TypeVar("Found")
Lemmas = Mapping[str, Mapping[str, Any] | None]


@dataclass(frozen=True)
class Finding:
    """For a `find`, `decision` is that of the claim at `value`, and `refutations` are at the values that fail."""

    decision: Decision
    value: Term | None = None
    refutations: tuple[tuple[Term, Decision], ...] = ()
    is_cached: bool = False


@dataclass(frozen=True)
class Task:
    """`lemmas` is as for `decide`."""

    claim: Claim
    seconds: float
    lemmas: Lemmas
    cache: Path | None

    def allowance(self) -> float:
        if not self.claim.sought:
            return decide.allowance(self.claim, self.seconds)
        from proofs_checks import constants

        return constants.allowance(self.claim, self.seconds)

    def finding(self) -> Finding:
        def record(found: Finding) -> object:
            trials = [(found.value, found.decision), *found.refutations]
            return [[value and term_rows(value), recorded(self._at(value), decision)] for value, decision in trials]

        def restore(rows: Any) -> Finding:
            values = [value and term_of(value) for value, _ in rows]
            decision, *others = (self._restored(self._at(it), row[1]) for it, row in zip(values, rows, strict=True))
            require(all(other.failure for other in others), "a value that fails is refuted")
            return Finding(decision, values[0], tuple(zip(values[1:], others, strict=True)), is_cached=True)

        def settled(found: Finding) -> bool:
            return is_settled(found.decision) and not found.decision.tried

        return self._cached("verdict", self._best if self.claim.sought else self._decided, record, restore, settled)

    def repairs(self, refuted: Decision) -> list[tuple[Edit, Decision]]:
        from proofs_checks.repair import Edit, edited, repairs

        def record(found: list[tuple[Edit, Decision]]) -> object:
            return [[asdict(edit), decision.certificate] for edit, decision in found]

        def restore(rows: Any) -> list[tuple[Edit, Decision]]:
            found = []
            for data, certificate in rows:
                edit = Edit(**data)
                found.append((edit, Citations(self.lemmas).confirmed(edited(self.claim, edit), certificate)))
                require(found[-1][1].verdict == "proved", "a repair is proved")
            return found

        def search() -> list[tuple[Edit, Decision]]:
            return repairs(self.claim, refuted, self.seconds, self.lemmas)

        return self._cached("repairs", search, record, restore, lambda _: False)

    def _decided(self) -> Finding:
        return Finding(decide.decide(self.claim, self.seconds, self.lemmas))

    def _best(self) -> Finding:
        from proofs_checks.constants import best_constant

        bracket = best_constant(self.claim, self.seconds, self.lemmas)
        refutations = tuple((trial.value, trial.decision) for trial in bracket.fails)
        answer = bracket.holds or (bracket.fails[-1] if bracket.is_hopeless else None)
        decision = replace(answer.decision if answer else Decision("unknown"), tried=bracket.tried)
        return Finding(decision, answer.value if answer else None, refutations)

    def _at(self, value: Term | None) -> Claim:
        if value is None:
            return self.claim
        from proofs_checks.constants import at_value

        return at_value(self.claim, value)

    def _restored(self, claim: Claim, record: Any) -> Decision:
        return restored(claim, record, Citations(self.lemmas))

    def _cached(
        self,
        kind: str,
        search: Callable[[], Found],
        record: Callable[[Found], object],
        restore: Callable[[Any], Found],
        settled: Callable[[Found], bool],
    ) -> Found:
        if self.cache is None:
            return search()
        slot = Slot.of(self.cache, kind, self.claim, self.seconds, self.lemmas)
        if (found := slot.read(restore)) is None:
            found = search()
            slot.write(record(found), is_settled=settled(found))
        return found
