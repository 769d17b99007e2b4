"""Have the kernel check an exact point, and say where the claim fails there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from numeric.errors import NoValue, Undefined
from numeric.evaluate import evaluate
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
from symbolic.terms import Term, apply, at_index, number, substitute

_PRECISIONS = (64, 256)


def certified(claim: Claim, verdict: str, point: Mapping[Term, Term]) -> Counterexample | None:
    witness = {declared.name: point[declared.term] for declared in claim.variables}
    for bits in _PRECISIONS:
        try:
            with limited(MAX_WORK // 2):  # The rest is for reading the certificate.
                step = Step("evaluate", (), required_theorem(claim, verdict, witness)[1], number(bits))
        except Refusal as refusal:
            if "is false" in str(refusal) or "work" in str(refusal):
                break
        else:
            failure = _failure(claim, verdict, point, bits)
            return Counterexample(verdict, witness, certificate(claim, verdict, witness, step), failure)
    return None


def _failure(claim: Claim, verdict: str, point: Mapping[Term, Term], bits: int) -> Failure:
    kernel = Evaluation(bits, {})

    def is_false(*formulas: Term) -> bool:
        with suppress(Refusal):
            return not kernel.truth(apply("and", *formulas))
        return False

    def is_at_fault(formula: Term) -> bool:
        closed = substitute(formula, point)
        return is_false(meaning(closed)) if verdict == "refuted" else is_false(*definedness(closed))

    def culprits(formula: Term, place: int) -> Iterator[tuple[Term, int]]:
        """Links, with an integer for each index, and their places among the links as written."""
        if not is_at_fault(formula):
            return
        if formula.op == "all":
            with suppress(Refusal):
                low, high = (kernel.value(meaning(substitute(end, point))) for end in formula.args[1:])
                for index in _between(low, high):
                    yield from culprits(at_index(formula.args[0], number(index)), place)
        elif formula.op == "implies":
            yield from culprits(formula.args[1], place + len(links(formula.args[0])))
        elif formula.op in ("and", "or") or len(formula.args) > 2:
            for part in links(formula) if formula.op == "chain" else formula.args:
                yield from culprits(part, place)
                place += len(links(part))
        yield formula, place

    goal, link, place = next((goal, *found) for goal in claim.goals for found in culprits(goal.formula, 0))
    position = goal.link_positions[place] if goal.link_positions else goal.position
    if verdict == "refuted":
        return Failure(link, position)
    term = link
    while inner := next((arg for arg in term.args if not arg.loose and is_at_fault(arg)), None):
        term = inner
    try:
        evaluate(term, point, 4 * bits)
    except Undefined as gap:
        return Failure(link, position, term=term, reason=gap.reason)
    except (NoValue, ValueError):
        pass
    return Failure(link, position, term=term, reason="an argument is outside its domain")


def _between(low: object, high: object) -> range:
    is_exact = isinstance(low, Fraction) and isinstance(high, Fraction)
    return range(int(low), int(high) + 1) if is_exact else range(0)  # type: ignore[call-overload]
