"""Certificates for witnesses that hold tables, and where a claim fails at one."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from numeric.errors import NoValue, Undefined
from numeric.matrices import MatrixEvaluation
from numeric.unrolling import at_point
from proofs_checks.kernel import Refusal
from proofs_checks.kernel.certificates import MAX_WORK
from proofs_checks.kernel.core import compare
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.sorts import INT
from proofs_checks.kernel.statements import required_theorem
from proofs_checks.kernel.work import limited
from proofs_checks.refute.effort import Effort
from proofs_checks.refute.judge import Failure
from proofs_checks.refute.refuter import Counterexample
from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.engine import Exhausted
from proofs_checks.search.linking import linked
from proofs_checks.search.prover import prove_formula, searching
from proofs_checks.search.reduction import library, scripts
from proofs_checks.search.reduction.effort import Effort as ProverEffort
from proofs_checks.search.reduction.effort import Unproved
from proofs_checks.search.reduction.goals import prove
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.steps import Step, certificate
from symbolic.claims import Claim, links
from symbolic.terms import BINDERS, Term, apply, at_index, bind, number, rewrite, subterms, variable
from symbolic.text import read_constant, to_text
from symbolic.text.forms import is_formula
from symbolic.text.tables import rows_of

_PRECISIONS = (64, 256)
_PROVER_STEPS = 400
_STEPS_TO_PROVE = 150_000
_LEAST_SECONDS = 0.5  # So that a point found just in time is not lost.
_SECONDS_FOR_MOMENTS = 6.0  # The first look is too short to derive them, and a failed try would be the smallest point.
_ANY = variable("argument'", "int")


def certified(claim: Claim, verdict: str, values: Mapping[str, Term], effort: Effort) -> Counterexample | None:
    witness = {name: read_constant(to_text(value)) for name, value in values.items()}  # As the kernel will read it.
    failure = _failure(claim, verdict, {declared.term: witness[declared.name] for declared in claim.variables})
    if failure is None:
        return None
    shown: list[Step | None] = []
    with limited(MAX_WORK // 2):
        theorem = required_theorem(claim, verdict, witness)[1]
        for part in theorem.args:
            try:
                shown.append(_by_evaluation(part))
            except Refusal as refusal:
                if "is false" in str(refusal) or "work" in str(refusal):
                    return None
                shown.append(None)
    has_moments = any(term.op == "E" for term in subterms(theorem))
    seconds = max(_SECONDS_FOR_MOMENTS if has_moments else _LEAST_SECONDS, effort.deadline - time.monotonic())
    effort.steps += _STEPS_TO_PROVE * (None in shown)
    if any(map(rows_of, witness.values())):
        last = _completed(theorem, shown, seconds)
        proof = last and linked(certificate(claim, verdict, witness, last), library.stored_certificate)
    else:
        proof = scripts.certify(claim, witness, verdict, _PROVER_STEPS, seconds)
    return Counterexample(verdict, witness, proof, failure) if proof else None


def _completed(theorem: Term, shown: list[Step | None], seconds: float) -> Step | None:
    """The parts that could not be evaluated are proved."""
    if None not in shown:
        return Step("both", [step for step in shown if step])
    scope = Scope(ProverEffort(library.shelf(), _PROVER_STEPS, time.monotonic() + seconds), prove)
    with searching(), suppress(Unproved, Exhausted, TooLarge, Refusal):
        return Step("both", [step or prove(scope, part)() for step, part in zip(shown, theorem.args, strict=True)])
    return None


def _by_evaluation(formula: Term) -> Step:
    """What holds of a table at each argument that it lists holds at every integer, since it takes the nearest."""
    finite = _finite(formula)
    for bits in _PRECISIONS[:-1]:
        with suppress(Refusal):
            return _extended(formula, Step("evaluate", (), finite, number(bits)))
    return _extended(formula, Step("evaluate", (), finite, number(_PRECISIONS[-1])))


def _opened(formula: Term) -> tuple[Term, Term, list[Term], Term]:
    """For a `for` over the integers: a variable, the nearest listed argument to it, the conditions, and the rest."""
    x = variable(f"argument'{formula.depth}", "int")
    body, conditions = at_index(formula.args[0], x), []
    while body.op == "implies" and not any(_is_nearest(term, x) for term in subterms(body.args[0])):
        condition, body = body.args
        conditions.append(condition)
    nearest = next((term for term in subterms(body) if _is_nearest(term, x)), None)
    if nearest is None or formula.args[1] is not INT:
        raise Refusal("it is not about a table")
    return x, nearest, conditions, body


def _is_nearest(term: Term, x: Term) -> bool:
    match term.op, term.args:
        case "min", [Term(op="max", args=[argument, Term(op="num")]), Term(op="num")]:
            return argument is x
    return False


def _finite(formula: Term) -> Term:
    if formula.op == "and":
        return apply("and", *map(_finite, formula.args))
    if formula.op != "for":
        return formula
    x, nearest, _, body = _opened(formula)
    listed = rewrite(_finite(body), lambda term, _: _ANY if term is nearest else None if x in term.variables else term)
    if x in listed.variables:
        raise Refusal("it speaks of the argument itself")
    return apply("all", bind(listed, _ANY), nearest.args[0].args[1], nearest.args[1])


def _extended(formula: Term, finite: Step) -> Step:
    if finite.formula is formula:
        return finite
    if formula.op == "and":
        pairs = zip(formula.args, finite.formula.args, strict=True)
        return Step("both", [_extended(part, Step("part", [finite], shown)) for part, shown in pairs])
    x, nearest, conditions, body = _opened(formula)
    ends = [_shown(compare(nearest, ">=", finite.formula.args[1])), _shown(compare(nearest.args[1], ">=", nearest))]
    step = _extended(body, Step("pick", [finite, *ends], nearest))
    for condition in reversed(conditions):
        step = Step("discharge", [step], condition)
    return Step("generalise", [step], x)


@cache
def _shown(limit: Term) -> Step:
    step, _ = prove_formula([], limit, _PROVER_STEPS, float("inf"))
    if step is None:
        raise Refusal("the nearest argument is not seen to be a listed one")
    return step


def _failure(claim: Claim, verdict: str, point: Mapping[Term, Term]) -> Failure | None:
    unrolled, numbers, kernel = at_point(point), MatrixEvaluation({}, 256), Evaluation(_PRECISIONS[-1], {})

    def gap(term: Term) -> str:
        """Why it has no value, if it has none."""
        try:
            closed = unrolled(term)
            sides = [side for part in subterms(closed) if part.op == "chain" for side in part.args]
            for side in sides or [closed]:
                numbers.value(side, ())
        except Undefined as error:
            return error.reason
        return ""

    def is_false(formula: Term) -> bool:
        try:
            return not kernel.truth(meaning(unrolled(formula)))
        except Refusal:  # It is a tie.
            return formula.op == "chain" and not {"<=", "=", ">="} & set(formula.value)

    def insides(term: Term) -> Iterator[Term]:
        if term.op in ("all", "sum"):
            with suppress(NoValue):
                low, high = map(unrolled.whole, term.args[1:])
                yield from (at_index(term.args[0], number(place)) for place in range(low, high + 1))
        elif term.op == "implies":
            yield term.args[1]
        elif is_formula(term) and links(term) != [term]:
            yield from links(term)
        elif verdict == "undefined" and term.op not in (*BINDERS, "provided", "call"):
            yield from term.args

    is_at_fault = is_false if verdict == "refuted" else gap
    for goal in (goal for goal in claim.goals if is_at_fault(goal.formula)):
        for link, position in zip(links(goal.formula), goal.link_positions, strict=False):
            if is_at_fault(term := link):
                while inner := next(filter(is_at_fault, insides(term)), None):
                    term, link = inner, inner if is_formula(inner) else link
                if verdict == "refuted":
                    return Failure(link, position)
                return Failure(link, position, term=term, reason=gap(term))
    return None
