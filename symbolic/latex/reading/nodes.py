"""The nodes of a formula's tree, their one spelling in LaTeX, and the error that points at one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from symbolic.claims import Position
from symbolic.errors import InputError
from symbolic.latex.reading import commands as known
from symbolic.latex.source.tokens import Token

MOST_NESTING = 60
BREAKS = ("&", "\\\\", r"\quad")


class Unreadable(InputError):
    """A formula, or a part of one, that has no reading or more than one."""


def refusal(at: Node | Token, message: str) -> Unreadable:
    token = at.token if isinstance(at, Node) else at
    return Unreadable(message, Position(token.file, token.line))


@dataclass
class Node:
    """`kind` is a token's text, `number`, `word`, an opening bracket, or a command with its arguments as `parts`.

    `text` has a number's digits, a word's letters, or the closing bracket. `gap` is the blank typed before it: 1 for
    one in the source alone, and 2 for one that is printed.
    """

    kind: str
    token: Token
    text: str = ""
    parts: tuple[list[Node], ...] = ()
    font: str = ""
    below: list[Node] | None = None
    above: list[Node] | None = None
    gap: int = 0
    tag: list[Node] = field(default_factory=list)  # What stands over a relation.
    is_variable: bool = False  # A letter in `\mathit`, which is never a mark such as a transpose.

    @property
    def inside(self) -> list[Node]:
        return self.parts[0]

    @property
    def is_bare(self) -> bool:
        return self.below is None and self.above is None

    @property
    def bare(self) -> Node:
        return replace(self, below=None, above=None)


def walk(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        for part in (*node.parts, node.below or [], node.above or []):
            yield from walk(part)


def latex_of(nodes: Sequence[Node]) -> str:
    """In one spelling, however it was typed."""
    return re.sub(r"(\\[A-Za-z]+)\0(?=[A-Za-z])", r"\1 ", "".join(map(_latex, nodes))).replace("\0", "")


_FONT_COMMANDS = {"bold": r"\mathbf", "cal": r"\mathcal", "bb": r"\mathbb", "frak": r"\mathfrak"}


def _latex(node: Node) -> str:
    inner = ["".join(map(_latex, part)) for part in node.parts]
    if node.kind in known.BRACKETS or node.kind == "{":
        text = f"{node.kind}\0{inner[0]}{node.text}\0"
    elif node.kind == r"\sqrt" and node.parts[1:]:
        text = f"\\sqrt[{inner[1]}]{{{inner[0]}}}"
    else:
        text = (node.text or node.kind) + "\0" + "".join(f"{{{part}}}" for part in inner)
    if node.font:
        text = f"{_FONT_COMMANDS.get(node.font, chr(92) + 'mathrm')}{{{text}}}"
    for mark, script in (("_", node.below), ("^", node.above)):
        if script is not None:
            text += mark + (one if len(one := latex_of(script)) == 1 else f"{{{one}}}")
    return text
