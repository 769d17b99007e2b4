"""The value of any term at one point in floating point, and how far a formula is from failing there."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from numeric.arrays import operations
from numeric.arrays.operations import Outside, Value, magnitude
from numeric.errors import TooLarge, Undefined
from numeric.evaluate import MOST_TERMS
from numeric.floats import Floats, as_float
from symbolic.claims import links
from symbolic.terms import Term, subterms
from symbolic.text.forms import shape

__all__ = ["Point", "Value", "Values", "margin", "shape", "unsupported", "value"]

Point: TypeAlias = Mapping[Term, Value]
Indices: TypeAlias = tuple[int, ...]

TOLERANCE = 1e-9
_SCALARS = Floats({})
_SORTS = ("real", "int", "vector", "distribution", "symmetric", "psd", "orthogonal", "matrix", "stochastic")
_KNOWN = {
    *("num", "var", "index", "e", "pi", "div", "pow", "sum", "min", "max", "abs", "floor", "ceil", "sqrt", "exp"),
    *("log", "log2", "sin", "cos", "tan", "sinh", "cosh", "tanh", "factorial", "binomial", "chain", "and", "or"),
    *("vector", "matrix", "eig", "sv", "op", "sqrtm", "kl", *operations.PLAIN),
}
_OPAQUE = ("var", "identity", "floor", "ceil", "factorial", "binomial", "entry", "vector", "matrix")
_LINEAR = ("let", "neg", "abs", "transpose", "trace", "norm", "fro", "l1", "linf", "op", "eig", "sv")
# What a curved function inherits of its argument's size: enough for a tolerance of 1e-9 to cover its rounding.
_INHERITED = 1e-5
_REASONS = {
    "div": "division by zero",
    "sqrt": "the square root of a negative number",
    "pow": "zero to a negative power, or a negative number to a power that is not an integer",
    **dict.fromkeys(("log", "log2"), "the logarithm of a number that is not positive"),
    **dict.fromkeys(("factorial", "binomial"), "an argument that is not an integer from 0"),
}


def value(term: Term, point: Point) -> Value:
    """A float, or a 2-D array in which a vector is a column. Raises `Undefined` or `TooLarge`."""
    return Values(point)(term)


def margin(formula: Term, point: Point) -> float:
    """See `Values.margin`."""
    return Values(point).margin(formula)


def unsupported(*roots: Term) -> str | None:
    """The first sort or operation in them that has no value in floats, such as a function or a quantifier."""
    for term in subterms(*roots):
        if term.op == "var" and term.value.sort not in _SORTS:
            return str(term.value.sort)
        if term.op not in _KNOWN:
            return term.op
    return None


class Values:
    """Many terms at one point, each computed once. The arrays that it returns are shared: do not change them.

    An argument counts as symmetric, psd, a distribution or not negative if it is so to within `tolerance` of its size.
    """

    def __init__(self, point: Point, tolerance: float = TOLERANCE) -> None:
        self.point = point
        self.tolerance = tolerance
        self._values: dict[tuple[Term, Indices], Value] = {}
        self._sizes: dict[tuple[Term, Indices], float] = {}
        self._spectra: dict[tuple[bool, Term, Indices], Value] = {}
        self._terms_left = MOST_TERMS
        self.strained = False  # Whether something that it computed overflowed or underflowed.

    def __call__(self, term: Term) -> Value:
        if (known := self._values.get((term, ()))) is not None:
            return known
        with np.errstate(all="ignore"):
            return self._value(term, ())

    def moved(self, changes: Point) -> Values:
        """The values at a point with some variables changed. What does not depend on them is kept."""
        other = Values({**self.point, **changes}, self.tolerance)
        other._values = {key: kept for key, kept in self._values.items() if key[0].variables.isdisjoint(changes)}
        other._spectra = {key: kept for key, kept in self._spectra.items() if key[1].variables.isdisjoint(changes)}
        return other

    def size(self, term: Term) -> float:
        """Its magnitude if nothing in it cancelled: `norm(x - y)` has the size `norm(x) + norm(y)`."""
        with np.errstate(all="ignore"):
            return self._size(term, ())

    def slack(self, link: Term) -> float:
        """The room that a two-sided relation has to spare: negative where it fails, and never positive for `=`."""
        with np.errstate(all="ignore"):
            difference = self._value(link.args[1], ()) - self._value(link.args[0], ())
        symbol = link.value[0]
        room = float(
            difference if "<" in symbol else -difference if ">" in symbol else magnitude(difference) * _sign(symbol)
        )
        if math.isnan(room):
            raise TooLarge(link, "both sides overflow")
        return room

    def margin(self, formula: Term) -> float:
        """Slack over the size of the sides, from -1 to 1: the least of an `and` or a chain, the greatest of an `or`."""
        if formula.op != "chain":
            return (min if formula.op == "and" else max)([self.margin(part) for part in formula.args])
        if len(formula.args) > 2:
            return min([self.margin(link) for link in links(formula)])
        room = self.slack(formula)
        if room == 0 or math.isinf(room):
            return float(np.sign(room))
        return room / max(abs(room), self.size(formula.args[0]) + self.size(formula.args[1]))

    def meets(self, formula: Term, tolerance: float = TOLERANCE) -> bool:
        """Whether `<= = >=` hold to within the tolerance, and `< != >` hold beyond it."""
        if formula.op != "chain":
            return (all if formula.op == "and" else any)([self.meets(part, tolerance) for part in formula.args])
        if len(formula.args) > 2:
            return all([self.meets(link, tolerance) for link in links(formula)])  # noqa: C419 (each must have a value)
        if formula.value[0] in ("<", ">", "!="):
            return self.slack(formula) > 0 and self.margin(formula) > tolerance
        return self.slack(formula) >= 0 or self.margin(formula) >= -tolerance

    def _value(self, term: Term, indices: Indices) -> Value:
        key = (term, indices[: term.loose])
        found = self._values.get(key)
        if found is None:
            try:
                found = self._values[key] = self._compute(term, indices)
            except Outside as error:
                raise Undefined(term, str(error)) from None
        return found

    def _compute(self, term: Term, indices: Indices) -> Value:
        match term.op:
            case "num":
                return float(as_float(term.value))
            case "index":
                return float(indices[term.value])
            case "var":
                return self._given(term)
            case "sum":
                return self._sum(term, indices)
            case "vector":
                places = range(1, len(operations.identity(self._value(term.args[1], indices))) + 1)
                return np.array([[self._value(term.args[0], (place, *indices))] for place in places])
        if term.op not in _KNOWN:
            raise TooLarge(term, f"`{term.op}` is not evaluated in floating point")
        args = [self._value(arg, indices) for arg in term.args]
        result = self._operate(term, args, indices)
        if isinstance(result, np.ndarray):
            if not math.isfinite(result.sum()):
                raise TooLarge(term, "it overflows")
        elif math.isnan(result):
            if term.op in _REASONS and all(map(math.isfinite, args)):
                raise Outside(_REASONS[term.op])
            raise TooLarge(term, "it overflows")
        elif math.isinf(result) or (abs(result) < 1e-300 and term.op in ("exp", "pow") and args[0] != 0):
            self.strained = True
        return result

    def _given(self, variable: Term) -> Value:
        if variable not in self.point:
            raise ValueError(f"no value was given for {variable.value.name}")
        given = np.asarray(self.point[variable], float) if variable.args else float(self.point[variable])
        if not (np.isfinite(given).all() if isinstance(given, np.ndarray) else math.isfinite(given)):
            raise Outside("a value that is not finite")
        return given.reshape(-1, 1) if isinstance(given, np.ndarray) and given.ndim < 2 else given

    def _operate(self, term: Term, args: list[Value], indices: Indices) -> Value:
        if term.op in operations.PLAIN:
            return operations.PLAIN[term.op](*args)
        match term.op:
            case "eig" | "sv" | "op":
                spectrum = self._spectrum(term.op == "eig", term.args[0], indices)
                return operations.ranked(spectrum, 1 if term.op == "op" else args[1])
            case "matrix":
                return np.reshape(args, term.value)
            case "sqrtm":
                return operations.root(args[0], self._allowance(term.args[0], indices))
            case "kl":
                return operations.divergence(args[0], args[1], self.tolerance)
            case "div":
                if args[1] == 0:
                    raise Outside(_REASONS["div"])
                return args[0] / args[1]
            case "pow" if isinstance(args[0], np.ndarray):
                return operations.power(*args)
            case "sqrt" | "pow" if args[0] < 0 and (term.op == "sqrt" or args[1] % 1):
                if args[0] >= -self._allowance(term.args[0], indices) > -math.inf:
                    args = [0.0, *args[1:]]
        return float(_SCALARS.operate(term, [np.float64(arg) for arg in args]))  # type: ignore[misc]

    def _allowance(self, term: Term, indices: Indices) -> float:
        return self.tolerance * self._size(term, indices)

    def _spectrum(self, signed: bool, matrix: Term, indices: Indices) -> Value:
        key = (signed, matrix, indices[: matrix.loose])
        if key not in self._spectra:
            x = self._value(matrix, indices)
            self._spectra[key] = (
                np.linalg.eigvalsh(operations.symmetrised(x, self._allowance(matrix, indices)))[::-1]
                if signed
                else np.linalg.svd(x, compute_uv=False)
            )
        return self._spectra[key]

    def _range(self, term: Term, indices: Indices) -> range:
        low, high = (self._value(end, indices) for end in term.args[1:])
        if not (low.is_integer() and high.is_integer()):
            raise Outside("the ends of a sum must be integers")
        return range(int(low), int(high) + 1)

    def _sum(self, term: Term, indices: Indices) -> Value:
        places = self._range(term, indices)
        self._terms_left -= max(0, places.stop - places.start)
        if self._terms_left < 0:
            raise TooLarge(term, f"sums are limited to {MOST_TERMS:,} terms")
        if not places:
            return np.zeros([int(self._value(size, ())) for size in shape(term)]) if shape(term) else 0.0
        return operations.PLAIN["add"](*(self._value(term.args[0], (place, *indices)) for place in places))

    def _size(self, term: Term, indices: Indices) -> float:
        key = (term, indices[: term.loose])
        found = self._sizes.get(key)
        if found is None:
            own = magnitude(self._value(term, indices))
            hidden = float(self._uncancelled(term, own, indices))
            found = self._sizes[key] = hidden if own < hidden < math.inf else own
        return found

    def _uncancelled(self, term: Term, own: float, indices: Indices) -> Value:
        if term.op in _OPAQUE or not term.args:
            return own
        if term.op in _LINEAR:
            return self._size(term.args[0], indices)
        if term.op == "sum":
            return sum(self._size(term.args[0], (place, *indices)) for place in self._range(term, indices))
        sizes = [self._size(arg, indices) for arg in term.args]
        if term.op == "add":
            return sum(sizes)
        args = [self._value(arg, indices) for arg in term.args]
        norms = [np.float64(magnitude(arg)) for arg in args]
        match term.op:
            case "mul" | "inner" | "outer":  # To first order, one factor at a time is in error.
                return max(size * math.prod(norms[:at] + norms[at + 1 :]) for at, size in enumerate(sizes))
            case "div":
                return (sizes[0] + _INHERITED * own * sizes[1]) / norms[1]
            case "min" | "max":
                return sizes[args.index(self._value(term, indices))]
            case "sqrt" | "sqrtm" | "pow" if 0 < (degree := args[1] if term.op == "pow" else 0.5) <= 8:
                tangent = sizes[0] * norms[0] ** (degree - 1)
                return tangent if degree >= 1 else min(sizes[0] ** degree, tangent)
            case "pow":
                return own * _INHERITED * norms[1] * sizes[0] / norms[0]
            case "log" | "log2":
                return _INHERITED * sizes[0] / norms[0]
            case "inverse":
                return _INHERITED * own * own * sizes[0]
            case "det":
                spectrum = self._spectrum(False, term.args[0], indices)
                return _INHERITED * sizes[0] * spectrum[:-1].prod()
        return _INHERITED * sizes[0] * max(1, own) if term.op != "exp" else _INHERITED * sizes[0] * own


def _sign(symbol: str) -> int:
    return -1 if symbol == "=" else 1
