"""A term as a coefficient times the rest, as a power, or with a sign; and the same term with that part changed."""

from __future__ import annotations

from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from numeric.solving import ONE, inlined
from symbolic.terms import Term, apply, number, subterms
from symbolic.text.forms import shape

HALF = apply("div", ONE, number(2))


@lru_cache(maxsize=4096)
def is_constant(term: Term) -> bool:
    """A scalar that is written out in numbers. One that has a name is changed in its `let`."""
    if term.variables or term.loose:
        return False
    return not any(part.op in ("let", "matrix", "identity", "vector", "chain", "E") for part in subterms(term))


def fraction(value: Fraction) -> Term:
    if value < 0:
        return negative(fraction(-value))
    return apply("div", number(value.numerator), number(value.denominator)) if value.denominator > 1 else number(value)


class Product(NamedTuple):
    is_negative: bool
    above: tuple[Term, ...]
    below: tuple[Term, ...]

    @classmethod
    def of(cls, term: Term) -> Product:
        if term.op not in ("neg", "mul", "div"):
            return cls(False, (term,), ())
        is_negative, above, below = term.op == "neg", list[Term](), list[Term]()
        for place, part in enumerate(map(cls.of, term.args)):
            # A quotient within a divisor stays whole, since turning it over would change where it has a value.
            is_divisor = term.op == "div" and place == 1
            part = cls(False, (term.args[1],), ()) if is_divisor and part.below else part
            is_negative ^= part.is_negative
            (below if is_divisor else above).extend(part.above)
            below.extend(part.below)
        return cls(is_negative, tuple(above), tuple(below))

    @property
    def term(self) -> Term:
        above, below = ([factor for factor in part if factor is not ONE] for part in (self.above, self.below))
        top = _multiplied(above or [ONE])
        size = apply("div", top, _multiplied(below)) if below else top
        return apply("neg", size) if self.is_negative else size

    def only(self, *, constants: bool) -> Product:
        above, below = (tuple(x for x in part if is_constant(x) == constants) for part in (self.above, self.below))
        return Product(self.is_negative and not constants, above, below)


def _multiplied(factors: list[Term]) -> Term:
    return apply("mul", *factors) if factors[1:] else factors[0]


def coefficient(term: Term) -> Term:
    """Its constant factors, without the sign."""
    return Product.of(term).only(constants=True).term


def with_coefficient(term: Term, value: Term) -> Term:
    rest, new = Product.of(term).only(constants=False), Product.of(value)
    return Product(rest.is_negative != new.is_negative, new.above + rest.above, new.below + rest.below).term


def as_power(term: Term) -> tuple[Term, Term]:
    if term.op == "pow" and is_constant(term.args[1]):
        return term.args[0], term.args[1]
    return (term.args[0], HALF) if term.op == "sqrt" else (term, ONE)


def with_exponent(term: Term, value: Term) -> Term:
    base = as_power(term)[0]
    if shape(base):
        raise ValueError("only the exponent of a scalar can be changed")
    if inlined(value) is inlined(HALF):
        return apply("sqrt", base)
    return base if value is ONE else apply("pow", base, value)


def with_all(term: Term, old: Term, new: Term, *, exponents: bool) -> Term:
    """With every `old` changed, among its exponents or else among its other constants. `let`s are not entered."""

    @cache
    def changed(part: Term) -> Term:
        if is_constant(part):
            return new if part is old and not exponents else part
        base, exponent = as_power(part)
        free = open_places(part) if base is part else range(1)
        inner = Term(part.op, tuple(changed(x) if i in free else x for i, x in enumerate(part.args)), part.value)
        is_meant = exponents and base is not part and exponent is old and not shape(base)
        return with_exponent(inner, new) if is_meant else inner

    return changed(term)


def negative(term: Term) -> Term:
    if term.op == "neg":
        return term.args[0]
    product = Product.of(term)
    return product._replace(is_negative=False).term if product.is_negative else apply("neg", term)


def flipped(term: Term) -> Term:
    """Minus the term. A difference is turned round."""
    return apply("add", term.args[1].args[0], apply("neg", term.args[0])) if is_difference(term) else negative(term)


def is_difference(term: Term) -> bool:
    return term.op == "add" and len(term.args) == 2 and term.args[1].op == "neg" and term.args[0].op != "neg"


def open_places(term: Term) -> range:
    """The arguments that a repair may change: not sizes, positions, the ends of a sum or the condition of a `for`."""
    if term.op in ("var", "index", "type", "let", "call", "provided", "draw", "drawn", "identity", "matrix", "not"):
        return range(0)
    if term.op in ("sum", "all", "for", "vector", "E", "entry", "eig", "sv") or (term.op == "pow" and shape(term)):
        return range(1)
    return range(term.op == "implies", len(term.args))
