"""Whole certificates: real ones pass, and corrupted, misplaced, malformed and costly ones are refused."""

import json
import random
from pathlib import Path

import pytest

from proofs_checks.kernel import Refusal, certificates, check, verify
from proofs_checks.kernel.certificates import axioms
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.polynomials import polynomial
from proofs_checks.kernel.rules import RULES
from proofs_checks.kernel.statements import required_theorem
from proofs_checks.search.steps import Step, certificate
from symbolic.terms import variable
from symbolic.text import read


def claim_of(statements):
    lines = "".join(f"  {line.strip()}\n" for line in statements.split(";"))
    return read(f"var x, y : real\nvar n : int\nclaim c\n{lines}").claims[0]


FIRST_TERM = "assume n >= 1; show sum(i, i, 1, n) = sum(i, i, 1 + 1, n) + 1"
ALL_POSITIVE = "assume for t : real with t > 0: t >= x; show 1 >= x"
ROTATION = "var A : matrix[n, n]; show trace(A*A) >= 0"
CYCLIC = "var A, B : matrix[n, n]; show trace(A*B) = trace(B*A)"
TWO_DRAWS = "show E(v[1]*v[2], v ~ uniform(0, 1)^2) = 1/4"
# A claim, its verdict, and a claim like it that does not have that verdict, at that witness if there is one.
CASES = [
    ("assume x > 0; show log(x) <= x - 1", "proved", "assume x >= 0; show log(x) <= x - 1"),
    ("show x^2 + y^2 >= 2*x*y", "proved", "show x^2 + y^2 > 2*x*y"),
    ("assume x > 0; show x/x = 1", "proved", "show x/x = 1"),
    ("show abs(x) > 0 or x = 0", "proved", "show abs(x) > 0 or 1/x = 0"),
    ("assume n > 0; show n >= 1", "proved", "var n : real; assume n > 0; show n >= 1"),
    ("assume x = y; show sin(x) = sin(y)", "proved", "assume x >= y; show sin(x) = sin(y)"),
    ("show pi < 22/7", "proved", "show pi < 3.14"),
    ("assume n >= 0; show sum(i, i, 1, n) = n*(n + 1)/2", "proved", "show sum(i, i, 1, n) = n*(n + 1)/2"),
    ("assume n >= 1; show sum(1/i^2, i, 1, n) <= 2", "proved", "assume n >= 1; show sum(1/i^2, i, 0, n) <= 2"),
    ("show sum(sin(i)^2, i, 1, n) >= 0", "proved", "show sum(sin(i)^2, i, 1, n) > 0"),
    ("assume x > 1 and x < 0; show x > 5", "vacuous", "assume x > 1 and x < 2; show x > 5"),
    ("show x^2 > 0", "refuted", "assume x != 0; show x^2 > 0"),
    ("show x^2 != 2", "refuted", "var x : int; show x^2 != 2"),
    ("show x/x = 1", "undefined", "show x/(x + 1) = 1"),
    ("show sum(1/i, i, n, 3) > 0", "undefined", "show sum(1/i, i, n, -1) > 0"),
    (FIRST_TERM, "proved", FIRST_TERM.replace("n >= 1", "n >= 0")),
    ("show for t : real with t > x: t >= x", "proved", "show for t : real with t >= x: t > x"),
    (ALL_POSITIVE, "proved", ALL_POSITIVE.replace("t > 0", "t > 1")),
    (ROTATION, "refuted", ROTATION.replace("matrix[n, n]", "symmetric[n]")),
    (CYCLIC, "proved", CYCLIC.replace("trace(B*A)", "inner(B, A)")),
    (TWO_DRAWS, "proved", TWO_DRAWS.replace("v[2]", "v[1]")),
]
# A certificate for each case, with no needless step. The format is public, so these must go on passing.
SAVED = Path(__file__).with_name("certificates.jsonl").read_text(encoding="utf-8").splitlines()
each_case = pytest.mark.parametrize("place", range(len(CASES)), ids=[case[0] for case in CASES])


def good(place):
    return json.loads(SAVED[place])


def with_rows(terms, steps=(("axiom", "square"),)):
    return {**good(1), "terms": terms, "steps": [list(step) for step in steps]}


