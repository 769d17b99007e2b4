"""Measured values against a claim."""

from __future__ import annotations

import keyword
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bounds import api
from bounds.testing.arguments import by_name, claim_of, merged, point_of, real, subject_of
from numeric.arrays.evaluate import Point, Value, Values
from numeric.arrays.operations import sort_fault
from numeric.errors import NoValue, TooLarge
from symbolic.claims import Claim, Definition, links
from symbolic.errors import InputError
from symbolic.terms import Term, number, subterms
from symbolic.text import to_text
from symbolic.text.forms import shape

TOLERANCE = 1e-7
_ROUNDING = 1e-12


class Measured(NamedTuple):
    """The two sides of a link that a claim shows."""

    left: Any
    right: Any


@dataclass(frozen=True)
class Comparison:
    """Formulas at a point, where a link may fail by `tolerance` times `scale`, or times the size of its sides."""

    values: Values
    tolerance: float
    scale: float | None

    @staticmethod
    def at(point: Point, tolerance: object, scale: object = None) -> Comparison:
        allowed = real("tolerance", tolerance, 0, 1)
        unit = None if scale is None else real("scale", scale, 0)
        return Comparison(Values(point, max(allowed, _ROUNDING)), allowed, unit)

    def allowance(self, link: Term, *, shown: bool) -> float:
        # `scale` is in the units of what is shown. A hypothesis borrows it only against 0, which has no size.
        if self.scale is not None and (shown or (number(0) in link.args and "=" in link.value[0])):
            return self.tolerance * max(self.scale, 0 if shown else sum(map(self.values.size, link.args)))
        return self.tolerance * sum(map(self.values.size, link.args))

    def fault(self, formula: Term, *, shown: bool = True) -> str | None:
        """The link that fails, with its sides, or the part that has no value. None if the formula holds."""
        try:
            failing = self._failing(formula, shown)
        except NoValue as error:
            return f"    {to_text(formula)}\n    `{to_text(error.term)}` has no value: {error.reason}"
        return "\n".join(self._describe(link, shown) for link in failing) or None

    def unmet(self, claim: Claim) -> str | None:
        """The first sort, range or hypothesis that the point breaks. Those that need more values are passed over."""
        point = self.values.point
        for declared in (declared for declared in claim.variables if declared.term in point):
            item = point[declared.term]
            if not np.isfinite(item).all():
                return f"`{declared.name}` is not finite: it {'holds' if declared.term.args else 'is'} NaN or infinity"
            if fault := sort_fault(declared.sort, item, self.values.tolerance):
                return f"`{declared.name}` is not of the sort `{declared.sort}`: {fault}"
        ranges = {limit: declared.name for declared in claim.variables for limit in declared.limits}
        for formula in claim.hypotheses:
            if formula.variables <= point.keys() and (fault := self.fault(formula, shown=False)):
                what = f"the range of `{ranges[formula]}`" if formula in ranges else "a hypothesis"
                return f"the values break {what}\n{fault}"
        return None

    def _failing(self, formula: Term, shown: bool) -> list[Term]:
        if formula.op == "chain":
            return [link for link in links(formula) if self._fails(link, shown)][:1]
        parts = [self._failing(part, shown) for part in formula.args]
        if formula.op == "or":
            return [link for part in parts for link in part] if all(parts) else []
        return next(filter(None, parts), [])

    def _fails(self, link: Term, shown: bool) -> bool:
        slack = self.values.slack(link)
        if slack == -np.inf:
            raise TooLarge(link, "a side overflows in floating point")
        if slack == 0:
            return link.value[0] == "!=" or (link.value[0] in ("<", ">") and _is_exact(link))
        return slack < 0 and (_is_whole(link) or -slack > self.allowance(link, shown=shown))

    def _describe(self, link: Term, shown: bool) -> str:
        left, right = (_printed(self.values(side)) for side in link.args)
        excess = abs(self.values.slack(link))
        allowed = 0 if excess == 0 or _is_whole(link) else self.allowance(link, shown=shown)
        return (
            f"    {to_text(link)}\n    left    {left}\n    right   {right}\n"
            f"    off by  {excess:.3g}, where {allowed:.3g} is allowed"
        )


