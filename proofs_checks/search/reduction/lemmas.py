"""Statements that can be used at many values: axioms, the library's claims, and hypotheses that start with `for`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.certificates import axiom_claims, theorem_of
from proofs_checks.kernel.core import MINUS_ONE, compare
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.sorts import bound_type
from proofs_checks.kernel.statements import assumptions_of, required_theorem
from proofs_checks.search.reduction.matching import Trigger, triggers_in
from proofs_checks.search.reduction.polys import OPAQUE, is_scalar
from proofs_checks.search.steps import Proof, Step, assumed, conjuncts, once
from symbolic.claims import Claim
from symbolic.terms import Term, at_index, instantiate, subterms, variable

if TYPE_CHECKING:
    from proofs_checks.search.reduction.effort import Effort
    from proofs_checks.search.reduction.scope import Scope


class Known(NamedTuple):
    formula: Term
    proof: Proof

    @staticmethod
    def assumed(formula: Term) -> Known:
        return Known(formula, once(partial(assumed, formula)))

    def parts(self) -> list[Known]:
        """Its conjuncts, at any depth."""
        if self.formula.op != "and":
            return [self]
        whole = self.proof
        own = (Known(part, once(lambda part=part: Step("part", [whole()], part))) for part in self.formula.args)  # type: ignore[misc]
        return [inner for known in own for inner in known.parts()]


def is_matrix_equation(formula: Term) -> bool:
    [term, *_] = formula.args or [formula]
    return formula.op == "=" and term.op == "inner" and term.args[0] is term.args[1]


def determinants(*formulas: Term) -> list[Term]:
    return [term for term in subterms(*formulas) if term.op == "det"]


@dataclass(eq=False)
class Lemma:
    """`proof` shows the conclusion and assumes the conditions. `gist` is what it says apart from being defined."""

    name: str
    variables: Sequence[Term]
    conditions: Sequence[Term]
    conclusion: Term
    gist: Sequence[Term]
    proof: Proof
    is_hypothesis: bool = False
    premises: Sequence[Term] = ()  # The conditions that it was written with.

    @cached_property
    def triggers(self) -> list[Term]:
        return triggers_in(*self.gist)

    @cached_property
    def leading_triggers(self) -> list[Term]:
        """Those that set the most variables, which leaves the fewest ways to set the others."""
        most = max((len(term.variables) for term in self.triggers), default=0)
        return [term for term in self.triggers if len(term.variables) == most]

    @cached_property
    def other_triggers(self) -> list[Term]:
        return [term for term in triggers_in(*self.premises or self.conditions) if term not in self.triggers]

    @cached_property
    def opaque_triggers(self) -> list[Term]:
        return [term for term in self.triggers if term.op in (*OPAQUE, "sum") and not is_scalar(term)]

    @cached_property
    def differences(self) -> list[Term]:
        """Those of two of its matrices, such as `S - T`."""
        sums = (it for it in subterms(*self.gist, *self.premises) if it.op == "plus" and it.args[0].op == "var")
        return [it for it in sums if it.args[1].args[:1] == (MINUS_ONE,) and it.args[1].args[1].op == "var"]

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(term.op for term in self.opaque_triggers)

    @cached_property
    def needs_equation(self) -> bool:
        return any(map(is_matrix_equation, conjuncts(*self.premises)))

    @cached_property
    def needs_determinant(self) -> bool:
        """Whether it assumes the sign of one, which is more than that a matrix has an inverse."""
        return bool(determinants(*(it for it in conjuncts(*self.premises) if it.op != "or")))

    @cached_property
    def has_power_of_size(self) -> bool:
        """Whether it raises a measure of a matrix to the number of its rows, as bounds on determinants do."""
        sizes = {size for x in self.variables for size in x.args}
        return any(it.op == "pow" and it.args[1] in sizes and not is_scalar(it.args[0]) for it in self.triggers)

    @cached_property
    def entrywise_types(self) -> list[Term]:
        """The conditions that say that a variable is a distribution or a stochastic matrix."""
        return [it for it in self.conditions if it.op == "all" and it not in self.premises]

    def values(self, named: Mapping[str, Term]) -> dict[Term, Term]:
        """By variable, with the sizes that these values have."""
        trigger = Trigger(self.variables)
        for x in (x for x in self.variables if x.value.name in named):
            trigger = next(trigger.matched(x, named[x.value.name]))
        return trigger.values

    def at(self, scope: Scope, values: Mapping[Term, Term]) -> Known | None:
        """Its conclusion at these values, if its conditions are quickly shown."""
        premises = []
        for condition in self.conditions:
            premises.append(scope.side(instantiate(condition, values)))
            if premises[-1] is None:
                return None
        return self.given(values, [premise for premise in premises if premise])

    def given(self, values: Mapping[Term, Term], premises: Sequence[Proof]) -> Known:
        def build() -> Step:
            pairs = [term for pair in values.items() for term in pair]
            return Step("instance", [self.proof(), *(premise() for premise in premises)], *pairs)

        return Known(instantiate(self.conclusion, values), once(build))


def lemma_of(claim: Claim, is_axiom: bool = False) -> Lemma:
    gist = conjuncts(*map(meaning, claim.conclusions))
    conclusion = required_theorem(claim, "proved", {})[1]
    if is_axiom and claim.is_scalar:
        conclusion = meaning(*claim.conclusions)
    proof = once(partial(Step, "axiom", axiom=claim.id) if is_axiom else partial(Step, "fact", cited=claim))
    premises = [meaning(formula) for formula in claim.hypotheses]
    variables = [meaning(declared.term) for declared in claim.variables]
    return Lemma(claim.id, variables, assumptions_of(claim), conclusion, gist, proof, premises=premises)


def fresh_for(binder: Term, effort: Effort) -> Term:
    type_ = bound_type(binder)
    return variable(effort.name("x"), type_.value, type_.args)


def limits(binder: Term, index: Term) -> list[Term]:
    _, low, high = binder.args
    return [compare(index, ">=", low), compare(high, ">=", index)]


def opened(known: Known, effort: Effort, variables: Sequence[Term] = (), guards: Sequence[Term] = ()) -> list[Lemma]:
    """A formula with `for` and `implies` in front, as lemmas about fresh variables."""
    formula, proof = known
    if formula.op in ("for", "all"):
        x = fresh_for(formula, effort)
        ends = limits(formula, x) if formula.op == "all" else []
        rule = "pick" if ends else "specialise"
        body = Known(at_index(formula.args[0], x), once(lambda: Step(rule, [proof(), *map(assumed, ends)], x)))
        return opened(body, effort, [*variables, x], [*guards, *ends])
    if formula.op == "implies":
        condition, then = formula.args
        body = Known(then, once(lambda: Step("detach", [proof(), _conjoined(condition)])))
        return opened(body, effort, variables, [*guards, *conjuncts(condition)])
    nested = [part for part in known.parts() if part.formula.op in ("for", "all", "implies")]
    gist = [part for part in conjuncts(formula) if part.op not in ("for", "all", "implies")]
    own = [Lemma("a hypothesis", variables, guards, formula, gist, proof, is_hypothesis=True)] if gist else []
    return own + [lemma for part in nested for lemma in opened(part, effort, variables, guards)]


def _conjoined(formula: Term) -> Step:
    return Step("both", [_conjoined(part) for part in formula.args]) if formula.op == "and" else assumed(formula)


class Shelf:
    """The axioms and some claims, by name. Those that are `searched` are tried wherever they match."""

    def __init__(self, lemmas: Iterable[Lemma], searched: Iterable[Lemma]) -> None:
        self.by_name = {lemma.name: lemma for lemma in lemmas}
        self.by_op: dict[str, list[tuple[Lemma, Term]]] = {}
        self.alternatives: list[Lemma] = []  # Those that show an `or`.
        for lemma in searched:
            self.alternatives += [lemma] * any(formula.op == "or" for formula in lemma.gist)
            for pattern in lemma.leading_triggers if any(formula.op != "or" for formula in lemma.gist) else ():
                self.by_op.setdefault(pattern.op, []).append((lemma, pattern))

    @staticmethod
    def is_axiom(claim: Claim) -> bool:
        axiom = axiom_claims().get(claim.id)
        return axiom is not None and theorem_of(axiom) == theorem_of(claim)


def axiom_lemmas() -> list[Lemma]:
    return [lemma_of(claim, is_axiom=True) for claim in axiom_claims().values()]
