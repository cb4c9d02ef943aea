"""Read a table from a file as people really save it. docs/input-files.md is the manual.

A file passes through `formats`, `layout` and `cells`, in that order; `frame` takes it through.
"""

from shapley_core.reading.formats.parquet import read_parquet
from shapley_core.reading.options import COLUMN_TYPES, DATE_ORDERS
from shapley_core.reading.table import is_run_file, read_table, sheet_names

__all__ = [
    "COLUMN_TYPES",
    "DATE_ORDERS",
    "is_run_file",
    "read_parquet",
    "read_table",
    "sheet_names",
]
