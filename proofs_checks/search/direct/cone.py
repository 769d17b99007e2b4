"""An exact simplex method for programs so small that handing them to HiGHS takes longer than solving them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from proofs_checks.search.direct.packed import UNIT, Packed

Row = dict[int, Any]  # A rational that is not 0 for each column.


class Budget:
    """Counts the arithmetic that is left."""

    def __init__(self, operations: int) -> None:
        self.left = operations


def cancelling(columns: Sequence[Packed], wanted: Collection[int], budget: Budget) -> Row | None:
    """Positive weights for some columns, one of the `wanted` among them, with which they add up to 0."""
    rows, usable = _rows(columns)
    gain: Row = {j: UNIT[0] for j in wanted if j in usable}
    if not gain:
        return None
    # Every right side is 0, so any basis is feasible. A row says what its basic column's weight is in the others'.
    basis: dict[int, Row] = {}
    rows.sort(key=len, reverse=True)
    while rows:
        if row := rows.pop():
            j = min(row, key=lambda j: len(columns[j]))
            _pivot(row, j, [gain, *rows, *basis.values()], budget)
            basis[j] = row
    while budget.left > 0:
        # The least column enters and the least leaves, which is Bland's rule against cycling.
        entering = min((j for j, c in gain.items() if c > 0), default=None)
        if entering is None:
            break
        leaving = min((j for j, row in basis.items() if row.get(entering, 0) < 0), default=None)
        if leaving is None:
            return {entering: UNIT[0]} | {j: row[entering] for j, row in basis.items() if entering in row}
        row = basis.pop(leaving)
        row[leaving] = -UNIT[0]
        _pivot(row, entering, [gain, *basis.values()], budget)
        basis[entering] = row
    return None


def _rows(columns: Sequence[Packed]) -> tuple[list[Row], set[int]]:
    """Without the columns that have a term which no other can cancel."""
    rows: dict[int, Row] = {}
    for j, column in enumerate(columns):
        for monomial, c in column.items():
            rows.setdefault(monomial, {})[j] = c
    usable, pending = set(range(len(columns))), set(rows)
    while pending:
        row = rows[pending.pop()]
        if row and not min(row.values()) < 0 < max(row.values()):
            for j in list(row):
                usable.remove(j)
                pending.update(columns[j])
                for monomial in columns[j]:
                    del rows[monomial][j]
    return list(rows.values()), usable


def _pivot(row: Row, j: int, others: list[Row], budget: Budget) -> None:
    """Solve the row for column j, and put that into the others."""
    factor = -1 / row.pop(j)
    for k in row:
        row[k] *= factor
    for other in others:
        if weight := other.pop(j, None):
            budget.left -= len(row)
            for k, c in row.items():
                if total := other.pop(k, 0) + weight * c:
                    other[k] = total
