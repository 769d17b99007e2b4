"""The part of a claim's domain that a test covers, and whether the claim can fail there at all."""

from __future__ import annotations

import math
import numbers
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from bounds import api
from bounds.testing.arguments import by_variable, claim_of, merged, point_of
from bounds.testing.assertions import TOLERANCE, Comparison, heading
from numeric.arrays.evaluate import Point
from numeric.arrays.sampling import Sampler
from symbolic.claims import Claim
from symbolic.errors import InputError, did_you_mean
from symbolic.terms import Term, number, relation
from symbolic.text.forms import negation
from symbolic.text.names import spelt_out


class LooseBoundWarning(UserWarning):
    """A test passed, but it could not have failed."""

    __module__ = "bounds.testing"  # As users name it in a filter.


@dataclass(frozen=True)
class Domain:
    claim: Claim
    fixed: Point
    limits: tuple[Term, ...] = ()

    @staticmethod
    def of(claim: Claim, given: Mapping[str, object], later: Collection[str] = ()) -> Domain:
        """From values and `(low, high)` ranges by name. The names in `later` get their values from the caller."""
        names = [spelt_out(declared.name) for declared in claim.variables]
        by_variable(claim, given)
        for name in (name for name in given if spelt_out(name) not in names):
            # Passed over, a misspelt name would silently leave its variable free.
            raise InputError(f"expected a variable of claim {claim.id}, but found `{name}`{did_you_mean(name, names)}")
        settled = by_variable(claim, {name: item for name, item in given.items() if name not in later})
        ranges = {x: item for x, item in settled.items() if isinstance(item, tuple) and not x.args}
        fixed = point_of(claim, {x.value.name: item for x, item in settled.items() if x not in ranges}, ())
        limits = [limit for x, ends in ranges.items() for limit in between(x, *ends_of(x.value.name, ends))]
        domain = Domain(claim, fixed, tuple(limits))
        if unmet := domain.unmet(fixed):
            raise InputError(f"expected values at which claim {claim.id} applies, but {unmet}")
        return domain

    def unmet(self, point: Point) -> str | None:
        return Comparison.at(point, TOLERANCE).unmet(self.claim)

    def sampler(self, *more: Term) -> Sampler:
        # Hypotheses on fixed values alone are checked by `unmet`, with the tolerance that measured values need.
        open_ones = [part for part in self.claim.hypotheses if not part.variables <= self.fixed.keys()]
        variables = [declared.term for declared in self.claim.variables]
        return Sampler(variables, (*open_ones, *self.limits, *more), self.claim.conclusions)

    def can_fail(self) -> bool:
        """Whether a search finds a point of the domain at which what is shown is false."""
        denials = map(negation, self.claim.conclusions)
        return any(self.sampler(denied).sample(1, fixed=self.fixed) for denied in denials)


def warn_if_loose(claim: api.Claim, values: Mapping[str, object] | None = None, /, **named: object) -> None:
    """Issue `LooseBoundWarning` if a search finds no values in the tested range at which the claim fails.

    Give a variable a value to fix it, or a tuple `(low, high)` for all that even a wrong implementation could produce.
    Any other variable ranges over what the claim allows.
    """
    domain = Domain.of(claim_of(claim), merged(values, named))
    if not domain.can_fail():
        warn(domain.claim, "no values were found in the tested range that break it", 3)


def warn(claim: Claim, reason: str, stacklevel: int) -> None:
    warnings.warn(f"the test of {heading(claim)} cannot fail: {reason}", LooseBoundWarning, stacklevel=stacklevel)


def ends_of(name: str, ends: object) -> tuple[float, float]:
    if isinstance(ends, Sequence) and len(ends) == 2 and all(isinstance(end, numbers.Real) for end in ends):
        low, high = map(float, ends)
        if low <= high and low < math.inf and high > -math.inf:
            return low, high
    raise InputError(f"expected a range `(low, high)` with low <= high for `{name}`, but found {ends!r}")


def between(term: Term, low: float, high: float) -> list[Term]:
    ends = ((">=", low), ("<=", high))
    return [relation(term, symbol, number(Fraction(end))) for symbol, end in ends if math.isfinite(end)]
