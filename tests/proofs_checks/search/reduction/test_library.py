"""The standard lemmas follow from the axioms, and their stored certificates are up to date."""

import json
import runpy
import sys
from pathlib import Path

import pytest

from proofs_checks.kernel import check
from proofs_checks.search.linking import linked
from proofs_checks.search.reduction import library
from symbolic.text import claim_to_text

CLAIMS = library.claims()
PLACES = {claim.id: place for place, claim in enumerate(CLAIMS)}
TOOL = Path(__file__).parents[4] / "tools" / "prove_library.py"


def stored():
    return [json.loads(line) for line in library.CERTIFICATES.read_text(encoding="utf-8").splitlines()]


def test_there_is_one_certificate_for_each_lemma_and_no_other():
    assert [it["claim"] for it in stored()] == list(map(claim_to_text, CLAIMS)), "run `make library`"


def test_no_lemma_is_taken_on_trust():
    assert [claim.id for claim in CLAIMS if claim.is_fact] == []


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_the_kernel_accepts_it_with_no_fact_left(claim):
    whole = linked(library.stored_certificate(claim_to_text(claim)), library.stored_certificate)
    assert whole["facts"] == []
    assert check(claim, whole) == "proved"


@pytest.mark.parametrize("name", ["cauchy-schwarz", "op-product", "weyl", "det-update", "holder"])
def test_it_is_proved_again_from_the_lemmas_above_it(name, is_proved):
    assert is_proved(CLAIMS[PLACES[name]], 3000, library.shelf(PLACES[name]))


def test_the_tool_replaces_what_is_missing_or_broken_and_drops_what_is_stale(tmp_path, monkeypatch, capsys):
    first, second, third, fourth = stored()[:4]
    with monkeypatch.context() as patch:
        patch.setattr(library, "CERTIFICATES", tmp_path / "certificates.jsonl")
        patch.setattr(sys, "argv", [str(TOOL)])
        library.shelf()  # It keeps the whole library.
        patch.setattr(library, "claims", lambda: CLAIMS[:3])
        try:
            library.store([first, {**second, "steps": second["steps"][:1]}, fourth])
            assert runpy.run_path(str(TOOL))["main"]() == 0
            assert [it["claim"] for it in stored()] == [it["claim"] for it in (first, second, third)]
        finally:
            library._stored.cache_clear()
    assert capsys.readouterr().out.splitlines()[:-1] == [f"proved: {claim.id}" for claim in CLAIMS[1:3]]
