"""The labelled horizontal bars that several figures are made of."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats
from shapley_core.theory.intervals import NORMAL_95


def ranked_bars(
    title: str,
    subtitle: str,
    axis_title: str,
    *,
    names: Sequence[object],
    lengths: Floats,
    texts: Sequence[str],
    colours: Sequence[str] | str,
    errors: Floats | None = None,
    spans: tuple[Floats, Floats] | None = None,
    units: Units | None = None,
    floor: float = -np.inf,  # that no length can lie below
) -> go.Figure:
    """A figure of bars, with whiskers for an estimate's `errors` or bands for their `spans`."""
    labels = [theme.wrapped(name) for name in names]
    reach = 0 if errors is None else NORMAL_95 * errors
    ends = np.concatenate(
        [np.maximum(lengths - reach, floor), lengths + reach, [0], *(spans or ())]
    )
    padding = 0.25 if min(lengths) < 0 and not spans else 0.02 * (np.nanmin(ends) < 0), 0.22
    axis = theme.number_axis(axis_title, ends, (padding[0], 0.4) if spans else padding)
    figure = theme.new_figure(
        title,
        subtitle + ("" if errors is None else theme.WHISKERS),
        (160 if spans else 130) + len(labels) * theme.row_height(labels),
        xaxis=theme.units_axis(units, axis_title, ends, padding) if units else axis,
        yaxis=theme.label_axis(labels),
    )
    hover = [f"{label}: {text}" for label, text in zip(labels, texts, strict=True)]
    bars = theme.bars(lengths, texts, colours, width=0.66, hovertext=hover, hoverinfo="text")
    figure.add_trace(bars.update(showlegend=False, textposition="none" if spans else "outside"))
    if spans:
        figure.add_traces([theme.bands(*spans), theme.labels_at(np.fmax(spans[1], 0), texts)])
        figure.update_layout(showlegend=True, legend_itemclick=False)
    if errors is not None:
        figure.add_trace(theme.whiskers(lengths, errors, floor))
    theme.guide(figure, x=0)
    return figure


def top_note(shown: int, total: int) -> str:
    return f" · the top {shown} of {total} features" if shown < total else ""
