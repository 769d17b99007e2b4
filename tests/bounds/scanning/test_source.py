"""Sources as people really have them. Each fault costs one formula, or gives one message."""

import zipfile

import pytest

from symbolic.errors import InputError
from symbolic.latex.source.documents import read_manuscript
from symbolic.latex.source.tokens import FAULT, joined


@pytest.fixture
def paper(tmp_path):
    def read(body, preamble="", encoding="utf-8", **others):
        folder = tmp_path / "paper"
        folder.mkdir(exist_ok=True)
        for name, text in others.items():
            (folder / name.replace("_", ".")).write_text(text)
        source = f"\\documentclass{{article}}{preamble}\\begin{{document}}\n{body}\n\\end{{document}}"
        (folder / "main.tex").write_bytes(source.encode(encoding))
        return read_manuscript(str(folder / "main.tex"))

    return read


def texts(manuscript):
    return [
        "FAULT" if any(token.text.startswith(FAULT) for token in it.tokens) else joined(it.tokens).replace(" ", "")
        for it in manuscript.formulas
    ]


@pytest.mark.parametrize(
    ("preamble", "body", "expected"),
    [
        ("", r"$a$ \(b\) $$c$$ \[d\] \begin{equation*}e\end{equation*} $f$$g$ 5\$", list("abcdefg")),
        ("", "% $a$\n\\verb|$b$| \\begin{verbatim}$c$\\end{verbatim} \\iffalse $d$ \\fi $e$", ["e"]),
        (r"\newcommand{\f}[2][2]{#1#2}", r"$\f{x}$ $\f[3]y$", ["2x", "3y"]),
        (r"\def\p(#1,#2){#1-#2}\let\q\p\def\p{z}", r"$\q(a,b)\p$", ["a-bz"]),
        (r"\def\a{x}", r"{\def\a{y}$\a$} \begin{proof}\renewcommand\a{z}$\a$\end{proof} $\a$", list("yzx")),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}", r"\be a \ee", ["a"]),
        (r"\newif\iflong\longtrue\iflong\def\a{x}\else\def\a{y}\fi", r"$\a$", ["x"]),
        (r"\ifpdf\def\a{x}\else\def\a{y}\fi", r"$\a$ $b$", ["FAULT", "b"]),
        (r"\let\old\log\renewcommand{\log}{\old_2}", r"$\log$", [r"\log_2"]),
        (r"\def\a{x\a\a}", r"$a$ $\a$ $\a$ $b$", ["a", "FAULT", "FAULT", "b"]),
        (r"\def\a#1{\a{#1#1}}", r"$\a x$ $b$", ["FAULT", "b"]),
        ("", r"$\abs{a$ and $b$", ["FAULT", "b"]),
        ("", "$a < b\n\n$c$", ["FAULT", "c"]),
        ("", r"$a \text{ if $b$} c$", [r"a\text{if$b$}c"]),
    ],
)
def test_formulas(paper, preamble, body, expected):
    assert texts(paper(body, preamble)) == expected


def test_files_are_followed_and_formulas_keep_their_places(paper):
    found = paper(
        r"\input{one} $\a$ \input two",
        r"\usepackage{amsmath,own}",
        one_tex="\n\n$b$",
        two_tex="$c$",
        own_sty=r"\def\a{a}",
    )
    assert [(it.start.file.rpartition("/")[2], it.start.line) for it in found.formulas] == [
        ("one.tex", 3),
        ("main.tex", 2),
        ("two.tex", 1),
    ]
    assert (texts(found), found.problems) == (["b", "a", "c"], [])


def test_a_missing_file_a_circle_and_the_outside_each_give_one_message(paper, tmp_path):
    (tmp_path / "secret.tex").write_text("$s$")
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper" / "link.tex").symlink_to(tmp_path / "secret.tex")
    body = rf"\input{{gone}} \input{{loop}} \input{{../secret}} \input{{{tmp_path}/secret}} \input{{link}} $z$"
    found = paper(body, loop_tex=r"$a$ \input{loop}")
    assert texts(found) == ["a", "z"]
    for (_, message), words in zip(found.problems, ("no file", "circle", *["outside"] * 3), strict=True):
        assert words in message


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_encodings_and_line_endings(paper, encoding):
    found = paper("Erdős".replace("ő", "ö") + "\r\n\r\n$a$", encoding=encoding)
    assert (texts(found), found.formulas[0].start.line) == (["a"], 4)


def test_a_zip_is_read_in_place(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr("p/draft.tex", r"\documentclass{article}\input{parts/a}")
        archive.writestr("p/parts/a.tex", "$a$")
    assert texts(read_manuscript(str(tmp_path / "p.zip"))) == ["a"]
    with zipfile.ZipFile(tmp_path / "p.zip", "a") as archive:
        archive.writestr("p/slides.tex", r"\documentclass{beamer}$b$")
    with pytest.raises(InputError, match="--main"):
        read_manuscript(str(tmp_path / "p.zip"))
    assert texts(read_manuscript(str(tmp_path / "p.zip"), "p/slides.tex")) == ["b"]
    assert [path.name for path in tmp_path.iterdir()] == ["p.zip"]
