"""Decimal digits that are right: mpmath proposes them, and the kernel's enclosure confirms them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from numeric.errors import NoValue, TooLarge, Undefined
from numeric.evaluate import evaluate
from numeric.matrices import MatrixEvaluation
from proofs_checks.kernel import Interval, Refusal, enclose
from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.sorts import sort_of
from symbolic.terms import Term, apply, number, subterms

__all__ = ["MOST_DIGITS", "TooLarge", "Undefined", "confirmed_digits", "digits_of_defined"]

MOST_DIGITS = 10_000
_MOST_LOST_BITS = 1 << 14  # What cancellation may cost before we give up.
_BITS_BEFORE_ALGEBRA = 1 << 10
_PLAIN_ZEROS = 5


class _Evaluators:
    """One of each kind for each precision, so that the entries of a matrix share their work."""

    def __init__(self) -> None:
        self._proposers: dict[int, MatrixEvaluation] = {}
        self._kernels: dict[int, Evaluation] = {}

    def propose(self, term: Term, bits: int) -> Any:
        return self._proposers.setdefault(bits, MatrixEvaluation({}, bits)).value(term, ())

    def enclose(self, term: Term, bits: int) -> Any:
        return self._kernels.setdefault(bits, Evaluation(bits, {})).value(meaning(term))


def confirmed_digits(term: Term, digits: int) -> str:
    """The value of a closed term, rounded to nearest at so many significant digits. An exact value may be shorter.

    A vector or a matrix is written as in the language.
    """
    evaluators = _Evaluators()
    if not _has_matrices(term) or not (sizes := sort_of(meaning(term)).args):
        return _confirmed(term, digits, evaluators)
    rows, columns = ([*map(number, range(1, int(size.value) + 1))] for size in sizes)
    entries = [[_confirmed(apply("entry", term, i, j), digits, evaluators) for j in columns] for i in rows]
    return _listed(map(_listed, entries) if len(columns) > 1 else (entry for [entry] in entries))


def digits_of_defined(term: Term, digits: int) -> str:
    """The same for a term that is known to have a value. As a rule both ends of one enclosure round to the digits."""
    with suppress(Refusal):
        enclosure = Enclosure(4 * digits + 64, {})
        value = enclosure.value(meaning(term))
        if value == 0 or (isinstance(value, Interval) and value.low == value.high == 0):
            return "0"
        if isinstance(value, Fraction):
            mantissa, exponent = _rounded(value, digits)
            return _written(mantissa, exponent, exact=value == mantissa * Fraction(10) ** exponent)
        if isinstance(value, Interval) and value.low * value.high > 0 and abs(value.shift) < _BITS_BEFORE_ALGEBRA:
            low, high = (_rounded(end * Fraction(2) ** value.shift, digits) for end in value[:2])
            if low == high and value.low < value.high:
                return _written(*low, exact=False)
    return confirmed_digits(term, digits)


def _listed(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def _has_matrices(term: Term) -> bool:
    return any(part.op in ("matrix", "identity", "vector") for part in subterms(term))


def _confirmed(term: Term, digits: int, evaluators: _Evaluators) -> str:
    if not 1 <= digits <= MOST_DIGITS:
        raise TooLarge(term, f"the number of digits must be from 1 to {MOST_DIGITS:,}")
    needed = math.ceil(digits * math.log2(10))
    spare, has_matrices = 64, _has_matrices(term)
    while True:
        try:
            return _confirm(term, digits, needed + spare, evaluators)
        except (Refusal, Undefined) as failure:
            # No precision settles a tie, such as `ceil(log2(8))`.
            if spare == _BITS_BEFORE_ALGEBRA and not has_matrices:
                with suppress(Refusal):
                    term = _without_ties(term, needed + spare)
            elif spare >= (_BITS_BEFORE_ALGEBRA if has_matrices else _MOST_LOST_BITS):
                if isinstance(failure, NoValue):
                    raise
                raise TooLarge(term, f"no digit could be confirmed at {needed + spare:,} bits: {failure}") from None
        spare *= 4


def _without_ties(term: Term, bits: int) -> Term:
    """An equal term. Algebra turns `0*log(-1)` into 0, so it gets only what the kernel has seen to have a value."""
    from proofs_checks.search import simplified

    try:
        enclose(term, bits)
    except Refusal:
        if term.op == "sum":
            raise
        term = Term(term.op, tuple(_without_ties(arg, bits) for arg in term.args), term.value)
        evaluate(term, bits=bits)
        enclose(term, bits)
    return simplified(term)


def _confirm(term: Term, digits: int, bits: int, evaluators: _Evaluators) -> str:
    value = evaluators.propose(term, bits)
    if term.op == "entry" and evaluators.enclose(term, bits) == 0:  # Where mpmath's eigenvectors leave only noise.
        return "0"
    if value == 0:
        enclosed = evaluators.enclose(term, bits)
        if enclosed != 0 and not (isinstance(enclosed, Interval) and enclosed.low == enclosed.high == 0):
            raise Refusal("it cannot be told from 0")
        return "0"
    mantissa, exponent = _rounded(value, digits)
    # In units of the last digit, the true value must lie within a half of the digits. Below a power of ten the
    # last digit is ten times finer.
    scaled = apply("mul", term, apply("pow", number(10), number(-exponent)))
    gap = evaluators.enclose(apply("add", scaled, number(-mantissa)), bits + abs(exponent).bit_length() // 16 * 16)
    inward = Fraction(1, 20 if abs(mantissa) == 10 ** (digits - 1) else 2)
    least, most = (-inward, Fraction(1, 2)) if mantissa > 0 else (Fraction(-1, 2), inward)
    if isinstance(gap, Interval):
        gap = gap.in_units(-bits) if gap.magnitude <= 0 or gap.low == gap.high == 0 else Interval(-1, 1, 0)
    low, high = (gap, gap) if isinstance(gap, Fraction) else (end * Fraction(2) ** gap.shift for end in gap[:2])
    if low < least or high > most:
        raise Refusal("its enclosure is too wide")
    return _written(mantissa, exponent, exact=low == high == 0)


def _rounded(value: Any, digits: int) -> tuple[int, int]:
    """An integer of so many digits and a power of ten, whose product is nearest to the value."""
    if isinstance(value, Fraction):
        exponent = math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator)) - digits
        ten: Any = Fraction(10)
        nearest: Any = round
    else:
        context = value.context
        with context.extraprec(int(context.mag(value)).bit_length()):
            exponent = int(context.floor(context.log10(abs(value)))) - digits
        ten, nearest = context.mpf(10), context.nint
    while abs(mantissa := int(nearest(value / ten**exponent))) >= 10**digits:
        exponent += 1
    return mantissa, exponent


def _written(mantissa: int, exponent: int, *, exact: bool) -> str:
    sign, text = "-" * (mantissa < 0), f"{Decimal(abs(mantissa)):f}"  # `str` refuses long integers.
    whole_digits, shown = len(text) + exponent, text.rstrip("0") if exact else text
    if -_PLAIN_ZEROS < whole_digits <= 0:
        return f"{sign}0.{'0' * -whole_digits}{shown}"
    if 0 < whole_digits <= len(text) + exact * _PLAIN_ZEROS:
        return f"{sign}{text[:whole_digits]:0<{whole_digits}}.{shown[whole_digits:]}".rstrip(".")
    return f"{sign}{shown[0]}.{shown[1:]}".rstrip(".") + f"e{whole_digits - 1:+d}"
