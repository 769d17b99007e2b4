"""The kernel's matrix enclosures against mpmath at a far higher precision, and against values known by construction."""

import random
from fractions import Fraction

import mpmath
import pytest
from flint import fmpq_mat

from proofs_checks.kernel import Refusal, enclose
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.meaning import definedness, meaning
from proofs_checks.kernel.work import limited
from symbolic.terms import Term, apply, number
from symbolic.text import read

mp = mpmath.MPContext()
mp.dps = 200
SEEDS = range(25)


def literal(rows):
    return Term("matrix", tuple(number(x) for row in rows for x in row), (len(rows), len(rows[0])))


def oracle(rows):
    return mp.matrix([[real(x) for x in row] for row in rows])


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def assert_encloses(value, truth, width=1e-12):
    if isinstance(value, list):
        assert (len(value), len(value[0])) == (truth.rows, truth.cols)
        for i, row in enumerate(value):
            for j, entry in enumerate(row):
                assert_encloses(entry, truth[i, j], width)
        return
    low, high = (real(value),) * 2 if isinstance(value, Fraction) else (mp.ldexp(end, value.shift) for end in value[:2])
    assert low - 1e-80 <= truth <= high + 1e-80
    assert high - low <= width * (1 + abs(truth))


def entries(chance, rows, columns):
    return [[Fraction(chance.randint(-4, 4), chance.choice([1, 1, 2, 7])) for _ in range(columns)] for _ in range(rows)]


def gram(rows):
    return [[sum(x * y for x, y in zip(a, b, strict=True)) for b in rows] for a in rows]


def with_spectrum(chance, spectrum):
    """H diag(spectrum) H, for a rational reflection H."""
    v = [Fraction(chance.randint(1, 4)) for _ in spectrum]
    h = [[(i == j) - 2 * x * y / sum(z * z for z in v) for j, y in enumerate(v)] for i, x in enumerate(v)]
    return [[sum(x * s * y for x, s, y in zip(a, spectrum, b, strict=True)) for b in h] for a in h]


def root(a):
    values, vectors = mp.eigsy(a)
    return vectors * mp.diag([mp.sqrt(abs(x)) for x in values]) * vectors.T


def truth(formula):
    [written] = read(f"claim c\n  show {formula}\n", "<test>").claims[0].conclusions
    return Evaluation(64, {}).truth(apply("and", *definedness(written), meaning(written)))


@pytest.mark.parametrize("seed", SEEDS)
def test_eigenvalues_and_singular_values(seed):
    chance = random.Random(seed)
    rows, columns = chance.randint(1, 5), chance.randint(1, 5)
    a, b = entries(chance, rows, columns), entries(chance, rows, rows)
    for place, value in enumerate(sorted(mp.svd_r(oracle(a), compute_uv=False), reverse=True), 1):
        assert_encloses(enclose(apply("sv", literal(a), number(place)), 64), value, 1e-9)
    symmetric = apply("add", literal(b), apply("transpose", literal(b)))
    blurred = apply("add", apply("mul", apply("pi"), symmetric), literal(gram(a)))
    exact = oracle(b) + oracle(b).T
    for term, matrix in ((symmetric, exact), (blurred, mp.pi * exact + oracle(gram(a)))):
        for place, value in enumerate(sorted(mp.eigsy(matrix, eigvals_only=True), reverse=True), 1):
            assert_encloses(enclose(apply("eig", term, number(place)), 64), value)
            assert_encloses(enclose(apply("eig", term, number(place)), 8), value, mp.inf)


@pytest.mark.parametrize("seed", SEEDS)
def test_rational_spectra_and_roots_are_exact_with_multiplicities(seed):
    chance = random.Random(seed)
    roots = sorted((Fraction(chance.randint(0, 2), 3) for _ in range(chance.randint(1, 6))), reverse=True)
    a = literal(with_spectrum(random.Random(seed), [x * x for x in roots]))
    assert [enclose(apply("eig", a, number(i + 1)), 16) for i in range(len(roots))] == [x * x for x in roots]
    assert enclose(apply("sqrtm", a), 16) == with_spectrum(random.Random(seed), roots)


