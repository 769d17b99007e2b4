"""What is known at one place in a proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property

from proofs_checks.kernel.core import FALSE, compare
from proofs_checks.kernel.polynomials import Polynomial
from proofs_checks.kernel.sorts import SIGNS, sort_of
from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.reduction import logic, polys, words
from proofs_checks.search.reduction.effort import MOST_SPLITS, Effort, Unproved
from proofs_checks.search.reduction.equations import solved
from proofs_checks.search.reduction.lemmas import Known, Lemma, is_matrix_equation, opened
from proofs_checks.search.reduction.normal import Normaliser
from proofs_checks.search.steps import Proof
from symbolic.terms import Term, apply, variable

MAX_NESTING = 3
_DEEPEST_MEAN = 7  # Whether the parts of a deeper expectation exist is slow to find out, and can wait until it matters.


class Scope:
    """Scopes do not change what they know. `search` finds a proof with so many splits into cases, or raises."""

    def __init__(
        self, effort: Effort, search: Callable[[Scope, Term, int], Proof], parent: Scope | None = None
    ) -> None:
        self.effort, self.search, self.parent = effort, search, parent
        self.known: dict[Term, Known] = {**parent.known} if parent else {}
        self.signs: list[Known] = [*parent.signs] if parent else []
        self.alternatives: list[Known] = [*parent.alternatives] if parent else []
        self.universals: list[Lemma] = [*parent.universals] if parent else []
        self.shown: dict[Term, Proof] = {**parent.shown} if parent else {}
        self.instances: dict[object, list[Known]] = {**parent.instances} if parent else {}
        self.failed: dict[Term, int] = {}  # Side conditions, with how deeply nested the search for them was.
        self.index: Term | None = None  # Set if it adds to its parent only an index between `ends`.
        self.ends: tuple[Term, Term] = (FALSE, FALSE)
        self.indices: int = parent.indices if parent else 0
        self.normal: Normaliser = Normaliser(self, parent.normal if parent else None)
        self._children: dict[object, Scope] = {}

    def knowing(self, *facts: Known) -> Scope:
        parts = [part for known in facts for part in known.parts() if part.formula not in self.known]
        if not parts:
            return self
        child = Scope(self.effort, self.search, self)
        child._record(parts)
        return child

    def assuming(self, *formulas: Term) -> Scope:
        """The proofs made there assume the formulas, and the caller discharges them."""
        if formulas not in self._children:
            self._children[formulas] = self.knowing(*map(Known.assumed, formulas))
        return self._children[formulas]

    def ranging(self, low: Term, high: Term) -> Scope:
        if ("range", low, high) not in self._children:
            child = self._children["range", low, high] = Scope(self.effort, self.search, self)
            child.indices += 1
            index = variable(f"i'{child.indices}'i", "int")
            child._record([Known.assumed(compare(index, ">=", low)), Known.assumed(compare(high, ">=", index))])
            child.index, child.ends = index, (low, high)
        return self._children["range", low, high]

    def defining(self, atom: Term, equation: Known) -> Scope:
        """With the equation as the atom's normal form."""
        child = Scope(self.effort, self.search, self)
        if value := solved(atom, equation):
            child.normal.values[atom] = value
            child.normal.forget()
        return child

    def without(self, alternative: Known) -> Scope:
        child = Scope(self.effort, self.search, self)
        child.alternatives.remove(alternative)
        return child

    def _record(self, parts: Iterable[Known]) -> None:
        equations = []
        for known in parts:
            self.known[known.formula] = known
            op = known.formula.op
            if op in ("for", "all", "implies"):
                self.universals += opened(known, self.effort)
            elif op == "or":
                self.alternatives.append(known)
            elif op == "not" and (opposite := logic.denied(known)):
                self._record(opposite.parts())
            elif op in SIGNS:
                equations += [known] * (op == "=")
                self.signs += [known] * (not is_matrix_equation(known.formula))
        for known in equations:
            equation = words.probed(self.normal, known) if is_matrix_equation(known.formula) else None
            if equation:
                words.learn(self.normal, equation)
            if not equation or words.spelt(self.normal, known.formula.args[0].args[0]):
                self.signs += [known] * is_matrix_equation(known.formula)
                for word in words.spelt(self.normal, known.formula.args[0].args[0]) if equation else ():
                    assert equation
                    size = sort_of(known.formula.args[0].args[0]).args[0]
                    self.signs.append(words.against(equation, polys.product_of(word, size)))
                self._fix_value(known)
        self.failed.clear()

    def _fix_value(self, known: Known) -> None:
        """Where an equation gives an opaque atom a scalar value, that is its normal form from here on."""
        if any(
            it.op == "E" and it.args[1].op == "var" and it.depth > _DEEPEST_MEAN
            for it in polys.closed_subterms(known.formula)
        ):
            return
        poly = self.normal.of(known.formula.args[0])
        opaque = [atom for atom in polys.atoms(poly) if not polys.is_scalar(atom)]
        if len(opaque) != 1 or opaque[0].op not in (*polys.OPAQUE, "sum"):
            return
        [atom] = opaque
        equation = solved(atom, self.normal.derived(apply("=", polys.term_of(poly)), [(polys.constant(1), known)]))
        if equation is None or polys.value_of(equation.poly) is None:
            return
        square = self.normal.lemma("frobenius", A=atom.args[0]) if atom.op == "fro" else None
        self.normal.values[atom] = equation
        self.normal.forget()
        if square:
            self.signs.append(square)
            self._fix_value(square)

    def attempt(self, formula: Term, splits: int, share: float = 0.6) -> Proof | None:
        """A proof, if one is found with this share of what is left to spend."""
        with self.effort.share(share), suppress(Unproved, TooLarge):
            return self.search(self, formula, splits)
        return None

    def side(self, formula: Term) -> Proof | None:
        """A proof, if a short search finds one."""
        if formula in self.known:
            return self.known[formula].proof
        if self.index and self.parent and self.index not in formula.variables:
            return self.parent.side(formula)
        nesting = self.effort.nesting
        if formula not in self.shown and self.failed.get(formula, 2 * MAX_NESTING) > nesting:
            self.failed[formula] = 0  # While it is being tried, it is of no use to itself.
            proof = None
            try:
                with self.effort.aside(), suppress(Unproved, TooLarge):
                    proof = self.search(self, formula, MOST_SPLITS)
            finally:
                self.failed[formula] = nesting
            if proof:
                self.shown[formula] = proof
        return self.shown.get(formula)

    @cached_property
    def is_scalar(self) -> bool:
        return all(map(polys.is_scalar, self.known))

    @cached_property
    def has_laws(self) -> bool:
        return any(x.value.sort == "law" for formula in self.known for x in formula.variables)

    def poly(self, known: Known) -> Polynomial:
        return self.normal.of(known.formula.args[0])
