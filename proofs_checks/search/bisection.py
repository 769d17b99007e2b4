"""Signs on a box, by interval arithmetic, Taylor polynomials and bisection.

Each proof here assumes only the box's own limits, `x >= a` and `b >= x` with numerals a and b.
"""

from __future__ import annotations

from fractions import Fraction
from math import comb, factorial
from typing import TYPE_CHECKING

from gmpy2 import mpq

from proofs_checks.kernel.core import ONE, compare, minus, negative
from proofs_checks.kernel.derivatives import differentiate
from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search.algebra import NOUGHT, Atom, Poly, Rational, is_counting
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.facts import Equal, ready
from proofs_checks.search.points import Points
from proofs_checks.search.steps import Proof, Step, assumed, by_sign, cut, restated
from symbolic.terms import Term, apply, number, substitute

if TYPE_CHECKING:
    from proofs_checks.search.context import Context

import numpy as np

Range = tuple[Fraction, Fraction]
Box = dict[Term, Range]

BITS = 96
TAYLOR_ORDER = 7  # Beyond the order to which the function vanishes.
MAX_ORDER = 20
MAX_HALVINGS = 70
FAR = Fraction(10**300)


class TooManyBoxes(Exception):
    pass


def limits(x: Term, low: Fraction, high: Fraction) -> tuple[Term, Term]:
    return compare(x, ">=", number(low)), compare(number(high), ">=", x)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in a closed interval."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    whole = -(-low // 1)
    return (
        Fraction(whole)
        if whole <= high
        else whole - 1 + 1 / simplest_between(1 / (high - whole + 1), 1 / (low - whole + 1))
    )


def enclosed(enclosure: Enclosure, term: Term) -> Range | None:
    """Short rationals around a term's value."""
    try:
        value = enclosure.value(term)
    except Refusal:
        return None
    if isinstance(value, Fraction):
        return value, value
    if value.magnitude > 4000:
        return None
    low, high, shift = value.in_units(max(value.magnitude, -4000) - 60)
    return (low - 1) * Fraction(2) ** shift if low else Fraction(0), (high + 1) * Fraction(
        2
    ) ** shift if high else Fraction(0)


def _enclosing(formula: Term, box: Box) -> Step:
    sides = [term for x, ends in box.items() if x in formula.variables for term in (x, *map(number, ends))]
    return Step("enclose", (), formula, number(BITS), *sides)


