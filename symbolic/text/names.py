"""What a name may look like, and when two spellings are one name."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_LETTERS = "A-Za-z_À-ÖØ-öø-ɏΑ-ΡΣ-Ωα-ωϑϕϖϰϱϵµℓ\u2126"
NAME = re.compile(f"[{_LETTERS}][{_LETTERS}0-9]*")
CLAIM_ID = re.compile(f"[{_LETTERS}0-9.-]+")


@lru_cache(maxsize=4096)
def spelt_out(name: str) -> str:
    """The name with its Greek letters in words: `δ_1` and `delta_1` are one name."""
    return name if name.isascii() else "".join(map(_spell, name))


def _spell(letter: str) -> str:
    if letter == "ℓ":
        return "ell"
    words = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").split()
    if words[:1] != ["GREEK"]:
        return letter
    word = words[-1].lower().replace("lamda", "lambda")
    return word.capitalize() if "CAPITAL" in words else word
