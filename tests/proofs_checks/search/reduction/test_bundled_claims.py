"""Every true claim with matrices in the paper and about its algorithms is proved, with no fact.

A run takes every sixth one, to save time. `BOUNDS_ALL_CLAIMS=1` takes them all.
"""

import os
import re

import pytest

from bounds.library import ALGORITHMS, PAPER
from proofs_checks.decisions import PROVER_STEPS_A_SECOND
from symbolic.text import read_file

STEPS = 6.5 * PROVER_STEPS_A_SECOND  # What a line gets at the default timeout.


def true_claims(file):
    labels = dict(re.findall(r"^claim (\S+).*?# expect: (\w+)", file.read_text(encoding="utf-8"), re.S | re.M))
    return [claim for claim in read_file(file).claims if not claim.is_scalar and labels[claim.id] == "true"]


CLAIMS = [claim for file in (*PAPER, ALGORITHMS) for claim in true_claims(file)]


@pytest.mark.parametrize("claim", CLAIMS[:: 1 if os.environ.get("BOUNDS_ALL_CLAIMS") else 6], ids=lambda it: it.id)
def test_it_is_proved_with_no_fact(claim, is_proved):
    assert is_proved(claim, STEPS)
