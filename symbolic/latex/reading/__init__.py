"""Formulas as authors type them, read into the claim language. A formula is read whole, or refused."""

from __future__ import annotations

from dataclasses import dataclass

from symbolic.claims import Position
from symbolic.errors import InputError
from symbolic.latex.reading.formulas import Condition, FormulaReader
from symbolic.latex.reading.statements import Chain
from symbolic.latex.reading.trees import latex_of, refusal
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
    chains = reader.chains()
    claimed = [chain for chain in chains if chain.role != "condition"]
    if not claimed:
        raise InputError("expected a formula, but found none", Position(file, 1))
    if len({chain.joint for chain in claimed[1:]}) > 1:
        raise refusal(claimed[-1].nodes[0], "expected brackets to show whether `and` or `or` binds tighter")
    if any(chain.joint == "or" for chain in chains if chain.role == "condition"):
        raise refusal(chains[-1].nodes[0], "expected no `or` among the conditions")
    texts, quantities = [], list[Quantity]()
    for chain in claimed:
        if chain.role == "aside":
            message = f"`{latex_of(chain.nodes)}` is ambiguous: it may be claimed too, or be assumed"
            raise refusal(chain.nodes[0], message + r"; write `\text{and}` or `\text{for}`")
        if len(chains) > 1 and not chain.relations:
            raise refusal(chain.nodes[0], f"expected a relation in `{latex_of(chain.nodes)}`")
        texts.append(_text(reader, chain, quantities))
    conditions = tuple(reader.condition(chain) for chain in chains if chain.role == "condition")
    quantities += [quantity for condition in conditions for quantity in condition.quantities]
    return Reading(f" {claimed[-1].joint} ".join(texts), tuple(dict.fromkeys(quantities)), conditions)


def read_condition(latex: str, macros: Macros, vocabulary: Vocabulary, file: str) -> list[Condition]:
    reader = FormulaReader(formula_tokens(latex, macros, file), vocabulary)
    return [reader.condition(chain) for chain in reader.chains()]


def _text(reader: FormulaReader, chain: Chain, quantities: list[Quantity]) -> str:
    links = list(reader.links(chain))
    sides = [links[0].left, *(link.right for link in links)] if links else [reader.side(chain.nodes, chain.nodes[0])]
    if error := next(filter(None, [*(link.refusal for link in links), sides[0].refusal]), None):
        raise error
    quantities += [quantity for side in sides for quantity in side.quantities]
    return sides[0].text + "".join(f" {link.sign} {link.right.text}" for link in links)
