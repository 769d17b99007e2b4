"""Formulas with quantifiers and predicates, in declared variables and in the form that the printer gives them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

from symbolic.latex.domains import domain
from symbolic.latex.reading.arrays import ArrayReader
from symbolic.latex.reading.cursor import Cursor, Piece, split
from symbolic.latex.reading.nodes import BREAKS, Node, latex_of, refusal, walk
from symbolic.latex.reading.statements import Chain, is_relation, sign_of
from symbolic.latex.reading.vocabulary import Sort, Vocabulary, is_symbol
from symbolic.text.names import unused_name
from symbolic.text.sorts import SPECIAL_SORTS

_QUANTIFIERS = (r"\forall", r"\exists")
_SORTS = {f"({domain(sort, [sort], [], [])[1]})": sort for sort in SPECIAL_SORTS}
_CHOICE = ["if", ", else"]
_SCALARS = {r"\mathbb{R}": "real", r"\mathbb{Z}": "int"}


class LogicReader(ArrayReader):
    """With the terms that have formulas in them."""

    def _base(self, node: Node, cursor: Cursor) -> tuple[Piece, Node] | None:
        if node.kind == "(" and [_word(it) for it in node.inside if _word(it) in _CHOICE] == _CHOICE:
            one, rest = _at_word(node.inside, _CHOICE[0])
            test, other = _at_word(rest, _CHOICE[1])
            count = self._arrays
            text, self._arrays = formula(self, test, node), count
            return Piece(f"if({text}, {self._listed(one, node)}, {self._listed(other, node)})"), node
        is_indicator = latex_of([node]) == r"\mathbf{1}"
        if not cursor.sees("[") or not (is_indicator or (node.kind == r"\Pr" and node.below and not node.above)):
            return super()._base(node, cursor)
        event, drawings, count = cursor.take(), [], self._arrays
        with ExitStack() as binders:
            for index, *laws in (split(part, r"\sim") for part in split(node.below or [], ",") if not is_indicator):
                if len(laws) != 1:
                    raise refusal(node, f"expected a law for `{latex_of(index)}`")
                law = self._listed(laws[0], node)
                drawings.append(f"{binders.enter_context(self.bound(index, node, Sort()))} ~ {law}")
            text, self._arrays = formula(self, event.inside, event), count
        return Piece(f"if({text}, 1, 0)" if is_indicator else f"P({text}, {', '.join(drawings)})"), event


def has_logic(nodes: Sequence[Node], vocabulary: Vocabulary) -> bool:
    kinds = {node.kind for node in walk(nodes)}
    sorts = (vocabulary.sorts.get(latex_of([node])) for node in walk(nodes) if is_symbol(node))
    return (":" in kinds and not kinds.isdisjoint(_QUANTIFIERS)) or any(sort and sort.is_formula for sort in sorts)


def formula(reader: ArrayReader, written: Sequence[Node], at: Node) -> str:
    nodes = [node for node in written if node.kind not in BREAKS]
    if not nodes:
        raise refusal(at, f"expected a formula at `{latex_of([at])}`, but found nothing")
    first = nodes[0]
    if first.kind in _QUANTIFIERS:
        return _quantified(reader, nodes)
    if joints := {_word(node) for node in nodes} & {"and", "or"}:
        if len(joints) > 1:
            raise refusal(first, "expected brackets to show whether `and` or `or` binds tighter")
        [joint] = joints
        return f" {joint} ".join(f"({formula(reader, part, first)})" for part in _at_word(nodes, joint))
    chain = Chain(nodes)
    if first.kind == r"\neg" and not chain.relations:
        return f"not ({formula(reader, nodes[1:], first)})"
    if first.kind == "(" and first.is_bare and not nodes[1:]:
        return formula(reader, first.inside, first)
    left, *others = (reader.term(side, first).text for side in chain.sides)
    return left + "".join(f" {sign_of(sign)} {side}" for sign, side in zip(chain.relations, others, strict=True))


def _word(node: Node) -> str:
    return node.text.strip() if node.font == "text" else ""


def _at_word(nodes: Sequence[Node], word: str) -> list[list[Node]]:
    return split([Node(word, node.token) if _word(node) == word else node for node in nodes], word)


def _quantified(reader: ArrayReader, nodes: list[Node]) -> str:
    head, colon = nodes[0], next((place for place, node in enumerate(nodes) if node.kind == ":"), None)
    if colon is None or any(node.kind in _QUANTIFIERS for node in nodes[1:colon]):
        raise refusal(head, f"expected a `:` after the variables of `{head.kind}`")
    opening, *conditions = _at_word(nodes[1:colon], "with")
    declarations, waiting = list[str](), list[list[Node]]()
    with ExitStack() as binders:
        for part in split(opening, ","):
            waiting.append(part[:1])
            if part[1:]:
                span, sort = _domain(reader, part[1:])
                names = [binders.enter_context(reader.bound(index, head, sort)) for index in waiting]
                declarations += (
                    [f"{name}{span}" for name in names] if sort.is_function else [f"{', '.join(names)} {span}"]
                )
                waiting = []
        if waiting:
            raise refusal(head, f"expected a range for `{latex_of(waiting[-1])}`")
        given = [f"({formula(reader, part, head)})" for part in conditions]
        body = formula(reader, nodes[colon + 1 :], head)
    if head.kind == r"\exists":  # Some values meet it unless all that do would give a falsehood.
        return f"not (for {', '.join(declarations)} with {' and '.join((*given, f'({body})'))}: 0 > 0)"
    return f"for {', '.join(declarations)}{' with ' * bool(given)}{' and '.join(given)}: {body}"


def _domain(reader: ArrayReader, nodes: list[Node]) -> tuple[str, Sort]:
    """What follows the names in a declaration."""
    sign, *rest = nodes
    words = _word(rest.pop()) if rest and _word(rest[-1]) in _SORTS else ""

    def read(*parts: Sequence[Node]) -> list[str]:
        return [reader.term(part, sign).text for part in parts]

    if sign.kind != r"\in" and is_relation(sign) and not words:
        return f": real {sign_of(sign)} {read(rest)[0]}", Sort()
    if sign.kind != r"\in" or not rest:
        raise refusal(sign, f"`{latex_of(nodes)}` is no range that is known")
    whole, scalar = rest[0], _SCALARS.get(latex_of([rest[0].bare])) if not rest[1:] else None
    if scalar == "real" and whole.above and not whole.below:
        sizes = read(*split(whole.above, r"\times"))
        sort = _SORTS.get(words) or ("matrix" if sizes[1:] else "vector")
        sizes = sizes[:1] if sort in ("symmetric", "psd", "orthogonal") and sizes[:1] == sizes[1:] else sizes
        return f": {sort}[{', '.join(sizes)}]", Sort(is_array=True)
    if words:
        raise refusal(sign, f"expected a space of matrices before `{words}`")
    if scalar and not whole.above:
        limit = f" {sign_of(whole.below[0])} {read(whole.below[1:])[0]}" if whole.below else ""
        return f": {scalar}{limit}", Sort()
    if whole.kind == "(" and whole.is_bare and not rest[1:] and len(sets := split(whole.inside, r"\to")) == 2:
        (argument, _), (value, result) = (_domain(reader, [sign, *it]) for it in sets)
        parameter = unused_name("x", {it.name for it in reader.vocabulary.quantities.values()})
        if result.is_function:
            raise refusal(sign, "a bound function of several parameters is not read")
        return f"({parameter} {argument}) {value}", result._replace(is_function=True)
    if latex_of(rest) == r"\{\mathrm{true},\mathrm{false}\}":
        return ": bool", Sort(is_formula=True)
    ends = split(whole.inside, ",") if whole.kind in ("(", "[", r"\{") and whole.is_bare else []
    if whole.kind == r"\{" and len(ends) == 3 and latex_of(ends[1]) == r"\dots" and not rest[1:]:
        return "in " + "..".join(read(ends[0], ends[2])), Sort()
    if whole.kind != r"\{" and len(ends) == 2 and latex_of(rest[1:]) in ("", r"\cap\mathbb{Z}"):
        return f": {'int' if rest[1:] else 'real'} in {whole.kind}{', '.join(read(*ends))}{whole.text}", Sort()
    return f"in {read(rest)[0]}", Sort()  # The outcomes of a law.
