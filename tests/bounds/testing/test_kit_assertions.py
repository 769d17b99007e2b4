from pathlib import Path

import numpy as np
import pytest

import bounds
from bounds.testing import assert_holds, measure

ROOT = Path(__file__).parents[3]
MATRIX = bounds.load(ROOT / "tests/corpus/matrix.bounds")
RIDGE = bounds.load(ROOT / "examples/ridge.bounds")
HOLDER = {"w": [1, 0], "x": [1, 1], "B": 1, "C": 1}


def test_a_failure_shows_both_sides_and_replays():
    with pytest.raises(AssertionError, match=r"left +4\n +right +3\.2188") as first:
        assert_holds(MATRIX["log-det-increment"], {"lambda": 1}, A=np.zeros((1, 1), int), x=[2], tolerance=1e-3)
    lines = str(first.value).split("To replay:\n")[1].splitlines()
    with pytest.raises(AssertionError) as second:
        exec("\n".join(line.strip() for line in lines), {})
    assert str(first.value) == str(second.value)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_the_tolerance_is_relative(unit):
    values = {"X": [[1]], "y": [2 * unit], "penalty": 1}
    assert_holds(RIDGE["optimal"], values, w=[unit * (1 + 1e-8)])
    with pytest.raises(AssertionError, match="fails"):
        assert_holds(RIDGE["optimal"], values, w=[unit * (1 + 1e-6)])
    assert_holds(RIDGE["optimal"], values, w=[unit * (1 + 1e-6)], scale=100 * unit)


@pytest.mark.parametrize(
    ("claim", "values", "message"),
    [
        ("holder", HOLDER | {"B": 0.5}, r"a hypothesis\n +l1\(w\) <= B"),
        ("holder", HOLDER | {"C": 0}, "the range of `C`"),
        ("holder", HOLDER | {"x": [1, np.nan]}, "`x` is not finite"),
        ("holder", HOLDER | {"B": np.inf}, "`B` is not finite"),
        ("trace-extremes", {"A": [[1, 0], [0, -1]]}, "`A` is not of the sort `psd`"),
        ("rayleigh", {"A": [[1, 1], [0, 1]], "x": [1, 1]}, "`symmetric`"),
        ("pinsker", {"p": [1, 1], "q": [1, 0], "c": 1}, "`p` is not of the sort `distribution`"),
        ("pinsker", {"p": [0, 1], "q": [1, 0], "c": 1}, r"`kl\(p, q\)` has no value"),
    ],
)
def test_values_outside_the_claim(claim, values, message):
    with pytest.raises(AssertionError, match=message):
        assert_holds(MATRIX[claim], values)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [1, 2, 3]}, "d = 2 entries in `x`"),
        ({"x": []}, "a vector for `x`"),
        ({"x": [[1], [1, 2]]}, "`x`"),
        ({"B": None}, "`B`"),
        ({"B": 1j}, "`B`"),
        ({"B": [1]}, "a number for `B`"),
        ({"tolerance": np.nan}, "`tolerance`"),
        ({"scale": -1}, "`scale`"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(bounds.InputError, match=message):
        assert_holds(MATRIX["holder"], **HOLDER | change)


def test_a_misspelt_name():
    with pytest.raises(bounds.InputError, match="did you mean `error`"):
        assert_holds(RIDGE["variance"], n=1, eror=0)


def test_measure(tmp_path):
    (tmp_path / "f.bounds").write_text("var d : int >= 1\nvar x : vector[d]\nlet G = outer(x, x)\nlet y = G*x/d\n")
    lets = bounds.load(tmp_path / "f.bounds")
    assert measure(lets["G"], x=[1, 2]).tolist() == [[1, 2], [2, 4]]
    assert measure(lets["y"], x=[1, 2]).tolist() == [2.5, 5]
    assert measure(MATRIX["norm-chain"], x=[3, 4])[:2] == ((4, 5), (5, 7))
    with pytest.raises(bounds.InputError, match="division by zero"):
        measure(RIDGE["width"], n=0, delta=0.1)


def test_a_definition_in_place_of_a_claim_gets_advice():
    with pytest.raises(bounds.InputError, match="write a claim such as `show error <= width`"):
        assert_holds(RIDGE["width"], n=1, delta=0.5)
