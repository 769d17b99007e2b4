"""The value of a definition, or of a claim's sides, at a point. Every digit is confirmed by the kernel."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from bounds.points import Point, result_type
from numeric.errors import NoValue, Undefined
from numeric.matrices import MatrixEvaluation
from numeric.unrolling import closed, needs_unrolling
from proofs_checks.digits import MOST_DIGITS, confirmed_digits
from proofs_checks.kernel import Refusal
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.meaning import meaning, membership
from symbolic.claims import Claim, Definition, links
from symbolic.errors import InputError, LimitError
from symbolic.terms import Term, apply, at_index, number, substitute, subterms
from symbolic.text import to_text
from symbolic.text.forms import shape
from symbolic.text.tables import rows_of

_SIGNS_THAT_MEET = {"<": {1}, "<=": {0, 1}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class LinkValues(NamedTuple):
    """`slack` is None where it is too near 0 for a digit to be confirmed."""

    link: str
    left: str
    right: str
    slack: str | None


def value_at(term: Term, point: Point, digits: int) -> str:
    if not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"expected from 1 to {MOST_DIGITS:,} digits, but found {digits!r}")
    for size in (part.args[-1] for part in subterms(term) if part.op in ("identity", "vector")):
        if size in point and (point[size].op != "num" or point[size].value % 1 or point[size].value < 1):
            raise InputError(
                f"expected a whole number from 1 for the size `{size!r}`, but found {to_text(point[size])}"
            )
    try:
        return confirmed_digits(closed(term, point), digits)
    except Undefined as error:
        raise InputError(f"`{to_text(error.term)}` has no value: {error.reason}") from None
    except NoValue as error:
        raise LimitError(f"`{to_text(term)}` is past the limits of evaluation: {error.reason}") from None


def link_values(claim: Claim, point: Point, digits: int) -> list[LinkValues]:
    rows = []
    for link in (link for goal in claim.conclusions for link in _instances(goal, point)):
        left, right = (value_at(side, point, digits) for side in link.args)
        rows.append(LinkValues(to_text(link), left, right, _if_confirmed(_slack(link), point, digits)))
    return rows


def _instances(formula: Term, point: Point) -> Iterator[Term]:
    """Its links, at each integer of a `for`, and without those whose condition fails."""
    if formula.op == "chain":
        yield from links(formula)
    elif formula.op == "all":
        body, *ends = formula.args
        try:
            places = MatrixEvaluation({}, 256).places(apply("all", body, *(closed(end, point) for end in ends)), ())
        except NoValue as error:
            raise InputError(f"the range of `{to_text(formula)}` cannot be gone through: {error.reason}") from None
        for place in places:
            yield from _instances(at_index(body, number(place)), point)
    elif formula.op in ("provided", "call"):  # A predicate has no sides.
        return
    elif formula.op != "implies" or not _fails(formula.args[0], point):
        for part in formula.args[formula.op == "implies" :]:
            yield from _instances(part, point)


def unmet_conditions(subject: Claim | Definition, point: Point) -> list[str]:
    """The sorts, ranges and hypotheses that the point is known not to meet."""
    unmet = [
        f"{declared.name} : {result_type(declared).value}"
        for declared in subject.variables
        if (value := point.get(declared.term))
        and any(_is_missorted(cell, result_type(declared)) for cell in rows_of(value).values() or [value])
    ]
    conditions: Iterable[Term] = (limit for declared in subject.variables for limit in declared.limits)
    if isinstance(subject, Claim):
        conditions = subject.hypotheses
    settled = [formula for formula in conditions if formula.variables <= point.keys()]
    return unmet + [to_text(formula) for formula in settled if _fails(formula, point)]


def truth_at(formula: Term, point: Point) -> bool | None:
    """None where a part has no value, or its sides cannot be told apart."""
    if formula.op in ("and", "or"):
        truths = [truth_at(part, point) for part in formula.args]
        return None if None in truths else (all if formula.op == "and" else any)(truths)
    if formula.op != "chain" or shape(formula.args[0]):
        return False if _fails(formula, point) else True if _fails(apply("not", formula), point) else None
    signs = [(_sign(_slack(link), point), link.value[0]) for link in links(formula)]
    if any(sign is None for sign, _ in signs):
        return None
    return all(sign in _SIGNS_THAT_MEET[symbol] for sign, symbol in signs)


def _is_false(formula: Term) -> bool:
    """Of a closed formula in the kernel's terms."""
    with suppress(Refusal):
        return not Evaluation(256, {}).truth(formula)
    return False


def _is_missorted(value: Term, type_: Term) -> bool:
    if type_.value == "int":
        return bool(_sign(apply("add", value, apply("neg", apply("floor", value))), {}))
    return _is_false(apply("and", *membership(meaning(value), type_)))


def _fails(formula: Term, point: Point) -> bool:
    if needs_unrolling(formula):
        try:
            formula = closed(formula, point)
        except NoValue:
            return False
    if formula.op in ("and", "or"):
        return (any if formula.op == "and" else all)(_fails(part, point) for part in formula.args)
    if formula.op != "chain" or shape(formula.args[0]):
        return _is_false(meaning(substitute(formula, point)))
    return any(_sign(_slack(link), point) not in {None, *_SIGNS_THAT_MEET[link.value[0]]} for link in links(formula))


def _slack(link: Term) -> Term:
    """Positive where an inequality holds with room to spare."""
    lesser, greater = link.args[::-1] if link.value[0] in (">", ">=") else link.args
    return apply("add", greater, apply("neg", lesser))


def _sign(term: Term, point: Point) -> int | None:
    text = _if_confirmed(term, point, 3)
    return None if text is None else 0 if text == "0" else -1 if text.startswith("-") else 1


def _if_confirmed(term: Term, point: Point, digits: int) -> str | None:
    try:
        return confirmed_digits(closed(term, point), digits)
    except NoValue:
        return None
