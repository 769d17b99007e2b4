from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from numeric.evaluate import evaluate
from numeric.sampling import sample
from numeric.solving import minus
from symbolic.claims import links
from symbolic.terms import subterms
from symbolic.text import read, read_file


def points_of(*lines, count=200, seed=0):
    names = " + ".join(name for line in lines if line.startswith("var") for name in line[4:].split(" :")[0].split(", "))
    claim = read("\n  ".join(("claim c", *lines, f"show {names} = 0\n")), "c").claims[0]
    points = sample([declared.term for declared in claim.variables], claim.hypotheses, count, seed)
    return {variable.value.name: values for variable, values in points.items()}


def nearly_holds(formula, point):
    if formula.op != "chain":
        return (all if formula.op == "and" else any)(nearly_holds(part, point) for part in formula.args)
    for link in links(formula):
        gap = evaluate(minus(*link.args), point, 300)
        room = 1e-12 * max(abs(evaluate(part, point)) + 0.0 for part in subterms(*link.args) if not part.loose)
        tests = {
            "<": gap < 0,
            "<=": gap <= room,
            "=": abs(gap) <= room,
            "!=": gap != 0,
            ">=": gap >= -room,
            ">": gap > 0,
        }
        if not tests[link.value[0]]:
            return False
    return True


@pytest.mark.parametrize("name", ["theory", "wrong", "peers"])
def test_points_meet_the_hypotheses_of_the_corpus(name):
    claims = read_file(Path(__file__).parents[1] / "corpus" / f"{name}.bounds").claims
    checked = 0
    for claim in (claim for claim in claims if claim.assumptions):
        points = sample([declared.term for declared in claim.variables], claim.hypotheses, 16)
        for row in zip(*points.values(), strict=True):
            point = dict(zip(points, map(Fraction, row), strict=True))
            assert all(nearly_holds(hypothesis, point) for hypothesis in claim.hypotheses), (claim.id, row)
            checked += 1
    assert checked > 100


def test_the_seed_decides_the_points():
    lines = ("var x, y : real", "assume x*y >= 1")
    assert np.array_equal(points_of(*lines)["x"], points_of(*lines)["x"])
    assert not np.array_equal(points_of(*lines)["x"], points_of(*lines, seed=1)["x"])


def test_points_are_varied():
    x, y, n, p = points_of("var x, y : real", "var n : int >= 1", "var p : real in [0, 1]").values()
    assert len(x) == 200
    assert x.min() < -1e4 and x.max() > 1e4 and np.abs(x[x != 0]).min() < 1e-4
    assert (x == 0).any() and (x == y).any()
    assert {1, 2, 3} <= set(n) and n.max() > 1e8 and np.array_equal(n, np.floor(n))
    assert {0, 0.5, 1} <= set(p) and ((p > 1 - 1e-4) & (p < 1)).any()


def test_points_lie_on_near_and_far_from_a_boundary():
    x, y = points_of("var x, y : real > 0", "assume x*y <= 3").values()
    slack = 1 - x * y / 3
    assert (np.abs(slack) < 1e-12).any() and ((slack > 1e-9) & (slack < 1e-2)).any() and (slack > 0.99).any()


@pytest.mark.parametrize(
    "lines",
    [
        ("var x, y, z : real > 0", "assume x*y*z = 1 and x + y = 3"),
        ("var x, y : real", "assume x^2 + y^2 = 1"),
        ("var x, y : real > 0", "assume x*exp(x) = y + log(1 + y)"),
        ("var x, y : real > 0", "assume 1 < x*y < 1 + 10^(-9)"),
        ("var n : int >= 1", "assume n = 2*floor(n/2) + 1"),
        ("var n : int >= 1", "assume log(n) >= 50"),
        ("var n, m : int >= 0", "assume (1/2)^m <= (3/4)^n and m >= 5000"),
        ("var x : real", "assume x <= -1000 or x = 1/3"),
    ],
)
def test_thin_and_remote_regions_are_found(lines):
    assert len(np.unique(np.array(list(points_of(*lines).values())), axis=1).T) >= 20


@pytest.mark.parametrize(
    "lines",
    [
        ("var x : real", "assume x + 1 <= x"),
        ("var x, y : real > 0", "assume x + y <= x"),
        ("var x : real >= 1000", "assume exp(-x) <= 0"),
        ("var x : real >= 1000", "assume exp(2*x) <= exp(x)"),
        ("var n : int in (3, 4)",),
        ("var x : real < 0", "assume x < 1 or log(x) > 0"),
    ],
)
def test_rounding_makes_no_points_in_an_empty_region(lines):
    assert all(len(values) == 0 for values in points_of(*lines).values())
