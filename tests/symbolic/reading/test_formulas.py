import random
import re
from pathlib import Path

import pytest

from bounds import read_latex
from symbolic.errors import InputError
from symbolic.terms import Term
from symbolic.text import read_question

HERE = Path(__file__).parent
MACROS = (HERE / "macros.tex").read_text(encoding="utf-8")
LINES = (HERE / "formulas.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(" ==> ") for line in LINES if line and not line.startswith("#")]


def factors(term, power=1):
    if term.op == "neg":
        return ["-", *factors(term.args[0], power)]
    if term.op in ("mul", "div"):
        signs = (1, -1) if term.op == "div" else [1] * len(term.args)
        return [it for arg, sign in zip(term.args, signs, strict=True) for it in factors(arg, power * sign)]
    return [(power, term.op, term.value, [factors(arg) for arg in term.args])]


def meaning(text):
    """Up to the nesting of products and quotients."""
    parts = [part if re.search("[<>=]", part) else f"{part} = 0" for part in text.split(" ; ")]
    return [factors(Term("and", read_question(part).conclusions)) for part in parts]


def reading_of(latex):
    reading = read_latex(latex, MACROS)
    numbered = {}

    def renamed(word):
        return numbered.setdefault(word[0], f"Q{len(numbered) + 1}") if word[0] in reading.opaque else word[0]

    return re.sub(r"\w+", renamed, " ; ".join((reading.text, *reading.assumptions)))


@pytest.mark.parametrize(("latex", "expected"), [case for case in CASES if case[1] != "refused"])
def test_a_formula_is_read_as_its_author_meant(latex, expected):
    assert meaning(reading_of(latex)) == meaning(expected)


@pytest.mark.parametrize("latex", [latex for latex, expected in CASES if expected == "refused"])
def test_a_doubtful_formula_is_refused(latex):
    with pytest.raises(InputError):
        read_latex(latex, MACROS)


@pytest.mark.parametrize(
    ("latex", "readings"),
    [
        (r"\log 2n", ("log(2*n)", "log(2)*n")),
        ("1/2n", ("1/(2*n)", "(1/2)*n")),
        ("h(1-p)", ("h*(1 - p)", "h(1 - p)")),
    ],
)
def test_a_refusal_gives_both_readings(latex, readings):
    with pytest.raises(InputError) as refusal:
        read_latex(latex)
    assert all(f"`{reading}`" in refusal.value.message for reading in readings)


def soup(rng):
    """A formula of the list with some of its tokens changed, or tokens in no order."""
    tokens, others = (re.findall(r"\\[A-Za-z]+|\\.|.", rng.choice(CASES)[0]) for _ in range(2))
    if rng.random() < 0.3:
        return " ".join(rng.choices([*tokens, *others, *"{}^_&|'()", "{}"], k=rng.randint(1, 7)))
    for _ in range(rng.randint(1, 3)):
        place = rng.randint(0, len(tokens))
        tokens[place : place + rng.randint(0, 2)] = [f"{it} " for it in rng.choices(others, k=rng.randint(0, 2))]
    return "".join(tokens)


def test_any_text_is_read_into_the_language_or_refused():
    rng, count = random.Random(0), 0
    for _ in range(800):
        try:
            text = reading_of(soup(rng))
        except InputError:
            continue
        count += bool(meaning(text))
    assert count > 50