@each_case
def test_a_good_certificate_passes(place):
    text, verdict, _ = CASES[place]
    assert check(claim_of(text), good(place)) == verify(SAVED[place])[1] == verdict


@each_case
def test_it_is_refused_for_any_other_claim(place):
    for other in (CASES[place][2], CASES[place - 1][0]):
        with pytest.raises(Refusal):
            check(claim_of(other), good(place))


@each_case
def test_it_is_refused_for_any_other_verdict(place):
    for verdict in {"proved", "vacuous", "refuted", "undefined", "unknown"} - {CASES[place][1]}:
        with pytest.raises(Refusal):
            check(claim_of(CASES[place][0]), {**good(place), "verdict": verdict})


@pytest.mark.parametrize("rule", [*RULES, "axiom"])
def test_a_corrupted_step_is_refused(rule):
    uses = [(place, at) for place in range(len(CASES)) for at, row in enumerate(good(place)["steps"]) if row[0] == rule]
    assert uses
    for place, at in sorted(uses, key=lambda use: len(SAVED[use[0]]))[:3]:
        claim, whole = claim_of(CASES[place][0]), good(place)
        row = whole["steps"][at]
        corruptions = [["axiom", "cos-sum"], ["both", [], []] if rule != "both" else ["product", [], []]]
        if rule != "axiom":
            corruptions += [[rule, [*row[1], at], row[2]], [rule, row[1], [*row[2], 0]]]
            corruptions += [[rule, row[1][:-1], row[2]]] if row[1] else []
        for corrupted in corruptions:
            with pytest.raises(Refusal):
                check(claim, {**whole, "steps": [*whole["steps"][:at], corrupted, *whole["steps"][at + 1 :]]})


def test_the_manual_has_a_good_example_and_every_rule():
    manual = (Path(__file__).parents[3] / "docs/certificates.md").read_text(encoding="utf-8")
    assert verify(manual.partition("```json")[2].partition("```")[0])[1] == "proved"
    assert [rule for rule in RULES if f"\n| `{rule}` |" not in manual] == []


def test_a_variable_of_another_sort_is_another_variable():
    cheat = with_rows([["int", "n"], ["real", "n"]], [["axiom", "integer-gap"], ["instance", [0], [0, 1]]])
    with pytest.raises(Refusal, match="integer value"):
        check(claim_of("var n : real; assume n > 0; show n >= 1"), cheat)


def test_the_goal_cannot_be_assumed():
    claim = claim_of("show x > 0")
    cheat = certificate(claim, "proved", {}, Step("assume", (), required_theorem(claim, "proved", {})[1]))
    with pytest.raises(Refusal, match="assume something"):
        check(claim, cheat)


@each_case
def test_random_damage_never_crashes_the_kernel_or_passes_for_the_false_claim(place):
    generator, false_claim = random.Random(place), claim_of(CASES[place][2])
    for _ in range(12):
        damaged = good(place)
        row = generator.choice(damaged[generator.choice(["terms", "steps"])])
        row = generator.choice([row, *(part for part in row if part and isinstance(part, list))])
        junk = [None, True, -1, 0.0, "", [], {}, "num", generator.choice(list(RULES)), *range(8)]
        row[generator.randrange(len(row))] = generator.choice(junk)
        with pytest.raises(Refusal):
            check(false_claim, damaged)


@pytest.mark.parametrize(
    ("witness", "reason"),
    [
        ({}, "just the claim's variables"),
        ({"x": "0", "y": "0"}, "just the claim's variables"),
        ({"x": "y"}, "cannot be read"),
        ({"x": "0 > 0"}, "cannot be read"),
        ({"x": "(" * 10_000}, "cannot be read"),
        ({"x": "0" * 600_000}, "longer than"),
        ({"x": "[0]"}, "wrong type"),
        ({"x": "uniform(0, 1)"}, "cannot be read"),
        ({"x": 0}, "wrong type"),
        ({"x": "1"}, "do not show"),
        ({"x": "0*log(0)"}, "do not show"),
    ],
)
def test_a_bad_witness(witness, reason):
    place = [case[0] for case in CASES].index("show x^2 > 0")
    with pytest.raises(Refusal, match=reason):
        check(claim_of("show x^2 > 0"), {**good(place), "witness": witness})


