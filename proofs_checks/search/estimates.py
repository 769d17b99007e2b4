"""Bounds on single atoms, and how they carry through powers, logarithms, exponentials and sums."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from proofs_checks.search import signs
from proofs_checks.search.algebra import NOUGHT, UNIT, Atom, Monomial, Poly, Rational, numeral
from proofs_checks.search.facts import Fact, Mismatch
from proofs_checks.search.goals import Need
from proofs_checks.search.lemmas import lemma
from symbolic.terms import apply

if TYPE_CHECKING:
    from proofs_checks.search.context import Context, Product


MAX_GROWTH = 2  # Terms that a bracket may gain. The sign of a much longer one is as hard as the goal.
MAX_LEAST = 10  # The points seldom reach the least value of an integer, if it is larger.


class Estimate(NamedTuple):
    """`subject <= value` if it is upper, and else `subject >= value`. `prove` may be called once the needs are met."""

    subject: Poly
    is_upper: bool
    value: Poly
    strict: bool
    prove: Callable[[], Fact]
    needs: Sequence[Need] = ()

    @property
    def gap(self) -> Poly:
        return ((self.value - self.subject) * (1 if self.is_upper else -1)).expanded

    @property
    def ends(self) -> tuple[Poly, Poly]:
        return (self.subject, self.value) if self.is_upper else (self.value, self.subject)


def power_of(ctx: Context, base: Poly, exponent: Rational) -> Poly:
    return ctx.normal(apply("pow", ctx.embedded(base), numeral(exponent))).poly


def function_of(ctx: Context, op: str, arg: Poly) -> Poly:
    return ctx.normal(apply(op, ctx.embedded(arg))).poly


def by_lemma(ctx: Context, name: str, given: Sequence[Fact] = (), **values: Poly) -> Fact:
    for fact in lemma(ctx, name, given, **values):
        return fact
    raise Mismatch


def from_fact(ctx: Context, fact: Fact, atom: Atom) -> Iterator[Estimate]:
    """Solve a fact in which the atom occurs to just one power."""
    groups = fact.poly.by_power(atom)
    rest = groups.pop(0, NOUGHT)
    if len(groups) != 1:
        return
    [(exponent, factor)] = groups.items()
    sign = ctx.sign(factor) if atom not in rest.inside | factor.inside else None
    if sign is None or not sign.fact.strict:
        return
    value = ctx.cancelled(-rest * power_of(ctx, sign.fact.poly, -1) * sign.sign)
    gap = ((atom.power(exponent) - value) * sign.sign).expanded
    bound = Estimate(
        atom.power(exponent),
        sign.sign < 0,
        value,
        fact.strict,
        cache(lambda: ctx.combine(gap, [(1, [fact])], [sign.fact])),
    )
    if exponent == 2 and bound.is_upper and not ctx.licence(atom, False) and (natural := ctx.shown(value)):
        for side in (1, -1):
            prove = cache(
                lambda side=side: by_lemma(ctx, "root-of-square", [bound.prove(), natural], a=atom.poly * side, b=value)
            )
            yield Estimate(atom.poly, side > 0, power_of(ctx, value, mpq(1, 2)).expanded * side, False, prove)
    elif root := of_power(ctx, bound, 1 / mpq(exponent), atom.poly) if exponent != 1 else bound:
        yield root


def estimates(ctx: Context, atom: Atom) -> list[Estimate]:
    """The bounds that the hypotheses and the atom's own kind give."""
    key = ("estimates", atom)
    if key not in ctx.memo:
        ctx.memo[key] = []
        facts = [fact for fact in ctx.facts if atom in fact.poly.atoms] + signs.own_bounds(ctx, atom)
        facts += rounding_bounds(ctx, atom)
        found = [bound for fact in facts for bound in from_fact(ctx, fact, atom)]
        if atom.kind == "var" and not any(not bound.is_upper and not bound.value.variables for bound in found):
            sign = signs.of_atom(ctx, atom)
            found += list(from_fact(ctx, sign.fact, atom)) if sign else []
        ctx.memo[key] = found
    return ctx.memo[key]


def rounding_bounds(ctx: Context, atom: Atom) -> list[Fact]:
    """A positive floor or ceiling is within a factor 2 of its argument. The points suggest its least value."""
    if atom.kind not in ("floor", "ceil"):
        return []
    [a], seen = atom.args, ctx.points.floats(atom.poly)
    if not 0.5 < (least := seen[seen == seen].min(initial=math.inf)) < math.inf:
        return []
    k = Poly.constant(round(least) if least < MAX_LEAST else 1)
    return lemma(ctx, f"{atom.kind}-ratio", (), atom, a=a) + lemma(ctx, f"{atom.kind}-at-least", (), atom, a=a, k=k)


