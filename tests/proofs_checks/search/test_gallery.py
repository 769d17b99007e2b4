"""Short claims that show what each family of moves is for, and what the prover says when it fails."""

import json
import math

import pytest

from proofs_checks.kernel import check
from proofs_checks.search import prove
from symbolic.terms import subterms
from symbolic.text import read

STEPS = 1500

# Statements are separated by semicolons. Any proof passes, also one by another family of moves.
GALLERY = {
    "angles-double": "var x : real; show cos(4*x) = 1 - 8*sin(x)^2*cos(x)^2",
    "boxes-constraint": "var x, y : real in [0, 2]; assume x^2 + y^2 <= 1; show exp(x) + sin(3*y) <= 3.44",
    "boxes-separately": "var x, y, z : real in [-3, 3]; show x*sin(3*x) + y*sin(3*y) + z^4 - 3*z^2 >= -5.5",
    "boxes-line": "var x : real in [0, 3]; show sin(3*x) + cos(5*x) <= 1.99",
    "boxes-plane": "var x, y : real in [-1, 1]; show x*exp(y) + cos(3*x + y) >= -3.6",
    "choices-both": "var a, b, c : real; show abs(a + b + c) <= abs(a) + abs(b) + abs(c)",
    "choices-either": "var T, u : real > 0; show min(T, u + u^2/T) <= 2*u",
    "close-linear": "var x, y, z : real; assume x + y <= 3 and y - z >= 1; show x + z <= 2",
    "coefficients-convex": "var t : real in [0, 1]; var a, b : real >= 1; show t*a^2 + (1 - t)*b^3 >= 1",
    "compare-roots": "var a, b : real >= 0; show sqrt(a^2 + b^2) <= a + b",
    "compare-logarithms": "var n, u : real > 0; assume n >= log(2/u); show 2*exp(-n) <= u",
    "confine-root": "var x : real > 0; assume x + log(x) >= 1; show log(x + x^3) >= log(2)",
    "confine-integers": "var m, n : int >= 1; assume m*n = m + n + 4; show m + n = 8",
    "contradict-goal": "var x, a : real >= 0; assume x + exp(x) <= a + exp(a); show x <= a",
    "factor-signs": "var a, b, c : real; assume a <= b <= c; show b*(a + c) >= a*c + b^2",
    "factor-denominators": "var a, b : real > 0; show 1/a + 1/b >= 4/(a + b)",
    "induction-sum": "var n : int >= 1; show sum(1/k^2, k, 1, n) <= 2 - 1/n",
    "induction-factorial": "var n : int >= 1; show factorial(n) >= 2^(n - 1)",
    "induction-bare-sum": "var n : int >= 3; show sum(1/(k*log(k)^3), k, 3, n) <= 0.7",
    "induction-downwards": "var n : int <= 0; show cos(pi*n)^2 = 1",
    "magnitudes-square": "var x, a : real; var h : real in (0, 1); assume abs(x - a) <= h"
    "; show abs(x^2 - a^2) <= h*(1 + 2*abs(a))",
    "monomials-rate": "var n, d, L : real >= 1; assume n >= 8*d^3*L^2 and L^2 >= d; show d^(7/4)*L^(1/2) <= sqrt(n/8)",
    "partition-groups": "var x, y : real >= 1; show log(1 + x) + log(1 + y) <= 2*sqrt(x*y)",
    "pivot-contact": "var x : real >= 0; show log(1 + x) >= x - x^2/2",
    "rename-product": "var x, y : real; show cos(x*y) >= 1 - x^2*y^2/2",
    "rename-irrational-end": "var x : real in [0, pi]; show sin(x) >= x*(pi - x)/pi",
    "rename-integer": "var n : int >= 1; show n*log(1 + 1/n) <= log(e - 1/(2*n + 1))",
    "rename-period": "var x : real; show sin(2*cos(x)) + cos(sin(3*x)) <= 1.99",
    "rename-surd": "var x : real >= 0; show log(1 + sqrt(2*x) + x) <= sqrt(2*x)",
    "split-carry": "var x : real; show ceil(2*x) = ceil(x) + ceil(x - 1/2)",
    "split-abs": "var x, y : real; show abs(x + y) + abs(x - y) <= 2*max(abs(x), abs(y))",
    "split-boundary": "var x : real in [0, 1]; var p : real >= 1; show x^p <= x",
    "split-sign": "var x, b : real; assume x <= b and b > 0; show b^2*(exp(x) - 1 - x) <= x^2*(exp(b) - 1 - b)",
    "squares-quartic": "var x, y : real; show x^4 + y^4 + 2 >= 3*x*y + x^2*y/2",
    "squares-on-a-disc": "var x, y : real; assume x^2 + y^2 <= 1; show 5*x + 12*y <= 13",
    "weaken-ceiling": "var x : real >= 1; show ceil(x)^2 <= 4*x^2",
    "weaken-each-place": "var a, b : real > 0; let m = ceil(max(a, b)); show m + a^2/m + exp(b - m) <= 2*a + b + 2",
    "weaken-hypothesis": "var x, y, a : real > 0; assume x <= a and y <= 1/a; show x*y + x <= 1 + a",
    "weaken-floor": "var x : real >= 1; var y : real > 0; show y/floor(x) + floor(x)/y <= 2*y/x + x/y",
    "written-factors": "var x, y : real in [-3, 3]; show (2 + (x - y)^4)*(3 + (x^3 + y - 2)^2*(y^2 + 5)) >= 6",
}
CONTRADICTIONS = {
    "linear": "var x, y : real; assume x < y and y + 1 < x; show x = 7",
    "lattice-parity": "var m, n : int; assume 4*m + 6*n = 9; show m = 7",
    "lattice-circle": "var m, n : int; assume m^2 + n^2 = 3; show m = 7",
    "lattice-difference": "var m, n : int >= 4; assume m^2 = n^2 + 7; show m = 70",
    "exponential": "var x : real; assume exp(x) < x; show x = 7",
}
BEYOND_REACH = {
    # True, but the proof needs a lower bound on how near an integer comes to a multiple of pi.
    "irrationality": ("var n : int >= 2", "show abs(sin(n)) >= 1/n^50"),
    "fermat": ("var a, b, c : int >= 1", "show (a^3 + b^3 - c^3)^2 >= 1"),
    "sum-of-sines": ("var n : int >= 1; var x : real in (0, 3)", "show sum(sin(k*x)/k, k, 1, n) > 0"),
}


