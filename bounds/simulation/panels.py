"""What an experiment yields: curves over a shared axis, as data and as a table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

# Given one trial, it gives the results of all the runs. Each run has a generator of its own, wherever it is made.
Repeat = Callable[[Callable[[np.random.Generator], Any]], list[Any]]
Kind = Literal["observed", "printed", "repaired", "fast"]
Point = Mapping[str, object]


@dataclass(frozen=True)
class Curve:
    """A value is None where a bound promises nothing."""

    label: str
    kind: Kind
    values: Sequence[float | None]


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    x: Sequence[float]
    curves: Sequence[Curve]

    def slope(self, curve: Curve) -> float | None:
        """The least-squares slope on logarithmic axes, through the positive values."""
        logs = np.log([(x, y) for x, y in zip(self.x, curve.values, strict=True) if y])
        return float(np.polyfit(logs[:, 0], logs[:, 1], deg=1)[0]) if len(logs) > 1 else None

    def data(self) -> dict[str, Any]:
        return asdict(self) | {"curves": [asdict(curve) | {"slope": self.slope(curve)} for curve in self.curves]}

    def table(self) -> Iterator[str]:
        rows = [(self.x_label, [*map(_cell, self.x), "slope"])]
        rows += [(it.label, [*map(_cell, it.values), _cell(self.slope(it), ".2f")]) for it in self.curves]
        width = max(len(label) for label, _ in rows)
        yield f"{self.title}: {self.y_label}"
        for label, cells in rows:
            yield f"    {label:{width}}" + "".join(f"{cell:>10}" for cell in cells)


def _cell(value: float | None, style: str = ".3g") -> str:
    return "-" if value is None else format(value, style)


def value(name: str, point: Point) -> float:
    """One of `bounds.paper`'s definitions at a point."""
    from bounds import paper  # It is slow to load, and a worker that only makes runs has no use for it.

    return float(paper.definitions[name].evaluate(point))


def bound_curves(name: str, points: Sequence[Point]) -> list[Curve]:
    return [
        Curve("printed bound", "printed", [value(name, point) for point in points]),
        Curve("repaired bound", "repaired", [value(f"{name}_repaired", point) for point in points]),
    ]


def observed(label: str, values: Iterable[float]) -> Curve:
    return Curve(label, "observed", [float(it) for it in values])
