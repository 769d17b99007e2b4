"""The value of a definition, or of a claim's sides, at a point. Every digit is confirmed by the kernel."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from numeric.errors import NoValue, Undefined
from proofs_checks.digits import MOST_DIGITS, confirmed_digits
from symbolic.claims import Claim, Definition, links
from symbolic.errors import InputError, LimitError, did_you_mean
from symbolic.terms import SCALAR_SORTS, Term, apply, number, substitute, subterms
from symbolic.text import read_constant, to_text
from symbolic.text.names import spelt_out

Point = dict[Term, Term]
_SIGNS_THAT_MEET = {"<": {1}, "<=": {0, 1}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class LinkValues(NamedTuple):
    """`slack` is None where it is too near 0 for a digit to be confirmed."""

    link: str
    left: str
    right: str
    slack: str | None


def point_for(subject: Claim | Definition, values: Mapping[str, object]) -> Point:
    """Values by name become values by variable. A name that the subject does not use is passed over."""
    roots = subject.conclusions if isinstance(subject, Claim) else (subject.term,)
    given: dict[str, Term] = {}
    for name, value in values.items():
        if spelt_out(name) in given:
            raise InputError(f"expected one value for `{name}`, but found two")
        given[spelt_out(name)] = _constant(name, value)
    for term in subterms(*roots):
        if term.op == "identity" or (term.op == "var" and term.value.sort not in SCALAR_SORTS):
            raise InputError(f"expected scalars only, but `{to_text(term)}` is a vector or a matrix")
        if term.op == "let" and spelt_out(term.value) in given:
            raise InputError(f"expected values for variables, but `{term.value}` is defined by a `let`")
    names = {declared.term: spelt_out(declared.name) for declared in subject.variables}
    needed = frozenset().union(*(root.variables for root in roots))
    if missing := [term.value.name for term, name in names.items() if term in needed and name not in given]:
        strays = [name for name in given if name not in names.values()]
        advice = f"; `{strays[0]}` is not used{did_you_mean(strays[0], map(spelt_out, missing))}" if strays else ""
        raise InputError(f"expected a value for each variable, but found none for {', '.join(missing)}{advice}")
    return {term: given[name] for term, name in names.items() if name in given}


def value_at(term: Term, point: Point, digits: int) -> str:
    if not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"expected from 1 to {MOST_DIGITS:,} digits, but found {digits!r}")
    try:
        return confirmed_digits(substitute(term, point), digits)
    except Undefined as error:
        raise InputError(f"`{to_text(error.term)}` has no value: {error.reason}") from None
    except NoValue as error:
        raise LimitError(f"`{to_text(term)}` is past the limits of evaluation: {error.reason}") from None


def link_values(claim: Claim, point: Point, digits: int) -> list[LinkValues]:
    rows = []
    for link in (link for goal in claim.conclusions for link in links(goal)):
        left, right = (value_at(side, point, digits) for side in link.args)
        rows.append(LinkValues(to_text(link), left, right, _if_confirmed(_slack(link), point, digits)))
    return rows


def unmet_conditions(subject: Claim | Definition, point: Point) -> list[str]:
    """The sorts, ranges and hypotheses that the point is known not to meet."""
    unmet = [
        f"{term.value.name} : int"
        for term, value in point.items()
        if term.value.sort == "int" and _sign(apply("add", value, apply("neg", apply("floor", value))), {})
    ]
    conditions: Iterable[Term] = (limit for declared in subject.variables for limit in declared.limits)
    if isinstance(subject, Claim):
        conditions = subject.hypotheses
    settled = [formula for formula in conditions if formula.variables <= point.keys()]
    return unmet + [to_text(formula) for formula in settled if _fails(formula, point)]


def _fails(formula: Term, point: Point) -> bool:
    if formula.op != "chain":
        return (any if formula.op == "and" else all)(_fails(part, point) for part in formula.args)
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
        return confirmed_digits(substitute(term, point), digits)
    except NoValue:
        return None


def _constant(name: str, value: object) -> Term:
    if isinstance(value, str):
        return read_constant(value, f"<{name}>")
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return number(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        return read_constant(str(value), f"<{name}>")  # A float means the decimal that it prints as.
    if type(value).__module__.startswith("sympy.") and getattr(value, "is_number", False):
        import sympy

        from symbolic.algebra import claim_from_sympy

        return claim_from_sympy(sympy.Eq(value, 0, evaluate=False)).conclusions[0].args[0]
    raise InputError(f"expected a number, or a constant such as 'sqrt(2)', for `{name}`, but found {value!r}")
