"""Tests of bounds that hold with high probability, or in expectation."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bounds import api
from bounds.testing.arguments import by_variable, count, merged, point_of, real, subject_of
from bounds.testing.assertions import TOLERANCE, Comparison, heading
from bounds.testing.domains import Domain, between, ends_of, warn
from bounds.testing.evidence import betting_p_value, binomial_p_value
from numeric.arrays.evaluate import shape
from numeric.errors import NoValue
from symbolic.claims import Claim, Definition, Statement, Variable, links
from symbolic.errors import InputError
from symbolic.terms import Term, relation, subterms, variable
from symbolic.text import to_text

FALSE_ALARM = 1e-6
_OBSERVED = variable("(the trial's result)")  # No file can declare this name.
_NOT_NEGATIVE = ("abs", "norm", "fro", "op", "l1", "linf", "kl", "sv", "sqrt", "exp")

Trial = Callable[[np.random.Generator], Any]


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
    delta, level = real("delta", delta, 0, 1, ends=False), real("false_alarm", false_alarm, 0, 1, ends=False)
    claim, given = _as_claim(bound), merged(values, named)
    ends = (-math.inf, math.inf) if within is None else ends_of("within", within)
    if not {"delta", "δ"} & given.keys() and any(declared.name in ("delta", "δ") for declared in claim.variables):
        given["delta"] = delta
    made = _Runs.of(claim, trial, given, runs, seed, tolerance, scale)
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
    claim, level = _as_claim(bound), real("false_alarm", false_alarm, 0, 1, ends=False)
    ends = (-math.inf, math.inf) if within is None else ends_of("within", within)
    orders = _orders(claim)
    made = _Runs.of(claim, trial, merged(values, named), runs, seed, tolerance, scale)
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


@dataclass(frozen=True)
class _Runs:
    """The results of the trials, at each of which the claim applies. `fixed` holds what the trial does not return."""

    claim: Claim
    comparisons: list[Comparison]
    fixed: dict[Term, Any]
    seed: int

    @staticmethod
    def of(
        claim: Claim, trial: Trial, given: dict[str, object], runs: int, seed: int, tolerance: float, scale: object
    ) -> _Runs:
        __tracebackhide__ = True
        if not callable(trial):
            raise InputError(f"expected a function of a random generator for `trial`, but found {trial!r:.80}")
        if not isinstance(seed, numbers.Integral) or seed < 0:
            raise InputError(f"expected an integer from 0 for `seed`, but found {seed!r}")
        Comparison.at({}, tolerance, scale)
        made = _Runs(claim, [], point_of(claim, given, ()), seed)
        for place in range(count("runs", runs)):
            result = trial(np.random.default_rng([seed, place]))
            if claim.variables[-1:] and claim.variables[-1].term is _OBSERVED and not isinstance(result, Mapping):
                result = {_OBSERVED.value.name: result}
            if not isinstance(result, Mapping):
                raise InputError(f"expected `trial` to return values by name, but found {result!r:.80}")
            for twice in by_variable(claim, merged(result, {})).keys() & by_variable(claim, given).keys():
                raise InputError(f"expected one value for `{twice!r}`, but it is both given and returned by `trial`")
            made.comparisons.append(Comparison.at(point_of(claim, {**given, **result}), tolerance, scale))
            if unmet := made.comparisons[-1].unmet(claim):
                raise AssertionError(f"{heading(claim)} does not apply: {unmet}\n{made.replay(place)}")
        return made

    def is_random(self, term: Term) -> bool:
        return not term.variables <= self.fixed.keys()

    def side(self, term: Term, within: tuple[float, float]) -> tuple[Any, float, float]:
        """Its value in each run, and the ends of a range that is known before any run."""
        found = []
        for place, comparison in enumerate(self.comparisons):
            try:
                found.append(comparison.values(term))
            except NoValue as error:
                message = f"`{to_text(error.term)}` has no value: {error.reason}"
                raise AssertionError(f"{heading(self.claim)} fails: {message}\n{self.replay(place)}") from None
        if not self.is_random(term):
            return np.array(found), found[0], found[0]
        low, high = self._evident_range(term)
        low, high = max(low, within[0]), min(high, within[1])
        for place, (value, comparison) in enumerate(zip(found, self.comparisons, strict=True)):
            allowed = comparison.tolerance * comparison.values.size(term)
            if not low - allowed <= value <= high + allowed:
                message = f"`{to_text(term)}` is {value:.12g}, outside its stated range [{low:g}, {high:g}]"
                raise AssertionError(f"{heading(self.claim)} does not apply: {message}\n{self.replay(place)}")
        return np.clip(found, low, high), low, high

    def replay(self, place: int) -> str:
        return f"To replay that run:\n    trial(numpy.random.default_rng([{self.seed}, {place}]))"

    def _evident_range(self, term: Term) -> tuple[float, float]:
        while term.op == "let":
            term = term.args[0]
        for declared in (declared for declared in self.claim.variables if declared.term is term):
            low, high = (
                self.comparisons[0].values(end) if end and not self.is_random(end) else way * math.inf
                for end, way in ((declared.low, -1), (declared.high, 1))
            )
            return low, high
        is_square = term.op == "pow" and term.args[1].op == "num" and term.args[1].value % 2 == 0
        return 0.0 if is_square or term.op in _NOT_NEGATIVE else -math.inf, math.inf


def _as_claim(bound: object) -> Claim:
    """A definition stands for the claim that it bounds the trial's result from above."""
    subject = subject_of(bound)
    if not isinstance(subject, Definition):
        return subject
    if shape(subject.term):
        raise InputError(f"expected a scalar bound, but `{subject.name}` is a vector or a matrix")
    goal = Statement(relation(_OBSERVED, "<=", subject.term), subject.position)
    variables = (*subject.variables, Variable(_OBSERVED, subject.position))
    return Claim(subject.name, "", variables, (), (goal,), subject.position)


def _orders(claim: Claim) -> list[Term]:
    """What is shown, as links `a <= b`. An equation is two of them."""
    if any(term.op == "or" for term in subterms(*claim.conclusions)):
        raise InputError(f"expected no `or` under an expectation, but found one in claim {claim.id}")
    orders = []
    for link in (link for goal in claim.conclusions for link in links(goal)):
        (symbol,), (left, right) = link.value, link.args
        if symbol == "!=" or shape(left):
            raise InputError(f"expected `<=`, `=` or `>=` between scalars, but found `{to_text(link)}`")
        orders += [relation(left, "<=", right)] * (">" not in symbol) + [relation(right, "<=", left)] * (
            "<" not in symbol
        )
    return orders


def _ratios(excesses: Any, room: float) -> Any:
    if room > 0:
        return excesses / room
    return np.where((excesses > 0) | (room < 0), math.inf, 0.0)


def _verdict(chance: float, level: float) -> str:
    return f"If it were true, evidence this strong would have a chance of at most {chance:.2g}; the limit is {level:g}."
