"""Run Coq on a project, and find out which theorems it accepts."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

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
        complaints = _made(folder, "--keep-going", f"--jobs={jobs}", flags)
        if complaints is None:
            return rejected
        errors = _ERROR.findall(complaints)
        found = {
            entry: message
            for file, line, message in errors
            if file in owners and (entry := owners[file][int(line) - 1]) is not None
        }
        if not found:
            cause = f"{errors[0][0]}: {errors[0][2]}" if errors else complaints.strip()[-300:]
            raise CoqMissing(f"Coq could not build the checker ({cause}). It needs Coq's Interval. {_HOW_TO_INSTALL}")
        rejected |= found


def _made(folder: Path, *options: str) -> str | None:
    """What `make` complains of, if it fails."""
    # The guard kills its group, with `make` and Coq in it, when its input ends: as it does even if we are killed.
    with Popen("read _; kill -s KILL 0", shell=True, stdin=PIPE, stdout=DEVNULL, process_group=0) as guard:
        command = ["make", *options]
        with Popen(command, cwd=folder, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, process_group=guard.pid) as make:
            try:
                complaints = make.communicate()[1]
            finally:
                guard.communicate()
    return complaints.decode(errors="replace") if make.returncode else None
