"""Long sequences of a few familiar forms, tried many at a time in floats."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

import numpy as np

from numeric.stacks import Stack, Stacks, sort_holds
from proofs_checks.refute.effort import Effort
from proofs_checks.refute.sequences.instances import Instance
from symbolic.terms import Term, number
from symbolic.text.tables import Key

_SCALES = (1, 1, 1, 1, 1, 1, 2, 2, 3, 10, 100, 1 / 2, 1 / 2, 1 / 4, 1 / 10, 1 / 100, 9 / 10, 99 / 100, 0, -1, -1)
_POWERS = (1, 2, 3, 4, 6, 1 / 2, -1 / 2, -1, -1, -2, -3 / 2, -3)
_RATIOS = (2, 3 / 2, 5 / 4, 11 / 10, 21 / 20, 1 / 2, 3 / 4, 9 / 10, 99 / 100, -1 / 2, -2)
_NUMBERS = 60_000
_MOST_CANDIDATES = 3


class Survey:
    """`admissible` says whether any of its points meets the hypotheses."""

    def __init__(self, instance: Instance, random: np.random.Generator, effort: Effort) -> None:
        self.instance, self.random = instance, random
        shapes = {x: [int(size.value) for size in instance.unrolled.shape(x)] or [1, 1] for x in instance.variables}
        self.rows = min(400, max(30, _NUMBERS // max(1, sum(rows * columns for rows, columns in shapes.values()))))
        self.free: dict[Term, Stack] = {}
        self.tight: dict[Term, Stack] = {}
        singles: list[dict[Key, Term]] = [{(1,): x} for x in instance.variables if x not in instance.keys]
        for entries in (*singles, *instance.entries.values()):
            members = list(entries.values())
            sizes = self._sizes(np.array(list(entries)), is_sequence=members[0] in instance.keys)
            values = self._values(sizes, members[0].value.sort, shapes[members[0]])
            self.free |= zip(members, values, strict=True)
            is_tight = random.random((self.rows, 1, 1)) < (0.5 if members[0] in instance.keys else 0.2)
            self.tight |= dict.fromkeys(members, is_tight)
        effort.spend(1000 + self.rows * len(shapes) / 4, self.rows)
        points: dict[Term, Stack] = {}
        at, meets = Stacks(points, effort.spend), np.ones((self.rows, 1, 1), bool)
        for x in instance.order:
            points[x] = at(instance.solved[x]) if x in instance.solved else self._within_limits(x, at)
            if x in instance.solved:
                meets &= sort_holds(x.value.sort, *at.rounded(x))
                meets &= points[x] == np.round(points[x]) if x.value.sort == "int" else True
        for formula in instance.hypotheses:
            meets &= at.margin(formula) > 0
        self.admissible = bool(meets.any())
        margins = reduce(np.minimum, (at.margin(goal, False) for goal in instance.goals), np.ones(meets.shape))
        self.failing = {"refuted": meets & (margins < 0), "undefined": meets & np.isnan(margins)}

    def _within_limits(self, x: Term, at: Stacks) -> Stack:
        value = self.free[x]
        for symbol, limit in self.instance.limits[x]:
            end = at(limit)
            if x.value.sort == "int":
                end = np.ceil(end) if symbol == ">=" else np.floor(end)
            is_beyond = end > value if symbol == ">=" else end < value
            value = np.where(is_beyond | (self.tight[x] & bool(limit.variables)), end, value)
        return value

    def _sizes(self, keys: Stack, *, is_sequence: bool) -> Stack:
        """One row for each key and one column for each point. With several arguments, it is a product or a diagonal."""
        sizes = self.random.choice(_SCALES, (1, self.rows))
        if not is_sequence:
            return sizes
        sizes = sizes * reduce(np.multiply, (self._form(places - places.min() + 1.0) for places in keys.T))
        is_diagonal = self.random.random(self.rows) < 0.15
        return np.where(is_diagonal & (keys[:, :1] != keys[:, -1:]), 0, sizes)

    def _form(self, places: Stack) -> Stack:
        t, last, random, rows = places[:, None], places.max(), self.random, self.rows
        moment = np.ceil(last * random.choice([1e-9, 1e-9, 1 / 4, 1 / 2, 1 / 2, 3 / 4, 1, 1], rows))
        rest, power = random.choice([0, 0, 0, -1, 1 / 100, 1 / 10, 100], rows), random.choice(_POWERS, rows)
        forms = [
            *[np.ones((1, 1))] * 2,
            *[t**power] * 2,
            (last + 1 - t) ** power,
            random.choice(_RATIOS, rows) ** (t - 1),
            np.where(t % 2 == random.integers(2, size=rows), 1, random.choice([-1, -1, 0], rows)),
            np.where(t == moment, 1, rest),
            np.where((t <= moment) == (random.random(rows) < 0.5), 1, rest),
            random.integers(random.choice([-1, 0, 1], rows), 3, (len(t), rows)),
        ]
        return np.choose(random.integers(len(forms), size=rows), forms)

    def _values(self, sizes: Stack, sort: str, shape: list[int]) -> Stack:
        """A size times a direction, which is one axis, or the same throughout, or changes with each argument."""
        random, sizes = self.random, sizes[:, :, None, None]
        if sort in ("real", "int"):
            return np.round(sizes) if sort == "int" else sizes
        eye, count = np.eye(shape[0], shape[1]), len(sizes)
        if sort == "orthogonal":
            return np.where(sizes < 0, -eye, eye)
        axis = np.arange(eye.size).reshape(shape)
        forms = [
            eye,
            axis == np.arange(count)[:, None, None, None] % eye.size,
            np.ones(shape),
            random.integers(-1, 3, (self.rows, *shape)),
            random.integers(-1, 2, (count, self.rows, *shape)),
        ]
        x = np.choose(random.choice([0, 0, 1, 2, 3, 3, 4], (self.rows, 1, 1)), forms)
        if sort in ("distribution", "stochastic"):
            x = np.abs(x) + random.choice([0, 0, 1 / 100, 1], (self.rows, 1, 1))
            along = -1 if sort == "stochastic" else -2
            x = np.where(x.sum(axis=along, keepdims=True) == 0, 1, x)
            return x / x.sum(axis=along, keepdims=True)
        if sort == "psd":
            return np.abs(sizes) * (x @ x.mT)
        return sizes * (np.where(np.tri(len(eye)) > 0, x.mT, x) if sort == "symmetric" else x)

    def candidates(self, verdict: str) -> Iterator[tuple[dict[Term, Term], frozenset[Term]]]:
        """Exact free values at which the claim seems to fail, the plainest first, and which are on their limits."""
        free = {x: value for x, value in self.free.items() if x not in self.instance.solved}
        rows = np.flatnonzero(self.failing[verdict])
        costs = sum((_cost(value[rows]).sum(axis=(1, 2)) for value in free.values()), np.zeros(len(rows)))
        for row in rows[np.argsort(costs, kind="stable")[:_MOST_CANDIDATES]]:
            tight = frozenset(x for x in free if self.tight[x][row].all())
            yield {x: _literal(x, value[row]) for x, value in free.items()}, tight


def _cost(x: Stack) -> Stack:
    """About how many digits it takes."""
    is_short = (x == np.round(x)) | (1 / x == np.round(1 / x))
    return np.abs(np.log10(np.where(x == 0, 1, np.abs(x)))) + 3 * ~is_short + (x < 0) / 2


def _rational(x: float) -> Fraction:
    simple = Fraction(x).limit_denominator(100_000)
    return simple if abs(simple - x) <= 1e-14 * abs(x) and abs(x) < 1e12 else Fraction(f"{x:.5g}")


def _literal(x: Term, value: Stack) -> Term:
    entries = tuple(number(_rational(entry)) for entry in value.ravel().tolist())
    return Term("matrix", entries, value.shape) if x.args else entries[0]
