"""From syntax trees to terms."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from lark import Token

from symbolic.claims import Variable
from symbolic.errors import LimitError, did_you_mean
from symbolic.terms import Term, number, type_of
from symbolic.text.building import TOO_DEEP, Builder, Place, Template
from symbolic.text.grammar import Node, Tree
from symbolic.text.limits import MAX_DEPTH, MAX_DIGITS
from symbolic.text.names import spelt_out
from symbolic.text.sorts import FORMULA, LAW, SCALAR, SIZE_COUNTS, describe

INT = Term("type", (), "int")
CONNECTIVES = {"formula": "or", "conjunction": "and"}
_LITERAL_BOUND = 10**MAX_DIGITS


class Expressions(Builder, ABC):
    """All of reading a term but what a name means."""

    @abstractmethod
    def named(self, name: Token, place: Place) -> Term: ...

    @abstractmethod
    def function(self, name: Token, place: Place) -> Term | Template | None:
        """What is declared to be called by this name."""

    @abstractmethod
    def applied(self, name: Token, args: Sequence[Term], parts: Sequence[Node], place: Place) -> Term: ...

    def formula(self, node: Node, place: Place) -> Term:
        term = self.value(node, place)
        if self.shape(term) != FORMULA:
            raise place.error(
                without_brackets(node), "expected a formula with a relation, such as `a <= b`, but found a term"
            )
        return term

    def term(self, node: Node, place: Place) -> Term:
        return self.numeric(self.value(node, place), node, place)

    def scalar(self, node: Node, place: Place) -> Term:
        term = self.term(node, place)
        if self.shape(term) != SCALAR:
            raise place.error(node, f"expected a scalar, but found {describe(self.shape(term))}")
        return term

    def numeric(self, term: Term, node: Node, place: Place) -> Term:
        """A number or a matrix. An outcome of a uniform law serves as what was drawn."""
        shape = self.shape(term)
        if len(shape) != 1:
            return term
        law = shape[0].args[0] if shape[0].value == "outcome" else shape[0]
        if law.op == "uniform" and term.op == "draw":
            return self.build("entry", [self.numeric(term.args[0], node, place), term.args[1]], [node], place)
        if law.op == "uniform" or (law.op == "draws" and law.args[0].op == "uniform"):
            return self.build("drawn", [term], [node], place)
        node = without_brackets(node)
        if isinstance(node, Tree) and node.data in ("chain", *CONNECTIVES):
            raise place.error(node.children[1], f"expected a term, but found a formula with `{node.children[1]}`")
        raise place.error(node, f"expected a number or a matrix, but found {describe(shape)}")

    def value(self, node: Node, place: Place) -> Term:
        """A term of any sort, or a formula."""
        node = without_brackets(node)
        if place.level > MAX_DEPTH:
            raise place.error(node, TOO_DEEP, LimitError)
        if isinstance(node, Token):
            return self._number(node, place) if node.type == "NUMBER" else self.named(node, place)
        parts, signs, inside = node.children[::2], node.children[1::2], place.deeper
        match node.data:
            case "formula" | "conjunction":
                return self.build(CONNECTIVES[node.data], [self.formula(part, inside) for part in parts], parts, place)
            case "not":
                return self.build("not", [self.formula(node.children[1], inside)], parts, place)
            case "for":
                _, declarations, _, condition, _, body = node.children
                variables, inside = self.declare(declarations, inside, self.placeholder)
                given = condition and self.formula(condition, inside)
                return self.quantify(variables, given, self.formula(body, inside), node, place)
            case "chain":
                return self.build(
                    "chain", [self.term(side, inside) for side in parts], parts, place, tuple(map(str, signs))
                )
            case "sum":
                terms = [self.term(part, inside) for part in parts]
                for count, sign in enumerate(signs, 1):
                    if sign == "-":
                        terms[count] = self.build("neg", [terms[count]], [sign], place)
                return self.build("add", terms, parts, place)
            case "product" | "signed":
                return self._product(node, place)
            case "power":
                base = self.value(parts[0], inside)
                if self.shape(base) == LAW:
                    return self.build("draws", [base, self.size(parts[1], inside)], parts, place)
                return self.build(
                    "pow", [self.numeric(base, parts[0], place), self.term(parts[1], inside)], parts, place
                )
            case "list":
                return self._literal(node, place)
            case "entry":
                return self._entry(parts, place)
            case "call":
                return self._call(parts[0], parts[1:], place)
        forms = (
            "`mean(TERM, NAME in SAMPLE)`"
            if node.data == "sample"
            else "`E(TERM, NAME ~ LAW)` or `P(FORMULA, NAME ~ LAW)`"
        )
        raise place.error(node.children[1], f"expected `{node.children[1]}` only in {forms}")

    def size(self, node: Node, place: Place) -> Term:
        return self.as_size(self.term(node, place), node, place)

    def declare(self, node: Tree, place: Place, new: Callable[[str, Term], Term]) -> tuple[list[Variable], Place]:
        """The variables of a list of declarations, and the place that sees them."""
        variables: dict[str, Variable] = {}
        for declaration in node.children[::2]:
            before, type_ = place, self.type(declaration, place)
            for head in declaration.children[0].children[::2]:
                name = head.children[0]
                if type_.value == "law" or head.children[-1]:
                    raise place.error(name, "expected a plain variable: only `var` declares a law or a label")
                if spelt_out(str(name)) in variables:
                    raise place.error(name, f"expected a new name, but `{name}` is declared twice here")
                term = new(str(name), self._taking(head, type_, declaration, before))
                variables[spelt_out(str(name))] = self.ranged(term, name, declaration, before)
                place = place.naming(name, term)
        return list(variables.values()), place

    def _taking(self, head: Tree, type_: Term, declaration: Tree, place: Place) -> Term:
        """The type of a bound function. A binder keeps only a type, so it has no place for ranges."""
        parameters = self.declare(head.children[2], place, self.placeholder)[0] if head.children[2] else []
        if parameters and (
            declaration.children[-1] or any(it.limits or it.sort in ("bool", "function") for it in parameters)
        ):
            raise place.error(
                head, "expected a function with no ranges, of numbers, matrices or outcomes; `var` can say more"
            )
        for parameter in reversed(parameters):
            type_ = Term("type", (type_of(parameter.term), type_), "function")
        return type_

    def type(self, declaration: Tree, place: Place) -> Term:
        if declaration.data == "member":
            return INT if declaration.children[-1] else self._outcomes(declaration.children[2], place.deeper)[0]
        written = declaration.children[2].children
        sort, parts = str(written[0]), written[2::2]
        if sort not in SIZE_COUNTS:
            advice = did_you_mean(sort, SIZE_COUNTS)
            raise place.error(written[0], f"expected a type ({', '.join(SIZE_COUNTS)}), but found `{sort}`{advice}")
        if len(parts) != SIZE_COUNTS[sort]:
            example = (f"{sort}`, or a range as in `{sort} in [0, 1]", f"{sort}[d]", f"{sort}[d, k]")[SIZE_COUNTS[sort]]
            raise place.error(written[0], f"expected `{example}`")
        return Term("type", tuple(self.size(part, place.deeper) for part in parts), sort)

    def ranged(self, term: Term, name: Token, declaration: Tree, place: Place) -> Variable:
        position, span, place = place.source.position(name), declaration.children[-1], place.deeper
        if declaration.data == "member":
            first = declaration.children[2]
            ends = (self.scalar(first, place), self.scalar(span, place)) if span else self._outcomes(first, place)[1:]
            return Variable(term, position, ends[0], ends[1])
        if span is None:
            return Variable(term, position)
        if declaration.children[2].children[0] not in ("real", "int"):
            raise place.error(span, "expected the end of the statement: only `real` and `int` take a range")
        if span.children[0].type == "ORDER":
            order, end = span.children[0], self.scalar(span.children[1], place)
            low, high = (end, None) if order.startswith(">") else (None, end)
            return Variable(term, position, low, high, order == ">", order == "<")
        _, opener, low, _, high, closer = span.children
        return Variable(term, position, self.scalar(low, place), self.scalar(high, place), opener == "(", closer == ")")

    def _outcomes(self, node: Node, place: Place) -> tuple[Term, Term | None, Term | None]:
        """The type of a law's outcomes, and their ends. A `distribution[m]` is a law on `1..m`."""
        law = self.value(node, place)
        if law.op == "var" and law.value.sort == "distribution":
            return INT, number(1), law.args[0]
        if self.shape(law) != LAW:
            advice = "; a range is written `i in 1..n` or `x : real in [0, 1]`"
            raise place.error(node, f"expected a law, but found {describe(self.shape(law))}{advice}")
        return Term("type", (self.fixed(law, "a law", node, place),), "outcome"), None, None

    def _product(self, node: Tree, place: Place) -> Term:
        first, *rest = node.children if node.data == "product" else [node]
        # A leading minus covers the whole product, as it does after another summand.
        signs = []
        while isinstance(first, Tree) and first.data == "signed":
            sign, first = first.children
            signs.append(sign)
        inside = place.deeper if rest or "-" in signs else place
        factors, parts = [self.term(first, inside)], [first]
        for operator, part in zip(rest[::2], rest[1::2], strict=True):
            factor = self.term(part, inside)
            if operator == "*":
                factors.append(factor)
                parts.append(part)
            else:
                dividend = self.build("mul", factors, parts, place) if len(factors) > 1 else factors[0]
                factors, parts = [self.build("div", [dividend, factor], [first, part], place)], [first]
        term = self.build("mul", factors, parts, place) if len(factors) > 1 else factors[0]
        for sign in reversed(signs):
            term = self.build("neg", [term], [sign], place) if sign == "-" else term
        return term

    def _literal(self, node: Tree, place: Place) -> Term:
        items = node.children[1::2]
        is_nested = all(isinstance(item, Tree) and item.data == "list" for item in items)
        rows = [item.children[1::2] if is_nested else [item] for item in items]
        for item, row in zip(items, rows, strict=True):
            if len(row) != len(rows[0]):
                raise place.error(item, f"expected a row of {len(rows[0])} like the first, but found one of {len(row)}")
        parts = [part for row in rows for part in row]
        entries = [self.term(part, place.deeper) for part in parts]
        return self.build("matrix", entries, parts, place, (len(rows), len(rows[0])))

    def _entry(self, parts: list[Node], place: Place) -> Term:
        whole, indices = self.value(parts[0], place.deeper), [self.term(part, place.deeper) for part in parts[1:]]
        shape = self.shape(whole)
        if len(shape) == len(indices) == 1 and shape[0].value == "outcome" and shape[0].args[0].op == "draws":
            return self.build("draw", [whole, *indices], parts, place)
        return self.build("entry", [self.numeric(whole, parts[0], place), *indices], parts, place)

    def _call(self, name: Token, parts: list[Node], place: Place) -> Term:
        inside = place.deeper
        kinds = {part.data if isinstance(part, Tree) else "" for part in parts[1:]}
        if name in ("E", "P") and kinds == {"drawing"}:
            return self._expectation(parts[0], parts[1:], inside, is_event=name == "P")
        if name == "mean" and len(parts) == 2 and kinds == {"sample"}:
            return self._mean(parts[0], parts[1], inside)
        if name == "if" and not self.function(name, place):
            if len(parts) != 3:
                raise place.error(name, "expected `if(FORMULA, TERM, TERM)`")
            values = [self.term(part, inside) for part in parts[1:]]
            return self.build("if", [self.formula(parts[0], inside), *values], parts, place)
        if name not in ("sum", "vector") or self.function(name, place):
            return self.applied(name, [self.value(part, inside) for part in parts], parts, place)
        count, form = (4, "sum(TERM, INDEX, LOW, HIGH)") if name == "sum" else (3, "vector(TERM, INDEX, SIZE)")
        if len(parts) != count or not isinstance(parts[1], Token) or parts[1].type != "NAME":
            raise place.error(name, f"expected `{form}`, where INDEX is a name")
        index = self.placeholder(parts[1], INT)
        body = self.term(parts[0], inside.naming(parts[1], index))
        ends = [(self.term if name == "sum" else self.size)(end, inside) for end in parts[2:]]
        return self.abstract(str(name), index, [body, *ends], [parts[0], *parts[2:]], place)

    def _mean(self, node: Node, sample: Any, place: Place) -> Term:
        name, _, written = sample.children
        drawn, index = self.value(written, place), self.placeholder("i", INT)
        shape = self.shape(drawn)
        if len(shape) != 1 or shape[0].value != "outcome" or shape[0].args[0].op != "draws":
            raise place.error(written, f"expected an outcome of a law such as `D^n`, but found {describe(shape)}")
        count = shape[0].args[0].args[1]
        body = self.term(node, place.naming(name, self.build("draw", [drawn, index], [written] * 2, place)))
        total = self.abstract("sum", index, [body, number(1), count], [node] * 3, place)
        return self.build("div", [total, count], [node] * 2, place)

    def _expectation(self, node: Node, drawings: Sequence[Any], place: Place, *, is_event: bool) -> Term:
        """Several binders nest, so their outcomes are independent."""
        if not drawings and is_event:
            return self.build("if", [self.formula(node, place), number(1), number(0)], [node] * 3, place)
        if not drawings:
            return self.term(node, place)
        (name, _, written_law), inside = drawings[0].children, place
        type_, low, high = self._outcomes(written_law, inside)
        outcome = self.placeholder(name, type_)
        body = self._expectation(node, drawings[1:], inside.deeper.naming(name, outcome), is_event=is_event)
        if low is None or high is None:
            return self.abstract("E", outcome, [body, *type_of(outcome).args], [node], place)
        weight = Term("entry", (self.value(written_law, inside), outcome))
        return self.abstract("sum", outcome, [Term("mul", (weight, body)), low, high], [node], place)

    def _number(self, token: Token, place: Place) -> Term:
        digits, _, exponent = token.lower().replace("−", "-").partition("e")
        if len(token) <= 4 * MAX_DIGITS and len(exponent.lstrip("+-0")) <= 5:
            value = Fraction(Decimal(f"{digits}e{exponent or 0}"))
            if max(value.numerator, value.denominator) < _LITERAL_BOUND:
                return number(value)
        raise place.error(token, f"this number has more digits than the limit of {MAX_DIGITS:,}", LimitError)


def without_brackets(node: Node) -> Node:
    """Brackets and a unary plus leave no trace in a term."""
    while isinstance(node, Tree) and (node.data == "group" or (node.data == "signed" and node.children[0] == "+")):
        node = node.children[1]
    return node
