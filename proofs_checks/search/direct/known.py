"""What is known in one case of a proof, as facts without denominators, and the signs that follow from it."""

from __future__ import annotations

import copy
from functools import partial
from typing import NamedTuple

from proofs_checks.kernel.core import FALSE, ONE
from proofs_checks.kernel.sorts import SIGNS, is_integer
from proofs_checks.search.direct.cone import Budget
from proofs_checks.search.direct.packed import UNIT, Atoms, Packed, divides, plus, shifted, times
from proofs_checks.search.direct.products import Columns, Sum
from proofs_checks.search.direct.signs import Fact, Signs, combined, product
from proofs_checks.search.lemmas import applied
from proofs_checks.search.signs import closed_sign
from proofs_checks.search.steps import Proof, Step, once
from symbolic.terms import Term, apply


class Inverse(NamedTuple):
    """`base` is positive, and `equation` shows `base*atom - 1 = 0`."""

    base: Fact
    equation: Proof


class Cleared(NamedTuple):
    """The scales times a polynomial are `poly`, plus each equation times its weight."""

    poly: Packed
    scales: list[Proof]
    weights: dict[Proof, Packed]


class Known:
    def __init__(self, budget: Budget) -> None:
        self.atoms, self.budget = Atoms(), budget
        self.signs = Signs(self.atoms)
        self.facts: list[Fact] = []
        self._signed_facts: list[Fact] = []  # Those that `signs` has seen.
        self.inverses: dict[int, Inverse] = {}
        self.proofs: dict[Term, Proof] = {}
        self.alternatives: list[Term] = []  # Those of `proofs` that are an `or`, and have not been split.
        self.explained = 0  # The set of atoms whose own facts are among these.

    def copy(self) -> Known:
        other = copy.copy(self)
        other.signs, other.facts, other.inverses = self.signs.copy(), list(self.facts), dict(self.inverses)
        other.proofs, other.alternatives = dict(self.proofs), list(self.alternatives)
        return other

    def learn(self, formula: Term, proof: Proof) -> None:
        if formula in self.proofs:
            return
        self.proofs[formula] = proof = once(proof)
        if formula.op == "and":
            for part in formula.args:
                self.learn(part, partial(_part, proof, part))
        elif formula.op == "or":
            self.alternatives.append(formula)
        elif formula.op in SIGNS:
            [term] = formula.args
            fact = Fact(self.atoms.expanded(term), formula.op, proof)
            if formula.op == ">" and is_integer(term):
                fact = Fact(
                    plus(fact.poly, {0: -UNIT[0]}), ">=", once(lambda: applied("integer-gap", proof, n=term)[1]())
                )
            self.facts.append(self._cleared_fact(fact))

    def invert(self, atom: int, inverse: Inverse) -> None:
        self.inverses[atom] = inverse
        self.facts = [self._cleared_fact(fact) for fact in self.facts]

    def shown(self, formula: Term, is_brief: bool = False) -> Proof | None:
        """A proof of a sign, with no split into cases. If it `is_brief`, it has no squares or products of sums."""
        if formula not in self.proofs and (proof := self._shown(formula, is_brief)):
            self.proofs[formula] = once(proof)
        return self.proofs.get(formula)

    def _shown(self, formula: Term, is_brief: bool) -> Proof | None:
        if not formula.variables and formula is not FALSE and (step := closed_sign(formula)):
            return lambda: step
        if self._signed_facts != self.facts:
            self.signs.learn(self.facts)
            self._signed_facts = list(self.facts)
        cleared = self._cleared(self.atoms.expanded(formula.args[0]))
        columns = Columns(cleared.poly, formula.op, self.facts, self.signs, self.budget)
        found = columns.solution() or (None if is_brief else columns.with_more())
        return found and partial(self._step, formula, cleared, found, self.signs.copy())

    def _step(self, formula: Term, cleared: Cleared, found: Sum, signs: Signs) -> Step:
        if found.is_absurd:
            absurdity = combined(FALSE, found.weighted(signs))
            return absurdity if formula is FALSE else Step("absurd", [absurdity], formula)
        equations = [(self.atoms.term(weight), equation()) for equation, weight in cleared.weights.items()]
        return combined(formula, [*found.weighted(signs), *equations], [scale() for scale in cleared.scales])

    def _cleared(self, poly: Packed) -> Cleared:
        """With `b*r = 1`, `b*(p + r*q)` is `b*p + q` plus q times the equation. A base has only earlier atoms."""
        scales, weights = [], dict[Proof, Packed]()
        for atom in sorted(self.inverses, reverse=True):
            base, equation = self.inverses[atom]
            while rest := {monomial - atom: c for monomial, c in poly.items() if divides(atom, monomial)}:
                free = {monomial: c for monomial, c in poly.items() if not divides(atom, monomial)}
                poly = plus(times(free, base.poly), rest)
                weights = {other: times(weight, base.poly) for other, weight in weights.items()}
                weights[equation] = plus(weights.get(equation, {}), rest)
                scales.append(base.proof)
        return Cleared(poly, scales, weights)

    def _cleared_fact(self, fact: Fact) -> Fact:
        poly, scales, weights = self._cleared(fact.poly)

        def step() -> Step:
            factors = [scale() for scale in scales]
            if fact.relation == "=":
                scaled = apply("mul", *(factor.formula.args[0] for factor in factors)), fact.proof()
            else:
                scaled = ONE, product([fact.proof(), *factors])
            equations = [(self.atoms.term(shifted(weight, 0, -1)), equation()) for equation, weight in weights.items()]
            return combined(apply(fact.relation, self.atoms.term(poly)), [scaled, *equations])

        return Fact(poly, fact.relation, once(step)) if scales else fact


def _part(whole: Proof, formula: Term) -> Step:
    return Step("part", [whole()], formula, shows=formula)
