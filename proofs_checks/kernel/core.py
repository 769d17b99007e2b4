"""Arithmetic and relations on core terms."""

from fractions import Fraction

from proofs_checks.kernel.sorts import is_matrix
from proofs_checks.kernel.work import arithmetic, size, spend
from symbolic.terms import Term, apply, number

ZERO, ONE, MINUS_ONE, HALF = number(0), number(1), number(-1), number(Fraction(1, 2))
FALSE = apply(">", ZERO)


def negative(term: Term) -> Term:
    return number(-term.value) if term.op == "num" else apply("mul", MINUS_ONE, term)


def minus(left: Term, right: Term) -> Term:
    return left if right is ZERO else negative(right) if left is ZERO else apply("add", left, negative(right))


def quotient(top: Term, bottom: Term) -> Term:
    if bottom.op != "num" or bottom is ZERO:
        return apply("mul", top, apply("pow", bottom, MINUS_ONE))
    if top.op != "num":
        return apply("mul", top, number(1 / bottom.value))
    spend(arithmetic(size(top.value), size(bottom.value)))
    return number(top.value / bottom.value)


def compare(left: Term, symbol: str, right: Term) -> Term:
    if symbol in ("=", "!=") and is_matrix(left):  # Two matrices are equal where their distance is 0.
        difference = apply("plus", left, apply("scale", MINUS_ONE, right))
        return apply("=" if symbol == "=" else ">", apply("inner", difference, difference))
    if symbol == "!=":
        return apply("or", compare(left, ">", right), compare(right, ">", left))
    if symbol in ("<", "<="):
        return compare(right, symbol.replace("<", ">"), left)
    return apply(symbol, minus(left, right))
