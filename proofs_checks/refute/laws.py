"""Counterexamples to claims about laws and events: the points that a claim says to `try`, and small finite laws."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import count, product
from random import Random

from proofs_checks.digits import confirmed_digits
from proofs_checks.kernel import Refusal
from proofs_checks.kernel.certificates import MAX_WORK
from proofs_checks.kernel.enclosures import Value
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.statements import required_theorem
from proofs_checks.kernel.unfolding import unfolded, witness_type
from proofs_checks.kernel.work import limited
from proofs_checks.refute.constants import written
from proofs_checks.refute.judge import Failure
from proofs_checks.refute.refuter import Counterexample
from proofs_checks.refute.resumable import Resumable
from proofs_checks.search.reduction import scripts
from proofs_checks.search.reduction.closed import Guesses
from symbolic.claims import Claim, Variable, links
from symbolic.terms import Term, instantiate, number, type_of
from symbolic.text import read_constant, to_text
from symbolic.text.tables import TRUTHS, table

Point = dict[Term, Term]
_NUMBERS = [
    *map(Fraction, ["1", "0", "1/2", "2", "-1", "1/4", "3/4", "1/10", "3", "-1/2", "10", "9/10", "-2", "1/100"])
]
_LAWS = ("[1/2, 1/2]", "[1/2, 1/2]", "[1]", "[1/4, 3/4]", "[1/10, 9/10]", "[1/3, 1/3, 1/3]", "[1/100, 99/100]")
_STEPS_A_POINT, _PROVER_STEPS, _MOST_UNCERTIFIED, _MOST_CELLS = 8000, 3000, 3, 64
_WORK_A_POINT = 150_000  # In the kernel's units, so that no large sample is gone through.


class LawRefuter(Resumable):
    """A `try` has its own time, past a deadline."""

    def __init__(self, claim: Claim, seconds_a_try: float) -> None:
        super().__init__(claim)
        self._seconds_a_try = seconds_a_try
        self._random, self._refusals = Random(0), 0
        self._points = self._candidates()

    def run(self, steps: float, deadline: float) -> Counterexample | None:
        while self.found is None and self.effort.steps < steps and time.monotonic() < deadline:
            self.effort.steps += _STEPS_A_POINT
            with suppress(Refusal, RecursionError):  # Such as a point with too many outcomes.
                if point := next(self._points):
                    self.effort.points += 1
                    self._consider(point, deadline)
        return self.found

    def _candidates(self) -> Iterator[Point | None]:
        """A `try` that leaves variables out keeps its turn."""
        tries = [dict(point) for point in self.claim.tries]
        partial = [point for point in tries if len(point) < len(self.claim.variables)]
        yield from (point for point in tries if point not in partial)
        for turn in count():
            point: Point | None = dict([*partial, {}][turn % (len(partial) + 1)])
            for declared in self.claim.variables:
                if point is not None and declared.term not in point:
                    value = None
                    with suppress(Refusal):
                        value = self._drawn(declared, point, boldness=min(1.0, 0.15 + turn / 150))
                    point = point | {declared.term: value} if value else None
            yield point

    def _drawn(self, declared: Variable, point: Point, boldness: float) -> Term | None:
        type_, spans = instantiate(type_of(declared.term), point), []
        if type_.value == "bool":  # No witness can give a formula.
            return None
        if type_.value == "law":
            return read_constant(self._random.choice(_LAWS))
        for parameter in declared.parameters:
            law = type_.args[0].args[0] if type_.args[0].value == "outcome" else None
            low, high = (1, len(law.args)) if law and law.op == "matrix" else self._ends(parameter, point)
            is_listed = (
                (parameter.sort == "int" or (law and law.op == "matrix")) and low is not None and high is not None
            )
            spans.append(range(int(low or 0), int(high or 0) + 1) if is_listed else range(0))
            type_ = type_.args[1]
        ends = self._ends(declared, point)
        if spans and all(spans) and all(len(span) <= _MOST_CELLS for span in spans):
            cells = {key: self._value(type_, ends, 1) for key in product(*spans)}
            return None if None in cells.values() else table({key: cell for key, cell in cells.items() if cell})
        value, whole = self._value(type_, ends, boldness), witness_type(instantiate(type_of(declared.term), point))
        for parameter_type in reversed(_parameter_types(whole)):  # Any other function is a constant one.
            value = value and Term("lambda", (value, parameter_type), "x")
        return value

    def _ends(self, declared: Variable, point: Point) -> list[Fraction | None]:
        """Those that are rational here."""
        ends: list[Value | None] = [None, None]
        for side, end in enumerate((declared.low, declared.high)):
            with suppress(Refusal):
                ends[side] = Evaluation(64, {}).value(meaning(instantiate(end, point))) if end else None
        return [end if isinstance(end, Fraction) else None for end in ends]

    def _value(self, type_: Term, ends: list[Fraction | None], boldness: float) -> Term | None:
        random, (low, high) = self._random, ends
        if type_.value == "bool":
            return TRUTHS[random.choice(("true", "false"))]
        if type_.value not in ("real", "int"):
            return self._array(type_)
        numbers = [*_NUMBERS, *(end for end in ends if end is not None)]
        numbers += [low + 1] * (low is not None and high is None) if low is not None else []
        numbers += [(low + high) / 2, low, high] if low is not None and high is not None else []
        fitting = [it for it in numbers if (low is None or it >= low) and (high is None or it <= high)]
        fitting = [it for it in fitting if type_.value == "real" or it.denominator == 1]
        return written(random.choice(fitting[: max(2, round(boldness * len(fitting)))])) if fitting else None

    def _array(self, type_: Term) -> Term | None:
        """Of those with a property, only the diagonal ones."""
        sizes = [int(size.value) if size.op == "num" else 0 for size in type_.args]
        if type_.value == "outcome" or not all(0 < size <= 4 for size in sizes):
            return None
        rows, columns = sizes[0], 1 if type_.value in ("vector", "distribution") else sizes[-1]
        if type_.value in ("distribution", "stochastic"):
            return Term("matrix", (written(Fraction(1, sizes[-1])),) * (rows * columns), (rows, columns))
        values = {"psd": _NUMBERS[:4], "orthogonal": (Fraction(1), Fraction(-1))}.get(type_.value, _NUMBERS[:5])
        is_full = type_.value in ("vector", "matrix")
        cells = (
            self._random.choice(values) if is_full or i == j else Fraction(0)
            for i, j in product(range(rows), range(columns))
        )
        return Term("matrix", tuple(map(written, cells)), (rows, columns))

    def _consider(self, point: Point, deadline: float) -> None:
        claim, key = self.claim, tuple(point[declared.term] for declared in self.claim.variables)
        if key in self._seen or self._refusals == _MOST_UNCERTIFIED:
            return
        self._seen.add(key)
        # The kernel sees the witness as it is read back from its text.
        witness = {declared.name: read_constant(to_text(point[declared.term])) for declared in claim.variables}
        guesses = Guesses([meaning(value) for value in witness.values()])
        is_asked = any(dict(it).items() <= point.items() for it in claim.tries)
        with limited(MAX_WORK if is_asked else _WORK_A_POINT):
            *given, denial = required_theorem(claim, "refuted", witness)[1].args
            if any(guesses.truth(formula) is False for formula in given):
                return
            self.admissible, seems_false = True, guesses.truth(denial)
        if seems_false:
            seconds = max(deadline - time.monotonic(), 1.0, self._seconds_a_try * is_asked)
            if certificate := scripts.certify(claim, witness, "refuted", _PROVER_STEPS, seconds):
                self.found = Counterexample("refuted", witness, certificate, self._failure(witness, guesses))
            else:
                self._refusals += 1
                # Guesses about a `for` are often wrong, so only a point that was asked for is worth a mention.
                self.uncertified = self.uncertified or (witness if is_asked else None)

    def _failure(self, witness: Mapping[str, Term], guesses: Guesses) -> Failure:
        point = {meaning(declared.term): meaning(witness[declared.name]) for declared in self.claim.variables}

        def there(term: Term) -> Term:
            return unfolded(instantiate(meaning(term), point))

        places = [
            pair for goal in self.claim.goals for pair in zip(links(goal.formula), goal.link_positions, strict=False)
        ]
        link, position = next((it for it in places if guesses.truth(there(it[0])) is False), places[0])
        sides = [there(side) for side in link.args] if link.op == "chain" else []
        with suppress(Refusal):
            # A probability is shown only where each of its events was evaluated or proved.
            if sides and all(scripts.settles(side, guesses) for side in sides):
                left, right = (_digits(guesses.settled(side)) for side in sides)
                return Failure(link, position, left, right)
        return Failure(link, position)


def _digits(core: Term) -> str:
    evaluation = Evaluation(256, {})
    value = evaluation.value(core)
    if isinstance(value, list):
        raise Refusal("a matrix has no digits")
    return confirmed_digits(number(value if isinstance(value, Fraction) else value.low * Fraction(2) ** value.shift), 6)


def _parameter_types(type_: Term) -> list[Term]:
    return [type_.args[0], *_parameter_types(type_.args[1])] if type_.value == "function" else []
