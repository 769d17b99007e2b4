"""What is printed reads back."""

import ast
import operator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic.claims import Statement, Variable
from symbolic.errors import InputError
from symbolic.terms import Term, apply, number, relation, variable
from symbolic.text import claim_to_text, read, read_constant, read_file, read_question, to_text

ROOT = Path(__file__).parents[3]
FILES = sorted(
    [
        *ROOT.glob("tests/corpus/*.bounds"),
        *ROOT.glob("bounds/library/**/*.bounds"),
        *ROOT.glob("tests/symbolic/*/*.bounds"),
    ]
)
SEEDED = settings(max_examples=200, derandomize=True, deadline=None)


def value(term):
    """The exact value of arithmetic, or None where it has none."""
    if term.op == "num":
        return term.value
    args = list(map(value, term.args))
    if None in args or (term.op == "div" and args[1] == 0) or (term.op == "pow" and args[0] == 0 > args[1]):
        return None
    if term.op == "neg":
        return -args[0]
    total = args[0]
    for arg in args[1:]:
        total = getattr(operator, {"div": "truediv"}.get(term.op, term.op))(total, arg)
    return total


def python_term(node):
    if isinstance(node, ast.Constant):
        return number(node.value)
    if isinstance(node, ast.UnaryOp):
        return apply("neg", python_term(node.operand))
    left, right = python_term(node.left), python_term(node.right)
    if isinstance(node.op, ast.Sub):
        return apply("add", left, apply("neg", right))
    return apply({ast.Add: "add", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}[type(node.op)], left, right)


built_terms = st.recursive(
    st.fractions(-9, 9, max_denominator=8).map(number),
    lambda terms: (
        st.builds(Term, st.sampled_from(["add", "mul"]), st.lists(terms, min_size=2, max_size=3).map(tuple))
        | st.builds(apply, st.just("div"), terms, terms)
        | st.builds(apply, st.just("neg"), terms)
        | st.builds(apply, st.just("pow"), terms, st.integers(-2, 3).map(number))
    ),
    max_leaves=8,
)
typed_terms = st.recursive(
    st.sampled_from(["2", "3", "7", "2^3", "3^-2"]),
    lambda texts: (
        st.tuples(texts, st.sampled_from("+-*/"), texts).map("".join)
        | st.builds(str.format, st.sampled_from(["({})", "-{}", "({})^2"]), texts)
    ),
    max_leaves=8,
)


@SEEDED
@given(built_terms)
def test_a_built_term_reads_back_to_the_same_value(term):
    assert value(read_constant(to_text(term))) == value(term)


@SEEDED
@given(typed_terms)
def test_a_typed_term_has_its_value_in_python_and_reads_back_identical(text):
    term = read_constant(text)
    assert value(term) == value(python_term(ast.parse(text.replace("^", "**"), mode="eval").body))
    assert read_constant(to_text(term)) is term


@pytest.mark.parametrize(
    "text",
    [
        "a/b*c - a*b/(c*a) <= (a^b)^c + a^b^c",
        "-a*b < (-a)^2*(-b) != 1e30 + 1e-30 + 0.001",
        "(a < 1 or b < 1) and c < 1 or a = b",
        "sum(sum(i*j, j, 1, i), i, 1, n) = sum(sum(i, i, 1, i), i, 1, i)",
    ],
)
def test_brackets_are_minimal(text):
    assert to_text(read_question(text).conclusions[0]) == text


PRELUDE = """
var n, i : int >= 1
var x : real
var D : law
var z(w in D), a(t in 1..n) : real in [0, x]
var v : vector[n]
var Good(A : psd[n], s : real > x) : bool
let total(y) = sum(y*i + x, i, 1, n)
let everywhere(y) = for x : real > y, i in 1..n: x > y*i
let shifted(y) = y + x + i
let c = x + 1
var b(x : real, i : int in [0, shifted(x)]) : real <= shifted(i)
"""
NAMES = st.sampled_from(["i", "x", "c", "i_1"])


