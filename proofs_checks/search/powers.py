"""Normal forms of powers, exponentials and logarithms, at arguments that are normal.

A base is split into factors of known sign, and each gets its own root or logarithm. The others stay together.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.core import MINUS_ONE, ONE, ZERO
from proofs_checks.kernel.polynomials import MAX_DEGREE_OF_SUM
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search import signs
from proofs_checks.search.algebra import (
    NOUGHT,
    UNIT,
    Atom,
    Monomial,
    Poly,
    Rational,
    numeral,
    raised,
    times,
)
from proofs_checks.search.elaborate import Weighted, added, derive, equation
from proofs_checks.search.factoring import partial_fractions, prime_powers
from proofs_checks.search.facts import Equal
from proofs_checks.search.functions import by_axiom, evaluated, opaque, through
from proofs_checks.search.steps import Step, axiom, congruent, restated
from symbolic.terms import Term, apply

if TYPE_CHECKING:
    from proofs_checks.search.context import Context


class Oriented(NamedTuple):
    """A rational times powers of non-negative atoms."""

    coefficient: Rational
    monomial: Monomial


def _oriented(ctx: Context, base: Poly, strict: bool) -> Oriented | Poly:
    """A single term in that form, or else a factor whose sign is wanting."""
    [(monomial, coefficient)] = base
    unknown: Monomial = ()
    for allows_zero in (not strict, False)[: 2 - strict]:
        result, unknown = Poly.constant(coefficient), ()
        for atom, exponent in monomial:
            sign = signs.of_atom(ctx, atom)
            if sign is None or not (sign.fact.strict or allows_zero):
                unknown += ((atom, exponent),)
            else:
                result = result * (
                    atom.power(exponent) if sign.sign > 0 else (-ctx.table.opposite(atom).poly) ** int(exponent)
                )
        if unknown:
            group = Poly.of(unknown).expanded
            bracket = ctx.table.bracket(group)
            sign = signs.of_atom(ctx, bracket) if bracket != unknown[0][0] else None
            if sign is None or (strict and not sign.fact.strict):
                continue
            bracket = bracket if sign.sign > 0 else ctx.table.opposite(bracket)
            bracket.undecided = unknown[0][0].poly.expanded
            result = result * bracket.poly * sign.sign
        [(oriented, c)] = result
        return Oriented(c, oriented)
    return unknown[0][0].poly.expanded


def _peeled(
    ctx: Context, base: Poly, start: Rational, monomial: Monomial, strict: bool
) -> list[tuple[Atom, Rational, Term, Term, list[Step]]]:
    """For each factor x^b, from the last: x, b, the product y before it, `z = x^b*y`, and steps for their signs."""
    rows = []
    y = numeral(start)
    y_sign = restated(apply(">", y))
    for place, (atom, exponent) in enumerate(monomial):
        licence = ctx.licence(atom, strict or exponent < 0)
        assert licence is not None
        x_sign = licence.proof()
        power_sign = axiom(
            "power-positive" if licence.strict else "power-nonnegative", x_sign, x=atom.term, a=numeral(exponent)
        )
        z_sign = Step("product", [power_sign, y_sign])
        z, given = z_sign.formula.args[0], [x_sign, y_sign, z_sign]
        if place == len(monomial) - 1:
            given += [equation(ctx, base.term, z), derive(ctx, apply(z_sign.formula.op, base.term), added(z_sign))]
            z = base.term
        rows.append((atom, exponent, y, z, given))
        y, y_sign = z, z_sign
    return rows[::-1]


def power(ctx: Context, base: Poly, exponent: Poly) -> Equal:
    term, value = apply("pow", base.term, exponent.term), exponent.value
    if value is not None and value.denominator == 1 and value >= 0:
        is_large = value > MAX_DEGREE_OF_SUM and any(atom.kind == "sum" for atom in base.atoms)
        if not is_large or base.as_atom:
            result = base ** int(value)
            return Equal(term, result, lambda: equation(ctx, term, result.term))
    if not base:
        positive = ctx.shown(exponent, True)
        return (
            by_axiom(ctx, term, NOUGHT, "power-of-zero", positive, a=exponent)
            if positive
            else opaque(ctx, "pow", [base, exponent], exponent)
        )
    oriented = _oriented(ctx, base, strict=value is None or value < 0)
    if isinstance(oriented, Poly):
        return opaque(ctx, "pow", [base, exponent], oriented)
    if oriented.coefficient < 0:
        return _power_of_negative(ctx, term, base, exponent)
    if value is not None:
        return _root(ctx, term, base, oriented, value)
    positive = ctx.shown(base, True)
    if positive is None:
        return opaque(ctx, "pow", [base, exponent])
    definition = apply("exp", apply("mul", ctx.embedded(exponent), apply("log", ctx.embedded(base))))
    return through(
        ctx, term, definition, lambda: [axiom("power-by-exp", positive.proof(), x=base.term, a=exponent.term)]
    )


def _power_of_negative(ctx: Context, term: Term, base: Poly, exponent: Poly) -> Equal:
    below = ctx.shown(-base, True) if is_integer(exponent.term) else None
    if below is None:
        return opaque(ctx, "pow", [base, exponent], base)
    if base.term is MINUS_ONE and (exact := evaluated(term)):
        return exact
    n = ctx.embedded(exponent)
    if base.term is MINUS_ONE:
        rule = axiom("alternating", n=n)
        return through(ctx, term, rule.formula.args[0].args[1].args[1], lambda: [rule])
    product = apply("mul", apply("pow", MINUS_ONE, n), apply("pow", apply("mul", MINUS_ONE, ctx.embedded(base)), n))
    return through(ctx, term, product, lambda: [axiom("power-of-negative", below.proof(), x=base.term, n=n)])


def _root(ctx: Context, term: Term, base: Poly, oriented: Oriented, exponent: Rational) -> Equal:
    start, monomial = oriented
    if exponent.denominator > 1:
        start, monomial = 1, times(monomial, prime_powers(ctx.table, start))
    result = Poly.of(raised(monomial, exponent)) * (Poly.constant(start) ** int(exponent) if start != 1 else UNIT)
    if result.term is term:
        return Equal(term, result)

    def build() -> Step:
        parts: list[Weighted] = []
        weight, a = ONE, numeral(exponent)
        for atom, b, y, z, given in _peeled(ctx, base, start, monomial, exponent <= 0):
            c = numeral(b * exponent)
            parts.append((weight, axiom("power-product", *given, x=atom.term, y=y, z=z, a=a, b=numeral(b), c=c)))
            weight = apply("mul", weight, apply("pow", atom.term, c))
        first = apply("pow", numeral(start), a)
        if not monomial and first is not term:
            parts += added(congruent(term, first, equation(ctx, base.term, numeral(start))))
        exact = evaluated(first)
        return equation(ctx, term, result.term, *parts, *((weight, step) for step in (exact.steps if exact else ())))

    return Equal(term, result, build)


def log(ctx: Context, arg: Poly) -> Equal:
    term = apply("log", arg.term)
    oriented = _oriented(ctx, arg, strict=True) if arg else NOUGHT
    if isinstance(oriented, Poly) or oriented.coefficient < 0:
        return opaque(ctx, "log", [arg], oriented if isinstance(oriented, Poly) else None)
    monomial = times(oriented.monomial, prime_powers(ctx.table, oriented.coefficient))
    result = NOUGHT
    for atom, exponent in monomial:
        logarithm = atom.args[0] if atom.kind == "exp" else opaque(ctx, "log", [atom.poly]).poly
        result = result + logarithm * exponent
    if result.term is term:
        return Equal(term, result)

    def build() -> Step:
        # log 1 = log(exp 0) = 0.
        at_one = [
            congruent(apply("log", ONE), apply("log", apply("exp", ZERO)), axiom("exp-zero")),
            axiom("log-exp", a=ZERO),
        ]
        parts = added(*at_one)
        for atom, b, y, z, given in _peeled(ctx, arg, 1, monomial, True):
            parts += added(axiom("log-product", *given, x=atom.term, y=y, z=z, a=numeral(b)))
            parts += [(numeral(b), axiom("log-exp", a=atom.term.args[0]))] if atom.kind == "exp" else []
        if not monomial and arg.term is not ONE:
            parts += added(congruent(term, apply("log", ONE), equation(ctx, arg.term, ONE)))
        return equation(ctx, term, result.term, *parts)

    return Equal(term, result, build)


def exp(ctx: Context, arg: Poly) -> Equal:
    term = apply("exp", arg.term)
    summands = sorted(partial_fractions(arg))
    # Each summand c*m gives base^c: the base is exp(m), or u where m is log u.
    bases = []
    for monomial, _ in summands:
        inner = Poly.of(monomial).as_atom
        base = inner.args[0].as_atom if inner and inner.kind == "log" else None
        bases.append(base if base and ctx.is_positive(base) else ctx.table.function("exp", Poly.of(monomial)))
    result = UNIT
    for base, (_, c) in zip(bases, summands, strict=True):
        result = result * base.power(c)
    if result.term is term:
        return Equal(term, result)

    def build() -> Step:
        parts: list[Weighted] = []
        weight, z = ONE, arg.term
        for place, (base, (monomial, c)) in enumerate(zip(bases, summands, strict=True)):
            x, y, a = Poly.of(monomial).term, Poly(dict(summands[place + 1 :])).term, numeral(c)
            split = equation(ctx, z, apply("add", apply("mul", a, x), y))
            parts.append((weight, axiom("exp-sum", split, z=z, a=a, x=x, y=y)))
            factor = apply("pow", base.term, a)
            if base.term is not apply("exp", x):
                licence = ctx.licence(base, True)
                assert licence is not None
                same = congruent(
                    apply("pow", apply("exp", x), a), factor, axiom("exp-log", licence.proof(), a=base.term)
                )
                parts.append((apply("mul", weight, apply("exp", y)), same))
            weight, z = apply("mul", weight, factor), y
        if z is not ZERO:
            parts += added(congruent(term, apply("exp", ZERO), equation(ctx, z, ZERO)))
        return equation(ctx, term, result.term, *parts, (weight, axiom("exp-zero")))

    return Equal(term, result, build)
