"""Writing a claim in another way may cost it its verdict, but never gives it a different one."""

import random
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

from symbolic.terms import Term, apply, number, substitute, variable

CORPUS = Path(__file__).parents[2] / "corpus"
SAMPLE = {"theory": 4, "peers": 4, "steps": 4, "reports": 3, "wrong": 9}  # The held-out claims stay out of the tests.
PROVER_STEPS = 80
REFUTER_STEPS = 40_000
SCALES = (Fraction(1, 1000), Fraction(2, 7), Fraction(3), Fraction(250))


def changed(claim, change):
    """With a function applied to each range, hypothesis and goal."""

    def variables():
        for declared in claim.variables:
            low, high = (end and change(end) for end in (declared.low, declared.high))
            yield replace(declared, term=change(declared.term), low=low, high=high)

    def statements(old):
        return tuple(replace(statement, formula=change(statement.formula)) for statement in old)

    return replace(
        claim, variables=tuple(variables()), assumptions=statements(claim.assumptions), goals=statements(claim.goals)
    )


def without_ranges(claim):
    """With the ranges as assumptions, which frees the order of the declarations."""
    return replace(
        claim,
        variables=tuple(replace(declared, low=None, high=None) for declared in claim.variables),
        assumptions=tuple(replace(claim.goals[0], formula=formula, link_positions=()) for formula in claim.hypotheses),
    )


def shuffled(items, rng):
    return tuple(rng.sample(items, len(items)))


def renamed(claim, rng):
    names = {d.term: variable(f"v{k}", d.sort) for k, d in enumerate(shuffled(claim.variables, rng))}
    return changed(claim, lambda term: substitute(term, names))


def statements_reordered(claim, rng):
    claim = without_ranges(claim)
    return replace(claim, variables=shuffled(claim.variables, rng), assumptions=shuffled(claim.assumptions, rng))


def summands_reordered(claim, rng):
    @cache  # So that every use of a `let` keeps the same body.
    def reorder(term):
        args = tuple(map(reorder, term.args))
        return Term(term.op, shuffled(args, rng) if term.op in ("add", "mul", "and", "or") else args, term.value)

    return changed(claim, reorder)


def sides_rescaled(claim, rng):
    def rescale(term):
        if term.op in ("and", "or"):
            return apply(term.op, *map(rescale, term.args))
        if term.op != "chain":
            return term
        scale = number(rng.choice(SCALES))
        return Term("chain", tuple(apply("mul", scale, side) for side in term.args), term.value)

    return changed(claim, rescale)


def variables_rescaled(claim, rng):
    claim = without_ranges(claim)
    units = {d.term: apply("mul", number(rng.choice(SCALES)), d.term) for d in claim.variables if d.sort == "real"}
    return replace(changed(claim, lambda term: substitute(term, units)), variables=claim.variables)


@pytest.fixture(scope="module")
def decided(labelled, verdict):
    """A sample of the corpus, less the claims that the budget does not decide as they are written."""
    rng = random.Random(0)
    drawn = [pair for name, count in SAMPLE.items() for pair in rng.sample(labelled(CORPUS / f"{name}.bounds"), count)]
    outcomes = [(claim, label, verdict(claim, PROVER_STEPS, REFUTER_STEPS)) for claim, label in drawn]
    return [outcome for outcome in outcomes if outcome[2] != "unknown"]


def test_the_sample_has_true_and_false_claims_decided_as_labelled(decided):
    assert [claim.id for claim, label, found in decided if found != label] == []
    verdicts = [found for *_, found in decided]
    assert min(verdicts.count("proved"), verdicts.count("refuted")) >= 5


@pytest.mark.parametrize(
    "restate", [renamed, statements_reordered, summands_reordered, sides_rescaled, variables_rescaled]
)
def test_a_verdict_survives(restate, decided, verdict):
    outcomes = [
        (claim.id, before, verdict(restate(claim, random.Random(claim.id)), PROVER_STEPS, REFUTER_STEPS))
        for claim, _, before in decided
    ]
    assert [outcome for outcome in outcomes if outcome[2] not in ("unknown", outcome[1])] == []
    lost = [name for name, _, after in outcomes if after == "unknown"]
    assert len(lost) <= len(outcomes) / 4, lost  # Or a search that always gave up would pass.
