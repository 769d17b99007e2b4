"""The lemmas that the moves lean on are true, and each follows from those above it."""

import json
import math
from pathlib import Path

import pytest

from proofs_checks import search
from proofs_checks.kernel import check
from proofs_checks.kernel.certificates import axiom_claims
from proofs_checks.refute import Refuter
from proofs_checks.search import certify, lemmas
from proofs_checks.search.prover import prove_lemma
from symbolic.text import read_file

LEMMAS = read_file(Path(search.__file__).with_name("lemmas.bounds")).claims
each_lemma = pytest.mark.parametrize("lemma", LEMMAS, ids=lambda lemma: lemma.id)


def test_no_lemma_hides_an_axiom_or_another_lemma():
    assert list(lemmas.LEMMAS.values()) == list(LEMMAS)
    assert not lemmas.LEMMAS.keys() & axiom_claims().keys()


@each_lemma
def test_its_stored_proof_is_current(lemma):
    stored = lemmas.PROOFS.read_text(encoding="utf-8").splitlines()
    assert len(stored) == len(LEMMAS), "run `make library`"
    assert check(lemma, json.loads(stored[LEMMAS.index(lemma)])) == "proved"


@each_lemma
def test_it_can_be_proved_again_from_those_above_it(lemma):
    assert check(lemma, prove_lemma(lemma, LEMMAS.index(lemma))) == "proved"


@each_lemma
def test_the_refuter_finds_nothing_against_it(lemma):
    refuter = Refuter(lemma, certify)
    assert refuter.run(60_000, math.inf) is None
    assert refuter.uncertified is None
