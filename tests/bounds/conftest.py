import sys
from typing import NamedTuple

import pytest

from bounds.cli import main


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `bounds` in an empty folder. `text` is first written to `f.bounds`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def run(*arguments, text=None):
        if text is not None:
            (tmp_path / "f.bounds").write_text(text, encoding="utf-8")
        monkeypatch.setattr(sys, "argv", ["bounds", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Run(stopped.value.code or 0, *capsys.readouterr())

    return run
