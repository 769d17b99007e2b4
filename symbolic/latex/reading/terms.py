"""One side of a relation, as text in the claim language. Every node is used, or the side is refused."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from symbolic.latex.reading import commands as known
from symbolic.latex.reading import opaque, operators, symbols
from symbolic.latex.reading.conventions import GROUPING, Usage, with_typed_words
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
from symbolic.latex.reading.nodes import Node, Unreadable, latex_of, refusal
from symbolic.latex.reading.vocabulary import Quantity, is_symbol, without_power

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
        self.indices: dict[str, str] = {}  # Of the sums that are being read, by their LaTeX.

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
        product, count = self.factor(cursor), 1
        while cursor.peek() and not cursor.sees(*SIGNS):
            count += 1
            if cursor.sees(*SLASHES):
                cursor.take()
                top, product = (
                    product,
                    Piece(f"{product.at(PRODUCT)}/{(bottom := self.factor(cursor)).at(POWER)}", PRODUCT),
                )
                if cursor.sees_factor:
                    more = self.factor(cursor).at(POWER)
                    below = f"{top.at(PRODUCT)}/({bottom.at(POWER)}*{more})"
                    raise ambiguous(cursor.nodes[start], cursor.since(start), below, f"({product.text})*{more}")
                continue
            if cursor.sees(*TIMES):
                cursor.take()
            else:
                _require_apart(cursor, self.usage)
            product = Piece(f"{product.at(PRODUCT)}*{self.factor(cursor).at(POWER)}", PRODUCT)
        _require_no_hidden_sum(cursor.since(start), is_alone=count == 1 and not is_negated)
        return product

    def factor(self, cursor: Cursor) -> Piece:
        start, node = cursor.place, cursor.take()
        if node.kind in SIGNS and node.is_bare:
            inner = self.factor(cursor)
            return Piece(f"(-{inner.at(POWER)})") if node.kind == "-" else inner
        if node.kind in known.OPERATORS:
            return operators.operator(self, node, cursor)
        if node.kind in known.BIG_OPERATORS:
            return operators.big_operator(self, node, cursor)
        if (kind := opaque.operator_kind(node)) and (cursor.sees_factor or node.below):
            piece = symbols.applied(self, node, cursor, kind)
        elif is_symbol(node):
            piece = symbols.symbol(self, node, cursor)
        else:
            piece = self.raised(self._enclosed(node), node, cursor)
        return self._factorials(piece, cursor, start)

    def _factorials(self, piece: Piece, cursor: Cursor, start: int) -> Piece:
        while cursor.sees("!"):
            mark = cursor.take()
            if cursor.sees("!") or piece.binding < ATOM:
                raise refusal(
                    mark, f"expected brackets to show what the `!` in `{latex_of(cursor.since(start))}` takes"
                )
            piece = self.raised(Piece(f"factorial({piece.text})"), mark, cursor)
        return piece

    def raised(self, base: Piece, node: Node, cursor: Cursor, exponent: Sequence[Node] | None = None) -> Piece:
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
            return self.named([replace(node, above=None)], opaque.NORM)
        if kind == r"\langle":
            return self.named([node.bare], opaque.INNER)
        if kind == r"\lvert":
            if re.fullmatch(r"[ABES](_\w)?\^c", latex_of(node.inside)) and not self.usage.is_declared(node.inside[0]):
                return self.named([node.bare], opaque.SIZE)  # Of a complement.
            return self.read_or_named(
                lambda: Piece(f"abs({self.term(node.inside, node).text})"), [node.bare], opaque.SIZE
            )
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

    def named(self, nodes: Sequence[Node], kind: opaque.Kind) -> Piece:
        if opaque.mentions(nodes, set(self.indices)):
            raise refusal(nodes[0], "it depends on the index of a sum")
        quantity = self.vocabulary.named(nodes, *kind)
        self.used[quantity.name] = quantity
        return Piece(quantity.name)

    def read_or_named(self, read: Callable[[], Piece], nodes: Sequence[Node], kind: opaque.Kind) -> Piece:
        """What cannot be read inside a size or a sum does not keep that from having a name."""
        used = dict(self.used)
        try:
            return read()
        except Unreadable as reason:
            if "ambiguous" in reason.message:
                raise
            self.used = used
            return self.named(nodes, kind)


def _require_no_hidden_sum(nodes: Sequence[Node], *, is_alone: bool) -> None:
    """Braces are not printed, so a reader of the paper sees another formula than the author may have meant."""
    for before, node in zip([None, *nodes], nodes, strict=False):
        is_argument = before is not None and (before.kind in known.OPERATORS or before.kind in known.BIG_OPERATORS)
        if node.kind == "{" and not is_alone and not is_argument and any(it.kind in SIGNS for it in node.inside):
            raise refusal(node, f"`{latex_of([node])}` is printed without brackets, which changes its meaning here")


def _require_apart(cursor: Cursor, usage: Usage) -> None:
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
        if not usage.is_declared(left) and not usage.is_declared(right):
            raise ambiguous(left, pair, f"Delta*{right.kind}", f"Delta_{right.kind}")
    elif left.font == "operator" and left.is_bare:
        raise refusal(left, f"`{left.text}` may be a factor, or a function of `{other}`")


def _may_be_derivative(fraction: Node) -> bool:
    """As in `\\frac{d}{dx}` and `\\frac{d^2 f}{dx^2}`."""
    top, bottom = fraction.parts
    has_d = all(part and (part[0].text or part[0].kind) == "d" and part[0].below is None for part in (top, bottom))
    return has_d and len(bottom) == 2 and is_symbol(bottom[1]) and not bottom[1].gap


def _is_one_factor(nodes: Sequence[Node]) -> bool:
    return (len(nodes) == 1 and not without_power(nodes[0])[1]) or (
        len(nodes) == 2 and is_symbol(nodes[0]) and nodes[1].kind == "(" and nodes[0].kind == "word"
    )
