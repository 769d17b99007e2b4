"""What a scan makes of a relation, and how comments and baselines steer `check`."""

import json
from pathlib import Path

import pytest

import bounds

TEXT = r"""
Recall that $\ln(1+x) \ge x$.

Let $p \in (0, 1)$. Then $p(1-p) \le 1/5$.

We have $\sqrt{y} \le y$.

Suppose that $a + b \le a b$ and define $c = 2a$.

Thus $\Pr[X > t] \le 1$ and so $f(x) \le O(1)$.

\begin{proof}
Since $u \le v$ we get $u + w \le v + w$.
\end{proof}

For $n \ge 2$ we have $\log(n) + n \ge 1 + n$.

\begin{align}
  (s + 1)^2 &= s^2 + 2s + 1 \\
            &\le s^2 + 2s
\end{align}
"""


def run(command, verb, text, *options):
    Path("p.tex").write_text(text)
    return command(verb, "p.tex", "--timeout", "5", *options)


def test_statuses(command):
    formulas = json.loads(run(command, "scan", TEXT, "--json", "--no-repair").out)["formulas"]
    assert [(it["line"], it["status"], it["verdict"]) for it in formulas] == [
        (2, "likely error", "refuted"),
        (4, "likely error", "refuted"),
        (6, "needs context", "refuted"),
        (8, "assumption", "unknown"),
        (8, "definition", "unknown"),
        (10, "proved", "proved"),
        (10, "not read", "unknown"),
        (13, "assumption", "unknown"),
        (13, "proved", "proved"),
        (16, "assumption", "unknown"),
        (16, "needs context", "refuted"),
        (19, "proved", "proved"),
        (20, "likely error", "refuted"),
    ]
    assert formulas[0]["given"] == [{"text": "x > 0", "source": "guessed"}]
    assert {"text": "u <= v", "source": "earlier", "line": 13} in formulas[8]["given"]
    assert "binary" in formulas[10]["why"]
    assert all(("reading" in it) != ("reason" in it) for it in formulas)


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        (r"Suppose that $a \ge 1$ and $c \ge a^2$. Then $a \le c$.", ["proved"]),
        (r"\begin{lemma}Then $a \le c$.\end{lemma}\begin{proof}So $2a \le 2c$.\end{proof}", ["needs context"] * 2),
        (
            r"For $x \ge 1$ we have $1/x \le 1$, and $x^2 \ge 2x$ for all $x \in \mathbb{R}$.",
            ["proved", "likely error"],
        ),
        (r"We have $1/x \le 1$ and $1/x \le x$ for $x \ge 1$.", ["proved", "proved"]),
        (r"Let $L > 0$ and $\eta \in (0, 1/L]$. Then $\eta L \le 1$.", ["proved"]),
        (r"Let $c > 0$ and $a, b \ge c$. Then $a + b \ge 2c$.", ["proved"]),
        (r"For every integer $t \ge 0$ we have $t^2 \ge t$.", ["proved"]),
        (r"Let $t$ be an integer with $t \in [0, 9]$. Then $t^2 \ge t$.", ["proved"]),
        (r"For every $t \ge 0$ we have $t^2 \ge t$.", ["likely error"]),
        (r"Let $a, b \in \mathbb{R}$ be positive. Then $(a + b)^2 \ge a^2 + b^2$.", ["proved"]),
        (r"For positive reals $a, b$ we have $(a + b)^2 \le 4ab + 1$.", ["likely error"]),
        (r"For non-positive reals $a, b$ we have $(a + b)^2 \le 4ab + 1$.", ["needs context"]),
        (r"Case $r < 1$. Here $r^2 < 2r$. Case $r \ge 1$. Here $r^2 \ge r$.", ["proved", "proved"]),
        (r"\begin{itemize}\item If $r > 2$ then $r^2 > 2r$.\item $r^2 > r$\end{itemize}", ["proved", "needs context"]),
        (
            r"For $n \ge 1$ large enough, $n^2 \ge 9n$. \par For $n \ge 1$, $n^2 \ge 9n$.",
            ["needs context", "likely error"],
        ),
        (r"For some $c > 0$ we have $c^2 + c \le 1$. Also $c^2 + c \le 0$.", ["needs context", "likely error"]),
        (r"Let $z > 0$. Then $z^2 \le z$ or $z^2 \ge 1$.", ["needs context", "needs context"]),
        (r"Let $n \ge 2$ be even. Then $2 \lfloor n/2 \rfloor = n$.", ["needs context"]),
        (r"Let $q \in (0, 1)$. Then \[ q^2 > q, \] a contradiction.", ["needs context"]),
        (r"Fix $\gamma \in [0, 1)$.\section{Rates} We use $\gamma^2 \le \gamma$.", ["proved"]),
        (r"Fix $u \in [0, 1)$. Now let $u > 2$.\section{Rates} We use $u^2 \le u$.", ["needs context"]),
    ],
)
def test_the_words_around_a_claim_give_its_ranges(command, text, statuses):
    formulas = json.loads(run(command, "scan", text, "--json", "--no-repair").out)["formulas"]
    assert [it["status"] for it in formulas if it["status"] != "assumption"] == statuses


