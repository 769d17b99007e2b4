"""How near the points of a chart are to being counterexamples, and the two ways to climb nearer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from numeric.solving import solutions
from numeric.stacks import Stack, Stacks, sort_holds
from proofs_checks.refute.effort import Effort
from proofs_checks.refute.matrices.charts import Chart
from proofs_checks.refute.matrices.equations import CONES, stretch
from proofs_checks.refute.matrices.fields import FloatField
from symbolic.terms import Term
from symbolic.text.forms import shape

_EASES = np.array([0, 0, 0, 1e-3, 0.1, 0.5])
_POWERS = {"entries": 1, "spectral": 1, "gram": 2, "squares": 2}


class Survey(NamedTuple):
    """`misses` is 0 where the hypotheses hold. `margins` has a column for each goal, NaN where that has no value."""

    numbers: Stack
    misses: Stack
    margins: Stack

    def failing(self, verdict: str) -> Stack:
        has_gap = np.isnan(self.margins).any(axis=1)
        return (self.misses == 0) & (has_gap if verdict == "undefined" else ~has_gap & (self.margins < 0).any(axis=1))

    def heights(self, goal: int) -> Stack:
        """Positive where that goal fails, and below -1 where a hypothesis does."""
        return np.where(self.misses > 0, -2 - self.misses, np.nan_to_num(-self.margins[:, goal], nan=-1.5))


class Landscape:
    def __init__(
        self, chart: Chart, hypotheses: Sequence[Term], goals: Sequence[Term], effort: Effort, ties: bool
    ) -> None:
        self.chart, self.hypotheses, self.goals, self.effort, self.ties = chart, hypotheses, goals, effort, ties
        self.field = FloatField(effort.spend)

    def survey(self, numbers: Stack) -> Survey:
        self.effort.spend(150 + numbers.size / 20, len(numbers))
        at: Stacks = self.chart.point(numbers, self.field)
        misses = nothing = np.zeros((len(numbers), 1, 1))
        for x, form in self.chart.forms.items():
            if self.chart.plan.equations or (x.value.sort == "psd" and form == "entries"):
                misses = misses + ~sort_holds(x.value.sort, *at.rounded(x))
            if x.value.sort == "int" and self.chart.equations[x]:
                misses = misses + (at(x) != np.round(at(x)))
        for formula in self.hypotheses:
            margin = at.margin(formula)
            misses = misses + np.where(margin > 0, 0, np.where(margin <= 0, 1e-3 - margin, 2))
        margins = [(at.margin(goal, self.ties) + nothing).ravel() for goal in self.goals]
        return Survey(numbers, misses.ravel(), np.stack(margins, axis=1))

    def mended(self, numbers: Stack, random: np.random.Generator, tight: float) -> Stack:
        """Inequalities that fail, and a share of those that hold, are brought to their edges or just inside."""
        links = [link for link in self.hypotheses if link.value in ((">",), (">=",))]
        if not links:
            return numbers
        numbers = numbers.copy()
        at: Stacks = self.chart.point(numbers, self.field)
        for link in links:
            if not (handles := self._handles(link)):
                continue
            x, root = handles[random.integers(len(handles))]
            is_range = len(link.variables) == 1 and root is not None
            is_due = ~(at.margin(link) > 0) | (random.random((len(numbers), 1, 1)) < tight * (not is_range))
            if not is_due.any():
                continue
            ease = random.choice(_EASES[3:] if link.value == (">",) else _EASES, is_due.shape)
            old, block = at(x), self.chart.parts[x][0]
            edge = stretch(x, link, at, self.field) if root is None else at(root)
            step = ease * np.where(edge == 0, np.abs(old) + (old == 0), np.abs(edge)) if root else ease * edge
            if x.value.sort == "int":
                edge, step = np.round(edge), np.ceil(step)
            for way in (1, -1):
                new = edge + way * step
                value = old * new if root is None else new
                is_taken = is_due & (at.moved(x, value).margin(link) > 0) & ((new > 0) | (root is not None))
                is_due = is_due & ~is_taken
                at = at.moved(x, np.where(is_taken, value, at(x)))
                own = block.of(numbers)
                changed = own * np.abs(new) ** (1 / _POWERS[self.chart.forms[x]]) if root is None else new
                numbers[:, block.places] = np.where(is_taken, changed, own).reshape(len(numbers), -1)
        return numbers

    def _handles(self, link: Term) -> list[tuple[Term, Term | None]]:
        """Scalars that the link can be solved for, with their solutions, and arrays that can be rescaled."""
        free = [x for x in self.chart.plan.order if x in link.variables and not self.chart.equations[x]]
        roots: list[tuple[Term, Term | None]] = [
            (x, root) for x in free if not shape(x) for root in solutions(*link.args, x)
        ]
        return 3 * roots + [(x, None) for x in free if x.value.sort in CONES and self.chart.forms[x] in _POWERS]

    def mutating(
        self, starts: Stack, goal: int, rounds: int, brood: int, random: np.random.Generator
    ) -> Iterator[Survey]:
        """Each start keeps the best of its children. Moves keep zeros and ties, or make them, and span the scales."""
        best, heights, drift = starts.copy(), np.full(len(starts), -np.inf), np.zeros_like(starts)
        rows = np.arange(len(starts))
        for _ in range(rounds):
            parents = np.repeat(best, brood, axis=0)
            children = self._mutated(parents, random)
            children[1::8] = parents[1::8] + np.repeat(drift, brood, axis=0)[1::8] * 4 ** random.normal(size=(1, 1))
            children[::brood] = best
            survey = self.survey(self.mended(children, random, 0.3))
            yield survey
            found = survey.heights(goal).reshape(len(starts), brood)
            winners = rows * brood + found.argmax(axis=1)
            is_better = found.max(axis=1) > heights
            step = np.where(is_better[:, None], survey.numbers[winners] - best, 0)
            best = np.where(is_better[:, None], survey.numbers[winners], best)
            heights, drift = np.maximum(heights, found.max(axis=1)), 0.7 * drift + step

    def _mutated(self, parents: Stack, random: np.random.Generator) -> Stack:
        count = len(parents)
        self.effort.spend(100 + 30 * len(self.chart.blocks) + parents.size / 8)
        size, move = 10 ** random.uniform(-2.5, 0.4, (count, 1)), random.integers(9, size=(count, 1))
        noise, children = random.standard_normal(parents.shape), parents.copy()
        owner = random.integers(len(self.chart.blocks), size=(count, 1))
        is_chosen = random.random(parents.shape) < 1.5 / parents.shape[1]
        for place, block in enumerate(self.chart.blocks):
            x, own = parents[:, block.places], noise[:, block.places]
            unit = self._unit(x, block.kind)
            level = np.take_along_axis(x, random.integers(x.shape[1], size=(count, 1)), axis=1)
            partner = self.chart.alike(block)[-1:]
            anchor, moved = (rows[:, partner[0].places] if partner else x for rows in (parents, children))
            options = [
                x + size * unit * own,
                x * np.exp(size * own),
                x + (owner == place) * size * unit * own,
                x + is_chosen[:, block.places] * np.sqrt(size) * unit * own,
                x * np.exp(3 * size * np.where(owner == place, own[:, :1], noise[:, :1] * (owner % 2))),
                x + (owner == place) * (x == level) * size * unit * own[:, :1],
                x * np.where(is_chosen[:, block.places], np.round(own), 1),
                np.where(is_chosen[:, block.places], level + (x - level) * size / 2, x),
                moved
                + (x - anchor) * np.exp(3 * size * noise[:, :1])
                + (not partner) * size * unit * own * (owner % 2),
            ]
            children[:, block.places] = np.choose(move, options)
        return children

    @staticmethod
    def _unit(x: Stack, kind: str) -> Stack:
        unit = np.abs(x).max(axis=1, keepdims=True)
        return np.where(unit > 0, unit, 1) + 2 * (kind == "int")

    def adapting(
        self, starts: Stack, goal: int, rounds: int, brood: int, random: np.random.Generator
    ) -> Iterator[Survey]:
        """Each start becomes a Gaussian that learns the shape of its valley, as in CMA-ES."""
        count, dimension = starts.shape
        units = np.concatenate(
            [self._unit(x := starts[:, b.places], b.kind) + 0 * x for b in self.chart.blocks], axis=1
        )
        mean, spread = starts[:, None], 0.3 * units[:, None] * np.eye(dimension)
        weights = np.maximum(0, np.log(brood / 2 + 1) - np.log(np.arange(1, brood + 1)))
        weights /= weights.sum()
        mass = 1 / (weights @ weights)
        rate, memory = min(0.5, 3 * mass / (dimension**1.5 + 3 * mass)), (mass + 2) / (dimension + mass + 5)
        path = np.zeros((count, 1, dimension))
        for _ in range(rounds):
            self.effort.spend(100 + count * brood * dimension * (1 + dimension / 50) / 20)
            noise = random.standard_normal((count, brood, dimension))
            survey = self.survey((mean + noise @ spread).reshape(-1, dimension))
            yield survey
            ranks = np.argsort(-survey.heights(goal).reshape(count, brood, 1), axis=1)
            noise = np.take_along_axis(noise, ranks, axis=1)
            step = weights[None] @ noise
            mean = mean + step @ spread
            path = (1 - memory) * path + np.sqrt(memory * (2 - memory) * mass) * step
            growth = np.exp(np.minimum(1, memory / 2 * ((path * path).mean(axis=2, keepdims=True) - 1) / 2))
            spread = growth * (spread + rate / 2 * ((noise.mT * (weights - 1 / brood)) @ noise) @ spread)
