"""Look for an exact point at which a claim is false or undefined. Nothing here is trusted; docs/refuter.md explains."""

from proofs_checks.refute.judge import Failure
from proofs_checks.refute.refuter import Counterexample, Refuter

__all__ = ["Counterexample", "Failure", "Refuter"]
