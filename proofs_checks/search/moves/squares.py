"""Close a goal as a sum of squares, each times a product of hypotheses. Any atom counts as a variable."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, combinations_with_replacement
from math import comb, prod
from typing import NamedTuple

from gmpy2 import mpq

from proofs_checks.search import grams, signs
from proofs_checks.search.algebra import NOUGHT, UNIT, Atom, Poly, Rational, rational_gcd
from proofs_checks.search.facts import Fact
from proofs_checks.search.goals import Goal, Later, Move
from proofs_checks.search.lemmas import lemma
from proofs_checks.search.moves.close import combination, square

MAX_ATOMS = 9
MAX_BASIS = 36
MAX_UNKNOWNS = 1500
MAX_PRODUCTS = 150


class Block(NamedTuple):
    """The multiplier times a sum of squares of combinations of the basis."""

    multiplier: Poly
    basis: list[Poly]

    def table(self) -> grams.Table:
        rows = [self.multiplier * element for element in self.basis]
        return [[(row * element).expanded.terms for element in self.basis] for row in rows]

    def combined(self, weights: grams.Root) -> Poly:
        return sum((element * mpq(weight) for weight, element in zip(weights, self.basis, strict=True)), NOUGHT)


def moves(goal: Goal) -> Iterator[Later]:
    poly = goal.poly
    if goal.ctx.search.nesting <= 1 and len(poly.atoms) <= MAX_ATOMS and _is_polynomial(poly):
        is_algebraic = all(atom.kind in ("var", "prime", "sum") for atom in poly.inside)
        is_first = goal is goal.ctx.search.attempted
        yield Later(4.5 if not is_algebraic else 0.5 if is_first else 2.0, partial(sum_of_squares, goal, False))


def _is_polynomial(poly: Poly) -> bool:
    return all(0 < exponent <= 12 for monomial in poly.terms for _, exponent in monomial)


def _linked(goal: Goal) -> tuple[list[Atom], list[Fact]]:
    """The hypotheses that can be reached from the goal through a few further atoms."""
    ctx, atoms = goal.ctx, set(goal.poly.atoms)
    pool = sorted(
        (fact for fact in ctx.facts if _is_polynomial(fact.poly) and ctx.opened.isdisjoint(fact.poly.atoms)),
        key=lambda fact: len(fact.poly.atoms),
    )
    for fact in pool * 2:
        wider = atoms.union(fact.poly.atoms)
        if (not ctx.points.count or not atoms.isdisjoint(fact.poly.atoms)) and len(wider) <= MAX_ATOMS:
            atoms = wider
    for atom in sorted(atoms):
        pool += signs.own_bounds(ctx, atom) + (lemma(ctx, "pythagoras", a=atom.args[0]) if atom.kind == "sin" else [])
    return sorted(atoms), [fact for fact in pool if atoms.issuperset(fact.poly.atoms) and _is_polynomial(fact.poly)]


def sum_of_squares(goal: Goal, is_scaled: bool) -> Iterator[Move | Later]:
    """With `is_scaled`, after multiplying by 1 plus the squares of the atoms."""
    ctx = goal.ctx
    atoms, facts = _linked(goal)
    target = goal.poly if ctx.points.count else -UNIT
    polys = [target, *(fact.poly for fact in facts)]
    units = {atom: rational_gcd([1, *(e for poly in polys for e in poly.by_power(atom))]) for atom in atoms}
    letters = [atom.power(unit) for atom, unit in units.items()]
    for letter in letters:
        if (sign := ctx.sign(letter)) and all(sign.fact.poly != fact.poly for fact in facts):
            facts.append(sign.fact)

    def degree(poly: Poly) -> Rational:
        return max((sum(e / units[a] for a, e in monomial) for monomial in poly.terms), default=0)

    top = max(map(degree, polys)) + 2 * is_scaled
    top += top % 2
    if comb(len(letters) + int(top) // 2, len(letters)) > MAX_BASIS or max(map(degree, polys)) < 2:
        return
    products: list[tuple[Fact, ...]] = [(), *((fact,) for fact in facts)]
    for count in (2, 3):
        further = [some for some in combinations(facts, count) if sum(degree(fact.poly) for fact in some) <= top]
        products += further if len(products) + len(further) <= MAX_PRODUCTS else []
    blocks = []
    for some in products:
        room = int(top - sum(degree(fact.poly) for fact in some)) // 2
        basis = [prod(chosen, start=UNIT).expanded for chosen in combinations_with_replacement([UNIT, *letters], room)]
        blocks.append(Block(prod((fact.poly for fact in some), start=UNIT).expanded, basis))
    unknowns = sum(comb(len(block.basis) + 1, 2) for block in blocks)
    if unknowns > MAX_UNKNOWNS:
        return
    ctx.search.spend(4 + unknowns // 12)
    scale = (
        [
            ctx.combine(
                sum((x * x for x in letters), NOUGHT).expanded + 1, [(1, [square(ctx, x)]) for x in letters], constant=1
            )
        ]
        if is_scaled
        else []
    )
    scaled = Goal(ctx, prod((fact.poly for fact in scale), start=goal.poly).expanded, goal.strict)
    roots = grams.roots((scaled.poly if ctx.points.count else target).terms, [], [block.table() for block in blocks])
    if roots is not None:
        terms = [
            ctx.combine((block.multiplier * root * root).expanded, [(1, [*some, *factor])], check=False)
            for some, block, each in zip(products, blocks, roots, strict=True)
            for root in dict.fromkeys([UNIT, *(it for it in map(block.combined, each) if it.value is None)])
            if (factor := [square(ctx, root)] if root != UNIT else []) or some
        ]
        for move in combination(scaled, terms):
            yield Move("squares", 0, [], partial(_unscaled, goal, move, scale))
    if not is_scaled:
        yield Later(3.5, partial(sum_of_squares, goal, True))


def _unscaled(goal: Goal, closing: Move, scale: list[Fact], _: list[Fact]) -> Fact:
    return goal.ctx.combine(goal.poly, [(1, [closing.finish([])])], scale)
