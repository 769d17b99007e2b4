"""The claims that a proof cites: put their proofs into it, and have the kernel check the whole."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from proofs_checks.decisions import Decision
from proofs_checks.kernel import check
from proofs_checks.kernel.certificates import MAX_WORK, carried, replay
from proofs_checks.kernel.refusal import require
from proofs_checks.kernel.work import limited
from proofs_checks.obligations import meets, obligations
from proofs_checks.search.linking import Certificate, linked
from proofs_checks.search.reduction import library
from proofs_checks.search.reduction.lemmas import Shelf
from proofs_checks.search.steps import Step, certificate
from symbolic.claims import Claim, Position
from symbolic.text import claim_to_text


def is_standard(claim: Claim) -> bool:
    """Whether it is an axiom, or comes with its certificate."""
    return Shelf.is_axiom(claim) or library.stored_certificate(claim_to_text(claim)) is not None


class Citations:
    """`lemmas` has, by its text, a certificate for each proved claim, and None for each fact that is trusted."""

    def __init__(self, lemmas: Mapping[str, Certificate | None]) -> None:
        self._lemmas = lemmas
        self._trusted = {fact for text, proof in lemmas.items() for fact in (proof["facts"] if proof else [text])}

    def allows(self, lemma: Claim) -> bool:
        return claim_to_text(lemma) in self._lemmas or is_standard(lemma)

    def _linked(self, proof: Certificate) -> dict[str, Any]:
        return linked(proof, lambda text: self._lemmas.get(text) or library.stored_certificate(text))

    def _facts(self, whole: Certificate) -> list[Claim]:
        facts = [carried(text, "fact") for text in whole["facts"]]
        for text, fact in zip(whole["facts"], facts, strict=True):
            require(text in self._trusted, f"it cites `{fact.id}`, which has no certificate and is not a fact")
        return facts

    def checked(self, claim: Claim, proof: Certificate) -> Decision:
        return self.confirmed(claim, self._linked(proof))

    def confirmed(self, claim: Claim, whole: Certificate) -> Decision:
        """For a certificate that has the proofs of the claims that it cites."""
        facts, own = self._facts(whole), {**whole, "claim": claim_to_text(claim)}
        return Decision(check(claim, own, facts), own, rests_on=tuple(fact.id for fact in facts))

    def of_lines(self, claim: Claim, steps: Sequence[Step]) -> dict[str, Any]:
        """One certificate for the steps of several lines."""
        return self._linked(certificate(claim, "proved", {}, Step("both", steps)))

    def confirmed_lines(self, claim: Claim, lines: Sequence[Position], whole: Certificate) -> list[tuple[str, ...]]:
        """The facts that each line rests on, once the kernel has derived every one from the rows alone."""
        facts, needed = self._facts(whole), obligations(claim)
        with limited(MAX_WORK):
            _, theorems = replay(whole["terms"], whole["steps"], facts)
        under: list[frozenset[int]] = []
        for rule, first, *_ in whole["steps"]:
            premises = [] if rule in ("fact", "axiom") else [under[place] for place in first]
            under.append(frozenset([first] if rule == "fact" else []).union(*premises))
        places = whole["steps"][-1][1]
        for line, place in zip(lines, places, strict=True):
            require(meets(theorems[place], needed[line]), f"the steps do not show line {line.line}")
        return [tuple(facts[fact].id for fact in sorted(under[place])) for place in places]
