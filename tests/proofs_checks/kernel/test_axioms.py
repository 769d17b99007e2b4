"""The refuter attacks the scalar axioms. The others are in test_matrix_axioms.py."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from pathlib import Path

import pytest

from numeric.evaluate import Undefined, evaluate
from proofs_checks import kernel, search
from proofs_checks.kernel.certificates import axiom_claims, axioms
from proofs_checks.refute import Refuter
from symbolic.text import read_file

WRITTEN = read_file(Path(kernel.__file__).with_name("axioms.bounds")).claims
AXIOMS = [claim for claim in WRITTEN if claim.is_scalar]
STEPS = 30_000
GRID = {"int": (-2, -1, 0, 1, 2, 3), "real": (-1, 0, Fraction(1, 2), 1, 2)}


def attacked(claim):
    refuter = Refuter(claim, search.certify)
    return refuter.run(STEPS, math.inf) or refuter.uncertified


def holds(formula, point):
    if formula.op != "chain":
        return (all if formula.op == "and" else any)([holds(part, point) for part in formula.args])
    sides = [float(evaluate(side, point)) for side in formula.args]
    signs = ["=" if abs(a - b) < 1e-12 else "<" if a < b else ">" for a, b in pairwise(sides)]
    return all(sign in symbol for sign, symbol in zip(signs, formula.value, strict=True))


@pytest.mark.parametrize("claim", AXIOMS, ids=lambda claim: claim.id)
def test_the_refuter_finds_nothing(claim):
    assert not attacked(claim)


@pytest.mark.parametrize("claim", [claim for claim in AXIOMS if claim.assumptions], ids=lambda claim: claim.id)
def test_the_same_attack_finds_a_missing_hypothesis(claim):
    assert attacked(replace(claim, assumptions=()))


@pytest.mark.parametrize("claim", AXIOMS, ids=lambda claim: claim.id)
def test_an_axiom_is_defined_and_true_on_a_grid_of_edge_cases(claim):
    """The kernel leaves out the definedness of an axiom's conclusion, so its hypotheses must imply that."""
    met = 0
    each = 4 if len(claim.variables) > 4 else None  # So that the grid stays small.
    for values in product(*(GRID[declared.sort][:each] for declared in claim.variables)):
        point = {declared.term: value for declared, value in zip(claim.variables, values, strict=True)}
        try:
            if not all(holds(hypothesis, point) for hypothesis in claim.hypotheses):
                continue
        except Undefined:
            continue
        assert holds(*claim.conclusions, point), point
        met += 1
    assert met


def test_the_kernel_has_just_these_axioms():
    assert list(axioms()) == [claim.id for claim in WRITTEN]
    assert tuple(axiom_claims().values()) == WRITTEN  # Each is read by itself.
