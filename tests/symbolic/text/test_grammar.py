"""The parser's tables are kept on disk, and are used only for the grammar that they were made from."""

import pytest

from symbolic.errors import InputError
from symbolic.text import grammar, read

IMPORT = 'import "scalars"\n'


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    """The folder of the tables. Each statement is read as if by a new process."""
    monkeypatch.setattr(grammar, "cache_from_source", lambda _: tmp_path / "kept" / "grammar.pyc")
    monkeypatch.setattr(grammar, "_lark", grammar._lark.__wrapped__)
    return tmp_path / "kept"


def value_of(text):
    return read(f"let a = {text}").definitions[0].term


def test_the_tables_are_built_once(kept, monkeypatch):
    built = value_of("1 + 2*3")
    assert len([*kept.iterdir()]) == 1
    monkeypatch.setattr(grammar.Lark, "__init__", None)
    assert value_of("1 + 2*3") is built


def test_a_changed_grammar_gets_tables_of_its_own(kept, monkeypatch):
    with pytest.raises(InputError, match="must stand alone"):
        read(IMPORT)
    monkeypatch.setattr(grammar, "_GRAMMAR", grammar._GRAMMAR.replace("IMPORT STRING", "IMPORT NUMBER"))
    with pytest.raises(InputError, match='but found `"scalars"`'):
        read(IMPORT)
    assert len([*kept.iterdir()]) == 2


def test_another_release_of_lark_gets_tables_of_its_own(kept, monkeypatch):
    value_of("1")
    monkeypatch.setattr(grammar, "lark_version", "0.0")
    value_of("1")
    assert len([*kept.iterdir()]) == 2


def test_tables_that_are_cut_short_are_built_again(kept):
    built = value_of("1 + 2*3")
    [file] = kept.iterdir()
    file.write_bytes(file.read_bytes()[:1000])
    assert value_of("1 + 2*3") is built
    assert file.stat().st_size > 1000


def test_a_folder_that_cannot_be_written_costs_only_time(kept):
    kept.write_text("a file")
    assert value_of("1").op == "let"
