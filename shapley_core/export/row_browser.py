"""What the browser needs to list rows and draw their waterfalls, on a page or in the report."""

from importlib.resources import files
from typing import Any

from shapley_core.explanation import Explanation
from shapley_core.plots.waterfall import steps_of, subtitle_of
from shapley_core.presentation import findings
from shapley_core.presentation.rows_table import RowsTable
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Ints
from shapley_core.support.words import left_to_right, shortened


def _source(*names: str) -> str:
    folder = files("shapley_core.export") / "templates"
    return "\n".join((folder / name).read_text("utf-8") for name in names)


ROWS_SCRIPT = _source("waterfall.js", "row_browser.js")
ROWS_STYLE = _source("row_browser.css")
ZOOM_SCRIPT = _source("zoom_ticks.js")


def view_of(result: Explanation, output: int, table: RowsTable) -> dict[str, Any]:
    """What all rows have in common."""
    units = Units.of(result, output)
    return {
        "columns": [
            {"name": left_to_right(shortened(name)), "isNumber": column.dtype.kind in "iuf"}
            for name, column in table.frame.items()
        ],
        "subtitle": subtitle_of(result),
        "axis": left_to_right(f"{units.before_prediction} {units}{units.axis_note}".strip()),
    }


def listed_rows(
    result: Explanation, output: int, rows: Ints, table: RowsTable, most: int
) -> list[dict[str, Any]]:
    """`table` has a line for each of `rows`, and a waterfall has at most `most` bars."""
    return [
        {
            "row": row,
            "cells": cells,
            "steps": steps.plain(findings.row_name(result, row)),
            "sentence": findings.of_row(result, row, output),
        }
        for row, cells, steps in zip(
            rows.tolist(), table.texts(), steps_of(result, rows, output, most), strict=True
        )
    ]
