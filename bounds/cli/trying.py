"""`bounds try`. It is typed by hand and waited for, so it imports little."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace

import click

from bounds.checking import DEFAULT_TIMEOUT, check_claims
from bounds.cli import options
from bounds.cli.exits import exit_code
from bounds.pasted import pasted
from bounds.report.data import to_json
from bounds.report.terminal import show
from bounds.report.text import answer
from symbolic.text import file_text

_WHERE = "Such as 'x in (0, 1)', 'n : int >= 1' or 'a + b = 1'. May be repeated."


@click.command("try", context_settings={"ignore_unknown_options": True})  # A formula may start with a minus sign.
@click.argument("formula")
@click.option("--where", multiple=True, metavar="RANGE", help=_WHERE)
@options.together(options.as_json, options.timeout(DEFAULT_TIMEOUT), options.repair(default=False))
@click.option("--latex", "as_latex", is_flag=True, help="Read it as LaTeX, though it has no `\\`, `{` or `$`.")
@click.option("--macros", default="", metavar="TEXT|FILE", help="The definitions that the formula uses.")
def try_formula(
    formula: str, where: Sequence[str], as_json: bool, timeout: float, repair: bool, as_latex: bool, macros: str
) -> None:
    """Check one formula, in the claim language or in LaTeX. Undeclared names are real."""
    macros = file_text(macros) if (macros and "\\" not in macros) or os.path.isfile(macros) else macros
    claim, opaque = pasted(formula, where, macros, as_latex=as_latex)
    results = [replace(it, opaque=opaque or None) for it in check_claims([claim], timeout, repair=repair)]
    if as_json:
        click.echo(to_json(claims=results))
    else:
        show(answer(results[0]))
    sys.exit(exit_code(results))