def far_estimates(ctx: Context, atom: Atom) -> Iterator[Estimate]:
    """The same, with any `max` or `min` in a bound replaced by a bound on that."""
    own = list(estimates(ctx, atom))
    if atom.kind == "max":
        for fact in lemma(ctx, "max-below-sum", (), atom, a=atom.args[0], b=atom.args[1]):
            own += from_fact(ctx, fact, atom)
    for bound in own:
        inner = next((it for it in bound.value.atoms if it.kind in ("max", "min") and it < atom), None)
        if inner is None:
            yield bound
        for leaf in far_estimates(ctx, inner) if inner else ():
            if further := of_poly(ctx, bound.value, bound.is_upper, leaf):
                yield _chained(ctx, bound, further)


def _chained(ctx: Context, first: Estimate, second: Estimate) -> Estimate:
    whole = first._replace(value=second.value, strict=first.strict or second.strict)
    return whole._replace(prove=cache(lambda: ctx.combine(whole.gap, [(1, [first.prove()]), (1, [second.prove()])])))


def of_power(ctx: Context, bound: Estimate, exponent: Rational, expected: Poly | None = None) -> Estimate | None:
    if exponent == 1:
        return bound
    low, high = bound.ends
    natural = ctx.shown(low.expanded, exponent < 0)
    if natural is None:
        return None
    subject, value = (power_of(ctx, side, exponent) for side in (bound.subject, bound.value))
    if (expected is not None and subject != expected) or value.is_settled < bound.value.is_settled:
        return None
    name = (("monotone", "increasing"), ("antitone", "decreasing"))[exponent < 0][bound.strict]
    prove = cache(
        lambda: by_lemma(ctx, f"power-{name}", [bound.prove(), natural], a=low, b=high, p=Poly.constant(exponent))
    )
    return Estimate(subject, bound.is_upper == (exponent > 0), value, bound.strict, prove, bound.needs)


def of_atom(ctx: Context, atom: Atom, is_upper: bool, leaf: Estimate) -> Estimate | None:
    """What a bound on an atom inside it gives."""
    if atom.poly == leaf.subject:
        return leaf if leaf.is_upper == is_upper else None
    inner = of_poly(ctx, atom.args[0], is_upper, leaf) if atom.kind in ("sum", "log", "exp") else None
    if inner and atom.kind != "exp" and len(inner.value) > len(atom.args[0]) + MAX_GROWTH:
        return None
    if inner is None or atom.kind == "sum":
        return inner and inner._replace(subject=atom.poly)
    low, high = inner.ends
    given = [ctx.shown(low, True)] if atom.kind == "log" else []
    if None in given:
        return None
    name = f"{atom.kind}-{'increasing' if inner.strict else 'monotone'}"
    prove = cache(lambda: by_lemma(ctx, name, [inner.prove(), *filter(None, given)], a=low, b=high))
    return Estimate(atom.poly, is_upper, function_of(ctx, atom.kind, inner.value), inner.strict, prove, leaf.needs)


def of_poly(ctx: Context, poly: Poly, is_upper: bool, leaf: Estimate, together: bool = False) -> Estimate | None:
    """Put the bound for its atom in each place where that moves the polynomial the right way.

    With `together`, terms in which the atom occurs alike are treated as one, if their sum has a sign.
    """
    target = leaf.subject.as_atom
    groups = poly.by_factors(atom for atom in poly.atoms if target in atom.inside)
    value = groups.pop((), NOUGHT)
    steps: list[tuple[list[Fact], Estimate]] = []
    for monomial, factor in groups.items():
        is_one = len(factor) == 1 or (together and ctx.sign(factor))
        for piece in [factor] if is_one else [Poly.of(*summand) for summand in factor]:
            value = value + _of_product(ctx, piece, monomial, is_upper, leaf, steps)
    if not steps:
        return None
    value = value.expanded
    gap = ((value - poly) * (1 if is_upper else -1)).expanded
    strict = any(bound.strict and all(fact.strict for fact in facts) for facts, bound in steps)

    def prove() -> Fact:
        products: list[Product] = [(1, [*facts, bound.prove()]) for facts, bound in steps]
        return ctx.combine(gap, products)

    return Estimate(poly, is_upper, value, strict, cache(prove), leaf.needs)


def _of_product(
    ctx: Context,
    factor: Poly,
    monomial: Monomial,
    is_upper: bool,
    leaf: Estimate,
    steps: list[tuple[list[Fact], Estimate]],
) -> Poly:
    """Replace the monomial's factors one at a time, while the others have a sign."""
    factors = [factor, *(atom.power(exponent) for atom, exponent in monomial)]
    for place, (atom, exponent) in enumerate(monomial, 1):
        others = [ctx.sign(other) for k, other in enumerate(factors) if k != place]
        if all(others) and (
            exponent == 1 or ctx.licence(atom, False) or (signs.of_atom(ctx, atom) and ctx.licence(atom, False))
        ):
            is_flipped = sum(sign.sign < 0 for sign in others if sign) % 2 == 1
            bound = of_atom(ctx, atom, is_upper ^ is_flipped ^ (exponent < 0), leaf)
            if bound := bound and of_power(ctx, bound, exponent):
                steps.append(([sign.fact for sign in others if sign], bound))
                factors[place] = bound.value
    product = UNIT
    for other in factors:
        product = product * other
    return product
