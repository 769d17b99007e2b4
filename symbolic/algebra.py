"""Terms to SymPy expressions, and SymPy relations to claims.

SymPy never gets text to parse and never decides a relation: it errs on close comparisons, and hangs on huge powers.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

import sympy

from symbolic.claims import Claim, Position, Statement, Variable, links
from symbolic.errors import InputError, LimitError
from symbolic.terms import SCALAR_SORTS, Term, apply, bind, number, relation, variable
from symbolic.text import claim_to_text, read
from symbolic.text.limits import MAX_DEPTH

MOST_DIGITS = 100_000  # Of a constant that SymPy might write out.
_SOURCE = "<sympy>"

_FUNCTIONS = {
    **{name: getattr(sympy, name) for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{"abs": sympy.Abs, "floor": sympy.floor, "ceil": sympy.ceiling, "min": sympy.Min, "max": sympy.Max},
    **{"factorial": sympy.factorial, "binomial": sympy.binomial},
}
_RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, "=": sympy.Eq, "!=": sympy.Ne, ">=": sympy.Ge, ">": sympy.Gt}
_OPPOSITES = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
_SIGNS = ("positive", "nonnegative", "negative", "nonpositive")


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
                self.known[declared.term, ()] = _symbol(declared.term, **self.signs(declared))

    def signs(self, declared: Variable) -> dict[str, bool]:
        facts = {}
        for end, is_open, direction in ((declared.low, declared.low_open, 1), (declared.high, declared.high_open, -1)):
            strict, weak = _SIGNS[:2] if direction > 0 else _SIGNS[2:]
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
            case "sum":
                return self.sum(term, indices)
            case "chain" if len(term.value) > 1:
                return sympy.And(*(self.expression(link, indices) for link in links(term)), evaluate=False)
        args = [self.expression(arg, indices) for arg in term.args]
        match term.op:
            case "var" if args:
                is_column = term.value.sort in ("vector", "distribution")
                return sympy.MatrixSymbol(term.value.name, args[0], 1 if is_column else args[-1])
            case "var":
                return _symbol(term)
            case "let":
                return args[0]
            case "chain":
                return _RELATIONS[term.value[0]](*args, evaluate=False)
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
            case "pow":
                _require_modest_power(*args)
                return args[0] ** args[1]
            case "sqrt":
                return sympy.sqrt(args[0])
            case "log2":
                return sympy.log(args[0]) / sympy.log(2)
        return _function(term.op, args) if term.op in _FUNCTIONS else _matrix_function(term.op, args)

    def sum(self, term: Term, indices: tuple[Any, ...]) -> Any:
        low, high = (self.expression(end, indices) for end in term.args[1:])
        taken = self.names | {v.value.name for v in term.variables} | {index.name for index in indices}
        name = term.value or "i"
        while name in taken:
            name += "_"
        index = sympy.Symbol(name, integer=True)
        body = self.expression(term.args[0], (index, *indices))
        if body.is_Matrix:
            raise InputError("SymPy has no sum of matrices over an index")
        if not (high - low + 1).is_nonnegative:  # To SymPy a sum that runs backwards is negative, not empty.
            high = sympy.Max(high, low - 1)
        return sympy.Sum(body, (index, low, high))


def _symbol(term: Term, **signs: bool) -> Any:
    return sympy.Symbol(term.value.name, **{"integer" if term.value.sort == "int" else "real": True}, **signs)


def _require_digits(digits: Any) -> None:
    if digits.is_comparable and digits > MOST_DIGITS:
        raise LimitError(f"a constant has more than {MOST_DIGITS:,} digits, which is too many to give to SymPy")


def _require_modest_power(base: Any, exponent: Any) -> None:
    """SymPy multiplies out the constant factors of a base, and takes the constant summands out of an exponent."""
    if base.is_Matrix:
        return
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
    return _FUNCTIONS[name](*args, evaluate=not compares or all(arg.is_Rational for arg in args))


def _matrix_function(name: str, args: list[Any]) -> Any:
    x, y, row = args[0], args[-1], sympy.Dummy("i", integer=True)
    match name:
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
    raise InputError(f"SymPy has no expression for `{name}` of a symbolic matrix")


def claim_from_sympy(relation: Any, assume: Iterable[Any] = ()) -> Claim:
    """The claim that the relation holds wherever its symbols' assumptions and `assume` do. Symbols are real."""
    reader, position = _Import(), Position(_SOURCE, 1)
    goal = reader.formula(relation, 0)
    # An assumption that SymPy already knows from the symbols has become True, and says nothing more.
    given = [reader.formula(part, 0) for part in assume if part is not True and part is not sympy.true]
    variables, implied = [], []
    for symbol in sorted(reader.symbols.values(), key=lambda symbol: symbol.name):
        declared, facts = _declaration(symbol, position)
        variables.append(declared)
        implied += facts
    assumptions = tuple(Statement(formula, position) for formula in (*implied, *given))
    built = Claim("claim", "", tuple(variables), assumptions, (Statement(goal, position),), position)
    # Reading it back holds it to the language's limits, and makes it the claim that a certificate will carry.
    return read(claim_to_text(built), _SOURCE).claims[0]


