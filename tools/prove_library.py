# ruff: noqa: T201
"""Prove the standard lemmas, and rewrite bounds/library/certificates.jsonl.

A stored certificate is kept if the kernel still accepts it, given only the lemmas above its own.
"""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Mapping
from typing import Any

from proofs_checks.kernel import Refusal, check
from proofs_checks.search.reduction import library
from proofs_checks.search.reduction.scripts import follow
from symbolic.claims import Claim
from symbolic.text import claim_to_text

STEPS = 3000  # For each line. There is no clock, so the file does not depend on the machine's speed.


def is_current(claim: Claim, certificate: dict[str, Any] | None, earlier: Mapping[str, Claim]) -> bool:
    if certificate is None or not all(fact in earlier for fact in certificate["facts"]):
        return False
    try:
        return check(claim, certificate, [earlier[fact] for fact in certificate["facts"]]) == "proved"
    except Refusal:
        return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="prove every lemma again, not only the missing and stale")
    is_afresh = parser.parse_args().all
    claims = library.claims()
    earlier: dict[str, Claim] = {}
    certificates = []
    for place, claim in enumerate(claims):
        text = claim_to_text(claim)
        certificate = None if is_afresh else library.stored_certificate(text)
        if not is_current(claim, certificate, earlier):
            progress = follow(claim, library.shelf(place), STEPS, math.inf)
            certificate = progress.certificate if is_current(claim, progress.certificate, earlier) else None
            print(f"{'proved' if certificate else 'not proved'}: {claim.id}", flush=True)
            for line in progress.open:
                print(f"    {line.position.file}:{line.position.line}: this line is open")
        if certificate:
            certificates.append(certificate)
        earlier[text] = claim
    library.store(certificates)
    print(f"{len(certificates)} of {len(claims)} lemmas have a certificate")
    return int(len(certificates) < len(claims))


if __name__ == "__main__":
    sys.exit(main())
