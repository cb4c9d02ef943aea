"""A dot for each row: coloured by a feature's own values, and spread out where they crowd."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from shapley_core.data.columns import kind_of, level_name, levels_of, steps_of, to_numbers
from shapley_core.explanation import Explanation
from shapley_core.plots import theme
from shapley_core.presentation.clock import cells_of
from shapley_core.presentation.numbers import MISSING
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.intervals import NORMAL_95

CROWD = 2_500  # dots, from which they are drawn smaller
ROBUST_PERCENTILES = 5, 95
PAINTS = [*theme.CATEGORIES, theme.MUTED]
MOST_STEPS_NAMED = 7
OTHER = "other"
HALF_WIDTH = 0.4  # of a swarm
STEP = 0.07  # between neighbours, until a crowd has to squeeze


@dataclass(frozen=True)
class Colouring:
    shades: Floats  # from 0 to 1 for numbers, dates and the steps of a scale, else NaN
    paints: np.ndarray  # else a colour, or MISSING
    key: dict[str, str]  # what each colour stands for

    @classmethod
    def of(cls, column: pd.Series | None, n_rows: int) -> "Colouring":
        if column is None:
            return cls(np.full(n_rows, np.nan), np.full(n_rows, theme.MUTED), {})
        if kind_of(column) != "category":
            return cls(_shades(to_numbers(column)), np.where(column.isna(), MISSING, ""), {})
        if len(steps := steps_of(column)) > 1:
            return cls._of_scale(column, steps)
        counts = column.value_counts()
        commonest = {level_name(c): c for c in counts[counts > 0].index[: len(theme.CATEGORIES)]}
        common = [commonest[level] for level in levels_of(column) if level in commonest]
        colours = dict(zip(common, theme.CATEGORIES, strict=False))
        paints = column.astype(object).map(colours).astype("str").fillna(theme.MUTED).to_numpy(str)
        key = {colour: level_name(level) for level, colour in colours.items()}
        if (counts > 0).sum() > len(common):
            key[theme.MUTED] = OTHER
        return cls(np.full(n_rows, np.nan), np.where(column.isna(), MISSING, paints), key)

    @classmethod
    def _of_scale(cls, column: pd.Series, steps: list[str]) -> "Colouring":
        places = np.linspace(0, 1, len(steps)).tolist()
        names = column.astype(object).map(level_name, na_action="ignore")
        shades = names.map(dict(zip(steps, places, strict=True))).to_numpy(float)
        paints = np.where(column.isna(), MISSING, np.where(np.isnan(shades), theme.MUTED, ""))
        colours = sample_colorscale(theme.LOW_TO_HIGH, places)
        named = np.linspace(0, len(steps) - 1, min(len(steps), MOST_STEPS_NAMED)).round()
        key = {colours[step]: steps[step] for step in named.astype(int)}
        if theme.MUTED in paints:
            key[theme.MUTED] = OTHER
        return cls(shades, paints, key)


def _shades(values: Floats) -> Floats:
    if np.isnan(values).all():
        return values
    low, high = np.nanpercentile(values, ROBUST_PERCENTILES)
    if low == high:  # a rare flag
        low, high = np.nanmin(values), np.nanmax(values)
    return np.clip((values - low) / (high - low), 0, 1) if high > low else values * 0 + 0.5


def dots_of(
    result: Explanation, rows: Ints, feature: int, output: int, colour: int | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """One feature's dots, not yet placed, and the key to their colours."""
    painted, own = None if colour is None else result.column_of(colour), result.column_of(feature)
    colouring = Colouring.of(None if painted is None else painted.iloc[rows], len(rows))
    name = theme.literal(theme.shortened(result.shown_names[feature]))
    units = Units.of(result, output)
    written = cells_of(result.request, None if own is None else own.name)
    cells = [""] * len(rows) if own is None else [f" = {written(x)}" for x in own.iloc[rows]]
    effects = result.values[rows, feature, output].tolist()
    margins = (NORMAL_95 * result.standard_errors[rows, feature, output]).tolist()
    hover = [
        f"Row {theme.literal(number)}<br>{name}{theme.literal(shown)}<br>{units.effect(effect)}"
        + units.margin(effect, margin)
        for number, shown, effect, margin in zip(
            result.row_ids[rows], cells, effects, margins, strict=True
        )
    ]
    dots = {"shade": colouring.shades, "paint": colouring.paints, "row": rows, "hover": hover}
    return pd.DataFrame(dots), colouring.key


