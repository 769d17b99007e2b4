"""False claims about sequences and expectations get witnesses that the kernel accepts, and true ones get none."""

import math
from pathlib import Path

import pytest

from proofs_checks.kernel import Refusal, check
from proofs_checks.refute.sequences import SequenceRefuter
from proofs_checks.refuting import refuter_for
from symbolic.text import read, read_file, to_text

CLAIMS = {claim.id: claim for claim in read_file(Path(__file__).parents[2] / "corpus/sequence-slips.bounds").claims}


def first_found(claim, steps=2_000_000):
    refuter = SequenceRefuter(claim)
    return next(filter(None, (refuter.run(limit, math.inf) for limit in range(10_000, steps + 1, 10_000))), None)


def claim_of(*lines):
    return read("var T : int >= 1\nclaim c\n" + "".join(f"  {line}\n" for line in lines)).claims[0]


@pytest.mark.parametrize("name", CLAIMS)
def test_it_is_found(name):
    verdict = "undefined" if name.startswith("undefined") else "refuted"
    assert check(CLAIMS[name], first_found(CLAIMS[name]).certificate) == verdict


def test_the_failure_names_the_index():
    found = first_found(CLAIMS["chain-drift-does-not-compound"])
    assert to_text(found.failure.link) == "l1(q(2) - p(2)) <= a"


def test_a_changed_table_is_refused():
    claim = CLAIMS["unrolled-one-short"]
    certificate = first_found(claim).certificate
    with pytest.raises(Refusal):
        check(claim, certificate | {"witness": certificate["witness"] | {"err": "table(0 = 0, 1 = 0)"}})


def test_a_true_claim_meets_its_hypotheses_and_has_no_witness():
    refuter = SequenceRefuter(
        claim_of("var a(t in 1..T) : real", "show sum(a(t), t, 1, T)^2 <= T*sum(a(t)^2, t, 1, T)")
    )
    assert refuter.run(300_000, math.inf) is None
    assert refuter.admissible
    assert refuter.uncertified is None


def test_a_hypothesis_for_all_values_is_never_sampled():
    """It fails only in a range that no sample would meet."""
    claim = claim_of("var a(t in 1..T) : real", "assume for x : real: (x - 12345)^2 >= a(1)", "show a(1) <= 0")
    refuter = SequenceRefuter(claim)
    assert refuter.run(700_000, math.inf) is None
    assert not refuter.admissible


def test_a_function_of_a_real_is_not_searched():
    assert refuter_for(claim_of("var f(x : real) : real", "show f(1) > 0")) is None
