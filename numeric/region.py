"""The set of points that meet some constraints, with equations solved for a variable where that is possible."""

from __future__ import annotations

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from numeric.batch import SHORT_SUM, Points
from numeric.floats import Floats
from numeric.margins import conjuncts
from numeric.solving import is_whole, minus, slope, solutions
from symbolic.terms import Term, substitute, subterms

_DEEPEST_SOLUTION = 60


@dataclass
class Span:
    """The constant bounds of a variable, in floats."""

    low: float = -math.inf
    high: float = math.inf
    low_open: bool = True
    high_open: bool = True


class Region:
    """`free` variables vary under the `constraints`; each `solved` one is a term in them. `given` is all as it came."""

    def __init__(self, variables: Sequence[Term], formulas: Sequence[Term], longest_sum: int = SHORT_SUM) -> None:
        self.given = list(dict.fromkeys(part for formula in formulas for part in conjuncts(formula)))
        mentioned = (term for term in subterms(*self.given) if term.op == "var")
        self.variables = list(dict.fromkeys((*variables, *mentioned)))
        self.longest_sum = longest_sum
        self.free = list(self.variables)
        self.constraints = list(self.given)
        self.solved: dict[Term, Term] = {}
        self.spans = {variable: Span() for variable in self.variables}
        self.ranges: set[Term] = set()  # The constraints that the spans stand for.
        self._narrow_spans()
        while self._solve_an_equation():
            self._narrow_spans()

    def completed(self, points: Points, count: int) -> Points:
        """Points of the free variables, with the solved ones added."""
        floats = Floats(points, self.longest_sum)
        solved = {variable: floats(term) + np.zeros(count) for variable, term in self.solved.items()}
        return {variable: solved[variable] if variable in solved else points[variable] for variable in self.variables}

    def where(self, variable: Term, value: Term, settles: Term | None = None) -> Region:
        """The part in which a free variable equals a term in the other free ones, which `settles` one constraint."""
        part = copy(self)
        part.constraints = [constraint for constraint in self.constraints if constraint is not settles]
        part._put(variable, value)
        part.given = part.constraints
        return part

    def _narrow_spans(self) -> None:
        for link in self.constraints:
            if link in self.ranges or link.value not in ((">",), (">=",)) or len(link.variables) != 1:
                continue
            (variable,), is_open = link.variables, link.value == (">",)
            rate, ends = slope(minus(*link.args), variable), solutions(link.args[0], link.args[1], variable)
            if rate is None or rate.variables or len(ends) != 1:
                continue
            with np.errstate(all="ignore"):
                way, end = float(np.sign(Floats({})(rate))), float(Floats({})(ends[0]))
            if not (abs(way) == 1 and math.isfinite(end)):
                continue
            self.ranges.add(link)
            if variable.value.sort == "int":
                # An end such as 7/0.07 may come out a hair past the integer that it is.
                end = float(round(end)) if abs(end - round(end)) <= 1e-15 * abs(end) else end
                end, is_open = way * (math.floor(way * end) + 1 if is_open else math.ceil(way * end)) + 0.0, False
            span = self.spans[variable]
            if way > 0 and (end, is_open) > (span.low, span.low_open):
                span.low, span.low_open = end, is_open
            if way < 0 and (-end, is_open) > (-span.high, span.high_open):
                span.high, span.high_open = end, is_open

    def _solve_an_equation(self) -> bool:
        choices = [
            (self._cost(variable, solution), link, variable, solution)
            for link in self.constraints
            if link.value == ("=",)
            for variable in reversed(self.free)
            if (solution := self._only_solution(link, variable)) is not None
        ]
        if not choices:
            return False
        _, link, variable, solution = min(choices, key=lambda choice: choice[0])
        self.constraints.remove(link)
        self._put(variable, solution)
        return True

    def _put(self, variable: Term, solution: Term) -> None:
        values = {variable: solution}
        self.free = [other for other in self.free if other is not variable]
        self.solved = {other: substitute(term, values) for other, term in self.solved.items()} | values
        self.constraints = [substitute(other, values) for other in self.constraints]

    def _only_solution(self, link: Term, variable: Term) -> Term | None:
        found = solutions(link.args[0], link.args[1], variable)
        if len(found) == 2 and self.spans[variable].low >= 0 and found[1].op == "neg":
            found = found[:1]
        if len(found) != 1 or found[0].depth > _DEEPEST_SOLUTION:
            return None
        flat = (part for part in subterms(link) if part.op in ("min", "max", "floor", "ceil"))
        if any(variable in part.variables for part in flat):
            return None  # It may have a whole interval of solutions.
        if found[0].op == "num" and len(link.variables) > 1:
            return None  # As in x*y = 0, another variable can solve it too.
        return found[0] if variable.value.sort != "int" or is_whole(found[0]) else None

    def _cost(self, variable: Term, solution: Term) -> tuple[int, int]:
        """Solve for a variable with few bounds, which the solution is then likely to meet."""
        span = self.spans[variable]
        return math.isfinite(span.low) and math.isfinite(span.high), solution.depth
