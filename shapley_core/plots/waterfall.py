"""From the base value to one row's prediction."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from shapley_core.explanation import Choice, Explanation
from shapley_core.plots import theme
from shapley_core.presentation import findings, stages
from shapley_core.presentation.numbers import cell, plain, round_ticks
from shapley_core.presentation.run import basis_of
from shapley_core.presentation.sides import rounding_of_gap
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats, Ints, fold_tail
from shapley_core.support.words import left_to_right
from shapley_core.theory.intervals import NORMAL_95

FOLDED = -1  # the feature of the bar that holds the tail
MOST_BARS = 12
LONGEST_NAME = 72
FARTHEST_ACTUAL = 1.5  # times the bars' span; the axis stretches no further, or they would vanish


def waterfall(
    result: Explanation, row: int = 0, output: Choice = None, *, max_display: int = MOST_BARS
) -> go.Figure:
    """From the base value to one row's prediction, the largest effect first.

    Parameters
    ----------
    result : a finished run, or a gap.
    row : a position from 0.
    output : a class, by name or position; by default the event.
    max_display : the most bars. The smallest effects are folded into the last.

    Returns
    -------
    A Plotly figure.

    Examples
    --------
    >>> plots.waterfall(result, 3).layout.title.text
    'Row 4'
    """
    row, output = result.row_index(row), result.output_index(output)
    steps = steps_of(result, np.array([row]), output, max_display)[0]
    labels = [theme.wrapped(label) for label in steps.labels]
    if result.gap:
        rounding = rounding_of_gap(result, output)
        for at in np.flatnonzero(np.append(result.is_noise, False)[steps.features]):
            labels[at] = f'<span style="color:{theme.MUTED}">{labels[at]}<br>(may be noise)</span>'
        steps = replace(
            steps,
            names=result.gap.names,
            amounts=(rounding.level(rounding.start), rounding.level(rounding.end)),
            texts=[rounding.effect(part, short=True) for part in rounding.parts(steps.effects)],
        )
    spec = replace(steps, labels=labels).spec(
        findings.row_name(result, row),
        subtitle_of(result),
        steps.units.before_prediction,
        room=0.34 if steps.units.short_unit or result.gap else 0.24,
    )
    return figure_of(spec)


def figure_of(spec: dict[str, Any]) -> go.Figure:
    return go.Figure(spec["data"], {"template": theme.TEMPLATE, **spec["layout"]})


def subtitle_of(result: Explanation) -> str:
    return basis_of(result) + stages.key_to_marks(result) + ("" if result.exact else theme.WHISKERS)


def steps_of(result: Explanation, rows: Ints, output: int, most: int) -> list["Staircase"]:
    """Each row's bars, with labels in plain text. Many rows at once take little longer than one."""
    units, base = Units.of(result, output), float(result.base_values[output])
    labels_of = cache(lambda feature: _labels(result, rows, feature, output))
    all_steps = []
    for at, row in enumerate(rows):
        values = result.values[row, :, output]
        features, tail = fold_tail(values, most)
        features = stages.in_stages(result, features)
        labels = [labels_of(feature)[at] for feature in features.tolist()]
        effects, errors = values[features], result.standard_errors[row, features, output]
        if len(tail):  # errors of different features are not independent, so the sum shows none
            labels.append(f"{len(tail)} other features")
            features, errors = np.append(features, FOLDED), np.append(errors, 0)
            effects = np.append(effects, values[tail].sum())
        end, largest = float(result.predictions[row, output]), float(np.abs(values).max())
        fine = units.visible_step(largest)
        steps = Staircase(
            units,
            (base, end),
            (units.base_name, "prediction"),
            (units.level(base, fine), units.level(end, fine)),
            labels,
            effects,
            [units.effect(effect, largest, short=True) for effect in effects.tolist()],
            features,
            errors=None if result.exact else errors,
            actual=_actual(result, row, output, units, fine),
        )
        all_steps.append(steps)
    return all_steps


def _actual(
    result: Explanation, row: int, output: int, units: Units, fine: float
) -> tuple[float, str] | None:
    """A gap is not a row, and a changed row never happened."""
    if result.gap or result.changed or np.isnan(actual := float(result.actual(output)[row])):
        return None
    if result.has_classes or units.steps:
        return actual, cell(result.data[result.target].iloc[row])
    return actual, units.level(actual, fine)


