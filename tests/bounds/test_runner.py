"""A task that goes wrong costs only itself."""

import multiprocessing
import os
import signal

import pytest

from bounds.runner import run_all


def perform(task):
    if task == "hang":
        signal.pause()
    if task == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if task == "exit":
        os._exit(7)
    if task == "raise":
        raise KeyError("lost")
    return task if task == 0 else 1 + perform(task - 1)


@pytest.mark.parametrize("jobs", [1, 2])
def test_crashes_and_errors_cost_one_task_each(jobs):
    finished = []
    tasks = ["die", 1, "exit", "raise", 2, 5000]
    outcomes = run_all(perform, tasks, kill_after=60, jobs=jobs, on_finish=lambda: finished.append(True))
    assert [outcome.answer for outcome in outcomes] == [None, 1, None, None, 2, 5000]
    assert "crashed (signal 9)" in outcomes[0].mishap
    assert "crashed (exit code 7)" in outcomes[2].mishap
    assert "KeyError: 'lost'" in outcomes[3].mishap
    assert len(finished) == len(tasks)


def test_a_hang_is_stopped():
    hung, after = run_all(perform, ["hang", 3], kill_after=1, jobs=1)
    assert "time limit" in hung.mishap
    assert after.answer == 3


def test_an_interruption_leaves_no_worker_behind():
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_all(perform, [1, "hang", "hang"], kill_after=600, jobs=2, on_finish=interrupt)
    assert not multiprocessing.active_children()
