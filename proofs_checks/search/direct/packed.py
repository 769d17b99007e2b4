"""The kernel's polynomials, with each monomial packed into an integer: a byte for the power of each atom.

So a product of monomials is a sum of integers, and a set of atoms is a mask with the lowest bit of each one's byte.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from gmpy2 import mpq

from proofs_checks.kernel.core import ONE, ZERO
from proofs_checks.kernel.sorts import is_natural
from symbolic.terms import Term, apply, number

Packed = dict[int, Any]  # A rational that is not 0 for each monomial.

MOST_ATOMS, MOST_TERMS, MOST_DEGREE = 24, 60, 15
_LOWEST = int.from_bytes(b"\x01" * MOST_ATOMS)
_HIGHEST = _LOWEST << 7
_TOO_HIGH = _LOWEST * (255 - MOST_DEGREE)
UNIT: Packed = {0: mpq(1)}


class OutOfReach(Exception):
    """It would take too long this way."""


def divides(monomial: int, multiple: int) -> bool:
    return ((multiple | _HIGHEST) - monomial) & _HIGHEST == _HIGHEST


def least_multiple(first: int, second: int) -> int:
    is_first = (((first | _HIGHEST) - second & _HIGHEST) >> 7) * 255
    return first & is_first | second & ~is_first


def degree(monomial: int) -> int:
    return monomial % 255


def odd_atoms(monomial: int) -> int:
    return monomial & _LOWEST


def all_atoms(monomial: int) -> int:
    return (monomial + 127 * _LOWEST & _HIGHEST) >> 7


def powers(monomial: int) -> Iterator[tuple[int, int]]:
    """Each atom, with its power."""
    return ((1 << 8 * place, power) for place, power in enumerate(monomial.to_bytes(MOST_ATOMS, "little")) if power)


def plus(left: Packed, right: Packed) -> Packed:
    total = dict(left)
    for monomial, c in right.items():
        if c := c + total.pop(monomial, 0):
            total[monomial] = c
    return total


def times(left: Packed, right: Packed) -> Packed:
    total: Packed = {}
    for first, a in left.items():
        for second, b in right.items():
            total[first + second] = total.get(first + second, 0) + a * b
    if len(total) > MOST_TERMS or any(monomial & _TOO_HIGH for monomial in total):
        raise OutOfReach
    return {monomial: c for monomial, c in total.items() if c}


def shifted(poly: Packed, monomial: int, factor: Any) -> Packed:
    return {own + monomial: c * factor for own, c in poly.items()}


def numeral(value: Any) -> Term:
    return number(Fraction(int(value.numerator), int(value.denominator)))


class Atoms:
    """Reads terms as polynomials, and writes them back. Each atom comes after those in its arguments."""

    def __init__(self) -> None:
        self.terms: dict[int, Term] = {}
        self._expanded: dict[Term, Packed] = {}

    def expanded(self, term: Term) -> Packed:
        if (poly := self._expanded.get(term)) is None:
            poly = self._expanded[term] = self._expand(term)
        return poly

    def _expand(self, term: Term) -> Packed:
        if term.op == "num":
            return {0: mpq(*term.value.as_integer_ratio())} if term.value else {}
        if term.op == "sum":
            raise OutOfReach
        poly, *others = [self.expanded(arg) for arg in term.args] or [UNIT]
        if term.op == "pow" and is_natural(term.args[1]):
            if term.args[1].value > MOST_DEGREE and poly.keys() == {0}:
                return _power_of_number(poly[0], int(term.args[1].value))
            poly, others = UNIT, [poly] * min(int(term.args[1].value), MOST_DEGREE + 1)
        elif term.op not in ("add", "mul"):
            if len(self.terms) == MOST_ATOMS:
                raise OutOfReach
            atom = 1 << 8 * len(self.terms)
            self.terms[atom] = term
            return {atom: UNIT[0]}
        for other in others:
            poly = plus(poly, other) if term.op == "add" else times(poly, other)
        return poly

    def term(self, poly: Packed) -> Term:
        summands = []
        for monomial, c in poly.items():
            factors = [self.terms[atom] for atom, power in powers(monomial) for _ in range(power)]
            factors += [numeral(c)] * (c != 1)
            summands.append(apply("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE)
        return apply("add", *summands) if len(summands) > 1 else summands[0] if summands else ZERO


def _power_of_number(base: Any, exponent: int) -> Packed:
    if exponent * (base.numerator.bit_length() + base.denominator.bit_length()) > 4000:
        raise OutOfReach
    return {0: base**exponent}
