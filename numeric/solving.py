"""Solve an equation for a variable, by undoing operations and by the quadratic formula.

The solutions are guesses: one may be undefined or spurious at a point, so callers evaluate before they rely on it.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache, reduce
from itertools import islice, zip_longest

from symbolic.terms import Term, apply, number, rewrite, subterms

ZERO, ONE, TWO = number(0), number(1), number(2)
PI = apply("pi")
_MOST_SOLUTIONS = 4
_HIGHEST_DEGREE = 4

Polynomial = list[Term]  # Its coefficients, from the constant up.


def plus(*terms: Term) -> Term:
    constant = sum((term.value for term in terms if term.op == "num"), Fraction(0))
    rest = [term for term in terms if term.op != "num"] + ([number(constant)] if constant else [])
    return apply("add", *rest) if len(rest) > 1 else rest[0] if rest else ZERO


def negated(term: Term) -> Term:
    return number(-term.value) if term.op == "num" else term.args[0] if term.op == "neg" else apply("neg", term)


def minus(left: Term, right: Term) -> Term:
    return ZERO if left is right else plus(left, negated(right))


def times(*terms: Term) -> Term:
    constant = reduce(lambda x, y: x * y, (term.value for term in terms if term.op == "num"), Fraction(1))
    rest = [term for term in terms if term.op != "num"]
    if not constant or not rest:
        return number(constant)
    rest = rest if abs(constant) == 1 else [number(constant), *rest]
    product = apply("mul", *rest) if len(rest) > 1 else rest[0]
    return negated(product) if constant == -1 else product


def over(top: Term, bottom: Term) -> Term:
    if bottom.op == "num" and bottom.value and (top.op == "num" or abs(bottom.value) == 1):
        return times(top, number(1 / bottom.value))
    return ZERO if top is ZERO else apply("div", top, bottom)


@lru_cache(maxsize=4096)
def inlined(term: Term) -> Term:
    """The term without `let`s, and with `-1` and `1/3` as single numbers."""

    def replace(part: Term, _: int) -> Term | None:
        if part.op == "let":
            return inlined(part.args[0])
        if part.op not in ("neg", "div") or part.variables:
            return None
        args = [inlined(arg) for arg in part.args]
        if any(arg.op != "num" for arg in args) or args[-1] is ZERO:
            return Term(part.op, tuple(args))
        return negated(*args) if part.op == "neg" else over(*args)

    return rewrite(term, replace)


def is_whole(term: Term) -> bool:
    """Whether it is an integer by its syntax."""
    if term.op in ("add", "mul", "neg", "abs", "min", "max"):
        return all(map(is_whole, term.args))
    if term.op == "pow":
        return is_whole(term.args[0]) and is_whole(term.args[1]) and not _is_negative(term.args[1])
    if term.op == "num":
        return bool(term.value.denominator == 1)
    return term.op in ("floor", "ceil", "factorial", "binomial") or (term.op == "var" and term.value.sort == "int")


def _is_negative(term: Term) -> bool:
    return term.op == "neg" or (term.op == "num" and term.value < 0)


@lru_cache(maxsize=8192)
def solutions(left: Term, right: Term, unknown: Term) -> tuple[Term, ...]:
    """Terms without `unknown` at which the two inlined sides may be equal. Empty if no formula was found."""
    if unknown in right.variables:
        left, right = (minus(left, right), ZERO) if unknown in left.variables else (right, left)
    if unknown not in left.variables:
        return ()
    if left is unknown:
        return (right,)
    inner = [arg for arg in left.args if unknown in arg.variables]
    steps = _undo(left, inner[0], right) if len(inner) == 1 else _untangle(left, right, unknown)
    found = (solution for side, target in steps for solution in solutions(side, target, unknown))
    return tuple(dict.fromkeys(found))[:_MOST_SOLUTIONS]


def _undo(left: Term, inner: Term, right: Term) -> list[tuple[Term, Term]]:
    others = [arg for arg in left.args if arg is not inner]
    first = left.args[0] is inner
    match left.op:
        case "neg":
            targets = [negated(right)]
        case "add":
            targets = [plus(right, *map(negated, others))]
        case "mul":
            targets = [over(right, times(*others))]
        case "div":
            targets = [times(right, others[0])] if first else [] if right is ZERO else [over(others[0], right)]
        case "pow" if first:
            targets = _roots(right, others[0])
        case "pow":
            targets = [over(apply("log", right), apply("log", others[0]))]
        case "sqrt":
            targets = [times(right, right) if right.op == "num" else apply("pow", right, TWO)]
        case "exp":
            targets = [ZERO if right is ONE else apply("log", right)]
        case "log":
            targets = [ONE if right is ZERO else apply("e") if right is ONE else apply("exp", right)]
        case "log2":
            targets = [apply("pow", TWO, right)]
        case "abs":
            targets = [right, negated(right)]
        case "min" | "max" | "floor" | "ceil":
            targets = [right]
        case "sin" | "tan" | "sinh" | "tanh" if right is ZERO:
            targets = [ZERO, PI, negated(PI), times(TWO, PI)] if left.op in ("sin", "tan") else [ZERO]
        case "cos" if right is ZERO:
            targets = [over(times(number(k), PI), TWO) for k in (1, -1, 3, -3)]
        case _:
            targets = []
    return [(inner, target) for target in targets]


def _roots(value: Term, exponent: Term) -> list[Term]:
    if value is ZERO:
        return [ZERO]
    degree = exponent.value if exponent.op == "num" else None
    root = value if value is ONE else apply("sqrt", value) if degree == 2 else apply("pow", value, over(ONE, exponent))
    if degree is None or degree.denominator != 1:
        return [root]
    return [root, negated(apply("pow", negated(value), over(ONE, exponent)) if degree % 2 else root)]


def _untangle(left: Term, right: Term, unknown: Term) -> list[tuple[Term, Term]]:
    """Simpler equations, for a left side in which the unknown occurs more than once."""
    if left.op in ("min", "max") or (left.op == "mul" and right is ZERO):
        return [(arg, right) for arg in left.args]
    if left.op == "div" and right is ZERO:
        return [(left.args[0], ZERO)]
    if left.op == "add" and right is ZERO and len(left.args) == 2 and left.args[1].op == "neg":
        first, second = left.args[0], left.args[1].args[0]
        if first.op == second.op and first.op in ("log", "log2", "exp", "sqrt"):
            return [(first.args[0], second.args[0])]
    atoms = (part for part in subterms(left) if unknown in part.variables and not part.loose)
    for atom in (unknown, *islice((part for part in atoms if part.op in ("sqrt", "log", "log2", "exp", "abs")), 6)):
        ratio = _Ratios(atom, unknown).of(minus(left, right))
        if ratio is not None:
            return [(atom, root) for root in _polynomial_roots(ratio[0])]
    return []


def _polynomial_roots(polynomial: Polynomial) -> list[Term]:
    if len(polynomial) < 2:
        return []
    if polynomial[0] is ZERO:
        return [*_polynomial_roots(polynomial[1:]), ZERO]
    if all(coefficient is ZERO for coefficient in polynomial[1:-1]):
        value = over(negated(polynomial[0]), polynomial[-1])
        return [value] if len(polynomial) == 2 else _roots(value, number(len(polynomial) - 1))
    if len(polynomial) > 3:
        return []
    c, b, a = polynomial
    root = apply("sqrt", minus(times(b, b) if b.op == "num" else apply("pow", b, TWO), times(number(4), a, c)))
    return [over(minus(signed, b), times(TWO, a)) for signed in (root, negated(root))]


def _sum(p: Polynomial, q: Polynomial) -> Polynomial:
    result = [ZERO if a is negated(b) else plus(a, b) for a, b in zip_longest(p, q, fillvalue=ZERO)]
    while result and result[-1] is ZERO:
        result.pop()
    return result


def _product(p: Polynomial, q: Polynomial) -> Polynomial:
    return reduce(_sum, ([ZERO] * shift + [times(a, b) for b in q] for shift, a in enumerate(p)), [])


class _Ratios:
    """Terms as quotients of polynomials in `atom`, with coefficients free of the unknown."""

    def __init__(self, atom: Term, unknown: Term) -> None:
        self.unknown = unknown
        self.known: dict[Term, tuple[Polynomial, Polynomial] | None] = {atom: ([ZERO, ONE], [ONE])}
        if atom.op == "sqrt":
            self.known[atom.args[0]] = ([ZERO, ZERO, ONE], [ONE])

    def of(self, term: Term) -> tuple[Polynomial, Polynomial] | None:
        if term not in self.known:
            self.known[term] = self._compute(term)
        return self.known[term]

    def _compute(self, term: Term) -> tuple[Polynomial, Polynomial] | None:
        if self.unknown not in term.variables:
            return [term], [ONE]
        op, args = term.op, term.args
        if op == "pow" and args[1].op == "num" and args[1].value in range(1, _HIGHEST_DEGREE + 1):
            op, args = "mul", (args[0],) * int(args[1].value)
        if op == "neg":
            op, args = "mul", (number(-1), *args)
        if op not in ("add", "mul", "div"):
            return None
        top, bottom = [ZERO if op == "add" else ONE], [ONE]
        for place, arg in enumerate(args):
            ratio = self.of(arg)
            if ratio is None:
                return None
            p, q = ratio[::-1] if op == "div" and place else ratio
            if op != "add":
                top, bottom = _product(top, p), _product(bottom, q)
            elif q == bottom:
                top = _sum(top, p)
            else:
                top, bottom = _sum(_product(top, q), _product(p, bottom)), _product(bottom, q)
            if max(len(top), len(bottom)) > _HIGHEST_DEGREE + 1:
                return None
        return top, bottom


@lru_cache(maxsize=4096)
def slope(term: Term, unknown: Term) -> Term | None:
    """The derivative of an inlined term, or None if the unknown is under an operation that has kinks or steps."""
    if unknown not in term.variables or term is unknown:
        return ONE if term is unknown else ZERO
    found = [slope(arg, unknown) for arg in term.args]
    slopes = [part for part in found if part is not None]
    if len(slopes) < len(found) or term.op == "sum":
        return None
    x, y = term.args[0], term.args[-1]
    match term.op:
        case "add":
            return plus(*slopes)
        case "mul":
            return plus(*(times(*term.args[:k], part, *term.args[k + 1 :]) for k, part in enumerate(slopes)))
        case "div":
            return minus(over(slopes[0], y), over(times(x, slopes[1]), apply("pow", y, TWO)))
        case "pow" if slopes[1] is ZERO:
            return times(y, x if y is TWO else apply("pow", x, minus(y, ONE)), slopes[0])
        case "pow":
            return times(term, plus(times(slopes[1], apply("log", x)), over(times(y, slopes[0]), x)))
    outer = {
        "neg": number(-1),
        "exp": term,
        "log": over(ONE, x),
        "log2": over(ONE, times(x, apply("log", TWO))),
        "sqrt": over(ONE, times(TWO, term)),
        "sin": apply("cos", x),
        "cos": negated(apply("sin", x)),
        "sinh": apply("cosh", x),
        "cosh": apply("sinh", x),
    }.get(term.op)
    return outer and times(outer, slopes[0])
