"""Pieces of typeset mathematics: where one stands, how tightly it holds together, and what keeps two apart."""

from __future__ import annotations

import re
from typing import NamedTuple

from symbolic.latex.reading.clarity import is_plain_symbol, may_be_applied
from symbolic.terms import Term

# How tightly a piece holds together. A RAISED one ends in a superscript, or would be misread under one.
FOR, OR, AND, CHAIN, SUM, SIGNED, SLASH, PRODUCT, RAISED, ATOM = range(10)

# Outside brackets, these make a name's own LaTeX more than one factor.
_LOOSE = re.compile(
    r"[-+/=<>,;:]|\\(log|ln|exp|sin|cos|tan|det|min|max|inf|sup|lim|sum|prod|int|pm|mp|cup|cap|oplus)\b"
)

_BRACKETED = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]|[_^].")


class Piece(NamedTuple):
    text: str
    binding: int


class Place(NamedTuple):
    """Where a term stands. `followed` means by another factor, which a sum or a bare `log x` would swallow.

    `later` has the summands after it, whose symbols would seem to be under a sum with such an index.
    """

    indices: tuple[str, ...] = ()
    in_script: bool = False
    followed: bool = False
    later: tuple[Term, ...] = ()

    @property
    def enclosed(self) -> Place:
        return self._replace(followed=False)

    @property
    def scripted(self) -> Place:
        return Place(self.indices, in_script=True)

    def under(self, index: str) -> Place:
        return Place((index, *self.indices), self.in_script, later=self.later)


def label_binding(label: str) -> int:
    if is_plain_symbol(label):
        return ATOM
    while (shorter := _BRACKETED.sub("", label)) != label:
        label = shorter
    return SUM if _LOOSE.search(label) else RAISED


def separator(before: str, after: str) -> str:
    """What keeps two factors apart: `2 \\cdot 3` is not 23, and `2 \\frac12` would be two and a half."""
    if after[0].isdigit() or (after.startswith(r"\frac") and re.fullmatch(r"(.*[ -])?[\d.]+", before)):
        return r" \cdot "
    if after.startswith(("(", r"\left(")) and may_be_applied(before, after):
        return r" \cdot "
    is_word = re.compile(r"\\(mathrm|texttt)\{").match
    if is_word(after) or is_word(before.rpartition(" ")[2]) or before.endswith("!") or before == r"\Delta":
        return r" \, "
    return " "
