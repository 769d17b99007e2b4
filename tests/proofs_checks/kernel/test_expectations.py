"""The axioms on any law, and `independence`, against finite laws that are enumerated in rationals."""

import inspect
import math
import random
import re
from fractions import Fraction
from functools import cache
from itertools import chain, combinations, product
from pathlib import Path

import numpy as np
import pytest

from proofs_checks import kernel
from proofs_checks.kernel import Refusal, rules
from proofs_checks.kernel.certificates import axiom_claims, axioms, theorem_of
from proofs_checks.kernel.core import ONE, compare
from proofs_checks.kernel.rules import Theorem
from proofs_checks.kernel.sorts import REAL, outcome_type
from symbolic.terms import apply, index_of, variable
from symbolic.text import read

TEXT = Path(kernel.__file__).with_name("axioms.bounds").read_text(encoding="utf-8")
ON_ANY_LAW = [name for name, claim in axiom_claims().items() if any(v.sort == "law" for v in claim.variables)]
OPERATIONS = {
    **{"add": lambda *xs: sum(xs), "mul": lambda *xs: math.prod(xs), "abs": abs, "pow": pow},
    **{"plus": np.add, "scale": np.multiply, "inner": lambda a, b: (a * b).sum()},
    "fro": lambda a: Fraction(math.sqrt((a * a).sum())),  # The one rounding, which keeps order and equality.
    **{">": lambda x: x > 0, ">=": lambda x: x >= 0, "=": lambda x: x == 0},
    **{"and": lambda *parts: all(parts), "or": lambda *parts: any(parts)},
    "call": lambda f, x: f[x],
    "draw": lambda sample, i: sample[(int(i) - 1) % len(sample)],  # Out of range it may be any outcome.
    "draws": lambda law, n: {s: math.prod(law[w] for w in s) for s in product(law, repeat=max(1, int(n)))},
}


def value(term, point, bound=()):
    """A law is a table of probabilities, and a function a table of values."""

    def inside(x):
        return value(term.args[0], point, (x, *bound))

    def outside(place):
        return value(term.args[place], point, bound)

    match term.op:
        case "num":
            return term.value
        case "var":
            return point[term.value.name]
        case "index":
            return bound[term.value]
        case "integrable":
            return True
        case "E":
            return sum(p * inside(w) for w, p in outside(1).items())
        case "for":
            return all(map(inside, value(term.args[1].args[0], point)))
        case "sum" | "all":
            return (all if term.op == "all" else sum)(map(inside, range(int(outside(1)), int(outside(2)) + 1)))
    return OPERATIONS[term.op](*map(outside, range(len(term.args))))


def a_point(generator):
    """The means and the bounds are mostly right and tight, since chance would seldom meet a hypothesis."""

    def small():
        return Fraction(generator.randint(-2, 3), generator.choice([1, 1, 2]))

    def mostly(right):
        return right if generator.random() < 0.85 else right + small()

    def mean(table):
        return sum(law[w] * table[w] for w in law)

    def matrix():
        return np.array([[small() for _ in range(m)] for _ in range(d)], dtype=object)

    weights = [generator.randint(1, 3), *(generator.randint(0, 3) for _ in range(generator.randrange(3)))]
    law = {w: Fraction(weight, sum(weights)) for w, weight in enumerate(weights)}
    d, m = generator.randint(1, 2), generator.randint(1, 2)
    f, other, third = ({w: small() for w in law} for _ in range(3))
    g, z = generator.choice([f, other]), {w: matrix() for w in law}
    h = {t: {w: small() for w in law} for t in range(-1, 6)}
    sizes = [max(map(abs, f.values())), max(f.values()), max(map(OPERATIONS["fro"], z.values())), small()]
    return {
        **{"D": law, "f": f, "g": g, "third": third, "h": h, "Z": z, "d": d, "m": m, "A": matrix()},
        **{"a": mostly(mean(f)), "b": mostly(mean(g)), "B": mostly(mean(z)), "c": generator.choice(sizes)},
        **{"mean": {t: mostly(mean(h[t])) for t in h}, "n": generator.choice([0, 1, 2, 3, 3, 3])},
        **{name: generator.choice([0, 1, 1, 2, 2, 3, 3, 4]) for name in "ijk"},
    }


@cache
def points():
    generator = random.Random(0)
    return [a_point(generator) for _ in range(400)]


def outcomes(theorem):
    """Whether the conclusion holds, at each point that meets the assumptions."""
    met = (point for point in points() if all(value(formula, point) for formula in theorem.assumptions))
    return (value(theorem.conclusion, point) for point in met)


