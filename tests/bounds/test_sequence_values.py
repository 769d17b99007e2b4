"""Sequences and expectations in `bounds eval`, in `evaluate`, and as witnesses."""

import json
from decimal import Decimal, localcontext

import numpy as np
import pytest

import bounds

TEXT = """
var T, d : int >= 1
var a(t in 1..T) : real > 0
var w(t in 1..T, s in 1..t) : real
var Good(t in 0..T) : bool
var p(t in 1..T) : distribution[d]
var A : symmetric[d]
var b : real
let total = sum(sqrt(a(t)), t, 1, T)
let early = a(0)
let triangle = sum(sum(s*w(t, s), s, 1, t), t, 1, T)
let curvature = E(inner(v, A*v)^2, v ~ uniform(-1/sqrt(d), 1/sqrt(d))^d)
let covariance = E(outer(v, v), v ~ uniform(0, b)^d)
let growth = E(exp(x), x ~ uniform(0, 1))
claim steps
  show for t in 2..T: l1(p(t) - p(t - 1)) <= 1
claim guarded
  show for t in 1..T with Good(t): a(t) <= 1
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "f.bounds").write_text(TEXT, encoding="utf-8")
    return bounds.load(tmp_path / "f.bounds")


@pytest.mark.parametrize("a", [[1, 2], np.array([1.0, 2.0]), {1: 1, "2": "2"}, "[1, 2]", "table(1 = 1, 2 = 2)"])
def test_a_sequence_gives_its_length(file, a):
    with localcontext(prec=50):
        assert file["total"].evaluate(a=a, digits=50) == 1 + Decimal(2).sqrt()


def test_two_arguments(file):
    assert file["triangle"].evaluate(w=[[1], [10, 100]]) == 211


def test_a_row_for_each_index(file):
    rows = file["steps"].evaluate(p=[[1, 0], [0.5, 0.5], ["1/4", "3/4"]])
    assert [(row.link, row.left) for row in rows] == [
        ("l1(p(2) - p(2 - 1)) <= 1", 1),
        ("l1(p(3) - p(3 - 1)) <= 1", 0.5),
    ]
    assert [row.left for row in file["guarded"].evaluate(a=[5, 7], Good=[True, False, True])] == [7]


def test_expectations_are_exact(file):
    # The fourth moment of a coordinate is 1/(5*d^2), and its variance is 1/(3*d).
    assert file["curvature"].evaluate(A=[[1, 0], [0, 0]], digits=50) == Decimal("0.05")
    assert file["curvature"].evaluate(A=[[0, 3], [3, 0]], digits=50) == 1
    assert file["covariance"].evaluate(d=2, b=6) == [[12, 9], [9, 12]]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("total", {"a": [1, 2], "T": 3}, r"for 1\.\.3, but found a list of 2"),
        ("total", {"a": {1: 1}, "T": 2}, r"`a\(2\)` has no value"),
        ("total", {"a": {1: 1, 3: 1}}, "consecutive"),
        ("total", {"a": {"x": 1}}, "integers"),
        ("total", {"a": 1}, "a list or a table"),
        ("total", {"a": []}, "a list or a table"),
        ("total", {"a": [[1, 2]]}, "a scalar"),
        ("total", {"a": [1], "T": "table(1 = 1)"}, "found a table"),
        ("early", {"a": [1]}, "outside"),
        ("covariance", {"d": 2, "b": -1}, "first end"),
        ("growth", {}, "polynomial"),
    ],
)
def test_bad_values(file, name, values, message):
    with pytest.raises(bounds.InputError, match=message):
        file[name].evaluate(**values)


def test_eval_warns_of_a_value_of_the_wrong_sort(command):
    run = command("eval", "f.bounds", "steps", "p=[[1,0],[1,1]]", text=TEXT)
    assert (run.code, run.err) == (0, "warning: this point does not meet `p : distribution`\n")


def test_a_witness_is_a_table_that_can_be_verified_and_evaluated(command, file):
    run = command("check", "f.bounds", "--json", "--save", "saved")
    steps = json.loads(run.out)["claims"][0]
    assert list(steps["witness"]["p"]) == ["1", "2"]
    assert file["steps"].evaluate(steps["witness"])[0].slack < 0
    assert command("verify", "saved").out.count("refuted") >= 2
    assert "p = table(1 = [" in command("check", "f.bounds").out