@dataclass(frozen=True, eq=False)
class Staircase:
    """Labelled bars that lead from one level to another."""

    units: Units
    levels: tuple[float, float]
    names: tuple[str, str]  # of the levels
    amounts: tuple[str, str]  # the levels, as text
    labels: list[str]  # by bar; escaped for `spec`, and as typed for `plain`
    effects: Floats
    texts: list[str]
    features: Ints  # what a click on each bar reports
    errors: Floats | None = None  # an estimate's own
    actual: tuple[float, str] | None = None  # what the last level tried to predict, also as text

    @property
    def reaches(self) -> Floats:
        """Of the whiskers, to either side."""
        return np.zeros(len(self.effects)) if self.errors is None else NORMAL_95 * self.errors

    @property
    def margins(self) -> list[str]:
        return list(map(self.units.margin, self.effects.tolist(), self.reaches.tolist()))

    @property
    def extent(self) -> tuple[float, float]:
        """What the axis must cover."""
        base, reaches = self.levels[0], self.reaches
        ends = base + self.effects.cumsum()
        low, high = min(base, (ends - reaches).min()), max(base, (ends + reaches).max())
        stretch = FARTHEST_ACTUAL * (high - low)
        if self.actual and low - stretch <= self.actual[0] <= high + stretch:
            low, high = min(low, self.actual[0]), max(high, self.actual[0])
        spare = 0 if high > low else abs(base) / 10 or 1
        return float(low - spare), float(high + spare)

    def plain(self, title: str) -> dict[str, Any]:
        """For export/templates/waterfall.js, which draws in a fraction of Plotly's time."""
        low, high = self.extent
        around = low - (high - low) / 20, high + (high - low) / 20
        ticks = self.units.ticks(*around, effects=False) or _plain_ticks(*around)
        marks = zip(("start", "end"), self.levels, self.names, self.amounts, strict=True)
        steps = {
            "title": left_to_right(title),
            "labels": list(map(left_to_right, self.labels)),
            "features": self.features.tolist(),
            "effects": self.effects.tolist(),
            "texts": self.texts,
            "range": (low, high),
            "ticks": list(ticks.items()),
            **{key: {"at": at, "name": name, "amount": text} for key, at, name, text in marks},
        }
        if self.errors is not None:
            steps |= {"reaches": self.reaches.tolist(), "margins": self.margins}
        if self.actual:
            at, text = self.actual
            steps["actual"] = {"at": at, "name": "actual", "amount": left_to_right(text)}
        return steps

    def spec(self, title: str, subtitle: str, axis: str, *, room: float) -> dict[str, Any]:
        """For Plotly. `room` is for the bars' texts, as a fraction of the axis."""
        units, labels, effects, texts = self.units, self.labels, self.effects, self.texts
        (base, end), count = self.levels, len(effects)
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
        layout = theme.layout(
            title,
            subtitle,
            175 + count * max(theme.row_height(labels), 52 - 2 * count),
            xaxis=theme.units_axis(units, axis, np.array(self.extent), (room, room), effects=False),
            yaxis={**theme.label_axis(labels), "range": [count + 0.4, -1.4]},
            shapes=[_dotted(base, -0.7, 0), _dotted(end, count - 1, count - 0.3)],
            annotations=list(map(_mark, self.names, self.levels, (-1, count), self.amounts)),
        )
        if self.actual:
            _add_actual(layout, *self.actual, end, count + 0.6)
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
            "hovertext": list(map("{}<br>{}{}".format, labels, texts, self.margins)),
            "hoverinfo": "text",
        }
        ends = base + effects.cumsum()
        intervals = [] if self.errors is None else [theme.intervals(ends, self.errors)]
        return {"data": [bars, *intervals, hit_areas], "layout": layout}


def _labels(result: Explanation, rows: Ints, feature: int, output: int) -> list[str]:
    """A very long name is cut, so that the row's value is still there."""
    name = theme.shortened(result.feature_names[feature])
    short = theme.shortened(name, LONGEST_NAME)
    labels = findings.feature_labels(result, rows, feature, output)
    return [stages.marked(result, feature, label.replace(name, short, 1)) for label in labels]


def _plain_ticks(low: float, high: float) -> dict[float, str]:
    digits = 3 + int(np.log10(max(abs(low), abs(high), high - low) / (high - low)))
    return {tick: plain(tick, digits) for tick in round_ticks(low, high)}


def _add_actual(layout: dict[str, Any], at: float, amount: str, end: float, y: float) -> None:
    """Under the prediction. One that lies beyond the axis is pointed to from its end."""
    left, right = layout["xaxis"]["range"]
    x = min(max(at, left), right)
    sign, anchor = ("◀", "left") if at < left else ("▶", "right") if at > right else ("◆", "center")
    look = {"font": {"color": theme.SECOND}, "xanchor": anchor, "showarrow": False}
    text = f"actual <b>{theme.wrapped(amount, 24, 1)}</b>"
    side = ("left", "center", "right")[int(2.999 * (x - left) / (right - left))]
    layout["annotations"] += [
        {"x": x, "y": y, "text": sign, **look},
        {"x": x, "y": y, "text": text, **look, "xanchor": side, "yshift": -16},
    ]
    line = {"color": theme.SECOND, "width": 1, "dash": "dot"}
    layout["shapes"].append({"type": "line", "x0": end, "x1": x, "y0": y, "y1": y, "line": line})
    layout["yaxis"]["range"][0] = y + 0.9
    layout["height"] += 36
    layout["title"]["y"] = 1 - 26 / layout["height"]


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
