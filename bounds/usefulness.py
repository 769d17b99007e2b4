"""Whether a bound is any use: its rate in each parameter, and the value of one at which it reaches a target."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from decimal import Context, Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from bounds.evaluation import truth_at, value_at
from bounds.points import point_for
from symbolic.claims import Claim, Definition, Statement, Variable
from symbolic.errors import InputError, did_you_mean
from symbolic.terms import SCALAR_SORTS, Term, apply, number, relation
from symbolic.text import to_text
from symbolic.text.forms import is_formula
from symbolic.text.names import spelt_out

_DECADES = (*range(31), 40, 60, 100, 150, 200, 300)
_MOST_DIGITS = 100


def sympy_rates(definition: Definition) -> dict[str, Any]:
    """By the name of each parameter that can tend to a limit."""
    from symbolic.algebra.growth import limit_of, rate_of

    if is_formula(definition.body) or any(it.sort not in SCALAR_SORTS for it in definition.variables):
        return {}
    variables = [it for it in definition.variables if it.term in definition.term.variables and limit_of(it)]
    return {it.name: rate_of(definition.term, definition.variables, it) for it in variables}


def rates(definition: Definition) -> dict[str, Term]:
    import sympy

    from symbolic.algebra import claim_from_sympy

    found = {}
    with suppress(InputError):  # SymPy cannot hold the bound.
        for name, rate in sympy_rates(definition).items():
            found[name] = claim_from_sympy(sympy.Eq(rate, 0, evaluate=False)).conclusions[0].args[0]
    return found


def rates_in_words(definition: Definition) -> list[str]:
    from symbolic.algebra.growth import limit_of

    if not (found := rates(definition)):
        raise InputError(
            f"expected a bound in scalar parameters that can tend to a limit, but `{definition.name}` has none"
        )
    return [
        f"{it.name} -> {limit_of(it)}: {to_text(found[it.name])}" for it in definition.variables if it.name in found
    ]


def written(value: Decimal) -> str:
    return f"{value:f}" if -7 < value.adjusted() < 16 or value.as_tuple().exponent == 0 else f"{value:e}"


def reaching(definition: Definition, target: Definition) -> Claim:
    """That the bound is at most the target."""
    variables = {it.term: it for it in (*target.variables, *definition.variables)}
    goal = Statement(relation(definition.term, "<=", target.body), definition.position)
    return Claim(definition.name, "", tuple(variables.values()), (), (goal,), definition.position)


class Crossing(NamedTuple):
    """The goals hold at `holds` and fail at its neighbour `fails`. `others` counts further changes that were seen."""

    holds: Decimal
    fails: Decimal
    others: int

    def in_words(self, claim: Claim, name: str) -> str:
        goal = " and ".join(map(to_text, claim.conclusions))
        others = f"; it also changes in {self.others} other place{'s' * (self.others > 1)}" if self.others else ""
        return f"{goal} holds at {name} = {written(self.holds)}, and fails at {written(self.fails)}{others}"


def crossing(claim: Claim, name: str, values: Mapping[str, object], digits: int) -> Crossing:
    """The first value at which the goals start to hold, or else the last at which they still do."""
    if not isinstance(digits, int) or not 1 <= digits <= _MOST_DIGITS:
        raise InputError(f"expected from 1 to {_MOST_DIGITS} digits to solve to, but found {digits!r}")
    goal = apply("and", *claim.conclusions)
    free = {spelt_out(it.name): it for it in claim.variables if it.sort in SCALAR_SORTS and it.term in goal.variables}
    if (declared := free.get(spelt_out(name))) is None:
        advice = did_you_mean(name, free) or f"; it has {', '.join(free) or 'none'}"
        raise InputError(f"expected a scalar variable of `{claim.id}` to solve for, but found `{name}`{advice}")
    if spelt_out(name) in map(spelt_out, values):
        raise InputError(f"expected no value for `{name}`, since it is solved for")
    point = point_for(claim, {**values, name: 1})
    limits = [limit for limit in declared.limits if limit.variables <= point.keys()]

    def holds(value: Decimal) -> bool | None:
        there = point | {declared.term: number(Fraction(value))}
        return truth_at(goal, there) if all(truth_at(limit, there) for limit in limits) else None

    context = Context(prec=1000 if declared.sort == "int" else digits)
    grid = sorted({context.plus(value) for value in _grid(declared, point)})
    seen = [(value, truth) for value in grid if (truth := holds(value)) is not None]
    changes = [(one, other) for one, other in pairwise(seen) if one[1] != other[1]]
    if not changes:
        state = "has no value" if not seen else "holds" if seen[0][1] else "fails"
        span = f", from {seen[0][0]:.3g} to {seen[-1][0]:.3g}" if seen else ""
        raise InputError(f"found no crossing: `{to_text(claim.conclusions[0])}` {state} at each {name} tried{span}")
    change = next((change for change in changes if change[1][1]), changes[0])
    (good, _), (bad, _) = sorted(change, key=lambda end: not end[1])
    return Crossing(*_narrowed(holds, good, bad, context if declared.sort == "real" else None), len(changes) - 1)


def _grid(declared: Variable, point: Mapping[Term, Term]) -> Iterator[Decimal]:
    """Dense near 0 and near the ends of the range."""
    ends = [end for end in (declared.low, declared.high) if end and end.variables <= point.keys()]
    centres = {Decimal(0), *(Decimal(value_at(end, dict(point), 30)) for end in ends)}
    powers = {*_DECADES, *(-power for power in _DECADES if declared.sort == "real")}
    steps = [Decimal(0), *(Decimal(f"{lead}e{power}") for power in powers for lead in (1, 2, 5, -1, -2, -5))]
    wide = Context(prec=1000)
    for value in (wide.add(centre, step) for centre in centres for step in steps):
        yield value.to_integral_value() if declared.sort == "int" else value


def _narrowed(
    holds: Callable[[Decimal], bool | None], good: Decimal, bad: Decimal, context: Context | None
) -> tuple[Decimal, Decimal]:
    """By bisection, to neighbours at the precision of the context, or among the integers if there is none."""
    wide = Context(prec=1000)
    while True:
        middle = wide.divide(wide.add(good, bad), 2)
        middle = context.plus(middle) if context else middle.to_integral_value()
        if middle in (good, bad) or (context and 0 in (good, bad)):
            return (
                (context.normalize(good), context.normalize(bad))
                if context
                else (Decimal(int(good)), Decimal(int(bad)))
            )
        good, bad = (middle, bad) if holds(middle) else (good, middle)
