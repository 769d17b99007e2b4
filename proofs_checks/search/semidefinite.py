"""Guess which squares, each times one of some multipliers, add up to a polynomial. Clarabel finds them in floats.

The guess is a set of squares whose cone has the target inside it, so that exact weights can be solved for afterwards.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from proofs_checks.search.algebra import NOUGHT, Monomial, Poly

NEGLIGIBLE = 2e-5  # An eigenvalue this small beside the largest is taken for zero.
MAX_TRACE = 1e4
MAX_REDUCTIONS = 4


class Block(NamedTuple):
    """The multiplier times a sum of squares of combinations of the basis."""

    multiplier: Poly
    basis: list[Poly]


def square_roots(target: Poly, blocks: Sequence[Block]) -> list[list[Poly]] | None:
    """For each block, the polynomials to square."""
    for _ in range(MAX_REDUCTIONS):
        grams = _gram_matrices(target, blocks)
        if grams is None:
            return None
        floor = NEGLIGIBLE * min(1.0, max(np.abs(gram).max(initial=0) for gram in grams))
        spectra = [np.linalg.eigh(gram) for gram in grams]
        if all((values > floor).all() for values, _ in spectra):
            return [_around(gram, block.basis) for gram, block in zip(grams, blocks, strict=True)]
        # Where the target has zeros, every square vanishes there. Keep only the combinations that do.
        blocks = [
            Block(block.multiplier, _rational_span(vectors[:, values > floor].T, block.basis))
            for block, (values, vectors) in zip(blocks, spectra, strict=True)
        ]
    return None


def _largest(poly: Poly) -> Any:
    return max(map(abs, poly.terms.values()), default=1)


def _gram_matrices(target: Poly, blocks: Sequence[Block]) -> list[Any] | None:
    """Positive semidefinite matrices that give the target, with their least eigenvalue as large as can be."""
    import clarabel

    rows: dict[Monomial, int] = {monomial: place for place, monomial in enumerate(target.terms)}
    entries = []
    diagonal: list[float] = []
    for multiplier, basis in blocks:
        scaled = [multiplier * element * (1 / _largest(multiplier)) for element in basis]
        for j, i in zip(*np.tril_indices(len(basis)), strict=True):  # The order and scaling that Clarabel reads.
            for monomial, c in (scaled[i] * basis[j]).expanded:
                entries.append(
                    (float(c) * (1 if i == j else 2**0.5), rows.setdefault(monomial, len(rows)), len(diagonal))
                )
            diagonal.append(float(i == j))
    if not entries:
        return None
    count, height = len(diagonal), len(rows)
    wanted = np.zeros(height)
    wanted[: len(target)] = [float(c / _largest(target)) for c in target.terms.values()]
    # After the equations: the trace, the least eigenvalue, and each matrix less that multiple of the identity.
    entries += [(1.0, height, k) for k in range(count) if diagonal[k]] + [(1.0, height + 1, count)]
    entries += [(-1.0, height + 2 + k, k) for k in range(count)]
    entries += [(1.0, height + 2 + k, count) for k in range(count) if diagonal[k]]
    sizes = [len(block.basis) for block in blocks]
    cones = [clarabel.ZeroConeT(len(rows)), clarabel.NonnegativeConeT(2)]
    cones += [clarabel.PSDTriangleConeT(size) if size > 1 else clarabel.NonnegativeConeT(1) for size in sizes if size]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.max_iter = False, 1, 50
    limits = np.concatenate([wanted, [MAX_TRACE, 1], np.zeros(count)])
    cost = np.append(np.zeros(count), -1)
    quadratic, matrix = _by_columns([], count + 1, count + 1), _by_columns(entries, len(limits), count + 1)
    solution = clarabel.DefaultSolver(quadratic, cost, matrix, limits, cones, settings).solve()
    if "Solved" not in str(solution.status) or not solution.x[-1] > -NEGLIGIBLE:
        return None
    grams, packed = [], np.array(solution.x)
    for size in sizes:
        lower, length = np.zeros((size, size)), size * (size + 1) // 2
        lower[np.tril_indices(size)], packed = packed[:length], packed[length:]
        grams.append((lower + lower.T) / np.where(np.eye(size), 2, 2**0.5))
    return grams


def _by_columns(entries: list[tuple[float, int, int]], height: int, width: int) -> SimpleNamespace:
    """What Clarabel reads of a SciPy CSC matrix. Importing SciPy would take longer than most proofs."""
    ordered = sorted(entries, key=lambda entry: entry[::-1])
    values, down, across = ([entry[k] for entry in ordered] for k in range(3))
    starts = np.searchsorted(across, np.arange(width + 1)).tolist()
    return SimpleNamespace(shape=(height, width), data=values, indices=down, indptr=starts, has_canonical_format=True)


def _combined(weights: Sequence[Any], basis: Sequence[Poly]) -> Poly:
    return sum((element * weight for weight, element in zip(weights, basis, strict=True)), NOUGHT)


def _rational_span(vectors: Any, basis: list[Poly]) -> list[Poly]:
    """In echelon form a rational subspace has rational entries, and so they can be guessed."""
    vectors = vectors.copy()
    for row in range(len(vectors)):
        pivot = np.abs(vectors[row]).argmax()
        vectors[row] /= vectors[row, pivot]
        others = np.arange(len(vectors)) != row
        vectors[others] -= np.outer(vectors[others, pivot], vectors[row])
    return [_combined([_plain(x) for x in vector], basis) for vector in vectors]


def _plain(x: float) -> Any:
    guesses = (Fraction(x).limit_denominator(most) for most in (1, 4, 12, 60, 1000))
    return mpq(next(guess for guess in guesses if abs(guess - x) < 2e-3))


def _around(gram: Any, basis: list[Poly]) -> list[Poly]:
    """With Cholesky's factors as the basis the matrix is nearly the identity, and so diagonally dominant."""
    if len(basis) <= 1:
        return basis
    least = np.linalg.eigvalsh(gram)[0] ** 0.5
    unit = 2 ** max(0, int(np.log2(8 * len(basis) / least)))
    factors = [_combined([mpq(round(x * unit), unit) for x in row], basis) for row in np.linalg.cholesky(gram).T]
    return factors + [a + b * sign for a, b in combinations(factors, 2) for sign in (1, -1)]
