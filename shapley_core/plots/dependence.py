"""A feature's own value against its Shapley value."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.data.association import spread_explained
from shapley_core.data.columns import kind_of, level_name, levels_of, to_numbers
from shapley_core.explanation import Choice, Explanation
from shapley_core.plots import theme
from shapley_core.plots.dots import add_dots, add_selected, dots_of, sample_note, swarm_offsets
from shapley_core.plots.value_axis import ValueAxis, padded_range, within_reach
from shapley_core.plots.zoom_ticks import add_zoom_ticks
from shapley_core.presentation import findings, numbers
from shapley_core.presentation.run import basis_of
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats, Ints, Mask, some_rows
from shapley_core.support.words import counted

MOST_ROWS = 2_000
MOST_STRIPS = 24  # every hour of a day
CANDIDATE_COLOURS = 12
HEIGHT = 480


def dependence(
    result: Explanation,
    feature: Choice = None,
    output: Choice = None,
    *,
    colour: Choice = None,
    row: int | None = None,
    log: bool = False,
) -> go.Figure:
    """A feature's own value against its Shapley value. Outliers start out of view.

    Parameters
    ----------
    result : a finished run.
    feature : a name or a position, or one column of a group; by default the most important.
    output : a class, by name or position; by default the event.
    colour : another feature; by default the one that best explains the vertical scatter.
    row : a position from 0, to mark.
    log : whether to space the feature's values by their logarithm.

    Examples
    --------
    >>> plots.dependence(result, "built").layout.xaxis.title.text
    'built'
    """
    (feature, name), output = result.column_index(feature), result.output_index(output)
    column = result.data[name]
    values = ValueAxis.of(column, result.request, log=log)
    by = (
        strongest_interaction(result, feature, output)
        if colour is None
        else result.feature_index(colour)
    )
    sample = some_rows(len(column), MOST_ROWS)
    rows = sample if row is None else np.union1d(sample, [result.row_index(row)])
    effects = result.values[rows, feature, output]
    if kind_of(column) == "category":
        order = levels_of(result.request.table[name])
        x, axis = _in_strips(column.iloc[rows].rename(values.name), effects, order)
        near = np.ones(len(rows), bool)
    else:
        x, near, axis = _along_a_line(values, rows)

    units = Units.of(result, output)
    figure = theme.new_figure(
        "Value against effect",
        basis_of(result) + sample_note(result, sample),
        HEIGHT,
        xaxis=axis,
        yaxis=theme.units_axis(units, "effect on", effects),
    )
    add_zoom_ticks(figure, "yaxis", effects, partial(units.ticks, effects=True))
    if log:
        values.add_zoom_ticks(figure)
    dots, key = dots_of(result, rows, feature, output, by)
    colour_name = "" if by is None else result.shown_names[by]
    add_dots(figure, dots.assign(x=x, y=effects), colour_name, key)
    figure.update_layout(legend_title_text=theme.wrapped(colour_name) if key else None)
    theme.guide(figure, y=0)
    marked = -1 if row is None else result.row_index(row)
    _zoom_in(figure, x, effects, near, rows == marked)
    if row is not None:
        at, name = np.searchsorted(rows, marked), findings.row_name(result, row)
        add_selected(figure, [pd.Series(x).iloc[at]], [effects[at]], name)
    return figure


def strongest_interaction(result: Explanation, feature: int, output: int) -> int | None:
    own, rows = result.column_of(feature), some_rows(len(result.data), MOST_ROWS)
    others = [other for other in result.ranking(output) if other != feature]
    effects = result.values[rows, feature, output]
    explained = {
        other: spread_explained(effects, own.iloc[rows], column.iloc[rows])
        for other in others[:CANDIDATE_COLOURS]
        if own is not None and (column := result.column_of(other)) is not None
        if column.iloc[rows].nunique() > 1
    }
    return max(explained, key=explained.__getitem__, default=None)


def strip_axis(name: object, levels: list[str]) -> dict[str, Any]:
    labels = [theme.wrapped(level, 14 if len(levels) < 7 else 24, 2) for level in levels]
    return {**theme.label_axis(labels, down=False), "title": {"text": theme.wrapped(name, 52)}}


def _along_a_line(axis: ValueAxis, rows: Ints) -> tuple[np.ndarray, Mask, dict[str, Any]]:
    """Each row's x, which rows are no outliers, and the axis. Blanks stand apart, at the left."""
    column = axis.column.iloc[rows]
    if column.isna().all():
        layout = strip_axis(axis.name, [numbers.MISSING])
        return np.zeros(len(rows)), np.ones(len(rows), bool), layout
    x, near = column, np.ones(len(rows), bool)
    if kind_of(column) != "date":
        x = pd.Series(axis.place(to_numbers(column)))
        near = within_reach(x.to_numpy())
    x = x.fillna(x[near].min() - (x[near].max() - x[near].min()) / 12)
    return x.to_numpy(), near, axis.layout("missing values at far left" if column.hasnans else "")


def _zoom_in(figure: go.Figure, x: np.ndarray, y: Floats, near_x: Mask, kept: Mask) -> None:
    """Leaves outliers out of the figure's first view, unless they are `kept`."""
    shown = near_x & within_reach(y) | kept
    if shown.all():
        return
    figure.layout.yaxis.range = padded_range(y[shown])
    if not near_x.all():
        figure.layout.xaxis.range = padded_range(x[shown])
    outside = counted(int((~shown).sum()), "far row is", "far rows are")
    figure.layout.title.subtitle.text += f" · {outside} out of view"


def _in_strips(
    column: pd.Series, effects: Floats, order: list[str]
) -> tuple[np.ndarray, dict[str, Any]]:
    """Each row's x in its level's strip, and the axis. `order` is that of the whole table."""
    common = {level_name(level) for level in column.value_counts().index[:MOST_STRIPS]}
    present = levels_of(column)
    common &= set(present)
    levels = [level for level in dict.fromkeys([*order, *present]) if level in common]
    places = {level: place for place, level in enumerate(levels)}
    strips = np.array([-1 if pd.isna(c) else places.get(level_name(c), -2) for c in column])
    for code, name in ((-2, "(others)"), (-1, f"({numbers.MISSING})")):
        if code in strips:
            strips[strips == code] = len(levels)
            levels.append(name)
    x = strips.astype(float)
    for strip in range(len(levels)):
        x[strips == strip] += swarm_offsets(effects[strips == strip], np.ptp(effects), 70)
    return x, strip_axis(column.name, levels)
