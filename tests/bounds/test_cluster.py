"""`--scheduler`, on a real cluster of two processes on the loopback interface."""

import json
import os
import signal
import socket
import sys
import time
from functools import partial
from operator import add

import distributed
import psutil
import pytest

from bounds import cluster as clusters
from bounds import runner
from bounds.cluster import Cluster, connected
from bounds.runner import Job, run_all
from bounds.simulation import simulate

pytestmark = pytest.mark.xdist_group("cluster")

TEXT = """
var x : real > 0
claim right
  show log(x) <= x - 1
claim wrong
  show x^2 + 1 >= 3*x
claim guided
  use right(x = y) for y : real > 1
  have slip: x^2 >= x
  show log(x + 1) <= x
claim best
  find least c
  show x <= c*(1 + x^2)
"""


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path_factory.mktemp("dask")}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as started:
        yield started


def claims_of(run):
    return [{**claim, "seconds": 0} for claim in json.loads(run.out)["claims"]]


def test_the_results_are_those_of_a_local_run_and_are_cached_here(dask, command):
    arguments = ("check", "f.bounds", "--json", "--jobs", "1", "--repair")
    remote = command(*arguments, "--scheduler", dask.scheduler_address, "--save", "saved", text=TEXT)
    assert (remote.code, claims_of(remote)) == (1, claims_of(command(*arguments, "--no-cache")))
    assert claims_of(remote)[1]["repairs"]
    assert command("verify", "saved").out.endswith("4 accepted, 0 refused\n")
    again = command(*arguments, "--scheduler", dask.scheduler_address)
    assert [claim["cached"] for claim in claims_of(again)] == [True] * 4


def test_the_coq_project_is_that_of_a_local_run(dask, command, tmp_path):
    text, projects = TEXT.partition("claim guided")[0], []
    for folder, where in (("remote", ["--scheduler", dask.scheduler_address]), ("local", ["--jobs", "1"])):
        run = command("coq", "f.bounds", "--out", folder, "--no-cache", *where, text=text)
        assert (run.code, run.err) == (0, "")
        assert "Wrote 2 theorems" in run.out
        projects.append({path.parts[-2:]: path.read_text("utf-8") for path in tmp_path.glob(f"{folder}/*/*.v")})
    assert projects[0] == projects[1] != {}


def test_a_simulation_gives_the_same_numbers(dask):
    with connected(dask.scheduler_address) as cluster:
        assert simulate("modules", 4, 2, cluster=cluster) == simulate("modules", 4, 2, jobs=1)


def test_a_verdict_that_the_local_kernel_refuses_is_unknown(dask, command, monkeypatch):
    honest, first = Cluster.outcomes, []

    def repeating(cluster):
        for place, outcome in honest(cluster):
            first.extend([outcome] * isinstance(outcome.answer, str))
            yield place, first[0] if first else outcome

    monkeypatch.setattr(Cluster, "outcomes", repeating)
    text = "var x : real\nclaim true\n  show x^2 >= 0\nclaim false\n  use true\n  show x^2 >= 1\n"
    true, false = claims_of(command("check", "f.bounds", "--json", "--scheduler", dask.scheduler_address, text=text))
    assert (true["verdict"], false["verdict"]) == ("proved", "unknown")
    assert "the cluster's answer was not confirmed" in false["tried"]


def test_a_hang_on_the_cluster_is_stopped(dask):
    with connected(dask.scheduler_address) as cluster:
        hung, other = run_all([Job(signal.pause, 0.2, True), Job(partial(add, 1, 2), 60, True)], cluster=cluster)
    assert "time limit" in hung.mishap
    assert other.answer == 3


def test_the_jobs_of_a_run_that_has_ended_are_stopped(dask, tmp_path):
    mark = tmp_path / "pid"
    with connected(dask.scheduler_address) as cluster:
        script = f"import os, signal; os.symlink(str(os.getpid()), {str(mark)!r}); signal.pause()"
        cluster.begin(0, Job(partial(exec, script, {}), 600))
        while not mark.is_symlink():
            time.sleep(0.02)
        hanging = psutil.Process(int(os.readlink(mark)))
    assert psutil.wait_procs([hanging], timeout=60)[1] == []


def test_another_release_is_refused(dask, command, monkeypatch):
    monkeypatch.setattr(clusters, "release", lambda: "another")
    run = command("check", "f.bounds", "--scheduler", dask.scheduler_address, text=TEXT)
    assert (run.code, run.out) == (2, "")
    assert "expected this release of bounds on every worker" in run.err


def test_a_worker_that_is_killed_midway_costs_nothing(dask, command, monkeypatch, tmp_path):
    begin, mark = Cluster.begin, tmp_path / "pid"
    # The first process to take the fourth claim kills its Dask worker, and waits to be taken along.
    fatal = (
        "(lambda os, signal: os.path.islink(mark) or [os.symlink(str(os.getpid()), mark), os.kill(os.getppid(), 9),"
        " signal.pause()])(__import__('os'), __import__('signal')) and work()"
    )

    def beginning(cluster, place, job):
        work = partial(eval, fatal, {"mark": mark, "work": job.work}) if place == 3 else job.work
        begin(cluster, place, job._replace(work=work))

    monkeypatch.setattr(Cluster, "begin", beginning)
    text = "var x : real\n" + "".join(f"claim c{k}\n  show exp(x) >= 1 + x + {k % 2}/{k + 2}\n" for k in range(8))
    run = command("check", "f.bounds", "--json", "--no-cache", "--scheduler", dask.scheduler_address, text=text)
    assert [claim["verdict"] for claim in claims_of(run)] == ["proved", "refuted"] * 4
    orphan = int(os.readlink(mark))
    assert not psutil.pid_exists(orphan) or psutil.Process(orphan).status() == psutil.STATUS_ZOMBIE


def test_a_cluster_that_goes_away_costs_no_finished_result(dask, command, monkeypatch):
    begin = Cluster.begin

    def beginning(cluster, place, job):
        begin(cluster, place, job)
        if place == 1:
            dask.close()

    # A fork would hold the sockets of the scheduler open, since here that runs in this process.
    monkeypatch.setattr(runner, "Worker", partial(runner.Worker, may_fork=False))
    monkeypatch.setattr(Cluster, "begin", beginning)
    text = (
        "var x : real\nclaim first\n  show x^2 >= 0\n"
        "claim endless\n  var n : int >= 1\n  use first\n  show sum(sin(k*x)/k, k, 1, n) <= 2\n"
    )
    run = command("check", "f.bounds", "--json", "--timeout", "60", "--scheduler", dask.scheduler_address, text=text)
    assert (run.code, [claim["verdict"] for claim in claims_of(run)]) == (2, ["proved", "unknown"])
    assert "the cluster stopped answering" in run.err


def test_an_address_that_does_not_answer(command, monkeypatch):
    monkeypatch.setattr(clusters, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        run = command("check", "f.bounds", "--scheduler", f"127.0.0.1:{silent.getsockname()[1]}", text=TEXT)
    assert (run.code, run.out) == (2, "")
    assert "expected the address of a Dask scheduler" in run.err


def test_without_dask_the_extra_is_named(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    run = command("simulate", "bandit", "--scheduler", "nowhere")
    assert (run.code, run.out) == (2, "")
    assert "bounds-audit[dask]" in run.err
