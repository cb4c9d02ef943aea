"""The actual outcome by two columns. Lines that are not parallel show them working together."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.presentation.pairs import Pair, outcome, outcome_name
from shapley_core.presentation.units import Units
from shapley_core.support.words import counted

HEIGHT = 360
LOW_TO_HIGH = [colour for _, colour in theme.LOW_TO_HIGH]


def pair_lines(pair: Pair, units: Units) -> go.Figure:
    along, lines = pair.along, pair.lines
    places = np.flatnonzero(~np.isnan(pair.means).all(axis=0))  # those with enough rows
    labels = [
        theme.wrapped(along.labels[at].removeprefix("from " * along.is_ordered), 12, 2)
        for at in places
    ]
    figure = theme.new_figure(
        pair.title,
        "what actually happened, with nothing held equal",
        HEIGHT,
        xaxis=theme.label_axis(labels, down=False) | {"title": theme.wrapped(along.name, 52, 1)},
        yaxis=theme.units_axis(units, "", pair.means, (0.1, 0.1), effects=False),
        showlegend=True,
    )
    figure.layout.yaxis.title.text = theme.wrapped(outcome_name(units).removeprefix("the "), 30, 2)
    figure.update_layout(legend_title_text=theme.wrapped(lines.name, 40, 1))
    colours = LOW_TO_HIGH if lines.is_ordered and len(lines.labels) == 3 else theme.CATEGORIES
    for label, means, counts, colour in zip(
        lines.labels, pair.means[:, places], pair.counts[:, places], colours, strict=False
    ):
        if len(shown := np.flatnonzero(~np.isnan(means))):
            figure.add_scatter(
                x=shown,
                y=means[shown],
                name=theme.wrapped(label, 24, 1),
                mode="lines+markers",
                line={"color": colour, "width": 2.5},
                marker_size=8,
                hovertext=[
                    f"{outcome(means[at], units)}, in {counted(counts[at], 'row')}" for at in shown
                ],
                hoverinfo="text",
            )
    return figure
