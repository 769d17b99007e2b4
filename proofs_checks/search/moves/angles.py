"""Write sines and cosines in those of simpler angles, and get rid of the squares of one of the two."""

from collections.abc import Iterator
from functools import partial

from proofs_checks.kernel.core import ONE
from proofs_checks.search.algebra import NOUGHT, Atom, Poly, is_counting, rational_gcd
from proofs_checks.search.context import Context
from proofs_checks.search.elaborate import derive
from proofs_checks.search.facts import Fact, sign_formula
from proofs_checks.search.functions import MAX_PEELED, angle_sum
from proofs_checks.search.goals import Goal, Later, Move
from proofs_checks.search.steps import axiom


def moves(goal: Goal) -> Iterator[Later]:
    waves = _waves(goal.poly)
    if len({atom.args for atom in waves}) > 1:
        yield Later(0.0, partial(_in_simple_angles, goal))
    for kind in ("cos", "sin") if len(waves) > 1 else ():
        if any(atom.kind == kind and max(goal.poly.by_power(atom)) >= 2 for atom in waves):
            yield Later(0.3, partial(_without_squares, goal, kind))


def _waves(poly: Poly) -> list[Atom]:
    return [atom for atom in sorted(poly.inside) if atom.kind in ("sin", "cos") and atom.term.variables]


def _in_simple_angles(goal: Goal) -> Iterator[Move]:
    """The simple angles are the largest of which each summand of an angle is a multiple."""
    angles = [atom.args[0] for atom in _waves(goal.poly)]
    units = {m: rational_gcd(angle.terms.get(m, 0) for angle in angles) for angle in angles for m in angle.terms}
    if any(sum(abs(c) / units[m] for m, c in angle) > MAX_PEELED for angle in angles):
        return
    inner, poly = Context(goal.ctx.search, goal.ctx), goal.poly
    for _ in range(MAX_PEELED):
        for atom in _waves(poly):
            monomial, c = max(atom.args[0])
            peeled = Poly.of(monomial, units.get(monomial, abs(c)) * (1 if c > 0 else -1))
            if rest := atom.args[0] - peeled:
                inner.rewrites[atom.term] = angle_sum(goal.ctx, atom.term, rest, peeled)
        inner.normals.clear()
        poly = inner.normal(goal.poly.term).poly.expanded

    def finish(facts: list[Fact]) -> Fact:
        return Fact(goal.poly, facts[0].strict, inner.proof_of(sign_formula(goal.poly, facts[0].strict), facts[0]))

    reduced = Goal(goal.ctx, poly, goal.strict)
    for kind in ("cos", "sin"):
        for move in _without_squares(reduced, kind):
            yield Move("angles", 0.3, move.needs, lambda facts, move=move: finish([move.finish(facts)]))  # type: ignore[misc]


def _without_squares(goal: Goal, kind: str) -> Iterator[Move]:
    """The remainder on division by `sin^2 + cos^2 - 1`, for each angle."""
    ctx, poly, quotients = goal.ctx, goal.poly, []
    for atom in (atom for atom in goal.poly.atoms if atom.kind == kind):
        other = ctx.table.function("sin" if kind == "cos" else "cos", *atom.args)
        quotient = NOUGHT
        while high := [(e, factor) for e, factor in poly.by_power(atom).items() if is_counting(e) and e >= 2]:
            multiple = high[-1][1] * atom.power(high[-1][0] - 2)
            poly, quotient = poly - multiple * (atom.power(2) + other.power(2) - 1), quotient + multiple
        quotients += [(quotient, atom.args[0])] * bool(quotient)

    def finish(facts: list[Fact]) -> Fact:
        [fact], formula = facts, sign_formula(goal.poly, facts[0].strict)
        identities = [(quotient.term, axiom("pythagoras", a=angle.term)) for quotient, angle in quotients]
        return Fact(goal.poly, fact.strict, lambda: derive(ctx, formula, [(ONE, fact.proof()), *identities]))

    yield Move("pythagoras", 0.3, [goal.need(poly.expanded)], finish)
