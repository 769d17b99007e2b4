"""From any formula down to inequalities."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from proofs_checks.kernel.certificates import MAX_WORK
from proofs_checks.kernel.core import FALSE, compare, negative
from proofs_checks.kernel.sorts import SIGNS, sort_of
from proofs_checks.kernel.work import limited
from proofs_checks.search.engine import Exhausted
from proofs_checks.search.reduction import abstraction, expectations, logic, polys
from proofs_checks.search.reduction.binders import introduced
from proofs_checks.search.reduction.cases import (
    by_alternatives,
    evident,
    from_lemmas,
    one_of,
)
from proofs_checks.search.reduction.effort import MOST_SPLITS, SIDE_STEPS, WORK_IN_PASSING, Unproved
from proofs_checks.search.reduction.induction import by_induction, with_recurrences
from proofs_checks.search.reduction.inequalities import Inequality
from proofs_checks.search.reduction.lemmas import Known, is_matrix_equation
from proofs_checks.search.reduction.literal import literally
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.reduction.simplifying import evaluated
from proofs_checks.search.steps import Proof, Step, antisymmetry, assumed, conjuncts, once
from symbolic.terms import Term, apply, variable


def prove(scope: Scope, formula: Term, splits: int = MOST_SPLITS) -> Proof:
    """The search is short while a side condition is being proved."""
    if formula in scope.known:
        return scope.known[formula].proof
    if FALSE in scope.known:
        return logic.from_absurdity(scope.known[FALSE].proof, formula)
    if clash := _clash(scope):
        return logic.from_absurdity(clash, formula)
    if not formula.variables and not polys.is_scalar(formula):
        with limited(WORK_IN_PASSING if scope.effort.nesting else MAX_WORK):
            if step := evaluated(formula):
                return lambda: step
    if formula.op == "and":
        proofs = []
        for place, part in enumerate(formula.args):
            try:
                proofs.append(once(prove(scope, part, splits)))
            except Exhausted as reason:
                reason.args = reason.args or (part,) * (not scope.effort.nesting)  # Where it ran out.
                raise
            if place < len(formula.args) - 1 and not is_matrix_equation(part):
                scope = scope.knowing(Known(part, proofs[-1]))
        return once(lambda: Step("both", [proof() for proof in proofs]))
    if formula.op in SIGNS and scope.has_laws and scope.effort.nesting < 2 and (plain := literally(scope, formula)):
        return plain
    if formula.op in SIGNS and not scope.effort.nesting:
        scope = with_recurrences(scope, formula)
    proof = evident(scope, formula) or next(filter(None, _attempts(scope, formula, splits)), None)
    if proof is None:
        raise Unproved(formula)
    return proof


def _attempts(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    effort, is_scalar = scope.effort, polys.is_scalar(formula)
    is_side = effort.nesting > 0
    if is_scalar and scope.is_scalar and not is_side:
        proof = None
        with effort.share(0.85):
            proof = abstraction.directly(scope, formula, effort.steps)
        yield proof
    if formula.op in ("for", "all", "implies"):
        inner, body, back = introduced(scope, formula)
        proof = prove(inner, body, splits)
        yield once(lambda: back(proof()))
    elif formula.op == "not":
        absurdity = prove(scope.assuming(formula.args[0]), FALSE, splits)
        yield once(lambda: Step("deny", [absurdity()], formula.args[0]))
    elif formula.op == "integrable":
        yield from_lemmas(scope, formula, scope.universals) or expectations.existence(scope, formula)
    elif formula.op in (">", ">="):
        yield from Inequality(scope, formula, splits).attempts()
    else:
        yield from_lemmas(scope, formula, scope.universals)
        if formula.op == "or":
            yield from one_of(scope, formula, splits)
        elif formula.op == "=":
            yield from _equation(scope, formula, splits)
        elif formula.op == "call":
            yield _predicate(scope, formula)
            yield from by_induction(scope, formula, splits)
        yield from by_alternatives(scope, formula, splits)
        yield _by_contradiction(scope, formula, splits) if formula.op == "call" and splits and not is_side else None


def _clash(scope: Scope) -> Proof | None:
    """`0 > 0`, if a formula and its denial are both known."""
    for denial in (it for it in scope.known.values() if it.formula.op == "not"):
        if all(part in scope.known for part in conjuncts(denial.formula.args[0])):
            holds = _conjoined(scope, denial.formula.args[0])
            return once(partial(lambda a, b: logic.clash(a(), b()), holds, denial.proof))
    return None


def _by_contradiction(scope: Scope, formula: Term, splits: int) -> Proof | None:
    absurdity = scope.assuming(apply("not", formula)).attempt(FALSE, splits - 1)
    return absurdity and once(lambda: logic.by_truth(formula, assumed(formula), Step("absurd", [absurdity()], formula)))


def _conjoined(scope: Scope, formula: Term) -> Proof:
    if formula.op != "and":
        return scope.known[formula].proof
    return partial(logic.from_rule, "both", [_conjoined(scope, part) for part in formula.args])


def _predicate(scope: Scope, formula: Term) -> Proof | None:
    """From the same predicate at an argument with the same normal form."""
    predicate, argument = formula.args
    for known in list(scope.known.values()):
        other = known.formula.args[1] if known.formula.op == "call" and known.formula.args[0] is predicate else None
        is_alike = other is not None and sort_of(other).value != "outcome"
        if other and is_alike and (equal := evident(scope, compare(other, "=", argument))):
            same = partial(logic.from_rule, "congruence", [equal], known.formula, formula)
            return once(partial(logic.from_rule, "detach", [same, known.proof]))
    return None


def _equation(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    [term] = formula.args
    if polys.is_scalar(formula):
        yield abstraction.directly(scope, formula, SIDE_STEPS if scope.effort.nesting else scope.effort.steps / 2)
    if is_matrix_equation(formula):
        if scope.effort.nesting:
            return
        if scope.normal.rules.unoriented or scope.universals:
            yield _against_any(scope, term.args[0], splits)
    yield from by_induction(scope, formula, splits)
    below = scope.attempt(apply(">=", negative(term)), splits)
    above = below and scope.attempt(apply(">=", term), splits)
    if above and below:
        yield once(lambda: antisymmetry(formula, above(), below()))


def _against_any(scope: Scope, matrix: Term, splits: int) -> Proof | None:
    """A matrix is 0 if its inner product with every other is."""
    other = variable(scope.effort.name("W"), "matrix", sort_of(matrix).args)
    proof = scope.attempt(apply("=", apply("inner", other, matrix)), splits, 0.4)
    return proof and once(lambda: Step("instance", [proof()], other, matrix))
