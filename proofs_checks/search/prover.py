"""From a claim to a certificate."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from numeric.margins import conjuncts, may_meet
from numeric.sampling import sample
from numeric.wide import Wides
from proofs_checks.kernel.core import FALSE, compare
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.sorts import SIGNS
from proofs_checks.kernel.statements import assumptions_of, required_theorem
from proofs_checks.relevance import groups
from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.context import POINTS, Context, as_constraint
from proofs_checks.search.direct import prove_directly
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.engine import Exhausted, Search
from proofs_checks.search.facts import Mismatch
from proofs_checks.search.formulas import Unproved, absurdity, establish, under
from proofs_checks.search.points import LONGEST_SERIES, Points
from proofs_checks.search.steps import Proof, Step, assumed, certificate
from proofs_checks.search.stuck import stuck_subgoal
from symbolic.claims import Claim
from symbolic.terms import Term, apply, subterms

STRONG_DOUBT = 100  # A sample point that seems to fail counts as so many steps without a proof.
LEMMA_STEPS = 3000
WITNESS_STEPS = 1500
STACK_DEPTH = 20_000  # Proofs are built by recursion, a few frames for each step on their longest path.
GIVING_UP = (Unproved, Exhausted, TooLarge, Mismatch, Refusal, RecursionError)


@dataclass(frozen=True)
class Attempt:
    certificate: dict[str, Any] | None
    admissible: bool  # Whether a point that meets the hypotheses was seen.
    stuck: str = ""
    last: Step | None = field(default=None, compare=False)  # While it lives, the kernel finds its terms already made.


@contextmanager
def searching() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, STACK_DEPTH))
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        sys.setrecursionlimit(limit)


class Problem(NamedTuple):
    """The kernel's hypotheses, and the same as `constraints` in the language, which the sampler reads."""

    variables: Sequence[Term]
    constraints: Sequence[Term]
    hypotheses: Sequence[Term]

    @staticmethod
    def of(claim: Claim) -> "Problem":
        return Problem([variable.term for variable in claim.variables], claim.hypotheses, assumptions_of(claim))

    def sampled(self) -> Points:
        columns = sample(self.variables, self.constraints, POINTS) if self.variables else {}
        columns = {term: columns.get(term, np.zeros(0)) for term in self.variables}
        return Points(columns, len(columns[self.variables[0]]) if self.variables else 1)


def _related(formulas: Sequence[Term], goal: Term) -> list[Term]:
    """Those that share a variable with the goal, or with another that does."""
    linked = groups([goal.variables, *(formula.variables for formula in formulas)])
    reach = next((group for group in linked if group & goal.variables), frozenset())
    return [formula for formula in formulas if formula.variables <= reach]


def _theorem(search: Search, problem: Problem, points: Points, goal: Term) -> tuple[Proof, Context]:
    for variable in problem.variables:
        search.table.variable(variable)
    base = Context(search)
    base.points = points.where(np.zeros(points.count, dtype=bool)) if problem.variables else points
    root = Context(search, base)
    root.points, root.constraints = points, list(problem.constraints)
    used = _related(problem.hypotheses, goal) if points.count and goal is not FALSE else problem.hypotheses
    then: Callable[[Context], Proof] = absurdity if goal is FALSE else lambda ctx: establish(ctx, goal)
    proof = under(root, [(formula, partial(assumed, formula)) for formula in used], then, is_sampled=True)
    # A proof that was found is worth writing out.
    search.steps_left, search.deadline, search.is_hopeless = LEMMA_STEPS, math.inf, lambda _: False
    return proof, root


def prove_lemma(claim: Claim, place: int) -> dict[str, Any]:
    """A certificate for the lemma at this place in `lemmas.bounds`. Raises one of `GIVING_UP` if none is found."""
    problem, goal = Problem.of(claim), required_theorem(claim, "proved", {})[1]
    with searching():
        proof, _ = _theorem(Search(LEMMA_STEPS, math.inf, place), problem, problem.sampled(), goal)
        return certificate(claim, "proved", {}, proof())


def prove_at_once(claim: Claim, verdict: str) -> Attempt:
    """A brief try at `proved` or `vacuous`, with no sample points."""
    with searching():
        last = prove_directly(*required_theorem(claim, verdict, {}))
        return Attempt(certificate(claim, verdict, {}, last) if last else None, admissible=False, last=last)


