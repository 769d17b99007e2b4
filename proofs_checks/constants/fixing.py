"""A claim with its sought constant fixed."""

from __future__ import annotations

from dataclasses import replace

from proofs_checks.lines import mapped
from symbolic.claims import Claim
from symbolic.terms import Term, substitute


def at_value(claim: Claim, value: Term) -> Claim:
    """The constant becomes a `let`, so the claim reads as it was written."""
    assert claim.sought
    sought = claim.sought.term
    values = {sought: Term("let", (value,), sought.value.name)}
    others = tuple(declared for declared in claim.variables if declared.term is not sought)
    return mapped(replace(claim, variables=others, sought=None), lambda term: substitute(term, values))
