"""From the base value to one row's prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.presentation import findings
from shapley_core.presentation.run import basis_of
from shapley_core.presentation.sides import rounding_of_gap
from shapley_core.presentation.units import Units
from shapley_core.result import Choice, Result
from shapley_core.support.arrays import Floats, Ints, fold_tail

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
    return figure_of(
        waterfall_spec(result, result.row_index(row), result.output_index(output), max_display)
    )


def figure_of(spec: dict[str, Any]) -> go.Figure:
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

    levels = float(result.base_values[output]), float(result.predictions[row, output])
    if result.gap:
        rounding, names = rounding_of_gap(result, output), result.gap.names
        texts = [rounding.effect(effect, short=True) for effect in rounding.parts(effects)]
        amounts = rounding.level(rounding.start), rounding.level(rounding.end)
        for at in np.flatnonzero(np.append(result.is_noise(output), False)[features]):
            labels[at] = f'<span style="color:{theme.MUTED}">{labels[at]}<br>(may be noise)</span>'
    else:
        largest, names = float(np.abs(values).max()), ("base value", "prediction")
        texts = [units.effect(effect, largest, short=True) for effect in effects]
        fine = units.visible_step(largest)
        amounts = units.level(levels[0], fine), units.level(levels[1], fine)
    steps = Steps(units, levels, names, amounts, labels, effects, texts, features)
    subtitle = basis_of(result) + ("" if result.exact else theme.WHISKERS)
    return steps.spec(
        findings.row_name(result, row),
        subtitle,
        units.before_prediction,
        errors=None if result.exact else errors,
        room=0.34 if units.short_unit or result.gap else 0.24,
    )


@dataclass(frozen=True, eq=False)
class Steps:
    """Labelled bars that lead from one level to another."""

    units: Units
    levels: tuple[float, float]
    names: tuple[str, str]  # of the levels
    amounts: tuple[str, str]  # the levels, as text
    labels: list[str]  # by bar, already escaped
    effects: Floats
    texts: list[str]
    features: Ints  # what a click on each bar reports

    def spec(
        self, title: str, subtitle: str, axis: str, *, room: float, errors: Floats | None = None
    ) -> dict[str, Any]:
        """`room` is for the bars' texts, as a share of the axis. `errors` are an estimate's own."""
        units, labels, effects, texts = self.units, self.labels, self.effects, self.texts
        (base, end), count = self.levels, len(effects)
        ends = base + effects.cumsum()
        reach = np.zeros(count) if errors is None else theme.INTERVAL * errors
        margins = [f" ± {units.size(margin, short=True)}" if margin else "" for margin in reach]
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
            "customdata": self.features.tolist(),
            "hoverinfo": "skip",
            "increasing": {"marker": {"color": theme.RAISES}},
            "decreasing": {"marker": {"color": theme.LOWERS}},
            "connector": {"line": {"color": theme.FAINT, "width": 1}},
        }
        reached = np.concatenate([[base], ends - reach, ends + reach])
        layout = theme.layout(
            title,
            subtitle,
            175 + count * max(theme.row_height(labels), 52 - 2 * count),
            xaxis=theme.units_axis(units, axis, reached, (room, room), effects=False),
            yaxis={**theme.label_axis(labels), "range": [count + 0.4, -1.4]},
            shapes=[_dotted(base, -0.7, 0), _dotted(end, count - 1, count - 0.3)],
            annotations=list(map(_mark, self.names, self.levels, (-1, count), self.amounts)),
        )
        # Plotly misplaces the hover area of a waterfall's bars, and small ones are hard to hit.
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
        intervals = [] if errors is None else [theme.intervals(ends, errors)]
        return {"data": [bars, *intervals, hit_areas], "layout": layout}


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
