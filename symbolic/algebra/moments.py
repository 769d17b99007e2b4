"""The moments of named laws, which SymPy derives from their densities."""

from __future__ import annotations

from fractions import Fraction
from functools import cache, lru_cache

import sympy

from symbolic.terms import Term, apply, number

_LOW, _HIGH, _X = sympy.symbols("a b x")


@cache
def _uniform(order: int, is_centred: bool) -> list[tuple[tuple[int, int], Fraction]]:
    """The powers of the two ends in each term of the moment, and its coefficient."""
    integral = sympy.Poly(_X**order, _X).integrate().as_expr()
    moment = sympy.cancel((integral.subs(_X, _HIGH) - integral.subs(_X, _LOW)) / (_HIGH - _LOW))
    terms = sympy.Poly(moment.subs(_LOW, -_HIGH) if is_centred else moment, _LOW, _HIGH).terms()
    return [(powers, Fraction(int(c.p), int(c.q))) for powers, c in terms if c]


@lru_cache(maxsize=256)
def moment(law: Term, order: int) -> Term:
    """`E(x^order, x ~ law)` for `uniform(a, b)`, as a polynomial in its ends."""
    low, high = law.args
    summands = []
    for powers, coefficient in _uniform(order, low is apply("neg", high)):
        factors = [_power(end, power) for end, power in zip(law.args, powers, strict=True) if power]
        summands.append(apply("mul", number(coefficient), *factors) if factors else number(coefficient))
    return apply("add", *summands) if summands[1:] else summands[0] if summands else number(0)


def _power(base: Term, exponent: int) -> Term:
    """An even power of a root is written without it, and so stays rational."""
    if base.op in ("div", "mul"):
        return apply(base.op, *(_power(part, exponent) for part in base.args))
    if base.op == "sqrt" and exponent % 2 == 0:
        return _power(base.args[0], exponent // 2)
    return apply("pow", base, number(exponent)) if exponent > 1 else base
