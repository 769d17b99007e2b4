"""Have the kernel check an exact point, and say where the claim fails there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from numeric.errors import NoValue, Undefined
from numeric.matrices import MatrixEvaluation
from proofs_checks.kernel import Refusal
from proofs_checks.kernel.certificates import MAX_WORK
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.meaning import definedness, meaning
from proofs_checks.kernel.statements import required_theorem
from proofs_checks.kernel.work import limited
from proofs_checks.refute.judge import Failure
from proofs_checks.refute.refuter import Counterexample
from proofs_checks.search.steps import Step, certificate
from symbolic.claims import Claim, links
from symbolic.terms import BINDERS, Term, apply, at_index, number, relation, substitute
from symbolic.text.forms import OPPOSITES

_PRECISIONS = (64, 256)


def certified(claim: Claim, verdict: str, point: Mapping[Term, Term]) -> Counterexample | None:
    witness = {declared.name: point[declared.term] for declared in claim.variables}
    for bits in _PRECISIONS:
        try:
            with limited(MAX_WORK // 4):  # It is done again when the certificate is checked, all within the time limit.
                step = Step("evaluate", (), required_theorem(claim, verdict, witness)[1], number(bits))
        except Refusal as refusal:
            if "is false" in str(refusal) or "work" in str(refusal):
                break
        else:
            failure = _failure(claim, verdict, point, bits)
            return Counterexample(verdict, witness, certificate(claim, verdict, witness, step), failure)
    return None


def _failure(claim: Claim, verdict: str, point: Mapping[Term, Term], bits: int) -> Failure:
    kernel, numbers = Evaluation(bits, {}), MatrixEvaluation(point, 4 * bits)

    def is_at_fault(part: Term, is_denied: bool = False) -> bool:
        closed = substitute(part, point)
        with suppress(Refusal):
            if verdict == "undefined":
                return not kernel.truth(apply("and", *definedness(closed)))
            return kernel.truth(meaning(closed)) == is_denied
        return False

    def opened(binder: Term) -> Iterator[Term]:
        """Its body at each integer of its range."""
        with suppress(NoValue):
            is_vector = binder.op == "vector"
            places = range(1, numbers.size(binder, binder.args[1]) + 1) if is_vector else numbers.places(binder, ())
            yield from (at_index(binder.args[0], number(place)) for place in places)

    def culprits(formula: Term, is_denied: bool, path: tuple[Term, ...]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
        """Relations that fail, each with the formulas that it is in."""
        if not is_at_fault(formula, is_denied):
            return
        path = (*path, formula)
        if formula.op == "chain" and len(formula.args) == 2:
            left, right = formula.args
            yield relation(left, OPPOSITES[formula.value[0]], right) if is_denied else formula, path
        elif formula.op == "implies":
            yield from culprits(formula.args[1], is_denied, path)
            yield from culprits(formula.args[0], not is_denied, path)
        else:
            parts = (
                opened(formula) if formula.op == "all" else links(formula) if formula.op == "chain" else formula.args
            )
            for part in parts:
                yield from culprits(part, is_denied != (formula.op == "not"), path)

    goal = next(goal for goal in claim.goals if is_at_fault(goal.formula))
    link, path = next(
        culprits(goal.formula, False, ()), (goal.formula, ())
    )  # A range may be at fault, and no relation.
    places = zip(links(goal.formula), goal.link_positions, strict=False)
    position = next((position for written, position in places if written in path), goal.position)
    if verdict == "refuted":
        return Failure(link, position)

    def insides(term: Term) -> Iterator[Term]:
        yield from term.args[term.op in BINDERS :]
        yield from opened(term) if term.op in BINDERS else ()

    term = link
    while inner := next(filter(is_at_fault, insides(term)), None):
        term = inner
    reason = "an argument is outside its domain"
    try:
        numbers.places(term, ()) if term.op == "all" else numbers.value(term, ())
    except NoValue as gap:
        reason = gap.reason if isinstance(gap, Undefined) else reason
    return Failure(link, position, term=term, reason=reason)
