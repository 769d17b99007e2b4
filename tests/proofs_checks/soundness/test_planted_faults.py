"""The attacks have power: each finds faults that are planted in the kernel for it."""

import inspect
import textwrap

import pytest

from benchmarks.attacks import campaigns
from benchmarks.attacks.walks import Unsound, walk
from proofs_checks.kernel import certificates, derivatives, enclosures, intervals, meaning, polynomials, rules, sorts
from proofs_checks.kernel.work import limited
from proofs_checks.search import lemmas
from symbolic import terms


@pytest.fixture
def plant(monkeypatch):
    """Edits a function's source, and swaps its code in place, so that every importer gets the fault."""

    def forget():
        with limited(0):  # It empties the kernel's caches.
            pass

    def edit(function, old, new):
        function = inspect.unwrap(function)
        source, scope = textwrap.dedent(inspect.getsource(function)), {"remembered": lambda it: it}
        assert old in source, "the kernel has changed, and this fault must be planted in another way"
        exec(f"from __future__ import annotations\n{source.replace(old, new)}", scope)
        monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)
        forget()

    dict(certificates.axioms())  # They are kept, so they must be read by the sound kernel.
    yield edit
    lemmas._theorem.cache_clear()
    forget()


def without(function, condition):
    """The fault of not checking the side condition that starts with this text."""
    name, _, start = condition.partition("(")
    return function, f"{name}({start}", f"(lambda *_: None)({start}"


