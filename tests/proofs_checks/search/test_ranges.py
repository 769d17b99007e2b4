"""Bisection plans its boxes in floats, so what it foresees must hold whatever the kernel will find."""

import random
from fractions import Fraction

import pytest

from proofs_checks.kernel import Refusal
from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.meaning import meaning
from proofs_checks.search.ranges import BITS, Ranges
from symbolic.text import read

TERMS = (
    "x^3*y - x*y^5 + 1/3",
    "exp(x*y) - 1 - x*y",
    "log(1 + x^2)/(y - 1/2)",
    "sin(7*x) + cos(pi*y)*x",
    "sqrt(x^2 + y^2) - (2 + x^2)^(1/3) + (1 + y^2)^x",
    "exp(-500*x^2)*10^200 + abs(x - y) - x^(-3)",
)


@pytest.mark.parametrize("text", TERMS)
def test_it_holds_the_kernels_interval_and_is_little_wider(text):
    [claim] = read(f"claim c\n  var x, y : real\n  show {text} >= 0\n").claims
    term, generator, enclosed = meaning(claim.conclusions[0].args[0]), random.Random(0), 0
    for _ in range(150):
        box = {}
        for declared in claim.variables:
            low = Fraction(generator.randint(-30, 30), generator.choice((7, 10, 10**6)))
            box[declared.term] = low, low + Fraction(generator.randint(1, 9), generator.choice((3, 100, 10**9)))
        try:
            low, high, shift = Enclosure(BITS, box).value(term)
        except Refusal:
            assert Ranges(box)(term) is None
            continue
        low, high = (end * Fraction(2) ** shift for end in (low, high))
        least, most = Ranges(box)(term)
        assert least <= low <= high <= most
        assert least > 0 or low <= abs(high) / 2**50
        assert most - least <= (high - low) * Fraction(101, 100) + max(-low, high) / 100
        enclosed += 1
    assert enclosed > 50
