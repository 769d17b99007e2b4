"""A formula as its statements: chains of relations, and the conditions that are written beside them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from symbolic.latex.reading import commands as known
from symbolic.latex.reading.nodes import Node, latex_of, refusal
from symbolic.latex.reading.vocabulary import is_symbol

_OPERATIONS = ("+", "-", r"\cdot", r"\times", "/")
_PUNCTUATION = (",", ".", ";", "?", r"\quad", "&")
_QUALIFYING = re.compile(
    r"\b(probab\w*|a\.[se]|w\.?h\.?p|w\.p|i\.o|almost|for|if|iff|unless|when\w*|where|provided|assuming|otherwise|else"
    r"|eventually|in expectation|up to|mod|on|under|not)\b",
    re.I,
)
_REMARK = re.compile(r"(by|since|because|using|as|from|due to|see|via|cf)\b", re.I)
_CONCLUSION = re.compile(r"(so|hence|thus|therefore|then|i\.e\.,?|and so|and hence)", re.I)
_DEFINING = re.compile(r"def|\\Delta|\\triangle|\\cdot|^\.$")
_IN_SOME_SENSE = re.compile(r"w\.?h\.?p|w\.p|a\.[se]\b|i\.i\.d|\\to(?![a-z]{2})|\\rightarrow|\\infty|\\gg|\\approx")
_LOOSENING = re.compile(r"\\?[a-z]*\{?(d|D|L|p|P|law|dist|iid|\?|!)\}?")


def is_relation(node: Node) -> bool:
    return node.kind in known.RELATIONS or node.kind in known.LOOSE_RELATIONS


@dataclass
class Chain:
    """`role` is `claim`, `condition`, or `aside` for what may be either. `joint` is the word in front of it."""

    nodes: list[Node] = field(default_factory=list)
    role: str = "claim"
    joint: str = "and"
    is_implied: bool = False  # Whether an arrow leads to it.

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
    if _LOOSENING.fullmatch(tag) or _IN_SOME_SENSE.search(tag) or not relation.is_bare:
        raise refusal(relation, f"the mark on `{relation.kind}` may make it another relation")
    return known.RELATIONS[relation.kind]


def is_defining(relation: Node) -> bool:
    return relation.kind == r"\coloneqq" or (relation.kind == "=" and bool(_DEFINING.search(latex_of(relation.tag))))


def chains_of(nodes: Sequence[Node]) -> list[Chain]:
    chains: list[Chain] = []
    for row in _rows(nodes):
        first, *others = _in_row(_with_plain_conditions(row))
        open_ones = [chain for chain in chains if chain.role == "claim" and chain.nodes]
        if first.nodes and open_ones and _continues(open_ones[-1], first.nodes, row):
            open_ones[-1].nodes += first.nodes
        else:
            chains.append(first)
        chains += others
    return [chain for chain in chains if chain.nodes]


def _rows(nodes: Sequence[Node]) -> Iterator[list[Node]]:
    row = list[Node]()
    for node in nodes:
        if node.kind.startswith((r"\begin{", r"\end{")) and node.kind != known.MATRIX:
            raise refusal(node, f"`{node.kind}` is not read")
        if node.kind == "\\\\":
            yield row
            row = []
        else:
            row.append(node)
    yield row


def _continues(chain: Chain, nodes: list[Node], row: list[Node]) -> bool:
    """Whether a row goes on with the chain above it."""
    first, last = nodes[0], chain.nodes[-1] if chain.nodes else None
    if last is None or is_relation(first) or is_relation(last) or last.kind in _OPERATIONS:
        if last and last.kind == first.kind == "-":
            raise refusal(first, "the `-` that ends a row and starts the next may be one sign or two")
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


def _with_plain_conditions(row: list[Node]) -> list[Node]:
    """Without the brackets of `\\quad (x > 0)`, and with `t = 1, \\dots, T` as a set."""
    found = list[Node]()
    for node in row:
        is_apart = node.kind == "(" and node.is_bare and node.inside and found and found[-1].kind in (r"\quad", "&")
        before = [it for it in found if it.kind not in _PUNCTUATION] if is_apart else []
        is_apart = _is_whole(before) and before[-1].text.strip(" ,") not in known.PROSE
        if is_apart and (_opens_condition(node.inside[0]) or (_is_whole(node.inside) and not _words(node.inside[0]))):
            found += [Node(r"\forall", node.token), *node.inside]  # A reason is assumed, as a condition is.
        else:
            found.append(node)
    for place in (place for place, node in enumerate(found) if node.kind == "="):
        node, listed = found[place], list(takewhile(_may_be_listed, found[place + 1 :]))
        listed = listed[:-1] if listed and listed[-1].kind == "," else listed
        if r",\dots," in latex_of(listed):
            members = Node(r"\{", node.token, r"\}", (listed,))
            return [*found[:place], replace(node, kind=r"\in"), members, *found[place + 1 + len(listed) :]]
    return found


def _may_be_listed(node: Node) -> bool:
    return node.kind == "," or not (node.kind in _PUNCTUATION or _words(node) or is_relation(node))


def _words(node: Node) -> str | None:
    is_text = node.kind == "word" and node.font in ("text", "word") and node.is_bare
    return node.text.strip(" ,.;:") if is_text else None


def _opens_condition(node: Node) -> bool:
    return node.kind == r"\forall" or bool(known.CONDITION.fullmatch(_words(node) or ""))


def _is_whole(nodes: Sequence[Node]) -> bool:
    return any(map(is_relation, nodes)) and not is_relation(nodes[-1]) and nodes[-1].kind not in _OPERATIONS


def _in_row(row: list[Node]) -> list[Chain]:
    chains, tabs, is_set_off, is_listed = [Chain()], 0, False, False
    rest, related = [node for node in row if node.kind not in _PUNCTUATION], None
    for place, node in enumerate(row):
        chain, rest = chains[-1], rest[node.kind not in _PUNCTUATION :]
        is_whole, words = chain is related and _is_whole(chain.nodes), _words(node)
        has_ended = is_whole or (not chain.nodes and any(it.nodes for it in chains))
        if (has_ended or chain.nodes) and _is_remark(node, rest, is_set_off and has_ended):
            break
        if node.kind in _PUNCTUATION or words == "":
            tabs += node.kind == "&"
            is_set_off = is_set_off or node.kind != "&" or (tabs % 2 == 0 and is_whole)
            goes_on = bool(rest) and (is_relation(rest[0]) or rest[0].kind in _OPERATIONS)
            goes_on &= node.kind != "," or rest[0].kind != "-" if rest else False
            if node.kind == "," and rest and not goes_on:
                _require_not_a_number(row, place)
            if is_whole and rest and not goes_on and (node.kind == "," or (is_set_off and any(map(is_relation, rest)))):
                chains.append(Chain(role="condition" if chain.role == "condition" else "aside"))
                is_listed = True
            elif not is_whole and rest and (node.kind == "." or (node.kind == "," and chain.nodes and not goes_on)):
                chain.nodes.append(node)
            continue
        if _opens_condition(node):
            if is_listed and chain.nodes and chains[0].nodes and re.match("if|for|when|$", words or ""):
                chain.role = "claim"  # As in `A if B, C if D`.
            chains.append(Chain(role="condition"))
            is_listed = False
        elif words in ("and", "or"):
            role = next(it.role for it in reversed(chains) if it.nodes or it is chains[0])
            chains.append(Chain(role=role.replace("aside", "claim"), joint=words))
            is_listed = True
        elif node.kind == ":" and chain.role == "condition":
            chains.append(Chain())
        elif node.kind == r"\implies" or (words and _CONCLUSION.fullmatch(words)):
            for earlier in chains if node.kind == r"\implies" else ():
                earlier.role = "condition"
            chains.append(Chain(is_implied=node.kind == r"\implies"))
        else:
            is_apart = is_set_off and is_whole and not is_relation(node) and node.kind not in _OPERATIONS
            chain.nodes += [Node(r"\quad", node.token)] * is_apart + [node]
            related = chain if is_relation(node) else related
        is_set_off = False
    if chains[0].role == "condition" and chains[0].nodes and is_relation(chains[0].nodes[0]):
        chains[0].role = "claim"  # It ends a chain from the rows above, which is no hypothesis.
    _settle_roles([chain for chain in chains if chain.nodes], row, is_listed=is_listed)
    return chains


def _settle_roles(chains: list[Chain], row: list[Node], *, is_listed: bool) -> None:
    for chain in chains:
        if chain.role == "aside" and [it.kind for it in chain.relations] == [r"\in"]:
            chain.role = "condition"
    is_prefixed = bool(row) and row[0].kind == r"\forall" and all(it.role == "condition" for it in chains)
    if is_prefixed and is_listed and chains[1:] and chains[-1].relations and chains[-1].relations[0].kind != r"\in":
        chains[-1].role = "claim"  # As in `\forall x > 0, \log x < x`.


def _is_remark(node: Node, rest: list[Node], is_set_off: bool) -> bool:
    """Such as `\\quad \\text{(by Jensen)}`. It runs to the end of the row. What may limit the claim is none."""
    if node.kind == "(" and is_set_off and node.inside and node.is_bare:
        first = node.inside[0]
        is_tag = not rest and not node.inside[1:] and first.kind in ("number", "*", r"\star", r"\dagger")
        if is_tag or first.kind in (r"\because", r"\ref", r"\eqref"):
            return True
        return first.font == "text" and (bool(_REMARK.match(first.text)) or not _QUALIFYING.search(first.text))
    words = _words(node) or ""
    if not words or _opens_condition(node) or any(it.kind in (r"\to", r"\rightarrow") for it in rest):
        return node.kind == r"\because"
    if _REMARK.match(words.lstrip("([")):
        return is_set_off or " " in node.text or not words[0].isalpha()
    is_title = is_set_off and node.font == "text" and words[0].isupper() and not rest
    return (is_title or words[0] in "([") and not _QUALIFYING.search(words)


def _require_not_a_number(row: list[Node], place: int) -> None:
    """At a comma."""
    before, after = row[place - 1], row[place + 1]
    if place and before.kind == after.kind == "number" and not after.gap and before.is_bare:
        raise refusal(before, f"`{before.text},{after.text}` may be one number or two")
    signs = {row[at].kind if 0 <= at < len(row) else "" for at in (place - 2, place + 2)}
    if is_symbol(before) and is_symbol(after) and (signs <= {"<", r"\le"} or signs <= {">", r"\ge"}):
        pair = f"{latex_of([before])}, {latex_of([after])}"
        raise refusal(before, f"`{pair}` may be two numbers in one range, or the comma may end a statement")
