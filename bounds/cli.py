"""The `bounds` command."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from bounds import certificates, library
from bounds.api import DEFAULT_DIGITS
from bounds.arguments import assigned_values, subject_named
from bounds.audit import audited
from bounds.baselines import Baselines
from bounds.checking import DEFAULT_TIMEOUT, Search, Stated, check_claims, require_timeout
from bounds.papers import Paper
from bounds.pasted import pasted
from bounds.report.data import to_json
from bounds.report.terminal import progress, show, waiting
from bounds.report.text import Line, answer, exported, report
from bounds.results import Result
from symbolic.claims import Claim, Definition, Statement
from symbolic.errors import InputError
from symbolic.text import Skipped, file_text, read_file, read_term
from symbolic.text.forms import is_formula

ALL_PROVED, SOME_FAIL, BAD_INPUT, SOME_UNKNOWN = range(4)
_VERIFY_TIMEOUT, _SCAN_TIMEOUT = 60.0, 2.0

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

AsJson = Annotated[bool, typer.Option("--json", help="Write one JSON object to standard output.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="The time limit for each claim.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Worker processes.  [default: one for each core]")]
Save = Annotated[Path | None, typer.Option(metavar="DIR", help="Save a certificate for each decided claim here.")]
Repair = Annotated[bool, typer.Option("--repair/--no-repair", help="Look for changes that make a false claim true.")]
Cache = Annotated[Path | None, typer.Option(metavar="DIR", help="Keep results here.  [default: your cache folder]")]
Main = Annotated[str | None, typer.Option(metavar="FILE", help="The main file in a zip, if it has several.")]
Baseline = Annotated[Path | None, typer.Option(metavar="FILE", help="Exit 1 only for a failure that is not in it.")]
SaveBaseline = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the failures to it, and exit 0.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Search afresh, and keep nothing.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"bounds {version('bounds-audit')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Prove an inequality with a checked certificate, or refute it with an exact counterexample."""


@app.command()
def check(
    files: Annotated[list[str], typer.Argument(metavar="FILE...")],
    as_json: AsJson = False,
    timeout: Timeout = DEFAULT_TIMEOUT,
    jobs: Jobs = None,
    save: Save = None,
    repair: Repair = False,
    baseline: Baseline = None,
    save_baseline: SaveBaseline = None,
    main: Main = None,
    cache: Cache = None,
    no_cache: NoCache = False,
) -> None:
    """Give a verdict to each claim in the files: `.bounds`, `.tex` or `.zip`.

    Exits 0 if all claims and proof lines are proved, 1 if any is refuted, undefined or vacuous, 3 if the rest are
    only unknown, and 2 on input that cannot be read. A fact that is taken on trust counts for nothing.
    """
    known = Baselines(baseline, save_baseline)
    search = _search(timeout, jobs, _folder(cache, no_cache))
    with _checked(Paper.read(files, main), search, save, repair=repair) as (_, results):
        if as_json:
            typer.echo(to_json(claims=results))
        else:
            show(report(results))
    raise typer.Exit(_against(known, results, as_json) if known else _exit_code(results))


