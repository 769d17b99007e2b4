"""Which refuter a claim gets, and the verdict that the kernel makes of what it finds."""

from __future__ import annotations

import re
import time
from dataclasses import replace
from typing import Protocol

from numeric.errors import NoValue
from numeric.unrolling import closed
from proofs_checks.decisions import REFUTER_STEPS_A_SECOND, Decision
from proofs_checks.digits import digits_of_defined
from proofs_checks.kernel import check
from proofs_checks.refute import Counterexample, Failure, Refuter
from proofs_checks.refute.effort import Effort
from proofs_checks.search import certify
from symbolic.claims import Claim, Variable
from symbolic.terms import Term, subterms
from symbolic.text import to_text

_SHARE_AFTER_UNDEFINED = 0.06
_DIGITS = (6, 12, 24, 48, 96)
_TRAILING_ZEROS = re.compile(r"(\.\d*[1-9])0+\b|\.0+\b")
_ABSTRACT_SORTS = ("function", "law", "outcome", "bool")


class Search(Protocol):
    """A refuter. `run` goes on until so many steps are spent in all."""

    claim: Claim
    effort: Effort
    uncertified: dict[str, Term] | None

    def run(self, steps: float, deadline: float) -> Counterexample | None: ...


def is_abstract(declared: Variable) -> bool:
    return declared.sort in _ABSTRACT_SORTS


def refuter_for(claim: Claim, seconds_a_try: float = 0.0) -> Search | None:
    if claim.is_scalar and not claim.tries:
        return Refuter(claim, certify)
    ops = {term.op for term in subterms(*claim.hypotheses, *claim.conclusions)}
    if "if" in ops or claim.tries or any(declared.sort == "law" for declared in claim.variables):
        from proofs_checks.refute.laws import LawRefuter

        return LawRefuter(claim, seconds_a_try)
    if any(map(is_abstract, claim.variables)) or ops & {"for", "E"}:
        from proofs_checks.refute.sequences import SequenceRefuter, is_within_reach

        return SequenceRefuter(claim) if is_within_reach(claim) else None
    from proofs_checks.refute.matrices import MatrixRefuter

    return MatrixRefuter(claim)


def refutation(refuter: Search, found: Counterexample, seconds: float, deadline: float) -> Decision:
    """A point where the claim is false is the more useful, so one where it is undefined does not end the search."""
    more = seconds * REFUTER_STEPS_A_SECOND * _SHARE_AFTER_UNDEFINED
    found = refuter.run(refuter.effort.steps + more, deadline) or found
    verdict = check(refuter.claim, found.certificate)
    failure = _with_sides(refuter.claim, found, deadline - 0.13 * seconds)
    return Decision(verdict, found.certificate, found.witness, failure)


def searched(refuter: Search | None) -> str:
    """What was tried, in words, by a refuter that found nothing."""
    if refuter is None:
        return "no search for a counterexample (it has a function of a non-integer, or a `for` over a type)"
    tried = f"{refuter.effort.points:,} points for a counterexample"
    if refuter.uncertified is not None:
        point = ", ".join(f"{name} = {to_text(value)}" for name, value in refuter.uncertified.items())
        tried += f"; it seems to fail{f' at {point}' if point else ''}, but the kernel could not confirm that"
    return tried


def _with_sides(claim: Claim, found: Counterexample, deadline: float) -> Failure:
    """With the sides of a false link, to enough digits to tell them apart. The verdict is not put at risk for them."""
    failure = found.failure
    if found.verdict != "refuted" or failure.link.op != "chain" or len(failure.link.args) != 2:
        return failure
    if (
        any(it.op == "if" or (it.op == "var" and it.value.sort == "law") for it in subterms(failure.link))
        or claim.tries
    ):
        return failure
    point = {declared.term: found.witness[declared.name] for declared in claim.variables}
    for digits in _DIGITS:
        if time.monotonic() > deadline:
            break
        try:
            left, right = (digits_of_defined(closed(side, point), digits) for side in failure.link.args)
        except NoValue:
            break
        if _without_zeros(left) != _without_zeros(right):
            return replace(failure, left=left, right=right)
        if not failure.left:
            failure = replace(failure, left=left, right=right)
    return failure


def _without_zeros(digits: str) -> str:
    return _TRAILING_ZEROS.sub(lambda zeros: zeros[1] or "", digits.replace("e", " e"))
