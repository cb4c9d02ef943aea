"""One look for every figure, in colours that suit light and dark pages."""

import html
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats
from shapley_core.support.words import left_to_right
from shapley_core.support.words import shortened as shortened
from shapley_core.theory.intervals import NORMAL_95

RAISES, LOWERS = "#fb0655", "#008bfb"
ACCENT, SECOND, MUTED = "#6c5ce7", "#00a896", "#8b93a3"
FAINT, GRID = "rgba(139,147,163,0.35)", "rgba(139,147,163,0.16)"
SPAN = "rgba(242,170,43,0.75)"
WHISKERS = "; whiskers: the estimate's own error"
INK, QUIET = "#2b3040", "#667085"  # for text on white
LOW_TO_HIGH = [[0, LOWERS], [0.5, "#9b3bc9"], [1, RAISES]]
CATEGORIES = ["#00a896", "#f28e2b", "#e79ad0", "#a9713f", "#b5c900"]
SELECTED_MARKER = {
    "symbol": "diamond",
    "size": 13,
    "color": "white",
    "line": {"color": INK, "width": 2},
}
LABEL_WIDTH = 38  # characters
LINE = 16  # pixels

Spec = dict[str, Any]  # a figure as plain dicts, which are far quicker to build than a go.Figure

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "responsive": True,
    "modeBarButtons": [["toImage"]],
    "doubleClick": False,  # which would take away the room for the bars' labels
}
ZOOM_CONFIG = CONFIG | {
    "modeBarButtons": [["zoom2d", "autoScale2d", "resetScale2d", "toImage"]],
    "doubleClick": "reset+autosize",
}
# A page may replace the template to match its theme, so only what may vary belongs in it.
TEMPLATE = go.layout.Template(
    layout={"font": {"family": "system-ui, sans-serif", "color": INK}, "plot_bgcolor": "white"}
)


def by_sign(effect: float) -> str:
    return RAISES if effect > 0 else LOWERS if effect < 0 else MUTED


def literal(text: object) -> str:
    """Escapes users' text, in which Plotly would read tags, entities and %{...}."""
    return html.escape(left_to_right(str(text)), quote=False).replace("%{", "&#37;{")


def wrapped(text: object, width: int = LABEL_WIDTH, lines: int = 3) -> str:
    parts = textwrap.wrap(str(text), width, max_lines=lines, placeholder="…")
    return "<br>".join(map(literal, parts))


def row_height(labels: Sequence[str]) -> int:
    """Pixels per row that leave the tallest label room."""
    return max(30, 4 + LINE * max(label.count("<br>") + 1 for label in labels))


def number_axis(
    title: str, values: Floats, padding: tuple[float, float] | None = None
) -> dict[str, Any]:
    """An axis for the values. `padding` is the room at each end, as a fraction of their range."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    largest, span = max(abs(low), abs(high)), high - low or abs(high) or 1
    is_short = 1e6 <= largest < 1e4 * span  # as 2.5M; 1.0000025M would be no easier to read
    return {
        "title": {"text": wrapped(title, 46), "standoff": 10, "font": {"size": 13}},
        "range": padding and [low - padding[0] * span, high + padding[1] * span],
        "exponentformat": "B" if is_short else "e" if 0 < largest < 1e-5 else "none",
        "separatethousands": True,
        "showgrid": True,
        "nticks": 7,
        "zeroline": False,
    }


def units_axis(
    units: Units,
    title: str,
    values: Floats,
    padding: tuple[float, float] | None = None,
    *,
    effects: bool = True,
) -> dict[str, Any]:
    """An axis for effects or predictions, whose ticks show the stored numbers in their units."""
    unit = f", in {unit}" if (unit := units.on_axis(effects=effects)) else ""
    axis = number_axis(f"{title} {units}{unit}{units.axis_note}".strip(), values, padding)
    low, high = axis["range"] or (np.nanmin(values), np.nanmax(values))
    if ticks := units.ticks(low, high, effects=effects):
        axis |= {"tickvals": list(ticks), "ticktext": list(ticks.values())}
    return axis


def label_axis(labels: Sequence[str], *, down: bool = True) -> dict[str, Any]:
    """An axis with labels at 0, 1, 2... Unlike categories, they may repeat or look like numbers."""
    ends = [-0.6, len(labels) - 0.4]
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": list(labels),
        "range": ends[::-1] if down else ends,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
        "ticklabelstandoff": 6,
    }


def bars(lengths: Floats, texts: Sequence[str], colours: Sequence[str] | str, **own: Any) -> go.Bar:
    """Horizontal bars along a `label_axis`, each with its text at its end."""
    drawn = go.Bar(
        orientation="h",
        x=lengths.tolist(),
        y=list(range(len(lengths))),
        marker={"color": colours, "cornerradius": 2},
        text=list(texts),
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
    )
    return drawn.update(own)


def whiskers(ends: Floats, errors: Floats, floor: float = -np.inf) -> dict[str, Any]:
    """Whiskers for an estimate's errors, along the lower edges of bars, clear of their texts."""
    known = np.flatnonzero(errors > 0)
    reaches = NORMAL_95 * errors[known]
    look = {"array": reaches.tolist(), "thickness": 1.5, "width": 3}
    look["arrayminus"] = np.minimum(reaches, ends[known] - floor).tolist()
    return {
        "type": "scatter",
        "x": ends[known].tolist(),
        "y": (known + 0.4).tolist(),
        "mode": "markers",
        "marker": {"size": 3, "color": MUTED},
        "error_x": {**look, "color": MUTED},
        "hoverinfo": "skip",
    }


