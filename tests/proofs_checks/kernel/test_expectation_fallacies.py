"""False arguments about `E`. The kernel refuses each, and `bounds check` does not prove what it would show."""

import re

import pytest
from click.testing import CliRunner

from benchmarks.attacks.forgery import Unchecked
from bounds.cli.commands import app
from proofs_checks.kernel import Refusal, check
from proofs_checks.kernel.core import ONE, compare
from proofs_checks.kernel.meaning import holding, meaning
from proofs_checks.kernel.sorts import REAL, outcome_type
from proofs_checks.search.steps import Step, assumed, certificate
from symbolic.terms import apply, index_of, number, variable
from symbolic.text import read

DECLARATIONS = "var D, L : law\nvar z(w in D) : real\nvar a, b : real\nvar i, j, n : int\n"
MEAN = "E(z(w), w ~ D)"
D, A, B, C = variable("D", "law"), variable("a"), variable("b"), variable("c")
OUTCOME = outcome_type(D)
F, G, Z = (variable(name, "function", (OUTCOME, REAL)) for name in "fgz")
Z_AT_W = apply("call", Z, index_of(OUTCOME))


def text_of(statements):
    return DECLARATIONS + "claim c\n" + "".join(f"  {line.strip()}\n" for line in statements.split(";"))


def core(formula):
    return meaning(*read(text_of(f"show {formula}")).claims[0].conclusions)


def defined_and_true(formula):
    return holding(read(text_of(f"show {formula}")).claims[0].conclusions)


def proves(statements, last):
    [claim] = read(text_of(statements)).claims
    return check(claim, certificate(claim, "proved", {}, last)) == "proved"


def instance(axiom, *pairs):
    return Unchecked("instance", [Step("axiom", axiom=axiom)], pairs)


def test_a_function_that_is_put_in_cannot_look_at_the_outcome_that_is_drawn():
    assert proves(
        f"assume for w in D: abs(z(w)) <= a; show abs({MEAN}) <= a", instance("expectation-bounded", F, Z, C, A)
    )
    peeking = apply("lambda", apply("call", Z, index_of(OUTCOME, 1)), OUTCOME)
    with pytest.raises(Refusal, match="outside its binder"):
        proves("show 0 > 0", instance("expectation-bounded", F, peeking))


def test_a_function_on_one_law_is_not_averaged_over_another():
    with pytest.raises(Refusal, match="of its type"):
        proves("show 0 > 0", instance("expectation-bounded", D, variable("L", "law"), F, Z))


@pytest.mark.parametrize("axiom", ["expectation-linear", "expectation-of-constant"])
def test_a_factor_that_depends_on_the_outcome_does_not_come_out(axiom):
    with pytest.raises(Refusal, match="outside its binder"):
        proves(f"show {MEAN}*{MEAN} = E(z(w)^2, w ~ D)", instance(axiom, F, Z, C, Z_AT_W))
    with pytest.raises(Refusal, match="of its type"):
        proves(f"show {MEAN}*{MEAN} = E(z(w)^2, w ~ D)", instance(axiom, F, Z, C, Z))


def test_a_free_outcome_is_not_captured():
    w = variable("w", "outcome", (D,))
    constant = instance("expectation-of-constant", C, apply("call", Z, w))
    assert proves("var w in D; show E(z(w), v ~ D) = z(w)", constant)
    with pytest.raises(Refusal, match="do not show"):
        proves("var w in D; show E(z(v), v ~ D) = z(w)", constant)


def test_each_part_of_a_sum_must_have_an_expectation():
    linear = instance("expectation-linear", F, Z, G, Z, B, A, C, B)
    shown = "show E(b*z(w) + z(w), w ~ D) = b*a + a"
    assert proves(f"assume {MEAN} = a and {MEAN} = a; {shown}", linear)
    mean = apply("E", Z_AT_W, D)
    same = Step("combine", (), compare(mean, "=", mean))
    at_mean = Step(
        "instance",
        [Step("axiom", axiom="expectation-linear"), Step("both", [same, same])],
        F,
        Z,
        G,
        Z,
        A,
        mean,
        B,
        mean,
    )
    assert at_mean.theorem.assumptions == {apply("integrable", Z_AT_W, D)}


def test_monotonicity_is_not_strict():
    given = f"assume {MEAN} = a and for w in D: z(w) >= 0"
    monotone = instance("expectation-monotone", F, Z)
    assert proves(f"{given}; show a >= 0", monotone)
    strict = Unchecked("combine", [Unchecked("part", [monotone], [core("a >= 0")])], [core("a > 0"), ONE])
    with pytest.raises(Refusal, match="nothing is strict"):
        proves(f"{given}; show a > 0", Unchecked("both", [strict]))


def test_an_expectation_cancels_only_where_it_exists():
    goal = f"{MEAN} - {MEAN} = 0"
    exists, cancels = defined_and_true(goal)
    algebra = Step("combine", (), cancels)
    whole = Step("both", [assumed(exists), algebra])
    assert proves(f"assume {MEAN} = a; show {goal}", whole)
    with pytest.raises(Refusal, match="assume something"):
        proves(f"show {goal}", whole)
    with pytest.raises(Refusal, match="do not show"):
        proves(f"show {goal}", Step("both", [algebra]))


def test_one_draw_is_not_independent_of_itself():
    z, exists = apply("lambda", Z_AT_W, OUTCOME), assumed(apply("integrable", Z_AT_W, D))
    two = number(2)
    in_range = [Step("combine", (), compare(x, ">=", ONE)) for x in (ONE, two)]
    for apart, reason in ((compare(ONE, "!=", two), "does not state"), (compare(ONE, "!=", ONE), "formula is false")):
        premises = [exists, exists, *in_range, *in_range, Unchecked("evaluate", (), [apart, number(32)])]
        twice = Unchecked("independence", premises, [apply("draws", D, two), z, ONE, z, ONE])
        with pytest.raises(Refusal, match=reason):
            proves(f"assume {MEAN} = a; show E(z(S[1])*z(S[1]), S ~ D^2) = {MEAN}*{MEAN}", twice)


MOMENTS = f"assume {MEAN} = a and E(z(w)^2, w ~ D) = b"
# A false claim, a part of it, and what to put for that to make it true. The true one shows that the search gets there.
FALLACIES = [
    (f"{MOMENTS}; show {MEAN}*{MEAN} = E(z(w)^2, w ~ D)", "= E(z(w)^2", "= E(a*z(w)"),
    (f"show {MEAN} - {MEAN} = 0", "show", f"assume {MEAN} = a; show"),
    (f"assume {MEAN} = a; show E(z(w)^2, w ~ D) >= 0", f"assume {MEAN} = a", MOMENTS),
    (f"assume {MEAN} = a and for w in D: z(w) >= 0; show a > 0", "a > 0", "a >= 0"),
    (f"{MOMENTS}; show E(z(S[1])*z(S[1]), S ~ D^2) = a^2", "*z(S[1])", "*z(S[2])"),
]


@pytest.mark.parametrize(("false", "wrong", "right"), FALLACIES)
def test_the_command_does_not_prove_a_fallacy(tmp_path, false, wrong, right):
    def verdict(statements):
        (path := tmp_path / "claim.bounds").write_text(text_of(statements), encoding="utf-8")
        [word] = re.findall(r": (\w+): c$", CliRunner().invoke(app, ["check", str(path)]).output, re.MULTILINE)
        return word

    assert verdict(false) in ("unknown", "refuted")
    assert verdict(false.replace(wrong, right)) == "proved"
