"""SymPy relations as claims."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import sympy

from symbolic.algebra.expressions import FUNCTIONS, RELATIONS, SIGNS
from symbolic.claims import Claim, Position, Statement, Variable
from symbolic.errors import InputError, LimitError
from symbolic.terms import Term, apply, bind, number, relation, variable
from symbolic.text import claim_to_text, read
from symbolic.text.forms import negation
from symbolic.text.limits import MAX_DEPTH

_SOURCE = "<sympy>"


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
    known = {name: True for name in ("integer", "even", "odd", "nonzero", *SIGNS) if getattr(symbol, f"is_{name}")}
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
        for sign, kind in RELATIONS.items():
            if isinstance(given, kind):
                return relation(self.term(given.lhs, depth + 1), sign, self.term(given.rhs, depth + 1))
        if not isinstance(given, sympy.And | sympy.Or | sympy.Not | sympy.Implies):
            raise InputError(f"expected a SymPy relation, but found a value of type {type(given).__name__}")
        parts = [self.formula(part, depth + 1) for part in given.args]
        if isinstance(given, sympy.Not):
            return negation(parts[0])
        if isinstance(given, sympy.Implies):
            return apply("or", negation(parts[0]), parts[1])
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
        for name, kind in FUNCTIONS.items():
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
