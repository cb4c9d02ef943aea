"""Refuse a file that is past a limit before it is unpacked."""

from shapley_core import limits
from shapley_core.errors import ShapleyError

# Titles, notes and the header do not count towards the limit on rows.
SPARE_ROWS = 1_000
CELL_BYTES = 16


def check_file_size(size: int, what: str = "is larger") -> None:
    if size > limits.MAX_FILE_BYTES:
        raise _too_large(f"{what} than", limits.MAX_FILE_BYTES)


def check_unpacked_bytes(size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        about = f"unpacks to about {size // limits.MEGABYTE:,} MB, past"
        raise _too_large(about, limits.MAX_UNPACKED_BYTES)


def _too_large(what: str, limit: int) -> ShapleyError:
    return ShapleyError(
        f"The file {what} the limit of {limit // limits.MEGABYTE:,} MB. "
        "Save a sample of its rows, or fewer columns."
    )


def check_shape(rows: int, columns: int, cell_bytes: int = CELL_BYTES, spare_rows: int = 0) -> None:
    if rows > limits.MAX_ROWS + spare_rows:
        raise ShapleyError(
            f"The table has more rows than the limit of {limits.MAX_ROWS:,}. "
            "Save a sample of its rows."
        )
    if columns > limits.MAX_COLUMNS:
        raise ShapleyError(
            f"The table has more columns than the limit of {limits.MAX_COLUMNS:,}. "
            "Save only the columns that you need."
        )
    check_unpacked_bytes(rows * columns * cell_bytes)
