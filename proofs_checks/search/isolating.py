"""Solving an equation for one of its variables, with a proof."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gmpy2 import mpq

from proofs_checks.kernel.core import minus
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.algebra import NOUGHT, Atom, Poly, Rational, numeral
from proofs_checks.search.elaborate import added, derive, equation, subtracted
from proofs_checks.search.facts import Equal
from proofs_checks.search.steps import Proof, Step, congruent, once
from symbolic.terms import apply

if TYPE_CHECKING:
    from proofs_checks.search.context import Context


def solved_for(ctx: Context, poly: Poly, zero: Proof, unknown: Atom | None = None) -> Equal | None:
    """A variable, and its value by the equation `poly = 0`. An integer stays one, unless it is the `unknown`."""
    options = []
    for atom in [unknown] if unknown else poly.atoms:
        groups = poly.by_power(atom)
        rest = groups.pop(0, NOUGHT)
        if len(groups) == 1 and (atom.kind == "var" or (atom.kind in ("log", "exp") and len(poly.variables) == 1)):
            [(exponent, factor)] = groups.items()
            if atom not in rest.inside | factor.inside:
                options.append(
                    (
                        atom.kind != "var",
                        is_integer(atom.term),
                        exponent != 1,
                        len(factor),
                        -atom,
                        exponent,
                        factor,
                        rest,
                    )
                )
    for *_, place, exponent, factor, rest in sorted(options, key=lambda option: option[:5]):
        atom = next(atom for atom in poly.atoms if atom == -place)
        inverse = ctx.normal(apply("pow", ctx.embedded(factor), numeral(-1))).poly
        if inverse.is_settled and not any(a.kind == "pow" for a in inverse.atoms):
            solved = _isolated(ctx, atom, exponent, ctx.cancelled(-rest * inverse), inverse, zero)
            if solved and (unknown or _keeps_integers(atom, exponent, solved.poly)):
                return solved
    return None


def _keeps_integers(atom: Atom, exponent: Rational, value: Poly) -> bool:
    if not is_integer(atom.term):
        return True
    return is_integer(value.term) or not value.variables if exponent == 1 else not value


def _isolated(ctx: Context, atom: Atom, exponent: Rational, value: Poly, weight: Poly, zero: Proof) -> Equal | None:
    """The same, where the equation times the weight says that a power of the atom has this value."""
    left = atom.power(exponent)

    def isolated() -> Step:
        return equation(ctx, left.term, value.term, (weight.term, zero()))

    if atom.kind != "var":  # Undo the function, and solve that.
        op = "exp" if atom.kind == "log" else "log"
        if op == "log" and not ctx.shown(value, True):
            return None
        first, second = apply(op, left.term), apply(op, value.term)
        undone = ctx.normal(minus(first, second))
        poly = undone.poly.expanded

        def proof() -> Step:
            parts = [*added(congruent(first, second, isolated())), *subtracted(*undone.steps)]
            return derive(ctx, apply("=", poly.term), parts)

        is_plain = all(a.kind == "var" or not a.term.variables for a in poly.atoms)
        return solved_for(ctx, poly, once(proof)) if is_plain else None
    if exponent == 1:
        return Equal(atom.term, value, isolated)
    own, other = (ctx.normal(apply("pow", ctx.embedded(side), numeral(1 / mpq(exponent)))) for side in (left, value))

    def rooted() -> Step:
        same = congruent(own.term, other.term, isolated())
        return equation(ctx, atom.term, other.poly.term, *added(same, *other.steps), *subtracted(*own.steps))

    return Equal(atom.term, other.poly, rooted) if own.poly == atom.poly and other.poly.is_settled else None
