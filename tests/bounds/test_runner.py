"""A job that goes wrong costs only itself."""

import multiprocessing
import os
import signal
import sys
from functools import partial

import pytest

from bounds import workers
from bounds.runner import Job, run_all, run_when_ready


def perform(task):
    if task == "hang":
        signal.pause()
    if task == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if task == "exit":
        os._exit(7)
    if task == "raise":
        raise KeyError("lost")
    if task == "swell":
        return len(bytearray(500_000_000))
    return task if task == 0 else 1 + perform(task - 1)


def jobs_for(*tasks, kill_after=60):
    return [Job(partial(perform, task), kill_after) for task in tasks]


def die_once(mark):
    if not mark.exists():
        mark.touch()
        perform("die")
    return "done"


@pytest.mark.parametrize("jobs", [1, 2])
def test_crashes_and_errors_cost_one_job_each(jobs):
    outcomes = run_all(jobs_for("die", 1, "exit", "raise", 2, 5000), jobs=jobs)
    assert [outcome.answer for outcome in outcomes] == [None, 1, None, None, 2, 5000]
    assert "crashed (signal 9)" in outcomes[0].mishap
    assert "crashed (exit code 7)" in outcomes[2].mishap
    assert "KeyError: 'lost'" in outcomes[3].mishap


def test_the_job_of_a_killed_worker_is_done_again(tmp_path):
    assert run_all([Job(partial(die_once, tmp_path / "mark"), 60)])[0].answer == "done"


def test_a_task_starts_after_those_that_it_needs():
    needs, answers = [[1, 3], [2], [], [2]], {}

    def task(place):
        [job] = jobs_for(1 + sum(answers[need] for need in needs[place]))
        answers[place] = (yield job).answer

    run_when_ready(needs, task, jobs=2)
    assert answers == {0: 5, 1: 2, 2: 1, 3: 2}


def test_a_hang_is_stopped():
    hung, after = run_all([*jobs_for("hang", kill_after=0.2), *jobs_for(3)], jobs=1)
    assert "time limit" in hung.mishap
    assert after.answer == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_job_past_the_memory_limit_is_stopped(monkeypatch):
    monkeypatch.setattr(workers, "MAX_MEMORY", 100_000_000)
    swollen, after = run_all(jobs_for("swell", 3), jobs=1)
    assert swollen.mishap == "it needed more memory than the limit of 0.1 GB"
    assert after.answer == 3


def test_an_interruption_leaves_no_worker_behind():
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_all(jobs_for(1, "hang", "hang"), jobs=2, on_finish=interrupt)
    assert not multiprocessing.active_children()
