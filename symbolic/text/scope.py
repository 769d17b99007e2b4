"""What names mean in one claim: its variables, its `let`s, and calls of either."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import cast

from lark import Token

from symbolic.claims import Position, Statement, Variable, links
from symbolic.errors import InputError, LimitError, did_you_mean
from symbolic.terms import Symbol, Term, apply, relation, substitute, subterms, type_of, variable
from symbolic.text import sorts
from symbolic.text.building import Place, Template
from symbolic.text.expressions import CONNECTIVES, Expressions, without_brackets
from symbolic.text.grammar import Node, Tree, first_token
from symbolic.text.limits import MAX_EXPANSIONS
from symbolic.text.names import name_over, spelt_out, written_name
from symbolic.text.sorts import FUNCTIONS, describe
from symbolic.text.source import Source

CONSTANTS = ("e", "pi")
INFINITIES = ("inf", "oo", "infinity", "infty")
BUILT_IN = (*FUNCTIONS, "sum", "vector", "ln", "if")


@dataclass(frozen=True)
class Declaration:
    """One name of a `var`, or a `let`, as written. `rival` is where another imported file declares it differently."""

    name: Token
    statement: Tree
    source: Source
    parameters: Tree | None = None
    label: str = ""
    rival: Position | None = None

    @property
    def is_let(self) -> bool:
        return self.statement.data == "let"


def plain_variable(source: Source, name: Token, sort: str = "real", span: Tree | None = None) -> Declaration:
    return Declaration(name, Tree("typed", [None, None, Tree("sort", [name.update("NAME", sort)]), span]), source)


def layered(inner: Mapping[str, Declaration], outer: Mapping[str, Declaration]) -> Mapping[str, Declaration]:
    """Neither is copied, which would make a file's cost grow with the square of its length."""
    return ChainMap(cast(dict[str, Declaration], inner), cast(dict[str, Declaration], outer))


class UndeclaredName(InputError):
    """A name with no declaration. `name` is spelt out."""

    name = ""


