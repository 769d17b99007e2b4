"""The theorem that each proof line needs, from the claim's text alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from proofs_checks.kernel.core import FALSE
from proofs_checks.kernel.meaning import holding, meaning
from proofs_checks.kernel.rules import Theorem
from proofs_checks.kernel.statements import assumptions_of
from proofs_checks.lines import Line
from proofs_checks.search.reduction.lemmas import Shelf, lemma_of, limits
from proofs_checks.search.steps import conjuncts
from symbolic.claims import Claim, Position, Statement, Use, quantified
from symbolic.terms import Term, apply, at_index, bind, instantiate
from symbolic.text import proofs


def obligations(claim: Claim) -> dict[Position, Theorem]:
    """For each line: what is given there, which includes the lines above it, and what it adds."""
    theorems: dict[Position, Theorem] = {}

    def under(given: frozenset[Term], statement: Statement) -> None:
        block(given.union(_guards(_adds(statement), statement.bound)), statement.steps)

    def block(given: frozenset[Term], lines: Sequence[Line]) -> frozenset[Term]:
        for line in lines:
            theorems[line.position] = Theorem(given, adds := _adds(line))
            if isinstance(line, Statement):
                under(given, line)
            elif line.obtained:
                given = given.union(_guards(conjuncts(adds)[-1].args[0], line.obtained))
            given = given.union(conjuncts(adds))
        return given

    below = block(frozenset(conjuncts(*assumptions_of(claim))), claim.steps)
    for goal in claim.goals:
        under(below, goal)
        below = below.union(conjuncts(_adds(goal)))
    return theorems


def meets(shown: Theorem, obligation: Theorem) -> bool:
    return shown.conclusion is obligation.conclusion and obligation.assumptions >= set(conjuncts(*shown.assumptions))


def frame_of(line: Use) -> Term:
    """Its own variables and condition, around `0 > 0`."""
    return meaning(quantified(line.bound, proofs.FALSE, line.condition))


def _adds(line: Line) -> Term:
    if isinstance(line, Statement):
        return apply("and", *holding([line.formula]))
    values = {meaning(x): meaning(value) for x, value in line.values}
    if isinstance(line.lemma, Claim):
        formula = instantiate(lemma_of(line.lemma, Shelf.is_axiom(line.lemma)).conclusion, values)
    else:
        formula = proofs.at_bound(conjuncts(_adds(line.lemma))[-1], list(values.values()))
    return _framed(frame_of(line), [meaning(declared.term) for declared in line.bound], formula)


def _framed(frame: Term, bound: Sequence[Term], formula: Term) -> Term:
    if frame is FALSE:
        return formula
    if frame.op == "implies":
        return apply("implies", frame.args[0], _framed(frame.args[1], bound, formula))
    body = _framed(at_index(frame.args[0], bound[0]), bound[1:], formula)
    return apply(frame.op, bind(body, bound[0]), *frame.args[1:])


def _guards(formula: Term, bound: Sequence[Term]) -> Iterator[Term]:
    """The ranges and conditions of its leading `for`s, at these variables."""
    if formula.op == "and":
        yield from (guard for part in formula.args for guard in _guards(part, bound))
    elif formula.op == "implies":
        yield from (*conjuncts(formula.args[0]), *_guards(formula.args[1], bound))
    elif formula.op in ("for", "all") and bound:
        x = meaning(bound[0])
        yield from limits(formula, x) if formula.op == "all" else ()
        yield from _guards(at_index(formula.args[0], x), bound[1:])
