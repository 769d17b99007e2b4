"""Saying where a search got stuck."""

import re
from fractions import Fraction

from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search.algebra import Atom, Poly, Rational, TooLarge, joined, numeral
from proofs_checks.search.goals import Goal
from symbolic.terms import Term, apply, relation, variable
from symbolic.text import to_text

MAX_LENGTH = 600


def stuck_subgoal(goal: Goal | None, reason: Exception) -> str:
    """The simplest goal along the line that took most of the work, with the cases that it lies in."""
    if isinstance(reason, Refusal):
        return f"a proof was found, but the kernel refused it: {reason}"
    if isinstance(reason, TooLarge | RecursionError):
        return "the claim is too large once multiplied out"
    if goal is None or goal.fact:
        return "choosing between the sides of an `or`, or of a `!=`"
    line = [goal]
    while options := [option for option in line[-1].options or () if 3 * option.work > line[-1].work]:
        subgoals = [g for g, _ in max(options, key=lambda option: option.work).subgoals if not g.fact and g not in line]
        if not subgoals:
            break
        line.append(max(subgoals, key=lambda subgoal: subgoal.work))
    stuck = min(line, key=lambda step: step.difficulty if step.poly.variables else 1000)
    if not stuck.poly.variables and not stuck.ctx.points.count:
        return "no point that meets the hypotheses was found, and no contradiction between them"
    root = next(ctx for ctx in goal.ctx.lineage() if not ctx.parent or not ctx.parent.parent)
    mentioned = set(stuck.poly.variables)
    cases = [
        _text(f.poly, f.strict) for f in stuck.ctx.facts if f not in root.facts and mentioned >= set(f.poly.variables)
    ]
    text = _text(stuck.poly, stuck.strict) + (f", where {' and '.join(cases)}" if cases else "")
    return text if len(text) <= MAX_LENGTH else text[:MAX_LENGTH] + " ..."


def _text(poly: Poly, strict: bool) -> str:
    above = Poly({monomial: c for monomial, c in poly if c > 0})
    return to_text(relation(_written(above - poly), "<" if strict else "<=", _written(above)))


def _written(poly: Poly) -> Term:
    summands = []
    for monomial, c in sorted(poly, key=lambda summand: summand[1] < 0):
        top = [numeral(abs(c.numerator))] * (abs(c.numerator) != 1) + [_power(a, e) for a, e in monomial if e > 0]
        bottom = [numeral(c.denominator)] * (c.denominator != 1) + [_power(a, -e) for a, e in monomial if e < 0]
        product = apply("div", joined("mul", top), joined("mul", bottom)) if bottom else joined("mul", top)
        summands.append(apply("neg", product) if c < 0 else product)
    return joined("add", summands)


def _power(atom: Atom, exponent: Rational) -> Term:
    if atom.kind == "exp":
        return apply("exp", _written(atom.args[0] * exponent))
    if atom.kind == "var":
        base = variable(re.sub(r"'0*", "_", atom.term.value.name).rstrip("_"), atom.term.value.sort)
    elif atom.kind in ("sum", "prime"):
        base = _written(atom.args[0])
    else:
        base = atom.term if atom.kind == "series" else apply(atom.kind, *map(_written, atom.args))
    if exponent == Fraction(1, 2):
        return apply("sqrt", base)
    return base if exponent == 1 else apply("pow", base, _written(Poly.constant(exponent)))
