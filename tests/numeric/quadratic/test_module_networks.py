from itertools import pairwise, product
from math import prod

import numpy as np
import pytest

from bounds.quadratic import MarkovChain, ModuleNetwork, fit_modules, fit_parser, predict

P = MarkovChain([0.5, 0.5, 0], [[0.1, 0.9, 0], [0.3, 0.3, 0.4], [1, 0, 0]])
Q = P.shifted(0.4, [0.2, 0, 0.8])
WORDS = list(product(range(3), repeat=3))
PARSER = [[0, 1, 1], [1, 0, 0], [1, 1, 0]]
MODULES = np.random.default_rng(0).standard_normal((2, 2, 2, 2)) / 2


def probability(chain, word):
    return chain.start[word[0]] * prod(chain.transitions[step] for step in pairwise(word))


def test_samples_follow_the_chain():
    words = P.sample(50_000, 3, 0)
    shares = [(words == word).all(axis=1).mean() for word in WORDS]
    assert shares == pytest.approx([probability(P, word) for word in WORDS], abs=0.01)
    assert all(probability(P, word) for word in np.unique(words, axis=0))


def test_total_variation_sums_over_every_word():
    assert P.total_variation(Q, 3) == pytest.approx(sum(abs(probability(P, w) - probability(Q, w)) for w in WORDS))
    assert np.abs(P.transitions - Q.transitions).sum(axis=1).max() <= 0.4


def test_a_network_applies_the_parsed_modules_and_projects():
    network, x = ModuleNetwork(MODULES, PARSER, x_max=0.5), np.array([2.0, -1.0])
    assert network.parse([[0, 1, 0]]).tolist() == [[1, 0, 0]]
    output = network.run([x], [[0, 1, 0]])
    for j in (1, 0, 0):
        x = np.array([predict(theta, x) for theta in MODULES[j]])
        x *= min(1, 0.5 / np.linalg.norm(x))
    assert output[0] == pytest.approx(x)


def test_clean_steps_identify_the_network():
    truth, X = ModuleNetwork(MODULES, PARSER, x_max=100), np.random.default_rng(1).uniform(-1, 1, (300, 2))
    words = Q.sample(len(X), 4, 2)
    parses = truth.parse(words)
    modules = fit_modules(X, truth.run(X, words[:, :1]), parses[:, 0], phi_max=10)
    learnt = ModuleNetwork(modules, fit_parser(words, parses, k=2, tokens=3), x_max=100)
    assert learnt.parser.tolist() == PARSER
    assert learnt.run(X, words) == pytest.approx(truth.run(X, words), abs=1e-5)


def test_the_parser_follows_the_majority_and_then_the_token():
    assert fit_parser([[0], [0], [0]], [[1], [0], [1]], k=2, tokens=2).tolist() == [[1, 0]] * 3
