"""The commands that decide the claims of whole files."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from bounds import certificates, library
from bounds.audit import audited
from bounds.baselines import Baselines
from bounds.checking import DEFAULT_TIMEOUT
from bounds.cli import options
from bounds.cli.exits import ALL_PROVED, SOME_FAIL, exit_code
from bounds.cli.searching import Searcher
from bounds.papers import Paper
from bounds.report.data import to_json
from bounds.report.terminal import show, waiting
from bounds.report.text import Line, exported, report
from bounds.results import Result
from symbolic.errors import InputError, require_within_limits

_SCAN_TIMEOUT = 2.0


def _searching(timeout: float = DEFAULT_TIMEOUT) -> options.Decorator:
    """The arguments of a `Searcher`."""
    return options.together(options.timeout(timeout), options.jobs, options.scheduler, options.cache)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.together(options.as_json, _searching(), options.save, options.repair(default=False))
@options.together(options.baselines, options.main)
def check(
    files: Sequence[str],
    as_json: bool,
    save: Path | None,
    repair: bool,
    baseline: Path | None,
    save_baseline: Path | None,
    main: str | None,
    **searching: Any,
) -> None:
    """Give a verdict to each claim in the files: `.bounds`, `.tex` or `.zip`.

    Exits 0 if all claims and proof lines are proved, 1 if any is refuted, undefined or vacuous, 3 if the rest are
    only unknown, and 2 on input that cannot be read. A fact that is taken on trust counts for nothing.
    """
    known, search = Baselines(baseline, save_baseline), Searcher(**searching)
    with _checked(Paper.read(files, main), search, save, repair=repair) as (_, results):
        if as_json:
            click.echo(to_json(claims=results))
        else:
            show(report(results))
    sys.exit(_against(known, results, as_json) if known else exit_code(results))


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE...]")
@options.together(options.as_json, _searching(), options.save, options.repair(default=True), options.main)
@click.option("--report", "out", type=options.PATH, metavar="OUT", help="Write a report: OUT ends in .html or .tex.")
@click.option("--coq", "with_coq", is_flag=True, help="Have Coq check each certificate too.")
def audit(
    files: Sequence[str],
    as_json: bool,
    save: Path | None,
    repair: bool,
    main: str | None,
    out: Path | None,
    with_coq: bool,
    **searching: Any,
) -> None:
    """Say of each theorem whether it is verified, false, broken in its proof, or incomplete.

    With no file it audits the bundled paper. Exits 0 whatever the statuses are.
    """
    from bounds.report.files import require_report_path, write_report
    from bounds.report.statuses import audit_report

    if out:
        require_report_path(out)
    search, given = Searcher(**searching), Paper.read(files or [_short_path(path) for path in library.PAPER], main)
    title = "" if files else library.PAPER_TITLE
    if title and not as_json:
        show([Line(title), Line()])
    with _checked(given, search, save, repair=repair, with_imported=True) as (paper, results):
        try:
            if with_coq and search.is_complete:
                from bounds.confirmation import confirmed

                with waiting("Coq is checking the certificates"):
                    results = confirmed(results, search.jobs)
        finally:
            found = audited(paper, results, title)
            if as_json:
                click.echo(to_json(claims=[entry.result for entry in found.entries], theorems=found.theorems))
            else:
                show(audit_report(found))
            if out and search.is_complete:
                write_report(found, out)
                click.echo(f"Wrote {out}", err=as_json)


@click.command()
@click.argument("paper", metavar="PAPER.tex|PAPER.zip")
@click.option("--all", "is_full", is_flag=True, help="Show every relation in full.")
@options.together(options.as_json, _searching(_SCAN_TIMEOUT), options.repair(default=True))
@options.together(options.baselines, options.main)
def scan(
    paper: str,
    is_full: bool,
    as_json: bool,
    repair: bool,
    baseline: Path | None,
    save_baseline: Path | None,
    main: str | None,
    **searching: Any,
) -> None:
    """Find every relation in a paper's LaTeX source, and list the likely errors.

    Exits 0 whatever it finds, unless it is given a baseline.
    """
    from bounds.scanning.findings import Scanner
    from bounds.scanning.records import as_json_fields, as_results, scan_report

    known, scanner = Baselines(baseline, save_baseline), Scanner(paper, main)
    with Searcher(**searching) as search:
        found = scanner.decided(search, repair=repair)
        if not found.findings and not found.problems:
            raise InputError(f"{paper}: expected a relation in LaTeX, but found none")
        if as_json:
            click.echo(to_json(**as_json_fields(found)))
        else:
            show(scan_report(found, is_full=is_full))
    sys.exit(_against(known, [result for _, result in as_results(found)], as_json) if known else ALL_PROVED)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--out", type=options.PATH, required=True, metavar="DIR", help="Where to write the project.")
@_searching()
def coq(files: Sequence[str], out: Path, **searching: Any) -> None:
    """Write a Coq project with a theorem for each decided scalar claim. `make -C DIR` checks it."""
    from bounds.confirmation import export, require_folder

    require_folder(out)
    with _checked(Paper.read(files), search := Searcher(**searching), None) as (_, results):
        show(exported(results, export(results, out), str(out)) if search.is_complete else report(results))


def _against(baselines: Baselines, results: Sequence[Result], as_json: bool) -> int:
    new, words = baselines.compared(results)
    for line in words:
        click.echo(line, err=as_json)
    return SOME_FAIL if new else ALL_PROVED


@contextmanager
def _checked(
    given: Paper, search: Searcher, save: Path | None, *, repair: bool = False, with_imported: bool = False
) -> Iterator[tuple[Paper, list[Result]]]:
    """The results. What stopped the search, or is wrong with a claim or with saving, is raised after their report."""
    if save:
        certificates.prepare(save)
    with search:
        paper, results = given.decided(search, repair=repair, with_imported=with_imported)
        try:
            if save:
                certificates.save(results, save, is_complete=search.is_complete)
        finally:  # A full disk should not cost the report, nor a closed pipe the certificates.
            yield paper, results
    require_within_limits(paper.past_limits)


def _short_path(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
