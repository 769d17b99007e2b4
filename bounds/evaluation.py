"""The value of a definition, or of a claim's sides, at a point. Every digit is confirmed by the kernel."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from numeric.errors import NoValue, Undefined
from numeric.matrices import MOST_ROWS, MatrixEvaluation
from proofs_checks.digits import MOST_DIGITS, confirmed_digits
from proofs_checks.kernel import Refusal
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.meaning import meaning, membership
from symbolic.claims import Claim, Definition, links
from symbolic.errors import InputError, LimitError, did_you_mean
from symbolic.terms import Term, apply, at_index, number, substitute, subterms, type_of
from symbolic.text import read_constant, to_text
from symbolic.text.names import spelt_out
from symbolic.text.sorts import describe, shape_of

Point = dict[Term, Term]
_BEYOND = ("for", "lambda", "call", "E", "provided")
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
        if term.op in _BEYOND:
            raise InputError(f"expected numbers, vectors and matrices only, but found `{term.op}`")
        if term.op == "let" and spelt_out(term.value) in given:
            raise InputError(f"expected values for variables, but `{term.value}` is defined by a `let`")
    names = {declared.term: spelt_out(declared.name) for declared in subject.variables}
    for term in (term for term, name in names.items() if name in given):
        _fit(term, given)
    needed = frozenset().union(*(root.variables for root in roots))
    if missing := [term.value.name for term, name in names.items() if term in needed and name not in given]:
        strays = [name for name in given if name not in names.values()]
        advice = f"; `{strays[0]}` is not used{did_you_mean(strays[0], map(spelt_out, missing))}" if strays else ""
        raise InputError(f"expected a value for each variable, but found none for {', '.join(missing)}{advice}")
    return {term: given[name] for term, name in names.items() if name in given}


def _fit(variable: Term, given: dict[str, Term]) -> None:
    """Check the shape of its value, and take from that any size that was not given."""
    name, wanted = variable.value.name, shape_of(variable, [])
    found = _shape(given[spelt_out(name)])
    for size, count in zip(wanted, found, strict=False):
        if size.op == "var":
            given.setdefault(spelt_out(size.value.name), count)
    counts = [given.get(spelt_out(size.value.name), size) if size.op == "var" else size for size in wanted]
    if tuple(counts) != found:
        known = dict.fromkeys(f"{s!r} = {to_text(c)}" for s, c in zip(wanted, counts, strict=True) if s is not c)
        where = f" with {' and '.join(known)}" if known and found else ""
        raise InputError(f"expected {describe(wanted)}{where} for `{name}`, but found {describe(found)}")
    if any(count.value > MOST_ROWS for count in found):
        raise LimitError(f"expected at most {MOST_ROWS} rows and columns for `{name}`, but found {describe(found)}")


def _shape(term: Term) -> tuple[Term, ...]:
    return shape_of(term, [_shape(arg) for arg in term.args])


def value_at(term: Term, point: Point, digits: int) -> str:
    if not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"expected from 1 to {MOST_DIGITS:,} digits, but found {digits!r}")
    for size in (part.args[-1] for part in subterms(term) if part.op in ("identity", "vector")):
        if size in point and (point[size].op != "num" or point[size].value % 1 or point[size].value < 1):
            raise InputError(
                f"expected a whole number from 1 for the size `{size!r}`, but found {to_text(point[size])}"
            )
    try:
        return confirmed_digits(substitute(term, point), digits)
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
        try:
            places = MatrixEvaluation(point, 256).places(formula, ())
        except NoValue as error:
            raise InputError(f"the range of `{to_text(formula)}` cannot be gone through: {error.reason}") from None
        for place in places:
            yield from _instances(at_index(formula.args[0], number(place)), point)
    elif formula.op != "implies" or not _fails(formula.args[0], point):
        for part in formula.args[formula.op == "implies" :]:
            yield from _instances(part, point)


def unmet_conditions(subject: Claim | Definition, point: Point) -> list[str]:
    """The sorts, ranges and hypotheses that the point is known not to meet."""
    unmet = [
        f"{term.value.name} : int"
        for term, value in point.items()
        if term.value.sort == "int" and _sign(apply("add", value, apply("neg", apply("floor", value))), {})
    ]
    unmet += [f"{term.value.name} : {term.value.sort}" for term in point if term.args and _is_missorted(term, point)]
    conditions: Iterable[Term] = (limit for declared in subject.variables for limit in declared.limits)
    if isinstance(subject, Claim):
        conditions = subject.hypotheses
    settled = [formula for formula in conditions if formula.variables <= point.keys()]
    return unmet + [to_text(formula) for formula in settled if _fails(formula, point)]


def _is_false(formula: Term) -> bool:
    """Of a closed formula in the kernel's terms."""
    with suppress(Refusal):
        return not Evaluation(256, {}).truth(formula)
    return False


def _is_missorted(variable: Term, point: Point) -> bool:
    return _is_false(apply("and", *membership(meaning(point[variable]), type_of(variable))))


def _fails(formula: Term, point: Point) -> bool:
    if formula.op in ("and", "or"):
        return (any if formula.op == "and" else all)(_fails(part, point) for part in formula.args)
    if formula.op != "chain" or _shape(formula.args[0]):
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
        return confirmed_digits(substitute(term, point), digits)
    except NoValue:
        return None


def _array(name: str, items: list[Any] | tuple[Any, ...]) -> Term:
    rows = [_plain(item) for item in items]
    rows = [row if isinstance(row, list | tuple) else [row] for row in rows]
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise InputError(f"expected rows of one length, and at least one entry, for `{name}`")
    entries = tuple(_constant(name, entry) for row in rows for entry in row)
    if any(map(_shape, entries)):
        raise InputError(f"expected a vector or a matrix for `{name}`, but found more than two dimensions")
    return Term("matrix", entries, (len(rows), len(rows[0])))


def _plain(value: Any) -> Any:
    """An array of NumPy, SymPy or mpmath as lists. NumPy's own `tolist` would lengthen a float32's decimal."""
    if type(value).__module__ == "numpy":
        return list(value) if value.ndim else value[()]
    return value.tolist() if hasattr(value, "tolist") else value


def _constant(name: str, value: object) -> Term:
    value = _plain(value)
    if isinstance(value, list | tuple):
        return _array(name, value)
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
