"""Sample points, and the signs that polynomials take on them.

Values are kept as logarithms, so that `exp(-n)` and `2^n` do not overflow, and with a bound on their relative error, so
that rounding is never taken for a sign. A NaN means that the point has nothing to say.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from proofs_checks.search.algebra import Atom, Monomial, Poly, Rational
from symbolic.terms import Term

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

ROUNDING = 4e-16
SAFETY = 200  # A sign counts only if the value is this many times its error.
LONGEST_SERIES = 40
_log_gamma = np.vectorize(lambda x: math.lgamma(x) if 0 < x < 1e300 else math.nan, otypes=[float])


class Values(NamedTuple):
    log: Floats  # Of the size; where the error is 1 or more, of a bound on the size.
    sign: Floats
    error: Floats

    @property
    def floats(self) -> Floats:
        return self.sign * np.exp(self.log)

    @property
    def clear_sign(self) -> Floats:
        """1 or -1, 0 where it cannot be told from zero, or NaN."""
        is_known = (self.log < np.inf) & (self.error == self.error)
        return np.where(is_known, self.sign * (self.error < 1 / SAFETY), np.nan)


def _near(floats: Floats, error: Floats, scale: Floats | float = 0.0) -> Values:
    """The values `floats * exp(scale)`, with an absolute error in the same units."""
    size = np.abs(floats)
    lost = error > size
    relative = np.where(lost, 8.0, error / np.maximum(size, 1e-300))
    return Values(
        np.log(np.where(lost, error, size)) + scale, np.where(floats < 0, -1.0, 1.0) * (lost | (size > 0)), relative
    )


@lru_cache(maxsize=4096)
def log_size(value: Rational) -> float:
    return math.log(abs(int(value.numerator))) - math.log(int(value.denominator))


class Points:
    def __init__(self, columns: Mapping[Term, Floats], count: int) -> None:
        self.columns, self.count = columns, count
        self.atoms: dict[Atom, Values] = {}
        self._monomials: dict[Monomial, Values] = {(): Values(np.zeros(count), np.ones(count), np.zeros(count))}
        self._polys: dict[Poly, Values] = {}
        self._monomial_signs: dict[Monomial, tuple[bool, bool]] = {}
        self._plain: dict[tuple[Atom, float], Flags] = {}
        self._ranges: dict[Poly, tuple[bool, bool]] = {}

    def where(self, chosen: Flags | NDArray[np.int64]) -> Points:
        return Points(
            {term: column[chosen] for term, column in self.columns.items()}, len(np.arange(self.count)[chosen])
        )

    def with_column(self, term: Term, column: Floats) -> Points:
        points = Points({**self.columns, term: column}, self.count)
        points.atoms = {atom: values for atom, values in self.atoms.items() if term not in atom.term.variables}
        return points

    def with_atom(self, changed: Atom, floats: Floats) -> Points:
        """The same points, as if one atom had other values."""
        points = Points(self.columns, self.count)
        points.atoms = {atom: values for atom, values in self.atoms.items() if changed not in atom.inside}
        points.atoms[changed] = _near(floats, np.abs(floats) * 4 * ROUNDING)
        return points

    def values(self, poly: Poly) -> Values:
        if poly not in self._polys:
            if len(poly) == 1:
                [(monomial, c)] = poly
                log, sign, error = self._monomial(monomial)
                self._polys[poly] = Values(log + log_size(c), sign if c > 0 else -sign, error + ROUNDING * (c != 1))
            else:
                terms, errors, scale = self.terms(poly)
                self._polys[poly] = _near(terms.sum(axis=0), errors.sum(axis=0), scale)
        return self._polys[poly]

    def terms(self, poly: Poly) -> tuple[Floats, Floats, Floats]:
        """Each term's values and absolute errors, in units of the exponential of the third result."""
        if not poly:
            return np.zeros((1, self.count)), np.zeros((1, self.count)), np.zeros(self.count)
        log, sign, error = np.array([self._monomial(monomial) for monomial in poly.terms]).transpose(1, 0, 2)
        coefficients = np.array([(log_size(c), 1 if c > 0 else -1) for c in poly.terms.values()])
        log = log + coefficients[:, :1]
        scale = log.max(axis=0)
        scale[scale == -np.inf] = 0
        size = np.exp(log - scale)
        rounding = ROUNDING * (2 + np.abs(scale) + np.abs(coefficients[:, :1]))
        return size * sign * coefficients[:, 1:], size * (error + rounding), scale

    def floats(self, poly: Poly) -> Floats:
        return self.values(poly).floats

    def signs(self, poly: Poly) -> tuple[bool, bool]:
        """Whether it is negative at some point, and whether it is positive at some."""
        if poly not in self._ranges:
            self._ranges[poly] = self._seen_signs(poly)
        return self._ranges[poly]

    def _seen_signs(self, poly: Poly) -> tuple[bool, bool]:
        if len(poly) == 1:
            [(monomial, c)] = poly
            return self.has_sign(monomial, -c), self.has_sign(monomial, c)
        if poly in self._polys:
            sign = self._polys[poly].clear_sign
            return bool((sign < 0).any()), bool((sign > 0).any())
        terms, errors, _ = self.terms(poly)
        total, doubt = terms.sum(axis=0), SAFETY * errors.sum(axis=0)
        return bool((total < -doubt).any()), bool((total > doubt).any())

    def has_sign(self, monomial: Monomial, sign: Rational) -> bool:
        """Whether the monomial has the sign of this number at some point."""
        if monomial not in self._monomial_signs:
            clear = self._monomial(monomial).clear_sign
            self._monomial_signs[monomial] = bool((clear < 0).any()), bool((clear > 0).any())
        return self._monomial_signs[monomial][sign > 0]

    def allows(self, poly: Poly, strict: bool = False) -> bool:
        """Whether no point shows that `poly >= 0`, or `poly > 0`, is false."""
        return not self.signs(poly)[0] and not (strict and self.touches(poly))

    def touches(self, poly: Poly) -> bool:
        """Whether it seems to be zero at a point so plain that this is no accident of rounding."""
        if not poly.variables or not (plain := self._is_plain(poly, 8)).any():
            return not poly
        return bool(((self.values(poly).clear_sign == 0) & plain).any())

    def _is_plain(self, poly: Poly, largest: float) -> Flags:
        """Where all its variables are modest multiples of 1/12."""
        plain = np.ones(self.count, dtype=bool)
        for atom in poly.variables:
            if (atom, largest) not in self._plain:
                column = self.columns.get(atom.term, np.full(self.count, np.nan))
                is_multiple = (np.abs(column) <= largest) & (np.abs(column * 12 - np.round(column * 12)) < 1e-14)
                self._plain[atom, largest] = is_multiple & ((column == 0) | (np.abs(column) > 0.01))
            plain &= self._plain[atom, largest]
        return plain

    def meets(self, poly: Poly, strict: bool) -> Flags:
        """Where `poly > 0`, or `poly >= 0` up to rounding."""
        values = self.values(poly)
        sign = values.clear_sign
        return sign > 0 if strict else (sign > 0) | ((sign == 0) & ((values.sign >= 0) | (values.error > 0.1)))

    def _monomial(self, monomial: Monomial) -> Values:
        if monomial not in self._monomials:
            atom, exponent = monomial[-1]
            if len(monomial) > 1:
                a, b = self._monomial(monomial[:-1]), self._monomial(monomial[-1:])
                values = Values(a.log + b.log, a.sign * b.sign, a.error + b.error)
            else:
                log, sign, error = values = self._atom(atom)
                if exponent != 1:
                    power = float(exponent) if abs(exponent) < 1e300 else math.nan
                    if power < 0:
                        log = np.where(error > 0.1, np.nan, log)
                    if exponent.denominator > 1:
                        log = np.where((sign < 0) & (error < 0.1), np.nan, log)
                    values = Values(
                        log * power, sign if exponent % 2 == 1 else np.abs(sign), error * max(abs(power), 0.2)
                    )
            self._monomials[monomial] = values
        return self._monomials[monomial]

    def _atom(self, atom: Atom) -> Values:
        if atom not in self.atoms:
            log, sign, error = self._evaluate(atom)
            self.atoms[atom] = Values(log, sign, error + ROUNDING * np.abs(np.where(sign == 0, 0, log)))
        return self.atoms[atom]

    def _evaluate(self, atom: Atom) -> Values:
        if atom.kind in ("var", "pi"):
            column = self.columns.get(atom.term, np.full(self.count, np.pi if atom.kind == "pi" else np.nan))
            return _near(column, np.abs(column) * ROUNDING)
        if atom.kind == "series":
            return self._series(atom)
        first, last = self.values(atom.args[0]), self.values(atom.args[-1])
        if atom.kind in ("sum", "prime", "abs"):
            return first._replace(sign=np.abs(first.sign)) if atom.kind == "abs" else first
        if atom.kind == "log":
            return _near(np.where((first.sign > 0) & (first.error < 0.1), first.log, np.nan), first.error + ROUNDING)
        if atom.kind in ("min", "max"):
            gap = self.values(atom.args[0] - atom.args[1])
            takes_first = (gap.sign > 0) == (atom.kind == "max")
            log, sign, error = (np.where(takes_first, a, b) for a, b in zip(first, last, strict=True))
            return Values(
                log + 0 * (first.error + last.error), sign, np.where(gap.error < 0.1, error, first.error + last.error)
            )
        x, y = first.floats, last.floats
        slack = np.abs(x) * (first.error + ROUNDING)
        if atom.kind == "exp":
            return Values(np.where(slack < 0.01, x, np.where(x < -1e6, x, np.nan)), np.ones(self.count), slack)
        if atom.kind in ("sin", "cos"):
            wave = np.sin(x) if atom.kind == "sin" else np.cos(x)
            return _near(wave, slack + np.abs(wave) * ROUNDING)
        if atom.kind in ("floor", "ceil"):
            is_near = np.abs(x - np.round(x)) <= 4 * slack
            whole = np.where(is_near, np.round(x), (np.floor if atom.kind == "floor" else np.ceil)(x))
            # So near a jump, it could be on either side, unless the point is so plain that it is there by design.
            is_doubtful = is_near & (slack > 0) & ~self._is_plain(atom.poly, 1e4)
            return _near(whole, np.where(is_doubtful, 1 + slack, np.abs(whole) * ROUNDING))
        if atom.kind == "pow":
            y = np.where(np.abs(y - np.round(y)) < 1e-9, np.round(y), y)
            sign = np.where(
                y == 0, 1.0, np.power(np.where(first.error < 0.1, first.sign, np.where(y > 0, 1.0, np.nan)), y)
            )
            log = np.where(y == 0, 0.0, first.log * y) + 0 * sign
            return Values(log, sign, np.abs(y) * first.error + np.abs(np.where(sign == 0, 0, log)) * last.error)
        n, k = np.round(x), np.round(y)
        top = _log_gamma(n + 1)
        if atom.kind == "factorial":
            return Values(top, np.ones(self.count), (top + 1) * (first.error + ROUNDING) * 4)
        log = np.where(k > n, -np.inf, top - _log_gamma(k + 1) - _log_gamma(n - k + 1))
        return Values(log, np.where(k <= n, 1.0, 0.0), (top + 1) * (first.error + last.error + ROUNDING) * 8)

    def _series(self, atom: Atom) -> Values:
        low, high = (np.round(self.floats(end)) for end in atom.args)
        length = np.maximum(high - low + 1, 0)
        short = length <= LONGEST_SERIES
        owner = np.repeat(np.arange(self.count), np.where(short, length, 0).astype(int))
        indices = low[owner] + np.arange(len(owner)) - np.searchsorted(owner, owner)
        index, body = atom.summand
        summands = self.where(owner).with_column(index.term, indices).values(body)
        floats = summands.floats
        total, error = (np.bincount(owner, x, self.count) for x in (floats, np.abs(floats) * (summands.error + 1e-14)))
        return _near(np.where(short, total, np.nan), error + 1e-290 * length)
