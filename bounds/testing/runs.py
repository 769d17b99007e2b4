"""The results of a user's random trials, as points of a claim."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bounds.testing.arguments import by_variable, count, merged, point_of, subject_of
from bounds.testing.assertions import Comparison, heading
from numeric.errors import NoValue
from symbolic.claims import Claim, Definition, Statement, Variable
from symbolic.errors import InputError
from symbolic.terms import Term, relation, variable
from symbolic.text import to_text
from symbolic.text.forms import shape

_OBSERVED = variable("(the trial's result)")  # No file can declare this name.
_NOT_NEGATIVE = ("abs", "norm", "fro", "op", "l1", "linf", "kl", "sv", "sqrt", "exp")

Trial = Callable[[np.random.Generator], Any]


@dataclass(frozen=True)
class Runs:
    """The results of the trials, at each of which the claim applies. `fixed` holds what the trial does not return."""

    claim: Claim
    comparisons: list[Comparison]
    fixed: dict[Term, Any]
    seed: int

    @staticmethod
    def of(
        claim: Claim, trial: Trial, given: dict[str, object], runs: int, seed: int, tolerance: float, scale: object
    ) -> Runs:
        __tracebackhide__ = True
        if not callable(trial):
            raise InputError(f"expected a function of a random generator for `trial`, but found {trial!r:.80}")
        Comparison.at({}, tolerance, scale)
        made = Runs(claim, [], point_of(claim, given, ()), count("seed", seed, 0))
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


def as_claim(bound: object) -> Claim:
    """A definition stands for the claim that it bounds the trial's result from above."""
    subject = subject_of(bound)
    if not isinstance(subject, Definition):
        return subject
    if shape(subject.term):
        raise InputError(f"expected a scalar bound, but `{subject.name}` is a vector or a matrix")
    goal = Statement(relation(_OBSERVED, "<=", subject.term), subject.position)
    variables = (*subject.variables, Variable(_OBSERVED, subject.position))
    return Claim(subject.name, "", variables, (), (goal,), subject.position)
