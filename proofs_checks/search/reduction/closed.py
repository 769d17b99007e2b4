"""Proving a formula without variables, as a witness needs, where quantifiers keep it from being evaluated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile

from proofs_checks.kernel.core import MINUS_ONE, ONE, ZERO
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.sorts import REAL, fits
from proofs_checks.kernel.work import spend
from proofs_checks.search.reduction import logic, polys
from proofs_checks.search.reduction.effort import MOST_SPLITS
from proofs_checks.search.reduction.lemmas import Known, limits
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.reduction.simplifying import evaluated
from proofs_checks.search.steps import Step, assumed
from symbolic.terms import Term, apply, at_index, number, rewrite, subterms

_MOST_VALUES = 12


class Guesses:
    """What a formula seems to be, if each `for` is taken over a few values: those of the witness, and 0 and 1."""

    def __init__(self, witness: Sequence[Term]) -> None:
        given = [it for value in witness for it in (value, *(value.args if value.op == "matrix" else ()))]
        self._given = list(dict.fromkeys(it for it in (ONE, ZERO, *given, MINUS_ONE) if it.op != "lambda"))
        self.truth = cache(self._truth)

    def values(self, binder: Term) -> Iterator[Term]:
        if binder.op == "all":
            low, high = (Evaluation(64, {}).value(end) for end in binder.args[1:])
            yield from map(number, range(int(low), min(int(high) + 1, int(low) + 100)))
            return
        type_, scalars = binder.args[1], [it for it in self._given if fits(it, REAL)]
        made = []
        if type_.value == "matrix":
            rows, columns = (int(size.value) for size in type_.args)
            made = [Term("matrix", (c, *[ZERO] * (rows * columns - 1)), (rows, columns)) for c in scalars]
        yield from [it for it in dict.fromkeys((*self._given, *made)) if fits(it, type_)][:_MOST_VALUES]

    def _truth(self, formula: Term) -> bool | None:
        """None where a sign cannot be told."""
        match formula.op:
            case "not":
                return None if (inner := self.truth(formula.args[0])) is None else not inner
            case "implies":
                return self.truth(apply("or", apply("not", formula.args[0]), formula.args[1]))
            case "and" | "or" | "for" | "all":
                is_binder, settling, found = formula.op in ("for", "all"), formula.op == "or", set[bool | None]()
                for part in (
                    (at_index(formula.args[0], it) for it in self.values(formula)) if is_binder else formula.args
                ):
                    found.add(self.truth(part))
                    if settling in found:
                        return settling
                return None if None in found else not settling
        with suppress(Refusal):
            return Evaluation(128, {}).truth(self.settled(formula))
        spend(1)  # If it was the work that ran out, this says so again.
        return None

    def settled(self, term: Term) -> Term:
        """With each `if` that has a quantifier replaced by the branch that it seems to take."""
        for choice in open_choices(term):
            taken = choice.args[1 if self.truth(choice.args[0]) else 2]
            term = rewrite(term, lambda it, _: taken if it is choice else None)  # noqa: B023
        return term


def open_choices(term: Term) -> list[Term]:
    return [
        it for it in polys.closed_subterms(term) if it.op == "if" and any(x.op == "for" for x in subterms(it.args[0]))
    ]


class ClosedProver:
    """The guesses say which part or which instance to go for. A `for` that is to hold is always proved."""

    def __init__(self, scope: Scope, guesses: Guesses) -> None:
        self._scope, self._guesses = scope, guesses
        self.shown = cache(self._shown)

    def _shown(self, formula: Term) -> Step | None:
        if step := evaluated(formula):
            return step
        if formula.op == "and":
            steps = list(takewhile(bool, map(self.shown, formula.args)))
            return Step("both", list(filter(None, steps))) if len(steps) == len(formula.args) else None
        if formula.op == "not" and (absurdity := self._absurd(assumed(formula.args[0]))):
            return Step("deny", [absurdity], formula.args[0])
        if formula.op == "or" and (
            step := next(filter(None, map(self.shown, filter(self._guesses.truth, formula.args))), None)
        ):
            return Step("either", [step], formula)
        if formula.op == "implies" and (
            step := self.shown(formula.args[1]) if self._guesses.truth(formula.args[1]) else None
        ):
            return Step("discharge", [step], formula.args[0])
        return self._searched(formula)

    def _searched(self, formula: Term) -> Step | None:
        """An event that fails has an instance to show it, so those are settled first, and may be enough."""
        conditions, scope = [choice.args[0] for choice in open_choices(formula)], self._scope
        failing = [apply("not", it) for it in conditions if not self._guesses.truth(it)]
        for group in (
            filter(None, (failing, [it for it in conditions if self._guesses.truth(it)])) if conditions else [[]]
        ):
            steps = filter(None, map(self.shown, group))
            scope = scope.knowing(*(Known(step.formula, partial(lambda it: it, step)) for step in steps))
            if proof := scope.attempt(formula, MOST_SPLITS * (not conditions), 0.7):
                return proof()
        return None

    def _absurd(self, holds: Step) -> Step | None:
        """`0 > 0`, from a formula that seems false."""
        formula, truth = holds.formula, self._guesses.truth
        if formula.op == "and":
            parts = [Step("part", [holds], part) for part in formula.args if truth(part) is False]
        elif formula.op in ("for", "all"):
            values = [it for it in self._guesses.values(formula) if truth(at_index(formula.args[0], it)) is False][:3]
            parts = [self._at(holds, value) for value in values]
        elif formula.op == "implies" and (condition := self.shown(formula.args[0])):
            parts = [Step("detach", [holds, condition])]
        else:
            denial = apply("not", formula)
            fails = self.shown(formula.args[0]) if formula.op == "not" else evaluated(denial) or self._searched(denial)
            return fails and (logic.clash(fails, holds) if formula.op == "not" else logic.clash(holds, fails))
        return next(filter(None, map(self._absurd, parts)), None)

    def _at(self, each: Step, value: Term) -> Step:
        if each.formula.op == "for":
            return Step("specialise", [each], value)
        return Step("pick", [each, *filter(None, map(self.shown, limits(each.formula, value)))], value)
