"""The examples in the README and the manual run, and print what they are shown to print.

The `sh` blocks, which show no output, are run by test_shell_examples.py.
"""

import doctest
import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bounds
from proofs_checks import kernel
from proofs_checks.search import moves, prove
from symbolic.text import read

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TESTED = {"bounds", "console", "coq", "json", "pycon", "python", "sh"}
ENVIRONMENT_PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def run(command):
    environment = {**os.environ, "PATH": ENVIRONMENT_PATH}
    return subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)


def is_quoted(block, files):
    """A line of three dots stands for any lines."""
    pattern = ".*".join(map(re.escape, re.split(r"(?m)^ *\.\.\.\n", block)))
    return any(re.search(pattern, file.read_text(encoding="utf-8"), re.DOTALL) for file in files)


@each_page
def test_no_block_escapes(page):
    text = page.read_text(encoding="utf-8")
    fences = re.findall(r"^[ >]*(?:```|~~~).*", text, re.MULTILINE)
    assert [fence for fence in fences[::2] if fence.removeprefix("```") not in TESTED] == []
    assert sum(len(blocks(page, language)) for language in TESTED) == len(fences) / 2
    assert all(block.startswith("$ ") for block in blocks(page, "console"))
    assert all(block.startswith(">>> ") for block in blocks(page, "pycon"))


@pages_with("bounds")
def test_claim_files_are_quoted_or_proved(page):
    files = [*ROOT.glob("examples/*.bounds"), *ROOT.glob("bounds/**/*.bounds"), *ROOT.glob("proofs_checks/**/*.bounds")]
    for text in (text for text in blocks(page, "bounds") if not is_quoted(text, files)):
        Path("f.bounds").write_text(text, encoding="utf-8")
        claims = [claim for claim in bounds.load("f.bounds").values() if isinstance(claim, bounds.Claim)]
        results = [claim.check() for claim in claims]
        assert {it.verdict for result in results if not result.fact for it in (result, *(result.lines or ()))} == {
            "proved"
        }


@pages_with("console")
def test_commands(page):
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        done = run(command)
        printed = done.stdout + done.stderr
        assert doctest.OutputChecker().check_output(shown.strip(), printed.strip(), doctest.ELLIPSIS), printed


@pages_with("json")
def test_certificates_are_accepted(page):
    for text in blocks(page, "json"):
        Path("shown.json").write_text(text, encoding="utf-8")
        done = run("bounds verify shown.json")
        assert done.returncode == 0, done.stdout + done.stderr


@pages_with("coq")
def test_coq_is_quoted_from_what_is_written(page):
    assert run("bounds coq examples/steps.bounds examples/proofs.bounds --timeout 3 --out proofs").returncode == 0
    files = [*Path("proofs").glob("*/*.v")]
    assert [text for text in blocks(page, "coq") if not is_quoted(text, files)] == []


@pages_with("python")
def test_the_move_of_the_recipe_makes_a_proof(page, monkeypatch):
    [code], names, usual = blocks(page, "python"), {}, moves.for_goal
    exec(code, names)
    [claim] = read("var x, y : real\nclaim both\n  show exp(x) + 2*exp(y) >= 3 + x + 2*y\n").claims
    offered = []

    def for_goal(goal):
        """Only the lemma, which has other variables, may be proved by the usual moves."""
        is_ours = any(atom.term.variables & claim.conclusions[0].variables for atom in goal.poly.atoms)
        offered.extend(found := [*names["moves"](goal)] if is_ours else [])
        return iter(found) if is_ours else usual(goal)

    monkeypatch.setattr(moves, "for_goal", for_goal)
    assert kernel.check(claim, prove(claim, 1000, math.inf).certificate) == "proved"
    assert offered


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https://)([^)"]+)', re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings], link


@each_page
def test_the_paths_that_are_named_exist(page):
    folders = "benchmarks|bounds|docs|examples|numeric|proofs_checks|symbolic|tests|tools"
    named = re.findall(rf"(?<=[` ])(?:{folders})/[\w./*-]*(?=[` ])", prose(page))
    assert [path for path in named if not any(ROOT.glob(path.rstrip("/.")))] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []


@pages_with("pycon")
def test_python(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted
    assert not failed


def test_the_manual_names_everything_public():
    manual = "".join(prose(ROOT / f"docs/{name}.md") for name in ("python", "algorithms", "testing", "checks"))
    public = [*bounds.__all__, *bounds.paper.__all__, *bounds.quadratic.__all__, *bounds.testing.__all__]
    assert [name for name in public if not re.search(rf"`(bounds\.|paper\.)?{name}\b", manual)] == []


def trusted_parts():
    """Each row of the tables in docs/trust.md: its files, and the number of lines that it gives."""
    page = (ROOT / "docs/trust.md").read_text(encoding="utf-8")
    for before, names, after, lines in re.findall(r"\| `([^`{]+)(?:\{(.*)\}(.*))?` \| ([\d,]+) \|", page):
        yield [ROOT / f"{before}{name}{after}" for name in names.split(",")], int(lines.replace(",", ""))


def test_the_trusted_code_is_listed_with_its_size():
    listed = list(trusted_parts())
    for files, lines in listed:
        assert sum(len(file.read_text(encoding="utf-8").splitlines()) for file in files) == lines, files
    kernel = set((ROOT / "proofs_checks/kernel").glob("[a-z]*.*"))
    assert kernel <= {file for files, _ in listed for file in files}
