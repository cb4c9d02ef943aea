"""Named columns as their file holds them, before any text is given a type."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.notes import Notes
from shapley_core.support.words import counted


@dataclass
class StoredColumn:
    name: str
    values: pa.Array  # float64, int64, naive timestamps, or else text, which loses no digit
    is_number: np.ndarray | bool = False  # the cells whose point is a decimal point for certain
    labels: dict[str, str] = field(default_factory=dict)  # by code, in the codes' order
    is_scale: bool = False  # the file declares it a quantity, though some codes have labels
    title: str = ""  # its variable label
    unit: str = ""  # that the file states apart from the cells

    @property
    def is_text(self) -> bool:
        return self.values.type == "large_string"

    def take(self, rows: np.ndarray) -> "StoredColumn":
        is_number = np.broadcast_to(self.is_number, len(self.values))[rows]
        return replace(self, values=self.values.take(rows), is_number=is_number)

    @classmethod
    def of(cls, name: str, values: pa.Array, notes: Notes) -> "StoredColumn | None":
        """A column of Arrow values, or None if they are not numbers, dates or text."""
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        kind = values.type
        if pa.types.is_duration(kind):
            notes.add(f'"{name}": durations were read as days.')
            notes.chose("duration", name, "hours:min")
            return cls(name, pa.array(values.to_pandas() / pd.Timedelta(days=1)), True)
        if pa.types.is_floating(kind):
            return cls(name, values.cast(pa.float64()), True)
        if pa.types.is_signed_integer(kind) and not values.null_count:
            return cls(name, values.cast(pa.int64()))
        if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
            if zone := getattr(kind, "tz", None):
                notes.chose_zone(name, zone)
                values = pc.local_timestamp(values)
            return cls(name, _in_calendar(name, values, notes))
        try:
            return cls(name, as_text(values), pa.types.is_decimal(kind))
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            return None

    @classmethod
    def of_cells(cls, name: str, cells: list[object]) -> "StoredColumn":
        texts = pa.array([spelled(cell) for cell in cells], pa.large_string())
        return cls(name, as_text(texts), np.array([type(cell) is float for cell in cells], bool))


def _in_calendar(name: str, dates: pa.Array, notes: Notes) -> pa.Array:
    """The dates, blank outside the years 1 to 9999, which are all that Python knows."""
    moments = dates.to_numpy(zero_copy_only=False)
    days = moments.astype("datetime64[D]")
    if (beyond := (days < np.datetime64("0001")) | (days > np.datetime64("9999-12-31"))).any():
        notes.doubt(
            f'"{name}": read {counted(int(beyond.sum()), "date")} outside the years 1 to 9999 as '
            f"missing, the first in row {beyond.argmax() + 1}."
        )
    return pa.array(moments.astype("datetime64[us]"), mask=beyond | np.isnat(moments))


def as_text(values: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(values.cast(pa.large_string())).fill_null("")


def spelled(cell: object) -> str:
    """A cell of any type as a text file would hold it."""
    if type(cell) is float:
        return repr(cell).removesuffix(".0") if cell == cell else ""
    if isinstance(cell, timedelta):
        return str(pd.Timedelta(cell))
    return "" if cell is None else str(cell)
