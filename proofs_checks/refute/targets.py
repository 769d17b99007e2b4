"""The ways in which a claim can fail, each as constraints for a point to meet."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from numeric.margins import conjuncts
from numeric.solving import ZERO, inlined, is_whole
from symbolic.claims import Claim
from symbolic.terms import Term, apply, at_index, relation, variable

_MOST_TARGETS = 64


@dataclass(frozen=True)
class Target:
    """`aim` is what the search descends on. `setting` gives ranges to any indices of sums that it mentions."""

    verdict: str
    aim: Term
    setting: tuple[Term, ...] = ()


def targets(claim: Claim) -> list[Target]:
    """Each link that is shown being false, then each operation in it having no value."""
    goals = [part for conclusion in claim.conclusions for part in conjuncts(conclusion)]
    false = [Target("refuted", aim) for goal in goals for aim in _branches(_negation(goal))]
    seen: set[tuple[Term, tuple[Term, ...]]] = set()
    undefined = [target for goal in goals for target in _gaps(goal, (), seen)]
    return [*list(dict.fromkeys(false))[:_MOST_TARGETS], *list(dict.fromkeys(undefined))[:_MOST_TARGETS]]


def _branches(formula: Term) -> tuple[Term, ...]:
    return formula.args if formula.op == "or" else (formula,)


def _negation(formula: Term) -> Term:
    if formula.op != "chain":
        return apply("or" if formula.op == "and" else "and", *map(_negation, formula.args))
    left, right = formula.args
    if formula.value == ("=",):
        return apply("or", relation(left, ">", right), relation(right, ">", left))
    return relation(right, {">": ">=", ">=": ">", "!=": "="}[formula.value[0]], left)


def _gaps(term: Term, setting: tuple[Term, ...], seen: set[tuple[Term, tuple[Term, ...]]]) -> Iterator[Target]:
    if not term.variables and not any(arg.loose for arg in term.args):
        return  # A constant without a value shows at any point.
    if (term, setting) in seen:
        return
    seen.add((term, setting))
    for arg in term.args[term.op == "sum" :]:
        yield from _gaps(arg, setting, seen)
    if term.op == "sum":
        index = variable(f"#{len(setting)}", "int")
        ends = (relation(index, ">=", term.args[1]), relation(term.args[2], ">=", index))
        yield from _gaps(at_index(term.args[0], index), (*setting, *ends), seen)
    for aim in _conditions_for_no_value(term):
        if aim.variables:
            yield Target("undefined", inlined(aim), setting)


def _conditions_for_no_value(term: Term) -> Iterator[Term]:
    def fractional(part: Term) -> Term:
        return relation(part, ">", apply("floor", part))

    match term.op, term.args:
        case "div", (_, divisor):
            yield from _zeros(divisor)
        case "log" | "log2", (argument,):
            yield relation(ZERO, ">=", argument)
        case "sqrt", (argument,):
            yield relation(ZERO, ">", argument)
        case "tan", (argument,):
            yield relation(apply("cos", argument), "=", ZERO)
        case "pow", (base, exponent):
            if exponent.op != "num" or exponent.value < 0:
                yield from (apply("and", zero, relation(ZERO, ">", exponent)) for zero in _zeros(base))
            if not is_whole(exponent) and base.op not in ("e", "exp") and not (base.op == "num" and base.value >= 0):
                yield apply("and", relation(ZERO, ">", base), fractional(exponent))
        case "factorial" | "binomial", arguments:
            yield from (relation(ZERO, ">", part) for part in arguments)
            yield from (fractional(part) for part in arguments if not is_whole(part))
        case "sum", (_, *ends):
            yield from (fractional(end) for end in ends if not is_whole(end))


def _zeros(term: Term) -> Iterator[Term]:
    if term.op in ("mul", "div", "pow", "sqrt", "abs", "neg"):
        for factor in term.args if term.op == "mul" else term.args[:1]:
            yield from _zeros(factor)
    elif term.variables and term.op not in ("exp", "cosh", "factorial"):
        yield relation(term, "=", ZERO)
