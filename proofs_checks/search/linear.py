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


def nonnegative_solution(columns: Sequence[Column], target: Column, least: Hashable = None) -> list[Rational] | None:
    """The row that is called `least` is no equation: its total is to be as small as can be."""
    rows: dict[Hashable, int] = {least: 0}
    entries = [
        (rows.setdefault(key, len(rows)), j, c)
        for j, column in enumerate([*columns, target])
        for key, c in column.items()
        if c
    ]
    if not all(1 / FLOAT_RANGE < abs(c) < FLOAT_RANGE for *_, c in entries):
        return None
    down, across = (np.array([entry[axis] for entry in entries], dtype=int) for axis in (0, 1))
    values, is_cost = np.array([float(c) for *_, c in entries]), down == 0
    prices = np.bincount(across[is_cost], values[is_cost], len(columns) + 1)
    down, across = down[~is_cost] - 1, across[~is_cost]
    values, scales = _balanced(down, across, values[~is_cost], len(columns) + 1)
    costs = np.ones(len(columns)) if least is None else (prices[:-1] + 1e-6) / scales[:-1]
    support = _support(down, across, values, len(rows) - 1, costs)
    if support is None:
        return None
    places = {j: place for place, j in enumerate([*support, len(columns)])}
    used = [(i, places[j], c) for i, j, c in entries if i and j in places]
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


def _balanced(down: Any, across: Any, values: Any, width: int) -> tuple[Any, Any]:
    """Entries near 1, since HiGHS takes a tiny one for zero; and what each column was divided by."""
    scales = np.ones(width)
    for line in (down, across, down, across):
        means = np.exp(np.bincount(line, np.log(np.abs(values)), width) / np.bincount(line, None, width).clip(1))
        values, scales = values / means[line], scales * means if line is across else scales
    return values, scales


def _support(down: Any, across: Any, values: Any, height: int, costs: Any) -> list[int] | None:
    """The entries come column by column, and the last column is the target."""
    width = len(costs)
    is_target = across == width
    program = highspy.HighsLp()
    program.num_row_, program.num_col_ = height, width
    program.col_cost_, program.col_lower_, program.col_upper_ = costs, np.zeros(width), np.full(width, np.inf)
    program.row_lower_ = program.row_upper_ = np.bincount(down[is_target], values[is_target], height).astype(float)
    program.a_matrix_.start_ = np.searchsorted(across, np.arange(width + 1))
    program.a_matrix_.index_, program.a_matrix_.value_ = down[~is_target], values[~is_target]
    solver = _solver()
    solver.passModel(program)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return [j for j, weight in enumerate(solver.getSolution().col_value) if weight > 0]
