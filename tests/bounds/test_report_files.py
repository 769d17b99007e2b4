import html
import os
import re
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest

from bounds.audit import audited
from bounds.checking import check_claims
from bounds.papers import Paper
from bounds.report.faults import faults_of
from bounds.report.files import require_report_path, write_report
from bounds.report.reproduction import reproduction
from bounds.results import Failure, Result
from symbolic.errors import InputError
from symbolic.text import read, to_text

ODD = r"</script><img src=x> \input{x} 100% $a ^^5c & # _ { << é δ 漢"
TEXT = f"""
claim names "{ODD}"
  var lambda, print, __import__, δ, N : real > 0
  show lambda + print + __import__ <= δ/N
claim logarithm "{"long " * 900}{"x" * 900}"
  var x : real in (0, 1/2]
  show log(1 - x) >= -x - x^2/2
claim tie
  var exp : real > 0
  show sqrt(exp)^2 < exp
claim sums
  var n : int >= 1
  show sum(1/i, i, 1, n) <= 2
claim no-value
  var z : real >= 0
  show min(1, 1/(z*sqrt(3))) <= 1
claim matrices
  var d : int >= 1
  var A : psd[d]
  show trace(A) <= op(A)
claim sequence
  var T : int >= 2
  var a(t in 1..T) : real in [0, 1]
  show for t in 1..T: a(t) <= a(1)
claim step
  var x : real in [0, 1]
  have wrong: x <= x^2
  show x <= 2
claim sharp
  var x : real in [0, 1]
  find least C
  show x*(1 - x) <= C
fact given
  var F : bool
  show F or not F
claim theorem
  informal "{ODD}"
  needs logarithm, given
claim deep
  show {"(" * 120}1{")" * 120} > 0
"""
FAULTS = 8


def needs(program):
    return pytest.mark.skipif(not shutil.which(program) and not os.environ.get("CI"), reason=f"needs {program}")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    file = folder / "a%$<b>.bounds"
    file.write_text(TEXT, encoding="utf-8")
    paper = Paper.read([str(file)])
    results = check_claims(paper.with_imported(), timeout=6, jobs=1)
    results[1:2] = check_claims(paper.statements[1:2], timeout=3, jobs=1, repair=True)
    audit = audited(paper, results)
    for name in ("r.html", "r.tex"):
        write_report(audit, folder / name)
    return folder


def run(code):
    return subprocess.run([sys.executable, "-I", "-c", code], capture_output=True, text=True)


def test_each_fault_is_reproduced_in_plain_python(folder):
    on_page = [*map(html.unescape, re.findall(r"<pre>(.*?)</pre>", (folder / "r.html").read_text("utf-8"), re.S))]
    in_erratum = re.findall(r"\\begin\{verbatim\}\n(.*?)\\end\{verbatim\}", (folder / "r.tex").read_text(), re.S)
    assert len(on_page) == len(in_erratum) >= FAULTS
    for code in {code.strip() for code in (*on_page, *in_erratum)}:
        done = run(code)
        assert done.returncode == 0 and done.stdout, code + done.stderr
        assert "bounds" not in code
    [code] = [code for code in on_page if "sum((" in code and "mpmath" not in code]
    assert "AssertionError" in run(re.sub(r"\nn = .*", "\nn = N(2)", code)).stderr


def test_an_expectation_is_written_out():
    [claim] = read("claim c\n  var b : real > 0\n  show E(w^2, w ~ uniform(0, b)) <= b^2/4").claims
    failure = Failure(link=to_text(claim.conclusions[0]), line=3)
    result = Result(
        id="c", title="", file="", line=1, verdict="refuted", seconds=0, witness={"b": "3"}, failure=failure
    )
    done = run(reproduction(*faults_of(claim, result)))
    assert done.returncode == 0, done.stderr
    assert [float(Fraction(side)) for side in done.stdout.split()] == pytest.approx([3, 9 / 4])


@needs("pdflatex")
def test_the_erratum_compiles_and_keeps_text_as_text(folder):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "r.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    text = (folder / "r.tex").read_text("ascii")
    assert r"\input" not in text and "^^" not in text
    assert r"\textbf{What rests on it:} theorem" in text
    assert all(name in text.partition("What was not checked")[2] for name in ("given", "theorem", "deep"))


@needs("chromium")
def test_a_browser_typesets_the_page_and_loads_nothing(folder):
    page = (folder / "r.html").read_text("utf-8")
    assert not re.search(r"<script|<img|<link|url\(|@import|href=\"[^#]", page)
    probe = """<script>const all = query => [...document.querySelectorAll(query)];
    document.title = JSON.stringify([
      all("mfrac").some(it => it.offsetParent !== null && it.children[0].getBoundingClientRect().bottom
        <= it.children[1].getBoundingClientRect().top),
      all("math").every(it => !it.textContent.includes("\\\\")),
      all("a").every(it => document.querySelector(it.getAttribute("href"))),
      all("figure path").length > 2, all("#graph a").length,
      performance.getEntriesByType("resource").length])</script>"""
    (folder / "probed.html").write_text(re.sub("<meta http-equiv.*", "", page) + probe, "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), "--disable-sync", f"--user-data-dir={folder}/user"]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    done = subprocess.run([*command, "--dump-dom", (folder / "probed.html").as_uri()], capture_output=True, timeout=120)
    dom = done.stdout.decode()
    assert "<title>[true,true,true,true,12,0]</title>" in dom
    assert html.escape(ODD) in dom
    assert "In the grey, a hypothesis fails." in dom


@pytest.mark.parametrize(
    ("name", "cause"), [("r.pdf", r"\.html or \.tex"), ("no/r.html", "cannot write"), ("folder.tex", "a folder")]
)
def test_a_bad_path_is_refused(tmp_path, name, cause):
    (tmp_path / "folder.tex").mkdir()
    with pytest.raises(InputError, match=cause):
        require_report_path(tmp_path / name)
    require_report_path(tmp_path / "r.html")
    assert os.listdir(tmp_path) == ["folder.tex"]
