"""What the printer asks the reader, so that it writes nothing that would be doubted or taken for something else."""

from __future__ import annotations

from functools import lru_cache

from symbolic.errors import InputError
from symbolic.latex.reading.conventions import Usage, is_label
from symbolic.latex.reading.nodes import Node
from symbolic.latex.reading.trees import tree_of
from symbolic.latex.reading.vocabulary import Vocabulary, is_symbol, without_power
from symbolic.latex.source.tokens import tokens_of


@lru_cache(maxsize=4096)
def may_be_applied(factor: str, after: str) -> bool:
    """Whether the one, with only a blank before the other, may pass for a function of it."""
    nodes = [*_tree(factor)[-1:], *_tree(after)[:1]]
    if len(nodes) < 2 or not is_symbol(nodes[0]) or nodes[1].kind != "(":
        return False
    nodes[1].gap = 2 if nodes[0].kind == "word" else 1
    return Usage(nodes, Vocabulary()).is_applied(*nodes) is not False


@lru_cache(maxsize=4096)
def may_be_marked(base: str, exponent: str) -> bool:
    """Whether the power of a symbol may pass for a label or a step count, in any formula."""
    nodes = _tree(f"{base}^{{{exponent}}} {base}^{{{exponent[0] * (exponent[0] in 'tk')}+2}}")
    if len(nodes) != 2 or not is_symbol(nodes[0]) or base in ("e", r"\mathrm{e}"):
        return False
    above = without_power(nodes[0])[1]
    return is_label(above) or Usage(nodes, Vocabulary()).may_be_index(nodes[0], above)


@lru_cache(maxsize=4096)
def may_be_transposed(base: str) -> bool:
    """Whether its power `T` may pass for a transpose, before any factor."""
    nodes = _tree(f"{base}^T x")
    return len(nodes) == 2 and Usage(nodes, Vocabulary()).may_be_transpose(nodes[0], nodes[0].above or [], nodes[1])


def is_plain_symbol(latex: str) -> bool:
    """Whether it is one symbol, with room for a superscript."""
    nodes = _tree(latex)
    return len(nodes) == 1 and is_symbol(nodes[0]) and not any(mark in latex for mark in "^'")


def _tree(latex: str) -> list[Node]:
    try:
        return tree_of(list(tokens_of(latex, "")))
    except InputError:
        return []
