"""From a kernel term to the prover's algebra, with a proof that the two are equal."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from gmpy2 import mpq

from proofs_checks.kernel.polynomials import MAX_DEGREE_OF_SUM, polynomial
from proofs_checks.kernel.sorts import is_natural
from proofs_checks.search import functions, powers, series
from proofs_checks.search.algebra import UNIT, Poly
from proofs_checks.search.elaborate import Weighted, added, equation
from proofs_checks.search.facts import Equal, Linear
from proofs_checks.search.functions import through
from proofs_checks.search.steps import Step, congruent
from symbolic.terms import Term, apply

if TYPE_CHECKING:
    from proofs_checks.search.context import Context


def normal(ctx: Context, term: Term) -> Equal:
    """Products stay factored, so that brackets can cancel before anything is multiplied out."""
    if known := ctx.normals.get(term):
        return known
    equal = ctx.rewrites.get(term)
    if equal is None:
        inherited = (context.normals.get(term) for context in ctx.lineage())
        usable = (found for found in inherited if found and not ctx.is_stale(found.poly))
        equal = next(usable, None) or _computed(ctx, term)
    if ctx.is_rewritten(equal.poly) and equal.poly.term is not term:
        first = equal
        equal = through(ctx, term, first.poly.term, lambda: first.steps)
    if equal.poly.is_settled or not ctx.known.pending:
        ctx.normals[term] = equal
    return equal


def _computed(ctx: Context, term: Term) -> Equal:
    match term.op:
        case "num":
            return Equal(term, Poly.constant(term.value))
        case "var" | "pi":
            return Equal(term, ctx.table.intern(term.op, term).poly)
        case "add":
            return Linear(term, [(1, normal(ctx, arg)) for arg in term.args])
        case "mul" if len(others := [arg for arg in term.args if arg.op != "num"]) == 1:
            return Linear(term, [(prod(mpq(arg.value) for arg in term.args if arg.op == "num"), normal(ctx, *others))])
        case "mul":
            return _product(ctx, term)
        case "sum":
            return series.normal(ctx, term)
    return _function(ctx, term)


def _by_ring(ctx: Context, term: Term, poly: Poly, parts: list[Weighted]) -> Step | None:
    return equation(ctx, term, poly.term, *parts) if parts or polynomial(term) != polynomial(poly.term) else None


def _product(ctx: Context, term: Term) -> Equal:
    args = [normal(ctx, arg) for arg in term.args]
    is_scaling = sum(arg.poly.value is None for arg in args) <= 1
    total = UNIT
    for arg in args:
        total = total * (arg.poly if is_scaling else ctx.factored(arg.poly))
    total = total if is_scaling else ctx.factored(total)

    def build() -> Step | None:
        # a*b - a'*b' = (a - a')*b + a'*(b - b'), and so on.
        new = [arg.poly.term for arg in args]
        parts = [
            (apply("mul", c, *new[:i], *term.args[i + 1 :]), s) for i, arg in enumerate(args) for c, s in arg.parts()
        ]
        return _by_ring(ctx, term, total, parts)

    return Equal(term, total, build)


def _function(ctx: Context, term: Term) -> Equal:
    """First its arguments are made normal, by congruence, and then the function is applied to them."""
    ctx.search.spend(0)
    args = [normal(ctx, arg) for arg in term.args]
    polys = [
        ctx.factored(arg.poly) if place == 0 and term.op in ("pow", "log") else ctx.cancelled(arg.poly)
        for place, arg in enumerate(args)
    ]
    if term.op == "pow":
        inner = powers.power(ctx, *polys)
    elif term.op in ("exp", "log"):
        inner = (powers.exp if term.op == "exp" else powers.log)(ctx, *polys)
    else:
        inner = functions.applied(ctx, term.op, polys)
    atom = inner.poly.as_atom
    if atom and atom.term is inner.term and atom.undecided is not None and term.op in ("pow", "log"):
        polys[0] = polys[0].expanded  # It stays opaque, and a factored argument would not be canonical.
        inner = functions.opaque(ctx, term.op, polys, atom.undecided)
    if inner.term is term:
        return inner

    def build() -> Step | None:
        is_ring = term.op == "pow" and is_natural(term.args[1]) and term.args[1].value <= MAX_DEGREE_OF_SUM
        if is_ring and not args[0].weights:
            return _by_ring(ctx, term, inner.poly, [])
        same = [
            equation(ctx, a.term, p.term, *a.parts()) for a, p in zip(args, polys, strict=True) if a.term is not p.term
        ]
        return equation(ctx, term, inner.poly.term, *added(congruent(term, inner.term, *same), *inner.steps))

    return Equal(term, inner.poly, build)
