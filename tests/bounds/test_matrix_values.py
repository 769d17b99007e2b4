"""Definitions and claims about matrices, evaluated to confirmed digits."""

from decimal import Decimal

import numpy as np
import pytest
import sympy

import bounds

TEXT = """
var d : int >= 1
var A : psd[d]
var x : vector[d]
let root = sqrtm(A)
let solution = inverse(A)*x
let gap = eig(A, 1) - eig(A, 2)
let ones = trace(identity(d))
claim diagonal
  show for i in 1..d: A[i, i] <= op(A)
  show A*x = x
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "m.bounds").write_text(TEXT)
    return bounds.load(tmp_path / "m.bounds")


@pytest.mark.parametrize("form", [list, np.array, sympy.Matrix, str])
def test_digits_of_a_gap(file, form):
    value = file["gap"].evaluate(A=form([[2, 1], [1, 1]]), digits=40)
    assert value == Decimal(str(sympy.sqrt(5).evalf(40)))


def test_matrices_are_rows_and_vectors_are_lists(file):
    assert file["root"].evaluate(A=[[2, 0], [0, 9]], digits=5) == [[Decimal("1.4142"), 0], [0, 3]]
    assert file["root"].evaluate(A=[[5, 4], [4, 5]]) == [[2, 1], [1, 2]]
    assert file["solution"].evaluate(A=np.diag([0.1, 4]), x=["pi", 1], digits=4) == [Decimal("31.42"), Decimal("0.25")]
    assert file["gap"].evaluate(A=[["1/3", 0], [0, "1/3"]]) == 0


def test_a_claim_gives_each_instance_of_a_link(file):
    first, second, equation = file["diagonal"].evaluate(A=[[1, 0], [0, 3]], x=[1, 1])
    assert (first.link, first.slack, second.slack) == ("A[1, 1] <= op(A)", 2, 0)
    assert (equation.left, equation.right, equation.slack) == ([1, 3], [1, 1], [0, -2])


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("solution", {"A": [[1, 0], [0, 1]], "x": [1, 2, 3]}, r"vector\[d\] with d = 2 for `x`"),
        ("solution", {"A": [[1, 1], [1, 1]], "x": [1, 2]}, "singular"),
        ("root", {"A": [[1, 2], [2, 1]]}, "not psd"),
        ("root", {"A": [[1, 2], [2]]}, "rows of one length"),
        ("root", {"A": np.zeros((2, 2, 2))}, "more than two dimensions"),
        ("root", {"A": 3}, "found a scalar"),
        ("gap", {"A": [[1]]}, "from 1 to 1"),
        ("ones", {"d": 1.5}, "whole number"),
        ("ones", {"d": [1, 2]}, "expected a scalar"),
        ("ones", {"d": 10**6}, "limited to 200"),
    ],
)
def test_bad_values_are_explained(file, name, values, message):
    with pytest.raises(bounds.InputError, match=message):
        file[name].evaluate(values)
