"""Run tasks in worker processes, so that one that hangs or crashes costs only itself."""

from __future__ import annotations

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Task = TypeVar("Task")
Answer = TypeVar("Answer")

_RECURSION_LIMIT = 10_000  # The search nests its subgoals inside terms that may themselves be 100 deep.


@dataclass(frozen=True)
class Outcome(Generic[Answer]):
    """What a task returned, or else `mishap`, which says in words why it did not."""

    answer: Answer | None
    seconds: float
    mishap: str = ""


def run_all(
    function: Callable[[Task], Answer],
    tasks: Sequence[Task],
    *,
    kill_after: float,
    jobs: int | None = None,
    on_finish: Callable[[], None] = lambda: None,
) -> list[Outcome[Answer]]:
    """The outcomes, in the order of the tasks. Workers are forked where possible, and inherit what is imported."""
    if not tasks:
        return []
    from pebble import ProcessPool

    context = multiprocessing.get_context("fork" if "fork" in multiprocessing.get_all_start_methods() else None)
    workers = min(jobs or available_cores(), len(tasks))
    pool: Any = ProcessPool(workers, initializer=sys.setrecursionlimit, initargs=[_RECURSION_LIMIT], context=context)
    try:
        futures = [pool.schedule(_timed, args=[function, task], timeout=kill_after) for task in tasks]
        for _ in as_completed(futures):
            on_finish()
        return [_outcome(future, kill_after) for future in futures]
    finally:
        pool.stop()
        pool.join()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _timed(function: Callable[[Task], Answer], task: Task) -> Outcome[Answer]:
    start = time.perf_counter()
    try:
        answer = function(task)
    except Exception as error:
        mishap = f"an internal error stopped it: {type(error).__name__}: {str(error)[:200]}"
        return Outcome(None, time.perf_counter() - start, mishap)
    return Outcome(answer, time.perf_counter() - start)


def _outcome(future: Future[Outcome[Answer]], kill_after: float) -> Outcome[Answer]:
    error = future.exception()
    if error is None:
        return future.result()
    if isinstance(error, TimeoutError):
        return Outcome(None, kill_after, f"it ran past the time limit, and was stopped after {kill_after:g} s")
    exit_code = getattr(error, "exitcode", None)
    cause = f"signal {-exit_code}" if exit_code and exit_code < 0 else f"exit code {exit_code}" if exit_code else error
    return Outcome(None, 0.0, f"its worker process crashed ({cause})")
