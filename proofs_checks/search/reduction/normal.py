"""Normal forms of the kernel's polynomials under what is known, with proofs.

Each atom is rewritten until no rule applies. A matrix has the normal form of its inner product with a probe,
a variable about which nothing is known.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import compare
from proofs_checks.kernel.polynomials import Polynomial, polynomial, times
from proofs_checks.kernel.sorts import REAL, is_matrix, is_number, sort_of
from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.reduction import expectations, polys, simplifying, sums, words
from proofs_checks.search.reduction.equations import Equation, eliminated, solved
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.steps import Step, congruent, once
from symbolic.terms import Term, apply, bind, instantiate, rewrite, variable

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

MAX_DEPTH = 150
MAX_TERMS = 3000

Weighted = tuple[Polynomial, Step]


class Normaliser:
    def __init__(self, scope: Scope, parent: Normaliser | None) -> None:
        self.scope = scope
        self.values: dict[Term, Equation] = {**parent.values} if parent else {}  # Atoms that a hypothesis fixes.
        self.rules: words.Rules = parent.rules.copy() if parent else words.Rules()
        self.lengths: dict[frozenset[object], Term] = {**parent.lengths} if parent else {}
        is_final = parent is not None and not parent.was_hindered
        self.memo: dict[Term, Equation | None] = {**parent.memo} if parent and is_final else {}
        self.terms: dict[Term, Polynomial] = {**parent.terms} if parent and is_final else {}
        found = parent.averages.items() if parent else ()
        self.averages: dict[Term, expectations.Average | None] = {total: it for total, it in found if it}
        self.was_hindered: bool = False  # By a side condition that a later scope may be able to show.
        self.depth = 0

    def of(self, term: Term) -> Polynomial:
        if term not in self.terms:
            self.terms[term] = self.poly(polynomial(term))
        return self.terms[term]

    def forget(self) -> None:
        self.memo.clear()
        self.terms.clear()

    def poly(self, poly: Polynomial) -> Polynomial:
        summands = []
        for monomial, c in poly.items():
            if len(monomial) == 1 and (first := next(iter(monomial)))[1] == 1:
                summands.append(polys.scaled(c, self._value(first[0])))
            elif any(self.atom(atom) for atom, _ in polys.factors(monomial)):
                powers = (self._value(atom) for atom, power in polys.factors(monomial) for _ in range(power))
                summands.append(polys.scaled(c, polys.product(powers)))
            else:
                summands.append({monomial: c})
        result = polys.total(summands)
        if len(result) > MAX_TERMS:
            raise TooLarge
        return result

    def _value(self, atom: Term) -> Polynomial:
        equation = self.atom(atom)
        return equation.poly if equation else polys.single(atom)

    def atom(self, atom: Term) -> Equation | None:
        """Its normal form, or None if it is normal."""
        scope = self.scope
        if scope.index and scope.parent and scope.index not in atom.variables:
            return scope.parent.normal.atom(atom)
        if atom not in self.memo:
            scope.effort.spend(0.015)
            if self.depth > MAX_DEPTH:
                raise TooLarge
            self.depth += 1
            try:
                self.memo[atom] = self._completed(atom, self.values.get(atom) or self._rewritten(atom))
            finally:
                self.depth -= 1
        return self.memo[atom]

    def _completed(self, atom: Term, first: Equation | None) -> Equation | None:
        if first is None or (poly := self.poly(first.poly)) == first.poly:
            return first
        if poly == polys.single(atom):
            return None
        formula = compare(atom, "=", polys.term_of(poly))
        _, rest = eliminated(first.poly, self.atom)

        def build() -> Step:
            parts = [(polys.constant(first.factor), first.known.proof()), *_built(rest)]
            return _combined(formula, parts)

        return Equation(poly, Fraction(1), Known(formula, once(build)))

    def derived(self, formula: Term, parts: Sequence[tuple[Polynomial, Known]] = ()) -> Known:
        """The formula, if it is the weighted sum of the parts and a constant once all are in normal form."""
        used = (times(weight, polynomial(known.formula.args[0])) for weight, known in parts)
        _, reasons = eliminated(polys.difference(polynomial(formula.args[0]), polys.total(used)), self.atom)
        return Known(formula, once(lambda: _combined(formula, _built([*parts, *reasons]))))

    def lemma(self, name: str, **values: Term) -> Known | None:
        """The last thing that a lemma shows, if it is on the shelf and its conditions are met."""
        lemma = self.scope.effort.shelf.by_name.get(name)
        known = lemma and lemma.at(self.scope, lemma.values(values))
        self.was_hindered |= lemma is not None and known is None
        return known.parts()[-1] if known else None

    def with_arguments(self, term: Term, args: Sequence[Term]) -> Known:
        """The term equals the same function of these arguments, which have the same normal forms as its own."""
        other = Term(term.op, tuple(args))
        pairs = [(a, b) for a, b in zip(term.args, args, strict=True) if a is not b]
        equal = [words.equality(self, a, b) if is_matrix(a) else self.derived(compare(a, "=", b)) for a, b in pairs]
        return Known(
            compare(term, "=", other), once(lambda: Step("congruence", [k.proof() for k in equal], term, other))
        )

    def with_normal_places(self, term: Term) -> Known | None:
        """The same term with a normal argument in a call or a draw inside it, which `congruence` does not reach."""
        for site in polys.closed_subterms(term)[1:]:
            if site.op == "draw" or (site.op == "call" and sort_of(site).value == "function"):
                argument = self.canonical(site.args[1])
                if argument is not site.args[1]:
                    return replaced(self, term, site, argument)
        return None

    def canonical(self, term: Term) -> Term:
        if is_matrix(term):
            return words.matrix_of(words.spelt(self, term), term)
        return polys.term_of(self.of(term)) if is_number(term) else term

    def _rewritten(self, atom: Term) -> Equation | None:
        if atom.op in ("var", "pi"):
            return None
        if known := simplifying.exactly(atom) or (
            self.with_normal_places(atom) if atom.op in ("call", "drawn") else None
        ):
            return solved(atom, known)
        if atom.op == "if":
            known = simplifying.branch(self, atom)
            return known and solved(atom, known)
        if atom.op == "inner":
            return words.rewritten(self, atom)
        if atom.op == "E":
            average = expectations.average(self.scope, atom)
            return average and solved(atom, average.known.parts()[-1])
        kept = atom.op == "sum"
        args = [arg if kept and not place else self.canonical(arg) for place, arg in enumerate(atom.args)]
        if args != list(atom.args):
            return solved(atom, self.with_arguments(atom, args))
        known = sums.rewritten(self, atom) if kept else simplifying.simplified(self, atom)
        return known and solved(atom, known)


def _built(parts: Sequence[tuple[Polynomial, Known]]) -> list[Weighted]:
    return [(weight, known.proof()) for weight, known in parts]


def _combined(formula: Term, parts: Sequence[Weighted]) -> Step:
    if len(parts) == 1 and parts[0][1].formula is formula:
        return parts[0][1]
    return Step("combine", [step for _, step in parts], formula, *(polys.term_of(weight) for weight, _ in parts))


def replaced(normal: Normaliser, term: Term, site: Term, argument: Term, equal: Known | None = None) -> Known:
    """The term equals itself with another argument in one call or draw. Without `equal`, both have one normal form."""
    type_ = sort_of(site.args[0]).args[0] if site.op == "call" else REAL
    hole = variable(normal.scope.effort.name("hole"), type_.value, type_.args)
    context = rewrite(term, lambda part, _: apply(site.op, site.args[0], hole) if part is site else None)
    f = variable("f'", "function", (type_, sort_of(term)))
    point = {f: apply("lambda", bind(context, hole), type_)}
    before, after = apply("call", f, site.args[1]), apply("call", f, argument)
    general = normal.with_arguments(before, after.args) if equal is None else None
    proof = general.proof if general else lambda: congruent(before, after, *([equal.proof()] if equal else []))
    return Known(
        instantiate(compare(before, "=", after), point), once(lambda: Step("instance", [proof()], f, point[f]))
    )