X, POSITIVE = ["real", "x"], [">", 0]


@pytest.mark.parametrize(
    "row",
    [
        *(["num", text] for text in (1, "1/0", "1/-2", "0x1", "1.5", " 1", "1\n", "١", "1_0", "", "f" * 70_001)),
        *(["index", binders] for binders in (True, -1, 0.0, "0", 10**9)),
        *(["exp", place] for place in (False, -1, 2, 0.0, "0", [0], 1)),
        *(["add"], ["or"], ["pi", 0], ["exp", 0, 0], ["and", 0], ["not", 0], ["all", 0, 0, 0], ["sum", 1, 0, 0]),
        *(["div", 0, 0], ["vector", "v"], ["real", 0], [], "pi", None, [["pi"]], {"pi": 0}),
        *(["matrix", 1, 2, 0], ["matrix", -1, -1, 0], ["matrix", True, 1, 0], ["matrix", 0, 0], ["identity", 0]),
        *(["var", "A", "matrix", 0, 0], ["var", "A", "psd"], ["var", "n", "int", 0], ["var", "w", "outcome", 0]),
        *(["index", 0, 0], ["for", 1, 0], ["lambda", 0, 0], ["call", 0, 0], ["E", 0, 0], ["drawn", 0], ["fro", 0]),
    ],
    ids=lambda row: ascii(row)[:30],
)
def test_a_malformed_term(row):
    with pytest.raises(Refusal, match=r"^term 2: "):
        check(claim_of("show x > 0"), with_rows([X, POSITIVE, row]))


@pytest.mark.parametrize(
    "row",
    [
        *(["axiom", "log-tangent"], ["axiom", ["square"]], ["axiom"], ["oracle", [], [1]], ["assume", [], 1]),
        *(["assume", [], [True]], ["assume", [], [-1]], ["assume", [], [3]], ["assume", [], [1, 1]], ["both", [0], []]),
        *(["fact", 0], ["fact", -1], ["fact", "c"], ["fact"]),
    ],
    ids=str,
)
def test_a_malformed_step(row):
    with pytest.raises(Refusal, match=r"^step 0: "):
        check(claim_of("show x > 0"), with_rows([X, POSITIVE, ["index", 0], [">", 2]], [row]))


@pytest.mark.parametrize(
    "change",
    [
        *({"version": version} for version in (2, True, 1.0, "1")),
        *(
            {"claim": text}
            for text in (None, "", "claim", "\ud800", "claim a\n show 1>0\nclaim b\n show 1>0", "#" * 10**6)
        ),
        *({"format": "other"}, {"steps": []}, {"terms": {}}, {"witness": []}, {"witness": {"x": "1"}}, {"verdict": 1}),
        *({"facts": facts} for facts in (None, "", [1], [""], ["#" * 10**6], ['import "matrices"'])),
        {"claim": "var v : vector[2]\nclaim c\n  show norm(v) >= 0"},
    ],
    ids=lambda change: ascii(change)[:30],
)
def test_a_malformed_field(change):
    with pytest.raises(Refusal):
        verify(json.dumps({**good(1), **change}))


@pytest.mark.parametrize("text", ["", "[]", "null", '{"claim": ', "[" * 100_000, "9" * 5000], ids=len)
def test_text_that_is_no_certificate(text):
    with pytest.raises(Refusal):
        verify(text)


def test_a_claim_that_is_too_deep_in_the_core():
    claim = claim_of(f"show max({', '.join(['x'] * 3000)}) > 0")
    with pytest.raises(Refusal, match="too deeply"):
        check(claim, {**good(1), "verdict": "refuted", "witness": {"x": "0"}})


def numeral(value):
    return ["num", f"{value:x}"]


def combined(terms):
    return [*terms, [">", len(terms) - 1]], [["combine", [], [len(terms)]]]


def enclosed(terms, bits):
    return [*terms, [">", len(terms) - 1], numeral(bits)], [["enclose", [], [len(terms), len(terms) + 1]]]


def reals(count):
    return [["real", f"x{place}"] for place in range(count)]


