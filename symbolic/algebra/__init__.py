"""Terms to SymPy expressions, and SymPy relations to claims.

SymPy never gets text to parse and never decides a relation: it errs on close comparisons, and hangs on huge powers.
"""

from symbolic.algebra.expressions import to_sympy
from symbolic.algebra.relations import claim_from_sympy

__all__ = ["claim_from_sympy", "to_sympy"]
