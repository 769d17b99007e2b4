"""The derivative of a core term, and what must be positive for it to exist."""

from proofs_checks.kernel.core import MINUS_ONE, ONE, ZERO, negative
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.sorts import is_natural
from proofs_checks.kernel.work import building, spend
from symbolic.terms import Term, apply, number


def differentiate(function: Term, t: Term) -> tuple[Term, list[Term]]:
    """d function/dt, valid wherever the listed terms are all positive."""
    positive: dict[Term, None] = {}
    slopes: dict[Term, Term] = {t: ONE}

    def slope(term: Term) -> Term:
        if term not in slopes:
            slopes[term] = chain_rule(term) if t in term.variables else ZERO
        return slopes[term]

    def chain_rule(term: Term) -> Term:
        moving = [(place, arg) for place, arg in enumerate(term.args) if t in arg.variables]
        spend(len(moving) * building(len(term.args) if term.op == "mul" else 4, len(term.variables)))
        return apply("add", *(apply("mul", slope(arg), *partial(term, place)) for place, arg in moving))

    def partial(term: Term, place: int) -> tuple[Term, ...]:
        """The factors of the derivative of `term` in one of its arguments."""
        first = term.args[0]
        match term.op:
            case "add":
                return ()
            case "mul":
                return term.args[:place] + term.args[place + 1 :]
            case "exp":
                return (term,)
            case "sin":
                return (apply("cos", first),)
            case "cos":
                return (negative(apply("sin", first)),)
            case "pow" if is_natural(term.args[1]):
                return term.args[1], apply("pow", first, number(max(0, term.args[1].value - 1)))
            case "pow":
                positive[first] = None
                return (term, apply("log", first)) if place else (term, term.args[1], apply("pow", first, MINUS_ONE))
            case "log":
                positive[first] = None
                return (apply("pow", first, MINUS_ONE),)
        raise Refusal(f"the variable occurs under `{term.op}`, which has no derivative")

    return slope(function), list(positive)
