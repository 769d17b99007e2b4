"""A process that does one job at a time, and that can be killed whatever it is doing."""

from __future__ import annotations

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, Generic, NamedTuple, TypeVar

Answer = TypeVar("Answer")

MAX_MEMORY = 4_000_000_000  # Bytes that a worker may add to those that it starts with.
_RECURSION_LIMIT = 10_000  # The search nests its subgoals inside terms that may themselves be 100 deep.
_ATTEMPTS = 2  # A crash may have had a cause outside the job, such as memory that earlier ones kept.
_OUT_OF_MEMORY = 75  # An exit code.
_STOPS = (signal.SIGINT, signal.SIGTERM)


class Job(NamedTuple):
    """`work` is pickled. A remote job is for a cluster."""

    work: Callable[[], Any]
    kill_after: float
    is_remote: bool = False


class Outcome(NamedTuple, Generic[Answer]):
    """What a job returned, or else `mishap`, which says in words why it did not."""

    answer: Answer | None
    seconds: float
    mishap: str = ""


class Worker:
    """Its process starts with its first job, and again after a mishap. One that is forked inherits the imports."""

    def __init__(self, *, may_fork: bool = True) -> None:
        self._context: Any = multiprocessing.get_context("fork" if may_fork and hasattr(os, "fork") else "spawn")
        self._process: Any = None
        self.connection: Connection
        self.deadline = 0.0

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def begin(self, job: Job, attempt: int = 1) -> None:
        self._job, self._attempt, message = job, attempt, pickle.dumps(job)
        if self._process is None:
            self.connection, other_end = self._context.Pipe()
            process = self._context.Process(target=_serve, args=[other_end], daemon=True)
            with other_end, _stops_held_back():
                process.start()
                self._process = process
        with suppress(OSError):  # If it has died, `outcome` finds that out.
            self.connection.send_bytes(message)
        self.deadline = time.monotonic() + job.kill_after

    def outcome(self) -> Outcome[Any] | None:
        """None while the job is under way. To wait for a change, wait on `connection` until `deadline`."""
        limit = self._job.kill_after
        try:
            if self.connection.poll():
                outcome: Outcome[Any] = self.connection.recv()
                return outcome
            if time.monotonic() < self.deadline:
                return None
        except (EOFError, OSError):
            self._process.join(1)
            code = self.stop()
            if self._attempt < _ATTEMPTS:
                self.begin(self._job, self._attempt + 1)
                return None
            if code == _OUT_OF_MEMORY:
                return Outcome(None, 0.0, f"it needed more memory than the limit of {MAX_MEMORY / 1e9:g} GB")
            cause = f"signal {-code}" if code < 0 else f"exit code {code}"
            return Outcome(None, 0.0, f"its worker process crashed ({cause})")
        self.stop()
        return Outcome(None, limit, f"it ran past the time limit, and was stopped after {limit:g} s")

    def stop(self) -> int:
        """Gives the exit code."""
        if self._process is None:
            return 0
        with _stops_held_back():
            process, self._process = self._process, None
            process.kill()
            process.join()
            self.connection.close()
        return int(process.exitcode or 0)


@contextmanager
def _stops_held_back() -> Iterator[None]:
    """So that Ctrl-C finds no process half started or half stopped."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(connection: Connection) -> None:
    gc.freeze()  # To look through what is inherited would copy its pages.
    sys.setrecursionlimit(_RECURSION_LIMIT)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent deals with it.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
        _limit_memory()
    try:
        while True:
            connection.send_bytes(_done(connection.recv_bytes()))
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    except (EOFError, OSError):
        os._exit(0)


def _done(message: bytes) -> bytes:
    start = time.perf_counter()
    try:
        job = pickle.loads(message)
        _end_in(job.kill_after + 5)
        answer = job.work()
        return pickle.dumps(Outcome(answer, time.perf_counter() - start))
    except MemoryError:
        raise
    except Exception as error:
        mishap = f"an internal error stopped it: {type(error).__name__}: {str(error)[:200]}"
        return pickle.dumps(Outcome(None, time.perf_counter() - start, mishap))
    finally:
        _end_in(0)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _end_in(seconds: float) -> None:
    """For an orphan in a long call of C code, where no other thread runs. 0 is never."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _limit_memory() -> None:
    """Only Linux tells what is in use, and enforces the limit. A lower one that is already set stands."""
    import resource

    with suppress(OSError, ValueError), open("/proc/self/statm", "rb") as pages:
        wanted = int(pages.read().split()[5]) * resource.getpagesize() + MAX_MEMORY
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(
            resource.RLIMIT_DATA, (wanted if soft == resource.RLIM_INFINITY else min(soft, wanted), hard)
        )