def calls(count):
    """A function of so many summands is put for one that is called so many times."""
    rows = [["type", "real"], ["var", "f", "function", 0, 0], ["index", 0, 0], *map(numeral, range(count))]
    rows += [[op, first, 3 + k] for op, first in (("mul", 2), ("call", 1)) for k in range(count)]
    end = len(rows)
    rows += [["add", *range(3 + count, end - count)], ["lambda", end, 0], ["add", *range(end - count, end)]]
    return [*rows, [">", end + 2]], [["assume", [], [end + 3]], ["instance", [0], [1, end + 1]]]


def vanishing(count):
    """Inner products of A with multiples, all 0, of `(A + B)^10`."""
    rows = [numeral(2), numeral(0), ["var", "A", "matrix", 0, 0], ["var", "B", "matrix", 0, 0], ["plus", 2, 3]]
    rows += [["times", place, 4] for place in range(4, 13)]
    for k in range(count):
        rows += [numeral(k + 3), ["mul", 1, len(rows)], ["scale", len(rows) + 1, 13], ["inner", 2, len(rows) + 2]]
    return combined([*rows, ["add", *range(17, len(rows), 4)]])


COSTLY = {
    "nesting": (([X, *(["exp", place] for place in range(10_000))], [["both", [], []]]), "nested"),
    "variables": (([*reals(5000), ["add", *range(5000)]], [["both", [], []]]), "variables"),
    "expansion": (combined([*reals(30), ["add", *range(30)], numeral(64), ["pow", 30, 31]]), "terms|work"),
    "coefficient": (combined([numeral(9), numeral(9999), ["pow", 0, 1], ["pow", 2, 1]]), "bits"),
    "long product": (combined([X, numeral(1), ["add", 0, 1], ["mul", *[2] * 20_000]]), "work"),
    "tower": (enclosed([numeral(9), ["pow", 0, 0], ["pow", 0, 1], ["pow", 0, 2]], 64), "beyond"),
    "tower of bases": (
        enclosed([numeral(2**4000), numeral(2), *(["pow", place, 0] for place in range(1, 200)), ["log", 200]], 64),
        "too high",
    ),
    "long sum": (enclosed([numeral(1), numeral(10**9), ["sum", 0, 0, 1]], 64), "terms"),
    "precise sum": (enclosed([numeral(3), numeral(9999), ["index", 0], ["log", 2], ["sum", 3, 0, 1]], 65536), "work"),
    "wide sum": (
        enclosed([numeral(1), numeral(9999), ["index", 0], ["add", *[2] * 9999], ["sum", 3, 0, 1]], 8),
        "work",
    ),
    "factorial": (enclosed([numeral(10**9), ["factorial", 0]], 64), "too large"),
    "derivative": (([X, ["mul", *[0] * 50_000]], [["both", [], []], ["monotone", [0, 0], [0, 1, 0, 0]]]), "work"),
    "substitution": (
        (
            [X, ["mul", 0, 0], ["add", *[0] * 5000], [">", 2]],
            [["assume", [], [3]], *[["instance", [0], [0, 1]]] * 20_000],
        ),
        "work",
    ),
    "written out": (
        enclosed([numeral(1), *(["add", k, k] for k in range(60)), ["matrix", 1, 1, 60], ["fro", 61]], 8),
        "no interval",
    ),
    "multiples of 0": (vanishing(300), "work"),
    "calls": (calls(400), "work"),
    "fractions": (([["num", f"{3**170_000:x}/{5**110_000:x}"]] * 200, [["both", [], []]]), "work"),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_costly_certificate_meets_a_limit(name, monkeypatch):
    rows, reason = COSTLY[name]
    costly = with_rows(*rows)
    monkeypatch.setattr(certificates, "MAX_WORK", 300_000)
    with pytest.raises(Refusal, match=reason):
        check(claim_of("show x > 0"), costly)


def test_what_the_search_does_to_shared_results_cannot_reach_a_check():
    claim = claim_of("show x >= 0")
    polynomial.cache_clear()
    polynomial(variable("x")).clear()
    cheat = certificate(claim, "proved", {}, Step("both", [Step("combine", (), meaning(*claim.conclusions))]))
    with pytest.raises(Refusal, match="identity"):
        check(claim, cheat)
    with pytest.raises(TypeError):
        axioms()["square"] = None
