import mpmath
import pytest

from proofs_checks import digits
from proofs_checks.digits import TooLarge, Undefined, confirmed_digits, digits_of_defined
from symbolic.text import read_constant


@pytest.mark.parametrize(
    ("text", "count", "shown"),
    [
        ("(1 + 1/10^300)^(10^300)", 20, "2.7182818284590452354"),
        ("log(1 + 10^(-20))", 6, "1.00000e-20"),
        ("(exp(10^(-100)) - 1 - 10^(-100))*10^200", 5, "0.50000"),
        ("1/3", 6, "0.333333"),
        ("-1/8", 6, "-0.125"),
        ("10^6", 6, "1000000"),
        ("10^30", 6, "1e+30"),
        ("0.99999999", 6, "1.00000"),
        ("0.9999994", 6, "0.999999"),
        ("1 - 1", 6, "0"),
        ("exp(-1000)", 6, "5.07596e-435"),
        ("9^9^9", 6, "4.28125e+369693099"),
        ("ceil(exp(10^(-200)))", 6, "2"),
        ("ceil(log(8)/log(2))", 6, "3"),
        ("sqrt(2)*sqrt(8) - 4", 6, "0"),
        ("1 + sqrt(sqrt(2)*sqrt(8) - 4)", 6, "1"),
    ],
)
def test_digits(text, count, shown):
    assert confirmed_digits(read_constant(text), count) == digits_of_defined(read_constant(text), count) == shown


def test_more_digits_than_python_prints():
    with mpmath.workdps(5020):
        assert confirmed_digits(read_constant("pi"), 5000)[:4990] == mpmath.nstr(mpmath.pi, 5010)[:4990]


def test_a_wrong_value_from_mpmath_is_never_shown(monkeypatch):
    monkeypatch.setattr(digits.MatrixEvaluation, "value", lambda *_: mpmath.mpf("1.41423"))
    with pytest.raises(TooLarge, match="confirmed"):
        confirmed_digits(read_constant("sqrt(2)"), 6)


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [("0*log(1 - 2)", Undefined, "logarithm"), ("1/(2 - 2)", Undefined, "zero"), ("9^9^9^9", TooLarge, "beyond")],
)
def test_no_digits(text, error, words):
    with pytest.raises(error, match=words):
        confirmed_digits(read_constant(text), 6)


@pytest.mark.parametrize("text", ["1/(sqrt(2)*sqrt(8) - 4)", "0/(sqrt(2)*sqrt(8) - 4)", "tan(pi/2)"])
def test_a_pole_that_rounding_hides_gets_no_digits(text):
    with pytest.raises((Undefined, TooLarge)):
        confirmed_digits(read_constant(text), 6)
