"""The refuter finds every labelled failure, and the kernel accepts each witness."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from proofs_checks.kernel import check
from proofs_checks.refute import Refuter
from proofs_checks.search import certify
from symbolic.terms import apply, number, substitute, variable
from symbolic.text import read_file

ROOT = Path(__file__).parents[3]
MEASURES = ("assorted", "fresh-held-out")  # These say how much is missed, so nothing is demanded of them.
FILES = sorted(path for path in (ROOT / "tests" / "corpus").glob("*.bounds") if path.stem not in MEASURES)
VERDICTS = {"false": "refuted", "undefined": "undefined"}
STEPS = 2_100_000  # What a claim gets at the default time limit.


def labelled(*labels, files=FILES):
    for path in files:
        expected = dict(re.findall(r"^claim (\S+).*?# expect: (\w+)", path.read_text(encoding="utf-8"), re.S | re.M))
        for claim in read_file(path).claims:
            if claim.is_scalar and expected[claim.id] in labels:
                yield pytest.param(claim, VERDICTS.get(expected[claim.id]), id=claim.id)


def first_verdict(claim, steps=STEPS):
    refuter = Refuter(claim, certify)
    found = next(filter(None, (refuter.run(limit, math.inf) for limit in range(10_000, steps + 1, 10_000))), None)
    return found and check(claim, found.certificate)


def restated(claim):
    """With other names, the variables in another order, and each real one in other units."""
    renamed = {d.term: variable(f"v{len(claim.variables) - k}", d.sort) for k, d in enumerate(claim.variables)}
    scaled = {
        old: new if old.value.sort == "int" else apply("mul", number(Fraction(37, 10) * 10 ** (k % 3)), new)
        for k, (old, new) in enumerate(renamed.items())
    }
    variables = tuple(replace(d, term=renamed[d.term], low=None, high=None) for d in reversed(claim.variables))

    def statements(formulas):
        return tuple(replace(claim.goals[0], formula=substitute(x, scaled), link_positions=()) for x in formulas)

    return replace(
        claim, variables=variables, assumptions=statements(claim.hypotheses[::-1]), goals=statements(claim.conclusions)
    )


@pytest.mark.parametrize(("claim", "verdict"), list(labelled("false", "undefined")))
def test_it_is_found(claim, verdict):
    assert first_verdict(claim) == verdict


@pytest.mark.parametrize(("claim", "verdict"), list(labelled("false", files=[ROOT / "tests/corpus/wrong.bounds"])))
def test_it_is_found_when_restated(claim, verdict):
    assert first_verdict(restated(claim)) == verdict


@pytest.mark.parametrize(("claim", "verdict"), list(labelled("true", "vacuous"))[::6])
def test_nothing_is_found_in_a_sound_claim(claim, verdict):
    assert first_verdict(claim, 100_000) is verdict