class Scope(Expressions):
    """The declarations in force for one claim, by their spelt-out names, in the order written."""

    def __init__(self, source: Source, declarations: Mapping[str, Declaration]) -> None:
        super().__init__()
        self.top = Place(source, {})
        self.declarations = declarations
        self._resolved: dict[str, Term] = {}
        self._resolving: list[str] = []
        self._variables: dict[Term, Variable] = {}
        self._parameters: dict[Term, tuple[list[Variable], Place]] = {}
        self._expansions = 0

    def statement(self, line: Tree, place: Place) -> Statement:
        keyword, *_, node = line.children
        formula = self.formula(node, place)
        positions = tuple(map(place.source.position, _link_tokens(node, formula)))
        return Statement(formula, place.source.position(keyword), positions)

    def declared(self, declaration: Declaration) -> Term:
        """A use of the declared name. Its body, or its sizes and range, are checked."""
        term = self.named(declaration.name, self.top)
        if not declaration.is_let:
            self._variable(term)
        return term

    def variables(self, terms: Iterable[Term]) -> tuple[Variable, ...]:
        """The variables that the terms use, in the order written, but each after those that it mentions."""
        used: dict[Term, frozenset[Term]] = {}
        pending = self._as_written(frozenset().union(*(term.variables for term in terms)))
        for term in pending:
            if term not in used:
                declared = self._variable(term)
                parts = (*_ends(declared, *declared.parameters), *term.args)
                used[term] = frozenset().union(*(part.variables for part in parts))
                used[term] -= {parameter.term for parameter in declared.parameters}
                pending.extend(self._as_written(used[term]))
        ordered: dict[Term, Variable] = {}
        for root in self._as_written(used):
            path = {root: iter(self._as_written(used[root]))}
            while path:
                term = next(reversed(path))
                needed = next((other for other in path[term] if other not in ordered), None)
                if needed is None:
                    del path[term]
                    ordered[term] = self._variables[term]
                elif needed in path:
                    raise self._cycle([spelt_out(step.value.name) for step in path], spelt_out(needed.value.name))
                else:
                    path[needed] = iter(self._as_written(used[needed]))
        return tuple(ordered.values())

    def labels(self, terms: Iterable[Term]) -> tuple[tuple[str, str], ...]:
        names = sorted({written_name(term) for term in subterms(*terms) if term.op in ("var", "let")})
        return tuple((name, it.label) for name in names if (it := self.declarations.get(spelt_out(name))) and it.label)

    def named(self, name: Token, place: Place) -> Term:
        key = spelt_out(str(name))
        meaning = place.names.get(key) or self._declaration(name, place, CONSTANTS)
        if meaning is None:
            if key in CONSTANTS:
                return Term(key)
            raise self._undeclared(name, place)
        if isinstance(meaning, Term):
            return meaning
        if isinstance(meaning, Template) or (meaning.is_let and meaning.parameters):
            raise place.error(name, f"expected arguments, as in `{name}(x)`: this `let` has parameters")
        if key not in self._resolved:
            # No name is passed on: a bound variable is visible only in its written body.
            inside = Place(meaning.source, {}, place.level + 1)
            with self._inside(key):
                if meaning.is_let:
                    self._resolved[key] = self.defined(meaning.name, meaning.statement, inside)
                else:
                    self._resolved[key] = self._variable_term(meaning, inside)
        return self._resolved[key]

    def defined(self, name: str, let: Tree, place: Place) -> Term:
        """A use of a `let` without parameters. Only a number or a matrix keeps the name."""
        body = self.value(let.children[-1], place)
        return body if len(self.shape(body)) == 1 else self.build("let", [body], [let.children[1]], place, str(name))

    def template(self, let: Tree, place: Place) -> Template:
        return Template(parameter_names(let.children[2], place), let.children[-1], place)

    def function(self, name: Token, place: Place) -> Term | Template | None:
        meaning = place.names.get(spelt_out(str(name))) or self._declaration(name, place, BUILT_IN)
        if isinstance(meaning, Declaration):
            if meaning.is_let and meaning.parameters:
                return self.template(meaning.statement, Place(meaning.source, {}))
            # A declaration without parameters never hides a built-in function.
            meaning = self.named(name, place) if meaning.parameters or name not in BUILT_IN else None
        if isinstance(meaning, Term) and meaning.op == "var" and meaning not in self._parameters:
            type_, parameters = type_of(meaning), list[Variable]()
            while type_.value == "function":  # It is bound, or obtained, and its parameters have no ranges.
                parameters.append(Variable(self.placeholder("x", type_.args[0]), place.source.position(name)))
                self._parameters[meaning], type_ = (parameters, place), type_.args[1]
        return meaning if isinstance(meaning, Template) or meaning in self._parameters else None

    def applied(self, name: Token, args: Sequence[Term], parts: Sequence[Node], place: Place) -> Term:
        function = self.function(name, place)
        if function is None:
            op = "log" if name == "ln" else str(name)
            if op not in FUNCTIONS:
                raise self._not_a_function(name, place)
            if op == "identity":
                self.fixed(args[0], "a size", parts[0], place)
            return self.build(op, [self.numeric(*pair, place) for pair in zip(args, parts, strict=True)], parts, place)
        count = len(function.parameters if isinstance(function, Template) else self._parameters[function][0])
        if len(args) != count:
            raise place.error(name, f"expected {count} argument{'s' * (count > 1)} for `{name}`, but found {len(args)}")
        if isinstance(function, Template):
            return self._expanded(name, function, args, place)
        return self._called(function, args, parts, place)

    def fitted(self, term: Term, type_: Term, role: str, node: Node, place: Place) -> Term:
        """The term, if it has the shape of the type."""
        wanted = sorts.shape_of_type(type_)
        term = term if len(wanted) == 1 else self.numeric(term, node, place)
        if self.shape(term) != wanted:
            raise place.error(node, f"expected {describe(wanted)} {role}, but found {describe(self.shape(term))}")
        return term

    def _called(self, function: Term, args: Sequence[Term], parts: Sequence[Node], place: Place) -> Term:
        call, values, provisos = function, {}, list[Term]()
        for parameter, given, part in zip(self._parameters[function][0], args, parts, strict=True):
            role = f"for `{written_name(parameter.term)}` in `{written_name(function)}`"
            values[parameter.term] = arg = self.fitted(given, type_of(parameter.term), role, part, place)
            call = apply("call", call, arg)
            provisos += [substitute(limit, values) for limit in parameter.limits]
            if parameter.sort == "int" and not sorts.is_whole(arg):
                provisos.append(relation(apply("floor", arg), "=", arg))
            if parameter.sort in sorts.SPECIAL_SORTS and sorts.declared_sort(arg) != parameter.sort:
                provisos.append(Term("is", (arg,), parameter.sort))
        if provisos:
            call = apply("provided", call, apply("and", *provisos) if provisos[1:] else provisos[0])
        return self.checked(call, parts, place)

    def _expanded(self, name: Token, template: Template, args: Sequence[Term], place: Place) -> Term:
        self._expansions += 1
        if self._expansions > MAX_EXPANSIONS:
            raise place.error(name, f"`let`s are expanded more often than the limit of {MAX_EXPANSIONS:,}", LimitError)
        inside = template.place._replace(level=place.level + 1)
        for parameter, arg in zip(template.parameters, args, strict=True):
            inside = inside.naming(parameter, arg)
        key = spelt_out(str(name))
        try:
            if key in place.names:  # It was defined in a proof, and sees only what came before it.
                return self.value(template.body, inside)
            with self._inside(key):
                return self.value(template.body, inside)
        except InputError as error:
            if type(error) is not InputError or self._resolving or "depends on itself" in error.message:
                raise
            raise place.error(name, f"{error.message} (inside `{name}`, at {error.position})") from None

    def _declaration(self, name: Token, place: Place, built_in: Sequence[str]) -> Declaration | None:
        """A constant or a built-in function is hidden only by a declaration in the same file."""
        key = spelt_out(str(name))
        if key in built_in and place.source is not self.top.source:
            if key in place.source.redefined:
                raise place.error(name, f"expected another name: a file's own `{name}` cannot be imported")
            return None
        declaration = self.declarations.get(key)
        if declaration and declaration.rival:
            places = f"{declaration.source.position(declaration.name)} and {declaration.rival}"
            raise place.error(name, f"expected one meaning for `{name}`, but {places} differ; declare it yourself")
        return declaration

    @contextmanager
    def _inside(self, key: str) -> Iterator[None]:
        if key in self._resolving:
            raise self._cycle(self._resolving, key)
        self._resolving.append(key)
        try:
            yield
        finally:
            self._resolving.pop()

    def _variable_term(self, declaration: Declaration, place: Place) -> Term:
        name, parameters = declaration.name, list[Variable]()
        if declaration.parameters:
            parameters, place = self.declare(declaration.parameters, place, self.placeholder)
        type_ = self.type(declaration.statement, place)
        if parameters and (type_.value == "law" or any(parameter.sort == "bool" for parameter in parameters)):
            raise place.error(name, "expected a function that takes no `bool` and gives no `law`")
        for parameter in reversed(parameters):
            type_ = Term("type", (type_of(parameter.term), type_), "function")
        term = self.build("var", type_.args, [name], place, Symbol(str(name), type_.value))
        if parameters:
            self._parameters[term] = parameters, place
        return term

    def _variable(self, term: Term) -> Variable:
        if term not in self._variables:
            declaration = self.declarations[spelt_out(term.value.name)]
            parameters, place = self._parameters.get(term, ([], Place(declaration.source, {})))
            declared = self.ranged(term, declaration.name, declaration.statement, place._replace(level=0))
            self._variables[term] = _with_parameters(declared, parameters)
        return self._variables[term]

    def _as_written(self, variables: Iterable[Term]) -> list[Term]:
        def place(term: Term) -> tuple[bool, str, int, int, str]:
            declaration = self.declarations[spelt_out(term.value.name)]
            source, name = declaration.source, declaration.name
            return source is self.top.source, source.file, name.line or 0, name.column or 0, name

        return sorted(variables, key=place)

    def _not_a_function(self, name: Token, place: Place) -> InputError:
        functions = [str(declaration.name) for declaration in self.declarations.values() if declaration.parameters]
        if spelt_out(str(name)) in (*place.names, *self.declarations, *CONSTANTS):
            return place.error(name, f"expected a function, but `{name}` is not one; did you mean `{name}*(...)`?")
        habits = {"E": "; write `E(TERM, NAME ~ LAW)`", "log10": "; write `log(x)/log(10)`"}
        advice = habits.get(name) or did_you_mean(name, [*BUILT_IN, *functions])
        return _undeclared(name, place, f"expected a function, but `{name}` is not one{advice}")

    def _undeclared(self, token: Token, place: Place) -> InputError:
        known = [*(str(declaration.name) for declaration in self.declarations.values()), *place.names]
        splits = [(token[:cut], token[cut:]) for cut in range(1, min(len(token), 40))]
        products = [f"{left}*{right}" for left, right in splits if left in known and right in known]
        if token in FUNCTIONS:
            advice = f"; the function needs brackets, as in `{token}(x)`"
        elif token in INFINITIES:
            advice = "; leave an unbounded end out, as in `real > 0`"
        elif products:
            advice = f"; did you mean `{products[0]}`?"
        else:
            advice = did_you_mean(token, known[-500:]) or f"; declare it, as in `var {token[:40]} : real`"
        return _undeclared(token, place, f"expected a declared name, but `{token[:40]}` is not declared{advice}")

    def _cycle(self, path: list[str], repeated: str) -> InputError:
        circle = [self.declarations[key] for key in (*path[path.index(repeated) :], repeated)]
        latest = max(circle, key=lambda declaration: (declaration.source is self.top.source, declaration.name.line))
        names = [declaration.name for declaration in circle]
        message = f"expected earlier names, but `{names[0]}` depends on itself: {' -> '.join(names)}"
        return latest.source.error(latest.name, message)


