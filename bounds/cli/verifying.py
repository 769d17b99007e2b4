"""`bounds verify`. It loads the kernel, and no search."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from bounds.certificates import verify_all
from bounds.checking import require_timeout
from bounds.cli import options
from bounds.cli.exits import ALL_PROVED, SOME_FAIL
from bounds.report.data import to_json
from bounds.report.terminal import show
from bounds.report.text import Line


@click.command()
@click.argument("places", nargs=-1, required=True, type=options.PATH, metavar="DIR...")
@options.together(options.as_json, options.timeout(60.0, "file"), options.jobs)
def verify(places: Sequence[Path], as_json: bool, timeout: float, jobs: int | None) -> None:
    """Check saved certificates with the kernel alone.

    Exits 0 only if all of them pass.
    """
    require_timeout(timeout)
    checked = verify_all(places, timeout, jobs)
    refused = [it for it in checked if it.refusal is not None]
    if as_json:
        click.echo(to_json(certificates=checked))
    else:
        show(Line(f"{it.file}: refused: {it.refusal}", "refused") for it in refused)
        for it in (it for it in checked if it.refusal is None):
            facts = f", and rests on {', '.join(it.rests_on)}" if it.rests_on else ""
            show([Line(f"{it.file}: accepted: {it.id} is {it.verdict}{facts}")])
        count = f"{len(checked)} certificate{'s' * (len(checked) != 1)}"
        show([Line(), Line(f"{count}: {len(checked) - len(refused)} accepted, {len(refused)} refused")])
    sys.exit(SOME_FAIL if refused else ALL_PROVED)
