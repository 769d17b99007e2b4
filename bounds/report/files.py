"""An audit as a file to send: a web page or a LaTeX erratum."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from symbolic.errors import InputError

if TYPE_CHECKING:
    from bounds.audit import Audit


def require_report_path(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".tex"):
        raise InputError(f"{path}: expected the name of a report to end in .html or .tex")
    if os.path.isdir(path):
        raise InputError(f"{path}: expected a file to write the report to, but found a folder")
    _write_beside(path, "", is_trial=True)


def write_report(audit: Audit, path: Path) -> None:
    require_report_path(path)
    from bounds.report.documents import erratum, page

    _write_beside(path, page(audit) if path.suffix.lower() == ".html" else erratum(audit))


def _write_beside(path: Path, text: str, *, is_trial: bool = False) -> None:
    """Write a draft and rename it, so that no reader sees half a report."""
    draft = path.with_name(f".{path.name[:200]}.{os.getpid()}")
    try:
        try:
            draft.write_text(text, encoding="utf-8", errors="replace")
            if not is_trial:
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None
