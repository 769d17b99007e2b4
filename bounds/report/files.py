"""An audit as a file to send: a web page or a LaTeX erratum."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from symbolic.errors import InputError
from symbolic.files import write_whole

if TYPE_CHECKING:
    from bounds.audit import Audit


def require_report_path(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".tex"):
        raise InputError(f"{path}: expected the name of a report to end in .html or .tex")
    if os.path.isdir(path):
        raise InputError(f"{path}: expected a file to write the report to, but found a folder")
    write_whole(path, "", is_trial=True)


def write_report(audit: Audit, path: Path) -> None:
    require_report_path(path)
    from bounds.report.documents import erratum, page

    write_whole(path, page(audit) if path.suffix.lower() == ".html" else erratum(audit))
