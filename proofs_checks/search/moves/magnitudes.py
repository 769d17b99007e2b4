"""Bound each term of unknown sign by its size, in the quantities whose sizes the hypotheses speak of."""

from collections.abc import Iterator

from gmpy2 import mpq

from proofs_checks.search import signs
from proofs_checks.search.algebra import NOUGHT, Atom, Poly, is_counting
from proofs_checks.search.context import Context, Product
from proofs_checks.search.estimates import function_of
from proofs_checks.search.facts import Fact
from proofs_checks.search.goals import Goal, Later, Move

MAX_DEGREE = 6
Size = dict[int, Fact]  # For each sign s, that the size of something, plus s times it, is not negative.


def moves(goal: Goal) -> Iterator[Later]:
    bounded = [atom for fact in goal.ctx.facts for atom in fact.poly.atoms if atom.kind == "abs"]
    is_a_product = any(sum(e for atom, e in monomial if atom.kind == "var") > 1 for monomial in goal.poly.terms)
    if bounded and is_a_product and goal.ctx.points.count:
        yield Later(-1.0, lambda: _by_sizes(goal, list(dict.fromkeys(bounded))))


def _around(ctx: Context, poly: Poly, bounded: list[Atom]) -> Poly:
    """With `abs(x - a)` among them, x is written as `(x - a) + a`."""
    kept: set[Atom] = set()
    for [difference] in (atom.args for atom in bounded if len(atom.args[0]) > 1):
        linear = [x for x in difference.atoms if x.kind == "var" and difference.by_power(x).get(1, NOUGHT).value]
        for x in sorted(linear, key=lambda x: (any(it.args == (x.poly,) for it in bounded), -x)):
            groups = poly.by_power(x)
            if x not in kept and max(difference.by_power(x)) == 1 and all(e == 0 or is_counting(e) for e in groups):
                slope = difference.terms[((x, 1),)]
                value = x.poly + (ctx.table.bracket(difference).poly - difference) * (1 / slope)
                poly = sum((factor * value ** int(e) for e, factor in groups.items()), NOUGHT)
                kept.update(difference.atoms)
                break
    return poly


def _size(ctx: Context, atom: Atom) -> Size | None:
    whole = atom.poly.expanded
    size = function_of(ctx, "abs", whole).as_atom
    own = {fact.poly: fact for fact in signs.own_bounds(ctx, size)} if size and size.kind == "abs" else {}
    found = {sign: fact for sign in (1, -1) if size and (fact := own.get(size.poly + whole * sign))}
    return found if len(found) == 2 else None


def _of_product(ctx: Context, first: Size, second: Size) -> Size:
    """`2*(A*B + s*a*b) = (A + a)*(B + s*b) + (A - a)*(B - s*b)`."""

    def with_sign(s: int) -> Fact:
        products: list[Product] = [(mpq(1, 2), [first[t], second[s * t]]) for t in (1, -1)]
        return ctx.combine(sum((a.poly * b.poly * c for c, (a, b) in products), NOUGHT).expanded, products, check=False)

    return {s: with_sign(s) for s in (1, -1)}


def _by_sizes(goal: Goal, bounded: list[Atom]) -> Iterator[Move]:
    ctx, used = goal.ctx, list[Product]()
    for monomial, c in _around(ctx, goal.poly, bounded):
        unsigned = tuple(factor for factor in monomial if not signs.of_atom(ctx, factor[0]))
        if not unsigned or not ctx.points.has_sign(monomial, -c):
            continue
        if not all(is_counting(e) for _, e in unsigned) or sum(e for _, e in unsigned) > MAX_DEGREE:
            return
        size, *others = [_size(ctx, atom) for atom, exponent in unsigned for _ in range(int(exponent))]
        for other in others:
            size = size and other and _of_product(ctx, size, other)
        if not size or not (rest := ctx.sign(Poly.of(tuple(f for f in monomial if f not in unsigned), c))):
            return
        used.append((1, [rest.fact, size[rest.sign]]))
    yield from goal.less("sizes", -7.0, used)  # The new atoms look hard, but the hypotheses bound them.
