"""Coq accepts what the kernel accepts, and nothing else. The tests share one build of the checker."""

import json
import os
import re
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path

import pytest
from click.testing import CliRunner

from bounds import confirmation
from bounds.cli.commands import app
from proofs_checks.coq import CoqMissing, Entry, confirm, project
from proofs_checks.coq.rows import SCALAR_RULES
from proofs_checks.kernel.certificates import axioms
from symbolic.text import read

HERE = Path(__file__).parent
pytestmark = [
    pytest.mark.skipif(not shutil.which("coqc") and not os.environ.get("CI"), reason="needs Coq"),
    pytest.mark.xdist_group("coq"),
]
OF_COQ_ITSELF = re.compile(r"(Uint63|PrimInt63|Sint63|Classical\w*|FunctionalExtensionality)\.\w+$")


def make(folder, *targets):
    return subprocess.run(["make", "-j2", *targets], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coq")
    run = CliRunner().invoke(app, ["coq", str(HERE / "awkward.bounds"), "--out", str(folder), "--timeout", "60"])
    assert run.exit_code == 0, run.output
    assert "matrices is left out: it is checked by the kernel alone" in run.output
    assert "by-a-quantifier is left out: it is checked by the kernel alone" in run.output
    done = make(folder)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "project")


def test_each_decided_scalar_claim_is_a_theorem(built):
    text = (built / "claims/awkward.v").read_text(encoding="utf-8")
    expected = """Theorem_ _2_a_b _2_a_b_ functions roundings powers nested_sums counting far_angles
        wrong_refuted on_a_circle_refuted pole_undefined nothing_vacuous mean in_steps trusting trusting_twice"""
    assert re.findall(r"^Theorem (\S+) :", text, re.M) == expected.split()
    assert "  ~ (sqrt (n + R_) >= sqrt n + sqrt R_)." in text
    assert "  (* defined *) ~ (x <> 0)." in text


def test_a_fact_is_a_hypothesis_that_cannot_be_weakened(copy):
    path = copy / "claims/awkward.v"
    text = path.read_text(encoding="utf-8")
    assert "Theorem trusting :\n  (* fact waves: Fejer *)\n  (forall " in text
    path.write_text(text.replace("<= 2) ->", "<= 5) ->"), encoding="utf-8")
    assert 'File "./claims/awkward.v"' in make(copy).stderr


def test_the_theorems_rest_only_on_axioms_of_coq_itself(built):
    listed = re.findall(r"^(\S+)", (built / "assumptions.txt").read_text(encoding="utf-8"), re.M)
    assert listed[0] == "Axioms:"
    assert "ClassicalDedekindReals.sig_not_dec" in listed
    assert [name for name in listed[1:] if not OF_COQ_ITSELF.match(name)] == []
    code = "".join(path.read_text(encoding="utf-8") for path in built.rglob("*.v"))
    assert not re.search(r"^\s*(Axiom|Parameter|Conjecture)\b|\bAdmitted\b|\badmit\b", code, re.M)


def test_every_scalar_axiom_is_a_lemma(built):
    lemmas = re.findall(r"^Lemma (\w+) :\n", (built / "checker/Axioms.v").read_text(encoding="utf-8"), re.M)
    assert {name.replace("_", "-") for name in lemmas} >= {"trichotomy", "binomial-beyond"}
    assert len(lemmas) == len(project.scalar_axioms()) <= len(axioms())


@pytest.mark.parametrize(
    ("true", "false"),
    [("binomial 5 2 = 10", "binomial 5 2 = 11"), ("  x >= 0 ->\n", ""), ("let x : R := 0 in", "let x : R := 1 in")],
)
def test_a_changed_statement_is_rejected(copy, true, false):
    path = copy / "claims/awkward.v"
    text = path.read_text(encoding="utf-8")
    assert true in text
    path.write_text(text.replace(true, false), encoding="utf-8")
    assert "the certificate proves another statement" in make(copy).stderr


def test_every_scalar_rule_replays_and_only_falsified_claims_are_rejected(copy):
    lines = (HERE.parent / "kernel/certificates.jsonl").read_text(encoding="utf-8").splitlines()
    honest = [Entry("rules.bounds", json.loads(line)) for line in lines if project.exportable(json.loads(line))]
    assert {step[0] for entry in honest for step in entry.certificate["steps"]} == {*SCALAR_RULES, "axiom"}
    shift = {
        "claim": "var x : real >= 0\nclaim shift\n  show x - 1 > 0\n",
        "verdict": "proved",
        "witness": {},
        "terms": [["real", "x"], ["num", "-1"], [">=", 0], ["add", 0, 1], [">", 3], ["num", "1"]],
        "steps": [["assume", [], [2]], ["combine", [0], [4, 5]], ["both", [1], []]],
    }
    forged = [Entry("forged.bounds", shift), Entry("rules.bounds", {**honest[0].certificate, "claim": shift["claim"]})]
    assert set(confirm([*honest, *forged], copy, 2)) == set(forged)


def test_a_weakened_axiom_is_rejected(copy, monkeypatch):
    [weakened] = read("var a : real\nclaim exp-log\n  assume a >= 0\n  show exp(log(a)) = a\n").claims
    changed = [weakened if axiom.id == weakened.id else axiom for axiom in project.scalar_axioms()]
    monkeypatch.setattr(project, "scalar_axioms", lambda: changed)
    with pytest.raises(CoqMissing, match=r"checker/Axioms\.v"):
        confirm([], copy, 2)


def test_the_audit_marks_each_claim(copy, tmp_path, monkeypatch):
    monkeypatch.setattr(confirmation, "TemporaryDirectory", lambda prefix: nullcontext(copy))
    (tmp_path / "f.bounds").write_text("var x : real\nclaim yes\n  show x^2 >= 0\nclaim no\n  show x > 0\n")
    run = CliRunner().invoke(app, ["audit", str(tmp_path / "f.bounds"), "--coq"])
    assert run.exit_code == 0
    assert "verified: yes [confirmed by Coq]" in run.output
    assert "false: no [confirmed by Coq]" in run.output
    assert "Coq confirmed 2 of 2 verdicts" in run.output
