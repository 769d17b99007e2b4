"""Statuses follow from verdicts and from the graph of the paper, and from nothing that is written in it."""

import json

import pytest

PAPER = """
var x : real > 0
claim lemma
  show log(x) <= x - LOSS
claim aside
  show x + 1/x >= 2
claim middle
  use lemma(x = 2*x)
  show log(2*x) <= 2*x
claim top
  use middle(x = x/2)
  use aside
  show log(x) <= x + (x + 1/x - 2)
claim prose
  informal "With high probability"
  informal "it holds."
  needs top, aside
claim more-prose
  informal "So does this."
  needs prose
claim beside
  use aside
  show x + 1/x >= 1
"""


def audit(command, text, *options):
    run = command("audit", "f.bounds", "--json", "--no-repair", "--timeout", "5", *options, text=text)
    assert run.code == 0, run.err
    return {theorem["id"]: theorem for theorem in json.loads(run.out)["theorems"]}


def statuses(theorems):
    return {name: theorem["status"] for name, theorem in theorems.items()}


def test_a_false_lemma_breaks_exactly_its_dependents(command):
    sound, slipped = (audit(command, PAPER.replace("LOSS", loss)) for loss in "12")
    assert statuses(sound) == {
        **dict.fromkeys(("lemma", "aside", "middle", "top", "beside"), "verified"),
        **dict.fromkeys(("prose", "more-prose"), "incomplete"),
    }
    broken = dict.fromkeys(("middle", "top", "prose", "more-prose"), "proof broken")
    assert statuses(slipped) == statuses(sound) | broken | {"lemma": "false"}
    assert [(it["kind"], it["name"], it["line"]) for it in slipped["top"]["causes"]] == [("use", "middle", 11)]
    assert slipped["middle"]["verdict"] == "proved"


def test_a_refuted_step_breaks_a_true_theorem_and_the_report_says_both(command):
    text = "var x : real\nclaim c\n  have slip: x^2 >= x\n  show x^2 >= 0\n"
    run = command("audit", "f.bounds", text=text)
    for words in ("proof broken: c", "The step slip is refuted. (line 3)", "The statement itself is proved."):
        assert words in run.out


def test_a_use_outside_the_hypotheses_breaks_the_proof(command):
    text = "claim a\n  var x : real >= 1\n  show x^2 >= x\nclaim b\n  var x : real\n  use a\n  show x^2 >= 0\n"
    assert statuses(audit(command, text)) == {"a": "verified", "b": "proof broken"}


def test_facts_are_named_through_every_level_and_a_false_one_breaks_them(command):
    text = """
var n : int >= 1
fact waves "A textbook"
  var x : real
  show sum(sin(k*x)/k, k, 1, n) <= LIMIT
claim a
  use waves(x = 1)
  show sum(sin(k*1)/k, k, 1, n) <= 3
claim b
  informal "Hence."
  needs a
"""
    trusted = audit(command, text.replace("LIMIT", "2"))
    assert {name: it["rests_on"] for name, it in trusted.items()} == {"a": ["waves"], "b": ["waves"]}
    assert statuses(trusted) == {"a": "verified", "b": "incomplete"}
    assert "1 informal statement, 1 fact taken on trust" in command("audit", "f.bounds").out
    refuted = audit(command, text.replace("LIMIT", "1/2"), "--timeout", "1")
    assert statuses(refuted) == {"waves": "false", "a": "proof broken", "b": "proof broken"}


def test_an_imported_fault_counts_though_it_is_not_listed(command, tmp_path):
    (tmp_path / "lemmas.bounds").write_text(PAPER.replace("LOSS", "2"))
    theorems = audit(command, 'import "lemmas.bounds"\nclaim mine\n  use top\n  show x > 0\n')
    assert statuses(theorems) == {"mine": "proof broken"}


def test_undefined_is_false_and_vacuous_is_not_verified(command):
    text = "var x : real\nclaim a\n  show x/x = 1\nclaim b\n  assume x^2 < 0\n  show x = 1\n"
    assert statuses(audit(command, text)) == {"a": "false", "b": "incomplete"}


def test_check_does_not_pass_an_informal_statement(command):
    run = command("check", "f.bounds", "--json", text='claim a\n  informal "It works."\n')
    [claim] = json.loads(run.out)["claims"]
    assert (run.code, claim["verdict"], claim["informal"]) == (3, "unknown", "It works.")
    assert "1 not checked" in command("check", "f.bounds").out


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('informal "a"\n  show 1 > 0', "only `informal` and `needs`"),
        ('informal "a"\n  needs later', "an earlier claim or fact"),
        ("use prose\n  show 1 > 0", "is informal"),
        ("use sharp(C = 1)\n  show 1 > 0", "with no `find`"),
        ("find least C\n  find least D\n  show C > D", "one `find`"),
        ("find smallest C\n  show C > 0", "`least` or `greatest`"),
        ("find least C\n  show 1 > 0", "no `assume` or `show` reaches it"),
    ],
)
def test_refusals(command, lines, message):
    text = f'claim prose\n  informal "p"\nclaim sharp\n  find least C\n  show C >= 1\nclaim c\n  {lines}\n'
    run = command("audit", "f.bounds", text=text)
    assert (run.code, run.err.startswith("f.bounds:")) == (2, True)
    assert message in run.err


def test_the_best_constant_is_in_the_json(command):
    text = "var a, b : real\nclaim c\n  find least C\n  show (a + b)^2 <= C*(a^2 + b^2)\n"
    for is_cached in (None, True):
        [claim] = json.loads(command("check", "f.bounds", "--json", text=text).out)["claims"]
        best = claim["best"]["C"]
        assert (claim["verdict"], best["holds"], claim.get("cached")) == ("proved", "2", is_cached)
        assert best["witnesses"][0]["C"] == best["fails"]


def test_an_audit_suggests_repairs(command):
    text = "var a, b : real\nclaim c\n  show (a + b)^2 <= 3/2*(a^2 + b^2)\n"
    first, second = (command("audit", "f.bounds", text=text).out for _ in range(2))
    assert "repair    2" in first
    assert first == second
