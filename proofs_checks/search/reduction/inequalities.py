"""The order in which the ways to show an inequality are tried."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.reduction import abstraction, monotone, polys, rescaling, selection
from proofs_checks.search.reduction.cases import by_alternatives, by_branches, by_conditions, by_pieces, undecided
from proofs_checks.search.reduction.effort import PRODUCTS, SIDE_STEPS
from proofs_checks.search.reduction.extremes import by_test_vector
from proofs_checks.search.reduction.factors import by_factors
from proofs_checks.search.reduction.induction import by_induction
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.reduction.products import Products
from proofs_checks.search.reduction.saturation import BEYOND_NARROW, Saturation
from proofs_checks.search.reduction.scope import MAX_NESTING, Scope
from proofs_checks.search.reduction.squares import Squares
from proofs_checks.search.reduction.termwise import outcome_by_outcome, term_by_term
from proofs_checks.search.steps import Proof
from symbolic.terms import Term

GENERATIONS = 6
FEW_FACTS = 18
NARROW_FACTS = 200

Attempts = Iterator[Proof | None]


class Inequality:
    def __init__(self, scope: Scope, formula: Term, splits: int) -> None:
        self.scope, self.formula, self.splits = scope, formula, splits
        self.tried: list[set[Known]] = []  # By the scalar prover.
        self.unfinished: list[list[Known]] = []  # Those of them on which it ran out of steps.

    def attempts(self) -> Attempts:
        scope, formula, splits, nesting = self.scope, self.formula, self.splits, self.scope.effort.nesting
        yield Products(scope, scope.signs).proof(formula, PRODUCTS // 10)
        if nesting:
            yield from self._as_side_condition(nesting)
            return
        if any(formula in lemma.gist for lemma in scope.universals if not lemma.variables):
            yield from by_conditions(scope, formula, splits)
        yield by_branches(scope, formula, splits)
        yield by_factors(scope, formula, splits)
        piece = undecided(scope, formula) if splits else None
        if piece and piece.op == "abs":
            yield by_pieces(scope, formula, piece, splits)
        saturation = Saturation(scope, formula)
        for generation in range(GENERATIONS):
            if generation == 1 or not saturation.frontier:
                saturation.with_background()
            if saturation.advance() or not generation:
                products, most = self._products(saturation), PRODUCTS // (1 if generation > 1 else 3)
                yield products.proof(formula, most)
                yield None if generation else self._within(0.4, self._first_narrowly())
                yield from rescaling.attempts(products, formula, most // 2) if generation < 4 else ()
            yield from self._as_scalars(saturation, 0.25 if generation else 0.12)
            if generation == 1:
                yield self._within(0.5, self._again_narrowly())
                if piece and piece.op != "abs":
                    yield by_pieces(scope, formula, piece, splits)
                yield from term_by_term(scope, formula, saturation.facts, splits)
                yield from outcome_by_outcome(scope, formula, saturation.facts, splits)
                yield from by_induction(scope, formula, splits)
            if generation == 2:
                if self.unfinished:
                    yield abstraction.abstractly(scope, formula, min(self.unfinished, key=len), 0.5)
                yield self._within(0.6, self._last_narrowly())
        yield from by_alternatives(scope, formula, splits)
        yield from by_conditions(scope, formula, splits)
        yield self._within(0.5, self._by_entries())
        for facts in selection.selections(scope, formula, saturation.general_facts()):
            yield abstraction.abstractly(scope, formula, facts, 0.5)

    def _as_side_condition(self, nesting: int) -> Attempts:
        scope, formula = self.scope, self.formula
        if polys.is_scalar(formula) and formula.variables:
            yield abstraction.directly(scope, formula, SIDE_STEPS) if nesting < MAX_NESTING else None
        elif nesting <= MAX_NESTING and polys.value_of(scope.normal.of(formula.args[0])) is None:
            saturation = Saturation(scope, formula)
            for generation in range(MAX_NESTING + 1 - nesting):
                if saturation.advance() or not generation:
                    most = PRODUCTS // (1 + 4 * nesting) // (1 if generation > 1 else 3)
                    yield self._products(saturation).proof(formula, most)

    def _first_narrowly(self) -> Attempts:
        """Two generations of few facts, with squares completed from those about the claim's own atoms."""
        scope, formula = self.scope, self.formula
        poly = scope.normal.of(formula.args[0])
        if len(poly) == 1:  # It is probably a condition for the goal to have a value.
            with scope.effort.aside():
                proof = scope.attempt(formula, self.splits, 0.3)
            yield proof
        narrow = self._narrow
        narrow.advance()
        yield self._products(narrow).proof(formula, PRODUCTS // 3)
        own = {atom for it in (poly, *map(scope.poly, scope.signs)) for atom in polys.atoms(it)}

        def is_near(known: Known) -> bool:
            atoms = polys.atoms(scope.poly(known))
            return known.formula.op == "=" or len(atoms) == 1 or all(it in own or polys.is_scalar(it) for it in atoms)

        squares = Squares(scope, [*scope.signs, *filter(is_near, narrow.facts)])
        yield squares.proof(formula, PRODUCTS)
        yield from rescaling.attempts(squares, formula, PRODUCTS, factors=int(len(poly) == 2))
        if narrow.advance():
            yield self._products(narrow).proof(formula, PRODUCTS // 3)
        if found := monotone.comparisons(self._products(narrow), formula, PRODUCTS // 20):
            yield Products(scope, [*scope.signs, *narrow.facts, *found]).proof(formula, PRODUCTS // 3)
        yield from self._as_scalars(narrow, 0.1)
        yield by_test_vector(scope, formula, self.splits, ("eig", "sv"))

    def _again_narrowly(self) -> Attempts:
        """The other generations, where chains of facts can be long because they are few."""
        scope, formula, narrow = self.scope, self.formula, self._narrow
        if len(narrow.facts) <= NARROW_FACTS and narrow.advance():
            yield self._products(narrow).proof(formula, PRODUCTS)
        yield by_test_vector(scope, formula, self.splits, ("op",))
        while narrow.generation < GENERATIONS and len(narrow.facts) <= NARROW_FACTS and narrow.advance():
            yield self._products(narrow).proof(formula, PRODUCTS // 3)
        narrow.facts += monotone.comparisons(self._products(narrow), formula, PRODUCTS // 20)
        yield self._products(narrow).proof(formula, PRODUCTS)
        for facts in list(selection.chains(scope, formula, narrow.facts))[-1:]:
            chain = Products(scope, facts)
            yield chain.proof(formula, PRODUCTS)
            yield from rescaling.attempts(chain, formula, PRODUCTS // 2, factors=0)
        yield from self._as_scalars(narrow, 0.2)

    def _last_narrowly(self) -> Attempts:
        formula, squares = self.formula, Squares(self.scope, [*self.scope.signs, *self._narrow.facts])
        yield squares.proof(formula, PRODUCTS)
        yield from rescaling.attempts(squares, formula, PRODUCTS)
        by_traces = partial(squares.by_traces, splits=self.splits)
        yield by_traces(formula) or (rescaling.squared(squares, formula, by_traces) if formula.op == ">=" else None)

    def _by_entries(self) -> Attempts:
        """Where something is known of each entry of a vector, its inner products are written as sums."""
        if any(known.formula.op == "all" for known in self.scope.known.values()):
            saturation = Saturation(self.scope, self.formula)
            saturation.pool.has_entries = True
            for _ in range(2):
                saturation.advance()
                yield self._products(saturation).proof(self.formula, PRODUCTS // 3)
            yield from term_by_term(self.scope, self.formula, saturation.facts, self.splits)

    @cached_property
    def _narrow(self) -> Saturation:
        saturation = Saturation(self.scope, self.formula, is_narrow=True)
        saturation.with_background()
        return saturation

    def _within(self, share: float, attempts: Attempts) -> Proof | None:
        """Only for a goal about matrices, with no sum or expectation to look into."""
        parts: Sequence[Term] = polys.opaque_parts(polys.term_of(self.scope.normal.of(self.formula.args[0])))
        parts = parts or [part for known in self.scope.signs for part in polys.opaque_parts(known.formula)]
        ops = {part.op for part in parts} - {"call"}
        if ops and ops.isdisjoint(BEYOND_NARROW):
            with self.scope.effort.share(share), suppress(TooLarge):
                return next(filter(None, attempts), None)
        return None

    def _products(self, saturation: Saturation) -> Products:
        return Products(self.scope, [*self.scope.signs, *saturation.facts])

    def _as_scalars(self, saturation: Saturation, share: float) -> Attempts:
        """Most sets of facts are seen at once to be too weak, and one that is not is worth some time."""
        scope, formula, found = self.scope, self.formula, saturation.general_facts()
        few = [facts for facts in selection.selections(scope, formula, found) if len(facts) <= FEW_FACTS]
        chains = selection.chains(scope, formula, found) if saturation.is_narrow else ()
        for facts in (*few, *(it for it in chains if sum(len(scope.poly(known)) > 1 for known in it) <= FEW_FACTS)):
            if set(facts) not in self.tried:
                self.tried.append(set(facts))
                before = scope.effort.steps
                yield abstraction.abstractly(scope, formula, facts, share)
                self.unfinished += [facts] * (scope.effort.steps < before * (1 - 0.9 * share))
