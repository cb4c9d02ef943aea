"""What the browser needs to list rows and draw their waterfalls, on a page or in the report."""

from importlib.resources import files
from typing import Any

import numpy as np

from shapley_core.explanation import Explanation
from shapley_core.export.browser_figures import at_both_widths, patch
from shapley_core.followups.pairs import pairs_in_model
from shapley_core.plots import theme
from shapley_core.plots.waterfall import MOST_BARS, waterfalls
from shapley_core.presentation import findings, pairs
from shapley_core.presentation.rows_table import RowsTable
from shapley_core.support.arrays import Ints
from shapley_core.support.words import left_to_right, shortened


def _source(*names: str) -> str:
    folder = files("shapley_core.export") / "templates"
    return "\n".join((folder / name).read_text("utf-8") for name in names)


ROWS_SCRIPT = _source("figures.js", "row_chart.js", "row_browser.js")
ROWS_STYLE = _source("row_browser.css")
ZOOM_SCRIPT = _source("zoom_ticks.js")


def view_of(result: Explanation, output: int, table: RowsTable) -> dict[str, Any]:
    """The headings, and the waterfall that each row's is a patch to."""
    return {
        "columns": [
            {
                "name": left_to_right(shortened(result.request.shown(name))),
                "isNumber": column.dtype.kind in "iuf",
            }
            for name, column in table.frame.items()
        ],
        "waterfall": _first_waterfall(result, output),
        "template": theme.TEMPLATE.to_plotly_json(),
    }


def listed_rows(
    result: Explanation, output: int, rows: Ints, table: RowsTable, most: int
) -> list[dict[str, Any]]:
    """Each row's cells, sentence and waterfall of at most `most` bars, as a patch to the view's."""
    first, found = _first_waterfall(result, output), pairs_in_model(result, output)
    return [
        {
            "row": row,
            "cells": cells,
            "waterfall": patch(first, at_both_widths(chart.spec())),
            "sentence": " ".join(
                [findings.of_row(result, row, output), pairs.of_row(result, row, output, found)]
            ).strip(),
        }
        for row, cells, chart in zip(
            rows.tolist(), table.texts(), waterfalls(result, rows, output, most), strict=True
        )
    ]


def _first_waterfall(result: Explanation, output: int) -> theme.Spec:
    return at_both_widths(waterfalls(result, np.array([0]), output, MOST_BARS)[0].spec())
