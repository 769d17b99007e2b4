"""Definedness, read from the text as written, and the theorem that each verdict needs."""

from collections.abc import Iterable, Mapping

from proofs_checks.kernel.core import FALSE, ZERO, compare, is_integer, is_natural, meaning
from proofs_checks.kernel.refusal import Refusal, require
from proofs_checks.kernel.work import metered, remembered, spend
from symbolic.claims import Claim
from symbolic.terms import Term, apply, substitute


def wholeness(term: Term) -> list[Term]:
    return [] if is_integer(term) else [compare(apply("floor", term), "=", term)]


def _power_domain(base: Term, exponent: Term) -> list[Term]:
    if is_natural(exponent):
        return []
    if exponent.op == "num":
        return [compare(base, "!=" if is_integer(exponent) else ">=" if exponent.value > 0 else ">", ZERO)]
    at_zero = [apply(">=", exponent)] if is_integer(exponent) else [apply(">=", base), apply(">=", exponent)]
    below_zero = [compare(base, "<", ZERO), *wholeness(exponent)]
    return [apply("or", apply(">", base), apply("and", *at_zero), apply("and", *below_zero))]


def _domain(op: str, args: list[Term]) -> list[Term]:
    match op:
        case "div":
            return [] if args[1].op == "num" and args[1] is not ZERO else [compare(args[1], "!=", ZERO)]
        case "log" | "log2":
            return [apply(">", args[0])]
        case "sqrt":
            return [apply(">=", args[0])]
        case "tan":
            return [compare(apply("cos", args[0]), "!=", ZERO)]
        case "pow":
            return _power_domain(*args)
        case "factorial" | "binomial":
            return [condition for arg in args for condition in (apply(">=", arg), *wholeness(arg))]
    return []


@remembered
def definedness(*written: Term) -> tuple[Term, ...]:
    """Core formulas that all hold exactly where the written terms or formulas all have a value. Inner ones first."""
    conditions: list[Term] = []
    for term in written:
        args = [meaning(arg) for arg in term.args]
        if term.op == "sum":
            conditions += [*definedness(*term.args[1:]), *wholeness(args[1]), *wholeness(args[2])]
            if inside := definedness(term.args[0]):
                conditions.append(apply("all", apply("and", *inside), args[1], args[2]))
        else:
            conditions += [*definedness(*term.args), *_domain(term.op, args)]
    spend(4 * len(written) + len(conditions))
    return tuple(dict.fromkeys(conditions))


def holding(formulas: Iterable[Term]) -> tuple[Term, ...]:
    """Core formulas that say that each written one is defined and true."""
    return tuple(dict.fromkeys(part for formula in formulas for part in (*definedness(formula), meaning(formula))))


def required_theorem(claim: Claim, verdict: str, witness: Mapping[str, Term]) -> tuple[tuple[Term, ...], Term]:
    """What may be assumed, and what must be concluded, for the claim to have this verdict."""
    require(claim.is_scalar, "the kernel has no rules for vectors and matrices")
    hypotheses = holding(claim.hypotheses)
    if verdict in ("proved", "vacuous"):
        require(not witness, f"a claim that is {verdict} has no witness")
        return hypotheses, apply("and", *holding(claim.conclusions)) if verdict == "proved" else FALSE
    defined = definedness(*claim.conclusions)
    if verdict == "refuted":
        failure = [*defined, apply("not", apply("and", *map(meaning, claim.conclusions)))]
    elif verdict == "undefined":
        failure = [apply("not", apply("and", *defined))]
    else:
        raise Refusal(f"there is no verdict {verdict[:40]!a}")
    require(set(witness) == {v.name for v in claim.variables}, "the witness must give just the claim's variables")
    require(not any(value.variables or value.loose for value in witness.values()), "a witness is made of constants")
    point = {v.term: meaning(witness[v.name]) for v in claim.variables}
    is_a_point = [*definedness(*(witness[v.name] for v in claim.variables))]
    is_a_point += [condition for v in claim.variables if v.sort == "int" for condition in wholeness(point[v.term])]
    return (), metered(substitute)(apply("and", *is_a_point, *hypotheses, *failure), point)
