"""Verdicts within a budget of steps, so that no test here depends on the speed of the machine."""

import math
import re

import pytest

from proofs_checks.kernel import check
from proofs_checks.refute import Refuter
from proofs_checks.search import certify, prove
from symbolic.text import read_file

VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "vacuous"}
FIRST_LOOK = 20_000


def _verdict(claim, prover_steps, refuter_steps):
    refuter = Refuter(claim, certify)
    found = refuter.run(FIRST_LOOK, math.inf)
    if not found and (attempt := prove(claim, prover_steps, math.inf)).certificate:
        checked = check(claim, attempt.certificate)
        # A proof with no point that meets the hypotheses leaves open whether the claim is vacuous.
        return checked if checked == "vacuous" or attempt.admissible else "unknown"
    found = refuter.run(refuter_steps, math.inf)
    return check(claim, found.certificate) if found else "unknown"


def _labelled(path):
    labels = dict(re.findall(r"^claim (\S+).*?# expect: (\w+)", path.read_text(encoding="utf-8"), re.S | re.M))
    return [(claim, VERDICTS[labels[claim.id]]) for claim in read_file(path).claims if claim.is_scalar]


@pytest.fixture(scope="session")
def verdict():
    """The kernel's verdict on what the refuter and the prover find in so many steps, or `unknown`."""
    return _verdict


@pytest.fixture(scope="session")
def labelled():
    """The scalar claims of a file, each with the verdict that its `# expect:` line calls for."""
    return _labelled
