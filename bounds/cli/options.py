"""The options that several commands have."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(path_type=Path, readable=False)


def together(*options: Decorator) -> Decorator:
    def decorated(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            function = option(function)
        return function

    return decorated


def timeout(default: float, each: str = "claim") -> Decorator:
    words = f"The time limit for each {each}.  [default: {default:g}]"
    return click.option("--timeout", type=float, default=default, metavar="SECONDS", help=words)


def repair(*, default: bool) -> Decorator:
    words = "Look for changes that make a false claim true."
    return click.option("--repair/--no-repair", default=default, show_default=True, help=words)


as_json = click.option("--json", "as_json", is_flag=True, help="Write one JSON object to standard output.")
jobs = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Worker processes.  [default: one for each core]"
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask cluster.")
save = click.option("--save", type=PATH, metavar="DIR", help="Save a certificate for each decided claim here.")
main = click.option("--main", metavar="FILE", help="The main file in a zip, if it has several.")
cache = together(
    click.option("--cache", type=PATH, metavar="DIR", help="Keep results here.  [default: your cache folder]"),
    click.option("--no-cache", is_flag=True, help="Search afresh, and keep nothing."),
)
baselines = together(
    click.option("--baseline", type=PATH, metavar="FILE", help="Exit 1 only for a failure that is not in it."),
    click.option("--save-baseline", type=PATH, metavar="FILE", help="Write the failures to it, and exit 0."),
)
