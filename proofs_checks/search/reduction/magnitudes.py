"""A bound on the size of a term that is the same at every outcome, so that its expectation exists."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import ONE, ZERO, compare
from proofs_checks.kernel.polynomials import polynomial
from proofs_checks.search.reduction import polys, saturation, words
from proofs_checks.search.reduction.effort import MOST_SPLITS
from proofs_checks.search.reduction.lemmas import Known
from symbolic.terms import Term, apply, instantiate

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope


def bound(scope: Scope, term: Term, w: Term) -> tuple[Term, Known] | None:
    """A term c without w, and `abs(term) <= c`."""
    if term.op in ("add", "mul") and len(term.args) > 1 and w in term.variables:
        rest = term.args[1] if len(term.args) == 2 else apply(term.op, *term.args[1:])
        return _of_pair(scope, term, term.args[0], rest, w)
    if term.op == "pow" and polynomial(term) != polys.single(term) and term.args[1].value > 1:
        lower = polys.term_of(polys.constant(term.args[1].value - 1))
        return _of_pair(
            scope, term, term.args[0], term.args[0] if lower is ONE else apply("pow", term.args[0], lower), w
        )
    limit = _limit(scope, term, w)
    formula = limit and compare(limit, ">=", apply("abs", term))
    with scope.effort.afresh():
        proof = formula and scope.attempt(formula, MOST_SPLITS, 0.4)
    return (limit, Known(formula, proof)) if limit and formula and proof else None


def _of_pair(scope: Scope, term: Term, first: Term, second: Term, w: Term) -> tuple[Term, Known] | None:
    lemma = scope.effort.shelf.by_name.get("abs-of-sum" if term.op == "add" else "abs-of-product")
    left = bound(scope, first, w)
    right = left and bound(scope, second, w)
    if not (lemma and left and right):
        return None
    values = lemma.values({"a": first, "b": second, "c": term, "p": left[0], "q": right[0]})
    inner = scope.knowing(left[1], right[1])
    premises = [inner.side(instantiate(condition, values)) for condition in lemma.conditions]
    if None in premises:
        return None
    known = lemma.given(values, [premise for premise in premises if premise]).parts()[-1]
    return apply("add" if term.op == "add" else "mul", left[0], right[0]), known


def _limit(scope: Scope, term: Term, w: Term) -> Term | None:
    """A guess, which is then proved."""
    if w not in term.variables:
        return apply("abs", term)
    if term.op in ("sin", "cos") or (term.op == "if" and term.args[1:] == (ONE, ZERO)):
        return ONE

    size = apply("abs", term)
    found = saturation.Saturation(scope, apply(">=", size))
    found.advance()
    for poly in map(scope.poly, (*scope.signs, *found.facts)):
        rest = polys.term_of(polys.total([poly, scope.normal.of(size)]))
        if w not in rest.variables:
            return rest
    ends: dict[bool, Term] = {}
    [(monomial, _), *others] = scope.normal.of(term).items()
    for poly in map(scope.poly, (*scope.signs, *found.facts) if not others else ()):
        rest = polys.term_of(
            {m: c / Fraction(poly[monomial]) for m, c in poly.items() if m != monomial} if monomial in poly else poly
        )
        if monomial in poly and w not in rest.variables:
            ends.setdefault(poly[monomial] > 0, apply("abs", rest))
    if len(ends) == 2:
        return apply("add", *ends.values())
    if term.op == "inner" and term.args[0].op == "identity":
        parts = [apply("fro", words.base(letter)) for letter in words.word_of(term)]
    else:
        parts = list(term.args) if term.op in ("abs", "exp", "min", "max") else []
    limits = [it[0] for part in parts if (it := bound(scope, part, w))]
    if not parts or len(limits) < len(parts):
        return None
    return apply({"inner": "mul", "exp": "exp"}.get(term.op, "add"), *limits)