def _variable(symbol: Any) -> Term:
    return variable(symbol.name, "int" if symbol.is_integer else "real")


def _declaration(symbol: Any, position: Position) -> tuple[Variable, list[Term]]:
    term, zero, two = _variable(symbol), number(0), number(2)
    known = {name: True for name in ("integer", "even", "odd", "nonzero", *_SIGNS) if getattr(symbol, f"is_{name}")}
    if symbol.is_zero is False:
        known["nonzero"] = True
    understood = sympy.Symbol("x", real=True, **known).assumptions0
    lost = sorted(name for name, value in symbol.assumptions0.items() if understood.get(name) != value)
    if lost:
        raise InputError(
            f"expected a real or integer symbol with at most a sign or a parity, but `{symbol}` also says "
            f"whether it is {', '.join(lost)}"
        )
    facts = []
    if "nonzero" in known and not (symbol.is_positive or symbol.is_negative):
        facts.append(relation(term, "!=", zero))
    if symbol.is_even or symbol.is_odd:
        even = apply("mul", two, apply("floor", apply("div", term, two)))
        facts.append(relation(term, "=", even if symbol.is_even else apply("add", even, number(1))))
    low, high = (zero if sign else None for sign in (symbol.is_nonnegative, symbol.is_nonpositive))
    return Variable(term, position, low, high, bool(symbol.is_positive), bool(symbol.is_negative)), facts


def _negation(formula: Term) -> Term:
    if formula.op == "chain":
        return relation(formula.args[0], _OPPOSITES[formula.value[0]], formula.args[1])
    return apply("or" if formula.op == "and" else "and", *map(_negation, formula.args))


def _product(factors: list[Term]) -> Term:
    return apply("mul", *factors) if len(factors) > 1 else factors[0] if factors else number(1)


