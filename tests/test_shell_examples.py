"""The commands of the manual's `sh` blocks run. Those that take minutes are cut short, and a few cannot run here."""

import os
import re
import shlex
import socket
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent

# A pattern, and the file that does the same in CI. The names in such a command are still checked.
NOT_RUN = {
    r"python3 -m venv |pip install ": "tools/try_installs.sh",
    r"make (lint|test|test-installs)$": ".ci/run",
    r"make audit$": "tools/try_installs.sh",
    r"make .*-C proofs|bounds audit --coq": "tests/proofs_checks/coq/test_coq.py",  # It builds the checker once.
    r"python -m benchmarks\.checks": "tests/bounds/testing/test_checks.py",
    r"python -m benchmarks\.soundness": "tests/proofs_checks/soundness/test_attacks.py",
    r"python benchmarks/(peers|overheads)\.py": None,  # They measure times, for minutes.
    r"held-out": None,  # No test may see these claims.
}
# A pattern, and what is added to the command. The suite itself runs the tests that are only collected here.
CUT_SHORT = {
    r"bounds check tests/corpus/": "--timeout 0.01",
    r"bounds audit": "examples/steps.bounds --no-repair",
    r"pytest ": "--collect-only --quiet -p no:cacheprovider",
    r"python benchmarks/scale\.py": "5",
}
CLUSTER = r"dask |--scheduler"


def commands():
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))):
        for block in re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
            yield from (re.sub(r"\s+#.*", "", line) for line in block.replace("\\\n", "").splitlines() if line)


COMMANDS = list(dict.fromkeys(commands()))
LEFT_OUT = [it for it in COMMANDS if re.search("|".join(NOT_RUN), it)]


@pytest.fixture(autouse=True)
def as_in_a_clone(tmp_path, monkeypatch):
    for name in ("benchmarks", "examples", "tests", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / ".venv").symlink_to(BIN.parent)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")


def run(command):
    added = [words for pattern, words in CUT_SHORT.items() if re.search(pattern, command)]
    folder = ROOT if "pytest" in command else None
    line = " ".join([command, *added]).replace(".venv/bin/", f"{BIN}/")
    return subprocess.run(line, shell=True, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("command", [it for it in COMMANDS if it not in LEFT_OUT and not re.search(CLUSTER, it)])
def test_a_command_runs(command):
    done = run(command)
    verdicts = (1, 3) if command.startswith("bounds check") else ()
    assert (done.returncode in (0, *verdicts), done.stderr, bool(done.stdout)) == (True, "", True), done.stdout


def test_the_commands_for_a_cluster_run_together(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    *servers, audit = (
        it.replace("HOST", "127.0.0.1").replace("8786", str(port)).replace("CORES", "1")
        for it in COMMANDS
        if re.search(CLUSTER, it)
    )
    private = {"scheduler": ["--port", str(port)], "worker": ["--host", "127.0.0.1", "--local-directory", tmp_path]}
    with ExitStack() as stack:
        for words, ready in zip(map(shlex.split, servers), ("Scheduler at", "Registered to"), strict=True):
            words += [*private[words[1]], "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            server = stack.enter_context(subprocess.Popen(words, stderr=subprocess.PIPE, text=True))
            stack.callback(server.terminate)
            assert any(ready in line for line in server.stderr), words
        done = run(audit)
    assert (done.returncode, done.stderr) == (0, "")
    assert "2 proved, 1 refuted" in done.stdout


def faults_of(words):
    """The programs, files, options, targets and extras that a command names and that do not exist."""
    yield from (word for word in words if re.match(r"(benchmarks|examples|tests)/", word) and not Path(word).exists())
    match [words[0].removeprefix(".venv/bin/"), *words[1:]]:
        case ["bounds", name, *rest]:
            known = run(f"bounds {name} --help").stdout
        case ["python", "-m", name, *rest]:
            known = run(f"python -m {name} --help").stdout
            yield from [name] * (not known)
        case ["python", name, *rest]:
            known = Path(name).read_text("utf-8")  # It may need an extra to run.
        case ["make", *rest] if "-C" not in rest:
            yield from (target for target in rest if f"\n{target}:" not in (ROOT / "Makefile").read_text("utf-8"))
            return
        case ["pip", "install", *rest]:
            extras = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
            yield from set(rest) - {".", *(f".[{extra}]" for extra in extras)}
            return
        case ["python3", "-m", "venv", *_] | ["make", *_]:
            return
        case _:
            yield words[0]
            return
    yield from (word for word in rest if word.startswith("--") and not re.search(rf"{word}(?![\w-])", known))


@pytest.mark.parametrize("command", LEFT_OUT)
def test_a_command_that_is_not_run_names_what_exists(command):
    assert [*faults_of([word for word in shlex.split(command) if not re.match(r"[A-Z_]+=", word)])] == []


def test_a_wrong_command_is_noticed():
    wrong = {"bounds check --time": "--time", "make tests": "tests", "bounds check tests/no": "tests/no", "ls": "ls"}
    assert {command: [*faults_of(command.split())] for command in wrong} == {it: [wrong[it]] for it in wrong}


def test_no_exception_is_stale():
    assert [it for it in (*NOT_RUN, *CUT_SHORT) if not any(re.search(it, command) for command in COMMANDS)] == []
    assert [file for file in NOT_RUN.values() if file and not (ROOT / file).exists()] == []
