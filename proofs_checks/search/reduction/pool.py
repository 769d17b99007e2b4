"""The terms that a lemma may match, and which new ones an instance of a lemma may bring in."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from proofs_checks.kernel.sorts import is_matrix, is_number
from proofs_checks.search.reduction import polys, words
from proofs_checks.search.reduction.lemmas import Lemma, is_matrix_equation
from proofs_checks.search.reduction.matching import triggers_in
from symbolic.terms import Term, instantiate, subterms

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

# Where a claim speaks of one of these, the others are worth knowing of the same matrices.
_EXCHANGES = {"op": "fro eig", "eig": "op", "sv": "op", "det": "eig inner", "kl": "l1", "linf": "l1"}
# Measures of one matrix that may always lead to each other.
_KINDRED = ({"fro", "inner"}, {"eig"}, {"sv", "eig"}, {"entry", "eig"}, {"entry", "op"})


def _load(term: Term) -> int:
    """How much matrix there is in an atom."""
    if term.op == "inner" and term.args[0] is term.args[1]:
        return polys.weight(term.args[0])
    return sum(polys.weight(arg) for arg in term.args if is_matrix(arg) and arg.op != "identity")


class Pool:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.present: set[Term] = set()  # The atoms of the normal forms so far.
        self.has_entries = False  # Whether entries, and sums of them, may come in.
        self._by_op: dict[str, dict[Term, None]] = {}
        self._letters: set[Term] = set()  # Inverses and roots.
        self._exchangeable: set[Term] = set()
        self._exchanges: set[str] = set()

    def of(self, op: str) -> Collection[Term]:
        return self._by_op.get(op, {})

    def entered(self, formulas: Iterable[Term]) -> list[Term]:
        """Their atoms, as written and in normal form."""
        found: list[Term] = []
        for formula in formulas:
            written = triggers_in(formula)
            if is_matrix_equation(formula):
                self._by_op.setdefault("inner", {})[written.pop(0)] = None
            normal = [atom for term in written if is_number(term) for atom in polys.atoms(self.scope.normal.of(term))]
            self.present.update(normal)
            found += [*written, *triggers_in(*normal)]
        for term in found:
            self._by_op.setdefault(term.op, {})[term] = None
        self._letters.update(it for it in subterms(*found) if it.op in ("inverse", "sqrtm"))
        return list(dict.fromkeys(found))

    def allow_exchanges(self) -> None:
        """The terms so far may lead to other measures of the same matrices."""
        self._exchangeable = {term for op, terms in self._by_op.items() if op != "inner" for term in terms}
        self._exchanges = {other for op in self._by_op for other in (op, *_EXCHANGES.get(op, "").split())}

    def is_present(self, atom: Term) -> bool:
        if atom.op == "E":
            return False  # Working out a new expectation can take very long.
        # Normal forms take time, and seldom change an atom's kind or variables.
        if atom.op != "inner" and not any(it.variables == atom.variables for it in self.of(atom.op)):
            return False
        return self.present.issuperset(polys.atoms(self.scope.normal.of(atom)))

    def admits(self, lemma: Lemma, values: Mapping[Term, Term], term: Term) -> bool:
        """An instance may bring in only atoms that are simpler than the term that it was found for."""
        has_function = any(x.value.sort == "function" for x in lemma.variables)
        types = lemma.entrywise_types[: not has_function]
        if any(instantiate(condition, values) not in self.scope.known for condition in types):
            return False  # Only what is declared a distribution is taken for one.
        atoms = [atom for it in lemma.opaque_triggers if (atom := instantiate(it, values)) is not term]
        new = [atom for atom in atoms if atom not in self.of(atom.op) and is_number(atom)]
        if self._is_explained(term, [atom for atom in atoms if atom.op == term.op]):
            new = [atom for atom in new if atom.op == "sum"]
        for atom in new:
            is_simpler = polys.weight(atom) < polys.weight(term) if has_function else self._is_simpler(atom, term)
            if self._has_new_letter(atom) or not (is_simpler or self.is_present(atom)):
                return False
        return all(words.spelt(self.scope.normal, instantiate(it, values)) for it in lemma.differences)

    def _is_explained(self, term: Term, alike: Collection[Term]) -> bool:
        """A divergence bounds a distance, and two determinants differ by a form, whatever these are made of."""
        if term.op == "det" and self._exchanges and alike:
            return not any(map(self._has_new_letter, alike)) and all(map(self.is_present, alike))
        return term.op == "kl" and term in self._exchangeable

    def _is_simpler(self, atom: Term, term: Term) -> bool:
        if atom.op in ("sum", "entry"):
            return self.has_entries
        if atom.op == term.op and term.args[0].op == "scale" and term.args[0].args[1] is atom.args[0]:
            return True
        slack = _load(term) - _load(atom)
        if slack > 0 and atom.op in ("inner", "fro", "op", "eig", "sv", *self._by_op, *self._exchanges):
            return True
        is_exchange = term in self._exchangeable and atom.op in self._exchanges and term.args[0] in atom.args
        is_free = is_exchange or {atom.op, term.op} in _KINDRED
        return is_free and (slack == 0 or term.op == "sv")

    def _has_new_letter(self, atom: Term) -> bool:
        return any(it.op in ("inverse", "sqrtm") and it not in self._letters for it in subterms(atom))
