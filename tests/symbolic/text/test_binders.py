"""Quantifiers, functions, laws and `let`s with parameters read to the terms that the kernel expects."""

import pytest

from symbolic.claims import Variable, links, quantified
from symbolic.errors import InputError, LimitError
from symbolic.terms import Term, apply, index_of, number, relation, variable
from symbolic.text import claim_to_text, read, read_constant, read_question, to_text

HEAD = """var n, d : int >= 1
var x : real
var v : vector[d]
var A : matrix[d, n]
var S : psd[d]
var p : distribution[d]
var D, G : law
var a(t in 1..n), z(w in D) : real
var Good(B : psd[d]) : bool
let total(y) = sum(y*i, i, 1, n)
let first(y) = y[1]
claim it
  show """
N, X, ZERO, ONE = variable("n", "int"), variable("x"), number(0), number(1)


def goal(formula):
    return read(HEAD + formula).claims[0].conclusions[0]


def side(term):
    return goal(f"{term} = {term}").args[0]


def test_a_for_is_what_quantified_builds():
    j, y = variable("j", "int"), variable("y")
    declared = (Variable(j, None, ONE, N), Variable(y, None, ZERO, j, low_open=True))
    expected = quantified(declared, relation(y, "<", X), relation(j, "!=", y))
    assert goal("for j in 1..n, y : real in (0, j] with j != y: y < x") is expected


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("x > 0 and for j : int: j > 0 or x > 1", "x > 0 and (for j : int: (j > 0 or x > 1))"),
        ("not x > 0 and x > 1", "(not (x > 0)) and x > 1"),
        ("for j in 1...5:\n  j > 0", "for j : int in [1, 5]: j > 0"),
        ("for j : int with\n  j > 0: j > 0", "for j : int > 0: j > 0"),
        ("E(x + w, w ~ p) > 0", "sum(p[w]*(x + w), w, 1, d) > 0"),
        ("sum(total(i), i, 1, 2) > 0", "sum(sum(i*i_1, i_1, 1, n), i, 1, 2) > 0"),
        ("[[1], [2]] = [1, 2]", "[1, 2] = [1, 2]"),
    ],
)
def test_two_spellings_are_one_term(written, meant):
    assert goal(written) is goal(meant)


@pytest.mark.parametrize(
    ("call", "proviso"),
    [
        ("a(n - 1) > 0", "n - 1 >= 1 and n - 1 <= n"),
        ("a(x) > 0", "x >= 1 and x <= n and floor(x) = x"),
        ("Good(2*S)", "2*S is psd"),
    ],
)
def test_a_call_has_a_value_only_at_arguments_in_range(call, proviso):
    formula = goal(call)
    provided = formula.args[0] if formula.op == "chain" else formula
    assert (provided.op, to_text(provided.args[1]), to_text(formula)) == ("provided", proviso, call)
    assert goal("Good(S)").op == "call"


def test_outcomes():
    law = apply("draws", apply("uniform", ZERO, ONE), N)
    outcome = index_of(Term("type", (law,), "outcome"))
    assert side("E(u[1], u ~ uniform(0, 1)^n)") is Term("E", (apply("entry", apply("drawn", outcome), ONE), law), "u")
    assert side("E(z(U[1]), U ~ D^n)").args[0].args[1].op == "draw"


def test_literals():
    assert read_constant("[[1, 0], [0, 1], [1, 1]]") is Term("matrix", (ONE, ZERO, ZERO, ONE, ONE, ONE), (3, 2))


def test_a_claim_has_the_variables_of_its_functions_ranges():
    claim = read(HEAD + "a(1) > E(z(w), w ~ D)").claims[0]
    assert [declared.name for declared in claim.variables] == ["n", "D", "a", "z"]


def test_each_link_has_a_position():
    text = "let both = 0 < 1 < 2\nclaim it\n  show both and 1 = 1 or not 1 < 0 < 1 and for i : int: i = i = i"
    (shown,) = read(text).claims[0].goals
    assert [link.op for link in links(shown.formula)] == ["chain", "chain", "chain", "not", "for"]
    assert [position.column for position in shown.link_positions] == [8, 8, 19, 26, 44]


@pytest.mark.parametrize("word", ["for", "not", "with", "E", "P", "use", "have", "law", "vector", "fact", "obtain"])
def test_a_new_word_may_still_be_a_name(word):
    claim = read(f"var {word} : real\nclaim it\n  assume 0 < {word}\n  show {word} - 1 < 0 and {word} > 0").claims[0]
    assert claim.conclusions[0].args[0].args[0] is apply("add", variable(word), apply("neg", ONE))


