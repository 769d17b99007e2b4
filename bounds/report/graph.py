"""Where each statement stands in the dependency graph: to the right of all that it rests on."""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import TopologicalSorter
from statistics import fmean
from typing import NamedTuple

WIDTH, HEIGHT = 186, 20
_COLUMN, _ROW = 216, 25
_LEAST_COLUMNS = 5


class Layout(NamedTuple):
    corners: dict[int, tuple[int, int]]
    edges: list[tuple[int, int, str]]  # From, to, and the curve.
    width: int
    height: int


def layout(supports: Sequence[Sequence[int]], urgency: Sequence[int]) -> Layout:
    """Connected parts are packed from the top, the most urgent first."""
    order = list(TopologicalSorter(dict(enumerate(supports))).static_order())
    users: list[list[int]] = [[] for _ in supports]
    depth, parts = dict[int, int](), {node: [node] for node in order}
    for node in order:
        depth[node] = 1 + max((depth[it] for it in supports[node]), default=-1)
        for other in supports[node]:
            users[other].append(node)
            if parts[other] is not parts[node]:
                joined = parts[other] + parts[node]
                parts.update(dict.fromkeys(joined, joined))
    for node in reversed(order):  # A step moves up to its first use, which keeps edges short.
        depth[node] = min((depth[it] - 1 for it in users[node]), default=depth[node])
    free = [0] * max(_LEAST_COLUMNS, max(depth.values()) + 1)  # The first free row of each column.
    corners: dict[int, tuple[int, int]] = {}
    distinct = {id(part): part for part in parts.values()}.values()
    for part in sorted(distinct, key=lambda part: (len(part) == 1, min(urgency[it] for it in part), min(part))):
        rows = _rows(part, depth, users)
        wide = 1 + max(depth[it] for it in part)
        first = min(range(len(free) - wide + 1), key=lambda column: max(free[column : column + wide]))
        top = max(free[first : first + wide])
        corners |= {it: ((first + depth[it]) * _COLUMN + 1, (top + rows[it]) * _ROW + 1) for it in part}
        free[first : first + wide] = [top + max(rows.values()) + 1] * wide
    edges = []
    for node, below in enumerate(supports):
        for other in below:
            (x, y), (u, v) = corners[other], corners[node]
            x, y, v = x + WIDTH, y + HEIGHT // 2, v + HEIGHT // 2
            edges.append((other, node, f"M{x} {y}C{x + 18} {y} {u - 18} {v} {u} {v}"))
    return Layout(corners, edges, max(x for x, _ in corners.values()) + WIDTH + 1, max(free) * _ROW)


def _rows(part: list[int], depth: dict[int, int], users: list[list[int]]) -> dict[int, int]:
    """From right to left, each column is ordered by the rows of what uses it."""
    columns = [
        [it for it in sorted(part) if depth[it] == level] for level in range(max(map(depth.__getitem__, part)) + 1)
    ]
    tallest, rows = max(map(len, columns)), dict[int, int]()
    for column in reversed(columns):
        wanted = {it: fmean(rows[user] for user in users[it]) if users[it] else tallest for it in column}
        row = -1
        for place, node in enumerate(sorted(column, key=wanted.__getitem__)):
            row = max(row + 1, min(round(wanted[node]) if users[node] else 0, tallest - len(column) + place))
            rows[node] = row
    return rows
