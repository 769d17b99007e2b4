"""Exact non-negative solutions of linear equations. HiGHS picks the columns, and exact algebra their weights."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import Any

import flint
import highspy
import numpy as np
from gmpy2 import mpq

from proofs_checks.search.algebra import Rational

Column = Mapping[Any, Rational]
FLOAT_RANGE = 1e150


@cache
def _solver() -> Any:
    solver = highspy.Highs()
    for option, value in {"output_flag": False, "threads": 1, "presolve": "off", "small_matrix_value": 1e-12}.items():
        solver.setOptionValue(option, value)
    return solver


def nonnegative_solution(columns: Sequence[Column], target: Column) -> list[Rational] | None:
    rows: dict[Hashable, int] = {}
    entries = [
        (rows.setdefault(key, len(rows)), j, c)
        for j, column in enumerate([*columns, target])
        for key, c in column.items()
        if c
    ]
    if not all(1 / FLOAT_RANGE < abs(c) < FLOAT_RANGE for *_, c in entries):
        return None
    down, across = (np.array([entry[axis] for entry in entries], dtype=int) for axis in (0, 1))
    values = _balanced(down, across, np.array([float(c) for *_, c in entries]))
    support = _support(down, across, values, len(rows), len(columns))
    if support is None:
        return None
    places = {j: place for place, j in enumerate([*support, len(columns)])}
    used = [(i, places[j], c) for i, j, c in entries if j in places]
    heights = {i: height for height, i in enumerate(dict.fromkeys(i for i, _, _ in used))}
    exact = flint.fmpq_mat(len(heights), len(places))
    for i, j, c in used:
        exact[heights[i], j] = flint.fmpq(int(c.numerator), int(c.denominator))
    reduced, rank = exact.rref()
    weights = [mpq(0)] * len(columns)
    for i in range(rank):
        leading = next(place for place in range(len(support) + 1) if reduced[i, place])
        value = reduced[i, len(support)]
        if leading == len(support) or value < 0:
            return None
        weights[support[leading]] = mpq(int(value.p), int(value.q))
    return weights


def _balanced(down: Any, across: Any, values: Any) -> Any:
    """Rows and columns scaled so that their entries are near 1: HiGHS takes a tiny entry for zero."""
    for line in (down, across, down, across):
        means = np.bincount(line, np.log(np.abs(values))) / np.bincount(line).clip(1)
        values = values / np.exp(means[line])
    return values


def _support(down: Any, across: Any, values: Any, height: int, width: int) -> list[int] | None:
    """The entries come column by column, and the last column is the target."""
    is_target = across == width
    program = highspy.HighsLp()
    program.num_row_, program.num_col_ = height, width
    program.col_cost_, program.col_lower_, program.col_upper_ = np.ones(width), np.zeros(width), np.full(width, np.inf)
    program.row_lower_ = program.row_upper_ = np.bincount(down[is_target], values[is_target], height).astype(float)
    program.a_matrix_.start_ = np.searchsorted(across, np.arange(width + 1))
    program.a_matrix_.index_, program.a_matrix_.value_ = down[~is_target], values[~is_target]
    solver = _solver()
    solver.passModel(program)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return [j for j, weight in enumerate(solver.getSolution().col_value) if weight > 0]
