"""Probabilistic proofs go through, each planted fault stops one at its line, and finite laws refute."""

import shutil
from pathlib import Path

import pytest

from bounds.certificates import save, verify_all
from bounds.checking import check_claims
from bounds.library import PAPER, PAPER_FOLDER
from symbolic.errors import InputError
from symbolic.text import read_file

EXAMPLE = (Path(__file__).parents[2] / "examples/finite-class.bounds").read_text()
HEAD = """import "probability"
var n : int >= 1
var D, G : law
var z(w in D) : real in [0, 1]
var y(w in G) : real in [0, 1]
var t : real >= 0
let off(S) = abs(mean(z(w), w in S) - E(z(w), w ~ D))
let tail = 2*exp(-2*n*t^2)
claim c
"""


def checked(tmp_path, text, timeout=10):
    (tmp_path / "f.bounds").write_text(text)
    return check_claims(read_file(tmp_path / "f.bounds").claims[-1:], timeout)[0]


def open_lines(result):
    return [(line.kind, line.name) for line in result.lines if line.verdict != "proved"]


def test_the_finite_class_bound_is_short_and_its_certificate_stands_alone(tmp_path):
    result = checked(tmp_path, EXAMPLE)
    assert (result.verdict, result.rests_on, len(EXAMPLE.splitlines()) < 20) == ("proved", ("hoeffding",), True)
    save([result], tmp_path)
    assert [it.verdict for it in verify_all([tmp_path], 60)] == ["proved"]


@pytest.mark.parametrize(
    "lines",
    [
        "show P(off(S) > t, S ~ D^n) <= tail\n    spend hoeffding(lo = 0, hi = 1)",
        "show P(off(S) + abs(mean(y(w), w in U) - E(y(w), w ~ G)) <= 2*t, S ~ D^n, U ~ G^n) >= 1 - 2*tail\n"
        "    spend hoeffding(lo = 0, hi = 1)\n    spend hoeffding(z = y, lo = 0, hi = 1)",
        "assume P(z(w) > t, w ~ D) <= 1/4\n  have rare: P(z(w) > t, w ~ D) <= 1/4\n"
        "  show P(z(w) <= 2*t, w ~ D) >= 1/2\n    spend rare",
    ],
)
def test_other_forms(tmp_path, lines):
    result = checked(tmp_path, f"{HEAD}  {lines}\n")
    assert (result.verdict, open_lines(result)) == ("proved", [])


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("log(2*N/delta)", "log(2/delta)", ("have", "budget")),
        (
            "for j in 1..N",
            "for j in 1..N\n    spend hoeffding(z(w) = loss(j, w), lo = 0, hi = 1) for j in 1..N",
            ("have", "budget"),
        ),
        ("hi = 1)", "hi = 1/2)", ("spend", "hoeffding")),
        ("+ 2*t,", "+ t,", ("have", "event")),
    ],
)
def test_a_planted_fault_leaves_it_unproved_at_its_line(tmp_path, old, new, line):
    result = checked(tmp_path, EXAMPLE.replace(old, new), timeout=3)
    assert (result.verdict != "proved", open_lines(result)) == (True, [line])


def test_a_bound_cannot_be_spent_on_the_fitted_model(tmp_path):
    with pytest.raises(InputError, match=r":15:.*fixed before the sample is drawn, but `fit`"):
        checked(tmp_path, EXAMPLE.replace("loss(j, w)", "loss(fit, w)"))


@pytest.mark.parametrize(
    ("old", "new", "name", "lines"),
    [
        (" and centred(D, x, xi)", "", "small-error", [("have", "event"), ("use", "unbiased")]),
        ("d^2*log(1 + 8*n) + ", "", "net-cost", [("have", "large"), ("have", "paid")]),
    ],
)
def test_a_fault_in_the_proof_of_theorem_3_3_stops_it_at_its_line(tmp_path, old, new, name, lines):
    shutil.copytree(PAPER_FOLDER, tmp_path, dirs_exist_ok=True)
    file = tmp_path / "estimation.bounds"
    file.write_text(file.read_text().replace(old, new))
    [result] = check_claims([claim for claim in read_file(file).claims if claim.id == name], 8)
    assert (result.verdict != "proved", open_lines(result)) == (True, lines)


def test_the_repaired_theorems_are_proved_from_library_facts():
    net = {"cover", "hoeffding"}
    facts = {"3.3-repaired": net, "D.2-repaired": net, "E.2-repaired": net | {"polar"}, "B.7-modules": net}
    claims = {claim.id: claim for file in PAPER for claim in read_file(file).claims}
    results = check_claims([claims[f"theorem-{name}"] for name in facts], 20)
    assert [(it.verdict, set(it.rests_on), it.warning) for it in results] == [
        ("proved", it, None) for it in facts.values()
    ]


@pytest.mark.parametrize(
    "goal",
    [
        "E(z(w)^2, w ~ D) <= E(z(w), w ~ D)^2",
        "P(off(S) <= t, S ~ D^n) >= 1 - exp(-8*n*t^2)",
        "P(z(w) >= t, w ~ D)*t <= E(z(w), w ~ D)/2",
    ],
)
def test_the_search_finds_a_finite_law(tmp_path, goal):
    result = checked(tmp_path, f"{HEAD}  show {goal}\n")
    assert (result.verdict, isinstance(result.witness["D"], list)) == ("refuted", True)


def test_a_point_that_breaks_a_hypothesis_refutes_nothing(tmp_path):
    lines = "assume for s : real: s*E(z(w), w ~ D) <= s^2\n  show E(z(w), w ~ D) <= 1/4\n  try D = [1], z(w) = 1/2"
    assert checked(tmp_path, f"{HEAD}  {lines}\n", timeout=2).verdict != "refuted"
