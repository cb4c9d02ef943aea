"""Parquet files, whose columns already have types."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from shapley_core.errors import ShapleyError, quoted
from shapley_core.reading.notes import Notes
from shapley_core.reading.sizes import CELL_BYTES, check_shape, check_unpacked_bytes


def is_parquet(data: bytes) -> bool:
    # A CSV file may start with a column named PAR1, but then text follows.
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def read_parquet(data: bytes) -> pd.DataFrame:
    """The frame as it was written, once it is known to be within the limits."""
    with _damage_explained():
        table, nested = _flat_table(data)
        if nested:
            raise ShapleyError(f"The cells of {quoted(nested)} are nested. Save plain columns.")
        return table.to_pandas()


def read_columns(data: bytes, notes: Notes) -> tuple[list[str], list[tuple[pa.Array, bool]]]:
    """The names of the usable columns, their values, and whether those are stored as numbers."""
    names, columns = [], []
    with _damage_explained():
        table, unusable = _flat_table(data)
        for name, chunks in zip(table.column_names, table.columns, strict=True):
            column = chunks.combine_chunks()
            if pa.types.is_dictionary(column.type):
                column = column.dictionary_decode()
            if name.startswith("__index_level_") and pa.types.is_integer(column.type):
                notes.add("Left out the row numbers that pandas saved with the table.")
            elif (plain := _plain(column)) is None:
                unusable.append(name)
            else:
                if getattr(column.type, "tz", None):
                    notes.add(f'"{name}": times with a time zone were converted to UTC.')
                names.append(name.strip())
                is_number = pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)
                columns.append((plain, is_number))
    if unusable:
        notes.doubt(f"Left out {quoted(unusable)}, whose cells are not numbers, dates or text.")
    return names, columns


def _plain(column: pa.Array) -> pa.Array | None:
    """The column as float64, int64 or naive timestamps, or else as text, which loses no digit."""
    if pa.types.is_floating(column.type):
        return column.cast(pa.float64())
    if pa.types.is_signed_integer(column.type) and not column.null_count:
        return column.cast(pa.int64())
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return column.cast(pa.timestamp("us"), safe=False)
    try:
        return pc.utf8_trim_whitespace(column.cast(pa.large_string())).fill_null("")
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return None


def _flat_table(data: bytes) -> tuple[pa.Table, list[str]]:
    """The columns of single values, and the names of the nested ones, which are not unpacked.

    Sizes never come from `row_group.column()`, which aborts the process if the file is damaged.
    """
    file = pq.ParquetFile(pa.BufferReader(data))
    metadata = file.metadata
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    rows = max(metadata.num_rows, sum(group.num_rows for group in groups))
    check_shape(rows, metadata.num_columns)
    check_unpacked_bytes(sum(group.total_byte_size for group in groups))
    nested = [field.name for field in file.schema_arrow if pa.types.is_nested(field.type)]
    names = [name for name in dict.fromkeys(file.schema_arrow.names) if name not in nested]
    leaves = [leaf for leaf in file.schema if leaf.path in names and not leaf.max_repetition_level]
    check_unpacked_bytes(rows * sum(max(CELL_BYTES, leaf.length) for leaf in leaves))
    # One long text that many rows share is small in the file and huge once it is repeated.
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    if texts:
        packed = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read(texts)
        check_unpacked_bytes(sum(_repeated_bytes(c) for column in packed for c in column.chunks))
    table = file.read(names)
    table.validate(full=True)
    return table, nested


def _repeated_bytes(values: pa.Array) -> int:
    if not pa.types.is_dictionary(values.type):
        return values.nbytes
    return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except ShapleyError:
        raise
    except Exception as error:  # damage surfaces as errors of Arrow, Thrift, JSON or pandas
        raise ShapleyError("The Parquet file is damaged or cut short. Export it again.") from error
