"""What a text means."""

from fractions import Fraction

import pytest

from symbolic.claims import links
from symbolic.terms import Term, apply, number, relation, variable
from symbolic.text import read, read_constant, read_file, read_question, read_within_limits, scope, to_text
from symbolic.text.imports import LIBRARY

a, b, c = map(variable, "abc")
PLAIN = 'var delta : real in (0, 1)\nclaim tail "A title"\n  show -log(delta)*delta^2 <= 1\n'


def side(text):
    return read(f"var a, b, c : real\nclaim it\n  show {text} = 0").claims[0].conclusions[0].args[0]


def meaning(claim):
    return claim.id, claim.title, claim.hypotheses, claim.conclusions


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("a - b + c", apply("add", a, apply("neg", b), c)),
        ("a - (b + c)", apply("add", a, apply("neg", apply("add", b, c)))),
        ("a/b*c", apply("mul", apply("div", a, b), c)),
        ("a*b/c", apply("div", apply("mul", a, b), c)),
        ("a/b/c", apply("div", apply("div", a, b), c)),
        ("-a^b", apply("neg", apply("pow", a, b))),
        ("-a*b", apply("neg", apply("mul", a, b))),
        ("a^b^c", apply("pow", a, apply("pow", b, c))),
        ("a^-b*c", apply("mul", apply("pow", a, apply("neg", b)), c)),
        ("a/-b*c", apply("mul", apply("div", a, apply("neg", b)), c)),
        ("+((a))", a),
        ("ln(a)", apply("log", a)),
        ("e^π", apply("pow", Term("e"), Term("pi"))),
    ],
)
def test_precedence(text, term):
    assert side(text) is term


@pytest.mark.parametrize(
    ("text", "value"), [("0.1", "1/10"), ("1e-3", "1/1000"), ("2.5E+2", "250"), (".5", "1/2"), ("5.", "5")]
)
def test_decimals_are_exact(text, value):
    assert read_constant(text) is number(Fraction(value))


def test_and_binds_tighter_than_or():
    formula = read_question("a < 0 or b < 0 and c < 0").conclusions[0]
    negative = [relation(term, "<", number(0)) for term in (a, b, c)]
    assert formula is apply("or", negative[0], apply("and", *negative[1:]))


@pytest.mark.parametrize("name", ["lambda", "E", "I", "e", "pi", "log", "in", "and", "or", "show", "claim", "real"])
def test_any_name_may_be_declared(name):
    (claim,) = read(f"var {name} : real in (0, 1)\nclaim it\n  show log({name}) < {name} and {name} < 1").claims
    assert claim.conclusions[0].variables == {variable(name)}


def test_a_local_declaration_reaches_into_shared_lets_and_ranges():
    text = """
var n : int >= 1
var x : real in [0, n)
let half = n/2
claim shared
  show x <= half
claim local
  show x <= half
  var k : real > 3
  let n = k^2
"""
    shared, local = read(text).claims
    assert [declared.name for declared in shared.variables] == ["n", "x"]
    assert [declared.name for declared in local.variables] == ["k", "x"]
    assert list(map(to_text, local.hypotheses)) == ["k > 3", "x >= 0", "x < n"]
    assert local.conclusions[0].args[1].variables == {variable("k")}


def test_a_claim_holds_only_the_declarations_that_it_uses():
    (claim,) = read("var empty : real in (1, 0)\nvar d : int\nvar x : vector[d]\nclaim it\n  show norm(x) >= 0").claims
    assert [declared.name for declared in claim.variables] == ["d", "x"]
    assert not claim.is_scalar


def test_a_later_declaration_does_not_reach_earlier_claims():
    first, second = read("var x : real > 0\nclaim one\n  show x = e\nvar x, e : int\nclaim two\n  show x = e").claims
    assert first.conclusions[0].args == (variable("x"), Term("e"))
    assert second.conclusions[0].args == (variable("x", "int"), variable("e", "int"))


def test_a_shared_let_may_use_a_name_that_each_claim_declares():
    document = read("let square = x^2\nlet two = 2\nclaim it\n  var x : int\n  show square >= 0")
    assert document.claims[0].conclusions[0].variables == {variable("x", "int")}
    assert [definition.name for definition in document.definitions] == ["two"]


