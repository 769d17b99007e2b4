"""The examples in the README and the manual run, and print what they are shown to print."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bounds

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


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


@pages_with("bounds")
def test_claim_files_are_quoted_from_the_examples_or_proved(page):
    examples = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("examples/*.bounds"))
    for text in (text for text in blocks(page, "bounds") if text not in examples):
        Path("f.bounds").write_text(text, encoding="utf-8")
        claims = [claim for claim in bounds.load("f.bounds").values() if isinstance(claim, bounds.Claim)]
        results = [claim.check() for claim in claims]
        assert {it.verdict for result in results if not result.fact for it in (result, *(result.lines or ()))} == {
            "proved"
        }


@pages_with("console")
def test_commands(page):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        done = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)
        printed = done.stdout + done.stderr
        assert doctest.OutputChecker().check_output(shown.strip(), printed.strip(), doctest.ELLIPSIS), printed


@pages_with("pycon")
def test_python(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted
    assert not failed


def test_the_manual_names_everything_public():
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    public = [*bounds.__all__, *bounds.paper.__all__]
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
