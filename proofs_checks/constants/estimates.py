"""Candidates for the best value, from numerical search alone."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from numeric.errors import NoValue
from numeric.unrolling import closed
from proofs_checks.constants.fixing import at_value
from proofs_checks.constants.recognition import beyond, closed_forms, decimal, value_of
from proofs_checks.constants.thresholds import Thresholds
from proofs_checks.decisions import REFUTER_STEPS_A_SECOND
from proofs_checks.digits import confirmed_digits
from proofs_checks.lines import pruned
from proofs_checks.refute.constants import nearest_simple, written
from proofs_checks.refuting import refuter_for
from symbolic.claims import Claim, links
from symbolic.terms import Term, apply, number
from symbolic.text.sorts import is_whole

ROOM = 9e-4  # The two ends of a bracket differ by less than a thousandth.
_HUGE, _TINY = 1e14, 1e-14
_LOOKS = 24


def way_of(claim: Claim) -> int:
    """The direction in which the claim gets easier."""
    assert claim.sought
    return 1 if claim.sought.direction == "least" else -1


def counts_integers(claim: Claim) -> bool:
    """Whether the constant is only ever compared with an integer, as in `T >= T0`."""
    assert claim.sought
    sought = claim.sought.term
    parts = [
        it for formula in (*claim.hypotheses, *claim.conclusions) for it in links(formula) if sought in it.variables
    ]
    return all(
        it.op == "chain" and sought in it.args and all(side is sought or is_whole(side) for side in it.args)
        for it in parts
    )


def estimate(claim: Claim, seconds: float) -> list[Term]:
    """Closed forms, and then a decimal with a little room. There are none if no value seems to work."""
    if not claim.is_scalar:
        refuter_for(at_value(claim, number(1)))  # What a refuter imports is not charged to the search.
    way, deadline, gap = way_of(claim), time.monotonic() + seconds, 0.0
    formulas, exact = (*claim.hypotheses, *claim.conclusions), list[Term]()
    if claim.is_scalar:
        extreme = Thresholds(claim).extreme(deadline)
        if extreme is None or way * extreme.value > 1e60:
            return []
        value = extreme.value
        # A supremum that is infinite is only ever approached, at a point that is far out.
        is_far = any(it and not _TINY < abs(it) < _HUGE for it in extreme.point.values())
        if abs(value) < _TINY and (is_far or abs(value) < 1e-40):
            return [number(0)]
        if abs(value) > _HUGE and is_far and not counts_integers(claim):
            return []
    elif ends := _refuters_bracket(claim, seconds, deadline) or _refuters_bracket(claim, 4 * seconds, deadline):
        # The second try is for a claim whose counterexamples all take more steps than a short look has.
        bad, good, witness = ends
        value, gap = float(bad), float(abs(good / bad - 1)) if bad else 0
        ties = _ties(claim, witness, bad, good) if bad and gap < 0.05 else ()
        exact = [form for tie in ties for form in closed_forms(tie, way, formulas)[:1]]
    else:
        return []
    if counts_integers(claim) and abs(value) < 1e11:
        nearest = round(value)
        return [written(Fraction(nearest)), written(Fraction(nearest + way))]
    forms = list(dict.fromkeys([*closed_forms(value, way, formulas, gap / 8), *exact]))
    return list(
        dict.fromkeys([*forms[:2], decimal(beyond(value * (1 + math.copysign(gap, way * value)), way, ROOM / 2))])
    )


def _ties(claim: Claim, witness: Mapping[str, Term], bad: Fraction, good: Fraction) -> Iterator[float]:
    """The values in the bracket at which a link is tight at the witness. They are exact if it is linear in them."""
    assert claim.sought
    sought = claim.sought.term
    point = {it.term: witness[it.name] for it in claim.variables if it.term is not sought}
    for link in (it for formula in claim.conclusions for it in links(formula)):
        if link.op == "chain" and sought in link.variables:
            slack = apply("add", link.args[0], apply("neg", link.args[1]))
            with suppress(NoValue, ZeroDivisionError):
                first, second = (
                    Fraction(confirmed_digits(closed(slack, {**point, sought: written(end)}), 15))
                    for end in (bad, 2 * good - bad)
                )
                if 0 <= (share := 2 * first / (first - second)) <= 1.01:
                    yield float(bad + share * (good - bad))


def _refuters_bracket(
    claim: Claim, seconds: float, deadline: float
) -> tuple[Fraction, Fraction, Mapping[str, Term]] | None:
    """A value that fails, one near it at which a short search found no counterexample, and the first one's witness."""
    bare, way = pruned(claim, lambda _: False), way_of(claim)
    witnesses: dict[Fraction, Mapping[str, Term]] = {}

    def fails(value: Fraction) -> bool:
        if time.monotonic() > deadline:
            return False
        refuter = refuter_for(at_value(bare, written(value)))
        until = min(time.monotonic() + 3 * seconds / _LOOKS, deadline)
        if found := refuter and refuter.run(seconds * REFUTER_STEPS_A_SECOND / _LOOKS, until):
            witnesses[value] = found.witness
        return bool(found)

    ladder = [Fraction(10) ** (way * power) for power in (-6, -3, -1, 0, 1, 3, 6)]
    place = 3
    failed = fails(ladder[place])
    step = 1 if failed else -1
    while 0 <= place + step < len(ladder) and fails(ladder[place + step]) == failed:
        place += step
    if not 0 <= place + step < len(ladder):
        return None
    bad, good = (ladder[place], ladder[place + step])[::step]
    bad, good = narrowed(bad, good, fails, deadline)
    return bad, good, witnesses[bad]


def narrowed(
    bad: Fraction, good: Fraction, fails: Callable[[Fraction], bool], deadline: float, *, is_whole: bool = False
) -> tuple[Fraction, Fraction]:
    """By bisection at simple numbers. A simple one that holds is often the best, so its neighbour is tried at once."""
    is_fresh = True
    while abs(good - bad) > max(ROOM * min(abs(good), abs(bad)), is_whole, _TINY) and time.monotonic() < deadline:
        if is_fresh and good and len(str(good)) < 6:
            middle = beyond(float(good), 1 if bad > good else -1, ROOM)
        elif bad * good > 0:
            ratio = math.sqrt(max(bad / good, good / bad))
            middle = nearest_simple(math.copysign(math.sqrt(bad * good), good), (1 - 1 / ratio) / 2)
        else:
            middle = Fraction(0) if bad and good else (bad + good) / 1000
        if is_whole:
            middle = min(max(Fraction(round(middle)), min(bad, good) + 1), max(bad, good) - 1)
        is_fresh = not fails(middle)
        bad, good = (bad, middle) if is_fresh else (middle, good)
    return bad, good


def size_of(constant: Term) -> Fraction:
    return Fraction(repr(value_of(constant)))
