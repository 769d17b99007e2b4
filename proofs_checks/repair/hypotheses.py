"""Hypotheses that shut out a claim's counterexamples, and as little else as can be."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from numeric.batch import Array, Mask
from numeric.solving import ONE, ZERO, is_whole
from proofs_checks.refute.constants import written
from proofs_checks.repair.edits import Edit, assuming
from proofs_checks.repair.forms import Product, is_difference
from proofs_checks.repair.pool import HOLE, Pool, comparisons
from proofs_checks.repair.values import best_values, round_beyond, size
from symbolic.terms import SCALAR_SORTS, Term, apply, number, relation, subterms
from symbolic.text import to_text
from symbolic.text.forms import shape

_MOST_ATOMS = 9
_MOST_ROUNDS = 5
_LEAST_SHARE = 0.05
_COST_OF_A_FACTOR, _COST_OF_A_POWER = 0.04, 0.01  # In shares of the points at which the claim holds.
_LOG_OF_ZERO = -1e4


class Bound(NamedTuple):
    """`above/below` is to be at least, or at most, a constant. `edge` is as far as any counterexample goes."""

    above: tuple[Term, ...]
    below: tuple[Term, ...]
    direction: str
    edge: float
    worth: float

    def formula(self, value: Term, *, is_strict: bool = False) -> Term:
        """Without fractions, unless it bounds a single quantity."""
        if is_strict and not self.below and is_whole(apply("mul", *self.above, value)):
            step = 1 if self.direction == "least" else -1
            return self.formula(written(Fraction(round(size(value)) + step)))
        symbol = (">" if self.direction == "least" else "<") + "=" * (not is_strict)
        if not self.below and not self.above[1:]:
            return relation(self.above[0], symbol, value)
        is_negative, top, bottom = Product.of(value)
        left, right = Product(False, bottom + self.above, ()), Product(is_negative, top + self.below, ())
        return relation(left.term, symbol, ZERO if value is ZERO else right.term)


def domain_edits(pool: Pool, term: Term) -> Iterator[Edit]:
    """The condition under which a term has a value."""
    if not term.loose and term.variables:
        for formula in _conditions(pool, term):
            yield _edit(formula)


def _conditions(pool: Pool, term: Term) -> Iterator[Term]:
    match term.op, term.args:
        case "div", [_, divisor]:
            factors = [_base(it) for it in Product.of(divisor).above if it.variables]
            for factor in [it for it in factors if not pool.values(it).all()] or factors:
                yield _compared(factor, "!=" if (pool.values(factor) < 0).any() else ">")
        case "log" | "log2", [argument]:
            yield _compared(argument, ">")
        case "sqrt", [argument]:
            yield _compared(argument, ">=")
        case "pow", [base, _] if not shape(base):
            yield from (_compared(base, symbol) for symbol in (">=", "!=", ">"))
        case "tan", [angle]:
            yield relation(apply("cos", angle), "!=", ZERO)
        case "inverse" | "pow", [matrix, *_]:
            yield relation(apply("det", matrix), "!=", ZERO)
            yield relation(apply("eig", matrix, shape(matrix)[0]), ">", ZERO)
        case "sqrtm", [matrix]:
            yield relation(apply("eig", matrix, shape(matrix)[0]), ">=", ZERO)
        case "factorial" | "binomial", arguments:
            yield from (_compared(argument, ">=") for argument in arguments)


def _base(factor: Term) -> Term:
    """What is 0 just where the factor is."""
    return _base(factor.args[0]) if factor.op in ("pow", "sqrt", "abs") and not shape(factor.args[0]) else factor


def _compared(term: Term, symbol: str) -> Term:
    """With 0, and as a person would write it."""
    if is_difference(term):
        return relation(term.args[0], symbol, term.args[1].args[0])
    if term.op in ("log", "log2"):
        return relation(term.args[0], symbol, ONE)
    return relation(term, symbol, ZERO)


def bound_edits(pool: Pool, seconds: float) -> Iterator[Edit]:
    """The pool gains counterexamples as these are tried, so the best bound is chosen anew in each round."""
    tried: set[tuple[object, ...]] = set()
    for _ in range(_MOST_ROUNDS):
        bounds = sorted((it for it in _bounds(pool) if it[:3] not in tried), key=lambda it: -it.worth)
        if (bound := next((it for it in bounds if not _restates(pool, it)), None)) is None:
            return
        tried.add(bound[:3])
        for value in _thresholds(pool, bound, seconds):
            is_at_the_edge = np.isclose(_ratios(pool, bound)[pool.failures], size(value), rtol=1e-12, atol=0).any()
            for is_strict in (False, True)[: 1 + bool(is_at_the_edge)]:
                if _leaves_room(pool, bound, size(value), is_strict=is_strict):
                    yield _edit(bound.formula(value, is_strict=is_strict))


def _thresholds(pool: Pool, bound: Bound, seconds: float) -> Iterator[Term]:
    best = best_values(assuming(pool.claim, bound.formula(HOLE)), bound.direction, seconds)
    if not bound.below and not bound.above[1:] and is_whole(bound.above[0]):
        yield written(Fraction(round(size(best[0]) if best else bound.edge)))
        return
    yield from best
    edge = size(best[-1]) if best else bound.edge
    yield from map(written, dict.fromkeys(round_beyond(edge, bound.direction, room) for room in (0.1, 0.5)))


def _atoms(pool: Pool) -> list[Term]:
    """The scalar variables, and then the logarithms of them that the claim speaks of."""
    scalars = [it.term for it in pool.claim.variables if it.sort in SCALAR_SORTS]
    terms = subterms(*pool.claim.conclusions)
    logs = [it for it in terms if it.op == "log" and not it.loose and it.variables and it.variables <= set(scalars)]
    return [*scalars, *(it for it in logs if it.depth <= 3)]


def _bounds(pool: Pool) -> Iterator[Bound]:
    """On one variable, on its size, or on a product of powers of two or three quantities."""
    fails = pool.failures
    if not fails.any():
        return
    atoms = {atom: values for atom in _atoms(pool) if np.isfinite(values := pool.values(atom)).all()}
    variables = [atom for atom in atoms if atom.op == "var"]
    signed = [x for x in variables if (atoms[x] < 0).any()]
    singles = [*variables, *(apply("abs", x) for x in signed)]
    for quantity in singles:
        for direction, edge, share, _ in _cuts(pool.values(quantity)[None], fails):
            yield Bound((quantity,), (), direction, edge, share)
    for x, y in combinations(variables, 2):
        if x in signed or y in signed:
            for direction, edge, share, _ in _cuts((atoms[x] - atoms[y])[None], fails):
                if edge <= 0 if direction == "least" else edge >= 0:
                    yield Bound((x,), (y,), direction, 1, share - _COST_OF_A_FACTOR)
    logs = {x: np.maximum(np.log(values), _LOG_OF_ZERO) for x, values in atoms.items() if (values >= 0).all()}
    for chosen in (it for count in (2, 3) for it in combinations([*logs][:_MOST_ATOMS], count)):
        pool.effort.spend(0)
        powers = _powers(len(chosen))
        costs = _COST_OF_A_FACTOR * (len(chosen) - 1) + _COST_OF_A_POWER * (np.abs(powers) - 1).sum(axis=1)
        for direction, edge, worth, row in _cuts(powers @ np.array([logs[x] for x in chosen]), fails, costs):
            if abs(edge) < math.log(1e6):
                factors = [
                    (x if abs(k) == 1 else apply("pow", x, number(abs(int(k)))), k)
                    for x, k in zip(chosen, powers[row], strict=True)
                ]
                above, below = (tuple(x for x, k in factors if k * sign > 0) for sign in (1, -1))
                above = tuple(sorted(above, key=lambda it: it.op == "pow"))
                yield Bound(above, below, direction, math.exp(edge), worth)


@cache
def _powers(count: int) -> Array:
    sizes = (1, 2, 3, 4) if count == 2 else (1, 2)
    rows = product(sizes, *[(*sizes, *(-k for k in sizes))] * (count - 1))
    return np.array([row for row in rows if math.gcd(*row) == 1], float)


def _cuts(rows: Array, fails: Mask, costs: Array | float = 0) -> Iterator[tuple[str, float, float, int]]:
    """From each side, the row with most points beyond its counterexamples: its edge, its worth and its place."""
    for direction, way in (("least", 1), ("greatest", -1)):
        edges = (way * rows[:, fails]).max(axis=1)
        shares = (way * rows[:, ~fails] > edges[:, None]).sum(axis=1) / max(1, (~fails).sum())
        row = int((shares - costs).argmax())
        if shares[row] >= _LEAST_SHARE:
            yield direction, way * float(edges[row]), float((shares - costs)[row]), row


def _ratios(pool: Pool, bound: Bound) -> Array:
    return pool.values(Product(False, bound.above, bound.below).term)


def _leaves_room(pool: Pool, bound: Bound, value: float, *, is_strict: bool) -> bool:
    """A bound that pins its quantity to one value, as `d <= 1` does, leaves another claim."""
    room = (_ratios(pool, bound) - value) * (1 if bound.direction == "least" else -1)
    return len(np.unique(room[room > 0 if is_strict else room >= 0])) > 1


def _restates(pool: Pool, bound: Bound) -> bool:
    """Whether, but for constants, it compares one side of a goal with the other, or with a summand of the other."""

    def is_multiple(factors: tuple[Term, ...], term: Term) -> bool:
        ratios = pool.values(Product(False, factors, ()).term) / pool.values(term)
        return len(ratios := ratios[np.isfinite(ratios)]) > 3 and np.allclose(ratios, ratios[0], atol=0)

    for link in comparisons(pool.claim):
        for left, right in (link.args, link.args[::-1]):
            parts = (right, *right.args) if right.op == "add" and bound.below else (right,)
            for ours, theirs in ((bound.above, bound.below), (bound.below, bound.above)):
                if is_multiple(ours, left) and any(
                    is_multiple(theirs, part) or not (theirs or part.variables) for part in parts
                ):
                    return True
    return False


def _edit(formula: Term) -> Edit:
    return Edit("hypothesis", new=to_text(formula))
