"""The kit on our own algorithms: each bound of the paper, evaluated from the library, against what they do."""

import itertools
from functools import cache

import numpy as np
import pytest

import bounds
from bounds import quadratic
from bounds.library import ALGORITHMS, PAPER_FOLDER
from bounds.paper import definitions as paper
from bounds.quadratic import MarkovChain, ModuleNetwork, predict
from bounds.testing import LooseBoundWarning, assert_holds, assert_in_expectation, assert_with_probability, measure
from numeric.quadratic.bandit import explore
from numeric.quadratic.loss import Loss

pytestmark = pytest.mark.filterwarnings("error::bounds.testing.LooseBoundWarning")

APPENDIX_C, APPENDIX_D, APPENDIX_E = (PAPER_FOLDER / f"appendix-{letter}.bounds" for letter in "CDE")
# What `bounds.paper` does not name.
SOURCES = {
    "model Lipschitz": (APPENDIX_C, "c2-model-lipschitz-repaired"),
    "model Lipschitz, printed": (APPENDIX_C, "c2-model-lipschitz"),
    "loss Lipschitz": (APPENDIX_C, "c2-loss-lipschitz"),
    "empirical loss Lipschitz": (APPENDIX_C, "c2-empirical-lipschitz-repaired"),
    "Davis-Kahan": (APPENDIX_D, "davis-kahan"),
    "committed regret": (APPENDIX_D, "d4-sharp"),
    "Lemma E.3": (APPENDIX_E, "lemma-E.3"),
    "worst squared error": (ALGORITHMS, "worst_squared_error"),
    "shortfall": (ALGORITHMS, "shortfall"),
    "gap": (ALGORITHMS, "gap"),
    "basic inequality": (ALGORITHMS, "basic-inequality-strong"),
    "transfer optimum": (ALGORITHMS, "transfer-optimal"),
}
load = cache(bounds.load)
THETA = np.linalg.qr([[2.0, 1], [1, -3]])[0] * np.sqrt([0.9, 0.3])
PHI, M_GAP = THETA @ THETA.T, 4 / 0.6
SETTING = {"d": 2, "x_max": 1, "phi_max": 1, "xi_max": 0.5}
ALPHA = measure(paper["alpha_repaired"], d=2)
seeds = pytest.mark.parametrize("seed", range(5))


def library(name):
    file, inside = SOURCES[name]
    return load(file)[inside]


def sample(theta, n, rng, xi_max=0.5, x_max=1):
    X = x_max * explore(len(theta), n, rng)
    return X, predict(theta, X) + rng.uniform(-xi_max, xi_max, n)


def squared_error(fit, theta, x_max=1):
    return measure(library("worst squared error"), phi=fit.phi, psi=theta @ theta.T, x_max=x_max)


def gradient(X, y, theta):
    return 2 * X.T @ ((predict(theta, X) - y)[:, None] * X) / len(y)


def exact_moments(d, half_width):
    """Three Gauss nodes, in the ratio 5 : 8 : 5, integrate fourth powers exactly."""
    nodes = np.repeat(np.polynomial.legendre.leggauss(3)[0], (5, 8, 5))
    X = half_width * np.array(list(itertools.product(nodes, repeat=d)))
    return X, np.linalg.eigvalsh(Loss.of(X, np.zeros(len(X))).second)[0]


@pytest.mark.parametrize("d", [2, 3])
def test_alpha_is_the_least_curvature_of_our_loss_and_the_printed_one_is_too_large(d):
    assert exact_moments(d, 1 / 2)[1] == pytest.approx(measure(paper["alpha_uniform"]))
    assert exact_moments(d, d**-0.5)[1] == pytest.approx(measure(paper["alpha_repaired"], d=d))
    X = explore(d, 50_000, np.random.default_rng(d))
    sampled = np.linalg.eigvalsh(Loss.of(X, np.zeros(len(X))).second)[0]
    assert sampled == pytest.approx(measure(paper["alpha_repaired"], d=d), rel=0.05)
    assert 2 * sampled < measure(paper["alpha"], d=d)


@seeds
def test_the_lipschitz_constants_hold_between_two_fits(seed):
    rng = np.random.default_rng(seed)
    first, second = (quadratic.fit(*sample(THETA, 10, rng), 1) for _ in range(2))
    values, vectors = np.linalg.eigh(first.phi - second.phi)
    point = {**SETTING, "x": vectors[:, np.abs(values).argmax()], "phi": first.phi, "psi": second.phi}
    for name in ("model Lipschitz", "loss Lipschitz", "empirical loss Lipschitz"):
        assert_holds(library(name), point, phi_star=PHI, xi=0.5)
    reached = abs(predict(first.theta, point["x"]) - predict(second.theta, point["x"]))
    assert reached == pytest.approx(measure(library("model Lipschitz"), point)[0].right)


def test_two_small_fits_break_the_printed_lipschitz_constant():
    first, second = (quadratic.fit([[1]], [y], 1 / 8).phi for y in (1, -1))
    point = {"x": [1], "phi": first, "psi": second, "x_max": 1, "phi_max": 1 / 8}
    assert_holds(library("model Lipschitz"), point)
    with pytest.raises(AssertionError, match="fails"):
        assert_holds(library("model Lipschitz, printed"), point)


