"""From the base value to one row's prediction."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from shapley_core.explanation import Choice, Explanation
from shapley_core.plots import theme
from shapley_core.plots.theme import Spec
from shapley_core.presentation import findings, stages
from shapley_core.presentation.numbers import cell
from shapley_core.presentation.run import basis_of
from shapley_core.presentation.sides import rounding_of_gap
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats, Ints, fold_tail
from shapley_core.theory.intervals import NORMAL_95

FOLDED = -1  # the feature of the bar that holds the tail
MOST_BARS = 12
LONGEST_NAME = 72
FARTHEST_ACTUAL = 1.5  # times the bars' span; the axis stretches no further, or they would vanish
NARROWEST_PLOT, CHARACTER = 290, 7.5  # pixels: what the texts must fit in, and a letter of them
PREDICTION_ROOM, ACTUAL_ROOM = 28, 32  # pixels under the last bar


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

    Examples
    --------
    >>> plots.waterfall(result, 3).layout.title.text
    'Row 4'
    """
    row, output = result.row_index(row), result.output_index(output)
    chart = waterfalls(result, np.array([row]), output, max_display)[0]
    if result.gap:
        rounding, labels = rounding_of_gap(result, output), chart.labels
        for at in np.flatnonzero(np.append(result.is_noise, False)[chart.features]):
            labels[at] = f'<span style="color:{theme.MUTED}">{labels[at]}<br>(may be noise)</span>'
        chart = replace(
            chart,
            names=result.gap.names,
            amounts=(rounding.level(rounding.start), rounding.level(rounding.end)),
            texts=[rounding.effect(part, short=True) for part in rounding.parts(chart.effects)],
        )
    return chart.figure()


def share_axis(figures: list[go.Figure], units: Units) -> None:
    """Gives waterfalls the same axis, so that their bars can be compared."""
    ends = np.array([figure.layout.xaxis.range for figure in figures])
    axis = theme.units_axis(units, units.before_prediction, ends, (0, 0), effects=False)
    for figure in figures:
        figure.layout.xaxis.update(axis)


def waterfalls(result: Explanation, rows: Ints, output: int, most: int) -> list["Waterfall"]:
    """Each row's waterfall, with at most `most` bars. Labels are made for all the rows at once."""
    units, base = Units.of(result, output), float(result.base_values[output])
    labels_of = cache(lambda feature: _labels(result, rows, feature, output))
    subtitle = basis_of(result) + stages.key_to_marks(result)
    subtitle += "" if result.exact else theme.WHISKERS
    charts = []
    for at, row in enumerate(rows.tolist()):
        values = result.values[row, :, output]
        features, tail = fold_tail(values, most)
        features = stages.in_stages(result, features)
        labels = [theme.wrapped(labels_of(feature)[at]) for feature in features.tolist()]
        effects, errors = values[features], result.standard_errors[row, features, output]
        if len(tail):  # errors of different features are not independent, so the sum shows none
            labels.append(f"{len(tail)} other features")
            features, errors = np.append(features, FOLDED), np.append(errors, 0)
            effects = np.append(effects, values[tail].sum())
        end, largest = float(result.predictions[row, output]), float(np.abs(values).max())
        fine = units.visible_step(largest)
        chart = Waterfall(
            findings.row_name(result, row),
            subtitle,
            units,
            levels=(base, end),
            names=(units.base_name, "prediction"),
            amounts=(units.level(base, fine), units.level(end, fine)),
            labels=labels,
            effects=effects,
            texts=[units.effect(effect, largest, short=True) for effect in effects.tolist()],
            features=features,
            axis_prefix=units.before_prediction,
            errors=None if result.exact else errors,
            actual=_actual(result, row, output, units, fine),
        )
        charts.append(chart)
    return charts


def _actual(
    result: Explanation, row: int, output: int, units: Units, fine: float
) -> tuple[float, str] | None:
    """The row's target and its text. A gap has none, and nor has a changed row."""
    if result.gap or result.changed or np.isnan(actual := float(result.actual(output)[row])):
        return None
    if result.has_classes or units.steps:
        return actual, cell(result.data[result.target].iloc[row])
    return actual, units.level(actual, fine)


