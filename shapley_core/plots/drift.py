"""One column's rows in the training table and in new rows."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.errors import unknown
from shapley_core.plots import theme
from shapley_core.presentation.drift import Drift
from shapley_core.presentation.numbers import percent

MOST_LEVELS, LONGEST_NAME = 8, 24
BAR = 0.36  # of a row's height


def drift(frame: pd.DataFrame, feature: str | None = None) -> go.Figure:
    """The share of the rows in each level or range of a column, before and after.

    Parameters
    ----------
    frame : from `followups.drift`.
    feature : one of its columns; by default the first, which shifted most.

    Examples
    --------
    >>> later = explain(houses, "price", result.feature_names, rows=houses.assign(area=99))
    >>> plots.drift(followups.drift(later)).layout.title.text
    'area'
    """
    about = Drift.of(frame)
    if (name := frame.index[0] if feature is None else feature) not in about.histograms:
        raise unknown("column", name, about.histograms)
    histogram = about.histograms[name]
    shares, bands = np.array([histogram.before, histogram.after]), np.arange(len(histogram.labels))
    subtitle = "share of the rows"
    if not histogram.is_ordered and len(bands) > MOST_LEVELS:
        subtitle += f" · the {MOST_LEVELS} of {len(bands)} levels that moved most"
        bands = np.argsort(-np.abs(shares[1] - shares[0]), kind="stable")[:MOST_LEVELS]
    labels = [theme.wrapped(histogram.labels[band], 24, 2) for band in bands]
    figure = theme.new_figure(
        histogram.shown,
        subtitle,
        120 + len(labels) * max(theme.row_height(labels or [""]), 34),
        xaxis={"range": [0, 1.18 * shares.max(initial=0.01)], "visible": False},
        yaxis=theme.label_axis(labels),
        showlegend=True,
    )
    colours = theme.FAINT, theme.ACCENT
    for side, own, colour in zip(about.names, shares[:, bands], colours, strict=True):
        texts = [percent(round(share, 9)) for share in own]
        name = theme.literal(theme.shortened(side, LONGEST_NAME))
        figure.add_trace(
            theme.bars(own, texts, colour, name=name, textfont_size=11, hoverinfo="skip")
        )
    return figure.update_layout(barmode="group", bargap=1 - 2 * BAR, legend_itemclick=False)
