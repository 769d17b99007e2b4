"""Points of fixed sizes as functions of free numbers. Rational numbers give a point whose equations hold exactly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from numeric.stacks import Stack
from proofs_checks.refute.matrices.equations import implied_form, met, offset
from proofs_checks.refute.matrices.fields import Field, frame
from symbolic.terms import Term
from symbolic.text.forms import shape

_MATRICES = ("matrix", "symmetric", "psd")
_IMPLIED = ("projector", "involution", "isometry")


class Plan(NamedTuple):
    """Each equation is met by moving whichever of its variables is last in `order`.

    A matrix's form is `entries`, `gram` (B B^T), `spectral` (U diag(s) V^T) or `squares` (the same, with s^2).
    """

    order: tuple[Term, ...]
    forms: tuple[str, ...]
    equations: tuple[Term, ...] = ()
    commuting: bool = False  # Whether spectral forms of one size share their axes.
    branch: int = 0


class Block(NamedTuple):
    """Some of the free numbers, as an array. Its kind is its variable's sort, `spectrum` or `axes`."""

    kind: str
    rows: int
    columns: int
    places: slice

    def of(self, numbers: Stack) -> Stack:
        return numbers[:, self.places].reshape(len(numbers), self.rows, self.columns)


class Chart:
    def __init__(self, plan: Plan, sizes: Mapping[Term, int]) -> None:
        self.plan, self.sizes = plan, sizes
        self.blocks: list[Block] = []
        self.dimension = 0
        self.forms = dict(zip(plan.order, plan.forms, strict=True))
        self._shared: dict[int, Block] = {}
        self.equations: dict[Term, list[Term]] = {x: [] for x in plan.order}
        for x in (x for x in plan.order if x.value.sort in _MATRICES):
            self.forms[x] = implied_form(x, plan.equations) or self.forms[x]
        for link in plan.equations:
            movable = [x for x in plan.order if x in link.variables and self.forms[x] not in _IMPLIED]
            if movable:
                self.equations[movable[-1]].append(link)
        self.parts = {x: self._blocks(x) for x in plan.order}

    def point(self, numbers: Stack, field: Field) -> Any:
        """What evaluates terms at the points with these rows of numbers."""
        frames = {b.places.start: frame(b.of(numbers), field) for b in self.blocks if b.kind == "axes"}
        points = {size: field.numbers([[[count]]]) for size, count in self.sizes.items()}
        for x, parts in self.parts.items():
            first, *rest = (frames.get(b.places.start, b.of(numbers)) for b in parts)
            points[x] = _built(x.value.sort, self.forms[x], first, rest, field)
        at = field.at(points)
        for place, x in enumerate(self.plan.order):
            other = offset(x, self.plan.equations) if self.forms[x] in ("spectral", "squares") else None
            if other and other.variables.isdisjoint(y for y in self.plan.order[place:] if y.args and _is_wide(y)):
                at = at.moved(x, at(x) - at(other))
            if self.equations[x]:
                at = at.moved(x, met(x, self.equations[x], at, field, self.plan.branch))
        return at

    def alike(self, block: Block) -> list[Block]:
        """The earlier blocks that it could be near to."""
        kinds = _MATRICES if block.kind in _MATRICES else (block.kind,)
        return [b for b in self.blocks[: self.blocks.index(block)] if b[1:3] == block[1:3] and b.kind in kinds]

    def shape(self, x: Term) -> list[int]:
        return [self.sizes[size] if size.op == "var" else int(size.value) for size in shape(x)] or [1, 1]

    def _blocks(self, x: Term) -> Sequence[Block]:
        (rows, columns), sort, form = self.shape(x), x.value.sort, self.forms[x]
        if sort == "orthogonal":
            return [self._block("axes", rows, rows)]
        if form in ("entries", "gram"):
            return [self._block("matrix" if form == "gram" else sort, rows, columns)]
        spectrum = self._block("spectrum", min(rows, columns), 1)
        if sort != "matrix":
            return [spectrum, self._axes(rows)]
        is_sheared = form in ("projector", "involution")
        return [spectrum, self._axes(rows), self._block("matrix", rows, rows) if is_sheared else self._axes(columns)]

    def _axes(self, size: int) -> Block:
        if not self.plan.commuting or size not in self._shared:
            self._shared[size] = self._block("axes", size, size)
        return self._shared[size]

    def _block(self, kind: str, rows: int, columns: int) -> Block:
        self.blocks.append(Block(kind, rows, columns, slice(self.dimension, self.dimension + rows * columns)))
        self.dimension += rows * columns
        return self.blocks[-1]


def _is_wide(x: Term) -> bool:
    return x.value.sort not in ("vector", "distribution")


def _built(sort: str, form: str, x: Stack, axes: list[Stack], field: Field) -> Stack:
    one = field.numbers([1])
    if form in ("projector", "involution"):
        kept, eye = (
            np.where((x > 0) | (sort == "psd" and form == "involution"), one, 0 * one),
            np.eye(x.shape[1], dtype=int),
        )
        # In suitable axes every projector is [[I, N], [0, 0]].
        x = axes[0] @ (kept * (eye + sum(axes[1:]) * (1 - kept.mT))) @ axes[0].mT
        return x if form == "projector" else 2 * x - eye
    if axes:
        x = np.where((x >= 0) | (sort == "psd"), one, -one) if form == "isometry" else x
        x = x * x if form == "squares" else np.abs(x) if sort == "psd" else x
        rank = x.shape[1]
        return (axes[0][:, :, :rank] * x.mT) @ axes[-1][:, :, :rank].mT
    if form == "gram":
        return x @ x.mT
    match sort:
        case "int":
            return (x + one / 2) // 1 * one
        case "symmetric" | "psd":
            return np.where(np.tri(x.shape[1], dtype=bool), x.mT, x)
        case "distribution" | "stochastic":
            axis = 2 if sort == "stochastic" else 1
            x = np.abs(x)
            x = np.where(x.sum(axis=axis, keepdims=True) == 0, one, x)
            return x / x.sum(axis=axis, keepdims=True)
    return x
