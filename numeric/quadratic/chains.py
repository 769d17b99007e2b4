"""Markov chains of tokens, and how a shift in each step compounds over a word (Appendix B)."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from numeric.quadratic.arguments import Array, Indices, Seed, count, floats, generator, magnitude
from symbolic.errors import InputError

_MOST_WORDS = 2**22


class MarkovChain:
    """Words over the tokens 0, 1, ...: the first has the law `start`, and the one after z the law `transitions[z]`."""

    def __init__(self, start: ArrayLike, transitions: ArrayLike) -> None:
        self.start = _laws("start", start, ("tokens",))
        self.transitions = _laws("transitions", transitions, (len(self.start), len(self.start)))

    def sample(self, n: int, T: int, rng: Seed) -> Indices:
        """n words of length T, as rows."""
        draws = generator(rng).random((count("n", n), count("T", T)))
        cumulative = np.vstack([self.transitions, self.start]).cumsum(axis=1)
        cumulative /= cumulative[:, -1:]  # Ending at exactly 1, no draw can reach a token of probability 0.
        words, previous = np.empty(draws.shape, np.intp), np.full(len(draws), -1)
        for t in range(draws.shape[1]):
            previous = words[:, t] = (cumulative[previous] <= draws[:, t, None]).sum(axis=1)
        return words

    def shifted(self, shift: float, toward: ArrayLike) -> MarkovChain:
        """Each token is instead drawn from the law `toward` with probability shift/2, which meets Assumption B.3."""
        share, law = magnitude("shift", shift) / 2, _laws("toward", toward, self.start.shape)
        if share > 1:
            raise InputError(f"`shift`: expected at most 2, but found {shift!r}")
        return MarkovChain((1 - share) * self.start + share * law, (1 - share) * self.transitions + share * law)

    def total_variation(self, other: MarkovChain, T: int) -> float:
        """The sum of |p(w) - q(w)| over all words of length T. As in the paper it is not halved, and is at most 2."""
        tokens, T = len(self.start), count("T", T)
        if not isinstance(other, MarkovChain) or len(other.start) != tokens:
            raise InputError(f"`other`: expected a `MarkovChain` with {tokens} tokens")
        if T * math.log2(max(tokens, 2)) > math.log2(_MOST_WORDS):
            raise InputError(f"`T`: expected at most {_MOST_WORDS:,} words to sum over, but found {tokens}^{T}")
        return float(np.abs(self._word_law(T) - other._word_law(T)).sum())

    def _word_law(self, T: int) -> Array:
        law = self.start
        for _ in range(T - 1):
            law = (law.reshape(-1, len(self.start), 1) * self.transitions).ravel()
        return law


def _laws(name: str, value: ArrayLike, shape: tuple[int | str, ...]) -> Array:
    laws = floats(name, value, shape)
    totals = laws.sum(axis=-1, keepdims=True)
    if laws.min() < 0 or np.abs(totals - 1).max() > 1e-6:
        raise InputError(f"`{name}`: expected probabilities that sum to 1{' in each row' * (laws.ndim > 1)}")
    normalised: Array = laws / totals
    return normalised
