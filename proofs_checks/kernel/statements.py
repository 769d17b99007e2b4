"""The theorem that each verdict needs."""

from collections.abc import Mapping

from proofs_checks.kernel.core import FALSE
from proofs_checks.kernel.meaning import definedness, holding, meaning, membership, wholeness
from proofs_checks.kernel.refusal import Refusal, require
from proofs_checks.kernel.sorts import INT, LAW, REAL, fits
from proofs_checks.kernel.unfolding import is_a_law, unfolded, witness_type
from proofs_checks.kernel.work import instantiate
from symbolic.claims import Claim
from symbolic.terms import Term, apply, type_of


def assumptions_of(claim: Claim) -> tuple[Term, ...]:
    """Its variables are of their types, and its ranges and hypotheses are defined and true."""
    types = [(meaning(v.term), type_of(v.term)) for v in claim.variables]
    typed = [part for x, type_ in types for part in (*definedness(type_), *membership(x, type_))]
    return tuple(dict.fromkeys([*typed, *holding(claim.hypotheses)]))


def required_theorem(claim: Claim, verdict: str, witness: Mapping[str, Term]) -> tuple[tuple[Term, ...], Term]:
    """What may be assumed, and what must be concluded, for the claim to have this verdict."""
    hypotheses = assumptions_of(claim)
    if verdict in ("proved", "vacuous"):
        require(not witness, f"a claim that is {verdict} has no witness")
        return hypotheses, apply("and", *holding(claim.conclusions)) if verdict == "proved" else FALSE
    defined = definedness(*claim.conclusions)
    if verdict == "refuted":
        failure = [*defined, apply("not", apply("and", *map(meaning, claim.conclusions)))]
    elif verdict == "undefined":
        failure = [apply("not", apply("and", *defined))]
    else:
        raise Refusal(f"there is no verdict {verdict[:40]!a}")
    require(set(witness) == {v.name for v in claim.variables}, "the witness must give just the claim's variables")
    require(not any(value.variables or value.loose for value in witness.values()), "a witness is made of constants")
    point = {meaning(v.term): meaning(witness[v.name]) for v in claim.variables}
    is_a_point = [*definedness(*(witness[v.name] for v in claim.variables))]
    for x, value in point.items():
        type_ = instantiate(type_of(x), point)
        is_typed = type_ is LAW or fits(value, REAL if type_ is INT else witness_type(type_))
        require(is_typed, f"the witness for {x.value.name} has the wrong type")
        is_a_point += wholeness(value) if type_ is INT else is_a_law(value) if type_ is LAW else []
    there = instantiate(apply("and", *is_a_point, *hypotheses, *failure), point)
    return (), unfolded(there) if any(type_of(x) is LAW for x in point) else there
