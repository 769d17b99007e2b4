"""Probabilistic statements as a paper sets them, with their `let`s by name."""

from pathlib import Path

import pytest
import sympy

from symbolic.algebra import to_sympy
from symbolic.errors import InputError
from symbolic.latex import claim_to_latex, definition_to_latex
from symbolic.latex.marking import marked, unmarked
from symbolic.text import read, read_file

ROOT = Path(__file__).parents[2]
SHARED = r"""
var n, m : int >= 1
var delta, x_max, t : real > 0
var world "\mathcal{D}" : law
var z(w in world) : real
let average(S, x) "\hat{L}" = mean(x(w), w in S)
let bounded(D, x) = for w in D: abs(x(w)) <= x_max
let regular = bounded(world, z) and t < 1
let within(b) = P(average(S, z) <= b, S ~ world^n) >= 1 - delta
claim c
"""


@pytest.fixture
def claim_of(tmp_path):
    def claim(lines):
        (tmp_path / "c.bounds").write_text(SHARED + lines)
        return read_file(tmp_path / "c.bounds").claims[0]

    return claim


def test_a_theorem_keeps_its_names_and_says_how_likely_it_is(claim_of):
    assert claim_to_latex(claim_of("  assume regular\n  show within(2*t)")).splitlines()[2:] == [
        "Define",
        r"\begin{align*}",
        r"  \hat{L}(S, x) &= \frac{1}{n} \sum_{i=1}^n x(S_i), \\",
        r"  \mathrm{bounded}(D, x) &\iff \forall w \in D \colon\ \lvert x(w) \rvert \le x_{\max}, \\",
        r"  \mathrm{regular} &\iff \mathrm{bounded}(\mathcal{D}, z) \quad\text{and}\quad t < 1.",
        r"\end{align*}",
        r"Suppose that $\mathrm{regular}$.",
        r"Then, with probability at least $1 - \delta$ over $S \sim \mathcal{D}^n$,",
        r"\[",
        r"  \hat{L}(S, z) \le 2 t.",
        r"\]",
    ]


@pytest.mark.parametrize(
    ("goal", "latex"),
    [
        ("P(z(w) > t, w ~ world) <= delta", r"\mathbb{P}_{w \sim \mathcal{D}}[z(w) > t] \le \delta"),
        ("if(t > 1, 1, 0) <= t", r"\mathbf{1}[t > 1] \le t"),
        ("if(t > 1, t, if(n = 1, 2, 3)) > 0", r"t & \text{if } t > 1 \\ 2 & \text{if } n = 1 \\ 3 & \text{otherwise}"),
        ("within(t) and within(1)", r"Moreover, with probability at least $1 - \delta$"),
        ("within(t) or t > 1", r"\mathrm{within}(t) \quad\text{or}\quad t > 1"),
        (
            "P(average(S, z) <= average(U, z), S ~ world^n, U ~ world^m) >= delta",
            r"\hat{L}(S, x) = \frac{1}{\lvert S \rvert} \sum_{i=1}^{\lvert S \rvert} x(S_i)",
        ),
    ],
)
def test_forms(claim_of, goal, latex):
    assert latex in claim_to_latex(claim_of(f"  show {goal}"))


def test_a_let_with_two_meanings_has_two_names(claim_of):
    lines = '  let sq(a) "q" = a*a\n  show E(sq(w), w ~ uniform(0, 1)) <= sq(t) + sq(1)'
    assert r"\mathbb{E}_{w \sim \operatorname{Unif}(0, 1)}[q(w)] \le {q}'(t) + {q}'(1)" in claim_to_latex(
        claim_of(lines)
    )


def test_without_its_source_a_formula_is_written_out(claim_of):
    lines = "  assume regular\n  show within(t)"
    claim = claim_of(lines)
    alone = claim_to_latex(read(SHARED + lines).claims[0])
    assert "regular" not in alone and r"\frac{1}{n} \sum_{i=1}^n z(S_i) \le t" in alone
    for text in (SHARED.replace("t < 1", "t < 2").replace("x(w), w in", "2*x(w), w in") + lines, "claim ("):
        Path(claim.position.file).write_text(text)
        assert claim_to_latex(claim) == alone


def test_a_definition_names_those_that_it_uses(claim_of):
    definitions = {it.name: it for it in read_file(claim_of("  show regular").position.file).definitions}
    assert r"\iff \mathrm{bounded}(\mathcal{D}, z)" in definition_to_latex(definitions["regular"])


def test_both_readings_agree_on_the_bundled_theorems():
    for file in ("examples/finite-class.bounds", "bounds/library/paper/appendix-E.bounds"):
        for claim in read_file(ROOT / file).claims:
            said = [unmarked(it.formula) for it in (*claim.assumptions, *claim.goals)]
            assert list(map(unmarked, marked(claim))) == said, claim.id


def test_sympy_has_cases_and_refuses_a_bound_function(claim_of):
    side = to_sympy(claim_of("  show if(t > 1, t, 2) > 0").conclusions[0]).lhs
    assert [side.subs(sympy.Symbol("t", real=True), it) for it in (3, 0)] == [3, 2]
    assert to_sympy(claim_of("  show within(t)").conclusions[0]).has(sympy.Piecewise)
    with pytest.raises(InputError, match="over a function, such as `g`"):
        to_sympy(claim_of("  show for g(w in world) : real: E(g(w)^2, w ~ world) >= 0").conclusions[0])