class _Import:
    def __init__(self) -> None:
        self.symbols: dict[str, Any] = {}
        self.indices: dict[Any, Term] = {}

    def formula(self, given: Any, depth: int) -> Term:
        _require_shallow(depth)
        if isinstance(given, bool | sympy.logic.boolalg.BooleanAtom):
            raise InputError(
                f"expected a relation, but found {given}: SymPy or Python has already decided it, and may be wrong. "
                "Build it with `sympy.Le(left, right, evaluate=False)`, or `sympy.Eq` in place of `==`"
            )
        for sign, kind in _RELATIONS.items():
            if isinstance(given, kind):
                return relation(self.term(given.lhs, depth + 1), sign, self.term(given.rhs, depth + 1))
        if not isinstance(given, sympy.And | sympy.Or | sympy.Not | sympy.Implies):
            raise InputError(f"expected a SymPy relation, but found a value of type {type(given).__name__}")
        parts = [self.formula(part, depth + 1) for part in given.args]
        if isinstance(given, sympy.Not):
            return _negation(parts[0])
        if isinstance(given, sympy.Implies):
            return apply("or", _negation(parts[0]), parts[1])
        return apply("and" if isinstance(given, sympy.And) else "or", *parts)

    def term(self, given: Any, depth: int) -> Term:
        _require_shallow(depth)
        if given in self.indices:
            return self.indices[given]
        if isinstance(given, sympy.Symbol):
            if self.symbols.setdefault(given.name, given) != given:
                raise InputError(f"expected one symbol for each name, but two different ones are called `{given.name}`")
            return _variable(given)
        if given is sympy.E or given is sympy.pi:
            return apply("e" if given is sympy.E else "pi")
        if isinstance(given, sympy.Float):
            return _exact_float(given)
        if isinstance(given, sympy.Integer):
            return number(int(given))
        if isinstance(given, sympy.Sum):
            return self.sum(given.function, given.limits, depth + 1)
        if isinstance(given, sympy.UnevaluatedExpr):
            return self.term(given.args[0], depth + 1)
        if not getattr(given, "is_Matrix", False):
            if isinstance(given, sympy.Mul | sympy.Rational | sympy.Pow):
                return self.quotient(given, depth + 1)
            if isinstance(given, sympy.Add):
                parts = sorted(given.args, key=lambda part: (bool(part.as_coeff_Mul()[0] < 0), part.is_number))
                return apply("add", *(self.term(part, depth + 1) for part in parts))
        for name, kind in _FUNCTIONS.items():
            if isinstance(given, kind):
                args = [self.term(arg, depth + 1) for arg in given.args]
                return (
                    apply("div", *(apply("log", arg) for arg in args))
                    if name == "log" and args[1:]
                    else apply(name, *args)
                )
        raise InputError(
            f"expected a real scalar expression that the claim language has, but found {type(given).__name__}"
        )

    def quotient(self, given: Any, depth: int) -> Term:
        above, below, negative = [], [], False
        for factor in sympy.Mul.make_args(given):
            if isinstance(factor, sympy.Rational):
                negative ^= factor.p < 0
                above += [number(abs(factor.p))] if abs(factor.p) != 1 else []
                below += [number(factor.q)] if factor.q != 1 else []
            elif not isinstance(factor, sympy.Pow):
                above.append(self.term(factor, depth))
            elif factor.exp.is_Rational and factor.exp < 0:
                below.append(self.power(factor.base, -factor.exp, depth))
            else:
                above.append(self.power(factor.base, factor.exp, depth))
        result = apply("div", _product(above), _product(below)) if below else _product(above)
        return apply("neg", result) if negative else result

    def power(self, base: Any, exponent: Any, depth: int) -> Term:
        raised = self.term(base, depth)
        if exponent is sympy.S.Half:
            return apply("sqrt", raised)
        return raised if exponent is sympy.S.One else apply("pow", raised, self.term(exponent, depth))

    def sum(self, summand: Any, limits: Sequence[Any], depth: int) -> Term:
        if not limits:
            return self.term(summand, depth)
        index, low, high = limits[-1]
        first, last = self.term(low, depth), self.term(high, depth)
        outer, placeholder = self.indices, variable(f"#{depth}", "int")
        self.indices = {**outer, index: placeholder}
        body = bind(self.sum(summand, limits[:-1], depth + 1), placeholder)
        self.indices = outer
        forwards = Term("sum", (body, first, last), index.name)
        if (high - low + 1).is_nonnegative:
            return forwards
        # SymPy's sum that runs backwards is minus the sum of what lies between its ends.
        ends = (self.term(high + 1, depth), self.term(low - 1, depth))
        return apply("add", forwards, apply("neg", Term("sum", (body, *ends), index.name)))


def _require_shallow(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"the expression is nested more than {MAX_DEPTH} deep")


def _exact_float(given: Any) -> Term:
    """Only a float such as 0.25, which is the decimal that it prints as, says for sure what was meant."""
    nearest = float(given)
    if not math.isfinite(nearest) or Fraction(repr(nearest)) != Fraction(nearest) or sympy.Float(nearest) - given != 0:
        raise InputError(f"expected an exact number, but found the float {given}; write it with `sympy.Rational`")
    return number(Fraction(nearest))
