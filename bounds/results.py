"""What checking a claim gives back, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["proved", "refuted", "undefined", "vacuous", "unknown"]
Status = Literal["verified", "false", "proof broken", "incomplete"]


@dataclass(frozen=True, kw_only=True)
class Failure:
    """The link that fails at the witness: its sides' values if it is false, or else the term that has no value."""

    link: str
    line: int
    left: str | None = None
    right: str | None = None
    term: str | None = None
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class ProofLine:
    """The verdict on a `have` or a `use`, given the lines above it. `uses` has the claim or fact that it names."""

    kind: Literal["have", "use", "spend"]
    name: str
    line: int
    verdict: Verdict
    uses: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    waits_on: dict[str, Verdict] | None = None
    witness: dict[str, Any] | None = None
    failure: Failure | None = None
    stuck: str | None = None
    tried: str | None = None


@dataclass(frozen=True, kw_only=True)
class Best:
    """Exact constants at which a claim is proved and refuted. Each of `witnesses` refutes it at a value of its own."""

    direction: str
    holds: str | None = None
    fails: str | None = None
    witnesses: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Repair:
    """One change that makes a claim proved. `where` names the `let` that it is in, and `reading` is the new claim."""

    kind: str
    old: str | None
    new: str
    where: str | None = None
    reading: str
    latex: str | None = None
    certificate: dict[str, Any] | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Given:
    """A range or a hypothesis under which a relation of a LaTeX source was checked, and where that comes from."""

    text: str
    source: str
    line: int | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    """A claim's verdict and the evidence. It is true only if the claim is proved.

    `reading` is the claim as it was understood, in the claim language. `coq` is set only where Coq was run.
    A value in `witness` is an exact constant as text, a list of them for a vector, or a list of rows.
    For a function it is a dictionary of those, by argument.
    `rests_on` names the facts under a verdict, and `waits_on` the verdict of each used claim that is not proved.
    """

    id: str
    title: str
    file: str
    line: int
    verdict: Verdict
    seconds: float
    reading: str = ""
    fact: bool | None = None
    rests_on: tuple[str, ...] = ()
    waits_on: dict[str, Verdict] | None = None
    witness: dict[str, Any] | None = None
    failure: Failure | None = None
    stuck: str | None = None
    tried: str | None = None
    warning: str | None = None
    lines: tuple[ProofLine, ...] | None = None
    best: dict[str, Best] | None = None
    repairs: tuple[Repair, ...] | None = None
    informal: str | None = None
    needs: tuple[str, ...] | None = None
    given: tuple[Given, ...] | None = None
    opaque: dict[str, str] | None = None
    cached: bool | None = None
    coq: str | None = None
    certificate: dict[str, Any] | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        from bounds.report.text import answer

        return "\n".join(line.text for line in answer(self))


@dataclass(frozen=True, kw_only=True)
class Cause:
    """A place that keeps a theorem from being verified. `state` is the verdict or the status of what stands there."""

    kind: Literal["show", "have", "use", "spend", "needs", "informal"]
    name: str
    file: str
    line: int
    state: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Theorem:
    """What an audit makes of a statement together with its proof. `verdict` is that of the statement alone."""

    id: str
    title: str
    file: str
    line: int
    status: Status
    verdict: Verdict
    rests_on: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    causes: tuple[Cause, ...] = ()
