"""Sums: each is split into sums of monomials in its index, and facts about the terms are added up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import MINUS_ONE, ONE, ZERO, compare, minus, negative
from proofs_checks.kernel.polynomials import UNIT, Monomial, Polynomial, polynomial, rank
from proofs_checks.kernel.sorts import INT, is_integer
from proofs_checks.search.reduction import logic, polys
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.steps import Step, once
from symbolic.terms import Term, apply, at_index, bind, number, substitute, subterms

if TYPE_CHECKING:
    from proofs_checks.search.reduction.normal import Normaliser
    from proofs_checks.search.reduction.scope import Scope

LONGEST_WRITTEN_OUT = 4


def function_of(body: Term) -> Term:
    return apply("lambda", body, INT)


def by_index(poly: Polynomial, index: Term) -> list[tuple[Term, Term]]:
    """As a sum of products: of a factor that is free of the index, and of a monomial in it."""
    groups: dict[Monomial, Polynomial] = {}
    for monomial, c in poly.items():
        inside = frozenset(pair for pair in monomial if index in pair[0].variables)
        groups.setdefault(inside, {})[monomial - inside] = c

    def body(monomial: Monomial) -> Term:
        powers = sorted(monomial, key=lambda pair: rank(bind(pair[0], index)))  # Whatever the index is called.
        factors = [atom if power == 1 else apply("pow", atom, number(power)) for atom, power in powers]
        return apply("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE

    return [(polys.term_of(factor), body(monomial)) for monomial, factor in groups.items()]


def added_up(inner: Scope, sign: str, products: list[tuple[Term, Term]], given: Known | None = None) -> Known:
    """The sign of a combination of sums, from that of its term at the inner scope's index."""
    index, (low, high) = inner.index, inner.ends
    assert index
    combination = apply(sign, apply("add", *(apply("mul", *pair) for pair in products)))
    each = inner.normal.derived(combination, [(polys.constant(1), given)] if given else [])
    totals = [apply("mul", c, apply("sum", bind(body, index), low, high)) for c, body in products]
    return Known(
        apply(sign, apply("add", *totals)), once(lambda: Step("sum_termwise", [each.proof()], index, low, high))
    )


def summed(inner: Scope, known: Known) -> Known | None:
    """A sign formula that holds at each index, added up."""
    assert inner.index
    products = by_index(inner.normal.of(known.formula.args[0]), inner.index)
    return added_up(inner, "=" if known.formula.op == "=" else ">=", products, known) if products else None


def peeled(scope: Scope, total: Term, last: bool = True) -> Known | None:
    body, low, high = total.args
    end = high if last else low
    order = scope.side(compare(high, ">=", low)) if is_integer(end) else None
    if order is None:
        return None
    rest = apply("sum", body, low, minus(high, ONE)) if last else apply("sum", body, apply("add", low, ONE), high)
    formula = compare(total, "=", apply("add", rest, at_index(body, end)))
    return Known(formula, once(lambda: Step("sum_last" if last else "sum_first", [order()], total)))


def rewritten(normal: Normaliser, total: Term) -> Known | None:
    body, low, high = total.args
    span = polys.value_of(normal.of(minus(high, low)))
    if span is not None and span < 0:
        backwards = normal.derived(compare(low, ">", high))
        return Known(apply("=", total), once(lambda: Step("sum_empty", [backwards.proof()], total)))
    is_short = span is not None and span < LONGEST_WRITTEN_OUT
    is_past = bool(high.variables) and 0 < normal.of(high).get(UNIT, 0) < LONGEST_WRITTEN_OUT  # As in `n + 1`.
    if (is_short or is_past) and (known := peeled(normal.scope, total)):
        return known
    if body is ONE:
        return normal.lemma("sum-of-ones", m=low, n=high) if is_integer(low) and is_integer(high) else None
    inner = normal.scope.ranging(low, high)
    assert inner.index
    term = at_index(body, inner.index)
    products = by_index(inner.normal.of(term), inner.index)
    if products == [(ONE, term)]:
        return _sifted(inner, total, term)
    return added_up(inner, "=", [(number(-1), term), *products])


def delta(i: Term, j: Term) -> Term:
    """For integers, 1 if they are equal and otherwise 0. It is how the kernel gives an entry of the identity."""
    return apply("max", ZERO, apply("add", ONE, negative(apply("abs", apply("add", i, apply("mul", MINUS_ONE, j))))))


def _sifted(inner: Scope, total: Term, term: Term) -> Known | None:
    """A sum with a delta among its factors has one term."""
    index, outer = inner.index, inner.parent
    assert index and outer
    [monomial] = inner.normal.of(term)
    for atom, _ in polys.factors(monomial):
        distances = [it.args[0] for it in subterms(atom) if it.op == "abs"] if atom.op == "max" else []
        for poly in map(polynomial, distances[:1]):
            c = poly.get(polys.monomial_of(index), 0)
            j = polys.term_of(polys.difference(polys.single(index), polys.scaled(c, poly)))
            if (
                abs(c) != 1
                or index in j.variables
                or not is_integer(j)
                or inner.normal.of(delta(index, j)) != polys.single(atom)
            ):
                continue
            rest = polys.term_of({polys.without(monomial, atom): 1})
            one = outer.normal.lemma(
                "sum-delta", f=function_of(bind(rest, index)), j=j, m=total.args[1], n=total.args[2]
            )
            if one:
                same = added_up(inner, "=", [(ONE, term), (MINUS_ONE, apply("mul", delta(index, j), rest))])
                formula = compare(total, "=", substitute(rest, {index: j}))
                return Known(
                    formula, once(partial(logic.from_rule, "combine", [same.proof, one.proof], formula, ONE, ONE))
                )
    return None


def comparisons(inner: Scope, total: Term, others: Sequence[Term]) -> Iterator[tuple[str, dict[str, Term]]]:
    """Lemmas that relate a sum to others over its range: by a shift of the index, and by Cauchy-Schwarz."""
    index, normal = inner.index, inner.normal
    assert index
    bodies = {it.args[0]: normal.of(at_index(it.args[0], index)) for it in (total, *others)}
    own = total.args[0]
    for earlier, later in permutations(bodies, 2):
        if own in (earlier, later) and normal.of(at_index(earlier, apply("add", index, ONE))) == bodies[later]:
            yield "sum-shift", {"f": function_of(earlier)}
    bodies[ONE] = polys.constant(1)
    for first, second in combinations(bodies, 2):
        for middle in (it for it in bodies if it not in (first, second) and own in (first, second, it)):
            powers = [_powers(bodies[it]) for it in (first, second, middle)]
            if all(powers[0][atom] + powers[1][atom] == 2 * powers[2][atom] for it in powers for atom in list(it)):
                named = {"f": first, "g": second, "h": middle}
                yield "sum-cauchy-schwarz", {name: function_of(body) for name, body in named.items()}


def _powers(poly: Polynomial) -> defaultdict[Term, Fraction]:
    """Of the atoms in a monomial, seen through roots, reciprocals and absolute values."""
    powers: defaultdict[Term, Fraction] = defaultdict(Fraction)
    pending = [(atom, Fraction(power)) for monomial in poly for atom, power in monomial]
    for atom, power in pending:
        exponent = (
            atom.args[1].value if atom.op == "pow" and atom.args[1].op == "num" else 1 if atom.op == "abs" else None
        )
        inside = polynomial(atom.args[0]) if exponent else {}
        if exponent and len(inside) == 1:
            pending += [(it, power * exponent * times) for monomial in inside for it, times in monomial]
        else:
            powers[atom] += power
    return powers
