"""The refuter's first look, among round numbers."""

import math

import pytest

from proofs_checks.kernel import check
from proofs_checks.refute import Refuter
from proofs_checks.search import certify
from symbolic.text import read, to_text


def glanced(text):
    refuter = Refuter(read("\n  ".join(["claim example", *text.split("; ")])).claims[0], certify)
    refuter.glance(300, math.inf)
    return refuter


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        ("var x : real; show x^2 >= x", {"x": "1/2"}),
        ("var T : int >= 1; show log(T) >= 1", {"T": "2"}),
        ("var x, y : real; assume 3*y = x + 10^4; show y < 5", {"x": "1", "y": "10001/3"}),
        ("var x : real >= 30; show tanh(x) >= 1", {"x": "100"}),  # In floats it is a tie.
    ],
)
def test_it_finds_the_roundest_counterexample(text, witness):
    refuter = glanced(text)
    assert {name: to_text(value) for name, value in refuter.found.witness.items()} == witness
    assert check(refuter.claim, refuter.found.certificate) == "refuted"


@pytest.mark.parametrize(
    ("text", "admissible"),
    [
        ("var x : real > 10^11; show (x + 1/10^9) - x > 0", True),  # It fails in floats.
        ("var x : real; assume (x + 10^20) - 10^20 < x; show x < 0", False),  # It is met in floats.
        ("var n : int >= 1; assume sum(i, i, 1, n) < 0; show n < 0", False),
        ("var x : real > 0; show exp(exp(exp(x))) > 10^400*0", True),
    ],
)
def test_rounding_and_overflow_do_not_mislead_it(text, admissible):
    refuter = glanced(text)
    assert (refuter.found, refuter.admissible) == (None, admissible)
