"""The files that a command is given, in the claim language or in LaTeX, and the statements in them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bounds.checking import Search, Stated, identity_of
from bounds.results import Result
from proofs_checks.lines import lemmas_of
from symbolic.claims import Claim, Document, Informal
from symbolic.errors import InputError, LimitError, require_within_limits
from symbolic.text import read_file_within_limits

if TYPE_CHECKING:
    from bounds.scanning.findings import Scanner

LATEX_SUFFIXES = (".tex", ".ltx", ".zip")


@dataclass(frozen=True)
class Paper:
    """What a LaTeX source claims is settled only by searching, so `statements` lacks that until it is `decided`."""

    files: tuple[str, ...]
    documents: tuple[Document, ...]
    statements: tuple[Stated, ...]
    past_limits: tuple[LimitError, ...]
    sources: tuple[Scanner, ...] = ()

    @staticmethod
    def read(files: Sequence[str], main: str | None = None) -> Paper:
        documents, statements, past_limits, sources = [], list[Stated](), list[LimitError](), []
        distinct = tuple({os.path.realpath(file): file for file in files}.values())
        for file in distinct:
            if file.lower().endswith(LATEX_SUFFIXES):
                from bounds.scanning.findings import Scanner

                sources.append(Scanner(file, main))
                continue
            document, skipped = read_file_within_limits(file)
            in_file: list[Stated] = [*document.claims, *document.informal, *(it for it in skipped if it.is_claim)]
            past_limits += (it.error for it in skipped)
            statements += sorted(in_file, key=lambda statement: statement.position.line)
            documents.append(document)
        if not statements and not any(source.findings for source in sources):
            require_within_limits(past_limits)
            raise InputError(f"{', '.join(files)}: expected a {'relation' if sources else '`claim`'}, but found none")
        return Paper(distinct, tuple(documents), tuple(statements), tuple(past_limits), tuple(sources))

    def with_imported(self) -> list[Stated]:
        """Its statements, and then those of other files that they rest on."""
        found, seen = list(self.statements), set(map(identity_of, self.statements))
        for statement in found:  # It grows.
            for other in supports_of(statement):
                if identity_of(other) not in seen:
                    seen.add(identity_of(other))
                    found.append(other)
        return found

    def decided(self, search: Search, *, repair: bool, with_imported: bool) -> tuple[Paper, list[Result]]:
        results = search(self.with_imported() if with_imported else self.statements, repair=repair)
        if not self.sources:
            return self, results
        from bounds.scanning.records import as_results

        scanned = [pair for source in self.sources for pair in as_results(source.decided(search, repair=repair))]
        whole = replace(self, statements=(*(statement for statement, _ in scanned), *self.statements), sources=())
        return whole, [*(result for _, result in scanned), *results]


def supports_of(statement: Stated) -> list[Claim | Informal]:
    """What it needs or uses, apart from the axioms and the library's lemmas, which come with their proofs."""
    named = [*statement.needs] if isinstance(statement, Claim | Informal) else []
    named += lemmas_of(statement) if isinstance(statement, Claim) else []
    if not named:
        return []
    from proofs_checks.citations import is_standard

    return [other for other in named if isinstance(other, Informal) or not is_standard(other)]
