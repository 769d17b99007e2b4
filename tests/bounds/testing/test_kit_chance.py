import itertools
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import bounds
from bounds.testing import LooseBoundWarning, assert_in_expectation, assert_with_probability, warn_if_loose
from bounds.testing.evidence import betting_p_value, binomial_p_value

pytestmark = pytest.mark.filterwarnings("error::bounds.testing.LooseBoundWarning")
RIDGE = bounds.load(Path(__file__).parents[3] / "examples/ridge.bounds")


@pytest.fixture
def claims(tmp_path):
    text = "var x, b : real\nlet cap = b\nclaim above\n  show x >= b\nclaim unbiased\n  show x = b\n"
    (tmp_path / "f.bounds").write_text(text)
    return bounds.load(tmp_path / "f.bounds")


@pytest.mark.parametrize(("runs", "delta", "level"), list(itertools.product((5, 200), (0.001, 0.3), (0.05, 1e-6))))
def test_the_exact_binomial_false_alarm_rate(runs, delta, level):
    p = Fraction(delta)
    alarms = [k for k in range(runs + 1) if binomial_p_value(k, runs, delta) <= level]
    assert sum(math.comb(runs, k) * p**k * (1 - p) ** (runs - k) for k in alarms) <= level


@pytest.mark.parametrize("p", [0.05, 0.3, 0.7])
def test_the_exact_betting_false_alarm_rate(p):
    paths = [np.array(path) for path in itertools.product((0, 1), repeat=10)]
    alarms = [path.sum() for path in paths if betting_p_value(path / p, 0.2) <= 0.2]
    assert 0 < sum(p**k * (1 - p) ** (10 - k) for k in alarms) <= 0.2


def test_the_betting_false_alarm_rate_under_heavy_tails():
    ratios = np.random.default_rng(0).lognormal(-2, 2, (400, 300))
    assert np.mean([betting_p_value(row, 0.1) <= 0.1 for row in ratios]) <= 0.1


def test_probability(claims):
    assert_with_probability(claims["cap"], lambda rng: rng.random(), b=0.9, delta=0.1)
    with pytest.raises(AssertionError, match=r"fails in \d+ of 200 runs") as failure:
        assert_with_probability(claims["cap"], lambda rng: rng.random(), b=0.7, delta=0.1)
    assert eval(str(failure.value).splitlines()[-1], {"numpy": np, "trial": lambda rng: rng.random()}) > 0.7


@pytest.mark.parametrize(("name", "true", "false"), [("cap", 0.5, 0.4), ("above", 0.5, 0.6), ("unbiased", 0.5, 0.6)])
def test_expectation(claims, name, true, false):
    def trial(rng):
        return rng.random() if name == "cap" else {"x": rng.random()}

    assert_in_expectation(claims[name], trial, b=true, within=(0, 1), runs=400)
    with pytest.raises(AssertionError, match="fails in expectation"):
        assert_in_expectation(claims[name], trial, b=false, within=(0, 1), runs=400)


def test_one_bad_run_refutes_nothing(claims):
    results = itertools.cycle([1e300] + [1] * 19)
    assert_with_probability(claims["cap"], lambda _: next(results), b=1, delta=1e-12, runs=20)
    assert_in_expectation(claims["cap"], lambda _: next(results), b=1, within=(0, math.inf), runs=20)


def test_what_the_tests_need(claims):
    with pytest.raises(bounds.InputError, match="`within`"):
        assert_in_expectation(claims["cap"], lambda _: 0, b=1, runs=5)
    with pytest.raises(AssertionError, match="outside its stated range"):
        assert_in_expectation(claims["cap"], lambda _: -1, b=1, within=(0, 2), runs=5)
    with pytest.raises(AssertionError, match="not finite"):
        assert_with_probability(claims["cap"], lambda _: math.nan, b=1, delta=0.5)
    for option in ({"delta": 1}, {"runs": 0}, {"false_alarm": 0}, {"seed": -1}, {"within": (1, 0)}):
        with pytest.raises(bounds.InputError, match=next(iter(option))):
            assert_with_probability(claims["cap"], lambda _: 0, b=1, **{"delta": 0.5} | option)


def test_loose_bounds(claims):
    with pytest.warns(LooseBoundWarning, match="at least 20 runs"):
        assert_with_probability(claims["cap"], lambda _: 0, b=1, delta=0.5, runs=19)
    with pytest.warns(LooseBoundWarning, match="no result"):
        assert_with_probability(RIDGE["width"], lambda _: 0, n=1, delta=0.01, within=(0, 1), runs=10)
    with pytest.warns(LooseBoundWarning, match="worst result"):
        assert_in_expectation(claims["cap"], lambda _: 0, b=1, within=(0, 1), runs=50)
    with pytest.warns(LooseBoundWarning) as caught:
        warn_if_loose(RIDGE["variance"], n=(1, 24), error=(0, 0.1))
    assert caught[0].filename == __file__
    warn_if_loose(RIDGE["variance"], n=(1, 26), error=(0, 0.1))
    assert_with_probability(claims["cap"], lambda _: 0, b=1e200, delta=0.1, runs=10)
