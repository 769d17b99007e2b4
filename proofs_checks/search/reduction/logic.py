"""Derived rules of logic."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from proofs_checks.kernel.core import FALSE, negative
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.steps import Proof, Step, assumed, by_sign, once
from symbolic.terms import Term, apply


def clash(holds: Step, fails: Step) -> Step:
    """`0 > 0`, from a formula and its denial."""
    return axiom_for("contradiction", holds.formula, Step("both", [holds, fails]))


def axiom_for(name: str, formula: Term, *premises: Step) -> Step:
    general = Step("axiom", axiom=name)
    [truth] = general.formula.variables.union(*(it.variables for it in general.theorem.assumptions))
    result = Step("instance", [general, *premises], truth, formula)
    return Step("part", [result], result.formula.args[-1])


def by_truth(formula: Term, if_true: Step, if_false: Step) -> Step:
    """Both show the same: the first assuming the formula, and the second its denial."""
    return Step("cases", [axiom_for("excluded-middle", formula), if_true, if_false])


def opposite(formula: Term) -> Term:
    """Its denial, without `not` if it is a sign."""
    if formula.op in (">", ">="):
        return apply(">=" if formula.op == ">" else ">", negative(formula.args[0]))
    if formula.op == "=":
        return apply("or", apply(">", formula.args[0]), apply(">", negative(formula.args[0])))
    return apply("not", formula)


def by_cases(formula: Term, if_true: Step, if_false: Step) -> Step:
    """The second assumes the `opposite` of the formula. A sign needs only the scalar axioms."""
    if formula.op not in (">", ">=", "="):
        return by_truth(formula, if_true, if_false)
    other = opposite(formula)
    if formula.op != "=":
        return by_sign(formula.args[0], [(formula, if_true), (other, if_false)], if_true.formula)
    sides = [(side, Step("instance", [if_false, Step("either", [assumed(side)], other)])) for side in other.args]
    return by_sign(formula.args[0], [(formula, if_true), *sides], if_true.formula)


def denied(known: Known) -> Known | None:
    """`not F` without the `not`, if F is a sign. If F is an `or`, the opposite of each of its cases."""
    [formula] = known.formula.args

    def ruling_out(case: Term) -> Step:
        holds = assumed(case) if case is formula else Step("either", [assumed(case)], formula)
        return by_cases(case, Step("absurd", [clash(holds, known.proof())], opposite(case)), assumed(opposite(case)))

    if formula.op == "or":
        each = apply("and", *map(opposite, formula.args))
        return Known(each, once(lambda: Step("both", [ruling_out(case) for case in formula.args])))
    other = opposite(formula)
    return None if other is known.formula else Known(other, once(lambda: ruling_out(formula)))


def without_witness(exists: Known, from_witness: Callable[[Step], Step], goal: Step) -> Step:
    """The goal, no longer assuming anything of a witness. `from_witness` turns `0 > 0` into the denied `for`."""
    closed = goal.formula
    never = from_witness(clash(goal, assumed(apply("not", closed))))
    return by_truth(closed, assumed(closed), Step("absurd", [clash(never, exists.proof())], closed))


def from_absurdity(absurdity: Proof, formula: Term) -> Proof:
    return absurdity if formula is FALSE else once(lambda: Step("absurd", [absurdity()], formula))


def from_rule(rule: str, premises: Sequence[Proof], *terms: Term) -> Step:
    return Step(rule, [premise() for premise in premises], *terms)
