import random
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

from bounds import read_latex
from symbolic.latex import definition_to_latex, to_latex
from symbolic.latex.reading import read_formula
from symbolic.latex.reading.vocabulary import Vocabulary
from symbolic.latex.words import symbol
from symbolic.text import claim_to_text, read, read_file, read_question

NAMES = """a b c d f g h i k n o p t u w x E F H I L O P T V alpha gamma eps eta theta lambda sigma phi ell Delta Gamma
    Omega x_1 x_i w_i w_t L_max x_star mu_hat mu_hat_i delta_prime B_2_prime N_t_a gap OPT Var err_bar sigma_min"""
NUMBERS = ("0", "1", "2", "3", "10", "0.5", "12.25", "1000", "1e-9", "2.5e30", "e", "pi")
SHAPES = """(#+#) (#-#) (#+#-#) (#*#) (#*#) (#*#*#) (#*(#+#)) (#/#) (#/#) (#)^(#) (#)^(#) (#)^2 (#)^(#+1) (-#) sqrt(#)
    log(#) log(#) log2(#) exp(#) sin(#) cos(#) tan(#) sinh(#) cosh(#) tanh(#) abs(#) floor(#) ceil(#) min(#,#)
    max(#,#,#) factorial(#) binomial(#,#) sum"""


def random_term(rng, names, depth):
    if depth <= 0 or rng.random() < 0.15:
        return rng.choice(names if rng.random() < 0.75 else NUMBERS)
    if (shape := rng.choice(SHAPES.split())) == "sum":
        index, ends = rng.choice("ijkt"), (random_term(rng, names, depth - 2) for _ in range(2))
        return f"sum({random_term(rng, [*names, index, index], depth - 1)}, {index}, {', '.join(ends)})"
    return re.sub("#", lambda _: random_term(rng, names, depth - rng.randint(1, 2)), shape)


def random_formula(rng, names, depth):
    if depth and rng.random() < 0.4:
        shape = rng.choice(("(# and #)", "(# or #)", "(# and # and #)", "(not #)"))
        return re.sub("#", lambda _: random_formula(rng, names, depth - 1), shape)
    shape = "#" + "".join(f" {rng.choice(('<', '<=', '=', '!=', '>=', '>'))} #" for _ in range(rng.randint(1, 3)))
    return re.sub("#", lambda _: random_term(rng, names, rng.randint(0, 3)), shape)


def form(term):
    """Up to the nesting of sums, products, `and` and `or`, to powers of ten, and to what prints alike."""
    op, args = term.op, [form(arg) for arg in term.args]
    if op in ("var", "let"):
        return ("name", symbol(getattr(term.value, "name", term.value)).replace(r"\var", "\\"))
    if op == "num":
        power = (Decimal(term.value.numerator) / term.value.denominator).adjusted()
        if abs(power) > 6:
            scale = ("pow", ("num", 10), ("num", power) if power > 0 else ("mul", "-", ("num", -power)))
            digits = term.value / Fraction(10) ** power
            return scale if digits == 1 else ("mul", ("num", digits), scale)
        return ("num", term.value)
    if op == "outer":
        return flattened("mul", [args[0], ("transpose", args[1])])
    if op == "neg":  # The language reads `-a*b` as `(-a)*b`.
        return flattened("mul", ["-", *args])
    if op == "div" and args[0][:2] == ("mul", "-"):
        return ("mul", "-", quotient(args[0][2:], args[1]))
    return (*flattened(op, args), *([term.value] if op in ("chain", "index", "type", "matrix") else []))


def quotient(factors, divisor):
    return ("div", ("mul", *factors) if factors[1:] else factors[0], divisor)


def flattened(op, args):
    is_nested = op in ("add", "mul", "and", "or")
    return (op, *(part for arg in args for part in (arg[1:] if is_nested and arg[0] == op else [arg])))


def definition(text):
    return read(f"var {', '.join(NAMES.split())} : real\nlet it = {text}\n", "t").definitions[0]


def read_back(latex, *, is_term=False):
    reading = read_latex(latex)
    assert (reading.assumptions, reading.opaque) == ((), {}), latex
    found = flattened("and", map(form, read_question(reading.text + " = 0" * is_term).conclusions))
    return found if found[2:] else found[1][1] if is_term else found[1]


