"""What a claim does at one exact point, at whatever precision that takes. It guides the search; the kernel decides."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import numpy as np
from flint import arb

from numeric.balls import MOST_TERMS, Balls, Blurred, precision
from numeric.errors import NoValue, Undefined
from numeric.floats import as_float
from numeric.margins import conjuncts, meets
from numeric.solving import is_whole
from numeric.wide import Wides
from proofs_checks.kernel.enclosures import MAX_FACTORIAL
from proofs_checks.refute.effort import Effort
from symbolic.claims import Claim, Position, links
from symbolic.terms import Term, apply

Values = Mapping[Term, Fraction | Term]  # A term here may mention the variables that have a Fraction.
T = TypeVar("T")

_SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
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
        self.hypotheses = [_linked(formula) for formula in claim.hypotheses]
        self.conclusions = [_linked(formula) for formula in claim.conclusions]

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
            for hypothesis in self.hypotheses:
                signs |= {link: _sign(link, balls) for link in _links(hypothesis)}
                if next(_failures(hypothesis, signs), None):
                    return Outcome("outside")
        except Undefined:
            return Outcome("outside")
        edges = sum(sign == 0 and link.value != ("=",) for link, sign in signs.items())
        shown = [link for conclusion in self.conclusions for link in _links(conclusion)]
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
                    signs |= {link: _sign(link, balls) for link in _links(part)}
                except Blurred:
                    continue
                if failed := next(_failures(part, signs), None):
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


def _linked(formula: Term) -> Term:
    """The formula with each longer chain as an `and` of its links."""
    if formula.op == "chain":
        return apply("and", *links(formula)) if len(formula.value) > 1 else formula
    parts = [_linked(part) for part in formula.args]
    return apply(formula.op, *(inner for part in parts for inner in (part.args if part.op == formula.op else (part,))))


def _links(formula: Term) -> list[Term]:
    return [formula] if formula.op == "chain" else [link for part in formula.args for link in _links(part)]


def _failures(formula: Term, signs: Mapping[Term, int]) -> Iterator[Term]:
    """The links that make it false."""
    if formula.op == "chain":
        if signs[formula] not in _SIGNS[formula.value[0]]:
            yield formula
        return
    failures = [list(_failures(part, signs)) for part in formula.args]
    if formula.op == "and" or all(failures):
        yield from (link for failed in failures for link in failed)


def _sign(link: Term, balls: Balls) -> int:
    left, right = map(balls, link.args)
    if link.args[0] is link.args[1]:
        return 0
    difference: Any = left - right
    if not isinstance(difference, arb) or not difference.contains(0):
        return balls.sign(difference)
    size, ties = abs(arb(left)) + abs(arb(right)), balls.ties
    sign = balls.sign(difference / size if size > 0 else difference)
    if link.value == ("=",):
        balls.ties = ties
    return sign