@seeds
def test_a_fit_has_the_gap_that_it_reports_and_beats_the_truth(seed):
    X, y = sample(THETA, 50, np.random.default_rng(seed))
    fit = quadratic.fit(X, y, 1)
    values, vectors = np.linalg.eigh(gradient(X, y, fit.theta))
    rise, fall = (vectors * np.maximum(sign * values, 0) @ vectors.T for sign in (1, -1))
    assert measure(library("gap"), phi=fit.phi, rise=rise, fall=fall, phi_max=1) == pytest.approx(fit.gap, abs=1e-14)
    assert fit.gap < 1e-12
    assert_holds(library("basic inequality"), y=y, fitted=predict(fit.theta, X), rival=predict(THETA, X))


def test_epsilon_bounds_the_deviation_of_the_loss_at_the_fit():
    nodes = exact_moments(2, 2**-0.5)[0]

    def deviation(rng):
        X, y = sample(THETA, 5000, rng)
        theta = quadratic.fit(X, y, 1).theta
        true_loss = np.mean((predict(theta, nodes) - predict(THETA, nodes)) ** 2)
        return abs(np.mean((predict(theta, X) - y) ** 2) - true_loss - np.mean((predict(THETA, X) - y) ** 2))

    assert_with_probability(paper["epsilon"], deviation, SETTING, n=5000, delta=0.05, runs=30)


def test_the_error_meets_the_fast_rate_and_theorem_3_3_is_too_loose_to_fail():
    point = {**SETTING, "alpha": ALPHA, "n": 5000}
    assert point["n"] >= measure(paper["n_fast"], point, delta=0.05)
    options = {"delta": 0.05, "runs": 30, "within": (0, 1)}

    def error(rng):
        return squared_error(quadratic.fit(*sample(THETA, point["n"], rng), 1), THETA)

    assert_with_probability(paper["error_bound_fast"], error, point, **options)
    with pytest.warns(LooseBoundWarning):
        assert_with_probability(paper["error_bound_repaired"], error, point, **options)


def test_the_estimator_breaks_the_printed_theorem_3_3_and_meets_the_repaired_one():
    point = {"d": 1, "n": 1, "x_max": 1, "alpha": 1, "phi_max": 1e-4, "xi_max": 1}
    theta = np.sqrt([[point["phi_max"] / 2]])

    def error(rng):
        return squared_error(quadratic.fit([[1]], predict(theta, [[1]]) + rng.choice((-1, 1)), point["phi_max"]), theta)

    with pytest.raises(AssertionError, match="fails in 30 of 30 runs"):
        assert_with_probability(paper["error_bound"], error, point, delta=0.25, runs=30)
    assert_with_probability(paper["error_bound_repaired"], error, point, delta=0.25, runs=30)


@seeds
def test_the_committed_action_meets_davis_kahan(seed):
    rng, history = np.random.default_rng(seed), []

    def pull(X):
        history.append((X.copy(), predict(THETA, X) + rng.uniform(-0.5, 0.5, len(X))))
        return history[-1][1]

    x, z = quadratic.explore_then_commit(pull, 2, 1000, 100, 1, rng, batched=True), np.linalg.eigh(PHI)[1][:, -1]
    point = {"P": quadratic.fit(*history[0], 1).phi, "Q": PHI, "x": x, "z": z * np.sign(x @ z), "M_gap": M_GAP}
    assert_holds(library("Davis-Kahan"), point)
    assert_holds(library("committed regret"), point, phi_hat=point["P"], phi_star=PHI, x_hat=x, x_star=z)


def regret(rule, T, spoil=lambda action: action):
    m = quadratic.exploration_rounds(d=2, T=T, M_gap=M_GAP, xi_max=0.5, rule=rule)

    def trial(rng):
        losses = []

        def pull(X):
            losses.append(np.sum(np.linalg.eigvalsh(PHI)[-1] - predict(THETA, X)))
            return predict(THETA, X) + rng.uniform(-0.5, 0.5, len(X))

        action = spoil(quadratic.explore_then_commit(pull, 2, T, m, 1, rng, batched=True))
        return sum(losses) + (T - m) * measure(library("shortfall"), phi=PHI, x=action)

    return trial


def test_the_regret_meets_the_fast_bound_which_a_shorter_action_breaks():
    point, options = {**SETTING, "T": 10**6, "M_gap": M_GAP}, {"runs": 30, "within": (0, 10**6)}
    assert_in_expectation(paper["regret_bound_fast"], regret("fast", 10**6), point, **options)
    with pytest.raises(AssertionError, match="fails in expectation"):
        assert_in_expectation(paper["regret_bound_fast"], regret("fast", 10**6, lambda x: 0.9 * x), point, **options)


@pytest.mark.parametrize(("rule", "bound"), [("printed", "regret_bound"), ("repaired", "regret_bound_repaired")])
def test_the_regret_meets_theorem_d_2_which_is_too_loose_to_fail(rule, bound):
    with pytest.warns(LooseBoundWarning):
        assert_in_expectation(paper[bound], regret(rule, 1000), SETTING, T=1000, M_gap=M_GAP, runs=20, within=(0, 1000))


