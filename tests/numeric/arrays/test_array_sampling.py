from pathlib import Path

import numpy as np
import pytest

from bounds.library import PAPER
from numeric.arrays.evaluate import Values, unsupported
from numeric.arrays.operations import sort_fault
from numeric.arrays.sampling import Sampler
from symbolic.text import read, read_file

FILES = (*PAPER, Path(__file__).parents[2] / "corpus/matrix.bounds")
CLAIMS = [claim for file in FILES for claim in read_file(file).claims if not claim.is_scalar and not claim.sought]
CLAIMS = [claim for claim in CLAIMS if not unsupported(*claim.hypotheses, *claim.conclusions)]
HEADER = """var d : int >= 2
var A, B : symmetric[d]
var S, T : psd[d]
var M : matrix[d, d]
var U : orthogonal[d]
var P : stochastic[d, d]
var p, q : distribution[d]
var x, y : vector[d]
var c : real > 0
"""


def sample_arrays(claim, count, seed=0):
    return Sampler([it.term for it in claim.variables], claim.hypotheses, claim.conclusions).sample(count, seed)


def claim_with(hypothesis):
    return read(f"{HEADER}claim t\n  assume {hypothesis}\n  show 0 <= d\n", "test").claims[0]


def named(hypothesis, count=40):
    return [{x.value.name: item for x, item in p.items()} for p in sample_arrays(claim_with(hypothesis), count)]


def assert_sampled(claim, count):
    points = sample_arrays(claim, count)
    assert len(points) == count
    for point in points:
        assert all(Values(point).meets(formula, 1e-11) for formula in claim.hypotheses)
        assert not any(sort_fault(x.value.sort, item, 1e-11) for x, item in point.items())


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_every_bundled_claim(claim):
    assert_sampled(claim, 10)


@pytest.mark.parametrize(
    "hypothesis",
    [
        "y = M*x and norm(y) <= 1 and norm(x) >= 1",
        "A*x = c*x and norm(x) = 1",
        "inner(x, y) = 0 and norm(x) = 1 and norm(y) = 2",
        "A*B = B*A and fro(A - B) >= 1",
        "trace(S) = 1 and eig(S, d) >= 1/(4*d)",
        "det(M) = 1",
        "norm(x) <= 1 and inner(x, S*x) >= eig(S, 1)",
        "transpose(P)*p = p",
        "kl(p, q) <= 1/1000 and p != q",
        "op(A - B) <= (eig(A, 1) - eig(A, 2))/4 and A*x = eig(A, 1)*x and norm(x) = 1",
        "norm(x) = 3 or fro(U - identity(d)) <= 1/2",
        "d >= 20 and c^3 + c = d and l1(x) <= c",
    ],
)
def test_other_hypotheses(hypothesis):
    assert_sampled(claim_with(hypothesis), 8)


def test_points_vary_and_are_often_tight():
    points = named("fro(A) <= c", 100)
    ratios = np.array([np.linalg.norm(p["A"]) / p["c"] for p in points])
    assert 0.1 < np.mean(ratios > 1 - 1e-9) < 0.6
    assert {p["d"] for p in points} == {2, 3, 4, 5, 6}
    assert np.ptp(np.log10([p["c"] for p in points])) > 3
    assert any(0 < np.linalg.matrix_rank(p["A"]) < p["d"] for p in points)


def test_equations_are_not_met_by_zero_alone():
    assert sum(p["S"].any() and p["T"].any() for p in named("trace(S*T) = 0")) > 20
    assert sum(0.5 < np.trace(p["A"]) < p["d"] - 0.5 for p in named("A*A = A")) > 20


def test_seeded_and_empty():
    assert str(named("norm(x) = 1", 3)) == str(named("norm(x) = 1", 3))
    assert named("norm(x) < 1 and linf(x) > 2") == []
