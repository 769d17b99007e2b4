"""Every layer knows each function of one number, and agrees with the kernel on where it has a value, and which."""

import math
from fractions import Fraction

import numpy as np
import pytest

import bounds
from bounds.report.python import HELPERS, Python
from numeric.arrays.evaluate import unsupported, value
from numeric.balls import Balls, precision
from numeric.errors import Undefined
from numeric.evaluate import evaluate
from numeric.floats import Floats
from numeric.wide import Wides, to_float
from proofs_checks.coq.rows import CONSTRUCTORS
from proofs_checks.kernel import Refusal
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.meaning import definedness, meaning
from symbolic.algebra import to_sympy
from symbolic.latex import to_latex
from symbolic.terms import apply, number, variable
from symbolic.text import to_text
from symbolic.text.sorts import FUNCTIONS

NAMES = [name for name, takes in FUNCTIONS.items() if takes == ("scalar",) and name != "identity"]
PLACES = (-2, Fraction(-1, 2), 0, Fraction(3, 4), 1, 3)


def by_the_kernel(term):
    evaluation = Evaluation(128, {})
    try:
        if not all(map(evaluation.truth, definedness(term))):
            return math.nan
    except Refusal:  # At a pole, no enclosure shows that a divisor is 0.
        return math.nan
    found = evaluation.value(meaning(term))
    return float(found if isinstance(found, Fraction | int) else found.low * Fraction(2) ** found.shift)


def by_balls(term):
    with precision(128):
        return Balls({})(term)


def by_the_reports_python(term):
    code, names = Python({}, [term, apply("pi")]), {}
    exec(
        "\n".join(["from mpmath import mp, mpf as N", "TIE = N('1e-12')", *(HELPERS[""] | HELPERS["mpmath"]).values()]),
        names,
    )
    return eval(code.value(term), names)


EVALUATORS = {
    "numeric/evaluate.py": evaluate,
    "numeric/floats.py": lambda term: Floats({})(term),
    "numeric/wide.py": lambda term: to_float(Wides({})(term)),
    "numeric/balls.py": by_balls,
    "numeric/arrays/evaluate.py": lambda term: value(term, {}) if not unsupported(term) else None,
}
WRITERS = {"symbolic/algebra/expressions.py": to_sympy, "bounds/report/python.py": by_the_reports_python}


@pytest.mark.parametrize("file", EVALUATORS | WRITERS)
@pytest.mark.parametrize("name", NAMES)
def test_it_has_the_kernels_value(name, file):
    for term in (apply(name, number(place)) for place in PLACES):
        expected = by_the_kernel(term)
        if file in WRITERS and math.isnan(expected):
            continue
        try:
            with np.errstate(all="ignore"):
                found = float(np.ravel((EVALUATORS | WRITERS)[file](term))[0])
        except Undefined:
            found = math.nan
        assert found == pytest.approx(expected, nan_ok=True), to_text(term)


@pytest.mark.parametrize("name", NAMES)
def test_its_latex_reads_back(name):
    assert bounds.read_latex(to_latex(apply(name, variable("x")))).text == f"{name}(x)"


def test_coq_has_them_all():
    assert set(NAMES) <= CONSTRUCTORS.keys()
