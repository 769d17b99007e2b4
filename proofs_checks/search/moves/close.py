"""Close a goal as a non-negative combination of hypotheses, signs of monomials and squares, by linear programming."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement

from gmpy2 import is_square, isqrt, mpq

from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search import signs
from proofs_checks.search.algebra import NOUGHT, Monomial, Poly, is_counting, raised, times
from proofs_checks.search.context import Context
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.estimates import estimates, rounding_bounds
from proofs_checks.search.facts import Fact, ready, sign_formula
from proofs_checks.search.goals import Goal, Later, Move, Need
from proofs_checks.search.learning import whole_gap
from proofs_checks.search.lemmas import lemma
from proofs_checks.search.linear import nonnegative_solution
from proofs_checks.search.steps import axiom

MAX_ROWS = 120
MAX_FACTORS = 24


def moves(goal: Goal) -> Iterator[Move | Later]:
    ctx, poly = goal.ctx, goal.poly
    if len(poly) <= MAX_ROWS:
        yield Later(-3, lambda: combination(goal, _usable(goal)))
        if not ctx.points.count or any(
            len(monomial) > 1 or (monomial and monomial[0][1] > 1) for monomial in poly.terms
        ):
            is_polynomial = all(atom.kind == "var" for atom in poly.atoms) and len(poly.variables) > 1
            is_first = is_polynomial and (goal is ctx.search.attempted or not ctx.points.count)
            yield Later(-2.5 if is_first else 0.8, lambda: with_products(goal))
    if len(ctx.facts) > 2:
        yield Later(1.5, lambda: _eliminating(goal))
    if not goal.strict and is_integer(poly.term) and any(atom.kind in ("floor", "ceil") for atom in poly.atoms):
        yield Move("integer", 0.3, [goal.need(poly + 1, True)], lambda facts: whole_gap(poly, facts[0]))
    elif (
        not goal.strict
        and is_integer(poly.term)
        and any(
            (not is_integer(fact.poly.term) or any(e > 1 for m in fact.poly.terms for _, e in m))
            for fact in ctx.facts
            if set(poly.atoms) & fact.poly.inside
        )
    ):
        yield Move("integer", 2.5, [goal.need(poly + 1, True)], lambda facts: whole_gap(poly, facts[0]))


def square(ctx: Context, root: Poly) -> Fact:
    poly = (root * root).expanded
    return Fact(poly, False, lambda: derive(ctx, sign_formula(poly, False), added(axiom("square", a=root.term))))


def _root(ctx: Context, monomial: Monomial) -> Monomial | None:
    half = raised(monomial, mpq(1, 2))
    return half if all(is_counting(e) or ctx.licence(atom, e < 0) for atom, e in half) else None


def _squares(ctx: Context, poly: Poly) -> Iterator[Fact]:
    """(a - r*b)^2, where a^2, b^2 and a*b are all monomials of the goal."""
    roots = [(root, c) for monomial, c in poly if c > 0 and (root := _root(ctx, monomial)) is not None]
    for (a, c), (b, d) in combinations(roots[:16], 2):
        if cross := poly.terms.get(times(a, b)):
            ratio = d / c
            exact = (
                [mpq(isqrt(ratio.numerator), isqrt(ratio.denominator))]
                if is_square(ratio.numerator * ratio.denominator)
                else []
            )
            for r in {mpq(1), abs(cross) / (2 * c), 2 * d / abs(cross), *exact}:
                yield square(ctx, Poly.of(a) + Poly.of(b, r if cross > 0 else -r))


def _usable(goal: Goal) -> list[Fact]:
    """Facts that are linked to the goal by shared monomials. Without points, any may be part of a contradiction."""
    ctx = goal.ctx
    monomials, chosen = set(goal.poly.terms) - {()}, list(_squares(ctx, goal.poly))
    pool, opened = list(ctx.facts), set[object]()
    while True:
        for monomial in sorted(monomials):
            atom = monomial[0][0]
            if len(monomial) == 1 and monomial[0][1] == 1 and atom not in opened:
                opened.add(atom)
                pool += signs.own_bounds(ctx, atom) + rounding_bounds(ctx, atom)
            elif len(monomial) == 1 and monomial[0][1] == 2 and atom.kind in ("sin", "cos"):
                pool += lemma(ctx, "pythagoras", a=atom.args[0]) if atom.args not in opened else []
                opened.add(atom.args)
        linked = [fact for fact in pool if not ctx.points.count or not monomials.isdisjoint(fact.poly.terms)]
        if not linked or len(monomials) > MAX_ROWS:
            return chosen
        chosen += linked
        pool = [fact for fact in pool if fact not in linked]
        monomials |= {monomial for fact in linked for monomial in fact.poly.terms if monomial}


def with_products(goal: Goal, takes_all: bool = False) -> Iterator[Move | Later]:
    """The same, with products of two short facts that are made of the goal's own monomials, or nearly."""
    ctx, atoms = goal.ctx, set(goal.poly.atoms)
    short = [
        fact
        for fact in ctx.facts
        if len(fact.poly) <= 4
        and (not ctx.points.count or atoms & set(fact.poly.atoms))
        and ctx.opened.isdisjoint(fact.poly.atoms)
    ]
    short += [sign.fact for atom in sorted(atoms) if atom.kind != "var" and (sign := signs.of_atom(ctx, atom))]
    short += [square(ctx, atom.poly) for atom in sorted(atoms) if not ctx.licence(atom, False) and atom.kind == "var"]
    for atom in sorted(atoms):  # A bound on a square gives two on its root.
        if any(atom.power(2).terms.keys() <= fact.poly.terms.keys() for fact in ctx.facts):
            short += [bound.prove() for bound in estimates(ctx, atom) if atoms.issuperset(bound.value.atoms)]
    wanted = set(goal.poly.terms).union(*(fact.poly.terms for fact in ctx.facts))
    products = []
    for first, second in combinations_with_replacement(short[-MAX_FACTORS:], 2):
        product = (first.poly * second.poly).expanded
        if (
            sum(monomial not in wanted for monomial in product.terms) <= max(1, len(product) // 2)
            or len(short) <= 8
            or takes_all
        ):
            products.append(ctx.combine(product, [(1, [first, second])], check=False))
    ctx.search.spend(len(products) // 40)
    if products:
        yield from combination(goal, [*dict.fromkeys([*ctx.facts, *_usable(goal)]), *products])
    if len(short) > 8 and not takes_all:
        yield Later(2.5, lambda: with_products(goal, takes_all=True))


def _eliminating(goal: Goal) -> Iterator[Move]:
    """Add up the upper and lower bounds on a variable that the goal does not speak of."""
    ctx = goal.ctx
    for x in sorted({x for fact in ctx.facts for x in fact.poly.variables} - set(goal.poly.variables)):
        linear = [
            (fact, c) for fact in ctx.facts if (c := fact.poly.terms.get(((x, 1),))) and len(fact.poly.variables) > 1
        ]
        pairs = [((1 / c, [low]), (-1 / d, [high])) for low, c in linear for high, d in linear if c > 0 > d]
        sums = [ctx.combine(a[1][0].poly * a[0] + b[1][0].poly * b[0], [a, b], check=False) for a, b in pairs]
        sums = [fact for fact in sums if x not in fact.poly.inside and len(fact.poly.variables) > 1]
        if 0 < len(sums) <= 6 and ("eliminated", x) not in ctx.origins:
            inner = ctx.knowing(*sums)
            inner.origins |= {("eliminated", x)}
            inner.facts = [fact for fact in inner.facts if all(fact is not old for old, _ in linear)]
            yield Move("eliminate", -0.5, [Need(inner, goal.poly, goal.strict)], lambda facts: facts[0])
            return


def combination(goal: Goal, facts: list[Fact]) -> Iterator[Move]:
    ctx = goal.ctx
    if not facts:
        return
    monomials = dict.fromkeys(monomial for poly in (goal.poly, *(f.poly for f in facts)) for monomial in poly.terms)
    facts += [sign.fact for monomial in monomials if monomial and (sign := signs.of_monomial(ctx, monomial))]
    columns = [{**fact.poly.terms, "strict": int(fact.strict)} for fact in facts] + [{(): 1, "strict": 1}]
    available = {(row, c > 0) for column in columns for row, c in column.items()}
    attempts = []
    if all((monomial, c > 0) in available for monomial, c in goal.poly):
        # For a strict goal the scale is free, and the strict facts together have weight 1.
        attempts.append(goal.poly)
    if not ctx.points.count:
        attempts.append(NOUGHT)
    for target in attempts:
        if goal.strict or not target:
            weights = nonnegative_solution([*columns, (-target).terms], {"strict": 1})
        else:
            weights = nonnegative_solution(
                [{k: c for k, c in column.items() if k != "strict"} for column in columns], target.terms
            )
            weights = weights and [*weights, 1]
        if weights:
            *shares, constant, scale = weights
            used = [(share / (scale or 1), [fact]) for share, fact in zip(shares, facts, strict=True) if share]
            fact = ctx.combine(target if scale else NOUGHT, used, constant=constant / (scale or 1))
            if not fact.poly and fact.strict:
                ctx.absurdity = fact.proof
                fact = ctx.from_absurdity(goal.poly, fact.proof)
            yield Move("close", 0, [], ready(fact))
