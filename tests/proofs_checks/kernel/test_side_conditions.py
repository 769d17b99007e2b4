"""Whole false arguments, each refused for one side condition: quantifiers, facts, sums and witnesses."""

import json

import pytest

from benchmarks.attacks.forgery import Unchecked
from proofs_checks.kernel import Refusal, certificates, check, verify
from proofs_checks.kernel.certificates import replay
from proofs_checks.kernel.core import FALSE, ONE, ZERO, compare
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.statements import required_theorem
from proofs_checks.search.steps import Step, assumed, certificate
from symbolic.terms import Term, apply, at_index, bind, number, type_of, variable
from symbolic.text import read, read_constant

X, Y, I, N = variable("x"), variable("y"), variable("i", "int"), variable("n", "int")  # noqa: E741


def claim_of(statements, keyword="claim"):
    lines = "".join(f"  {line.strip()}\n" for line in statements.split(";"))
    return read(f"var x, y : real\nvar n : int\n{keyword} c\n{lines}").claims[0]


def core(formula):
    return meaning(*claim_of(f"show {formula}").conclusions)


def proves(statements, last, facts=()):
    claim = claim_of(statements)
    return check(claim, certificate(claim, "proved", {}, Unchecked("both", [last])), facts) == "proved"


def test_a_variable_is_not_generalised_past_a_hypothesis():
    general = Unchecked("generalise", [assumed(core("x > 0"))], [X])
    with pytest.raises(Refusal, match="not fresh"):
        proves("assume x > 0; show for y : real: y > 0", general)


def test_an_empty_range_proves_nothing():
    each, ends = assumed(core("for i in 1..n: x > 0")), [assumed(compare(ONE, ">=", ONE)), assumed(core("n >= 1"))]
    picked = Step("instance", [Step("pick", [each, *ends], ONE), Step("combine", (), ends[0].formula)])
    assert proves("assume n >= 1; assume for i in 1..n: x > 0; show x > 0", picked)
    with pytest.raises(Refusal, match="assume something"):
        proves("assume for i in 1..n: x > 0; show x > 0", picked)


def test_an_empty_predicate_proves_nothing():
    text = "var P(t : real) : bool; assume for t : real with P(t): x > 0; show x > 0"
    given = Step("specialise", [assumed(meaning(*claim_of(text).hypotheses))], ZERO)
    last = Step("detach", [given, Step("both", [assumed(given.formula.args[0].args[0])])])
    assert proves(f"{text}; assume P(0)", last)
    with pytest.raises(Refusal, match="assume something"):
        proves(text, last)


def test_an_unused_variable_lends_no_contradiction():
    declared = "var n : int in [1, 0]"
    ends = map(assumed, map(meaning, claim_of(f"{declared}; show n > 0").hypotheses))
    last = Step("absurd", [Step("combine", list(ends), FALSE, ONE, ONE)], core("x > 0"))
    assert proves(f"{declared}; assume n = n; show x > 0", last)
    with pytest.raises(Refusal, match="assume something"):
        proves(f"{declared}; show x > 0", last)


def test_a_function_may_not_speak_of_a_binder_that_it_is_put_under():
    """As a loss that is chosen after the sample is seen."""
    text = "var f(t : real) : real; show for s : real: f(s) = f(s)"
    [f] = meaning(*claim_of(text).conclusions).variables
    peeking = apply("lambda", Term("index", (type_of(X),), 1), type_of(X))
    with pytest.raises(Refusal, match="outside its binder"):
        proves(text, Unchecked("instance", [assumed(meaning(*claim_of(text).conclusions))], [f, peeking]))


def test_what_is_obtained_does_not_leave_its_block():
    """Some y is above x. To use that, the contradiction must not depend on which one."""
    exists = assumed(meaning(*claim_of("obtain t : real; show t > x").conclusions))
    above = assumed(at_index(exists.formula.args[0].args[0], Y).args[0])
    clash = Step("combine", [Step("part", [above], core("y > x")), assumed(core("x >= y"))], FALSE, ONE, ONE)
    with pytest.raises(Refusal, match="not fresh"):
        Step("generalise", [Step("discharge", [clash], above.formula)], Y)


def test_what_is_obtained_under_a_for_is_not_one_thing_for_all():
    each = Step("specialise", [assumed(core("for s : real: not for t : real: t <= s"))], X)
    with pytest.raises(Refusal, match="expected `for`"):
        Step("specialise", [each], Y)
    with pytest.raises(Refusal, match="do not show"):
        proves("show not for t : real: not for s : real: t > s", Step("generalise", [each], X))


def test_a_factor_with_the_index_stays_in_its_sum():
    each = Step(
        "combine", (), apply("=", apply("add", apply("mul", I, I), apply("mul", number(-1), apply("mul", I, I))))
    )
    with pytest.raises(Refusal, match="speaks of its index"):
        Step("sum_termwise", [each], I, ONE, N)


@pytest.mark.parametrize(
    "formula",
    [
        "sum(i, i, 1, n)*sum(i, i, 1, n) = sum(i^2, i, 1, n)",
        "sum(1, i, 1, n) = n",
        "inner(sum(i*[1], i, 1, n), sum(i*[1], i, 1, n)) = sum(i^2, i, 1, n)",
    ],
)
def test_sums_are_no_more_than_linear(formula):
    with pytest.raises(Refusal, match="identity"):
        Step("combine", (), core(formula))


