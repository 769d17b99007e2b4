"""The few functions and formulas that the rules speak of, and the meaning of the language in them."""

from fractions import Fraction
from functools import reduce

from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.work import arithmetic, remembered, size, spend
from symbolic.terms import SCALAR_SORTS, Term, apply, number

ZERO, ONE, MINUS_ONE, HALF = number(0), number(1), number(-1), number(Fraction(1, 2))
FALSE = apply(">", ZERO)
SIGNS = (">", ">=", "=")
UNARY = ("exp", "log", "sin", "cos", "abs", "floor", "ceil", "factorial")
BINARY = ("pow", "min", "max", "binomial")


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
    if symbol == "!=":
        return apply("or", compare(left, ">", right), compare(right, ">", left))
    if symbol in ("<", "<="):
        return compare(right, symbol.replace("<", ">"), left)
    return apply(symbol, minus(left, right))


def is_natural(term: Term) -> bool:
    return bool(term.op == "num" and term.value.denominator == 1 and term.value >= 0)


@remembered
def is_integer(term: Term) -> bool:
    """Whether a core term is an integer by its syntax alone."""
    spend(1 + len(term.args))
    match term.op:
        case "num":
            return bool(term.value.denominator == 1)
        case "var":
            return bool(term.value.sort == "int")
        case "add" | "mul" | "abs" | "min" | "max":
            return all(map(is_integer, term.args))
        case "pow":
            return is_integer(term.args[0]) and is_natural(term.args[1])
    return term.op in ("index", "floor", "ceil", "factorial", "binomial")


@remembered
def meaning(written: Term) -> Term:
    """The core term or formula that equals a written one wherever that is defined."""
    spend(8 * (1 + len(written.args)))
    args = [meaning(arg) for arg in written.args]
    match written.op, args:
        case "num" | "index" | "pi", []:
            return written
        case "var", [] if written.value.sort in SCALAR_SORTS:
            return written
        case "let", [body]:
            return body
        case "e", []:
            return apply("exp", ONE)
        case "neg", [a]:
            return negative(a)
        case "div", [a, b]:
            return quotient(a, b)
        case "sqrt", [a]:
            return apply("pow", a, HALF)
        case "log2", [a]:
            return quotient(apply("log", a), apply("log", number(2)))
        case "tan", [a]:
            return quotient(apply("sin", a), apply("cos", a))
        case "sinh" | "cosh" | "tanh", [a]:
            up, down = apply("exp", a), apply("exp", negative(a))
            odd, even = minus(up, down), apply("add", up, down)
            return quotient(even if written.op == "cosh" else odd, even if written.op == "tanh" else number(2))
        case "min" | "max", _:
            return reduce(lambda a, b: apply(written.op, a, b), args)
        case "chain", _:
            links = [compare(*link) for link in zip(args, written.value, args[1:], strict=False)]
            return links[0] if len(links) == 1 else apply("and", *links)
        case op, _ if op in ("add", "mul", "sum", "and", "or", *UNARY, *BINARY):
            return apply(op, *args)
    raise Refusal(f"the kernel has no rules for `{written.op}` on these sorts")
