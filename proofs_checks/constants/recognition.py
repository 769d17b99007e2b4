"""The closed forms that a computed number may be."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import takewhile

from numeric.floats import Floats
from numeric.solving import inlined
from proofs_checks.refute.constants import complexity, convergents, rounded, written
from symbolic.terms import Term, apply, number, subterms
from symbolic.text import read_constant

_FACTORS = ("pi", "pi^2", "sqrt(pi)", "sqrt(2*pi)", "e", "e^2", "sqrt(e)", "log(2)", "log(3)", "e - 1", "e - 2")
_UNDER_ROOTS = ("pi", "e", "log(2)")
_SUMMANDS = ("log(2)", "sqrt(2)", "sqrt(3)", "sqrt(5)", "e", "1/e", "pi", "log(3)")
_MULTIPLES = [sign * Fraction(top, bottom) for top in range(1, 9) for bottom in (1, 2, 4) for sign in (1, -1)]
_EVIDENCE = 2.0  # In bits: how much nearer than chance a form must be.


def value_of(constant: Term) -> float:
    return float(Floats({})(inlined(constant)))


def beyond(value: float, way: int, room: float) -> Fraction:
    """The shortest decimal strictly on that side of the value, within a share `room` of it."""
    exact = Fraction(value)
    near = (rounded(exact, digits, shift) for digits in range(1, 18) for shift in (0, way))
    return next((it for it in near if 1e-11 < way * (it - exact) / abs(exact) <= room), exact) if value else exact


def decimal(value: Fraction) -> Term:
    """As `91.9`, where `written` has `919/10`."""
    return number(value) if value > 1 and value.denominator in (5, 10) else written(value)


def closed_forms(value: float, way: int, formulas: Sequence[Term], gap: float = 0) -> list[Term]:
    """The most telling first. The true value lies on the side `way` of this one, whose relative error is `gap`.

    A form is believed only if it is much nearer than one so simple would be by chance.
    """
    if not 1e-40 < abs(value) < 1e40:
        return []
    own = [
        it for it in subterms(*formulas) if not it.variables and not it.loose and it.op in ("num", "pow", "sqrt", "log")
    ]
    scored = []
    for bits, form in _forms(value, own):
        miss = way * (value_of(form) - value) / abs(value)
        # A limit is approached only to a few digits, and any other extreme is found to many.
        room = 9e-4 if gap or bits <= 3 else 1e-5 if bits <= 8 else 1e-8
        score = 1.5 * bits + math.log2(max(abs(miss), gap, 1e-11))
        if -1e-10 <= miss <= room and score < -_EVIDENCE:
            scored.append((score, form))
    spellings: dict[str, Term] = {}  # One for each number: the prover's time is not spent on it twice.
    for _, form in sorted(scored, key=lambda pair: pair[0]):
        spellings.setdefault(f"{value_of(form):.12e}", form)
    return list(spellings.values())


def _near(value: float) -> Iterator[Fraction]:
    fractions = takewhile(lambda it: complexity(it) < 36, convergents(Fraction(value)))
    decimals = (rounded(Fraction(value), digits) for digits in range(1, 5))
    return (it for it in (*fractions, *decimals) if it and abs(it - value) <= 4e-3 * abs(value))


def _times(c: Fraction, factor: Term, *, is_below: bool = False) -> Term:
    if c < 0:
        return apply("neg", _times(-c, factor, is_below=is_below))
    top, bottom = number(c.numerator), number(c.denominator)
    if is_below:
        return apply("div", top, factor if c.denominator == 1 else apply("mul", bottom, factor))
    above = factor if c.numerator == 1 else apply("mul", top, factor)
    return above if c.denominator == 1 else apply("div", above, bottom)


def _fraction(c: Fraction) -> Term:
    """As `3/2` and `1/180`, and as a decimal only where that is much shorter."""
    is_plain = c.denominator > 1 and abs(c.numerator) * c.denominator < 10**5 and c.denominator % 100
    return (
        _times(Fraction(1 if c > 0 else -1), apply("div", number(abs(c.numerator)), number(c.denominator)))
        if is_plain
        else written(c)
    )


def _sum(multiple: Fraction, summand: Term, rest: Fraction) -> Term:
    """As `2*log(2) - 1`, and over a denominator that is shared, as `(sqrt(5) + 1)/2`."""
    if (bottom := rest.denominator) == multiple.denominator > 1:
        return apply("div", _sum(multiple * bottom, summand, rest * bottom), number(bottom))
    return apply("add", *sorted((_times(multiple, summand), _fraction(rest)), key=lambda it: it.op == "neg"))


def _forms(value: float, own: Sequence[Term]) -> Iterator[tuple[float, Term]]:
    """Each with the bits that it takes to say."""
    yield from ((complexity(abs(c)), _fraction(c)) for c in _near(value))
    sign = Fraction(1 if value > 0 else -1)
    bases = sorted({int(it.value) for it in own if it.op == "num" and it.value % 1 == 0 and 1 < it.value < 10**6})
    for order in (2, 3, 4):
        for power in _near(abs(value) ** order):
            for bits, root in _roots(power, order, bases):
                yield bits + order, root if value > 0 else apply("neg", root)
    for factor in (*map(read_constant, _FACTORS), *(it for it in own[:40] if it.op != "num")):
        if 1e-30 < (size := value_of(factor)) < 1e30 and size % 1:
            yield from ((complexity(abs(c)) + 4.5, _times(c, factor)) for c in _near(value / size))
            yield from ((complexity(abs(c)) + 5, _times(c, factor, is_below=True)) for c in _near(value * size))
    for factor, size in ((it, value_of(it)) for it in map(read_constant, _UNDER_ROOTS)):
        for c in _near(value**2 / size):
            yield complexity(c) + 7, _times(sign, apply("sqrt", _times(c, factor)))
        for c in _near(value**2 * size):
            if c.numerator == 1:
                yield complexity(c) + 7, _times(sign, apply("sqrt", _times(1 / c, factor)), is_below=True)
            else:
                yield complexity(c) + 7, _times(sign, apply("sqrt", _times(c, factor, is_below=True)))
    if 1e-3 < abs(value) < 1e3:
        for summand, size in ((it, value_of(it)) for it in map(read_constant, _SUMMANDS)):
            for multiple in dict.fromkeys(_MULTIPLES):
                rest = Fraction(round(12 * (value - multiple * size)), 12)
                if rest and abs(multiple * size + rest - value) < 1e-4 * abs(value):
                    yield complexity(abs(multiple)) + complexity(abs(rest)) + 8, _sum(multiple, summand, rest)
        if 0 < value < 12:
            yield from ((complexity(c) + 5, apply("log", _fraction(c))) for c in _near(math.exp(value)) if c > 1)
        if value > 0 and abs(value - 1) > 0.01:  # Any number near 1 is near the exponential of a short decimal.
            yield from ((complexity(abs(c)) + 5.5, apply("exp", _fraction(c))) for c in _near(math.log(value)))


def _roots(power: Fraction, order: int, bases: Sequence[int]) -> Iterator[tuple[float, Term]]:
    """Ways to write that root of it. A base that the claim has costs little."""
    from gmpy2 import iroot

    def exact(c: Fraction) -> Fraction | None:
        (top, is_top), (bottom, is_bottom) = iroot(c.numerator, order), iroot(c.denominator, order)
        return Fraction(int(top), int(bottom)) if is_top and is_bottom else None

    def raised(base: Term, exponent: Fraction) -> Term:
        return apply("sqrt", base) if exponent == Fraction(1, 2) else apply("pow", base, _fraction(exponent))

    if exact(power):
        return
    yield complexity(power) + 0.5, raised(_fraction(power), Fraction(1, order))
    for base in dict.fromkeys((*bases, 2, 3, 5, 6, 7, 10)):
        cost = 1 if base in bases else math.log2(base)
        for top in (top for top in range(1, 4 * order) if math.gcd(top, order) == 1):
            c = exact(power / base**top)
            if c == 1 or (c and top < order):
                yield complexity(c) + cost + 0.1 * top, _times(c, raised(number(base), Fraction(top, order)))
            if c and top == 1 and order == 2:
                yield (
                    complexity(c * base) + cost + 0.2,
                    _times(c * base, raised(number(base), Fraction(1, 2)), is_below=True),
                )
