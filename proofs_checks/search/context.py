"""A set of hypotheses: the facts that they give, points that meet them, and what has been worked out under them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from numeric.sampling import sample
from proofs_checks.kernel.core import compare
from proofs_checks.search import learning, normal, signs
from proofs_checks.search.algebra import UNIT, Atom, Poly, Rational, joined, numeral
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.factoring import factored
from proofs_checks.search.facts import Equal, Fact, Mismatch, sign_formula
from proofs_checks.search.points import Floats, Points
from proofs_checks.search.steps import Proof, Step, assumed, contradiction
from symbolic.terms import Term, relation

if TYPE_CHECKING:
    from fractions import Fraction

    from proofs_checks.search.engine import Search
    from proofs_checks.search.estimates import Estimate
    from proofs_checks.search.goals import Goal

POINTS = 192

Product = tuple[Rational, Sequence[Fact]]


class Context:
    def __init__(self, search: Search, parent: Context | None = None) -> None:
        self.search, self.parent, self.table = search, parent, search.table
        self.points: Points = parent.points if parent else Points({}, 1)
        self.constraints: list[Term] = [*parent.constraints] if parent else []  # As the sampler reads them.
        self.facts: list[Fact] = [*parent.facts] if parent else []
        self.rewrites: dict[Term, Equal] = {**parent.rewrites} if parent else {}
        self.absurdity: Proof | None = parent.absurdity if parent else None
        self.indices: int = parent.indices if parent else 0
        self.premises: list[tuple[Term, Proof]] = []  # What it adds to its parent.
        self.idle: set[Term] = set()  # The premises that followed from the others.
        self.origins: frozenset[object] = parent.origins if parent else frozenset()  # The moves that led here.
        self.least_points = 1  # With fewer, samples say too little to be worth a search for a side condition.
        self.opened: frozenset[Atom] = parent.opened if parent else frozenset()  # Facts about these need no split.
        self.touched: frozenset[Term] = frozenset()  # The variables of its parent that it knows more of.
        self.licences: dict[Atom, list[Fact]] = {}
        self.power_sums: dict[tuple[Atom, Fraction, Fraction], Step] = {}
        self.normals: dict[Term, Equal] = {}
        self.known = signs.Known()
        self.goals: dict[tuple[Poly, bool], Goal] = {}
        self.shapes: dict[Term, Atom] = {}  # Its goals in one variable, with that taken out.
        self.memo: dict[tuple[str, Atom], list[Estimate]] = {}
        self._children: dict[tuple[Term, ...], Context] = {}

    def lineage(self) -> Iterator[Context]:
        context: Context | None = self
        while context:
            yield context
            context = context.parent

    def assuming(self, *formulas: Term, points: Points | None = None, origin: object = None) -> Context:
        """A context with more sign formulas as hypotheses. Its proofs assume them, and the caller discharges them."""
        if formulas not in self._children:
            self.search.spend(1)
            child = Context(self.search, self)
            child.points = points or self.points
            child.origins |= {origin}
            child.constraints += [as_constraint(formula) for formula in formulas]
            learning.learn(child, [(formula, partial(assumed, formula)) for formula in formulas])
            self._children[formulas] = child
        return self._children[formulas]

    def knowing(self, *facts: Fact) -> Context:
        """A context with more facts, which are proved already and so leave nothing to discharge."""
        child = Context(self.search, self)
        learning.learn(child, [(fact.formula, fact.proof) for fact in facts])
        return child

    def ranging(self, low: Term, high: Term) -> tuple[Context, Atom]:
        """A context with an integer from low to high."""
        index = self.table.index(self.indices)
        first, last = (np.round(self.points.floats(self.normal(end).poly)) for end in (low, high))
        span = last - first
        offset = np.floor(np.minimum(span + 1, 1e15) ** self.fractions()) - 1
        column = np.where(self.search.random.random(self.points.count) < 0.7, first + offset, last - offset)
        points = self.points.with_column(index.term, column).where(span >= 0)
        self.indices += 1  # The child inherits it.
        try:
            return self.assuming(compare(index.term, ">=", low), compare(high, ">=", index.term), points=points), index
        finally:
            self.indices -= 1

    def fractions(self) -> Floats:
        """A number in (0, 1) for each point, many of them near an end."""
        return self.search.random.beta(0.5, 0.5, self.points.count).clip(1e-4, 1 - 1e-4)

    def resample(self) -> None:
        variables = {term for formula in self.constraints for term in formula.variables} | set(self.points.columns)
        ordered = sorted(variables, key=lambda term: self.table.variable(term))
        self.search.spend(3)
        columns = sample(ordered, self.constraints, POINTS)
        if columns:
            old = self.points.columns
            blank = np.full(self.points.count, np.nan)
            columns = {term: np.concatenate([old.get(term, blank), columns[term]]) for term in ordered}
            self.points = Points(columns, len(columns[ordered[0]]))
            claim = self.search.attempted
            if claim and claim.is_active and claim.ctx in self.lineage():  # Where it fails, a point is in by rounding.
                self.points = self.points.where(~(self.points.values(claim.poly).clear_sign < 0))

    def forget_failures(self) -> None:
        self.known.forget_failures()
        self.normals = {term: equal for term, equal in self.normals.items() if equal.poly.is_settled}
        self.goals = {key: goal for key, goal in self.goals.items() if goal.fact}
        self.memo.clear()

    # The algebra, as far as it depends on what is known.

    def normal(self, term: Term) -> Equal:
        return normal.normal(self, term)

    def embedded(self, poly: Poly) -> Term:
        """The kernel's term for a polynomial that is normal here."""
        if poly.term not in self.normals and poly.term not in self.rewrites and not self.is_stale(poly):
            self.normals[poly.term] = Equal(poly.term, poly)
        return poly.term

    def is_stale(self, poly: Poly) -> bool:
        """Whether it may have been normal only in an earlier context."""
        return not poly.is_settled or self.is_rewritten(poly)

    def is_rewritten(self, poly: Poly) -> bool:
        return bool(self.rewrites) and any(atom.term in self.rewrites for atom in poly.inside)

    def factored(self, poly: Poly) -> Poly:
        """As one term, with each bracket the way round in which it is known to be positive."""
        product = factored(self.table, poly)
        for atom in product.atoms:
            if atom.opposite is not None and self.licence(atom.opposite, False) and not self.licence(atom, False):
                [exponent] = product.by_power(atom)
                product = product * (-atom.opposite.poly * atom.poly**-1) ** int(exponent)
        return product

    def cancelled(self, poly: Poly) -> Poly:
        """Expanded, after cancelling whatever brackets under it will."""
        if any(atom.kind == "sum" and exponent < 0 for monomial in poly.terms for atom, exponent in monomial):
            shorter = self.factored(poly).expanded
            return shorter if len(shorter) <= len(poly.expanded) else poly.expanded
        return poly.expanded

    def licence(self, atom: Atom, strict: bool) -> Fact | None:
        """The first proof of `atom >= 0`, or `> 0`. A later one may itself have used the powers that this allows."""
        found = None
        for context in self.lineage():
            found = next((fact for fact in context.licences.get(atom, ()) if fact.strict >= strict), found)
        if found is None and atom.kind in ("prime", "exp", "pi"):
            found = signs.of_constant_sign(atom)
            self.licences[atom] = [found]
        return found

    # Signs.

    def evident(self, poly: Poly, strict: bool = False) -> Fact | None:
        """`poly >= 0` or `poly > 0`, without search."""
        return signs.evident(self, poly, strict)

    def shown(self, poly: Poly, strict: bool = False) -> Fact | None:
        """The same, with a short search."""
        return signs.shown(self, poly, strict)

    def sign(self, poly: Poly) -> signs.Sign | None:
        return signs.sign_of(self, poly)

    def is_positive(self, atom: Atom) -> bool:
        sign = signs.of_atom(self, atom)
        return sign is not None and sign.sign > 0 and sign.fact.strict

    # Making facts from facts.

    def combine(
        self,
        poly: Poly,
        products: Sequence[Product],
        scale: Sequence[Fact] = (),
        constant: Rational = 0,
        *,
        check: bool = True,
    ) -> Fact:
        """The sign of `poly`, from `scale*poly = sum(c*facts) + constant`."""
        if check:
            residual = _product(scale) * poly - Poly.constant(constant)
            for c, facts in products:
                residual = residual - _product(facts) * c
            if not residual.is_zero or not all(fact.strict for fact in scale) or any(c <= 0 for c, _ in products):
                raise Mismatch
        strict = constant > 0 or any(all(fact.strict for fact in facts) for _, facts in products)

        def build() -> Step:
            parts = [(numeral(c), _product_step(facts)) for c, facts in products]
            return derive(self, sign_formula(poly, strict), parts, [fact.proof() for fact in scale], constant)

        return Fact(poly, strict, build)

    def restate(self, poly: Poly, fact: Fact) -> Fact:
        """The same fact, for a polynomial that is equal in the algebra."""
        return fact if fact.poly == poly else self.combine(poly, [(1, [fact])])

    def fact_of(self, formula: Term, proof: Proof, sign: int = 1) -> Fact:
        """A kernel formula in normal form. An equation gives one side, or with sign -1 the other."""
        equal, strict = self.normal(formula.args[0]), formula.op == ">"
        poly = equal.poly.expanded * sign

        def build() -> Step:
            parts = [(numeral(sign), proof()), *equal.parts(-sign)]
            return derive(self, sign_formula(poly, strict), parts)

        return Fact(poly, strict, build)

    def proof_of(self, formula: Term, fact: Fact) -> Proof:
        """The other way: a kernel formula, from the sign of its normal form."""
        equal = self.normal(formula.args[0])
        fact = self.restate(equal.poly.expanded, fact)
        return lambda: derive(self, formula, [*added(fact.proof()), *equal.parts()])

    def renormalised(self, fact: Fact) -> Fact:
        return self.fact_of(fact.formula, fact.proof) if self.is_stale(fact.poly) else fact

    def contradiction(self, fact: Fact, opposite: Fact) -> Proof:
        """`0 > 0`, from the signs of a polynomial and its negative, one of them strict."""
        opposite = self.restate(-fact.poly, opposite)
        return lambda: contradiction(fact.proof(), opposite.proof())

    def from_absurdity(self, poly: Poly, absurdity: Proof) -> Fact:
        return Fact(poly, True, lambda: Step("absurd", [absurdity()], sign_formula(poly, True)))


def as_constraint(formula: Term) -> Term:
    """A sign formula as a relation between two sides, which the sampler can solve for a variable."""
    [term] = formula.args
    sides: tuple[list[Term], list[Term]] = [], []
    for summand in term.args if term.op == "add" else [term]:
        first, *others = summand.args if summand.op == "mul" else [summand]
        if first.op == "num" and first.value < 0:
            sides[1].append(joined("mul", [numeral(-first.value)] * (first.value != -1) + others))
        else:
            sides[0].append(summand)
    return relation(joined("add", sides[0]), formula.op, joined("add", sides[1]))


def _product(facts: Sequence[Fact]) -> Poly:
    total = UNIT
    for fact in facts:
        total = total * fact.poly
    return total


def _product_step(facts: Sequence[Fact]) -> Step:
    steps = [fact.proof() for fact in facts if fact.poly != UNIT or not fact.strict]
    return steps[0] if len(steps) == 1 else Step("product", steps)
