"""What a written term means in the core, and the conditions under which it is defined."""

from collections.abc import Iterable
from functools import reduce

from proofs_checks.kernel.core import HALF, MINUS_ONE, ONE, ZERO, compare, minus, negative, quotient
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.sorts import SIGNATURES, bound_type, is_integer, is_matrix, is_natural, sort_of
from proofs_checks.kernel.work import remembered, spend
from symbolic.terms import BINDERS, Symbol, Term, apply, index_of, lifted, number

MAX_WRITTEN_OUT = 16  # A higher power of a matrix is not turned into a product.
_COLUMNS, _SQUARES = ("vector", "distribution"), ("symmetric", "psd", "orthogonal")
_I, _OUTER_I = Term("index", (), 0), Term("index", (), 1)


def _erased(sort: str, args: list[Term]) -> tuple[str, tuple[Term, ...]]:
    """The core has one sort of matrix. What sets the others apart is said by `membership`."""
    if sort in (*_COLUMNS, *_SQUARES):
        return "matrix", (args[0], ONE if sort in _COLUMNS else args[0])
    return "matrix" if sort == "stochastic" else sort, tuple(args)


def _of_matrices(op: str, args: list[Term]) -> Term | None:
    match op, args:
        case "add", _:
            return reduce(lambda a, b: apply("plus", a, b), args)
        case "neg", [a]:
            return apply("scale", MINUS_ONE, a)
        case "div", [a, b]:
            return apply("scale", quotient(ONE, b), a)
        case "mul", _:
            product = reduce(lambda a, b: apply("times", a, b), filter(is_matrix, args))
            return reduce(lambda a, c: apply("scale", c, a), (c for c in args if not is_matrix(c)), product)
        case "pow", [a, n] if n.op == "num" and is_integer(n) and 0 < abs(n.value) <= MAX_WRITTEN_OUT:
            return _of_matrices("mul", [a if n.value > 0 else apply("inverse", a)] * abs(int(n.value)))
        case "pow", [a, n]:
            return apply("iterate", a, n)
        case "norm", [x]:
            return apply("fro", x)
        case "trace", [a]:
            return apply("inner", apply("identity", sort_of(a).args[0]), a)
        case "outer", [x, y]:
            return apply("times", x, apply("transpose", y))
        case "entry", [x, i]:
            return apply("entry", x, i, ONE)
    return None


@remembered
def meaning(written: Term) -> Term:
    """The core term or formula that equals a written one wherever that is defined."""
    spend(8 * (1 + len(written.args)))
    args = [meaning(arg) for arg in written.args]
    is_arithmetic = written.op in ("add", "neg", "div", "mul", "pow", "norm", "trace", "outer", "entry")
    if is_arithmetic and any(map(is_matrix, args)) and (term := _of_matrices(written.op, args)):
        return term
    match written.op, args:
        case "num" | "index" | "matrix", _:
            return Term(written.op, tuple(args), written.value)
        case "var" | "type", _:
            sort, parts = _erased(written.value.sort if written.op == "var" else written.value, args)
            return Term(written.op, parts, Symbol(written.value.name, sort) if written.op == "var" else sort)
        case ("let", [body]) | ("provided", [body, _]):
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
        case "call", [f, a] if sort_of(f).args[0].value == "int" and not is_integer(a):
            return apply("call", f, apply("floor", a))
        case "drawn", [sample] if (law := sort_of(sample).args[0]).op == "draws":
            return apply("vector", apply("drawn", apply("draw", lifted(sample, 1), _I)), law.args[1])
        case "is", [a]:
            return apply("and", *_of_sort(a, written.value))
        case "implies", [_, then]:  # Where a condition has no value, it is not met.
            return apply("implies", apply("and", *holding(written.args[:1])), then)
        case "for", [body, type_] if guard := membership(index_of(type_), written.args[1]):
            return apply("for", apply("implies", apply("and", *guard), body), type_)
        case op, _ if op in (*SIGNATURES, *BINDERS, "add", "mul", "and", "or", "call", "draw", "drawn"):
            return apply(op, *args)
    raise Refusal(f"the kernel has no rules for `{written.op}`")


def _of_sort(a: Term, sort: str) -> list[Term]:
    if sort not in (*_SQUARES, "distribution", "stochastic"):
        return []
    rows, columns = sort_of(a).args
    flipped, identity = apply("transpose", a), apply("identity", rows)
    if sort == "orthogonal":
        return [compare(apply("times", *pair), "=", identity) for pair in ((flipped, a), (a, flipped))]
    if sort in _SQUARES:
        return [compare(flipped, "=", a), *[apply(">=", apply("eig", a, rows))] * (sort == "psd")]

    def is_distribution(entry: Term, size: Term) -> list[Term]:
        return [apply("all", apply(">=", entry), ONE, size), compare(apply("sum", entry, ONE, size), "=", ONE)]

    if sort == "distribution":
        return is_distribution(apply("entry", lifted(a, 1), _I, ONE), rows)
    each_row = is_distribution(apply("entry", lifted(a, 2), _OUTER_I, _I), columns)
    return [apply("all", condition, ONE, rows) for condition in each_row]


