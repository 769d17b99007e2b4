"""A claim with its sought constant fixed."""

from __future__ import annotations

from dataclasses import replace

from proofs_checks.lines import Line
from symbolic.claims import Claim, Statement, Variable
from symbolic.terms import Term, substitute


def at_value(claim: Claim, value: Term) -> Claim:
    """The constant becomes a `let`, so the claim reads as it was written."""
    assert claim.sought
    sought = claim.sought.term
    values = {sought: Term("let", (value,), sought.value.name)}

    def ranged(declared: Variable) -> Variable:
        low, high = (end and substitute(end, values) for end in (declared.low, declared.high))
        return replace(declared, low=low, high=high, parameters=tuple(map(ranged, declared.parameters)))

    def stated(line: Statement) -> Statement:
        return replace(line, formula=substitute(line.formula, values), steps=tuple(map(fixed, line.steps)))

    def fixed(line: Line) -> Line:
        if isinstance(line, Statement):
            return stated(line)
        return replace(
            line,
            lemma=stated(line.lemma) if isinstance(line.lemma, Statement) else line.lemma,
            values=tuple((x, substitute(given, values)) for x, given in line.values),
            bound=tuple(map(ranged, line.bound)),
            condition=line.condition and substitute(line.condition, values),
        )

    return replace(
        claim,
        variables=tuple(ranged(declared) for declared in claim.variables if declared.term is not sought),
        assumptions=tuple(map(stated, claim.assumptions)),
        goals=tuple(map(stated, claim.goals)),
        steps=tuple(map(fixed, claim.steps)),
        sought=None,
    )
