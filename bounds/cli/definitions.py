"""The commands that take a `let` or a claim by its name, and search for no proof."""

from collections.abc import Sequence

import click

from bounds.api import DEFAULT_DIGITS
from bounds.cli.arguments import assigned_values, subject_named
from bounds.report.terminal import show
from bounds.report.text import Line
from symbolic.claims import Claim, Definition
from symbolic.errors import InputError, require_within_limits
from symbolic.text import read_file_within_limits, read_term


@click.command("eval")
@click.argument("file")
@click.argument("name")
@click.argument("assignments", nargs=-1, metavar="[x=VALUE]...")
@click.option("--digits", default=DEFAULT_DIGITS, show_default=True, metavar="N", help="Significant digits.")
@click.option("--solve", metavar="x", help="Find where a claim starts to hold, or a `let` reaches --target.")
@click.option("--target", metavar="TERM", help="A number, or a term in the file's names.")
@click.option("--rates", is_flag=True, help="Give a `let`'s rate in each parameter.")
def evaluate(
    file: str, name: str, assignments: Sequence[str], digits: int, solve: str | None, target: str | None, rates: bool
) -> None:
    """Evaluate a `let`, or a claim's sides and slack, at a point. Or solve for one variable."""
    from bounds import usefulness
    from bounds.report.values import at_point, solved, with_formula_as_claim

    subject = with_formula_as_claim(subject_named(*read_file_within_limits(file), name))
    values = assigned_values(assignments)
    if rates:
        if isinstance(subject, Claim) or values or solve or target:
            raise InputError("expected `--rates` with a `let` that has a value, and with no values or other options")
        show(map(Line, usefulness.rates_in_words(subject)))
        return
    if (target is not None) != (solve is not None and isinstance(subject, Definition)):
        raise InputError("expected `--target` when, and only when, `--solve` is used on a `let` that has a value")
    if solve is None:
        remarks = at_point(subject, values, digits)
    elif isinstance(subject, Claim):
        remarks = solved(subject, solve, values, digits)
    else:
        remarks = solved(usefulness.reaching(subject, read_term(target or "", file, "<target>")), solve, values, digits)
    for text, is_aside in remarks:
        click.echo(text, err=is_aside)


@click.command()
@click.argument("file")
@click.argument("names", nargs=-1, metavar="[NAME]...")
def latex(file: str, names: Sequence[str]) -> None:
    """Print definitions and claims as LaTeX: those named, or all."""
    from symbolic.latex import claim_to_latex, definition_to_latex

    document, skipped = read_file_within_limits(file)
    everything: list[Claim | Definition] = [*document.definitions, *document.claims]
    if not everything and not skipped:
        raise InputError(f"{file}: expected a `claim` or a `let`, but found none")
    everything.sort(key=lambda it: it.position.line)
    chosen = [subject_named(document, skipped, name) for name in names] or everything
    click.echo("\n\n".join(claim_to_latex(it) if isinstance(it, Claim) else definition_to_latex(it) for it in chosen))
    if not names:
        require_within_limits(it.error for it in skipped)
