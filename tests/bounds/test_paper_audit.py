"""The audit of the bundled paper against its model-labelled key, tests/corpus/paper-key.csv.

To save time, a claim that is not to be refuted gets half a second, and may stay unknown. With `BOUNDS_ALL_CLAIMS=1`
every claim gets the default time, and must be as the key has it.
"""

import csv
import os
from pathlib import Path

import pytest

from bounds.audit import Paper
from bounds.checking import DEFAULT_TIMEOUT, check_claims
from bounds.library import PAPER
from symbolic.claims import Informal

IN_FULL = bool(os.environ.get("BOUNDS_ALL_CLAIMS"))
ROWS = list(csv.DictReader((Path(__file__).parents[1] / "corpus/paper-key.csv").read_text("utf-8").splitlines()))
KEY = {row["claim"]: (row["verdict"], row["status"]) for row in ROWS}
FALSE = {name for name, (_, status) in KEY.items() if status == "false"}


@pytest.fixture(scope="module")
def paper():
    return Paper.read([str(file) for file in PAPER])


@pytest.fixture(scope="module")
def found(paper):
    statements = paper.with_imported()
    results = {result.id: result for result in check_claims(statements, DEFAULT_TIMEOUT if IN_FULL else 0.5)}
    missed = [it for it in statements if it.id in FALSE and results[it.id].verdict == "unknown"]
    results |= {result.id: result for result in check_claims(missed, 60)}
    return {theorem.id: (theorem.verdict, theorem.status) for theorem in paper.audited([*results.values()]).theorems}


def test_the_key_has_every_statement_and_says_one_thing_of_each(paper):
    assert sorted(statement.id for statement in paper.statements) == sorted(KEY)
    assert [row for row in ROWS if KEY[row["claim"]] != (row["verdict"], row["status"])] == []


def test_the_key_leaves_unknown_only_what_is_informal(paper):
    informal = {statement.id for statement in paper.statements if isinstance(statement, Informal)}
    assert informal == {name for name, (verdict, _) in KEY.items() if verdict == "unknown"}


def test_what_is_false_or_broken_is_exactly_what_the_key_has(found):
    for status in ("false", "proof broken"):
        assert {name for name in found if found[name][1] == status} == {name for name in KEY if KEY[name][1] == status}


def test_no_verdict_or_status_contradicts_the_key(found):
    def allowed(name):
        verdict, status = KEY[name]
        if IN_FULL or verdict != "proved":
            return [(verdict, status)]
        unfinished = "incomplete" if status == "verified" else status
        return [(verdict, status), (verdict, unfinished), ("unknown", unfinished)]

    assert {name: found[name] for name in KEY if found[name] not in allowed(name)} == {}
