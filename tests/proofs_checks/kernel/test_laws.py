"""`if`, `obtain`, and witnesses that list a law. Each false argument stands beside a true one that is accepted."""

import re
from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest
from click.testing import CliRunner

from benchmarks.attacks.forgery import Unchecked
from bounds.cli.commands import app
from proofs_checks.kernel import Refusal, check
from proofs_checks.kernel.core import ONE, ZERO, compare
from proofs_checks.kernel.meaning import definedness, meaning
from proofs_checks.kernel.rules import RULES, Theorem
from proofs_checks.kernel.statements import required_theorem
from proofs_checks.kernel.unfolding import witness_type
from proofs_checks.kernel.work import limited
from proofs_checks.search.steps import certificate
from symbolic.errors import InputError
from symbolic.terms import Term, apply, number, type_of, variable
from symbolic.text import claim_to_text, read, read_constant, to_text

DECLARATIONS = "var D, G : law\nvar z(w in D) : real\nvar y(w in G) : real\nvar x : real\nvar n : int\n"
COIN, SIGN, BITS = "[1/2, 1/2]", "function(w : int) = 2*w - 3", number(64)
X = variable("x")


def text_of(statements):
    return DECLARATIONS + "claim c\n" + "".join(f"  {line.strip()}\n" for line in statements.split(";"))


def claim_of(statements):
    return read(text_of(statements)).claims[0]


def core(term):
    return meaning(claim_of(f"show {term} > 0").conclusions[0].args[0])


def evaluated(formula):
    if formula.op == "and":
        return Unchecked("both", [*map(evaluated, formula.args)])
    if formula.op == "for" and not formula.args[0].loose:  # As for a function that is defined everywhere.
        body, type_ = formula.args
        return Unchecked("generalise", [evaluated(body)], [variable("any", type_.value, type_.args)])
    return Unchecked("evaluate", (), [formula, BITS])


def verdicts(statements, **given):
    """Those that the kernel accepts at the witness, on evaluating just what it asks for. D is a coin and z a sign."""
    claim, accepted = claim_of(statements), []
    texts = {"D": COIN, "z": SIGN} | given
    witness = {it.name: read_constant(texts[it.name]) for it in claim.variables}
    for verdict in ("refuted", "undefined"):
        try:
            last = evaluated(required_theorem(claim, verdict, witness)[1])
            accepted.append(check(claim, certificate(claim, verdict, witness, last)))
        except Refusal:
            continue
    return accepted


def has_value(term, value, **given):
    return verdicts(f"show {term} != {value}", **given) == ["refuted"] and not verdicts(
        f"show {term} = {value}", **given
    )


def command_proves(tmp_path, text):
    (path := tmp_path / "claim.bounds").write_text(text, encoding="utf-8")
    output = CliRunner().invoke(app, ["check", str(path), "--timeout", "1", "--jobs", "1"]).output
    [word] = re.findall(r": (\w+): c$", output, re.MULTILINE)
    return word == "proved"


# ---- Unfolding


@pytest.mark.parametrize("law", ["[1/2, 1/4]", "[1, 1]", "[3/2, -1/2]", "[[1/2, 1/2]]", "1", "[1, 0/0]", "[1, log(0)]"])
def test_a_list_that_is_no_law_refutes_nothing(law):
    assert verdicts("show E(1, w ~ D) < 0") == ["refuted"]
    assert not verdicts("show E(1, w ~ D) < 0", D=law)


def test_a_law_is_checked_even_if_nothing_is_averaged_over_it():
    assert verdicts("show for w in D: z(w) > 0") == ["refuted"]
    assert not verdicts("show for w in D: z(w) > 0", D="[1, 1]")


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("E(z(w)^2, w ~ D)", "1"),
        ("P(z(w) > 0, w ~ D)", "3/4"),
        ("P(z(w) = z(v), w ~ D, v ~ D)", "5/8"),
        ("E(z(w)*E(z(w), w ~ D), w ~ D)", "1/4"),
        ("E(z(w)*P(z(v) < z(w), v ~ D), w ~ D)", "3/16"),
        ("E(z(S[1])*z(S[1]), S ~ D^2)", "1"),
        ("E(z(S[1])*z(S[2]), S ~ D^2)", "1/4"),
        ("E(mean(mean(z(v)*z(w), v in S), w in S), S ~ D^2)", "5/8"),
        ("E(mean(mean(z(v)*z(w), v in U), w in S), S ~ D^2, U ~ D^2)", "1/4"),
        ("sum(E(i*z(S[i])^i, S ~ D^3), i, 1, 3)", "4"),
        ("P(for i in 1..3: z(S[i]) > 0, S ~ D^3)", "27/64"),
        ("P(for v in D: z(v) <= z(w), w ~ D)", "3/4"),
        ("E([z(w), 1], w ~ D)", "[1/2, 1]"),
        ("E(z(w)*y(v), w ~ D, v ~ G)", "9/8"),
        ("P(z(S[2]) > 0 and y(U[1]) = 3, S ~ D^2, U ~ G^2)", "3/8"),
    ],
)
def test_an_expectation_is_written_out_exactly(term, value):
    assert has_value(term, value, D="[1/4, 3/4]", G="[1/4, 1/4, 1/2]", y="function(w : int) = w")


