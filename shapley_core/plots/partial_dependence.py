"""The full model's average prediction along one column."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.data.columns import DAY, EPOCH, kind_of, level_name, to_numbers
from shapley_core.plots import theme
from shapley_core.plots.dependence import HEIGHT, strip_axis, value_axis
from shapley_core.presentation import numbers
from shapley_core.presentation.units import Units
from shapley_core.result import Choice, Result

HISTOGRAM_BINS = 30


def partial_dependence(curve: pd.DataFrame, fixed: Result, output: Choice = None) -> go.Figure:
    """The full model's average prediction along a column, with one row's SHAP value on it.

    Parameters
    ----------
    curve : from `followups.partial_dependence`.
    fixed : one row of `followups.fixed_model_values`.
    output : a class, by name or position; by default the last.

    Returns
    -------
    A Plotly figure.

    Examples
    --------
    >>> curve = followups.partial_dependence(result, "area")
    >>> fixed = followups.fixed_model_values(result, 3)
    >>> plots.partial_dependence(curve, fixed).layout.title.text
    'Partial dependence'
    """
    output, name = fixed.output_index(output), curve.index.name
    column, averages = fixed.request.table[name], curve.iloc[:, output].to_numpy()
    feature = [columns[0] for columns in fixed.request.settings.features.values()].index(name)
    expected, effect = fixed.base_values[output], fixed.values[0, feature, output]
    own, strips = fixed.data[name].iloc[0], kind_of(column) == "category"
    units = Units.of(fixed, output)
    figure = theme.new_figure(
        "Partial dependence",
        "one fixed model, trained on every feature",
        HEIGHT,
        xaxis=strip_axis(name, list(curve.index)) if strips else value_axis(column),
        yaxis=theme.units_axis(
            units,
            f"on average, {units.before_prediction}".strip(),
            np.append(averages, [expected, expected + effect]),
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
        x = list(curve.index)
        _add_distribution(figure, column.dropna())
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


def _add_distribution(figure: go.Figure, column: pd.Series) -> None:
    values = to_numbers(column)
    counts, edges = np.histogram(values, HISTOGRAM_BINS)
    places = pd.Index(np.append((edges[:-1] + edges[1:]) / 2, values.mean()))
    *centres, mean = EPOCH + places * DAY if kind_of(column) == "date" else places
    _add_histogram(figure, centres, counts)
    theme.guide(figure, "dash", x=mean)
    said = mean.date() if kind_of(column) == "date" else numbers.figure(mean, beside=np.ptp(values))
    _note(figure, f"mean {said}", x=mean, y=1, yref="paper", xanchor="left", yanchor="top")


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
