"""Run Coq on a project, and find out which theorems it accepts."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from proofs_checks.coq.project import Entry, write_project

SECONDS_FOR_A_THEOREM = 300
_HOW_TO_INSTALL = (
    "On Debian or Ubuntu: `sudo apt-get install make coq libcoq-interval`. With opam: `opam install coq coq-interval`."
)
_ERROR = re.compile(r'^File "(?:\./)?([^"]+)", line (\d+),[^\n]*\nError:\s*(.*)', re.MULTILINE)


class CoqMissing(Exception):
    """Coq is not installed, or cannot build the checker."""


def require_coq() -> None:
    for program in ("coqc", "coqdep", "make"):
        if not shutil.which(program):
            raise CoqMissing(f"Coq was not run, since `{program}` is not installed. {_HOW_TO_INSTALL}")


def confirm(entries: Sequence[Entry], folder: Path, jobs: int) -> dict[Entry, str]:
    """The entries that Coq rejects, each with its message. The others were all in a build that succeeded."""
    require_coq()
    rejected: dict[Entry, str] = {}
    flags = f"COQFLAGS=-set 'Default Timeout={SECONDS_FOR_A_THEOREM}'"
    while True:
        owners = write_project(entries, folder, rejected)
        command = ["make", "--keep-going", f"--jobs={jobs}", flags]
        built = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if built.returncode == 0:
            return rejected
        errors = _ERROR.findall(built.stderr)
        found = {
            entry: message
            for file, line, message in errors
            if file in owners and (entry := owners[file][int(line) - 1]) is not None
        }
        if not found:
            cause = f"{errors[0][0]}: {errors[0][2]}" if errors else built.stderr.strip()[-300:]
            raise CoqMissing(f"Coq could not build the checker ({cause}). It needs Coq's Interval. {_HOW_TO_INSTALL}")
        rejected |= found
