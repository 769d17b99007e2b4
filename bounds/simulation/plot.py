"""Panels drawn side by side. A figure is made without pyplot, so it needs no display."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bounds.simulation.panels import Panel
from symbolic.errors import InputError
from symbolic.files import write_whole

_FORMATS = (".png", ".svg", ".pdf")
# Colours that stay distinct with colour blindness. Markers are hollow and differ in size, since curves may coincide.
_BOUNDS = {"printed": ("#D55E00", "--"), "repaired": ("#0072B2", "-."), "fast": ("#009E73", ":")}
_OBSERVED = (("black", "o", 5), ("#CC79A7", "s", 9), ("#E69F00", "D", 8), ("#777777", "^", 7))


def require_writable(out: Path) -> None:
    if out.suffix.lower() not in _FORMATS:
        raise InputError(f"{out}: expected --out to end in one of {', '.join(_FORMATS)}")
    if not out.parent.is_dir():
        raise InputError(f"{out}: cannot write the plot: there is no folder `{out.parent}`")
    write_whole(out, b"", is_trial=True)


def draw(panels: Sequence[Panel], out: Path) -> None:
    figure = Figure(figsize=(5.5 * len(panels), 5.2), layout="constrained")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        _draw_panel(axes, panel)
    figure.savefig(image := BytesIO(), format=out.suffix[1:].lower(), dpi=110)
    write_whole(out, image.getvalue())


def _draw_panel(axes: Axes, panel: Panel) -> None:
    styles = cycle(_OBSERVED)
    for curve in panel.curves:
        values = [value or np.nan for value in curve.values]
        if curve.kind == "observed":
            colour, marker, size = next(styles)
            axes.plot(panel.x, values, color=colour, marker=marker, ms=size, mfc="none", lw=1, label=curve.label)
        else:
            colour, dashes = _BOUNDS[curve.kind]
            axes.plot(panel.x, values, color=colour, linestyle=dashes, lw=2, label=curve.label)
    scale = "log" if max(panel.x) > 20 * min(panel.x) else "linear"
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label, xscale=scale, yscale="log")
    axes.grid(alpha=0.25)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2, frameon=False)
