"""Comparisons that pass through a power, a logarithm or an exponential, which linear programming cannot see into."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from proofs_checks.kernel.core import HALF, compare
from proofs_checks.kernel.polynomials import Monomial
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.reduction import polys
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.reduction.products import Products
from proofs_checks.search.reduction.rescaling import by_squares
from symbolic.terms import Term

_MOST_PAIRS = 24


def comparisons(products: Products, formula: Term, most: int) -> list[Known]:
    """Between what the goal speaks of and what the facts do. `most` bounds the products for each."""
    return [*_below_roots(products, formula, most), *_under_one_function(products, formula, most)]


def _below_roots(products: Products, formula: Term, most: int) -> list[Known]:
    """That a norm whose square is bounded is at most a root in the goal, or at most that times the norms beside it."""
    poly = products.scope.normal.of(formula.args[0])
    roots: dict[Monomial, None] = {}
    for monomial in (m for m, c in polys.ordered(poly) if c > 0):
        norms = frozenset(pair for pair in monomial if pair[0].op in polys.OPAQUE)
        for atom in (atom for atom, _ in polys.factors(monomial) if atom.op == "pow" and atom.args[1] is HALF):
            roots |= dict.fromkeys([polys.monomial_of(atom), norms | polys.monomial_of(atom)])
    squares = (
        m for fact in products.facts for m, c in fact.poly.items() if c < 0 and len(m) == 1 and len(fact.poly) == 2
    )
    bounded = dict.fromkeys(atom for m in squares for atom, power in m if power == 2 and atom.op in ("fro", "op", "l1"))
    found = []
    for root, atom in islice(product(roots, bounded), _MOST_PAIRS):
        bound = compare(polys.term_of({root: 1}), ">=", atom)
        if proof := by_squares(products, bound, polys.single(atom), {root: 1}, partial(products.proof, most=most)):
            found.append(Known(bound, proof))
    return found


def _increasing(atom: Term) -> str | None:
    """The lemma that says so of its function."""
    if atom.op != "pow":
        return f"{atom.op}-monotone" if atom.op in ("log", "exp") else None
    exponent = atom.args[1]
    is_count = exponent.variables and is_integer(exponent)
    return "root-monotone" if exponent is HALF else "power-monotone" if is_count else None


def _under_one_function(products: Products, formula: Term, most: int) -> Iterator[Known]:
    scope = products.scope
    goal = scope.normal.of(formula.args[0])
    others = dict.fromkeys(atom for poly in (goal, *(it.poly for it in products.facts)) for atom in polys.atoms(poly))
    pairs = (
        (name, other, atom) if c > 0 else (name, atom, other)
        for monomial, c in polys.ordered(goal)
        for atom, _ in polys.factors(monomial)
        if (name := _increasing(atom))
        for other in others
        if other is not atom and other.op == atom.op and other.args[1:] == atom.args[1:]
    )
    for name, lower, upper in islice(dict.fromkeys(pairs), _MOST_PAIRS):
        values = {"a": lower.args[0], "b": upper.args[0]}
        proof = products.proof(order := compare(values["a"], "<=", values["b"]), most)
        if name == "power-monotone":  # The rate of one step is the heart of such a goal, and worth a search.
            proof, values["n"] = proof or scope.attempt(order, 1, 0.5), lower.args[1]
        if proof:
            yield from filter(None, [scope.knowing(Known(order, proof)).normal.lemma(name, **values)])
