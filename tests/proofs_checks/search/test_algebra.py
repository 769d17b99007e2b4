"""The prover's algebra, held against numeric evaluation on seeded random input."""

import math
import operator
import random
from fractions import Fraction
from functools import reduce

import mpmath
import numpy as np
import pytest
from gmpy2 import mpq

from numeric.evaluate import TooLarge, Undefined, evaluate
from proofs_checks.kernel.core import compare
from proofs_checks.kernel.meaning import definedness, meaning
from proofs_checks.kernel.sorts import SIGNS
from proofs_checks.search import prover
from proofs_checks.search.algebra import UNIT, AtomTable, Poly
from proofs_checks.search.context import Context
from proofs_checks.search.elaborate import added, derive
from proofs_checks.search.engine import Search
from proofs_checks.search.factoring import factored, partial_fractions, prime_powers
from proofs_checks.search.linear import nonnegative_solution
from proofs_checks.search.points import Points
from symbolic.terms import number, rewrite, variable
from symbolic.text import read

BITS = 400
MP = mpmath.MPContext()
MP.prec = BITS
X, Y, Z, N = variable("x"), variable("y"), variable("z"), variable("n", "int")


def seeds(count):
    return pytest.mark.parametrize("seed", range(count))


def value(term, point):
    found = evaluate(term, point, BITS)
    return MP.mpf(found.numerator) / found.denominator if isinstance(found, Fraction) else MP.mpf(found)


def is_close(left, right):
    return abs(left - right) <= 1e-50 * (1 + abs(left) + abs(right))


def fraction(rng):
    return mpq(rng.choice([-1, 1]) * rng.randint(1, 12), rng.randint(1, 4))


# Polynomials.

EXPONENTS = (1, 1, 2, -1, mpq(1, 2), mpq(3, 2), mpq(-2, 3))


class Ring:
    """Random polynomials over atoms that are positive at a random point, so that any exponent is allowed."""

    def __init__(self, seed):
        self.rng, self.table = random.Random(seed), AtomTable()
        self.point = {term: Fraction(self.rng.randint(1, 300), 97) for term in (X, Y, Z)}
        x, y, _ = self.variables = [self.table.variable(term) for term in (X, Y, Z)]
        inner = self.table.bracket(x.poly + 1)
        self.brackets = [
            inner,
            self.table.bracket(x.poly * 2 + y.poly**2),
            self.table.bracket(inner.power(-1) + y.poly),
        ]
        self.atoms = [
            *self.variables,
            *self.brackets,
            *map(self.table.prime, (2, 3)),
            self.table.function("exp", y.poly),
        ]

    def monomial(self, atoms=None, exponents=EXPONENTS):
        chosen = self.rng.sample(atoms or self.atoms, self.rng.randint(0, 2))
        return reduce(operator.mul, (atom.power(self.rng.choice(exponents)) for atom in chosen), UNIT)

    def poly(self, **options):
        summands = (self.monomial(**options) * fraction(self.rng) for _ in range(self.rng.randint(2, 4)))
        return reduce(operator.add, summands)

    def value(self, poly):
        return value(poly.term, self.point)

    def agree(self, left, right):
        return is_close(self.value(left), self.value(right))


@seeds(40)
def test_arithmetic(seed):
    ring = Ring(seed)
    p, q, single = ring.poly(), ring.poly(), ring.monomial() * fraction(ring.rng)
    a, b, c = map(ring.value, (p, q, single))
    expected = [(p + q, a + b), (p - q, a - b), (p * q, a * b), (-p, -a), (p * 3 - 2, 3 * a - 2), (p**3, a**3)]
    for poly, wanted in [*expected, (p**0, 1), (single**-3, c**-3), (p * 0, 0)]:
        assert is_close(ring.value(poly), wanted), poly
    assert (p + q) * (p - q) == p * p - q * q
    assert hash(p * q) == hash(q * p)
    assert (p - p).value == 0


@seeds(40)
def test_expanding_keeps_the_value_and_leaves_no_whole_bracket(seed):
    ring = Ring(seed)
    poly = ring.poly() * ring.poly()
    assert ring.agree(poly.expanded, poly)
    assert all(e < 1 for monomial, _ in poly.expanded for atom, e in monomial if atom.kind in ("sum", "prime"))


