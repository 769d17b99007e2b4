"""Module networks (Appendix B): a parser turns a word into modules, which are applied in turn."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from numeric.quadratic.arguments import Array, Indices, count, floats, indices, magnitude, numbers
from numeric.quadratic.estimator import fit
from symbolic.errors import InputError


class ModuleNetwork:
    """Coordinate i of module j is the quadratic network `modules[j, i]`. Outputs are projected on a ball.

    After module j, token z calls module `parser[j, z]`. The parser's extra last row is for the first token.
    """

    def __init__(self, modules: ArrayLike, parser: ArrayLike, *, x_max: float = 1.0) -> None:
        k, d = numbers("modules", modules, ("k", "d", "d", "width")).shape[:2]
        self.modules = floats("modules", modules, (k, d, d, "width"))
        self.parser = indices("parser", parser, (k + 1, "tokens"), below=k)
        self.x_max = magnitude("x_max", x_max)

    def parse(self, words: ArrayLike) -> Indices:
        """The modules that each row of `words` calls."""
        tokens = indices("words", words, ("n", "T"), below=self.parser.shape[1])
        parses, previous = np.empty_like(tokens), np.full(len(tokens), -1)
        for t in range(tokens.shape[1]):
            previous = parses[:, t] = self.parser[previous, tokens[:, t]]
        return parses

    def run(self, X: ArrayLike, words: ArrayLike) -> Array:
        """The output for each row of `X`, under the word in the same row of `words`."""
        parses = self.parse(words)
        states = floats("X", X, (len(parses), self.modules.shape[1]))
        for called in parses.T:
            for j, module in enumerate(self.modules):
                states[called == j] = np.square(states[called == j] @ module).sum(axis=-1).T
            lengths = np.linalg.norm(states, axis=1)
            outside = lengths > self.x_max
            states[outside] *= self.x_max / lengths[outside, None]
        return states


def fit_modules(X: ArrayLike, Y: ArrayLike, called: ArrayLike, *, phi_max: float = 1.0) -> Array:
    """The `modules` of a network, from steps in which module `called[s]` took `X[s]` to `Y[s]`."""
    inputs = numbers("X", X, ("n", "d"))
    outputs, labels = numbers("Y", Y, inputs.shape), indices("called", called, (len(inputs),))
    seen = np.unique(labels)
    if seen[-1] >= len(seen):
        missing = int(np.argmax(seen != np.arange(len(seen))))
        raise InputError(f"`called`: expected a step of each module up to {seen[-1]}, but found none of {missing}")
    return np.array([[fit(inputs[labels == j], y, phi_max).theta for y in outputs[labels == j].T] for j in seen])


def fit_parser(words: ArrayLike, parses: ArrayLike, *, k: int, tokens: int) -> Indices:
    """The `parser` for k modules with the fewest wrong steps on these words.

    A tie, as for a step that was never seen, goes to the module that the token calls most, and then to the lowest.
    """
    k, tokens = count("k", k), count("tokens", tokens)
    read = indices("words", words, ("n", "T"), below=tokens)
    called = indices("parses", parses, read.shape, below=k)
    votes = np.zeros((k + 1, tokens, k))
    np.add.at(votes, (np.insert(called[:, :-1], 0, k, axis=1), read, called), 1)
    parser: Indices = (votes + votes.sum(axis=0) / (read.size + 1)).argmax(axis=-1)
    return parser
