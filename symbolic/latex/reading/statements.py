"""A formula as its statements: chains of relations, and the conditions that are written beside them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symbolic.latex.reading import commands as known
from symbolic.latex.reading.trees import Node, latex_of, refusal
from symbolic.latex.reading.vocabulary import is_symbol

_OPERATIONS = ("+", "-", r"\cdot", r"\times", "/")
_PUNCTUATION = (",", ".", ";", "?", r"\quad", "&")
_CONDITION = re.compile(
    r"(for|for (all|any|every|each)|if|when|whenever|where|with|provided( that)?|as long as|s\.t\.|such that)", re.I
)
_REMARK = re.compile(r"[(\[]|(by|since|because|using|as|from|due to|see|via|cf)\b", re.I)
_CONCLUSION = re.compile(r"(so|hence|thus|therefore|then|i\.e\.,?|and so|and hence)", re.I)
_DEFINING = re.compile(r"def|\\Delta|\\triangle|\\cdot|^\.$")
_LOOSENING = re.compile(r"\\?[a-z]*\{?(d|D|L|p|P|law|dist|iid|\?|!)\}?")


def is_relation(node: Node) -> bool:
    return node.kind in known.RELATIONS or node.kind in known.LOOSE_RELATIONS


@dataclass
class Chain:
    """`role` is `claim`, `condition`, or `aside` for what may be either. `joint` is the word in front of it."""

    nodes: list[Node] = field(default_factory=list)
    role: str = "claim"
    joint: str = "and"

    @property
    def relations(self) -> list[Node]:
        return [node for node in self.nodes if is_relation(node)]

    @property
    def sides(self) -> list[list[Node]]:
        sides = [list[Node]()]
        for node in self.nodes:
            sides += [[]] if is_relation(node) else []
            sides[-1] += [] if is_relation(node) else [node]
        return sides


def sign_of(relation: Node) -> str:
    tag = latex_of(relation.tag).replace(" ", "")
    if relation.kind not in known.RELATIONS:
        is_vague = relation.kind in known.commands("lesssim gtrsim approx simeq sim asymp ll gg propto")
        why = "hides a constant or an error" if is_vague else "is no relation between numbers"
        raise refusal(relation, f"`{relation.kind}` {why}")
    if _LOOSENING.fullmatch(tag) or not relation.is_bare:
        raise refusal(relation, f"the mark on `{relation.kind}` may make it another relation")
    return known.RELATIONS[relation.kind]


def is_defining(relation: Node) -> bool:
    return relation.kind == r"\coloneqq" or (relation.kind == "=" and bool(_DEFINING.search(latex_of(relation.tag))))


def chains_of(nodes: Sequence[Node]) -> list[Chain]:
    chains: list[Chain] = []
    for row in _rows(nodes):
        first, *others = _in_row(row)
        open_ones = [chain for chain in chains if chain.role == "claim"]
        if first.nodes and open_ones and _continues(open_ones[-1], first.nodes, row):
            open_ones[-1].nodes += first.nodes
        else:
            chains.append(first)
        chains += others
    return [chain for chain in chains if chain.nodes]


def _rows(nodes: Sequence[Node]) -> Iterator[list[Node]]:
    """Rows of the formula itself, and not of a matrix or of cases in it."""
    row, depth = list[Node](), 0
    for node in nodes:
        depth += node.kind.startswith(r"\begin{") - node.kind.startswith(r"\end{")
        if node.kind.startswith((r"\begin{", r"\end{")):
            raise refusal(node, f"`{node.kind}` is not read")
        if node.kind in ("\\\\", r"\intertext", r"\shortintertext"):
            yield row
            row = []
        else:
            row.append(node)
    yield row


def _continues(chain: Chain, nodes: list[Node], row: list[Node]) -> bool:
    """Whether a row goes on with the chain above it."""
    first, last = nodes[0], chain.nodes[-1] if chain.nodes else None
    if last is None or is_relation(first) or is_relation(last) or last.kind in _OPERATIONS:
        if last and last.kind == first.kind and (is_relation(last) or last.kind in ("+", r"\cdot", r"\times")):
            del nodes[0]  # Some repeat the sign on both rows.
        return True
    is_whole = any(map(is_relation, nodes))
    starts_at_tab = next(node for node in row if node.kind != r"\quad").kind == "&"
    if first.kind in _OPERATIONS and (first.kind != "-" or not is_whole or not chain.relations):
        return True
    if not is_whole or not chain.relations or (first.kind == "-" and (starts_at_tab or "&" not in latex_of(row))):
        raise refusal(first, "this row may go on with the one above it, or start anew")
    return False


def _in_row(row: list[Node]) -> list[Chain]:
    chains, tabs, is_set_off = [Chain()], 0, False
    for place, node in enumerate(row):
        chain, rest = chains[-1], [it for it in row[place + 1 :] if it.kind not in _PUNCTUATION]
        is_whole = (
            bool(chain.relations) and not is_relation(chain.nodes[-1]) and chain.nodes[-1].kind not in _OPERATIONS
        )
        words = (
            node.text.strip(" ,.;:") if node.kind == "word" and node.font in ("text", "word") and node.is_bare else None
        )
        if _is_remark(node, words, is_set_off) and chain.nodes:
            break
        if node.kind in _PUNCTUATION or words == "":
            tabs += node.kind == "&"
            is_set_off = is_set_off or node.kind != "&" or (tabs % 2 == 0 and is_whole)
            goes_on = bool(rest) and (is_relation(rest[0]) or rest[0].kind in _OPERATIONS)
            goes_on &= node.kind != "," or rest[0].kind != "-" if rest else False
            if node.kind == "," and rest and not goes_on:
                _require_not_a_number(row, place)
                if is_whole:
                    chains.append(Chain(role=_after(chain)))
                elif chain.nodes:
                    chain.nodes.append(node)
            elif node.kind == "." and rest and not is_whole:
                chain.nodes.append(node)
            elif is_set_off and is_whole and any(map(is_relation, rest)) and not goes_on:
                chains.append(Chain(role=_after(chain)))
            continue
        if node.kind == r"\forall" or (words and _CONDITION.fullmatch(words)):
            chains.append(Chain(role="condition"))
        elif words in ("and", "or"):
            chains.append(
                Chain(
                    role=next(it.role for it in reversed(chains) if it.nodes or it is chains[0]).replace(
                        "aside", "claim"
                    ),
                    joint=words,
                )
            )
        elif node.kind == ":" and chain.role == "condition":
            chains.append(Chain())
        elif node.kind == r"\implies" or (words and _CONCLUSION.fullmatch(words)):
            for earlier in chains if node.kind == r"\implies" else ():
                earlier.role = "condition"
            chains.append(Chain())
        else:
            chain.nodes.append(node)
        is_set_off = False
    if chains[0].role == "condition" and chains[0].nodes and is_relation(chains[0].nodes[0]):
        chains[0].role = "claim"  # It ends a chain from the rows above, which is no hypothesis.
    return chains


def _after(chain: Chain) -> str:
    return "condition" if chain.role == "condition" else "aside"


def _is_remark(node: Node, words: str | None, is_set_off: bool) -> bool:
    """Such as `\\quad \\text{(by Jensen)}`. It runs to the end of the row."""
    if node.kind == "(" and is_set_off and node.inside:
        return node.inside[0].kind in ("word", r"\because", r"\ref", r"\eqref") and node.inside[0].font in ("text", "")
    is_comment = bool(words and _REMARK.match(words) and not _CONDITION.fullmatch(words))
    return (is_comment and (is_set_off or " " in node.text or not node.text[0].isalpha())) or node.kind == r"\because"


def _require_not_a_number(row: list[Node], place: int) -> None:
    """At a comma."""
    before, after = row[place - 1], row[place + 1]
    if place and before.kind == after.kind == "number" and not after.gap and before.is_bare:
        raise refusal(before, f"`{before.text},{after.text}` may be one number or two")
    signs = {row[at].kind if 0 <= at < len(row) else "" for at in (place - 2, place + 2)}
    if is_symbol(before) and is_symbol(after) and (signs <= {"<", r"\le"} or signs <= {">", r"\ge"}):
        pair = f"{latex_of([before])}, {latex_of([after])}"
        raise refusal(before, f"`{pair}` may be two numbers in one range, or the comma may end a statement")