def test_an_index_is_visible_only_in_the_written_body():
    (claim,) = read("var i : int\nlet next = i + 1\nclaim it\n  show sum(i*next, i, 1, i) = 0").claims
    body, _, high = claim.conclusions[0].args[0].args
    assert body.args[0] is Term("index", (), 0)
    assert body.args[1].args[0].args[0] is high is variable("i", "int")


def test_statements_continue_and_each_link_has_its_line():
    text = "claim it # a comment\n  show 1 <= max(2,\n3)\n\n  # another\n    + 4\n    < 9\n  and 1 != 2\n"
    (goal,) = read(text, "f.bounds").claims[0].goals
    assert list(map(to_text, links(goal.formula))) == ["1 <= max(2, 3) + 4", "max(2, 3) + 4 < 9", "1 != 2"]
    assert list(map(str, goal.link_positions)) == ["f.bounds:2:10", "f.bounds:7:5", "f.bounds:8:9"]


def test_a_title_may_hold_any_sign():
    (claim,) = read('claim 3.1-a_b "(10] costs #2"\n  show 1 = 1').claims
    assert (claim.id, claim.title) == ("3.1-a_b", "(10] costs #2")


@pytest.mark.parametrize(
    ("plain", "typed"),
    [
        ("^", "**"),
        ("<=", "≤"),
        ("log", "ln"),
        ("(delta)", "(δ)"),
        (" in ", " ∈ "),
        ("-", "−"),
        ("*", "·"),
        ("  show ", "\tshow\t"),
        ("  show ", "\u00a0\u00a0show\u202f"),
        ("var", "\u200bvar"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\n    "),
        ('"A title"', "“A title”"),
    ],
)
def test_other_ways_of_typing_mean_the_same(plain, typed):
    assert meaning(read(PLAIN.replace(plain, typed)).claims[0]) == meaning(read(PLAIN).claims[0])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(tmp_path, encoding):
    text = PLAIN.replace("A title", "Hölder")
    (tmp_path / "f.bounds").write_bytes(text.encode(encoding))
    assert meaning(read_file(tmp_path / "f.bounds").claims[0]) == meaning(read(text).claims[0])


def test_a_long_sum_is_not_deep():
    term = side(" + ".join(f"{k}*a^2" for k in range(4000)))
    assert (len(term.args), term.depth) == (4000, 4)


def test_a_long_chain_of_ranges_is_ordered_without_recursion():
    text = "var x0 : real\n" + "".join(f"var x{k + 1} : real > x{k}\n" for k in range(1200))
    (claim,) = read(text + "claim it\n  show x1200 > 0").claims
    assert [declared.name for declared in claim.variables] == [f"x{k}" for k in range(1201)]


def test_a_claim_past_a_limit_does_not_cost_the_others():
    deep = "(" * 10_000 + "1" + ")" * 10_000
    document, (skipped,) = read_within_limits(f"claim deep\n  show {deep} = 1\nclaim fine\n  show 1 = 1")
    assert [claim.id for claim in document.claims] == ["fine"]
    assert skipped.id == "deep"
    assert "limit of 100" in skipped.error.message


def test_a_let_that_is_expanded_too_often_does_not_cost_the_others(monkeypatch):
    monkeypatch.setattr(scope, "MAX_EXPANSIONS", 3)
    text = "let f(x) = x\nlet a = f(f(1))\nlet b = f(f(2))\nlet big = f(f(f(f(1))))\nlet c = big\nlet d = f(3)"
    document, skipped = read_within_limits(text)
    assert [let.name for let in document.definitions] == ["f", "a", "b", "d"]
    assert [(it.id, it.error.position.line) for it in skipped] == [("big", 4), ("c", 4)]


def test_a_bundled_file_is_read_once_whether_it_is_named_or_imported():
    named = read_file(LIBRARY / "scalars.bounds").claims[0]
    [claim] = read(f'import "scalars"\nclaim it\n  needs {named.id}\n  informal "So."', imports=True).informal
    assert claim.needs[0] is named


def test_a_question_declares_what_its_conditions_do_not():
    claim = read_question("a*b*x <= n*e", ["a, b > 0", "n : int >= 1", "x in (0, y]", "a + b = 1"])
    assert {declared.name: declared.sort for declared in claim.variables} == {
        **dict.fromkeys("abxy", "real"),
        "n": "int",
    }
    assert list(map(to_text, claim.hypotheses)) == ["a > 0", "b > 0", "n >= 1", "x > 0", "x <= y", "a + b = 1"]
