"""Which core terms are well formed, and what sort of thing each is. A size is a whole numeral or an `int` variable."""

from proofs_checks.kernel.refusal import Refusal, require
from proofs_checks.kernel.work import remembered, spend
from symbolic.terms import BINDERS, Term, number, type_of

REAL, INT, BOOL, LAW = (Term("type", (), sort) for sort in ("real", "int", "bool", "law"))
UNARY = ("exp", "log", "sin", "cos", "abs", "floor", "ceil", "factorial")
BINARY = ("pow", "min", "max", "binomial")
SIGNS = (">", ">=", "=")
_ONE = number(1)

# The arguments, then the result. `t` is a number, `f` a formula and `L` a law. Two letters are a matrix's sizes,
# and `#n` is the size n itself.
SIGNATURES = {
    **dict.fromkeys(UNARY, "t t"),
    **dict.fromkeys(BINARY, "t t t"),
    **dict.fromkeys(SIGNS, "t f"),
    **{
        "pi": "t",
        "not": "f f",
        "implies": "f f f",
        "if": "f t t t",
        "all": "f t t f",
        "uniform": "t t L",
        "draws": "L #n L",
    },
    **{"plus": "mn mn mn", "times": "mk kn mn", "scale": "t mn mn", "transpose": "mn nm", "identity": "#n nn"},
    **{"inverse": "nn nn", "sqrtm": "nn nn", "iterate": "nn t nn", "vector": "t #n n1", "entry": "mn t t t"},
    **{"inner": "mn mn t", "fro": "mn t", "op": "mn t", "sv": "mn t t", "eig": "nn t t", "det": "nn t"},
    **{"l1": "n1 t", "linf": "n1 t", "kl": "n1 n1 t"},
}


def matrix_type(rows: Term, columns: Term) -> Term:
    return Term("type", (rows, columns), "matrix")


def outcome_type(law: Term) -> Term:
    return Term("type", (law,), "outcome")


def is_natural(term: Term) -> bool:
    return bool(term.op == "num" and term.value.denominator == 1 and term.value >= 0)


def is_number(term: Term) -> bool:
    return sort_of(term) in (REAL, INT)


def is_matrix(term: Term) -> bool:
    return bool(sort_of(term).value == "matrix")


@remembered
def is_integer(term: Term) -> bool:
    """Whether a core term is an integer by its syntax alone."""
    spend(1 + len(term.args))
    match term.op:
        case "num":
            return bool(term.value.denominator == 1)
        case "var" | "index" | "call":
            return sort_of(term) is INT
        case "add" | "mul" | "abs" | "min" | "max":
            return all(map(is_integer, term.args))
        case "pow":
            return is_integer(term.args[0]) and is_natural(term.args[1])
    return term.op in ("floor", "ceil", "factorial", "binomial")


def fits(value: Term, wanted: Term) -> bool:
    """Whether the value may be put for a variable of the wanted type."""
    if value.op == "lambda" and wanted.value == "function":
        return value.args[1] is wanted.args[0] and fits(value.args[0], wanted.args[1])
    return is_number(value) if wanted is REAL else is_integer(value) if wanted is INT else sort_of(value) is wanted


def _is_size(term: Term) -> bool:
    return (is_natural(term) and term.value >= 1) or (term.op == "var" and sort_of(term) is INT)


@remembered
def _is_type(term: Term) -> bool:
    spend(2)
    match term.op, term.value, term.args:
        case "type", "matrix", [rows, columns]:
            return _is_size(rows) and _is_size(columns)
        case "type", "outcome", [law]:
            return sort_of(law) is LAW and not law.loose
        case "type", "function", [parameter, result]:
            is_plain = parameter.value not in ("function", "law", "bool") and result is not LAW
            return is_plain and _is_type(parameter) and _is_type(result)
    return term in (REAL, INT, BOOL, LAW)


@remembered
def _loose(term: Term) -> frozenset[tuple[int, Term]]:
    """Its loose indices, each with the type that it has."""
    if term.op == "index":
        return frozenset([(term.value, sort_of(term))])
    steps = [(_loose(arg), place == 0 and term.op in BINDERS) for place, arg in enumerate(term.args) if arg.loose]
    spend(1 + sum(len(found) for found, _ in steps))
    return frozenset((k - is_body, type_) for found, is_body in steps for k, type_ in found if k >= is_body)


def bound_type(binder: Term) -> Term:
    if binder.op in ("for", "lambda"):
        return binder.args[1]
    return outcome_type(binder.args[1]) if binder.op in ("E", "integrable") else INT


def _by_signature(term: Term) -> Term | None:
    *wanted, result = SIGNATURES[term.op].split()
    plain, sizes = {"t": REAL, "f": BOOL, "L": LAW}, {"1": _ONE}

    def agrees(code: str, arg: Term) -> bool:
        if code in plain:
            return fits(arg, plain[code])
        if code[0] == "#":
            return _is_size(arg) and sizes.setdefault(code[1], arg) is arg
        return is_matrix(arg) and all(sizes.setdefault(c, n) is n for c, n in zip(code, sort_of(arg).args, strict=True))

    if len(wanted) != len(term.args) or not all(map(agrees, wanted, term.args)):
        return None
    return plain[result] if result in plain else matrix_type(sizes[result[0]], sizes[result[1]])


def _sort(term: Term) -> Term | None:
    if term.op in SIGNATURES:
        return _by_signature(term)
    match term.op, term.args:
        case "num", []:
            return REAL
        case "var", _ if _is_type(type_of(term)):
            return type_of(term)
        case "index", []:
            return INT
        case "index", [type_] if _is_type(type_) and type_ is not INT:
            return type_
        case "add" | "mul", args if args and all(map(is_number, args)):
            return REAL
        case "and" | "or", args if (args or term.op == "and") and all(sort_of(arg) is BOOL for arg in args):
            return BOOL
        case "matrix", args if min(term.value) >= 1 and len(args) == term.value[0] * term.value[1]:
            return matrix_type(*map(number, term.value)) if all(map(is_number, args)) else None
        case "sum", [body, low, high] if is_number(low) and is_number(high):
            return REAL if is_number(body) else sort_of(body) if is_matrix(body) else None
        case "E" | "integrable", [body, law] if _is_type(outcome_type(law)) and (is_number(body) or is_matrix(body)):
            return BOOL if term.op == "integrable" else REAL if is_number(body) else sort_of(body)
        case "for", [body, type_] if _is_type(type_) and type_ is not LAW and sort_of(body) is BOOL:
            return BOOL
        case "lambda", [body, type_] if _is_type(function := Term("type", (type_, sort_of(body)), "function")):
            return function
        case "call", [f, arg] if sort_of(f).value == "function" and fits(arg, sort_of(f).args[0]):
            return sort_of(f).args[1]
        case "draw", [sample, i] if sort_of(sample).value == "outcome" and is_number(i):
            [law] = sort_of(sample).args
            return outcome_type(law.args[0]) if law.op == "draws" else None
        case "drawn", [outcome] if sort_of(outcome).value == "outcome" and sort_of(outcome).args[0].op == "uniform":
            return REAL
    return None


@remembered
def sort_of(term: Term) -> Term:
    """Its type, which is `INT` only for what is declared so. It refuses a term that is not well formed."""
    spend(2 + len(term.args))
    sort = _sort(term)
    if sort is None:
        raise Refusal(f"`{term.op}` has the wrong arguments")
    if term.op in BINDERS and term.args[0].loose:
        uses = {type_ for k, type_ in _loose(term.args[0]) if k == 0}
        require(uses <= {bound_type(term)}, "an index does not have the type of its binder")
    return sort