def test_a_declared_function_hides_a_built_in_one_and_is_never_printed_for_it():
    claim = read("var log(x : real) : real\nclaim it\n  show log(2) = ln(2)").claims[0]
    assert [part.op for part in claim.conclusions[0].args] == ["call", "log"]
    with pytest.raises(InputError, match="one meaning"):
        claim_to_text(claim)


@pytest.mark.parametrize(
    ("formula", "culprit", "words"),
    [
        ("A[1] = 0", "A[", "expected a vector before `[i]`"),
        ("x[1, 1] = 0", "x[", "expected a matrix"),
        ("A[1, 1, 2] = 0", "2]", "one or two indices"),
        ("v[v] = 0", "v]", "as an index"),
        ("[[1, 2], [3]] = A", "[3]", "a row of 2"),
        ("[1, [2]] = v", "[2]", "as an entry"),
        ("v + [1, 2] = v", "[1", "a vector[d] and a vector[2]"),
        ("for k in 1..n, u : vector[k]: u = u", "k]", "a size without a bound variable"),
        ("sum(trace(identity(k)), k, 1, n) = 0", "k))", "a size without a bound variable"),
        ("for y : real: E(w, w ~ uniform(0, y)) > 0", "uniform", "a law without a bound variable"),
        ("for L : law: x > 0", "L :", "only `var` declares a law"),
        ("for y, y : real: x > 0", "y :", "declared twice"),
        ("for y in [0, 1]: y > 0", "[0", "x : real in [0, 1]"),
        ("for y in (0, 1): y > 0", ", 1", "x : real in (0, 1)"),
        ("(for j : int: j > 0) and j > 1", "j > 1", "not declared"),
        ("E(w, w ~ D) > 0", "w,", "found an outcome of D"),
        ("E(z(w), w ~ G) > 0", "w),", "expected an outcome of D"),
        ("E(x) > 0", "E", "E(TERM, NAME ~ LAW)"),
        ("max(x, w ~ D) > 0", "~", "only in `E("),
        ("a > 0", "a", "found a function"),
        ("a(1, 2) > 0", "a", "expected 1 argument"),
        ("Good(A)", "A)", "expected a matrix[d, d]"),
        ("Good(S) + 1 > 0", "Good", "found a formula"),
        ("not x", "x", "expected a formula"),
        ("total > 0", "total", "has parameters"),
        ("first(x) > 0", "first", "inside `first`, at <text>:11:16"),
    ],
)
def test_a_bad_formula(formula, culprit, words):
    with pytest.raises(InputError) as caught:
        goal(formula)
    error = caught.value
    assert words in error.message
    assert error.position.line == 13
    assert error.source_line[error.position.column - 1 :].startswith(culprit)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("let f(x) = f(x - 1)", "depends on itself"),
        ("let f(x, x) = x", "a parameter twice"),
        ("let f(x) = x + typo", "not declared"),
        ("claim it\n  let f(x) = x + typo\n  show f(1) > 0", "not declared"),
        ("var f(t : int) : real >= f(t - 1)\nclaim it\n  show f(1) > 0", "depends on itself"),
        ("var f(k : int) : vector[k]", "bound variable"),
        ("var f(k : int) : law", "gives no `law`"),
        ("var F : bool > 0", "take a range"),
        *((f'var x "{label}" : real', "LaTeX name") for label in (r"\input{f}", r"\def\a{}", "^^5cinput", "a}{", "{a")),
        *((f'let x "{label}" = 1', "LaTeX name") for label in ("$", "%", "a&b", "", r"\\", "a_1_2", r"\hat", "é")),
    ],
)
def test_a_bad_declaration(text, words):
    with pytest.raises(InputError, match=words):
        read(text)


def test_expansion_is_limited():
    lets = "".join(f"  let f{k + 1}(x) = one(f{k}(x), f{k}(x))\n" for k in range(20))
    with pytest.raises(LimitError, match="20,000"):
        read(f"claim it\n  let one(x, y) = x\n  let f0(x) = x\n{lets}  show f20(1) > 0")


def test_a_question_takes_declarations_and_infers_sizes():
    claim = read_question(
        "for i in 1..T: f(i, w) <= op(A)", ["A, B : psd[d]", "D : law", "w in D", "f(t : int, w in D) : real"]
    )
    declared = [line[4:] for line in claim_to_text(claim).splitlines() if line.startswith("var")]
    assert declared == ["T : int", "d : int >= 1", "A : psd[d]", "D : law", "w in D", "f(t : int, w in D) : real"]
