"""Run tasks in worker processes, so that one that hangs or crashes costs only itself."""

from __future__ import annotations

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from graphlib import TopologicalSorter
from queue import SimpleQueue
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
    function: Callable[[Task], Answer], tasks: Sequence[Task], *, kill_after: float, jobs: int | None = None
) -> list[Outcome[Answer]]:
    """The outcomes, in the order of the tasks."""
    return run_when_ready([()] * len(tasks), lambda place, _: (partial(function, tasks[place]), kill_after), jobs=jobs)


def run_when_ready(
    needs: Sequence[Collection[int]],
    plan: Callable[[int, Mapping[int, Outcome[Answer]]], tuple[Callable[[], Answer], float] | None],
    *,
    jobs: int | None = None,
    on_finish: Callable[[int], None] = lambda _: None,
) -> list[Outcome[Answer]]:
    """Once the tasks that one `needs` have their outcomes, `plan` gives its work and the seconds until it is killed.

    A task for which it gives None has nothing to do. Workers are forked where possible, and inherit what is imported.
    """
    if not needs:
        return []
    from pebble import ProcessPool

    context = multiprocessing.get_context("fork" if "fork" in multiprocessing.get_all_start_methods() else None)
    workers = min(jobs or available_cores(), len(needs))
    order = TopologicalSorter(dict(enumerate(needs)))
    order.prepare()
    outcomes: dict[int, Outcome[Answer]] = {}
    running: dict[Future[Outcome[Answer]], tuple[int, float]] = {}
    finished: SimpleQueue[Future[Outcome[Answer]]] = SimpleQueue()
    pool: Any = ProcessPool(workers, initializer=sys.setrecursionlimit, initargs=[_RECURSION_LIMIT], context=context)
    try:
        while order.is_active():
            for place in sorted(order.get_ready()):
                work, kill_after = plan(place, outcomes) or (None, 0.0)
                future = pool.schedule(_timed, args=[work], timeout=kill_after) if work else _nothing()
                running[future] = place, kill_after
                future.add_done_callback(finished.put)
            place, kill_after = running.pop(future := finished.get())
            outcomes[place] = _outcome(future, kill_after)
            order.done(place)
            on_finish(place)
        return [outcomes[place] for place in range(len(needs))]
    finally:
        pool.stop()
        pool.join()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _nothing() -> Future[Outcome[Any]]:
    future: Future[Outcome[Any]] = Future()
    future.set_result(Outcome(None, 0.0))
    return future


def _timed(work: Callable[[], Answer]) -> Outcome[Answer]:
    start = time.perf_counter()
    try:
        answer = work()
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