@pytest.mark.parametrize("seed", range(4))
def test_a_function_of_a_sample_agrees_with_enumeration(seed):
    random = Random(seed)
    weights, n = [random.randint(1, 5) for _ in range(3)], random.randint(1, 3)
    chances = [Fraction(weight, sum(weights)) for weight in weights]
    samples = (sample for sample in product((1, 2, 3), repeat=n) if 2 * sample[0] - sample[-1] ** 2 < 1)
    expected = sum(prod(chances[k - 1] for k in sample) for sample in samples)
    given = {"D": f"[{', '.join(map(str, chances))}]", "n": str(n)}
    given["f"] = f"function(S : vector[{n}]) = 2*S[1] - S[{n}]^2"
    statements = f"var f(S in D^n) : real; show P(f(S) < 1, S ~ D^n) SIGN {expected}"
    assert verdicts(statements.replace("SIGN", "!="), **given) == ["refuted"]
    assert not verdicts(statements.replace("SIGN", "="), **given)


@pytest.mark.parametrize(
    ("declaration", "right", "wrong"),
    [
        ("f(w in D) : real in [0, 1]", "function(w : int) = w - 1", "function(w : int) = w"),
        ("f(w in D) : int", "function(w : int) = w", "function(w : int) = w/2"),
        ("f(w in D) : real", "function(w : int) = 1", "function(w : int) = 1/(w - 1)"),
        ("f(w in D) : real", "function(w : int) = 1", "function(w : vector[1]) = 1"),
        ("f(w in D) : real", "function(w : int) = 1", "function(w : int) = [1]"),
        ("f(w in D) : real", "function(w : int) = 1", "function(w : int) = w > 0"),
        ("f(w in D) : real", "function(w : int) = 1", "1"),
        ("f(w in D) : psd[1]", "function(w : int) = [[w - 1]]", "function(w : int) = [[1 - w]]"),
        ("f(w in D) : distribution[2]", "function(w : int) = [w - 1, 2 - w]", "function(w : int) = [w, 1 - w]"),
    ],
)
def test_a_function_must_be_of_its_type_at_every_outcome(declaration, right, wrong):
    """Also at one that has probability 0."""
    statements = f"var {declaration}; show for w in D: f(w) != f(w)"
    assert verdicts(statements, f=right, D="[1, 0]") == ["refuted"]
    assert not verdicts(statements, f=wrong, D="[1, 0]")


@pytest.mark.parametrize(
    ("statements", "given"),
    [
        ("var v in D; show z(v) <= 1", {"v": "3"}),
        ("var v in D; show z(v) <= 1", {"v": "3/2", "z": "function(w : int) = 1 - 8*(w - 1)*(w - 2)"}),
        ("var S in D^2; show z(S[1]) <= 1", {"S": "[3, 3]"}),
        ("var f(j : int) in D; show z(f(1)) <= 1", {"f": "function(j : int) = 3"}),
    ],
)
def test_a_number_that_is_no_outcome_is_not_taken_for_one(statements, given):
    assert not verdicts(f"assume for w in D: z(w) <= 1; {statements}", **given)


@pytest.mark.parametrize("n", ["0", "-1", "3/2", "13"])
def test_a_sample_has_a_whole_size_within_the_limit(n):
    assert verdicts("show E(1, S ~ D^n) < 0", n="2") == ["refuted"]
    assert not verdicts("show E(1, S ~ D^n) < 0", n=n)


