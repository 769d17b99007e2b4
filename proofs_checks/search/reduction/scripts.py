"""Following the `have` and `use` lines of a claim down to what it shows."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from proofs_checks.kernel.core import FALSE
from proofs_checks.kernel.meaning import holding, meaning
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.statements import required_theorem
from proofs_checks.obligations import frame_of
from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.engine import Exhausted
from proofs_checks.search.linking import linked
from proofs_checks.search.prover import searching
from proofs_checks.search.reduction import events, library, polys
from proofs_checks.search.reduction.binders import Closer, entered, introduced, obtained, through
from proofs_checks.search.reduction.closed import ClosedProver, Guesses, open_choices
from proofs_checks.search.reduction.effort import Effort, Pause, Unproved
from proofs_checks.search.reduction.goals import prove
from proofs_checks.search.reduction.lemmas import Known, Shelf, lemma_of, limits
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.steps import Proof, Step, assumed, certificate, conjuncts, once
from symbolic.claims import Claim, Statement, Use
from symbolic.terms import Term, apply, instantiate
from symbolic.text.events import as_tail
from symbolic.text.proofs import at_bound

Line = Statement | Use
_GIVING_UP = (Unproved, Exhausted, TooLarge, Refusal, RecursionError)


@dataclass
class Progress:
    """`open` has each line where the search stopped, with the kernel's formula at which it did, if that is known.

    `theorems` has each `have` and `use` that follows from the lines above it.
    """

    certificate: dict[str, Any] | None = None
    open: dict[Line, Term | None] = field(default_factory=dict)
    theorems: dict[Line, Step] = field(default_factory=dict)
    refusal: str = ""


class Script:
    def __init__(self, shelf: Shelf, steps: float, seconds: float, until: float, doubted: Collection[Use]) -> None:
        self.steps, self.seconds, self.until, self.doubted = steps, seconds, until, doubted
        self.effort = Effort(shelf, steps, time.monotonic() + seconds)
        self.progress = Progress()
        self.shown: dict[Line, Known] = {}
        self.blocks: dict[tuple[Scope, Statement], tuple[Scope, list[Closer]]] = {}

    def afresh(self) -> None:
        """Each line has a budget of its own."""
        self.effort.steps, self.effort.deadline = self.steps, min(time.monotonic() + self.seconds, self.until)

    def give_up(self, line: Line, reason: Exception, goal: Term | None = None) -> None:
        if isinstance(reason, Refusal) and self.progress.open:
            return  # What an open line assumes cannot be generalised.
        goal = reason.args[0] if isinstance(reason, Exhausted) and reason.args else goal
        self.progress.open.setdefault(line, reason.formula if isinstance(reason, Unproved) else goal)
        if isinstance(reason, Refusal):
            self.progress.refusal = str(reason)
        self.afresh()

    def _goal(self, scope: Scope, formula: Term, line: Line) -> Proof:
        try:
            step = prove(scope, formula)()
        except _GIVING_UP as reason:
            self.give_up(line, reason, formula)
            return lambda: _unshown(formula)
        return lambda: step

    def block(self, scope: Scope, lines: Sequence[Line]) -> tuple[Scope, list[Closer]]:
        """What is known below the lines, and how a conclusion is freed of what they obtained."""
        closers: list[Closer] = []
        for line in lines:
            self.afresh()
            known = self.statement(scope, line) if isinstance(line, Statement) else self._use(scope, line)
            known = self.shown[line] = self._settled(scope, line, known)
            self.afresh()
            try:
                if isinstance(line, Use) and line.obtained:
                    scope, closer = obtained(scope, known.parts()[-1], [meaning(x) for x in line.obtained])
                    closers.append(closer)
                else:
                    scope = scope.knowing(known)
            except _GIVING_UP as reason:
                self.give_up(line, reason)
        self.afresh()
        return scope, closers

    def _settled(self, scope: Scope, line: Line, known: Known) -> Known:
        """A line that is not shown is assumed, so that those below it are still checked."""
        try:
            step = known.proof()
            if line not in self.doubted and all(it in scope.known for it in conjuncts(*step.theorem.assumptions)):
                self.progress.theorems[line] = step
                return known
        except _GIVING_UP as reason:
            self.give_up(line, reason)
        self.progress.open.setdefault(line, None)
        return Known.assumed(known.formula)

    def statement(self, scope: Scope, line: Statement) -> Known:
        formula = apply("and", *holding([line.formula]))
        return Known(formula, self._under(scope, formula, [meaning(x) for x in line.bound], line))

    def _under(
        self, scope: Scope, formula: Term, bound: Sequence[Term], line: Statement, is_inside: bool = False
    ) -> Proof:
        if not line.steps:
            return self._goal(scope, formula, line)
        if formula.op == "and" and (bound or (any(part.op == "implies" for part in formula.args) and is_inside)):
            parts = [self._under(scope, part, bound, line, is_inside) for part in formula.args]
            return once(lambda: Step("both", [part() for part in parts]))
        if (formula.op in ("for", "all") and bound) or (formula.op == "implies" and is_inside):
            is_binder = formula.op != "implies"
            inner, body, back = introduced(scope, formula, bound[0] if is_binder else None)
            proof = self._under(inner, body, bound[is_binder:], line, True)
            return once(lambda: back(proof()))
        if bound:
            return self._goal(scope, formula, line)
        if (scope, line) not in self.blocks:
            self.blocks[scope, line] = self.block(scope, line.steps)
        inner, closers = self.blocks[scope, line]
        return _closed(self._goal(self._with_tail(inner, formula, line), formula, line), closers)

    def _with_tail(self, scope: Scope, formula: Term, line: Statement) -> Scope:
        """Knowing the probability that its `spend`s and its event give."""
        *spends, _, event = line.steps if line.bounds_a_tail else (line, line)
        if not spends or not (tail := as_tail(at_bound(line.formula, line.bound))):
            return scope
        try:
            known = events.union_bound(
                scope, meaning(tail.binders[0]), [self.shown[it] for it in spends], self.shown[event]
            )
            # Its sums are worked out first: once it is known, it would stand in the way of their side conditions.
            plain = apply(">=", polys.term_of(scope.poly(known)))
            return scope.knowing(scope.normal.derived(plain, [(polys.constant(1), known)]))
        except _GIVING_UP as reason:
            self.give_up(line, reason, formula)
            return scope

    def _use(self, scope: Scope, line: Use) -> Known:
        scope, closers = entered(scope, frame_of(line), [meaning(declared.term) for declared in line.bound])
        values = {meaning(x): meaning(value) for x, value in line.values}
        if isinstance(line.lemma, Claim):
            lemma = lemma_of(line.lemma, is_axiom=self.effort.shelf.is_axiom(line.lemma))
            premises = [self._goal(scope, instantiate(condition, values), line) for condition in lemma.conditions]
            step = lemma.given(values, premises).proof()
        else:
            step = self._specialised(scope, self.shown[line.lemma].parts()[-1].proof(), list(values.values()), line)
        step = through(step, closers)
        return Known(step.formula, lambda: step)

    def _specialised(self, scope: Scope, step: Step, values: list[Term], line: Use) -> Step:
        while (formula := step.formula).op == "implies" or (values and formula.op in ("for", "all")):
            if formula.op == "implies":
                step = Step("detach", [step, self._goal(scope, formula.args[0], line)()])
            elif formula.op == "for":
                step = Step("specialise", [step], values.pop(0))
            else:
                ends = [self._goal(scope, limit, line)() for limit in limits(formula, values[0])]
                step = Step("pick", [step, *ends], values.pop(0))
        return step


def _unshown(formula: Term) -> Step:
    """It assumes `0 > 0`, which has no variable to stand in the way of generalising."""
    return Step("absurd", [assumed(FALSE)], formula)


def _closed(proof: Proof, closers: Sequence[Closer]) -> Proof:
    return once(lambda: through(proof(), closers))


def follow(
    claim: Claim,
    shelf: Shelf,
    steps: float,
    seconds: float,
    verdict: str = "proved",
    *,
    until: float = math.inf,
    doubted: Collection[Use] = (),
    pause: Pause | None = None,
) -> Progress:
    """`steps` and `seconds` are for each line, and `until` for all. What a `doubted` line gives is only assumed."""
    script = Script(shelf, steps, seconds, until, doubted)
    script.effort.pause = pause
    hypotheses, conclusion = required_theorem(claim, verdict, {})
    with searching():
        try:
            scope = Scope(script.effort, prove).assuming(*hypotheses)
            scope, closers = script.block(scope, claim.steps)
            if verdict == "vacuous":
                last = prove(scope, FALSE)()
            else:
                parts: dict[Term, Step] = {}
                for goal in claim.goals:
                    known = script.statement(scope, goal)
                    parts |= {part: Step("part", [known.proof()], part) for part in known.formula.args}
                    script.afresh()
                    scope = scope.knowing(known) if goal is not claim.goals[-1] else scope
                last = Step("both", [parts[part] for part in conclusion.args])
            last = through(last, closers)
        except _GIVING_UP as reason:
            script.give_up(claim.goals[-1], reason)
            return script.progress
        if last.theorem.assumptions <= set(hypotheses):
            script.progress.certificate = certificate(claim, verdict, {}, last)
    return script.progress


def certify(
    claim: Claim, witness: Mapping[str, Term], verdict: str, steps: float, seconds: float
) -> dict[str, Any] | None:
    """A certificate that the claim is `refuted` or `undefined` at a point. What cannot be evaluated there is proved."""
    scope = Scope(Effort(library.shelf(), steps, time.monotonic() + seconds), prove)
    with searching():
        try:
            guesses = Guesses([meaning(value) for value in witness.values()])
            last = ClosedProver(scope, guesses).shown(required_theorem(claim, verdict, witness)[1])
        except _GIVING_UP:
            return None
        return linked(certificate(claim, verdict, witness, last), library.stored_certificate) if last else None


def settles(term: Term, guesses: Guesses, steps: float = 500) -> bool:
    """Whether each `if` in a closed term is proved to take the branch that is guessed."""
    prover = ClosedProver(Scope(Effort(library.shelf(), steps, time.monotonic() + 1), prove), guesses)
    conditions = [choice.args[0] for choice in open_choices(term)]
    with searching(), suppress(*_GIVING_UP):
        return all(prover.shown(it if guesses.truth(it) else apply("not", it)) for it in conditions)
    return False
