"""Most scalar steps of the bundled paper are decided within a fixed number of steps, and none wrongly."""

import csv
from pathlib import Path

from bounds.library import PAPER
from proofs_checks.lines import lines_of
from symbolic.text import read_file

KEY = Path(__file__).parents[2] / "corpus" / "paper-key.csv"
# Steps for the prover and the refuter. The last is less than a claim gets at the default time limit.
BUDGETS = ((60, 20_000), (300, 60_000), (1200, 600_000))
LEAST_SHARE = 0.85


def test_the_paper_is_decided_as_labelled(verdict):
    """Every step gets the first budget. The others are spent only until the share is reached."""
    labels = {row["claim"]: row["verdict"] for row in csv.DictReader(KEY.read_text(encoding="utf-8").splitlines())}
    claims = [claim for path in PAPER for claim in read_file(path).claims if claim.is_scalar]
    undecided = {claim.id: (claim, labels[claim.id]) for claim in claims if not claim.sought and not lines_of(claim)}
    assert len(undecided) >= 90
    allowed = (1 - LEAST_SHARE) * len(undecided)
    for budget in BUDGETS:
        for claim, label in list(undecided.values()):
            if budget != BUDGETS[0] and len(undecided) <= allowed:
                break
            if (found := verdict(claim, *budget)) != "unknown":
                assert found == label, claim.id
                del undecided[claim.id]
    assert len(undecided) <= allowed, list(undecided)