@pytest.mark.parametrize("seed", range(4))
def test_what_is_printed_reads_back(seed):
    rng = random.Random(seed)
    for _ in range(60):
        names = rng.sample(NAMES.split(), 4) + rng.sample(["t", "k", "T", "n"], 1)
        let = definition(random_term(rng, names, rng.randint(1, 5)))
        assert read_back(latex := to_latex(let.body), is_term=True) == form(let.body), latex
        assert read_back(latex := definition_to_latex(let)) == ("chain", form(let.term), form(let.body), ("=",)), latex
        formula = definition(random_formula(rng, names, 2)).body
        assert read_back(latex := to_latex(formula)) == form(formula), latex


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("f*(1 + x)", r"f \cdot (1 + x)"),
        ("a*x_star^2", r"a \cdot (x^*)^2"),
        ("eta*(1 - gamma)", r"\eta (1 - \gamma)"),
        ("w_i^t + gamma^t", r"(w_i)^t + \gamma^t"),
        ("x^T + (1 - x)^T", r"x^{\mathit{T}} + (1 - x)^T"),
        ("sum(k, k, 1, n) + k", r"\sum_{i=1}^n i + k"),
        ("sum(x_i, i, 1, n)", r"\sum_{j=1}^n x_i"),
    ],
)
def test_the_printer_avoids_what_would_be_doubted(text, latex):
    assert to_latex(term := definition(text).body) == latex
    assert read_back(latex, is_term=True) == form(term)


def test_a_label_that_is_one_symbol_needs_no_brackets():
    let = read(r'var a "\hat\mu_i", b "y^*", c "x y" : real' + "\nlet it = a^2 + b^2 + c^2", "t").definitions[0]
    assert to_latex(let.body, let.labels) == r"\hat\mu_i^2 + (y^*)^2 + (x y)^2"


DECLARED = """
var d, n : int >= 1
var eps, lambda_1, a(t in 1..n) : real
var A, B_2, M(t in 1..n) : matrix[d, d]
var S : psd[d]
var u, x_star : vector[d]
var p, q : distribution[d]
var Good(t in 1..n) : bool
var D : law
var z(w in D) : real
let G = transpose(A)*A
"""


def read_back_declared(formula):
    vocabulary = Vocabulary()
    vocabulary.declare_terms(formula)
    return read_formula(to_latex(formula), "", vocabulary).text


@pytest.mark.parametrize(
    "text",
    [
        "inverse(G + eps*identity(d))*sqrtm(S) = transpose(A*B_2)^2 - outer(u, x_star)",
        "trace(A)^(-1) + det(A)^(1/2) + fro(A)^(-1) + A[1, 2]^(1/2) + inner(u, A*u)^(-1) > eps^(-1)",
        "norm(u)^2 + l1(u)*linf(u) + op(M(n)) <= eig(S, 1)*sv(A, d)^2 + lambda_1*trace(A + S) + kl(p, q)",
        "x_star[1] + B_2[d, 1] + (A*u)[d - 1]^2 + M(1)[1, 1] = sum(a(t)*u[t], t, 1, n)",
        "vector(i*u[i], i, d) = lambda_1*(u + x_star) and [[1, eps], [2, 1/2]]*[1, 2] != [0, eps]",
        "for i, j in 1..n, y : vector[d] with i < j and Good(i): not Good(j) or inner(y, S*y) >= a(j)",
        "for X : psd[d], r : real in (0, 1], k : int >= 2: r*trace(X) <= k*trace(X)",
        "not (for t : real > 0 with t < eps: 0 > 0)",
        "for w in D: z(w) <= E(z(v)^2, v ~ D)^(1/2) + E(z(W[1]), W ~ D^n) + E(r^2, r ~ uniform(0, eps))",
        "P(z(w) > z(v) or z(w) < 0, w ~ D, v ~ D) <= if(eps > 0, 1, 0) + if(Good(1), eps, -1)^2",
    ],
)
def test_declared_terms_beyond_scalars_read_back(text):
    def shown(it):
        return read(f"{DECLARED}claim it\n  show {it}").claims[0].conclusions[0]

    assert form(shown(read_back_declared(shown(text)))) == form(shown(text))


@pytest.mark.parametrize("file", ["matrix", "theory"])
def test_the_goals_of_the_corpus_read_back(file):
    for claim in read_file(Path(__file__).parents[2] / "corpus" / f"{file}.bounds").claims:
        text = claim_to_text(claim) + "".join(f"\n  show {read_back_declared(goal)}" for goal in claim.conclusions)
        again = read(text).claims[0].conclusions[len(claim.conclusions) :]
        assert [*map(form, again)] == [*map(form, claim.conclusions)], claim.id
