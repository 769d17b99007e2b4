"""An audit: the verdicts on a paper's claims, and from them the status of each. See docs/audit.md."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from bounds.checking import Stated, identity_of
from bounds.papers import Paper, supports_of
from bounds.results import Cause, ProofLine, Result, Status, Theorem
from proofs_checks.lines import Line, lines_of
from symbolic.claims import Claim, Document, Informal, Use

STATUSES: tuple[Status, ...] = ("false", "proof broken", "incomplete", "verified")
_FAULTS = ("refuted", "undefined", "false", "proof broken")


@dataclass(frozen=True)
class Entry:
    """A fact that is taken on trust has no `theorem`."""

    statement: Stated
    result: Result
    theorem: Theorem | None


@dataclass(frozen=True)
class Audit:
    title: str
    entries: tuple[Entry, ...]
    documents: tuple[Document, ...]

    @property
    def theorems(self) -> tuple[Theorem, ...]:
        return tuple(entry.theorem for entry in self.entries if entry.theorem)

    def summary(self) -> str:
        counts, total = Counter(theorem.status for theorem in self.theorems), len(self.theorems)
        parts = [f"{counts[status]} {status}" for status in STATUSES]
        sentences = [f"{total} statement{'s' * (total != 1)}: {', '.join(parts)}."]
        informal = sum(isinstance(entry.statement, Informal) for entry in self.entries)
        unknown = sum(theorem.verdict == "unknown" for theorem in self.theorems) - informal
        causes = [cause for theorem in self.theorems for cause in theorem.causes]
        open_lines = sum(cause.kind in ("have", "use", "spend") and cause.state == "unknown" for cause in causes)
        facts = {entry.result.id for entry in self.entries if not entry.theorem}
        facts.update(fact for theorem in self.theorems for fact in theorem.rests_on)
        unchecked = [
            f"{count} {noun}{'s' * (count != 1)}{rest}"
            for count, noun, rest in (
                (informal, "informal statement", ""),
                (unknown, "claim", " left unknown"),
                (open_lines, "proof line", " left unknown"),
                (len(facts), "fact", " taken on trust"),
            )
            if count
        ]
        return " ".join([*sentences, *[f"Not checked: {', '.join(unchecked)}."] * bool(unchecked)])


def audited(paper: Paper, results: Sequence[Result], title: str = "") -> Audit:
    """`results` are those of its statements, and then of the imported ones."""
    theorems = _theorems(paper.with_imported(), results)
    own = zip(paper.statements, results, strict=False)
    entries = tuple(Entry(statement, result, theorems[identity_of(statement)]) for statement, result in own)
    return Audit(title or ", ".join(map(os.path.basename, paper.files)), entries, paper.documents)


def _theorems(statements: Sequence[Stated], results: Sequence[Result]) -> Mapping[object, Theorem | None]:
    from graphlib import TopologicalSorter

    decided = {identity_of(it): (it, result) for it, result in zip(statements, results, strict=True)}
    graph = {key: [*map(identity_of, supports_of(statement))] for key, (statement, _) in decided.items()}
    theorems: dict[object, Theorem | None] = {}
    for key in TopologicalSorter(graph).static_order():
        theorems[key] = _theorem(*decided[key], lambda other: theorems.get(identity_of(other)))
    return theorems


def _theorem(statement: Stated, result: Result, theorem_of: Callable[[Stated], Theorem | None]) -> Theorem | None:
    if result.fact and result.verdict == "unknown":
        return None
    of_proof = list(_faults_in_proof(statement, result, theorem_of))
    causes = [*_of_statement(result, is_explained=bool(of_proof)), *of_proof]
    status: Status = "incomplete" if causes else "verified"
    if any(cause.state in _FAULTS for cause in causes):
        status = "false" if result.failure else "proof broken"
    supports = supports_of(statement)
    facts = [*result.rests_on, *(fact for line in result.lines or () for fact in line.rests_on)]
    for other in supports:
        facts += below.rests_on if (below := theorem_of(other)) else [other.id]
    return Theorem(
        id=result.id,
        title=result.title,
        file=result.file,
        line=result.line,
        status=status,
        verdict=result.verdict,
        rests_on=tuple(dict.fromkeys(facts)),
        depends_on=tuple(dict.fromkeys(other.id for other in supports)),
        causes=tuple(sorted(causes, key=lambda cause: cause.state not in _FAULTS)),
    )


def _of_statement(result: Result, *, is_explained: bool) -> Iterator[Cause]:
    line = result.failure.line if result.failure else result.line
    if result.informal is not None:
        text = "The statement is informal, and was not checked."
        yield Cause(kind="informal", name=result.id, file=result.file, line=line, state="unknown", text=text)
    elif result.verdict != "proved" and not (result.verdict == "unknown" and is_explained):
        text = {
            "refuted": "No value that was tried works." if result.best else "The statement has a counterexample.",
            "undefined": "The statement has no value at a point that meets its hypotheses.",
            "vacuous": "No point meets the hypotheses, so the statement says nothing.",
            "unknown": "The statement was neither proved nor refuted.",
        }[result.verdict]
        yield Cause(kind="show", name=result.id, file=result.file, line=line, state=result.verdict, text=text)


def _faults_in_proof(
    statement: Stated, result: Result, theorem_of: Callable[[Stated], Theorem | None]
) -> Iterator[Cause]:
    if isinstance(statement, Claim | Informal):
        for other in statement.needs:
            if (below := theorem_of(other)) and below.status != "verified":
                text = f"It needs {other.id}, {_which(below.status)}."
                yield Cause(
                    kind="needs", name=other.id, file=result.file, line=result.line, state=below.status, text=text
                )
    if isinstance(statement, Claim):
        for line, decided in zip(lines_of(statement), result.lines or (), strict=True):
            if found := _of_line(line, decided, theorem_of):
                state, text = found
                number = decided.failure.line if decided.failure else decided.line
                yield Cause(kind=decided.kind, name=decided.name, file=result.file, line=number, state=state, text=text)


def _of_line(line: Line, decided: ProofLine, theorem_of: Callable[[Stated], Theorem | None]) -> tuple[str, str] | None:
    """Its state and a sentence, unless it is in order."""
    below = theorem_of(line.lemma) if isinstance(line, Use) and isinstance(line.lemma, Claim) else None
    if decided.failure and decided.kind == "have":
        return decided.verdict, f"The step {decided.name} is {decided.verdict}."
    if decided.failure:
        return decided.verdict, f"It uses {decided.name} where its hypotheses can fail."
    if below and below.status != "verified":
        return below.status, f"It uses {below.id}, {_which(below.status)}."
    if decided.verdict == "proved":
        return None
    what = f"The step {decided.name} was" if decided.kind == "have" else f"The hypotheses of {decided.name} were"
    return decided.verdict, f"{what} neither proved nor refuted."


def _which(status: Status) -> str:
    return "whose proof is broken" if status == "proof broken" else f"which is {status}"