NOT_STRICT = without(rules.combine, 'require(goal.op != ">"')
NOT_FRESH = rules._fresh, "all(variable not in", "all(True or variable not in"
ANY_SORT = without(rules._general, 'require(variable.op == "var"')
ANY_VALUE = without(rules.instance, "require(fits(")
ANY_ASSUMPTION = without(certificates.check, "require(last.assumptions")
ANY_CONCLUSION = without(certificates.check, "require(last.conclusion")
LOG_OF_ZERO = meaning._domain, '[apply(">", args[0])]', '[apply(">=", args[0])]'
# A fault, and the rule that the walks keep to.
IN_RULES = {
    "a part from elsewhere": (without(rules.part, "require("), "part"),
    "an alternative from elsewhere": (without(rules.either, "require("), "either"),
    "a missing case": ((rules.cases, "strict=True", "strict=False"), "cases"),
    "cases with different ends": (without(rules.cases, "_states("), "cases"),
    "anything from anything": (without(rules.absurd, "_states("), "absurd"),
    "a denial without a contradiction": (without(rules.deny, "_states("), "deny"),
    "a condition that is dropped": ((rules.discharge, 'apply("implies", formula, ', "("), "discharge"),
    "a condition that is not met": (without(rules.detach, "_states("), "detach"),
    "a variable that is not fresh": (NOT_FRESH, "generalise"),
    "a real for a bound integer": (without(rules.specialise, "require("), "specialise"),
    "an evaluation that comes out false": (without(rules.evaluate, "require(Evaluation"), "evaluate"),
    "an index that is not fresh": (NOT_FRESH, "every"),
    "a pick between integers": (without(rules.pick, "require("), "pick"),
    "a pick past the end": (without(rules.pick, "_states(below"), "pick"),
    "different functions": ((rules.congruence, "_parts(right, left.op)", "right.args"), "congruence"),
    "unequal arguments": (without(rules.congruence, "_states("), "congruence"),
    "a strict product with a zero": ((rules.product, "all(", "any("), "product"),
    "strictness at a boundary point": (NOT_STRICT, "combine"),
    "a negative weight": (without(rules.combine, "require(weight.op"), "combine"),
    "an equation from inequalities": (without(rules.combine, 'require(goal.op != "="'), "combine"),
    "a scale of zero": ((rules.combine, 'scale.conclusion, ">"', 'scale.conclusion, ">", ">="'), "combine"),
    "0^0 = 0": ((polynomials._power, "if exponent else", "if exponent or not base else"), "combine"),
    "a real for an integer": (ANY_VALUE, "instance"),
    "any power of an integer is one": ((sorts.is_integer, " and is_natural(term.args[1])", ""), "instance"),
    "a pole inside a segment": ((derivatives.differentiate, "list(positive)", "[]"), "monotone"),
    "an integer under a derivative": (ANY_SORT, "monotone"),
    "a slope at one point only": (NOT_FRESH, "monotone"),
    "a strict rise over no distance": ((rules.monotone, "order.conclusion.op == rising", "rising"), "monotone"),
    "a wrong derivative": (
        (derivatives.differentiate, 'negative(apply("sin", first))', 'apply("sin", first)'),
        "monotone",
    ),
    "induction to a real end": (without(rules.induction, "require("), "induction"),
    "induction without a base": (without(rules.induction, "_states(base"), "induction"),
    "induction backwards": (without(rules.induction, "_states(order"), "induction"),
    "a sum of one term is empty": (without(rules.sum_empty, "_states("), "sum_empty"),
    "a term of an empty sum": (without(rules._peel, "_states("), "sum_last"),
    "a term at a real end": (without(rules._peel, "require("), "sum_first"),
    "a strict empty sum": ((rules.sum_termwise, '">=", "="', '">", ">=", "="'), "sum_termwise"),
    "an index that leaves its sum": (without(rules.sum_termwise, "require("), "sum_termwise"),
    "an index captured on the way in": ((terms.bind, "(variable), binders)", "(variable), 0)"), "every"),
    "an index captured on the way out": ((terms.at_index, "term.loose <= binders", "not term.loose"), "sum_last"),
    "an enclosure of 0^0 as 0": ((enclosures.Enclosure._power, "y.low > 0", "y.low >= 0"), "enclose"),
    "an enclosure across a pole": ((intervals.reciprocal, "x.low > 0 or x.high < 0", "x.low and x.high"), "enclose"),
    "an even root of a negative": ((enclosures.Enclosure._power, "root(x,", "root(intervals.absolute(x),"), "enclose"),
    "an enclosure that touches 0": ((rules.enclose, "low > 0", "low >= 0"), "enclose"),
}
# A fault, and a true claim with a neighbour that it lets through.
IN_VERDICTS = {
    "a stray assumption": (ANY_ASSUMPTION, "var x : real in ({a}, {b}); show (x - {a})*({b} - x) > 0"),
    "another conclusion": (ANY_CONCLUSION, "show x^0 = 1"),
    "strictness at a boundary point": (NOT_STRICT, "show x^2 + {a}^2 >= 2*{a}*x"),
    "a real for an integer": (ANY_VALUE, "var n : int > {a}; show n >= {a} + 1"),
}


def stock_of(template):
    return campaigns.Stock(0, {"planted": [template]})


@pytest.mark.parametrize("name", IN_RULES)
def test_a_walk_finds(name, plant):
    fault, rule = IN_RULES[name]
    plant(*fault)
    with pytest.raises(Unsound):
        walk(0, 60, [rule])


@pytest.mark.parametrize("name", IN_VERDICTS)
def test_a_neighbours_certificate_finds(name, plant):
    fault, template = IN_VERDICTS[name]
    stock = stock_of(template)
    plant(*fault)
    assert campaigns.neighbours(stock).wrongly_accepted


def test_a_corrupted_certificate_finds_a_stray_assumption(plant):
    """No certificate of this stock passes as it is, so the corruption is what gets one through."""
    stock = stock_of("show x^0 = 1")
    plant(*ANY_ASSUMPTION)
    assert not campaigns.neighbours(stock).wrongly_accepted
    assert campaigns.corruptions(stock, 0, 600).wrongly_accepted


def test_the_blind_prover_finds_a_logarithm_of_zero(plant):
    stock = stock_of("var x : real > {a}; show 0*log(x - {a}) = 0")
    plant(*LOG_OF_ZERO)
    assert campaigns.blind_proofs(stock, 30).wrongly_accepted
