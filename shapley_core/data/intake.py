"""The former home of these names."""

from shapley_core.data.checks import checked_table
from shapley_core.data.source import read_new_rows, source_for_run, source_of
from shapley_core.intake import make_request, with_rows

__all__ = [
    "checked_table",
    "make_request",
    "read_new_rows",
    "source_for_run",
    "source_of",
    "with_rows",
]
