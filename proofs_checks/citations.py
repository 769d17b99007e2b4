"""The claims that a proof cites: put their proofs into it, and have the kernel check the whole."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from proofs_checks.decisions import Decision
from proofs_checks.kernel import check
from proofs_checks.kernel.certificates import MAX_WORK, carried, replay
from proofs_checks.kernel.refusal import require
from proofs_checks.kernel.work import limited
from proofs_checks.search.linking import Certificate, linked
from proofs_checks.search.reduction import library
from proofs_checks.search.reduction.lemmas import Shelf
from proofs_checks.search.steps import Step, certificate
from symbolic.claims import Claim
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

    def _linked(self, proof: Certificate) -> tuple[dict[str, Any], list[Claim]]:
        whole = linked(proof, lambda text: self._lemmas.get(text) or library.stored_certificate(text))
        facts = [carried(text, "fact") for text in whole["facts"]]
        for text, fact in zip(whole["facts"], facts, strict=True):
            require(text in self._trusted, f"it cites `{fact.id}`, which has no certificate and is not a fact")
        return whole, facts

    def checked(self, claim: Claim, proof: Certificate) -> Decision:
        whole, facts = self._linked(proof)
        return Decision(check(claim, whole, facts), whole, rests_on=tuple(fact.id for fact in facts))

    def replayed(self, claim: Claim, steps: Sequence[Step]) -> list[tuple[str, ...]]:
        """The facts that each step rests on, once the kernel has derived every one from the rows alone."""
        whole, facts = self._linked(certificate(claim, "proved", {}, Step("both", steps)))
        with limited(MAX_WORK):
            _, theorems = replay(whole["terms"], whole["steps"], facts)
        under: list[frozenset[int]] = []
        for rule, first, *_ in whole["steps"]:
            premises = [] if rule in ("fact", "axiom") else [under[place] for place in first]
            under.append(frozenset([first] if rule == "fact" else []).union(*premises))
        places = whole["steps"][-1][1]
        for step, place in zip(steps, places, strict=True):
            found = theorems[place]
            require(found.conclusion is step.formula, "the steps do not show a line")
            require(found.assumptions <= step.theorem.assumptions, "the steps assume more than is given at a line")
        return [tuple(facts[fact].id for fact in sorted(under[place])) for place in places]
