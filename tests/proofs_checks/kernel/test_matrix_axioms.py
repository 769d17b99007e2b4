"""The axioms beyond scalars, as the kernel states them, in floats and under the refuter. Both find planted slips."""

import math
from pathlib import Path

import numpy as np
import pytest

from benchmarks.attacks.arrays import Arrays, drawn
from proofs_checks import kernel
from proofs_checks.kernel.certificates import axiom_claims, axioms, theorem_of
from proofs_checks.refute.matrices import MatrixRefuter
from symbolic.terms import subterms, type_of
from symbolic.text import read

TEXT = Path(kernel.__file__).with_name("axioms.bounds").read_text(encoding="utf-8")


def mentions(claim, *kinds):
    """Whether it has an operation, or a variable of a sort, among these."""
    terms = subterms(*claim.hypotheses, *claim.conclusions)
    return any((term.value.sort if term.op == "var" else term.op) in kinds for term in terms)


AXIOMS = [it for it in axiom_claims().values() if not it.is_scalar and not mentions(it, "law", "uniform")]
REFUTABLE = [it for it in AXIOMS if not mentions(it, "function", "bool", "for", "not")]
POINTS, STEPS = 120, 20_000


def a_value(generator, point, type_):
    match type_.value:
        case "bool":
            return generator.random() < 0.5
        case "int" | "real":
            return generator.choice([-1, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 1 if type_.value == "int" else 0.5]) + 0.0
        case "function":
            table = [a_value(generator, point, type_.args[1]) for _ in range(5)]
            return lambda t: table[round(t) % 5]
    return drawn(generator, type_.value if generator.random() < 0.9 else "matrix", point.shape(type_))


def aim(generator, values):
    """Chance alone would seldom meet these hypotheses, and never tightly."""
    if "S" in values:
        basis = np.linalg.eigh(values["S"])[1]
        if "v" in values:
            values["v"] = v = basis[:, -1:]
            values["u"] = values["u"] - v @ v.T @ values["u"]
        if "P" in values:
            columns = drawn(generator, "orthogonal", basis.shape)[:, : max(1, round(values["i"]))]
            values["P"] = columns @ columns.T
            values["a"] = np.linalg.eigvalsh(columns.T @ values["S"] @ columns)[0] + generator.choice([-1, 0, 0, 1])
    if "q" in values:
        pairs = zip(values["p"].flat, values["q"].flat, strict=True)
        terms = [p * math.log(p / q) if min(p, q) > 0 else 0 for p, q in pairs]
        terms += generator.choice([-1, 0, 0, 0, 0, 1], len(terms))
        values["f"] = lambda t: terms[round(t) - 1]


def extremes(values):
    """Where a quantifier is decided: at eigenvectors, also within a subspace, null vectors, and projections."""
    bases = [np.linalg.eigh(values["S"])[1]] if "S" in values else []
    bases += [np.linalg.svd(values["M"])[2].T] if "M" in values else []
    if "P" in values:
        p = values["P"]
        bases.append(np.linalg.eigh(p @ values["S"] @ p + 99 * (np.eye(len(p)) - p))[1])
    found = [basis[:, [k]] for basis in bases for k in range(len(basis))]
    found += [basis[:, k:] @ basis[:, k:].T for basis in bases for k in range(len(basis))]
    return lambda shape: [x for x in found if x.shape == shape]


def outcomes(claim, theorem):
    """Whether the conclusion holds, at each point that meets the assumptions. Sizes go below 1 too."""
    generator = np.random.default_rng(0)
    for _ in range(POINTS):
        point = Arrays({}, total=True)
        for declared in claim.variables:
            point.values[declared.name] = a_value(generator, point, type_of(declared.term))
        aim(generator, point.values)
        point.candidates = extremes(point.values)
        if all(map(point.value, theorem.assumptions)):
            yield bool(point.value(theorem.conclusion))


def attacked(claim):
    refuter = MatrixRefuter(claim)
    return refuter.run(STEPS, math.inf) or refuter.uncertified


