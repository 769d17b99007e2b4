"""Users' names and titles, made safe to stand in a Coq file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from symbolic.text.names import spelt_out

_KEYWORDS = """
    _ Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop SProp Set Theorem Type Variable Eval Inline IF
    as at by cofix else end exists exists2 fix for forall fun if in is let match mod of return then using where with
"""
# What statements are written with, which no name may hide.
_VOCABULARY = """
    R Z IZR PI True False exp ln log2 sqrt sin cos tan sinh cosh tanh Rabs Rmin Rmax
    floor ceil whole power factorial binomial sum
"""
_RESERVED = frozenset(_KEYWORDS.split() + _VOCABULARY.split())
_LONGEST = 100


def fresh_identifier(name: str, taken: Iterable[str]) -> str:
    """As like the name as ASCII allows."""
    plain = unicodedata.normalize("NFKD", spelt_out(name)).encode("ascii", "ignore").decode()
    identifier = re.sub(r"\W", "_", plain)[:_LONGEST]
    if not identifier or identifier[0].isdigit():
        identifier = f"_{identifier}"
    unavailable = _RESERVED.union(taken)
    while identifier in unavailable:
        identifier += "_"
    return identifier


def comment(text: str) -> str:
    """Coq looks for comments and strings inside a comment, so none may open or close there."""
    safe = "".join(char if char.isprintable() or char == "\n" else " " for char in text.strip())
    safe = re.sub(r"\((?=\*)|\*(?=\))", r"\g<0> ", safe)
    lines = [line.replace('"', "'") if line.count('"') % 2 else line for line in safe.split("\n")]
    return "(* " + "\n   ".join(lines) + " *)"