@seeds(40)
def test_clearing_keeps_the_value_and_leaves_no_denominator(seed):
    ring = Ring(seed)
    poly = ring.poly()
    content, rest = poly.cleared
    assert len(content) == 1
    assert ring.agree(content * rest, poly)
    assert all(c.denominator == 1 and all(e > 0 for _, e in monomial) for monomial, c in rest)
    assert (poly - content * rest).is_zero
    assert not (poly - content * rest + ring.monomial()).is_zero


@seeds(40)
def test_factoring_keeps_the_value(seed):
    ring = Ring(seed)
    poly = ring.poly() * ring.poly(atoms=ring.variables)
    product = factored(ring.table, poly)
    assert len(product) <= 1
    assert ring.agree(product, poly)


@seeds(20)
def test_factoring_finds_the_factors(seed):
    ring = Ring(seed)
    x, y, z = (atom.poly for atom in ring.variables)
    poly = (x + y * fraction(ring.rng)) ** 2 * (y * z + x * fraction(ring.rng) + 1) * fraction(ring.rng)
    product = factored(ring.table, poly)
    [(monomial, _)] = product
    assert sorted((len(atom.args[0]), e) for atom, e in monomial) == [(2, 2), (3, 1)]
    assert product.expanded == poly


@seeds(20)
def test_prime_powers_multiply_back(seed):
    rng = random.Random(seed)
    top, bottom = (rng.randint(1, 10 ** rng.choice([2, 6, 25])) ** rng.randint(1, 4) for _ in range(2))
    monomial = prime_powers(AtomTable(), mpq(top, bottom))
    assert math.prod(atom.term.value ** int(e) for atom, e in monomial) == Fraction(top, bottom)


@seeds(40)
def test_partial_fractions_keep_the_value(seed):
    ring = Ring(seed)
    poly = (ring.poly() + ring.variables[0].power(2)) * ring.poly(atoms=ring.brackets, exponents=(-1, -2))
    assert ring.agree(partial_fractions(poly), poly)


def test_partial_fractions_divide_the_numerator():
    ring = Ring(0)
    x, below = ring.variables[0].poly, ring.brackets[0].power(-1)
    assert partial_fractions(x**2 * below) == x - 1 + below


# Normal forms.

RANGES = {
    "> 0": ["1/3", "1", "2", "9/4", "5"],
    ">= 0": ["0", "0", "1/2", "1", "3"],
    "< 0": ["-1/3", "-1", "-2", "-7/2"],
    "<= 0": ["0", "0", "-1/4", "-1", "-3"],
    "> 1": ["5/4", "2", "3", "4"],
    "in (0, 1)": ["1/9", "1/4", "1/2", "5/6"],
    "": ["-3", "-1", "-1/2", "0", "2/3", "1", "2"],
}
WHOLE_RANGES = {">= 1": [1, 2, 3, 6], ">= 0": [0, 0, 1, 2, 5], "": [-3, -2, -1, 0, 1, 4]}
# In a form, `a` and `b` stand for smaller terms, and `r` for a rational one, whose floor can be had exactly.
FORMS = [
    *["{a} + {b}", "{a} - {b}", "{a}*{b}", "{a}*{b}", "{a}/{b}", "{a}/{b}", "{a}^2", "{a}^3", "{a}^(-2)"],
    *["sqrt({a})", "sqrt({a}^2)", "sqrt({a}*{b})", "{a}^(2/3)", "{a}^(-1/2)", "({a}^2)^(3/2)"],
    *["log({a})", "log({a}*{b})", "log({a}^2)", "log2({a})", "exp({a})", "exp({r}*log({a}))", "tanh({a})"],
    *["{a}^{r}", "{a}^n", "({a}^{r})^y", "({a}*{b})^z", "{a}^(2*n + 1)", "{a}^(x/(1 + x))"],
    *["abs({a})", "abs({a}*{b})", "min({a}, {b})", "max({a}, {b})", "floor({r})", "ceil({r} + n)"],
    *["sin({a})", "cos({r} - {a})", "factorial(n + 1)/{a}", "binomial(n + 2, 2)*{a}"],
    *["sum({a}*k + {b}, k, 1, n)", "sum({a}^k, k, 0, n)", "sum({a}/sqrt(k), k, 2, n + 1)", "sum(k^2*{a}, k, n, 3)"],
]
LEAVES = ["x", "x", "y", "y", "z", "n", "2", "12", "1/2", "-1", "1 + x", "1 - y", "x - y"]


