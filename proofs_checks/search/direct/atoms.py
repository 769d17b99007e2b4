"""What the axioms and the shortest lemmas say of each atom."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial

from proofs_checks.kernel.core import HALF, MINUS_ONE, ONE, ZERO, compare
from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search.direct.known import Inverse, Known
from proofs_checks.search.direct.signs import Fact
from proofs_checks.search.lemmas import applied
from proofs_checks.search.steps import Step, once
from symbolic.terms import Term, apply, number, substitute, variable

_BITS = 32
VARIABLES = (variable("a"), variable("b"))
_NEUTRAL = (apply("exp", ZERO), apply("log", ONE))
# For each function with two pieces, the axioms that give them on its two `sides`.
PIECES = {"abs": ("abs-same", "abs-opposite"), "max": ("max-first", "max-second"), "min": ("min-second", "min-first")}


def explain(known: Known) -> None:
    """Add the facts of each atom whose arguments have the signs that these need."""
    place = 0
    while place < len(known.atoms.terms):
        atom, place = 1 << 8 * place, place + 1
        term = known.atoms.terms[atom]
        if not atom & known.explained and _RULES.get(term.op, lambda *_: True)(known, atom, term):
            known.explained |= atom
            if not term.variables and term not in _NEUTRAL:
                _enclose(known, term)


def _power(known: Known, atom: int, term: Term) -> bool:
    base, exponent = term.args
    allows_zero = exponent.op == "num" and exponent.value > 0
    if positive := known.shown(apply(">", base), is_brief=allows_zero):
        if exponent is MINUS_ONE:
            equation = once(applied("power-sum", positive, x=base, a=ONE, b=MINUS_ONE, c=ZERO)[1])
            known.invert(atom, Inverse(Fact(known.atoms.expanded(base), ">", positive), equation))
            return True
        sign = positive
        known.learn(*applied("power-positive", positive, x=base, a=exponent))
    elif allows_zero and (weakly := known.shown(apply(">=", base))):
        sign = weakly
        known.learn(*applied("power-nonnegative", weakly, x=base, a=exponent))
    else:
        return False
    if exponent is HALF:
        known.learn(*applied("power-sum", sign, x=base, a=HALF, b=HALF, c=ONE))
    return True


def _piece(known: Known, _: int, term: Term) -> bool:
    values = dict(zip("ab", term.args, strict=False))
    for name, sign in zip(PIECES[term.op], sides(term), strict=True):
        if proof := known.proofs.get(sign):
            known.learn(*applied(name, proof, **values))
            return True
    return False


def sides(term: Term) -> list[Term]:
    """As instances of the axioms state them, with no numeral worked out."""
    a, b = (*VARIABLES[: len(term.args)], ZERO)[:2]
    point = dict(zip(VARIABLES, term.args, strict=False))
    return [substitute(compare(*order), point) for order in ((a, ">=", b), (b, ">=", a))]


def _bounded(name: str, known: Known, _: int, term: Term) -> bool:
    known.learn(*applied(name, a=term.args[0]))
    return True


def _increasing(known: Known, atom: int, term: Term) -> bool:
    """Compare it with the function's value at 0 or 1, and with the function's earlier atoms."""
    op, [a] = term.op, term.args
    if term in _NEUTRAL:  # log(1*1) = log(1) + log(1)
        known.learn(*(applied("exp-zero") if op == "exp" else applied("log-product", a=a, x=a, y=a, z=a)))
    elif op == "exp":
        known.learn(*applied("exp-positive", a=a))
    if not a.variables:
        return True
    others = dict.fromkeys([*_NEUTRAL, *(it for other, it in known.atoms.terms.items() if other < atom)])
    open_ones = [other for other in others if other.op == op and not _compared(known, op, a, *other.args)]
    return not open_ones


def _compared(known: Known, op: str, a: Term, b: Term) -> bool:
    for low, high in ((b, a), (a, b)):
        if order := known.shown(compare(high, ">=", low), is_brief=True):
            strictly = known.shown(compare(high, ">", low), is_brief=True)
            domain = [known.shown(apply(">", low))] if op == "log" else []
            if None not in domain:
                name = f"{op}-{'increasing' if strictly else 'monotone'}"
                known.learn(*applied(name, strictly or order, *filter(None, domain), a=low, b=high))
                return True
    return False


def _enclose(known: Known, term: Term) -> None:
    with suppress(Refusal):
        enclosure = Enclosure(_BITS, {})
        low, high, shift = enclosure.interval(enclosure.value(term))
        if abs(shift) < 4 * _BITS:
            below, above = (number(end * Fraction(2) ** shift) for end in (low - 1, high + 1))
            for formula in (compare(term, ">", below), compare(above, ">", term)):
                known.learn(formula, partial(Step, "enclose", (), formula, number(2 * _BITS), shows=formula))


_RULES: dict[str, Callable[[Known, int, Term], bool]] = {
    "pow": _power,
    **dict.fromkeys(("exp", "log"), _increasing),
    **{op: partial(_bounded, f"{op}-bounds") for op in ("floor", "ceil", "sin", "cos")},
    **dict.fromkeys(PIECES, _piece),
}
