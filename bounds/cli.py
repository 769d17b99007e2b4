"""The `bounds` command."""

import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from bounds import certificates, library
from bounds.api import DEFAULT_DIGITS
from bounds.checking import DEFAULT_TIMEOUT, check_claims, require_timeout
from bounds.report.data import to_json
from bounds.report.terminal import progress, show, waiting
from bounds.report.text import Line, answer, exported, report
from bounds.results import Result
from symbolic.claims import Claim, Definition, Document, Statement
from symbolic.errors import InputError, did_you_mean
from symbolic.text import Skipped, file_text, read_file, read_question, read_within_limits
from symbolic.text.forms import is_formula
from symbolic.text.names import spelt_out

ALL_PROVED, SOME_FAIL, BAD_INPUT, SOME_UNKNOWN = range(4)
_VERIFY_TIMEOUT = 60.0

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

AsJson = Annotated[bool, typer.Option("--json", help="Write one JSON object to standard output.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="The time limit for each claim.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Worker processes.  [default: one for each core]")]
Save = Annotated[Path | None, typer.Option(metavar="DIR", help="Save a certificate for each decided claim here.")]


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
) -> None:
    """Give each claim in the files a verdict.

    Exits 0 if all claims and proof lines are proved, 1 if any is refuted, undefined or vacuous, 3 if the rest are
    only unknown, and 2 on input that cannot be read. A fact that is taken on trust counts for nothing.
    """
    with _checked(files, timeout, jobs, save) as results:
        _report(results, as_json)
    raise typer.Exit(_exit_code(results))


@app.command()
def audit(
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE...]", show_default=False)] = None,
    as_json: AsJson = False,
    timeout: Timeout = DEFAULT_TIMEOUT,
    jobs: Jobs = None,
    save: Save = None,
    coq: Annotated[bool, typer.Option("--coq", help="Have Coq check each certificate too.")] = False,
) -> None:
    """List which steps of a paper hold and which fail.

    With no file it audits the bundled paper. Exits 0 whatever the verdicts are.
    """
    if not files and not as_json:
        show([Line(library.PAPER_TITLE), Line()])
    with _checked(files or [_short_path(path) for path in library.PAPER], timeout, jobs, save) as results:
        try:
            if coq:
                from bounds.confirmation import confirmed

                with waiting("Coq is checking the certificates"):
                    results = confirmed(results, jobs)
        finally:
            _report(results, as_json)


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
    with _checked(files, timeout, jobs, None) as results:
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
) -> None:
    """Check one formula. Undeclared names are real."""
    results = check_claims([read_question(formula, where or [])], timeout)
    if as_json:
        typer.echo(to_json("claims", results))
    else:
        show(answer(results[0]))
    raise typer.Exit(_exit_code(results))


@app.command("eval")
def evaluate(
    file: Annotated[str, typer.Argument(metavar="FILE")],
    name: Annotated[str, typer.Argument(metavar="NAME")],
    assignments: Annotated[list[str] | None, typer.Argument(metavar="[x=VALUE]...", show_default=False)] = None,
    digits: Annotated[int, typer.Option(metavar="N", help="Significant digits.")] = DEFAULT_DIGITS,
) -> None:
    """Evaluate a `let`, or a claim's sides and slack, at a point."""
    from bounds.evaluation import link_values, unmet_conditions, value_at
    from bounds.points import point_for

    subject = _find(read_file(file), name)
    if isinstance(subject, Definition) and is_formula(subject.body):
        subject = Claim(name, "", subject.variables, (), (Statement(subject.term, subject.position),), subject.position)
    point = point_for(subject, _values(assignments or []))
    for condition in unmet_conditions(subject, point):
        typer.echo(f"warning: this point does not meet `{condition}`", err=True)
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
    chosen = [_find(document, name) for name in names or []] or sorted(everything, key=lambda it: it.position.line)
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
        typer.echo(to_json("certificates", checked))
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


@contextmanager
def _checked(files: list[str], timeout: float, jobs: int | None, save: Path | None) -> Iterator[list[Result]]:
    """The results. What is wrong with single claims, or with saving, is raised once they have been reported."""
    claims: list[Claim | Skipped] = []
    for file in dict.fromkeys(files):
        document, skipped = read_within_limits(file_text(file), file)
        in_file: list[Claim | Skipped] = [*document.claims, *skipped]
        claims += sorted(in_file, key=lambda claim: claim.position.line)
    if not claims:
        raise InputError(f"{', '.join(files)}: expected a `claim`, but found none")
    if save:
        certificates.prepare(save)
    with progress(sum(isinstance(claim, Claim) for claim in claims)) as advance:
        results = check_claims(claims, timeout, jobs, advance)
    try:
        if save:
            certificates.save(results, save)
    finally:  # A full disk should not cost the report, nor a closed pipe the certificates.
        yield results
    if past_limits := [str(claim.error) for claim in claims if isinstance(claim, Skipped)]:
        raise InputError("\n".join(dict.fromkeys(past_limits)))


def _report(results: Sequence[Result], as_json: bool) -> None:
    if as_json:
        typer.echo(to_json("claims", results))
    else:
        show(report(results))


def _exit_code(results: Sequence[Result]) -> int:
    verdicts = {result.verdict for result in results if not (result.fact and result.verdict == "unknown")}
    verdicts = verdicts.union(line.verdict for result in results for line in result.lines or ()) - {"proved"}
    return ALL_PROVED if not verdicts else SOME_UNKNOWN if verdicts == {"unknown"} else SOME_FAIL


def _find(document: Document, name: str) -> Claim | Definition:
    named: dict[str, Claim | Definition] = {spelt_out(let.name): let for let in document.definitions}
    named |= {spelt_out(claim.id): claim for claim in document.claims}
    if spelt_out(name) not in named and spelt_out(name) in map(spelt_out, document.templates):
        cause = "has a meaning only where it is used, which gives its names their types"
        raise InputError(f"{document.file}: expected a `let` that stands alone, but `{name}` {cause}")
    if spelt_out(name) not in named:
        advice = did_you_mean(name, named)
        raise InputError(f"{document.file}: expected a claim or a file-level `let`, but none is `{name}`{advice}")
    return named[spelt_out(name)]


def _values(assignments: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if not name or not value:
            raise InputError(f"expected NAME=VALUE without spaces, such as `delta=1/20`, but found `{assignment}`")
        if name in values:
            raise InputError(f"expected one value for `{name}`, but found two")
        values[name] = value
    return values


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
