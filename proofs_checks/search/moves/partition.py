"""Split a goal's terms into groups that are each non-negative, drop some, or share one among several."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import numpy as np
from gmpy2 import mpq

from proofs_checks.search.algebra import Poly
from proofs_checks.search.facts import Fact
from proofs_checks.search.goals import Goal, Later, Move, size
from proofs_checks.search.points import SAFETY, Flags, Floats
from proofs_checks.search.ranges import simplest_between

MAX_ENUMERATED = 10
MAX_TERMS = 60


def moves(goal: Goal) -> Iterator[Later]:
    if 3 <= len(goal.poly) <= MAX_TERMS and goal.ctx.points.count:
        yield Later(-1, lambda: _partitions(goal))


def summed(goal: Goal, name: str, cost: float, parts: list[Poly]) -> Iterator[Move]:
    """The goal as a sum of parts. A strict goal needs one strict part."""

    def finish(facts: list[Fact]) -> Fact:
        return goal.ctx.combine(goal.poly, [(1, [fact]) for fact in facts])

    points = goal.ctx.points
    if all(points.allows(part) for part in parts):
        by_size = sorted(range(len(parts)), key=lambda place: size(parts[place]))
        for strict in [place for place in by_size if points.allows(parts[place], True)][:2] if goal.strict else [-1]:
            yield Move(name, cost, [goal.need(part, place == strict) for place, part in enumerate(parts)], finish)


@cache
def _subsets(count: int) -> Floats:
    return ((np.arange(1, 2**count - 1)[:, None] >> np.arange(count)) & 1).astype(float)


def _small_subsets(count: int) -> Floats:
    """Single terms, pairs, and all but those."""
    single = np.eye(count)
    first, second = np.triu_indices(count, 1)
    few = np.concatenate([single, single[first] + single[second]])
    return np.concatenate([few, 1 - few[::-1]])


def _partitions(goal: Goal) -> Iterator[Move]:
    poly = goal.poly
    # Only ratios matter, and floats can tell that a huge exponential's reciprocal is small.
    growing = [atom for atom in poly.atoms if atom.kind == "exp" and goal.ctx.points.allows(atom.args[0])]
    decay = tuple((atom, -top) for atom in growing if (top := max(poly.by_power(atom))))
    terms, errors, _ = goal.ctx.points.terms(poly * Poly.of(decay))
    usable: Flags = np.all(np.isfinite(terms + errors), axis=0)
    if usable.sum() < min(8, len(usable)):
        return
    upper = (terms + SAFETY * errors)[:, usable]
    subsets = _subsets(len(poly)) if len(poly) <= MAX_ENUMERATED else _small_subsets(len(poly))
    holds: Flags = np.all(subsets @ upper >= 0, axis=1)
    summands = list(poly)
    is_free: Flags = np.all(upper >= 0, axis=1)  # Terms that could be dropped.
    is_free &= [not goal.ctx.points.has_sign(monomial, -c) for monomial, c in summands]  # Unless they only underflow.

    def part(chosen: Floats) -> Poly:
        return Poly({monomial: c for (monomial, c), taken in zip(summands, chosen, strict=True) if taken})

    splits = subsets[holds & holds[::-1]]  # Row k from the end is the complement of row k.
    splits = splits[(splits @ ~is_free > 0)]
    candidates = [part(chosen) for chosen in splits[np.argsort(splits.sum(axis=1), kind="stable")][:40]]
    for rank, first in enumerate(sorted(candidates, key=size)[:4]):
        yield from summed(goal, "partition", 0.6 + 0.2 * rank, [first, poly - first])
    yield from _shares(goal, upper, is_free)


def _shares(goal: Goal, terms: Floats, is_free: Flags) -> Iterator[Move]:
    """Each negative term is paid for by a share of one positive term, the share read off the sample points."""
    summands = list(goal.poly)
    costs, budgets = np.flatnonzero(~is_free), np.flatnonzero(is_free)
    if len(costs) < 2 or not len(budgets):
        return
    ratios = np.nan_to_num(-terms[costs, None] / terms[None, budgets], nan=0, posinf=np.inf).max(axis=2)
    payer, share = ratios.argmin(axis=1), ratios.min(axis=1).clip(1e-9)
    spent = np.bincount(payer, share, len(budgets))
    if spent.max() > 1 + 1e-9:
        return
    parts, rest = [], goal.poly
    for k, cost in enumerate(costs):
        fellows = np.flatnonzero(payer == payer[k])
        monomial, c = summands[budgets[payer[k]]]
        if k == fellows[-1]:
            amount = rest.terms.get(monomial, 0)
        elif share[fellows].max() <= 1 / len(fellows) + 1e-9:
            amount = c / len(fellows)
        else:
            spare = max(0.0, 1 - spent[payer[k]]) / len(fellows)
            amount = c * mpq(simplest_between(Fraction(share[k] + spare / 4 - 1e-9), Fraction(share[k] + spare + 1e-7)))
        parts.append(Poly.of(monomial, amount) + Poly.of(*summands[cost]))
        rest = rest - parts[-1]
    if spent.max() > share.max():
        yield from summed(goal, "shares", 0.6 if spent.max() > 0.9 else -1.0, parts + [rest] * bool(rest))
