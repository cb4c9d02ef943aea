"""Dates, clocks and durations in a caller's DataFrame, treated as the reader treats a file's."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from shapley_core.data.columns import kind_of, tidied
from shapley_core.errors import ShapleyError
from shapley_core.reading.cells.columns import ColumnReader
from shapley_core.reading.cells.dates import DATE
from shapley_core.reading.cells.periods import SHORT_DATE
from shapley_core.reading.notes import Notes
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.precedent import Precedent
from shapley_core.reading.stored import StoredColumn, spelled
from shapley_core.request import Request
from shapley_core.support.zones import zone_of, zone_with


def with_times_read(
    frame: pd.DataFrame, target: object, trained: Request | None = None
) -> pd.DataFrame:
    """Unmistakable dates as dates, and each column's zone or kind of duration in the attrs.

    Other rows follow the table that was `trained` on, and are brought to its clock.
    """
    if not isinstance(frame, pd.DataFrame) or not len(frame):
        return frame  # to be refused, with the cause
    frame, notes, earlier = frame.copy(deep=False), Notes(), Precedent()
    if trained:
        dates = [name for name, column in trained.table.items() if kind_of(column) == "date"]
        earlier = Precedent(dict.fromkeys(dates, "date"), decisions=trained.source.decisions)
    decisions = frame.attrs.get("decisions", {})
    notes.choices = {key: dict(decisions.get(key, {})) for key in ("zone", "duration")}
    may_be_text = "options" not in frame.attrs  # what read_table gave is as its caller wanted it
    for position, label in enumerate(frame.columns):
        name, column = str(label), frame.iloc[:, position]
        longest = float(decisions.get("longest", {}).get(name, "inf"))
        if longest < np.inf and kind_of(column) == "number" and (column.abs() > longest).any():
            notes.choices["duration"].pop(name, None)  # the caller has turned days into hours, say
        if column.dtype.kind == "m":
            notes.chose("duration", name, "hours:min")
        elif (zone := _zone(column)) is not None:
            notes.chose("zone", name, zone)
        elif name in earlier.types or (may_be_text and not trained and name != str(target)):
            frame.isetitem(position, column := _as_dates(name, column, earlier, notes))
        own, wanted = notes.choices["zone"].get(name), earlier.choice("zone", name)
        if trained and own and wanted and own != wanted and name in earlier.types:
            moved = _moved(tidied(column), own, trained.table[name], wanted)
            if moved is not None:
                frame.isetitem(position, moved)
                notes.moved_to_zone(name, wanted)
    chosen = {key: own for key, own in notes.choices.items() if own or key in decisions}
    if chosen:
        frame.attrs["decisions"] = decisions | chosen
    if notes.remarks:
        frame.attrs["notes"] = frame.attrs.get("notes", []) + notes.remarks
    return frame


def days_of(clock: str, typed: str) -> float | None:
    """A time that someone typed, such as "5:10". None if it is none."""
    cell = StoredColumn.of_cells("time", [typed.replace("−", "-")])
    reader = ColumnReader(ReadingOptions(types={"time": clock}), Notes(), [], None, Precedent())
    with suppress(ShapleyError):
        if not np.isnan(days := reader.typed("time", cell)[0]):
            return float(days)
    return None


def _first(column: pd.Series) -> Any:
    return column.iloc[column.notna().argmax()]


def _zone(column: pd.Series) -> str | None:
    if column.dtype.kind not in "MO" or not isinstance(first := _first(column), datetime):
        return None
    if first.tzinfo is None:
        return None
    if column.dtype.kind == "M":
        return pa.array(column.iloc[:1]).type.tz
    present = column.dropna()
    offsets = [f"{moment:%z}" if isinstance(moment, datetime) else "" for moment in present]
    clock = tidied(present)
    return zone_of(clock.to_numpy(), np.array(offsets)) if kind_of(clock) == "date" else None


def _as_dates(name: str, column: pd.Series, earlier: Precedent, notes: Notes) -> pd.Series:
    """The column as it is, if reading it as dates leaves any doubt."""
    if column.dtype.kind not in "iufO" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    first = _first(column)
    text = spelled(first.item() if isinstance(first, np.generic) else first)
    if not (SHORT_DATE.match(text) or re.match(DATE, text)) or kind_of(tidied(column)) == "date":
        return column
    trial = Notes()
    stored = StoredColumn.of(name, pa.array(tidied(column).to_numpy(), from_pandas=True), trial)
    if stored is None:
        return column
    dates = ColumnReader(ReadingOptions(), trial, [], None, earlier).typed(name, stored)
    if trial.doubts or kind_of(dates) != "date":
        return column
    notes.remarks += trial.remarks
    for setting, by_column in trial.choices.items():
        notes.chose(setting, name, by_column[name])
    return dates.set_axis(column.index)


def _moved(clock: pd.Series, own: str, table: pd.Series, wanted: str) -> pd.Series | None:
    """The times in the `wanted` zone. None if the offsets are one place's winter and summer."""
    zoned = _zoned(clock, own)
    ends = [each.dropna().agg(["min", "max"]).dropna() for each in (zoned, _zoned(table, wanted))]
    readings = [(time.tz_localize(None), time.utcoffset()) for each in ends for time in each]
    bare_offset = any(re.fullmatch(r"(UTC)?[-+][\d:]+", zone) for zone in (own, wanted))
    if bare_offset and "UTC" not in (own, wanted) and zone_with(readings):
        return None
    return zoned.dt.tz_convert(wanted).dt.tz_localize(None)


def _zoned(clock: pd.Series, zone: str) -> pd.Series:
    summer = np.ones(len(clock), bool)  # for the hour that comes twice
    return clock.dt.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")
