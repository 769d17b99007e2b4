"""How a bound grows in one parameter, with the others held fixed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy

from symbolic.algebra.expressions import to_sympy
from symbolic.claims import Variable
from symbolic.terms import SCALAR_SORTS, Term, number

_LARGE = sympy.Dummy("x", positive=True)
_SCALES = (_LARGE, sympy.log(_LARGE), sympy.log(sympy.log(_LARGE)))


def limit_of(declared: Variable) -> str | None:
    """Where a rate is taken: at infinity, or else at the 0 of a range such as (0, 1)."""
    if declared.sort not in SCALAR_SORTS:
        return None
    if declared.high is None:
        return "infinity"
    return "0" if declared.low is number(0) and declared.sort == "real" else None


def rate_of(term: Term, variables: Sequence[Variable], declared: Variable) -> Any:
    """An expression within constant factors of the term, near the limit. What has no simpler rate stays as it is."""
    symbol, whole = to_sympy(declared.term, variables), to_sympy(term, variables)
    power = 1 if limit_of(declared) == "infinity" else -1
    # Each other parameter is written as a function of a positive one, from which SymPy can read signs.
    others = [_freed(other, variables) for other in variables if other is not declared]
    forward = {symbol: _LARGE**power} | {old: new for old, new, _ in others}
    back = {_LARGE: symbol**power} | {dummy: value for _, _, inverse in others for dummy, value in inverse.items()}
    return _growth(whole.xreplace(forward)).xreplace(back)


def _freed(declared: Variable, variables: Sequence[Variable]) -> tuple[Any, Any, dict[Any, Any]]:
    """The symbol, what stands for it, and the way back."""
    symbol, free = to_sympy(declared.term, variables), sympy.Dummy(positive=True)
    low, high = (end.value if end and end.op == "num" else None for end in (declared.low, declared.high))
    if low == 0 and high is not None and 0 < high <= 1:
        return symbol, 1 / (1 + free), {free: 1 / symbol - 1}
    if low is not None and low >= 1:
        return symbol, 1 + free, {free: symbol - 1}
    return symbol, symbol, {}


def _growth(f: Any) -> Any:
    if not f.has(_LARGE):
        return sympy.S.One
    if f.is_Mul:
        return sympy.Mul(*map(_growth, f.args))
    if f.is_Pow and not f.exp.has(_LARGE):
        return _growth(f.base) ** f.exp
    if f.is_Pow and f.exp.is_rational_function(_LARGE) and _orders(base := _growth(f.base)) is not None:
        exponent = sympy.limit(f.exp, _LARGE, sympy.oo)  # It is approached as fast as 1/x, and x^(1/x) tends to 1.
        if exponent.is_finite and not f.exp.free_symbols - {_LARGE}:
            return base**exponent
    if isinstance(f, sympy.Abs):
        inner = _growth(f.args[0])
        return inner if _orders(inner) is not None else sympy.Abs(inner)
    if f.is_Add:
        return _of_sum(f)
    if isinstance(f, sympy.Max | sympy.Min) and all(_is_eventually_positive(arg) for arg in f.args):
        return f.func(*_dominant([*map(_growth, f.args)], 1 if isinstance(f, sympy.Max) else -1))
    if isinstance(f, sympy.Sum) and (closed := f.doit()) != f and not closed.has(sympy.Sum, sympy.Piecewise):
        return _growth(closed)
    trend = _trend(inner := _growth(f.args[0])) if len(f.args) == 1 else None
    if isinstance(f, sympy.ceiling | sympy.floor) and trend == 1:
        return inner
    if isinstance(f, sympy.ceiling) and trend is not None and _is_eventually_positive(f.args[0]):
        return sympy.S.One
    if isinstance(f, sympy.log) and trend:  # The logarithm of a constant factor is soon negligible.
        return sympy.log(next(scale for scale, order in zip(_SCALES, _orders(inner) or (), strict=False) if order))
    return _by_series(f)


def _of_sum(f: Any) -> Any:
    rates = [*map(_growth, f.args)]
    leading = _dominant(rates, 1)
    rivals = [part for part, rate in zip(f.args, rates, strict=True) if rate in leading]
    if len(rivals) == 1 or all(map(_is_eventually_positive, rivals)):  # Nothing can cancel.
        return sympy.Add(*leading)
    return _by_series(f)


def _by_series(f: Any) -> Any:
    if not f.has(sympy.Sum, sympy.Max, sympy.Min, sympy.floor, sympy.ceiling, sympy.sin, sympy.cos, sympy.tan):
        small = sympy.Dummy("h", positive=True)
        try:
            leading = f.xreplace({_LARGE: 1 / small}).as_leading_term(small).xreplace({small: 1 / _LARGE})
        except (sympy.PoleError, NotImplementedError, ValueError):
            return f
        rate = sympy.expand_log(leading).as_independent(_LARGE, as_Add=False)[1]
        if leading != 0 and _orders(rate) is not None:
            return rate
    return f


def _orders(rate: Any) -> tuple[Any, ...] | None:
    """The exponents of x, log x and log log x, if it is a product of their constant powers."""
    powers = {} if rate == 1 else rate.as_powers_dict()
    if not set(powers) <= set(_SCALES) or not all(map(_has_sign, powers.values())):
        return None
    return tuple(powers.get(scale, 0) for scale in _SCALES)


def _has_sign(power: Any) -> bool:
    power = sympy.factor(sympy.expand(power))
    return not power.has(_LARGE) and bool(power.is_positive or power.is_negative)


def _trend(rate: Any) -> int | None:
    """1 if it tends to infinity, -1 if to 0, and 0 if it is constant."""
    orders = _orders(rate)
    if orders is None:
        return None
    return next((1 if sympy.factor(sympy.expand(order)).is_positive else -1 for order in orders if order), 0)


def _dominant(rates: list[Any], direction: int) -> list[Any]:
    distinct = list(dict.fromkeys(rates))
    return [rate for rate in distinct if not any(_trend(other / rate) == direction for other in distinct)]


def _is_eventually_positive(f: Any) -> bool:
    if f.is_nonnegative:
        return True
    if isinstance(f, sympy.log):
        return _trend(_growth(f.args[0])) == 1 or bool(sympy.expand(f.args[0] - 1).is_nonnegative)
    is_monotone = f.is_Mul or f.is_Add or isinstance(f, sympy.Max | sympy.Min | sympy.ceiling)
    return _is_eventually_positive(f.base) if f.is_Pow else is_monotone and all(map(_is_eventually_positive, f.args))