def test_a_draw_out_of_range_has_no_value():
    assert verdicts("show E(z(S[n]), S ~ D^2) > 5", n="2") == ["refuted"]
    assert verdicts("show E(z(S[n]), S ~ D^2) > 5", n="3") == ["undefined"]


@pytest.mark.parametrize(
    "statements",
    [
        "show E(z(S[1][2]), S ~ (D^2)^2) = 0",
        "show for v in uniform(0, 1 + P(z(w) > 0, w ~ D)): v <= 2",
        "show for g(w in D) : real: P(g(w) > 0, w ~ D) <= 1",
        "show not for g(w in D) : real: P(g(w) > 0, w ~ D) < 1",
    ],
)
def test_what_cannot_be_written_out_refutes_no_true_claim(statements):
    assert not verdicts(statements)


def test_a_witness_must_meet_a_hypothesis_about_all_numbers():
    """It fails only near s = 1000, where no sample would look, and it stays in what must be proved."""
    claim = claim_of("assume for s : real: E((s - 1000)^2 + z(w), w ~ D) > 0; show E(z(w), w ~ D) > 0")
    witness = {"D": read_constant(COIN), "z": read_constant(SIGN)}
    *given, denial = required_theorem(claim, "refuted", witness)[1].args
    [left] = [formula for formula in given if formula.op == "for" and formula.args[0].op == ">"]
    assert RULES["evaluate"]([], denial, BITS).conclusion is denial
    with pytest.raises(Refusal, match="cannot be evaluated"):
        RULES["evaluate"]([], left, BITS)
    with pytest.raises(Refusal, match="do not show"):
        check(claim, certificate(claim, "refuted", witness, Unchecked("evaluate", (), [denial, BITS])))


def test_listing_the_samples_is_paid_for():
    samples = apply("draws", meaning(read_constant(COIN)), number(12))
    type_ = Term("type", (Term("type", (samples,), "outcome"), type_of(X)), "function")
    with limited(4096), pytest.raises(Refusal, match="more work"):
        witness_type(type_)


def test_writing_out_nested_samples_is_paid_for():
    claim = claim_of("show for S, U, V in D^8: 1 > 0")
    with limited(50_000), pytest.raises(Refusal, match="more work"):
        required_theorem(claim, "refuted", {"D": read_constant(COIN)})


# ---- If


@pytest.mark.parametrize(
    ("term", "at_zero"),
    [
        ("if(x > 0, 1/x, 0)", "refuted"),
        ("if(x = 0, 0, 1/x)", "refuted"),
        ("if(x >= 0, 1/x, 0)", "undefined"),
        ("if(x > 0, 0, 1/x)", "undefined"),
        ("if(1/x > 0, 0, 0)", "undefined"),
        ("sum(if(i > x, 1/i, 0), i, 0, 2)", "refuted"),
        ("sum(if(i > x, 0, 1/i), i, 0, 2)", "undefined"),
    ],
)
def test_the_condition_and_the_branch_that_is_taken_need_values(term, at_zero):
    assert verdicts(f"show {term} > 9", x="0") == [at_zero]


def test_an_event_needs_a_value_at_every_outcome():
    statements = "show P(1/mean(z(w), w in S) <= 2, S ~ D^n) > 1"
    assert verdicts(statements, n="1") == ["refuted"]
    assert verdicts(statements, n="2") == verdicts(statements, n="2", D="[1, 0]") == ["undefined"]


def test_an_event_without_a_value_is_not_proved(tmp_path):
    text = text_of("show P(1/mean(z(w), w in S) <= 2, S ~ D^2) >= 0")
    assert not command_proves(tmp_path, text)
    assert command_proves(tmp_path, text.replace("1/mean", "mean"))


def test_a_branch_is_not_chosen_in_doubt():
    assert has_value("if(pi > 3, 1, 2)", "1")
    for value in "12":
        assert not verdicts(f"show if(sin(pi) > 0, 1, 2) = {value}")


def test_each_index_chooses_its_own_branch():
    assert has_value("sum(sum(if(i < j, 1, 10), i, 1, 2), j, 1, 2)", "31")
    assert has_value("vector(if(i = 2, 5, i), i, 3)", "[1, 5, 3]")


def test_congruence_keeps_the_condition():
    same = Theorem(frozenset(), compare(X, "=", ONE))
    left, right = core("if(x > 0, x, 0)"), core("if(x > 0, 1, 0)")
    assert RULES["congruence"]([same], left, right).conclusion is compare(left, "=", right)
    for premises in ([], [same]):
        with pytest.raises((Refusal, ValueError)):
            RULES["congruence"](premises, right, core("if(x < 0, 1, 0)"))


