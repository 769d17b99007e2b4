"""The kernel's reading of random matrix terms, their definedness and the algebra of traces, against NumPy."""

import math
import random
import re
from collections import Counter

import numpy as np
import pytest

from benchmarks.attacks.arrays import Arrays, drawn
from benchmarks.attacks.oracle import Undefined
from proofs_checks.kernel.meaning import definedness, meaning
from proofs_checks.kernel.polynomials import constant_value, polynomial
from symbolic.terms import apply, type_of
from symbolic.text import read

DECLARATIONS = """
var d, m, n : int
var x : real
var A, B : matrix[d, d]
var C : matrix[d, m]
var D : matrix[m, m]
var S : psd[d]
var T : stochastic[d, m]
var u, v : vector[d]
var w : vector[m]
var p, q : distribution[d]
var U : matrix[1, 1]
var f(t in 0..2) : real
var g(X : psd[d]) : real
"""
LEAVES = {"dd": "ABS", "dm": "CT", "mm": "D", "d1": "uvpq", "m1": "w", "11": "U"}
# A hole `{rc}` is a matrix of those sizes, `{t}` a scalar and `{F}` a formula. r, c and k stand for any sizes.
RING = ["({rc} + {rc})", "({rc} - {rc})", "(-{rc})", "{rk}*{kc}", "{rk}*{kc}", "{t}*{rc}", "{rc}*{t}"]
RING += ["transpose({cr})", "outer({r1}, {c1})", "{rr}^2*{rc}", "{rc}*identity(@c)"]
MATRICES = [*RING, "{rc}/{t}", "inverse({rr})*{rc}", "sqrtm({rr})*{rc}", "{rr}^n*{rc}", "{rr}^-2*{rc}", "{rr}^0*{rc}"]
MATRICES += ["sum(i*{rc}, i, 1, {t})", "outer(vector({k1}[i], i, @r), {c1})", "outer({r1}, {c1})*det([[x, 1], [n, 2]])"]
TRACES = ["inner({rc}, {rc})", "trace({rr})", "trace({rc}*{cr})"]
SCALARS = [*TRACES, "det({rr})", "fro({rc})", "op({rc})", "norm({r1})", "l1({r1})", "linf({r1})", "eig({rr}, {t})"]
SCALARS += ["sv({rc}, {t})", "{rc}[{t}, {t}]", "{r1}[{t}]", "kl({d1}, {d1})", "kl(p, q)", "f({t})", "g({dd})"]
SCALARS += ["E({r1}[i], i ~ p)", "sum(kl(p, i*q), i, 1, n)", "sum(eig(i*{rr}, i), i, 1, n)"]
FORMULAS = ["{rc} = {rc}", "{rc} != {rc}", "{t} <= {t}", "{t} < {t}", "not ({F})", "({F}) or ({F})", "({F}) and ({F})"]
FORMULAS += ["for j in 1..n: {r1}[j] >= {t}", "for j in -1..2 with 1/j > {t}: {F}", "for y : real > {t}: log(y) < 1"]
FORMULAS += [f"for Y : {sort}: {body}" for sort in ("psd[d]", "symmetric[d]") for body in ("g(Y) < 9", "det(Y) >= 0")]
FORMULAS += ["for Y : orthogonal[d]: fro(inverse(Y)) > {t}", "for Y : stochastic[d, m]: Y[1, 1] < 2*Y[d, 1] + {t}"]
FORMULAS += ["for y : distribution[d] with y[1] > {t}: kl(y, p) >= 0", "for y : vector[d]: kl(y, y) = 0"]


def text_of(generator, hole, depth, scalars, matrices):
    if hole == "t" and (depth <= 0 or generator.random() < 0.3):
        return generator.choice(["x", "n", "1", "1", "2"])
    if len(hole) == 2 and (depth <= 0 or generator.random() < 0.3):
        return (
            generator.choice(LEAVES[hole]) if hole in LEAVES else f"transpose({generator.choice(LEAVES[hole[::-1]])})"
        )
    sizes = {"d": "d", "1": "1"} | {letter: generator.choice("ddm1") for letter in "rck"}
    sizes |= dict(zip("rc", hole, strict=True)) if len(hole) == 2 else {}
    form = generator.choice({"t": scalars, "F": FORMULAS if depth > 0 else FORMULAS[:4]}.get(hole, matrices))

    def filled(found):
        inner = "".join(sizes.get(letter, letter) for letter in found[1])
        return f"({text_of(generator, inner, depth - 1, scalars, matrices)})"

    return re.sub(r"\{(\w+)\}", filled, re.sub(r"@(\w)", lambda found: sizes[found[1]], form))


