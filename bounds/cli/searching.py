"""The searches of one command, which can be cut short without the loss of what they have finished."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from bounds.cache import default_folder
from bounds.checking import Checking, Stated, require_timeout
from bounds.cli.signals import Stopped
from bounds.report.terminal import progress
from bounds.results import Result
from symbolic.errors import InputError

if TYPE_CHECKING:
    from bounds.cluster import Cluster


def cluster_at(scheduler: str | None) -> AbstractContextManager[Cluster | None]:
    if scheduler is None:
        return nullcontext()
    from bounds.cluster import connected

    return connected(scheduler)


class Searcher:
    """A `Search`. Once it is stopped it leaves every claim unknown, and the cause is raised as the `with` ends."""

    def __init__(
        self, timeout: float, jobs: int | None, scheduler: str | None, cache: Path | None, no_cache: bool
    ) -> None:
        require_timeout(timeout)
        self._timeout, self._cache = timeout, None if no_cache else cache or default_folder()
        self.jobs, self._scheduler, self._exits = jobs, scheduler, ExitStack()
        self._cause: BaseException | None = None

    @property
    def is_complete(self) -> bool:
        return self._cause is None

    def __enter__(self) -> Searcher:
        self._cluster = self._exits.enter_context(cluster_at(self._scheduler))
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()
        if self._cause:
            raise self._cause

    def __call__(self, claims: Sequence[Stated], *, repair: bool = False) -> list[Result]:
        checking = Checking(claims, self._timeout, cache=self._cache, repair=repair)
        if self.is_complete:
            try:
                with progress(checking.total) as advance:
                    checking.run(self.jobs, self._cluster, advance)
            except (Stopped, InputError, OSError) as cause:  # A signal, a lost cluster, or no room for a process.
                self._cause = cause
        return checking.results()
