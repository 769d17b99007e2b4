"""The four evaluators: known values, the language's definedness, and agreement with each other."""

import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb

from numeric.balls import Balls, Blurred, as_fraction, precision
from numeric.errors import NoValue
from numeric.evaluate import TooLarge, Undefined, evaluate
from numeric.floats import evaluate_many
from numeric.wide import Wides, log_size
from symbolic.terms import variable
from symbolic.text import read_constant

X, Y = variable("x"), variable("y")

EXACT = {
    "0^0": 1,
    "(-2)^3": -8,
    "8^(2/3)": 4,
    "sqrt(9/4)": Fraction(3, 2),
    "log2(1/8)": -3,
    "ceil(-7/2) + floor(pi)": 0,
    "binomial(3, 5) + binomial(5, 2)": 10,
    "factorial(5)": 120,
    "sum(log(-1), k, 3, 2)": 0,
    "sum(sum(i*j, j, 1, i), i, 1, 3)": 25,
    "min(3, 1/2, 2) + max(-1, -2)": Fraction(-1, 2),
}
UNDEFINED = ["1/0", "0*log(0)", "sqrt(-1)^0", "1^(1/0)", "0^(-1)", "(-8)^(1/3)", "factorial(1/2)", "binomial(-1, 2)"]
UNDEFINED += ["sum(k, k, 1, 5/2)", "sum(1/k, k, -1, 1)", "min(1, log(-1))"]


def wide(term, points=None):
    with np.errstate(all="ignore"):
        return Wides(points or {})(term)


@pytest.mark.parametrize(("text", "value"), EXACT.items())
def test_known_values(text, value):
    term = read_constant(text)
    assert evaluate(term) == value
    assert evaluate_many(term, {}) == pytest.approx(float(value))
    result = wide(term)
    assert np.ldexp(result.value, int(max(result.scale, -99))) == pytest.approx(float(value))
    with precision(64):
        assert as_fraction(Balls({})(term)) == value


@pytest.mark.parametrize("text", UNDEFINED)
def test_no_value(text):
    term = read_constant(text)
    with pytest.raises(Undefined):
        evaluate(term)
    with pytest.raises(Undefined), precision(64):
        Balls({})(term)
    assert np.isnan(evaluate_many(term, {}))
    assert np.isnan(wide(term).value)


def test_the_error_names_the_part_at_fault():
    with pytest.raises(Undefined, match="logarithm") as caught:
        evaluate(read_constant("1 + 2*log(1 - 2)"))
    assert caught.value.term is read_constant("log(1 - 2)")


@pytest.mark.parametrize(
    "text", ["9^9^9^9", "sin(2^10^9)", "sum(k, k, 1, 10^9)", "factorial(10^10^6)", "exp(exp(10^9))"]
)
def test_towers_are_refused_at_once(text):
    with pytest.raises(TooLarge):
        evaluate(read_constant(text))
    with pytest.raises((TooLarge, Blurred)), precision(64):
        Balls({})(read_constant(text))


def test_global_precision_is_left_alone():
    before = mpmath.mp.prec
    assert abs(evaluate(read_constant("sqrt(2)^2 - 2"), bits=1000)) < mpmath.mpf(2) ** -990
    assert mpmath.mp.prec == before


@pytest.mark.parametrize(
    ("text", "logarithm"), [("exp(-10^6)", -1e6), ("factorial(10^5)", 1051299.2218991), ("10^400/10^399", np.log(10))]
)
def test_wide_numbers_do_not_overflow(text, logarithm):
    assert log_size(wide(read_constant(text))) == pytest.approx(logarithm)


def test_balls_trust_a_tie_only_when_told_to():
    term = read_constant("ceil(log(8)/log(2))")
    with precision(128):
        with pytest.raises(Blurred):
            Balls({})(term)
        assert Balls({}, trust_ties=True)(term) == 3


@pytest.mark.parametrize("seed", range(4))
def test_the_evaluators_agree_within_their_errors(seed, random_term):
    choose, compared = random.Random(seed), 0
    for _ in range(150):
        term = random_term(choose, [X, Y], 3)
        sizes = [choose.choice((1, -1, 1)) * 10 ** choose.uniform(-k, k) for k in (1, 1, 1, 1, 2, 2, 12, 12)]
        points = {X: np.array(sizes[::2]), Y: np.array(sizes[1::2])}
        wides = [np.broadcast_to(field, 4) for field in wide(term, points)]
        for place in range(4):
            point = {name: Fraction(values[place]) for name, values in points.items()}
            value, error, scale = (float(field[place]) for field in wides)
            with precision(400):
                try:
                    true = arb(Balls(point)(term))
                except (NoValue, Blurred):
                    continue
                if np.isnan(value + error) or abs(scale) > 1e6:
                    continue
                assert not abs(true / arb(2) ** int(scale) - value) > 4 * error + 1e-16, (term, point)
                precise = evaluate(term, point, 400)
                precise = (
                    arb(precise.numerator) / precise.denominator if isinstance(precise, Fraction) else arb(precise)
                )
                assert not abs(precise - true) > abs(true) * 1e-30 + 1e-60, (term, point)
                compared += 1
    assert compared > 300
