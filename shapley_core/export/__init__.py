"""Results as files and as code."""

from shapley_core.export.formats import FORMATS
from shapley_core.export.row_browser import (
    ROWS_SCRIPT,
    ROWS_STYLE,
    ZOOM_SCRIPT,
    listed_rows,
    view_of,
)
from shapley_core.export.run_file import read_run
from shapley_core.export.script import script
from shapley_core.export.spreadsheet import to_csv_file
from shapley_core.export.summary import MOST_DRIVERS, drivers_html, quality_html

__all__ = [
    "FORMATS",
    "MOST_DRIVERS",
    "ROWS_SCRIPT",
    "ROWS_STYLE",
    "ZOOM_SCRIPT",
    "drivers_html",
    "listed_rows",
    "quality_html",
    "read_run",
    "script",
    "to_csv_file",
    "view_of",
]
