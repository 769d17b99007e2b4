"""Statements about the probability of an event, taken apart."""

from __future__ import annotations

from typing import NamedTuple

from symbolic.terms import Term, apply, number

ONE, ZERO = number(1), number(0)


def indicator(event: Term) -> Term:
    return apply("if", event, ONE, ZERO)


def as_probability(term: Term) -> tuple[list[Term], Term] | None:
    """The binders of `P(F, S ~ L, ...)`, the outermost first, and the F under them all."""
    binders = []
    while term.op == "E":
        binders.append(term)
        term = term.args[0]
    return (binders, term.args[0]) if binders and term.op == "if" and term.args[1:] == (ONE, ZERO) else None


class Tail(NamedTuple):
    """`P(event) >= bound`, or else `P(event) <= bound`."""

    binders: list[Term]
    event: Term
    bound: Term
    is_lower: bool

    @property
    def good_event(self) -> Term:
        return self.event if self.is_lower else apply("not", self.event)

    @property
    def cost(self) -> Term:
        """The probability with which the good event may fail."""
        if not self.is_lower:
            return self.bound
        first, *others = self.bound.args if self.bound.op == "add" else (self.bound,)
        if first is ONE and others and all(it.op == "neg" for it in others):
            return apply("add", *(it.args[0] for it in others)) if others[1:] else others[0].args[0]
        return apply("add", ONE, apply("neg", self.bound))


def as_tail(formula: Term) -> Tail | None:
    if formula.op != "chain" or formula.value not in (("<=",), (">=",)):
        return None
    for side, (probability, bound) in enumerate((formula.args, formula.args[::-1])):
        if parts := as_probability(probability):
            return Tail(*parts, bound, (formula.value == (">=",)) != bool(side))
    return None
