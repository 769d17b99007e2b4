"""The values that a `use` gives to the variables of its lemma: written, inferred, or the same name here."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from lark import Token

from symbolic.claims import Claim, Statement
from symbolic.errors import did_you_mean
from symbolic.terms import Term, instantiate, subterms, type_of
from symbolic.text.building import Place
from symbolic.text.expressions import without_brackets
from symbolic.text.grammar import Node, Tree
from symbolic.text.names import spelt_out, written_name
from symbolic.text.scope import Scope, parameter_names
from symbolic.text.sorts import SIZE_COUNTS, Shape, shape_of_type, unfolded


class Arguments:
    def __init__(self, scope: Scope, lemma: Token, given: Tree | None, place: Place) -> None:
        self._scope, self._lemma, self._place = scope, lemma, place
        self._given: dict[str, Tree] = {}
        for value in given.children[1:-1:2] if given else ():
            if self._given.setdefault(spelt_out(str(value.children[0])), value) is not value:
                raise place.error(value, f"expected one value for `{value.children[0]}`, but found two")
        self._names: dict[Term, str] = {}
        self._values: dict[Term, Term] = {}
        self._in_types: set[Term] = set()

    def of_claim(self, claim: Claim) -> dict[Term, Term]:
        self._names = {declared.term: declared.name for declared in claim.variables}
        self._require_named(self._names.values())
        return self._all(*self._names, *claim.hypotheses, *claim.conclusions)

    def of_have(self, have: Statement, names: Sequence[str], known: Collection[Term]) -> dict[Term, Term]:
        """For its first bound variables: up to the last that is given, and on while their names mean something here."""
        self._require_named(names)
        keys = list(map(spelt_out, names))
        here = {*self._place.names, *(spelt_out(written_name(term)) for term in known if term not in self._scope.bound)}
        here.update(key for key in keys if (declaration := self._scope.declarations.get(key)) and declaration.is_let)
        count = max((keys.index(key) + 1 for key in self._given), default=0)
        while count < len(keys) and keys[count] in here:
            count += 1
        self._names = dict(zip(have.bound[:count], names, strict=False))
        return self._all()

    def _require_named(self, names: Collection[str]) -> None:
        for key, value in self._given.items():
            if key not in map(spelt_out, names):
                advice = did_you_mean(key, names) or f"; it has {', '.join(names) or 'none'}"
                raise self._place.error(value, f"expected a variable of `{self._lemma}`, but found `{key}`{advice}")

    def _all(self, *roots: Term) -> dict[Term, Term]:
        parts = list(subterms(*roots))
        types = [type_of(part) if part.op == "var" else part for part in parts if part.op in ("var", "type")]
        self._in_types = {part for type_ in types for part in type_.variables}
        laws = {part for term in parts if term.op == "E" for part in term.args[1].variables}
        sizes = {unfolded(size) for part in parts for size in _sizes(part)}

        def turn(term: Term) -> int:
            """What shows its sizes comes before a function's body, which needs them."""
            is_given = spelt_out(self._names[term]) in self._given
            if term in self._in_types:
                return 0 if is_given else 4
            return 3 if term.value.sort == "function" and not self._function_variable(term) else 1 if is_given else 2

        for term in sorted(self._names, key=turn):
            self._settle(term)
        for term in self._names:
            node, value, role = self._node(term), self._values[term], f"for `{self._names[term]}`"
            if term in sizes:
                self._scope.as_size(value, node, self._place)
            if term in self._in_types or term in laws:
                self._scope.fixed(value, "a law", node, self._place)
            if term.value.sort != "function":
                self._values[term] = self._scope.fitted(value, self._type(type_of(term)), role, node, self._place)
        return {term: self._values[term] for term in self._names}

    def _node(self, term: Term) -> Node:
        """What was written for the variable, or else its name, as if written at the lemma's."""
        given = self._given.get(spelt_out(self._names[term]))
        return given.children[-1] if given else self._lemma.update("NAME", self._names[term])

    def _settle(self, term: Term) -> None:
        if term in self._values:
            return
        name, node, place = self._names[term], self._node(term), self._place
        given = self._given.get(spelt_out(name))
        if not given and spelt_out(name) not in place.names and spelt_out(name) not in self._scope.declarations:
            raise place.error(node, f"expected a value for `{name}`, as in `use {self._lemma}({name} = ...)`")
        if term.value.sort == "function":
            self._values[term] = self._function(term, node, given and given.children[1])
        elif given and given.children[1]:
            raise place.error(given, f"expected `{name} = ...`: it is no function in `{self._lemma}`")
        else:
            self._values[term] = self._inferring(type_of(term), self._scope.value(node, place), node)

    def _inferring(self, type_: Term, value: Term, node: Node) -> Term:
        wanted = shape_of_type(type_)
        value = value if len(wanted) == 1 else self._scope.numeric(value, node, self._place)
        self._match(wanted, self._scope.shape(value))
        return value

    def _match(self, patterns: Shape, found: Shape) -> None:
        for pattern, term in zip(patterns, found, strict=False):
            if pattern in self._in_types:
                self._values.setdefault(pattern, term)
            elif pattern.op == term.op == "type" and pattern.value in SIZE_COUNTS and term.value in SIZE_COUNTS:
                self._match(*(shape_of_type(type_) if type_.args else () for type_ in (pattern, term)))
            elif (pattern.op, pattern.value) == (term.op, term.value):
                self._match(pattern.args, term.args)

    def _type(self, type_: Term) -> Term:
        """A type of the lemma, as it is here."""
        for term in self._names:
            if term in type_.variables:
                self._settle(term)
        for size in (unfolded(size) for part in subterms(type_) for size in _sizes(part)):
            if size in self._names:
                self._scope.as_size(self._values[size], self._node(size), self._place)
        return instantiate(type_, self._values)

    def _function_variable(self, term: Term) -> Term | None:
        given, node = self._given.get(spelt_out(self._names[term])), without_brackets(self._node(term))
        if (given and given.children[1]) or not isinstance(node, Token):
            return None
        function = self._scope.function(node, self._place)
        return function if isinstance(function, Term) else None

    def _function(self, term: Term, node: Node, parameters: Tree | None) -> Term:
        scope, place, name = self._scope, self._place, self._names[term]
        if function := self._function_variable(term):
            self._match(shape_of_type(type_of(term)), scope.shape(function))
            if shape_of_type(self._type(type_of(term))) == scope.shape(function):
                return function
        types, result = [], type_of(term)
        while result.value == "function":
            types.append(self._type(result.args[0]))
            result = result.args[1]
        names = parameter_names(parameters, place) if parameters else [f"x_{k + 1}" for k in range(len(types))]
        called = without_brackets(node)
        if len(names) != len(types) or not (parameters or (isinstance(called, Token) and called.type == "NAME")):
            example = ", ".join(f"x{k + 1}" for k in range(len(types)))
            raise place.error(parameters or node, f"expected a function for `{name}`, as in `{name}({example}) = ...`")
        bound = [scope.placeholder(*pair) for pair in zip(names, types, strict=True)]
        if isinstance(called, Token) and not parameters:
            body = scope.applied(called, bound, [node] * len(bound), place)
        else:
            for written, parameter in zip(names, bound, strict=True):
                place = place.naming(written, parameter)
            body = scope.value(node, place)
        body = self._inferring(result, body, node)
        body = scope.fitted(body, self._type(result), f"as the value of `{name}`", node, place)
        return scope.function_of(bound, body, node, place)


def _sizes(term: Term) -> tuple[Term, ...]:
    if term.op in ("var", "type"):
        return term.args if (type_of(term) if term.op == "var" else term).value in SIZE_COUNTS else ()
    return term.args[-1:] if term.op in ("identity", "vector", "draws") else ()
