"""Read a table from a file as people really save it. docs/input-files.md is the manual."""

from shapley_core.data.reading.parquet import read_parquet
from shapley_core.data.reading.sizes import check_unpacked_size
from shapley_core.data.reading.table import read_table, sheet_names

__all__ = ["check_unpacked_size", "read_parquet", "read_table", "sheet_names"]
