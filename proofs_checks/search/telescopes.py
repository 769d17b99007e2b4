"""Guesses at closed forms that bound a sum. A short search proves each, by induction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gmpy2 import mpq

from proofs_checks.kernel.core import minus
from proofs_checks.kernel.derivatives import differentiate
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search.algebra import NOUGHT, UNIT, Atom, Poly, is_counting, numeral
from proofs_checks.search.estimates import Estimate, function_of, power_of
from proofs_checks.search.facts import ready
from proofs_checks.search.linear import nonnegative_solution
from symbolic.terms import Term, apply, at_index, substitute

if TYPE_CHECKING:
    from proofs_checks.search.context import Context


TELESCOPE_STEPS = 60


def closed_forms(ctx: Context, atom: Atom) -> list[Estimate]:
    key = ("closed forms", atom)
    if key not in ctx.memo and "closed form" not in ctx.search.under_way:
        ctx.search.under_way.add("closed form")  # Or each guess would be tried on the proof of every other.
        try:
            ctx.memo[key] = list(_proved_guesses(ctx, atom))
        finally:
            ctx.search.under_way.remove("closed form")
    return ctx.memo.get(key, [])


def _proved_guesses(ctx: Context, atom: Atom) -> Iterator[Estimate]:
    index, _ = atom.summand
    low, high = atom.args

    def at(term: Term, value: Poly) -> Poly:
        return ctx.normal(substitute(term, {index.term: value.term})).poly

    guesses = []
    if (exact := _antidifference(ctx, atom)) is not None:
        guesses.append(at(exact, high) - at(exact, low - 1))
    elif (integral := _antiderivative(ctx, atom)) is not None:
        first = ctx.normal(at_index(atom.term.args[0], low.term)).poly
        # The first term, and for each later one the integral over a unit interval before, around or after it.
        guesses += [first + at(integral, high + shift) - at(integral, low + shift) for shift in (0, mpq(1, 2), 1)]
    elif (telescoping := _gosper(ctx, atom)) is not None:
        guesses.append(at(telescoping, high + 1) - at(telescoping, low))
    for guess in guesses:
        for is_upper in (True, False):
            gap = ((guess - atom.poly) * (1 if is_upper else -1)).expanded
            if (
                guess.is_settled
                and ctx.points.allows(gap)
                and (fact := ctx.search.solve(ctx, gap, False, TELESCOPE_STEPS))
            ):
                yield Estimate(atom.poly, is_upper, guess.expanded, False, ready(fact))


def _antidifference(ctx: Context, atom: Atom) -> Term | None:
    """F with `F(i) - F(i - 1) = i^k * r^i`. It is a polynomial times r^i, found from the leading coefficient down."""
    index, body = atom.summand
    [(degree, growth)] = body.by_power(index).items()
    rate = function_of(ctx, "log", growth).by_power(index) if all(a.kind == "exp" for a in growth.atoms) else {0: UNIT}
    if (
        not (degree == 0 or is_counting(degree))
        or degree > 8
        or set(rate) - {1}
        or any(index in r.inside for r in rate.values())
    ):
        return None
    fall = function_of(ctx, "exp", -rate[1]) if rate else UNIT  # 1/r
    remainder, total = index.power(degree), NOUGHT
    for k in range(int(degree), -1, -1):
        lead = remainder.by_power(index).get(k, NOUGHT)
        c, n = (lead * power_of(ctx, -fall + 1, -1), k) if rate else (lead * mpq(1, k + 1), k + 1)
        total = total + c * index.power(n)
        remainder = remainder - c * (index.power(n) - fall * (index.poly - 1) ** n)
    return apply("mul", total.term, growth.term)


def _gosper(ctx: Context, atom: Atom) -> Term | None:
    """G with `G(i + 1) - G(i)` the summand, where G is the summand times a quadratic."""
    inner, index = ctx.ranging(*atom.term.args[1:])
    summand = at_index(atom.term.args[0], index.term)
    unknowns = [ctx.table.fresh("c") for _ in range(3)]
    quadratic = sum((c.poly * index.power(k) for k, c in enumerate(unknowns)), NOUGHT)
    guess = apply("mul", quadratic.term, summand)
    step = minus(substitute(guess, {index.term: (index.poly + 1).term}), guess)
    parts = inner.normal(minus(step, summand)).poly.cleared[1].by_factors(unknowns)
    columns = [(parts.get(((c, 1),), NOUGHT) * sign).terms for c in unknowns for sign in (1, -1)]
    weights = nonnegative_solution(columns, (-parts[()]).terms) if () in parts else None
    if weights is None:
        return None
    found = {c.term: numeral(weights[2 * k] - weights[2 * k + 1]) for k, c in enumerate(unknowns)}
    return substitute(guess, {**found, index.term: atom.summand[0].term})


def _antiderivative(ctx: Context, atom: Atom) -> Term | None:
    """By substitution: the summand is `u^e` or `log u` times the derivative of u, for a u that is seen in it."""
    index, body = atom.summand
    inner, same_index = ctx.ranging(*atom.term.args[1:])
    [(monomial, _)] = body

    def quotient(term: Term) -> Term | None:
        """The term, scaled so that its derivative is the summand."""
        try:
            slope = inner.normal(differentiate(term, index.term)[0]).poly
        except Refusal:
            return None
        ratio = inner.normal(apply("mul", body.term, apply("pow", slope.term, numeral(-1)))).poly if slope else body
        return apply("mul", ratio.term, term) if index not in ratio.inside else None

    guesses = [apply("mul", body.term, index.term), body.term]  # The first is for a symbolic power of the index.
    for u, exponent in monomial:
        guesses.append(apply("log", u.term) if exponent == -1 else u.power_term(exponent + 1))
        if u.kind == "log" and exponent == 1:
            guesses.append(apply("mul", u.args[0].term, minus(u.term, UNIT.term)))
    return next(filter(None, map(quotient, guesses)), None) if same_index == index else None
