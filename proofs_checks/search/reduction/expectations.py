"""Expectations: each is split into those of monomials in the outcome, and these are worked out where the law allows.

Every step also shows that its expectation exists.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.core import MINUS_ONE, ONE, ZERO, compare
from proofs_checks.kernel.polynomials import Polynomial, polynomial
from proofs_checks.kernel.sorts import SIGNS, is_integer, is_matrix, outcome_type, sort_of
from proofs_checks.search.reduction import draws, events, magnitudes, polys, sums, words
from proofs_checks.search.reduction.lemmas import Known, is_matrix_equation
from proofs_checks.search.steps import Proof, Step, matched, once, restated
from symbolic.terms import Term, apply, at_index, bind, instantiate, number, subterms, variable
from symbolic.text.events import as_probability

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope


class Average(NamedTuple):
    """`known` says that the expectation exists, and equals `value`."""

    value: Polynomial
    known: Known


def outcome(law: Term, beside: Term) -> Term:
    taken = sum(x.value.name.startswith("w'") for x in beside.variables)
    return variable(f"w'{taken}'w", "outcome", (law,))


def function_of(term: Term, w: Term) -> Term:
    return apply("lambda", bind(term, w), sort_of(w))


def expectation_of(term: Term, w: Term) -> Term:
    return apply("E", bind(term, w), w.args[0])


def stated(total: Term, value: Polynomial, *given: Known) -> Average:
    """From facts that say the same in other words."""
    formula = apply("and", apply("integrable", *total.args), compare(total, "=", polys.term_of(value)))
    parts = [part for known in given for part in known.parts()]
    return Average(value, Known(formula, once(lambda: restated(formula, *(part.proof() for part in parts)))))


def by_axiom(
    scope: Scope, name: str, named: Mapping[str, Term], given: Sequence[Known], x: Term | None = None
) -> Known | None:
    """Its conditions are `given`, those under a `for` at x, or else are side conditions."""
    lemma = scope.effort.shelf.by_name[name]
    values, parts = lemma.values(named), [part for known in given for part in known.parts()]

    def shown(formula: Term) -> Step:
        if formula.op in ("for", "all"):
            assert x
            rule, ends = ("every", formula.args[1:]) if formula.op == "all" else ("generalise", ())
            return Step(rule, [shown(at_index(formula.args[0], x))], x, *ends)
        if formula.op == "and":
            return Step("both", [shown(part) for part in formula.args])
        steps = [part.proof() for part in parts]
        return matched(formula, steps) or restated(formula, *steps)

    premises: list[Proof] = []
    for pattern in lemma.conditions:
        condition = instantiate(pattern, values)
        is_given = any(term.op in ("E", "integrable", "for") for term in subterms(pattern))
        if (premise := partial(shown, condition) if is_given else scope.side(condition)) is None:
            return None
        premises.append(premise)
    return lemma.given(values, premises)


def transferred(scope: Scope, found: Average, term: Term, w: Term, equal: Known) -> Average | None:
    """The same value for a term that is `equal` to the first at every outcome."""
    old = at_index(found.known.formula.args[0].args[0], w)
    if old is term:
        return found
    named = {"f": function_of(old, w), "g": function_of(term, w), "a": polys.term_of(found.value)}
    known = by_axiom(scope, "expectation-of-equal", named, [found.known, equal], w)
    return known and stated(expectation_of(term, w), found.value, known)


def average(scope: Scope, total: Term) -> Average | None:
    """None if the expectation is not known to exist."""
    if scope.index and scope.parent and scope.index not in total.variables:
        return average(scope.parent, total)
    known = scope.normal.averages
    if total not in known:
        known[total] = None
        w = outcome(total.args[1], total)
        known[total] = _of_event(scope, total) or _of_term(scope, at_index(total.args[0], w), w)
        scope.normal.was_hindered |= known[total] is None
    return known[total]


def _of_event(scope: Scope, total: Term) -> Average | None:
    """A probability always exists, and is left as it is."""
    found = events.within_unit(scope, total) if as_probability(total) else None
    return found and stated(total, polys.single(total), found)


def _entrywise(scope: Scope, term: Term, w: Term) -> Scope:
    """Where the traces of a drawn vector are sums of entries."""
    for atom in polys.atoms(scope.normal.of(term)):
        is_drawn = any(it.op == "vector" and w in it.variables for it in subterms(atom))
        word = words.word_of(atom) if is_drawn and atom.op == "inner" else ()
        # Turned by one letter it is no longer 1 by 1, so that its entry does not lead back to the trace.
        if word and (known := scope.normal.lemma("trace-by-entries", M=polys.product_of((*word[1:], word[0])))):
            return _entrywise(scope.defining(atom, known), term, w)
        if is_drawn and atom.op == "fro" and (known := scope.normal.lemma("frobenius", A=atom.args[0])):
            scope = _entrywise(scope, known.formula.args[0].args[1], w)
    return scope


def _of_term(scope: Scope, term: Term, w: Term) -> Average | None:
    scope = _entrywise(scope, term, w)
    poly, squares = _without_lengths(scope, term, w)
    products = sums.by_index(poly, w)
    if products == [(ONE, term)] and term is not ONE:
        return _of_monomial(scope, term, w)
    known = by_axiom(scope, "expectation-of-constant", {"c": ZERO, "D": w.args[0]}, [])
    found, body = known and stated(expectation_of(ZERO, w), {}, known), ZERO
    for factor, monomial in products:
        part = _of_monomial(scope, monomial, w)
        if part is None or found is None:
            return None
        values = {"a": polys.term_of(part.value), "b": polys.term_of(found.value), "c": factor}
        named = {"f": function_of(monomial, w), "g": function_of(body, w), **values}
        known = by_axiom(scope, "expectation-linear", named, [part.known, found.known])
        body = apply("add", apply("mul", factor, monomial), body)
        value = polys.total([polys.times(polynomial(factor), part.value), found.value])
        found = known and stated(expectation_of(body, w), value, known)
    return found and transferred(scope, found, term, w, scope.normal.derived(compare(body, "=", term), squares))


def _without_lengths(scope: Scope, term: Term, w: Term) -> tuple[Polynomial, list[tuple[Polynomial, Known]]]:
    """Its normal form with each squared length that depends on w as an inner product, and the equations for that."""
    poly = scope.normal.of(term)
    for monomial, c in list(poly.items()):
        for atom, power in polys.factors(monomial):
            is_length = atom.op == "fro" and power > 1 and w in atom.variables
            if is_length and (known := scope.normal.lemma("frobenius", A=atom.args[0])):
                weight: Polynomial = {polys.without(monomial, atom, atom): -c}
                poly = polys.total([poly, polys.times(weight, scope.poly(known))])
                rest, more = _without_lengths(scope, polys.term_of(poly), w)
                return rest, [(weight, known), *more]
    return poly, []


def _of_monomial(scope: Scope, term: Term, w: Term) -> Average | None:
    total, law = expectation_of(term, w), w.args[0]
    if term is ONE:
        known = by_axiom(scope, "expectation-of-constant", {"c": ONE, "D": law}, [])
        return known and stated(total, polys.constant(1), known)
    if found := _of_event(scope, total):
        return found
    [monomial] = polynomial(term)
    factors = polys.factors(monomial)
    ways: list[Callable[[], Average | None]] = []
    if law.op == "uniform" and [atom for atom, _ in factors] == [apply("drawn", w)]:
        ways.append(partial(_moment, scope, term, w, factors[0][1]))
    ways += [partial(_of_sum, scope, term, w, atom) for atom, _ in factors if atom.op == "sum"][:1]
    ways += [partial(draws.average, scope, term, w, scope)] * (law.op == "draws")
    if found := next(filter(None, (way() for way in ways)), None):
        return found
    exists = apply("integrable", *total.args)
    proof = scope.known[exists].proof if exists in scope.known else _bounded(scope, term, w)
    return proof and stated(total, polys.single(total), Known(exists, proof))


def _moment(scope: Scope, term: Term, w: Term, power: int) -> Average | None:
    low, high = w.args[0].args
    lemma = scope.effort.shelf.by_name["uniform-moment"]
    whole = lemma.at(scope, lemma.values({"a": low, "b": high, "k": number(power)}))
    if whole is None:
        return None
    total, formula = expectation_of(apply("pow", apply("drawn", w), number(power)), w), whole.parts()[-1].formula
    raw = polys.difference(polys.single(total), polynomial(formula.args[0]))
    # b^(k + 1) - a^(k + 1) is b - a times the sum of the a^j b^(k - j).
    powers = (polys.product([polynomial(low)] * j + [polynomial(high)] * (power - j)) for j in range(power + 1))
    value = scope.normal.poly(polys.scaled(Fraction(1, power + 1), polys.total(powers)))
    divisor = apply("mul", apply("add", number(power), ONE), apply("add", high, apply("mul", MINUS_ONE, low)))
    with scope.effort.afresh():
        reciprocal = scope.normal.lemma("reciprocal", a=divisor)
    if reciprocal is None:
        return None
    cancelled = scope.normal.derived(
        compare(polys.term_of(raw), "=", polys.term_of(value)), [(value, reciprocal)]
    ).proof
    equation = compare(total, "=", polys.term_of(value))
    proof = once(lambda: Step("combine", [whole.parts()[-1].proof(), cancelled()], equation, ONE, ONE))
    found = stated(total, value, whole, Known(equation, proof))
    return transferred(scope, found, term, w, scope.normal.derived(compare(at_index(total.args[0], w), "=", term)))


def _of_sum(scope: Scope, term: Term, w: Term, atom: Term) -> Average | None:
    """The other factors go inside the sum, and the expectation too."""
    body, low, high = atom.args
    if not is_integer(low) or not is_integer(high) or w in (*low.variables, *high.variables):
        return None
    inner, [monomial] = scope.ranging(low, high), polynomial(term)
    assert inner.index
    rest = polys.term_of({polys.without(monomial, atom): 1})
    summand = apply("mul", rest, at_index(body, inner.index))
    each = _of_term(inner, summand, w)
    if each is None:
        return None
    h, mean = (sums.function_of(bind(it, inner.index)) for it in (function_of(summand, w), polys.term_of(each.value)))
    known = by_axiom(
        scope, "expectation-of-sum", {"h": h, "mean": mean, "k": low, "n": high}, [each.known], inner.index
    )
    whole = apply("sum", bind(summand, inner.index), low, high)
    found = known and stated(expectation_of(whole, w), polys.single(apply("sum", mean.args[0], low, high)), known)
    return found and transferred(scope, found, term, w, scope.normal.derived(compare(whole, "=", term)))


def supported(scope: Scope, w: Term) -> Scope:
    """Knowing the range of a uniform law, which is a fact about every outcome and so leaves nothing to discharge."""
    law = w.args[0].args[0] if w.args[0].op == "draws" else w.args[0]
    known = scope.normal.lemma("uniform-range", a=law.args[0], b=law.args[1]) if law.op == "uniform" else None
    return scope.knowing(known) if known else scope


def _bounded(scope: Scope, term: Term, w: Term) -> Proof | None:
    is_array = is_matrix(term)
    found = magnitudes.bound(supported(scope, w), apply("fro", term) if is_array else term, w)
    if found is None:
        return None
    limit, within = found
    if is_array:
        size = scope.normal.lemma("abs-at-least", a=apply("fro", term))
        if size is None:
            return None
        within = scope.normal.derived(
            compare(limit, ">=", apply("fro", term)), [(polys.constant(1), within), (polys.constant(1), size)]
        )
    name, named = ("expectation-of-matrix", "Z") if is_array else ("expectation-bounded", "f")
    known = by_axiom(scope, name, {named: function_of(term, w), "c": limit}, [within], w)
    exists = apply("integrable", bind(term, w), w.args[0])
    return known and next(part.proof for part in known.parts() if part.formula is exists)


def existence(scope: Scope, formula: Term) -> Proof | None:
    total = apply("E", *formula.args)
    w = outcome(total.args[1], total)
    found = None if is_matrix(total) else average(scope, total)
    return found.known.parts()[0].proof if found else _bounded(scope, at_index(total.args[0], w), w)


def averaged(scope: Scope, each: Known, w: Term) -> Known | None:
    """From `t >= 0` at every outcome, the sign of its expectation."""
    [term] = each.formula.args
    found = _of_term(scope, term, w)
    if found is None:
        return None
    named = {"f": function_of(term, w), "a": polys.term_of(found.value)}
    known = by_axiom(scope, "expectation-monotone", named, [found.known, each], w)
    return known and known.parts()[-1]


def known_on_average(scope: Scope, total: Term) -> Iterator[Known]:
    """What each `for` over the outcomes of its law says of expectations."""
    w = outcome(total.args[1], total)
    for lemma in scope.universals:
        is_about = len(lemma.variables) == 1 and sort_of(lemma.variables[0]) is outcome_type(total.args[1])
        known = lemma.at(scope, {lemma.variables[0]: w}) if is_about else None
        for part in known.parts() if known else ():
            if part.formula.op in SIGNS and not is_matrix_equation(part.formula):
                for sign in (1, -1)[: 1 + (part.formula.op == "=")]:
                    weak = apply(">=", polys.term_of(polys.scaled(sign, scope.poly(part))))
                    yield from filter(
                        None, [averaged(scope, scope.normal.derived(weak, [(polys.constant(sign), part)]), w)]
                    )
