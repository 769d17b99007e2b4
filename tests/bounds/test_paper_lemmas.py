"""The paper's named lemmas: their forms, their digits, their proofs, and our numeric code against each."""

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy.core.function import AppliedUndef

from bounds import paper, quadratic
from bounds.testing import assert_holds, measure, points

quickly = settings(max_examples=25, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32)
each_lemma = pytest.mark.parametrize("key", paper.lemmas)

# A point, and the sides of the first link there in closed form.
GOLDEN = (1 + sympy.sqrt(5)) / 2
EPSILON = sympy.sqrt(sympy.Rational(360, 100) * (4 * sympy.log(801) + sympy.log(8)))
WORKED = {
    "alpha": ({"A": [[1, 1], [1, 0]], "d": 2}, sympy.Rational(29, 180), sympy.Rational(1, 15)),
    "K": (
        {"x": [1, 1], "x_max": 2, "phi": [[1, 1], [0, 1]], "psi": [[0, 0], [0, 0]]},
        3,
        4 * GOLDEN,
    ),
    "epsilon": (
        {"n": 100, "d": 2, "delta": "1/4", "x_max": 1, "phi_max": 1, "xi_max": 1},
        ((1 + 40 / EPSILON) / 801) ** 4 / 2,
        sympy.Rational(1, 4),
    ),
    "davis_kahan": (
        {"P": [[9, 12], [12, 16]], "x": ["3/5", "4/5"], "Q": [[25, 0], [0, 0]], "z": [1, 0]},
        2 / sympy.sqrt(5),
        8 * sympy.sqrt(2) / 5,
    ),
    "lemma_E3": (
        {"theta": [[1, 1], [0, 1]], "theta2": [[1, 0], [0, 1]], "d": 2},
        sympy.sqrt(5 - 2 * sympy.sqrt(5)),
        sympy.sqrt(3) * GOLDEN,
    ),
    "total_variation": (
        {"T": 1, "a": "sqrt(2)", "p": [[1, 0]], "q": [["5/6", "1/6"]]},
        sympy.Rational(1, 3),
        sympy.sqrt(2),
    ),
}
TYPESET = {
    "alpha": r"[\langle v, \Delta \, v \rangle^2] \ge \frac{4}{45 d^2} \lVert \Delta \rVert_F^2",
    "total_variation": r"\forall t \in \{1, \dots, T\} \colon\ \lVert q(t) - p(t) \rVert_1 \le t a",
    "K": r"K_{\mathrm{repaired}} \lVert \phi - \phi' \rVert_F",
    "epsilon": r"\right) \le \delta",
    "davis_kahan": r"\frac{2^{3/2} \lVert P - Q \rVert_{\mathrm{op}}}{\lambda_1(Q) - \lambda_2(Q)}",
    "lemma_E3": r"\rVert_F \le \frac{\lVert \phi - \phi' \rVert_F}{\sigma_d(\theta)}",
}


# SymPy leaves these undefined.
SPECTRAL = {
    "op": lambda A: max(A.singular_values()),
    "sv": lambda A, i: sorted(A.singular_values())[-i],
    "eig": lambda A, i: sorted(A.eigenvals(multiple=True))[-i],
}


def value(expression, point):
    values = {name: sympy.ImmutableMatrix(x) if isinstance(x, list) else sympy.S(x) for name, x in point.items()}
    # Arrays go first, since their symbols hold the sizes.
    expression = expression.xreplace({x: values[x.name] for x in expression.atoms(sympy.MatrixSymbol)})
    expression = expression.xreplace({x: values[x.name] for x in expression.free_symbols}).doit()
    return float(expression.xreplace({it: SPECTRAL[it.name](*it.args) for it in expression.atoms(AppliedUndef)}))


def test_the_mapping_cannot_be_changed():
    assert set(paper.lemmas) == set(WORKED)
    with pytest.raises(TypeError):
        paper.lemmas["K"] = None


@each_lemma
def test_it_is_proved_with_no_fact(key):
    result = paper.lemmas[key].check(timeout=60)
    assert (result.verdict, result.certificate["facts"]) == ("proved", [])


@each_lemma
def test_it_is_typeset(key):
    assert TYPESET[key] in paper.lemmas[key].latex()


@each_lemma
def test_it_has_fifty_digits(key):
    point, left, right = WORKED[key]
    sides = paper.lemmas[key].evaluate(point, digits=50)[0]
    for found, exact in ((sides.left, left), (sides.right, right)):
        assert abs(sympy.Rational(str(found)) / sympy.N(exact, 70) - 1) < 1e-49


@pytest.mark.parametrize("key", ["K", "epsilon", "davis_kahan", "lemma_E3"])
def test_its_sympy_form_has_the_same_sides(key):
    point, left, right = WORKED[key]
    links = sympy.And.make_args(paper.lemmas[key].sympy)
    found = [[value(link.lts, point), value(link.gts, point)] for link in links]
    assert pytest.approx([float(left), float(right)], rel=1e-12, abs=0) in found


def test_the_sympy_form_of_alpha_is_an_expectation_above_the_constant():
    form, (point, _, right) = paper.lemmas["alpha"].sympy, WORKED["alpha"]
    half = 1 / sympy.sqrt(paper.symbols["d"])
    assert form.gts.name == "E"
    assert str(form.gts.args[1]) == f"draws(uniform({-half}, {half}), d)"
    assert value(form.lts, point) == pytest.approx(float(right))


