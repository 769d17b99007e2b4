"""A task that goes wrong costs only itself."""

import multiprocessing
import os
import signal
from functools import partial

import pytest

from bounds.runner import run_all, run_when_ready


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
    tasks = ["die", 1, "exit", "raise", 2, 5000]
    outcomes = run_all(perform, tasks, kill_after=60, jobs=jobs)
    assert [outcome.answer for outcome in outcomes] == [None, 1, None, None, 2, 5000]
    assert "crashed (signal 9)" in outcomes[0].mishap
    assert "crashed (exit code 7)" in outcomes[2].mishap
    assert "KeyError: 'lost'" in outcomes[3].mishap


def test_a_task_is_planned_from_the_outcomes_that_it_needs():
    needs, finished = [[1, 3], [2], [], [2]], []

    def plan(place, outcomes):
        return partial(perform, 1 + sum(outcomes[need].answer for need in needs[place])), 60

    assert [it.answer for it in run_when_ready(needs, plan, jobs=2, on_finish=finished.append)] == [5, 2, 1, 2]
    assert finished in ([2, 1, 3, 0], [2, 3, 1, 0])


def test_a_hang_is_stopped():
    hung, after = run_all(perform, ["hang", 3], kill_after=1, jobs=1)
    assert "time limit" in hung.mishap
    assert after.answer == 3


def test_an_interruption_leaves_no_worker_behind():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_when_ready([()] * 3, lambda k, _: (partial(perform, "hang" if k else 1), 600), jobs=2, on_finish=interrupt)
    assert not multiprocessing.active_children()
