"""A place in a run of nodes, and the pieces of text that are made of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symbolic.latex.reading.nodes import Node, Unreadable, latex_of, refusal

SUM, PRODUCT, POWER, ATOM = range(4)
SIGNS, TIMES, SLASHES = ("+", "-"), (r"\cdot", r"\times", "*"), ("/", r"\div")


class Piece(NamedTuple):
    text: str
    binding: int = ATOM

    def at(self, least: int) -> str:
        return self.text if self.binding >= least else f"({self.text})"


def ambiguous(at: Node, written: Sequence[Node], one: str, other: str) -> Unreadable:
    return refusal(at, f"`{latex_of(written)}` is ambiguous: it may mean `{one}` or `{other}`")


def split(nodes: Sequence[Node], *marks: str) -> list[list[Node]]:
    parts = [list[Node]()]
    for node in nodes:
        parts += [[]] if node.kind in marks else []
        parts[-1] += [] if node.kind in marks else [node]
    return parts


class Cursor:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes, self.place = list(nodes), 0

    def peek(self, ahead: int = 0) -> Node | None:
        return self.nodes[self.place + ahead] if self.place + ahead < len(self.nodes) else None

    def sees(self, *kinds: str) -> bool:
        return (node := self.peek()) is not None and node.kind in kinds

    def take(self) -> Node:
        if (node := self.peek()) is None:
            raise refusal(self.nodes[-1], f"expected a term after `{latex_of(self.nodes[-1:])}`")
        self.place += 1
        return node

    def since(self, start: int) -> list[Node]:
        return self.nodes[start : self.place]

    @property
    def sees_factor(self) -> bool:
        return self.peek() is not None and not self.sees(*SIGNS, *TIMES, *SLASHES)

    def end_of_term(self, start: int) -> int:
        """The place of the next sign that adds, and does not negate a factor."""
        for place in range(start + 1, len(self.nodes)):
            if self.nodes[place].kind in SIGNS and self.nodes[place - 1].kind not in (*TIMES, *SLASHES, *SIGNS):
                return place
        return len(self.nodes)
