"""Every true claim with matrices or proof lines in the paper and about its algorithms is proved, with no fact.

Those that rest on the facts of probability are in tests/bounds/test_probability.py.
A run takes every eighth one, to save time. `BOUNDS_ALL_CLAIMS=1` takes them all.
"""

import csv
import os
import re
from pathlib import Path

import pytest

from bounds.library import ALGORITHMS, PAPER
from proofs_checks.decisions import PROVER_STEPS_A_SECOND
from proofs_checks.lines import lemmas_of, lines_of
from proofs_checks.search.reduction.lemmas import Shelf
from symbolic.text import read_file

STEPS = 6.5 * PROVER_STEPS_A_SECOND  # What a line gets at the default timeout.


def true_claims(file):
    labels = dict(re.findall(r"^claim (\S+).*?# expect: (\w+)", file.read_text(encoding="utf-8"), re.S | re.M))
    return [claim for claim in read_file(file).claims if not claim.is_scalar and labels[claim.id] == "true"]


def rests_on_a_fact(claim):
    return not Shelf.is_axiom(claim) and (claim.is_fact or any(map(rests_on_a_fact, lemmas_of(claim))))


KEY = csv.DictReader((Path(__file__).parents[3] / "corpus" / "paper-key.csv").read_text(encoding="utf-8").splitlines())
VERIFIED = {row["claim"] for row in KEY if row["status"] == "verified"}
CLAIMS = [claim for file in PAPER for claim in read_file(file).claims if claim.id in VERIFIED]
CLAIMS = [claim for claim in CLAIMS if (lines_of(claim) or not claim.is_scalar) and not claim.sought]
CLAIMS = [claim for claim in CLAIMS if not rests_on_a_fact(claim)]
CLAIMS += true_claims(ALGORITHMS)


@pytest.mark.parametrize("claim", CLAIMS[:: 1 if os.environ.get("BOUNDS_ALL_CLAIMS") else 8], ids=lambda it: it.id)
def test_it_is_proved_with_no_fact(claim, is_proved):
    assert is_proved(claim, STEPS)
