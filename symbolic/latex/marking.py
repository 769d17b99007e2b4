"""A second reading of a claim's source, which keeps the `let`s that the reader writes out. It serves display alone.

A mark is a `let` whose first argument is its meaning, so the reader's checks see through it.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from lark import Token

from symbolic.claims import Claim, Definition, Informal
from symbolic.errors import InputError
from symbolic.terms import BINDERS, Term
from symbolic.text.blocks import build_claim, stated
from symbolic.text.building import Place, Template
from symbolic.text.grammar import Node, Tree
from symbolic.text.names import spelt_out
from symbolic.text.proofs import Block
from symbolic.text.reader import read_within_limits
from symbolic.text.scope import Declaration, Scope
from symbolic.text.sorts import FORMULA
from symbolic.text.source import Source, file_text


@dataclass(frozen=True)
class Mark:
    """A `let` as it was declared. The mark's arguments after the first are those that it was given."""

    name: str
    label: str
    parameters: tuple[str, ...]
    is_formula: bool

    def __str__(self) -> str:
        return self.name


class Parameter(str):
    """The name of a mark that stands where the body of a `let` mentions its parameter. It equals no `let`'s name."""

    def __new__(cls, name: str) -> Parameter:
        return super().__new__(cls, f"{spelt_out(name)}#")


SIZE = Parameter("")  # Marks the number of draws that `mean` took from a sample. The sample is its second argument.


class _Written(NamedTuple):
    """What the reader builds a claim from."""

    heading: Claim
    source: Source
    blocks: Sequence[Block]
    shared: Mapping[str, Declaration]
    lemmas: Mapping[str, Claim | Informal]


class _MarkingScope(Scope):
    def defined(self, name: str, let: Tree, place: Place) -> Term:
        term = super().defined(name, let, place)
        return self._marked(name, (), term, ()) if self.shape(term) == FORMULA else term

    def labels(self, terms: Iterable[Term]) -> tuple[tuple[str, str], ...]:
        return ()  # Each mark has its own, and the first reading has the others.

    def function(self, name: Token, place: Place) -> Term | Template | None:
        given = place.names.get(spelt_out(str(name)))
        return super().function(name, place.naming(name, _argument(given)) if isinstance(given, Term) else place)

    def applied(self, name: Token, args: Sequence[Term], parts: Sequence[Node], place: Place) -> Term:
        term, given = super().applied(name, args, parts, place), place.names.get(spelt_out(str(name)))
        return _headed(term, given) if isinstance(given, Term) and self.function(name, place) else term

    def _expanded(self, name: Token, template: Template, args: Sequence[Term], place: Place) -> Term:
        if spelt_out(str(name)) not in place.names:  # Else it speaks of a bound variable.
            parameters = tuple(map(str, template.parameters))
            named = [Term("let", (arg,), Parameter(it)) for it, arg in zip(parameters, args, strict=True)]
            body = super()._expanded(name, template, named, place)
            if self.shape(body) == FORMULA or len(self.shape(body)) != 1:
                return self._marked(name, parameters, body, args)
        return super()._expanded(name, template, args, place)

    def _mean(self, node: Node, sample: Any, place: Place) -> Term:
        total, count = super()._mean(node, sample, place).args
        size = Term("let", (count, self.value(sample.children[-1], place)), SIZE)
        return Term("div", (Term("sum", (*total.args[:2], size), total.value), size))

    def _marked(self, name: str, parameters: tuple[str, ...], body: Term, args: Sequence[Term]) -> Term:
        declared = self.declarations[spelt_out(str(name))]
        mark = Mark(str(declared.name), declared.label, parameters, self.shape(body) == FORMULA)
        return Term("let", (body, *args), mark)


def _argument(term: Term) -> Term:
    while isinstance(term.value, Parameter):
        term = term.args[0]
    return term


def _headed(call: Term, function: Term) -> Term:
    if call.op not in ("call", "provided"):
        return function
    return Term(call.op, (_headed(call.args[0], function), *call.args[1:]))


def unmarked(root: Term) -> Term:
    """Without marks, provisos or the names of binders. Two readings of a formula agree if these are identical."""
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if term not in done and (term.op == "provided" or isinstance(term.value, Mark | Parameter)):
            done[term] = visit(term.args[0])
        elif term not in done:
            done[term] = Term(term.op, tuple(map(visit, term.args)), None if term.op in BINDERS else term.value)
        return done[term]

    return visit(root)


def marked(subject: Claim | Definition) -> list[Term]:
    """The formulas of that claim, or the body of that `let`, as its file has them now. None if that cannot be read."""
    file = subject.position.file
    with suppress(InputError):
        claims = _written(file, file_text(file)) if os.path.isfile(file) else {}
        if isinstance(subject, Definition):
            return _body(subject, claims.values())
        if subject.id in claims:
            again = stated(*claims[subject.id], _MarkingScope)[0]
            return [it.formula for it in (*again.assumptions, *again.goals)]
    return []


def _body(definition: Definition, claims: Iterable[_Written]) -> list[Term]:
    """In the names of the first claim that sees it."""
    for claim in claims:
        let = claim.shared.get(spelt_out(definition.name))
        if let and let.is_let and let.source.position(let.name) == definition.position:
            scope = _MarkingScope(claim.source, claim.shared)
            place, names = scope.top, let.parameters.children[1::2] if let.parameters else []
            for name, value in zip(names, definition.parameters, strict=False):
                place = place.naming(name, value)
            return [scope.value(let.statement.children[-1], place)]
    return []


@lru_cache(maxsize=32)
def _written(file: str, text: str) -> dict[str, _Written]:
    found: dict[str, _Written] = {}

    def build(*parts: Any) -> Claim:
        written = _Written(*parts)
        found[written.heading.id] = written._replace(shared=dict(written.shared))  # A later `import` adds to it.
        return build_claim(*written)

    with suppress(InputError):
        read_within_limits(text, file, build=build)
    return found
