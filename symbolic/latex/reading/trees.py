"""A formula's tokens as a tree: braces and commands followed, and what only changes the look taken out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from symbolic.latex.reading import commands as known
from symbolic.latex.reading.brackets import EDGE, FENCES, nested
from symbolic.latex.reading.nodes import BREAKS, MOST_NESTING, Node, refusal
from symbolic.latex.source.tokens import FAULT, Token, joined

MOST_TOKENS = 5000
_DIGITS, _RAISED_DIGITS = frozenset("0123456789"), {"²": "2", "³": "3"}
_WORD_SPACES = ("~", r"\ ", r"\;")
_SUBSCRIPT = re.compile(r"(max|min|opt|avg|tot|total|eff|init|true|old|new|ij|jk)(?![A-Za-z_])")
_WIDE = re.compile(r"\\.*|[\d.]+ ?(cm|in)|[1-9][\d.]* ?em|[3-9][\d.]* ?(mm|ex)|\d\d[\d.]* ?[a-z]+")


def tree_of(tokens: Sequence[Token]) -> list[Node]:
    if fault := next((token for token in tokens if token.text.startswith(FAULT)), None):
        raise refusal(fault, fault.text.removeprefix(FAULT))
    if len(tokens) > MOST_TOKENS:
        raise refusal(tokens[0], f"the formula has more tokens than the limit of {MOST_TOKENS:,}")
    builder = _Builder(_without_columns(tokens))
    flat = builder.run(0)
    if builder.tokens:
        raise refusal(builder.tokens[-1], "this `}` closes nothing")
    return nested(flat, 0)


def _without_columns(tokens: Sequence[Token]) -> Sequence[Token]:
    """An `array` that is the whole formula only aligns it. An `IEEEeqnarray` starts with its columns too."""
    texts = [token.text for token in tokens]
    is_array = texts[:1] == [r"\begin{array}"] and texts[-1] == r"\end{array}"
    columns = re.match(r"\{[rclRCL]+\}" if is_array else r"\{[rR][cC]?[lL]+\}", "".join(texts[is_array:12]))
    return tokens[is_array + columns.end() : len(tokens) - is_array] if columns and "&" in texts else tokens


class _Builder:
    """It follows braces and commands. Its lists still have brackets and script marks as single nodes."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = [token._replace(text=known.ALIASES.get(token.text, token.text)) for token in reversed(tokens)]

    def _skip(self, text: str) -> bool:
        return bool(self.tokens and self.tokens[-1].text == text and self.tokens.pop())

    def run(self, depth: int) -> list[Node]:
        nodes, gap = list[Node](), 0
        while self.tokens and self.tokens[-1].text != "}":
            token = self.tokens.pop()
            gap = max(gap, 2 if token.text in known.THIN_SPACES else int(token.is_spaced))
            if token.text in _WORD_SPACES and self.tokens and self.tokens[-1].text in _WORD_SPACES:
                found = [Node(r"\quad", token)]
            elif token.text in known.SWITCHES and depth <= MOST_NESTING:
                found = _in_font(self.run(depth + 1), known.FONTS[token.text], token)
            else:
                found = self._item(token, depth)
            if found:
                found[0].gap, gap = max(gap, found[0].gap), 0
            nodes += found
        return nodes

    def _raw(self, after: Token) -> list[Token]:
        if not self.tokens or self.tokens[-1].text == "}":
            raise refusal(after, f"expected an argument after `{after.text}`")
        tokens = [self.tokens.pop()]
        depth = int(tokens[0].text == "{")
        while depth:
            if not self.tokens:
                raise refusal(tokens[0], "this `{` is never closed")
            tokens.append(self.tokens.pop())
            depth += (tokens[-1].text == "{") - (tokens[-1].text == "}")
        return tokens[1:-1] if tokens[1:] else tokens

    def _optional(self) -> list[Token] | None:
        if not self.tokens or self.tokens[-1].text != "[" or not any(token.text == "]" for token in self.tokens):
            return None
        self.tokens.pop()
        return list(iter(lambda: None if self._skip("]") else self.tokens.pop(), None))

    def _argument(self, after: Token, depth: int) -> list[Node]:
        while self.tokens and (self.tokens[-1].text in known.WITHOUT_MEANING or self.tokens[-1].text == r"\ "):
            self.tokens.pop()
        if not self.tokens or self.tokens[-1].text in ("}", "^", "_"):
            raise refusal(after, f"expected an argument after `{after.text}`")
        token = self.tokens.pop()
        if token.text in _DIGITS:
            return [Node("number", token, token.text)]
        return self._braced(token, depth) if token.text == "{" else self._item(token, depth + 1)

    def _braced(self, opener: Token, depth: int) -> list[Node]:
        nodes = self.run(depth + 1)
        if not self._skip("}"):
            raise refusal(opener, "this `{` is never closed")
        for place, node in enumerate(nodes):
            if node.kind in (r"\over", r"\choose"):
                kind = r"\frac" if node.kind == r"\over" else r"\binom"
                return [Node(kind, opener, parts=(nodes[:place], nodes[place + 1 :]))]
        return nodes

    def _item(self, token: Token, depth: int) -> list[Node]:
        text = token.text
        if depth > MOST_NESTING:
            raise refusal(token, f"the formula is nested deeper than the limit of {MOST_NESTING}")
        if text in known.WITHOUT_MEANING or text in known.THIN_SPACES:
            return []
        if text == "{":
            return _grouped(self._braced(token, depth), token)
        if text in _RAISED_DIGITS:
            return [Node("^", token, parts=([Node("number", token, _RAISED_DIGITS[text])],))]
        if text in _DIGITS or (text == "." and self.tokens and self.tokens[-1].text in _DIGITS):
            return [self._number(token)]
        if text == "_" and (word := _SUBSCRIPT.match(joined(self.tokens[:-8:-1]))):
            raise refusal(token, f"`_{word[0]}` lowers only its first letter; write `_{{{word[0]}}}`, or add a blank")
        if text in ("^", "_"):
            return [Node(text, token, parts=(self._argument(token, depth),))]
        if text == "\\\\":
            self._skip("*")
            if self.tokens and not self.tokens[-1].is_spaced and self.tokens[-1].line == token.line:
                self._optional()
        elif text in known.WIDE_SPACES:
            text = r"\quad"
        elif text in (r"\intertext", r"\shortintertext"):
            self._raw(token)
            text = "\\\\"
        elif text in ("<", ">", ":", r"\not") and self._skip("="):
            text = {"<": r"\le", ">": r"\ge", ":": r"\coloneqq", r"\not": r"\ne"}[text]
        elif text == "!" and token.is_spaced and self.tokens and self.tokens[-1].text == "=":
            raise refusal(token, "`!=` may mean `\\ne`, or a factorial before `=`")
        elif text == "=" and self._skip(":"):
            text = r"\coloneqq"
        elif text[0] == "\\" and (found := self._command(token, depth)) is not None:
            return found
        return [Node(text, token)]

    def _number(self, first: Token) -> Node:
        digits = first.text
        while True:
            rest = "".join(" " * token.is_spaced + token.text for token in self.tokens[:-8:-1])
            pattern = r"[0-9]|\.[0-9]" if "." not in digits else "[0-9]"
            if not (more := re.match(rf"{pattern}|(?:\{{,\}}|\\,) ?[0-9]{{3}}(?![0-9])", rest)):
                return Node("number", first, digits)
            digits += re.sub(r"[^0-9.]", "", more[0])
            del self.tokens[-len(re.findall(r"\\,|\S", more[0])) :]

    def _command(self, token: Token, depth: int) -> list[Node] | None:
        text = token.text
        if text in known.DROPPING:
            self._skip("*")
            if text in (r"\color", r"\textcolor", r"\smash", r"\todo"):
                self._optional()
            for _ in range(known.DROPPING[text]):
                self._raw(token)
            return []
        if text == r"\hspace":
            self._skip("*")
            return [Node(r"\quad", token)] if _WIDE.fullmatch(joined(self._raw(token))) else []
        if text in (r"\eqno", r"\leqno") and not depth:
            self.tokens.clear()
            return []
        if text in known.SIZES or text in known.LEFT_SIZES or text in known.RIGHT_SIZES:
            return self._sized(token)
        if text in (r"\frac", r"\binom"):
            return [Node(text, token, parts=(self._argument(token, depth), self._argument(token, depth)))]
        if text == r"\sqrt":
            order = self._optional()
            orders = [_Builder(order).run(depth + 1)] if order else []
            return [Node(text, token, parts=(self._argument(token, depth), *orders))]
        if text in known.ACCENTS:
            return [Node(text, token, parts=(self._argument(token, depth),))]
        if text in (r"\overset", r"\underset"):
            over = self._raw(token)
            under = self._argument(token, depth)
            if len(under) == 1 and (under[0].kind in known.RELATIONS or under[0].kind in known.LOOSE_RELATIONS):
                return [replace(under[0], tag=[Node("word", token, joined(over))])]
            mark = "_" if text == r"\underset" else "^"
            return [*_grouped(under, token), Node(mark, token, parts=(_Builder(over).run(depth + 1),))]
        if text in (r"\underbrace", r"\overbrace"):
            nodes = _grouped(self._argument(token, depth), token)
            if self._skip("_") or self._skip("^"):
                self._raw(token)
            return nodes
        if text in known.FONTS:
            return self._font(token, depth)
        if (edge := EDGE.fullmatch(text)) and edge[2] in known.LAYOUTS:
            if edge[1] == "begin" and [it.text for it in self.tokens[-3::2]] == ["]", "["]:
                self._optional()
            return []
        return None

    def _font(self, token: Token, depth: int) -> list[Node]:
        font = known.FONTS[token.text]
        self._skip("*")
        if font != "text":
            letters = self._argument(token, depth)
            if token.text in (r"\mathnormal", r"\mathit") and len(letters) == 1 and len(letters[0].kind) == 1:
                return [replace(letters[0], is_variable=True)]
            return _in_font(letters, font, token)
        nodes, pieces = list[Node](), [list[Token]()]
        for inner in self._raw(token):
            pieces += [[]] if inner.text in ("$", r"\(", r"\)") else []
            pieces[-1] += [] if inner.text in ("$", r"\(", r"\)") else [inner]
        for place, piece in enumerate(pieces):
            if place % 2:
                nodes += _Builder(piece).run(depth + 1)
            elif words := joined(it for it in piece if it.text not in (*known.FONTS, *known.THIN_SPACES, "{", "}")):
                word = _operator_or(Node("word", token, words, font="text"))
                is_prose = word.kind == "word" and (piece[0].is_spaced or len(pieces) > 1 or words in known.PROSE)
                nodes.append(replace(word, text=f"{words} ") if is_prose else word)  # With the blank, it is no name.
        if len(nodes) > 1 and nodes[0].text.startswith("("):
            if known.CONDITION.fullmatch(nodes[0].text.strip("( ")) and nodes[-1].text.strip(" .,") == ")":
                return [replace(nodes[0], text=nodes[0].text[1:]), *nodes[1:-1]]
            return nodes[:1]  # A remark, with formulas in it.
        return nodes

    def _sized(self, size: Token) -> list[Node]:
        if size.text in known.SIZES and self.tokens and self.tokens[-1].text in ("{", r"\left", r"\right"):
            return []
        if not self.tokens:
            raise refusal(size, f"expected a bracket after `{size.text}`")
        token = self.tokens.pop()
        if token.text not in (*FENCES, *known.BRACKETS, *known.BRACKETS.values(), ".", "/", r"\mid", r"\backslash"):
            raise refusal(size, f"expected a bracket after `{size.text}`, but found `{token.text}`")
        if token.text in FENCES and size.text not in known.SIZES:
            return [Node(FENCES[token.text][size.text in known.RIGHT_SIZES], token)]
        return (
            []
            if token.text == "."
            else [Node(r"\mid" if (size.text, token.text) == (r"\middle", "|") else token.text, token)]
        )


