"""Lengths of time, as days: 27:30:00, 1 day, 3:30:00."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.spellings import Spellings, matches
from shapley_core.reading.cells.strays import Insist, holds
from shapley_core.reading.notes import Notes

DURATION = (
    r"^(?:(?P<days>-?\d+) days?,? \+?|(?P<minus>-))?(?:PT)?"  # .ods files write PT27H30M00S
    r"(?P<hours>\d+)[:H](?P<minutes>[0-5]\d)(?:[:M](?P<seconds>[0-5]\d(?:\.\d+)?)S?)?$"
)
NO_TIME_OF_DAY = r"^(-?\d+ days?,? |PT\d|(2[5-9]|[3-9]\d|\d{3,}):\d\d:\d\d)"


def read_durations(
    column: Spellings, missing: np.ndarray, insist: Insist, notes: Notes
) -> pd.Series | None:
    """None unless some cell is more than a time of day, or the column is to hold numbers."""
    if not (insist or matches(column.texts, NO_TIME_OF_DAY).any()):
        return None
    readable = matches(column.texts, DURATION) & ~missing
    if column.rows(readable) * 2 <= column.rows(~missing):
        return None
    if not holds(column, "number", readable, missing, insist, notes):
        return None
    parts = pc.extract_regex(pc.if_else(readable, column.texts, "0:00"), DURATION)
    days, hours, minutes, seconds = (
        pc.utf8_lpad(parts.field(name), 1, "0").cast(pa.float64()).to_numpy()
        for name in ("days", "hours", "minutes", "seconds")
    )
    sign = np.where(matches(parts.field("minus"), "-"), -1, 1)
    lengths = days + sign * (hours * 3_600 + minutes * 60 + seconds) / 86_400
    notes.add(f'"{column.name}": durations were read as days, so 36:00:00 is 1.5.')
    return pd.Series(np.where(readable, lengths, np.nan)[column.codes])
