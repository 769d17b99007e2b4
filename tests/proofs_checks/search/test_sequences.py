"""The search finds the routine steps on sequences and expectations alone, and proves none of their false neighbours."""

import math
from pathlib import Path

import pytest

from bounds.library import PAPER
from proofs_checks.kernel import check
from proofs_checks.search.linking import linked
from proofs_checks.search.reduction import library
from proofs_checks.search.reduction.scripts import follow
from symbolic.text import read, read_file

STEPS = 3000
GALLERY = Path(__file__).with_name("sequences.bounds")
EXAMPLES = Path(__file__).parents[3] / "examples" / "sequences.bounds"
OF_THE_PAPER = ("unit-cube-curved", "cube-curved", "chain-drift", "proposition-B.4-repaired")
TRUE = [claim for path in (GALLERY, EXAMPLES) for claim in read_file(path).claims]
TRUE += [claim for path in PAPER for claim in read_file(path).claims if claim.id in OF_THE_PAPER]
SLIPS = {
    "termwise": ("show sum(a(t), t, 1, n) <= sum(b(t)", "show sum(a(t), t, 1, n) < sum(b(t)"),
    "telescoping": ("<= f(0)", "<= f(n)"),
    "harmonic": (">= n^2", ">= n^2 + 1"),
    "linear-growth": ("e(0) + t*c", "e(0) + (t - 1)*c"),
    "e-square": ("^2 <= E(Y(w)^2", "^2 = E(Y(w)^2"),
    "e-sample": ("assume E(Y(w), w ~ D) = 0", "assume n >= 1"),
    "predicate": ("good(0) and", "good(n + 1) and"),
}


@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim.id)
def test_it_is_proved_from_the_axioms(claim):
    progress = follow(claim, library.shelf(), STEPS, math.inf)
    assert not progress.open
    certificate = linked(progress.certificate, library.stored_certificate)
    assert certificate["facts"] == []
    assert check(claim, certificate) == "proved"


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_not_proved(name):
    text, (right, wrong) = GALLERY.read_text(encoding="utf-8"), SLIPS[name]
    assert text.count(right) == 1
    [claim] = [claim for claim in read(text.replace(right, wrong)).claims if claim.id == name]
    assert follow(claim, library.shelf(), STEPS / 10, math.inf).certificate is None