@seeds
def test_alignment_meets_lemma_e_3(seed):
    rng = np.random.default_rng(seed)
    theta = rng.standard_normal((3, 3 + seed))
    other = (theta + 0.1 * rng.standard_normal(theta.shape)) @ np.linalg.qr(rng.standard_normal((3 + seed,) * 2))[0]
    assert_holds(library("Lemma E.3"), theta=theta, theta2=other)
    (roots,) = measure(library("Lemma E.3"), theta=theta, theta2=other)
    assert np.linalg.norm(quadratic.align(other, theta) - theta) <= roots.left < np.linalg.norm(other - theta)


@seeds
def test_the_second_stage_meets_the_conditions_of_a_global_minimum(seed):
    rng = np.random.default_rng(seed)
    X, y = sample(1.5 * THETA, 30, rng)
    theta = quadratic.fit_near(X, y, THETA, 0.1).theta
    G = gradient(X, y, theta)
    point = {"theta": theta, "center": THETA, "G": G, "mu": np.linalg.norm(G @ theta) / 0.1}
    assert_holds(library("transfer optimum"), point, other=THETA + rng.uniform(-0.05, 0.05, (2, 2)), tolerance=1e-5)


def transfer_problem(x_max, rule):
    """One problem in the units in which inputs reach `x_max`: the values of its bound, and a trial of its error."""
    proxy, gold = THETA / x_max, 0.99 * THETA / x_max
    shared = {"d": 2, "x_max": x_max, "phi_max": x_max**-2, "xi_max": 0.5, "alpha": ALPHA * x_max**4, "delta": 0.25}
    shift = {"B": np.linalg.norm(gold - proxy), "sigma0": np.linalg.svd(proxy)[1][-1]}
    radius = quadratic.transfer_radius(n_p=200, rule=rule, **shared, **shift)

    def error(rng):
        data = (*sample(proxy, 200, rng, x_max=x_max), *sample(gold, 20, rng, x_max=x_max))
        return squared_error(quadratic.transfer(*data, radius, phi_max=shared["phi_max"]), gold, x_max)

    return error, {**shared, "n_g": 20, "B_hat": radius}


def test_transfer_breaks_the_printed_theorem_e_2_in_small_units():
    assert_with_probability(paper["transfer_bound"], *transfer_problem(1, "printed"), delta=0.25, runs=20)
    with pytest.raises(AssertionError, match="fails in 20 of 20 runs"):
        assert_with_probability(paper["transfer_bound"], *transfer_problem(1e-12, "printed"), delta=0.25, runs=20)


@pytest.mark.parametrize("x_max", [1, 1e-12])
def test_transfer_meets_the_repaired_theorem_e_2(x_max):
    assert_with_probability(paper["transfer_bound_repaired"], *transfer_problem(x_max, "repaired"), delta=0.25, runs=20)


@pytest.mark.parametrize("T", [1, 3, 6])
def test_total_variation_compounds_within_its_bound_and_reaches_it(T):
    rng, bound = np.random.default_rng(T), measure(paper["shift_cost_repaired"], T=T, shift=0.3)
    for _ in range(10):
        p = MarkovChain(rng.dirichlet(np.ones(3)), rng.dirichlet(np.ones(3), 3))
        assert 0 < p.total_variation(p.shifted(0.3, rng.dirichlet(np.ones(3))), T) / 2 <= bound
    worst = MarkovChain([1, 0], [[1, 0], [1, 0]])
    assert worst.total_variation(worst.shifted(0.3, [0, 1]), T) / 2 == pytest.approx(bound)


@pytest.mark.parametrize("T", [1, 3])
def test_a_learnt_module_network_meets_the_module_bound(T):
    truth = ModuleNetwork([[THETA, THETA.T], [THETA.T, THETA[::-1]]] / np.sqrt(2), [[0, 1], [1, 0], [0, 1]])
    chain, n = MarkovChain([0.5, 0.5], np.full((2, 2), 0.5)), 2000

    def error(rng):
        X, called, words = explore(2, 2 * n, rng), np.arange(2 * n) % 2, chain.sample(100, T, rng)
        Y = truth.run(X, called[:, None]) + rng.uniform(-0.5, 0.5, X.shape)
        parser = quadratic.fit_parser(words, truth.parse(words), k=2, tokens=2)
        learnt = ModuleNetwork(quadratic.fit_modules(X, Y, called), parser)
        distance = np.linalg.norm(learnt.run(X[:100], words) - truth.run(X[:100], words), axis=1).max()
        assert distance < 0.2  # The bound is far above the diameter of the ball, so it would pass any network.
        return distance

    # The theorem spends its delta on each of the d k fits and on the parser.
    point = {**SETTING, "T": T, "n": n, "alpha": ALPHA, "delta": 0.01}
    with pytest.warns(LooseBoundWarning):
        assert_with_probability(paper["module_bound_repaired"], error, point, delta=0.05, runs=10, within=(0, 2))
