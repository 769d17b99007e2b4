"""Making a term from its parts, with its sorts, sizes and limits checked, and errors at the place where it stands.

A binder's variable is read as a free one whose name no text can spell, and is bound once its body is complete.
So no term here has a loose index, and a `let` with parameters cannot capture.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lark import Token

from symbolic.claims import Variable, quantified
from symbolic.errors import InputError, LimitError
from symbolic.terms import Term, bind, type_of, variable
from symbolic.text import sorts
from symbolic.text.grammar import Node, first_token
from symbolic.text.limits import MAX_DEPTH, MAX_SIZE
from symbolic.text.names import name_over, spelt_out, written_name
from symbolic.text.sorts import Shape, SortError
from symbolic.text.source import Source

TOO_DEEP = f"this is nested deeper than the limit of {MAX_DEPTH}, counting through `let`s"


class Place(NamedTuple):
    """Where a tree stands. `names` are those bound around it, spelt out. `level` bounds the recursion."""

    source: Source
    names: Mapping[str, Term | Template]
    level: int = 1

    @property
    def deeper(self) -> Place:
        return Place(self.source, self.names, self.level + 1)

    def naming(self, name: str, meaning: Term | Template) -> Place:
        return Place(self.source, {**self.names, spelt_out(str(name)): meaning}, self.level)

    def error(self, node: Node, message: str, kind: type[InputError] = InputError) -> InputError:
        return self.source.error(first_token(node), message, kind)


class Template(NamedTuple):
    """A `let` with parameters, and the place where it was written."""

    parameters: list[Token]
    body: Node
    place: Place


class Builder:
    def __init__(self) -> None:
        self.bound: set[Term] = set()  # The variables of binders, which no type may mention.
        self._measures: dict[Term, tuple[Shape, int]] = {}

    def as_size(self, term: Term, node: Node, place: Place) -> Term:
        try:
            sorts.size_of(term)
        except SortError as error:
            raise place.error(node, str(error)) from None
        return self.fixed(term, "a size", node, place)

    def fixed(self, term: Term, role: str, node: Node, place: Place) -> Term:
        if names := sorted(map(written_name, term.variables & self.bound)):
            raise place.error(node, f"expected {role} without a bound variable, but found `{names[0]}`")
        return term

    def placeholder(self, name: str, type_: Term) -> Term:
        term = variable(f"{name}#{len(self.bound)}", type_.value, type_.args)
        self.bound.add(term)
        return term

    def function_of(self, parameters: Sequence[Term], body: Term, node: Node, place: Place) -> Term:
        for parameter in reversed(parameters):
            body = self.abstract("lambda", parameter, [body, type_of(parameter)], [node], place)
        return body

    def quantify(self, variables: Sequence[Variable], given: Term | None, body: Term, node: Node, place: Place) -> Term:
        for declared in reversed(variables):
            body, given = self._binder(quantified((declared,), body, given), [node], place), None
        return body

    def abstract(self, op: str, bound: Term, args: Sequence[Term], parts: Sequence[Node], place: Place) -> Term:
        """The binder of a placeholder over `args[0]`."""
        return self._binder(Term(op, (bind(args[0], bound), *args[1:]), written_name(bound)), parts, place)

    def shape(self, term: Term) -> Shape:
        return self._measure(term)[0]

    def build(self, op: str, args: Sequence[Term], parts: Sequence[Node], place: Place, value: object = None) -> Term:
        return self.checked(Term(op, tuple(args), value), parts, place)

    def checked(self, term: Term, parts: Sequence[Node], place: Place) -> Term:
        """`parts` are where its arguments were written, or else where it was."""
        if term.depth > MAX_DEPTH:
            raise place.error(parts[0], TOO_DEEP, LimitError)
        try:
            _, size = self._measure(term)
        except SortError as error:
            raise place.error(parts[error.place], str(error)) from None
        if size > MAX_SIZE:
            message = f"with its `let`s written out, this is larger than the limit of {MAX_SIZE:,} operations"
            raise place.error(parts[0], message, LimitError)
        return term

    def _measure(self, term: Term) -> tuple[Shape, int]:
        if term not in self._measures:
            measures = list(map(self._measure, term.args))
            shape = sorts.shape_of(term, [shape for shape, _ in measures])
            self._measures[term] = shape, 1 + sum(size for _, size in measures)
        return self._measures[term]

    def _binder(self, term: Term, parts: Sequence[Node], place: Place) -> Term:
        return self.build(term.op, term.args, parts, place, name_over(term.value, term.args[0]))
