"""The union bound behind `spend`, from the lemmas of the library `events`. The kernel has no rule for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.core import ONE, ZERO, compare
from proofs_checks.kernel.polynomials import polynomial
from proofs_checks.kernel.sorts import sort_of
from proofs_checks.search.reduction import polys
from proofs_checks.search.reduction.effort import MOST_SPLITS, Unproved
from proofs_checks.search.reduction.lemmas import Known, limits
from proofs_checks.search.steps import Step, assumed, matched
from symbolic.terms import Term, apply, at_index, bind, instantiate, variable
from symbolic.text.events import as_probability, indicator

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope


class Likely(NamedTuple):
    """`known` says that the event, a formula about the outcome `w`, has at least the probability `least`."""

    event: Term
    w: Term
    least: Term
    known: Known


def _outcome(scope: Scope, law: Term) -> Term:
    return variable(scope.effort.name("w"), "outcome", (law,))


def _function(term: Term, *parameters: Term) -> Term:
    for parameter in reversed(parameters):
        term = apply("lambda", bind(term, parameter), sort_of(parameter))
    return term


def _probability(event: Term, w: Term) -> Term:
    return apply("E", bind(indicator(event), w), w.args[0])


def _by_lemma(scope: Scope, name: str, given: Sequence[Known] = (), **named: Term) -> Known:
    """Its conditions are among what is given, up to multiplying out, or else are searched for."""
    if (lemma := scope.effort.shelf.by_name.get(name)) is None:
        raise Unproved(ONE)
    values, parts = lemma.values(named), [part for known in given for part in known.parts()]

    def shown(formula: Term) -> Step:
        if formula.op == "and":
            return Step("both", [shown(part) for part in formula.args])
        alike = [part for part in parts if part.formula is formula] or [
            it for it in parts if it.formula.op == formula.op
        ]
        if step := matched(formula, [part.proof() for part in alike]):
            return step
        with scope.effort.afresh():
            return scope.search(scope.knowing(*given), formula, MOST_SPLITS)()

    premises = [shown(instantiate(condition, values)) for condition in lemma.conditions]
    return lemma.given(values, [_known(step).proof for step in premises])


def _known(step: Step) -> Known:
    return Known(step.formula, lambda: step)


def _in_unit(scope: Scope, term: Term, w: Term) -> list[Known]:
    """That the body of a probability is between 0 and 1 at every outcome."""
    each = within_unit(scope, term)
    if each is None:
        raise Unproved(term)
    ends = [part.proof() for part in each.parts()]
    signs = [matched(compare(*pair), ends) for pair in ((term, ">=", ZERO), (ONE, ">=", term))]
    return [_known(Step("generalise", [sign], w)) for sign in signs if sign]


def within_unit(scope: Scope, term: Term) -> Known | None:
    """Of an indicator or a probability: that it exists, and is between 0 and 1."""
    if "unit-mean" not in scope.effort.shelf.by_name:
        return None
    if term.op == "if":
        return _by_lemma(scope, "indicator", F=term.args[0])
    w = _outcome(scope, term.args[1])
    body = at_index(term.args[0], w)
    return _by_lemma(scope, "unit-mean", _in_unit(scope, body, w), f=_function(body, w))


def _tail(scope: Scope, known: Known, samples: Sequence[Term]) -> Likely:
    """What a `spend` gives: for one event, or for all of a family together."""
    last = known.parts()[-1]
    if last.formula.op == "all":
        j, (body, low, high) = variable(scope.effort.name("j"), "int"), last.formula.args
        inner = scope.assuming(*limits(last.formula, j))
        picked = Step("pick", [last.proof(), *map(assumed, limits(last.formula, j))], j)
        one = _tail(inner, Known(at_index(body, j), lambda: picked), samples)
        exists = apply("integrable", *_probability(one.event, one.w).args)
        facts = [*one.known.parts(), *filter(None, [within_unit(inner, _probability(one.event, one.w))])]
        steps = [part.proof() for fact in facts for part in fact.parts()]
        wanted = [apply("and", exists), compare(_probability(one.event, one.w), ">=", one.least)]
        each = [_known(Step("every", [step], j, low, high)) for it in wanted if (step := matched(it, steps))]
        whole = _by_lemma(
            scope, "all-events", each, G=_function(one.event, j, one.w), q=_function(one.least, j), m=low, n=high
        )
        return _least(whole.parts()[-1], apply("all", bind(one.event, j), low, high), one.w)
    poly = polynomial(last.formula.args[0])
    total = next(
        atom for atom in polys.atoms(poly) if as_probability(atom) and abs(poly.get(polys.monomial_of(atom), 0)) == 1
    )
    w = next(it for it in samples if it.args[0] is total.args[1])
    event = at_index(total.args[0], w).args[0]
    if poly[polys.monomial_of(total)] > 0:
        return _least(last, event, w)
    bound = polys.term_of(polys.total([poly, polys.single(total)]))
    opposite = _by_lemma(scope, "opposite-event", [last], A=_function(event, w), a=bound)
    return _least(opposite.parts()[-1], apply("not", event), w)


def _least(known: Known, event: Term, w: Term) -> Likely:
    rest = polys.difference(polys.single(_probability(event, w)), polynomial(known.formula.args[0]))
    return Likely(event, w, polys.term_of(rest), known)


def _together(scope: Scope, tails: Sequence[Likely], w: Term) -> Likely:
    if not tails:
        return _least(_by_lemma(scope, "certain-event", D=w.args[0]).parts()[-1], apply(">", ONE), w)
    if len(tails) == 1:
        return tails[0]
    first, rest = tails[0], _together(scope, tails[1:], w)
    events = {"A": _function(first.event, w), "B": _function(rest.event, w)}
    both = _by_lemma(scope, "both-events", [first.known, rest.known], **events, a=first.least, b=rest.least)
    return _least(both.parts()[-1], apply("and", first.event, rest.event), w)


def union_bound(scope: Scope, total: Term, spent: Sequence[Known], event: Known) -> Known:
    """A bound on the probability, from those of the spent events. `event` says that they imply its own."""
    binders, inner = as_probability(total) or ([], total)
    samples = [_outcome(scope, binder.args[1]) for binder in binders]
    tails = [_tail(scope, known, samples) for known in spent]
    implied = event.parts()[-1]

    def at_least(here: Scope, term: Term, level: int, step: Step) -> tuple[Term, Known]:
        """A number that the term is at least, where the events of the outer samples hold."""
        if level == len(samples):
            return ONE, _by_lemma(here, "sure-indicator", [_known(step)], F=step.formula)
        w, likely = samples[level], _together(scope, [it for it in tails if it.w is samples[level]], samples[level])
        within, step = here.assuming(likely.event), Step("specialise", [step], w)
        if step.formula.op == "implies" and any(it.w is w for it in tails):
            step = Step("detach", [step, within.search(within, step.formula.args[0], MOST_SPLITS)()])
        body = at_index(term.args[0], w)
        least, below = at_least(within, body, level + 1, step)
        sign = matched(compare(body, ">=", least), [part.proof() for part in below.parts()])
        if sign is None:
            raise Unproved(body)
        given = Step("instance", [sign, Step("part", [assumed(apply("and", likely.event))], likely.event)])
        each = Step("generalise", [Step("discharge", [given], apply("and", likely.event))], w)
        facts = [_known(each), likely.known, *_in_unit(here, body, w)]
        facts += filter(None, (within_unit(scope, _probability(it.event, it.w)) for it in (likely, *tails)))
        named = {"A": _function(likely.event, w), "f": _function(body, w), "a": likely.least, "c": least}
        known = _by_lemma(here, "given-event", [*facts, *(it.known for it in tails)], **named).parts()[-1]
        return polys.term_of(polys.difference(polys.single(term), polynomial(known.formula.args[0]))), known

    good = total
    if _innermost(implied.formula, len(samples)).op == "not" and inner.op != "not":  # The probability is to be small.
        good = apply("E", indicator(apply("not", inner)), total.args[1])
    least, known = at_least(scope, good, 0, implied.proof())
    if good is total:
        return known
    return _by_lemma(scope, "unlikely-event", [known], A=apply("lambda", inner, sort_of(samples[0])), a=least).parts()[
        -1
    ]


def _innermost(formula: Term, binders: int) -> Term:
    for _ in range(binders):
        formula = formula.args[0]
        formula = formula.args[1] if formula.op == "implies" else formula
    return formula
