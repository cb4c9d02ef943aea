"""Lays a finished figure out again for a phone or a narrow column."""

import html
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.plots.theme import LINE, Spec

FULL_WIDTH = 500  # pixels, from which every figure fits as it is made
CHARACTER = 6.4  # the width of an average one at 12 pixels
LONGEST_SUBTITLE = 90  # characters that fit in the full width
LONGEST_LINE = 52  # characters of a label that fit above its row
WIDE_ONLY = "wide only"  # the `meta` of a trace that has no room in a narrow figure
BAR_ROOM, DOTS_ROOM, AXIS_ROOM = 24, 34, 72  # heights in pixels


def narrowed(figure: go.Figure, width: int) -> go.Figure:
    """Fits the figure to that width, in place."""
    changes = changes_for_width(spec_of(figure), width)
    for at, trace in changes["data"].items():
        figure.data[at].update(trace)
    return figure.update_layout(changes["layout"])


def spec_of(figure: go.Figure) -> Spec:
    """The figure as dicts. Unlike `to_dict`, it leaves arrays unpacked."""
    traces = [trace.to_plotly_json() for trace in figure.data]
    return {"data": traces, "layout": figure.layout.to_plotly_json()}


def changes_for_width(figure: Spec, width: int) -> Spec:
    """What to change in the layout, and in each trace by its position, to fit that width."""
    layout, characters = figure["layout"], int((width - 8) / CHARACTER)
    xaxis, subtitle = layout["xaxis"], layout["title"]["subtitle"]["text"]
    new: dict[str, Any] = {"title": {}, "xaxis": {}, "height": layout["height"]}
    changes: Spec = {"data": {}, "layout": new}
    if width < FULL_WIDTH:
        title = _rewrapped(layout["title"]["text"], int(characters * 0.82), 1)
        new["title"] = {"text": title, "font": {"size": 14}}
        new["xaxis"] = {"nticks": 4}
        if name := xaxis.get("title", {}).get("text"):
            new["xaxis"]["title"] = {"text": _rewrapped(name, characters - 18, 3)}
        wide = (at for at, trace in enumerate(figure["data"]) if trace.get("meta") == WIDE_ONLY)
        changes["data"] |= {at: {"visible": False} for at in wide}
        if any(trace["type"] == "heatmap" for trace in figure["data"]):
            _shrink_heatmap(figure, changes)
            subtitle += ". Orange: stand-ins."
        elif "ticklabelstandoff" in layout["yaxis"]:  # labels, not numbers
            _put_labels_above(figure, changes)
        elif "ticklabelstandoff" in xaxis and len(xaxis["ticktext"]) > 3:
            new["xaxis"] |= {"tickangle": -90, "ticktext": _shortened(xaxis["ticktext"], 18)}
    subtitle = _rewrapped(subtitle, characters if width < FULL_WIDTH else LONGEST_SUBTITLE, 4)
    extra = LINE * subtitle.count("<br>")
    new["height"] += extra
    new["margin"] = {"t": layout["margin"]["t"] + extra}
    new["title"] |= {"subtitle": {"text": subtitle}, "y": theme.title_y(new["height"])}
    return changes


def _on_one_line(text: str) -> str:
    return re.sub(r"(?<=\w-)<br>", "", text).replace("<br>", " ")


def _rewrapped(text: str, characters: int, lines: int) -> str:
    return theme.wrapped(html.unescape(_on_one_line(text)), characters, lines)


def _shortened(labels: Sequence[str], characters: int) -> list[str]:
    texts = [html.unescape(_on_one_line(label)) for label in labels]
    return [theme.literal(theme.shortened(text, characters)) for text in texts]


def _put_labels_above(figure: Spec, changes: Spec) -> None:
    """Puts each label above its row, so that the marks get the whole width."""
    layout, new = figure["layout"], changes["layout"]
    labels, (bottom, top) = layout["yaxis"]["ticktext"], layout["yaxis"]["range"]
    is_waterfall = figure["data"][0]["type"] == "waterfall"  # whose labels change from row to row
    if not is_waterfall and max(len(line) for text in labels for line in text.split("<br>")) <= 12:
        return
    labels = [_on_one_line(label) if len(label) <= LONGEST_LINE else label for label in labels]
    breaks = max(label.count("<br>") for label in labels)
    room, above = DOTS_ROOM if layout["yaxis"]["showgrid"] else BAR_ROOM, LINE * (breaks + 1)
    frame = layout["margin"]["t"] + (layout["margin"]["b"] if is_waterfall else AXIS_ROOM)
    row_height = max(room + above, (layout["height"] - frame) / (bottom - top))
    fraction = room / row_height  # of a row's height, for its marks
    for at, trace in enumerate(figure["data"]):
        if trace["type"].startswith("scatter"):
            places = np.array(trace["y"], float)
            squeezed = places.round() + (places - places.round()) * fraction
            changes["data"][at] = {"y": squeezed.round(3).tolist()}
        elif "width" in trace:
            changes["data"][at] = {"width": trace["width"] * fraction}
    if "bargap" in layout:
        new["bargap"] = 1 - fraction
    top = min(top, -(room / 2 + above + 4) / row_height)
    new["height"] = round((bottom - top) * row_height) + frame
    new["yaxis"] = {
        "range": [bottom, top],
        # An axis at the left edge, with its labels to its right, and raised clear of the marks.
        **{"anchor": "free", "position": 0, "side": "right", "automargin": False},
        "ticklabelstandoff": 0,
        "ticklabelshift": round(0.4 * room + above / 2),
        "tickfont": {"size": 12},
    }
    # Plotly centres a label's lines, and a short label belongs next to its marks.
    labels = ["<br>" * (breaks - label.count("<br>")) + label for label in labels]
    if labels != layout["yaxis"]["ticktext"]:
        new["yaxis"]["ticktext"] = labels
    if is_waterfall:  # its bars can be far from their labels, so lines part the rows
        between = [round(at + 0.55 * fraction, 2) for at in range(len(labels) - 1)]
        new["yaxis"]["minor"] = {"tickvals": between, "showgrid": True, "gridcolor": theme.FAINT}
        new["xaxis"] |= {
            "showgrid": False,
            "ticks": "outside",
            "tickcolor": theme.MUTED,
            "nticks": 5,
        }


def _shrink_heatmap(figure: Spec, changes: Spec) -> None:
    layout, new = figure["layout"], changes["layout"]
    for axis in ("xaxis", "yaxis"):
        labels = _shortened(layout[axis]["ticktext"], 14)
        new[axis] = new.get(axis, {}) | {"ticktext": labels, "tickfont": {"size": 11}}
    new["xaxis"]["tickangle"] = -90
    look = {"showscale": False} | ({"texttemplate": ""} if len(labels) > 6 else {})
    changes["data"] = dict.fromkeys(range(len(figure["data"])), look)
