"""Quantities that the language cannot say, with the range that their notation makes evident."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symbolic.latex.reading import commands as known
from symbolic.latex.reading.nodes import Node, latex_of, walk
from symbolic.latex.reading.vocabulary import is_symbol, stem


class Kind(NamedTuple):
    name: str
    low: int | None = None
    high: int | None = None


NORM, SIZE, INNER = Kind("norm", 0), Kind("size", 0), Kind("inner product")
SEQUENCE, LABELLED = Kind("term of a sequence"), Kind("labelled quantity")
_PROBABILITY, _EXPECTATION = Kind("probability", 0, 1), Kind("expectation")
_DIVERGENCE, _INDICATOR = Kind("divergence", 0), Kind("indicator", 0, 1)
_BY_WORD = {
    **dict.fromkeys(("Pr", "Prob", "prob"), _PROBABILITY),
    **dict.fromkeys(("Var", "var"), Kind("variance", 0)),
    **dict.fromkeys(("KL", "kl"), _DIVERGENCE),
    "TV": Kind("distance", 0),  # Authors differ on the factor 2.
}
_BY_BOARD_LETTER = {"P": _PROBABILITY, "E": _EXPECTATION, "V": Kind("variance", 0), "1": _INDICATOR, "I": _INDICATOR}


def operator_kind(head: Node) -> Kind | None:
    """Of a symbol that is never a number: `\\Pr`, `\\mathbb{E}`, `\\operatorname{Var}`."""
    if head.kind == r"\Pr":
        return _PROBABILITY
    if head.kind in known.OTHER_OPERATORS:
        return Kind("function")
    if head.kind != "word":
        return None
    is_operator = head.font in ("bb", "bold") or (head.font in ("operator", "word") and head.text == "E")
    return _BY_BOARD_LETTER.get(head.text) if is_operator else None


def application_kind(head: Node, arguments: Sequence[Node]) -> Kind:
    core = stem(head) if is_symbol(head) else head
    has_event = any(node.kind in known.RELATIONS or node.kind == r"\in" for node in arguments)
    words = [core.text, latex_of(head.below or []).removeprefix(r"\mathrm{").rstrip("}")]
    kind = operator_kind(head) or next(filter(None, map(_BY_WORD.get, words)), None)
    if kind is None and (core.text or core.kind) == "P" and has_event:
        kind = _PROBABILITY
    if kind is None and (core.kind == r"\chi" and latex_of(head.above or []) == "2"):
        kind = _DIVERGENCE
    if kind is _EXPECTATION and len(arguments) == 1 and _is_never_negative(arguments[0]):
        return kind._replace(low=0)
    return kind or Kind("function")


def _is_never_negative(node: Node) -> bool:
    is_exponential = node.kind == "e" and node.below is None
    return node.kind in (r"\lvert", r"\lVert") or latex_of(node.above or []) == "2" or is_exponential


def bound_symbols(operator: Node) -> set[str]:
    """Those in front of the first relation under a `\\sum` or a `\\max`."""
    found = set()
    for node in operator.below or ():
        if node.kind in ("=", r"\in", ":", r"\to", r"\sim", r"\subseteq"):
            break
        found |= {latex_of([node.bare])} if is_symbol(node) else set()
    return found


def mentions(nodes: Sequence[Node], symbols: set[str]) -> bool:
    return any(is_symbol(node) and latex_of([node.bare]) in symbols for node in walk(nodes))
