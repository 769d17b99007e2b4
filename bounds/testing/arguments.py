"""What a user passes to the kit, checked at the door: claims, values by name, and options."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from bounds import api
from numeric.arrays.evaluate import Point, Value, unsupported, value
from numeric.errors import NoValue
from symbolic.claims import Claim, Definition
from symbolic.errors import InputError, did_you_mean
from symbolic.terms import Term, subterms
from symbolic.text import read_constant
from symbolic.text.names import spelt_out
from symbolic.text.sorts import shape_of

VECTOR_SORTS = ("vector", "distribution")


def claim_of(claim: object) -> Claim:
    if isinstance(claim, api.Definition):
        advice = f"write a claim such as `show error <= {claim.name}`, or get its value with `measure`"
        raise InputError(f"expected a claim, but `{claim.name}` is a `let`; {advice}")
    if not isinstance(claim, api.Claim):
        raise InputError(f"expected a claim from `bounds.load` for `claim`, but found {claim!r}")
    _require_evaluable(claim._claim)
    return claim._claim


def subject_of(subject: object) -> Claim | Definition:
    if isinstance(subject, api.Definition):
        _require_evaluable(subject._definition)
        return subject._definition
    if isinstance(subject, api.Claim):
        return claim_of(subject)
    raise InputError(f"expected a claim or a definition from `bounds.load`, but found {subject!r}")


def _roots(subject: Claim | Definition) -> tuple[Term, ...]:
    return (*subject.hypotheses, *subject.conclusions) if isinstance(subject, Claim) else (subject.body,)


def _require_evaluable(subject: Claim | Definition) -> None:
    if isinstance(subject, Claim) and not subject.conclusions:
        raise InputError(f"expected a claim with a `show`, but {subject.id} has none", subject.position)
    if kind := unsupported(*_roots(subject)):
        message = f"expected only numbers, vectors and matrices, but found `{kind}`, which cannot be measured"
        raise InputError(message, subject.position)


def real(name: str, given: object, low: float = -math.inf, high: float = math.inf, *, ends: bool = True) -> float:
    """An option that must be a finite number in a range."""
    if isinstance(given, numbers.Real | Decimal) and not isinstance(given, bool) and math.isfinite(given):
        number = float(given)
        if low < number < high or (ends and number in (low, high)):
            return number
    span = f"{'[' if ends and low > -math.inf else '('}{low:g}, {high:g}{']' if ends and high < math.inf else ')'}"
    raise InputError(f"expected a number in {span} for `{name}`, but found {given!r}")


def count(name: str, given: object, least: int = 1) -> int:
    if not isinstance(given, numbers.Integral) or isinstance(given, bool) or int(given) < least:
        raise InputError(f"expected an integer from {least} for `{name}`, but found {given!r}")
    return int(given)


def merged(values: Mapping[str, object] | None, named: Mapping[str, object]) -> dict[str, object]:
    if values is not None and not (isinstance(values, Mapping) and all(isinstance(name, str) for name in values)):
        raise InputError(f"expected a mapping from names to values, but found {values!r}")
    return {**(values or {}), **named}


def by_variable(subject: Claim | Definition, values: Mapping[str, object]) -> dict[Term, Any]:
    """A name that the subject does not use is passed over, so that one mapping serves many claims."""
    given: dict[str, object] = {}
    for name, item in values.items():
        if spelt_out(name) in given:
            raise InputError(f"expected one value for `{name}`, but found two")
        given[spelt_out(name)] = item
    for term in subterms(*_roots(subject)):
        if term.op == "let" and spelt_out(term.value) in given:
            raise InputError(f"expected values for variables, but `{term.value}` is defined by a `let`")
    return {declared.term: given[name] for declared in subject.variables if (name := spelt_out(declared.name)) in given}


def point_of(
    subject: Claim | Definition, values: Mapping[str, object], needed: Iterable[Term] | None = None
) -> dict[Term, Value]:
    """Floats and 2-D arrays by variable, with the sizes that the arrays imply. All are needed by default."""
    point = {variable: _converted(variable, item) for variable, item in by_variable(subject, values).items()}
    for variable in [variable for variable in point if variable.args]:
        _settle_sizes(variable, point)
    wanted = {declared.term for declared in subject.variables} if needed is None else set(needed)
    if missing := [declared.name for declared in subject.variables if declared.term in wanted - point.keys()]:
        known = {spelt_out(declared.name) for declared in subject.variables}
        hints = ((name, did_you_mean(name, missing)) for name in values if spelt_out(name) not in known)
        advice = next((f"; `{name}` is not used{hint}" for name, hint in hints if hint), "")
        raise InputError(f"expected a value for each variable, but found none for {', '.join(missing)}{advice}")
    return point


def by_name(point: Point) -> dict[str, Any]:
    """As users hold them: ints, floats, 1-D vectors and 2-D matrices. The arrays are copies."""
    return {variable.value.name: _plain(variable, item) for variable, item in point.items()}


def _plain(variable: Term, item: Value) -> Any:
    if variable.args:
        return np.array(item, float).ravel() if variable.value.sort in VECTOR_SORTS else np.array(item, float)
    return int(item) if variable.value.sort == "int" and float(item).is_integer() else float(item)


def _converted(variable: Term, item: Any) -> Value:
    name, sort = variable.value
    wanted = "a vector" if sort in VECTOR_SORTS else "a matrix" if variable.args else "a number"
    try:
        if isinstance(item, str):
            item = value(read_constant(item, f"<{name}>"), {})
        raw = np.asarray(item)
        if raw.dtype.kind not in "biufO" or (raw.dtype.kind == "O" and any(entry is None for entry in raw.flat)):
            raise TypeError
        array = raw.astype(float)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError, NoValue):
        raise InputError(f"expected {wanted} in floating point for `{name}`, but found {item!r:.80}") from None
    if array.ndim == 1 and sort in VECTOR_SORTS:
        array = array.reshape(-1, 1)
    if array.ndim != 2 * bool(variable.args) or array.size == 0:
        found = f"an array of shape {raw.shape}" if raw.ndim else "a number"
        raise InputError(f"expected {wanted} for `{name}`, but found {found}")
    return array if variable.args else float(array)


def _settle_sizes(variable: Term, point: dict[Term, Value]) -> None:
    shape = point[variable].shape
    for size, length, axis in zip(shape_of(variable, ()), shape, ("rows", "columns"), strict=True):
        expected = point.setdefault(size, float(length)) if size.op == "var" else float(size.value)
        if expected != length:
            axis = "entries" if variable.value.sort in VECTOR_SORTS and axis == "rows" else axis
            label = f"{size!r} = " * (size.op == "var")
            raise InputError(f"expected {label}{expected:g} {axis} in `{variable!r}`, but found {length}")
