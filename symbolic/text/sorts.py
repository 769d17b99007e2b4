"""Sorts and sizes: what each operation takes, and what it gives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from symbolic.terms import Term, number, rewrite, type_of

# No sizes for a scalar; else rows and columns. A vector is a column.
# What is no number or matrix has one entry, its type: a formula, a law, an outcome or a function.
Shape: TypeAlias = tuple[Term, ...]
SCALAR: Shape = ()
FORMULA: Shape = (Term("type", (), "bool"),)
LAW: Shape = (Term("type", (), "law"),)
_ONE = number(1)

SIZE_COUNTS = {
    "real": 0,
    "int": 0,
    "vector": 1,
    "distribution": 1,
    "symmetric": 1,
    "psd": 1,
    "orthogonal": 1,
    "matrix": 2,
    "stochastic": 2,
    "bool": 0,
    "law": 0,
}
SPECIAL_SORTS = ("distribution", "symmetric", "psd", "orthogonal", "stochastic")

# What each function takes. `min` and `max` take any number more.
FUNCTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("sqrt", "exp", "log", "log2", "abs", "floor", "ceil", "factorial"), ("scalar",)),
    **dict.fromkeys(("sin", "cos", "tan", "sinh", "cosh", "tanh", "identity"), ("scalar",)),
    **dict.fromkeys(("min", "max", "binomial", "uniform"), ("scalar", "scalar")),
    **dict.fromkeys(("norm", "l1", "linf"), ("vector",)),
    **dict.fromkeys(("outer", "kl"), ("vector", "vector")),
    **dict.fromkeys(("transpose", "fro", "op"), ("matrix",)),
    **dict.fromkeys(("inverse", "sqrtm", "trace", "det"), ("square matrix",)),
    "inner": ("matrix", "matrix"),
    "eig": ("square matrix", "scalar"),
    "sv": ("matrix", "scalar"),
}


class SortError(Exception):
    """An operation got arguments that it does not take. `place` is the first argument at fault."""

    def __init__(self, message: str, place: int = 0) -> None:
        super().__init__(message)
        self.place = place


def describe(shape: Shape) -> str:
    if shape == SCALAR:
        return "a scalar"
    if len(shape) == 1:
        words = {"bool": "a formula", "law": "a law", "function": "a function"}
        return words.get(shape[0].value) or f"an outcome of {_law_name(shape[0].args[0])}"
    rows, columns = shape
    return f"a vector[{rows!r}]" if columns is _ONE else f"a matrix[{rows!r}, {columns!r}]"


def _law_name(law: Term) -> str:
    if law.op == "draws":
        return f"{_law_name(law.args[0])}^{law.args[1]!r}"
    return repr(law) if law.depth <= 2 else "uniform(...)"


def unfolded(root: Term) -> Term:
    """With its `let`s written out. Laws agree only if these are identical."""
    return rewrite(
        root, lambda term, _: unfolded(term.args[0]) if term.op == "let" else term if term.op == "var" else None
    )


def declared_sort(term: Term) -> str | None:
    """The sort of a variable, or of a function's value, that the term just names."""
    calls = 0
    while term.op in ("let", "provided", "call"):
        term, calls = term.args[0], calls + (term.op == "call")
    if term.op != "var":
        return str(term.args[0].value) if term.op == "index" and term.args else None
    type_ = type_of(term)
    for _ in range(calls):
        type_ = type_.args[1]
    return str(type_.value)


def size_of(term: Term) -> Term:
    """The number or the variable that a size stands for. Sizes agree only if these are identical."""
    while term.op == "let":
        term = term.args[0]
    is_count = term.op == "num" and term.value.denominator == 1 and term.value >= 1
    if not is_count and not (term.op == "var" and term.value.sort == "int"):
        raise SortError("expected a size: a whole number from 1, or an `int` variable")
    return term


def shape_of_type(type_: Term) -> Shape:
    if type_.value in ("bool", "law", "outcome", "function"):
        return (unfolded(type_),)
    sizes = tuple(map(size_of, type_.args))
    if len(sizes) != 1:
        return sizes
    return (sizes[0], _ONE) if type_.value in ("vector", "distribution") else sizes * 2


