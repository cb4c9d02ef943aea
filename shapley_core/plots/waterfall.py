"""From the base value to one row's prediction."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.presentation import findings
from shapley_core.presentation.run import basis_of
from shapley_core.presentation.units import Units
from shapley_core.result import Choice, Result
from shapley_core.support.arrays import fold_tail

FOLDED = -1  # the feature of the bar that holds the tail
MOST_BARS = 12
LONGEST_NAME = 72


def waterfall(
    result: Result, row: int = 0, output: Choice = None, *, max_display: int = MOST_BARS
) -> go.Figure:
    """From the base value to one row's prediction, the largest effect first.

    Parameters
    ----------
    result : a finished run, or a gap.
    row : a position from 0.
    output : a class, by name or position; by default the last.
    max_display : the most bars. The smallest effects are folded into the last.

    Returns
    -------
    A Plotly figure.

    Examples
    --------
    >>> plots.waterfall(result, 3).layout.title.text
    'Row 4'
    """
    spec = waterfall_spec(result, result.row_index(row), result.output_index(output), max_display)
    return go.Figure(spec["data"], {"template": theme.TEMPLATE, **spec["layout"]})


def waterfall_spec(result: Result, row: int, output: int, most: int) -> dict[str, Any]:
    """As plain data, which is quick enough to make for every row of a report."""
    values, errors = result.values[row, :, output], result.standard_errors[row, :, output]
    units = Units.of(result, output)
    features, tail = fold_tail(values, most)
    labels = [_label(result, row, f) for f in features]
    effects, errors = values[features], errors[features]
    if len(tail):  # errors of different features are not independent, so the sum shows none
        labels.append(f"{len(tail)} other features")
        features, errors = np.append(features, FOLDED), np.append(errors, 0)
        effects = np.append(effects, values[tail].sum())

    base, prediction = float(result.base_values[output]), float(result.predictions[row, output])
    ends, reach, count = base + effects.cumsum(), theme.INTERVAL * errors, len(effects)
    largest = float(np.abs(values).max())
    texts = [units.effect(effect, largest, short=True) for effect in effects]
    margins = [f" ± {units.size(margin, short=True)}" if margin else "" for margin in reach]
    fine = units.visible_step(largest)
    start, end = result.gap.names if result.gap else ("base value", "prediction")
    if result.gap:
        spreads = np.append(result.gap.value_margins[:, output], np.nan)[features]
        texts = [
            units.with_margin(*pair, short=True) for pair in zip(effects, spreads, strict=True)
        ]
    bars = {
        "type": "waterfall",
        "orientation": "h",
        "base": base,
        "x": effects.tolist(),
        "y": list(range(count)),
        "width": 0.66,
        "text": texts,
        "textfont": {"color": [theme.by_sign(effect) for effect in effects], "weight": 600},
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "customdata": features.tolist(),
        "hoverinfo": "skip",
        "increasing": {"marker": {"color": theme.RAISES}},
        "decreasing": {"marker": {"color": theme.LOWERS}},
        "connector": {"line": {"color": theme.FAINT, "width": 1}},
    }
    layout = theme.layout(
        findings.row_name(result, row),
        _subtitle(result),
        175 + count * max(theme.row_height(labels), 52 - 2 * count),
        xaxis=theme.units_axis(
            units,
            units.before_prediction,
            np.concatenate([[base], ends - reach, ends + reach]),
            (0.34, 0.34) if units.short_unit or result.gap else (0.24, 0.24),
            effects=False,
        ),
        yaxis={**theme.label_axis(labels), "range": [count + 0.4, -1.4]},
        shapes=[_dotted(base, -0.7, 0), _dotted(prediction, count - 1, count - 0.3)],
        annotations=[
            _mark(start, base, -1, units.level(base, fine)),
            _mark(end, prediction, count, units.level(prediction, fine)),
        ],
    )
    # Plotly misplaces the hover area of a waterfall's bars, and small ones are hard to hit anyway.
    left, right = layout["xaxis"]["range"]
    hit_areas = {
        "type": "bar",
        "orientation": "h",
        "base": left,
        "x": [right - left] * count,
        "y": bars["y"],
        "marker": {"color": "rgba(0,0,0,0)", "line": {"width": 0}},
        "customdata": bars["customdata"],
        "hovertext": list(map("{}<br>{}{}".format, labels, texts, margins)),
        "hoverinfo": "text",
    }
    intervals = [] if result.exact else [theme.intervals(ends, errors)]
    return {"data": [bars, *intervals, hit_areas], "layout": layout}


def _subtitle(result: Result) -> str:
    about = "± is the 95% range in another sample of rows" if result.gap else basis_of(result)
    return about + ("" if result.exact else theme.WHISKERS)


def _label(result: Result, row: int, feature: int) -> str:
    """A very long name is cut, so that the row's value is still there."""
    name = theme.shortened(result.feature_names[feature])
    label = findings.feature_label(result, row, feature)
    return theme.wrapped(label.replace(name, theme.shortened(name, LONGEST_NAME), 1))


def _dotted(x: float, top: float, bottom: float) -> dict[str, Any]:
    line = {"color": theme.MUTED, "width": 1, "dash": "dot"}
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "y0": top,
        "y1": bottom,
        "line": line,
        "layer": "below",
    }


def _mark(name: str, x: float, y: float, amount: str) -> dict[str, Any]:
    text = f"{theme.wrapped(name, 34, 1)} <b>{amount}</b>"
    return {"x": x, "y": y, "text": text, "showarrow": False}
