"""Lays a finished figure out again for a phone or a narrow column."""

import html

import numpy as np
import plotly.graph_objects as go

from shapley_core.plots import theme

FULL_WIDTH = 500  # pixels, from which every figure fits as it is made
CHARACTER = 6.4  # the width of an average one at 12 pixels
LONGEST_SUBTITLE = 90  # characters that fit in the full width
LINE, BAR_ROOM, DOTS_ROOM = 16, 22, 34


def narrowed(figure: go.Figure, width: int) -> go.Figure:
    """Changes the figure in place: text is wrapped, and labels leave their room to the marks."""
    layout, characters = figure.layout, int((width - 8) / CHARACTER)
    if width >= FULL_WIDTH:
        if len(layout.title.subtitle.text or "") > LONGEST_SUBTITLE:
            _wrap_subtitle(figure, LONGEST_SUBTITLE)
        return figure
    if any(trace.type == "heatmap" for trace in figure.data):
        _shrink_heatmap(figure)
    elif layout.yaxis.ticklabelstandoff:  # labels, not numbers
        _put_labels_above(figure)
    elif layout.xaxis.ticklabelstandoff and len(layout.xaxis.ticktext) > 3:
        layout.xaxis.update(tickangle=-90, ticktext=_shortened(layout.xaxis.ticktext, 18))
    layout.title.update(text=_rewrapped(layout.title.text, int(characters * 0.82), 1), font_size=14)
    if layout.xaxis.title.text:
        layout.xaxis.title.text = _rewrapped(layout.xaxis.title.text, characters - 18, 3)
    layout.xaxis.nticks = 4
    _wrap_subtitle(figure, characters)
    return figure


def _wrap_subtitle(figure: go.Figure, characters: int) -> None:
    layout = figure.layout
    layout.title.subtitle.text = _rewrapped(layout.title.subtitle.text, characters, 4)
    extra = LINE * layout.title.subtitle.text.count("<br>")
    layout.margin.t += extra
    layout.height += extra
    layout.title.y = 1 - 26 / layout.height


def _rewrapped(text: str, characters: int, lines: int) -> str:
    return theme.wrapped(html.unescape(text.replace("<br>", " ")), characters, lines)


def _shortened(labels: tuple[str, ...], characters: int) -> list[str]:
    texts = [html.unescape(label.replace("<br>", " ")) for label in labels]
    return [theme.literal(theme.shortened(text, characters)) for text in texts]


def _put_labels_above(figure: go.Figure) -> None:
    """Each label goes above its row, so the marks get the whole width."""
    axis, labels = figure.layout.yaxis, figure.layout.yaxis.ticktext
    is_waterfall = figure.data[0].type == "waterfall"  # whose labels change from row to row
    if not is_waterfall and max(len(line) for text in labels for line in text.split("<br>")) <= 12:
        return
    room = DOTS_ROOM if axis.showgrid else BAR_ROOM
    above = LINE * max(label.count("<br>") + 1 for label in labels)
    fraction = room / (room + above)  # of a row's height, for its marks
    for trace in figure.data:
        if trace.type.startswith("scatter"):
            places = np.array(trace.y, float)
            trace.y = places.round() + (places - places.round()) * fraction
        elif trace.width:
            trace.width *= fraction
    if figure.layout.bargap is not None:
        figure.layout.bargap = 1 - fraction
    look = {"x": 0, "xref": "paper", "xanchor": "left", "yanchor": "bottom", "align": "left"}
    look |= {"showarrow": False, "borderpad": 0, "font": {"size": 12}}
    notes = [{"text": label, "y": at - 0.4 * fraction, **look} for at, label in enumerate(labels)]
    bottom, top = axis.range
    figure.layout.annotations += tuple(notes)
    axis.update(showticklabels=False, range=[bottom, min(top, -1)])
    needed = round((bottom - min(top, -1)) * (room + above)) + 130
    figure.layout.height = max(figure.layout.height, needed)
    if is_waterfall:  # its bars can be far from their labels
        line: dict[str, object] = {
            "type": "line",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "layer": "below",
        }
        line |= {"line": {"color": theme.FAINT, "width": 1}}
        between = np.arange(len(labels) - 1) + 0.55 * fraction
        figure.layout.shapes += tuple({"y0": y, "y1": y, **line} for y in between)
        figure.layout.xaxis.showgrid = False


def _shrink_heatmap(figure: go.Figure) -> None:
    for axis in (figure.layout.xaxis, figure.layout.yaxis):
        axis.update(ticktext=_shortened(axis.ticktext, 14), tickfont_size=11)
    figure.layout.xaxis.tickangle = -90
    figure.layout.title.subtitle.text += ". Orange: stand-ins. Green: partners."
    figure.update_traces(showscale=False)
    if len(figure.layout.xaxis.ticktext) > 6:
        figure.update_traces(texttemplate=None)
