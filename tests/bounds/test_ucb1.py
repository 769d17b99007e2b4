"""examples/ucb1.bounds, from start to end."""

from pathlib import Path

import pytest

from bounds.audit import audited
from bounds.checking import check_claims
from bounds.papers import Paper


@pytest.fixture(scope="module")
def theorems():
    paper = Paper.read([str(Path(__file__).parents[2] / "examples" / "ucb1.bounds")])
    return {theorem.id: theorem for theorem in audited(paper, check_claims(paper.with_imported(), 20)).theorems}


def test_the_dropped_ceiling_is_the_only_fault_and_breaks_the_printed_theorem(theorems):
    assert {name: theorem.status for name, theorem in theorems.items()} == {
        **dict.fromkeys(("tail", "narrow", "misled", "union", "ceiling-repaired", "arms"), "verified"),
        **dict.fromkeys(("hoeffding", "counting", "regret-repaired"), "incomplete"),
        **{"ceiling": "false", "regret": "proof broken"},
    }
    assert theorems["regret"].causes[0].name == "ceiling"


def test_the_repaired_theorem_names_what_was_not_checked(theorems):
    repaired = theorems["regret-repaired"]
    assert repaired.rests_on == ("basel",)
    assert {cause.name for cause in repaired.causes} == {"regret-repaired", "counting"}
