"""Taking in hypotheses: each becomes a fact in its simplest form, and an equation eliminates a variable if it can."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search import signs
from proofs_checks.search.algebra import NOUGHT, UNIT, Atom, Poly, rational_gcd
from proofs_checks.search.elaborate import added, derive, subtracted
from proofs_checks.search.facts import Equal, Fact, sign_formula
from proofs_checks.search.isolating import solved_for
from proofs_checks.search.lemmas import lemma
from proofs_checks.search.steps import (
    Proof,
    Step,
    antisymmetry,
    assumed,
    axiom,
    by_sign,
    contradiction,
    once,
    restated,
)
from symbolic.terms import Term, apply

if TYPE_CHECKING:
    from proofs_checks.search.context import Context

FEW_POINTS = 24


def learn(ctx: Context, premises: Sequence[tuple[Term, Proof]], is_sampled: bool = False) -> None:
    """Add sign formulas to a context that is still being set up."""
    ctx.premises += premises
    old = ctx.parent.points.columns.keys() if ctx.parent else set()
    ctx.touched = ctx.touched.union(*(formula.variables for formula, _ in premises if formula.variables <= old))
    before, known = ctx.points.count if ctx.parent and ctx.parent.parent else FEW_POINTS, set(ctx.facts)
    ctx.least_points = 1 if is_sampled else max(1, min(before, FEW_POINTS))
    for formula, proof in sorted(premises, key=lambda premise: premise[0].depth):
        if formula.op == "=":
            equate(ctx, ctx.normal(formula.args[0]), once(proof))
        elif len((fact := ctx.fact_of(formula, proof)).poly.inside) <= 1 or not signs.is_termwise(ctx, fact):
            _add(ctx, fact)
        else:
            ctx.idle.add(formula)
    if not is_sampled and not ctx.absurdity and ctx.points.count < min(before, FEW_POINTS):
        ctx.resample()
        for fact in ctx.facts:
            _narrow(ctx, fact)
        ctx.forget_failures()
    ctx.least_points = 1
    for fact in list(ctx.facts):
        is_due = fact not in known or (ctx.touched & fact.poly.term.variables and _has_factors(ctx, fact))
        if is_due and fact in ctx.facts and not ctx.absurdity:
            _refine(ctx, fact)


def _has_factors(ctx: Context, fact: Fact) -> bool:
    return (
        not fact.poly.is_settled
        or (len(fact.poly) > 1 and len(ctx.factored(fact.poly).atoms) > 1)
        or len(fact.poly.atoms) > len(fact.poly)
    )


def _narrow(ctx: Context, fact: Fact) -> None:
    points = ctx.points
    # Where the fact cannot be evaluated, the sampler's word stands.
    keep = points.meets(fact.poly, fact.strict)
    if not keep.all():
        ctx.points = points.where(keep)


def _add(ctx: Context, fact: Fact) -> None:
    poly = fact.poly
    if not poly.variables:
        if opposite := ctx.evident(-poly, not fact.strict):
            ctx.absurdity = once(ctx.contradiction(fact, opposite))
            ctx.points = ctx.points.where(ctx.points.meets(-UNIT, True))
        return
    unit = rational_gcd(c for monomial, c in poly if monomial)
    if unit != 1:
        fact = ctx.combine(poly * (1 / unit), [(1 / unit, [fact])], check=False)
    fact = _tightened(ctx, fact)
    poly = fact.poly
    if any(old.poly == poly and old.strict >= fact.strict for old in ctx.facts):
        return
    shape, constant = poly - Poly.constant(poly.terms.get((), 0)), poly.terms.get((), 0)
    if any(old.poly.terms.get((), 0) < constant and (old.poly - shape).value is not None for old in ctx.facts):
        return
    ctx.facts = [old for old in ctx.facts if (old.poly - shape).value is None] + [fact]
    _narrow(ctx, fact)
    ctx.forget_failures()
    if old := next((f for f in ctx.facts if (slack := (f.poly + poly).value) is not None and slack <= 0), None):
        if (total := old.poly + poly) or old.strict or fact.strict:
            return _add(ctx, ctx.combine(total, [(1, [old]), (1, [fact])]))
        ctx.facts = [other for other in ctx.facts if other not in (old, fact)]
        zero = once(lambda: antisymmetry(apply("=", poly.term), fact.proof(), old.proof()))
        return equate(ctx, Equal(poly.term, poly), zero)
    if constant <= 0 and (atom := shape.as_atom or (-shape).as_atom):
        signed = ctx.combine(shape, [(1, [fact])], constant=-constant, check=False)
        signs.record(ctx, atom, signs.Sign(1 if shape.as_atom else -1, signed))
    return None


def _tightened(ctx: Context, fact: Fact) -> Fact:
    """An integer that exceeds c is at least the next integer."""
    constant = fact.poly.terms.get((), 0)
    shape = fact.poly - Poly.constant(constant)
    if not is_integer(shape.term) or (constant.denominator == 1 and not fact.strict):
        return fact
    least = shape + Poly.constant(-(-constant // 1) - 1)
    above = ctx.combine(least + 1, [(1, [fact])], constant=(least + 1 - fact.poly).value, check=False)
    return whole_gap(least, above)


def whole_gap(poly: Poly, above: Fact) -> Fact:
    """`poly >= 0` for an integer, from `poly + 1 > 0`."""
    return Fact(
        poly, False, lambda: restated(sign_formula(poly, False), axiom("integer-gap", above.proof(), n=above.poly.term))
    )


def _refine(ctx: Context, old: Fact) -> None:
    fact = ctx.renormalised(old)
    forms = list(_forms(ctx, fact))
    if [form.poly for form in forms] != [old.poly]:
        ctx.facts.remove(old)
        for form in forms:
            _add(ctx, form)
    for form in forms:
        _open(ctx, form, 3)


def _open(ctx: Context, fact: Fact, depth: int) -> None:
    """An upper bound on `abs` or `max`, or a lower bound on `min`, is the same as a bound on each of its cases.

    A bound on `floor` or `ceil` gives one on its argument.
    """
    for atom in fact.poly.atoms if depth else ():
        groups = fact.poly.by_power(atom)
        is_linear = set(groups) == {1} or set(groups) == {0, 1}
        if not is_linear or any(atom in g.inside for g in groups.values()):
            continue
        if atom.kind in ("floor", "ceil") and (slope := groups[1].value):
            for bound in signs.own_bounds(ctx, atom):
                if bound.poly.terms.get(((atom, 1),), 0) * slope < 0:
                    unrounded = ctx.combine(fact.poly + bound.poly * abs(slope), [(1, [fact]), (abs(slope), [bound])])
                    for form in [unrounded, *_forms(ctx, unrounded)]:
                        _add(ctx, form)
        if atom.kind not in ("abs", "min", "max"):
            continue
        if factor := ctx.evident(groups[1] * (1 if atom.kind == "min" else -1)):
            ctx.opened |= {atom}
            for bound in signs.own_bounds(ctx, atom)[-2:]:
                case = ctx.combine((fact.poly + factor.poly * bound.poly).expanded, [(1, [fact]), (1, [factor, bound])])
                _add(ctx, case)
                _open(ctx, case, depth - 1)
            return


def _forms(ctx: Context, fact: Fact) -> Iterator[Fact]:
    """The fact without its factors of known sign, and a logarithm, exponential or power of it where that is simpler."""
    if not fact.poly or not (product := ctx.factored(fact.poly)):
        yield fact
        return
    [(monomial, _)] = product
    # The fact is about its largest factor whose sign changes without it; so no search is made for that one.
    main = max((f for f in monomial if f[0].kind == "sum" and f[1] == 1), key=lambda f: len(f[0].args[0]), default=None)
    is_alone = sum(atom.kind == "sum" and exponent >= 1 for atom, exponent in monomial) == 1
    others = [f for f in monomial if not (is_alone and f == main and f[0].term.variables)]
    signed = [(f, sign) for f in others if (sign := signs.of_monomial(ctx, (f,)))]
    for place, (f, sign) in enumerate(signed if fact.strict and len(signed) < len(monomial) else ()):
        if not sign.fact.strict and f[1] == 1:
            signed[place] = f, sign._replace(fact=_as_a_factor(ctx, fact, product, f[0], sign))
            yield ctx.restate(sign.fact.poly.expanded, signed[place][1].fact)
    signed = [(f, sign) for f, sign in signed if sign.fact.strict]
    if len(signed) == len(monomial) and monomial and product.terms[monomial] * _total(signed) > 0:
        yield fact  # It may be what gave those signs.
        return
    divisor = Poly.of(tuple(f for f, _ in signed), _total(signed))
    bare = ctx.combine((product * divisor**-1).expanded, [(1, [fact])], [sign.fact for _, sign in signed], check=False)
    yield bare
    if any(atom.kind == "sum" and exponent < 0 for (atom, exponent), _ in signed):
        yield fact
    above = Poly({m: c for m, c in bare.poly if c > 0})
    below = above - bare.poly
    suffix = "increasing" if bare.strict else "monotone"
    if len(above) == len(below) == 1 and any(atom.kind == "exp" and atom.term.variables for atom in bare.poly.atoms):
        yield from lemma(ctx, f"log-{suffix}", [bare], a=below, b=above)
    elif all(not m or (len(m) == 1 and m[0][0].kind == "log" and m[0][1] == 1) for m in bare.poly.terms):
        yield from lemma(ctx, f"exp-{suffix}", [bare], a=below, b=above)
    elif len(above) == len(below) == 1 and any(
        atom.kind == "log" and atom.term.variables and e % 1 for m in bare.poly.terms for atom, e in m
    ):
        degree = 1 / rational_gcd([1, *(e for m in bare.poly.terms for atom, e in m if atom.kind == "log")])
        yield from lemma(ctx, f"power-{suffix}", [bare], a=below, b=above, p=Poly.constant(degree))


def _as_a_factor(ctx: Context, whole: Fact, product: Poly, factor: Atom, sign: signs.Sign) -> Fact:
    """A factor of a positive product is not 0, so its sign is strict."""
    signed = sign.fact.poly
    positive, denial = sign_formula(signed, True), sign_formula(-signed, False)
    [(monomial, c)] = product
    cofactor = Poly.of(tuple(f for f in monomial if f[0] != factor), c * sign.sign)

    def build() -> Step:
        zero = antisymmetry(apply("=", signed.term), sign.fact.proof(), assumed(denial))
        vanishes = derive(ctx, apply("=", whole.poly.term), [(cofactor.term, zero)])
        absurd = Step("absurd", [contradiction(whole.proof(), vanishes)], positive)
        return by_sign(signed.term, [(positive, assumed(positive)), (denial, absurd)], positive)

    return Fact(signed, True, build)


def _total(signed: list[tuple[tuple[Atom, object], signs.Sign]]) -> int:
    return -1 if sum(sign.sign < 0 for _, sign in signed) % 2 else 1


def equate(ctx: Context, equal: Equal, proof: Proof, unknown: Atom | None = None) -> None:
    """Take in that `equal.term` is 0, solving for the `unknown` if one is given."""
    poly = equal.poly.expanded
    zero = once(lambda: derive(ctx, apply("=", poly.term), [*added(proof()), *subtracted(*equal.steps)]))

    def one_side(side: Poly) -> Fact:
        return Fact(side, False, lambda: restated(sign_formula(side, False), zero()))

    sides = [one_side(poly), one_side(-poly)]
    if not poly.variables or _skips_the_integers(poly):
        for side in sides:
            _add(ctx, side)
        return
    solved = solved_for(ctx, poly, zero, unknown)
    if solved is None:
        bracket = ctx.table.bracket(poly)
        solved = Equal(bracket.term, NOUGHT, zero)
        ctx.rewrites[ctx.table.opposite(bracket).term] = Equal(
            (-poly).term, NOUGHT, lambda: restated(apply("=", (-poly).term), zero())
        )
    else:
        sides = []
    if solved.term.op == "var":
        ctx.points = ctx.points.with_column(solved.term, ctx.points.floats(solved.poly))
    for fact in [*ctx.facts, *sides]:
        _narrow(ctx, fact)
    if solved.term.op == "var":  # An unsolved equation about it would rewrite itself to 0 = 0, and be lost.
        ctx.rewrites = {t: e for t, e in ctx.rewrites.items() if t.op != "add" or solved.term not in t.variables}
    ctx.rewrites[solved.term] = solved
    ctx.normals = {
        term: e for term, e in ctx.normals.items() if not ctx.is_rewritten(e.poly) and term not in ctx.rewrites
    }
    stale = [fact for fact in ctx.facts if any(atom.term is solved.term for atom in fact.poly.inside)]
    ctx.facts = [fact for fact in ctx.facts if fact not in stale] + sides
    ctx.forget_failures()
    for fact in stale:
        _add(ctx, _without_constant_factor(ctx, ctx.renormalised(fact)))


def _skips_the_integers(poly: Poly) -> bool:
    """Whether it is an integer times a unit that its constant is no multiple of, and so is never 0."""
    constant, unit = poly.terms.get((), 0), rational_gcd(c for monomial, c in poly if monomial)
    return bool(constant % unit) and is_integer(((poly - Poly.constant(constant)) * (1 / unit)).term)


def _without_constant_factor(ctx: Context, fact: Fact) -> Fact:
    if not fact.poly.variables:
        return fact
    factor = fact.poly.common_factor(atom for atom in fact.poly.atoms if atom.kind in ("pi", "prime"))
    sign = ctx.sign(factor) if factor.atoms else None
    return ctx.combine((fact.poly * factor**-1).expanded, [(1, [fact])], [sign.fact]) if sign else fact
