"""Results as files and as code."""

from shapley_core.export.formats import FORMATS
from shapley_core.export.run_file import read_run
from shapley_core.export.script import script
from shapley_core.export.spreadsheet import to_csv_file
from shapley_core.export.summary import drivers_html, quality_html

__all__ = ["FORMATS", "drivers_html", "quality_html", "read_run", "script", "to_csv_file"]
