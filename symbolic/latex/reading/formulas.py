"""A whole formula, read link by link, so that one side that cannot be read costs only its own links."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symbolic.errors import InputError
from symbolic.latex.reading.conventions import Usage
from symbolic.latex.reading.cursor import split
from symbolic.latex.reading.nodes import Node, Unreadable, latex_of, refusal
from symbolic.latex.reading.quantifiers import LogicReader
from symbolic.latex.reading.statements import Chain, chains_of, is_defining, sign_of
from symbolic.latex.reading.terms import TermReader
from symbolic.latex.reading.trees import tree_of
from symbolic.latex.reading.vocabulary import Quantity, Vocabulary, is_symbol
from symbolic.latex.source.tokens import Token
from symbolic.text import read_question, to_text

_WHOLE_SETS = {r"\mathbb{N}": "0", r"\mathbb{N}_0": "0", r"\mathbb{Z}": None, r"\mathbb{Z}_{\ge0}": "0"}
_WHOLE_SETS |= {
    rf"\mathbb{{{letter}}}{mark}": "1" for letter in "NZ" for mark in ("_+", "^+", "^*", "_{>0}", r"_{\ge1}")
}
_REAL_SETS = {r"\mathbb{R}": "", r"\mathbb{R}_{>0}": "> 0", r"\mathbb{R}_{++}": "> 0", r"\mathbb{R}_{\ge0}": ">= 0"}
_REAL_SETS |= {r"\mathbb{R}_+": ">= 0", r"\mathbb{R}^+": ">= 0"}


@dataclass(frozen=True)
class Side:
    """`text` is in the claim language, unless there is a `refusal`."""

    latex: str
    text: str = ""
    quantities: tuple[Quantity, ...] = ()
    refusal: InputError | None = None

    @property
    def is_symbol(self) -> bool:
        return [quantity.name for quantity in self.quantities] == [self.text]


@dataclass(frozen=True)
class Link:
    """`at` is the relation's token. A link with a `refusal` has no `text`."""

    left: Side
    sign: str
    right: Side
    at: Token
    is_defining: bool = False
    own_refusal: InputError | None = None

    @property
    def refusal(self) -> InputError | None:
        return self.own_refusal or self.left.refusal or self.right.refusal

    @property
    def text(self) -> str:
        return f"{self.left.text} {self.sign} {self.right.text}"

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return tuple(dict.fromkeys((*self.left.quantities, *self.right.quantities)))


@dataclass(frozen=True)
class Condition:
    """What is said of some quantities: `formulas` hold, and those named in `integers` are such."""

    formulas: tuple[str, ...]
    quantities: tuple[Quantity, ...]
    integers: tuple[str, ...] = ()
    is_typed: bool = False  # Whether it names a set of numbers.


