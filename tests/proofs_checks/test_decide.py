import json
import pickle
from types import SimpleNamespace

import pytest

from proofs_checks import decide as deciding
from proofs_checks.decide import decide
from proofs_checks.kernel import check
from symbolic.text import read, to_text

SECONDS = 10


def claim_of(text):
    return read("claim c\n  " + text.replace("; ", "\n  ") + "\n", "c").claims[0]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("var x : real > 0; show log(x) <= x - 1", "proved"),
        ("var x : real > 0; show log(x) <= x - 2", "refuted"),
        ("show 2^10 <= 1000", "refuted"),
        ("var x : real; show x/x = 1", "undefined"),
        ("var x : real > 1; assume x < 0; show x = 5", "vacuous"),
        ("var x : real >= 0; show log(x) <= 100", "refuted"),  # It is undefined at 0 too.
    ],
)
def test_each_verdict_comes_with_a_certificate_that_travels(text, verdict):
    claim = claim_of(text)
    decision = pickle.loads(pickle.dumps(decide(claim, SECONDS)))
    assert decision.verdict == verdict
    assert check(claim, json.loads(json.dumps(decision.certificate))) == verdict
    assert bool(decision.failure) == (verdict in ("refuted", "undefined"))


def test_the_failure_is_the_false_link_with_its_line_and_values():
    decision = decide(claim_of("var p : real in (0, 1); show 0 < p;   <= p^2;   <= 1"), SECONDS)
    failure = decision.failure
    assert (to_text(failure.link), failure.position.line) == ("p <= p^2", 4)
    assert (to_text(decision.witness["p"]), failure.left, failure.right) == ("1/2", "0.5", "0.25")


def test_close_sides_get_enough_digits_to_differ():
    failure = decide(claim_of("show exp(10^(-20)) <= 1"), SECONDS).failure
    assert (failure.left, failure.right) == ("1.00000000000000000001000", "1")


def test_an_undefined_claim_names_the_term():
    failure = decide(claim_of("var n : int >= 2; show sqrt(log(log(n))) >= 0"), SECONDS).failure
    assert to_text(failure.term) == "sqrt(log(log(n)))"
    assert "negative" in failure.reason


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("var A : psd[d]; show trace(A) >= 0", "proved"),
        ("var A, B : matrix[d, d]; show A*B = B*A", "refuted"),
        ("var A : matrix[d, d]; show eig(A, 1) <= op(A)", "undefined"),
        ("var A : psd[d]; assume trace(A) < 0; show op(A) <= 1", "vacuous"),
    ],
)
def test_a_matrix_claim_gets_a_certificate(text, verdict):
    claim = claim_of(f"var d : int >= 1; {text}")
    decision = decide(claim, 3)
    assert decision.verdict == check(claim, decision.certificate) == verdict
    assert not decision.warning


def test_a_warning_is_for_hypotheses_that_no_point_was_seen_to_meet():
    given = "var f(t : real) : real; var x : real > 0"
    assert not decide(claim_of(f"{given}; show x*f(x)^2 >= 0"), SECONDS).warning
    assert "vacuous" in decide(claim_of(f"{given}; assume f(x) > 0; show x*f(x) > 0"), 3).warning


def test_a_tower_costs_only_its_claim():
    assert decide(claim_of("var x : real; show sin(9^9^9^9*x) <= 1/2 or x = x + 0"), 1).verdict in ("unknown", "proved")


def test_the_prover_cannot_give_a_verdict_that_the_kernel_refuses(monkeypatch):
    other = decide(claim_of("var x : real; show x^2 >= 0"), SECONDS).certificate
    for prover in ("prove_at_once", "prove"):
        monkeypatch.setattr(deciding, prover, lambda *_: SimpleNamespace(certificate=other, stuck="", admissible=True))
    decision = decide(claim_of("var x : real; show x^4 >= 0"), SECONDS)
    assert (decision.verdict, decision.certificate) == ("unknown", None)
    assert "refused" in decision.tried


def test_unknown_says_where_the_prover_was_stuck(monkeypatch):
    monkeypatch.setattr(
        deciding, "prove", lambda *_: SimpleNamespace(certificate=None, stuck="x >= 0", admissible=True)
    )
    decision = decide(claim_of("var x : real; show exp(x) >= 1 + x"), 1)
    assert (decision.verdict, decision.stuck) == ("unknown", "x >= 0")
    assert "points" in decision.tried


def test_a_proof_without_an_admissible_point_carries_a_warning(monkeypatch):
    claim = claim_of("var x : real; show exp(x) >= 1 + x")
    sound = decide(claim, SECONDS)
    attempt = SimpleNamespace(certificate=sound.certificate, stuck="", admissible=False)
    monkeypatch.setattr(deciding, "prove", lambda *_: attempt)
    assert not sound.warning
    assert "vacuous" in decide(claim, SECONDS).warning
