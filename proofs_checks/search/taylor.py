"""The sign of a function of one variable on an interval, from its Taylor polynomial at one end."""

from __future__ import annotations

from fractions import Fraction
from math import comb, factorial
from typing import TYPE_CHECKING

import numpy as np
from gmpy2 import mpq

from proofs_checks.kernel.core import ONE, compare, minus, negative
from proofs_checks.kernel.derivatives import differentiate
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search.algebra import NOUGHT, Atom, Poly, Rational, is_counting
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.facts import Equal, ready
from proofs_checks.search.points import Points
from proofs_checks.search.ranges import BITS, Box, Range, Ranges, enclosing, limits
from proofs_checks.search.steps import Proof, Step, assumed, cut, restated
from symbolic.terms import Term, apply, number, substitute

if TYPE_CHECKING:
    from proofs_checks.search.context import Context

TAYLOR_ORDER = 7  # Beyond the order to which the function vanishes.
MAX_ORDER = 20
FAR = Fraction(10**300)


def rise(ctx: Context, term: Term, x: Term, box: Box, towards: int, slope: Step | None = None) -> Step:
    """The term at x is at least what it is at the end from which one looks `towards` x.

    `slope` gives the sign of the derivative at x. Without it, an enclosure does.
    """
    t = ctx.table.fresh("t").term
    function = substitute(term if towards > 0 else negative(term), {x: t})
    end, far = number(box[x][towards < 0]), towards > 0
    low, high = (end, x) if far else (x, end)
    # Since t lies between the end and x, it keeps the far limit of x.
    link = compare(x, ">=", t) if far else compare(t, ">=", x)
    inside = Step("combine", [assumed(limits(x, *box[x])[far]), assumed(link)], limits(t, *box[x])[far], ONE, ONE)
    derivative, positives = differentiate(function, t)
    moved = {**box, t: box[x]}
    rising = (
        Step("instance", [slope, inside], x, t) if slope else cut(enclosing(apply(">=", derivative), moved), inside)
    )
    smooth = [cut(enclosing(apply(">", positive), moved), inside) for positive in positives]
    return Step("monotone", [assumed(compare(high, ">=", low)), rising, *smooth], t, function, low, high)


