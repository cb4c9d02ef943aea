"""A feature's own value against its Shapley value."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.data.association import spread_explained
from shapley_core.data.columns import kind_of, level_name, levels_of, to_numbers
from shapley_core.errors import ShapleyError
from shapley_core.plots import theme
from shapley_core.plots.beeswarm import dots_of, sample_note
from shapley_core.plots.colouring import add_dots, add_selected
from shapley_core.plots.swarm import swarm_offsets
from shapley_core.presentation import findings, numbers
from shapley_core.presentation.run import basis_of
from shapley_core.presentation.units import Units
from shapley_core.result import Choice, Result
from shapley_core.support.arrays import Floats, some_rows

MOST_ROWS = 2_000
MOST_STRIPS = 24  # every hour of a day
CANDIDATE_COLOURS = 12
HEIGHT = 480


def dependence(
    result: Result,
    feature: Choice = None,
    output: Choice = None,
    *,
    colour: Choice = None,
    row: int | None = None,
) -> go.Figure:
    """A feature's own value against its Shapley value.

    Parameters
    ----------
    result : a finished run.
    feature : a name or a position; by default the most important.
    output : a class, by name or position; by default the last.
    colour : another feature; by default the one that best explains the vertical scatter.
    row : a position from 0, to mark.

    Returns
    -------
    A Plotly figure.

    Examples
    --------
    >>> plots.dependence(result, "built").layout.xaxis.title.text
    'built'
    """
    feature, output = result.feature_index(feature), result.output_index(output)
    if (column := result.column_of(feature)) is None:
        raise ShapleyError("A group of columns has no single value to plot. Choose one column.")
    by = most_telling(result, feature, output) if colour is None else result.feature_index(colour)
    sample = some_rows(len(column), MOST_ROWS)
    rows = sample if row is None else np.union1d(sample, [result.row_index(row)])
    effects = result.values[rows, feature, output]
    place = _in_strips if kind_of(column) == "category" else _along_a_line
    x, axis = place(column.iloc[rows], effects)

    figure = theme.new_figure(
        "Value against effect",
        basis_of(result) + sample_note(result, sample),
        HEIGHT,
        xaxis=axis,
        yaxis=theme.units_axis(Units.of(result, output), "effect on", effects),
    )
    dots, key = dots_of(result, rows, feature, output, by)
    colour_name = "" if by is None else result.feature_names[by]
    add_dots(figure, dots.assign(x=x, y=effects), colour_name, key)
    figure.update_layout(legend_title_text=theme.wrapped(colour_name) if key else None)
    theme.guide(figure, y=0)
    if row is not None:
        at, name = np.searchsorted(rows, result.row_index(row)), findings.row_name(result, row)
        add_selected(figure, [pd.Series(x).iloc[at]], [effects[at]], name)
    return figure


def most_telling(result: Result, feature: int, output: int) -> int | None:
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


def value_axis(column: pd.Series) -> dict[str, Any]:
    """For a column of numbers or dates."""
    if kind_of(column) == "date" or column.isna().all():
        return {"title": {"text": theme.wrapped(column.name, 52)}}
    axis = theme.number_axis(str(column.name), to_numbers(column))
    return axis | {"separatethousands": bool(column.max() >= 3_000)}  # spares years


def strip_axis(name: object, levels: list[str]) -> dict[str, Any]:
    labels = [theme.wrapped(level, 14 if len(levels) < 7 else 24, 2) for level in levels]
    return {**theme.label_axis(labels, down=False), "title": {"text": theme.wrapped(name, 52)}}


def _along_a_line(column: pd.Series, effects: Floats) -> tuple[np.ndarray, dict[str, Any]]:
    """Blanks stand apart, to the left of the smallest value."""
    x = column if kind_of(column) == "date" else pd.Series(to_numbers(column))
    if x.isna().all():
        return np.zeros(len(x)), strip_axis(column.name, [numbers.MISSING])
    return x.fillna(x.min() - (x.max() - x.min()) / 12).to_numpy(), _noting_blanks(column)


def _noting_blanks(column: pd.Series) -> dict[str, Any]:
    name = f"{column.name} (missing values at far left)" if column.hasnans else column.name
    return value_axis(column.rename(name))


def _in_strips(column: pd.Series, effects: Floats) -> tuple[np.ndarray, dict[str, Any]]:
    common = {level_name(level) for level in column.value_counts().index[:MOST_STRIPS]}
    levels = [level for level in levels_of(column) if level in common]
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