@pytest.mark.parametrize("sign", ["=", ">="])
def test_each_part_of_a_sum_must_be_defined(sign):
    parts = [apply("mul", number(c), apply("log", I)) for c in (2, -2)]
    last = Step("sum_termwise", [Step("combine", (), apply(sign, apply("add", *parts)))], I, ZERO, N)
    formula = f"2*sum(log(i), i, 0, n) {sign} 2*sum(log(i), i, 0, n)"
    with pytest.raises(Refusal, match="do not show"):
        proves(f"show {formula}", Step("combine", [last], core(formula), ONE))


def test_an_empty_sum_is_not_positive():
    each = Step("combine", (), apply(">", apply("add", apply("mul", ONE, ONE))))
    with pytest.raises(Refusal, match="expected `>=` or `=`"):
        Step("sum_termwise", [each], I, ONE, N)


def test_a_fact_is_reported_and_its_hypotheses_are_owed():
    fact = claim_of("assume x > 0; show x^3 > 0", "fact")
    last = Step("part", [Step("fact", cited=fact)], core("x^3 > 0"))
    saved = certificate(claim_of("assume x > 0; show x^3 > 0"), "proved", {}, Step("both", [last]))
    assert [it.conclusions for it in verify(json.dumps(saved))[2]] == [fact.conclusions]
    with pytest.raises(Refusal, match="no earlier row"):
        verify(json.dumps({**saved, "facts": []}))
    with pytest.raises(Refusal, match="assume something"):
        verify(json.dumps({**saved, "claim": "var x : real\nclaim c\n  show x^3 > 0"}))
    with pytest.raises(Refusal, match="no earlier row"):  # `check` trusts only what its caller does.
        check(fact, saved)


def test_a_refutation_names_its_facts_too():
    claim, fact, witness = claim_of("show x >= 0"), claim_of("show 0 > 0", "fact"), {"x": ONE}
    false = Step("part", [Step("fact", cited=fact)], FALSE)
    last = Step("absurd", [false], required_theorem(claim, "refuted", witness)[1])
    _, verdict, facts = verify(json.dumps(certificate(claim, "refuted", witness, last)))
    assert (verdict, [it.conclusions for it in facts]) == ("refuted", [fact.conclusions])


def test_a_fact_is_read_once_however_often_it_is_cited(monkeypatch):
    read_facts = []
    monkeypatch.setattr(certificates, "theorem_of", read_facts.append)
    replay([], [["fact", 0]] * 5, [claim_of("show x > 0", "fact")])
    assert len(read_facts) == 1


def test_an_index_has_the_type_of_its_binder():
    whole = bind(compare(apply("floor", I), "=", I), I)
    with pytest.raises(Refusal, match="type of its binder"):
        assumed(apply("for", whole, type_of(X)))


def refutes(statements, **written):
    claim, witness = claim_of(statements), {name: read_constant(text) for name, text in written.items()}
    last = Step("evaluate", (), required_theorem(claim, "refuted", witness)[1], number(64))
    return check(claim, certificate(claim, "refuted", witness, last)) == "refuted"


@pytest.mark.parametrize(
    ("sort", "member", "others"),
    [
        ("matrix[n, n]", "[[1, 2], [3, 4]]", ["[1, 2]", "1", "identity(3)", "inverse([[1, 1], [1, 1]])"]),
        ("symmetric[n]", "[[1, 2], [2, 1]]", ["[[1, 2], [3, 1]]"]),
        ("psd[n]", "[[1, 1], [1, 1]]", ["[[1, 2], [2, 1]]", "[[1, 1], [0, 1]]"]),
        ("orthogonal[n]", "[[0, 1], [-1, 0]]", ["[[1, 1], [1, -1]]"]),
        ("distribution[n]", "[0, 1]", ["[-1, 2]", "[1, 1]", "[[0, 1]]"]),
        ("stochastic[n, 2]", "[[1, 0], [1, 0]]", ["[[1, 1], [0, 0]]", "[[2, -1], [1, 0]]"]),
    ],
)
def test_a_witness_is_of_its_sort_and_size(sort, member, others):
    text = f"var A : {sort}; show fro(A) < 0"
    assert refutes(text, n="2", A=member)
    for n, value in [*((n, member) for n in ("0", "1", "3", "5/2")), *(("2", other) for other in others)]:
        with pytest.raises(Refusal):
            refutes(text, n=n, A=value)


@pytest.mark.parametrize("declared", ["f(t : real) : real; show f(0) > 0", "f : bool; show f"])
def test_a_number_is_no_witness_for_a_function_or_a_formula(declared):
    with pytest.raises(Refusal, match="wrong type"):
        refutes(f"var {declared}", f="0")


def test_a_witness_has_no_loose_index():
    with pytest.raises(Refusal, match="made of constants"):
        required_theorem(claim_of("show sum(x, i, 1, 2) = 2*x"), "refuted", {"x": Term("index", (), 0)})
