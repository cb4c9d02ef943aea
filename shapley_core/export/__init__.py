"""Results as files and as code."""

from shapley_core.export.formats import FORMATS
from shapley_core.export.run_file import read_run
from shapley_core.export.script import script
from shapley_core.export.spreadsheet import to_csv_file

__all__ = ["FORMATS", "read_run", "script", "to_csv_file"]
