"""What the axioms say of each atom."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial

from proofs_checks.kernel.core import HALF, MINUS_ONE, ONE, ZERO, compare, minus
from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search.direct.known import Inverse, Known
from proofs_checks.search.direct.signs import Fact
from proofs_checks.search.steps import Proof, Step, axiom, axiom_formula, once
from symbolic.terms import Term, apply, number

_BITS = 32
# For each function with two pieces, the axioms that give them where its `turning` term is >= 0 and <= 0.
_PIECES = {"abs": ("abs-same", "abs-opposite"), "max": ("max-first", "max-second"), "min": ("min-second", "min-first")}


def explain(known: Known) -> None:
    """Add the facts of each atom whose arguments have the signs that these need."""
    place = 0
    while place < len(known.atoms.terms):
        atom, place = 1 << 8 * place, place + 1
        term = known.atoms.terms[atom]
        if not atom & known.explained and _RULES.get(term.op, lambda *_: True)(known, atom, term):
            known.explained |= atom
            if not term.variables:
                _enclose(known, term)


def turning(term: Term) -> Term | None:
    """The term whose sign picks the piece, if it is a function with pieces."""
    return None if term.op not in _PIECES else term.args[0] if term.op == "abs" else minus(*term.args)


def _by_axiom(known: Known, name: str, *given: Proof, **values: Term) -> None:
    known.learn(axiom_formula(name, **values), lambda: axiom(name, *(proof() for proof in given), **values))


def _power(known: Known, atom: int, term: Term) -> bool:
    base, exponent = term.args
    if positive := known.shown(apply(">", base)):
        if exponent is MINUS_ONE:
            equation = once(lambda: axiom("power-sum", positive(), x=base, a=ONE, b=MINUS_ONE, c=ZERO))
            known.invert(atom, Inverse(Fact(known.atoms.expanded(base), ">", positive), equation))
            return True
        sign = positive
        _by_axiom(known, "power-positive", positive, x=base, a=exponent)
    elif exponent.op == "num" and exponent.value > 0 and (weakly := known.shown(apply(">=", base))):
        sign = weakly
        _by_axiom(known, "power-nonnegative", weakly, x=base, a=exponent)
    else:
        return False
    if exponent is HALF:
        _by_axiom(known, "power-sum", sign, x=base, a=HALF, b=HALF, c=ONE)
    return True


def _piece(known: Known, _: int, term: Term) -> bool:
    values = dict(zip("ab", term.args, strict=False))
    for name, sign in zip(_PIECES[term.op], sides(term), strict=True):
        if proof := known.shown(sign):
            _by_axiom(known, name, proof, **values)
            return True
    return False


def sides(term: Term) -> tuple[Term, Term]:
    a, b = (*term.args, ZERO)[:2]
    return compare(a, ">=", b), compare(b, ">=", a)


def _bounded(name: str, known: Known, _: int, term: Term) -> bool:
    _by_axiom(known, name, a=term.args[0])
    return True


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
    "exp": partial(_bounded, "exp-positive"),
    **{op: partial(_bounded, f"{op}-bounds") for op in ("floor", "ceil", "sin", "cos")},
    **dict.fromkeys(_PIECES, _piece),
}
