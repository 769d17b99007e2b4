"""An edit changes what it says, and one that does not fit is refused."""

import pytest

from proofs_checks.repair import Edit, described, edited
from symbolic.text import claim_to_text, read, to_text

CLAIM = read("""
var n : int >= 1
var a : real > 0
let width = sqrt(a/(2*n))
var x : real in [0, width]
claim c
  assume a <= 3*n
  have step: x <= width
  show x^2 + sum(2*i, i, 1, n) <= 3*width^2 - a + 3*n^2
""").claims[0]


@pytest.mark.parametrize(
    ("edit", "old", "new", "where"),
    [
        (Edit("constant", (1, 1, 0), "5/2"), "3*width^2", "5*width^2/2", None),
        (Edit("constant", (1, 1, 0, 1, 0, 0, 0), "1/3"), "a/(2*n)", "a/(3*n)", "width"),
        (Edit("constant", (1, 0, 1, 0), "1"), "sum(2*i, i, 1, n)", "sum(i, i, 1, n)", None),
        (Edit("constant", (1, 1), "4", "3"), "3*width^2 - a + 3*n^2", "4*width^2 - a + 4*n^2", None),
        (Edit("exponent", (1, 1), "3", "2"), "3*width^2 - a + 3*n^2", "3*width^3 - a + 3*n^3", None),
        (Edit("exponent", (1, 0, 0), "1/2"), "x^2", "sqrt(x)", None),
        (Edit("sign", (1, 1, 1)), "3*width^2 - a + 3*n^2", "3*width^2 + a + 3*n^2", None),
        (Edit("sign", (0,), "<"), "a <= 3*n", "a < 3*n", None),
        (Edit("hypothesis", new="width <= 1"), None, "width <= 1", None),
    ],
)
def test_what_an_edit_changes(edit, old, new, where):
    before, after, name = described(CLAIM, edit)
    assert (before and to_text(before), to_text(after), name) == (old, new, where)
    repaired = edited(CLAIM, edit)
    assert new in claim_to_text(repaired)
    assert read(claim_to_text(repaired)).claims[0].conclusions == repaired.conclusions


def test_a_let_changes_in_ranges_and_proof_lines_too():
    repaired = edited(CLAIM, Edit("constant", (1, 1, 0, 1, 0, 0, 0), "1/3"))
    width = repaired.variables[-1].high
    assert to_text(width.args[0]) == "sqrt(a/(3*n))"
    assert repaired.steps[0].formula.args[1] is width


@pytest.mark.parametrize(
    "edit",
    [
        Edit("colour"),
        Edit("constant", (7,), "2"),
        Edit("constant", (1,), "2"),
        Edit("constant", (1, -1), "2"),
        Edit("constant", None, "2"),
        Edit("constant", (1, 1, 0), "y"),
        Edit("constant", (1, 1, 0), 2),
        Edit("constant", (1, 1), "2", "17"),
        Edit("exponent", (1, 0, 0), "[1, 2]"),
        Edit("sign"),
        Edit("sign", (1,), "<= <="),
        Edit("sign", (1,), "!="),
        Edit("hypothesis", new="y > 0"),
        Edit("hypothesis", new="a > 1\n  show 1 > 0"),
    ],
    ids=str,
)
def test_an_edit_that_does_not_fit(edit):
    with pytest.raises(ValueError, match=r"\w"):
        edited(CLAIM, edit)
