"""For each reader: where its input comes from, and all that a command does with that short of a search."""

import io
import json
import pickle
import re
import zipfile
from functools import cache
from pathlib import Path

from benchmarks.attacks.forgery import JUNK
from benchmarks.fuzzing.mutation import Mutator
from bounds.checking import Checking
from bounds.pasted import pasted
from bounds.report.data import to_json
from bounds.scanning.findings import Scanner
from bounds.scanning.records import as_json_fields, scan_report
from proofs_checks.kernel import verify
from proofs_checks.lines import pruned
from symbolic.text import claim_to_text, read, read_within_limits

ROOT = Path(__file__).parents[2]
_LANGUAGE = ("for ", " with ", "not ", " and ", " in ", " ~ ", "if(", "function(", "[[", "E(", "P(", "e", "pi", "inf")
_LATEX = (
    *(r"\def\a{", r"\def\a#1{\a{#1#1}}\a", r"\let\a", r"\newcommand", r"\newcommand\b[9]", r"\newenvironment", "#1"),
    *(r"\iffalse", r"\ifx", r"\ifnum", r"\else", r"\fi", r"\newif", r"\csname", r"\endcsname", r"\verb", r"\input{"),
    *(r"\NewDocumentCommand", r"\DeclarePairedDelimiter", r"\endinput", r"\begin", r"\end", r"\left", r"\right", "&"),
    *(r"\\", r"\text{", r"\ensuremath", r"\begin{cases}", r"\begin{pmatrix}", "\n% bounds: ", "{}", "|", "!", "$$"),
)
_PAPER = r"""\documentclass{article}
\newtheorem{lem}{Lemma}\newif\iflong\longtrue\newcommand{\f}[2][2]{#1#2}\def\p(#1,#2){#1-#2}\let\q\p
\newenvironment{show}{\begin{equation}}{\end{equation}}\NewDocumentCommand\g{m}{\sqrt{#1}}
\begin{document}\section{Bounds}\input{part}
%% bounds: var n : int >= 1
\begin{lem}\label{a} Let $x \in (0, 1]$ and $\delta > 0$, and define $c := \f{x}$. Then \[ %s \] \end{lem}
\begin{proof} Since $%s$, we have \iflong $\q(a,b) \le \g{n}$ \else \verb|$| \fi
\begin{align*} %s \\ &\le 2n \quad \text{for all $n \ge 2$} \end{align*}
%% bounds: assume x > 0
\begin{show} %s \end{show}\end{proof}
\end{document}
"""


def _text(path):
    return (ROOT / path).read_text(encoding="utf-8")


@cache
def _files():
    """Each claim of our own files after the declarations that it mentions, and the short files whole."""
    samples = []
    for pattern in ("examples/*.bounds", "tests/**/*.bounds", "bounds/library/*.bounds"):
        for path in sorted(ROOT.glob(pattern)):
            parts = re.split(r"^(?=\w)", text := re.sub(r"(?m)^\s*(#|import).*\n", "", _text(path)), flags=re.MULTILINE)
            samples += [text] * 20 * (len(text) < 3000)
            shared = [part for part in parts if part.startswith(("var", "let"))]
            for part in (part for part in parts if part.startswith(("claim", "fact"))):
                words = set(re.findall(r"\w+", part))
                samples.append(
                    "".join(it for it in shared if words & set(re.findall(r"\w+", re.split("[:=]", it)[0][3:]))) + part
                )
    return samples


@cache
def _formulas():
    lines = _text("tests/symbolic/reading/formulas.txt").splitlines()
    return [line.split(" ==> ") for line in lines if " ==> " in line and not line.startswith("#")]


def _handed_on(claim):
    """A claim is sent to a worker, and its text into a certificate."""
    pickle.dumps(pruned(claim))
    read(claim_to_text(claim))


class Language:
    def __init__(self, generator, most):
        self.input = Mutator(generator, _files(), _LANGUAGE, most).mutant

    def read(self, text, folder):
        document, skipped = read_within_limits(text, str(folder / "f.bounds"))
        for claim in document.claims:
            _handed_on(claim)
        for claim in skipped:
            raise claim.error


class Question:
    def __init__(self, generator, most):
        ranges = ("x in (0, 1]", "n : int >= 1", "a, b > 0", "A : psd[d]", "i in 1..n", "f(t : int) : real", r"n \ge 2")
        samples = [f"{plain}\n{generator.choice(ranges)}" for _, plain in _formulas()]
        self.input = Mutator(generator, samples, _LANGUAGE, most).mutant

    def read(self, text, folder):
        formula, *conditions = text.split("\n")
        _handed_on(pasted(formula, conditions)[0])


class Formula:
    def __init__(self, generator, most):
        self.input = Mutator(generator, [latex for latex, _ in _formulas()], _LATEX, most).mutant
        self._macros = _text("tests/symbolic/reading/macros.tex")

    def read(self, text, folder):
        _handed_on(pasted(text, [], self._macros, as_latex=True)[0])


class Document:
    name = "main.tex"

    def __init__(self, generator, most):
        papers = [_PAPER % tuple(latex for latex, _ in generator.sample(_formulas(), 4)) for _ in range(300)]
        self._random, self._mutator = generator, Mutator(generator, papers, _LATEX, most)

    def input(self):
        return self._mutator.mutant().encode("utf-8", "surrogatepass")

    def read(self, data, folder):
        (folder / "part.tex").write_text("Put $y = 1$.")
        (folder / self.name).write_bytes(data)
        scan = Scanner(str(folder / self.name)).decided(lambda claims, **_: Checking(claims, 1).results())
        to_json(**as_json_fields(scan))
        list(scan_report(scan, is_full=True))


class Zip(Document):
    name = "paper.zip"

    def input(self):
        method = self._random.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA))
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("é/main.tex"), r"\documentclass{a}\input{part} $x^2 \ge 0$", method)
            archive.writestr(zipfile.ZipInfo("é/part.tex"), "$1 < 2$", method)
        data = bytearray(packed.getvalue())
        for _ in range(self._random.choice((1, 1, 2, 5))):
            data[self._random.randrange(len(data))] = self._random.choice((0, 255, self._random.randrange(256)))
        return bytes(data)


class Certificate:
    def __init__(self, generator, most):
        files = ("tests/proofs_checks/kernel/certificates.jsonl", "bounds/library/certificates.jsonl")
        self._random = generator
        self._samples = [line for file in files for line in _text(file).splitlines() if len(line) < 6000]
        self._json = Mutator(generator, self._samples, ("NaN", "null", "true", "{}", "[]", "1.0", '"\\ud800"'), most)
        self._language = Mutator(generator, _files(), _LANGUAGE, most)

    def input(self):
        if self._random.random() < 0.4:
            return self._json.mutant()
        holder = certificate = json.loads(self._random.choice(self._samples))
        key = self._random.choice([*certificate, "claim", "facts", "witness", *["terms", "steps"] * 3])
        while isinstance(part := holder.get(key) if isinstance(holder, dict) else holder[key], list | dict) and part:
            if self._random.random() < 0.15:
                break
            holder, key = part, self._random.choice(list(part) if isinstance(part, dict) else range(len(part)))
        if isinstance(part, str) and self._random.random() < 0.8:
            holder[key] = self._language.mutant(part)
        else:
            holder[key] = self._random.choice([*JUNK, *range(12), [self._language.mutant()]])
        return json.dumps(certificate)

    def read(self, text, folder):
        claim_to_text(verify(text)[0])


READERS = {reader.__name__.lower(): reader for reader in (Language, Question, Formula, Document, Zip, Certificate)}
