"""A statement twice over: in Coq's notation for a reader, and as data for the checker. Coq confirms that they agree."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from proofs_checks.coq.names import fresh_identifier
from proofs_checks.coq.rows import CONSTRUCTORS, Numbering
from proofs_checks.coq.statements import Statement
from symbolic.claims import links
from symbolic.terms import Term, subterms

# Coq's levels: the lower, the tighter.
_ATOM, _CALL, _POWER, _NEGATION, _PRODUCT, _SUM, _RELATION, _NOT, _AND, _OR, _ANY = range(11)
_FUNCTIONS = {"log": "ln", "abs": "Rabs", "min": "Rmin", "max": "Rmax"}
_RELATIONS = {"<": "Less", "<=": "AtMost", "=": "Equal", "!=": "Unequal", ">=": "AtLeast", ">": "Greater"}
_LARGEST_UNARY_EXPONENT = 1000  # Coq's `^` counts its exponent in ones.


class Form(NamedTuple):
    text: str
    level: int
    data: str

    def within(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"


def _infix(left: Form, sign: str, right: Form, level: int, constructor: str) -> Form:
    levels = {_POWER: (_CALL, _POWER), _PRODUCT: (_PRODUCT, _POWER), _SUM: (_SUM, _PRODUCT), _RELATION: (_SUM, _SUM)}
    on_left, on_right = levels.get(level, (level - 1, level))
    text = f"{left.within(on_left)} {sign} {right.within(on_right)}"
    return Form(text, level, f"({constructor} {left.data} {right.data})")


def _call(name: str, constructor: str, *args: Form) -> Form:
    text = " ".join([name, *(arg.within(_ATOM) for arg in args)])
    return Form(text, _CALL, f"({constructor} {' '.join(arg.data for arg in args)})")


def _joined(op: str, parts: Sequence[Form]) -> Form:
    sign, level, constructor = ("/\\", _AND, "And") if op == "and" else ("\\/", _OR, "Or")
    if not parts:
        return Form("True", _ATOM, "Top") if op == "and" else Form("False", _ATOM, "Bottom")
    result = parts[-1]
    for part in reversed(parts[:-1]):
        result = _infix(part, sign, result, level, constructor)
    return result


def _numeral(value: Fraction) -> Form:
    """Every numeral of the language is a decimal."""
    places = next(places for places in count() if 10**places % value.denominator == 0)
    scaled = int(value * 10**places)
    text = f"{Decimal(f'{Decimal(scaled)}e-{places}'):f}"
    return Form(text, _NEGATION if value < 0 else _ATOM, f"(Num (Qmake ({scaled:#x}) {10**places:#x}))")


class Notation:
    def __init__(self, statement: Statement, numbering: Numbering) -> None:
        self.statement, self.numbering = statement, numbering
        formulas = [part.formula for part in (*statement.hypotheses, *statement.goals)]
        # A definition is deeper than any that it uses.
        self.lets = sorted((term for term in subterms(*formulas) if term.op == "let"), key=lambda term: term.depth)
        self.names: dict[Term, str] = {}
        for term in (*statement.variables, *statement.witness, *self.lets):
            name = term.value.name if term.op == "var" else term.value
            self.names[term] = fresh_identifier(name, self.names.values())

    def text(self) -> str:
        statement = self.statement
        binders = " ".join(f"({self.names[v]} : {'Z' if v.value.sort == 'int' else 'R'})" for v in statement.variables)
        lines = [f"forall {binders},"] if binders else []
        for term, body in [*statement.witness.items(), *((let, let.args[0]) for let in self.lets)]:
            lines.append(f"let {self.names[term]} : R := {self.form(body).text} in")
        ends = [" ->"] * len(statement.hypotheses) + [" /\\"] * (len(statement.goals) - 1) + [""]
        for part, end in zip((*statement.hypotheses, *statement.goals), ends, strict=True):
            note = "(* defined *) " if part.is_definedness else ""
            lines.append(f"{note}{self.form(part.formula).within(_OR if end == ' ->' else _NOT)}{end}")
        return "\n".join(f"  {line}" for line in lines)

    def data(self) -> str:
        statement = self.statement
        witness = [f"({self.numbering[v]}%positive, {self.form(w).data})" for v, w in statement.witness.items()]
        hypotheses = [self.form(part.formula).data for part in statement.hypotheses]
        goal = _joined("and", [self.form(part.formula) for part in statement.goals]).data
        return f"Statement [{'; '.join(witness)}] [{'; '.join(hypotheses)}] {goal}"

    def form(self, term: Term, indices: tuple[str, ...] = ()) -> Form:
        def of(arg: Term) -> Form:
            return self.form(arg, indices)

        match term.op, term.args:
            case "num", _:
                return _numeral(term.value)
            case "var", _:
                return Form(self.names[term], _ATOM, f"(Var {self.numbering[term]})")
            case "let", [body]:
                return Form(self.names[term], _ATOM, self.form(body).data)
            case "index", _:
                return Form(indices[term.value], _ATOM, f"(Index {term.value})")
            case "pi", _:
                return Form("PI", _ATOM, "Pi")
            case "e", _:
                return _call("exp", "Un Exp", _numeral(Fraction(1)))
            case "neg", [a] if a.op == "num":  # Coq reads the sign as part of the numeral.
                return _numeral(-a.value)
            case "neg", [a]:
                return Form(f"- {of(a).within(_POWER)}", _NEGATION, f"(Un Neg {of(a).data})")
            case "add" | "mul" | "div" | "min" | "max" | "binomial", [first, *others]:
                result = of(first)
                for arg in others:
                    if term.op == "add" and arg.op == "neg":
                        result = _infix(result, "-", of(arg.args[0]), _SUM, "Bin Sub")
                    else:
                        result = self._binary(term.op, result, of(arg))
                return result
            case "pow", [a, b] if b.op == "num" and b.value.denominator == 1 and b.value <= _LARGEST_UNARY_EXPONENT:
                base = of(a)
                return Form(f"{base.within(_CALL)} ^ {b.value}", _POWER, f"(Un (Raise {b.value}) {base.data})")
            case "pow", [a, b]:
                return _infix(of(a), "**", of(b), _POWER, "Bin Pow")
            case "sum" | "all", _:
                return self._binder(term, indices)
            case "chain", _:
                return _joined("and", [self._link(link, indices) for link in links(term)])
            case "and" | "or", parts:
                return _joined(term.op, [of(part) for part in parts])
            case "not", [a]:
                return Form(f"~ ({of(a).text})", _NOT, f"(Not {of(a).data})")
            case "whole", [a]:
                return _call("whole", "Whole", of(a))
        return _call(_FUNCTIONS.get(term.op, term.op), f"Un {CONSTRUCTORS[term.op]}", of(term.args[0]))

    @staticmethod
    def _binary(op: str, left: Form, right: Form) -> Form:
        constructor = f"Bin {CONSTRUCTORS[op]}"
        if op in ("add", "mul", "div"):
            sign = {"add": "+", "mul": "*", "div": "/"}[op]
            return _infix(left, sign, right, _SUM if op == "add" else _PRODUCT, constructor)
        return _call(_FUNCTIONS.get(op, op), constructor, left, right)

    def _link(self, link: Term, indices: tuple[str, ...]) -> Form:
        [symbol], first = link.value, link.args[0]
        left, right = (self.form(side, indices) for side in link.args)
        is_integer = first.op == "index" or (first in self.statement.variables and first.value.sort == "int")
        if is_integer and symbol in ("=", "!="):  # An equation takes its type from its left side.
            left = Form(f"IZR {left.text}", _CALL, left.data)
        return _infix(left, symbol.replace("!=", "<>"), right, _RELATION, f"Rel {_RELATIONS[symbol]}")

    def _binder(self, term: Term, indices: tuple[str, ...]) -> Form:
        index = fresh_identifier(term.value or "i", [*self.names.values(), *indices])
        body = self.form(term.args[0], (index, *indices))
        low, high = (self.form(end, indices) for end in term.args[1:])
        if term.op == "sum":
            return _call("sum", "Sum", Form(f"fun {index} => {body.text}", _ANY, body.data), low, high)
        text = f"forall {index} : Z, {low.within(_SUM)} <= {index} <= {high.within(_SUM)} -> {body.text}"
        return Form(text, _ANY, f"(All {body.data} {low.data} {high.data})")
