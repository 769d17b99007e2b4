"""Jobs on a Dask cluster. Dask cannot stop a task that has begun, so each is handed on to a `Worker` there."""

from __future__ import annotations

import logging
import multiprocessing
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from bounds.cache import release
from bounds.workers import Job, Outcome, Worker
from symbolic.errors import InputError

SECONDS_TO_CONNECT, SECONDS_FOR_A_WORKER = 10.0, 120.0


class ClusterError(InputError):
    """The cluster cannot be used, or no longer."""


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        import distributed
    except ImportError:
        raise ClusterError("`--scheduler` needs Dask: install bounds with its extra, `bounds-audit[dask]`") from None
    logging.disable()  # What goes wrong is told once, in an error or a result.
    try:
        try:
            client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError, ImportError) as error:
            raise ClusterError(f"{address}: expected the address of a Dask scheduler: {error}") from None
        cluster = Cluster(client, address)
        try:
            cluster.require_a_worker()
            yield cluster
        finally:
            cluster.close()
    finally:
        logging.disable(logging.NOTSET)


class Cluster:
    """`connection` can be read when `outcomes` has something to give. That also finds out if the cluster is lost."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self._relay = client, address, _relay()
        self.connection, self._bell = multiprocessing.Pipe(duplex=False)
        self._futures: dict[int, Any] = {}

    def require_a_worker(self) -> None:
        """An empty job, which also makes a cluster that scales on demand start a worker."""
        self.begin(0, Job(int, SECONDS_FOR_A_WORKER))
        if not self.connection.poll(SECONDS_FOR_A_WORKER):
            raise ClusterError(f"{self._address}: expected a worker, but none was free in {SECONDS_FOR_A_WORKER:g} s")
        for _, outcome in self.outcomes():
            if outcome.mishap:
                raise ClusterError(f"{self._address}: a worker was given an empty job, but {outcome.mishap}")

    def begin(self, place: int, job: Job) -> None:
        def ring(_: object) -> None:
            with suppress(OSError):
                self._bell.send(place)

        try:
            future = self._client.submit(self._relay, release(), pickle.dumps(job), pure=False, priority=-place)
        except Exception as error:
            raise self._lost(error) from None
        self._futures[place] = future
        future.add_done_callback(ring)

    def outcomes(self) -> Iterator[tuple[int, Outcome[Any]]]:
        from distributed import KilledWorker

        while self.connection.poll():
            future = self._futures.pop(place := self.connection.recv())
            try:
                reply = future.result()
            except KilledWorker:
                yield place, Outcome(None, 0.0, "each worker of the cluster that took it died")
                continue
            except Exception as error:
                raise self._lost(error) from None
            if isinstance(reply, str):
                raise ClusterError(f"{self._address}: expected this release of bounds on every worker, but {reply}")
            yield place, pickle.loads(reply)
        if self._client.status != "running":  # A scheduler that goes away takes its tasks along, and no bell rings.
            raise self._lost(ConnectionError())

    def close(self) -> None:
        self.connection.close()
        with suppress(Exception):  # The scheduler drops the tasks of a client that has gone, however it went.
            self._client.close(timeout=2)

    def _lost(self, error: Exception) -> ClusterError:
        return ClusterError(f"{self._address}: the cluster stopped answering ({type(error).__name__})")


def _relay() -> Callable[[str, bytes], bytes | str]:
    """A local function travels as code, so that the scheduler needs no bounds and a worker can say that it has none."""

    def bounds(wanted: str, job: bytes) -> bytes | str:
        try:
            here = import_module("bounds.cluster")
        except ImportError as error:
            return f"one cannot import it: {error}"
        return here.performed(job) if here.release() == wanted else "one has another"

    return bounds


_of_thread = threading.local()


def performed(job: bytes) -> bytes:
    """In a thread of a Dask worker, which keeps one process for its jobs."""
    if not hasattr(_of_thread, "worker"):
        # A daemon may have no children lest they outlive it, which a `Worker` does not. And threads rule out a fork.
        multiprocessing.current_process().daemon = False
        _of_thread.worker = Worker(may_fork=False)
    if not _of_thread.worker.is_running:
        _outcome(Job(_load_the_search, SECONDS_FOR_A_WORKER))  # Not out of the job's time.
    return pickle.dumps(_outcome(pickle.loads(job)))


def _outcome(job: Job) -> Outcome[Any]:
    from distributed import Reschedule

    worker: Worker = _of_thread.worker
    worker.begin(job)
    while (outcome := worker.outcome()) is None:
        if _is_abandoned():
            worker.stop()
            raise Reschedule  # Dask gives it to another worker, if it is still wanted.
        worker.connection.poll(min(max(0.0, worker.deadline - time.monotonic()), 0.5))
    return outcome


def _is_abandoned() -> bool:
    """Whether the run that sent this thread's task has ended, or the Dask worker is closing."""
    from distributed import get_worker

    here = get_worker()
    task = here.state.tasks.get(here.get_current_task())
    return task is None or task.state == "cancelled" or here.status.name in ("closing", "closed")


def _load_the_search() -> None:
    import_module("bounds.searches")
    import_module("proofs_checks.guided").load()