def test_the_sympy_form_of_total_variation_is_a_sum_at_every_time():
    (at_time,) = paper.lemmas["total_variation"].sympy.arguments
    link = at_time(2).atoms(sympy.LessThan) - at_time(2).args[0].atoms(sympy.LessThan)
    (link,) = (it.subs({x: 2 for x in it.free_symbols if x.name == "m"}).doit() for it in link)
    assert str(link) == "Abs(p(2, 1) - q(2, 1)) + Abs(p(2, 2) - q(2, 2)) <= 2*a"


@quickly
@given(st.integers(2, 3), seeds)
def test_the_bandit_explores_with_the_curvature_alpha(d, seed):
    rng, actions = np.random.default_rng(seed), []
    theta, other = rng.standard_normal((2, d, d))

    def pull(X):
        actions.append(X.copy())
        return np.zeros(len(X))

    quadratic.explore_then_commit(pull, d, 20_001, 20_000, 1, rng, batched=True)
    squares = (quadratic.predict(theta, actions[0]) - quadratic.predict(other, actions[0])) ** 2
    (sides,) = paper.lemmas["alpha"].evaluate(A=theta @ theta.T - other @ other.T)
    assert sides.left >= sides.right
    assert abs(squares.mean() - float(sides.left)) <= 6 * squares.std() / np.sqrt(len(squares))


@quickly
@given(st.integers(2, 3), st.integers(1, 4), st.floats(0.01, 2), seeds)
def test_a_shifted_chain_drifts_within_the_linear_bound(m, T, shift, seed):
    start, toward, *rows = np.random.default_rng(seed).dirichlet(np.ones(m), m + 2)
    chain = quadratic.MarkovChain(start, rows)
    shifted = chain.shifted(shift, toward)
    p, q = ([it.start @ np.linalg.matrix_power(it.transitions, t) for t in range(T)] for it in (chain, shifted))
    links = paper.lemmas["total_variation"].evaluate(T=T, a=shift, p=p, q=q)
    assert len(links) == T
    for t, sides in enumerate(links, 1):  # The law of a token is a marginal of the law of the word.
        assert float(sides.left) - 1e-12 <= chain.total_variation(shifted, t) <= float(sides.right)


@quickly
@given(points(paper.lemmas["K"]), seeds)
def test_two_networks_predict_within_the_lipschitz_bound(point, seed):
    theta, other = np.random.default_rng(seed).standard_normal((2, point["d"], 3))
    point = {**point, "phi": theta @ theta.T, "psi": other @ other.T}
    assert_holds(paper.lemmas["K"], point)
    moved = abs(quadratic.predict(theta, point["x"]) - quadratic.predict(other, point["x"]))
    assert moved == pytest.approx(measure(paper.lemmas["K"], point)[0].left)


@quickly
@given(
    points(paper.lemmas["epsilon"], d=(1, 3), n=(100, 5000), delta=(1e-6, 0.01), x_max=1, phi_max=1, xi_max=(0.1, 2)),
    seeds,
)
def test_the_loss_of_a_fit_is_within_epsilon_of_its_mean(point, seed):
    rng, d, n = np.random.default_rng(seed), point["d"], point["n"]
    truth, X = np.eye(d, 1), rng.uniform(-1, 1, (n, d)) / np.sqrt(d)
    noise = rng.uniform(-point["xi_max"], point["xi_max"], n)
    y = quadratic.predict(truth, X) + noise
    fit = quadratic.fit(X, y, 1)
    error = fit.phi - truth @ truth.T
    # The fourth moments of the uniform law on the cube.
    mean = (np.trace(error) ** 2 / 9 + 2 * np.sum(error**2) / 9 - 2 * np.sum(np.diag(error) ** 2) / 15) / d**2
    deviation = np.mean((quadratic.predict(fit.theta, X) - y) ** 2 - noise**2) - mean
    assert_holds(paper.lemmas["epsilon"], point)
    assert abs(deviation) <= measure(paper.definitions["epsilon"], point)


@quickly
@given(st.integers(2, 4), st.floats(0, 1), seeds)
def test_the_bandits_action_is_within_davis_kahan_of_the_best(d, noise, seed):
    rng, history = np.random.default_rng(seed), []
    theta = rng.standard_normal((d, d))
    theta /= np.linalg.norm(theta)

    def pull(X):
        history.append((X.copy(), quadratic.predict(theta, X) + rng.uniform(-noise, noise, len(X))))
        return history[-1][1]

    x = quadratic.explore_then_commit(pull, d, 201, 200, 1, rng, batched=True)
    Q = theta @ theta.T
    z = np.linalg.eigh(Q)[1][:, -1]
    assume(x.any())
    P = quadratic.fit(*history[0], 1).phi
    assert_holds(paper.lemmas["davis_kahan"], P=P, Q=Q, x=x, z=z * np.copysign(1, x @ z))


@quickly
@given(st.integers(2, 4), st.integers(0, 3), st.floats(1e-3, 10), seeds)
def test_alignment_is_within_lemma_e_3(d, extra, size, seed):
    rng = np.random.default_rng(seed)
    theta, change = rng.standard_normal((2, d, d + extra))
    other = (theta + size * change) @ np.linalg.qr(rng.standard_normal((d + extra, d + extra)))[0]
    (sides,) = measure(paper.lemmas["lemma_E3"], theta=theta, theta2=other)
    assert np.linalg.norm(quadratic.align(other, theta) - theta) <= sides.left * (1 + 1e-9) <= sides.right
