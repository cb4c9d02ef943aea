"""Finer ticks for an axis whose labels are not its stored numbers, which Plotly cannot make itself.

They travel in the layout's `meta`, and `zoom_ticks.js` puts up those that suit the view.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from shapley_core.support.arrays import Floats

HALVINGS = 6


def add_zoom_ticks(
    figure: go.Figure,
    name: str,
    values: Floats,
    ticks_between: Callable[[float, float], dict[float, str]],
) -> None:
    """Adds finer ticks to the named axis, on which `values` are drawn, unless it is plain."""
    axis = figure.layout[name]
    if axis.tickvals is None or not np.ptp(values):
        return
    usual = list(zip(axis.tickvals, axis.ticktext, strict=True))
    ladder = [usual]
    for halvings in range(1, HALVINGS + 1):
        edges = np.linspace(values.min(), values.max(), 2**halvings + 1)
        ticks = {at: text for at, text in usual if not edges[0] <= at <= edges[-1]}
        for low, high in pairwise(edges):
            ticks |= {
                at: text for at, text in ticks_between(low, high).items() if low <= at <= high
            }
        ladder.append(sorted(ticks.items()))
    figure.layout.meta = (figure.layout.meta or {}) | {name: ladder}
