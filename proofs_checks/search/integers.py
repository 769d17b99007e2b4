"""Showing that a term is an integer when its syntax does not say so, as for `2^k`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proofs_checks.kernel.core import ONE, compare, minus
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.elaborate import added, equation, subtracted
from proofs_checks.search.steps import Proof, Step, axiom, congruent, restated
from symbolic.terms import Term, apply

if TYPE_CHECKING:
    from proofs_checks.search.context import Context


def wholeness(ctx: Context, formula: Term) -> Proof | None:
    """A proof of `floor(t) = t`, if the formula is that and `t` is built from integers and their powers."""
    floor = formula.args[0].args[0] if formula.args[0].op == "add" else None
    if floor is None or floor.op != "floor" or formula is not compare(floor, "=", floor.args[0]):
        return None
    found = _as_integer(ctx, floor.args[0])
    if found is None:
        return None
    integer, same = found
    fixed = ctx.normal(minus(apply("floor", integer), integer))
    if not fixed.poly.is_zero:
        return None

    def build() -> Step:
        parts = [*added(congruent(floor, apply("floor", integer), same()), *fixed.steps), *subtracted(same())]
        return equation(ctx, floor, floor.args[0], *parts)

    return build


def _as_integer(ctx: Context, term: Term) -> tuple[Term, Proof] | None:
    """An equal term that is an integer by its syntax."""
    if is_integer(term):
        return term, lambda: restated(compare(term, "=", term))
    if term.op == "pow" and all(map(is_integer, term.args)):
        natural = apply(">=", term.args[1])
        if fact := ctx.shown(ctx.normal(term.args[1]).poly.expanded):
            given, floor = ctx.proof_of(natural, fact), apply("floor", term)
            return floor, lambda: restated(
                compare(term, "=", floor), axiom("power-of-integer", given(), k=term.args[0], n=term.args[1])
            )
    if term.op not in ("add", "mul"):
        return None
    args = [found for arg in term.args if (found := _as_integer(ctx, arg))]
    if len(args) < len(term.args):
        return None
    new = [arg for arg, _ in args]
    weights = [apply("mul", ONE, *new[:i], *term.args[i + 1 :]) if term.op == "mul" else ONE for i in range(len(new))]
    integer = apply(term.op, *new)
    return integer, lambda: Step("combine", [proof() for _, proof in args], compare(term, "=", integer), *weights)