def claim_of(text):
    [claim] = read("\n  ".join(["claim example", *text.split("; ")])).claims
    return claim


@pytest.mark.parametrize("name", GALLERY)
def test_it_is_proved(name):
    claim = claim_of(GALLERY[name])
    attempt = prove(claim, STEPS, math.inf)
    assert attempt.certificate, attempt.stuck
    assert check(claim, json.loads(json.dumps(attempt.certificate))) == "proved"
    assert attempt.admissible


@pytest.mark.parametrize("name", CONTRADICTIONS)
def test_contradictory_hypotheses_are_shown_to_be(name):
    claim = claim_of(CONTRADICTIONS[name])
    attempt = prove(claim, STEPS, math.inf)
    assert attempt.certificate, attempt.stuck
    assert check(claim, attempt.certificate) == "vacuous"
    assert not attempt.admissible


@pytest.mark.parametrize("name", BEYOND_REACH)
def test_a_failure_names_a_subgoal_that_can_be_read(name):
    declarations, goal = BEYOND_REACH[name]
    attempt = prove(claim_of(f"{declarations}; {goal}"), 80, math.inf)
    assert attempt.certificate is None
    subgoal, _, cases = attempt.stuck.partition(", where ")
    stuck = claim_of("; ".join([declarations, *[f"assume {cases}"] * bool(cases), f"show {subgoal}"]))
    assert any(term.op == "var" for term in subterms(*stuck.conclusions))


def test_a_search_does_not_depend_on_those_before_it():
    first, other = claim_of(GALLERY["pivot-contact"]), claim_of(GALLERY["split-abs"])
    before = prove(first, STEPS, math.inf)
    prove(other, STEPS, math.inf)
    assert before.certificate
    assert prove(first, STEPS, math.inf) == before
