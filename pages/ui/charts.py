"""Draws a figure, and hears clicks on it."""

import plotly.graph_objects as go
import streamlit as st

from pages.ui import state
from shapley_core.plots import CONFIG

TOOLS = [["toImage"]]
ZOOM_TOOLS = [["zoom2d", "resetScale2d", "toImage"]]


def draw(figure: go.Figure, name: str, *, selects: str | None = None, zoom: bool = False) -> bool:
    """A click on a mark selects the row or feature that it stands for; True if one just did."""
    kind = st.session_state.get("image_format", "PNG").lower()
    image = {"format": kind, "filename": name, "scale": 2 if kind == "png" else 1}
    config = CONFIG | {
        "toImageButtonOptions": image,
        "modeBarButtons": ZOOM_TOOLS if zoom else TOOLS,
    }
    described = figure.layout.title.text
    if not selects:
        st.plotly_chart(figure, key=name, config=config, alt=described)
        return False

    def on_click() -> None:
        for point in st.session_state[name].selection.points[:1]:
            data = point.get("customdata", -1)
            if (position := int(data[0] if isinstance(data, list) else data)) >= 0:
                state.select(selects, position)
                st.session_state["clicked"] = name

    st.plotly_chart(
        figure, key=name, config=config, alt=described, on_select=on_click, selection_mode="points"
    )
    return st.session_state.get("clicked") == name and bool(st.session_state.pop("clicked"))
