"""What a name may look like, and when two spellings are one name, and which names a binder would hide."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain, count

from symbolic.terms import BINDERS, Term, subterms

_LETTERS = "A-Za-z_À-ÖØ-öø-ɏΑ-ΡΣ-Ωα-ωϑϕϖϰϱϵµℓ\u2126"
NAME = re.compile(f"[{_LETTERS}][{_LETTERS}0-9]*")
CLAIM_ID = re.compile(f"[{_LETTERS}0-9.-]+")


@lru_cache(maxsize=4096)
def spelt_out(name: str) -> str:
    """The name with its Greek letters in words: `δ_1` and `delta_1` are one name."""
    return name if name.isascii() else "".join(map(_spell, name))


def written_name(term: Term) -> str:
    """Of a variable or a `let`. What follows a `#` only keeps a bound variable apart from all others."""
    return str(term.value.name if term.op == "var" else term.value).partition("#")[0]


def mentions(*roots: Term, indices: tuple[str, ...] = (), apart_from: Term | None = None) -> Iterator[str]:
    """The names that are free in their text, spelt out. `indices` name the binders around them, the nearest first."""
    pending, seen = [(root, 0) for root in roots], set()
    while pending:
        term, binders = visit = pending.pop()
        if visit in seen or term is apart_from:
            continue
        seen.add(visit)
        if term.op in ("var", "let"):
            yield spelt_out(written_name(term))
        elif term.op in ("e", "pi"):
            yield term.op
        elif term.op != "index":
            shown = term.args[:1] if term.op == "provided" else term.args
            pending += [(arg, binders + (place == 0 and term.op in BINDERS)) for place, arg in enumerate(shown)]
        elif 0 <= term.value - binders < len(indices):
            yield spelt_out(indices[term.value - binders])


def unused_name(name: str, *taken: Collection[str]) -> str:
    candidates = chain([name], (f"{name}_{number}" for number in count(1)))
    return next(candidate for candidate in candidates if not any(spelt_out(candidate) in it for it in taken))


def name_over(name: str, *bodies: Term, apart_from: Term | None = None) -> str:
    """The name for a variable that is bound over these, changed if it would hide one that a `let` put there."""
    taken = set(mentions(*bodies, apart_from=apart_from))
    if spelt_out(name) not in taken:
        return name
    return unused_name(name, taken | {spelt_out(term.value) for term in subterms(*bodies) if term.op in BINDERS})


def _spell(letter: str) -> str:
    if letter == "ℓ":
        return "ell"
    words = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").split()
    if words[:1] != ["GREEK"]:
        return letter
    word = words[-1].lower().replace("lamda", "lambda")
    return word.capitalize() if "CAPITAL" in words else word
