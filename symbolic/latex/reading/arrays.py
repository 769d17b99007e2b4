"""Terms in variables that a claim declares, which may then be vectors, matrices, functions and laws."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from symbolic.latex.reading import commands as known
from symbolic.latex.reading.conventions import Usage, key_of
from symbolic.latex.reading.cursor import ATOM, Cursor, Piece, split
from symbolic.latex.reading.nodes import Node, latex_of, refusal
from symbolic.latex.reading.terms import TermReader
from symbolic.latex.reading.vocabulary import Sort, is_symbol, without_power

_NORMS = {"": "norm", "2": "norm", "1": "l1", r"\infty": "linf", "F": "fro", r"\mathrm{op}": "op"}
_OF_MATRICES = {r"\top": "transpose", "-1": "inverse", "1/2": "sqrtm"}
_NAMED = {r"\mathrm{tr}": "trace", r"\det": "det", r"\mathrm{KL}": "kl", r"\mathrm{Unif}": "uniform"}
_SPECTRA = {r"\lambda": "eig", r"\sigma": "sv"}


class ArrayReader(TermReader):
    """Sizes are not checked here, but where the text is read together with the declarations."""

    def __init__(self, usage: Usage, log: str = "log") -> None:
        super().__init__(usage, log)
        self._sorts = dict(self.vocabulary.sorts)
        self._arrays = 0  # How many have been read outside what makes a number of them, such as a norm.

    @contextmanager
    def bound(self, index: Sequence[Node], at: Node, sort: Sort) -> Iterator[str]:
        """Within it, the symbol is a binder's variable."""
        if len(index) != 1 or not is_symbol(index[0]):
            raise refusal(at, f"expected one symbol to bind, but found `{latex_of(index)}`")
        key, indices, sorts = latex_of(index), self.indices, self._sorts
        name = self.vocabulary.named(index).name
        self.indices, self._sorts = {**indices, key: name}, {**sorts, key: sort}
        try:
            yield name
        finally:
            self.indices, self._sorts = indices, sorts

    def _listed(self, nodes: Sequence[Node], at: Node) -> str:
        """Arguments, which leave no array behind."""
        count = self._arrays
        text = ", ".join(self.term(part, at).text for part in split(nodes, ",", r"\|"))
        self._arrays = count
        return text

    def factor(self, cursor: Cursor) -> Piece:
        start, count = cursor.place, self._arrays
        if (found := self._base(cursor.take(), cursor)) is None:
            cursor.place = start
            return super().factor(cursor)
        base, scripts = found
        if scripts.below:
            base, self._arrays = Piece(f"{base.at(ATOM)}[{self._listed(scripts.below, scripts)}]"), count
        above = scripts.above or []
        if (name := _OF_MATRICES.get(latex_of(above))) and (self._arrays > count or name == "transpose"):
            base = Piece(f"{name}({base.text})")
        elif above:
            base = Piece(f"{base.at(ATOM)}^{Piece(self._listed(above, scripts), 0).at(ATOM)}", ATOM - 1)
        return self._factorials(base, cursor, start)

    def _base(self, node: Node, cursor: Cursor) -> tuple[Piece, Node] | None:
        """A factor that numbers alone do not explain, and a node with the scripts that are left to apply."""
        bare, after = latex_of([node.bare]), cursor.peek()
        is_called = after is not None and after.kind == "(" and not after.gap
        sort = self._sorts.get(key_of(node)) if is_symbol(node) else None
        if is_called and node.kind in _SPECTRA and node.below and not node.above and not (sort and sort.is_function):
            group = cursor.take()
            return Piece(
                f"{_SPECTRA[node.kind]}({self._listed(group.inside, group)}, {self._listed(node.below, node)})"
            ), group
        if bare in _NAMED and node.is_bare and after and (node.font != "word" or not sort):
            if after.kind == "(":
                return Piece(f"{_NAMED[bare]}({self._listed(cursor.take().inside, node)})"), after
            return Piece(f"{_NAMED[bare]}({self._listed([cursor.take()], node)})"), node
        if (
            bare == r"\mathbb{E}"
            and after
            and after.kind == "["
            and len(parts := split(node.below or [], r"\sim")) == 2
        ):
            law = self._listed(parts[1], node)
            with self.bound(parts[0], node, Sort()) as name:
                return Piece(f"E({self.term(cursor.take().inside, node).text}, {name} ~ {law})"), after
        if bare == r"\mathrm{I}" and node.below:
            self._arrays += 1
            return Piece(f"identity({self._listed(node.below, node)})"), replace(node, below=None)
        return self._declared(node, cursor) if is_symbol(node) else self._fenced(node)

    def _declared(self, node: Node, cursor: Cursor) -> tuple[Piece, Node] | None:
        whole, exponent = without_power(node)
        is_entry = latex_of([whole]) not in self._sorts and latex_of([whole]) not in self.indices
        symbol = replace(whole, below=None) if is_entry else whole
        if (sort := self._sorts.get(latex_of([symbol]))) is None:
            return None
        name = self.vocabulary.named([symbol]).name
        self._arrays += sort.is_array
        if sort.is_function and cursor.sees("(") and not is_entry and not exponent:
            return Piece(f"{name}({self._listed((group := cursor.take()).inside, group)})"), group
        return Piece(name), replace(node, below=node.below if is_entry else None, above=exponent)

    def _fenced(self, node: Node) -> tuple[Piece, Node] | None:
        if node.kind == r"\lVert" and (norm := _NORMS.get(latex_of(node.below or []))):
            return Piece(f"{norm}({self._listed(node.inside, node)})"), replace(node, below=None)
        if node.kind == r"\langle":
            return Piece(f"inner({self._listed(node.inside, node)})"), node
        if node.kind == known.MATRIX:
            rows = [[self._listed(cell, node) for cell in split(row, "&")] for row in split(node.inside, "\\\\")]
            texts = [f"[{', '.join(row)}]" if rows[0][1:] else row[0] for row in rows]
            self._arrays += 1
            return Piece(f"[{', '.join(texts)}]"), node
        if node.kind != "(":
            return None
        index, *low = split(node.below or [], "=")
        if [latex_of(it) for it in low] == ["1"] and node.above:
            size = self._listed(node.above, node)
            with self.bound(index, node, Sort()) as name:
                self._arrays += 1
                return Piece(f"vector({self._listed(node.inside, node)}, {name}, {size})"), node.bare
        return Piece(self.term(node.inside, node).at(ATOM)), node
