"""The lemmas that the moves lean on are true, and each follows from those above it."""

import math
from pathlib import Path

import pytest

from proofs_checks import search
from proofs_checks.kernel import check
from proofs_checks.kernel.certificates import axiom_claims
from proofs_checks.refute import Refuter
from proofs_checks.search import certify, lemmas, prove
from proofs_checks.search.prover import LEMMA_STEPS
from symbolic.text import read_file

LEMMAS = read_file(Path(search.__file__).with_name("lemmas.bounds")).claims
each_lemma = pytest.mark.parametrize("lemma", LEMMAS, ids=lambda lemma: lemma.id)


def test_no_lemma_hides_an_axiom_or_another_lemma():
    assert list(lemmas.LEMMAS.values()) == list(LEMMAS)
    assert not lemmas.LEMMAS.keys() & axiom_claims().keys()


@each_lemma
def test_it_is_proved_from_those_above_it(lemma, monkeypatch):
    place = LEMMAS.index(lemma)
    for withheld in LEMMAS[place:]:
        monkeypatch.setitem(lemmas._PLACES, withheld.id, math.inf)
    attempt = prove(lemma, LEMMA_STEPS, math.inf)
    assert attempt.certificate, attempt.stuck
    assert check(lemma, attempt.certificate) == "proved"
    assert attempt.admissible


@each_lemma
def test_the_refuter_finds_nothing_against_it(lemma):
    refuter = Refuter(lemma, certify)
    assert refuter.run(60_000, math.inf) is None
    assert refuter.uncertified is None
