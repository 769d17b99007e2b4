"""Normal forms of abs, min, max, floor, ceil, factorial, binomial, sin and cos, at arguments that are normal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from gmpy2 import mpq

from proofs_checks.kernel.core import ONE, ZERO, compare, minus, negative
from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.algebra import NOUGHT, UNIT, Poly, numeral
from proofs_checks.search.elaborate import added, equation
from proofs_checks.search.facts import Equal, Fact
from proofs_checks.search.lemmas import lemma_instance
from proofs_checks.search.steps import Step, antisymmetry, axiom, congruent, parts_of
from symbolic.terms import Term, apply

if TYPE_CHECKING:
    from proofs_checks.search.context import Context

MAX_PEELED = 6  # How far from a plain argument a factorial, a sine or a sum is moved.


def through(ctx: Context, term: Term, other: Term, steps: Callable[[], Sequence[Step]]) -> Equal:
    """The normal form of `other`, for a term that equals it by these steps added up."""
    inner = ctx.normal(other)
    return Equal(term, inner.poly, lambda: equation(ctx, term, inner.poly.term, *added(*steps()), *inner.parts()))


def by_axiom(ctx: Context, term: Term, poly: Poly, name: str, *given: Fact, **values: Poly) -> Equal:
    def build() -> Step:
        step = axiom(name, *(fact.proof() for fact in given), **{key: value.term for key, value in values.items()})
        return equation(ctx, term, poly.term, *added(step))

    return Equal(term, poly, build)


def opaque(ctx: Context, op: str, args: Sequence[Poly], undecided: Poly | None = None) -> Equal:
    atom = ctx.table.function(op, *args)
    atom.undecided = undecided if undecided is not None and undecided.variables else None
    return Equal(atom.term, atom.poly)


def evaluated(term: Term) -> Equal | None:
    """A closed term, if the kernel finds it to be a rational of modest size."""
    for bits in () if term.variables else (64, 1024):
        try:
            value = Enclosure(bits, {}).value(term)
        except Refusal:
            continue
        if isinstance(value, Fraction) and value.numerator.bit_length() + value.denominator.bit_length() < 1 << 15:
            goal, precision = compare(term, "=", numeral(value)), numeral(bits)
            return Equal(term, Poly.constant(value), partial(Step, "enclose", (), goal, precision))
    return None


def applied(ctx: Context, op: str, args: list[Poly]) -> Equal:
    term = apply(op, *(arg.term for arg in args))
    if op in ("abs", "min", "max"):
        return _chosen(ctx, term, args)
    if op in ("sin", "cos"):
        return _wave(ctx, term, *args)
    if exact := evaluated(term):
        return exact
    if op == "binomial":
        return _binomial(ctx, term, *args)
    return (_factorial if op == "factorial" else _rounded)(ctx, term, *args)


def _chosen(ctx: Context, term: Term, args: list[Poly]) -> Equal:
    first = args[0]
    gap = first if term.op == "abs" else first - args[1]
    for sign in (1, -1):
        if fact := ctx.shown(gap * sign):
            if term.op == "abs":
                return by_axiom(ctx, term, first * sign, "abs-same" if sign > 0 else "abs-opposite", fact, a=first)
            place = int((sign > 0) == (term.op == "min"))
            return by_axiom(ctx, term, args[place], f"{term.op}-{('first', 'second')[place]}", fact, a=first, b=args[1])
    return opaque(ctx, term.op, args, gap)


def _rounded(ctx: Context, term: Term, arg: Poly) -> Equal:
    """Whole summands come out. What is left goes too, if it stays between two integers."""
    op = term.op
    rest = Poly({m: c % 1 if not m else c for m, c in arg if not is_integer(Poly.of(m, c).term)})
    whole = arg - rest
    seen = ctx.points.floats(ctx.table.function(op, rest).poly).tolist() if rest.variables else []
    values = {round(x) for x in seen if abs(x) < 1e9} if rest.variables else {int(op == "ceil" and bool(rest))}
    if len(values) == 1:
        k = values.pop()
        low, high = (k, k + 1) if op == "floor" else (k - 1, k)
        above = ctx.shown(rest - low, op == "ceil")
        if above and (below := ctx.shown(-rest + high, op == "floor")):
            return Equal(term, whole + k, lambda: _squeezed(term, (whole + k).term, [above.proof(), below.proof()]))
    if not whole:
        return opaque(ctx, op, [arg])
    inner = apply(op, rest.term)
    shifted = apply("add", whole.term, inner)
    return through(ctx, term, shifted, lambda: [_squeezed(term, shifted, parts_of(axiom(f"{op}-bounds", a=rest.term)))])


def _squeezed(term: Term, integer: Term, bounds: list[Step]) -> Step:
    """A floor or ceiling equals an integer that has the same bounds: the two differ by less than 1."""
    own = parts_of(axiom(f"{term.op}-bounds", a=term.args[0]))

    def at_least(high: Term, low: Term) -> Step:
        gap = apply("add", minus(high, low), ONE)
        for pair in ([a, b] for a in own for b in bounds):
            try:
                return axiom("integer-gap", Step("combine", pair, apply(">", gap), ONE, ONE), n=gap)
            except Refusal:
                continue
        raise Refusal("the bounds do not fix the integer")

    return antisymmetry(compare(term, "=", integer), at_least(term, integer), at_least(integer, term))


def _factorial(ctx: Context, term: Term, arg: Poly) -> Equal:
    offset = arg.terms.get((), 0)
    if offset and abs(offset) <= MAX_PEELED and is_integer(arg.term):
        lower = arg - 1 if offset > 0 else arg
        if fact := ctx.shown(lower):
            below, above = (apply("factorial", ctx.embedded(p)) for p in (lower, lower + 1))
            inverse = apply("pow", ctx.embedded(lower + 1), numeral(-1))
            result = ctx.normal(apply("mul", (lower + 1).term, below) if offset > 0 else apply("mul", inverse, above))
            reciprocal = ctx.normal(apply("mul", inverse, (lower + 1).term)) if offset < 0 else None

            def build() -> Step:
                same = congruent(above, apply("factorial", apply("add", lower.term, ONE)))
                steps = [axiom("factorial-step", fact.proof(), n=lower.term), same]
                if reciprocal is None:
                    return equation(ctx, term, result.poly.term, *added(*steps, *result.steps))
                parts = [(negative(inverse), step) for step in steps] + [(negative(term), s) for s in reciprocal.steps]
                return equation(ctx, term, result.poly.term, *parts, *added(*result.steps))

            return Equal(term, result.poly, build)
    return opaque(ctx, "factorial", [arg])


def _binomial(ctx: Context, term: Term, n: Poly, k: Poly) -> Equal:
    if not (is_integer(n.term) and is_integer(k.term) and (natural := ctx.shown(k)) and (counted := ctx.shown(n))):
        return opaque(ctx, "binomial", [n, k])
    if beyond := ctx.shown(k - n, True):
        return by_axiom(ctx, term, NOUGHT, "binomial-beyond", counted, beyond, n=n, k=k)
    if not (inside := ctx.shown(n - k)):
        return opaque(ctx, "binomial", [n, k], n - k)
    under = apply(
        "mul", apply("factorial", k.term), apply("factorial", apply("add", n.term, apply("mul", numeral(-1), k.term)))
    )
    inverse = apply("pow", under, numeral(-1))
    result, reciprocal = (ctx.normal(apply("mul", inverse, top)) for top in (apply("factorial", n.term), under))
    if reciprocal.poly.expanded != UNIT:
        return opaque(ctx, "binomial", [n, k])

    def build() -> Step:
        product = axiom("binomial-inside", natural.proof(), inside.proof(), n=n.term, k=k.term)
        parts = [(inverse, product), *((negative(term), step) for step in reciprocal.steps), *added(*result.steps)]
        return equation(ctx, term, result.poly.term, *parts)

    return Equal(term, result.poly, build)


def _wave(ctx: Context, term: Term, arg: Poly) -> Equal:
    """Whole turns go, quarter turns come out, and the argument's leading coefficient is made positive."""
    op, pi = term.op, ctx.table.intern("pi", apply("pi"))
    quarter, turns = pi.poly * mpq(1, 2), 2 * arg.terms.get(((pi, 1),), 0)
    if not arg:
        return by_axiom(ctx, term, UNIT if op == "cos" else NOUGHT, f"{op}-zero")
    laps = {m: lap for m, c in arg if (lap := Poly.of(m, c / 2) * pi.power(-1)).variables and is_integer(lap.term)}
    rest = Poly({m: c for m, c in arg if m not in laps})
    if laps and (period := lemma_instance(ctx, f"{op}-period", a=rest, k=sum(laps.values(), NOUGHT))):
        inner = apply(op, ctx.embedded(rest))
        return through(ctx, term, inner, lambda: [congruent(term, period().formula.args[0].args[0]), period()])
    if arg == quarter:
        written = apply(op, apply("mul", pi.term, numeral(mpq(1, 2))))
        return through(
            ctx, term, ONE if op == "sin" else ZERO, lambda: [congruent(term, written), axiom(f"{op}-quarter-turn")]
        )
    is_turned = turns and turns.denominator == 1 and abs(turns) <= 2 * MAX_PEELED
    if (turns if is_turned else arg.terms[max(arg.terms)]) < 0:
        mirrored, inner = apply(op, apply("mul", numeral(-1), (-arg).term)), apply(op, ctx.embedded(-arg))
        name = "sin-odd" if op == "sin" else "cos-even"
        return through(
            ctx,
            term,
            negative(inner) if op == "sin" else inner,
            lambda: [congruent(term, mirrored), axiom(name, a=(-arg).term)],
        )
    return angle_sum(ctx, term, arg - quarter, quarter) if is_turned else opaque(ctx, op, [arg])


def angle_sum(ctx: Context, term: Term, a: Poly, b: Poly) -> Equal:
    """The sine or cosine of `a + b`, in those of `a` and `b`."""
    rule = axiom(f"{term.op}-sum", a=ctx.embedded(a), b=ctx.embedded(b))
    whole, minus_rest = rule.formula.args[0].args
    return through(ctx, term, minus_rest.args[1], lambda: [congruent(term, whole), rule])
