"""Using the kernel's axioms, and the lemmas of `lemmas.bounds`, at values from the prover's algebra.

A lemma is not trusted. Its proof, from those above it, is a line of `lemmas.jsonl` that `make library` writes,
and is copied into each certificate that needs it.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from proofs_checks.kernel.certificates import axiom_claims, axioms
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.work import limited
from proofs_checks.search.algebra import Atom, Poly
from proofs_checks.search.facts import Equal, Fact
from proofs_checks.search.steps import Proof, Step, conjuncts, instantiated, last_step, once, parts_of, stated_axiom
from symbolic.claims import Claim
from symbolic.terms import Term, substitute
from symbolic.text.catalogue import catalogue

if TYPE_CHECKING:
    from proofs_checks.search.context import Context

LEMMAS = catalogue(Path(__file__).with_name("lemmas.bounds"))
PROOFS = Path(__file__).with_name("lemmas.jsonl")
_PLACES = {name: place for place, name in enumerate(LEMMAS)}


def read_lemmas() -> None:
    """Each would otherwise be read when it is first used."""
    dict(axioms()), dict(LEMMAS)
    with limited(0):  # This empties the kernel's caches, which each forked worker would otherwise copy and then empty.
        pass


def _statement(name: str) -> tuple[int, Claim]:
    """With its place in the order of proof, which for an axiom is -1."""
    return (_PLACES[name], LEMMAS[name]) if name in _PLACES else (-1, axiom_claims()[name])


@cache
def _proofs() -> list[bytes]:
    return PROOFS.read_bytes().splitlines()


@cache
def _theorem(name: str) -> Step:
    place, claim = _statement(name)
    if place < 0:
        return stated_axiom(name)
    return Step("part", [last_step(json.loads(_proofs()[place]))], meaning(*claim.conclusions))


def applied(name: str, *given: Proof, **values: Term) -> tuple[Term, Proof]:
    """What a lemma says of these terms, and its proof from those of its hypotheses."""
    claim = _statement(name)[1]
    point = {variable.term: values[variable.name] for variable in claim.variables}
    formula = substitute(meaning(*claim.conclusions), point)
    return formula, lambda: instantiated(_theorem(name), [proof() for proof in given], point, formula)


def lemma_instance(ctx: Context, name: str, given: Sequence[Fact] = (), **values: Poly) -> Proof | None:
    """A lemma at these values, if its hypotheses are given or quickly shown."""
    place, claim = _statement(name)
    if place >= ctx.search.lemmas_allowed:
        return None
    point = {variable.term: ctx.embedded(values[variable.name]) for variable in claim.variables}
    premises: list[Proof] = []
    for hypothesis in claim.hypotheses:
        for formula in conjuncts(substitute(meaning(hypothesis), point)):
            poly, strict = ctx.normal(formula.args[0]).poly.expanded, formula.op == ">"
            at_hand = (fact for fact in given if fact.strict >= strict and (fact.poly - poly).is_zero)
            fact = next(at_hand, None) or ctx.shown(poly, strict)
            if fact is None:
                return None
            premises.append(ctx.proof_of(formula, fact))

    return once(lambda: instantiated(_theorem(name), [premise() for premise in premises], point))


def lemma(
    ctx: Context, name: str, given: Sequence[Fact] = (), opaque: Atom | None = None, /, **values: Poly
) -> list[Fact]:
    """The same as facts, or none. `opaque` is an atom of the conclusion that is to be left as it is."""
    instance = lemma_instance(ctx, name, given, **values)
    if instance is None:
        return []
    if opaque is not None:
        ctx.normals.setdefault(opaque.term, Equal(opaque.term, opaque.poly))
    claim = _statement(name)[1]
    point = {variable.term: values[variable.name].term for variable in claim.variables}
    facts = []

    def part(number: int) -> Step:
        return parts_of(instance())[number]

    for number, formula in enumerate(conjuncts(substitute(meaning(*claim.conclusions), point))):
        proof = once(partial(part, number))
        facts += [ctx.fact_of(formula, proof, sign) for sign in (1, -1)[: 1 + (formula.op == "=")]]
    return facts
