"""A sign from a non-negative combination of facts times monomials, by linear programming.

The products are chosen from the goal outwards: a term of the goal calls for the facts that can supply it, and their
other terms call for more.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import partial
from heapq import heappop, heappush
from itertools import combinations_with_replacement, count
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.core import FALSE, ONE
from proofs_checks.kernel.polynomials import UNIT, Monomial, Polynomial, times
from proofs_checks.search.reduction import logic, polys
from proofs_checks.search.reduction.equations import eliminated, synonyms_in
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.steps import Proof, Step, axiom, once
from symbolic.terms import Term, apply, number

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

_STRICTNESS = "strictness"


class Fact(NamedTuple):
    poly: Polynomial
    known: Known

    @property
    def sign(self) -> str:
        return self.known.formula.op


class Column(NamedTuple):
    """`weight` times the facts. It is any monomial if the fact is an equation, and otherwise not negative."""

    poly: Polynomial
    weight: Polynomial
    facts: tuple[Fact, ...]
    square: Polynomial | None = None


class Products:
    def __init__(self, scope: Scope, known: Sequence[Known], kept: Collection[Term] = ()) -> None:
        self.scope, self.given = scope, known
        self.synonyms = synonyms_in(scope, known, kept)  # Their equations would only double the products.
        self._forms: dict[Term, Polynomial] = {}
        facts = [self.fact(it) for it in known]
        self.facts = list(
            {(frozenset(it.poly.items()), it.sign): it for it in facts if it.poly or it.sign == ">"}.values()
        )
        self.signs: dict[Term, Fact] = {}
        self.by_atom: dict[Term, list[tuple[Monomial, Fact]]] = {}
        for fact in self.facts:
            for monomial in fact.poly:
                if monomial:
                    self.by_atom.setdefault(polys.factors(monomial)[0][0], []).append((monomial, fact))
        for _ in range(3):
            for fact in self.facts:
                self._note_sign(fact)

    def reduced(self, term: Term) -> Polynomial:
        """Its normal form, without the atoms that have synonyms."""
        if term not in self._forms:
            poly = self.scope.normal.of(term)
            if not self.synonyms.keys().isdisjoint(atom for monomial in poly for atom, _ in monomial):
                poly, _ = eliminated(poly, self.synonyms.get)
            self._forms[term] = {m: c.numerator if c.denominator == 1 else c for m, c in poly.items()}  # For speed.
        return self._forms[term]

    def fact(self, known: Known) -> Fact:
        return Fact(self.reduced(known.formula.args[0]), known)

    def derived(self, formula: Term, parts: Sequence[tuple[Polynomial, Known]]) -> Step:
        """The formula is the weighted sum of the parts and a constant, once all are reduced."""
        normal = self.scope.normal
        used = polys.total(polys.times(weight, self.scope.poly(known)) for weight, known in parts)
        equations = self._equations(polys.difference(normal.of(formula.args[0]), used))
        return normal.derived(formula, [*parts, *equations]).proof()

    def _equations(self, poly: Polynomial) -> list[tuple[Polynomial, Known]]:
        """Weighted equations that leave only a constant of a normal form."""
        return eliminated(poly, self.synonyms.get)[1]

    def _note_sign(self, fact: Fact) -> None:
        """An atom is not negative if it is at least something that is not."""
        above = [monomial for monomial, c in fact.poly.items() if c > 0]
        if fact.sign == "=" or len(above) != 1 or polys.degree(above[0]) != 1:
            return
        [(atom, _)] = above[0]
        below = [Column({m: 1}, {m: 1}, ()) for m in fact.poly if m != above[0]]
        if not all(self.is_nonnegative(m) for column in below for m in column.poly):
            return
        is_strict = fact.sign == ">" or any(map(self._is_strict, below))
        if atom not in self.signs or (is_strict and self.signs[atom].sign != ">"):
            c = Fraction(fact.poly[above[0]])
            parts = [(polys.constant(1 / c), fact.known)]
            parts += [(polys.constant(-fact.poly[m] / c), self._known(it)) for it in below for m in it.poly if m]
            formula = apply(">" if is_strict else ">=", atom)
            proof = once(partial(self.derived, formula, parts))
            self.signs[atom] = Fact(polys.single(atom), Known(formula, proof))

    def is_nonnegative(self, monomial: Monomial) -> bool:
        return all(power % 2 == 0 or atom in self.signs for atom, power in monomial)

    def _is_strict(self, column: Column) -> bool:
        [monomial] = column.weight
        signs = [*(self.signs.get(atom) for atom, _ in monomial), *column.facts]
        return column.square is None and all(fact is not None and fact.sign == ">" for fact in signs)

    def _known(self, column: Column) -> Known:
        """The sign of a product of inequalities."""
        [monomial] = column.weight
        factors = [fact.known for fact in column.facts]
        squares = [polys.term_of(column.square)] if column.square else []
        for atom, power in polys.factors(monomial):
            factors += [self.signs[atom].known] * power if atom in self.signs else []
            squares += [] if atom in self.signs else [atom] * (power // 2)
        factors += [
            Known(apply(">=", apply("pow", a, number(2))), once(partial(axiom, "square", a=a))) for a in squares
        ]
        if len(factors) == 1:
            return factors[0]
        sign = ">" if all(known.formula.op == ">" for known in factors) else ">="
        formula = apply(sign, apply("mul", ONE, *(known.formula.args[0] for known in factors)))
        return Known(formula, once(lambda: Step("product", [known.proof() for known in factors])))

    def _supplying(self, monomial: Monomial, sign: int, may_pair: bool) -> Iterator[Column]:
        """Products that have this monomial with this sign."""
        if sign > 0 and self.is_nonnegative(monomial):
            yield Column({monomial: 1}, {monomial: 1}, ())
        found = [
            (divisor, fact, rest)
            for atom, _ in polys.factors(monomial)
            for divisor, fact in self.by_atom.get(atom, ())
            if (rest := polys.divided(monomial, divisor)) is not None
        ]
        for divisor, fact, rest in found:
            agrees = fact.poly[divisor] * sign > 0
            if fact.sign == "=" or (agrees and self.is_nonnegative(rest)):
                weight: Polynomial = {rest: 1 if agrees else -1}
                yield Column(
                    {polys.merged(rest, m): c if agrees else -c for m, c in fact.poly.items()}, weight, (fact,)
                )
        if not may_pair or (self.is_nonnegative(monomial) and all(atom in self.signs for atom, _ in monomial)):
            return
        unsigned = [it for it in found if it[1].sign != "=" and any(atom not in self.signs for atom, _ in it[0])]
        for (first, one, rest), (second, other, _) in combinations_with_replacement(unsigned[:12], 2):
            left = polys.divided(rest, second)
            if left is not None and self.is_nonnegative(left) and one.poly[first] * other.poly[second] * sign > 0:
                yield Column(polys.product([{left: 1}, one.poly, other.poly]), {left: 1}, (one, other))

    def _squares(self, monomial: Monomial, sign: int) -> Iterator[Column]:
        if len(monomial) == 2 and polys.degree(monomial) == 2:
            a, b = (polys.single(atom) for atom, _ in polys.factors(monomial))
            root = polys.total([a, polys.scaled(sign, b)])
            yield Column(times(root, root), polys.constant(1), (), root)

    def columns(self, goal: Polynomial, most: int, others: Sequence[Polynomial] = ()) -> list[Column]:
        """Products that may add up to the goal, and to some of the `others` with it."""
        starts = [goal] if polys.value_of(goal) is None else []
        order = count()
        needs = [(0.0, next(order), m, 1 if c > 0 else -1) for poly in starts for m, c in polys.ordered(poly)]
        needs += [(0.5, next(order), m, 1 if c > 0 else -1) for poly in others for m, c in polys.ordered(poly)]
        columns = {frozenset(polys.constant(1).items()): Column(polys.constant(1), polys.constant(1), ())}
        is_lone = not starts
        for fact in self.facts:  # A constant can come from any fact, and is looked for only where nothing else is.
            if is_lone or fact.poly.keys() <= {UNIT}:
                for sign in (1, -1)[: 1 + (fact.sign == "=")]:
                    column = Column(polys.scaled(sign, fact.poly), polys.constant(sign), (fact,))
                    columns[frozenset([*column.poly.items(), fact.sign])] = column  # type: ignore[list-item]
                    needs += [(1.0, next(order), m, -1 if c > 0 else 1) for m, c in column.poly.items()]
        seen = {need[2:] for need in needs}
        highest = max(map(polys.degree, goal), default=0) + 3
        while needs and len(columns) < most:
            depth, _, monomial, sign = heappop(needs)
            extra = self._squares(monomial, sign) if depth < 3 else ()
            for column in (*self._supplying(monomial, sign, depth < 2), *extra):
                key = frozenset([*column.poly.items(), *(fact.sign for fact in column.facts)])
                if key in columns or max(map(polys.degree, column.poly), default=0) > max(highest, 4):
                    continue
                columns[key] = column  # type: ignore[index]
                for other, c in column.poly.items():
                    if other != monomial and (need := (other, -1 if c > 0 else 1)) not in seen:
                        seen.add(need)
                        # A long product, or one of higher degree, is less likely to be on the way.
                        cost = 0.35 * len(column.poly) + 2 * (len(column.facts) > 1)
                        cost += 0.6 * max(0, polys.degree(other) - polys.degree(monomial))
                        heappush(needs, (depth + cost, next(order), *need))
        return list(columns.values())

    def proof(self, formula: Term, most: int) -> Proof | None:
        """For `>` or `>=`. `most` bounds the number of products."""
        goal = self.reduced(formula.args[0])
        return self.combination(formula, goal, self.columns(goal, most))

    def combination(self, formula: Term, goal: Polynomial, columns: Sequence[Column]) -> Proof | None:
        self.scope.effort.spend(0.3 + len(columns) / 100)
        if formula.op == ">=":
            weights = polys.weights_for([column.poly for column in columns], goal)
            return None if weights is None else self._written(formula, columns, weights)
        # The strict products have weights that add up to 1, and the goal takes whatever scale that needs.
        strict = [all(fact.sign != "=" for fact in column.facts) and self._is_strict(column) for column in columns]
        rows = [{**column.poly, _STRICTNESS: int(is_strict)} for column, is_strict in zip(columns, strict, strict=True)]
        weights = polys.weights_for([*rows, polys.scaled(-1, goal)], {_STRICTNESS: 1})
        if weights is None:
            return None
        *used, scale = weights
        if scale and goal:
            return self._written(formula, columns, [weight / scale for weight in used])
        return logic.from_absurdity(self._written(FALSE, columns, used), formula)

    def _written(self, formula: Term, columns: Sequence[Column], weights: Sequence[Fraction]) -> Proof:
        parts = []
        for column, c in zip(columns, weights, strict=True):
            if c and column.facts and column.facts[0].sign == "=":
                parts.append((polys.scaled(c, column.weight), column.facts[0].known))
            elif c and (column.facts or column.square or UNIT not in column.weight):
                parts.append((polys.constant(c), self._known(column)))
        return once(partial(self.derived, formula, parts))
