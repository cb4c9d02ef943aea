"""Importance against mean rating, for items on one scale."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.plots import theme
from shapley_core.plots.narrow import WIDE_ONLY
from shapley_core.presentation.priorities import Item, Priorities
from shapley_core.presentation.ranking import SHARE
from shapley_core.support.arrays import Floats

HEIGHT = 500
PLOT = 520, 370  # the pixels in which the labels must not collide
DOT, CHARACTER, LINE = 20, 6.8, 16  # pixels
LONGEST_LABEL = 26
SIDES = {
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top center": (0, 1),
    "bottom center": (0, -1),
}
CORNER = "rgba(251,6,85,0.07)"


def priorities(result: Explanation, output: Choice = None) -> go.Figure:
    """Each item's share against its mean rating. Those to fix first lie at the top left.

    Parameters
    ----------
    result : a run in which at least half of the features are ratings on one scale.
    output : a class, by name or position; by default the event.

    Examples
    --------
    >>> answers = houses[["area", "built", "price"]].rank(pct=True).mul(4).round().add(1)
    >>> survey = explain(answers.assign(liking=houses["price"]), "liking", list(answers))
    >>> plots.priorities(survey).layout.title.text
    'Importance against rating'
    """
    if not (found := Priorities.of(result, result.output_index(output))):
        raise ShapleyError(
            "The priority chart needs three or more features that are ratings on one scale, such "
            "as 1 to 5, and they must be at least half of the features."
        )
    items, (rating, share) = found.items, found.middle
    (left, right), (bottom, top) = ranges_of(found)
    figure = theme.new_figure(
        "Importance against rating",
        "numbers are places in the ranking; lines mark the average item",
        HEIGHT,
        xaxis=theme.number_axis(found.axis, np.array([left, right]), (0, 0)) | {"showgrid": False},
        yaxis=theme.number_axis(SHARE, np.array([bottom, top]), (0, 0))
        | {"showgrid": False, "tickformat": "~%"},
    )
    corner = {"x0": left, "x1": rating, "y0": share, "y1": top}
    figure.add_shape(type="rect", fillcolor=CORNER, line_width=0, layer="below", **corner)
    theme.guide(figure, "dot", x=rating)
    theme.guide(figure, "dot", y=share)
    for x, side, text, colour in (
        (left, "left", "Fix first", theme.RAISES),
        (right, "right", "Keep it up", theme.MUTED),
    ):
        look = {"font": {"color": colour, "weight": 600}, "showarrow": False}
        figure.add_annotation(x=x, y=top, text=text, xanchor=side, yanchor="top", **look)
    places = {"x": [item.rating for item in items], "y": [item.share for item in items]}
    figure.add_scatter(
        **places,
        mode="markers+text",
        marker={"size": DOT, "color": [colour_of(found, item) for item in items], "opacity": 1},
        text=[str(item.place) for item in items],
        textfont={"color": "white", "size": 11, "weight": 600},
        hovertext=[f"{theme.wrapped(item.name)}<br>{found.written(item)}" for item in items],
        hoverinfo="text",
    )
    labels = labels_of(found, ranges_of(found), PLOT)
    return figure.add_scatter(
        **places,
        mode="markers+text",
        marker={"size": DOT, "opacity": 0},
        text=[theme.literal(text) for text, _ in labels],
        textposition=[side for _, side in labels],
        textfont={"size": 12},
        hoverinfo="skip",
        meta=WIDE_ONLY,
    )


def colour_of(found: Priorities, item: Item) -> str:
    return theme.RAISES if item in found.first else theme.ACCENT if item.is_real else theme.MUTED


def ranges_of(found: Priorities) -> Floats:
    """The ends of the two axes, with room for the labels and the corners' names."""
    ratings = [item.rating for item in found.items]
    spare = max(float(np.ptp(ratings)) / 4, 0.1)
    top = max(item.share for item in found.items) or 1
    return np.array([[min(ratings) - spare, max(ratings) + spare], [-0.05 * top, 1.18 * top]])


def labels_of(found: Priorities, ranges: Floats, pixels: tuple[int, int]) -> list[tuple[str, str]]:
    """Each item's label and its side of the dot. A label for which no side is free is blank."""
    (low, high), size = ranges.T, np.array(pixels)
    dots = {item: ((item.rating, item.share) - low) / (high - low) * size for item in found.items}
    taken = [(centre, np.full(2, DOT / 2 - 1)) for centre in dots.values()]
    labels = dict.fromkeys(found.items, ("", "middle right"))
    for item in dict.fromkeys([*found.first, *found.items]):
        text = theme.shortened(item.name, LONGEST_LABEL)
        half = np.array([CHARACTER * len(text), LINE]) / 2
        for side, way in SIDES.items():
            centre = dots[item] + way * (half + DOT / 2 + 2)
            fits = (centre >= half).all() and (centre + half <= size).all()
            if fits and not any((abs(centre - at) < half + reach).all() for at, reach in taken):
                labels[item] = text, side
                taken.append((centre, half))
                break
    return list(labels.values())
