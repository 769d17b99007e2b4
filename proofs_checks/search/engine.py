"""Best-first search over a graph of goals. Its budget is counted in steps, and the clock is only a backstop."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from functools import cached_property

import numpy as np

from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search import moves, scrutiny
from proofs_checks.search.algebra import UNIT, AtomTable, Poly, TooLarge, rational_gcd
from proofs_checks.search.context import Context
from proofs_checks.search.facts import Fact, Mismatch
from proofs_checks.search.goals import Goal, Later, Move, Need, Option
from symbolic.terms import substitute, variable

PATIENCE = 0.4  # Doubling the work spent on a move counts against it as much as this cost would.
WEARINESS = 0.05  # So that a small goal that will not yield gives way at last to a much larger one.
CURIOSITY = 0.1  # Doubling the work spent on a goal makes up for this much of the cost of finding more moves.
REPETITION = 1.0
FIRST_DOUBT = 24
MAX_DEPTH = 60
SCRUTINY_AT = (10, 80)  # Steps of work on a goal.
_ANY = variable("#")


class Exhausted(Exception):
    """The steps or the time ran out."""


class Search:
    def __init__(self, steps: int, deadline: float, lemmas_allowed: float = math.inf) -> None:
        self.steps_left, self.deadline = steps, deadline
        self.lemmas_allowed = lemmas_allowed  # So many from the top of `lemmas.bounds`.
        self.table = AtomTable()
        self.nesting = 0  # How many searches are under way, each for a side condition of the last.
        self.floor = -math.inf  # The innermost of them stops with so many steps left.
        self.written: dict[Poly, Poly] = {}  # For a goal from outside, its form before multiplying out.
        self.under_way: set[str] = set()
        self.attempted: Goal | None = None  # The last goal that was set from outside.
        self.is_hopeless: Callable[[int], object] = lambda _: False  # It is asked each time that the work doubles.
        self._spent, self._next_doubt = 0, FIRST_DOUBT

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(0)

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        self._spent += steps
        if self._spent >= self._next_doubt:
            self._next_doubt = 2 * self._spent
            self.steps_left = -1 if self.is_hopeless(self._spent) else self.steps_left
        if self.steps_left < 0 or time.monotonic() > self.deadline:
            raise Exhausted

    def solve(self, ctx: Context, poly: Poly, strict: bool, steps: float = math.inf) -> Fact | None:
        outer, outer_floor = self.nesting, self.floor
        self.nesting, self.floor = outer + 1, max(outer_floor, self.steps_left - steps)
        try:
            goal, back = self._goal(Need(ctx, poly, strict))
            if steps == math.inf:
                self.attempted = goal
            while not goal.fact and not goal.is_active and goal.value < math.inf and self.steps_left > self.floor:
                self._advance(goal, 0)
            return goal.fact and back(goal.fact)
        except TooLarge:
            return None
        finally:
            self.nesting, self.floor = outer, outer_floor

    def _goal(self, need: Need) -> tuple[Goal, Callable[[Fact], Fact]]:
        ctx, given, strict = need
        is_stale = ctx.is_stale(given)
        whole = ctx.cancelled(ctx.normal(given.term).poly if is_stale else given)
        common = common_positive_factor(ctx, whole)
        poly = (whole * common**-1).expanded

        def back(fact: Fact) -> Fact:
            if poly != whole:
                [(monomial, c)] = common
                factors = [sign.fact for sign in [ctx.sign(Poly.of(monomial))] if sign and monomial]
                fact = ctx.combine(whole, [(c, [fact, *factors])], check=False)
            if is_stale:
                formula = Fact(given, fact.strict, fact.proof).formula
                return Fact(given, fact.strict, ctx.proof_of(formula, fact))
            return ctx.restate(given, fact)

        if (poly, strict) not in ctx.goals:
            goal = ctx.goals[poly, strict] = Goal(ctx, poly, strict)
            goal.fact = ctx.evident(poly, strict)
            if not is_stale and (written := self.written.get(given, given)) != whole:
                goal.written = written * common**-1
            if ctx.parent and (poly, strict) in ctx.parent.goals:  # Its moves have mostly been tried there.
                goal.value = goal.difficulty = goal.difficulty + REPETITION
            if not goal.fact and len(poly.variables) == 1 and _is_renamed_ancestor(ctx, poly):
                goal.value = goal.difficulty = goal.difficulty + 3 * REPETITION
            if not ctx.points.count:
                goal.value = min(goal.value, 11.0)
            return goal, back
        return ctx.goals[poly, strict], back

    def _advance(self, goal: Goal, depth: int) -> None:
        """Do one step of work somewhere under the goal."""
        goal.is_active = True
        goal.work += 1
        try:
            if goal.ctx.absurdity:
                goal.fact = goal.ctx.from_absurdity(goal.poly, goal.ctx.absurdity)
                return
            if self.nesting == 1 and depth and _is_seen_false(goal):
                goal.options = []
            elif goal.options is None:
                goal.options = []
                self._discover(goal, Later(0, lambda: moves.for_goal(goal)))
            elif (option := self._best(goal)) is None or depth > MAX_DEPTH:
                self.spend(1)
                goal.value += 2  # Every way on leads back to a goal above it.
                return
            elif isinstance(option.source, Later):
                goal.options.remove(option)
                self._discover(goal, option.source)
            else:
                option.work += 1
                if unproved := [subgoal for subgoal, _ in option.subgoals if not subgoal.fact]:
                    subgoal = min(unproved, key=lambda g: g.work - g.value)
                    self._advance(subgoal, depth + 1)
                    if subgoal.fact:  # Work that bore fruit no longer counts against the move.
                        option.work = max(0, option.work - subgoal.work)
                self._settle(goal, option)
            onward = [self._value(goal, option) for option in goal.options if not _is_circular(option)]
            goal.value = min(onward, default=goal.value + 2 if goal.options else math.inf)
        finally:
            goal.is_active = False

    def _value(self, goal: Goal, option: Option) -> float:
        if isinstance(option.source, Later):
            return option.source.cost + goal.difficulty
        values = [subgoal.value for subgoal, _ in option.subgoals if not subgoal.fact]
        if len(values) < 2:
            return option.source.cost + values[0] if values else 0.0
        # The works add up, and the values are their logarithms.
        top = max(values)
        return (
            option.source.cost + top + (0.5 * math.log2(sum(2 ** (v - top) for v in values)) if top < math.inf else 0)
        )

    def _best(self, goal: Goal) -> Option | None:
        best, least = None, math.inf
        for option in goal.options or ():
            score = (
                self._value(goal, option) + PATIENCE * math.log2(1 + option.work) + WEARINESS * math.sqrt(option.work)
            )
            if isinstance(option.source, Later):
                score -= CURIOSITY * math.log2(1 + goal.work)
            if score < least and not _is_circular(option):
                best, least = option, score
        return best

    def _discover(self, goal: Goal, later: Later) -> None:
        self.spend(1)
        assert goal.options is not None
        seen = {tuple(subgoal for subgoal, _ in option.subgoals) for option in goal.options}
        try:
            for source in later.find():
                option = Option(source)
                if isinstance(source, Move):
                    option.subgoals = [self._goal(need) for need in source.needs]
                    subgoals = tuple(subgoal for subgoal, _ in option.subgoals)
                    if subgoals and (subgoals in seen or goal in subgoals):
                        continue
                    seen.add(subgoals)
                goal.options.append(option)
                self._settle(goal, option)
                if goal.fact:
                    return
                if isinstance(source, Move) and source.is_forced and option in goal.options:
                    goal.options = [option]
                    return
        except (TooLarge, Mismatch, Refusal):
            pass  # Whatever else it would have found is given up.

    def _settle(self, goal: Goal, option: Option) -> None:
        if isinstance(option.source, Later) or not all(subgoal.fact for subgoal, _ in option.subgoals):
            return
        assert goal.options is not None
        goal.options.remove(option)
        try:
            fact = option.source.finish([back(subgoal.fact) for subgoal, back in option.subgoals if subgoal.fact])
            if fact.strict >= goal.strict:
                goal.fact = goal.ctx.known.polys[goal.poly] = goal.ctx.restate(goal.poly, fact)
                goal.options = [option]
        except (TooLarge, Mismatch):
            pass


def _is_renamed_ancestor(ctx: Context, poly: Poly) -> bool:
    """Whether a context above has the same goal in another variable, as when derivatives of `sin` come round."""
    [x] = poly.variables
    shape = substitute(poly.term, {x.term: _ANY})
    ctx.shapes.setdefault(shape, x)
    return any(context.shapes.get(shape, x) != x for context in ctx.lineage())


def _is_circular(option: Option) -> bool:
    return any(subgoal.is_active for subgoal, _ in option.subgoals)


def common_positive_factor(ctx: Context, poly: Poly) -> Poly:
    """Brackets that are under only some terms stay there: clearing them is a move of its own."""
    if not poly:
        return UNIT
    rows = [dict(monomial) for monomial in poly.terms]
    candidates = [
        atom
        for atom in poly.atoms
        if atom.kind == "prime"
        or all(atom in row for row in rows)
        or (atom.kind != "sum" and any(row.get(atom, 0) < 0 for row in rows))
    ]
    common = poly.common_factor([atom for atom in candidates if (len(poly) > 1 and ctx.is_positive(atom))])
    if any(atom.kind == "prime" for atom in common.atoms):  # Dividing by a root of 2 may leave a half.
        common = common * rational_gcd((poly * common**-1).expanded.terms.values())
    return common


def _is_seen_false(goal: Goal) -> bool:
    return not goal.ctx.points.allows(goal.poly) or (goal.work in SCRUTINY_AT and scrutiny.is_false(goal))