@pytest.mark.parametrize("term", ["if(x > 0, 0, 1)", "if(1 > 0, x, 1)"])
def test_a_step_has_no_derivative(term):
    anything = Theorem(frozenset(), apply(">=", ONE))
    with pytest.raises(Refusal, match="no derivative"):
        RULES["monotone"]([anything, anything], X, core(term), ZERO, ONE)


def test_a_box_does_not_choose_a_branch():
    with pytest.raises(Refusal, match="no interval"):
        RULES["enclose"]([], apply(">", core("if(x >= 0, 1, -1)")), BITS, X, number(-1), ONE)


def test_the_conditions_of_a_shared_branch_are_paid_for_each_time():
    branch = apply("add", *(apply("log", number(k)) for k in range(1, 501)))
    choices = [apply("if", Term("chain", (X, number(k)), (">",)), branch, ZERO) for k in range(500)]
    with limited(200_000), pytest.raises(Refusal, match="more work"):
        definedness(*choices)


# ---- Obtain

ABOVE = 'fact above "Archimedes"\n  var a : real\n  obtain b : real\n  show b > a\n'


def test_what_is_obtained_is_not_any_value():
    b = variable("b")
    above = RULES["assume"]([], compare(b, ">", X))
    with pytest.raises(Refusal, match="not fresh"):
        RULES["generalise"]([above], b)


def test_what_is_obtained_is_not_the_variable_of_that_name(tmp_path):
    text = ABOVE + "claim c\n  var x, b : real\n  use above(a = x)\n  have larger: b > x\n  show b > x\n"
    assert not command_proves(tmp_path, text)


def test_one_thing_is_not_obtained_for_a_whole_family():
    text = ABOVE + "claim c\n  use above(a = 1) for u : real\n  show 0 > 0\n"
    assert read(text.replace(" for u : real", "")).claims
    with pytest.raises(InputError):
        read(text)


def test_what_is_obtained_after_the_draw_is_not_paid_for_as_if_fixed():
    head = DECLARATIONS + ABOVE + 'fact tail "Any"\n  show P(z(w) <= x, w ~ D) >= 1/2\nclaim c\n'
    shown, spent = "  show P(z(w) <= 5, w ~ D) >= 1/2\n", "    spend tail(x = b)\n"
    assert read(head + "  use above(a = 1)\n" + shown + spent).claims[-1].goals[0].bounds_a_tail
    with pytest.raises(InputError, match="`b`"):
        read(head + shown + "    use above(a = z(w))\n" + spent)
    with pytest.raises(InputError, match="fixed before the sample is drawn"):
        read(head + shown + "    spend tail(x = z(w))\n")


# ---- What a certificate carries


@pytest.mark.parametrize(
    "statements",
    [
        "let q(u) = P(z(w) > u, w ~ D); show E(q(z(w)), w ~ D) >= 0",
        "let m(S, u) = mean(z(w)*u, w in S); show E(mean(m(S, z(w)), w in S), S ~ D^n) >= 0",
        "show E(sum(mean(z(w)*i, w in S), i, 1, 2), S ~ D^n) >= 0",
        "show P(z(w) > 0, w ~ G, w ~ D) >= 0",
        "show E(mean(mean(z(v), v in w), w in S), S ~ (D^2)^n) >= 0",
        "show if(for u, v : real with u > v: u > x, x, 2) >= 0",
        "var P(a : real) : real; show P(P(z(w)) > 0, w ~ D) >= 0",
        "show for g(x : real) : real, h(A : psd[2]) : psd[2]: g(x) > h(identity(2))[1, 1]",
        "obtain g(w in D) : real, u : real; show u > 0; show for w in D: g(w) > z(w) + u",
    ],
)
def test_a_claim_reads_back(statements):
    claim = claim_of(statements)
    [again] = read(claim_to_text(claim)).claims
    assert required_theorem(again, "proved", {}) == required_theorem(claim, "proved", {})


@pytest.mark.parametrize(
    "text", [SIGN, "function(S : vector[2], k : int) = S[1] > k", "function(e : int) = if(e = 1, exp(1), e)"]
)
def test_a_witness_reads_back(text):
    assert meaning(read_constant(to_text(read_constant(text)))) is meaning(read_constant(text))