def sample_note(result: Explanation, rows: Ints) -> str:
    total = len(result.data)
    return f" · a sample of {len(rows):,} of {total:,} rows" if len(rows) < total else ""


def swarm_offsets(values: Floats, span: float, slots: int) -> Floats:
    """Offsets that part crowded dots, on an axis `span` long with room for `slots` of them."""
    slot = np.round(values / (span or 1) * slots)
    # A fixed shuffle, so that a sorted table does not put its first rows along the centre.
    order = np.random.default_rng(0).permutation(len(values))
    crowds = pd.Series(slot[order]).groupby(slot[order])
    places = np.empty(len(values))
    places[order] = crowds.cumcount() - (crowds.transform("size") - 1) / 2
    return places * min(STEP, HALF_WIDTH / np.abs(places).max(initial=1))


def add_dots(figure: go.Figure, dots: pd.DataFrame, scale_title: str, key: dict[str, str]) -> None:
    """Draws dots from the columns x, y, shade, paint, row and hover. A click returns the row."""
    # Never WebGL: some browsers lack it, and the others save its dots as a bitmap.
    size = 5 if len(dots) >= CROWD else 6
    blank, scaled = dots["paint"] == MISSING, dots["paint"] == ""
    # All categories share a trace, or else the last one would cover the others.
    painted = dots[~blank & ~scaled]
    codes = painted["paint"].map(PAINTS.index).to_numpy()
    for part, marker, name in (
        (dots[blank], {"color": theme.MUTED, "symbol": "x", "size": size + 1}, MISSING),
        (
            dots[scaled],
            {
                "color": dots["shade"][scaled].to_numpy("f4"),
                **_scale(scale_title),
                "showscale": not key,
            },
            None,
        ),
        (painted, {"color": codes, "colorscale": PAINTS, "cmin": 0, "cmax": len(PAINTS) - 1}, None),
    ):
        if len(part):
            drawn = go.Scatter(
                x=part["x"].to_numpy(),
                y=part["y"].to_numpy(),
                mode="markers",
                marker={"size": size, "opacity": 0.85, **marker},
                unselected={"marker": {"opacity": 0.85}},
                customdata=part["row"].to_numpy().astype(str).astype(object),
                hovertext=part["hover"].to_numpy(object),
                hoverinfo="text",
            )
            figure.add_trace(drawn.update(name=name, showlegend=name is not None))
    for colour, level in key.items():
        name = theme.wrapped(level, 24, 1)
        figure.add_scatter(x=[None], y=[None], mode="markers", marker_color=colour, name=name)
    figure.update_layout(showlegend=True, legend={"itemclick": False, "itemdoubleclick": False})


def add_selected(figure: go.Figure, x: list[Any], y: list[Any], name: str) -> None:
    marked = go.Scatter(x=x, y=y, mode="markers", marker=theme.SELECTED_MARKER, hoverinfo="skip")
    figure.add_trace(marked.update(name=theme.wrapped(name, 40, 1), showlegend=True))


def _scale(title: str) -> dict[str, Any]:
    bar = {"tickvals": [0, 1], "ticktext": ["low", "high"], "thickness": 8, "outlinewidth": 0}
    heading = {"text": theme.wrapped(title, 36, 2), "side": "right", "font": {"size": 12}}
    colorbar = {**bar, "title": heading, "len": 260, "lenmode": "pixels", "tickfont": {"size": 12}}
    return {"colorscale": theme.LOW_TO_HIGH, "cmin": 0, "cmax": 1, "colorbar": colorbar}
