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
    assert str(exported(declarations, "op(A) >= eig(A, 1) + linf(v)")) == "op(A) >= eig(A, 1) + linf(v)"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[[1, 2], [3, 4]][2, 1] + [5, 6][1]", 8),
        ("sum(i*[1, i], i, 1, 3)[2]", 14),
        ("trace(sum([[1, 1], [0, 2]]^2*i, i, 1, 2))", 15),
        ("inner(vector(i^2, i, 3), [1, 1, 2])", 23),
        ("E(w^2, w ~ uniform(0, 3))", 3),
        ("E([w, E(w*v, v ~ uniform(0, 1))], w ~ uniform(0, 4))[2]", 1),
        ("kl([1, 0], [1/2, 1/2])/log(2) + l1([1, -2]) + det(inverse([[2, 0], [0, 1/4]]))", 6),
    ],
)
def test_entries_sums_and_expectations_have_their_values(text, value):
    assert to_sympy(read_constant(text)).doit().doit() == value


@pytest.mark.parametrize("index", ["0", "3", "1/2"])
def test_an_index_never_wraps_round(index):
    with pytest.raises(InputError, match="from 1 to 2"):
        to_sympy(read_constant(f"[5, 6][{index}]"))


def test_functions_and_quantifiers():
    formula = exported("var a(t : int) : real\nvar n : int", "for t in 1..n: not a(t) > a(t - 1)")
    assert str(formula) == "Q.forall(Lambda(t, Implies((1 <= t) & (t <= n), ~(a(t) > a(t - 1)))))"
    assert str(exported("var p(t : int) : vector[2]", "p(3)[2] > 0")) == "p(3, 2) > 0"


def test_every_form_is_exported_with_just_its_own_variables_free():
    for file in ("symbolic/text/proofs.bounds", "corpus/matrix.bounds"):
        for claim in read_file(Path(__file__).parents[1] / file).claims:
            for formula in (*claim.hypotheses, *claim.conclusions):
                names = {symbol.name for symbol in to_sympy(formula, claim.variables).free_symbols}
                assert names <= {declared.name for declared in claim.variables}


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
