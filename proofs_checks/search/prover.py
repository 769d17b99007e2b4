"""From a claim to a certificate."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from numeric.sampling import sample
from proofs_checks.kernel.core import compare, meaning
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.statements import required_theorem
from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.context import POINTS, Context
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.engine import Exhausted, Search
from proofs_checks.search.facts import Mismatch
from proofs_checks.search.formulas import Unproved, absurdity, establish, under
from proofs_checks.search.points import Points
from proofs_checks.search.steps import Proof, Step, assumed, certificate
from proofs_checks.search.stuck import stuck_subgoal
from symbolic.claims import Claim
from symbolic.terms import Term

LEMMA_STEPS = 3000
WITNESS_STEPS = 1500
STACK_DEPTH = 20_000  # Proofs are built by recursion, a few frames for each step on their longest path.
GIVING_UP = (Unproved, Exhausted, TooLarge, Mismatch, Refusal, RecursionError)


@dataclass(frozen=True)
class Attempt:
    certificate: dict[str, Any] | None
    admissible: bool  # Whether a point that meets the hypotheses was seen.
    stuck: str = ""


@contextmanager
def _searching() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, STACK_DEPTH))
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        sys.setrecursionlimit(limit)


def _sampled(claim: Claim) -> Points:
    variables = [variable.term for variable in claim.variables]
    columns = sample(variables, claim.hypotheses, POINTS) if variables else {}
    columns = {term: columns.get(term, np.zeros(0)) for term in variables}
    return Points(columns, len(columns[variables[0]]) if variables else 1)


def _related(formulas: tuple[Term, ...], goal: Term) -> list[Term]:
    """Those that share a variable with the goal, or with another that does."""
    reach, grown = goal.variables, True
    while grown:
        wider = reach.union(*(formula.variables for formula in formulas if formula.variables & reach))
        reach, grown = wider, wider != reach
    return [formula for formula in formulas if formula.variables <= reach]


def _theorem(search: Search, claim: Claim, points: Points, verdict: str) -> tuple[Step, Context]:
    hypotheses, conclusion = required_theorem(claim, verdict, {})
    for variable in claim.variables:
        search.table.variable(variable.term)
    base = Context(search)
    base.points = points.where(np.zeros(points.count, dtype=bool)) if claim.variables else points
    root = Context(search, base)
    root.points, root.constraints = points, list(claim.hypotheses)
    used = _related(hypotheses, conclusion) if points.count and verdict == "proved" else hypotheses
    then: Callable[[Context], Proof] = absurdity if verdict == "vacuous" else lambda ctx: establish(ctx, conclusion)
    proof = under(root, [(formula, partial(assumed, formula)) for formula in used], then, is_sampled=True)
    search.steps_left, search.deadline = LEMMA_STEPS, math.inf  # A proof that was found is worth writing out.
    return proof(), root


def _prove_lemma(claim: Claim, place: int) -> Step:
    step, _ = _theorem(Search(LEMMA_STEPS, math.inf, _prove_lemma, place), claim, _sampled(claim), "proved")
    return Step("part", [step], meaning(*claim.conclusions))


def prove(claim: Claim, steps: int, deadline: float) -> Attempt:
    """Look for a proof of the claim, or, if no point seems to meet its hypotheses, of their contradiction."""
    with _searching():
        points = _sampled(claim)
        is_closed = not claim.variables and bool(claim.hypotheses)
        verdicts = ["proved"] if points.count and not is_closed else ["vacuous", "proved"]
        stuck = ""
        for place, verdict in enumerate(verdicts):
            share = 1 if verdict == "proved" else 0.7
            until = time.monotonic() + share * (deadline - time.monotonic())
            search = Search(int(steps * (share if not place else 0.3)), until, _prove_lemma)
            try:
                step, root = _theorem(search, claim, points, verdict)
                return Attempt(certificate(claim, verdict, {}, step), admissible=root.points.count > 0)
            except GIVING_UP as reason:
                stuck = stuck_subgoal(search.attempted, reason)
        return Attempt(None, points.count > 0, stuck)


def certify(claim: Claim, witness: Mapping[str, Term], verdict: str, deadline: float) -> dict[str, Any] | None:
    """A certificate that the claim is `refuted` or `undefined` at a point."""
    with _searching():
        try:
            search = Search(WITNESS_STEPS, deadline, _prove_lemma)
            proof = establish(Context(search, Context(search)), required_theorem(claim, verdict, witness)[1])
            return certificate(claim, verdict, witness, proof())
        except GIVING_UP:
            return None


def simplified(term: Term) -> Term:
    """A closed term in normal form, or as it was. The kernel has checked that the two are equal."""
    with _searching():
        try:
            search = Search(WITNESS_STEPS, math.inf, _prove_lemma)
            ctx = Context(search, Context(search))
            equal = ctx.normal(meaning(term))
            result = ctx.cancelled(equal.poly).term
            is_theorem = not derive(ctx, compare(equal.term, "=", result), added(*equal.steps)).theorem.assumptions
        except GIVING_UP:
            return term
        return result if is_theorem else term