@app.command()
def audit(
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE...]", show_default=False)] = None,
    as_json: AsJson = False,
    timeout: Timeout = DEFAULT_TIMEOUT,
    jobs: Jobs = None,
    save: Save = None,
    out: Annotated[
        Path | None, typer.Option("--report", metavar="OUT", help="Write a report: OUT ends in .html or .tex.")
    ] = None,
    coq: Annotated[bool, typer.Option("--coq", help="Have Coq check each certificate too.")] = False,
    repair: Repair = True,
    main: Main = None,
    cache: Cache = None,
    no_cache: NoCache = False,
) -> None:
    """Say of each theorem whether it is verified, false, broken in its proof, or incomplete.

    With no file it audits the bundled paper. Exits 0 whatever the statuses are.
    """
    from bounds.report.statuses import audit_report

    if out:
        from bounds.report.files import require_report_path, write_report

        require_report_path(out)
    given = Paper.read(files or [_short_path(path) for path in library.PAPER], main)
    title = "" if files else library.PAPER_TITLE
    if title and not as_json:
        show([Line(title), Line()])
    search = _search(timeout, jobs, _folder(cache, no_cache))
    with _checked(given, search, save, repair=repair, with_imported=True) as (paper, results):
        try:
            if coq:
                from bounds.confirmation import confirmed

                with waiting("Coq is checking the certificates"):
                    results = confirmed(results, jobs)
        finally:
            found = audited(paper, results, title)
            if as_json:
                typer.echo(to_json(claims=[entry.result for entry in found.entries], theorems=found.theorems))
            else:
                show(audit_report(found))
            if out:
                write_report(found, out)
                typer.echo(f"Wrote {out}", err=as_json)


@app.command()
def scan(
    paper: Annotated[str, typer.Argument(metavar="PAPER.tex|PAPER.zip")],
    as_json: AsJson = False,
    is_full: Annotated[bool, typer.Option("--all", help="Show every relation in full.")] = False,
    timeout: Timeout = _SCAN_TIMEOUT,
    jobs: Jobs = None,
    repair: Repair = True,
    baseline: Baseline = None,
    save_baseline: SaveBaseline = None,
    main: Main = None,
    cache: Cache = None,
    no_cache: NoCache = False,
) -> None:
    """Find every relation in a paper's LaTeX source, and list the likely errors.

    Exits 0 whatever it finds, unless it is given a baseline.
    """
    from bounds.scanning.findings import Scanner
    from bounds.scanning.records import as_json_fields, as_results, scan_report

    known = Baselines(baseline, save_baseline)
    found = Scanner(paper, main).decided(_search(timeout, jobs, _folder(cache, no_cache)), repair=repair)
    if as_json:
        typer.echo(to_json(**as_json_fields(found)))
    else:
        show(scan_report(found, is_full=is_full))
    raise typer.Exit(_against(known, [result for _, result in as_results(found)], as_json) if known else ALL_PROVED)


@app.command("coq")
def export_to_coq(
    files: Annotated[list[str], typer.Argument(metavar="FILE...")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the project.")],
    timeout: Timeout = DEFAULT_TIMEOUT,
    jobs: Jobs = None,
) -> None:
    """Write a Coq project with a theorem for each decided scalar claim. `make -C DIR` checks it."""
    from bounds.confirmation import export, require_folder

    require_folder(out)
    with _checked(Paper.read(files), _search(timeout, jobs, None), None) as (_, results):
        show(exported(results, export(results, out), str(out)))


# A formula may start with a minus sign.
@app.command("try", context_settings={"ignore_unknown_options": True})
def try_formula(
    formula: Annotated[str, typer.Argument(metavar="FORMULA")],
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="RANGE", help="Such as 'x in (0, 1)', 'n : int >= 1' or 'a + b = 1'. May be repeated."),
    ] = None,
    as_json: AsJson = False,
    timeout: Timeout = DEFAULT_TIMEOUT,
    repair: Repair = False,
    as_latex: Annotated[
        bool, typer.Option("--latex", help="Read it as LaTeX, though it has no `\\`, `{` or `$`.")
    ] = False,
    macros: Annotated[str, typer.Option(metavar="TEXT|FILE", help="The definitions that the formula uses.")] = "",
) -> None:
    """Check one formula, in the claim language or in LaTeX. Undeclared names are real."""
    macros = file_text(macros) if (macros and "\\" not in macros) or os.path.isfile(macros) else macros
    claim, opaque = pasted(formula, where or [], macros, as_latex=as_latex)
    results = [replace(it, opaque=opaque or None) for it in check_claims([claim], timeout, repair=repair)]
    if as_json:
        typer.echo(to_json(claims=results))
    else:
        show(answer(results[0]))
    raise typer.Exit(_exit_code(results))


