"""Terms as SymPy expressions. What SymPy has no notion of is an undefined function or predicate."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.claims import Variable, links
from symbolic.errors import InputError, LimitError
from symbolic.terms import BINDERS, SCALAR_SORTS, Term, type_of
from symbolic.text.forms import called
from symbolic.text.names import written_name
from symbolic.text.sorts import SIZE_COUNTS, SPECIAL_SORTS

MOST_DIGITS = 100_000  # Of a constant that SymPy might write out.
_MOST_ENTRIES = 16  # Of a matrix that is given by a formula and is written out.

FUNCTIONS = {
    **{name: getattr(sympy, name) for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{"abs": sympy.Abs, "floor": sympy.floor, "ceil": sympy.ceiling, "min": sympy.Min, "max": sympy.Max},
    **{"factorial": sympy.factorial, "binomial": sympy.binomial},
}
RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, "=": sympy.Eq, "!=": sympy.Ne, ">=": sympy.Ge, ">": sympy.Gt}
SIGNS = ("positive", "nonnegative", "negative", "nonpositive")


def to_sympy(term: Term, variables: Sequence[Variable] = ()) -> Any:
    """A term or formula, with `let`s written out, and symbols that know their sort and the sign of their range.

    SymPy cancels as it builds, so the result may have a value where the term has none, as `x/x` does at 0.
    """
    result = _Export(variables).expression(term, ())
    if result.has(sympy.nan, sympy.zoo, sympy.I, sympy.oo, -sympy.oo):
        raise InputError("expected a term with a real value, but a part of this one is undefined")
    return result


class _Export:
    def __init__(self, variables: Sequence[Variable]) -> None:
        self.known: dict[tuple[Term, tuple[Any, ...]], Any] = {}
        self.names = {declared.name for declared in variables}
        for declared in variables:
            if declared.sort in SCALAR_SORTS:
                self.known[declared.term, ()] = self.symbol(
                    declared.name, type_of(declared.term), **self.signs(declared)
                )

    def signs(self, declared: Variable) -> dict[str, bool]:
        facts = {}
        for end, is_open, direction in ((declared.low, declared.low_open, 1), (declared.high, declared.high_open, -1)):
            strict, weak = SIGNS[:2] if direction > 0 else SIGNS[2:]
            try:
                bound = None if end is None else direction * self.expression(end, ())
            except LimitError:
                bound = None
            # SymPy finds the sign of a sum of irrationals in floating point, and gets close ones wrong.
            if bound is None or any(part.is_number for part in bound.atoms(sympy.Add)) or not bound.is_nonnegative:
                continue
            facts[strict if is_open or bound.is_positive else weak] = True
        return facts if len(facts) == 1 else {}  # Both ends give a sign only if the range is empty or the point 0.

    def expression(self, term: Term, indices: tuple[Any, ...]) -> Any:
        key = (term, indices[: term.loose])
        if key not in self.known:
            self.known[key] = self.build(term, indices)
        return self.known[key]

    def build(self, term: Term, indices: tuple[Any, ...]) -> Any:
        match term.op:
            case "num":
                return sympy.Rational(term.value.numerator, term.value.denominator)
            case "index":
                return indices[term.value]
            case "e" | "pi":
                return sympy.E if term.op == "e" else sympy.pi
            case "var":
                return self.symbol(written_name(term), type_of(term))
            case "let" | "provided":
                return self.expression(term.args[0], indices)
            case "call":
                return self.call(term, indices)
            case op if op in BINDERS:
                return self.binder(term, indices)
            case "chain" if len(term.value) > 1:
                return sympy.And(*(self.expression(link, indices) for link in links(term)), evaluate=False)
        args = [self.expression(arg, indices) for arg in term.args]
        match term.op:
            case "not" | "implies":
                return (sympy.Not if term.op == "not" else sympy.Implies)(*args, evaluate=False)
            case "if":
                return sympy.Piecewise((args[1], args[0]), (args[2], True), evaluate=False)
            case "is":
                return _holds(term.value, *args)
            case "matrix":
                return sympy.ImmutableMatrix(*term.value, args)
            case "uniform" | "draws" | "draw":
                return (sympy.Function("draw", real=True) if term.op == "draw" else sympy.Function(term.op))(*args)
            case "drawn":
                law = _law(term.args[0])
                if law.op == "uniform":
                    return args[0]
                draw = sympy.Function("draw", real=True)
                return _by_entries(self.expression(law.args[1], ()), 1, lambda i, _: draw(args[0], i + 1))
            case "chain":
                return RELATIONS[term.value[0]](*args, evaluate=False)
            case "and" | "or":
                return (sympy.And if term.op == "and" else sympy.Or)(*args, evaluate=False)
            case "add" | "mul" if any(arg.is_Matrix for arg in args):
                return reduce(add if term.op == "add" else mul, args)
            case "add" | "mul":
                return (sympy.Add if term.op == "add" else sympy.Mul)(*args)
            case "neg":
                return -args[0]
            case "div":
                return args[0] / args[1]
            case "pow" if args[0].is_Matrix:
                return sympy.MatPow(*args)
            case "pow":
                _require_modest_power(*args)
                return args[0] ** args[1]
            case "sqrt":
                return sympy.sqrt(args[0])
            case "log2":
                return sympy.log(args[0]) / sympy.log(2)
        return _function(term.op, args) if term.op in FUNCTIONS else _matrix_function(term.op, args)

    def symbol(self, name: str, type_: Term, **signs: bool) -> Any:
        if type_.value == "function":
            return sympy.Function(name)
        if type_.value in ("bool", "law"):
            return sympy.Symbol(name)
        if SIZE_COUNTS.get(type_.value):
            return sympy.MatrixSymbol(name, *self.sizes(type_))
        return sympy.Symbol(name, **{"integer" if type_.value == "int" else "real": True}, **signs)

    def sizes(self, type_: Term) -> tuple[Any, Any]:
        sizes = [self.expression(size, ()) for size in type_.args]
        return sizes[0], 1 if type_.value in ("vector", "distribution") else sizes[-1]

    def call(self, term: Term, indices: tuple[Any, ...]) -> Any:
        """A function that gives matrices becomes one that gives their entries, counted from 1."""
        function, values = called(term)
        name, type_, args = function.value.name, type_of(function), [self.expression(v, indices) for v in values]
        for _ in args:
            type_ = type_.args[1]
        if type_.value == "bool":
            return _holds(name, *args)
        undefined = sympy.Function(name, **{"integer" if type_.value == "int" else "real": True})
        if not SIZE_COUNTS.get(type_.value):
            return undefined(*args)
        count = 1 if type_.value in ("vector", "distribution") else 2
        return _by_entries(*self.sizes(type_), lambda i, j: undefined(*args, *(i + 1, j + 1)[:count]))

    def binder(self, term: Term, indices: tuple[Any, ...]) -> Any:
        taken = self.names | {v.value.name for v in term.variables} | {index.name for index in indices}
        name = term.value or "i"
        while name in taken:
            name += "_"
        is_typed = term.op in ("for", "lambda")
        type_ = term.args[1] if is_typed else Term("type", (), "real" if term.op == "E" else "int")
        if type_.value == "function":
            raise InputError(f"expected no `for` or `obtain` over a function, such as `{term.value}`: SymPy binds none")
        index = self.symbol(name, type_)
        body = self.expression(term.args[0], (index, *indices))
        rest = [] if is_typed else [self.expression(arg, indices) for arg in term.args[1:]]
        match term.op:
            case "sum":
                low, high = rest
                if not (high - low + 1).is_nonnegative:  # To SymPy a sum that runs backwards is negative, not empty.
                    high = sympy.Max(high, low - 1)
                return _entrywise(body, lambda entry: sympy.Sum(entry, (index, low, high)))
            case "vector":
                return _by_entries(rest[0], 1, lambda i, _: sympy.Lambda(index, body)(i + 1))
            case "E" if term.args[1].op == "uniform":
                low, high = rest[0].args
                return _entrywise(body, lambda entry: sympy.Integral(entry, (index, low, high)) / (high - low))
            case "E":
                return _entrywise(body, lambda entry: sympy.Function("E", real=True)(sympy.Lambda(index, entry), *rest))
            case "lambda":
                return sympy.Lambda(index, body)
            case "all":
                ends = (sympy.Le(rest[0], index, evaluate=False), sympy.Le(index, rest[1], evaluate=False))
                body = sympy.Implies(sympy.And(*ends, evaluate=False), body, evaluate=False)
            case "for" if type_.value in (*SPECIAL_SORTS, "outcome"):
                law = [self.expression(type_.args[0], ())] if type_.value == "outcome" else []
                body = sympy.Implies(_holds(type_.value, index, *law), body, evaluate=False)
        return _holds("forall", sympy.Lambda(index, body))


def _holds(name: str, *args: Any) -> Any:
    return sympy.AppliedPredicate(sympy.Predicate(name), *args)


def _law(outcome: Term) -> Term:
    if outcome.op == "draw":
        return _law(outcome.args[0]).args[0]
    function, values = called(outcome.args[0] if outcome.op == "provided" else outcome)
    type_ = function.args[0] if function.op == "index" else type_of(function)
    for _ in values:
        type_ = type_.args[1]
    return type_.args[0]


def _by_entries(rows: Any, columns: Any, entry: Callable[[Any, Any], Any]) -> Any:
    if sympy.sympify(rows * columns).is_Integer and rows * columns <= _MOST_ENTRIES:
        return sympy.ImmutableMatrix(rows, columns, entry)
    place = sympy.Dummy("i", integer=True), sympy.Dummy("j", integer=True)
    return sympy.FunctionMatrix(rows, columns, sympy.Lambda(place, entry(*place)))


def _entrywise(body: Any, operation: Callable[[Any], Any]) -> Any:
    return _by_entries(body.rows, body.cols, lambda i, j: operation(body[i, j])) if body.is_Matrix else operation(body)


def _entry(matrix: Any, row: Any, column: Any = sympy.S.One) -> Any:
    for index, size in zip((row, column), matrix.shape, strict=True):
        if index.is_integer is False or index.is_nonpositive or sympy.sympify(index - size).is_positive:
            raise InputError(f"expected a whole index from 1 to {size}, but found {index}")
    if all(index.is_Integer or not index.is_number for index in (row, column)):
        return matrix[row - 1, column - 1]
    return MatrixElement(matrix, row - 1, column - 1)


def _require_digits(digits: Any) -> None:
    if digits.is_comparable and digits > MOST_DIGITS:
        raise LimitError(f"a constant has more than {MOST_DIGITS:,} digits, which is too many to give to SymPy")


def _require_modest_power(base: Any, exponent: Any) -> None:
    """SymPy multiplies out the constant factors of a base, and takes the constant summands out of an exponent."""
    constant = sympy.Add(*(abs(part.evalf(5)) for part in sympy.Add.make_args(exponent) if part.is_number))
    for factor in sympy.Mul.make_args(base):
        if factor.is_Rational and factor:
            _require_digits(constant * math.log10(max(abs(factor.p), factor.q)))
        elif factor.is_number and factor:
            _require_digits(constant * (1 + abs(sympy.log(abs(factor.evalf(5)), 10).evalf(5))))


def _function(name: str, args: list[Any]) -> Any:
    if name in ("exp", "sinh", "cosh"):
        _require_modest_power(sympy.Integer(3), args[0])
    if name in ("factorial", "binomial") and args[-1].is_number:
        _require_digits(args[-1].evalf(5) * 5)
    # These compare numbers, which SymPy can be trusted to do only for rationals.
    compares = name in ("abs", "floor", "ceil", "min", "max")
    return FUNCTIONS[name](*args, evaluate=not compares or all(arg.is_Rational for arg in args))


def _matrix_function(name: str, args: list[Any]) -> Any:
    x, y, row = args[0], args[-1], sympy.Dummy("i", integer=True)
    match name:
        case "entry":
            return _entry(*args)
        case "identity":
            return sympy.Identity(x)
        case "transpose":
            return x.T
        case "inverse":
            return sympy.Inverse(x)
        case "sqrtm":
            return sympy.MatPow(x, sympy.S.Half)
        case "outer":
            return x * y.T
        case "trace" | "det":
            return (sympy.Trace if name == "trace" else sympy.Determinant)(x)
        case "inner":
            return sympy.Trace(x.T * y)
        case "norm" | "fro":
            return sympy.sqrt(sympy.Trace(x.T * x))
        case "l1":
            return sympy.Sum(sympy.Abs(x[row, 0]), (row, 0, x.rows - 1))
        case "kl":
            p, q = x[row, 0], y[row, 0]
            return sympy.Sum(sympy.Piecewise((0, sympy.Eq(p, 0)), (p * sympy.log(p / q), True)), (row, 0, x.rows - 1))
    return sympy.Function(name, real=True)(*args)
