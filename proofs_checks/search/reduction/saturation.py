"""Gathering instances of lemmas about the atoms of a goal, a generation at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import ONE
from proofs_checks.kernel.sorts import SIGNS, is_integer, is_number, sort_of
from proofs_checks.search.reduction import expectations, polys, proposals, sums, words
from proofs_checks.search.reduction.lemmas import Known, Lemma, determinants, is_matrix_equation
from proofs_checks.search.reduction.matching import Trigger, triggers_in
from proofs_checks.search.reduction.pool import Pool
from symbolic.terms import Term, apply, instantiate, subterms

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

MOST_FACTS = 500
BEYOND_NARROW = ("E", "sum", "if", "entry", "drawn")
_MOST_COMPLETIONS = 12
_MOST_SUMS = 8
_SIGNS = {"fro": "frobenius", "op": "op-nonnegative", "l1": "l1-nonnegative", "linf": "linf-nonnegative"}


def _kinds_near(goal: Term, hypotheses: Iterable[Known]) -> set[str]:
    kinds = {term.op for term in triggers_in(goal)} | {"eig"}
    has_op = "sv" in kinds or any(term.op == "op" for known in hypotheses for term in triggers_in(known.formula))
    return kinds | ({"fro", "inner"} if kinds & {"fro", "inner"} else set()) | ({"op"} if has_op else set())


class Saturation:
    """A narrow one takes norms apart and exchanges one kind for another, but leaves the traces of their squares."""

    def __init__(self, scope: Scope, goal: Term, *, is_narrow: bool = False) -> None:
        self.scope, self.is_narrow = scope, is_narrow
        self.tried: set[Term] = set()
        self.facts: list[Known] = []
        self.general: set[Known] = set()  # The facts that the scalar prover would not know by itself.
        self.seen: set[object] = set()
        self.generation = 0
        self.later: list[Term] = []
        # A side condition gets only the lemmas that stay among its own kinds of atom.
        self.kinds = _kinds_near(goal, scope.signs) if scope.effort.nesting else None
        given = [known.formula for known in scope.known.values() if known.formula.op in (*SIGNS, "or")]
        given = [it for it in given if not is_narrow or not any(term.op in BEYOND_NARROW for term in subterms(it))]
        self.pool = Pool(scope)
        self.background = self.pool.entered(given) if self.kinds is None else []
        self.frontier = self.pool.entered([goal])
        if is_narrow:
            self.pool.allow_exchanges()
        equations = [it.args[0].args[0] for it in given if is_matrix_equation(it)]
        self.sides = [(it.args[0], it.args[1].args[1]) for it in equations if words.is_difference(it)]
        self.has_equations = any(it.op != "plus" or it.args[0].op != "transpose" for it in equations)
        # Every inverse brings a determinant with it, of which nothing more is wanted than that it is not 0.
        signed = determinants(*(known.formula for known in scope.signs))
        self.has_determinants = bool(signed or determinants(goal))
        self.is_given_determinant = any(it.args[0].op == "var" for it in signed)
        self.pool.has_entries = any(
            term.op == "entry" for term in subterms(goal, *(it.formula for it in scope.signs if it.formula.op != "="))
        )
        written = triggers_in(goal, *given) if self.kinds is None else []
        self.lengths = [term.args[0] for term in written if term.op == "fro"][:8]
        arguments = [term.args[0] for term in written if term.op in (*proposals.NORMS, "eig", "sv")]
        arguments += [words.less(*term.args) for term in written if term.op == "kl" and is_narrow]
        self.measured = [it for it in dict.fromkeys(arguments) if len(words.spelt(scope.normal, it)) > 1]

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
            if sort_of(left) is sort_of(right) and pair not in self.tried and self.pool.is_present(pair):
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
        if term.op == "inner" and term.args[0].op == "identity" and term in self.pool.present:
            for known in words.consequences(normal, term) if self.generation <= 2 else ():
                self._keep(known.formula, known)
            yield from proposals.for_trace(normal, term, self.measured)
        elif term.op in proposals.NORMS and (self.generation <= 2 or self.is_narrow):
            # A matrix has the norm of what a hypothesis equates it to, whose written form shows how to take it apart.
            yield from (apply(term.op, b) for it in self.sides for a, b in (it, it[::-1]) if a is term.args[0])
            yield from proposals.regrouped(normal, term, self.measured) if self.generation <= 2 else ()
            if product := proposals.factored(normal, term.args[0]):
                yield apply(term.op, product)
            yield from (apply(term.op, it) for it in proposals.halved(normal, term.args[0]) if self.is_narrow)
        elif term.op == "E" and term in self.pool.present and is_number(term):
            for known in expectations.known_on_average(self.scope, term):
                self._keep(known.formula, known, is_followed=False)
        elif term.op == "sum" and term in self.pool.present:
            self._about_sum(term)

    def _about_sum(self, total: Term) -> None:
        """Relate it to the same sum with a term fewer, and add up what is known of its terms."""
        scope, (body, low, high) = self.scope, total.args
        for other in [
            it for it in self.pool.of("sum") if it in self.pool.present and it.args[0] is body and it is not total
        ]:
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
        alike = [it for it in self.pool.of("sum") if it in self.pool.present and it.args[1:] == (low, high)][
            -_MOST_SUMS:
        ]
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
            self.frontier += self.pool.entered([known.formula]) if is_followed else []

    def _match(self, term: Term) -> None:
        own = [(lemma, it) for lemma in self.scope.universals for it in lemma.triggers or lemma.other_triggers]
        for lemma, pattern in (*own, *self.scope.effort.shelf.by_op.get(term.op, ())):
            if not lemma.is_hypothesis and not self._is_on_topic(lemma):
                continue
            if pattern.op == term.op and lemma.variables and not pattern.variables.isdisjoint(lemma.variables):
                for trigger in Trigger(lemma.variables).matched(pattern, term):
                    for _, values in zip(range(_MOST_COMPLETIONS), self._completed(lemma, trigger), strict=False):
                        if self._is_worthwhile(lemma, values, term):
                            self._use(lemma, values)

    def _is_on_topic(self, lemma: Lemma) -> bool:
        return (
            (self.kinds is None or lemma.kinds <= self.kinds)
            and (self.has_equations or not lemma.needs_equation)
            and (self.has_determinants or "det" not in lemma.kinds)
            and (self.is_given_determinant or not lemma.needs_determinant)
            and (not lemma.has_power_of_size or any(it.args[1].variables for it in self.pool.of("pow")))
            and (self.pool.has_entries or bool(self.pool.of("sum")) or all(it.op != "sum" for it in lemma.triggers))
        )

    def _completed(self, lemma: Lemma, trigger: Trigger) -> Iterator[dict[Term, Term]]:
        """Variables that are still unset take their values from other terms in the pool."""
        if not (unset := trigger.unset):
            yield trigger.values
            return
        for pattern in sorted((*lemma.triggers, *lemma.other_triggers), key=polys.weight, reverse=True):
            if not pattern.variables.isdisjoint(unset):
                terms = list(self.pool.of(pattern.op))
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
        if lemma.is_hypothesis:
            return self.generation <= (3 if self.kinds is None else 1 + (self.scope.effort.nesting == 1))
        return self.pool.admits(lemma, values, term)

    def _use(self, lemma: Lemma, values: dict[Term, Term]) -> None:
        key, scope = (lemma, *(values[x] for x in lemma.variables)), self.scope
        if key in self.seen:
            return
        self.seen.add(key)
        if key not in scope.instances:
            scope.effort.spend(0.1)
            # The sign of an argument of `sqrt` or `1/x` is mostly known already, and a long search for it mostly vain.
            is_routine = not lemma.kinds and not lemma.is_hypothesis and not all(map(polys.is_scalar, values.values()))
            with scope.effort.aside(2 * (is_routine or (self.is_narrow and self.generation > 2))):
                known = lemma.at(scope, values)
            if known is None:
                return
            gist = {instantiate(formula, values) for formula in lemma.gist}
            scope.instances[key] = [part for part in known.parts() if part.formula in gist]
        useful = [it for it in scope.instances[key] if it.formula.op in SIGNS and not is_matrix_equation(it.formula)]
        entered = self.pool.entered(known.formula for known in useful)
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
