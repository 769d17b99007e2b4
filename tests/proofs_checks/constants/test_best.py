import re
from fractions import Fraction
from pathlib import Path

import pytest

from proofs_checks.constants import at_value, best_constant, estimate
from proofs_checks.constants.recognition import closed_forms, value_of
from proofs_checks.kernel import Refusal, check
from symbolic.text import read, read_file, to_text

GALLERY = Path(__file__).with_name("gallery.bounds")
CLAIMS = read_file(GALLERY).claims
ANSWERS = re.findall(r"# best: (.*)", GALLERY.read_text())


@pytest.mark.parametrize(("claim", "answer"), [*zip(CLAIMS, ANSWERS, strict=True)], ids=[claim.id for claim in CLAIMS])
def test_gallery(claim, answer):
    found = best_constant(claim, 3 if answer == "none" else 10)
    assert found.fails
    for trial in found.fails:
        assert check(at_value(claim, trial.value), trial.decision.certificate) in ("refuted", "undefined")
    if answer == "none":
        sizes = [value_of(trial.value) for trial in found.fails]
        assert (found.holds, len(sizes) >= 3, sizes) == (None, True, sorted(sizes))
        return
    assert check(at_value(claim, found.holds.value), found.holds.decision.certificate) == "proved"
    good, bad = value_of(found.holds.value), value_of(found.fails[-1].value)
    assert (good > bad) == (claim.sought.direction == "least")
    assert abs(good - bad) <= (1 if claim.id == "large-enough" else 1e-3 * (abs(good) or 1))
    if answer.startswith("about"):
        assert Fraction(to_text(found.holds.value)) == pytest.approx(float(answer.split()[1]), rel=1e-3)
    else:
        assert to_text(found.holds.value) == answer


def test_the_values_that_fail_tend_to_a_best_value_of_zero():
    found = best_constant(next(claim for claim in CLAIMS if claim.id == "only-zero"), 10)
    assert [to_text(trial.value) for trial in found.fails] == ["1/10", "1/1000", "1/10^10", "1/10^30", "1/10^100"]
    assert not found.tried


def test_a_witness_gives_more_digits_than_bisection():
    [claim] = read("""
claim curvature
  var d : int >= 1
  var A : symmetric[d]
  find greatest C
  show E(inner(v, A*v)^2, v ~ uniform(-1/2, 1/2)^d) >= C*fro(A)^2
""").claims
    assert to_text(estimate(claim, 20)[0]) == "1/180"


def test_an_arbitrary_number_is_seldom_taken_for_a_closed_form():
    assert sum(bool(closed_forms(0.37 * 1.0123456789**k + 0.001234567, 1, ())) for k in range(60)) <= 3


def test_a_variable_cannot_stand_for_the_constant():
    [claim] = read("claim c\n  var x : real\n  find least C\n  show x <= C\n").claims
    [x] = (declared.term for declared in claim.variables if declared.name == "x")
    with pytest.raises(Refusal, match="constant"):
        at_value(claim, x)
