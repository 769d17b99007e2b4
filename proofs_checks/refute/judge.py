"""What a claim does at one exact point, at whatever precision that takes. It guides the search; the kernel decides."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from numeric.balls import MOST_TERMS, Balls, Blurred, precision
from numeric.errors import NoValue, Undefined
from numeric.floats import as_float
from numeric.margins import conjuncts, meets
from numeric.solving import is_whole
from numeric.truth import false_links, linked, sign_of
from numeric.wide import Wides
from proofs_checks.kernel.enclosures import MAX_FACTORIAL
from proofs_checks.refute.effort import Effort
from symbolic.claims import Claim, Position, links
from symbolic.terms import Term, apply

Values = Mapping[Term, Fraction | Term]  # A term here may mention the variables that have a Fraction.
T = TypeVar("T")

_PRECISIONS = (128, 512, 2048)
_MOST_BITS = 1 << 15


@dataclass(frozen=True)
class Failure:
    """Where a claim fails at its witness.

    If refuted: the `link` that is false, and the values of its sides, `left` and `right`, in confirmed digits (empty
    if none could be confirmed). If undefined: the link's subterm `term` that has no value, and the `reason`.
    """

    link: Term
    position: Position
    left: str = ""
    right: str = ""
    term: Term | None = None
    reason: str = ""


class Outcome(NamedTuple):
    """`verdict` is refuted, undefined, holds, outside (the hypotheses) or unclear."""

    verdict: str
    edges: int = 0  # The inequalities among the hypotheses that are tight.
    ties: int = 0  # The equalities that were guessed, those of the hypotheses aside.
    link: Term | None = None
    gap: Undefined | None = None
    labour: float = 0  # What it takes the kernel to evaluate the claim here, as a share of its limits.


class Judge:
    def __init__(self, claim: Claim, effort: Effort) -> None:
        self.claim = claim
        self.effort = effort
        self.hypotheses = [(linked(formula), links(formula)) for formula in claim.hypotheses]
        self.conclusions = [linked(formula) for formula in claim.conclusions]

    def outcome(self, values: Values) -> Outcome:
        return self.precisely(values, self._outcome) or Outcome("unclear")

    def precisely(self, values: Values, read: Callable[[Balls], T]) -> T | None:
        """What `read` makes of the point at the first precision that is enough, or None."""
        size = max((_bits(value) for value in values.values() if isinstance(value, Fraction)), default=0)
        ladder = (*_PRECISIONS, min(_MOST_BITS, 8 * size)) if 8 * size > _PRECISIONS[-1] else _PRECISIONS
        for bits in ladder:
            balls = Balls(values, trust_ties=bits == ladder[-1])
            try:
                with precision(bits):
                    return read(balls)
            except Blurred:
                continue
            except NoValue:
                return None
            finally:
                self.effort.spend(40 + balls.operations * (3 + (bits + size) / 250 + (bits / 2000) ** 2), 1)
        return None

    def plainly_holds(self, point: Mapping[Term, Fraction]) -> bool:
        """A look in floats, which is far quicker than `outcome` where sums are long."""
        wides = Wides({variable: np.array([as_float(value)]) for variable, value in point.items()}, MOST_TERMS)
        goals = (part for conclusion in self.claim.conclusions for part in conjuncts(conclusion))
        self.effort.spend(3000)
        return all(np.all(meets(goal, wides, np.zeros(1, bool)) == 1) for goal in goals)

    def failure(self, outcome: Outcome) -> Failure:
        """The outcome's link and where it was written, without values."""
        goal = next(goal for goal in self.claim.goals if outcome.link in links(goal.formula))
        place = next(place for place, link in enumerate(links(goal.formula)) if link is outcome.link)
        position = goal.link_positions[place] if goal.link_positions else goal.position
        term, reason = (outcome.gap.term, outcome.gap.reason) if outcome.gap else (None, "")
        return Failure(links(goal.formula)[place], position, term=term, reason=reason)

    def _outcome(self, balls: Balls) -> Outcome:
        signs: dict[Term, int] = {}
        try:
            for variable, value in balls.values.items():
                balls(variable)  # A formula for a solved variable may itself have no value here.
                if variable.value.sort == "int" and not _is_integer(value, balls):
                    return Outcome("outside")
            for hypothesis, its_links in self.hypotheses:
                signs |= {link: sign_of(link, balls) for link in its_links}
                if next(false_links(hypothesis, signs), None):
                    return Outcome("outside")
        except Undefined:
            return Outcome("outside")
        edges = sum(sign == 0 and link.value != ("=",) for link, sign in signs.items())
        shown = [link for conclusion in self.conclusions for link in links(conclusion)]
        for link in shown:
            try:
                for side in link.args:
                    balls(side)
            except Undefined as gap:
                return Outcome("undefined", edges, balls.ties, link, gap, _labour(balls))
        # One link that is false is enough, however hard the others are to tell.
        for conclusion in self.conclusions:
            for part in conclusion.args if conclusion.op == "and" else (conclusion,):
                ties = balls.ties
                try:
                    signs |= {link: sign_of(link, balls) for link in links(part)}
                except Blurred:
                    continue
                if failed := next(false_links(part, signs), None):
                    return Outcome("refuted", edges, balls.ties, failed, labour=_labour(balls))
                balls.ties = ties
        if not all(link in signs for link in shown):
            raise Blurred
        return Outcome("holds", edges)


def _labour(balls: Balls) -> float:
    return balls.summands / MOST_TERMS + (3 if balls.largest_count > MAX_FACTORIAL else 0)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _is_integer(value: Fraction | Term, balls: Balls) -> bool:
    if isinstance(value, Fraction):
        return value.denominator == 1
    return is_whole(value) or balls.sign(balls(value) - balls(apply("floor", value))) == 0
