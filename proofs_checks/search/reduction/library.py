"""The standard lemmas that the search draws on, and their stored certificates.

A stored certificate is not trusted: it becomes part of each proof that uses its lemma, and the kernel checks the whole.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from proofs_checks.search.reduction.lemmas import Lemma, Shelf, axiom_lemmas, lemma_of
from symbolic.claims import Claim
from symbolic.text import read_file
from symbolic.text.imports import LIBRARY

FILES = ("scalars", "matrices", "spectra", "perturbations", "determinants", "distributions", "expectations", "events")
CERTIFICATES = LIBRARY / "certificates.jsonl"
_SEARCHED_AXIOMS = frozenset(
    (
        *("exp-positive", "power-positive", "frobenius", "rayleigh", "eigenvalues-descend", "singular-value"),
        *("det-of-product", "det-of-multiple", "l1-by-entries", "linf-above", "inner-of-sum"),
    )
)


@cache
def claims() -> tuple[Claim, ...]:
    return tuple(claim for name in FILES for claim in read_file(LIBRARY / f"{name}.bounds").claims)


@cache
def _lemmas() -> tuple[list[Lemma], list[Lemma]]:
    return axiom_lemmas(), [lemma_of(claim) for claim in claims()]


def shelf(count: int | None = None, extra: Iterable[Claim] = ()) -> Shelf:
    """With the library's first `count` claims, or all of them."""
    axioms, derived = _lemmas()
    searched = [lemma for lemma in axioms if lemma.name in _SEARCHED_AXIOMS]
    searched += [lemma for lemma, claim in zip(derived[:count], claims(), strict=False) if claim.title]
    return Shelf([*axioms, *derived[:count]], [*searched, *map(lemma_of, extra)])


@cache
def _stored() -> dict[str, str]:
    """Each line starts with its claim, so that only those that are used need be parsed."""
    lines = CERTIFICATES.read_text(encoding="utf-8").splitlines() if CERTIFICATES.is_file() else []
    return {json.JSONDecoder().raw_decode(line, line.index(":") + 1)[0]: line for line in lines}


def stored_certificate(claim_text: str) -> dict[str, Any] | None:
    line = _stored().get(claim_text)
    return json.loads(line) if line else None


def store(certificates: Sequence[dict[str, Any]]) -> None:
    lines = (json.dumps({"claim": it["claim"], **it}, separators=(",", ":")) for it in certificates)
    CERTIFICATES.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    _stored.cache_clear()
