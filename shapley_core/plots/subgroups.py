"""What differs at the same make-up, level by level."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.errors import ShapleyError, unknown
from shapley_core.plots import theme
from shapley_core.presentation.subgroups import Profile, Subgroups
from shapley_core.support.arrays import Ints

MOST_LEVELS = 12


def subgroups(frame: pd.DataFrame, feature: str | None = None) -> go.Figure:
    """The remainder in each level or range of a column, with the subgroup marked.

    Parameters
    ----------
    frame : from `followups.subgroups`. If it is empty, the most important column is drawn.
    feature : one in the frame; by default the first.

    Examples
    --------
    >>> harbour = result.data["district"] == "harbour"
    >>> plots.subgroups(followups.subgroups(result, ~harbour, harbour)).layout.title.text
    'At the same make-up, by area'
    """
    about = Subgroups.of(frame)
    if not (profiles := {profile.column: profile for profile in about.profiles}):
        raise ShapleyError("There are too few rows to compare the sides level by level.")
    if feature is not None and feature not in profiles:
        raise unknown("subgroup's feature", feature, profiles)
    profile, rounding = profiles[feature or next(iter(profiles))], about.rounding
    bands = _pictured(profile)
    amounts, margins = np.array(profile.amounts)[bands], np.array(profile.margins)[bands]
    lows, highs = amounts - margins, amounts + margins
    names = [theme.wrapped(profile.labels[band], 28, 2) for band in bands]
    counts = ["{1:,} against {0:,} rows".format(*profile.rows[band]) for band in bands]
    labels = list(map("{} ({})".format, names, counts))
    subtitle = "{1} against {0}".format(*about.names)
    if is_alike := not any(profile.stands_out):
        subtitle += "; none clearly differs from their average (dotted)"
    if len(bands) < len(profile.labels):
        subtitle += f" · the highest and lowest of {len(profile.labels)} levels"
    overall = float(np.dot(profile.shares, profile.amounts))
    ends = np.concatenate([lows, highs, [0, overall]])
    figure = theme.new_figure(
        f"At the same make-up, by {profile.shown}",
        subtitle,
        170 + len(labels) * max(theme.row_height(labels), 36),
        xaxis=theme.units_axis(rounding.units, "difference in", ends, (0.04, 0.3)),
        yaxis=theme.label_axis(labels),
        showlegend=True,
    )
    ranges = map(rounding.with_range, amounts, lows, highs)
    colours = [
        theme.by_sign(amount) if profile.stands_out[band] else theme.MUTED
        for amount, band in zip(amounts, bands, strict=True)
    ]
    figure.add_trace(theme.bands(lows, highs))
    figure.add_scatter(
        x=amounts.tolist(),
        y=list(range(len(bands))),
        mode="markers",
        marker={"color": colours, "size": 13},
        hovertext=list(map("{}<br>{}".format, labels, ranges)),
        hoverinfo="text",
        showlegend=False,
    )
    figure.add_trace(
        theme.labels_at(highs, [rounding.effect(each, short=True) for each in amounts])
    )
    theme.guide(figure, x=0)
    if is_alike:
        theme.guide(figure, "dot", x=overall)
    return figure.update_layout(legend_itemclick=False)


def _pictured(profile: Profile) -> Ints:
    if len(profile.labels) <= MOST_LEVELS:
        return np.arange(len(profile.labels))
    order = np.argsort(profile.amounts)[::-1]
    return np.append(order[: MOST_LEVELS // 2], order[-MOST_LEVELS // 2 :])