def prove(claim: Claim, steps: int, deadline: float, is_refuted: Callable[[int], object] = lambda _: False) -> Attempt:
    """Look for a proof of the claim, or, if no point seems to meet its hypotheses, of their contradiction.

    It stops if `is_refuted`, which it asks now and then, with the steps that it has spent as a measure of its doubt.
    """
    with searching():
        problem = Problem.of(claim)
        points = problem.sampled()
        if _seems_false(claim, points) and is_refuted(STRONG_DOUBT):
            return Attempt(None, admissible=True)
        is_closed = not claim.variables and bool(claim.hypotheses)
        verdicts = ["proved"] if points.count and not is_closed else ["vacuous", "proved"]
        stuck = ""
        for place, verdict in enumerate(verdicts):
            share = 1 if verdict == "proved" else 0.7
            until = time.monotonic() + share * (deadline - time.monotonic())
            search = Search(int(steps * (share if not place else 0.3)), until)
            # Where no point was found, the refuter is unlikely to find one soon.
            search.is_hopeless = is_refuted if points.count else lambda spent: is_refuted(spent // 8)
            try:
                proof, root = _theorem(search, problem, points, required_theorem(claim, verdict, {})[1])
                last = proof()
                return Attempt(certificate(claim, verdict, {}, last), root.points.count > 0, last=last)
            except GIVING_UP as reason:
                stuck = stuck_subgoal(search.attempted, reason)
        return Attempt(None, points.count > 0, stuck)


def _seems_false(claim: Claim, points: Points) -> bool:
    wides = Wides(dict(points.columns), LONGEST_SERIES)
    goals = (part for formula in claim.conclusions for part in conjuncts(formula))
    return bool(points.count) and not all(np.all(may_meet(goal, wides)) for goal in goals)


def prove_formula(hypotheses: Sequence[Term], goal: Term, steps: int, deadline: float) -> tuple[Step | None, int]:
    """A step that shows a scalar formula of the kernel from some of the others, and the steps that the search took."""
    variables = [term for term in subterms(goal, *hypotheses) if term.op == "var"]
    constraints = [written for formula in hypotheses if (written := _as_written(formula))]
    problem, search = Problem(variables, constraints, hypotheses), Search(steps, deadline)
    try:
        points = problem.sampled()
        if points.count and variables and (goal is FALSE or _is_seen_false(goal, points)):
            return None, 0
        proof, _ = _theorem(search, problem, points, goal)
        return proof(), 0
    except GIVING_UP:
        return None, steps - max(0, search.steps_left)


def _as_written(formula: Term) -> Term | None:
    if formula.op not in ("and", "or"):
        return as_constraint(formula) if formula.op in SIGNS else None
    parts = [written for part in formula.args if (written := _as_written(part))]
    return apply(formula.op, *parts) if parts and len(parts) == len(formula.args) else None


def _is_seen_false(goal: Term, points: Points) -> bool:
    written = _as_written(goal)
    if written is None:
        return False
    failures = ~may_meet(written, Wides(dict(points.columns), LONGEST_SERIES))
    return bool(np.sum(failures) > points.count / 50)  # A few may be due to equations that hold only to rounding.


def certify(
    claim: Claim, witness: Mapping[str, Term], verdict: str, deadline: float, partial_proof: Step | None = None
) -> dict[str, Any] | None:
    """A certificate that the claim is `refuted` or `undefined` at a point. `partial_proof` has some of its parts."""
    with searching():
        try:
            search = Search(WITNESS_STEPS, deadline)
            ctx, known = Context(search, Context(search)), partial_proof.formula.args if partial_proof else ()
            steps = [
                Step("part", [partial_proof], part) if partial_proof and part in known else establish(ctx, part)()
                for part in required_theorem(claim, verdict, witness)[1].args
            ]
            return certificate(claim, verdict, witness, Step("both", steps))
        except GIVING_UP:
            return None


def simplified(term: Term) -> Term:
    """A closed term in normal form, or as it was. The kernel has checked that the two are equal."""
    with searching():
        try:
            search = Search(WITNESS_STEPS, math.inf)
            ctx = Context(search, Context(search))
            equal = ctx.normal(meaning(term))
            result = ctx.cancelled(equal.poly).term
            is_theorem = not derive(ctx, compare(equal.term, "=", result), added(*equal.steps)).theorem.assumptions
        except GIVING_UP:
            return term
        return result if is_theorem else term
