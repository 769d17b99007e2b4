"""Colour and progress. Only the command line uses this: library code never prints."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from bounds.report.text import Line

_COLOURS = {
    **dict.fromkeys(("proved", "verified"), "green"),
    **dict.fromkeys(("unknown", "incomplete", "not checked", "not read", "needs context"), "yellow"),
    **dict.fromkeys(("vacuous", "proof broken"), "magenta"),
    **dict.fromkeys(("taken on trust", "definition", "assumption", "skipped"), "cyan"),
}


def show(lines: Iterable[Line]) -> None:
    # A title may hold control characters, which a terminal would obey.
    safe = [Line("".join(char if char.isprintable() else " " for char in text), verdict) for text, verdict in lines]
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        sys.stdout.writelines(f"{line.text}\n" for line in safe)
        return
    for text, verdict in safe:
        colour = _COLOURS.get(verdict, "red")
        styled = click.style(verdict, fg=colour, bold=colour in ("red", "magenta")) if verdict else ""
        click.echo(styled if text == verdict else text.replace(f": {verdict}:", f": {styled}:", 1))


@contextmanager
def progress(total: int, doing: str = "checking") -> Iterator[Callable[[], None]]:
    """Gives a function to call as each part finishes. Shows nothing unless standard error is a terminal."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    # A drawing thread could hold the lock on standard error just when a worker is forked.
    columns = (doing, BarColumn(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.update(task, advance=1, refresh=True)


@contextmanager
def waiting(message: str) -> Iterator[None]:
    """For work that forks no worker, and whose length is not known."""
    from rich.console import Console

    with Console(stderr=True).status(message):
        yield
