"""Replace something in the goal by a bound on it: from a hypothesis, a tangent, or a dropped summand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import islice, product

import numpy as np
from gmpy2 import mpq

from proofs_checks.search import signs
from proofs_checks.search.algebra import NOUGHT, UNIT, Atom, Monomial, Poly, is_counting, raised, times
from proofs_checks.search.context import Context
from proofs_checks.search.estimates import Estimate, by_lemma, estimates, far_estimates, function_of, of_poly, power_of
from proofs_checks.search.facts import Fact, Mismatch, ready
from proofs_checks.search.goals import Goal, Later, Move, Moves, Need, size
from proofs_checks.search.lemmas import lemma
from proofs_checks.search.ranges import simplest_between
from proofs_checks.search.telescopes import closed_forms

MAX_TERMS = 80
MAX_PLACES = 5
MAX_COMBINATIONS = 40


def moves(goal: Goal) -> Iterator[Later]:
    ctx, poly = goal.ctx, goal.poly
    if len(poly) > MAX_TERMS:
        return

    def using(cost: float, bounds: Callable[[Goal, Atom], Iterable[Estimate]], atom: Atom) -> Moves:
        return (move for bound in bounds(goal, atom) for move in applied(goal, bound, cost))

    for atom in sorted(poly.inside):
        if not atom.term.variables:
            continue
        if atom.kind not in ("sum", "log", "exp", "series") or any(atom in fact.poly.atoms for fact in ctx.facts):
            yield Later(
                -0.7 if atom.kind != "var" or atom in poly.atoms else 0,
                partial(using, 0.5, lambda _, atom: estimates(ctx, atom), atom),
            )
        if atom.kind in ("var", "ceil", "floor", "max", "min"):
            yield Later(-1.0 if atom.kind != "var" else 2.0, partial(_eliminated, goal, atom))
        if atom.kind == "sum":
            yield Later(0.3, partial(using, 0.7, _fewer_summands, atom))
        if atom.kind in ("sum", "log") and (atom in poly.atoms) and goal.ctx.points.count:
            yield Later(0.8, partial(using, 0.7, _by_likeness, atom))
        if atom.kind == "log":
            yield Later(0.3, partial(using, 0.7, _log_tangents, atom))
        if atom.kind == "series":
            yield Later(0, partial(using, 0.3, lambda _, atom: closed_forms(ctx, atom), atom))
    yield Later(-0.3, lambda: (move for fact in ctx.facts for move in _cancelling_any(goal, fact)))
    if any(atom.kind == "exp" and atom.term.variables for atom in poly.atoms):
        yield Later(0.3, lambda: _exp_tangents(goal))
    if any(atom.kind == "sum" and exponent % 1 for m in poly.terms for atom, exponent in m):
        yield Later(0.5, lambda: _root_bounds(goal))


def applied(goal: Goal, leaf: Estimate, cost: float, together: bool = False) -> Iterator[Move | Later]:
    """Everywhere that it helps, or in one kind of term; and after dividing by any power of the atom that occurs."""
    ctx, poly = goal.ctx, goal.poly
    target = leaf.subject.as_atom
    assert target is not None
    exponents = list(poly.by_power(target))
    for exponent in [0, *(e for e in exponents if e and len(exponents) > 1 and ctx.is_positive(target))][:4]:
        scale = ctx.sign(target.power(exponent))
        whole = poly * target.power(-exponent)
        groups = whole.by_factors(atom for atom in whole.atoms if target in atom.inside)
        parts = [Poly.of(monomial) * factor for monomial, factor in groups.items() if monomial]
        mixed = [factor for monomial, factor in groups.items() if monomial and len(factor) > 1]
        if not together and not exponent and any(_has_hidden_sign(ctx, factor) for factor in mixed):
            yield Later(0.5, lambda: applied(goal, leaf, cost, together=True))
        variants = [(whole, 0.0)] + ([(part, 0.4) for part in parts] if 1 < len(parts) <= 4 and not exponent else [])
        for part, extra in variants:
            bound = of_poly(ctx, part, False, leaf, together)
            if bound is None or scale is None:
                continue
            rest, strict = (whole - part + bound.value).expanded, goal.strict and not bound.strict

            def finish(facts: list[Fact], bound: Estimate = bound, scale: Fact = scale.fact) -> Fact:
                for need, fact in zip(leaf.needs, facts[1:], strict=True):
                    ctx.known.polys[need.poly] = fact
                return ctx.combine(poly, [(1, [scale, facts[0]]), (1, [scale, bound.prove()])])

            if ctx.points.allows(rest, strict):
                yield Move("bound", cost + extra, [goal.need(rest, strict), *leaf.needs], finish)


def _eliminated(goal: Goal, target: Atom) -> Iterator[Move]:
    """Each place where the atom occurs gets a bound of its own, as `1/m` and `m` do for a ceiling m."""
    ctx = goal.ctx
    moving = [atom for atom in goal.poly.atoms if target in atom.inside]
    places = goal.poly.by_factors(moving)
    if not 2 <= len(places) <= MAX_PLACES or len(leaves := [*far_estimates(ctx, target)][:6]) < 2:
        return
    for divisor in dict.fromkeys([(), *(m for m, factor in places.items() if max(factor.terms.values()) > 0)]):
        if not all(ctx.is_positive(atom) for atom, _ in divisor) or not (scale := ctx.sign(Poly.of(divisor))):
            continue
        whole = goal.poly * Poly.of(divisor) ** -1
        parts = [
            part
            for monomial, factor in whole.by_factors(moving).items()
            for sign in (1, -1)
            if monomial and (part := Poly.of(monomial) * Poly({m: c for m, c in factor if c * sign > 0}))
        ]
        choices = [
            [it for leaf in leaves if (it := of_poly(ctx, part, False, leaf)) and target not in it.value.inside]
            for part in parts
        ]
        found = []
        for bounds in islice(product(*choices), MAX_COMBINATIONS):
            rest = sum((bound.value - bound.subject for bound in bounds), whole).expanded
            strict = goal.strict and not any(bound.strict for bound in bounds)
            found += [(goal.need(rest, strict), bounds)] * ctx.points.allows(rest, strict)
        for need, bounds in sorted(found, key=lambda pair: size(pair[0].poly))[:2]:
            yield Move("bounds", 0.3, [need], partial(_with_bounds, goal, scale.fact, bounds))


def _with_bounds(goal: Goal, scale: Fact, bounds: Sequence[Estimate], facts: list[Fact]) -> Fact:
    return goal.ctx.combine(goal.poly, [(1, [scale, fact]) for fact in (*facts, *(it.prove() for it in bounds))])


def _has_hidden_sign(ctx: Context, poly: Poly) -> bool:
    """Whether it keeps one sign at the sample points although its terms do not."""
    return not all(ctx.points.signs(poly)) and all(any(ctx.points.has_sign(m, c * s) for m, c in poly) for s in (1, -1))


def _fewer_summands(goal: Goal, atom: Atom) -> Iterator[Estimate]:
    ctx, bracket = goal.ctx, atom.args[0]
    singles = [Poly.of(*summand) for summand in bracket] if len(bracket) <= 6 else []
    for dropped in dict.fromkeys(singles + [bracket - single for single in singles]):
        if dropped and dropped != bracket and (sign := signs.sign_of(ctx, dropped, search=False)):
            yield Estimate(atom.poly, sign.sign < 0, bracket - dropped, sign.fact.strict, ready(sign.fact))


def _by_likeness(goal: Goal, atom: Atom) -> Iterator[Estimate]:
    """A constant, or a multiple of another such atom. The sample points suggest it, and it must be proved."""
    ctx = goal.ctx
    fellows = [
        a
        for a in goal.poly.atoms
        if a.kind == atom.kind and a != atom and set(a.poly.variables) & set(atom.poly.variables)
    ]
    for other in [UNIT, *(a.poly for a in fellows[:3] if ctx.points.allows(a.poly))]:
        ratios = ctx.points.floats(atom.poly) / ctx.points.floats(other)
        ratios = ratios[np.isfinite(ratios)]
        for is_upper in (False, True) if len(ratios) else ():
            extreme = ratios.max() if is_upper else ratios.min()
            if 1e-3 < extreme < 1e3 and (other != UNIT or not is_upper):
                for slack in (0.4, 0.02):
                    ends = sorted(
                        (
                            Fraction(extreme * (1 + (-1e-9, 1e-9)[not is_upper])),
                            Fraction(extreme * (1 + slack) ** (1 if is_upper else -1)),
                        )
                    )
                    value = other * mpq(simplest_between(*ends))
                    gap = ((value - atom.poly) * (1 if is_upper else -1)).expanded
                    yield Estimate(atom.poly, is_upper, value, False, partial(_met, ctx, gap), [Need(ctx, gap, False)])


def _met(ctx: Context, gap: Poly) -> Fact:
    if fact := ctx.evident(gap):
        return fact
    raise Mismatch


def _log_tangents(goal: Goal, atom: Atom) -> Iterator[Estimate]:
    """`log a <= log c + a/c - 1`, and the same with the roles swapped, at each c that the goal suggests."""
    ctx, [a] = goal.ctx, atom.args
    points = [UNIT]
    if len(a.expanded) <= 3:
        points += [Poly.of(*summand) for summand in a.expanded if len(a.expanded) > 1]
    for poly in (goal.poly, *(arg for outer in sorted(goal.poly.inside) for arg in outer.args)):
        for monomial, c in poly.by_power(atom).get(1, NOUGHT):
            # The logarithms, and the constant, that have the same cofactor as this one.
            fellows = poly * Poly.of(monomial, -c) ** -1
            logs = [
                Poly.of(m, d)
                for m, d in fellows
                if len(m) == 1 and m[0][0].kind == "log" and m[0][0] != atom and m[0][1] == 1
            ]
            total = sum(logs, NOUGHT)
            exponents = [total, total + fellows.terms.get((), 0), *(log for log in logs if log.variables)]
            points += [function_of(ctx, "exp", exponent) for exponent in exponents]
    points.append(function_of(ctx, "exp", UNIT))
    for c in list(dict.fromkeys(points))[:7]:
        if ctx.shown(c.expanded, True) and ctx.shown(a, True):
            log_c, ratio = function_of(ctx, "log", c), ctx.factored(a) * power_of(ctx, c, -1)
            yield Estimate(
                atom.poly,
                True,
                (log_c + ratio - 1).expanded,
                False,
                cache(lambda c=c: by_lemma(ctx, "log-tangent", a=a, c=c)),
            )
            yield Estimate(
                atom.poly,
                False,
                (log_c - power_of(ctx, ratio, -1) + 1).expanded,
                False,
                cache(lambda c=c: by_lemma(ctx, "log-tangent", a=c, c=a)),
            )


def cancelling(goal: Goal, fact: Fact, key: Monomial, cost: float, is_exact: bool = False) -> Iterator[Move]:
    """Take away the multiple of a fact that cancels the goal's terms with this monomial of it in them."""
    ctx = goal.ctx
    atoms = {atom for atom, _ in key if atom.term.variables}
    inverse = Poly.of(key, fact.poly.terms[key]) ** -1
    multipliers: list[Fact] = []
    for monomial, c in goal.poly:
        powers = dict(monomial)
        if all(
            powers.get(atom, 0) == e if is_exact else powers.get(atom, 0) * e > 0 for atom, e in key if atom in atoms
        ):
            ratio = Poly.of(monomial, c) * inverse
            is_legal = all(
                is_counting(e) or ctx.is_positive(atom) or (e > 0 and ctx.licence(atom, False))
                for m in ratio.terms
                for atom, e in m
            )
            if is_legal and (sign := ctx.sign(ratio)):
                multipliers += [sign.fact] * (sign.sign > 0)
    for chosen in [multipliers] + [[one] for one in multipliers if 1 < len(multipliers) <= 4] if multipliers else []:
        yield from goal.less("cancel", cost, [(1, [multiplier, fact]) for multiplier in chosen])
    whole = goal.poly.by_factors(atoms).get(tuple(factor for factor in key if factor[0] in atoms))
    if whole and len(whole) > max(1, len(multipliers)):
        closed = Poly.of(tuple(factor for factor in key if factor[0] not in atoms), fact.poly.terms[key])
        if multiplier := ctx.shown((whole * closed**-1).expanded):
            yield from goal.less("cancel", cost, [(1, [multiplier, fact])])


