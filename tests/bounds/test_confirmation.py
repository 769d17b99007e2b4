"""What the Coq commands do without Coq."""

from pathlib import Path

CLAIM = "var x : real\nclaim square\n  show x^2 >= 0\n"


def test_the_audit_is_reported_and_says_how_to_get_coq(command, monkeypatch):
    monkeypatch.setenv("PATH", "")
    run = command("audit", "f.bounds", "--coq", text=CLAIM)
    assert run.code == 2
    assert "verified: square\n" in run.out
    assert "apt-get install make coq libcoq-interval" in run.err


def test_a_project_is_written_and_can_be_written_again(command, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for _ in range(2):
        run = command("coq", "f.bounds", "--out", "project", text=CLAIM)
        assert (run.code, run.out.splitlines()[-1]) == (
            0,
            "Wrote 1 theorem in project/claims. To check them: make -C project",
        )
    assert "Theorem square :\n  forall (x : R),\n  x ^ 2 >= 0." in Path("project/claims/f.v").read_text()


def test_nothing_of_the_users_is_written_over(command):
    Path("Makefile").write_text("paper.pdf:\n")
    run = command("coq", "f.bounds", "--out", ".", text=CLAIM)
    assert run.code == 2
    assert "expected a new or empty folder" in run.err
    assert Path("Makefile").read_text() == "paper.pdf:\n"