def bands(lows: Floats, highs: Floats) -> dict[str, Any]:
    """Soft bands for what another sample of rows could give, unlike an estimate's whiskers."""
    known = np.flatnonzero(np.isfinite(lows + highs))
    return {
        "type": "scatter",
        "x": [end for at in known for end in (lows[at], highs[at], None)],
        "y": [place for at in known.tolist() for place in (at, at, None)],
        "mode": "lines",
        "line": {"color": SPAN, "width": 7},
        "name": "95% range in another sample of rows",
        "showlegend": True,
        "hoverinfo": "skip",
    }


def labels_at(ends: Floats, texts: Sequence[str], **font: Any) -> dict[str, Any]:
    """Texts to the right of horizontal marks."""
    return {
        "type": "scatter",
        "x": ends.tolist(),
        "y": list(range(len(texts))),
        "mode": "text",
        "text": [f" {text}" for text in texts],
        "textposition": "middle right",
        "textfont": font,
        "cliponaxis": False,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def guide(figure: go.Figure, dash: str = "solid", **place: float) -> None:
    """A thin line across the plot, at x= or y=."""
    (axis, at), across = next(iter(place.items())), "y" if "x" in place else "x"
    ends = {f"{axis}0": at, f"{axis}1": at, f"{across}0": 0, f"{across}1": 1}
    line = {"color": MUTED, "width": 1, "dash": dash}
    figure.add_shape(type="line", line=line, layer="below", **ends, **{f"{across}ref": "paper"})


def title_y(height: int) -> float:
    return round(1 - 26 / height, 4)


def layout(title: str, subtitle: str, height: int, **own: Any) -> dict[str, Any]:
    axis = {"gridcolor": GRID, "automargin": True, "tickfont": {"size": 13}}
    return {
        "title": {
            "text": wrapped(title, 70, 1),
            "font": {"size": 16, "weight": 600},
            "subtitle": {"text": literal(subtitle), "font": {"size": 12}},
            **{"x": 0, "y": title_y(height), "yanchor": "bottom", "pad": {"l": 2}},
        },
        "height": height,
        "margin": {"l": 8, "r": 12, "t": 58, "b": 8},
        "font": {"size": 13},
        "showlegend": False,
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        "hoverlabel": {"align": "left"},
        "dragmode": False,
        **own,
        "xaxis": axis | own.get("xaxis", {}),
        "yaxis": axis | own.get("yaxis", {}),
    }


def without_score(title: str) -> go.Figure:
    """An empty figure that says why there is no score."""
    hidden = {"visible": False}
    why = "There is no score, as all tested rows have the same target."
    return new_figure(title, why, 90, xaxis=hidden, yaxis=hidden)


def new_figure(title: str, subtitle: str, height: int, **own: Any) -> go.Figure:
    return go.Figure(layout={"template": TEMPLATE, **layout(title, subtitle, height, **own)})
