"""Proofs by cases: for an `or` in the goal or among the facts, for a condition, and for `abs`, `min` and `max`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import takewhile

from proofs_checks.kernel.core import compare
from proofs_checks.kernel.sorts import SIGNS
from proofs_checks.search.reduction import abstraction, logic, polys, words
from proofs_checks.search.reduction.effort import SIDE_STEPS
from proofs_checks.search.reduction.lemmas import Lemma, is_matrix_equation
from proofs_checks.search.reduction.matching import Trigger, triggers_in
from proofs_checks.search.reduction.scope import Scope
from proofs_checks.search.steps import Proof, Step, assumed, once
from symbolic.terms import Term, apply


def evident(scope: Scope, formula: Term) -> Proof | None:
    """By normal forms alone."""
    if formula.op not in SIGNS or (
        scope.is_scalar and polys.is_scalar(formula) and any(it.op == "sum" for it in triggers_in(formula))
    ):
        return None
    if is_matrix_equation(formula):
        matrix = formula.args[0].args[0]
        return None if words.spelt(scope.normal, matrix) else words.vanishing(scope.normal, matrix).proof
    poly = scope.normal.of(formula.args[0])
    value = polys.value_of(poly)
    if value is not None and {">": value > 0, ">=": value >= 0, "=": value == 0}[formula.op]:
        return scope.normal.derived(formula).proof
    for known in reversed(scope.signs if value is None else ()):
        if known.formula.op in (formula.op, ">" if formula.op == ">=" else "") and scope.poly(known) == poly:
            return scope.normal.derived(formula, [(polys.constant(1), known)]).proof
    return None


def from_lemmas(scope: Scope, formula: Term, lemmas: Iterable[Lemma]) -> Proof | None:
    """As one of them states it."""
    for lemma in lemmas:
        for pattern in lemma.gist:
            for trigger in Trigger(lemma.variables).matched(pattern, formula):
                known = None if trigger.unset else lemma.at(scope, trigger.values)
                if part := known and next((it for it in known.parts() if it.formula is formula), None):
                    return part.proof
    return None


def one_of(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    def as_whole(proof: Proof | None) -> Proof | None:
        return proof and once(lambda: Step("either", [proof()], formula))

    yield from (as_whole(evident(scope, case)) for case in formula.args)
    yield from (as_whole(scope.side(case)) for case in formula.args)
    yield from_lemmas(scope, formula, reversed(scope.effort.shelf.alternatives))  # The most special first.
    if polys.is_scalar(formula):
        yield abstraction.directly(scope, formula, SIDE_STEPS if scope.effort.nesting else scope.effort.steps / 2)
    yield from by_alternatives(scope, formula, splits)
    *others, last = formula.args
    if others and not scope.effort.nesting:
        rest = others[0] if len(others) == 1 else apply("or", *others)
        otherwise = scope.assuming(logic.opposite(last)).attempt(rest, splits)
        if otherwise:
            holds = partial(_widened, partial(assumed, last), formula)
            yield once(partial(_by_cases, last, holds, partial(_widened, otherwise, formula)))


def _widened(proof: Proof, formula: Term) -> Step:
    step = proof()
    if step.formula in formula.args:
        return Step("either", [step], formula)
    return Step("cases", [step, *(Step("either", [assumed(case)], formula) for case in step.formula.args)])


def _atoms_in(scope: Scope, formula: Term) -> set[Term]:
    terms = [term for term in polys.closed_subterms(formula) if term.op in SIGNS]
    return {
        it
        for term in terms
        for atom in polys.atoms(scope.normal.of(term.args[0]))
        for it in (atom, *polys.opaque_parts(atom))
    }


def by_alternatives(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    """Cases on an `or` that speaks of the same atoms."""
    own = _atoms_in(scope, formula)
    for known in scope.alternatives if splits else ():
        theirs = _atoms_in(scope, known.formula)
        is_near = theirs <= own if scope.effort.nesting else theirs & own or not own
        if is_near and not any(evident(scope, case) or case in scope.known for case in known.formula.args):
            rest = scope.without(known)
            branches = list(
                takewhile(bool, (rest.assuming(it).attempt(formula, splits - 1) for it in known.formula.args))
            )
            if len(branches) == len(known.formula.args):
                yield once(partial(logic.from_rule, "cases", [known.proof, *filter(None, branches)]))
            return


def by_conditions(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    """Cases on the condition of something that is known only under it."""
    for lemma in (lemma for lemma in scope.universals if not lemma.variables) if splits else ():
        unmet = [condition for condition in lemma.conditions if not scope.side(condition)]
        if len(unmet) == 1 and not scope.side(logic.opposite(unmet[0])):
            met = scope.assuming(*unmet)
            known = lemma.at(met, {})
            if_true = known and met.knowing(known).attempt(formula, splits - 1)
            if_false = if_true and scope.assuming(logic.opposite(*unmet)).attempt(formula, splits - 1, 0.9)
            if if_true and if_false:
                yield once(partial(_by_cases, unmet[0], if_true, if_false))


def by_branches(scope: Scope, formula: Term, splits: int) -> Proof | None:
    """Cases on the condition of an `if`."""
    atoms = [it for it in polys.atoms(scope.normal.of(formula.args[0])) if it.op == "if"] if splits else []
    for condition in (atom.args[0] for atom in atoms[:1]):
        if_true = scope.assuming(condition).attempt(formula, splits - 1)
        if_false = if_true and scope.assuming(apply("not", condition)).attempt(formula, splits - 1, 0.9)
        if if_true and if_false:
            return once(partial(_by_truth, condition, if_true, if_false))
    return None


def _by_truth(formula: Term, if_true: Proof, if_false: Proof) -> Step:
    return logic.by_truth(formula, if_true(), if_false())


def _by_cases(formula: Term, if_true: Proof, if_false: Proof) -> Step:
    return logic.by_cases(formula, if_true(), if_false())


def undecided(scope: Scope, formula: Term) -> Term | None:
    """An `abs`, `min` or `max` whose bounds point the wrong way for the goal."""
    for monomial, c in polys.ordered(scope.normal.of(formula.args[0])):
        for atom, power in polys.factors(monomial):
            if atom.op in ("abs", "max", "min") and power % 2 and (c > 0) == (atom.op == "min"):
                return atom
    return None


def by_pieces(scope: Scope, formula: Term, atom: Term, splits: int) -> Proof | None:
    first, second = (*atom.args, polys.term_of({}))[:2]
    condition = compare(first, ">=", second)
    names = {
        "abs": ("abs-same", "abs-opposite"),
        "max": ("max-first", "max-second"),
        "min": ("min-second", "min-first"),
    }
    branches = []
    for case, name in zip((condition, logic.opposite(condition)), names[atom.op], strict=True):
        inner = scope.assuming(case)
        value = inner.normal.lemma(name, a=first, b=second)
        branch = value and inner.defining(atom, value).attempt(formula, splits - 1)
        if branch is None:
            return None
        branches.append(branch)
    return once(lambda: logic.by_cases(condition, branches[0](), branches[1]()))