class Curve:
    """A function of one variable with its derivatives, simplified in a context that knows only the variable's range."""

    def __init__(self, ctx: Context, symbol: str, term: Term, x: Term, low: Fraction, high: Fraction) -> None:
        self.symbol, self.term, self.low, self.high = symbol, term, low, high
        self.original = x
        base = list(ctx.lineage())[-1]
        self.x: Atom = base.table.fresh("y")
        grid = np.linspace(float(max(low, -FAR)), float(min(high, FAR)), 33)
        self.ctx = base.assuming(*limits(self.x.term, low, high), points=Points({self.x.term: grid}, len(grid)))
        self.derivatives: list[Equal] = [self.ctx.normal(substitute(term, {x: self.x.term}))]
        self.positive: dict[Term, None] = {}
        self.is_smooth = True
        self._points: dict[Fraction, Ranges] = {}
        self._values: dict[tuple[Poly, Fraction], Range | None] = {}
        first = self.derivatives[0].poly.expanded
        self.is_polynomial = all(atom == self.x and is_counting(e) for m in first.terms for atom, e in m)

    def _derivative(self, order: int) -> Poly | None:
        while len(self.derivatives) <= order and self.is_smooth:
            try:
                slope, positive = differentiate(self.ctx.embedded(self.derivatives[-1].poly.expanded), self.x.term)
                self.positive.update(dict.fromkeys(positive))
                self.derivatives.append(self.ctx.normal(slope))
                self.is_smooth = len(self.derivatives[-1].poly.expanded) <= 150
            except Refusal:
                self.is_smooth = False
        return self.derivatives[order].poly.expanded if order < len(self.derivatives) else None

    def _at(self, poly: Poly, end: Fraction) -> Range | None:
        if (poly, end) not in self._values:
            x = self.x.term
            point = self._points.setdefault(end, Ranges({x: (end, end)}))
            ends = point.exactly(poly.term) if self.is_polynomial else point(poly.term)
            if (
                ends
                and ends[0] <= 0 <= ends[1]
                and self.ctx.normal(substitute(poly.term, {x: number(end)})).poly.is_zero
            ):
                ends = Fraction(0), Fraction(0)
            self._values[poly, end] = ends
        return self._values[poly, end]

    def by_taylor(self, low: Fraction, high: Fraction) -> Proof | None:
        over = Ranges({self.x.term: (low, high)})
        first = self.derivatives[0].poly.expanded
        heights = {towards: self._at(first, low if towards > 0 else high) for towards in (1, -1)}
        if heights[1] is None or heights[-1] is None:
            return None
        towards = 1 if heights[1] <= heights[-1] else -1  # Expand where it is tightest.
        end = low if towards > 0 else high
        known: list[Fraction] = []  # Lower bounds on the derivatives at that end, in the direction of travel.
        doubts: list[Fraction] = []  # How much the remainder leaves open, at each order.
        for order in range(MAX_ORDER + 1 if not self.is_polynomial else 200):
            poly = self._derivative(order)
            if poly is None or not all(map(over.is_positive, self.positive)):
                return None
            sign = towards**order
            here = self._at(poly, end)
            whole = over(poly.term) if not self.is_polynomial else here
            if whole is None or here is None:
                return None
            bounds = [*known, min(sign * e for e in whole)]
            if (
                order
                and not (self.is_polynomial and poly.variables)
                and (weights := self._bernstein(bounds, high - low))
            ):
                return lambda: self._build(bounds, weights, low, high, towards)
            known.append(min(sign * e for e in here))
            if not self.is_polynomial:
                doubts.append((whole[1] - whole[0]) * (high - low) ** order / factorial(order))
                if order > 2 and doubts[-3] < doubts[-2] < doubts[-1]:  # The interval is too wide for the series.
                    return None
            if not poly.variables or (not self.is_polynomial and sum(map(bool, known)) > TAYLOR_ORDER):
                return None
        return None

    def _bernstein(self, derivatives: list[Fraction], width: Fraction) -> list[Rational] | None:
        """The Taylor polynomial's Bernstein coefficients on [0, width], if they have the sign wanted."""
        degree = len(derivatives) - 1
        scaled = [mpq(d) * mpq(width) ** j / factorial(j) / comb(degree, j) for j, d in enumerate(derivatives)]
        weights = [sum(scaled[j] * comb(k, j) for j in range(k + 1)) for k in range(degree + 1)]
        return weights if min(weights) > 0 or (min(weights) == 0 and self.symbol == ">=") else None

    def _build(
        self, bounds: list[Fraction], weights: list[Fraction], low: Fraction, high: Fraction, towards: int
    ) -> Step:
        ctx, x, degree = self.ctx, self.x, len(bounds) - 1
        box, end = {x.term: (low, high)}, low if towards > 0 else high
        own = [assumed(limit) for limit in limits(x.term, low, high)]
        wide = [restated(limit, *own) for limit in limits(x.term, self.low, self.high)]
        near, far = (ctx.fact_of(step.formula, ready(step)) for step in own[::towards])

        def taylor(order: int) -> Poly:
            return sum((near.poly**j * (mpq(d) / factorial(j)) for j, d in enumerate(bounds[order:])), NOUGHT)

        def excess(order: int) -> Term:
            return minus(
                apply("mul", number(towards**order), self.derivatives[order].poly.expanded.term), taylor(order).term
            )

        step = None if self.is_polynomial else enclosing(apply(">=", excess(degree)), box)
        for order in range(degree - 1, -1, -1) if step else ():
            assert step is not None
            slope = differentiate(excess(order) if towards > 0 else negative(excess(order)), x.term)[0]
            parts = [(ONE, step), *((number(towards ** (order + 1)), s) for s in self.derivatives[order + 1].steps)]
            risen = rise(ctx, excess(order), x.term, box, towards, cut(derive(ctx, apply(">=", slope), parts), *wide))
            step = Step(
                "combine",
                [risen, self._at_end(order, bounds[order], end, towards)],
                apply(">=", excess(order)),
                ONE,
                ONE,
            )
        least, scale = min(weights), mpq(high - low) ** -degree
        products = [
            ((w - least) * scale * comb(degree, k), [near] * k + [far] * (degree - k))
            for k, w in enumerate(weights)
            if w > least
        ]
        polynomial = ctx.combine(taylor(0), products, constant=least, check=False)
        goal = apply(self.symbol, self.derivatives[0].term)
        done = cut(
            derive(ctx, goal, added(polynomial.proof(), *([step] if step else []), *self.derivatives[0].steps)), *wide
        )
        return Step("instance", [done], x.term, self.original)

    def _at_end(self, order: int, bound: Fraction, end: Fraction, towards: int) -> Step:
        height = apply(
            "mul",
            number(towards**order),
            substitute(self.derivatives[order].poly.expanded.term, {self.x.term: number(end)}),
        )
        formula = apply(">=", minus(height, number(bound)))
        try:
            return Step("enclose", (), formula, number(BITS + 32))
        except Refusal:  # It is exactly zero.
            return derive(self.ctx, formula, added(*self.ctx.normal(formula.args[0]).steps))
