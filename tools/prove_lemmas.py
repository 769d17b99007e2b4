"""Prove the lemmas that the scalar moves lean on, and rewrite proofs_checks/search/lemmas.jsonl."""

import json
import sys

from proofs_checks.search.lemmas import LEMMAS, PROOFS
from proofs_checks.search.prover import GIVING_UP, prove_lemma

if __name__ == "__main__":
    lines: list[str] = []
    for place, lemma in enumerate(LEMMAS.values()):
        try:
            lines.append(json.dumps(prove_lemma(lemma, place), separators=(",", ":")))
        except GIVING_UP:
            sys.exit(f"{lemma.position}: no proof of `{lemma.id}` was found; put a simpler lemma above it")
        # The next may lean on this one. The old proofs of the others stay until their turn.
        old = PROOFS.read_text(encoding="utf-8").splitlines()[len(lines) : len(LEMMAS)] if PROOFS.exists() else []
        PROOFS.write_text("".join(f"{line}\n" for line in (*lines, *old)), encoding="utf-8")
