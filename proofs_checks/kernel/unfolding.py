"""A witness may list a law's probabilities. Its outcomes are then 1, 2, ..., and a sample is a column of them."""

from functools import reduce
from itertools import product

from proofs_checks.kernel.core import ONE, compare
from proofs_checks.kernel.refusal import require
from proofs_checks.kernel.sorts import INT, is_matrix, is_natural, matrix_type
from proofs_checks.kernel.work import at_index, building, remembered, spend
from symbolic.terms import Term, apply, number

MAX_DRAWS, MAX_OUTCOMES = 12, 4096


def is_a_law(listed: Term) -> list[Term]:
    require(listed.op == "matrix" and listed.value[1] == 1, "the witness for a law is a list of probabilities")
    return [*(apply(">=", p) for p in listed.args), compare(apply("add", *listed.args), "=", ONE)]


@remembered
def _outcomes(law: Term) -> list[tuple[Term, Term]]:
    """Each with its probability. There are none unless the law is listed."""
    if law.op == "matrix":
        spend(building(0, 0) * len(law.args))
        return [(number(k), p) for k, p in enumerate(law.args, 1)]
    if law.op != "draws" or law.args[0].op != "matrix":
        return []
    single, n = _outcomes(law.args[0]), law.args[1]
    require(is_natural(n) and 1 <= n.value <= MAX_DRAWS and len(single) ** n.value <= MAX_OUTCOMES, "too many samples")
    spend(2 * building(int(n.value), 0) * len(single) ** int(n.value))
    samples = (tuple(zip(*draws, strict=True)) for draws in product(single, repeat=int(n.value)))
    return [(Term("matrix", drawn, (len(drawn), 1)), apply("mul", *chances)) for drawn, chances in samples]


def witness_type(type_: Term) -> Term:
    """A function of an outcome is given as one of an integer, or of a column. No outcome is given as a value."""
    if type_.value != "function":
        return type_
    parameter = type_.args[0]
    if parameter.value == "outcome" and _outcomes(law := parameter.args[0]):
        parameter = INT if law.op == "matrix" else matrix_type(law.args[1], ONE)
    return Term("type", (parameter, witness_type(type_.args[1])), "function")


def unfolded(root: Term) -> Term:
    """With each binder over a listed law written out. What still speaks of such an outcome is not well sorted."""
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if term not in done:
            spend(4 + len(term.args))
            done[term] = written_out(term) or Term(term.op, tuple(map(visit, term.args)), term.value)
        return done[term]

    def written_out(term: Term) -> Term | None:
        match term.op, term.args:
            case "draw", [Term(op="matrix") as sample, i]:
                return apply("floor", apply("entry", sample, visit(i), ONE))
            case "for", [body, Term(value="outcome", args=[law])] if outcomes := _outcomes(law):
                return apply("and", *(visit(at_index(body, w)) for w, _ in outcomes))
            case "integrable", [_, law] if _outcomes(law):
                return apply("and")
            case "E", [body, law] if outcomes := _outcomes(law):
                values = [(p, visit(at_index(body, w))) for w, p in outcomes]
                if not is_matrix(values[0][1]):
                    return apply("add", *(apply("mul", *pair) for pair in values))
                return reduce(lambda a, b: apply("plus", a, b), (apply("scale", *pair) for pair in values))
        return None

    return visit(root)
