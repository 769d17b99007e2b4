import os
import shutil
import subprocess
from pathlib import Path

import pytest

from symbolic.latex import claim_to_latex, definition_to_latex, escape_text, to_latex
from symbolic.latex.words import symbol, symbols_for
from symbolic.text import read, read_file

ROOT = Path(__file__).parents[2]
DECLARATIONS = """
var a, b, c, x, x_star, x_prime, gap, delta : real
var n, d : int >= 1
var A, B : matrix[d, d]
var u, v : vector[d]
"""
LABELLED = r"""
var k "\left\| \bm\theta^\star_1 \right\|_{\text{op}}", l "\frac12\Var[x'_i]", h(t : real) "f''^2_{\max}" : real
var r "[\sqrt{x}]^*", z "\mathcal E_\mathrm{gold}" : vector[11]
claim labelled
  show k^2 + l^2 + h(1)^2 + r[1]^2 = z[1]
claim wide
  show r = transpose([[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]])
"""
ODD = """
var x1, x_1, _y, a__b, é, ȸ, that, hat_theta, Lhat_fit, gap_bar_star_prime, e : real
var p, q : distribution[3]
let big = 2.5e30*x1 + 1e-9
claim odd_one.1 "50% of $5 & #1 {a_b} ^ ~ \\ <= é δ ≤ 中 <|>"
  assume x1 > 0 or (x_1 < 0 and _y = a__b)
  show big + é^ȸ + that*hat_theta + Lhat_fit^2 + gap_bar_star_prime^2 + e != kl(p, q)
"""


def latex_of(text):
    return to_latex(read(f"{DECLARATIONS}let it = {text}\n", "t").definitions[0].body)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("c + b - a", "c + b - a"),
        ("a - (b - c)", "a - (b - c)"),
        ("a + (b - c)", "a + b - c"),
        ("a*(-b)", "a (-b)"),
        ("-(a + b)", "-(a + b)"),
        ("(-a)^2", "(-a)^2"),
        ("-a^2", "-a^2"),
        ("(a^b)^c", "(a^b)^c"),
        ("(a*b)^2", "(a b)^2"),
        ("a^(2/3)", "a^{2/3}"),
        ("a^(1/(2*n))", "a^{1/(2 n)}"),
        ("a^(b/c*n)", "a^{(b/c) n}"),
        ("(a/b)^n", "(a/b)^n"),
        ("2*3^n", r"2 \cdot 3^n"),
        ("2*(1/2)", r"2 \cdot \frac{1}{2}"),
        ("a*2", r"a \cdot 2"),
        ("2*gap*a", r"2 \, \mathrm{gap} \, a"),
        ("0.25*a + 1e-9", "0.25 a + 10^{-9}"),
        ("sqrt(2*a/n)", r"\sqrt{\frac{2 a}{n}}"),
        ("a/b/c", r"\frac{a/b}{c}"),
        ("(1 + a/b)*c", r"\left( 1 + \frac{a}{b} \right) c"),
        ("n*log(n)", r"n \log n"),
        ("log(n)*n", r"\log(n) n"),
        ("log(log(n))", r"\log \log n"),
        ("log(2*n)", r"\log(2 n)"),
        ("log(1/delta)", r"\log(1/\delta)"),
        ("log(n)^2", r"\log^2 n"),
        ("log(n)^a", r"(\log n)^a"),
        ("a^(log(n)/n)", r"a^{\log(n)/n}"),
        ("x_star^2 + x_prime^2", "(x^*)^2 + (x')^2"),
        ("factorial(2*n)*factorial(n)", r"(2 n)! \, n!"),
        ("abs(a)^2 + ceil(a/b)", r"\lvert a \rvert^2 + \left\lceil \frac{a}{b} \right\rceil"),
        ("sum(k + 1, k, 1, n)", r"\sum_{k=1}^n (k + 1)"),
        ("sum(k, k, 1, n)*a", r"\left( \sum_{k=1}^n k \right) a"),
        ("sum(k, k, 1, n)^2", r"\left( \sum_{k=1}^n k \right)^2"),
        ("sum(n, n, 1, n)", r"\sum_{i=1}^n i"),
        ("transpose(A*B)*inverse(A)^2", r"(A B)^{\top} (A^{-1})^2"),
        ("outer(u + v, v) + identity(d)", r"(u + v) v^{\top} + \mathrm{I}_d"),
        ("inner(u, v) + fro(A)*eig(A, 1)", r"\langle u, v \rangle + \lVert A \rVert_F \lambda_1(A)"),
    ],
)
def test_terms(text, latex):
    assert latex_of(text) == latex


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("x_max", r"x_{\max}"),
        ("mu_hat_i", r"\hat{\mu}_i"),
        ("Lhat_fit", r"\hat{L}_{\mathrm{fit}}"),
        ("C0", "C_0"),
        ("δ_1", r"\delta_1"),
        ("N_t_a", "N_{t,a}"),
        ("B_2_prime", "B_2'"),
        ("eps", r"\varepsilon"),
        ("xnorm", r"\mathrm{xnorm}"),
    ],
)
def test_names(name, latex):
    assert symbol(name) == latex


