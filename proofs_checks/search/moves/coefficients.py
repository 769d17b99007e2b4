"""A polynomial in one bounded quantity is non-negative if its coefficients in a non-negative basis are."""

from collections.abc import Iterator
from functools import partial
from math import comb

from proofs_checks.search.algebra import NOUGHT, UNIT, Atom, Poly, rational_gcd
from proofs_checks.search.context import Product
from proofs_checks.search.estimates import Estimate, estimates, of_power
from proofs_checks.search.facts import Fact
from proofs_checks.search.goals import Goal, Later, Move

MAX_DEGREE = 24


def moves(goal: Goal) -> Iterator[Later]:
    atoms = [atom for atom in goal.poly.atoms if atom.term.variables and atom.kind != "sum"]
    for atom in atoms if goal.ctx.points.count else ():
        is_hidden = any(atom in other.inside for other in atoms if other != atom) or any(
            atom in a.inside for a in goal.poly.atoms if a.kind == "sum"
        )
        yield Later(1.5 if is_hidden or atom.kind in ("log", "exp") else -0.5, partial(_in_powers_of, goal, atom))


def shifted(coefficients: list[Poly], origin: Poly) -> list[Poly]:
    """The coefficients in powers of `y - origin`, from those in powers of y."""
    result = list(coefficients)
    for start in range(len(result) - 1):
        for k in range(len(result) - 2, start - 1, -1):
            result[k] = (result[k] + result[k + 1] * origin).expanded
    return result


def bernstein(coefficients: list[Poly], low: Poly, high: Poly) -> list[Poly]:
    """The b[k] with `p * (high - low)^n = sum of b[k] * (y - low)^k * (high - y)^(n - k)`."""
    degree, width, scale = len(coefficients) - 1, high - low, UNIT
    scaled = []
    for c in shifted(coefficients, low):
        scaled.append((c * scale).expanded)
        scale = scale * width
    return [sum((scaled[j] * comb(degree - j, k - j) for j in range(k + 1)), NOUGHT) for k in range(degree + 1)]


def _in_powers_of(goal: Goal, atom: Atom) -> Iterator[Move]:
    ctx = goal.ctx
    groups = goal.poly.by_power(atom)
    unit = rational_gcd(groups)
    if min(groups) < 0 or not unit:
        return
    if not ctx.licence(atom, False) and unit.denominator == 1:
        unit = 1
    degree = int(max(groups) / unit)
    if degree > MAX_DEGREE:
        return
    powers = [groups.get(k * unit, NOUGHT) for k in range(degree + 1)]
    ends = [end for bound in estimates(ctx, atom) if len(bound.value) <= 6 and (end := of_power(ctx, bound, unit))]
    lows, highs = ([end for end in ends if end.is_upper == side][:3] for side in (False, True))
    for end in lows + highs if degree > 1 else ():
        around = [c * (-1 if end.is_upper and k % 2 else 1) for k, c in enumerate(shifted(powers, end.value))]
        yield from _by_basis(goal, [(c, [end] * k) for k, c in enumerate(around)], [], 0.5)
    for low in lows:
        for high in highs:
            weights = bernstein(powers, low.value, high.value)
            if all(map(ctx.points.allows, weights)) and (width := ctx.shown((high.value - low.value).expanded, True)):
                basis = [(c, [low] * k + [high] * (degree - k)) for k, c in enumerate(weights)]
                yield from _by_basis(goal, basis, [width] * degree, 0.5)


def _by_basis(goal: Goal, basis: list[tuple[Poly, list[Estimate]]], scale: list[Fact], cost: float) -> Iterator[Move]:
    ctx = goal.ctx
    basis = [(c, factors) for c, factors in basis if c]
    if not all(ctx.points.allows(c) for c, _ in basis):
        return

    def finish(facts: list[Fact]) -> Fact:
        products: list[Product] = [
            (1, [f, *(end.prove() for end in ends)]) for f, (_, ends) in zip(facts, basis, strict=True)
        ]
        return ctx.combine(goal.poly, products, scale)

    sharp = [k for k, (c, ends) in enumerate(basis) if all(end.strict for end in ends) and ctx.points.allows(c, True)]
    for strict in sharp[:2] if goal.strict else [-1]:
        yield Move("coefficients", cost, [goal.need(c, k == strict) for k, (c, _) in enumerate(basis)], finish)