def _grouped(nodes: list[Node], opener: Token) -> list[Node]:
    """Braces print as nothing. They stay only around what is whole, where they may show what the author meant."""
    kinds = [node.kind for node in nodes]
    opened = sum((kind in known.BRACKETS) - (kind in known.BRACKETS.values()) for kind in kinds)
    depths = [
        sum((it in known.BRACKETS) - (it in known.BRACKETS.values()) for it in kinds[:k]) for k in range(len(kinds))
    ]
    outside = [kind for kind, depth in zip(kinds, depths, strict=True) if depth <= 0]
    is_part = opened or any(kind in known.RELATIONS or kind in (",", *BREAKS) for kind in outside)
    return nodes if len(nodes) <= 1 or is_part else [Node("{", opener, "}", (nodes,))]


def _operator_or(word: Node) -> Node:
    command = f"\\{word.text}"
    is_operator = command in known.OPERATORS or command in known.BIG_OPERATORS or command in (r"\Pr", r"\det")
    return Node(command, word.token) if word.kind == "word" and is_operator else word


def _in_font(nodes: list[Node], font: str, token: Token) -> list[Node]:
    """A run of letters and digits becomes one word."""
    found: list[Node] = []
    for node in nodes:
        piece = node.text if node.kind in ("number", "word") else node.kind.replace(r"\_", "_")
        is_spelt = node.kind != "_" and re.fullmatch(r"\w+", piece, re.ASCII)
        if is_spelt and (found or node.kind != "number" or font in ("bb", "bold")):
            if found and found[-1].kind == "word" and node.gap < 2:
                found[-1].text += piece
            elif found and found[-1].kind == "word" and found[-1].text.split()[0] in known.PROSE:
                found[-1].text += f" {piece}"
            else:
                found.append(Node("word", node.token, piece, font=font, gap=node.gap))
        else:
            found.append(replace(node, font=font) if font == "bold" and node.kind in known.LETTERS else node)
    found = [_operator_or(node) for node in found]
    return _grouped(found, token) if any(node.kind in ("+", "-") for node in found) else found