def test_distinct_names_never_print_alike():
    names = ["x1", "x_1", "eps", "varepsilon", "xhat", "x_hat", "hat_x", "lam", "lambda", "a_b", "a__b", "pi"]
    symbols = symbols_for(names, reserved=[r"\pi"])
    assert len({*symbols.values(), r"\pi"}) == len(names) + 1
    assert symbols["x_1"] == "x_1"


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("A[1, n] = u[n + 1]^2 + (A*u)[1]", "A_{1,n} = u_{n + 1}^2 + (A u)_1"),
        ("u != vector(i, i, d)", r"u \ne (i)_{i=1}^d"),
        ("det([[1, a], [b, 1/2]]) > 0", r"\det\left( \begin{pmatrix} 1 & a \\ b & 1/2 \end{pmatrix} \right) > 0"),
        ("for i, j in 1..n with i < j: i < n", r"\forall i, j \in \{1, \dots, n\} \text{ with } i < j \colon\ i < n"),
        ("not (for t : real > 0: t > a)", r"\neg (\forall t > 0 \colon\ t > a)"),
        ("not (for t : real with t > a: 0 > 0)", r"\exists t \in \mathbb{R} \colon\ t > a"),
        ("E(w[1], w ~ uniform(0, a)^d) > 0", r"\mathbb{E}_{w \sim \operatorname{Unif}(0, a)^d}[w_1] > 0"),
    ],
)
def test_forms_beyond_scalars(formula, latex):
    assert to_latex(read(f"{DECLARATIONS}claim it\n  show {formula}").claims[0].conclusions[0]) == latex


def test_a_name_is_printed_as_its_label():
    source = 'var g "a - b", N "\\E[N]", x "y", y : real\nlet f(t) "\\hat f" = t*g*N^2 + x*y\nlet ok = g > 0'
    function, formula = (definition_to_latex(let).splitlines()[1].strip() for let in read(source).definitions)
    assert function == r"\hat f(t) = t (a - b) (\mathbb{E}[N])^2 + y \, \texttt{y}"
    assert formula == r"\mathrm{ok} \iff a - b > 0"


def test_text_is_escaped():
    assert escape_text(r"\input{x} 5% δ") == r"\textbackslash{}input\{x\} 5\% $\delta$"


def test_a_claim_is_a_paragraph_and_a_chain_is_aligned():
    source = 'claim c "Step"\n  var p : real in (0, 1]\n  let q = 1 - p\n  assume q > 0\n  show 0 < p*q <= 1/4\n'
    assert claim_to_latex(read(source, "c").claims[0]).splitlines() == [
        r"\noindent\textbf{Step.}",
        r"Let $p \in (0, 1]$.",
        "Define",
        *(r"\[", "  q = 1 - p.", r"\]"),
        "Suppose that $q > 0$.",
        "Then",
        *(r"\begin{align*}", r"  0 &< p q \\", r"  &\le \frac{1}{4}.", r"\end{align*}"),
    ]


@pytest.mark.skipif(not shutil.which("pdflatex") and not os.environ.get("CI"), reason="needs pdflatex")
def test_every_bundled_claim_compiles_and_fits_the_page(tmp_path):
    files = sorted((*(ROOT / "tests" / "corpus").glob("*.bounds"), *(ROOT / "bounds" / "library").rglob("*.bounds")))
    documents = [read(ODD + LABELLED, "odd"), *map(read_file, [*files, ROOT / "tests/symbolic/text/proofs.bounds"])]
    parts = [definition_to_latex(definition) for document in documents for definition in document.definitions]
    parts += [claim_to_latex(claim) for document in documents for claim in document.claims]
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\allowdisplaybreaks\hfuzz=40pt\begin{document}"
    (tmp_path / "all.tex").write_text("\n\n".join((preamble, *parts, r"\end{document}")), encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert len(parts) > 300
    assert [
        line for line in done.stdout.splitlines() if line.startswith(r"Overfull \hbox") and "paragraph" not in line
    ] == []
