"""Proofs within a budget of steps, so that no test here depends on the speed of the machine."""

import math

import pytest

from proofs_checks.kernel import check
from proofs_checks.lines import lemmas_of
from proofs_checks.search.linking import linked
from proofs_checks.search.reduction import library
from proofs_checks.search.reduction.lemmas import Shelf
from proofs_checks.search.reduction.scripts import follow
from symbolic.text import claim_to_text


def _is_proved(claim, steps, shelf=None):
    certificates, shelf = {}, shelf or library.shelf()

    def certify(claim):
        for lemma in lemmas_of(claim):
            if not Shelf.is_axiom(lemma) and not known(claim_to_text(lemma)):
                certificates[claim_to_text(lemma)] = certify(lemma)
        return follow(claim, shelf, steps, math.inf).certificate

    def known(text):
        return certificates.get(text) or library.stored_certificate(text)

    certificate = certify(claim)
    return certificate is not None and check(claim, linked(certificate, known)) == "proved"


@pytest.fixture(scope="session")
def is_proved():
    """Whether the search finds a proof, in so many steps a line. The kernel is given no fact, and must accept it."""
    return _is_proved
