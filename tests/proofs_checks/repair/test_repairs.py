"""Repairs are the ones that an author would make, and each comes with a certificate for the edited claim."""

import json
from dataclasses import asdict

import pytest

from numeric.floats import Floats
from proofs_checks.decide import decide
from proofs_checks.decisions import Decision
from proofs_checks.kernel import check
from proofs_checks.repair import Edit, described, edited, repairs
from symbolic.text import read, read_constant, to_text

TUNED = """
var d : int >= 2
var T : int >= 1
var phi_max, M_gap : real > 0
let ell = 2*phi_max
let LT = log(3 + 8*T)
let m_real = (60*M_gap*ell^2*d^(7/5)*T*sqrt(LT)/phi_max)^(2/3)
let b25 = 240*M_gap*ell^2*d^(7/5)*T*sqrt(LT)
let rate = d^(14/15)*(M_gap^2*ell^4*phi_max)^(1/3)*T^(2/3)*LT^(1/3)
let C0 = phi_max^((2*d^2 + 2)/(2*d^2 - 1))
claim tuned
"""
PARAMETERS = "var x_max, phi_max : real > 0\nlet K = 4*phi_max*x_max^4\n"


def suggested(text, seconds=30):
    """By kind: the edit, and the old text, the new text and the `let` that it is in."""
    claim, found = read(text).claims[-1], {}
    for edit, decision in repairs(claim, decide(claim, seconds), seconds):
        stored = Edit(**json.loads(json.dumps(asdict(edit))))
        assert stored == edit
        assert edit.kind not in found
        assert check(edited(claim, stored), decision.certificate) == decision.verdict == "proved"
        old, new, where = described(claim, edit)
        found[edit.kind] = edit, (old and to_text(old), to_text(new), where)
    return found


def value(edit):
    return float(Floats({})(read_constant(edit.new)))


@pytest.mark.parametrize(
    "lines", ["  show {} <= 16^(4/3)*rate", "  assume M_gap*phi_max >= 4\n  show {} <= C0 + 16^(4/3)*rate"]
)
def test_a_whole_constant_is_replaced_by_the_best(lines):
    found = suggested(TUNED + lines.format("2*m_real*phi_max + b25/sqrt(m_real)"))
    assert next(iter(found)) == "constant"
    assert found["constant"][1] == ("16^(4/3)*rate", "6*60^(2/3)*rate", None)


def test_a_divisor_counts_as_a_coefficient():
    found = suggested("claim c\n  var x : real in (0, 1/2]\n  show log(1 - x) >= -x - x^2/2")
    assert next(iter(found)) == "constant"
    assert value(found["constant"][0]) == pytest.approx(0.7726, abs=1e-3)


def test_a_missing_factor():
    found = suggested("claim c\n  var a, b : real\n  show (a + b)^2 <= a^2 + b^2")
    assert found["constant"][1] == ("a^2 + b^2", "2*(a^2 + b^2)", None)


def test_the_constant_of_an_identity():
    found = suggested("claim c\n  var a, b : real\n  let cross = 3*a*b\n  show (a + b)^2 = a^2 + cross + b^2")
    assert found["constant"][1] == ("3*a*b", "2*a*b", "cross")


def test_an_exponent():
    found = suggested("claim c\n  var a, b : real > 0\n  show 4*a*b <= (a + b)^3")
    assert found["exponent"][1] == ("(a + b)^3", "(a + b)^2", None)


def test_the_sign_of_a_gap():
    found = suggested("""claim c
  var d : int >= 2
  var P, Q : symmetric[d]
  var x, z : vector[d]
  assume P*x = eig(P, 1)*x and norm(x) = 1 and Q*z = eig(Q, 1)*z and norm(z) = 1
  assume inner(x, z) >= 0 and eig(Q, 1) > eig(Q, 2)
  show norm(x - z) <= 2^(3/2)*op(P - Q)/(eig(Q, 2) - eig(Q, 1))""")
    assert found["sign"][1] == ("eig(Q, 2) - eig(Q, 1)", "eig(Q, 1) - eig(Q, 2)", None)


@pytest.mark.parametrize(
    ("goal", "repaired"),
    [("exp(x) > 1 + x", "exp(x) >= 1 + x"), ("exp(x) <= x", "exp(x) >= x")],
    ids=["strict", "reversed"],
)
def test_a_relation(goal, repaired):
    assert suggested(f"claim c\n  var x : real\n  show {goal}")["sign"][1] == (goal, repaired, None)


@pytest.mark.parametrize(
    "claim",
    [
        """claim matrices
  var d : int >= 1
  var x : vector[d]
  var phi, psi : psd[d]
  assume norm(x) <= x_max and fro(phi) <= phi_max and fro(psi) <= phi_max
  show abs(inner(x, phi*x) - inner(x, psi*x)) <= K*fro(phi - psi)""",
        """claim scalars
  var eps, alpha : real > 0
  var gap : real in [0, sqrt(2*eps/alpha)]
  var err : real in [-x_max^2*gap, x_max^2*gap]
  show err^2 <= K^2*gap^2 <= 2*K^2*eps/alpha""",
    ],
    ids=["matrices", "scalars"],
)
def test_a_hypothesis_on_the_parameters(claim):
    found = suggested(PARAMETERS + claim)
    assert {kind: text for kind, (_, text) in found.items()} == {"hypothesis": (None, "4*phi_max*x_max^2 >= 1", None)}


def test_an_undefined_claim_gets_the_condition_for_a_value():
    found = suggested("claim c\n  var x, y : real\n  show (x^2 - y^2)/(x - y) = x + y")
    assert found["hypothesis"][1] == (None, "x != y", None)


def test_the_goal_is_not_offered_as_a_hypothesis():
    assert suggested("claim c\n  var x, y : real > 0\n  show x <= y") == {}


def test_a_hypothesis_does_not_pin_a_variable():
    assert "hypothesis" not in suggested("claim c\n  var x : real >= 0\n  show exp(x) <= 1 + x")


def test_a_false_proof_line_is_dropped():
    found = suggested("claim c\n  var a, b : real\n  have wrong: a*b <= 0\n  show 3*a*b <= a^2 + b^2")
    assert found["constant"][1] == ("3*a*b", "2*a*b", None)


def test_every_edit_gets_a_short_try_before_one_gets_a_long_one(monkeypatch):
    [claim] = read("claim c\n  var x : real in (0, 1/2]\n  show log(1 - x) >= -x - x^2/2").claims
    refuted, tries = decide(claim, 100), []

    def only_at_length(repaired, seconds, lemmas):
        tries.append(seconds > 100)
        return decide(repaired, seconds, lemmas) if seconds > 100 else Decision("unknown")

    monkeypatch.setattr("proofs_checks.decide.decide", only_at_length)
    [(edit, _)] = repairs(claim, refuted, 1000)
    assert tries == sorted(tries) != [True] * len(tries)
    assert value(edit) == pytest.approx(0.7726, abs=1e-3)


def test_a_true_claim_has_no_repairs():
    assert suggested("claim c\n  var x : real\n  show x^2 >= 0") == {}
