"""Tests of bounds that hold with high probability, or in expectation."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bounds import api
from bounds.testing.arguments import merged, real
from bounds.testing.assertions import TOLERANCE, heading
from bounds.testing.domains import Domain, between, ends_of, warn
from bounds.testing.evidence import betting_p_value, binomial_p_value
from bounds.testing.runs import Runs, Trial, as_claim
from symbolic.claims import Claim, links
from symbolic.errors import InputError
from symbolic.terms import Term, relation, subterms
from symbolic.text import to_text
from symbolic.text.forms import shape

FALSE_ALARM = 1e-6


def assert_with_probability(
    bound: api.Claim | api.Definition,
    trial: Trial,
    values: Mapping[str, object] | None = None,
    /,
    *,
    delta: float,
    runs: int = 200,
    within: tuple[float, float] | None = None,
    false_alarm: float = FALSE_ALARM,
    seed: int = 0,
    tolerance: float = TOLERANCE,
    scale: float | None = None,
    **named: object,
) -> None:
    """Test that a run meets the bound with probability at least 1 - delta, by the exact binomial tail.

    `trial(rng)` returns the measured values of a claim by name, or a number that a definition bounds from above.
    `delta` is also the value of a variable of that name, unless `values` has one. If the runs are independent and
    the statement is true, the test fails with probability at most `false_alarm`.
    `within` is the range of what is measured, and serves only to warn of a bound that nothing in it breaks.
    """
    __tracebackhide__ = True
    claim, level, ends = _stated(bound, false_alarm, within)
    delta, given = real("delta", delta, 0, 1, ends=False), merged(values, named)
    if not {"delta", "δ"} & given.keys() and any(declared.name in ("delta", "δ") for declared in claim.variables):
        given["delta"] = delta
    made = Runs.of(claim, trial, given, runs, seed, tolerance, scale)
    faults = {
        place: fault
        for place, comparison in enumerate(made.comparisons)
        if (fault := next(filter(None, map(comparison.fault, claim.conclusions)), None))
    }
    if (chance := binomial_p_value(len(faults), runs, delta)) <= level:
        first = min(faults)
        raise AssertionError(
            f"{heading(claim)} fails in {len(faults)} of {runs} runs, where a share of {delta:g} may fail\n"
            f"{_verdict(chance, level)}\nThe first to fail:\n{faults[first]}\n{made.replay(first)}"
        )
    if binomial_p_value(runs, runs, delta) > level:
        needed = max(2, math.ceil(math.log(level) / math.log(delta)))
        warn(claim, f"it takes at least {needed} runs to tell a share of {delta:g} from all of them", 3)
    elif not faults:
        sides = [side for goal in claim.conclusions for link in links(goal) for side in link.args]
        limits = [limit for side in sides if made.is_random(side) and not shape(side) for limit in between(side, *ends)]
        if not Domain(claim, made.fixed, tuple(limits)).can_fail():
            warn(claim, "no result of a trial was found that breaks it", 3)


def assert_in_expectation(
    bound: api.Claim | api.Definition,
    trial: Trial,
    values: Mapping[str, object] | None = None,
    /,
    *,
    runs: int = 1000,
    within: tuple[float, float] | None = None,
    false_alarm: float = FALSE_ALARM,
    seed: int = 0,
    tolerance: float = TOLERANCE,
    scale: float | None = None,
    **named: object,
) -> None:
    """Test that each link holds between the expectations of its sides, by betting against it.

    `trial(rng)` returns the measured values of a claim by name, or a number that a definition bounds from above.
    `within` is a range that the measured sides can never leave. Under an upper bound only its lower end is needed,
    and a declared range or a norm supplies that. If the runs are independent and the statement is true, the test
    fails with probability at most `false_alarm`, whatever the distribution and the number of runs.
    """
    __tracebackhide__ = True
    claim, level, ends = _stated(bound, false_alarm, within)
    orders = _orders(claim)
    made = Runs.of(claim, trial, merged(values, named), runs, seed, tolerance, scale)
    for order in orders:
        if not made.is_random(order) and (fault := made.comparisons[0].fault(order)):
            raise AssertionError(f"{heading(claim)} fails\n{fault}")
    orders = list(filter(made.is_random, orders))
    if not orders:
        raise InputError(f"expected `trial` to return a value that claim {claim.id} shows something about")
    level_each, testable = level / len(orders), False
    for order in orders:
        (lesser, low, most), (greater, least, high) = (made.side(side, ends) for side in order.args)
        if math.isinf(high - low):
            missing = f"a lower end for `{to_text(order.args[0])}`" if math.isinf(low) else "an upper end"
            raise InputError(
                f"expected `within` to give {missing}: without it no number of runs tests `{to_text(order)}`"
            )
        # The excess of the lesser side, moved and scaled to be at least 0, with mean at most 1 if the link holds.
        room = high - low + tolerance * (abs(high) + abs(low) if scale is None else scale)
        ratios = _ratios((lesser - low) + (high - greater), room)
        if (chance := betting_p_value(ratios, level_each) * len(orders)) <= level:
            worst = int(np.argmax(lesser - greater))
            raise AssertionError(
                f"{heading(claim)} fails in expectation over {runs} runs\n    {to_text(order)}\n"
                f"    mean left    {lesser.mean():.6g}\n    mean right   {greater.mean():.6g}\n"
                f"{_verdict(chance, level)}\nThe worst run has {lesser[worst]:.6g} against {greater[worst]:.6g}.\n"
                f"{made.replay(worst)}"
            )
        extreme = _ratios(np.full(runs, (most - low) + (high - least)), room)
        testable = testable or betting_p_value(extreme, level_each) <= level_each
    if not testable:
        warn(claim, f"{runs} runs would pass even if each gave the worst result in its range", 3)


def _stated(bound: object, false_alarm: object, within: object) -> tuple[Claim, float, tuple[float, float]]:
    """The claim, the level of its test, and the range of what is measured."""
    ends = (-math.inf, math.inf) if within is None else ends_of("within", within)
    return as_claim(bound), real("false_alarm", false_alarm, 0, 1, ends=False), ends


def _orders(claim: Claim) -> list[Term]:
    """What is shown, as links `a <= b`. An equation is two of them."""
    if any(term.op == "or" for term in subterms(*claim.conclusions)):
        raise InputError(f"expected no `or` under an expectation, but found one in claim {claim.id}")
    orders = []
    for link in (link for goal in claim.conclusions for link in links(goal)):
        (symbol,), (left, right) = link.value, link.args
        if symbol == "!=" or shape(left):
            raise InputError(f"expected `<=`, `=` or `>=` between scalars, but found `{to_text(link)}`")
        if ">" not in symbol:
            orders.append(relation(left, "<=", right))
        if "<" not in symbol:
            orders.append(relation(right, "<=", left))
    return orders


def _ratios(excesses: Any, room: float) -> Any:
    if room > 0:
        return excesses / room
    return np.where((excesses > 0) | (room < 0), math.inf, 0.0)


def _verdict(chance: float, level: float) -> str:
    chance = max(chance, 1e-300)  # It may have underflowed.
    return f"If it were true, evidence this strong would have a chance of at most {chance:.2g}; the limit is {level:g}."
