"""What the search makes of a claim, and of each line of its proof."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from proofs_checks.refute import Failure
from symbolic.claims import Position, Variable
from symbolic.terms import Term

REFUTER_STEPS_A_SECOND = 700_000
PROVER_STEPS_A_SECOND = 300
LINES_A_TRY = 3  # In time: the hypotheses at its point are proofs of their own.
MAY_BE_VACUOUS = "no point that meets the hypotheses was found, so the claim may be vacuous"


@dataclass(frozen=True)
class Decision:
    """`witness` and `failure` come with refuted and undefined; `stuck`, `tried` and `waits_on` with unknown."""

    verdict: str
    certificate: dict[str, Any] | None = None
    witness: dict[str, Term] = field(default_factory=dict)
    failure: Failure | None = None
    stuck: str = ""
    tried: str = ""
    warning: str = ""
    rests_on: tuple[str, ...] = ()
    waits_on: tuple[str, ...] = ()
    lines: dict[Position, LineDecision] = field(default_factory=dict)
    of_lines: dict[str, Any] | None = None  # The one certificate of the `lines` that are proved, in their order.


@dataclass(frozen=True)
class LineDecision:
    """`variables` are those of a witness: the claim's, and those that are bound at the line."""

    decision: Decision
    variables: tuple[Variable, ...] = ()
