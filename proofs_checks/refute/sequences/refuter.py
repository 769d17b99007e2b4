"""Short sequences go to the scalar and matrix refuters, one variable for each value. Long ones are tried by form."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import count

import numpy as np

from numeric.errors import NoValue
from proofs_checks.kernel import Refusal
from proofs_checks.refute.effort import OutOfTime
from proofs_checks.refute.matrices import MatrixRefuter
from proofs_checks.refute.matrices.problem import Sizes
from proofs_checks.refute.refuter import Counterexample, Refuter
from proofs_checks.refute.resumable import Resumable
from proofs_checks.refute.sequences.instances import Instance
from proofs_checks.refute.sequences.lengths import Lengths
from proofs_checks.refute.sequences.profiles import Survey
from proofs_checks.refute.sequences.witnesses import certified
from proofs_checks.search import certify
from symbolic.claims import Claim
from symbolic.errors import InputError
from symbolic.terms import Term, subterms
from symbolic.text.tables import rows_of

Task = Callable[[], object]

_LONG = (4, 6, 9, 16, 25, 36, 49, 64, 100, 144, 196)  # Squares keep a step size of 1/sqrt(T) rational.
_FIRST_LOOK = 15_000
_STEPS_PER_WITNESS = 20_000
# A hypothesis for all values of a type, or a recurrence among irrationals, needs the prover and often fails there.
_BEFORE_DOUBTFUL = 500_000
_IRRATIONAL = ("sqrt", "pow", "exp", "log", "norm")


class SequenceRefuter(Resumable):
    def __init__(self, claim: Claim) -> None:
        super().__init__(claim)
        self._random = np.random.default_rng(0)
        self._instances: dict[tuple[int, ...], Instance | None] = {}
        self._refuters: dict[Instance, Refuter | MatrixRefuter | None] = {}
        self._postponed: list[Task] = []  # The first doubtful point is likely the smallest.
        self._tasks = self._schedule()
        self._task: Task | None = None  # One that the clock cuts short is begun again.
        if any(term.op == "E" for term in subterms(*claim.hypotheses, *claim.conclusions)):
            import_module("symbolic.algebra.moments")  # Loading SymPy would use up the first look.

    def run(self, steps: float, deadline: float) -> Counterexample | None:
        """Go on until so many steps are spent in all. An undefined point is kept while a false one is looked for."""
        self.effort.deadline = deadline
        with np.errstate(all="ignore"), suppress(OutOfTime):
            while self.effort.steps < steps and not (self.found and self.found.verdict == "refuted"):
                self.effort.spend(500)
                self._task = self._task or next(self._tasks, None)
                if self._task is None:
                    break
                self._task()
                self._task = None
        return self.found

    def _schedule(self) -> Iterator[Task]:
        """Yields tasks that have not begun, so that running out of time in one does not end the schedule."""
        lengths = Lengths(self.claim)
        short = list(lengths.short())
        if not short:
            return
        yield from (partial(self._survey, each) for each in short[:6])
        if not any(self._instances.values()) and not any(map(self._instance, short)):
            return
        kinds, spent = (self._short(short), self._long(lengths, short)), [0.0, 0.0]
        while True:  # The two kinds get as many steps each.
            while self._postponed and self.effort.steps >= _BEFORE_DOUBTFUL:
                yield self._postponed.pop(0)
            kind, before = int(spent[1] < spent[0]), self.effort.steps
            yield next(kinds[kind])
            spent[kind] += self.effort.steps - before

    def _short(self, short: list[Sizes]) -> Iterator[Task]:
        for turn in count(1):
            yield from (partial(self._delegate, each, _FIRST_LOOK * turn**2) for each in short[: 2 + 4 * turn])

    def _long(self, lengths: Lengths, short: list[Sizes]) -> Iterator[Task]:
        for turn in count():
            start = short[self._random.integers(min(len(short), 1 + 3 * turn))]
            for length in _LONG[: None if lengths.counts else 2 + min(turn, 1)]:
                grown = lengths.long(start, length, self._random, is_usual=turn % 2 == 0)
                yield partial(self._survey, grown or short[self._random.integers(len(short))])

    def _instance(self, lengths: Sizes) -> Instance | None:
        if (key := tuple(lengths.values())) not in self._instances:
            self._instances[key] = None
            self.effort.spend(2000)
            with suppress(NoValue, RecursionError):
                instance = self._instances[key] = Instance(self.claim, lengths)
                unrolled = instance.unrolled  # The weights are about microseconds.
                self.effort.spend(8 * unrolled.instances + 100 * unrolled.products + 300 * len(instance.variables))
        return self._instances[key]

    def _survey(self, lengths: Sizes) -> None:
        if instance := self._instance(lengths):
            survey = Survey(instance, self._random, self.effort)
            self.admissible = self.admissible or (survey.admissible and instance.is_complete)
            for verdict in ("refuted", "undefined"):
                if any(self._settled(instance, verdict, *point) for point in survey.candidates(verdict)):
                    return

    def _delegate(self, lengths: Sizes, steps: float) -> None:
        """Give the claim at these lengths so many more steps with the refuter of its kind."""
        if not (instance := self._instance(lengths)):
            return
        if instance not in self._refuters:
            self._refuters[instance] = _refuter_for(instance.as_claim())
        if not (refuter := self._refuters[instance]):
            return
        before, points = refuter.effort.steps, refuter.effort.points
        found = refuter.run(before + steps, self.effort.deadline)
        self.effort.steps += refuter.effort.steps - before
        self.effort.points += refuter.effort.points - points
        if found:
            self._settled(instance, found.verdict, {x.term: found.witness[x.name] for x in refuter.claim.variables})

    def _settled(
        self, instance: Instance, verdict: str, free: Mapping[Term, Term], tight: frozenset[Term] | None = None
    ) -> bool:
        """Whether these free values led to a better counterexample than was known."""
        if self.found and verdict == "undefined":
            return False
        with suppress(NoValue, InputError, Refusal, OverflowError, RecursionError):
            witness = instance.witness(free, tight)
            cells = (cell for value in witness.values() for cell in rows_of(value).values())
            is_doubtful = not instance.is_complete or any(cell.op in _IRRATIONAL for cell in subterms(*cells))
            if is_doubtful and self.effort.steps < _BEFORE_DOUBTFUL:
                self._postponed = self._postponed or [partial(self._settled, instance, verdict, free, tight)]
                return False
            if (key := (verdict, *witness.values())) in self._seen:
                return False
            self.effort.spend(_STEPS_PER_WITNESS)
            self._seen.add(key)
            if found := certified(self.claim, verdict, witness, self.effort):
                self.found = found
                return True
            if verdict == "refuted" and instance.is_complete:
                self.uncertified = self.uncertified or witness
        return False


def _refuter_for(claim: Claim | None) -> Refuter | MatrixRefuter | None:
    if claim is None or not claim.variables:
        return None
    has_conditions = any(term.op == "implies" for term in subterms(*claim.hypotheses, *claim.conclusions))
    return Refuter(claim, certify) if claim.is_scalar and not has_conditions else MatrixRefuter(claim)