def parameter_names(parameters: Tree, place: Place) -> list[Token]:
    names: dict[str, Token] = {}
    for name in parameters.children[1::2]:
        if names.setdefault(spelt_out(str(name)), name) is not name:
            raise place.error(name, f"expected a new name, but `{name}` is a parameter twice")
    return list(names.values())


def _undeclared(name: Token, place: Place, message: str) -> InputError:
    position = place.source.position(name)
    error = UndeclaredName(message, position, place.source.lines[position.line - 1])
    error.name = spelt_out(str(name))
    return error


def _ends(*variables: Variable) -> list[Term]:
    return [end for declared in variables for end in (declared.low, declared.high) if end]


def _with_parameters(declared: Variable, parameters: Sequence[Variable]) -> Variable:
    """Each parameter is marked with the function's name, and hides nothing that the declaration mentions after it."""
    done, types = [declared], [type_of(declared.term)]
    for _ in parameters:
        types.append(types[-1].args[1])
    for parameter in reversed(parameters):
        old = parameter.term
        name = name_over(written_name(old), types.pop(), *_ends(*done), *(p.term for p in done[:-1]), apart_from=old)
        new = {old: variable(f"{name}#{declared.name}", parameter.sort, old.args)}
        ends = [
            (other.low and substitute(other.low, new), other.high and substitute(other.high, new)) for other in done
        ]
        done = [replace(other, low=low, high=high) for other, (low, high) in zip(done, ends, strict=True)]
        done.insert(0, replace(parameter, term=new[old]))
    return replace(done[-1], parameters=tuple(done[:-1]))


def _link_tokens(node: Node, formula: Term) -> list[Token]:
    node = without_brackets(node)
    if isinstance(node, Tree) and node.data in CONNECTIVES:
        return [token for pair in zip(node.children[::2], formula.args, strict=True) for token in _link_tokens(*pair)]
    if isinstance(node, Tree) and node.data == "chain":
        return node.children[1::2]
    return [first_token(node)] * len(links(formula))
