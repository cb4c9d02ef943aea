"""Every row's value for every feature."""

from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.explanation import Choice, Explanation
from shapley_core.plots import theme
from shapley_core.plots.dots import add_dots, add_selected, dots_of, sample_note, swarm_offsets
from shapley_core.plots.ranked_bars import top_note
from shapley_core.plots.zoom_ticks import add_zoom_ticks
from shapley_core.presentation import findings
from shapley_core.presentation.run import basis_of
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import some_rows

MOST_DOTS = 6_500
FEWEST_ROWS = 200
SLOTS = 160
KEY_WIDTH = 42


def beeswarm(
    result: Explanation, output: Choice = None, *, row: int | None = None, max_display: int = 15
) -> go.Figure:
    """Every row's value for every feature. Long tables draw a sample, and say so.

    Parameters
    ----------
    result : a finished run.
    output : a class, by name or position; by default the event.
    row : a position from 0, to mark on every feature.
    max_display : the most features to show.

    Examples
    --------
    >>> plots.beeswarm(result, row=3).layout.title.text
    'Every row, feature by feature'
    """
    output = result.output_index(output)
    top = result.ranking(output)[: max(max_display, 1)]
    rows = some_rows(len(result.data), max(MOST_DOTS // len(top), FEWEST_ROWS))
    values = result.values[rows][:, top, output]
    parts, labels = [], []
    for place, feature in enumerate(top):
        dots, key = dots_of(result, rows, feature, output, colour=feature)
        offsets = swarm_offsets(values[:, place], np.ptp(values), SLOTS)
        parts.append(dots.assign(x=values[:, place], y=(place + offsets).round(3)))
        labels.append(theme.wrapped(result.shown_names[feature]) + _key(key))

    units = Units.of(result, output)
    figure = theme.new_figure(
        "Every row, feature by feature",
        basis_of(result)
        + top_note(len(top), len(result.feature_names))
        + sample_note(result, rows),
        165 + len(top) * max(theme.row_height(labels), 64 - 2 * len(top), 38),
        xaxis=theme.units_axis(units, "effect on", values),
        yaxis={**theme.label_axis(labels), "showgrid": True},
    )
    add_zoom_ticks(figure, "xaxis", values, partial(units.ticks, effects=True))
    add_dots(figure, pd.concat(parts), "the feature's own value", {})
    theme.guide(figure, x=0)
    if row is not None:
        row = result.row_index(row)
        own, name = result.values[row, top, output].tolist(), findings.row_name(result, row)
        add_selected(figure, own, list(range(len(top))), name)
    return figure


def _key(key: dict[str, str]) -> str:
    """A category's colours, in small lines under its name."""
    lines: list[str] = []
    room, longest = 0, 18 if len(key) <= 4 else 11
    for colour, level in key.items():
        short = theme.shortened(level, longest)
        if (room := room - len(short) - 3) < 0:
            lines.append("")
            room = KEY_WIDTH - len(short) - 3
        lines[-1] += f' <span style="color:{colour}">●</span> {theme.literal(short)}'
    return "".join(f'<br><span style="font-size:11px">{line}</span>' for line in lines)
