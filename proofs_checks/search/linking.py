"""Putting the proofs of the claims that a certificate cites into it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

Certificate = Mapping[str, Any]
_LABELS = {"num": 1, "real": 1, "int": 1, "type": 1, "index": 1, "var": 2, "matrix": 2}  # What is not a place.


def linked(certificate: Certificate, proof_of: Callable[[str], Certificate | None]) -> dict[str, Any]:
    """`proof_of` gets a claim's text. A claim for which it has no proof stays a fact. Equal rows are written once."""
    terms: dict[tuple[Any, ...], int] = {}
    steps: dict[tuple[Any, ...], int] = {}
    facts: dict[str, int] = {}
    cited: dict[str, int] = {}

    def cite(text: str) -> int:
        if text not in cited:
            proof = proof_of(text)
            cited[text] = (
                merge(proof) if proof else steps.setdefault(("fact", facts.setdefault(text, len(facts))), len(steps))
            )
        return cited[text]

    def merge(part: Certificate) -> int:
        term_places: list[int] = []
        for op, *rest in part["terms"]:
            labels = _LABELS.get(op, 0)
            row = (op, *rest[:labels], *(term_places[place] for place in rest[labels:]))
            term_places.append(terms.setdefault(row, len(terms)))
        places: list[int] = []
        for rule, first, *rest in part["steps"]:
            if rule == "fact":
                places.append(cite(part["facts"][first]))
                continue
            row = (
                (rule, first)
                if rule == "axiom"
                else (rule, tuple(places[k] for k in first), tuple(term_places[k] for k in rest[0]))
            )
            places.append(steps.setdefault(row, len(steps)))
        return places[-1]

    last = merge(certificate)
    rows = [[list(part) if isinstance(part, tuple) else part for part in row] for row in list(steps)[: last + 1]]
    return {**certificate, "facts": list(facts), "terms": list(map(list, terms)), "steps": rows}
