"""What the refuters of claims that are not scalar keep between their turns."""

from __future__ import annotations

from proofs_checks.refute.effort import Effort
from proofs_checks.refute.refuter import Counterexample
from symbolic.claims import Claim
from symbolic.terms import Term


class Resumable:
    """A search that can be resumed. `admissible` says whether any point seemed to meet the hypotheses."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.effort = Effort()
        self.found: Counterexample | None = None
        self.uncertified: dict[str, Term] | None = None  # A point that seems to fail, but got no certificate.
        self.admissible = False
        self._seen: set[object] = set()
