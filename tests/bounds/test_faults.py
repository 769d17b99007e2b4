"""Signals, a full disk and a shared cache lose no finished result, and leave no process or part of a file."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from bounds.cache import Slot
from bounds.cli.signals import stopping
from bounds.runner import Job, run_all
from symbolic.errors import InputError
from symbolic.files import write_whole

EASY = "var x : real\nclaim first\n  show x^2 + 1 >= 2*x\nclaim second\n  show x^2 >= x\n"
ENDLESS = "claim endless\n  var n : int >= 1\n  show sum(sin(k*x)/k, k, 1, n) <= 2\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("f.bounds").write_text(EASY)


@pytest.fixture(autouse=True)
def with_ctrl_c():
    """A job that a shell starts in the background ignores it, and so would its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@contextmanager
def started(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True} | options
    with subprocess.Popen([sys.executable, "-m", "bounds", *arguments], **options) as run:
        try:
            yield run
        finally:
            run.kill()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def verdicts(out):
    return [claim["verdict"] for claim in json.loads(out)["claims"]]


@contextmanager
def midway(cache_folder, *arguments):
    """A run with one worker, which has left the first claim behind and will never finish the last."""
    Path("f.bounds").write_text(EASY + ENDLESS)
    with started(*arguments, "f.bounds", "--json", "--jobs", "1", "--timeout", "9000") as run:
        wait_until(lambda: len(list(cache_folder.glob("*.gz"))) == 2)
        [worker] = psutil.Process(run.pid).children()
        yield run, worker


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_stopped_run_reports_and_saves_what_it_finished(cache_folder, command, send, number):
    command("check", "f.bounds", "--save", "saved", "--no-cache", text="claim endless\n  show 1 < 2\n")
    with midway(cache_folder, "check", "--save", "saved", "--save-baseline", "known.json") as (run, worker):
        send(run.pid, number)
        out, err = run.communicate(timeout=120)
    assert (run.returncode, err, has_ended(worker)) == (128 + number, "", True)
    assert verdicts(out)[::2] == ["proved", "unknown"]
    assert "stopped before it finished" in out
    assert {"first.json", "endless.json"} <= set(os.listdir("saved"))
    assert command("verify", "saved").code == 0
    assert sorted(os.listdir()) == ["f.bounds", "saved"]


def test_a_stopped_audit_leaves_the_earlier_report(cache_folder):
    Path("audit.html").write_text("earlier")
    with midway(cache_folder, "audit", "--report", "audit.html") as (run, _):
        os.killpg(run.pid, signal.SIGINT)
        out, _ = run.communicate(timeout=120)
    assert json.loads(out)["theorems"][0]["status"] == "verified"
    assert (run.returncode, Path("audit.html").read_text()) == (130, "earlier")


def test_a_killed_run_takes_its_workers_along_and_leaves_its_results_in_the_cache(cache_folder, command):
    with midway(cache_folder, "check") as (run, worker):
        run.kill()
        wait_until(lambda: has_ended(worker))
    claims = json.loads(command("check", "f.bounds", "--json", text=EASY).out)["claims"]
    assert [claim["cached"] for claim in claims] == [True, True]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_coq_ends_with_the_audit(tmp_path, monkeypatch, number):
    """The real `make` runs, and a program that never ends stands in for Coq."""
    for name in ("coqc", "coqdep"):
        Path(name).write_text(f"#!/bin/sh\nsleep 600 &\ntouch '{tmp_path}/begun'\nwait\n")
        Path(name).chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with started("audit", "f.bounds", "--coq", "--no-repair", "--jobs", "1") as run:
        wait_until(Path("begun").exists)
        assert "make" in [process.name() for process in psutil.Process(run.pid).children()]
        others = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(number)
        run.wait(120)
        wait_until(lambda: all(map(has_ended, others)))
    assert number == signal.SIGKILL or [*tmp_path.glob("bounds-coq-*")] == []