def shape_of(term: Term, shapes: Sequence[Shape]) -> Shape:
    """The shape of a term whose arguments have the given shapes. Arithmetic is given only numbers and matrices."""
    match term.op:
        case "var" | "type":
            return shape_of_type(type_of(term) if term.op == "var" else term)
        case "call":
            return shape_of_type(shapes[0][0].args[1])
        case "and" | "or" | "not" | "implies" | "for" | "all" | "is":
            return FORMULA
        case "matrix" | "vector" | "entry":
            return _array_shape(term, shapes)
        case "if":
            _require("scalar", shapes, 1, "as a value of `if`")
            _require("scalar", shapes, 2, "as a value of `if`")
            return SCALAR
        case "draws":
            size_of(term.args[1])
            return LAW
        case "draw":
            _require("scalar", shapes, 1, "as an index")
            return (Term("type", shapes[0][0].args[0].args[:1], "outcome"),)
        case "drawn":
            law = shapes[0][0].args[0]
            return (law.args[1], _ONE) if law.op == "draws" else SCALAR
    if term.op in FUNCTIONS:
        return _function_shape(term, shapes)
    if term.op == "mul":
        return _product_shape(shapes)
    if term.op == "add":
        _require_same(shapes, "both sides of `+` or `-`")
    elif term.op == "div":
        _require("scalar", shapes, 1, "as the divisor")
    elif term.op == "sum":
        for place in (1, 2):
            _require("scalar", shapes, place, "as an end of the sum")
    elif term.op == "pow":
        _require("scalar", shapes, 1, "as the exponent")
        if shapes[0] != SCALAR:
            _require("square matrix", shapes, 0, "as the base of a power")
            if not is_whole(term.args[1]):
                raise SortError("expected a whole exponent for a matrix; `sqrtm` takes a root", 1)
    elif term.op == "chain":
        _require_same(shapes, "both sides of a relation")
        if shapes[0] != SCALAR and not set(term.value) <= {"=", "!="}:
            raise SortError(f"expected a scalar in an inequality, but found {describe(shapes[0])}")
        return FORMULA
    return shapes[0] if shapes else SCALAR


def _array_shape(term: Term, shapes: Sequence[Shape]) -> Shape:
    if term.op != "entry":
        for place in range(len(shapes)):
            _require("scalar", shapes, place, "as an entry")
        return tuple(map(number, term.value)) if term.op == "matrix" else (size_of(term.args[1]), _ONE)
    if len(shapes) > 3:
        raise SortError("expected one or two indices", 3)
    _require(*(("vector", shapes, 0, "before `[i]`") if len(shapes) == 2 else ("matrix", shapes, 0, "before `[i, j]`")))
    for place in range(1, len(shapes)):
        _require("scalar", shapes, place, "as an index")
    return SCALAR


def _function_shape(term: Term, shapes: Sequence[Shape]) -> Shape:
    name, kinds = term.op, FUNCTIONS[term.op]
    takes_more = name in ("min", "max")
    if len(shapes) < len(kinds) or (len(shapes) > len(kinds) and not takes_more):
        count = f"{len(kinds)}{' or more' * takes_more} argument{'s' * (len(kinds) > 1)}"
        advice = "; for another base write `log(x)/log(b)`" if name == "log" else ""
        raise SortError(f"expected {count} for `{name}`, but found {len(shapes)}{advice}")
    for place in range(len(shapes)):
        _require(kinds[min(place, len(kinds) - 1)], shapes, place, f"in `{name}`")
    if name in ("inner", "kl"):
        _require_same(shapes, f"both arguments of `{name}`")
    if name == "identity":
        return (size_of(term.args[0]),) * 2
    if name == "uniform":
        return LAW
    if name == "outer":
        return (shapes[0][0], shapes[1][0])
    if name == "transpose":
        return shapes[0][::-1]
    return shapes[0] if name in ("inverse", "sqrtm") else SCALAR


def _product_shape(shapes: Sequence[Shape]) -> Shape:
    product = SCALAR
    for place, factor in enumerate(shapes):
        if product and factor and product[1] is not factor[0]:
            raise SortError(f"expected sizes that agree, but found {describe(product)} times {describe(factor)}", place)
        product = (product[0], factor[1]) if product and factor else product or factor
    return product


def _require(kind: str, shapes: Sequence[Shape], place: int, where: str) -> None:
    shape = shapes[place]
    if shape == SCALAR:
        fits = kind == "scalar"
    else:
        fits = {"scalar": False, "matrix": True, "vector": shape[1] is _ONE, "square matrix": shape[0] is shape[1]}[
            kind
        ]
    if not fits:
        raise SortError(f"expected a {kind} {where}, but found {describe(shape)}", place)


def _require_same(shapes: Sequence[Shape], what: str) -> None:
    for place, shape in enumerate(shapes):
        if shape != shapes[0]:
            raise SortError(f"expected {what} to agree, but found {describe(shapes[0])} and {describe(shape)}", place)


def is_whole(term: Term) -> bool:
    """Whether it is evidently an integer."""
    if term.op == "num":
        return bool(term.value.denominator == 1)
    if term.op in ("var", "call", "provided"):
        return declared_sort(term) == "int"
    if term.op == "pow":
        return (
            is_whole(term.args[0]) and term.args[1].op == "num" and is_whole(term.args[1]) and term.args[1].value >= 0
        )
    if term.op in ("let", "add", "mul", "neg", "abs", "min", "max"):
        return all(map(is_whole, term.args))
    return term.op in ("floor", "ceil", "factorial", "binomial") or (term.op == "index" and not term.args)
