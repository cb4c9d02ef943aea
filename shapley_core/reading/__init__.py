"""Read a table from a file as people really save it. docs/input-files.md is the manual."""

from shapley_core.reading.options import COLUMN_TYPES, DATE_ORDERS
from shapley_core.reading.parquet import read_parquet
from shapley_core.reading.sizes import check_unpacked_size
from shapley_core.reading.table import read_table, sheet_names

__all__ = [
    "COLUMN_TYPES",
    "DATE_ORDERS",
    "check_unpacked_size",
    "read_parquet",
    "read_table",
    "sheet_names",
]
