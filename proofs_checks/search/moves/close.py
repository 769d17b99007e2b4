"""Close a goal as a non-negative combination of hypotheses, signs of monomials and squares, by linear programming."""

from collections.abc import Iterator
from itertools import combinations

from gmpy2 import is_square, isqrt, mpq

from proofs_checks.kernel.core import FALSE, is_integer
from proofs_checks.search import signs
from proofs_checks.search.algebra import NOUGHT, UNIT, Monomial, Poly, is_counting, raised, times
from proofs_checks.search.context import Context
from proofs_checks.search.facts import Fact, sign_formula
from proofs_checks.search.goals import Goal, Later, Move
from proofs_checks.search.learning import whole_gap
from proofs_checks.search.lemmas import lemma
from proofs_checks.search.linear import nonnegative_solution
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.steps import axiom

MAX_ROWS = 120


def moves(goal: Goal) -> Iterator[Move | Later]:
    ctx, poly = goal.ctx, goal.poly
    if len(poly) <= MAX_ROWS:
        yield Later(-3, lambda: _combination(goal))
    if not goal.strict and is_integer(poly.term) and any(atom.kind in ("floor", "ceil") for atom in poly.atoms):
        yield Move("integer", 0.3, [goal.need(poly + 1, True)], lambda facts: whole_gap(poly, facts[0]))
    elif not goal.strict and is_integer(poly.term) and any(not is_integer(fact.poly.term) for fact in ctx.facts if set(poly.atoms) & fact.poly.inside):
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
            exact = [mpq(isqrt(ratio.numerator), isqrt(ratio.denominator))] if is_square(ratio.numerator * ratio.denominator) else []
            for r in {mpq(1), abs(cross) / (2 * c), 2 * d / abs(cross), *exact}:
                yield square(ctx, Poly.of(a) + Poly.of(b, r if cross > 0 else -r))


def _usable(goal: Goal) -> list[Fact]:
    """Facts that are linked to the goal by shared monomials. Without points, any may be part of a contradiction."""
    ctx = goal.ctx
    monomials, chosen = set(goal.poly.terms) - {()}, list(_squares(ctx, goal.poly))
    pool, opened = list(ctx.facts), set()
    while True:
        for monomial in sorted(monomials):
            atom = monomial[0][0]
            if len(monomial) == 1 and monomial[0][1] == 1 and atom not in opened:
                opened.add(atom)
                pool += signs.own_bounds(ctx, atom)
            elif len(monomial) == 1 and monomial[0][1] == 2 and atom.kind in ("sin", "cos"):
                pool += lemma(ctx, "pythagoras", a=atom.args[0]) if atom.args not in opened else []
                opened.add(atom.args)
        linked = [fact for fact in pool if not ctx.points.count or not monomials.isdisjoint(fact.poly.terms)]
        if not linked or len(monomials) > MAX_ROWS:
            return chosen
        chosen += linked
        pool = [fact for fact in pool if fact not in linked]
        monomials |= {monomial for fact in linked for monomial in fact.poly.terms if monomial}


def _combination(goal: Goal) -> Iterator[Move]:
    ctx = goal.ctx
    facts = _usable(goal)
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
            weights = nonnegative_solution([{k: c for k, c in column.items() if k != "strict"} for column in columns], target.terms)
            weights = weights and [*weights, 1]
        if weights:
            *shares, constant, scale = weights
            used = [(share / (scale or 1), [fact]) for share, fact in zip(shares, facts, strict=True) if share]
            fact = ctx.combine(target if scale else NOUGHT, used, constant=constant / (scale or 1))
            if not fact.poly and fact.strict:
                ctx.absurdity = fact.proof
                fact = ctx.from_absurdity(goal.poly, fact.proof)
            yield Move("close", 0, [], lambda _, fact=fact: fact)  # type: ignore[misc]
