"""What `bounds.quadratic` reads from the library, and how it refuses bad input."""

import numpy as np
import pytest

import bounds
from bounds import paper
from bounds import quadratic as q
from bounds.library import PAPER_FOLDER

X, Y, EYE = [[1, 0], [0, 1]], [1, 2], np.eye(2)
BANDIT = {"d": 3, "M_gap": 7, "xi_max": 0.5, "phi_max": 1}
PROXY = {"B": 0.05, "sigma0": 0.4, "alpha": 0.01, "d": 5, "n_p": 10**5, "delta": 0.1, "x_max": 1, "xi_max": 0.1}
CHAIN = q.MarkovChain([1, 0], EYE)
NETWORK = q.ModuleNetwork(np.ones((1, 2, 2, 1)), [[0], [0]])


@pytest.mark.parametrize(("rule", "name"), [("printed", "m"), ("repaired", "m_repaired"), ("fast", "m_fast")])
def test_exploration_is_the_librarys_to_the_last_digit_and_fits_the_horizon(rule, name):
    exact = paper.definitions[name].evaluate(BANDIT, T=10**40, digits=60)
    assert q.exploration_rounds(T=10**40, rule=rule, **BANDIT) == exact
    assert q.exploration_rounds(T=100, rule=rule, **BANDIT) == 100


def test_the_fast_regret_bound_is_the_audited_one():
    (link,) = bounds.load(PAPER_FOLDER / "section-4.bounds")["d2-sqrt-t"].evaluate(BANDIT, T=10**8)
    assert link.right == paper.definitions["regret_bound_fast"].evaluate(BANDIT, T=10**8)


@pytest.mark.parametrize(("rule", "name"), [("printed", "B_hat"), ("repaired", "B_hat_repaired")])
def test_the_radius_is_the_librarys(rule, name):
    assert q.transfer_radius(rule=rule, **PROXY) == float(paper.definitions[name].evaluate(PROXY, phi_max=1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: q.fit([[1, 0], [np.nan, 1]], Y), r"`X`: .* nan at \[1, 0\]"),
        (lambda: q.fit(X, [1, np.inf]), "`y`: .* inf"),
        (lambda: q.fit(X, [1, 2, 3]), r"`y`: expected shape \(2,\), but found \(3,\)"),
        (lambda: q.fit([1, 2], Y), r"`X`: expected shape \(n, d\)"),
        (lambda: q.fit([], []), "`X`: .* empty"),
        (lambda: q.fit([[1, 0], [1]], Y), "`X`: .* equal length"),
        (lambda: q.fit(X, ["1", "2"]), "`y`: expected real"),
        (lambda: q.fit(X, [1j, 2]), "`y`: expected real"),
        (lambda: q.fit(None, Y), "`X`: expected real"),
        (lambda: q.fit(X, np.ma.array(Y, mask=[0, 1])), "`y`: .* masked"),
        (lambda: q.fit(EYE * 1e200, Y), "`X` and `y`: .* rescale"),
        (lambda: q.fit(X, Y, -1), "`phi_max`"),
        (lambda: q.fit(X, Y, np.nan), "`phi_max`"),
        (lambda: q.fit_near(X, Y, EYE, -1), "`radius`"),
        (lambda: q.fit_near(X, Y, np.eye(3), 1), "`center`"),
        (lambda: q.transfer(X, Y, [[1]], [1], 1), "`X_gold`"),
        (lambda: q.transfer(X, [1], X, Y, 1), "`y_proxy`"),
        (lambda: q.predict(EYE, [1, 2, 3]), "`X`"),
        (lambda: q.align(EYE, np.eye(3)), "`target`"),
        (lambda: q.descend(X, Y, EYE, steps=0.5), "`steps`"),
        (lambda: q.explore_then_commit(lambda x: np.nan, 2, 9, 3, 1, 0), "`pull`: .* nan"),
        (lambda: q.explore_then_commit(None, 2, 9, 3, 1, 0), "`pull`"),
        (lambda: q.explore_then_commit(sum, 2, 9, 0, 1, 0), "`m`"),
        (lambda: q.explore_then_commit(sum, 2, 9, 3, 1, None), "`rng`"),
        (lambda: q.exploration_rounds(T=9, rule="best", **BANDIT), "`rule`"),
        (lambda: q.exploration_rounds(T=9, **BANDIT | {"M_gap": 0}), "`M_gap`"),
        (lambda: q.transfer_radius(**PROXY | {"delta": 1}), "`delta`"),
        (lambda: q.MarkovChain([1, 0], [[1, 1], [0, 1]]), "`transitions`"),
        (lambda: CHAIN.shifted(3, [0, 1]), "`shift`"),
        (lambda: CHAIN.total_variation(CHAIN, 99), "`T`"),
        (lambda: NETWORK.parse([[1]]), "`words`"),
        (lambda: NETWORK.run(X, [[0]]), "`X`"),
        (lambda: q.fit_modules(X, X, [0, 2]), "`called`: .* none of 1"),
        (lambda: q.fit_parser([[0]], [[0.5]], k=2, tokens=1), "`parses`"),
    ],
)
def test_an_error_names_the_argument(call, message):
    with pytest.raises(bounds.InputError, match=message):
        call()