@pytest.mark.parametrize("seed", SEEDS)
def test_roots_of_singular_clustered_and_irrational_matrices(seed):
    chance = random.Random(seed)
    size = chance.randint(1, 4)
    singular = gram(entries(chance, size, chance.randint(1, size)))
    clustered = with_spectrum(chance, [2, 2 + Fraction(1, 10 ** chance.randint(5, 40)), 2, 0][:size])
    for a in (singular, clustered):
        assert_encloses(enclose(apply("sqrtm", literal(a)), 96), root(oracle(a)))
        assert_encloses(enclose(apply("sqrtm", literal(a)), 8), root(oracle(a)), mp.inf)
    nested = apply("sqrtm", apply("add", apply("sqrtm", literal(singular)), apply("identity", number(size))))
    assert_encloses(enclose(nested, 128), root(root(oracle(singular)) + mp.eye(size)))


@pytest.mark.parametrize("seed", SEEDS)
def test_determinants_inverses_and_powers(seed):
    chance = random.Random(seed)
    size = chance.randint(1, 5)
    a = entries(chance, size, size)
    exact = fmpq_mat([[str(x) for x in row] for row in a])
    assert enclose(apply("det", literal(a)), 16) == Fraction(str(exact.det()))
    for exponent in (-20, -1, 0, 3) if exact.det() else (0, 20):
        wanted = [[Fraction(str(x)) for x in row] for row in (exact**exponent).tolist()]
        assert enclose(apply("pow", literal(a), number(exponent)), 16) == wanted
    shifted = apply("add", literal(a), apply("mul", apply("e"), apply("identity", number(size))))
    assert_encloses(enclose(apply("inverse", shifted), 96), mp.inverse(oracle(a) + mp.e * mp.eye(size)))
    assert_encloses(enclose(apply("det", shifted), 96), mp.det(oracle(a) + mp.e * mp.eye(size)))


def test_forty_rows_are_within_the_limit_on_work():
    a = [[Fraction(min(i, j) + 1) for j in range(40)] for i in range(40)]
    with limited(5_000_000):
        assert_encloses(enclose(apply("eig", literal(a), number(1)), 64), 1 / (2 * mp.sin(mp.pi / 162)) ** 2)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("norm([1, 1])^2 = 2", True),
        ("norm([1, 1])^2 < 2", False),
        ("kl([1/2, 1/2], [1/3, 2/3]) = kl([1/2, 1/2], [1/3, 2/3])", True),
        ("0.0588 < kl([1/2, 1/2, 0], [1/3, 2/3, 0]) < 0.0589", True),
        ("kl([1/2, 1/2], [1, 0]) >= 0", False),
        ("sqrtm([[2, 0], [0, 3]])[1, 2] = 0", True),
        ("eig(pi*[[1, 2], [2, 1]] + outer([e, 1], [e, 1]), 1) > 0", True),
        ("eig(sqrtm([[2, 1], [1, 1]])*[[1, 0], [0, 2]]*sqrtm([[2, 1], [1, 1]]), 2) > 0", True),
        ("eig(pi*[[1, 2], [3, 1]], 1) > 0", False),
        ("eig(outer([e, 1], [1, e]), 1) > 0", False),
        ("eig(sqrtm([[2, 1], [1, 1]])*sqrtm([[2, 0], [0, 3]]), 1) > 0", False),
        ("eig(inverse([[e, 1], [0, e]]), 1) > 0", False),
        ("trace(sqrtm(pi*[[1, 2], [2, 1]])) > 0", False),
    ],
)
def test_truth(formula, expected):
    assert truth(formula) is expected


@pytest.mark.parametrize(
    "formula",
    [
        "eig([[1, pi], [pi + 1/10^40, 1]], 1) > 0",
        "eig(pi*[[1, 1], [1 + 1/10^40, 1]], 1) > 0",
        "trace(sqrtm([[9, pi], [pi + 1/10^40, 9]])) > 0",
        "norm([1, 1]) = norm([1, 1 + 1/10^40])",
    ],
)
def test_what_is_false_by_less_than_the_precision_is_refused(formula):
    with pytest.raises(Refusal):
        truth(formula)
