"""Draws a figure in the room that it has, and handles clicks on it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.ui.shared import browser, state
from shapley_core.plots.narrow import FULL_WIDTH, narrowed
from shapley_core.plots.theme import CONFIG, ZOOM_CONFIG
from shapley_core.plots.waterfall import FOLDED, MOST_BARS


def load_plotly() -> None:
    """Draws an unseen chart, which makes the browser load Streamlit's copy of `window.Plotly`."""
    st.plotly_chart(go.Figure(go.Waterfall(y=[0])), key="unseen-chart")


def draw(
    figure: go.Figure,
    name: str,
    *,
    width: int | None = None,
    rows: np.ndarray | None = None,
    unfolds: bool = False,
) -> None:
    """Draws the figure. If it `unfolds`, a click on its folded tail opens that.

    `width` is for a caller that has already asked the browser. A figure with a dot for each of
    `rows`, which are positions in the whole run, can be zoomed, and a click selects the dot's row.
    """
    kind, zoom = st.session_state.get("image_format", "PNG").lower(), rows is not None
    image = {"format": kind, "filename": name, "scale": 2 if kind == "png" else 1}
    config = (ZOOM_CONFIG if zoom else CONFIG) | {"toImageButtonOptions": image}
    described = figure.layout.title.text
    figure = narrowed(figure, width or browser.width(name, FULL_WIDTH))
    if not zoom:  # Streamlit makes any chart that takes clicks pan when it is dragged
        figure.layout.xaxis.fixedrange = figure.layout.yaxis.fixedrange = True

    def on_click() -> None:
        for point in st.session_state[name].selection.points[:1]:
            if (data := point.get("customdata")) is not None:
                position = int(data[0] if isinstance(data, list) else data)
                if position == FOLDED:
                    state.keep("bars", "all")
                elif rows is not None:
                    state.select("row", rows[position])

    on_select: Any = on_click if zoom or unfolds else "ignore"
    st.plotly_chart(
        figure, key=name, config=config, alt=described, on_select=on_select, selection_mode="points"
    )


def draw_folded(
    figure_of: Callable[[int], go.Figure], name: str, count: int, most: int = MOST_BARS
) -> None:
    """Draws a waterfall of `count` features that can unfold. `figure_of` takes the most bars."""
    unfolded = bool(state.kept("bars"))
    figure = figure_of(count if unfolded else most)
    draw(figure, name, unfolds=count > most and not unfolded)
    offer_unfolding(count, most)


def offer_unfolding(count: int, most: int) -> None:
    """A button that switches waterfalls between `most` bars and all `count` features."""
    unfolded = bool(state.kept("bars"))
    if count > most:
        label = "Show fewer" if unfolded else f"Show all {count} features"
        st.button(
            label, type="tertiary", on_click=state.keep, args=("bars", "" if unfolded else "all")
        )
