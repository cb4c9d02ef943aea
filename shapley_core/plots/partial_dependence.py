"""The full model's average prediction along one column."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.data.columns import DAY, EPOCH, kind_of, level_name, to_numbers
from shapley_core.explanation import Choice, Explanation
from shapley_core.plots import theme
from shapley_core.plots.dependence import HEIGHT, strip_axis
from shapley_core.plots.value_axis import ValueAxis, padded_range, within_reach
from shapley_core.presentation import numbers
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats

HISTOGRAM_BINS = 30
FINE_GRID = 1_000  # steps, of which one more or less in a bin does not show


def partial_dependence(
    curve: pd.DataFrame, fixed: Explanation, output: Choice = None, *, log: bool = False
) -> go.Figure:
    """The full model's average prediction along a column, with one row's SHAP value on it.

    Parameters
    ----------
    curve : from `followups.partial_dependence`.
    fixed : one row of `followups.fixed_model_values`. A group's value is not marked.
    output : a class, by name or position; by default the event.
    log : whether to space the column's values by their logarithm.

    Examples
    --------
    >>> curve = followups.partial_dependence(result, "area")
    >>> fixed = followups.fixed_model_values(result, 3)
    >>> plots.partial_dependence(curve, fixed).layout.title.text
    'Partial dependence'
    """
    output, name = fixed.output_index(output), curve.index.name
    column, averages = fixed.request.table[name], curve.iloc[:, output].to_numpy()
    feature = [name in columns for columns in fixed.request.settings.features.values()].index(True)
    values = ValueAxis.of(column, fixed.request, log=log)
    expected, effect = fixed.base_values[output], fixed.values[0, feature, output]
    own, strips = fixed.data[name].iloc[0], kind_of(column) == "category"
    if fixed.column_of(feature) is None:
        own, effect = None, 0
    units, view = Units.of(fixed, output), None
    in_view = np.ones(len(curve), bool)
    if kind_of(column) == "number":
        own = np.nan if pd.isna(own) or (log and own < 0) else float(values.place(own))
        known = values.place(to_numbers(column))
        if not (near := within_reach(known)).all():
            column, view = column[near], padded_range(np.append(known[near], own))
            in_view = pd.Series(values.place(curve.index)).between(*view).to_numpy()
    figure = theme.new_figure(
        "Partial dependence",
        "one fixed model, trained on every feature",
        HEIGHT,
        xaxis=strip_axis(values.name, list(curve.index))
        if strips
        else values.layout() | {"range": view},
        yaxis=theme.units_axis(
            units,
            f"{units.before_mean} {units.before_prediction}".strip(),
            np.append(averages[in_view], [expected, expected + effect]),
            (0.3, 0.1),
            effects=False,
        ),
        showlegend=True,
    )
    if strips:
        counts = column.dropna().map(level_name).value_counts().reindex(curve.index, fill_value=0)
        x, places = list(range(len(curve))), dict(zip(curve.index, range(len(curve)), strict=True))
        _add_histogram(figure, x, counts.to_numpy())
        own = None if pd.isna(own) else places.get(level_name(own))
    else:
        x = list(values.place(curve.index))
        _add_distribution(figure, column.dropna(), values)
    figure.add_scatter(
        x=x,
        y=averages.tolist(),
        mode="markers" if strips else "lines",
        line={"color": theme.ACCENT, "width": 2.5},
        marker={"size": 22, "symbol": "line-ew", "line": {"color": theme.ACCENT, "width": 4}},
        hovertext=[units.level(average, np.ptp(averages)) for average in averages],
        hoverinfo="text",
        showlegend=False,
    )
    if view:
        figure.layout.title.subtitle.text += " · far values are out of view"
    theme.guide(figure, "dash", y=expected)
    text = f"expected prediction {units.level(expected, np.ptp(averages))}"
    _note(figure, text, x=1, xref="paper", xanchor="right", y=expected, yanchor="bottom")
    if not pd.isna(own):
        figure.add_scatter(
            x=[own, own],
            y=[expected, expected + effect],
            mode="lines+markers",
            line={"color": theme.by_sign(effect), "width": 3},
            marker={**theme.SELECTED_MARKER, "size": [0, 13], "opacity": 1},
            name=f"SHAP value of row {theme.literal(fixed.row_ids[0])}: {units.effect(effect)}",
            hoverinfo="name",
        )
    return figure


def _add_distribution(figure: go.Figure, column: pd.Series, axis: ValueAxis) -> None:
    values, average = to_numbers(column), float(np.nanmean(to_numbers(axis.column)))
    counts, edges = np.histogram(placed := axis.place(values), _bin_edges(placed))
    places = pd.Index(np.append((edges[:-1] + edges[1:]) / 2, axis.place(average)))
    *centres, mean = EPOCH + places * DAY if kind_of(column) == "date" else places
    _add_histogram(figure, centres, counts)
    theme.guide(figure, "dash", x=mean)
    said = (
        mean.date() if kind_of(column) == "date" else numbers.figure(average, beside=np.ptp(values))
    )
    said = axis.label(average) if axis.clock else numbers.in_unit(str(said), axis.unit)
    _note(figure, f"mean {said}", x=mean, y=1, yref="paper", xanchor="left", yanchor="top")


def _bin_edges(values: Floats) -> Floats:
    """Even bins. Of values on a grid, such as hours, each bin spans equally many."""
    gaps = np.diff(np.unique(values))
    step, span = gaps.min(initial=np.inf), gaps.sum()
    if not (step <= span <= FINE_GRID * step and np.allclose(gaps / step, np.rint(gaps / step))):
        return np.histogram_bin_edges(values, HISTOGRAM_BINS)
    width = step * np.ceil(span / step / HISTOGRAM_BINS)
    return np.arange(values.min() - step / 2, values.max() + width, width)


def _add_histogram(figure: go.Figure, x: list[Any], counts: np.ndarray) -> None:
    figure.add_bar(
        x=x,
        y=counts.tolist(),
        yaxis="y2",
        marker={"color": theme.FAINT},
        name="rows in the table",
        hovertemplate="%{y} rows<extra></extra>",
    )
    scale = {"overlaying": "y", "visible": False, "range": [0, 5.5 * counts.max()]}
    figure.update_layout(yaxis2=scale, bargap=0.1)


def _note(figure: go.Figure, text: str, **place: Any) -> None:
    figure.add_annotation(text=text, font={"size": 12}, showarrow=False, **place)
