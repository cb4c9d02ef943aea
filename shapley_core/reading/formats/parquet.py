"""Parquet files, whose columns already have types."""

import json
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from shapley_core import limits
from shapley_core.errors import ShapleyError, quoted
from shapley_core.reading.cells.numbers import PLAIN
from shapley_core.reading.cells.spellings import matches
from shapley_core.reading.notes import Notes
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.sizes import check_shape, check_unpacked_bytes
from shapley_core.reading.stored import StoredColumn, as_text

CELL_BYTES = 8
ORDINARY_COMPRESSION = 10  # a file that unpacks to no more than this many times its size is no trap


def is_parquet(data: bytes) -> bool:
    # A CSV file may start with a column named PAR1, but then text follows.
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def read_parquet(data: bytes) -> pd.DataFrame:
    """A frame that was saved with a run. Text that repeats at great length becomes categorical."""
    try:
        file = _SizeCheckedFile(data)
        if file.nested:
            raise ShapleyError(
                f"The cells of {quoted(file.nested)} are nested. Save plain columns."
            )
        sizes = file.text_bytes()
        room = max(limits.MAX_FILE_BYTES, ORDINARY_COMPRESSION * len(data))
        packed = []
        while sum(sizes.values()) > room:
            packed.append(max(sizes, key=sizes.__getitem__))
            del sizes[packed[-1]]
        frame = file.read(packed).to_pandas()
        for name in set(packed) & set(frame):
            if not pa.types.is_dictionary(file.schema.field(name).type):
                frame[name] = frame[name].cat.set_categories(sorted(frame[name].cat.categories))
        return frame
    except ShapleyError:
        raise
    except Exception as error:  # damage surfaces as errors of Arrow, Thrift, JSON or pandas
        raise ShapleyError("The Parquet file is damaged or cut short. Export it again.") from error


def read_columns(data: bytes, options: ReadingOptions, notes: Notes) -> list[StoredColumn]:
    file = _SizeCheckedFile(data)
    with suppress(OSError):  # some encodings of text cannot be measured without unpacking them
        check_unpacked_bytes(2 * sum(file.text_bytes().values()))  # as stored, and as typed
    table, columns, unusable = file.read([]), [], file.nested
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    categorical = {each["name"] for each in described if each.get("pandas_type") == "categorical"}
    for field, chunks in zip(table.schema, table.columns, strict=True):
        values, length = chunks.combine_chunks(), _period_length(field)
        is_index = field.name.startswith("__index_level_")
        if is_index and pa.types.is_integer(field.type) and not length:
            notes.add("Left out the row numbers that pandas saved with the table.")
            continue
        if length:
            ordinals = getattr(values, "storage", values).fill_null(pd.NaT.value).to_numpy()
            values = pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=length).to_timestamp())
            notes.add(f'"{field.name}": each period was read as the date on which it starts.')
        if column := StoredColumn.of(field.name, values, notes):
            if pa.types.is_dictionary(values.type) or field.name in categorical:
                column.labels = _levels(values)
            columns.append(column)
        else:
            unusable.append(field.name)
    notes.left_out(unusable)
    return columns


def _levels(values: pa.Array) -> dict[str, str]:
    """The levels of a category that has an order, or would pass for a quantity."""
    if getattr(values.type, "ordered", False):
        return {level: level for level in as_text(values.dictionary).to_pylist()}
    levels = as_text(values.drop_null().unique())
    if not matches(levels, PLAIN).all():
        return {}
    return {level: level for level in sorted(levels.to_pylist(), key=float)}


def _period_length(field: pa.Field) -> str | None:
    """The frequency of pandas' periods. Arrow knows their type only once pandas has told it."""
    described = field.metadata or {}
    if described.get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(described[b"ARROW:extension:metadata"])["freq"]
    return getattr(field.type, "freq", None)


class _SizeCheckedFile:
    """A file whose stated sizes are within the limits. Nested columns are never unpacked.

    Sizes never come from `row_group.column()`, which aborts the process if the file is damaged.
    """

    def __init__(self, data: bytes) -> None:
        self.data, file = data, pq.ParquetFile(pa.BufferReader(data))
        self.schema, metadata = file.schema_arrow, file.metadata
        self.nested = [field.name for field in self.schema if pa.types.is_nested(field.type)]
        self.names = [name for name in dict.fromkeys(self.schema.names) if name not in self.nested]
        leaves = [c for c in file.schema if c.path in self.names and not c.max_repetition_level]
        self.texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        rows = max(metadata.num_rows, sum(group.num_rows for group in groups))
        indexes = sum(name.startswith("__index_level_") for name in self.names)
        check_shape(rows, len(self.schema) - min(indexes, 1), cell_bytes=0)
        self._check(sum(group.total_byte_size for group in groups))
        self._check(rows * sum(max(CELL_BYTES, leaf.length) for leaf in leaves))

    def _check(self, size: int) -> None:
        if size > ORDINARY_COMPRESSION * len(self.data):
            check_unpacked_bytes(size)

    def text_bytes(self) -> dict[str, int]:
        """The unpacked size of each text column. A long text that rows share is stored once."""
        sizes = dict.fromkeys(self.texts, 0)
        for name in self.texts:
            for values in self._file([name]).read([name]).column(0).chunks:
                if pa.types.is_dictionary(values.type):
                    lengths = pc.binary_length(values.dictionary).take(values.indices)
                    sizes[name] += pc.sum(lengths).as_py() or 0
        return sizes

    def read(self, packed: list[str]) -> pa.Table:
        table = self._file(packed).read(self.names)
        table.validate(full=True)
        return table

    def _file(self, packed: list[str]) -> pq.ParquetFile:
        # In nanoseconds, Spark's 9999-12-31 would overflow.
        return pq.ParquetFile(
            pa.BufferReader(self.data), read_dictionary=packed, coerce_int96_timestamp_unit="us"
        )
