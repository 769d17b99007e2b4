"""What `bounds eval` says of a `let` or a claim."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bounds import usefulness
from bounds.evaluation import link_values, unmet_conditions, value_at
from bounds.points import point_for
from symbolic.claims import Claim, Definition, Statement
from symbolic.text.forms import is_formula


class Remark(NamedTuple):
    """An aside is for standard error, so that a script gets the value alone."""

    text: str
    is_aside: bool = False


def with_formula_as_claim(subject: Claim | Definition) -> Claim | Definition:
    if isinstance(subject, Claim) or not is_formula(subject.body):
        return subject
    goal = Statement(subject.term, subject.position)
    return Claim(subject.name, "", subject.variables, (), (goal,), subject.position)


def at_point(subject: Claim | Definition, values: Mapping[str, str], digits: int) -> Iterator[Remark]:
    point = point_for(subject, values)
    yield from map(_warning, unmet_conditions(subject, point))
    if isinstance(subject, Definition):
        yield Remark(value_at(subject.term, point, digits))
        return
    for link, left, right, slack in link_values(subject, point, digits):
        yield Remark(f"{link}\n    left   {left}\n    right  {right}\n    slack  {slack or 'too near 0 to confirm'}")


def solved(claim: Claim, name: str, values: Mapping[str, str], digits: int) -> Iterator[Remark]:
    found = usefulness.crossing(claim, name, values, digits)
    yield from map(_warning, unmet_conditions(claim, point_for(claim, {**values, name: found.holds})))
    yield Remark(found.in_words(claim, name), is_aside=True)
    yield Remark(usefulness.written(found.holds))


def _warning(condition: str) -> Remark:
    return Remark(f"warning: this point does not meet `{condition}`", is_aside=True)
