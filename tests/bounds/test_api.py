"""The Python interface."""

import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
import sympy

import bounds

a, b = sympy.symbols("a b", positive=True)
x = sympy.Symbol("x", real=True)


@pytest.fixture
def steps(tmp_path):
    (tmp_path / "f.bounds").write_text(
        "var lambda : real > 0\nvar n : int >= 1\nvar v : vector[n]\n"
        "let growth = (1 + lambda/n)^n\nlet length = norm(v)\n"
        'claim limit "Below the limit"\n  assume lambda <= 1\n  show 1 < growth\n  show lambda <= n\n'
    )
    return bounds.load(tmp_path / "f.bounds")


def test_ranges_come_from_the_symbols_and_from_assume():
    assert bounds.check(sympy.sqrt(a + b) <= sympy.sqrt(a) + sympy.sqrt(b)).verdict == "proved"
    assert bounds.check(x <= x**2, assume=[x >= 1])
    assert bounds.check(x <= x**2, assume=x >= 1)
    assert bounds.check("x <= x^2", assume="x >= 1")


def test_a_refutation_is_false_and_shows_the_claim_that_it_received():
    result = bounds.check(x <= x**2)
    assert not result
    assert 0 < Fraction(result.witness["x"]) < 1
    assert str(result).startswith("var x : real\nshow x <= x^2\nrefuted\n")


@pytest.mark.parametrize("given", [True, sympy.true, x + 1, None, "__import__('os')"])
def test_what_is_no_relation_is_refused(given):
    with pytest.raises(bounds.InputError, match="expected"):
        bounds.check(given)


def test_text_and_sympy_do_not_mix():
    with pytest.raises(bounds.InputError, match="all text or all SymPy"):
        bounds.check(x > 0, assume=["x > 1"])


def test_a_loaded_claim(steps):
    claim, rate, n = (
        steps["limit"],
        sympy.Symbol("lambda", positive=True),
        sympy.Symbol("n", integer=True, positive=True),
    )
    assert (claim.id, claim.title, claim.check().verdict) == ("limit", "Below the limit", "proved")
    assert (rate <= n) in claim.sympy.args
    assert claim.hypotheses[-1] == (rate <= 1)
    assert r"\lambda &\le n" in claim.latex()
    assert r"\lambda \le n" in claim._repr_latex_()
    first, second = claim.evaluate({"lambda": 1}, n=2)
    assert (first.link, first.left, first.right, first.slack) == ("1 < growth", 1, Decimal("2.25"), Decimal("1.25"))
    assert second.slack == 1


def test_digits_are_right_where_floating_point_is_stable_and_wrong(steps):
    assert str(steps["growth"].evaluate({"λ": 1}, n=10**300, digits=30)) == "2.71828182845904523536028747135"


@pytest.mark.parametrize(
    "tenth", [0.1, numpy.float64(0.1), "1/10", Fraction(1, 10), Decimal("0.1"), sympy.Rational(1, 10)]
)
def test_values_are_exact_in_any_type(steps, tenth):
    assert steps["growth"].evaluate({"lambda": tenth}, n=numpy.int64(2), digits=40) == Decimal("1.1025")


def test_a_value_may_be_a_sympy_constant(steps):
    assert steps["growth"].evaluate({"lambda": sympy.sqrt(2)}, n=1, digits=5) == Decimal("2.4142")


@pytest.mark.parametrize("value", [None, True, float("nan"), 1j, x, sympy.oo, [1]])
def test_what_is_no_value_is_refused(steps, value):
    with pytest.raises(bounds.InputError, match="expected"):
        steps["growth"].evaluate({"lambda": 1}, n=value)


def test_a_scalar_is_not_taken_for_a_vector(steps):
    with pytest.raises(bounds.InputError, match="expected a vector"):
        steps["length"].evaluate(n=1, v=1)


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, bounds; print([name for name in ('sympy', 'numpy', 'mpmath') if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_text_may_be_latex_and_may_ask_for_a_constant():
    result = bounds.check(r"x(1 - x) \le \delta", assume=["x in [0, 1]", "find least δ"])
    assert (result.verdict, result.best["δ"].holds) == ("proved", "1/4")


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        (["find least D"], "expected `D` in the formula"),
        (["find least C", "find greatest x"], "expected one `find`"),
        (["find least C", "C : int"], "`C` is declared on line 2"),
    ],
)
def test_a_constant_that_cannot_be_sought_is_refused(conditions, message):
    with pytest.raises(bounds.InputError, match=message):
        bounds.check("x <= C", assume=conditions)


def test_a_sought_constant_is_not_typeset_as_any_number(tmp_path):
    (tmp_path / "f.bounds").write_text("var x : real > 0\nclaim best\n  find least C\n  show sin(x) <= C*x\n")
    loaded = bounds.load(tmp_path / "f.bounds")
    assert "Find the least $C$ for which the following holds.\nLet $x > 0$.\n" in loaded["best"].latex()
    with pytest.raises(KeyError, match="did you mean `best`"):
        loaded["bets"]
