"""The oracle against the language's definition: the attacks are only as good as it is."""

from fractions import Fraction

import pytest

from benchmarks.attacks.claims import Case
from benchmarks.attacks.oracle import status


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("show x^x = 1", "0", "holds"),
        ("show 0^x = 0", "-1", "undefined"),
        ("show x^(1/3) < 0", "-8", "undefined"),
        ("show x^(3/2) = 27/8", "9/4", "holds"),
        ("show sqrt(x^2) = x", "-1", "refuted"),
        ("show x = 0 or 1/x > 0", "0", "undefined"),
        ("assume log(x) < 1; show x > 0", "0", "outside"),
        ("show n > 5", "1/2", "outside"),
        ("show sum(1/0, i, 1, n) = 0", "0", "holds"),
        ("show sum(i, i, 1, x) >= 0", "1/2", "undefined"),
        ("show sum(sum(i - j, j, 1, i), i, 1, n) = 4", "3", "holds"),
        ("show factorial(n) > 0", "-1", "undefined"),
        ("show exp(x) < 2.718281828", "1", "refuted"),
        ("show exp(log(x)) > x", "2", None),
    ],
)
def test_the_status_of_a_claim_at_a_point(text, value, expected):
    claim = Case(text).claim
    assert status(claim, {claim.variables[0].term: Fraction(value)}) == expected
