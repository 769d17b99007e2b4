"""Terms, definitions and claims as LaTeX that needs only amsmath and amssymb."""

from symbolic.latex.formulas import to_latex
from symbolic.latex.statements import claim_to_latex, definition_to_latex
from symbolic.latex.words import escape_text

__all__ = ["claim_to_latex", "definition_to_latex", "escape_text", "to_latex"]