@app.command("eval")
def evaluate(
    file: Annotated[str, typer.Argument(metavar="FILE")],
    name: Annotated[str, typer.Argument(metavar="NAME")],
    assignments: Annotated[list[str] | None, typer.Argument(metavar="[x=VALUE]...", show_default=False)] = None,
    digits: Annotated[int, typer.Option(metavar="N", help="Significant digits.")] = DEFAULT_DIGITS,
    solve: Annotated[
        str | None,
        typer.Option(metavar="x", help="Find where a claim starts to hold, or a `let` reaches --target."),
    ] = None,
    target: Annotated[str | None, typer.Option(metavar="TERM", help="A number, or a term in the file's names.")] = None,
    rates: Annotated[bool, typer.Option("--rates", help="Give a `let`'s rate in each parameter.")] = False,
) -> None:
    """Evaluate a `let`, or a claim's sides and slack, at a point. Or solve for one variable."""
    from bounds import usefulness
    from bounds.evaluation import link_values, unmet_conditions, value_at
    from bounds.points import point_for

    subject, values = subject_named(read_file(file), name), assigned_values(assignments or [])
    if isinstance(subject, Definition) and is_formula(subject.body):
        subject = Claim(name, "", subject.variables, (), (Statement(subject.term, subject.position),), subject.position)
    if rates:
        if isinstance(subject, Claim) or values or solve or target:
            raise InputError("expected `--rates` with a `let` that has a value, and with no values or other options")
        show(map(Line, usefulness.rates_in_words(subject)))
        return
    if (target is not None) != (solve is not None and isinstance(subject, Definition)):
        raise InputError("expected `--target` when, and only when, `--solve` is used on a `let` that has a value")
    if solve is not None:
        if isinstance(subject, Definition):
            subject = usefulness.reaching(subject, read_term(target or "", file, "<target>"))
        found = usefulness.crossing(subject, solve, values, digits)
        _warn_of(unmet_conditions(subject, point_for(subject, {**values, solve: found.holds})))
        typer.echo(found.in_words(subject, solve), err=True)
        typer.echo(usefulness.written(found.holds))
        return
    point = point_for(subject, values)
    _warn_of(unmet_conditions(subject, point))
    if isinstance(subject, Definition):
        typer.echo(value_at(subject.term, point, digits))
        return
    for link, left, right, slack in link_values(subject, point, digits):
        typer.echo(f"{link}\n    left   {left}\n    right  {right}\n    slack  {slack or 'too near 0 to confirm'}")


@app.command()
def latex(
    file: Annotated[str, typer.Argument(metavar="FILE")],
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", show_default=False)] = None,
) -> None:
    """Print definitions and claims as LaTeX: those named, or all."""
    from symbolic.latex import claim_to_latex, definition_to_latex

    document = read_file(file)
    everything: list[Claim | Definition] = [*document.definitions, *document.claims]
    if not everything:
        raise InputError(f"{file}: expected a `claim` or a `let`, but found none")
    chosen = [subject_named(document, name) for name in names or []] or sorted(
        everything, key=lambda it: it.position.line
    )
    typer.echo("\n\n".join(claim_to_latex(it) if isinstance(it, Claim) else definition_to_latex(it) for it in chosen))


@app.command()
def verify(
    places: Annotated[list[Path], typer.Argument(metavar="DIR...")],
    as_json: AsJson = False,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The time limit for each file.")] = _VERIFY_TIMEOUT,
    jobs: Jobs = None,
) -> None:
    """Check saved certificates with the kernel alone.

    Exits 0 only if all of them pass.
    """
    require_timeout(timeout)
    checked = certificates.verify_all(places, timeout, jobs)
    refused = [it for it in checked if it.refusal is not None]
    if as_json:
        typer.echo(to_json(certificates=checked))
    else:
        show(Line(f"{it.file}: refused: {it.refusal}", "refused") for it in refused)
        for it in (it for it in checked if it.refusal is None):
            facts = f", and rests on {', '.join(it.rests_on)}" if it.rests_on else ""
            show([Line(f"{it.file}: accepted: {it.id} is {it.verdict}{facts}")])
        count = f"{len(checked)} certificate{'s' * (len(checked) != 1)}"
        show([Line(), Line(f"{count}: {len(checked) - len(refused)} accepted, {len(refused)} refused")])
    raise typer.Exit(SOME_FAIL if refused else ALL_PROVED)


