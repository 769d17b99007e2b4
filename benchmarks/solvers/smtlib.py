"""A scalar claim's negation in SMT-LIB.

The peers are spared definedness. A root is a variable with its equation. cvc5 has `exp`, `sin` and `cos`, and gets
`log` as the inverse of `exp`. z3 decides none of them, so it gets a variable for each with its tangent bounds.
"""

from collections.abc import Callable
from fractions import Fraction

from numeric.solving import inlined
from symbolic.claims import Claim, links
from symbolic.terms import Term, apply, number

HIGHEST_POWER = 64
OPERATORS = {"add": "+", "mul": "*", "div": "/", "neg": "-"}


class Inexpressible(Exception):
    """The solver has no such function."""


def numeral(value: Fraction) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size


class Script:
    """`names` has the solver's name for each variable of the claim."""

    def __init__(self, claim: Claim, *, is_transcendental: bool) -> None:
        self.is_transcendental = is_transcendental
        self.names = {declared.term: f"x{place}" for place, declared in enumerate(claim.variables)}
        self.lines = [f"(declare-const {name} {x.value.sort.title()})" for x, name in self.names.items()]
        self.known: dict[Term, str] = {}
        negation = f"(not (and true {' '.join(map(self.formula, claim.conclusions))}))"
        self.lines += [f"(assert {formula})" for formula in (*map(self.formula, claim.hypotheses), negation)]

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def formula(self, formula: Term) -> str:
        if formula.op != "chain":
            return f"({formula.op} {' '.join(map(self.formula, formula.args))})"
        relations = [
            f"({link.value[0].replace('!=', 'distinct')} {' '.join(self.term(inlined(side)) for side in link.args)})"
            for link in links(formula)
        ]
        return f"(and true {' '.join(relations)})"

    def term(self, term: Term) -> str:
        if term not in self.known:
            self.known[term] = self._written(term)
        return self.known[term]

    def _named(self, fact: Callable[[str], str]) -> str:
        name = f"y{len(self.lines)}"
        self.lines.append(f"(declare-const {name} Real)(assert {fact(name)})")
        return name

    def _written(self, term: Term) -> str:
        if term.op in ("sum", "factorial", "binomial"):
            raise Inexpressible
        args = [self.term(arg) for arg in term.args]
        a = args[0] if args else ""
        match term.op:
            case "num":
                return numeral(term.value)
            case "var":
                return f"(to_real {self.names[term]})" if term.value.sort == "int" else self.names[term]
            case "add" | "mul" | "div" | "neg":
                return f"({OPERATORS[term.op]} {' '.join(args)})"
            case "abs":
                return f"(ite (>= {a} 0.0) {a} (- {a}))"
            case "min" | "max":
                for b in args[1:]:
                    a = f"(ite ({'<=' if term.op == 'min' else '>='} {a} {b}) {a} {b})"
                return a
            case "floor":
                return f"(to_real (to_int {a}))"
            case "ceil":
                return f"(- (to_real (to_int (- {a}))))"
            case "sqrt":
                return self.term(apply("pow", *term.args, number(Fraction(1, 2))))
            case "pow":
                return self._power(*term.args)
            case "log2":
                return f"(/ {self.term(apply('log', *term.args))} {self.term(apply('log', number(2)))})"
            case "sinh" | "cosh" | "tanh":
                up, down = (self.term(apply("exp", x)) for x in (*term.args, apply("neg", *term.args)))
                top = f"({'+' if term.op == 'cosh' else '-'} {up} {down})"
                return f"(/ {top} {f'(+ {up} {down})' if term.op == 'tanh' else '2.0'})"
        return self._native(term.op, a) if self.is_transcendental else self._bounded(term.op, a)

    def _native(self, op: str, a: str) -> str:
        if op == "log":
            return self._named(lambda y: f"(or (<= {a} 0.0) (= {a} (exp {y})))")
        return {"pi": "real.pi", "e": "(exp 1.0)"}.get(op) or f"({op} {a})"

    def _bounded(self, op: str, a: str) -> str:
        facts: dict[str, Callable[[str], str]] = {
            "pi": lambda y: f"(< 3.1415926535 {y} 3.1415926536)",
            "e": lambda y: f"(< 2.7182818284 {y} 2.7182818285)",
            "exp": lambda y: f"(and (< 0.0 {y}) (<= (+ {a} 1.0) {y}) (= (>= {a} 0.0) (>= {y} 1.0)))",
            "log": lambda y: f"(or (<= {a} 0.0) (and (<= (+ {y} 1.0) {a}) (<= {a} (+ (* {a} {y}) 1.0))))",
            "sin": lambda y: f"(<= (- 1.0) {y} 1.0)",
            "cos": lambda y: f"(<= (- 1.0) {y} 1.0)",
        }
        if op not in facts:
            raise Inexpressible
        return self._named(facts[op])

    def _power(self, base: Term, exponent: Term) -> str:
        if base.op == "e":
            return self.term(apply("exp", exponent))
        a = self.term(base)
        if exponent.op != "num" or max(abs(exponent.value.numerator), exponent.value.denominator) > HIGHEST_POWER:
            positive = self.term(apply("exp", apply("mul", exponent, apply("log", base))))
            at_zero = f"(ite (= {self.term(exponent)} 0.0) 1.0 0.0)"
            return f"(ite (> {a} 0.0) {positive} {self._named(lambda y: f'(=> (= {a} 0.0) (= {y} {at_zero}))')})"
        top, bottom = exponent.value.as_integer_ratio()
        if bottom == 1:
            return _product(a, top)
        if top != 1:
            return _product(self.term(apply("pow", base, number(Fraction(1, bottom)))), top)
        return self._named(lambda y: f"(or (< {a} 0.0) (and (<= 0.0 {y}) (= {a} {_product(y, bottom)})))")


def _product(factor: str, count: int) -> str:
    if count < 0:
        return f"(/ 1.0 {_product(factor, -count)})"
    return f"(* {' '.join([factor] * count)})" if count > 1 else factor if count else "1.0"
