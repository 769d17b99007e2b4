"""Formulas as authors type them, read into the claim language. A formula is read whole, or refused."""

from __future__ import annotations

from dataclasses import dataclass

from symbolic.claims import Position
from symbolic.errors import InputError
from symbolic.latex.reading.formulas import Condition, FormulaReader
from symbolic.latex.reading.nodes import Node, latex_of, refusal
from symbolic.latex.reading.quantifiers import LogicReader, formula, has_logic
from symbolic.latex.reading.statements import Chain, is_relation
from symbolic.latex.reading.vocabulary import Quantity, Vocabulary
from symbolic.latex.source.documents import Macros, formula_tokens


@dataclass(frozen=True)
class Reading:
    """`text` is a formula or a term, which is claimed where the `conditions` hold."""

    text: str
    quantities: tuple[Quantity, ...]
    conditions: tuple[Condition, ...] = ()


def read_formula(
    latex: str, macros: Macros = "", vocabulary: Vocabulary | None = None, file: str = "<latex>"
) -> Reading:
    reader = FormulaReader(formula_tokens(latex, macros, file), vocabulary or Vocabulary())
    if vocabulary and vocabulary.sorts and has_logic(reader.nodes, vocabulary):
        terms, nodes = LogicReader(reader.usage), reader.nodes
        text = formula(terms, nodes[:-1] if nodes[-1].kind in (",", ".") else nodes, nodes[0])
        return Reading(text, tuple(terms.used.values()))
    chains, quantities = reader.chains(), list[Quantity]()
    if arrows := [place for place, chain in enumerate(chains) if chain.is_implied]:
        if arrows[1:] or not arrows[0]:
            raise refusal(chains[arrows[-1]].nodes[0], r"expected one `\implies`, with a formula on each side")
        for chain in chains[: arrows[0]]:
            chain.role = "condition"
    places = [place for place, chain in enumerate(chains) if chain.role != "condition"]
    if not places:
        raise InputError("expected a formula, but found none", Position(file, 1))
    for chain in (chain for chain in chains[places[0] : places[-1]] if chain.role == "condition"):
        raise refusal(chain.nodes[0], f"`{latex_of(chain.nodes)}` may be a condition of one relation, or of all")
    if any(chain.joint == "or" for chain in chains if chain.role == "condition"):
        raise refusal(chains[-1].nodes[0], "expected no `or` among the conditions")
    text = _joined(reader, [chains[place] for place in places], quantities, may_be_term=len(chains) == 1)
    conditions = tuple(reader.condition(chain) for chain in chains if chain.role == "condition")
    quantities += [quantity for condition in conditions for quantity in condition.quantities]
    return Reading(text, tuple(dict.fromkeys(quantities)), conditions)


def read_condition(latex: str, macros: Macros, vocabulary: Vocabulary, file: str) -> list[Condition]:
    reader = FormulaReader(formula_tokens(latex, macros, file), vocabulary)
    return [reader.condition(chain) for chain in reader.chains()]


def _joined(reader: FormulaReader, chains: list[Chain], quantities: list[Quantity], *, may_be_term: bool) -> str:
    if len({chain.joint for chain in chains[1:]}) > 1:
        raise refusal(chains[-1].nodes[0], "expected brackets to show whether `and` or `or` binds tighter")
    texts = []
    for chain in chains:
        *signs, group = chain.nodes
        if chain.role != "claim":
            message = f"`{latex_of(chain.nodes)}` is ambiguous: it may be claimed too, or be assumed"
            raise refusal(chain.nodes[0], message + r"; write `\text{and}` or `\text{for}`")
        if _is_bracketed_formula(group) and all(sign.kind in (r"\neg", r"\lnot") for sign in signs):
            inner = _joined(reader, reader.chains(group.inside), quantities, may_be_term=False)
            texts.append(f"{'not ' * len(signs)}({inner})")
        elif chain.relations or may_be_term:
            texts.append(_text(reader, chain, quantities))
        else:
            raise refusal(chain.nodes[0], f"expected a relation in `{latex_of(chain.nodes)}`")
    return f" {chains[-1].joint} ".join(texts)


def _is_bracketed_formula(node: Node) -> bool:
    if node.kind != "(" or not node.is_bare:
        return False
    return any(is_relation(it) or _is_bracketed_formula(it) for it in node.inside)


def _text(reader: FormulaReader, chain: Chain, quantities: list[Quantity]) -> str:
    links = list(reader.links(chain))
    sides = [links[0].left, *(link.right for link in links)] if links else [reader.side(chain.nodes, chain.nodes[0])]
    if error := next(filter(None, [*(link.refusal for link in links), sides[0].refusal]), None):
        raise error
    quantities += [quantity for side in sides for quantity in side.quantities]
    return sides[0].text + "".join(f" {link.sign} {link.right.text}" for link in links)
