"""A goal that is linear in a `min`, `max` or `abs` needs both of its two values to serve, or either one."""

from collections.abc import Iterator
from functools import partial

from proofs_checks.kernel.core import ONE
from proofs_checks.search.algebra import Atom, Poly
from proofs_checks.search.elaborate import derive
from proofs_checks.search.estimates import Estimate, estimates, of_poly
from proofs_checks.search.facts import Fact, sign_formula
from proofs_checks.search.goals import Goal, Later, Move, Need, size
from proofs_checks.search.moves.split import joined_cases
from proofs_checks.search.steps import Step, assumed, axiom
from symbolic.terms import Term

_AXIOMS = {"abs": ("abs-same", "abs-opposite"), "max": ("max-first", "max-second"), "min": ("min-first", "min-second")}


def moves(goal: Goal) -> Iterator[Move | Later]:
    for atom in goal.poly.atoms if goal.ctx.points.count else ():
        groups = goal.poly.by_power(atom)
        if atom.kind in _AXIOMS and set(groups) <= {0, 1} and not any(atom in it.inside for it in groups.values()):
            first, second = (atom.args[0], -atom.args[0]) if atom.kind == "abs" else atom.args
            each = [(goal.poly + groups[1] * (value - atom.poly)).expanded for value in (first, second)]
            holds = [goal.ctx.points.allows(poly, goal.strict) for poly in each]
            if all(holds):
                gap = (first - second) * (-1 if atom.kind == "min" else 1) if atom.kind != "abs" else first
                is_bounded = any(atom in fact.poly.atoms for fact in goal.ctx.facts)  # That would go to waste.
                cost = 6.0 if is_bounded else -0.5
                yield Move("both", cost, [*map(goal.need, each)], partial(_by_both, goal, atom, groups[1], gap))
            elif atom.kind != "abs":
                yield Later(-1.5, partial(_by_either, goal, atom))


def _by_both(goal: Goal, atom: Atom, factor: Poly, gap: Poly, facts: list[Fact]) -> Fact:
    """The atom takes its first value where `gap >= 0`."""
    values = {name: arg.term for name, arg in zip("ab", atom.args, strict=False)}

    def build(case: Term, name: str, fact: Fact) -> Step:
        parts = [(ONE, fact.proof()), (factor.term, axiom(name, assumed(case), **values))]
        return derive(goal.ctx, sign_formula(goal.poly, fact.strict), parts)

    cases = zip((sign_formula(gap, False), sign_formula(-gap, False)), _AXIOMS[atom.kind], facts, strict=True)
    each = [(case, Fact(goal.poly, fact.strict, partial(build, case, name, fact))) for case, name, fact in cases]
    return joined_cases(goal.poly, gap.term, each)


def _by_either(goal: Goal, atom: Atom) -> Iterator[Move]:
    """Where the simpler value does not serve, that is a hypothesis for the other."""
    ctx = goal.ctx
    found = (of_poly(ctx, goal.poly, False, leaf) for leaf in estimates(ctx, atom) if leaf.value in atom.args)
    bounds = sorted((it for it in found if it and atom not in it.value.inside), key=lambda it: size(it.value))
    if len(bounds) != 2:
        return
    first, second = bounds
    serves, fails = sign_formula(first.value, goal.strict), sign_formula(-first.value, not goal.strict)

    def through(bound: Estimate, fact: Fact) -> Fact:
        return ctx.combine(goal.poly, [(1, [bound.prove()]), (1, [fact])])

    def finish(facts: list[Fact]) -> Fact:
        granted = Fact(first.value, goal.strict, partial(assumed, serves))
        cases = [(serves, through(first, granted)), (fails, through(second, facts[0]))]
        return joined_cases(goal.poly, first.value.term, cases)

    if (inner := ctx.assuming(fails)).points.count:
        # The rival is a split on which value is the larger, which may say more, or settle other atoms too.
        is_better = second.value.is_settled and size(first.value) < size(atom.args[0] - atom.args[1])
        yield Move("either", -2.0 if is_better else 3.0, [Need(inner, second.value, goal.strict)], finish)