def membership(value: Term, written_type: Term) -> list[Term]:
    """What a core term must meet, beyond its core type, to be of a written type such as `psd[d]`."""
    if written_type.value != "function":
        return _of_sort(value, written_type.value)
    parameter = meaning(written_type.args[0])
    each = membership(apply("call", lifted(value, 1), index_of(parameter)), written_type.args[1])
    return [apply("for", condition, parameter) for condition in each]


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


def _position(i: Term, *sizes: Term) -> list[Term]:
    return [*wholeness(i), compare(i, ">=", ONE), *(compare(size, ">=", i) for size in sizes)]


def _exist(*sizes: Term) -> list[Term]:
    return [compare(size, ">=", ONE) for size in sizes if size.op != "num"]


def _matrix_domain(op: str, a: Term, *others: Term) -> list[Term]:
    rows, columns = sort_of(a).args
    match op, others:
        case "inverse", []:
            return [compare(apply("det", a), "!=", ZERO)]
        case "pow", [n] if not is_natural(n):
            return [*wholeness(n), apply("or", apply(">=", n), *_matrix_domain("inverse", a))]
        case "sqrtm", []:
            return _of_sort(a, "psd")
        case "eig", [i]:
            return [*_of_sort(a, "symmetric"), *_position(i, rows)]
        case "sv", [i]:
            return _position(i, rows, columns)
        case "entry", _:
            return [part for i, size in zip(others, (rows, columns), strict=False) for part in _position(i, size)]
        case "kl", [b]:
            p, q = (apply("entry", lifted(x, 1), _I, ONE) for x in (a, b))
            covered = apply("all", apply("or", apply(">", q), apply("=", p)), ONE, rows)
            return [*_of_sort(a, "distribution"), *_of_sort(b, "distribution"), covered]
    return []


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
            return _matrix_domain(op, *args) if is_matrix(args[0]) else _power_domain(*args)
        case "factorial" | "binomial":
            return [condition for arg in args for condition in (apply(">=", arg), *wholeness(arg))]
        case "identity" | "vector" | "draws":
            return _exist(args[-1])
        case "uniform":
            return [compare(args[0], "<", args[1])]
        case "draw":
            return _position(args[1], sort_of(args[0]).args[0].args[1])
        case "sum":
            return [*wholeness(args[1]), *wholeness(args[2])]
        case "E":
            return [apply("integrable", *args)]
    return _matrix_domain(op, *args) if op in ("inverse", "sqrtm", "eig", "sv", "entry", "kl") else []


def _inside(term: Term, args: list[Term]) -> list[Term]:
    """The conditions on a binder's body, or on what follows from a condition, wherever that is reached."""
    inner = definedness(term.args[term.op == "implies"])
    if not inner:
        return []
    spend(len(inner))
    conditions = apply("and", *inner)
    if term.op == "implies":
        return [apply("implies", meaning(term).args[0], conditions)]
    if term.op in ("sum", "all", "vector"):
        return [apply("all", conditions, *([ONE, args[1]] if term.op == "vector" else args[1:]))]
    type_ = bound_type(apply(term.op, *args))
    guard = [] if term.op == "E" else membership(index_of(type_), term.args[1])
    return [apply("for", apply("implies", apply("and", *guard), conditions) if guard else conditions, type_)]


@remembered
def definedness(*written: Term) -> tuple[Term, ...]:
    """Core formulas that all hold exactly where the written terms or formulas all have a value. Inner ones first."""
    conditions: list[Term] = []
    for term in (term for term in written if term.op not in ("var", "index")):
        args = [meaning(arg) for arg in term.args]
        if term.op == "implies":
            conditions += _inside(term, args)
        elif term.op in BINDERS:
            conditions += [*definedness(*term.args[1:]), *_domain(term.op, args), *_inside(term, args)]
        elif term.op == "if":  # Only the branch that is taken needs a value.
            branches = [definedness(branch) for branch in term.args[1:]]
            spend(sum(map(len, branches)))
            cases = zip((args[0], apply("not", args[0])), branches, strict=True)
            conditions += definedness(term.args[0])
            conditions += [apply("implies", case, apply("and", *inner)) for case, inner in cases if inner]
        elif term.op == "provided":
            conditions += [*definedness(term.args[0]), *holding(term.args[1:])]
        elif term.op == "type" and meaning(term).value == "matrix":
            conditions += _exist(*args)
        else:
            conditions += [*definedness(*term.args), *_domain(term.op, args)]
    spend(4 * len(written) + len(conditions))
    return tuple(dict.fromkeys(conditions))


def holding(formulas: Iterable[Term]) -> tuple[Term, ...]:
    """Core formulas that say that each written one is defined and true."""
    return tuple(dict.fromkeys(part for formula in formulas for part in (*definedness(formula), meaning(formula))))
