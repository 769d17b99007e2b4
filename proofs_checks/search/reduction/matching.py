"""Finding the values at which a lemma speaks of a given term."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from proofs_checks.kernel.core import ONE, minus
from proofs_checks.kernel.sorts import INT, REAL, is_integer, is_natural, is_number, sort_of
from proofs_checks.search.reduction.polys import OPAQUE, closed_subterms
from symbolic.terms import Term, apply, index_of, substitute, type_of

_SCALAR_FUNCTIONS = ("abs", "min", "max", "exp", "log", "pow", "sum")


def triggers_in(*formulas: Term) -> list[Term]:
    """The subterms that a polynomial takes for atoms, or that give such."""
    return [
        term
        for term in closed_subterms(*formulas)
        if (term.op in OPAQUE or term.op in _SCALAR_FUNCTIONS)
        and not (term.op == "pow" and is_natural(term.args[1]))
        and sort_of(term).value != "function"
    ]


@dataclass
class Trigger:
    """Values for some of a lemma's variables."""

    variables: Sequence[Term]
    values: dict[Term, Term] = field(default_factory=dict)

    @property
    def unset(self) -> list[Term]:
        return [x for x in self.variables if x not in self.values]

    def matched(self, pattern: Term, term: Term) -> Iterator[Trigger]:
        """Each way to set more variables so that the pattern becomes the term, or an obviously equal one."""
        if pattern.op == "var" and pattern in self.variables:
            yield from self._set(pattern, term)
        elif pattern.variables.isdisjoint(self.variables):
            if pattern is term:
                yield self
        elif pattern.op == "call" and pattern.args[0] in self.variables and pattern.args[1].op == "index":
            if term.loose <= 1 and pattern.args[1].value == 0:  # The whole body of a binder is some function of it.
                type_ = substitute(sort_of(pattern.args[1]), self.values)
                is_plain = term.op == "call" and term.args[1] is index_of(type_) and not term.args[0].loose
                is_same = is_plain and sort_of(term.args[0]).args[1] is not INT
                yield from self._set(pattern.args[0], term.args[0] if is_same else apply("lambda", term, type_))
        elif pattern.op == "add" and len(pattern.args) == 2 and pattern.args[1].op == "num" and not term.loose:
            shift = pattern.args[1]
            is_shifted = term.op == "add" and term.args[1:] == (shift,)
            yield from self.matched(pattern.args[0], term.args[0] if is_shifted else minus(term, shift))
        elif pattern.op == term.op in ("E", "integrable"):  # The law first, since it gives the index its type.
            yield from self._each(pattern.args[::-1], term.args[::-1])
        elif pattern.op == term.op and pattern.value == term.value and len(pattern.args) == len(term.args):
            yield from self._each(pattern.args, term.args)
            if (
                pattern.op in ("plus", "inner", "mul", "add")
                and len(term.args) == 2
                and term.args[0] is not term.args[1]
            ):
                yield from self._each(pattern.args, term.args[::-1])
        elif pattern.op == "scale" and pattern.args[1].op == term.op == "identity":
            yield from self._each(pattern.args, (ONE, term))
        elif pattern.op == "transpose" and self.values.get(pattern.args[0]) is apply("transpose", term):
            yield self  # So that `A*transpose(A)` also matches `transpose(B)*B`.

    def _each(self, patterns: Sequence[Term], terms: Sequence[Term]) -> Iterator[Trigger]:
        if not patterns:
            yield self
            return
        for trigger in self.matched(patterns[0], terms[0]):
            yield from trigger._each(patterns[1:], terms[1:])

    def _set(self, x: Term, term: Term) -> Iterator[Trigger]:
        if x in self.values:
            if self.values[x] is term:
                yield self
            return
        type_, extended = type_of(x), Trigger(self.variables, {**self.values, x: term})
        if term.loose:
            return
        if type_ in (REAL, INT):
            if is_integer(term) if type_ is INT else is_number(term):
                yield extended
        else:
            found = sort_of(term)
            if found.value == "function" and found.args[1] is INT and term.op == "lambda":
                found = Term("type", (found.args[0], REAL), "function")
            if found is type_ and type_.variables.isdisjoint(self.variables):
                yield extended
            elif found.value == type_.value:
                yield from extended._each(type_.args, found.args)
