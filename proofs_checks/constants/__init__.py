"""The best value of a `find` constant. Nothing here is trusted: both ends of a bracket are the kernel's verdicts."""

from proofs_checks.constants.bracket import Bracket, Trial, allowance, best_constant
from proofs_checks.constants.estimates import estimate
from proofs_checks.constants.fixing import at_value

__all__ = ["Bracket", "Trial", "allowance", "at_value", "best_constant", "estimate"]