class FormulaReader:
    """Raises `Unreadable` if the formula cannot even be taken apart into chains."""

    def __init__(self, tokens: Sequence[Token], vocabulary: Vocabulary, log: str = "log") -> None:
        self.nodes = tree_of(tokens)
        self.usage, self._log = Usage(self.nodes, vocabulary), log

    def chains(self, nodes: Sequence[Node] | None = None) -> list[Chain]:
        """What stands after a comma is a claim too, unless it looks like the range of an inequality's variable."""
        chains = chains_of(self.nodes if nodes is None else nodes)
        claimed = [chain for chain in chains if chain.role == "claim"]
        is_open = any(
            not is_range(it) and any(r.kind != "=" and not is_defining(r) for r in it.relations) for it in claimed
        )
        is_open |= any(len(side) > 1 for it in claimed[:1] for side in it.sides[:1] if not is_range(it))
        for chain in (chain for chain in chains if chain.role == "aside"):
            chain.role = "aside" if is_open and is_range(chain) else "claim"
        return chains

    def side(self, nodes: Sequence[Node], at: Node) -> Side:
        is_declared = bool(self.usage.vocabulary.sorts)
        reader = (LogicReader if is_declared else TermReader)(self.usage, self._log)
        try:
            text = reader.term(nodes, at).text
            if not is_declared:
                # The language's own reader holds it to the limits, and its printer drops needless brackets.
                text = to_text(read_question(f"{text} = 0").conclusions[0].args[0])
            return Side(latex_of(nodes), text, tuple(reader.used.values()))
        except InputError as error:
            return Side(latex_of(nodes), refusal=error if isinstance(error, Unreadable) else refusal(at, error.message))
        except RecursionError:  # Signs and operators nest with no brackets to count.
            return Side(latex_of(nodes), refusal=refusal(at, "the formula is nested too deeply"))

    def links(self, chain: Chain) -> Iterator[Link]:
        relations, parts = chain.relations, chain.sides
        sides = [self.side(part, relations[max(place - 1, 0)]) for place, part in enumerate(parts) if relations]
        for place, relation in enumerate(relations):
            sign, own = "", None
            try:
                sign = sign_of(relation)
                if any(it.kind in (r"\vee", r"\wedge") for part in parts[1:-1] for it in part):
                    raise refusal(relation, "`\\vee` or `\\wedge` may join two relations here, or mean `max` or `min`")
            except Unreadable as error:
                own = error
            yield Link(sides[place], sign, sides[place + 1], relation.token, is_defining(relation), own)

    def condition(self, chain: Chain) -> Condition:
        """Of a chain that is assumed. It may list several symbols, and may say that they are in a set of numbers."""
        formulas, quantities, integers = list[str](), list[Quantity](), list[str]()

        def read(nodes: Sequence[Node], at: Node) -> str:
            if (side := self.side(nodes, at)).refusal:
                raise side.refusal
            quantities.extend(side.quantities)
            return side.text

        if not chain.relations:  # As in `\\forall x`.
            for part in split(chain.nodes, ","):
                read(part, chain.nodes[0])
        for left, relation, right in zip(chain.sides, chain.relations, chain.sides[1:], strict=False):
            for subject in (read(part, relation) for part in split(left, ",")):
                if relation.kind != r"\in":
                    formulas += [f"{subject} {sign_of(relation)} {read(it, relation)}" for it in split(right, ",")]
                    continue
                limits, is_whole = _limits(right, relation)
                formulas += [
                    f"{subject} {it if isinstance(it, str) else f'{it[0]} {read(it[1], relation)}'}" for it in limits
                ]
                integers += [subject] * is_whole
        is_typed = any(relation.kind == r"\in" for relation in chain.relations)
        return Condition(tuple(formulas), tuple(dict.fromkeys(quantities)), tuple(integers), is_typed)


def is_range(chain: Chain) -> bool:
    """As in `x > 0`, `0 < p < 1` and `n \\in \\mathbb{N}`."""
    kinds = {relation.kind for relation in chain.relations}
    has_symbol = any(
        side and all(is_symbol(it) or it.kind == "," for it in side) and len(split(side, ",")) * 2 > len(side)
        for side in chain.sides
    )
    is_short = r"\in" in kinds or all(len(side) <= 3 for side in chain.sides)
    return has_symbol and is_short and bool(kinds) and not kinds & {"=", r"\coloneqq"}


def _limits(written: Sequence[Node], at: Node) -> tuple[list[str | tuple[str, list[Node]]], bool]:
    """Of a set of numbers: each of its limits, as text or as a sign and a term, and whether it has only integers."""
    text, [group, *rest] = latex_of(written), written or [at]
    if text in _WHOLE_SETS:
        return [f">= {low}" for low in filter(None, [_WHOLE_SETS[text]])], True
    if text in _REAL_SETS:
        return [*filter(None, [_REAL_SETS[text]])], False
    parts = split(group.inside, ",") if group.kind in ("(", "[", r"\{") and group.is_bare else []
    is_whole = latex_of(rest) == r"\cap\mathbb{Z}"
    if len(parts) == 1 and group.kind == "[" and not rest:
        return [">= 1", ("<=", parts[0])], True
    if len(parts) == 2 and group.kind != r"\{" and (is_whole or not rest):
        signs = (">" if group.kind == "(" else ">=", "<" if group.text == ")" else "<=")
        return [it for it in zip(signs, parts, strict=True) if not latex_of(it[1]).endswith(r"\infty")], is_whole
    listed = [latex_of(part) for part in parts]
    if group.kind == r"\{" and not rest and listed == ["0", "1"]:
        return [">= 0", "<= 1"], True
    if (
        group.kind == r"\{"
        and not rest
        and r"\dots" in listed[1:]
        and listed[: listed.index(r"\dots")][1:] in ([], ["1"], ["2"], ["1", "2"], ["2", "3"])
    ):
        return [(">=", parts[0]), *[("<=", parts[-1])] * (listed[-1] != r"\dots")], True
    raise refusal(at, f"`{text}` is no set of numbers that is known")
