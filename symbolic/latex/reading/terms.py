"""One side of a relation, as text in the claim language. Every node is used, or the side is refused."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from symbolic.latex.reading import commands as known
from symbolic.latex.reading import opaque
from symbolic.latex.reading.conventions import ASYMPTOTIC, GROUPING, Usage, is_label, key_of, with_typed_words
from symbolic.latex.reading.cursor import (
    ATOM,
    POWER,
    PRODUCT,
    SIGNS,
    SLASHES,
    SUM,
    TIMES,
    Cursor,
    Piece,
    ambiguous,
    split,
)
from symbolic.latex.reading.trees import Node, Unreadable, latex_of, refusal, walk
from symbolic.latex.reading.vocabulary import Quantity, is_letter, is_symbol, stem, without_power

_LATTICE = {r"\vee": "max", r"\wedge": "min"}
_FENCES = {r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_REASONS = {
    r"\dots": "`\\dots` leaves terms out",
    r"\infty": "`\\infty` is no real number",
    r"\pm": "`\\pm` stands for two formulas",
    r"\partial": "the language has no derivatives",
    r"\top": "`\\top` transposes, and only numbers are read",
    "|": "a `|` has no partner",
    r"\quad": "what is set apart after the relation may be a factor, a remark or a condition",
    known.MATRIX: "a matrix is no number",
    ",": "a list is no number",
}


class TermReader:
    """`used` collects the quantities that are read. `log` is the function that a bare `\\log` stands for."""

    def __init__(self, usage: Usage, log: str = "log") -> None:
        self.usage, self.vocabulary, self.log = usage, usage.vocabulary, log
        self.used: dict[str, Quantity] = {}
        self._indices: dict[str, str] = {}  # Of the sums that are being read, by their LaTeX.

    def term(self, nodes: Sequence[Node], at: Node) -> Piece:
        if not nodes:
            raise refusal(at, f"expected a term at `{latex_of([at])}`, but found nothing")
        if lattice := {node.kind for node in nodes if node.kind in _LATTICE}:
            return self._extreme(nodes, lattice, at)
        cursor, text, count = Cursor(with_typed_words(list(nodes))), "", 0
        while True:
            sign = cursor.take().kind if cursor.sees(*SIGNS) else ""
            summand = self._product(cursor, is_negated=sign == "-")
            count += 1
            if count == 1 and sign != "-" and cursor.peek() is None:
                return summand
            text += (f" {sign} " if text else sign.strip("+")) + summand.at(PRODUCT)
            if cursor.peek() is None:
                return Piece(text, SUM)

    def _extreme(self, nodes: Sequence[Node], marks: set[str], at: Node) -> Piece:
        parts, mark = split(nodes, *marks), min(marks)
        if len(marks) > 1 or any(node.kind in (r"\bar", r"\neg", r"\lnot") for part in parts for node in part[:1]):
            raise refusal(at, "`\\vee` and `\\wedge` may be logical here, or may mean `max` and `min`")
        pieces = [self.term(part, at) for part in parts]
        whole = f"{_LATTICE[mark]}({', '.join(piece.text for piece in pieces)})"
        if any(node.kind in SIGNS for part in parts for node in part):
            raise refusal(at, f"`{latex_of(nodes)}` is ambiguous: it may mean `{whole}`, or `{mark}` may bind tighter")
        return Piece(whole)

    def _product(self, cursor: Cursor, *, is_negated: bool) -> Piece:
        start = cursor.place
        product, count = self._factor(cursor), 1
        while cursor.peek() and not cursor.sees(*SIGNS):
            count += 1
            if cursor.sees(*SLASHES):
                cursor.take()
                top, product = (
                    product,
                    Piece(f"{product.at(PRODUCT)}/{(bottom := self._factor(cursor)).at(POWER)}", PRODUCT),
                )
                if cursor.sees_factor:
                    more = self._factor(cursor).at(POWER)
                    below = f"{top.at(PRODUCT)}/({bottom.at(POWER)}*{more})"
                    raise ambiguous(cursor.nodes[start], cursor.since(start), below, f"({product.text})*{more}")
                continue
            if cursor.sees(*TIMES):
                cursor.take()
            else:
                self._require_apart(cursor)
            product = Piece(f"{product.at(PRODUCT)}*{self._factor(cursor).at(POWER)}", PRODUCT)
        self._require_no_hidden_sum(cursor.since(start), is_alone=count == 1 and not is_negated)
        return product

    def _require_no_hidden_sum(self, nodes: Sequence[Node], *, is_alone: bool) -> None:
        """Braces are not printed, so a reader of the paper sees another formula than the author may have meant."""
        for before, node in zip([None, *nodes], nodes, strict=False):
            is_argument = before is not None and (before.kind in known.OPERATORS or before.kind in known.BIG_OPERATORS)
            if node.kind == "{" and not is_alone and not is_argument and any(it.kind in SIGNS for it in node.inside):
                raise refusal(node, f"`{latex_of([node])}` is printed without brackets, which changes its meaning here")

    def _require_apart(self, cursor: Cursor) -> None:
        """Of two factors with nothing between them."""
        left, right = cursor.nodes[cursor.place - 1], cursor.nodes[cursor.place]
        pair, one, other = [left, right], latex_of([left]), latex_of([right])
        if right.kind == "number" and (left.kind == "number" or (is_symbol(left) and right.above is None)):
            if left.kind != "number" or left.above is None or not right.gap:
                raise refusal(right, f"`{one} {other}` may be a product, or one name or number")
        elif right.kind == "number" and not right.gap and left.above and left.above[-1].kind == "number":
            raise refusal(right, f"`{one}{other}` may be a product, or lack the braces around an exponent")
        elif left.kind == "number" and left.is_bare and right.kind == r"\frac":
            if all(len(part) == 1 and part[0].kind == "number" and part[0].is_bare for part in right.parts):
                fraction = "/".join(part[0].text for part in right.parts)
                raise ambiguous(left, pair, f"{one}*({fraction})", f"{one} + {fraction}")
        elif left.kind == "number" and other == "e" and not right.gap and (one == "1" or "." in one):
            raise refusal(left, f"`{one}e` may be a product, or start a number such as 1e-3")
        elif one == r"\Delta" and right.kind.islower() and len(right.kind) == 1 and right.gap < 2:
            if not self.usage.is_declared(left) and not self.usage.is_declared(right):
                raise ambiguous(left, pair, f"Delta*{right.kind}", f"Delta_{right.kind}")
        elif left.font == "operator" and left.is_bare:
            raise refusal(left, f"`{left.text}` may be a factor, or a function of `{other}`")

    def _factor(self, cursor: Cursor) -> Piece:
        start, node = cursor.place, cursor.take()
        if node.kind in SIGNS and node.is_bare:
            inner = self._factor(cursor)
            return Piece(f"(-{inner.at(POWER)})") if node.kind == "-" else inner
        if node.kind in known.OPERATORS:
            return self._operator(node, cursor)
        if node.kind in known.BIG_OPERATORS:
            return self._big_operator(node, cursor)
        if (kind := opaque.operator_kind(node)) and (cursor.sees_factor or node.below):
            piece = self._applied(node, cursor, kind)
        elif is_symbol(node):
            piece = self._symbol(node, cursor)
        else:
            piece = self._raised(self._enclosed(node), node, cursor)
        return self._factorials(piece, cursor, start)

    def _factorials(self, piece: Piece, cursor: Cursor, start: int) -> Piece:
        while cursor.sees("!"):
            mark = cursor.take()
            if cursor.sees("!") or piece.binding < ATOM:
                raise refusal(
                    mark, f"expected brackets to show what the `!` in `{latex_of(cursor.since(start))}` takes"
                )
            piece = self._raised(Piece(f"factorial({piece.text})"), mark, cursor)
        return piece

    def _raised(self, base: Piece, node: Node, cursor: Cursor, exponent: Sequence[Node] | None = None) -> Piece:
        """With the node's scripts, or else with this exponent."""
        if exponent is None:
            exponent = node.above or []
            marks = {latex_of(script) for script in (node.below, node.above) if script} & {"+"}
            if marks and node.kind in GROUPING:
                base = Piece(f"max({base.text}, 0)")
                exponent = [] if latex_of(exponent) == "+" else exponent
            if node.below and node.kind not in (r"\lVert", r"\lvert") and not (marks and latex_of(node.below) == "+"):
                raise refusal(node, f"the subscript of `{latex_of([node])}` has no meaning for a number")
            if exponent and node.kind in (r"\frac", "{") and (node.kind != "{" or not _is_one_factor(node.inside)):
                raise refusal(node, f"expected brackets to show what is raised in `{latex_of([node])}`")
        if not exponent:
            return base
        if self.usage.may_be_transpose(node, exponent, cursor.peek()):
            raise refusal(node, f"`{latex_of([node])}` may be a power or a transpose")
        return Piece(f"{base.at(ATOM)}^{self.term(exponent, node).at(ATOM)}", POWER)

    def _enclosed(self, node: Node) -> Piece:
        kind = node.kind
        if kind == "number":
            return Piece(node.text)
        if kind == r"\frac":
            if _may_be_derivative(node) and not self.usage.is_declared(node.inside[0]):
                raise refusal(node, f"`{latex_of([node])}` may be a derivative, which the language does not have")
            top, bottom = (self.term(part, node) for part in node.parts)
            return Piece(f"{top.at(PRODUCT)}/{bottom.at(POWER)}", PRODUCT)
        if kind == r"\binom":
            return Piece(f"binomial({', '.join(self.term(part, node).text for part in node.parts)})")
        if kind == r"\sqrt":
            inner, *order = (self.term(part, node) for part in node.parts)
            return Piece(f"{inner.at(ATOM)}^(1/{order[0].at(POWER)})", POWER) if order else Piece(f"sqrt({inner.text})")
        if kind == r"\lVert" or (kind == r"\lvert" and node.below):
            return self._opaque([replace(node, above=None)], opaque.NORM)
        if kind == r"\langle":
            return self._opaque([node.bare], opaque.INNER)
        if kind == r"\lvert":
            if re.fullmatch(r"[ABES](_\w)?\^c", latex_of(node.inside)) and not self.usage.is_declared(node.inside[0]):
                return self._opaque([node.bare], opaque.SIZE)  # Of a complement.
            return self._or_opaque(lambda: Piece(f"abs({self.term(node.inside, node).text})"), [node.bare], opaque.SIZE)
        if kind in _FENCES:
            return Piece(f"{_FENCES[kind]}({self.term(node.inside, node).text})")
        if kind in (*GROUPING, "{"):
            is_set = kind in ("[", r"\{") and len(node.inside) == 1 and "+" not in latex_of([node])
            if is_set and (is_symbol(node.inside[0]) or node.inside[0].kind == "number") and not node.inside[0].above:
                raise refusal(node, f"`{latex_of([node])}` may be a set, or a number in brackets")
            inner = self.term(node.inside, node)
            return inner if kind == "{" and inner.binding != PRODUCT else Piece(inner.at(ATOM))
        if kind in known.ACCENTS:
            raise refusal(node, f"expected one symbol under the accent of `{latex_of([node])}`")
        if kind == "word":
            raise refusal(node, f"expected mathematics, but found the words `{node.text.strip()}`")
        is_command = re.fullmatch(r"\\[A-Za-z@]+", kind) and kind not in (*known.LOOSE_RELATIONS, *known.RELATIONS)
        reason = f"the command `{kind}` is not known" if is_command else f"expected a term, but found `{kind}`"
        raise refusal(node, _REASONS.get(kind, reason))

    def _opaque(self, nodes: Sequence[Node], kind: opaque.Kind) -> Piece:
        if opaque.mentions(nodes, set(self._indices)):
            raise refusal(nodes[0], "it depends on the index of a sum")
        quantity = self.vocabulary.named(nodes, *kind)
        self.used[quantity.name] = quantity
        return Piece(quantity.name)

    def _or_opaque(self, read: Callable[[], Piece], nodes: Sequence[Node], kind: opaque.Kind) -> Piece:
        """What cannot be read inside a size or a sum does not keep that from having a name."""
        used = dict(self.used)
        try:
            return read()
        except Unreadable as reason:
            if "ambiguous" in reason.message:
                raise
            self.used = used
            return self._opaque(nodes, kind)

    def _symbol(self, node: Node, cursor: Cursor) -> Piece:
        (name, exponent), core, group = without_power(node), stem(node), cursor.peek()
        key = key_of(node)
        if group and group.kind in GROUPING and key not in self._indices:
            is_applied = self.usage.is_applied(node, group)
            if is_applied is None:
                inner = self.term(group.inside, group).text
                letter = self.vocabulary.named([name]).name
                raise ambiguous(node, [node, group], f"{letter}*({inner})", f"{letter}({inner})")
            if is_applied:
                return self._applied(node, cursor, opaque.application_kind(node, group.inside))
        if core.font in ("bold", "bb") or node.kind == r"\vec":
            raise refusal(
                node, f"`{latex_of([name])}` looks like a vector, a matrix or a set, and only numbers are read"
            )
        if key in ("e", r"\mathrm{e}", r"\pi") and key not in self._indices and key not in self.vocabulary.quantities:
            return self._raised(Piece(key[-2:].replace("e}", "e")), node, cursor, exponent)
        if (
            is_label(exponent)
            and latex_of(exponent) not in self.vocabulary.numbers
            and not self.usage.is_declared(node)
        ):
            return self._opaque([node], opaque.LABELLED)
        if key not in self._indices and self.usage.may_be_index(node, exponent):
            raise refusal(node, f"`{latex_of([node])}` may be a power, or a term of a sequence")
        if key in self._indices:
            return self._raised(Piece(self._indices[key]), node, cursor, exponent)
        if name.below and latex_of(name.below) in SIGNS:
            raise refusal(node, f"`{key}` may be a name, or a positive or negative part")
        is_shifted = any(it.kind in SIGNS for it in (name.below or [])[1:])
        return self._raised(
            self._opaque([name], opaque.SEQUENCE if is_shifted else opaque.Kind("")), node, cursor, exponent
        )

    def _applied(self, head: Node, cursor: Cursor, kind: opaque.Kind) -> Piece:
        core = stem(head) if is_symbol(head) else head
        if (core.text or core.kind) in ASYMPTOTIC and not head.below:
            raise refusal(head, f"`{latex_of([head])}(...)` is asymptotic, and hides a constant")
        start = cursor.place - 1
        if not cursor.sees(*GROUPING):
            if head.kind != r"\nabla" or not cursor.peek():  # It takes the rest of the product, as a sum does.
                cursor.place = cursor.end_of_term(start) if cursor.peek() and kind.name != "indicator" else cursor.place
                return self._opaque(cursor.since(start), kind)
            raise refusal(head, "a gradient is a vector, and only numbers are read")
        group = cursor.take()
        if kind.name == "expectation" and group.kind == "(" and cursor.sees("("):
            cursor.place = cursor.end_of_term(start)  # As in `\mathbb{E}(X - a)(Y - b)`.
            return self._opaque(cursor.since(start), kind)
        if group.above and kind.name in ("expectation", "variance") and group.kind == "(":
            return self._opaque([head, group], kind)  # The power may be inside or outside.
        whole = (
            [head, replace(group, kind="(", text=")", above=None)]
            if kind.name != "function"
            else [head, replace(group, above=None)]
        )
        return self._raised(self._opaque(whole, kind), group, cursor, group.above or [])

    def _operator(self, head: Node, cursor: Cursor) -> Piece:
        name, start = self.log if head.kind == r"\log" else known.OPERATORS[head.kind], cursor.place - 1
        base = self.term(head.below, head) if head.below and head.kind == r"\log" else None
        power = self.term(head.above, head) if head.above and not is_label(head.above) else None
        if (head.below and not base) or (head.above and (not power or power.text.startswith("-"))):
            raise refusal(head, f"`{latex_of([head])}` may be another function than a power of `{name}`")

        def applied(argument: str) -> Piece:
            piece = Piece(f"{name}({argument})")
            if base and base.text != "e":
                piece = Piece(f"log2({argument})") if base.text == "2" else Piece(f"(log({argument})/log({base.text}))")
            elif base:
                piece = Piece(f"log({argument})")
            return Piece(f"{piece.text}^{power.at(ATOM)}", POWER) if power else piece

        if cursor.sees(*GROUPING, "{"):
            return self._of_group(cursor.take(), cursor, applied, name)
        if cursor.sees(*SIGNS):
            raise refusal(head, f"expected brackets around the argument of `{head.kind}`")
        first, argument = cursor.peek(), self._factor(cursor)
        assert first
        if cursor.sees(*SLASHES) and not _is_outer_slash(cursor, first):
            cursor.take()
            other, sign = self._factor(cursor).at(POWER), "/"
        elif cursor.sees_factor and not cursor.sees(*known.OPERATORS, *known.BIG_OPERATORS):
            other, sign = self._factor(cursor).at(POWER), "*"
        else:
            return applied(argument.text)
        inside, outside = applied(f"{argument.at(PRODUCT)}{sign}{other}"), applied(argument.text)
        raise ambiguous(head, cursor.since(start), inside.text, f"{outside.text}{sign}{other}")

    def _of_group(self, group: Node, cursor: Cursor, applied: Callable[[str], Piece], name: str) -> Piece:
        inner = self.term(group.inside, group)
        if not group.above or group.below:
            return self._raised(applied(inner.text), group, cursor) if group.below else applied(inner.text)
        exponent = self.term(group.above, group)
        outside = Piece(f"{applied(inner.text).at(ATOM)}^{exponent.at(ATOM)}", POWER)
        if group.kind == "{" or (name != "exp" and not re.fullmatch(r"[\d./()]+", exponent.text)):
            raise ambiguous(group, [group], applied(f"{inner.at(ATOM)}^{exponent.at(ATOM)}").text, outside.text)
        return outside

    def _big_operator(self, head: Node, cursor: Cursor) -> Piece:
        start, group = cursor.place - 1, cursor.peek()
        if head.kind in (r"\max", r"\min") and head.is_bare and group and group.kind in (*GROUPING, "{"):
            group = replace(group.inside[0], above=group.above) if group.kind == "{" and not group.inside[1:] else group
            parts = split(group.inside, ",", ";") if group.parts else []
            if len(parts) > 1 and not any(node.kind in (":", r"\mid", "|", r"\dots") for node in group.inside):
                cursor.take()
                whole = f"{head.kind[1:]}({', '.join(self.term(part, group).text for part in parts)})"
                return self._raised(Piece(whole), group, cursor)
        bound = opaque.bound_symbols(head)
        end = last = cursor.end_of_term(start)
        while last < len(cursor.nodes):  # A later summand that has its variable must be under it.
            after = cursor.end_of_term(last)
            is_under = opaque.mentions(cursor.nodes[last:after], bound) or "int" in head.kind
            end, last = after if is_under and not _rebinds(cursor.nodes[last:after], bound) else end, after
        is_one_term, cursor.place = end == cursor.end_of_term(start), end
        nodes, kind = (
            cursor.since(start),
            opaque.Kind({r"\sum": "sum", r"\prod": "product"}.get(head.kind, head.kind[1:])),
        )
        if nodes[1:] and head.kind == r"\sum" and is_one_term:
            return self._or_opaque(lambda: self._sum(head, nodes[1:]), nodes, kind)
        return self._opaque(nodes, kind)

    def _sum(self, head: Node, body: Sequence[Node]) -> Piece:
        index, *limits = _range_under(head)
        if len(index) != 1 or not is_symbol(index[0]) or len(limits) != 2:
            raise refusal(head, "it has no ends")
        ends = [self.term(end, head).text for end in limits]
        key, outer = latex_of(index), self._indices
        if key in outer:
            raise refusal(head, "the sum before it may end here")
        name = self.vocabulary.named(index).name
        self._indices = {**outer, key: name}
        try:
            return Piece(f"sum({self.term(body, head).text}, {name}, {', '.join(ends)})")
        finally:
            self._indices = outer