@dataclass(frozen=True, eq=False)
class Waterfall:
    """Labelled bars that lead from one level to another."""

    title: str
    subtitle: str
    units: Units
    levels: tuple[float, float]
    names: tuple[str, str]  # of the levels
    amounts: tuple[str, str]  # the levels, as text
    labels: list[str]  # by bar, in Plotly's markup
    effects: Floats
    texts: list[str]
    features: Ints  # what a click on each bar reports
    axis_prefix: str = ""  # the words before the units
    errors: Floats | None = None  # an estimate's standard errors
    actual: tuple[float, str] | None = None  # what the last level tried to predict, also as text

    def figure(self) -> go.Figure:
        spec = self.spec()
        bars, (left, right) = spec["data"][0], spec["layout"]["xaxis"]["range"]
        # Plotly misplaces the hover area of a waterfall's bars, and small ones are hard to hit.
        hit_areas = go.Bar(
            orientation="h",
            base=left,
            x=[right - left] * len(self.labels),
            y=bars["y"],
            marker={"color": "rgba(0,0,0,0)", "line": {"width": 0}},
            customdata=bars["customdata"],
            hovertext=list(map("{}<br>{}".format, self.labels, bars.get("hovertext", self.texts))),
            hoverinfo="text",
        )
        return go.Figure([*spec["data"], hit_areas], {"template": theme.TEMPLATE, **spec["layout"]})

    def spec(self) -> Spec:
        effects, ends = self.effects.tolist(), self.levels[0] + self.effects.cumsum()
        bars = {
            "type": "waterfall",
            "orientation": "h",
            "base": self.levels[0],
            "x": effects,
            "y": list(range(len(effects))),
            "width": 0.66,
            "text": self.texts,
            "textfont": {"color": list(map(theme.by_sign, effects)), "weight": 600},
            "textposition": "outside",
            "constraintext": "none",
            "cliponaxis": False,
            "customdata": self.features.tolist(),
            "hoverinfo": "skip",
            "increasing": _filled(theme.RAISES),
            "decreasing": _filled(theme.LOWERS),
            "connector": {"line": {"color": theme.FAINT, "width": 1}},
        }
        if self.errors is None:
            return {"data": [bars], "layout": self._layout(*self._range(ends, 0))}
        whiskers = NORMAL_95 * self.errors
        margins = map(self.units.margin, effects, whiskers.tolist())
        bars["hovertext"] = list(map(str.__add__, self.texts, margins))
        data = [bars, theme.whiskers(ends, self.errors)]
        return {"data": data, "layout": self._layout(*self._range(ends, whiskers))}

    def _range(self, ends: Floats, whiskers: Floats | float) -> tuple[float, float]:
        """The axis's ends, with room for each bar's text even in the narrowest plot."""
        base = self.levels[0]
        low, high = min(base, (ends - whiskers).min()), max(base, (ends + whiskers).max())
        stretch = FARTHEST_ACTUAL * (high - low)
        if self.actual and low - stretch <= self.actual[0] <= high + stretch:
            low, high = min(low, self.actual[0]), max(high, self.actual[0])
        spare = (high - low) / 25 or abs(base) / 10 or 1
        low, high = low - spare, high + spare
        shares = np.minimum(0.38, [_share_of_plot(text) for text in self.texts])
        shares[self.effects < 0] *= -1
        for _ in range(4):  # a wider range makes each text cover more of it
            text_ends = ends + shares * (high - low)
            low, high = min(low, text_ends.min()), max(high, text_ends.max())
        return float(low), float(high)

    def _layout(self, left: float, right: float) -> dict[str, Any]:
        (base, end), count = self.levels, len(self.labels)
        row_height = max(theme.row_height(self.labels), min(46, 52 - 2 * count))
        foot, below = count - 0.5, PREDICTION_ROOM + (ACTUAL_ROOM if self.actual else 0)
        gap = round(0.17 * row_height)  # between a bar and the edge of its row

        def note(x: float, text: str, y: float = foot, **place: Any) -> dict[str, Any]:
            """Centred on x, unless it would then leave the plot."""
            half = _share_of_plot(text) * (right - left) / 2
            side = 0 if x - half < left else 2 if x + half > right else 1
            anchor = {"xanchor": ("left", "center", "right")[side], "xshift": 8 * (side - 1)}
            return {"x": x, "y": y, "text": text, "showarrow": False, **anchor, **place}

        first, last = map(_named_amount, self.names, self.amounts)
        notes = [note(base, first, 1, yref="paper", yanchor="bottom"), note(end, last, yshift=-14)]
        lines = [
            _dotted((base, base), 1, (2, -gap)) | {"yref": "paper"},
            _dotted((end, end), foot, (gap, -6)),
        ]
        if self.actual:  # one that lies beyond the axis is pointed to from its end
            at, amount = self.actual
            x, drop = min(max(at, left), right), -PREDICTION_ROOM - 3
            sign = "◀" if at < left else "▶" if at > right else "◆"
            text = _named_amount("actual", theme.wrapped(amount, 24, 1))
            font = {"color": theme.SECOND}
            notes += [
                note(x, sign, xanchor="center", xshift=0, yshift=drop, font=font | {"size": 16}),
                note(x, text, yshift=drop - 17, font=font),
            ]
            lines.append(_dotted((end, x), foot, (drop, drop), theme.SECOND))
        ends = np.array([left, right])
        xaxis = theme.units_axis(self.units, self.axis_prefix, ends, (0, 0), effects=False)
        margin = {"l": 8, "r": 12, "t": 76, "b": 48}
        return theme.layout(
            self.title,
            self.subtitle,
            margin["t"] + count * row_height + below + margin["b"],
            margin=margin,
            xaxis=xaxis | {"nticks": 6},
            yaxis=theme.label_axis(self.labels) | {"range": [foot + below / row_height, -0.5]},
            shapes=lines,
            annotations=notes,
        )


def _labels(result: Explanation, rows: Ints, feature: int, output: int) -> list[str]:
    """The feature's label in each row. A very long name is cut, so that the value still shows."""
    name = theme.shortened(result.shown_names[feature])
    short = theme.shortened(name, LONGEST_NAME)
    labels = findings.feature_labels(result, rows, feature, output)
    return [stages.marked(result, feature, label.replace(name, short, 1)) for label in labels]


def _share_of_plot(text: str) -> float:
    letters = max(len(re.sub("<.*?>", "", line)) for line in text.split("<br>"))
    return (CHARACTER * letters + 6) / NARROWEST_PLOT


def _filled(colour: str) -> dict[str, Any]:
    """A bar's look. Its outline keeps the smallest effect visible."""
    return {"marker": {"color": colour, "line": {"color": colour, "width": 0.5}}}


def _named_amount(name: str, amount: str) -> str:
    return f"{theme.wrapped(name, 34, 1)} <b>{amount}</b>"


def _dotted(
    x: tuple[float, float], y: float, pixels: tuple[int, int], colour: str = theme.MUTED
) -> dict[str, Any]:
    """A line whose ends are that many pixels above y."""
    ends = {"x0": x[0], "x1": x[1], "y0": pixels[0], "y1": pixels[1]}
    line = {"color": colour, "width": 1, "dash": "2px,3px"}
    return {"type": "line", "ysizemode": "pixel", "yanchor": y, "line": line, **ends}
