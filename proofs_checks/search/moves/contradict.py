"""Arguing backwards: deny the goal and refute a hypothesis, or refute one where no point meets them all."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from proofs_checks.kernel.core import negative
from proofs_checks.search.algebra import UNIT
from proofs_checks.search.context import Context
from proofs_checks.search.facts import Fact, ready, sign_formula
from proofs_checks.search.goals import Goal, Later, Move, Moves, Need, difficulty
from proofs_checks.search.moves.close import with_products
from proofs_checks.search.moves.split import joined_cases
from proofs_checks.search.moves.squares import sum_of_squares
from proofs_checks.search.steps import Proof, Step, assumed, contradiction, cut, once
from symbolic.terms import Term, apply, subterms

Premise = tuple[Term, Proof]


def _weight(premise: Premise) -> int:
    return sum(1 for _ in subterms(premise[0]))


def _premises(ctx: Context) -> list[tuple[Context, Premise]]:
    """Those that said something new, the latest and largest first."""
    return [
        (owner, premise)
        for owner in ctx.lineage()
        for premise in sorted(owner.premises, key=_weight, reverse=True)
        if premise[0] not in owner.idle
    ]


def in_void(goal: Goal) -> Iterator[Later]:
    ctx = goal.ctx

    def concluded(absurdity: Proof) -> Fact:
        ctx.absurdity = absurdity
        return ctx.from_absurdity(goal.poly, absurdity)

    # The first context without points is to blame.
    premises = sorted(
        _premises(ctx),
        key=lambda pair: not (pair[0].parent and pair[0].parent.points.count and not pair[0].points.count),
    )
    # Whichever premise is refuted, the hardest of them has to be understood.
    hardest = max((difficulty(fact.poly) for fact in ctx.facts), default=0.0)
    for rank, (owner, premise) in enumerate(premises[:6]):
        yield Later(rank * 0.7 - 2, partial(_refuting, ctx, owner, premise, [], 0.3 * rank - 2, concluded, hardest))


def _denial(goal: Goal) -> Term:
    return sign_formula(-goal.poly, not goal.strict)


def _since_denial_is_absurd(goal: Goal, absurdity: Proof) -> Fact:
    claim = sign_formula(goal.poly, goal.strict)
    granted, denied = (
        Fact(goal.poly, goal.strict, lambda: assumed(claim)),
        goal.ctx.from_absurdity(goal.poly, absurdity),
    )
    return joined_cases(goal.poly, goal.poly.term, [(claim, granted), (_denial(goal), denied)])


def by_denial(goal: Goal, known: Fact, opposite: Callable[[Fact], Fact]) -> Fact:
    """The goal, since `opposite` turns its denial into the denial of a known fact."""
    denial = Fact(-goal.poly, not goal.strict, lambda: assumed(_denial(goal)))
    return _since_denial_is_absurd(goal, goal.ctx.contradiction(known, opposite(denial)))


def moves(goal: Goal) -> Iterator[Later]:
    ctx = goal.ctx
    if "contradict" in ctx.origins or not ctx.points.count or ctx.search.nesting > 1:
        return
    denial, concluded = _denial(goal), partial(_since_denial_is_absurd, goal)

    if any(len(fact.poly.variables) > 1 and not goal.poly.inside.isdisjoint(fact.poly.variables) for fact in ctx.facts):
        yield Later(3.0, partial(_by_products, goal))

    # Only a hypothesis that no other move can read a bound from.
    suspects = [
        (owner, premise)
        for owner, premise in _premises(ctx)
        if premise[0].op != "=" and premise[0].depth > 4 and premise[0].variables & goal.poly.term.variables
    ]
    for rank, (owner, premise) in enumerate(sorted(suspects, key=lambda pair: -_weight(pair[1]))[:2]):
        cost = 2.5 + 2 * rank + (0 if not goal.ctx.origins - {None} else 2)
        yield Later(cost, partial(_refuting, ctx, owner, premise, [denial], cost - 1.5, concluded))


def _by_products(goal: Goal) -> Iterator[Move | Later]:
    """The goal's denial may be needed as a factor, which no closing move on the goal itself can try."""
    inner, denial = Context(goal.ctx.search, goal.ctx), _denial(goal)
    inner.points = inner.points.where(np.arange(0))
    inner.facts.append(Fact(-goal.poly, not goal.strict, partial(assumed, denial)))
    absurd = Goal(inner, -UNIT, False)

    def closing(found: Moves) -> Iterator[Move]:
        for move in found:
            if isinstance(move, Move):
                fact = move.finish([])
                yield Move(
                    "deny",
                    0,
                    [],
                    ready(
                        _since_denial_is_absurd(goal, inner.contradiction(fact, inner.combine(UNIT, [], constant=1)))
                    ),
                )

    yield from closing(with_products(absurd))
    yield Later(4.0, lambda: closing(sum_of_squares(absurd, False)))


def _refuting(
    ctx: Context,
    owner: Context,
    premise: Premise,
    extra: list[Term],
    cost: float,
    concluded: Callable[[Proof], Fact],
    hardest: float = 0,
) -> Iterator[Move]:
    """Assume all the other premises, and the extra formulas, and show that this premise is false."""
    assert owner.parent is not None
    formula, proof = premise
    later = list(ctx.lineage())[: list(ctx.lineage()).index(owner) + 1]
    others = [other for context in reversed(later) for other in context.premises if other[0] is not formula]
    formulas = [other for other, _ in others] + extra
    rest = owner.parent.assuming(*formulas, origin="contradict") if formulas else owner.parent
    if not rest.points.count and (extra or "contradict" in ctx.origins):
        return
    for term in [negative(formula.args[0])] + [formula.args[0]] * (formula.op == "="):
        denial = apply(">=" if formula.op == ">" else ">", term)
        poly = rest.normal(term).poly.expanded

        def finish(facts: list[Fact], denial: Term = denial) -> Fact:
            denied = rest.proof_of(denial, facts[0])

            def build() -> Step:
                return contradiction(proof(), cut(denied(), *(shown() for _, shown in others)))

            return concluded(once(build))

        if rest.points.allows(poly, denial.op == ">"):
            yield Move(
                "contradict",
                cost + 12 * (not rest.points.count) + max(0, hardest - difficulty(poly)),
                [Need(rest, poly, denial.op == ">")],
                finish,
            )
