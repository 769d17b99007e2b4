"""Kernel steps, remembered so that they can be written out as a certificate."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from proofs_checks.kernel.certificates import FORMAT, VERSION, axioms, replay, theorem_of
from proofs_checks.kernel.core import FALSE, MINUS_ONE, ONE, compare
from proofs_checks.kernel.polynomials import constant_value
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.rules import RULES, Theorem
from proofs_checks.kernel.sorts import SIGNS
from symbolic.claims import Claim
from symbolic.terms import SCALAR_SORTS, Term, apply, substitute
from symbolic.text import claim_to_text, to_text


class Step:
    """One use of a rule, which the kernel accepts at once or refuses. Or an `axiom`, or a claim that is `cited`.

    A caller that has done the rule's work itself says what it `shows`, and only the certificate's check runs the rule.
    Such a step assumes what its premises do, but an `instance` has discharged all that its first premise assumes.
    """

    __slots__ = ("axiom", "cited", "premises", "rule", "terms", "theorem")

    def __init__(
        self,
        rule: str,
        premises: Sequence["Step"] = (),
        *terms: Term,
        axiom: str = "",
        cited: Claim | None = None,
        shows: Term | None = None,
    ) -> None:
        self.rule, self.premises, self.terms, self.axiom, self.cited = rule, premises, terms, axiom, cited
        if axiom or cited:
            self.theorem: Theorem = theorem_of(cited) if cited else axioms()[axiom]
        elif shows:
            given = premises[rule == "instance" :]
            self.theorem = Theorem(frozenset().union(*[step.theorem.assumptions for step in given]), shows)
        else:
            self.theorem = RULES[rule]([step.theorem for step in premises], *terms)

    @property
    def formula(self) -> Term:
        return self.theorem.conclusion


Proof = Callable[[], Step]  # Steps are made only for the path that won.


def once(build: Proof) -> Proof:
    built: list[Step] = []

    def proof() -> Step:
        if not built:
            built.append(build())
        return built[0]

    return proof


def assumed(formula: Term) -> Step:
    return Step("assume", (), formula)


def matched(formula: Term, given: Sequence[Step]) -> Step | None:
    """The formula, if each part of it is a given step up to multiplying out and adding a constant."""
    for step in given:
        if step.formula is formula:
            return step
    if formula.op == "and":
        parts = [matched(part, given) for part in formula.args]
        return None if None in parts else Step("both", [part for part in parts if part])
    if formula.op == "or":
        one = next(filter(None, (matched(part, given) for part in formula.args)), None)
        return one and Step("either", [one], formula)
    attempts: list[tuple[list[Step], list[Term]]] = [([], [])]
    for step in given:
        if step.formula.op in SIGNS:
            attempts += [([step], [weight]) for weight in (ONE, MINUS_ONE)[: 1 + (step.formula.op == "=")]]
    for premises, weights in attempts:
        try:
            return Step("combine", premises, formula, *weights)
        except Refusal:
            continue
    return None


def restated(formula: Term, *given: Step) -> Step:
    step = matched(formula, given)
    if step is None:
        raise Refusal(f"nothing given shows {formula!r}")
    return step


def instantiated(general: Step, given: Sequence[Step], values: Mapping[Term, Term], shows: Term | None = None) -> Step:
    """A closed theorem at these values, with all its assumptions shown from the given steps."""
    needed = sorted((substitute(formula, values) for formula in general.theorem.assumptions), key=_shape)
    pairs = [term for pair in values.items() for term in pair]
    return Step("instance", [general, *(restated(formula, *given) for formula in needed)], *pairs, shows=shows)


def _shape(term: Term) -> tuple[str, int, int]:
    return term.op, term.depth, len(term.args)


@cache
def stated_axiom(name: str) -> Step:
    return Step("axiom", axiom=name)


@cache
def _variables(name: str) -> dict[str, Term]:
    assumptions, formula = axioms()[name]
    return {x.value.name: x for x in formula.variables.union(*(it.variables for it in assumptions))}


def axiom(name: str, *given: Step, **values: Term) -> Step:
    return instantiated(stated_axiom(name), given, {_variables(name)[key]: value for key, value in values.items()})


def cut(step: Step, *premises: Step) -> Step:
    """The step, no longer assuming what the premises show."""
    used = [premise for premise in premises if premise.formula in step.theorem.assumptions]
    return Step("instance", [step, *used]) if used else step


def conjuncts(*formulas: Term) -> list[Term]:
    return [inner for f in formulas for inner in (conjuncts(*f.args) if f.op == "and" else [f])]


def parts_of(step: Step) -> list[Step]:
    """The conjuncts of a step, at any depth."""
    if step.formula.op != "and":
        return [step]
    return [inner for formula in step.formula.args for inner in parts_of(Step("part", [step], formula))]


def by_cases(split: Step, branch: Callable[[int, Step], Step]) -> Step:
    """`branch` gets the number of an alternative, and that alternative as an assumption."""
    return Step("cases", [split, *(branch(place, assumed(case)) for place, case in enumerate(split.formula.args))])


def by_sign(term: Term, branches: Sequence[tuple[Term, Step]], goal: Term) -> Step:
    """Each branch is a sign of the term or its negative, and a step that shows the goal under it."""

    def branch(_: int, case: Step) -> Step:
        for formula, step in branches:
            if holds := matched(formula, [case]):
                return restated(goal, cut(step, holds))
        raise Refusal("the cases leave out a sign")

    return by_cases(axiom("trichotomy", a=term), branch)


def contradiction(one: Step, other: Step) -> Step:
    """`0 > 0`, from two facts about a term and its negative."""
    if other.formula.op == "=":
        one, other = other, one
    opposed = constant_value(apply("add", one.formula.args[0], other.formula.args[0])) is not None
    return Step("combine", [one, other], FALSE, ONE if opposed else MINUS_ONE, ONE)


def antisymmetry(goal: Term, above: Step, below: Step) -> Step:
    """The goal `t = 0`, from `t >= 0` and `-t >= 0`."""

    def branch(place: int, case: Step) -> Step:
        return case if place == 1 else Step("absurd", [contradiction(case, above if place else below)], goal)

    return by_cases(axiom("trichotomy", a=goal.args[0]), branch)


def congruent(left: Term, right: Term, *equations: Step) -> Step:
    pairs = [(a, b) for a, b in zip(left.args, right.args, strict=True) if a is not b]
    return Step("congruence", [restated(compare(a, "=", b), *equations) for a, b in pairs], left, right)


def certificate(claim: Claim, verdict: str, witness: Mapping[str, Term], last: Step) -> dict[str, Any]:
    """Plain data, with each term and step written once."""
    term_rows: list[list[Any]] = []
    term_places: dict[Term, int] = {}

    def place_of(term: Term) -> int:
        if term not in term_places:
            row: list[Any]
            if term.op == "num":
                below = f"/{term.value.denominator:x}" if term.value.denominator > 1 else ""
                row = ["num", f"{term.value.numerator:x}{below}"]
            elif term.op == "var" and term.value.sort in SCALAR_SORTS:
                row = [term.value.sort, term.value.name]
            else:
                labels = [] if term.value is None else term.value if isinstance(term.value, tuple) else [term.value]
                row = [term.op, *labels, *map(place_of, term.args)]
            term_places[term] = len(term_rows)
            term_rows.append(row)
        return term_places[term]

    step_rows: list[list[Any]] = []
    step_places: dict[object, int] = {}  # By theorem, so that one proved twice is written once.
    facts: dict[str, int] = {}
    pending = [last]
    while pending:
        step = pending[-1]
        missing = [] if step.theorem in step_places else [p for p in step.premises if p.theorem not in step_places]
        pending += missing
        if not missing and pending.pop().theorem not in step_places:
            premises = [step_places[premise.theorem] for premise in step.premises]
            step_places[step.theorem] = len(step_rows)
            if step.cited:
                step_rows.append(["fact", facts.setdefault(claim_to_text(step.cited), len(facts))])
            elif step.axiom:
                step_rows.append(["axiom", step.axiom])
            else:
                step_rows.append([step.rule, premises, [*map(place_of, step.terms)]])
    return {
        "format": FORMAT,
        "version": VERSION,
        "claim": claim_to_text(claim),
        "facts": list(facts),
        "verdict": verdict,
        "witness": {name: to_text(value) for name, value in witness.items()},
        "terms": term_rows,
        "steps": step_rows[: step_places[last.theorem] + 1],
    }


def last_step(written: Mapping[str, Any]) -> Step:
    """The inverse of `certificate`, for one that cites no claim."""
    terms, steps = replay(written["terms"], [])[0], list[Step]()
    for rule, first, *rest in written["steps"]:
        if rule == "axiom":
            steps.append(Step(rule, axiom=first))
        else:
            steps.append(Step(rule, [steps[place] for place in first], *(terms[place] for place in rest[0])))
    return steps[-1]
