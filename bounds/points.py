"""From the values that a user gives by name to a point: numbers, vectors, matrices, and tables for functions."""

from __future__ import annotations

import numbers
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import product
from typing import Any

from numeric.errors import NoValue
from numeric.matrices import MOST_ROWS
from numeric.unrolling import FALSE, TRUE, at_point
from symbolic.claims import Claim, Definition, Variable
from symbolic.errors import InputError, LimitError, did_you_mean
from symbolic.terms import Term, number, subterms, type_of
from symbolic.text import read_constant, to_text
from symbolic.text.forms import shape
from symbolic.text.names import spelt_out
from symbolic.text.sorts import describe, shape_of_type
from symbolic.text.tables import TRUTHS, Key, nested, rows_of, table

Point = dict[Term, Term]
_MOST_VALUES = 100_000  # Of one function.


def point_for(subject: Claim | Definition, values: Mapping[str, object]) -> Point:
    """Values by name become values by variable. A name that the subject does not use is passed over."""
    roots = subject.conclusions if isinstance(subject, Claim) else (subject.term,)
    functions = {spelt_out(declared.name): declared for declared in subject.variables if declared.parameters}
    written: dict[str, object] = {}
    for name, value in values.items():
        if spelt_out(name) in written:
            raise InputError(f"expected one value for `{name}`, but found two")
        written[spelt_out(name)] = value
    for term in subterms(*roots):
        if term.op == "for":
            raise InputError("expected a `for` only over a range of integers, but found one over a type")
        if term.op == "var" and term.value.sort in ("law", "outcome"):
            raise InputError(f"expected only uniform laws, but `{term.value.name}` is a variable of another kind")
        if term.op == "let" and spelt_out(term.value) in written:
            raise InputError(f"expected values for variables, but `{term.value}` is defined by a `let`")
    names = {declared.term: spelt_out(declared.name) for declared in subject.variables}
    plain = set(names.values()) - functions.keys()
    given = {spelt_out(x): _constant(x, value) for x, value in values.items() if spelt_out(x) in plain}
    for term in (term for term, name in names.items() if name in given):
        _fit(term.value.name, type_of(term), given[names[term]], given)
    for name in (name for name in functions if name in written):
        given[name] = _table(functions[name], written[name], given)
    needed = frozenset().union(*(root.variables for root in roots))
    if missing := [term.value.name for term, name in names.items() if term in needed and name not in given]:
        strays = [name for name in written if name not in names.values()]
        advice = f"; `{strays[0]}` is not used{did_you_mean(strays[0], map(spelt_out, missing))}" if strays else ""
        raise InputError(f"expected a value for each variable, but found none for {', '.join(missing)}{advice}")
    return {term: given[name] for term, name in names.items() if name in given}


def _fit(name: str, type_: Term, value: Term, given: dict[str, Term]) -> None:
    """Check the shape of a value, and take from that any size that was not given."""
    wanted = shape_of_type(type_)
    if rows_of(value):
        raise InputError(f"expected {describe(wanted)} for `{name}`, but found a table")
    found = shape(value)
    for size, count in zip(wanted, found if len(found) == 2 else (), strict=False):
        if size.op == "var":
            given.setdefault(spelt_out(size.value.name), count)
    counts = [given.get(spelt_out(size.value.name), size) if size.op == "var" else size for size in wanted]
    if tuple(counts) != found:
        known = dict.fromkeys(f"{s!r} = {to_text(c)}" for s, c in zip(wanted, counts, strict=True) if s is not c)
        where = f" with {' and '.join(known)}" if known and found else ""
        raise InputError(f"expected {describe(wanted)}{where} for `{name}`, but found {describe(found)}")
    if len(found) == 2 and any(count.value > MOST_ROWS for count in found):
        raise LimitError(f"expected at most {MOST_ROWS} rows and columns for `{name}`, but found {describe(found)}")


def result_type(declared: Variable) -> Term:
    type_ = type_of(declared.term)
    for _ in declared.parameters:
        type_ = type_.args[1]
    return type_