@pytest.mark.parametrize("claim", AXIOMS, ids=lambda claim: claim.id)
def test_an_axiom_holds_in_the_total_model(claim):
    found = list(outcomes(claim, axioms()[claim.id]))
    assert all(found)
    assert len(found) >= 8 or claim.id == "contradiction"


@pytest.mark.parametrize("claim", REFUTABLE, ids=lambda claim: claim.id)
def test_the_refuter_finds_nothing(claim):
    assert not attacked(claim)


SLIPS = [
    ("excluded-middle", "F or not F", "F or F"),
    ("contradiction", "F and not F", "F or not F"),
    ("if-true", "b) = a", "b) = b"),
    ("if-false", "not F", "F"),
    ("frobenius", "fro(A)^2", "fro(A)"),
    ("inner-of-sum", "Z(t)), t, k, n)", "Z(t)), t, k, n - 1)"),
    ("power-start", "n = 0", "n >= 0"),
    ("power-step", "n >= 0", "n >= -1"),
    ("entry-of-sum", "1 <= i", "0 <= i"),
    ("entry-of-multiple", "= a*A", "= abs(a)*A"),
    ("entry-of-transpose", "(A)[j, i]", "(A)[i, j]"),
    ("entry-of-product", "t, 1, m", "t, 2, m"),
    ("entry-of-identity", "max(0, 1 - abs(i - j))", "1 - abs(i - j)"),
    ("entry-of-vector", "= f(i)", "= f(i - 1)"),
    ("trace-by-entries", "M[t, t]", "M[t, 1]"),
    ("l1-by-entries", "abs(u[t])", "u[t]"),
    ("linf-above", "<= linf", "< linf"),
    ("linf-attained", "abs(u[t])", "u[t]"),
    ("kl-at-least", "f(t) <= 0", "f(t) <= 1"),
    ("kl-at-least", "q[t] > 0 or", "q[t] >= 0 or"),
    ("kl-at-most", "f(t) >= p[t]*", "f(t) + 1 >= p[t]*"),
    ("inverse", "det(M) != 0", "det(M) >= 0"),
    ("det-of-product", "M*N", "M + N"),
    ("det-of-multiple", "a^d", "a"),
    ("det-of-rank-one", "1 + inner", "1 - inner"),
    ("null-vector", "det(M) = 0", "det(M) <= 0"),
    ("eigenvalues-descend", ">= eig", "> eig"),
    ("eigenvector", "eig(S, i)*w", "abs(eig(S, i))*w"),
    ("rayleigh", "eig(S, d)*", "eig(S, 1)*"),
    ("rayleigh-second", "eig(S, 2)", "eig(S, d)"),
    ("rayleigh-second", "d >= 2", "d >= 1"),
    ("subspace-bound", "eig(S, i) >= a", "eig(S, d) >= a"),
    ("subspace-attained", ">= eig(S, i)", ">= eig(S, 1)"),
    ("sums-of-eigenvalues", "eig(S, t)^2", "abs(eig(S, t))"),
    ("product-of-eigenvalues", "> 0", ">= 0"),
    ("singular-value", " and i <= m", ""),
    ("operator-norm", "sv(A, 1)", "fro(A)"),
    ("square-root", "assume eig(S, d)", "assume eig(S, 1)"),
]


def slipped(name, old, new):
    start = TEXT.index(f"claim {name}\n")
    declarations = "".join(line for line in TEXT[:start].splitlines(keepends=True) if line.startswith("var "))
    block = TEXT[start:].partition("\nclaim ")[0]
    assert old in block
    return read(declarations + block.replace(old, new, 1)).claims[0]


@pytest.mark.parametrize("slip", SLIPS, ids=[slip[0] for slip in SLIPS])
def test_the_floats_find_a_slip(slip):
    claim = slipped(*slip)
    assert not all(outcomes(claim, theorem_of(claim)))


@pytest.mark.parametrize("slip", [it for it in SLIPS if axiom_claims()[it[0]] in REFUTABLE], ids=lambda slip: slip[0])
def test_the_refuter_finds_a_slip(slip):
    assert attacked(slipped(*slip))


def test_every_axiom_has_a_slip():
    assert {slip[0] for slip in SLIPS} == {claim.id for claim in AXIOMS}
