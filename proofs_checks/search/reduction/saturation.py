"""Gathering instances of lemmas about the atoms of a goal, a generation at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import ONE
from proofs_checks.kernel.sorts import SIGNS, is_integer, is_matrix, is_number, sort_of
from proofs_checks.search.reduction import expectations, polys, proposals, sums, words
from proofs_checks.search.reduction.lemmas import Known, Lemma, is_matrix_equation
from proofs_checks.search.reduction.matching import Trigger, triggers_in
from symbolic.terms import Term, apply, instantiate, subterms

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

MOST_FACTS = 500
_MOST_COMPLETIONS = 12
_MOST_SUMS = 8
_SIGNS = {"fro": "frobenius", "op": "op-nonnegative", "l1": "l1-nonnegative", "linf": "linf-nonnegative"}
# Where a claim speaks of one of these, the others are worth knowing of the same matrices.
_EXCHANGES = {"op": ("fro", "eig"), "eig": ("op",), "sv": ("op",), "det": ("eig",), "kl": ("l1",), "linf": ("l1",)}


def _load(term: Term) -> int:
    """How much matrix there is in an atom."""
    if term.op == "inner" and term.args[0] is term.args[1]:
        return polys.weight(term.args[0])
    return sum(polys.weight(arg) for arg in term.args if is_matrix(arg) and arg.op != "identity")


class Saturation:
    """A narrow one takes norms apart and exchanges one kind for another, but leaves the traces of their squares."""

    def __init__(self, scope: Scope, goal: Term, *, is_narrow: bool = False) -> None:
        self.scope, self.is_narrow = scope, is_narrow
        self.pool: dict[str, dict[Term, None]] = {}  # The terms that a lemma may match, by op.
        self.present: set[Term] = set()  # The atoms of the normal forms so far.
        self.letters: set[Term] = set()
        self.tried: set[Term] = set()
        self.facts: list[Known] = []
        self.general: set[Known] = set()  # The facts that the scalar prover would not know by itself.
        self.seen: set[object] = set()
        self.generation = 0
        self.later: list[Term] = []
        # A side condition gets only the lemmas that stay among its own kinds of atom.
        self.kinds = {term.op for term in triggers_in(goal)} | {"eig"} if scope.effort.nesting else None
        self.kinds = self.kinds and self.kinds | ({"fro", "inner"} if self.kinds & {"fro", "inner"} else set())
        self.kinds = self.kinds and self.kinds | ({"op"} if "sv" in self.kinds else set())
        given = [known.formula for known in scope.known.values() if known.formula.op in (*SIGNS, "or")]
        self.background = self._entered(given) if self.kinds is None else []
        self.frontier = self._entered([goal])
        self.own = {*self.background, *self.frontier}
        equations = [it.args[0].args[0] for it in given if is_matrix_equation(it)]
        self.has_equations = any(it.op != "plus" or it.args[0].op != "transpose" for it in equations)
        self.has_entries = any(
            term.op == "entry" for term in subterms(goal, *(it.formula for it in scope.signs if it.formula.op != "="))
        )
        written = triggers_in(goal, *given) if self.kinds is None else []
        self.lengths = [term.args[0] for term in written if term.op == "fro"][:8]
        arguments = [term.args[0] for term in written if term.op in (*proposals.NORMS, "eig", "sv")]
        arguments += [words.less(*term.args) for term in written if term.op == "kl" and is_narrow]
        ops = {term.op for term in written}
        self.exchanges = {other for op in ops for other in (op, *_EXCHANGES.get(op, ()))} if is_narrow else set()
        self.measured = [it for it in dict.fromkeys(arguments) if len(words.spelt(scope.normal, it)) > 1]

    def _entered(self, formulas: Iterable[Term]) -> list[Term]:
        """Their atoms, as written and in normal form."""
        found: list[Term] = []
        for formula in formulas:
            written = triggers_in(formula)
            if is_matrix_equation(formula):
                self.pool.setdefault("inner", {})[written.pop(0)] = None
            normal = [atom for term in written if is_number(term) for atom in polys.atoms(self.scope.normal.of(term))]
            self.present.update(normal)
            found += [*written, *triggers_in(*normal)]
        for term in found:
            self.pool.setdefault(term.op, {})[term] = None
        self.letters.update(it for it in subterms(*found) if it.op in ("inverse", "sqrtm"))
        return list(dict.fromkeys(found))

    def general_facts(self) -> list[Known]:
        return [known for known in self.facts if known in self.general]

    def with_background(self) -> None:
        """From now on the hypotheses' atoms are looked at too."""
        self.frontier += self.background

    def advance(self) -> bool:
        """Whether the next generation has anything new."""
        self.generation += 1
        frontier, self.frontier, before = self.frontier, [], len(self.facts)
        if (self.generation >= 3 or not frontier) and not self.is_narrow:
            frontier, self.later = frontier + self.later, []
        if self.generation == 1:
            for lemma in (lemma for lemma in self.scope.universals if not lemma.variables):
                self._use(lemma, {})
        for left, right in combinations(self.lengths, 2) if self.generation > 1 else ():
            pair = apply("inner", left, right)
            if sort_of(left) is sort_of(right) and pair not in self.tried and self._is_present(pair):
                frontier.append(pair)
        for term in frontier:
            if term not in self.tried and len(self.facts) < MOST_FACTS:
                is_segment = term.op == "inner" and term.args[0].op == "identity" and term.args[0].args[0] is ONE
                for form in (*[term] * (not is_segment), *self._other_forms(term)):
                    if form not in self.tried:
                        self.tried.add(form)
                        self._match(form)
                self.tried.add(term)
        for term in [*self.frontier, *(self.background if self.generation == 1 else ())]:
            self._sign(term)
        return len(self.facts) > before or any(term not in self.tried for term in (*self.frontier, *self.later))

    def _sign(self, term: Term) -> None:
        """No product with a norm can be formed without its sign, so that does not wait for the next generation."""
        lemma = self.scope.effort.shelf.by_name.get(_SIGNS.get(term.op, ""))
        for trigger in Trigger(lemma.variables).matched(lemma.triggers[0], term) if lemma else ():
            assert lemma
            self._use(lemma, trigger.values)

    def _other_forms(self, term: Term) -> Iterator[Term]:
        normal = self.scope.normal
        if term.op == "inner" and term.args[0].op == "identity" and term in self.present:
            for known in words.consequences(normal, term) if self.generation <= 2 else ():
                self._keep(known.formula, known)
            yield from proposals.for_trace(normal, term, self.measured)
        elif term.op in proposals.NORMS and (self.generation <= 2 or self.is_narrow):
            yield from proposals.regrouped(normal, term, self.measured) if self.generation <= 2 else ()
            if product := proposals.factored(normal, term.args[0]):
                yield apply(term.op, product)
            yield from (apply(term.op, it) for it in proposals.halved(normal, term.args[0]) if self.is_narrow)
        elif term.op == "E" and term in self.present and is_number(term):
            for known in expectations.known_on_average(self.scope, term):
                self._keep(known.formula, known, is_followed=False)
        elif term.op == "sum" and term in self.present:
            self._about_sum(term)

    def _about_sum(self, total: Term) -> None:
        """Relate it to the same sum with a term fewer, and add up what is known of its terms."""
        scope, (body, low, high) = self.scope, total.args
        for other in [it for it in self.pool["sum"] if it in self.present and it.args[0] is body and it is not total]:
            gaps = [
                polys.value_of(polys.difference(*map(scope.normal.of, pair)))
                for pair in zip(total.args[1:], other.args[1:], strict=True)
            ]
            if gaps in ([0, 1], [-1, 0], [0, -1], [1, 0]):
                longer = total if gaps in ([0, 1], [-1, 0]) else other
                self._keep((longer, bool(gaps[1])), sums.peeled(scope, longer, last=bool(gaps[1])))
        with scope.effort.aside():
            signs = map(scope.effort.shelf.by_name.get, ("sum-nonnegative", "sum-positive"))
            for found in (
                filter(None, signs) if scope.effort.nesting <= 2 and is_integer(low) and is_integer(high) else ()
            ):
                before = len(self.facts)
                self._use(found, found.values({"f": sums.function_of(body), "m": low, "n": high}))
                if len(self.facts) == before:
                    break
        if self.kinds is not None:
            return
        inner = scope.ranging(low, high)
        alike = [it for it in self.pool["sum"] if it in self.present and it.args[1:] == (low, high)][-_MOST_SUMS:]
        for name, values in sums.comparisons(inner, total, alike):
            if (named := scope.effort.shelf.by_name.get(name)) and is_integer(low) and is_integer(high):
                self._use(named, named.values({**values, "m": low, "n": high}))
        for lemma in (lemma for lemma in scope.universals if len(lemma.variables) == 1):
            assert inner.index
            known = lemma.variables[0].value.sort == "int" and lemma.at(inner, {lemma.variables[0]: inner.index})
            for place, part in enumerate(known.parts() if known else ()):
                if part.formula.op in SIGNS and not is_matrix_equation(part.formula):
                    self._keep((lemma, low, high, place), sums.summed(inner, part), self.generation == 1)

    def _keep(self, key: object, known: Known | None, is_followed: bool = True) -> None:
        if known and key not in self.seen:
            self.seen.add(key)
            self.facts.append(known)
            self.general.add(known)
            self.frontier += self._entered([known.formula]) if is_followed else []

    def _match(self, term: Term) -> None:
        own = [(lemma, it) for lemma in self.scope.universals for it in lemma.triggers or lemma.other_triggers]
        for lemma, pattern in (*own, *self.scope.effort.shelf.by_op.get(term.op, ())):
            if self.kinds is not None and not lemma.is_hypothesis and not lemma.kinds <= self.kinds:
                continue
            if lemma.needs_equation and not self.has_equations:
                continue
            if pattern.op == term.op and lemma.variables and not pattern.variables.isdisjoint(lemma.variables):
                for trigger in Trigger(lemma.variables).matched(pattern, term):
                    for _, values in zip(range(_MOST_COMPLETIONS), self._completed(lemma, trigger), strict=False):
                        if self._is_worthwhile(lemma, values, term):
                            self._use(lemma, values)

    def _completed(self, lemma: Lemma, trigger: Trigger) -> Iterator[dict[Term, Term]]:
        """Variables that are still unset take their values from other terms in the pool."""
        if not (unset := trigger.unset):
            yield trigger.values
            return
        for pattern in sorted((*lemma.triggers, *lemma.other_triggers), key=polys.weight, reverse=True):
            if not pattern.variables.isdisjoint(unset):
                terms = list(self.pool.get(pattern.op, ()))
                found = [it for term in terms for it in trigger.matched(pattern, term) if len(it.unset) < len(unset)]
                for extended in found:
                    yield from self._completed(lemma, extended)
                if found or (
                    pattern.op == "inner"
                    and pattern.args[0] is pattern.args[1]
                    and pattern.args[0].op == "plus"
                    and lemma.needs_equation
                ):
                    return

    def _is_worthwhile(self, lemma: Lemma, values: dict[Term, Term], term: Term) -> bool:
        """An instance may bring in only atoms that are simpler than the one that it was found for."""
        if lemma.is_hypothesis:
            return self.generation <= (3 if self.kinds is None else 1 + (self.scope.effort.nesting == 1))
        if not any(x.value.sort == "function" for x in lemma.variables) and any(
            instantiate(condition, values) not in self.scope.known for condition in lemma.entrywise_types[:1]
        ):
            return False  # Only what is declared a distribution is taken for one.
        atoms = [instantiate(pattern, values) for pattern in lemma.opaque_triggers]
        alike = [atom for atom in atoms if atom.op == term.op and atom is not term]
        # A divergence bounds a distance, and two determinants that are both spoken of may differ by a new form.
        are_known = term.op == "det" and alike and not any(map(self._has_new_letter, alike))
        if self.is_narrow and (term.op == "kl" or (are_known and all(map(self._is_present, alike)))):
            return all(atom.op != "sum" or self.has_entries for atom in atoms) and not self._is_idle(lemma, values)
        for atom in atoms:
            if atom in self.pool.get(atom.op, ()) or atom is term or not is_number(atom):
                continue
            if self._has_new_letter(atom):
                return False
            slack = _load(term) - _load(atom)
            is_entrywise = atom.op in ("sum", "entry")
            is_free = {atom.op, term.op} in ({"fro", "inner"}, {"eig"}, {"sv", "eig"})
            is_free |= (
                atom.op in self.exchanges and term in self.own and term.op != "inner" and atom.args[0] is term.args[0]
            )
            if any(x.value.sort == "function" for x in lemma.variables):
                is_simpler = polys.weight(atom) < polys.weight(term)
            elif is_entrywise:
                is_simpler = self.has_entries
            else:
                is_usual = atom.op in ("inner", "fro", "op", "eig") or atom.op in (*self.pool, *self.exchanges)
                is_part = atom.op == term.op and term.args[0].op == "scale" and term.args[0].args[1] is atom.args[0]
                is_simpler = is_part or (slack > 0 and is_usual) or (is_free and (slack == 0 or term.op == "sv"))
            if not is_simpler and not self._is_present(atom):
                return False
        return not self._is_idle(lemma, values)

    def _has_new_letter(self, atom: Term) -> bool:
        return any(it.op in ("inverse", "sqrtm") and it not in self.letters for it in subterms(atom))

    def _is_idle(self, lemma: Lemma, values: dict[Term, Term]) -> bool:
        """Whether it is about the difference between a matrix and itself."""
        return any(not words.spelt(self.scope.normal, instantiate(it, values)) for it in lemma.differences)

    def _is_present(self, atom: Term) -> bool:
        if atom.op == "E":
            return False  # Working out a new expectation can take very long.
        # Normal forms take time, and seldom change an atom's kind or variables.
        if atom.op != "inner" and not any(it.variables == atom.variables for it in self.pool.get(atom.op, ())):
            return False
        return self.present.issuperset(polys.atoms(self.scope.normal.of(atom)))

    def _use(self, lemma: Lemma, values: dict[Term, Term]) -> None:
        key, scope = (lemma, *(values[x] for x in lemma.variables)), self.scope
        if key in self.seen:
            return
        self.seen.add(key)
        if key not in scope.instances:
            scope.effort.spend(0.1)
            # The sign of an argument of `sqrt` or `1/x` is mostly known already, and a long search for it mostly vain.
            is_routine = not lemma.kinds and not lemma.is_hypothesis and not all(map(polys.is_scalar, values.values()))
            with scope.effort.aside(2 * is_routine):
                known = lemma.at(scope, values)
            if known is None:
                return
            gist = {instantiate(formula, values) for formula in lemma.gist}
            scope.instances[key] = [part for part in known.parts() if part.formula in gist]
        useful = [it for it in scope.instances[key] if it.formula.op in SIGNS and not is_matrix_equation(it.formula)]
        entered = self._entered(known.formula for known in useful)
        for known in useful:
            content = frozenset(scope.poly(known).items()), known.formula.op
            if content not in self.seen and (content[0] or content[1] == ">"):
                self.seen.add(content)
                self.facts.append(known)
                if lemma.is_hypothesis or lemma.kinds:
                    self.general.add(known)
        # The square of a long sum has many traces, and most are of no use.
        is_wide = lemma.name == "frobenius" and any(len(scope.poly(known)) > 2 for known in useful)
        if not self.is_narrow:
            (self.later if is_wide else self.frontier).extend(entered)
        elif lemma.name != "frobenius":
            self.frontier += [it for it in entered if it.op != "inner" or "det" in lemma.kinds]
