"""Terms about matrices at many points of the same sizes at once, in floats, each with an estimate of its rounding.

A scalar is an array of shape (points, 1, 1) and a matrix one of shape (points, rows, columns), so they broadcast.
NaN stands for no value. An argument that is within rounding of a singularity is taken to be at it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from numeric.floats import Floats, as_float
from symbolic.claims import links
from symbolic.terms import Term
from symbolic.text.forms import shape

Stack: TypeAlias = Any
Indices: TypeAlias = tuple[int, ...]

ROUNDING = 2e-14
_TINY = 1e-300
_MOST_TERMS = 256  # Of one sum, and the highest power of a matrix.
_SCALARS = Floats({})


class Rounded(NamedTuple):
    value: Stack
    doubt: Stack  # A scalar, which bounds the error's Frobenius norm.


def total(x: Stack) -> Stack:
    return x.sum(axis=(1, 2), keepdims=True)


def length(x: Stack) -> Stack:
    return np.abs(x) if x.shape[1:] == (1, 1) else np.sqrt(np.einsum("nij,nij->n", x, x))[:, None, None]


def sort_holds(sort: str, x: Stack, doubt: Stack) -> Stack:
    if sort in ("symmetric", "psd"):
        holds = length(x - x.mT) <= 2 * doubt
        return holds & (_safely(np.linalg.eigvalsh, x)[:, :1] >= -doubt) if sort == "psd" else holds
    if sort in ("distribution", "stochastic"):
        sums = x.sum(axis=2 if sort == "stochastic" else 1, keepdims=True)
        return (x.min(axis=(1, 2), keepdims=True) >= -doubt) & (length(sums - 1) <= 20 * doubt)
    return np.isfinite(total(x))


def _safely(operation: Callable[[Stack], Stack], x: Stack) -> Stack:
    """LAPACK would give up on the whole stack for one matrix that is not finite."""
    is_finite = np.isfinite(total(x))
    result = operation(x if is_finite.all() else np.where(is_finite, x, np.eye(*x.shape[1:])))
    return np.where(is_finite, result.reshape(*result.shape, *[1] * (3 - result.ndim)), np.nan)


def _root(x: Stack) -> Stack:
    values, vectors = np.linalg.eigh(x)
    return (vectors * np.sqrt(np.maximum(values, 0))[:, None]) @ vectors.mT


def _picked(x: Stack, place: Stack) -> Stack:
    """One row of each matrix, counted from 1."""
    is_valid = (place >= 1) & (place <= x.shape[1]) & (place == np.floor(place))
    return np.where(is_valid, np.take_along_axis(x, np.where(is_valid, place - 1, 0).astype(int), axis=1), np.nan)


_LIPSCHITZ: dict[str, Callable[[Stack], Stack]] = {
    "let": lambda x: x,
    "neg": np.negative,
    "abs": np.abs,
    "transpose": lambda x: x.mT,
    "trace": lambda x: np.einsum("nii->n", x)[:, None, None],
    "norm": length,
    "fro": length,
    "l1": lambda x: total(np.abs(x)),
    "linf": lambda x: np.abs(x).max(axis=1, keepdims=True),
}


class Stacks:
    """Use it with NumPy's warnings off. `spend` is told of the work, in about microseconds."""

    def __init__(self, points: Mapping[Term, Stack], spend: Callable[[float], None]) -> None:
        self.points = points
        self.spend = spend
        self._known: dict[tuple[Term, Indices], Rounded] = {}
        self._spectra: dict[tuple[Term, Indices, bool], Stack] = {}

    def __call__(self, term: Term) -> Stack:
        return self.rounded(term).value

    def moved(self, variable: Term, value: Stack) -> Stacks:
        other = Stacks({**self.points, variable: value}, self.spend)
        other._known = {key: kept for key, kept in self._known.items() if variable not in key[0].variables}
        other._spectra = {key: kept for key, kept in self._spectra.items() if variable not in key[0].variables}
        return other

    def margin(self, formula: Term, ties: bool = True, indices: Indices = ()) -> Stack:
        """From -1 to 1, and positive where it holds. Sides within rounding are equal, or without `ties` just pass."""
        match formula.op, formula.args:
            case "and" | "or", parts:
                margins = (self.margin(part, ties, indices) for part in parts)
                return reduce(np.minimum if formula.op == "and" else np.maximum, margins)
            case "not", [part]:
                return -self.margin(part, True, indices)
            case "implies", [condition, then]:
                met = np.nan_to_num(self.margin(condition, True, indices), nan=-1)
                return np.where(met > 0, self.margin(then, ties, indices), 1)
            case "all", [body, *ends]:
                least = 1 + self._nothing(ends, indices)
                for place, is_inside in self._range(ends, indices):
                    least = np.minimum(least, np.where(is_inside, self.margin(body, ties, (place, *indices)), 1))
                return least
            case _, [_, _, _, *_]:
                return reduce(np.minimum, (self.margin(link, ties, indices) for link in links(formula)))
        (left, doubt), (right, other_doubt) = (self.rounded(side, indices) for side in formula.args)
        symbol, doubt = formula.value[0], doubt + other_doubt + _TINY
        room = right - left if "<" in symbol else left - right if ">" in symbol else length(left - right)
        room = (-room if symbol == "=" else room) + (-doubt if ties and symbol in ("<", ">", "!=") else doubt)
        self.spend(20 + room.size / 50)
        return room / (length(left) + length(right) + doubt)

    def rounded(self, term: Term, indices: Indices = ()) -> Rounded:
        key = (term, indices[: term.loose])
        found = self._known.get(key)
        if found is None:
            found = self._known[key] = self._compute(term, indices)
            self.spend(15 + found.value.size / 100)
        return found

    def _compute(self, term: Term, indices: Indices) -> Rounded:
        match term.op:
            case "num" | "index":
                value = np.full((1, 1, 1), as_float(term.value) if term.op == "num" else float(indices[term.value]))
                return Rounded(value, ROUNDING * np.abs(value) * (value != np.floor(value)))
            case "var":
                return Rounded(self.points[term], length(self.points[term]) * (ROUNDING * (term.value.sort != "int")))
            case "identity":
                return Rounded(np.eye(self._size(term.args[0]))[None], np.zeros((1, 1, 1)))
            case "sum":
                value = doubt = self._nothing(term.args[1:], indices)
                value = value + np.zeros([self._size(size) for size in shape(term)])
                for place, is_inside in self._range(term.args[1:], indices):
                    summand, its_doubt = self.rounded(term.args[0], (place, *indices))
                    value, doubt = value + np.where(is_inside, summand, 0), doubt + np.where(is_inside, its_doubt, 0)
                return Rounded(value, doubt)
            case "vector":
                places = range(1, self._size(term.args[1]) + 1)
                return _assembled([self.rounded(term.args[0], (place, *indices)) for place in places], 1)
        return self._operate(term, [self.rounded(arg, indices) for arg in term.args], indices)

    def _operate(self, term: Term, args: list[Rounded], indices: Indices) -> Rounded:
        if term.op in _LIPSCHITZ:
            return Rounded(_LIPSCHITZ[term.op](args[0].value), args[0].doubt)
        match term.op, args:
            case "matrix", _:
                return _assembled(args, term.value[1])
            case "add", _:
                return Rounded(sum(arg.value for arg in args), sum(arg.doubt for arg in args))
            case "mul", _:
                return reduce(_product, args)
            case "outer", [x, y]:
                return _product(x, Rounded(y.value.mT, y.doubt))
            case "inner", [x, y]:
                return Rounded(total(x.value * y.value), x.doubt * length(y.value) + y.doubt * length(x.value))
            case "div", [x, (y, doubt)]:
                y = np.where(np.abs(y) > doubt, y, np.nan)
                return Rounded(x.value / y, (x.doubt + length(x.value) * (ROUNDING + doubt / np.abs(y))) / np.abs(y))
            case "entry", [(x, doubt), *places]:
                row = _picked(x, places[0].value).mT
                value = _picked(row, places[1].value) if places[1:] else row
                is_probability = term.args[0].op == "var" and term.args[0].value.sort in ("distribution", "stochastic")
                return Rounded(value, ROUNDING * np.abs(value) if is_probability else doubt)
            case "eig" | "sv" | "op", [(_, doubt), *place]:
                spectrum = self._spectrum(term.args[0], indices, term.op == "eig")
                return Rounded(_picked(spectrum, place[0].value) if place else spectrum[:, :1], doubt)
            case "det", [(x, doubt)]:
                others = self._spectrum(term.args[0], indices, False)[:, :-1].prod(axis=1, keepdims=True)
                return Rounded(_safely(np.linalg.det, x), doubt * others + doubt ** x.shape[1])
            case "inverse", [x]:
                return self._inverse(x)
            case "sqrtm", [(x, doubt)]:
                least = self._spectrum(term.args[0], indices, True)[:, -1:]
                self.spend(x.size / 3)
                root = _safely(_root, np.where(least >= -doubt, x, np.nan))
                return Rounded(root, doubt / np.sqrt(np.maximum(least, doubt) + _TINY))
            case "pow", [x, (exponent, _)] if shape(term.args[0]):
                return self._power(x, exponent)
            case "kl", [(p, doubt), (q, other_doubt)]:
                is_defined = sort_holds("distribution", p, doubt) & sort_holds("distribution", q, other_doubt)
                terms = np.where(p > 0, p * np.log(p / np.where(q > 0, q, np.nan)), 0)
                return Rounded(np.where(is_defined, total(terms), np.nan), doubt + other_doubt)
        return self._scalar(term, args)

    def _scalar(self, term: Term, args: list[Rounded]) -> Rounded:
        values = [arg.value for arg in args]
        if term.op in ("sqrt", "pow", "log", "log2"):
            values[0] = np.where(np.abs(values[0]) <= args[0].doubt, 0, values[0])
        value = np.reshape(_SCALARS.operate(term, values), (-1, 1, 1))
        nudged = _SCALARS.operate(term, [values[0] + args[0].doubt, *values[1:]]) if args else value
        self.spend(30 + value.size / 20)
        return Rounded(value, np.fmax(np.abs(nudged - value), 0) + ROUNDING * np.abs(value))

    def _spectrum(self, matrix: Term, indices: Indices, signed: bool) -> Stack:
        key = (matrix, indices[: matrix.loose], signed)
        if key not in self._spectra:
            x, doubt = self.rounded(matrix, indices)
            self.spend(40 + x.size / 4)
            self._spectra[key] = (
                _safely(np.linalg.eigvalsh, np.where(sort_holds("symmetric", x, doubt), x, np.nan))[:, ::-1]
                if signed
                else _safely(np.linalg.svdvals, x)
            )
        return self._spectra[key]

    def _inverse(self, x: Rounded) -> Rounded:
        self.spend(60 + x.value.size / 4)
        inverse = _safely(np.linalg.inv, np.where(np.abs(_safely(np.linalg.det, x.value)) > 0, x.value, np.nan))
        size = length(inverse)
        return Rounded(np.where(size * x.doubt < 1, inverse, np.nan), size * size * x.doubt)

    def _power(self, x: Rounded, exponent: Stack) -> Rounded:
        value, doubt = x.value * np.nan, x.doubt
        for count in np.unique(exponent[np.abs(exponent) <= _MOST_TERMS]):
            base = x if count >= 0 else self._inverse(x)
            self.spend(40 + base.value.size / 10)
            power = np.linalg.matrix_power(base.value, abs(int(count)))
            half = np.linalg.matrix_power(base.value, max(0, abs(int(count)) - 1) // 2)
            error = abs(count) * base.doubt * length(half) ** 2 * (length(base.value) if count % 2 == 0 else 1)
            value, doubt = np.where(exponent == count, power, value), np.where(exponent == count, error, doubt)
        return Rounded(value, doubt)

    def _size(self, size: Term) -> int:
        return int(self(size).flat[0])

    def _nothing(self, ends: list[Term] | tuple[Term, ...], indices: Indices) -> Stack:
        """0 where the ends are integers that are near enough to go through, and NaN elsewhere."""
        low, high = (self.rounded(end, indices).value for end in ends)
        is_whole = (low == np.floor(low)) & (high == np.floor(high))
        return np.where(is_whole & (np.abs(low) <= _MOST_TERMS) & (np.abs(high) <= _MOST_TERMS), 0.0, np.nan)

    def _range(self, ends: list[Term] | tuple[Term, ...], indices: Indices) -> Iterator[tuple[int, Stack]]:
        low, high = (self.rounded(end, indices).value + self._nothing(ends, indices) for end in ends)
        if np.isfinite(low).any():
            for place in range(int(np.nanmin(low)), int(np.nanmax(high)) + 1):
                yield place, (low <= place) & (place <= high)


def _product(x: Rounded, y: Rounded) -> Rounded:
    is_scaling = (1, 1) in (x.value.shape[1:], y.value.shape[1:])
    value = x.value * y.value if is_scaling else x.value @ y.value
    return Rounded(value, x.doubt * length(y.value) + y.doubt * length(x.value))


def _assembled(entries: list[Rounded], columns: int) -> Rounded:
    column = np.concatenate(np.broadcast_arrays(*(entry.value for entry in entries)), axis=1)
    return Rounded(column.reshape(len(column), -1, columns), sum(entry.doubt for entry in entries))
