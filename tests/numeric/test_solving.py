import random
from fractions import Fraction

import numpy as np
import pytest

from numeric.errors import NoValue
from numeric.evaluate import evaluate
from numeric.floats import evaluate_many
from numeric.solving import inlined, slope, solutions
from symbolic.terms import variable
from symbolic.text import read

X, Y = variable("x"), variable("y")


@pytest.mark.parametrize(
    ("equation", "roots"),
    [
        ("2*exp(-x*y) = 1/5", [np.log(10) / 3]),
        ("x*y + x = 8", [2]),
        ("x^2 - x = 2*y", [-2, 3]),
        ("x/(1 + x) = 1/y", [0.5]),
        ("abs(x - 1) = y", [-2, 4]),
        ("x - sqrt(x) = 2*y", [4, 9]),
        ("log(x)^2 + 2 = y*log(x)", [np.e, np.e**2]),
        ("2^x = y + 5", [3]),
        ("x*exp(x) = y", []),
    ],
)
def test_solutions(equation, roots):
    sides = read(f"claim c\n  var x, y : real\n  show {equation}\n", "c").claims[0].conclusions[0].args
    found = [float(evaluate_many(root, {Y: np.array(3.0)})) for root in solutions(*map(inlined, sides), X)]
    assert sorted(found) == pytest.approx(roots)


def test_slopes_match_difference_quotients(random_term):
    choose, step, compared = random.Random(0), Fraction(1, 10**30), 0
    for _ in range(400):
        term, point = random_term(choose, [X, Y], 2), {X: Fraction(7, 5), Y: Fraction(3, 7)}
        derivative = slope(term, X)
        try:
            rise = evaluate(term, {**point, X: point[X] + step}, 400) - evaluate(term, point, 400)
            if derivative is not None and X in term.variables:
                assert float(evaluate(derivative, point)) == pytest.approx(float(rise * 10**30), abs=1e-20), term
                compared += 1
        except NoValue:
            continue
    assert compared > 50
