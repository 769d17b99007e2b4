"""Colour and progress. Only the command line uses this: library code never prints."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from bounds.report.text import Line

_STYLES = {
    **dict.fromkeys(("proved", "verified"), "green"),
    **dict.fromkeys(("unknown", "incomplete", "not checked", "not read", "needs context"), "yellow"),
    **dict.fromkeys(("vacuous", "proof broken"), "bold magenta"),
    **dict.fromkeys(("taken on trust", "definition", "assumption", "skipped"), "cyan"),
}


def show(lines: Iterable[Line]) -> None:
    # A title may hold control characters, which a terminal would obey.
    safe = [Line("".join(char if char.isprintable() else " " for char in text), verdict) for text, verdict in lines]
    if not sys.stdout.isatty():
        sys.stdout.writelines(f"{line.text}\n" for line in safe)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for line in safe:
        text = Text(line.text)  # Unlike a string, this is never read as markup.
        start = line.text.find(f": {line.verdict}:") + 2 if line.text != line.verdict else 0
        text.stylize(_STYLES.get(line.verdict, "bold red"), start, start + len(line.verdict))
        console.print(text)


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    """Gives a function to call as each claim finishes. Shows nothing unless standard error is a terminal."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    # A drawing thread could hold the lock on standard error just when a worker is forked.
    columns = ("checking", BarColumn(), MofNCompleteColumn())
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
