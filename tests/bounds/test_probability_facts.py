"""The trusted facts of the library, as they are read from their file, on small cases. The same cases find slips."""

from fractions import Fraction
from itertools import product
from math import prod
from pathlib import Path

import numpy as np
import pytest

import bounds
from benchmarks.attacks.arrays import Arrays
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.sorts import INT
from proofs_checks.kernel.statements import required_theorem
from symbolic.terms import Term, at_index, index_of, instantiate, rewrite, variable
from symbolic.text import read, read_constant

TEXT = (Path(bounds.__file__).parent / "library/probability.bounds").read_text(encoding="utf-8")
HEAD = "".join(line for line in TEXT[: TEXT.index("\nfact ")].splitlines(keepends=True) if line.startswith("var "))
IDENTITY = Term("lambda", (index_of(INT), INT))
# Probabilities, and the values that a variable takes.
LAWS = [
    (["1/2", "1/2"], [0, 1]),
    (["1/2", "1/2"], [-3, 1]),
    (["99/100", "1/100"], [0, 1]),
    (["3/4", "1/4"], ["1/4", "1/2"]),
    (["1/8", "3/4", "1/8"], [-1, 0, 2]),
]


def fact(name, old="", new=""):
    block = TEXT[TEXT.index(f"fact {name} ") :].partition("\n\n")[0]
    assert old in block
    return read(HEAD + block.replace(old, new, 1) + "\n").claims[0]


def at_the_identity(formula):
    """One function that tells all outcomes apart stands for every function of an outcome."""

    def opened(term, _):
        return at_index(term.args[0], IDENTITY) if term.op == "for" and term.args[1].value == "function" else None

    return instantiate(rewrite(formula, opened), {variable("unused"): IDENTITY})


def holds(claim, point):
    """Exactly, at a listed law. None where the point does not meet the hypotheses."""
    witness = {it.name: read_constant(str(point[it.name])) for it in claim.variables}
    *given, denial = required_theorem(claim, "refuted", witness)[1].args
    # That the witness is defined at all integers is plain here, and is all that is left with a `for`.
    met = all(Evaluation(64, {}).truth(at_the_identity(formula)) for formula in given if formula.op != "for")
    return not Evaluation(64, {}).truth(denial) if met else None


def taking(values, outcome):
    """A term that is `values[k - 1]` at the outcome k."""
    return " + ".join(f"if({outcome} = {k}, {value}, 0)" for k, value in enumerate(values, 1))


def just_below(deviations):
    """A tail bound is tightest there, since the probability is a step function of t."""
    return sorted({deviation * Fraction(99, 100) for deviation in deviations})


def cases(sizes):
    for (chances, values), n in product(LAWS, sizes):
        if len(chances) ** n <= 16:
            point = {"D": f"[{', '.join(chances)}]", "n": n}
            yield point, [*map(Fraction, chances)], [*map(Fraction, values)]


def means():
    """The range, the bound and the variance are the best that are allowed."""
    for point, chances, values in cases((1, 2, 4)):
        centre = sum(p * x for p, x in zip(chances, values, strict=True))
        point |= {"z": f"function(w : int) = {taking(values, 'w')}", "lo": min(values), "hi": max(values)}
        point["b"] = max(abs(x - centre) for x in values)
        point["v"] = sum(p * (x - centre) ** 2 for p, x in zip(chances, values, strict=True))
        for t in just_below(abs(sum(drawn) / point["n"] - centre) for drawn in product(values, repeat=point["n"])):
            yield point | {"t": t}


def functions_of_samples():
    for (point, chances, values), name in product(cases((1, 2)), ("sum", "max")):
        n, combined = point["n"], {"sum": sum, "max": max}[name]
        samples = list(product(range(len(values)), repeat=n))
        results = {sample: combined(values[k] for k in sample) for sample in samples}
        centre = sum(prod(chances[k] for k in sample) * result for sample, result in results.items())
        draws = [taking(values, f"S[{i}]") for i in range(1, n + 1)]
        body = f"max({', '.join(draws)})" if name == "max" and n > 1 else " + ".join(draws)
        for t in just_below(abs(result - centre) for result in results.values())[-1:]:
            yield point | {"f": f"function(S : vector[{n}]) = {body}", "c": max(values) - min(values), "t": t}


POINTS = {"hoeffding": means, "bernstein": means, "mcdiarmid": functions_of_samples}


@pytest.mark.parametrize("name", POINTS)
def test_a_tail_bound_holds_on_small_laws(name):
    claim = fact(name)
    for point in POINTS[name]():
        assert holds(claim, point) is True, point


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("hoeffding", "-2*n", "-3*n"),
        ("hoeffding", "2*exp", "exp"),
        ("hoeffding", "*n*", "*n^2*"),
        ("hoeffding", "(hi - lo)^2", "(hi - lo)"),
        ("hoeffding", " - E(z(w), w ~ D)", ""),
        ("bernstein", "2*exp", "exp"),
        ("bernstein", "2*v", "v/2"),
        ("bernstein", "2*b*t/3", "b*t/6"),
        ("bernstein", "-n*", "-n^2*"),
        ("mcdiarmid", "-2*t", "-3*t"),
        ("mcdiarmid", "2*exp", "exp"),
        ("mcdiarmid", "n*c^2", "c^2"),
    ],
)
def test_the_same_laws_find_a_wrong_constant(name, old, new):
    claim = fact(name, old, new)
    assert any(holds(claim, point) is False for point in POINTS[name]())


@pytest.mark.parametrize(
    ("name", "constant"), [("hoeffding", "hi"), ("bernstein", "b"), ("bernstein", "v"), ("mcdiarmid", "c")]
)
def test_a_constant_that_is_too_small_breaks_a_hypothesis(name, constant):
    point = next(point for point in POINTS[name]() if point["n"] == 2)
    assert holds(fact(name), point | {constant: point[constant] * Fraction(99, 100)}) is None


def test_every_tail_bound_is_tested():
    facts = [block for block in TEXT.split("\n\n") if block.startswith("fact ")]
    assert {block.split()[1] for block in facts if "P(" in block} == set(POINTS)


def polar_outcomes(claim):
    """Each matrix is `sqrtm(A*transpose(A))` times the first rows of an orthogonal one. R takes B's to A's."""
    generator = np.random.default_rng(0)

    def orthogonal_factor(a):
        left, _, right = np.linalg.svd(a)
        padded, k = np.eye(len(right)), min(a.shape)
        padded[:k, :k] = left if len(left) == k else np.eye(k)
        return padded @ right

    for p, q, rank in product((1, 2, 3), (1, 2, 3, 4), (0, 1, 3)):
        a, b = generator.normal(size=(p, rank)) @ generator.normal(size=(rank, q)), generator.normal(size=(p, q))
        turn = orthogonal_factor(b).T @ orthogonal_factor(a)
        # For q = 1 these are all the orthogonal matrices.
        point = Arrays({"p": p, "q": q, "A": a, "B": b}, total=False, candidates=lambda _, turn=turn: [turn, -turn])
        if all(map(point.value, claim.hypotheses)):
            yield q, all(map(point.value, claim.conclusions))


def test_the_polar_form_holds_in_floats():
    assert [found for _, found in polar_outcomes(fact("polar"))] == [True] * 27


@pytest.mark.parametrize(("old", "new"), [("q >= p", "q >= 1"), ("= fro(", "= 2*fro("), ("sqrtm(B*", "(B*")])
def test_the_same_matrices_find_a_slip(old, new):
    assert (1, False) in polar_outcomes(fact("polar", old, new))
