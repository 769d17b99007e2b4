"""A first, brief try at a proof: one linear program over products of the hypotheses, in the kernel's own algebra.

It has no sample points and no normal forms, so it reaches little, but its proofs are quick to find and short to check.
"""

from proofs_checks.search.direct.goals import prove_directly

__all__ = ["prove_directly"]
