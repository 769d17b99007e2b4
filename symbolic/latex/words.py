"""Names as mathematical symbols, and plain text made safe for LaTeX."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from symbolic.text.labels import GREEK
from symbolic.text.names import spelt_out

_LETTERS = {name: f"\\{name}" for name in GREEK.split()} | {"eps": r"\varepsilon", "lam": r"\lambda"}
_SUBSCRIPTS = {"max": r"\max", "min": r"\min", "inf": r"\inf", "sup": r"\sup", "infty": r"\infty"}
_ACCENTS = ("hat", "bar", "tilde", "dot")
_MARKS = ("prime", "star")

_TALL = re.compile(r"\\(frac|sum|binom|left|begin)(?![a-z])")

_ESCAPES = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"${char}$" for char in "<>|"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", '"': "''", "`": "{`}", "–": "--", "—": "---"},
    **{"‘": "{`}", "’": "'", "“": "{``}", "”": "''", "…": r"\dots{}", "§": r"\S{}", "−": "$-$"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}", "Æ": r"\AE{}"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$"},
    **{"∞": r"$\infty$", "→": r"$\to$", "∈": r"$\in$", "≈": r"$\approx$", "√": r"$\surd$", "²": "$^2$", "³": "$^3$"},
}
_TEXT_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def escape_text(text: str) -> str:
    """For text mode. A character that pdflatex has no glyph for is shown by its code point."""
    return "".join(map(_escape, unicodedata.normalize("NFC", text))).replace("<$=", r"\le$").replace(">$=", r"\ge$")


def _escape(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if char.isascii() or char.isspace():
        return char if char.isprintable() else " "
    if spelt_out(char) in _LETTERS:
        return f"${_LETTERS[spelt_out(char)]}$"
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and len(marks) == 1 and marks[0] in _TEXT_ACCENTS:
        return f"\\{_TEXT_ACCENTS[marks[0]]}{{{letter}}}"
    return f"[U+{ord(char):04X}]"


def symbols_for(names: Iterable[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """A symbol for each name, no two alike and none of `reserved`. In a clash, a name is set as it was typed."""
    symbols = {name: symbol(name) for name in sorted(names, key=lambda name: (-len(name), name))}
    uses = Counter(reserved)
    for name, text in symbols.items():  # The longest spelling, `x_1` before `x1`, keeps the symbol.
        uses[text] += 1
        if uses[text] > 1:
            symbols[name] = _verbatim(name)
    return symbols


def symbol(name: str) -> str:
    """`mu_hat_i` is a mu with a hat and the subscript i."""
    base, *rest = spelt_out(name).split("_")
    if not all(part.isascii() and part.isalnum() for part in (base, *rest)):
        return _verbatim(name)
    if base in _ACCENTS and rest and _is_letter(rest[0]):
        base, rest[0] = rest[0], base
    joined = re.fullmatch(rf"([A-Za-z]+?)({'|'.join((*_ACCENTS, *_MARKS))})?(\d*)", base)
    if joined and (_is_letter(joined[1]) or not joined[2]) and base != "that":
        base, rest = joined[1], [part for part in (joined[2], joined[3], *rest) if part]
    text = _word(base)
    for accent in (part for part in rest if part in _ACCENTS):
        wide = {"hat": "widehat", "tilde": "widetilde", "bar": "overline"}.get(accent, accent)
        text = f"\\{accent if _is_letter(base) else wide}{{{text}}}"
    subscripts = [_SUBSCRIPTS.get(part) or _word(part) for part in rest if part not in (*_ACCENTS, *_MARKS)]
    if subscripts:
        text += script("_", ",".join(subscripts))
    primes, stars = rest.count("prime"), rest.count("star")
    return text + "'" * primes + (script("^", "*" * stars) if stars else "")


def fenced(opener: str, text: str, closer: str) -> str:
    if _TALL.search(text):
        return f"\\left{opener} {text} \\right{closer}"
    return f"{opener} {text} {closer}" if opener[-1].isalpha() else f"{opener}{text}{closer}"


def script(mark: str, text: str) -> str:
    return f"{mark}{text}" if len(text) == 1 else f"{mark}{{{text}}}"


def _is_letter(word: str) -> bool:
    return word in _LETTERS or (len(word) == 1 and word.isalpha())


def _word(word: str) -> str:
    return _LETTERS.get(word) or (word if len(word) == 1 or word.isdigit() else f"\\mathrm{{{word}}}")


def _verbatim(name: str) -> str:
    return f"\\texttt{{{escape_text(name)}}}"