def random_text(rng, depth):
    if not depth:
        return f"({rng.choice(LEAVES)})"
    a, b = random_text(rng, depth - 1), random_text(rng, rng.randrange(depth))
    return f"({rng.choice(FORMS).format(a=a, b=b, r=random_text(rng, 0))})"


class Case:
    """A random term, random signs for its variables, and points with those signs at which it has a value."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.values = []
        while len(self.values) < 4:
            self._draw(rng)
        signs = [formula for formula in definedness(self.term) if formula.op in SIGNS and formula.variables]
        self.hypotheses = [*map(meaning, self.claim.hypotheses), *signs[: rng.choice([0, len(signs)])]]
        search = Search(10_000, math.inf)
        for term in (X, Y, Z, N):
            search.table.variable(term)
        self.ctx = Context(search).assuming(*self.hypotheses, points=as_points([point for point, _ in self.values]))

    def _draw(self, rng):
        ranges = {term: rng.choice([*RANGES, "> 0"]) for term in (X, Y, Z)}
        whole = rng.choice([*WHOLE_RANGES])
        lines = [f"var {term} : real {limits}" for term, limits in ranges.items()] + [f"var n : int {whole}"]
        self.text = "\n".join([*lines, "claim drawn", f"  show {random_text(rng, rng.choice([1, 2, 2, 3]))} = 0"])
        [self.claim] = read(self.text).claims
        self.term, self.values = self.claim.conclusions[0].args[0], []
        for _ in range(12):
            point = {term: Fraction(rng.choice(RANGES[limits])) for term, limits in ranges.items()}
            point[N] = rng.choice(WHOLE_RANGES[whole])
            if (found := settled_value(self.term, point)) is not None:
                self.values.append((point, found))


def settled_value(term, point):
    """None where there is no value, or where it depends on the precision."""
    try:
        rough, fine = evaluate(term, point, BITS - 100), value(term, point)
    except (Undefined, TooLarge):
        return None
    return fine if isinstance(rough, Fraction) or abs(MP.mpf(rough) - fine) <= 1e-60 * abs(fine) else None


def total_value(term, point):
    """With 0 for an undefined part, as in the kernel. A factor may be taken out of an empty sum and have no value."""
    try:
        return value(term, point)
    except Undefined as error:
        part = error.term
    return total_value(rewrite(term, lambda inner, _: number(0) if inner is part else None), point)


def as_points(points):
    return Points({term: np.array([float(point[term]) for point in points]) for term in points[0]}, len(points))


@pytest.fixture(autouse=True)
def searching():
    with prover.searching():
        yield


@seeds(300)
def test_a_normal_form_equals_its_term_and_is_proved_to(seed):
    case = Case(seed)
    equal = case.ctx.normal(meaning(case.term))
    for point, wanted in case.values:
        for poly in (equal.poly, equal.poly.expanded):
            assert is_close(total_value(poly.term, point), wanted), (case.text, poly, point)
    equation = compare(meaning(case.term), "=", equal.poly.term)
    theorem = derive(case.ctx, equation, added(*equal.steps)).theorem
    assert theorem.conclusion is equation
    assert set(theorem.assumptions) <= set(case.hypotheses), case.text


# Signs at sample points.


def clear_signs(poly, points):
    """Each point at which a sign is reported, with that sign."""
    signs = as_points(points).values(poly).clear_sign
    return [(point, sign) for point, sign in zip(points, signs, strict=True) if abs(sign) == 1]


@seeds(150)
def test_a_clear_sign_is_right_however_much_cancels(seed):
    case = Case(seed)
    poly = case.ctx.normal(meaning(case.term)).poly.expanded
    for point, exact in case.values[:4]:
        if not (exact == 0 or 1e-300 < abs(exact) < 1e300):
            continue
        for gap in (0.5, 1e-6, 1e-11, 1e-14, 1e-17, -1e-17, -1e-14, -1e-11, -1e-6, -0.5):
            offset = mpq(MP.nstr(exact - gap * (abs(exact) or 1), 40))
            for _, sign in clear_signs(poly - Poly.constant(offset), [point]):
                assert sign * gap > 0, (case.text, point, gap)
    assert all(sign * value(case.term, p) > 0 for p, sign in clear_signs(poly, [p for p, _ in case.values])), case.text


@pytest.mark.parametrize(
    "text",
    [
        "exp(x) - 1 - x - x^2/2",
        "log(1 + x) - x + x^2/2",
        "sqrt(x^2 + 1) - x - 1/(2*x)",
        "(1 + 1/x)^x - e",
        "exp(-x) - 1/x^40",
        "x^x - exp(x)",
        "cos(x) - 1 + x^2/2",
        "sin(x) - 1/2",
        "abs(log(1 + x) - x) - x^2/2",
        "max(sin(x), x - x^3/6) - x",
        "x - floor(x) - 1/2",
        "ceil(sqrt(x)) - sqrt(x) - 1/2",
        "factorial(n) - sqrt(2*pi*n)*(n/e)^n",
        "binomial(2*n, n) - 4^n/sqrt(pi*n)",
        "sum(x^k/factorial(k), k, 0, n) - exp(x)",
    ],
)
def test_a_clear_sign_is_right_at_every_scale(text):
    rng = random.Random(text)
    [claim] = read(f"var x : real > 0\nvar n : int >= 1\nclaim drawn\n  show {text} = 0").claims
    term = claim.conclusions[0].args[0]
    points = [
        {
            X: Fraction(10 ** rng.uniform(-decades, decades)),
            N: int(2 ** rng.uniform(0, 5 if "sum" in text else decades)),
        }
        for decades in (1, 4, 18) * 30
    ]
    ctx = Context(Search(10_000, math.inf))
    ctx = ctx.assuming(*map(meaning, claim.hypotheses), points=as_points(points))
    reported = clear_signs(ctx.normal(meaning(term)).poly.expanded, points)
    assert len(reported) >= len(points) / 3
    for point, sign in reported:
        assert sign * value(term, point) > 0, point


# Linear programs.


def combination(columns, weights):
    total = {}
    for column, weight in zip(columns, weights, strict=True):
        for key, entry in column.items():
            total[key] = total.get(key, 0) + weight * entry
    return {key: entry for key, entry in total.items() if entry}


def random_columns(rng, decades):
    units = [mpq(10) ** rng.randint(-decades, decades) for _ in range(rng.randint(2, 7))]
    return [
        {row: fraction(rng) * units[row] for row in rng.sample(range(len(units)), rng.randint(1, len(units)))}
        for _ in range(rng.randint(2, 12))
    ]


@seeds(60)
def test_a_solution_is_found_and_is_exact(seed):
    rng = random.Random(seed)
    columns = random_columns(rng, rng.choice([0, 3, 30]))
    target = combination(columns, [abs(fraction(rng)) * rng.randint(0, 1) for _ in columns])
    weights = nonnegative_solution(columns, target)
    assert weights is not None
    assert all(isinstance(weight, mpq) and weight >= 0 for weight in weights)
    assert combination(columns, weights) == target


@seeds(40)
def test_a_miss_too_small_for_floats_is_no_solution(seed):
    rng = random.Random(seed)
    columns = random_columns(rng, 2)
    # Each column adds up to zero, so every combination does, and the target does not.
    columns = [{**column, "balance": -sum(column.values())} for column in columns]
    target = combination(columns, [abs(fraction(rng)) for _ in columns])
    target["balance"] = target.get("balance", 0) + fraction(rng) / 10**25
    assert nonnegative_solution(columns, target) is None


def test_a_weight_just_below_zero_is_no_solution():
    columns = [{"a": mpq(1), "b": mpq(1)}, {"b": mpq(1)}]
    assert nonnegative_solution(columns, {"a": mpq(1), "b": mpq(1)}) == [1, 0]
    assert nonnegative_solution(columns, {"a": mpq(1), "b": 1 - mpq(1, 10**30)}) is None
