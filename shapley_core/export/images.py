"""Figures as PNG or SVG files, drawn by a Chrome or Chromium on this machine."""

from pathlib import Path

import kaleido
import plotly.graph_objects as go
from kaleido.errors import ChromeNotFoundError

from shapley_core.errors import ShapleyError
from shapley_core.support.files import write_for_user

WIDTH = 900
FONT = "Arial, Helvetica, sans-serif"  # as wide on any machine, so that no label of an SVG is cut


def save_image(figure: go.Figure, path: Path) -> None:
    kind = path.suffix.lower()[1:]
    figure = go.Figure(figure).update_layout(font_family=FONT)
    size = {"width": WIDTH, "height": figure.layout.height, "scale": 2 if kind == "png" else 1}
    try:
        # MathJax would be fetched from the internet, and would typeset names between $ signs.
        image = kaleido.calc_fig_sync(
            figure, opts={"format": kind, **size}, kopts={"mathjax": False}
        )
    except ChromeNotFoundError:
        raise ShapleyError(
            "Drawing an image needs Chrome or Chromium. Install one, or write an .html report."
        ) from None
    write_for_user(path, image)
