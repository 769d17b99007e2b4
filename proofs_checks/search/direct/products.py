"""Write a polynomial as a sum of products of facts, squares and monomials of known sign."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from proofs_checks.search.direct.cone import Budget, cancelling
from proofs_checks.search.direct.packed import (
    UNIT,
    OutOfReach,
    Packed,
    all_atoms,
    degree,
    divides,
    least_multiple,
    numeral,
    shifted,
    times,
)
from proofs_checks.search.direct.signs import Fact, Signs, product, square
from proofs_checks.search.steps import Step, once
from symbolic.terms import Term

_MOST_COLUMNS, _MOST_ROUNDS, _MOST_PAIRED = 130, 5, 8


class Column(NamedTuple):
    """`poly` is the fact's, if there is one, times the monomial and the sign."""

    poly: Packed
    fact: Fact | None
    monomial: int
    sign: int


class Sum(NamedTuple):
    """The columns with their weights. If `is_absurd` they add up to 0 though one is positive, else to the goal."""

    parts: list[tuple[Any, Column]]
    is_absurd: bool

    def weighted(self, signs: Signs) -> Iterator[tuple[Term, Step]]:
        for weight, (_, fact, monomial, sign) in self.parts:
            if fact and fact.relation == "=":
                yield signs.atoms.term({monomial: weight * sign}), fact.proof()
            elif fact or monomial:
                yield numeral(weight), product([*([fact.proof()] if fact else []), *signs.steps(monomial)])


class Columns:
    """Those that may cancel a term of the goal which has the wrong sign, then those for their own terms, and so on."""

    def __init__(self, goal: Packed, relation: str, facts: Sequence[Fact], signs: Signs, budget: Budget) -> None:
        self.goal, self.relation, self.signs, self.budget = goal, relation, signs, budget
        self.facts = [fact for fact in facts if fact.relation == "=" or (relation != "=" and not signs.imply(fact))]
        monomials = {0, *goal, *(monomial for fact in facts for monomial in fact.poly)}
        self.bound, self.degree = reduce(least_multiple, monomials), max(map(degree, monomials))
        self.columns: dict[object, Column] = {}
        self.needs: dict[tuple[int, bool], None] = {}  # Each monomial, and whether a column must have it with a plus.
        self.pending: list[tuple[int, bool]] = []

    def solution(self) -> Sum | None:
        self._need(self.goal, True)
        if not self.pending and (found := self._solved()):
            return found
        needs = list(self.pending)
        for fact in self.facts:
            for sign in (1, -1)[: 1 + (fact.relation == "=")]:
                self._add(fact, 0, sign)
        # Facts that the goal does not call for may still contradict each other, but only a false goal goes after that.
        self.pending = needs if self.goal else self.pending
        return self._solved() or self._grown(self.facts)

    def with_more(self) -> Sum | None:
        """Once `solution` has failed. Facts may contradict each other only through terms that none of them has."""
        if self.relation == "=":
            return None
        if (found := self._with([*self._squares(), *self._pairs()])) or self.goal:
            return found
        self.bound, self.degree = self.bound + all_atoms(self.bound), self.degree + 1
        return self._with([]) or self._with([*self._pairs()])

    def _with(self, more: Sequence[Fact]) -> Sum | None:
        self.pending = [need for need in self.needs if not self._is_met(*need)]
        for fact in more:
            self._add(fact, 0, 1)
        return (self._solved() if more else None) or self._grown([*self.facts, *more])

    def _grown(self, facts: Sequence[Fact]) -> Sum | None:
        terms = [(own, c > 0, fact) for fact in facts for own, c in fact.poly.items()]
        for _ in range(_MOST_ROUNDS):
            needs, self.pending, count = self.pending, [], len(self.columns)
            for monomial, is_plus in needs:
                self.budget.left -= len(terms)
                for own, has_plus, fact in [term for term in terms if divides(term[0], monomial)]:
                    sign = 1 if has_plus == is_plus else -1
                    if fact.relation == "=" or self.signs.of(monomial - own) == sign:
                        self._add(fact, monomial - own, sign)
            if len(self.columns) == count or len(self.columns) > _MOST_COLUMNS:
                break
            if found := self._solved():
                return found
        return None

    def _add(self, fact: Fact, monomial: int, sign: int) -> None:
        key = id(fact), monomial, sign
        if key not in self.columns and all(self._is_within(own + monomial) for own in fact.poly):
            self.columns[key] = column = Column(shifted(fact.poly, monomial, sign), fact, monomial, sign)
            self._need(column.poly, False)

    def _is_within(self, monomial: int) -> bool:
        return degree(monomial) <= self.degree and divides(monomial, self.bound)

    def _is_met(self, monomial: int, is_plus: bool) -> bool:
        return self.relation != "=" and self.signs.of(monomial) == (1 if is_plus else -1)

    def _need(self, poly: Packed, is_added: bool) -> None:
        for monomial, c in poly.items():
            if (need := (monomial, (c > 0) == is_added)) not in self.needs:
                self.needs[need] = None
                if self._is_met(*need):
                    sign = self.signs.of(monomial)
                    self.columns[need] = Column({monomial: sign * UNIT[0]}, None, monomial, sign)
                else:
                    self.pending.append(need)

    def _squares(self) -> Iterator[Fact]:
        """Each completes a square in two terms of the goal, of which the second has the wrong sign."""
        for first, a in self.goal.items():
            for middle, b in self.goal.items() if self._is_met(first, a > 0) else ():
                if not self._is_met(middle, b > 0) and divides(first, 2 * middle):
                    common = first + middle - least_multiple(first, middle)
                    root = {first - common: 2 * a, middle - common: b}
                    yield Fact(times(root, root), ">=", once(partial(self._square, root)))

    def _square(self, root: Packed) -> Step:
        return square(self.signs.atoms.term(root))

    def _pairs(self) -> Iterator[Fact]:
        sums = [fact for fact in self.facts if len(fact.poly) > 1 and fact.relation != "="]
        for one, other in combinations_with_replacement(sums[:_MOST_PAIRED], 2):
            if all(self._is_within(a + b) for a in one.poly for b in other.poly):
                relation = ">" if one.relation == other.relation == ">" else ">="
                yield Fact(times(one.poly, other.poly), relation, once(partial(_product, one, other)))

    def _solved(self) -> Sum | None:
        """By Motzkin's theorem, the goal follows if its negation and the columns add up to 0, and one is strict."""
        columns = list(self.columns.values())
        self.budget.left -= 10 * len(columns)
        if self.budget.left < 0:
            raise OutOfReach
        wanted = [j for j, column in enumerate(columns, 1) if self._is_strict(column)] + [0] * (self.relation != ">")
        polys = [shifted(self.goal, 0, -1), *(column.poly for column in columns)]
        weights = cancelling(polys, wanted, self.budget) if wanted else None
        if weights is None:
            return None
        scale = weights.pop(0, None)
        return Sum([(weight / (scale or 1), columns[j - 1]) for j, weight in weights.items()], scale is None)

    def _is_strict(self, column: Column) -> bool:
        return (column.fact is None or column.fact.relation == ">") and self.signs.is_strict(column.monomial)


def _product(one: Fact, other: Fact) -> Step:
    return product([one.proof(), other.proof()])
