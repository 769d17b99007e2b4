"""A claim with its sought constant fixed."""

from __future__ import annotations

from dataclasses import replace

from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.refusal import require
from proofs_checks.kernel.sorts import is_number
from proofs_checks.lines import mapped
from symbolic.claims import Claim
from symbolic.terms import Term, substitute


def at_value(claim: Claim, value: Term) -> Claim:
    """The constant becomes a `let`, so the claim reads as it was written."""
    assert claim.sought
    require(not value.variables and not value.loose and is_number(meaning(value)), "a constant has no variables")
    sought = claim.sought.term
    values = {sought: Term("let", (value,), sought.value.name)}
    others = tuple(declared for declared in claim.variables if declared.term is not sought)
    return mapped(replace(claim, variables=others, sought=None), lambda term: substitute(term, values))
