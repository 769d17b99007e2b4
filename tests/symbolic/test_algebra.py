from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from numeric.errors import NoValue
from numeric.evaluate import evaluate
from symbolic.algebra import claim_from_sympy, to_sympy
from symbolic.claims import links
from symbolic.errors import InputError, LimitError
from symbolic.text import claim_to_text, read, read_constant, read_file, to_text

X, Y = sympy.symbols("x y")
P = sympy.Symbol("p", positive=True)
N, K = sympy.symbols("n k", integer=True)


def exported(declarations, formula):
    claim = read(f"{declarations}\nclaim c\n  show {formula}\n", "c").claims[0]
    return to_sympy(claim.conclusions[0], claim.variables)


def test_symbols_know_their_ranges():
    text = "var n : int >= 1\nvar a : real in [0, 1]\nvar b : real > a\nvar c : real < 0\nvar d : real >= -1"
    symbols = {symbol.name: symbol for symbol in exported(text, "n + a + b + c + d > 0").free_symbols}
    assert symbols["n"] == sympy.Symbol("n", integer=True, positive=True)
    assert symbols["a"] == sympy.Symbol("a", nonnegative=True)
    assert symbols["b"].is_positive and symbols["c"].is_negative
    assert symbols["d"] == sympy.Symbol("d", real=True)


def test_names_are_not_parsed():
    assert {str(x) for x in exported("var E, I, lambda : real", "E*I*I >= lambda").free_symbols} == {"E", "I", "lambda"}


def test_sympy_decides_nothing():
    assert isinstance(exported("", "log(1 + 1/10^13) <= 1/(2*10^13)"), sympy.Le)
    assert len(exported("", "1 < 2 < 1 or 0 = 0").atoms(sympy.Rel)) == 3
    assert isinstance(to_sympy(read_constant("ceil(exp(1/10^200))")), sympy.ceiling)
    assert isinstance(to_sympy(read_constant("max(log(1 + 1/10^20), 1/10^21)")), sympy.Max)


def test_a_backward_sum_is_empty():
    assert to_sympy(read_constant("sum(k, k, 3, 1)")).doit() == 0


@pytest.mark.parametrize(
    "text", ["9^9^9^9", "(2*x)^10^10", "exp(x + 10^12*log(2))", "factorial(10^9)", "sin(exp(exp(30)))"]
)
def test_huge_constants_are_refused(text):
    with pytest.raises(LimitError):
        exported("var x : real", f"{text} > x")


def test_an_undefined_constant_is_refused():
    with pytest.raises(InputError, match="undefined"):
        to_sympy(read_constant("1 + sqrt(-1)"))


def test_matrices():
    declarations = "var A : matrix[2, 2]\nvar v : vector[2]"
    side = exported(declarations, "inner(v, transpose(A)*v) + fro(A*identity(2))^2 + l1(v) > det(A)").lhs
    values = {"A": sympy.ImmutableMatrix([[1, 2], [3, 4]]), "v": sympy.ImmutableMatrix([1, -2])}
    assert side.subs({symbol: values[symbol.name] for symbol in side.free_symbols}).doit() == 7 + 30 + 3
    with pytest.raises(InputError, match="`op`"):
        exported(declarations, "op(A) >= 0")


def test_a_round_trip_keeps_the_value_of_each_side():
    compared = 0
    for claim in read_file(Path(__file__).parents[1] / "corpus" / "theory.bounds").claims:
        link = links(claim.conclusions[0])[0]
        back = claim_from_sympy(to_sympy(link, claim.variables)).conclusions[0]
        point = {
            declared.term: Fraction(place + 2, 1 if declared.sort == "int" else 17)
            for place, declared in enumerate(claim.variables)
        }
        for side, returned in zip(link.args, back.args, strict=True):
            try:
                value = float(evaluate(side, point))
            except NoValue:
                continue
            assert float(evaluate(returned, point)) == pytest.approx(value), claim.id
            compared += 1
    assert compared > 100


def test_ranges_come_from_assumptions():
    odd, nonzero = sympy.Symbol("m", odd=True, negative=True), sympy.Symbol("z", nonzero=True)
    claim = claim_from_sympy(sympy.sqrt(P) / nonzero <= odd - X / 2, [X > 0.25, P > 0])
    assert claim_to_text(claim).splitlines() == [
        *("var m : int < 0", "var p : real > 0", "var x : real", "var z : real", "claim claim"),
        *("  assume m = 2*floor(m/2) + 1", "  assume z != 0", "  assume x > 0.25", "  show sqrt(p)/z <= m - x/2"),
    ]


def test_logic():
    claim = claim_from_sympy(sympy.Implies(sympy.And(X > 1, Y > 1), sympy.Ne(X * Y, 1)))
    assert to_text(claim.conclusions[0]) == "(x <= 1 or y <= 1) or x*y != 1"


def test_a_sympy_sum_keeps_its_meaning_when_it_runs_backwards():
    total = sympy.Sum(K**2, (K, 1, N))
    claim = claim_from_sympy(total >= 0)
    for n in (-4, 0, 3):
        assert evaluate(claim.conclusions[0].args[0], {claim.variables[0].term: n}) == total.subs(N, n).doit()


@pytest.mark.parametrize(
    ("relation", "words"),
    [
        (True, "already decided"),
        (P > 0, "already decided"),
        ("x > 0", "type str"),
        (X + 1, "type Add"),
        (X <= 0.1, "float"),
        (sympy.Lt(X, sympy.oo, evaluate=False), "Infinity"),
        (sympy.gamma(X) > 0, "gamma"),
        (sympy.Function("f")(X) > 0, "found f"),
        (sympy.Eq(X, sympy.I), "ImaginaryUnit"),
        (sympy.Symbol("q", prime=True) > X, "prime"),
        (sympy.Symbol("x", positive=True) > X, "two different"),
        (sympy.Symbol("a\n  show 1") > 0, "name"),
    ],
)
def test_what_cannot_be_translated_is_refused(relation, words):
    with pytest.raises(InputError, match=words):
        claim_from_sympy(relation)