def assert_holds(
    claim: api.Claim,
    values: Mapping[str, object] | None = None,
    /,
    *,
    tolerance: float = TOLERANCE,
    scale: float | None = None,
    **named: object,
) -> None:
    """Raise AssertionError unless the values meet the claim's sorts, ranges and hypotheses, and what it shows.

    A link may fail by `tolerance` times `scale`, which is by default the size of the terms that it compares.
    Sizes are read from the arrays. The mapping is for names such as `lambda` or `scale`, which cannot be keywords.
    """
    __tracebackhide__ = True
    stated = claim_of(claim)
    point = point_of(stated, merged(values, named))
    comparison = Comparison.at(point, tolerance, scale)
    if unmet := comparison.unmet(stated):
        message = f"{heading(stated)} does not apply: {unmet}"
    elif fault := next(filter(None, map(comparison.fault, stated.conclusions)), None):
        message = f"{heading(stated)} fails\n{fault}"
    else:
        steer(stated, comparison.values, "measured")
        return
    raise AssertionError(f"{message}\nTo replay:\n{replay(stated, comparison)}")


def measure(subject: api.Definition | api.Claim, values: Mapping[str, object] | None = None, /, **named: object) -> Any:
    """A definition's value, or a `(left, right)` pair for each link that a claim shows. Hypotheses are not checked.

    A value is a float, a 1-D array for a vector, or a 2-D array for a matrix.
    """
    stated = subject_of(subject)
    roots = (stated.term,) if isinstance(stated, Definition) else stated.conclusions
    point = point_of(stated, merged(values, named), frozenset().union(*(root.variables for root in roots)))
    at = Values(point, TOLERANCE)
    if isinstance(stated, Definition):
        return _measured(stated.term, at)
    return tuple(Measured(*(_measured(side, at) for side in link.args)) for goal in roots for link in links(goal))


def steer(claim: Claim, at: Values, label: str) -> None:
    """Inside a Hypothesis test, ask for more examples like this one if its slack is small."""
    if "hypothesis" not in sys.modules:
        return
    from hypothesis import currently_in_test_context, target
    from hypothesis.errors import InvalidArgument

    if currently_in_test_context():
        # A label takes one score a test, so of two points for one claim only the first steers.
        with suppress(NoValue, InvalidArgument):
            margin = min(map(at.margin, claim.conclusions))
            # An exact tie, such as 0 <= 0, is a plateau from which no climb starts.
            target(-margin if abs(margin) > _ROUNDING else -1.0, label=f"tightness of {claim.id}, {label}")


def heading(claim: Claim) -> str:
    return f'claim {claim.id} "{claim.title}"' if claim.title else f"claim {claim.id}"


def replay(claim: Claim, comparison: Comparison) -> str:
    """Python that repeats the comparison to the last bit."""
    point = by_name(comparison.values.point)
    entries = {declared.name: _literal(point[declared.name]) for declared in claim.variables}
    awkward = [
        name for name in entries if keyword.iskeyword(name) or name in ("tolerance", "scale") or not name.isascii()
    ]
    arguments = ["{" + ", ".join(f"{name!r}: {entries[name]}" for name in awkward) + "}"] if awkward else []
    arguments += [f"{name}={text}" for name, text in entries.items() if name not in awkward]
    arguments += [f"tolerance={comparison.tolerance!r}"] * (comparison.tolerance != TOLERANCE)
    arguments += [f"scale={comparison.scale!r}"] * (comparison.scale is not None)
    return (
        "    import bounds.testing\n"
        f"    claim = bounds.load({claim.position.file!r})[{claim.id!r}]\n"
        f"    bounds.testing.assert_holds({', '.join(['claim', *arguments])})"
    )


def _measured(term: Term, at: Values) -> Any:
    try:
        result = at(term)
    except NoValue as error:
        raise InputError(f"`{to_text(error.term)}` has no value: {error.reason}") from None
    if isinstance(result, np.ndarray):
        return result.flatten() if shape(term)[1].op == "num" and result.shape[1] == 1 else result.copy()
    return result


def _literal(item: Any) -> str:
    if isinstance(item, np.ndarray):
        return f"[{', '.join(map(_literal, item))}]"
    return repr(item) if isinstance(item, int) else repr(float(item)) if np.isfinite(item) else f"float('{item}')"


def _printed(side: Value) -> str:
    if not isinstance(side, np.ndarray):
        return f"{side:.12g}"
    return np.array2string(side.ravel() if side.shape[1] == 1 else side, prefix=" " * 12)


def _is_exact(link: Term) -> bool:
    """Whether a tie is a true one. Between computed sides, as in `tanh(x) < 1`, it may be rounding."""
    return _is_whole(link) or all(part.op in ("var", "num", "let", "neg") for part in subterms(*link.args))


def _is_whole(link: Term) -> bool:
    """Whether it only compares integer variables and numbers, where nothing is rounded."""
    return all(side.op == "num" or (side.op == "var" and side.value.sort == "int") for side in link.args)
