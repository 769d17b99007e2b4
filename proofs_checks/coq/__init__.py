"""Certificates replayed in Coq. Nothing here is trusted: Coq checks all that it writes. See docs/coq.md."""

from proofs_checks.coq.building import CoqMissing, confirm, require_coq
from proofs_checks.coq.project import Entry, exportable, require_folder, write_project

__all__ = ["CoqMissing", "Entry", "confirm", "exportable", "require_coq", "require_folder", "write_project"]