def test_ctrl_c_during_the_imports_gives_no_traceback():
    script = (
        "import signal, sys; from bounds.cli import script\n"
        "sys.addaudithook(lambda event, it: event == 'import' and it[0] == 'lark' and signal.raise_signal(2))\n"
        "script()"
    )
    done = subprocess.run([sys.executable, "-c", script, "try", "1 < 2"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")


def test_ctrl_c_in_a_finalizer_is_not_lost():
    class Doomed:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    went_on = False
    with pytest.raises(SystemExit, match="130"), stopping():
        Doomed()
        time.sleep(20)
        went_on = True
    assert not went_on


def with_a_full_disk():
    """No file can grow past 100 bytes."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        ("check f.bounds --save .", "first.json"),
        ("check f.bounds g.bounds --save-baseline known.json", "known.json"),
        ("audit f.bounds --no-repair --report audit.html", "audit.html"),
    ],
)
def test_a_full_disk_costs_neither_the_verdicts_nor_an_earlier_file(cache_folder, monkeypatch, arguments, file):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    Path("g.bounds").write_text(f"claim {'long' * 30}\n  show 2 < 1\n")
    Path(file).write_text("earlier")
    with started(*arguments.split(), "--json", "--jobs", "1", preexec_fn=with_a_full_disk) as run:
        out, err = run.communicate(timeout=120)
    assert (run.returncode, verdicts(out)[:2]) == (2, ["proved", "refuted"])
    assert err == f"{file}: cannot write it: File too large\n"
    assert (Path(file).read_text(), len(os.listdir()), os.listdir(cache_folder)) == ("earlier", 3, [])


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs /dev/full")
def test_a_full_disk_under_the_output_is_an_error_and_the_certificates_are_saved():
    with open("/dev/full", "w") as full, started("check", "f.bounds", "--save", "saved", stdout=full) as run:
        _, err = run.communicate(timeout=120)
    assert (run.returncode, err) == (2, "bounds: [Errno 28] No space left on device\n")
    assert sorted(os.listdir("saved")) == ["first.json", "second.json"]


def killed_while_writing():
    with_a_full_disk()
    signal.signal(signal.SIGXFSZ, lambda *_: signal.raise_signal(signal.SIGKILL))
    write_whole(Path("f.bounds"), "x" * 1000)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a hidden draft is left")
def test_a_process_that_is_killed_while_it_writes_leaves_no_part():
    assert "signal 9" in run_all([Job(killed_while_writing, 60)])[0].mishap
    assert (os.listdir(), Path("f.bounds").read_text()) == (["f.bounds"], EASY)


@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_writing_keeps_links_and_permissions(monkeypatch, has_unnamed_files):
    if not has_unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    Path("f.bounds").chmod(0o600)
    Path("link").symlink_to("f.bounds")
    write_whole(Path("link"), "new")
    assert (Path("f.bounds").read_text(), Path("f.bounds").stat().st_mode & 0o777) == ("new", 0o600)
    with pytest.raises(InputError, match="Is a directory"):
        write_whole(Path(), "", is_trial=True)
    assert sorted(os.listdir()) == ["f.bounds", "link"]


def test_two_runs_share_a_cache(cache_folder, command):
    Path("f.bounds").write_text("var x : real\n" + "".join(f"claim c{k}\n  show x^2 + {k} > 0\n" for k in range(1, 21)))
    arguments = ("check", "f.bounds", "--json", "--jobs", "1")
    with started(*arguments) as one, started(*arguments) as other:
        assert verdicts(one.communicate()[0]) == verdicts(other.communicate()[0]) == ["proved"] * 20
    assert [claim["cached"] for claim in json.loads(command(*arguments).out)["claims"]] == [True] * 20
    assert len(os.listdir(cache_folder)) == 20


def test_a_shorter_search_that_ends_later_does_not_replace_a_verdict(cache_folder):
    long, short = (Slot.of(cache_folder, "verdict", "a claim", seconds, ()) for seconds in (60, 1))
    long.write("proved", is_settled=True)
    short.write("unknown", is_settled=False)
    assert long.read(str) == short.read(str) == "proved"
