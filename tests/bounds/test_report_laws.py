"""The report on claims that a finite law refutes."""

import os
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest

from bounds.audit import audited
from bounds.checking import check_claims
from bounds.papers import Paper
from bounds.report.documents import erratum, page
from bounds.report.faults import faults_of
from bounds.report.reproduction import reproduction

TEXT = r"""
var n : int >= 1
var D "\mathcal{D}" : law
var z(w in D) : real in [0, 2]
let average(S) "\hat{z}" = mean(z(w), w in S)
claim tail
  show P(average(S) >= 1/2, S ~ D^n) <= 1/4
  try n = 2, D = [1/4, 3/4], z(w) = w - 1
claim pair
  assume for w in D: z(w) > 0
  show P(z(u) < z(w), u ~ D, w ~ D) >= exp(-1)
  try D = [1/2, 1/2], z = table(1 = 1, 2 = 2)
claim sample
  var f(S in D^n) : real
  show E(f(S), S ~ D^n) <= 2
  try n = 2, D = [1/2, 1/2], f(S) = S[1]*S[2]
claim cases
  var x : real in [-1, 0)
  show if(x > 1, x, if(x > 0, 1, 3)) + if(x < 0, 1, 0) <= 2
claim quantified
  show P(for s : real with s >= 0 and s <= 1: s*average(S) + s^2*average(S)^2 + s^3*average(S)^3 <= s/2, S ~ D^n) >= 3/4
  try n = 1, D = [1], z(w) = 1
"""
SIDES = {"tail": "15/16", "pair": "1/4", "sample": "9/4", "cases": "4"}


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    file = tmp_path_factory.mktemp("laws") / "laws.bounds"
    file.write_text(TEXT)
    paper = Paper.read([str(file)])
    return audited(paper, check_claims(paper.with_imported(), timeout=20, jobs=1))


def fault_of(audit, name):
    [fault] = [
        it for entry in audit.entries if entry.result.id == name for it in faults_of(entry.statement, entry.result)
    ]
    return fault


@pytest.mark.parametrize("name", SIDES)
def test_plain_python_computes_the_side_that_fails(audit, name):
    code = reproduction(fault_of(audit, name))
    done = subprocess.run([sys.executable, "-I", "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, code + done.stderr
    assert Fraction(done.stdout.split()[0]) == Fraction(SIDES[name])
    assert "not checked" not in code


def test_an_event_about_all_reals_has_no_program(audit):
    assert reproduction(fault_of(audit, "quantified")) is None


def test_a_witness_is_typeset(audit):
    values = [latex for latex, _ in fault_of(audit, "tail").values()]
    assert values[1:] == [r"\mathcal{D}(\{1\}) = \frac{1}{4},\ \mathcal{D}(\{2\}) = \frac{3}{4}", "z(w) = w - 1"]


def test_the_page_has_no_stray_latex(audit):
    text = page(audit)
    assert "with probability at least" in text
    assert "\\" not in text.replace("\\n", "")


@pytest.mark.skipif(not shutil.which("pdflatex") and not os.environ.get("CI"), reason="needs pdflatex")
def test_the_erratum_compiles_and_fits(audit, tmp_path):
    (tmp_path / "r.tex").write_text(erratum(audit), encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "r.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout[-1500:]
