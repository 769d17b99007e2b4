"""The commands, as a user or a script sees them."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest

CLAIMS = {
    "proved": "claim square\n  show x^2 >= 0\n",
    "refuted": 'claim chain "[bold]A[/] \x1b[2Jtitle"\n  assume x > 0\n  show 0 < x\n    <= x^2\n',
    "undefined": "claim ratio\n  show x/x = 1\n",
    "vacuous": "claim empty\n  assume x > 1 and x < 0\n  show x = 5\n",
    "unknown": "claim any\n  var f(t : real) : real\n  show f(x) >= 0\n",
}
EVERY_VERDICT = "var x : real\n" + "".join(CLAIMS.values())
WIDTH = (
    "var n : int >= 1\nvar δ : real in (0, 1)\nlet L = log(2/δ)\nlet width = sqrt(L/n)\nclaim c\n  show 1 < n >= L\n"
)


@pytest.mark.parametrize(
    ("verdict", "code"), [("proved", 0), ("refuted", 1), ("undefined", 1), ("vacuous", 1), ("unknown", 3)]
)
def test_exit_codes(command, verdict, code):
    run = command("check", "f.bounds", "--json", text=f"var x : real\n{CLAIMS[verdict]}claim fine\n  show 1 < 2\n")
    assert [claim["verdict"] for claim in json.loads(run.out)["claims"]] == [verdict, "proved"]
    assert (run.code, run.err) == (code, "")


def test_json(command):
    proved, refuted, undefined, _, unknown = json.loads(command("check", "f.bounds", "--json", text=EVERY_VERDICT).out)[
        "claims"
    ]
    assert proved.keys() == {"id", "title", "file", "line", "verdict", "seconds", "reading", "rests_on"}
    assert (proved["id"], proved["file"], proved["line"], proved["rests_on"]) == ("square", "f.bounds", 2, [])
    x = Fraction(refuted["witness"]["x"])
    assert 0 < x < 1
    assert (refuted["failure"]["link"], refuted["failure"]["line"]) == ("x <= x^2", 7)
    assert [float(refuted["failure"][side]) for side in ("left", "right")] == pytest.approx([x, x**2], rel=1e-5)
    assert (undefined["witness"], undefined["failure"]["term"]) == ({"x": "0"}, "x/x")
    assert "the prover" in unknown["tried"]


def test_the_report_puts_failures_first_and_leaves_titles_inert(command):
    out = command("check", "f.bounds", text=EVERY_VERDICT).out
    assert [line for line in out.splitlines() if line.startswith("f.bounds")] == [
        'f.bounds:7: refuted: chain "[bold]A[/]  [2Jtitle"',
        "f.bounds:9: undefined: ratio",
        "f.bounds:10: vacuous: empty",
        "f.bounds:13: unknown: any",
        "f.bounds:2: proved: square",
    ]
    assert [line.split()[0] for line in out.splitlines()[1:5]] == ["link", "at", "left", "right"]
    assert out.endswith("5 claims: 1 proved, 1 refuted, 1 undefined, 1 vacuous, 1 unknown\n")


def test_a_terminal_gets_progress_and_colour_but_no_markup(tmp_path):
    (tmp_path / "f.bounds").write_text(EVERY_VERDICT)
    reader, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    arguments = [sys.executable, "-m", "bounds", "check", "f.bounds"]
    with subprocess.Popen(arguments, cwd=tmp_path, env=environment, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := os.read(reader, 4096):
                shown += chunk
    os.close(reader)
    assert b"5/5" in shown
    assert b'mrefuted\x1b[0m: chain "[bold]A[/]' in shown


def test_bad_input_gets_its_place_and_no_verdicts(command):
    run = command("check", "f.bounds", "--json", text="var n : int\nclaim c\n  show 2n >= n\n")
    assert (run.code, run.out) == (2, "")
    assert run.err.startswith("f.bounds:3:9: expected an operator")
    assert run.err.endswith("did you mean `2*n`?\n      show 2n >= n\n            ^\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("check missing.bounds", "No such file"),
        ("check .", "directory"),
        (f"check {os.devnull}", "expected a `claim`"),
        ("check f.bounds --timeout 0", "expected a timeout"),
        ("check f.bounds --timeout nan", "expected a timeout"),
        ("check f.bounds --jobs 0", "--jobs"),
        ("check f.bounds --save f.bounds", "expected a folder"),
        ("try x", "expected a formula"),
        ("try x>0 --where x:nat", "expected a type"),
        ("eval f.bounds widht", "did you mean `width`?"),
        ("eval f.bounds width n=1 detla=1/2", "did you mean `delta`?"),
        ("eval f.bounds width n", "expected NAME=VALUE"),
        ("eval f.bounds width n=1 n=2", "found two"),
        ("eval f.bounds width n=1 δ=1/2 L=3", "defined by a `let`"),
        ("eval f.bounds width n=k δ=1/2", "expected a constant"),
        ("eval f.bounds width n=0 δ=1/2", "/0` has no value: division by zero"),
        ("eval f.bounds width n=9^9^9^9 δ=1/2", "limits"),
        ("eval f.bounds width n=1 δ=1/2 --digits 0", "digits"),
        ("latex f.bounds nothing", "none is `nothing`"),
        (f"latex {os.devnull}", "expected a `claim` or a `let`"),
        ("verify missing", "does not exist"),
        ("verify .", "no `.json` file"),
    ],
)
def test_bad_arguments(command, arguments, words):
    run = command(*arguments.split(), text=WIDTH)
    assert (run.code, run.out) == (2, "")
    assert words in run.err


def test_huge_and_deep_claims_do_not_cost_the_others(command):
    deep = "(" * 10_000 + "1" + ")" * 10_000
    text = f"claim deep\n  show {deep} = 1\nclaim huge\n  show 9^9^9^9 <= 1\nclaim fine\n  show 1 < 2\n"
    run = command("check", "f.bounds", "--json", "--timeout", "2", text=text)
    deep, huge, fine = (claim["verdict"] for claim in json.loads(run.out)["claims"])
    assert (run.code, deep, fine) == (2, "unknown", "proved")
    assert huge in ("refuted", "unknown")
    assert run.err.startswith("f.bounds:2:108: brackets are nested deeper than the limit of 100")


def test_a_let_past_a_limit_costs_only_what_uses_it(command):
    doubling = "".join(f"let a{k + 1} = a{k}*a{k}\n" for k in range(20))
    text = f"var x : real\nlet big = 1\nclaim fine\n  show x^2 >= 0\nlet a0 = x\n{doubling}"
    text += "let big = a20\nlet later = 2*x\n"
    assert command("latex", "f.bounds", "later", text=text) == (0, "\\[\n  \\mathrm{later} = 2 x\n\\]\n", "")
    assert command("eval", "f.bounds", "later", "x=2").out == "4\n"
    for arguments, shown in (
        ("latex f.bounds", "later"),
        ("check f.bounds", "proved: fine"),
        ("latex f.bounds big", ""),
    ):
        run = command(*arguments.split())
        assert (run.code, run.err.count("limit of 200,000"), bool(run.out)) == (2, 1, bool(shown))
        assert shown in run.out


def test_terms_at_the_depth_limit_go_through_every_command(command):
    text = f"var x : real > 0\nlet deep = {'1 + exp(-' * 32}x{')' * 32}\nclaim c\n  show deep <= 0\n"
    assert command("check", "f.bounds", "--save", "saved", text=text).code == 1
    assert command("verify", "saved").code == 0
    assert command("eval", "f.bounds", "deep", "x=1", "--digits", "5").out == "1.9428\n"
    assert (
        command("latex", "f.bounds", "deep").out.count("e^{") + command("latex", "f.bounds", "deep").out.count(r"\exp")
        == 32
    )


def test_try_shows_its_reading(command):
    run = command("try", "-ab ≤ n", "--where", "ab in (0, 1)", "--where", "n : int >= 0")
    assert (run.code, run.out) == (0, "var ab : real in (0, 1)\nvar n : int >= 0\nshow -ab <= n\nproved\n")
    run = command("try", "x <= x^2", "--json")
    assert (run.code, json.loads(run.out)["claims"][0]["verdict"]) == (1, "refuted")


def test_audit_exits_0_whatever_it_finds(command):
    run = command("audit", "f.bounds", "--json", text=EVERY_VERDICT)
    assert (run.code, [claim["verdict"] for claim in json.loads(run.out)["claims"]]) == (0, list(CLAIMS))


def test_eval(command):
    run = command("eval", "f.bounds", "width", "n=1/2", "delta=2/e", "--digits", "30", text=WIDTH)
    assert (run.code, run.out) == (0, "1.41421356237309504880168872421\n")
    assert "does not meet `n : int`" in run.err
    assert "`n >= 1`" in run.err
    run = command("eval", "f.bounds", "c", "n=3", "δ=1/2", "--digits", "4")
    assert " ".join(run.out.split()) == "1 < n left 1 right 3 slack 2 n >= L left 3 right 1.386 slack 1.614"
    assert run.err == ""


@pytest.mark.parametrize("term", ["x/x", "0*log(x)", "sqrt(x - 1)^2"])
def test_eval_cancels_nothing_undefined(command, term):
    run = command("eval", "f.bounds", "it", "x=0", text=f"var x : real\nlet it = {term}")
    assert (run.code, run.out) == (2, "")
    assert "has no value" in run.err


def test_latex_prints_what_is_named_or_everything(command):
    assert command("latex", "f.bounds", "width", text=WIDTH).out.split() == [
        r"\[",
        r"\mathrm{width}",
        "=",
        r"\sqrt{\frac{L}{n}}",
        r"\]",
    ]
    everything = command("latex", "f.bounds").out
    assert everything.index(r"\delta") < everything.index("width") < everything.index(r"\textbf{c.}")


def test_saved_certificates_verify_and_a_changed_one_does_not(command):
    command("check", "f.bounds", "--save", "out/saved", text=EVERY_VERDICT)
    run = command("verify", "out", "--json")
    verdicts = {it["id"]: it["verdict"] for it in json.loads(run.out)["certificates"]}
    assert (run.code, verdicts) == (
        0,
        {"square": "proved", "chain": "refuted", "ratio": "undefined", "empty": "vacuous"},
    )

    square = Path("out/saved/square.json")
    square.write_text(square.read_text().replace("x^2 >= 0", "x^2 >= 1"))
    Path("out/saved/ratio.json").write_bytes(b"\xff")
    Path("out/saved/empty.json").write_text('{"claim": ')
    run = command("verify", "out")
    assert run.code == 1
    assert run.out.endswith("4 certificates: 1 accepted, 3 refused\n")


def test_saving_keeps_like_ids_apart_and_drops_a_stale_certificate(command):
    command(
        "check",
        "f.bounds",
        "--save",
        "saved",
        text="claim ..\n  show 1 < 2\nclaim a\n  show 1 < 2\nclaim A\n  show 2 < 3",
    )
    assert set(os.listdir("saved")) == {"claim.json", "a.json", "A~2.json"}
    command("check", "f.bounds", "--save", "saved", text="claim a\n  var f(t : real) : real\n  show f(0) = 2")
    assert set(os.listdir("saved")) == {"claim.json", "A~2.json"}


def test_verify_runs_with_the_kernel_alone(command):
    command("check", "f.bounds", "--save", "saved", text=EVERY_VERDICT)
    untrusted = ["sympy", "numpy", "mpmath", "flint", "gmpy2", "highspy", "numeric"]
    untrusted += ["proofs_checks.search", "proofs_checks.refute"]
    script = f"import sys; sys.modules.update(dict.fromkeys({untrusted})); from bounds.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "verify", "saved"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "4 accepted" in done.stdout
