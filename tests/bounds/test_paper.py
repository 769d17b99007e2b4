"""The bundled paper: its bounds against the printed formulas."""

import pytest
from sympy import Max, Rational, ceiling, log, sqrt

from bounds import paper

POINT = {
    **{"n": 1000, "n_p": 5000, "n_g": 70, "d": 3, "T": 7, "M_gap": 5, "B": 2, "B_hat": 3},
    **{"delta": Rational(1, 20), "alpha": Rational(1, 9), "sigma0": Rational(1, 3), "shift": Rational(1, 7)},
    **{"x_max": Rational(3, 2), "phi_max": Rational(5, 4), "xi_max": Rational(1, 2)},
}


def value(expression):
    return expression.subs({paper.symbols[name]: number for name, number in POINT.items()}).doit().evalf(40)


def printed_formulas():
    n, n_g, d, T, M, B_hat, delta, x, phi, xi = (
        Rational(POINT[name])
        for name in ("n", "n_g", "d", "T", "M_gap", "B_hat", "delta", "x_max", "phi_max", "xi_max")
    )
    K, ell, unit_ell, third = 4 * phi * x**4, 2 * x**2 * phi, 2 * phi, Rational(1, 3)
    power = (2 * d**2 + 2) / (2 * d**2 - 1)
    return {
        "K": K,
        "alpha": d ** Rational(-2, 5) / 15,
        "alpha_repaired": 4 / (45 * d**2),
        "epsilon": sqrt(18 * ell**2 * (ell**2 + xi**2) / n * (d**2 * Max(1, log(1 + 8 * n)) + log(2 / delta))),
        "m": ceiling((60 * M * unit_ell**2 * d ** Rational(7, 5) * T * sqrt(log(3 + 8 * T)) / phi) ** (2 * third)),
        "C0": phi**power
        / (4 * (15 * M * unit_ell**2 * d ** Rational(7, 5)) ** power * 8 ** (3 * d**2 / (2 * d**2 - 1))),
        "C1": 16 ** (4 * third) * d ** Rational(14, 15) * (M**2 * unit_ell**4 * phi) ** third,
        "epsilon_g": B_hat
        * sqrt(18 * K**2 * (K**2 * B_hat**2 + xi**2) / n_g * (d**2 * log(1 + 8 * n_g) + log(4 / delta))),
    }


@pytest.mark.parametrize("name", printed_formulas())
def test_a_bound_is_the_papers_formula(name):
    assert abs(value(getattr(paper, name)) / printed_formulas()[name].evalf(40) - 1) < 1e-35


@pytest.mark.parametrize("name", paper.definitions)
def test_confirmed_digits_agree_with_sympy(name):
    expression = getattr(paper, name)
    assert name in paper.__all__
    assert expression.free_symbols <= set(paper.symbols.values())
    assert abs(Rational(str(paper.definitions[name].evaluate(POINT, digits=30))) / value(expression) - 1) < 1e-29


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="omega"):
        _ = paper.omega
