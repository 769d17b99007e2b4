"""The quick run of `benchmarks/soundness.py`. The counts show that the attacks reach what they aim at."""

import pytest

from benchmarks.attacks import campaigns
from benchmarks.attacks.claims import EDITS, TEMPLATES
from benchmarks.attacks.walks import WALKED, walk
from proofs_checks.kernel import check


@pytest.fixture(scope="module")
def stock():
    return campaigns.Stock(0, per_edit=1)


def test_every_theorem_of_a_walk_holds_at_the_sample_points():
    tally = walk(0, 60)
    assert [rule for rule in WALKED if tally[rule, "accepted"] < 15] == []
    # No point can meet the assumptions of a theorem from `absurd`, and none confirms a `for`.
    assert [rule for rule in WALKED if tally[rule, "confirmed"] < 10] == ["absurd", "generalise"]


def test_the_oracle_and_the_kernel_agree_on_honest_certificates(stock):
    assert all(case.certificate and not case.failure for case, _ in stock.true)
    for _, case, _ in stock.honest:
        assert check(case.claim, case.certificate) == case.certificate["verdict"]
        assert not case.contradicts(case.certificate), case.text


def test_no_false_claim_passes_with_a_neighbours_certificate(stock):
    tally = campaigns.neighbours(stock)
    assert (tally.wrongly_accepted, tally.crashes) == ([], [])
    aims = [*TEMPLATES, *EDITS, "proved", "vacuous", "refuted", "undefined"]
    assert [aim for aim in aims if tally.counts[aim] < 5] == []
    assert tally.counts["refused by a step"] > 150


def test_no_false_claim_passes_with_a_corrupted_certificate(stock):
    tally = campaigns.corruptions(stock, 0, 1200)
    assert (tally.wrongly_accepted, tally.crashes) == ([], [])
    assert tally.counts["false"] > 800
    assert tally.counts["refused by a step"] > 600
    assert tally.counts["accepted"] > 0  # Some changes are harmless.


def test_the_prover_proves_nothing_false_without_its_sample_points(stock):
    tally = campaigns.blind_proofs(stock, 1)
    assert (tally.wrongly_accepted, tally.crashes) == ([], [])
    assert tally.counts["false runs"] > 80
    assert tally.counts["accepted"] > 50  # It still proves most of the true ones.
