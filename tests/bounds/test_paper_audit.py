"""The audit of the bundled paper against its model-labelled key, tests/corpus/paper-key.csv.

To save time, a run decides only the false claims, which settle what is false and what is broken. The tests of the
search take the true ones. `BOUNDS_ALL_CLAIMS=1` decides every claim, in the default time.
"""

import csv
import os
from pathlib import Path

import pytest

from bounds.audit import audited
from bounds.checking import DEFAULT_TIMEOUT, check_claims
from bounds.evidence import result_of
from bounds.library import PAPER
from bounds.papers import Paper
from bounds.runner import Outcome
from symbolic.claims import Informal

IN_FULL = bool(os.environ.get("BOUNDS_ALL_CLAIMS"))
ROWS = list(csv.DictReader((Path(__file__).parents[1] / "corpus/paper-key.csv").read_text("utf-8").splitlines()))
KEY = {row["claim"]: (row["verdict"], row["status"]) for row in ROWS}
FALSE = {name for name, (_, status) in KEY.items() if status == "false"}
LEFT_OUT = Outcome(None, 0.0, "it was left out")
pytestmark = pytest.mark.xdist_group("paper")  # One worker makes the audit.


@pytest.fixture(scope="module")
def paper():
    return Paper.read([str(file) for file in PAPER])


@pytest.fixture(scope="module")
def found(paper):
    statements = paper.with_imported()
    asked = [it for it in statements if IN_FULL or it.id in FALSE or isinstance(it, Informal)]
    decided = {result.id: result for result in check_claims(asked, DEFAULT_TIMEOUT if IN_FULL else 30)}
    results = [decided[it.id] if it.id in decided else result_of(it, LEFT_OUT, {}) for it in statements]
    return {theorem.id: (theorem.verdict, theorem.status) for theorem in audited(paper, results).theorems}


def test_the_key_has_every_statement_and_says_one_thing_of_each(paper):
    assert sorted(statement.id for statement in paper.statements) == sorted(KEY)
    assert [row for row in ROWS if KEY[row["claim"]] != (row["verdict"], row["status"])] == []


def test_the_key_leaves_unknown_only_what_is_informal(paper):
    informal = {statement.id for statement in paper.statements if isinstance(statement, Informal)}
    assert informal == {name for name, (verdict, _) in KEY.items() if verdict == "unknown"}


def test_what_is_false_or_broken_is_exactly_what_the_key_has(found):
    for status in ("false", "proof broken"):
        assert {name for name in found if found[name][1] == status} == {name for name in KEY if KEY[name][1] == status}


def test_every_claim_that_was_checked_is_as_the_key_has_it(found):
    checked = [name for name, (verdict, _) in KEY.items() if IN_FULL or verdict != "proved"]
    assert {name: found[name] for name in checked if found[name] != KEY[name]} == {}
