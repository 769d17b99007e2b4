"""Names in the claim language for a paper's symbols, and for the quantities that the language cannot say."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import NamedTuple

from symbolic.errors import InputError
from symbolic.latex.reading import commands as known
from symbolic.latex.reading.nodes import Node, latex_of
from symbolic.latex.reading.trees import tree_of
from symbolic.latex.source.tokens import tokens_of
from symbolic.latex.words import symbol, symbols_for
from symbolic.terms import Term, subterms
from symbolic.text.forms import is_formula
from symbolic.text.names import written_name
from symbolic.text.scope import BUILT_IN, CONSTANTS, INFINITIES
from symbolic.text.sorts import SIZE_COUNTS, declared_sort

MARKS = {r"\prime": "prime", "*": "star", r"\star": "star", r"\dagger": "dagger"}
_WORDS = {"+": "plus", "-": "minus", "/": "over", "<": "lt", ">": "gt", "=": "eq", r"\lVert": "norm", "|": "given"}
_WORDS |= {r"\lvert": "abs", r"\langle": "inner", r"\mid": "given", r"\frac": "", r"\cdot": "", r"\quad": "", **MARKS}
_LONGEST_NAME = 40
_RESERVED = frozenset((*BUILT_IN, *CONSTANTS, *INFINITIES, "for", "not", "with", "in", "and", "or"))


@dataclass(frozen=True)
class Quantity:
    """A real variable of a reading. One that is opaque has a `kind`."""

    name: str
    latex: str
    kind: str = ""
    low: int | None = None
    high: int | None = None


class Sort(NamedTuple):
    """Of a declared name. For a function, the others speak of its values."""

    is_array: bool = False
    is_formula: bool = False
    is_function: bool = False


@dataclass
class Vocabulary:
    """The same LaTeX always gets the same name, and other LaTeX another.

    `numbers` and `functions` have the symbols, as LaTeX, that are known to be such, and `sorts` those of a claim.
    """

    quantities: dict[str, Quantity] = field(default_factory=dict)
    numbers: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    sorts: dict[str, Sort] = field(default_factory=dict)
    _names: set[str] = field(default_factory=lambda: set(_RESERVED))

    def declare_numbers(self, names: Iterable[str]) -> None:
        """The symbols that these names of the claim language are typed as."""
        for name in names:
            for latex in {text := symbol(name), re.sub(r"\\(epsilon|phi|theta|rho)", r"\\var\1", text)}:
                with suppress(InputError):
                    self.numbers.add(latex_of(tree_of(list(tokens_of(latex, "")))))

    def declare_terms(self, *roots: Term) -> None:
        """The variables and `let`s in these, under the symbols that the printer gives them where none has a label."""
        parts = list(subterms(*roots))
        named = {written_name(part): part for part in parts if part.op in ("var", "let")}
        for name, printed in symbols_for(named, [r"\pi"] * any(part.op == "pi" for part in parts)).items():
            latex, value = latex_of(tree_of(list(tokens_of(printed, "")))), named[name]
            while declared_sort(value) == "function":
                value = Term("call", (value, value))
            self.declare(Quantity(name, latex))
            self.sorts[latex] = Sort(_is_array(value), is_formula(value), value is not named[name])

    def rename(self, quantity: Quantity, name: str) -> None:
        self._names.discard(quantity.name)
        if name in self._names:
            raise InputError(f"expected a new name, but `{name}` is taken")
        self.declare(replace(quantity, name=name))

    def declare(self, quantity: Quantity) -> None:
        self.quantities[quantity.latex] = quantity
        self._names.add(quantity.name)

    def named(self, nodes: Sequence[Node], kind: str = "", low: int | None = None, high: int | None = None) -> Quantity:
        if (latex := latex_of(nodes)) not in self.quantities:
            words = "_".join(filter(None, _words(nodes, is_outermost=True)))[:_LONGEST_NAME].strip("_")
            words = words if words[:1].isalpha() else f"one_{words}".strip("_")
            # A number after the name would look like a subscript.
            others = (f"{words}_other{copy if copy > 1 else ''}" for copy in count(1))
            name = next(it for it in chain([words], others) if it not in self._names)
            self.declare(Quantity(name, latex, kind, low, high))
        return self.quantities[latex]


def _is_array(term: Term) -> bool:
    if term.op in ("let", "provided", "add", "neg", "div", "pow", "sum", "E", "mul"):
        return any(map(_is_array, term.args if term.op == "mul" else term.args[:1]))
    is_built = term.op in ("transpose", "inverse", "sqrtm", "identity", "outer", "matrix", "vector")
    return is_built or bool(SIZE_COUNTS.get(declared_sort(term) or ""))


def is_letter(node: Node) -> bool:
    return node.kind in known.LETTERS or (len(node.kind) == 1 and node.kind.isascii() and node.kind.isalpha())


def is_symbol(node: Node) -> bool:
    """A letter or a word, with any accents."""
    if node.kind in known.ACCENTS:
        return len(node.inside) == 1 and is_symbol(node.inside[0])
    return is_letter(node) or (node.kind == "word" and bool(re.fullmatch(r"[A-Za-z0-9][\w-]*", node.text, re.ASCII)))


def stem(node: Node) -> Node:
    return stem(node.inside[0]) if node.kind in known.ACCENTS and node.inside else node


def without_power(node: Node) -> tuple[Node, list[Node]]:
    """The symbol with its primes and stars, and the rest of its superscript."""
    above, marks = node.above or [], 0
    while marks < len(above) and above[marks].kind in MARKS and above[marks].is_bare:
        marks += 1
    return replace(node, above=above[:marks] or None), above[marks:]


def _words(nodes: Sequence[Node], *, is_outermost: bool = False) -> Iterator[str]:
    run = ""  # As in `x_{ij}` and `x_{max}`.
    for place, node in enumerate(nodes):
        if len(node.kind) == 1 and is_letter(node) and node.is_bare and not is_outermost:
            run += node.kind
            continue
        yield run
        run = ""
        if place == 1 and is_outermost and node.kind in known.BRACKETS:
            yield "of"
        yield from _own_words(node)
        yield from _words(node.below or [])
        yield from _words(node.above or [])
    yield run


def _own_words(node: Node) -> Iterator[str]:
    if node.kind in known.ACCENTS and is_symbol(node):
        [inner] = node.inside
        yield from (
            *_own_words(inner),
            known.ACCENTS[node.kind],
            *_words(inner.below or []),
            *_words(inner.above or []),
        )
        return
    plain = known.LETTERS.get(node.kind) or _WORDS.get(
        node.kind, node.text if node.kind in ("word", "number") else node.kind
    )
    yield re.sub(r"[^A-Za-z0-9]+", "_", plain).strip("_")
    yield node.font if node.font in ("cal", "frak", "bold") else ""
    for part in node.parts:
        yield from _words(part)
