import math

import numpy as np
import pytest

from numeric.arrays.evaluate import Values, margin, value
from numeric.errors import Undefined
from symbolic.terms import Term, apply, number
from symbolic.text import read

HEADER = "var d : int >= 1\nvar A, N : matrix[d, d]\nvar x, p, q : vector[d]\nvar t : real\n"
POINT = {"d": 2, "A": [[5, 4], [4, 5]], "N": [[0, 2], [0, 0]], "x": [3, -4], "p": [1, 0], "q": [0.5, 0.5], "t": 1e-9}


def formula_at(text):
    claim = read(f"{HEADER}claim c\n  show {text}\n", "test").claims[0]
    return claim.conclusions[0], {declared.term: POINT[declared.name] for declared in claim.variables}


def value_of(text):
    formula, point = formula_at(f"{text} = {text}")
    return value(formula.args[0], point)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A*x - 2*x", [[-7], [0]]),
        ("transpose(N)/2 + identity(d)", [[1, 0], [1, 1]]),
        ("sqrtm(A)", [[2, 1], [1, 2]]),
        ("9*inverse(A)", [[5, -4], [-4, 5]]),
        ("A^-1*A^2 + N^0", [[6, 4], [4, 6]]),
        ("outer(x, p)", [[3, 0], [-4, 0]]),
        ("sum(i*N^i, i, 0, 3)", [[0, 2], [0, 0]]),
        ("sum(N, i, 1, 0)", [[0, 0], [0, 0]]),
        ("sum(sum(eig(A, i)*j, j, 1, i), i, 1, d)", 12),
        ("inner(A, N) + trace(A) + det(A)", 27),
        ("100*norm(x) + 10*l1(x) + linf(x)", 574),
        ("fro(A)^2 + op(N) + sv(N, 2)", 84),
        ("kl(p, q)", math.log(2)),
        ("binomial(5, 2) + max(floor(pi), 0^0) + (-2)^3", 5),
        ("sqrt(0.3 - 0.1 - 0.2)", 0),
    ],
)
def test_values(text, expected):
    found = value_of(text)
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize(
    "text",
    "inverse(N);N^-1;eig(N, 1);eig(A, 3);sv(A, 0);sqrtm(-A);kl(q, p);kl(x, q);x/0;log(0);sqrt(-t);(-2)^0.5".split(";"),  # noqa: SIM905
)
def test_undefined(text):
    with pytest.raises(Undefined):
        value_of(text)


def test_entries_and_literals():
    literal = Term("matrix", tuple(map(number, range(6))), (2, 3))
    assert value(apply("entry", literal, number(2), number(1)), {}) == 3
    assert value(Term("vector", (Term("index", (), 0), number(3)), "i"), {}).tolist() == [[1], [2], [3]]
    with pytest.raises(Undefined):
        value(apply("entry", literal, number(3), number(1)), {})


def test_margins_have_no_units_and_see_through_cancellation():
    assert margin(*formula_at("norm(t*x) <= 15*t")) == pytest.approx(0.5)
    assert margin(*formula_at("1 <= 3 <= 2 or 1 >= 4")) == pytest.approx(-0.2)
    assert abs(margin(*formula_at("fro(sqrtm(A)^2 - A) <= 0"))) < 1e-14
    assert margin(*formula_at("(1 + t)^(1/t) <= 2")) < -1e-5
    assert margin(*formula_at("log(1 + t) <= t/2")) < -1e-5


def test_moving_forgets_what_changed():
    formula, point = formula_at("eig(A, 1) <= norm(x)")
    at = Values(point)
    assert not at.meets(formula)
    assert at.moved({formula.args[0].args[0]: np.eye(2)}).meets(formula)
