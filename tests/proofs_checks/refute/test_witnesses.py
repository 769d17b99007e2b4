"""A witness is one that a person would have chosen."""

import math
from fractions import Fraction

import pytest

from proofs_checks.kernel import enclose
from proofs_checks.refute import Refuter
from proofs_checks.refute.constants import nearest_simple, written
from proofs_checks.search import certify
from symbolic.text import read, to_text


def claim_of(text):
    return read("claim c\n  " + text.replace("; ", "\n  ") + "\n", "c").claims[0]


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        ("var p : real in [0, 1]; show p^2 >= p", "p=1/2"),
        ("var T : int >= 1; show log(T) >= 1", "T=2"),
        ("var T : int >= 1; show log(T) > 0", "T=1"),
        ("var T : int >= 1; show T <= 7", "T=10"),
        ("var n : int >= 1; show log(n) <= 90", "n=10^40"),
        ("var q : real in (0, 1); show log(1/(1 - q)) <= 20", "q=1 - 1/10^9"),
        ("var a, b : real > 0; show (a + b)^2 <= a^2 + b^2", "a=1 b=1"),
        ("var x : real > 0; show log(x) < x/e", "x=e"),
        ("var x : real > 0; assume x^2 = 2; show x <= 1", "x=sqrt(2)"),
    ],
)
def test_the_witness_is_simple(text, witness):
    found = Refuter(claim_of(text), certify).run(10**6, math.inf)
    assert " ".join(f"{name}={to_text(value)}" for name, value in found.witness.items()) == witness


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(-1, 2), "-1/2"),
        (Fraction(37, 100), "0.37"),
        (Fraction(1, 100), "1/100"),
        (Fraction(2 * 10**15), "2*10^15"),
        (Fraction(3, 10**7), "3/10^7"),
        (Fraction(10**12 + 1), "10^12 + 1"),
        (Fraction(10**5000), "10^5000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_constants_are_written_exactly(value, text):
    assert to_text(written(value)) == text
    assert enclose(written(value), 64) == value


def test_a_float_gives_back_its_fraction():
    assert nearest_simple(22 / 7, 1e-14) == Fraction(22, 7)
    assert nearest_simple(1e40, 1e-14) == 10**40


def test_a_point_without_a_certificate_is_no_counterexample():
    refuter = Refuter(claim_of("var x : real; show x^2 >= x"), lambda *_: None)
    assert refuter.run(10**5, math.inf) is None
    assert to_text(refuter.uncertified["x"]) == "1/2"


def test_a_search_resumes_after_its_deadline():
    refuter = Refuter(claim_of("var n : int >= 1; show log(n) <= 90"), certify)
    assert refuter.run(10**6, deadline=0) is None
    assert refuter.run(10**6, math.inf).verdict == "refuted"