def _table(declared: Variable, value: object, given: dict[str, Term]) -> Term:
    name = declared.name
    if any(parameter.sort != "int" for parameter in declared.parameters):
        raise InputError(f"expected functions of integers only, but `{name}` takes something else")
    rows = dict(_rows(declared, value, (), given))
    for cell in rows.values():
        _fit(name, result_type(declared), cell, given)
    spans = [range(min(places), max(places) + 1) for places in zip(*rows, strict=True)]
    if any(span.stop - span.start != len(set(at)) for span, at in zip(spans, zip(*rows, strict=True), strict=True)):
        raise InputError(f"expected the arguments of `{name}` to be consecutive integers")
    # A table is a box, so what lies outside a triangular range is filled in.
    for key in (key for key in product(*spans) if key not in rows):
        low, high = _ends(declared, key[:-1], given)
        if low is None or high is None or low <= key[-1] <= high:
            raise InputError(f"expected a value for `{name}({', '.join(map(str, key))})`, but found none")
        rows[key] = next(iter(rows.values()))
    return table(rows)


def _rows(declared: Variable, value: object, key: Key, given: dict[str, Term]) -> Iterator[tuple[Key, Term]]:
    """A list starts at the low end of its range, and gives the high end if that is a variable with no value yet."""
    name, value = declared.name, _plain(value)
    if len(key) == len(declared.parameters):
        is_truth = isinstance(value, bool) or type(value).__name__ == "bool"  # NumPy's is no subclass.
        truth = (TRUE if value else FALSE) if is_truth else TRUTHS.get(value) if isinstance(value, str) else None
        yield key, truth or _constant(name, value)
        return
    value = read_constant(value, f"<{name}>") if isinstance(value, str) else value
    if isinstance(value, Term) and (rows := rows_of(value)):
        value = nested(rows, lambda cell: cell, dict)
    elif isinstance(value, Term) and value.op == "matrix":
        width = value.value[1]
        value = value.args if width == 1 else [value.args[k : k + width] for k in range(0, len(value.args), width)]
    if not isinstance(value, Mapping | list | tuple) or not 0 < len(value) <= _MOST_VALUES:
        raise InputError(f"expected a list or a table of 1 to {_MOST_VALUES:,} values for each argument of `{name}`")
    (low, high), parameter = _ends(declared, key, given), declared.parameters[len(key)]
    if isinstance(value, Mapping):
        items = [(_argument(name, place), part) for place, part in value.items()]
    elif low is None:
        raise InputError(f"expected a table for `{name}`, as in `table(1 = 2, 2 = 5)`: its first argument is not known")
    elif high is not None and high - low + 1 != len(value):
        raise InputError(f"expected values of `{name}` for {low}..{high}, but found a list of {len(value)}")
    else:
        items = list(enumerate(value, low))
    if high is None and parameter.high and parameter.high.op == "var":
        last = max(place for place, _ in items)
        given.setdefault(spelt_out(parameter.high.value.name), number(last + parameter.high_open))
    for place, part in items:
        yield from _rows(declared, part, (*key, place), given)


def _argument(name: str, place: object) -> int:
    try:
        return int(str(place))
    except ValueError:
        raise InputError(f"expected integers as the arguments of `{name}`, but found {place!r}") from None


def _ends(declared: Variable, key: Key, given: Mapping[str, Term]) -> list[int | None]:
    """The first and the last value of the next argument, where those are known."""
    parameter, ends = declared.parameters[len(key)], list[int | None]([None, None])
    earlier = {it.term: number(place) for it, place in zip(declared.parameters, key, strict=False)}
    for side, (end, inward) in enumerate(((parameter.low, parameter.low_open), (parameter.high, -parameter.high_open))):
        if end and not any(part.op == "call" for part in subterms(end)):
            known = {x: given[name] for x in end.variables if (name := spelt_out(x.value.name)) in given}
            with suppress(NoValue):
                ends[side] = at_point(known | earlier).whole(end) + inward
    return ends


def _array(name: str, items: list[Any] | tuple[Any, ...]) -> Term:
    rows = [_plain(item) for item in items]
    rows = [row if isinstance(row, list | tuple) else [row] for row in rows]
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise InputError(f"expected rows of one length, and at least one entry, for `{name}`")
    entries = tuple(_constant(name, entry) for row in rows for entry in row)
    if any(map(rows_of, entries)) or any(map(shape, entries)):
        raise InputError(f"expected a vector or a matrix for `{name}`, but found more than two dimensions")
    return Term("matrix", entries, (len(rows), len(rows[0])))


def _plain(value: Any) -> Any:
    """An array of NumPy, SymPy or mpmath as lists. NumPy's own `tolist` would lengthen a float32's decimal."""
    if type(value).__module__ == "numpy":
        return list(value) if value.ndim else value[()]
    return value.tolist() if hasattr(value, "tolist") else value


def _constant(name: str, value: object) -> Term:
    value = _plain(value)
    if isinstance(value, Term):
        return value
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
