"""From LaTeX source to tokens."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

PARAGRAPH = r"\par"
NOTE, FAULT = "%", "!!"  # What starts the text of a `% bounds:` comment, and of a token that stands for an error.

_VERBATIM = "verbatim|Verbatim|lstlisting|minted|comment|filecontents|alltt"
_PATTERN = (
    rf"(?P<skipped>\\begin\{{(?P<kind>(?:{_VERBATIM})\*?)\}}(?s:.*?)(?:\\end\{{(?P=kind)\}}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z\s{\[]).*?(?P=fence)|\\(?:url|href)\{[^{}\n]*\})"
    r"|(?P<comment>%[^\n]*\n?)|(?P<blank>[\s\u200b\ufeff]+)|\\[LETTERS]+|\\(?s:.)|#[1-9#]|(?s:.)"
)
_TOKEN = {with_at: re.compile(_PATTERN.replace("LETTERS", "A-Za-z" + "@" * with_at)) for with_at in (False, True)}
_ANNOTATION = re.compile(r"%+\s*bounds\s*:(.*)")


class Token(NamedTuple):
    """A command or a character. `is_spaced` says that a blank was typed before it, which is no token of its own."""

    text: str
    file: str
    line: int
    is_spaced: bool = False

    @property
    def is_word(self) -> bool:
        """Whether it is a command of letters."""
        return self.text[0] == "\\" and self.text[-1].isalpha()


def tokens_of(text: str, file: str, *, at_is_letter: bool = False) -> Iterator[Token]:
    text = re.sub(r"\r\n?", "\n", text)
    place, line, is_spaced, starts_line = 0, 1, False, True
    while match := _TOKEN[at_is_letter].match(text, place):
        found, place = match[0], match.end()
        if match["blank"]:
            if found.count("\n") + starts_line > 1:
                yield Token(PARAGRAPH, file, line)
            is_spaced |= not starts_line
        elif match["comment"]:
            if annotation := _ANNOTATION.match(found):
                yield Token(NOTE + annotation[1].strip(), file, line, is_spaced=not starts_line)
        elif not match["skipped"]:
            yield Token(r"\ " if found[1:].isspace() else found, file, line, is_spaced)
            at_is_letter = {r"\makeatletter": True, r"\makeatother": False}.get(found, at_is_letter)
            is_spaced = False
        line += found.count("\n")
        starts_line = found.endswith("\n") if not match["blank"] else starts_line or "\n" in found


def joined(tokens: Iterable[Token]) -> str:
    """As source again."""
    pieces, after_word = [], False
    for token in tokens:
        if not token.text.startswith((NOTE, FAULT)):
            pieces.append(" " * (token.is_spaced or (after_word and token.text[0].isalpha())) + token.text)
            after_word = token.is_word
    return "".join(pieces).strip()
