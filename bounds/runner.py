"""Share tasks out among worker processes, so that one that hangs or crashes costs only itself."""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Sequence
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from multiprocessing.connection import wait
from typing import TYPE_CHECKING, Any

from bounds.workers import Job, Outcome, Worker

if TYPE_CHECKING:
    from bounds.cluster import Cluster

__all__ = ["Job", "Outcome", "Task", "available_cores", "run_all", "run_when_ready"]

_LONGEST_WAIT = 1.0  # Seconds, after which a cluster is looked at though it has sent nothing.

Task = Generator[Job, Outcome[Any], None]  # It yields its jobs one after another, and is sent the outcome of each.


def run_all(
    work: Sequence[Job],
    *,
    jobs: int | None = None,
    cluster: Cluster | None = None,
    on_finish: Callable[[], None] = lambda: None,
) -> list[Outcome[Any]]:
    """The outcomes, in order."""
    outcomes: dict[int, Outcome[Any]] = {}

    def task(place: int) -> Task:
        outcomes[place] = yield work[place]
        on_finish()

    run_when_ready([()] * len(work), task, jobs=jobs, cluster=cluster)
    return [outcomes[place] for place in range(len(work))]


def run_when_ready(
    needs: Sequence[Collection[int]],
    task_at: Callable[[int], Task],
    *,
    jobs: int | None = None,
    cluster: Cluster | None = None,
) -> None:
    """Each task starts when those that it `needs` have ended, the earliest first. No process outlasts the call."""
    order = TopologicalSorter(dict(enumerate(needs)))
    order.prepare()
    workers = [Worker() for _ in range(min(jobs or available_cores(), len(needs)))]
    idle, busy = workers[:], dict[Worker, int]()
    ready, waiting, tasks = list[int](), deque[tuple[int, Job]](), dict[int, Task]()

    def advance(place: int, outcome: Any) -> None:
        try:
            job = tasks[place].send(outcome)
        except StopIteration:
            del tasks[place]
            order.done(place)
        else:
            if job.is_remote and cluster:
                cluster.begin(place, job)
            else:
                waiting.append((place, job))

    try:
        while order.is_active():
            for place in order.get_ready():
                heappush(ready, place)
            if idle and waiting:
                worker, (place, job) = idle.pop(), waiting.popleft()
                busy[worker] = place
                worker.begin(job)
            elif idle and ready:
                place = heappop(ready)
                tasks[place] = task_at(place)
                advance(place, None)
            else:
                _wait_for(busy, cluster)
                for worker in list(busy):
                    if (outcome := worker.outcome()) is not None:
                        idle.append(worker)
                        advance(busy.pop(worker), outcome)
                for place, outcome in cluster.outcomes() if cluster else ():
                    advance(place, outcome)
    finally:
        for worker in workers:
            worker.stop()


def _wait_for(workers: Collection[Worker], cluster: Cluster | None) -> None:
    connections = [worker.connection for worker in workers] + ([cluster.connection] if cluster else [])
    soonest = min((worker.deadline for worker in workers), default=float("inf"))
    wait(connections, min(max(0.0, soonest - time.monotonic()), _LONGEST_WAIT))


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
