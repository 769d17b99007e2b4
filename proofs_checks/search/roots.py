"""Where a polynomial in atoms vanishes, as far as that can be written down. These are only guesses."""

from collections.abc import Iterator

from proofs_checks.search.algebra import NOUGHT, Atom, Poly, Rational, rational_gcd
from proofs_checks.search.context import Context
from proofs_checks.search.estimates import function_of, power_of


def roots(ctx: Context, poly: Poly, x: Atom) -> Iterator[Poly]:
    """Values of x that make a factor vanish, where they can be written down."""
    for factor in ctx.factored(poly).atoms if poly else ():
        if x in factor.inside and factor.kind in ("sum", "log"):
            equation = factor.args[0] - int(factor.kind == "log")
            yield from (root for root in _solutions(ctx, equation.expanded, x, 2) if root.is_settled >= poly.is_settled)


def _solutions(ctx: Context, poly: Poly, x: Atom, depth: int) -> Iterator[Poly]:
    groups = poly.by_factors(atom for atom in poly.atoms if x in atom.inside)
    moving = sorted({atom for monomial in groups for atom, _ in monomial})
    if len(moving) == 1:
        [atom] = moving
        for value in _polynomial_solutions(ctx, poly.by_power(atom)):
            if atom == x:
                yield value
            elif depth and atom.kind in ("sum", "log", "exp"):
                inverse = {"log": "exp", "exp": "log"}.get(atom.kind)
                if atom.kind != "exp" or ctx.points.allows(value, True):
                    yield from _solutions(
                        ctx,
                        (atom.args[0] - (function_of(ctx, inverse, value) if inverse else value)).expanded,
                        x,
                        depth - 1,
                    )
    elif len(groups) == 2 and depth and all(atom.kind == "exp" or atom == x for atom in moving):
        first, second = (Poly.of(monomial) * factor for monomial, factor in groups.items())
        sign = 1 if ctx.points.allows(first) else -1
        if ctx.points.allows(first * sign, True) and ctx.points.allows(second * -sign, True):
            logs = (function_of(ctx, "log", first * sign) - function_of(ctx, "log", second * -sign)).expanded
            yield from _solutions(ctx, logs, x, depth - 1)


def _polynomial_solutions(ctx: Context, groups: dict[Rational, Poly]) -> Iterator[Poly]:
    unit = rational_gcd(groups)
    if not unit or 0 not in groups or min(groups) < 0 or max(groups) > 2 * unit:
        return
    c, b, a = (groups.get(k * unit, NOUGHT) for k in range(3))
    values = [-c * power_of(ctx, b, -1)] if not a else []
    discriminant = (b * b - a * c * 4).expanded
    if a and len(discriminant) <= 6 and ctx.points.allows(discriminant):
        values = [
            (power_of(ctx, discriminant, rational_gcd([1]) / 2) * sign - b) * power_of(ctx, a * 2, -1)
            for sign in (1, -1)
        ]
    for value in map(ctx.cancelled, values):
        if unit == 1:
            yield value
        elif ctx.points.allows(value):
            yield power_of(ctx, value, 1 / unit)
