"""Goals with `and` and `or`, and the cases that hypotheses and functions with pieces call for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple

from proofs_checks.kernel.core import FALSE, MINUS_ONE, ONE, negative
from proofs_checks.kernel.sorts import SIGNS
from proofs_checks.search.direct.atoms import PIECES, VARIABLES, explain, sides
from proofs_checks.search.direct.cone import Budget
from proofs_checks.search.direct.known import Known
from proofs_checks.search.direct.packed import OutOfReach
from proofs_checks.search.direct.signs import combined
from proofs_checks.search.lemmas import applied
from proofs_checks.search.steps import Proof, Step, antisymmetry, assumed, axiom, by_cases, cut, instantiated
from symbolic.terms import Term, apply

OPERATIONS = 20_000
_MOST_SPLITS = 4  # On one path.


def prove_directly(hypotheses: Sequence[Term], goal: Term) -> Step | None:
    """A step that shows a scalar formula of the kernel from the others. Only the last check runs all its rules."""
    known = Known(Budget(OPERATIONS))
    with suppress(OutOfReach):
        for formula in hypotheses:
            known.learn(formula, partial(assumed, formula))
        _read(known, goal)
        explain(known)
        return (proof := _established(known, goal, _MOST_SPLITS)) and proof()
    return None


def _read(known: Known, formula: Term) -> None:
    for part in formula.args:
        known.atoms.expanded(part) if formula.op in SIGNS else _read(known, part)


def _established(known: Known, formula: Term, splits: int) -> Proof | None:
    if formula.op == "and":
        return _each(formula, lambda part: _established(known, part, splits))
    if known.alternatives or _open_piece(known):
        if proof := _at_once(known, formula, is_brief=True):
            return proof
        if split := _split(known):
            return _by_cases(split, formula, splits - 1) if splits else None
    if (proof := _at_once(known, formula)) or formula.op not in (">", ">=") or formula is FALSE:
        return proof
    return _by_contradiction(known, formula)


def _each(formula: Term, prove: Callable[[Term], Proof | None]) -> Proof | None:
    proofs = [*takewhile(bool, map(prove, formula.args))]
    return (lambda: Step("both", [proof() for proof in proofs if proof])) if len(proofs) == len(formula.args) else None


def _at_once(known: Known, formula: Term, is_brief: bool = False) -> Proof | None:
    if formula.op == "and":
        return _each(formula, partial(_at_once, known, is_brief=is_brief))
    if formula.op == "or":
        one = next(filter(None, (_at_once(known, case, is_brief) for case in formula.args)), None)
        return one and (lambda: Step("either", [one()], formula))
    if formula.op not in SIGNS:
        return None
    if (proof := known.shown(formula, is_brief)) or formula.op != "=":
        return proof
    above = known.shown(apply(">=", formula.args[0]), is_brief)
    below = above and known.shown(apply(">=", negative(formula.args[0])), is_brief)
    return (lambda: antisymmetry(formula, above(), below())) if above and below else None


def _assuming(known: Known, formula: Term) -> Known:
    inner = known.copy()
    inner.learn(formula, partial(assumed, formula))
    explain(inner)
    return inner


def _by_contradiction(known: Known, goal: Term) -> Proof | None:
    """The denial of a goal can be multiplied by other facts, as the goal itself cannot."""
    denial = apply(">" if goal.op == ">=" else ">=", negative(goal.args[0]))
    if not (absurdity := _assuming(known, denial).shown(FALSE)):
        return None

    def branch(place: int, case: Step) -> Step:
        if place == 0 or (place == 1 and goal.op == ">="):
            return combined(goal, [(ONE, case)])
        denied = combined(denial, [(MINUS_ONE if place == 1 else ONE, case)])
        return cut(Step("absurd", [absurdity()], goal), denied)

    return lambda: by_cases(applied("trichotomy", a=goal.args[0])[1](), branch)


class _Split(NamedTuple):
    """`proof` shows that one of the cases holds."""

    known: Known
    cases: Sequence[Term]
    proof: Proof


def _open_piece(known: Known) -> Term | None:
    terms = known.atoms.terms
    return next((term for atom, term in terms.items() if term.op in PIECES and not atom & known.explained), None)


def _split(known: Known) -> _Split | None:
    """It first settles what needs no split."""
    while piece := _open_piece(known):
        if not any(known.shown(side, is_brief=True) for side in sides(piece)):
            return _Split(known, sides(piece), partial(_either_side, piece))
        explain(known)
    while known.alternatives and _at_once(known, known.alternatives[-1], is_brief=True):
        known.alternatives.pop()
    if not known.alternatives:
        return None
    known = known.copy()
    formula = known.alternatives.pop()
    return _Split(known, formula.args, known.proofs[formula])


def _by_cases(split: _Split, goal: Term, splits: int) -> Proof | None:
    branches = []
    for case in split.cases:
        if not (branch := _established(_assuming(split.known, case), goal, splits)):
            return None
        branches.append(branch)
    return lambda: Step("cases", [split.proof(), *(branch() for branch in branches)])


def _either_side(piece: Term) -> Step:
    return instantiated(_total_order(len(piece.args)), [], dict(zip(VARIABLES, piece.args, strict=False)))


@cache
def _total_order(count: int) -> Step:
    """`a >= b or b >= a`, or with one variable the same for b = 0."""
    either = apply("or", *sides(apply("max", *VARIABLES[:count])))

    def branch(place: int, case: Step) -> Step:
        return Step("either", [combined(either.args[place == 2], [(ONE, case)])], either)

    return by_cases(axiom("trichotomy", a=either.args[0].args[0]), branch)
