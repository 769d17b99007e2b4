"""Goals with `and` and `or`, and the cases that hypotheses and functions with pieces call for."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

from proofs_checks.kernel.core import ONE, negative
from proofs_checks.kernel.sorts import SIGNS
from proofs_checks.search.direct.atoms import explain, sides, turning
from proofs_checks.search.direct.cone import Budget
from proofs_checks.search.direct.known import Known
from proofs_checks.search.direct.packed import OutOfReach
from proofs_checks.search.direct.signs import combined
from proofs_checks.search.steps import Proof, Step, antisymmetry, assumed, axiom, by_cases
from symbolic.terms import Term, apply, variable

OPERATIONS = 30_000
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
        proofs = []
        for part in formula.args:
            if not (proof := _established(known, part, splits)):
                return None
            proofs.append(proof)
        return lambda: Step("both", [proof() for proof in proofs])
    return _at_once(known, formula) or (_by_cases(known, formula, splits - 1) if splits else None)


def _at_once(known: Known, formula: Term) -> Proof | None:
    if formula.op == "or":
        one = next(filter(None, (_established(known, case, 0) for case in formula.args)), None)
        return one and (lambda: Step("either", [one()], formula))
    if formula.op not in SIGNS:
        return None
    if (proof := known.shown(formula)) or formula.op != "=":
        return proof
    above = known.shown(apply(">=", formula.args[0]))
    below = above and known.shown(apply(">=", negative(formula.args[0])))
    return (lambda: antisymmetry(formula, above(), below())) if above and below else None


def _by_cases(known: Known, goal: Term, splits: int) -> Proof | None:
    pieces = (term for atom, term in known.atoms.terms.items() if not atom & known.explained and turning(term))
    if piece := next(pieces, None):
        cases, split = sides(piece), partial(_either_side, piece)
    else:
        while known.alternatives and _at_once(known, known.alternatives[-1]):
            known.alternatives.pop()
        if not known.alternatives:
            return None
        known = known.copy()
        formula = known.alternatives.pop()
        cases, split = formula.args, known.proofs[formula]
    branches = []
    for case in cases:
        inner = known.copy()
        inner.learn(case, partial(assumed, case))
        explain(inner)
        if not (branch := _established(inner, goal, splits)):
            return None
        branches.append(branch)
    return lambda: Step("cases", [split(), *(branch() for branch in branches)])


def _either_side(piece: Term) -> Step:
    general, variables = _total_order(len(piece.args))
    return Step("instance", [general], *(term for pair in zip(variables, piece.args, strict=True) for term in pair))


@cache
def _total_order(count: int) -> tuple[Step, list[Term]]:
    """`a >= b or b >= a`, or with one variable the same for b = 0."""
    variables = [variable(name) for name in "ab"[:count]]
    either = apply("or", *sides(apply("max", *variables)))

    def branch(place: int, case: Step) -> Step:
        return Step("either", [combined(either.args[place == 2], [(ONE, case)])], either)

    return by_cases(axiom("trichotomy", a=either.args[0].args[0]), branch), variables
