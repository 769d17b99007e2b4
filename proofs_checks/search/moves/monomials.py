"""One product against another, from hypotheses of that form. In logarithms this is a linear programme."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from proofs_checks.search import signs
from proofs_checks.search.algebra import UNIT, Atom, Poly, Rational, TooLarge
from proofs_checks.search.context import Context, Product
from proofs_checks.search.estimates import Estimate, by_lemma, estimates, of_atom, power_of, rounding_bounds
from proofs_checks.search.facts import Fact
from proofs_checks.search.goals import HOPE, Goal, Later, Move
from proofs_checks.search.lemmas import lemma
from proofs_checks.search.linear import Column, nonnegative_solution

MAX_TERMS = 6
_DEGREES = (1, 2, 8)  # An exponential outgrows these powers, and a logarithm stays under these roots.


class Ratio(NamedTuple):
    """A single term that is at least 1, since `(ratio - 1)*below` is the fact's polynomial less some positive terms."""

    ratio: Poly
    below: Poly
    fact: Fact


Powers = list[tuple[Ratio, Rational]]


def moves(goal: Goal) -> Iterator[Later]:
    if len(goal.poly) == 2 and goal.poly.variables and goal.ctx.points.count:
        yield Later(-HOPE, lambda: _by_ratios(goal))


def _by_ratios(goal: Goal) -> Iterator[Move]:
    ctx, (low, high) = goal.ctx, (Poly.of(*term) for term in sorted(goal.poly, key=lambda term: term[1]))
    if min(goal.poly.terms.values()) * max(goal.poly.terms.values()) > 0:
        return
    if not all(map(ctx.is_positive, goal.poly.atoms)):
        return
    given = [ratio for fact in ctx.facts for ratio in _ratios(ctx, fact)]
    atoms = [it for it in sorted(goal.poly.inside) if it.kind != "var" and it.term.variables and ctx.is_positive(it)]
    for facts in (
        (fact for atom in atoms for fact in _near_bounds(ctx, atom)),
        (fact for atom in atoms for fact in _far_bounds(ctx, atom, max(map(abs, goal.poly.by_power(atom))), given)),
    ):
        given += [ratio for fact in facts for ratio in _ratios(ctx, fact)]
        powers, margin = _best_product(ctx, high * (-low) ** -1, given)
        if powers and margin > -1e-9:  # What is left is a constant, and is checked exactly.
            yield from goal.less("monomials", -1, _dividing(ctx, high, powers))
            return


def _ratios(ctx: Context, fact: Fact) -> Iterator[Ratio]:
    """Where one positive term is at least a sum of others, it is at least each."""
    above = Poly({monomial: c for monomial, c in fact.poly if c > 0})
    if len(above) == 1 and len(fact.poly) <= MAX_TERMS and all(map(ctx.is_positive, fact.poly.atoms)):
        for monomial, c in above - fact.poly:
            yield Ratio(above * Poly.of(monomial, c) ** -1, Poly.of(monomial, c), fact)


def _near_bounds(ctx: Context, atom: Atom) -> Iterator[Fact]:
    """By its kind, and from the range of its one variable."""
    yield from signs.own_bounds(ctx, atom)
    for leaf in estimates(ctx, atom.poly.variables[0]) if len(atom.poly.variables) == 1 else ():
        yield from _constant_bounds(ctx, atom, leaf) if not leaf.value.variables else ()
    arg = atom.args[0]
    yield from rounding_bounds(ctx, atom)
    for degree in _DEGREES if atom.kind == "log" else ():
        yield from lemma(ctx, "log-tangent", a=power_of(ctx, arg, mpq(1, degree)), c=UNIT)


def _far_bounds(ctx: Context, atom: Atom, exponent: Rational, given: Sequence[Ratio]) -> Iterator[Fact]:
    """From a lower bound on its one variable that the other ratios imply; and `exp(u) >= (u/k)^k`."""
    if len(atom.poly.variables) == 1:
        x = atom.poly.variables[0].poly
        powers, margin = _best_product(ctx, x, given)
        if len(powers) > 1 and 1 < margin < 200 and (used := _dividing(ctx, x, powers)):
            least = Poly.constant(2 ** int(margin / math.log(2) - 1e-6))
            gaps = (math.prod((fact.poly for fact in facts), start=UNIT) for _, facts in used)
            if rest := ctx.evident((x - least - sum(gaps, Poly({}))).expanded):
                leaf = Estimate(x, False, least, False, lambda: ctx.combine(x - least, [*used, (1, [rest])]))
                yield from _constant_bounds(ctx, atom, leaf)
    for degree in _DEGREES if atom.kind == "exp" and exponent else ():
        yield from lemma(ctx, "exp-tangent", a=atom.args[0] * (exponent / mpq(degree)))


def _constant_bounds(ctx: Context, atom: Atom, leaf: Estimate) -> Iterator[Fact]:
    bounds = (of_atom(ctx, atom, is_upper, leaf) for is_upper in (False, True))
    return (bound.prove() for bound in bounds if bound and not bound.value.variables)


def _logarithm(ctx: Context, term: Poly) -> Column:
    [(monomial, c)] = term
    constant = Poly.of(tuple(factor for factor in monomial if not factor[0].term.variables), c)
    size = float(ctx.points.values(constant).log[0])
    if not math.isfinite(size):
        raise TooLarge
    return {"constant": mpq(round(size, 12)), **{atom: exponent for atom, exponent in monomial if atom.term.variables}}


def _best_product(ctx: Context, term: Poly, given: Sequence[Ratio]) -> tuple[Powers, float]:
    """The term as a product of powers of the ratios, and the logarithm of the constant left, which is the largest."""
    target, columns = _logarithm(ctx, term), [_logarithm(ctx, it.ratio) for it in given]
    weights = nonnegative_solution(columns, target, least="constant") if given else None
    if weights is None:
        return [], -math.inf
    margin = target["constant"] - sum(weight * it["constant"] for weight, it in zip(weights, columns, strict=True))
    return [pair for pair in zip(given, weights, strict=True) if pair[1]], float(margin)


def _dividing(ctx: Context, term: Poly, powers: Powers) -> list[Product]:
    """What the term loses as it is divided by each power in turn. Empty if a sign is wanting."""
    used: list[Product] = []
    for (ratio, below, fact), weight in powers:
        term = term * power_of(ctx, ratio, -weight)
        dropped = ctx.evident(((ratio - 1) * below - fact.poly).expanded)
        divisor, rest = ctx.sign(below), ctx.sign(term)
        if not (dropped and divisor and rest):
            return []
        excess = ctx.combine((ratio - 1).expanded, [(1, [fact]), (1, [dropped])], [divisor.fact])
        if weight != 1:
            name = "power-increasing" if excess.strict else "power-monotone"
            excess = by_lemma(ctx, name, [excess], a=UNIT, b=ratio.expanded, p=Poly.constant(weight))
        used.append((1, [rest.fact, excess]))
    return used
