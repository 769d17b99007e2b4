"""TeX's conditionals. Where the source alone does not settle one, both branches are read."""

from __future__ import annotations

import operator
import re

from symbolic.latex.source.macros import Macro
from symbolic.latex.source.stream import Stream
from symbolic.latex.source.tokens import Token

_PRIMITIVES = "if ifx ifnum ifdim ifodd ifcase ifcat ifdefined ifcsname ifmmode ifhmode ifvmode ifinner ifpdf ifvoid"
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


class Conditions:
    """`open` has, for each conditional that is being read, None if it is settled, or else a number of its own."""

    def __init__(self, stream: Stream, macros: dict[str, Macro]) -> None:
        self._stream, self._macros = stream, macros
        self._flags: dict[str, bool | None] = dict.fromkeys(f"\\{name}" for name in _PRIMITIVES.split())
        self._flags |= {r"\iftrue": True, r"\iffalse": False}
        self._count = 0
        self.open: list[int | None] = []

    @property
    def doubt(self) -> int | None:
        """The outermost conditional that is not settled."""
        return next(filter(None, self.open), None)

    def obey(self, token: Token) -> bool:
        """Whether the token was one of theirs. Inside a formula an unsettled one is left, for the reader to refuse."""
        name = token.text
        if name == r"\newif":
            self._flags |= {flag.text: False for flag in filter(None, [self._stream.take()])}
        elif (setting := re.fullmatch(r"\\(.+)(true|false)", name)) and rf"\if{setting[1]}" in self._flags:
            self._flags[rf"\if{setting[1]}"] = None if self.doubt else setting[2] == "true"
        elif name in self._flags:
            truth = self._truth(name)
            self._count += 1
            if truth is not False or self._skip() == r"\else":
                self.open.append(self._count if truth is None else None)
            return truth is not None or not self._stream.in_maths
        elif name in (r"\else", r"\fi") and self.open:
            if name == r"\fi" or (self.open[-1] is None and self._skip()):
                self.open.pop()
        else:
            return False
        return True

    def _truth(self, name: str) -> bool | None:
        if name == r"\ifmmode":
            return self._stream.in_maths
        if name == r"\ifdefined" and (token := self._stream.take()):
            return token.text in self._macros or None  # A package may define it.
        if name != r"\ifnum":
            return self._flags[name]
        left, order, right = self._number(), self._stream.take(), self._number()
        if left is None or right is None or order is None or order.text not in _ORDERS:
            return None
        return bool(_ORDERS[order.text](left, right))

    def _number(self) -> int | None:
        digits = ""
        while token := self._stream.take():
            if not digits and token.text in self._macros:
                digits = "".join(part.text for part in self._macros[token.text].body)
                break
            if not token.text.isdigit() or (digits and token.is_spaced):
                self._stream.put_back([token])
                break
            digits += token.text
        return int(digits) if re.fullmatch(r"-?[0-9]{1,10}", digits) else None

    def _skip(self) -> str:
        """Up to the `\\else` or `\\fi` of this conditional, which it gives."""
        depth = 0
        while token := self._stream.take():
            if not depth and token.text in (r"\else", r"\fi"):
                return token.text
            depth += (token.text in self._flags) - (token.text == r"\fi")
        return r"\fi"