def _cancelling_any(goal: Goal, fact: Fact) -> Iterator[Move]:
    """For the hypotheses that cannot simply be solved for an atom."""
    if len(fact.poly) > 12 or all(len(m) <= 1 and all(e == 1 for _, e in m) for m in fact.poly.terms):
        return
    for key in fact.poly.terms:
        if Poly.of(key).variables:
            yield from cancelling(goal, fact, key, 0.6)


def _exp_tangents(goal: Goal) -> Iterator[Move]:
    """`exp(u) >= 1 + u` for the exponential in one term, measured against that in another."""
    ctx, poly = goal.ctx, goal.poly
    groups = poly.by_factors(atom for atom in poly.atoms if atom.kind == "exp")
    for own, factor in groups.items() if len(groups) <= 4 else ():
        for base in dict.fromkeys([*groups, ()]):
            ratio = times(own, raised(base, -1))
            u = sum((atom.args[0] * e for atom, e in ratio), NOUGHT)
            if u.variables and not ctx.points.signs(factor)[0]:
                for shift in (0, 1):
                    for fact in lemma(ctx, "exp-tangent", a=u - shift):
                        key = next(
                            (m for m in fact.poly.terms if any(a.kind == "exp" and a.term.variables for a, _ in m)),
                            None,
                        )
                        multiplier = key is not None and ctx.shown(
                            (Poly.of(own) * factor * Poly.of(key, fact.poly.terms[key]) ** -1).expanded
                        )
                        if multiplier:
                            yield from goal.less("tangent", 0.7 + 0.5 * shift, [(1, [multiplier, fact])])


def _root_bounds(goal: Goal) -> Iterator[Move]:
    """A root of a sum is at most the sum of the roots, and lies under its tangents."""
    ctx, poly = goal.ctx, goal.poly
    roots = sorted({factor for m in poly.terms for factor in m if factor[0].kind == "sum" and 0 < factor[1] < 1})
    for atom, exponent in roots:
        bracket, p = atom.args[0], Poly.constant(exponent)
        singles = [Poly.of(*summand) for summand in bracket] if len(bracket) <= 4 else []
        facts = [
            f
            for one in singles[: 1 if len(singles) == 2 else 4]
            for f in lemma(ctx, "root-subadditive", a=one, b=bracket - one, p=p)
        ]
        for c in singles + [other.args[0] for other, _ in roots if other != atom]:
            facts += lemma(ctx, "root-tangent", a=bracket, c=c, p=p)
        for fact in facts:
            if ((atom, exponent),) in fact.poly.terms:
                yield from cancelling(goal, fact, ((atom, exponent),), 0.7, is_exact=True)
