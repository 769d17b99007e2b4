"""A Hypothesis strategy for the points that meet a claim's hypotheses."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from bounds import api
from bounds.testing.arguments import by_name, claim_of, merged, point_of
from bounds.testing.assertions import steer
from bounds.testing.domains import Domain
from numeric.arrays.draws import USUAL_SIZE
from numeric.arrays.evaluate import Value, Values
from numeric.errors import TooLarge, Undefined
from symbolic.claims import Claim
from symbolic.errors import InputError
from symbolic.terms import apply
from symbolic.text.forms import negation

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

_MOST_BYTES = 1024
_LEVELS = np.array([0.0, 1, -1, 2, -2, 3, -3, 4])


class _Choices:
    """Hypothesis as the sampler's source."""

    wide = True

    def __init__(self, draw: DrawFn) -> None:
        from hypothesis import strategies

        self._draw, self._strategies = draw, strategies

    def pick(self, count: int) -> int:
        return self._draw(self._strategies.integers(0, count - 1))

    def entries(self, rows: int, columns: int) -> Value:
        # Cut from a block of fixed shape, an array keeps its top left corner while its size shrinks.
        block = (max(rows, USUAL_SIZE), max(columns, USUAL_SIZE))
        fine = self.pick(3) > 0
        codes: Value
        if (length := math.prod(block)) > _MOST_BYTES:
            codes = np.random.default_rng(self.pick(2**32)).integers(256, size=block)
        else:
            drawn = self._draw(self._strategies.binary(min_size=length, max_size=length))
            # Hypothesis zeroes the first bytes first, so those are the ones farthest from the corner.
            shells = np.maximum(*np.indices(block)).ravel()
            codes = np.frombuffer(drawn, np.uint8)[np.argsort(np.argsort(-shells, kind="stable"))].reshape(block)
        codes = codes[:rows, :columns]
        return _LEVELS[codes // 32] + fine * (codes % 32) / 32 * np.where(codes % 2, -1, 1)


def points(claim: api.Claim, values: Mapping[str, object] | None = None, /, **named: object) -> SearchStrategy[Any]:
    """A strategy of dicts, by name, that meet the claim's sorts, ranges and hypotheses to within rounding.

    Give a variable a value to fix it, a tuple `(low, high)` to narrow a scalar, or a strategy to draw it from.
    Points shrink toward small sizes and whole numbers, and the search is steered toward small slack.
    """
    from hypothesis import reject, strategies

    stated, given = claim_of(claim), merged(values, named)
    drawn = {name: item for name, item in given.items() if isinstance(item, strategies.SearchStrategy)}
    domain = Domain.of(stated, given, later=drawn)
    sampler, failure = domain.sampler(), negation(apply("and", *stated.conclusions))
    if not drawn and not sampler.sample(1, fixed=domain.fixed):
        raise InputError(f"expected hypotheses that can be met, but found no point for claim {stated.id}")

    @strategies.composite
    def claim_points(draw: DrawFn) -> dict[str, Any]:
        fixed = domain.fixed
        if drawn:
            fixed = point_of(stated, by_name(fixed) | {name: draw(item) for name, item in drawn.items()}, ())
            if domain.unmet(fixed):
                reject()
        choices = _Choices(draw)
        point = sampler.draw(choices, fixed)
        if point is None:
            reject()
        if choices.pick(4) == 3:
            point = sampler.toward(choices, point, fixed, failure) or point
        at = Values(point)
        if _is_past_floats(stated, at):
            reject()
        steer(stated, at, "drawn")
        return by_name(point)

    return claim_points()


def _is_past_floats(claim: Claim, at: Values) -> bool:
    """A true claim can seem to fail where a term overflows. Where it is merely undefined, that is a finding."""
    try:
        with suppress(Undefined):
            for formula in (*claim.hypotheses, *claim.conclusions):
                at.margin(formula)
    except TooLarge:
        return True
    return at.strained
