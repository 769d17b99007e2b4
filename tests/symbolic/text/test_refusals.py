"""Bad input is refused with its place and what was expected."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic.errors import InputError, LimitError
from symbolic.text import read, read_constant, read_file, read_question

HEAD = "var n, d, k : int; var delta : real; var x : vector[d]; var A : matrix[d, k]; var S : psd[d]; claim it; "


def refusal(text):
    with pytest.raises(InputError) as caught:
        read(text.replace("; ", "\n"), "f.bounds")
    return caught.value


@pytest.mark.parametrize(
    ("formula", "culprit", "words"),
    [
        ("2n <= 1", "n <=", "did you mean `2*n`?"),
        ("2(n + 1) <= 1", "(n", "did you mean `2*(...)`?"),
        ("n(n + 1) <= 1", "n(", "did you mean `n*(...)`?"),
        ("log10(n) <= 1", "log10", "write `log(x)/log(10)`"),
        ("n <= 1 if n < 2", "if n", "a condition goes in an `assume` line"),
        ("nd <= 1", "nd", "did you mean `n*d`?"),
        ("detla <= 1", "detla", "did you mean `delta`?"),
        ("sqr(n) <= 1", "sqr", "did you mean `sqrt`?"),
        ("log n <= 1", "n <=", "needs brackets"),
        ("log(n, 2) <= 1", "n, 2", "log(x)/log(b)"),
        ("|n| <= 1", "|n", "abs(x)"),
        ("n! <= 1", "!", "factorial(n)"),
        ("n² <= 1", "²", "x^2"),
        ("n =< 1", "<", "did you mean `<=`?"),
        ("max(n, 1,000) <= 1", "000", "without commas"),
        ("(n <= 1", "(", "never closed"),
        ("n) <= 1", ")", "expected an operator or the end"),
        ("n + 1", "n +", "expected a formula"),
        ("(n < 1) + 1 < 2", "< 1", "expected a term"),
        ("sum(n, 1, 2) = 0", "sum", "sum(TERM, INDEX, LOW, HIGH)"),
        ("sum(j, j, 1, j) = 0", "j) =", "`j` is not declared"),
        ("x <= x", "x <=", "expected a scalar in an inequality"),
        ("x = 0", "0", "a vector[d] and a scalar"),
        ("transpose(x)*x = 1", "1", "a vector[1] and a scalar"),
        ("A*x = x", "x =", "a matrix[d, k] times a vector[d]"),
        ("A + S = S", "S =", "a matrix[d, k] and a matrix[d, d]"),
        ("trace(A) = 0", "A)", "expected a square matrix"),
        ("norm(S) = 0", "S)", "expected a vector"),
        ("sqrt(S) = S", "S)", "expected a scalar"),
        ("1/S = S", "S =", "as the divisor"),
        ("S^(1/2) = S", "(1/2", "whole exponent"),
        ("identity(delta) = S", "delta", "expected a size"),
    ],
)
def test_a_bad_formula(formula, culprit, words):
    error = refusal(f"{HEAD}  show {formula}")
    assert words in error.message
    assert error.position.line == 7
    assert error.source_line[error.position.column - 1 :].startswith(culprit)


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("clam it", "1:1", "did you mean `claim`?"),
        ("claim it; show 1 = 1", "2:1", "indented under a `claim`"),
        ("claim it;   assume 1 = 1", "1:7", "expected an indented `show`"),
        ("claim it;   show 1 = 1; claim it;   show 1 = 1", "3:7", "line 1"),
        ("claim it;   show 1 = 1; let a = 1;   show a = 2", "4:3", "ends at line 3"),
        ("claim it;   show (1 = 1; claim next;   show 1 = 1", "2:8", "never closed"),
        ("claim it;   show 1 <=;   2", "2:12", "start that line with `<=`"),
        ('claim it "open', "1:10", "no closing quote"),
        ("\x1b[32mvar x : real", "1:1", "colour codes"),
        ("var x real", "1:7", "expected `,` or `:`"),
        ("var x : reals", "1:9", "did you mean `real`?"),
        ("var x : vector", "1:9", "vector[d]"),
        ("var x : vector[0]", "1:16", "expected a size"),
        ("var x : vector[2] > 0", "1:19", "take a range"),
        ("var x : real in (0, inf)", "1:21", "unbounded end"),
        ("var δ : real; let delta = 1", "2:5", "declared on line 1"),
        ("let a = typo", "1:9", "`typo` is not declared"),
        ("let a = b; let b = a", "2:5", "a -> b -> a"),
        ("var a : real; var b : real > a; claim it;   var a : real > b;   show a > 0", "4:7", "depends on itself"),
        ("var a : real; claim it;   let a = a + 1;   show a > 0", "3:7", "a -> a"),
    ],
)
def test_a_bad_statement(text, place, words):
    assert str(refusal(text)).startswith(f"f.bounds:{place}: ")
    assert words in refusal(text).message


@pytest.mark.parametrize(
    ("term", "limit"),
    [
        ("(" * 10_000 + "1" + ")" * 10_000, "100"),
        ("-" * 10_000 + "1", "100"),
        ("2^" * 10_000 + "1", "100"),
        ("2/" * 10_000 + "1", "100"),
        ("9" * 5000, "4,000"),
        ("1e-999999999999", "4,000"),
    ],
    ids=["brackets", "signs", "powers", "quotients", "digits", "exponent"],
)
def test_a_term_past_a_limit(term, limit):
    with pytest.raises(LimitError, match=f"limit of {limit}") as caught:
        read_constant(term)
    assert len(str(caught.value)) < 400


@pytest.mark.parametrize(("step", "count", "limit"), [("a{0}", 2000, "100"), ("a{0}*a{0}", 30, "200,000")])
def test_limits_count_through_lets(step, count, limit):
    lets = "".join(f"let a{k + 1} = {step.format(k)}\n" for k in range(count))
    with pytest.raises(LimitError, match=f"limit of {limit}"):
        read(f"let a0 = 2\n{lets}claim it\n  show a{count} > 0")


def test_the_message_shows_the_line_and_survives_a_process_boundary():
    error = pickle.loads(pickle.dumps(refusal("let a =\t2 ? 3")))
    assert str(error).splitlines()[1:] == ["    let a = 2 ? 3", "              ^"]


def test_files_that_cannot_be_read(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_file(tmp_path / "missing.bounds")
    (tmp_path / "f.bounds").write_bytes("# δ\nlet a = ".encode() + b"\xff")
    with pytest.raises(InputError, match=r"f\.bounds:2:9: expected text in UTF-8"):
        read_file(tmp_path / "f.bounds")


def test_a_constant_has_no_names():
    with pytest.raises(InputError, match="expected a constant"):
        read_constant("2*n")


PIECES = "var |let |claim |show |assume |\n|\n  |x|n|1|2.5|(|)|[|]|,|:| real| int| psd| in "
PIECES += '|=|<=|>|-|*|^| and |sum(|max(|"|#|δ|?'


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map("".join))
def test_whatever_is_typed_is_read_or_refused_with_a_place(text):
    attempts = [
        lambda: read(text),
        lambda: read(f"var x, n : int\nclaim it\n  show {text}"),
        lambda: read_constant(text),
        lambda: read_question(text),
        lambda: read_question("x > 0", [text]),
    ]
    for attempt in attempts:
        try:
            assert attempt() is not None
        except InputError as error:
            assert error.position is not None
            assert "expected" in error.message
