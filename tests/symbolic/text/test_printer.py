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
FILES = sorted([*ROOT.glob("tests/corpus/*.bounds"), *ROOT.glob("bounds/library/*.bounds")])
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
