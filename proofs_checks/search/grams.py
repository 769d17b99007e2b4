"""Guess which squares, beside some fixed columns, add up to a target. Clarabel finds their Gram matrices in floats.

The guess is a set of squares whose cone has the target inside it, so that exact weights can be solved for afterwards.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from types import SimpleNamespace
from typing import Any

import numpy as np

from proofs_checks.search.linear import FLOAT_RANGE

Polynomial = dict[Any, Any]  # A rational for each monomial, of any kind.
Table = Sequence[Sequence[Polynomial]]  # The products of the elements of a basis. It is symmetric.
Root = list[Fraction]  # A weight for each element.

_NEGLIGIBLE = 2e-5  # An eigenvalue this small is taken for zero.
_MAX_TRACE = 1e3
_MOST_REDUCTIONS = 4


def pairs(size: int) -> list[Root]:
    """Each element, and the sum and the difference of each two."""
    return list(map(list, _paired(_exact(np.eye(size, dtype=int)))))


def roots(target: Polynomial, columns: Sequence[Polynomial], tables: Sequence[Table]) -> list[list[Root]] | None:
    """For each table, the combinations to square."""
    rows: dict[object, int] = {}
    for poly in (target, *columns, *(poly for table in tables for line in table for poly in line)):
        for monomial, c in poly.items():
            rows.setdefault(monomial, len(rows))
            if not 1 / FLOAT_RANGE < max(c, -c) < FLOAT_RANGE:
                return None

    def dense(poly: Polynomial) -> Any:
        vector = np.zeros(len(rows))
        vector[[rows[monomial] for monomial in poly]] = list(map(float, poly.values()))
        return vector

    wanted = _unit(dense(target))
    fixed = np.array([_unit(dense(poly)) for poly in columns]).reshape(-1, len(rows))
    whole = [_unit(np.array([list(map(dense, line)) for line in table])) for table in tables]
    spans = [_exact(np.eye(len(table), dtype=int)) for table in tables]
    guess = None
    for _ in range(_MOST_REDUCTIONS):
        parts = [(span.astype(float), it) for span, it in zip(spans, whole, strict=True)]
        solution = _centre(wanted, fixed, [np.einsum("ai,bj,ijr->abr", s, s, it, optimize=True) for s, it in parts])
        if solution is None:
            break
        weights, grams = solution
        spectra = [np.linalg.eigh(gram) for gram in grams]
        least = min(values.min(initial=1) for values, _ in spectra)
        if least > _NEGLIGIBLE / 100:  # It is kept in case the small eigenvalues turn out not to be zeros.
            guess = [_around(gram, span).tolist() for gram, span in zip(grams, spans, strict=True)]
        if least > _NEGLIGIBLE:
            break
        # Where the target has zeros, every square vanishes there. Keep only the combinations that do.
        fixed = fixed[weights > _NEGLIGIBLE / 100]
        ranges = (vectors[:, values > _NEGLIGIBLE].T for values, vectors in spectra)
        spans = [_rational_span(it @ span.astype(float)) for it, span in zip(ranges, spans, strict=True)]
    return guess


def _unit(array: Any) -> Any:
    return array / (np.abs(array).max(initial=0) or 1)


def _exact(array: Any) -> Any:
    return np.array([Fraction(x) for x in array.ravel().tolist()], object).reshape(array.shape)


def _centre(wanted: Any, fixed: Any, blocks: Sequence[Any]) -> tuple[Any, list[Any]] | None:
    """Weights and Gram matrices that give the target. With no objective, they are as far inside as can be."""
    import clarabel

    lower = [np.tril_indices(len(block)) for block in blocks]  # The order and scaling that Clarabel reads.
    scales = [np.where(i == j, 1, 2**0.5) for i, j in lower]
    packed = [block[places] * scale[:, None] for block, places, scale in zip(blocks, lower, scales, strict=True)]
    equations = np.concatenate([fixed, *packed])
    trace = np.concatenate([np.ones(len(fixed)), *(i == j for i, j in lower)])
    is_used = (np.abs(equations) > 1e-12).any(axis=0) | (wanted != 0)
    equations, wanted, count = equations[:, is_used], wanted[is_used], len(trace)
    if not count:
        return None
    cones = [clarabel.ZeroConeT(len(wanted)), clarabel.NonnegativeConeT(1 + len(fixed))]
    cones += [
        clarabel.PSDTriangleConeT(len(it)) if len(it) > 1 else clarabel.NonnegativeConeT(1) for it in blocks if len(it)
    ]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.max_iter = False, 1, 40
    matrix = _sparse(np.concatenate([equations, trace[:, None], -np.eye(count)], axis=1))
    limits = np.concatenate([wanted, [_MAX_TRACE], np.zeros(count)])
    solver = clarabel.DefaultSolver(_sparse(np.zeros((count, count))), np.zeros(count), matrix, limits, cones, settings)
    found = np.array(solver.solve().x)
    if not np.abs(found @ equations - wanted).max(initial=0) < _NEGLIGIBLE / 10:
        return None
    weights, *triangles = np.split(found, np.cumsum([len(fixed), *map(len, scales[:-1])]))
    grams = [np.zeros((len(block), len(block))) for block in blocks]
    for gram, places, scale, triangle in zip(grams, lower, scales, triangles, strict=False):
        gram[places] = gram.T[places] = triangle / scale
    return weights, grams


def _sparse(columns: Any) -> SimpleNamespace:
    """What Clarabel reads of a SciPy CSC matrix. Importing SciPy would take longer than most proofs."""
    across, down = np.nonzero(np.abs(columns) > 1e-12)
    starts = np.searchsorted(across, np.arange(len(columns) + 1)).tolist()
    values, shape = columns[across, down].tolist(), columns.shape[::-1]
    return SimpleNamespace(shape=shape, data=values, indices=down.tolist(), indptr=starts, has_canonical_format=True)


def _rational_span(vectors: Any) -> Any:
    """In echelon form a rational subspace has rational entries, and so they can be guessed."""
    for row in range(len(vectors)):
        pivot = np.abs(vectors[row]).argmax()
        vectors[row] /= vectors[row, pivot]
        others = np.arange(len(vectors)) != row
        vectors[others] -= np.outer(vectors[others, pivot], vectors[row])
    return np.array([_plain(x) for x in vectors.ravel().tolist()], object).reshape(vectors.shape)


def _plain(x: float) -> Fraction:
    guesses = (Fraction(x).limit_denominator(most) for most in (1, 4, 12, 60, 1000))
    return next(guess for guess in guesses if abs(guess - x) < 3e-3)


def _paired(basis: Any) -> Any:
    return np.array([*basis, *(a + sign * b for a, b in combinations(basis, 2) for sign in (1, -1))], object)


def _around(gram: Any, span: Any) -> Any:
    """Rounded Cholesky factors leave a remainder that is diagonally dominant, which squares of pairs can give."""
    if len(span) <= 1:
        return span
    values = np.linalg.eigvalsh(gram)
    factors = np.linalg.cholesky(gram - values[0] / 2 * np.eye(len(span))).T
    unit = 2 ** max(0, int(np.log2(8 * len(span) * values[-1] ** 0.5 / values[0])))
    return np.concatenate([_paired(span), _exact(np.round(factors * unit) / unit) @ span])
