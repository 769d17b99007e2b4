"""Facts about polynomials, and the signs of monomials that follow from those of their atoms."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from proofs_checks.kernel.core import ONE
from proofs_checks.search.direct.packed import UNIT, Atoms, Packed, all_atoms, numeral, odd_atoms, powers
from proofs_checks.search.lemmas import applied
from proofs_checks.search.steps import Proof, Step, once
from symbolic.terms import Term, apply


class Fact(NamedTuple):
    """`poly > 0`, `poly >= 0` or `poly = 0`. The proof shows that of a term which multiplies out to `poly`."""

    poly: Packed
    relation: str
    proof: Proof


def combined(goal: Term, weighted: Iterable[tuple[Term, Step]], scales: Sequence[Step] = ()) -> Step:
    pairs = list(weighted)
    if len(pairs) == 1 and pairs[0][1].formula is goal:
        return pairs[0][1]
    premises = [*(step for _, step in pairs), *scales]
    return Step("combine", premises, goal, *(weight for weight, _ in pairs), shows=goal)


def product(steps: Sequence[Step]) -> Step:
    if len(steps) == 1:
        return steps[0]
    relation = ">" if all(step.formula.op == ">" for step in steps) else ">="
    return Step("product", steps, shows=apply(relation, apply("mul", ONE, *(step.formula.args[0] for step in steps))))


def square(root: Term) -> Step:
    return applied("square", a=root)[1]()


class Signs:
    """`signed`, `strict` and `negative` are sets of atoms. `facts` has `atom >= 0` or the like for each signed one."""

    def __init__(self, atoms: Atoms) -> None:
        self.atoms = atoms
        self.signed = self.strict = self.negative = 0
        self.facts: dict[int, Fact] = {}

    def of(self, monomial: int) -> int:
        """1 if it is never negative, -1 if it is never positive, and 0 if neither is known."""
        odd = odd_atoms(monomial)
        return 0 if odd & ~self.signed else -1 if (odd & self.negative).bit_count() % 2 else 1

    def is_strict(self, monomial: int) -> bool:
        return not all_atoms(monomial) & ~self.strict

    def imply(self, fact: Fact) -> bool:
        """Whether an inequality holds term by term."""
        is_strict_enough = fact.relation == ">=" or any(map(self.is_strict, fact.poly))
        return is_strict_enough and all(self.of(monomial) * c > 0 for monomial, c in fact.poly.items())

    def steps(self, monomial: int) -> list[Step]:
        """Facts whose product is the monomial times its sign."""
        steps, root = [], 0
        for atom, power in powers(monomial):
            if atom & self.signed:
                steps += [self.facts[atom].proof()] * power
            else:
                root += atom * (power // 2)
        return [*steps, square(self.atoms.term({root: UNIT[0]}))] if root else steps

    def learn(self, facts: Sequence[Fact]) -> None:
        """Where all terms of a fact but one are known not to be positive, that one is not negative."""
        before = None
        while before != (before := (self.signed, self.strict)):
            for fact in facts:
                for weight in (1, -1)[: 1 + (fact.relation == "=")]:
                    others = [monomial for monomial, c in fact.poly.items() if self.of(monomial) * weight * c >= 0]
                    if len(others) == 1:
                        self._isolate(fact, weight, others[0])

    def _isolate(self, fact: Fact, weight: int, monomial: int) -> None:
        atom = all_atoms(monomial) & ~self.strict
        if atom.bit_count() != 1 or all_atoms(monomial - atom) & atom:
            return
        rest = {other: c for other, c in fact.poly.items() if other != monomial}
        is_strict = fact.relation == ">" or any(map(self.is_strict, rest))
        if atom & self.signed and not is_strict:
            return
        sign = self.of(monomial - atom) * (1 if weight * fact.poly[monomial] > 0 else -1)
        poly, relation = {atom: sign * UNIT[0]}, ">" if is_strict else ">="
        is_stated = fact.poly == poly and fact.relation == relation
        proof = once(partial(self.copy()._isolated, fact, weight, monomial, Fact(poly, relation, fact.proof)))
        self.facts[atom] = fact if is_stated else Fact(poly, relation, proof)
        self.signed |= atom
        self.strict |= atom * is_strict
        self.negative = self.negative & ~atom | atom * (sign < 0)

    def _isolated(self, fact: Fact, weight: int, monomial: int, wanted: Fact) -> Step:
        size: Any = abs(fact.poly[monomial])
        weighted = [(numeral(weight / size), fact.proof())]
        rest = ((other, c) for other, c in fact.poly.items() if other and other != monomial)
        weighted += [(numeral(abs(c) / size), product(self.steps(other))) for other, c in rest]
        [atom] = wanted.poly
        return combined(apply(wanted.relation, self.atoms.term(wanted.poly)), weighted, self.steps(monomial - atom))

    def copy(self) -> Signs:
        other = Signs(self.atoms)
        other.signed, other.strict, other.negative = self.signed, self.strict, self.negative
        other.facts = dict(self.facts)
        return other
