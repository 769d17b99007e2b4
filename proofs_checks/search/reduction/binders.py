"""Going under a `for`, an `all` or an `implies`, and naming what a lemma says exists."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from proofs_checks.kernel.core import FALSE
from proofs_checks.search.reduction import logic
from proofs_checks.search.reduction.lemmas import Known, fresh_for, limits
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.steps import Step
from symbolic.terms import Term, at_index

Closer = Callable[[Step], Step]  # It takes a step out of the scope that it was made in.


def introduced(scope: Scope, formula: Term, x: Term | None = None) -> tuple[Scope, Term, Closer]:
    """For `for`, `all` and `implies`: where the body is to be shown, the body, and the way back."""
    if formula.op == "implies":
        condition, then = formula.args
        return scope.assuming(condition), then, lambda step: Step("discharge", [step], condition)
    x = x or fresh_for(formula, scope.effort)
    body = at_index(formula.args[0], x)
    if formula.op == "for":
        return scope, body, lambda step: Step("generalise", [step], x)
    return scope.assuming(*limits(formula, x)), body, lambda step: Step("every", [step], x, *formula.args[1:])


def entered(scope: Scope, frame: Term, variables: Sequence[Term]) -> tuple[Scope, list[Closer]]:
    """The scope inside all the binders and conditions that lead to `0 > 0`, with these for the bound variables."""
    unused, closers = iter(variables), []
    while frame is not FALSE:
        scope, frame, back = introduced(scope, frame, next(unused) if frame.op != "implies" else None)
        closers.append(back)
    return scope, closers


def obtained(scope: Scope, exists: Known, witnesses: Sequence[Term]) -> tuple[Scope, Closer]:
    """Where the witnesses are as it says, and how a conclusion that does not mention them gets out."""
    scope, closers = entered(scope, exists.formula.args[0], witnesses)
    return scope, lambda goal: logic.without_witness(exists, lambda step: through(step, closers), goal)


def through(step: Step, closers: Sequence[Closer]) -> Step:
    for closer in reversed(closers):
        step = closer(step)
    return step