def _range_under(head: Node) -> list[list[Node]]:
    """The index of a sum, and then its ends if it shows them."""
    below = head.below or []
    if head.above:
        return [*split(below, "="), head.above] if "=" in latex_of(below) else [[]]
    if len(parts := split(below, r"\le")) == 3:
        return [parts[1], parts[0], parts[2]]
    if [node.kind for node in below[1:]] == [r"\in", "["] and below[2].is_bare:
        return [below[:1], [Node("number", head.token, "1")], below[2].inside]
    return [[]]


def _may_be_derivative(fraction: Node) -> bool:
    """As in `\\frac{d}{dx}` and `\\frac{d^2 f}{dx^2}`."""
    top, bottom = fraction.parts
    has_d = all(part and (part[0].text or part[0].kind) == "d" and part[0].below is None for part in (top, bottom))
    return has_d and len(bottom) == 2 and is_symbol(bottom[1]) and not bottom[1].gap


def _is_one_factor(nodes: Sequence[Node]) -> bool:
    return (len(nodes) == 1 and not without_power(nodes[0])[1]) or (
        len(nodes) == 2 and is_symbol(nodes[0]) and nodes[1].kind == "(" and nodes[0].kind == "word"
    )


def _rebinds(nodes: Sequence[Node], bound: set[str]) -> bool:
    return any(node.kind in known.BIG_OPERATORS and opaque.bound_symbols(node) & bound for node in walk(nodes))


def _is_outer_slash(cursor: Cursor, argument: Node) -> bool:
    """`\\log n/n` and `\\log n/\\log k` are quotients, where `\\log n/\\delta` may not be."""
    below = cursor.peek(1)
    if below is None or below.kind in known.OPERATORS:
        return True
    return is_letter(argument) and opaque.mentions([below], {latex_of([argument.bare])})