def test_a_proof_from_the_closest_lines_lists_no_others(command):
    text = r"Let $z = u + w$ and $v = 2u + 1$. Then $v - u \ge u$."
    given = json.loads(run(command, "scan", text, "--json").out)["formulas"][-1]["given"]
    assert [it["text"] for it in given if it["source"] == "earlier"] == ["v = 2*u + 1"]


STEP = "\\newcommand{\\rate}{\\eta}\nCOMMENT\nWe use $\\sqrt{\\rate} \\le 2\\rate$. BESIDE\n"


@pytest.mark.parametrize(
    ("comment", "beside", "code"),
    [
        ("", "", 3),
        ("% bounds: eta >= 1", "", 0),
        ("% bounds: eta in (0, 1)", "", 1),
        (r"% bounds: $\rate \ge 1/4$", "", 0),
        ("% bounds: eta in (0, 1)", "% bounds: eta : int >= 1", 0),
        ("\\begin{proof}\n% bounds: eta >= 1\n\\end{proof}", "", 3),
        ("% bounds: eta in (0, 1)\n$1 < 2$\n% bounds: skip", "", 0),
        ("% bounds: eta in (0, 1)\n$1 < 2$", "% bounds: skip: shown elsewhere", 0),
        ("% bounds: ets >= 1", "", 2),
        ("% bounds: eta >=", "", 2),
    ],
)
def test_comments(command, comment, beside, code):
    done = run(command, "check", STEP.replace("COMMENT", comment).replace("BESIDE", beside))
    assert done.code == code, done
    assert code != 2 or done.err.startswith("p.tex:2")


def test_a_comment_names_an_opaque_quantity(command):
    text = '% bounds: var EN "\\E[N(T)]" : real >= 1\nThen $\\mathbb{E}\\left[N(T)\\right]^2 \\ge \\E[N(T)]$.'
    [claim] = json.loads(run(command, "check", text, "--json").out)["claims"]
    assert (claim["verdict"], "show EN^2 >= EN" in claim["reading"]) == ("proved", True)


def test_an_audit_repairs_in_the_authors_macros_and_hides_nothing(command):
    text = STEP.replace("COMMENT", "% bounds: eta >= 1/9").replace("BESIDE", r"So $a \lesssim b$.")
    found = json.loads(run(command, "audit", text, "--json", "--report", "r.html").out)
    assert [it["status"] for it in found["theorems"]] == ["false", "incomplete"]
    assert found["claims"][0]["repairs"][0]["latex"] == r"\sqrt{\rate} \le 3 \rate"
    assert "Not read" in Path("r.html").read_text()


def test_only_new_failures_break_a_baseline(command):
    old = "Recall that $\\ln(1+x) \\ge x$ and $a \\lesssim b$.\n"
    assert run(command, "check", old, "--save-baseline", "known.json").code == 0
    assert run(command, "check", f"Moved.\n\n{old}", "--baseline", "known.json").code == 0
    done = run(command, "scan", old + "Also $e^y \\le y$.", "--baseline", "known.json", "--no-repair")
    assert (done.code, "p.tex:2: new failure" in done.out) == (1, True)
    Path("known.json").write_text("{}")
    assert run(command, "check", old, "--baseline", "known.json").code == 2


def test_try_shows_back_its_reading(command):
    done = command("try", r"\Pr[A]\,\eps(1-\eps) \le \frac14", "--where", r"\eps \in (0,1)")
    assert done.code == 0
    assert "show Pr_of_A*epsilon*(1 - epsilon) <= 1/4" in done.out
    assert r"Pr_of_A is \Pr" in done.out


@pytest.mark.parametrize("text", ["\frac{a}{b} < 1", "2\times a < 1", "\nu < 1", "1 < \rho", "x \ne y", "\beta < 1"])
def test_a_string_that_is_not_raw_is_refused(text):
    with pytest.raises(bounds.InputError, match=r'expected `\\[a-z]+`.* r"..."'):
        bounds.read_latex(text)


def test_a_formula_may_have_lines_and_tabs():
    assert bounds.read_latex("a \\le\r\n\tb +\ne^c % a remark").text == "a <= b + e^c"


@pytest.mark.parametrize("text", ["", "var x : real\nclaim c\n  show x^2 >= 0\n"])
def test_a_source_with_no_relation_is_an_error(command, text):
    done = run(command, "scan", text)
    assert (done.code, done.err) == (2, "p.tex: expected a relation in LaTeX, but found none\n")


def test_an_ambiguous_formula_is_refused_with_both_readings():
    with pytest.raises(bounds.InputError, match=r"log\(2\*d\).*log\(2\)\*d"):
        bounds.read_latex(r"\log 2d")