def _middle(low: Fraction, high: Fraction) -> Fraction:
    for special in (0, 1):  # Where bounds are most often tight.
        if low < special < high:
            return Fraction(special)
    if low > 0 and high > 16 * low:
        return low * (1 << int(high / low).bit_length() // 2)
    return simplest_between(low + (high - low) * 2 / 5, high - (high - low) * 2 / 5)


def _moved(step: Step, x: Term, t: Term, low: Fraction, high: Fraction, towards: int) -> Step:
    """A step about x in [low, high], said of a t that lies between x and the end from which it looks `towards` x."""
    own, moved = limits(x, low, high), limits(t, low, high)
    far = towards > 0
    link = compare(x, ">=", t) if far else compare(t, ">=", x)
    return Step("instance", [step, Step("combine", [assumed(own[far]), assumed(link)], moved[far], ONE, ONE)], x, t)


class Bisection:
    def __init__(self, ctx: Context, strict: bool, boxes: int) -> None:
        self.ctx, self.symbol, self.boxes_left = ctx, ">" if strict else ">=", boxes
        self._curves: dict[tuple[Term, Term], _Curve] = {}
        self._slopes: dict[tuple[Term, Term], tuple[Term, Term, list[Term]] | None] = {}

    def prove(self, term: Term, box: Box, depth: int = 0) -> Proof | None:
        self.boxes_left -= 1
        self.ctx.search.spend(self.boxes_left % 3 == 0)
        if self.boxes_left < 0:
            raise TooManyBoxes
        box = {x: ends for x, ends in box.items() if x in term.variables}
        formula, enclosure = apply(self.symbol, term), Enclosure(BITS, box)
        ends = enclosed(enclosure, term)
        if ends and (ends[0] > 0 or (ends[0] == 0 and self.symbol == ">=")):
            return lambda: _enclosing(formula, box)
        if (ends and ends[1] < 0) or depth > MAX_HALVINGS or not box:
            return None
        if len(box) == 1:
            [(x, (low, high))] = box.items()
            if (term, x) not in self._curves:
                self._curves[term, x] = _Curve(self, term, x, low, high)
            curve = self._curves[term, x]
            if proof := curve.low <= low and high <= curve.high and curve.by_taylor(low, high):
                return proof
        else:
            for x in box:
                if towards := self._rises(term, x, box, enclosure):
                    return self._from_face(term, x, box, towards, depth)
        centre = {x: (middle := _middle(*ends), middle) for x, ends in box.items()}
        if (there := enclosed(Enclosure(BITS, centre), term)) and there[1] < 0:
            return None
        x = max(box, key=lambda x: self._spread(term, x, box, enclosure))
        low, high = box[x]
        middle = centre[x][0]
        left = self.prove(term, {**box, x: (low, middle)}, depth + 1)
        right = left and self.prove(term, {**box, x: (middle, high)}, depth + 1)
        if not left or not right:
            return None
        above, below = limits(x, middle, middle)
        return lambda: by_sign(minus(x, number(middle)), [(above, right()), (below, left())], formula)

    def _slope(self, term: Term, x: Term) -> tuple[Term, Term, list[Term]] | None:
        """A fresh t; the derivative at x; and what must be positive."""
        if (term, x) not in self._slopes:
            try:
                self._slopes[term, x] = self.ctx.table.fresh("t").term, *differentiate(term, x)
            except Refusal:
                self._slopes[term, x] = None
        return self._slopes[term, x]

    def _spread(self, term: Term, x: Term, box: Box, enclosure: Enclosure) -> Fraction:
        slope = self._slope(term, x) if len(box) > 1 else None
        ends = slope and enclosed(enclosure, slope[1])
        return (box[x][1] - box[x][0]) * (max(map(abs, ends)) if ends else 10**9)

    def _rises(self, term: Term, x: Term, box: Box, enclosure: Enclosure) -> int:
        slope = self._slope(term, x)
        ends = slope and enclosed(enclosure, slope[1])
        if not slope or not ends or not all((e := enclosed(enclosure, p)) and e[0] > 0 for p in slope[2]):
            return 0
        return 1 if ends[0] > 0 else -1 if ends[1] < 0 else 0

    def _from_face(self, term: Term, x: Term, box: Box, towards: int, depth: int) -> Proof | None:
        """The term is least where x is at one end."""
        face = self.prove(substitute(term, {x: number(box[x][towards < 0])}), box, depth + 1)

        def build() -> Step:
            assert face is not None
            function = term if towards > 0 else negative(term)
            slope = _enclosing(apply(">=", differentiate(function, x)[0]), box)
            return Step(
                "combine", [face(), self.rise(term, x, box, towards, slope)], apply(self.symbol, term), ONE, ONE
            )

        return face and build

    def rise(self, term: Term, x: Term, box: Box, towards: int, slope: Step) -> Step:
        """The term at x is at least what it is at the end from which one looks `towards` x."""
        t = self.ctx.table.fresh("t").term
        function = term if towards > 0 else negative(term)
        smooth = [_enclosing(apply(">", positive), box) for positive in differentiate(function, x)[1]]
        premises = [_moved(step, x, t, *box[x], towards) for step in (slope, *smooth)]
        end = number(box[x][towards < 0])
        low, high = (end, x) if towards > 0 else (x, end)
        return Step(
            "monotone", [assumed(compare(high, ">=", low)), *premises], t, substitute(function, {x: t}), low, high
        )


class _Curve:
    """A function of one variable with its derivatives, simplified in a context that knows only the variable's range."""

    def __init__(self, bisection: Bisection, term: Term, x: Term, low: Fraction, high: Fraction) -> None:
        self.bisection, self.term, self.low, self.high = bisection, term, low, high
        self.original = x
        base = list(bisection.ctx.lineage())[-1]
        self.x: Atom = base.table.fresh("y")
        grid = np.linspace(float(max(low, -FAR)), float(min(high, FAR)), 33)
        self.ctx = base.assuming(*limits(self.x.term, low, high), points=Points({self.x.term: grid}, len(grid)))
        self.derivatives: list[Equal] = [self.ctx.normal(substitute(term, {x: self.x.term}))]
        self.positive: dict[Term, None] = {}
        self.is_smooth = True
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

    def _at(self, poly: Poly, enclosure: Enclosure, end: Fraction) -> Range | None:
        ends = enclosed(enclosure, poly.term)
        if (
            ends
            and ends[0] <= 0 <= ends[1]
            and self.ctx.normal(substitute(poly.term, {self.x.term: number(end)})).poly.is_zero
        ):
            return Fraction(0), Fraction(0)
        return ends

    def by_taylor(self, low: Fraction, high: Fraction) -> Proof | None:
        x = self.x.term
        over = Enclosure(BITS, {x: (low, high)})
        at_ends = {1: Enclosure(BITS, {}), -1: Enclosure(BITS, {})}
        at_ends[1].known[x], at_ends[-1].known[x] = low, high
        first = self.derivatives[0].poly.expanded
        heights = {towards: self._at(first, at_ends[towards], low if towards > 0 else high) for towards in (1, -1)}
        if heights[1] is None or heights[-1] is None:
            return None
        towards = 1 if heights[1] <= heights[-1] else -1  # Expand where it is tightest.
        end = low if towards > 0 else high
        known: list[Fraction] = []  # Lower bounds on the derivatives at that end, in the direction of travel.
        for order in range(MAX_ORDER + 1 if not self.is_polynomial else 200):
            poly = self._derivative(order)
            if poly is None or not all((e := enclosed(over, p)) and e[0] > 0 for p in self.positive):
                return None
            sign = towards**order
            whole, here = enclosed(over, poly.term), self._at(poly, at_ends[towards], end)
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
            if not poly.variables or (not self.is_polynomial and sum(map(bool, known)) > TAYLOR_ORDER):
                return None
        return None

    def _bernstein(self, derivatives: list[Fraction], width: Fraction) -> list[Rational] | None:
        """The Taylor polynomial's Bernstein coefficients on [0, width], if they have the sign wanted."""
        degree = len(derivatives) - 1
        scaled = [mpq(d) * mpq(width) ** j / factorial(j) / comb(degree, j) for j, d in enumerate(derivatives)]
        weights = [sum(scaled[j] * comb(k, j) for j in range(k + 1)) for k in range(degree + 1)]
        return weights if min(weights) > 0 or (min(weights) == 0 and self.bisection.symbol == ">=") else None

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

        step = None if self.is_polynomial else _enclosing(apply(">=", excess(degree)), box)
        for order in range(degree - 1, -1, -1) if step else ():
            assert step is not None
            slope = differentiate(excess(order) if towards > 0 else negative(excess(order)), x.term)[0]
            parts = [(ONE, step), *((number(towards ** (order + 1)), s) for s in self.derivatives[order + 1].steps)]
            rise = self.bisection.rise(
                excess(order), x.term, box, towards, cut(derive(ctx, apply(">=", slope), parts), *wide)
            )
            step = Step(
                "combine",
                [rise, self._at_end(order, bounds[order], end, towards)],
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
        goal = apply(self.bisection.symbol, self.derivatives[0].term)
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