@pytest.mark.parametrize("name", ON_ANY_LAW)
def test_an_axiom_holds_on_finite_laws(name):
    found = list(outcomes(axioms()[name]))
    assert all(found)
    assert len(found) > 50


# An axiom, a part of its text, and what is put for that.
SLIPS = [
    ("expectation-of-constant", "= c", "= abs(c)"),
    ("expectation-linear", "c*a + b", "a + c*b"),
    ("expectation-linear", "c*f(w) + g(w), w ~ D) = c*a + b", "f(w)*g(w), w ~ D) = a*b"),
    ("expectation-of-sum", "for t in k..n", "for t in k + 1..n"),
    ("expectation-of-sum", "mean(t), t, k, n", "mean(t), t, k, n - 1"),
    ("expectation-of-equal", "f(w) = g(w)", "f(w) <= g(w)"),
    ("expectation-monotone", "a >= 0", "a > 0"),
    ("expectation-monotone", "f(w) >= 0", "f(w) >= -1"),
    ("expectation-bounded", "abs(f(w))", "f(w)"),
    ("expectation-bounded", "D)) <= c", "D)) < c"),
    ("expectation-of-matrix", "fro(Z(w)) <= c", "fro(Z(w)) <= 2*c"),
    ("expectation-of-matrix", "D)) <= c", "D)) < c"),
    ("inner-of-expectation", "inner(A, Z(w))", "inner(Z(w), Z(w))"),
    ("inner-of-expectation", "E(Z(w), w ~ D) = B", "fro(E(Z(w), w ~ D)) >= fro(B)"),
]


@pytest.mark.parametrize(("name", "right", "wrong"), SLIPS)
def test_a_slip_in_an_axiom_is_found(name, right, wrong):
    [text] = re.findall(rf"^claim {name}\n(?:  .*\n)+", TEXT, re.MULTILINE)
    assert text.count(right) == 1
    declarations = "".join(re.findall(r"^var .*\n", TEXT, re.MULTILINE))
    [claim] = read(declarations + text.replace(right, wrong)).claims
    assert not all(outcomes(theorem_of(claim)))


def test_each_axiom_has_a_slip():
    assert {name for name, _, _ in SLIPS} == set(ON_ANY_LAW)


D, N = variable("D", "law"), variable("n", "int")
OUTCOME = outcome_type(D)
BODIES = [apply("call", variable(f, "function", (OUTCOME, REAL)), index_of(OUTCOME)) for f in ("f", "g", "third")]
PLACES = [variable(i, "int") for i in "ijk"]


def factorisations(independence, count):
    """What the rule gives for so many draws: from all its premises, or with one of them, or one kind, left out."""
    bodies, places = BODIES[:count], PLACES[:count]
    above, below = [compare(i, ">=", ONE) for i in places], [compare(N, ">=", i) for i in places]
    apart = [compare(i, "!=", j) for i, j in combinations(places, 2)]
    needed = [*(apply("integrable", body, D) for body in bodies), *chain(*zip(above, below, strict=True)), *apart]
    pairs = [term for body, i in zip(bodies, places, strict=True) for term in (apply("lambda", body, OUTCOME), i)]
    for left_out in ([], above, below, apart, *([formula] for formula in needed)):
        premises = [Theorem(frozenset([formula]), formula) for formula in needed if formula not in left_out]
        try:
            yield independence(premises, apply("draws", D, N), *pairs)
        except (Refusal, ValueError):
            continue


@pytest.mark.parametrize("count", [1, 2, 3])
def test_independence_holds_on_finite_laws(count):
    [theorem] = set(factorisations(rules.independence, count))
    found = list(outcomes(theorem))
    assert all(found)
    assert len(found) > 10


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("combinations(places, 2)", "[]"),
        ("combinations(places, 2)", "zip(places, places[1:])"),
        ('(compare(i, ">=", ONE), compare(count, ">=", i))', '[compare(i, ">=", ONE)]'),
        ('(compare(i, ">=", ONE), compare(count, ">=", i))', '[compare(count, ">=", i)]'),
        ("outcome_type(law)), i)", "outcome_type(law)), places[0])"),
        ('apart = apply("mul"', 'apart = apply("add"'),
        ('apply("E", body, base)', 'apply("E", bodies[0], base)'),
    ],
)
def test_a_slip_in_independence_is_found(right, wrong):
    source, names = inspect.getsource(rules.independence), dict(vars(rules))
    assert source.count(right) == 1
    exec(source.replace(right, wrong), names)
    assert not all(all(outcomes(theorem)) for theorem in factorisations(names["independence"], 3))
