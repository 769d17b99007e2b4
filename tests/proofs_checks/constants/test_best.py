import re
from fractions import Fraction
from pathlib import Path

import pytest

from proofs_checks.constants import at_value, best_constant
from proofs_checks.constants.recognition import closed_forms, value_of
from proofs_checks.kernel import check
from symbolic.text import read_file, to_text

GALLERY = Path(__file__).with_name("gallery.bounds")
CLAIMS = read_file(GALLERY).claims
ANSWERS = re.findall(r"# best: (.*)", GALLERY.read_text())


@pytest.mark.parametrize(("claim", "answer"), zip(CLAIMS, ANSWERS, strict=True), ids=[claim.id for claim in CLAIMS])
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
    good, bad = value_of(found.holds.value), value_of(found.fails[0].value)
    assert (good > bad) == (claim.sought.direction == "least")
    assert abs(good - bad) <= (1 if claim.id == "large-enough" else 1e-3 * (abs(good) or 1))
    if answer.startswith("about"):
        assert Fraction(to_text(found.holds.value)) == pytest.approx(float(answer.split()[1]), rel=1e-3)
    else:
        assert to_text(found.holds.value) == answer


def test_an_arbitrary_number_is_seldom_taken_for_a_closed_form():
    assert sum(bool(closed_forms(0.37 * 1.0123456789**k + 0.001234567, 1, ())) for k in range(60)) <= 3