@app.command()
def simulate(
    name: Annotated[str, typer.Argument(metavar="estimator|bandit|transfer|modules")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The plot: .png, .svg or .pdf.  [default: NAME.png]")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same numbers.")] = 0,
    runs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Independent runs for each point.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run one of the paper's algorithms, and plot its error beside the printed and repaired bounds."""
    from rich.console import Console
    from rich.progress import track

    from bounds import simulation
    from bounds.simulation.plot import draw, require_writable

    simulation.require_known(name)
    out = out or Path(f"{name}.png")
    require_writable(out)
    bar = partial(track, description="simulating", console=Console(stderr=True), transient=True)
    panels = simulation.simulate(name, seed, runs, bar if sys.stderr.isatty() else iter)
    draw(panels, out)
    if as_json:
        record = {"simulation": name, "seed": seed, "plot": str(out), "panels": [panel.data() for panel in panels]}
        typer.echo(json.dumps(record, indent=2))
    else:
        show([*(Line(row) for panel in panels for row in (*panel.table(), "")), Line(f"Wrote {out}")])


def _search(timeout: float, jobs: int | None, cache: Path | None) -> Search:
    require_timeout(timeout)

    def search(claims: Sequence[Stated], *, repair: bool = False) -> list[Result]:
        with progress(sum(isinstance(claim, Claim) for claim in claims)) as advance:
            return check_claims(claims, timeout, jobs, advance, cache=cache, repair=repair)

    return search


def _against(baselines: Baselines, results: Sequence[Result], as_json: bool) -> int:
    new, words = baselines.compared(results)
    for line in words:
        typer.echo(line, err=as_json)
    return SOME_FAIL if new else ALL_PROVED


@contextmanager
def _checked(
    given: Paper, search: Search, save: Path | None, *, repair: bool = False, with_imported: bool = False
) -> Iterator[tuple[Paper, list[Result]]]:
    """The results. What is wrong with single claims, or with saving, is raised once they have been reported."""
    if save:
        certificates.prepare(save)
    paper, results = given.decided(search, repair=repair, with_imported=with_imported)
    try:
        if save:
            certificates.save(results, save)
    finally:  # A full disk should not cost the report, nor a closed pipe the certificates.
        yield paper, results
    if past_limits := [str(claim.error) for claim in paper.statements if isinstance(claim, Skipped)]:
        raise InputError("\n".join(dict.fromkeys(past_limits)))


def _folder(cache: Path | None, no_cache: bool) -> Path | None:
    from bounds.cache import default_folder

    return None if no_cache else cache or default_folder()


def _exit_code(results: Sequence[Result]) -> int:
    verdicts = {result.verdict for result in results if not (result.fact and result.verdict == "unknown")}
    verdicts = verdicts.union(line.verdict for result in results for line in result.lines or ()) - {"proved"}
    return ALL_PROVED if not verdicts else SOME_UNKNOWN if verdicts == {"unknown"} else SOME_FAIL


def _warn_of(unmet: Iterable[str]) -> None:
    for condition in unmet:
        typer.echo(f"warning: this point does not meet `{condition}`", err=True)


def _short_path(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def main() -> None:
    # Each core has a worker already, and NumPy's threads would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="bounds")
    except InputError as error:
        sys.stdout.flush()
        typer.echo(str(error), err=True)
        sys.exit(BAD_INPUT)
