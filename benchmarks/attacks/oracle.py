"""What terms and claims mean, in exact rationals and Arb's balls. It shares no code with the kernel or `numeric`.

A truth value is True, False, or None where a ball cannot tell, so a failure that it reports is certain.
"""

import math
import operator
from fractions import Fraction
from functools import reduce

from flint import arb, fmpq, fmpz

LARGEST = 200  # Of an exponent, an argument of `factorial`, and the length of a sum.
# The kernel may rely on nothing about these but that they are integers.
JUNK = {"log": Fraction(0), "pow": Fraction(0), "factorial": Fraction(-7), "binomial": Fraction(-3)}
SIGNS = {">": {1}, ">=": {0, 1}, "=": {0}, "<=": {-1, 0}, "<": {-1}, "!=": {-1, 1}}
TRIED = {"int": [Fraction(n) for n in (-2, 0, 1, 3)], "real": [Fraction(n, 2) for n in (-3, 0, 1, 4)]}
AT_ZERO = {"exp": 1, "sin": 0, "cos": 1, "tan": 0, "sinh": 0, "cosh": 1, "tanh": 0}


class Unsure(Exception):
    """A value is too large, or too near a jump."""


class Undefined(Exception):
    """The language gives a term no value."""


def ball(x):
    return arb(fmpq(x.numerator, x.denominator)) if isinstance(x, Fraction) else x


def is_exact(*values):
    return all(isinstance(x, Fraction) for x in values)


def add(x, y):
    return x + y if is_exact(x, y) else ball(x) + ball(y)


def times(x, y):
    if any(is_exact(z) and not z for z in (x, y)):
        return Fraction(0)
    return x * y if is_exact(x, y) else ball(x) * ball(y)


def sign(x):
    if is_exact(x) or x > 0 or x < 0:
        return (x > 0) - (x < 0)
    raise Unsure


def floor(x):
    whole = math.floor(x) if is_exact(x) else x.floor().unique_fmpz() if abs(x) < 1e15 else None
    if whole is None:
        raise Unsure
    return Fraction(int(whole))


def is_whole(x):
    return sign(add(x, -floor(x))) == 0


def power(x, a):
    side = sign(x)
    if side == 0:
        if sign(a) < 0:
            raise Undefined
        return Fraction(sign(a) == 0)
    if side < 0 and not is_whole(a):
        raise Undefined
    if not abs(a) < LARGEST or (is_exact(x) and x.numerator.bit_length() + x.denominator.bit_length() > 2000):
        raise Unsure
    if is_exact(x, a) and a.denominator < LARGEST:
        root = x if a.denominator == 1 else Fraction(*(int(fmpz(n).root(a.denominator)) for n in x.as_integer_ratio()))
        if root**a.denominator == x:
            return root**a.numerator
    return ball(x) ** ball(a) if sign(a) else Fraction(1)


def function(op, args):
    x, y = args[0], args[-1]
    match op:
        case "add" | "mul":
            return reduce(add if op == "add" else times, args)
        case "neg" | "abs":
            return -x if op == "neg" else abs(x)
        case "div":
            return times(x, power(y, Fraction(-1)))
        case "pow" | "sqrt":
            return power(x, y if op == "pow" else Fraction(1, 2))
        case "log" | "log2":
            if sign(x) <= 0:
                raise Undefined
            return Fraction(0) if is_exact(x) and x == 1 else ball(x).log() / (arb(2).log() if op == "log2" else 1)
        case "floor" | "ceil":
            return floor(x) if op == "floor" else -floor(-x)
        case "min" | "max":
            return reduce(lambda a, b: a if (sign(add(a, -b)) > 0) == (op == "max") else b, args)
        case "factorial" | "binomial":
            if not all(sign(n) >= 0 and is_whole(n) for n in args):
                raise Undefined
            if max(args) > LARGEST:
                raise Unsure
            return Fraction((math.factorial if op == "factorial" else math.comb)(*map(int, args)))
    return Fraction(AT_ZERO[op]) if is_exact(x) and not x else operator.methodcaller(op)(ball(x))


def conjunction(truths):
    truths = list(truths)  # No short cut: a later part may have no value.
    return False if False in truths else None if None in truths else True


def negation(truth):
    return None if truth is None else not truth


def has_sign(x, symbol):
    try:
        return sign(x) in SIGNS[symbol]
    except Unsure:
        return None


class Point:
    """Values for the variables. `total` chooses the kernel's total functions over the language's partial ones."""

    def __init__(self, values, total):
        self.values, self.total, self.known = values, total, {}

    def __repr__(self):
        return ", ".join(f"{x} : {x.value.sort} = {value}" for x, value in self.values.items())

    def value(self, term, indices=()):
        key = term, indices[: term.loose]
        if key not in self.known:
            found = self._value(term, indices)
            if isinstance(found, arb) and not found.is_finite():
                raise Unsure
            self.known[key] = found
        return self.known[key]

    def _value(self, term, indices):
        match term.op:
            case "num":
                return term.value
            case "var":
                return self.values[term]
            case "index":
                return indices[term.value]
            case "pi" | "e":
                return arb.pi() if term.op == "pi" else arb(1).exp()
            case "for":  # A few values can show it false, and never true.
                tried = TRIED[term.args[1].value]
                return conjunction([None, *(self.value(term.args[0], (x, *indices)) for x in tried)])
            case "sum" | "all":
                low, high = (self.value(end, indices) for end in term.args[1:])
                if not self.total and not (is_whole(low) and is_whole(high)):
                    raise Undefined
                first, last = -int(floor(-low)), int(floor(high))
                if last - first > LARGEST // (1 + 4 * len(indices)):
                    raise Unsure
                each = [self.value(term.args[0], (Fraction(i), *indices)) for i in range(first, last + 1)]
                return conjunction(each) if term.op == "all" else reduce(add, each, Fraction(0))
        args = [self.value(arg, indices) for arg in term.args]
        match term.op:
            case "let":
                return args[0]
            case ">" | ">=" | "=":
                return has_sign(args[0], term.op)
            case "chain":
                links = zip(args, term.value, args[1:], strict=False)
                return conjunction(has_sign(add(a, -b), symbol) for a, symbol, b in links)
            case "and":
                return conjunction(args)
            case "or":
                return negation(conjunction(map(negation, args)))
            case "implies":
                return negation(conjunction([args[0], negation(args[1])]))
            case "not":
                return negation(args[0])
        try:
            return function(term.op, args)
        except Undefined:
            if self.total:
                return JUNK[term.op]
            raise

    def holds(self, *formulas):
        try:
            return conjunction(self.value(formula) for formula in formulas)
        except Unsure:
            return None


def status(claim, values):
    """`outside` the hypotheses, `holds`, `refuted` or `undefined` at a point; or None if the oracle cannot tell."""
    point = Point(values, total=False)
    try:
        inside = all(is_whole(values[v.term]) for v in claim.variables if v.sort == "int")
        inside = inside and point.holds(*claim.hypotheses)
    except Undefined:
        return "outside"
    except Unsure:
        return None
    if not inside:
        return None if inside is None else "outside"
    try:
        return {True: "holds", False: "refuted", None: None}[point.holds(*claim.conclusions)]
    except Undefined:
        return "undefined"
