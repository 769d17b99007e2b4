"""From syntax trees to terms: names are resolved, and sorts, sizes and limits are checked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from lark import Token

from symbolic.claims import Position, Statement, Variable
from symbolic.errors import InputError, LimitError, did_you_mean
from symbolic.terms import Symbol, Term, number
from symbolic.text.grammar import Node, Tree, first_token
from symbolic.text.limits import MAX_DEPTH, MAX_DIGITS, MAX_SIZE
from symbolic.text.names import spelt_out
from symbolic.text.sorts import FUNCTIONS, SCALAR, SIZE_COUNTS, Shape, SortError, describe, shape_of, size_of
from symbolic.text.source import Source

CONSTANTS = ("e", "pi")
INFINITIES = ("inf", "oo", "infinity", "infty")
_CONNECTIVES = {"formula": "or", "conjunction": "and"}
_TOO_DEEP = f"this is nested deeper than the limit of {MAX_DEPTH}, counting through `let`s"
_LITERAL_BOUND = 10**MAX_DIGITS


@dataclass(frozen=True)
class Declaration:
    """One name of a `var` statement, or a `let`, as written."""

    name: Token
    statement: Tree


class UndeclaredName(InputError):
    """A name with no declaration. `name` is spelt out."""

    name = ""


class Scope:
    """The declarations in force for one claim, by their spelt-out names, in the order written."""

    def __init__(self, source: Source, declarations: Mapping[str, Declaration]) -> None:
        self._source = source
        self._declarations = declarations
        self._resolved: dict[str, Term] = {}
        self._resolving: list[str] = []
        self._variables: dict[Term, Variable] = {}
        self._shapes: dict[Term, Shape] = {}
        self._sizes: dict[Term, int] = {}

    def statement(self, keyword: Token, node: Node) -> Statement:
        link_positions: list[Position] = []
        formula = self._formula(node, link_positions, 1)
        return Statement(formula, self._source.position(keyword), tuple(link_positions))

    def scalar(self, node: Node) -> Term:
        term = self._term(node, (), 1)
        if self._shapes[term] != SCALAR:
            raise self._error(node, f"expected a scalar, but found {describe(self._shapes[term])}")
        return term

    def declared(self, declaration: Declaration) -> Term:
        """A use of the declared name. Its body, or its sizes and range, are checked."""
        term = self._name(declaration.name, (), 1)
        if term.op == "var":
            self._variable(term)
        return term

    def variables(self, terms: Iterable[Term]) -> tuple[Variable, ...]:
        """The variables that the terms use, in the order written, but each after those that it mentions."""
        used: dict[Term, frozenset[Term]] = {}
        pending = self._as_written(frozenset().union(*(term.variables for term in terms)))
        for term in pending:
            if term not in used:
                declared = self._variable(term)
                parts = [part for part in (declared.low, declared.high, *term.args) if part]
                used[term] = frozenset().union(*(part.variables for part in parts))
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

    def _as_written(self, variables: Iterable[Term]) -> list[Term]:
        def place(term: Term) -> tuple[int, int]:
            name = self._declarations[spelt_out(term.value.name)].name
            return name.line or 0, name.column or 0

        return sorted(variables, key=place)

    def _variable(self, term: Term) -> Variable:
        if term not in self._variables:
            declaration = self._declarations[spelt_out(term.value.name)]
            position, span = self._source.position(declaration.name), declaration.statement.children[-1]
            if span is None:
                declared = Variable(term, position)
            elif self._shapes[term] != SCALAR:
                raise self._error(span, "expected the end of the statement: only `real` and `int` take a range")
            elif span.children[0].type == "ORDER":
                order, end = span.children[0], self.scalar(span.children[1])
                low, high = (end, None) if order.startswith(">") else (None, end)
                declared = Variable(term, position, low, high, order == ">", order == "<")
            else:
                _, opener, low, _, high, closer = span.children
                declared = Variable(term, position, self.scalar(low), self.scalar(high), opener == "(", closer == ")")
            self._variables[term] = declared
        return self._variables[term]

    def _formula(self, node: Node, link_positions: list[Position], level: int) -> Term:
        node = _without_brackets(node)
        if level > MAX_DEPTH:
            raise self._error(node, _TOO_DEEP, LimitError)
        if isinstance(node, Token) or node.data not in ("chain", *_CONNECTIVES):
            raise self._error(node, "expected a formula with a relation, such as `a <= b`, but found a term")
        parts, signs = node.children[::2], node.children[1::2]
        if node.data == "chain":
            link_positions.extend(map(self._source.position, signs))
            sides = [self._term(side, (), level + 1) for side in parts]
            return self._build("chain", sides, parts, tuple(map(str, signs)))
        formulas = [self._formula(part, link_positions, level + 1) for part in parts]
        return self._build(_CONNECTIVES[node.data], formulas, parts)

    def _term(self, node: Node, indices: tuple[str, ...], level: int) -> Term:
        """`indices` are those of the sums written around it, the nearest first. `level` bounds the recursion."""
        node = _without_brackets(node)
        if level > MAX_DEPTH:
            raise self._error(node, _TOO_DEEP, LimitError)
        if isinstance(node, Token):
            return self._number(node) if node.type == "NUMBER" else self._name(node, indices, level)
        if node.data == "call":
            return self._call(node.children[0], node.children[2::2], indices, level)
        if node.data in ("product", "signed"):
            return self._product(node, indices, level)
        if node.data not in ("sum", "power"):
            raise self._error(node.children[1], f"expected a term, but found a formula with `{node.children[1]}`")
        parts = node.children[::2]
        terms = [self._term(part, indices, level + 1) for part in parts]
        if node.data == "power":
            return self._build("pow", terms, parts)
        for place, sign in enumerate(node.children[1::2], 1):
            if sign == "-":
                terms[place] = self._build("neg", [terms[place]], [sign])
        return self._build("add", terms, parts)

    def _product(self, node: Tree, indices: tuple[str, ...], level: int) -> Term:
        first, *rest = node.children if node.data == "product" else [node]
        # A leading minus covers the whole product, as it does after another summand.
        signs = []
        while isinstance(first, Tree) and first.data == "signed":
            sign, first = first.children
            signs.append(sign)
        inner = level + bool(rest or "-" in signs)
        factors, parts = [self._term(first, indices, inner)], [first]
        for operator, part in zip(rest[::2], rest[1::2], strict=True):
            factor = self._term(part, indices, inner)
            if operator == "*":
                factors.append(factor)
                parts.append(part)
            else:
                dividend = self._build("mul", factors, parts) if len(factors) > 1 else factors[0]
                factors, parts = [self._build("div", [dividend, factor], [first, part])], [first]
        term = self._build("mul", factors, parts) if len(factors) > 1 else factors[0]
        for sign in reversed(signs):
            term = self._build("neg", [term], [sign]) if sign == "-" else term
        return term

    def _call(self, name: Token, parts: list[Node], indices: tuple[str, ...], level: int) -> Term:
        if name == "sum":
            if len(parts) != 4 or not isinstance(parts[1], Token) or parts[1].type != "NAME":
                raise self._error(name, "expected `sum(TERM, INDEX, LOW, HIGH)`, where INDEX is a name")
            body, index, low, high = parts[0], parts[1], parts[2], parts[3]
            terms = [self._term(body, (spelt_out(str(index)), *indices), level + 1)]
            terms += [self._term(end, indices, level + 1) for end in (low, high)]
            return self._build("sum", terms, [body, low, high], str(index))
        function = "log" if name == "ln" else str(name)
        if function not in FUNCTIONS:
            is_value = spelt_out(function) in (*self._declarations, *indices, *CONSTANTS)
            advice = f"; did you mean `{name}*(...)`?" if is_value else did_you_mean(name, [*FUNCTIONS, "sum"])
            raise self._error(name, f"expected a function, but `{name}` is not one{advice}")
        return self._build(function, [self._term(part, indices, level + 1) for part in parts], parts)

    def _number(self, token: Token) -> Term:
        digits, _, exponent = token.lower().replace("−", "-").partition("e")
        if len(token) <= 4 * MAX_DIGITS and len(exponent.lstrip("+-0")) <= 5:
            value = Fraction(Decimal(f"{digits}e{exponent or 0}"))
            if max(value.numerator, value.denominator) < _LITERAL_BOUND:
                return self._checked(number(value), [token])
        raise self._error(token, f"this number has more digits than the limit of {MAX_DIGITS:,}", LimitError)

    def _name(self, token: Token, indices: tuple[str, ...], level: int) -> Term:
        key = spelt_out(str(token))
        if key in indices:
            return self._build("index", [], [token], indices.index(key))
        if key in self._resolved:
            return self._resolved[key]
        if key not in self._declarations:
            if key in CONSTANTS:
                return self._build(key, [], [token])
            raise self._undeclared(token, indices)
        if key in self._resolving:
            raise self._cycle(self._resolving, key)
        declaration = self._declarations[key]
        self._resolving.append(key)
        try:
            if declaration.statement.data == "let":
                # No index is passed on: a sum's index is visible only in its written body.
                body = self._term(declaration.statement.children[-1], (), level + 1)
                term = self._build("let", [body], [declaration.name], str(declaration.name))
            else:
                term = self._variable_term(declaration, level)
        finally:
            self._resolving.pop()
        self._resolved[key] = term
        return term

    def _variable_term(self, declaration: Declaration, level: int) -> Term:
        written = declaration.statement.children[3].children
        sort, parts = str(written[0]), written[2::2]
        if sort not in SIZE_COUNTS:
            advice = did_you_mean(sort, SIZE_COUNTS)
            raise self._error(written[0], f"expected a type ({', '.join(SIZE_COUNTS)}), but found `{sort}`{advice}")
        if len(parts) != SIZE_COUNTS[sort]:
            example = (f"{sort}`, or a range as in `{sort} in [0, 1]", f"{sort}[d]", f"{sort}[d, k]")[SIZE_COUNTS[sort]]
            raise self._error(written[0], f"expected `{example}`")
        sizes = [self._term(part, (), level + 1) for part in parts]
        for size, part in zip(sizes, parts, strict=True):
            try:
                size_of(size)
            except SortError as error:
                raise self._error(part, str(error)) from None
        return self._build("var", sizes, [declaration.name], Symbol(str(declaration.name), sort))

    def _build(self, op: str, args: Sequence[Term], parts: Sequence[Node], value: object = None) -> Term:
        return self._checked(Term(op, tuple(args), value), parts)

    def _checked(self, term: Term, parts: Sequence[Node]) -> Term:
        """`parts` are where its arguments were written, or else where it was."""
        if term not in self._shapes:
            size = 1 + sum(self._sizes[arg] for arg in term.args)
            if term.depth > MAX_DEPTH:
                raise self._error(parts[0], _TOO_DEEP, LimitError)
            if size > MAX_SIZE:
                message = f"with its `let`s written out, this is larger than the limit of {MAX_SIZE:,} operations"
                raise self._error(parts[0], message, LimitError)
            try:
                self._shapes[term] = shape_of(term, [self._shapes[arg] for arg in term.args])
            except SortError as error:
                raise self._error(parts[error.place], str(error)) from None
            self._sizes[term] = size
        return term

    def _undeclared(self, token: Token, indices: tuple[str, ...]) -> InputError:
        known = [*(str(declaration.name) for declaration in self._declarations.values()), *indices]
        splits = [(token[:cut], token[cut:]) for cut in range(1, min(len(token), 40))]
        products = [f"{left}*{right}" for left, right in splits if left in known and right in known]
        if token in FUNCTIONS:
            advice = f"; the function needs brackets, as in `{token}(x)`"
        elif token in INFINITIES:
            advice = "; leave an unbounded end out, as in `real > 0`"
        elif products:
            advice = f"; did you mean `{products[0]}`?"
        else:
            advice = did_you_mean(token, known) or f"; declare it, as in `var {token[:40]} : real`"
        position = self._source.position(token)
        message = f"expected a declared name, but `{token[:40]}` is not declared{advice}"
        error = UndeclaredName(message, position, self._source.lines[position.line - 1])
        error.name = spelt_out(str(token))
        return error

    def _cycle(self, path: list[str], repeated: str) -> InputError:
        names = [self._declarations[key].name for key in (*path[path.index(repeated) :], repeated)]
        latest = max(names, key=lambda name: name.line or 0)
        return self._error(latest, f"expected earlier names, but `{names[0]}` depends on itself: {' -> '.join(names)}")

    def _error(self, node: Node, message: str, kind: type[InputError] = InputError) -> InputError:
        return self._source.error(first_token(node), message, kind)


def _without_brackets(node: Node) -> Node:
    """Brackets and a unary plus leave no trace in a term."""
    while isinstance(node, Tree) and (node.data == "group" or (node.data == "signed" and node.children[0] == "+")):
        node = node.children[1]
    return node
