import pytest

from proofs_checks.decide import decide
from proofs_checks.kernel import check
from proofs_checks.relevance import separated
from symbolic.text import read

UNRELATED = "var u, v : real; var k : int > 7; assume u + v = 1/3 and u > 100 and exp(k) > v"


def claim_of(text):
    return read("claim c\n  " + text.replace("; ", "\n  ") + "\n", "c").claims[0]


def names(claim):
    return {declared.name for declared in claim.variables}


def test_what_is_linked_to_the_goal_stays_however_far_round():
    claim = claim_of(f"var x, y, z : real; {UNRELATED}; assume x < y and y < z; assume z < 0; show x < 0")
    assert names(separated(claim).core) == {"x", "y", "z"}


def test_a_size_is_linked_to_its_matrix():
    claim = claim_of("var d : int >= 3; var A : psd[d]; var x : real; assume trace(A) > 1; show x^2 >= 0")
    assert names(separated(claim).core) == {"d", "A", "x"}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("var x : real > 0; show log(x) <= x - 1", "proved"),
        ("var x : real > 0; show log(x) <= x - 2", "refuted"),
        ("var x : real; show x/x = 1", "undefined"),
        ("var x : real > 1; assume x < 0; show x = 5", "vacuous"),
        ("var w : real; assume w^2 < 0; show 1 <= 2", "vacuous"),
        ("var d : int >= 1; var A, B : matrix[d, d]; show A*B = B*A", "refuted"),
        ("var d : int >= 1; var A : psd[d]; show trace(A) >= 0", "proved"),
    ],
)
def test_the_certificate_is_about_the_whole_claim(text, verdict):
    claim = claim_of(f"{UNRELATED}; {text}")
    assert len(separated(claim).aside) == 3
    decision = decide(claim, 10)
    assert decision.verdict == check(claim, decision.certificate) == verdict
    assert set(decision.witness) == (names(claim) if decision.failure else set())
    assert "exp(k)" in decision.certificate["claim"]
