"""The direct prover runs few of the kernel's rules itself, so these tests have the kernel check all that it writes."""

import random

import pytest
from gmpy2 import mpq

from proofs_checks.kernel import check
from proofs_checks.search import prove_at_once
from proofs_checks.search.direct.cone import Budget, cancelling
from symbolic.text import read

GALLERY = {
    "linear": "assume x + y < 2 and x - y < 1 and z = 2*x; show z < 3",
    "product-of-hypotheses": "assume 1 <= x <= y; show x + y <= 1 + x*y",
    "square": "show 4*x*y <= 4*x^2 + y^2",
    "integer-gap": "var n : int; assume n > 2; show n^2 >= 9",
    "denominators": "assume 0 < x < y; show x/(1 + x) < y/(1 + y)",
    "negative-atom": "assume x < -1 and y < x; show x*y > 1",
    "equation": "assume x > 0 and x*y = 1; show y = 1/x",
    "equation-by-order": "assume x <= y <= z <= x; show x = z",
    "pieces": "show abs(x - y) <= 2*max(abs(x), abs(y))",
    "alternatives": "assume x > 1 or x < -2; show x^2 > 1",
    "floor": "assume x > 0; show floor(x) < ceil(x) + 1",
    "constants": "assume x > 0; show x*pi > x*e",
    "contradiction-with-a-root": "assume x >= 0; show sqrt(x^2 + 4) >= x",
    "logarithms": "assume 1 < x <= y; show 0 < log(x) <= log(y)",
    "logarithm-undone": "assume x > 0 and log(x) < 0; show x < 1",
    "exponentials": "assume x <= 0 < y; show exp(x) <= 1 < exp(y)",
}
TERMS = (
    *("{} + {}", "{} - {}", "({})*({})", "({})/({})", "({})^2", "abs({})", "max({}, {})", "min({}, {})"),
    *("sqrt({})", "log({})", "exp({})", "floor({})", "sin({})", "({})^n"),
)


def claim_of(text):
    return read("\n  ".join(["claim example", "var x, y, z : real", *text.split("; ")])).claims[0]


@pytest.mark.parametrize("name", GALLERY)
def test_it_is_proved(name):
    claim = claim_of(GALLERY[name])
    assert check(claim, prove_at_once(claim, "proved").certificate) == "proved"


def test_a_contradiction_may_need_a_higher_degree():
    claim = claim_of("assume x > 1 and y > 1 and z + x > y + 1 and x^2*y + z*x*y < 2; show 1 <= 0")
    assert check(claim, prove_at_once(claim, "vacuous").certificate) == "vacuous"


@pytest.mark.parametrize("text", ["show x/x = 1", "assume x >= 0; show x^2 > 0", "show (x + y + z + 1)^200 >= 0"])
def test_it_gives_up_on_what_is_false_or_large(text):
    assert prove_at_once(claim_of(text), "proved").certificate is None


def random_claim(rng):
    def term(depth):
        if rng.random() > depth / 2:
            return rng.choice(("x", "y", "n", "x", "y", "0", "1", "2", "1/2", "-1"))
        return rng.choice(TERMS).format(term(depth - 1), term(depth - 1))

    def formula(depth):
        link = f"{term(depth)} {rng.choice(('<', '<=', '>', '>=', '<', '<=', '>', '>=', '=', '!='))} {term(depth)}"
        return link if rng.random() < 0.9 else f"{link} {rng.choice(('and', 'or'))} {formula(depth)}"

    hypotheses = [f"assume {formula(rng.choice((0, 0, 1, 2)))}" for _ in range(rng.randrange(4))]
    return claim_of("; ".join(["var n : int", *hypotheses, f"show {formula(rng.choice((1, 2)))}"]))


def test_the_kernel_accepts_whatever_it_writes_about_random_claims():
    rng, accepted = random.Random(0), {"proved": 0, "vacuous": 0}
    for claim in (random_claim(rng) for _ in range(400)):
        for verdict in ("vacuous", "proved"):
            if certificate := prove_at_once(claim, verdict).certificate:
                accepted[check(claim, certificate)] += 1
                break
    assert min(accepted.values()) > 20


def test_the_simplex_finds_weights_whenever_there_are_some():
    rng = random.Random(0)
    for _ in range(200):
        size = rng.randint(1, 5)
        columns = [{k: mpq(rng.choice((-2, -1, 1, 3))) for k in range(size) if rng.random() < 0.6} for _ in range(7)]
        planted = [rng.randrange(3) for _ in columns]
        last = {
            k: -c for k in range(size) if (c := sum(w * it.get(k, 0) for w, it in zip(planted, columns, strict=True)))
        }
        columns.append(last)
        weights = cancelling(columns, [7], Budget(10**6))
        assert weights[7] > 0 and min(weights.values()) > 0
        assert all(sum(w * columns[j].get(k, 0) for j, w in weights.items()) == 0 for k in range(size))
