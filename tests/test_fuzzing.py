"""Every input gives a result or a clear error: the quick run of `benchmarks/fuzz.py`, and what the long one found."""

import pytest

from benchmarks.fuzzing.campaign import fuzz
from benchmarks.fuzzing.readers import READERS
from bounds import InputError, read_latex
from symbolic.errors import LimitError
from symbolic.latex.source import stream
from symbolic.latex.source.documents import read_manuscript


@pytest.mark.parametrize("name", READERS)
def test_damaged_input_is_read_or_refused(tmp_path, name):
    tally = fuzz(name, 0, 40 if name == "document" else 150, tmp_path, most=200)
    assert tally.faults == {}
    assert tally.counts.keys() == {"read", "refused"}


@pytest.mark.parametrize(
    ("latex", "words"),
    [
        ("1 <" + "-" * 2000 + "x", "nested too deeply"),
        (r"\bf " * 2000 + "x", "limit of 60"),
        ("x+" * 3000 + "x", "limit of 5,000"),
    ],
    ids=["signs", "fonts", "tokens"],
)
def test_outsized_formulas_are_refused(latex, words):
    with pytest.raises(InputError, match=words):
        read_latex(latex)


def test_a_macro_that_is_let_to_a_brace_is_refused():
    with pytest.raises(InputError, match=r"`\\a`"):
        read_latex(r"x \a< 1", r"\let\a{}")


def test_unclosed_arguments_cannot_cost_the_square_of_a_source(tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "MOST_PUT_BACK", 10_000)
    (tmp_path / "main.tex").write_text("\n" + r"\input{" * 1000)
    with pytest.raises(LimitError, match=r"main\.tex:2.* limit of 10,000"):
        read_manuscript(str(tmp_path / "main.tex"))
