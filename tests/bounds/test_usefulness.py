import math

import pytest
import sympy

import bounds

TEXT = """
var n, d : int >= 1
var delta : real in (0, 1)
var sigma : real > 0
let width = sigma*sqrt((d^2*max(1, log(1 + 8*n)) + log(2/delta))/n)
let hoeffding = sqrt(log(2/delta)/(2*n))
let regret = 5 + ceil(12*d^2*n^(2/3))*log(3 + 8*n)^(1/3)
let cancelled = sqrt(n + 1) - sqrt(n)
let triangle = sum(t, t, 1, n)
claim beats
  show regret <= n
"""


@pytest.mark.parametrize(
    ("name", "variable", "rate"),
    [
        ("width", "n", "sqrt(log(n))/sqrt(n)"),
        ("width", "d", "d"),
        ("width", "delta", "sqrt(log(1/delta))"),
        ("regret", "n", "n**(2/3)*log(n)**(1/3)"),
        ("regret", "d", "d**2"),
        ("cancelled", "n", "1/sqrt(n)"),
        ("triangle", "n", "n**2"),
    ],
)
def test_rates(tmp_path, name, variable, rate):
    (tmp_path / "f.bounds").write_text(TEXT)
    assert sympy.sstr(bounds.load(tmp_path / "f.bounds")[name].rates()[variable]) == rate


def test_rates_are_printed_with_their_limits(command):
    run = command("eval", "f.bounds", "hoeffding", "--rates", text=TEXT)
    assert run.out.splitlines() == ["n -> infinity: 1/sqrt(n)", "delta -> 0: sqrt(log(1/delta))"]


def test_the_least_sample_size_for_a_target(command):
    run = command("eval", "f.bounds", "hoeffding", "delta=0.05", "--solve", "n", "--target", "0.01", text=TEXT)
    assert int(run.out) == math.ceil(math.log(40) / (2 * 0.01**2))
    assert "fails at 18444" in run.err


def test_a_real_variable_is_rounded_to_the_side_that_holds(command):
    arguments = ("n=100", "--solve", "delta", "--target", "10/n", "--digits", "5")
    assert command("eval", "f.bounds", "hoeffding", *arguments, text=TEXT).out == "0.27068\n"  # 2/e^2 = 0.270670...


def test_where_a_claim_starts_to_hold(command):
    n = int(command("eval", "f.bounds", "beats", "d=1", "--solve", "n", text=TEXT).out)
    holds = [5 + math.ceil(12 * k ** (2 / 3)) * math.log(3 + 8 * k) ** (1 / 3) <= k for k in (n - 1, n)]
    assert holds == [False, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--solve", "n", "--target", "-1"), "found no crossing"),
        (("--solve", "m", "--target", "1"), "to solve for"),
        (("--solve", "n"), "`--target`"),
        (("n=2", "--solve", "n", "--target", "1"), "since it is solved for"),
        (("--solve", "n", "--target", "1 +"), "<target>:1"),
        (("--solve", "n", "--target", "sigma"), "none for sigma"),
    ],
)
def test_refusals(command, arguments, message):
    run = command("eval", "f.bounds", "hoeffding", "delta=1/2", *arguments, text=TEXT)
    assert (run.code, message in run.err) == (2, True), run.err