def shown(text):
    return read(f"{DECLARATIONS}claim c\n  show {text}").claims[0]


def samples(hole, count, depth, scalars=SCALARS, matrices=MATRICES):
    """A written term, and a point with the language's functions and with the kernel's."""
    generator, numbers = random.Random(hole), np.random.default_rng(0)
    texts = [text_of(generator, hole, depth, scalars, matrices) + " = 0" * (hole == "t") for _ in range(count)]
    claim = shown("\n  show ".join(texts))
    sorts = ("matrix", "matrix", "psd", "symmetric", "orthogonal", "distribution", "stochastic")
    for _ in range(4):
        values = {name: float(generator.randint(1, 3)) for name in "dm"}
        values |= {"n": float(generator.randint(-1, 2)), "x": generator.choice([0, 0.5, 1.0, -1.0])}
        values |= {"f": lambda t: t * t - 1, "g": np.trace}
        tried = {
            (r, c): [drawn(numbers, sort, (r, c)) for sort in sorts if r == c or sort not in sorts[2:5]]
            for r in (1, 2, 3)
            for c in (1, 2, 3)
        }
        partial, total = (Arrays(values, total, tried.get) for total in (False, True))
        for declared in claim.variables:
            if declared.name not in values:
                values[declared.name] = drawn(numbers, declared.sort, total.shape(type_of(declared.term)))
        for formula in claim.conclusions:
            yield formula.args[0] if hole == "t" else formula, partial, total


@pytest.mark.parametrize(("hole", "count", "depth"), [("t", 400, 3), ("F", 250, 2)])
def test_a_term_is_defined_just_where_it_has_a_value_and_means_that_value(hole, count, depth):
    seen = Counter()
    for term, partial, total in samples(hole, count, depth):
        stated = total.value(apply("and", *definedness(term)))
        try:
            expected = partial.value(term)
        except Undefined:
            expected = None
        assert stated == (expected is not None), (term, total.values)
        if stated:
            assert math.isclose(total.value(meaning(term)), expected, rel_tol=1e-6, abs_tol=1e-5), (term, total.values)
        seen[bool(expected) if stated else None] += 1
    assert min(seen[True], seen[False], seen[None]) > 80


def test_an_inner_product_equals_its_polynomial_in_traces():
    opened = 0
    for term, partial, total in samples("t", 200, 3, TRACES, RING):
        expanded = polynomial(meaning(term))
        parts = [float(c) * math.prod(total.value(atom) ** k for atom, k in m) for m, c in expanded.items()]
        assert math.isclose(sum(parts), partial.value(term), rel_tol=1e-9, abs_tol=1e-6), (term, total.values)
        opened += len(parts) > 1
    assert opened > 80


@pytest.mark.parametrize(
    ("left", "right", "is_identity"),
    [
        ("trace(A*B*S)", "trace(S*A*B)", True),
        ("trace(A*B)", "inner(transpose(B), A)", True),
        ("trace(outer(u, v)*outer(p, q))", "inner(v, p)*inner(q, u)", True),
        ("trace(identity(1))", "1", True),
        ("trace(U^2)", "trace(U)^2", True),
        ("trace(A*B*S)", "trace(B*A*S)", False),
        ("trace(A*B)", "inner(A, B)", False),
        ("trace(A^2)", "trace(A)^2", False),
        ("inner(u, A*v)", "inner(v, A*u)", False),
        ("trace(identity(d))", "d", False),  # A size below 1 counts as 1.
        ("trace(identity(d))", "trace(identity(m))", False),
        ("trace(A*inverse(A))", "trace(identity(d))", False),
    ],
)
def test_which_traces_are_one_atom(left, right, is_identity):
    assert (constant_value(meaning(*shown(f"{left} = {right}").conclusions).args[0]) == 0) == is_identity
