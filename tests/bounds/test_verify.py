"""`bounds verify` in a copy of the product that has no search and no numerics, on good and damaged files."""

import json
import os
import shutil
import subprocess
import sys
import threading
import tracemalloc
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

import pytest

from bounds import certificates
from proofs_checks.kernel.certificates import MAX_BYTES

ROOT = Path(__file__).parents[2]
# They have all four verdicts, and use every rule.
SAVED = (ROOT / "tests/proofs_checks/kernel/certificates.jsonl").read_text(encoding="utf-8").splitlines()
SQUARES = next(text for text in SAVED if "x^2 + y^2 >= 2*x*y" in text)
ABSENT = ["sympy", "numpy", "scipy", "mpmath", "flint", "gmpy2", "highspy", "clarabel"]
ABSENT += ["numeric", "proofs_checks.search", "proofs_checks.refute"]
TOO_LARGE = "the certificate is larger than 64,000,000 bytes"
DAMAGED = {
    "empty": ("", "it is cut short, or is not JSON"),
    "truncated": (SQUARES[: len(SQUARES) // 2], "it is cut short, or is not JSON"),
    "claim": (SQUARES.replace(">= 2*x*y", ">= 3*x*y"), "the steps do not show that this claim is proved"),
    "verdict": (SQUARES.replace("proved", "vacuous"), "the steps do not show that this claim is vacuous"),
    "step": (SQUARES.replace('"square"', '"exp-positive"'), "the identity does not hold"),
    "field": (SQUARES.replace('"steps"', '"stops"'), "a field is missing"),
}


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """Runs Python with the standard library, the trimmed copy, and the packages that the command line needs."""
    folder = tmp_path_factory.mktemp("bare")
    for package in ("bounds", "symbolic", "proofs_checks"):
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("search", "refute"))
    for entry in Path(distribution("lark").locate_file("")).iterdir():
        if not any(name in entry.name.lower() for name in (*ABSENT, "bounds")):
            (folder / entry.name).symlink_to(entry)

    def run(*arguments):
        # With -S and -E, the installed product cannot be reached.
        return subprocess.run([sys.executable, "-S", "-E", *arguments], cwd=folder, capture_output=True, text=True)

    return run


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


def test_the_copy_lacks_what_is_installed(bare_python):
    assert all(map(find_spec, ABSENT))
    done = bare_python("-c", f"from importlib.util import find_spec; print([m for m in {ABSENT} if find_spec(m)])")
    assert (done.stdout, done.stderr) == ("[]\n", "")


def test_it_accepts_good_certificates(bare_python, tmp_path):
    for place, text in enumerate(SAVED):
        (tmp_path / f"{place}.json").write_text(text, encoding="utf-8")
    done = bare_python("-m", "bounds", "verify", "--jobs", "1", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith(f"{len(SAVED)} accepted, 0 refused\n")


def test_it_says_what_is_wrong_with_each_damaged_file(bare_python, tmp_path):
    for name, (text, _) in DAMAGED.items():
        (tmp_path / f"{name}.json").write_text(text, encoding="utf-8")
    sparse(tmp_path / "oversized.json", MAX_BYTES + 1)
    done = bare_python("-m", "bounds", "verify", "--jobs", "1", "--json", tmp_path)
    assert (done.returncode, done.stderr) == (1, "")
    refusals = {Path(it["file"]).stem: it["refusal"] for it in json.loads(done.stdout)["certificates"]}
    assert refusals.pop("oversized") == TOO_LARGE
    assert {name: refusals[name] for name, (_, reason) in DAMAGED.items() if reason not in refusals[name]} == {}


def test_an_oversized_file_is_not_read(tmp_path):
    path = sparse(tmp_path / "large.json", 2 * MAX_BYTES)
    tracemalloc.start()
    try:
        refusal = certificates._verify_file(path).refusal
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert refusal == TOO_LARGE
    assert peak < 1_000_000


@pytest.mark.parametrize(("extra", "verdict"), [(0, "proved"), (1, None)])
@pytest.mark.parametrize("is_pipe", [False, True])
def test_the_limit_is_exact_for_a_file_and_for_a_pipe(tmp_path, monkeypatch, is_pipe, extra, verdict):
    monkeypatch.setattr(certificates, "MAX_BYTES", len(SQUARES))
    path = tmp_path / "c.json"
    writer = threading.Thread(target=path.write_text, args=[SQUARES + " " * extra], daemon=True)
    if is_pipe:
        os.mkfifo(path)
    writer.start()
    if not is_pipe:
        writer.join()
    checked = certificates._verify_file(path)
    assert (checked.verdict, "larger than" in (checked.refusal or "")) == (verdict, bool(extra))