def filled(forms, *parts):
    return st.builds(str.format, st.sampled_from(forms), *parts)


TERMS = ["{0} - {1}", "({0})*({1})", "a({0})", "v[{0}]", "b({0}, {1})", "total({0})", "shifted({0})", "[{0}, {1}][1]"]
TERMS += ["sum({0}, {2}, 1, {1})", "norm(vector({0}, {2}, n))", "E(z(w)*({0}), w ~ D)", "E({0}, {2} ~ uniform(0, 1))"]
terms = st.recursive(NAMES.filter("i_1".__ne__) | st.just("2"), lambda t: filled(TERMS, t, t, NAMES), max_leaves=4)
FORMULAS = ["not {0}", "{0} and {1}", "({0}) or {1}", "for {2} in 1..{3}: {0}", "for {2} : real with ({0}): {1}"]
FORMULAS += [
    "for {2}, y : real in ({3}, 3]: {0}",
    "for {2} : int >= {3} with {2} <= 2: {0}",
    "for {2} : int < {3}: {0}",
]
ATOMS = ["{0} <= {1}", "x > {0}", "everywhere({0})", "Good(outer(v, v), {0})"]
formulas = st.recursive(filled(ATOMS, terms, terms), lambda f: filled(FORMULAS, f, f, NAMES, terms), max_leaves=4)


@settings(SEEDED, max_examples=50)
@given(st.sampled_from(["", "obtain i : int >= 1", "obtain y, x : real in (0, n]"]), formulas)
def test_binders_calls_and_expanded_lets_read_back_identical(obtain, formula):
    (claim,) = read(f"{PRELUDE}claim it\n  {obtain}\n  show {formula}").claims
    (again,) = read(claim_to_text(claim)).claims
    assert (again.hypotheses, again.conclusions) == (claim.hypotheses, claim.conclusions)


def test_the_forms_that_only_a_proof_has():
    x, formula = variable("x"), read_question("x > 0").conclusions[0]
    assert to_text(apply("implies", formula, Term("is", (x,), "psd"))) == "x > 0 implies x is psd"
    assert to_text(Term("lambda", (Term("index", (), 0), Term("type", (), "int")), "t")) == "function(t : int) = t"


def test_numbers():
    assert [to_text(number(Fraction(text))) for text in ("1/8", "-1/3", "1200")] == ["0.125", "-1/3", "1200"]
    assert to_text(number(10**5000 + 1)) == "1" + "0" * 4999 + "1"


@pytest.mark.parametrize("name", ["i", None])
def test_an_index_never_captures_a_name(name):
    body = apply("mul", Term("index", (), 0), variable("i"))
    assert to_text(Term("sum", (body, number(1), number(2)), name)) == "sum(j*i, j, 1, 2)"


def test_the_constant_e_is_kept_apart_from_a_variable_of_that_name():
    assert to_text(apply("add", variable("e"), Term("e"))) == "e + exp(1)"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_every_claim_reads_back_identical(file):
    for claim in read_file(file).claims:
        (again,) = read(claim_to_text(claim)).claims
        assert (again.id, again.title) == (claim.id, claim.title)
        assert [declared.term for declared in again.variables] == [declared.term for declared in claim.variables]
        assert (again.hypotheses, again.conclusions) == (claim.hypotheses, claim.conclusions)


@pytest.mark.parametrize("names", [("x", "x + 1"), ("δ", "delta")])
def test_a_built_claim_with_names_that_would_be_misread_is_refused(names):
    claim, terms = read_question("1 = 1"), list(map(variable, names))
    goal = Statement(relation(terms[0], "=", terms[1]), claim.position)
    with pytest.raises(InputError, match="name"):
        claim_to_text(replace(claim, goals=(goal,), variables=tuple(Variable(term, claim.position) for term in terms)))
