"""The strategy finds counterexamples, shrinks them, and raises no false alarm."""

import re
import runpy
from pathlib import Path

import pytest
from hypothesis import Phase, find, given, settings, strategies

import bounds
from bounds.testing import assert_holds, points

ROOT = Path(__file__).parents[3]
FILE = ROOT / "tests/corpus/matrix.bounds"
CLAIMS = bounds.load(FILE)
LABELS = dict(re.findall(r"^claim (\S+).*?# expect: (\w+)", FILE.read_text(), re.MULTILINE | re.DOTALL))
QUICK = settings(max_examples=15, derandomize=True, deadline=None)


def counterexample(claim, shrink):
    failures = []

    @settings(QUICK, max_examples=1000, phases=[Phase.generate, Phase.target] + [Phase.shrink] * shrink)
    @given(points(claim))
    def search(point):
        failures.append(point)
        assert_holds(claim, point)

    with pytest.raises(AssertionError, match=" fails\n"):
        search()
    return failures[-1]


@pytest.mark.parametrize("name", [name for name, label in LABELS.items() if label == "false"])
def test_false_claims_are_found(name):
    smallest = {"trace-extremes": 3, "log-det-increment": 1, "root-lipschitz": 1, "variation-divergence": 2}
    point = counterexample(CLAIMS[name], shrink=name in smallest)
    if name in smallest:
        assert point.get("d", point.get("m")) == smallest[name]


@pytest.mark.parametrize("name", [name for name, label in LABELS.items() if label == "true"])
def test_true_claims_pass(name):
    QUICK(given(points(CLAIMS[name]))(lambda point: assert_holds(CLAIMS[name], point)))()


def test_points_stay_within_floating_point(tmp_path):
    (tmp_path / "f.bounds").write_text("var x : real\nclaim c\n  show log(exp(x)) <= abs(x)\n")
    claim = bounds.load(tmp_path / "f.bounds")["c"]
    settings(QUICK, max_examples=100)(given(points(claim))(lambda point: assert_holds(claim, point)))()
    with pytest.raises(AssertionError, match="overflows"):
        assert_holds(claim, x=1000)


def test_entries_shrink():
    point = find(points(CLAIMS["norm-chain"]), lambda point: point["x"].any(), settings=QUICK)
    assert (point["d"], point["x"].tolist()) == (1, [1])


@QUICK
@given(points(CLAIMS["holder"], w=[3, -4], C=(2, 5), B=strategies.integers(6, 20)))
def test_fixing_and_narrowing(point):
    assert (point["d"], point["w"].tolist()) == (2, [3, -4])
    assert 2 <= point["C"] <= 5
    assert point["B"] in range(7, 21)
    assert_holds(CLAIMS["holder"], point)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"b": 1}, "mean `B`"),
        ({"B": (2, 1)}, "`B`"),
        ({"B": -1}, "range of `B`"),
        ({"B": (-2, -1)}, "no point"),
    ],
)
def test_bad_input(values, message):
    with pytest.raises(bounds.InputError, match=message):
        points(CLAIMS["holder"], values)


@pytest.mark.filterwarnings("error::bounds.testing.LooseBoundWarning")
def test_the_example():
    example = runpy.run_path(str(ROOT / "examples/test_ridge.py"))
    tests = [test for name, test in example.items() if name.startswith("test_")]
    assert len(tests) == 3
    for test in tests:
        test()
