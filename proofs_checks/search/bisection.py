"""Signs on a box, by interval arithmetic, slopes, Taylor polynomials and bisection.

A proof assumes the box's own limits, `x >= a` and `b >= x` with numerals a and b, and any constraint that rules out
a part of the box.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.core import ONE, minus, negative
from proofs_checks.kernel.derivatives import differentiate
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search.facts import Fact
from proofs_checks.search.ranges import Box, Range, Ranges, enclosing, limits, simplest_between
from proofs_checks.search.steps import Proof, Step, assumed, by_sign, contradiction
from proofs_checks.search.taylor import Curve, rise
from symbolic.terms import Term, apply, number, substitute

if TYPE_CHECKING:
    from proofs_checks.search.context import Context

MAX_HALVINGS = 70
BOXES_A_STEP = 8


class TooManyBoxes(Exception):
    pass


class Face(NamedTuple):
    """From the end at which one looks `towards` x, the term falls no faster than at this rate."""

    x: Term
    towards: int
    fall: Fraction

    def end(self, box: Box) -> Fraction:
        return box[self.x][self.towards < 0]

    def loss(self, box: Box) -> Fraction:
        return self.fall * (box[self.x][1] - box[self.x][0])


def _middle(low: Fraction, high: Fraction) -> Fraction:
    for special in (0, 1):  # Where bounds are most often tight.
        if low < special < high:
            return Fraction(special)
    if low > 0 and high > 16 * low:
        return low * (1 << int(high / low).bit_length() // 2)
    return simplest_between(low + (high - low) * 2 / 5, high - (high - low) * 2 / 5)


class Bisection:
    def __init__(self, ctx: Context, strict: bool, boxes: int) -> None:
        self.ctx, self.symbol, self.boxes_left = ctx, ">" if strict else ">=", boxes
        self._curves: dict[tuple[Term, Term], Curve] = {}
        self._derivatives: dict[tuple[Term, Term], tuple[Term, list[Term]] | None] = {}

    def prove(self, term: Term, box: Box, constraints: Sequence[Fact] = (), depth: int = 0) -> Proof | None:
        """The constraints speak only of the term's variables."""
        self.boxes_left -= 1
        self.ctx.search.spend(self.boxes_left % BOXES_A_STEP == 0)
        if self.boxes_left < 0:
            raise TooManyBoxes
        box = {x: ends for x, ends in box.items() if x in term.variables}
        formula, ranges = apply(self.symbol, term), Ranges(box)
        ends = ranges(term)
        if ends and (ends[0] > 0 or (ends[0] == 0 and self.symbol == ">=")):
            return lambda: enclosing(formula, box)
        if broken := next((fact for fact in constraints if ranges.is_positive(negative(fact.poly.term))), None):
            denial = apply(">", negative(broken.poly.term))
            return lambda: Step("absurd", [contradiction(broken.proof(), enclosing(denial, box))], formula)
        constraints = [fact for fact in constraints if not ranges.is_positive(fact.poly.term)]
        if depth > MAX_HALVINGS or not box:
            return None
        centre = {x: (middle := _middle(*ends), middle) for x, ends in box.items()}
        at_centre, slopes = Ranges(centre), {x: self._slope(term, x, ranges) for x in box}
        if at_centre.is_positive(negative(term)):
            if all(at_centre.is_positive(fact.poly.term) for fact in constraints):
                return None
        else:
            faces = [_face(x, slope) for x, slope in slopes.items() if slope]
            if len(faces) == len(box) and (proof := self._from_corner(term, box, faces)):
                return proof
            if len(box) == 1 and (proof := self._by_taylor(term, box)):
                return proof
            if len(box) > 1 and not constraints and (face := next((it for it in faces if not it.fall), None)):
                rest = self.prove(substitute(term, {face.x: number(face.end(box))}), box, (), depth + 1)
                return rest and (lambda: self._from_face(term, box, face, rest()))
        x = max(box, key=lambda x: self._spread(box[x], slopes[x], depth if constraints else 0))
        (low, high), middle = box[x], centre[x][0]
        left = self.prove(term, {**box, x: (low, middle)}, constraints, depth + 1)
        right = left and self.prove(term, {**box, x: (middle, high)}, constraints, depth + 1)
        if not left or not right:
            return None
        above, below = limits(x, middle, middle)
        return lambda: by_sign(minus(x, number(middle)), [(above, right()), (below, left())], formula)

    @staticmethod
    def _spread(ends: Range, slope: Range | None, depth: int) -> Fraction:
        """Where a constraint cuts the box, every third split is by width alone."""
        return (ends[1] - ends[0]) * (1 if depth % 3 == 2 else max(map(abs, slope)) if slope else 10**9)

    def _slope(self, term: Term, x: Term, ranges: Ranges) -> Range | None:
        if (term, x) not in self._derivatives:
            try:
                self._derivatives[term, x] = differentiate(term, x)
            except Refusal:
                self._derivatives[term, x] = None
        found = self._derivatives[term, x]
        return ranges(found[0]) if found and all(map(ranges.is_positive, found[1])) else None

    def _by_taylor(self, term: Term, box: Box) -> Proof | None:
        [(x, (low, high))] = box.items()
        curve = self._curves.get((term, x))
        if curve is None or not curve.low <= low <= high <= curve.high:
            curve = self._curves[term, x] = Curve(self.ctx, self.symbol, term, x, low, high)
        self.boxes_left -= 1
        self.ctx.search.spend(self.boxes_left % BOXES_A_STEP == 0)
        return curve.by_taylor(low, high)

    def _from_corner(self, term: Term, box: Box, faces: Sequence[Face]) -> Proof | None:
        """The mean value form: the value at a corner, less what the slopes can take away."""
        height = Ranges({face.x: (face.end(box),) * 2 for face in faces})(term)
        if height is None or height[0] <= sum(face.loss(box) for face in faces) * Fraction(1001, 1000):
            return None

        def build(term: Term, faces: Sequence[Face]) -> Step:
            if not faces:
                return enclosing(apply(self.symbol, term), {})
            face = faces[0]
            there = minus(substitute(term, {face.x: number(face.end(box))}), number(face.loss(box)))
            return self._from_face(term, box, face, build(there, faces[1:]))

        return lambda: build(term, faces)

    def _from_face(self, term: Term, box: Box, face: Face, there: Step) -> Step:
        """`there` is about the term at the face, less the loss. With `fall*x` added, the term rises from there."""
        x, towards, fall = face
        tilted = apply("add", term, apply("mul", number(fall * towards), x)) if fall else term
        premises = [there, rise(self.ctx, tilted, x, box, towards)]
        if not fall:
            return Step("combine", premises, apply(self.symbol, term), ONE, ONE)
        far = assumed(limits(x, *box[x])[towards > 0])
        return Step("combine", [*premises, far], apply(self.symbol, term), ONE, ONE, number(fall))


def _face(x: Term, slope: Range) -> Face:
    towards = 1 if slope[0] + slope[1] >= 0 else -1
    fall = -slope[0] if towards > 0 else slope[1]
    if fall < 0:
        return Face(x, towards, Fraction(0))
    # A short numeral, with room for the kernel's rounding.
    unit = Fraction(2) ** (int(max(fall, (slope[1] - slope[0]) / 2**40) * 2**200).bit_length() - 208)
    return Face(x, towards, (fall // unit + 2) * unit)
