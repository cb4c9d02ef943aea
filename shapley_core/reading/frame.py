"""From a file's bytes to typed columns."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from shapley_core.errors import ShapleyError, unknown
from shapley_core.reading.cells.columns import ColumnReader
from shapley_core.reading.cells.periods import SHORT_DATE
from shapley_core.reading.cells.spellings import Spellings
from shapley_core.reading.formats.catalogue import read_contents
from shapley_core.reading.formats.text import is_unicode
from shapley_core.reading.grid import Grid
from shapley_core.reading.layout.extent import find_layout
from shapley_core.reading.layout.names import split_keys, unique_names
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.precedent import Precedent
from shapley_core.reading.sizes import check_shape
from shapley_core.reading.stored import StoredColumn, as_text, spelled
from shapley_core.reading.suspects import doubt_correlations, doubt_markers

SAMPLE_ROWS = 2_000
LAYOUT_OPTIONS = ("sheet", "encoding", "separator", "header_row")

Columns = dict[str, pd.Series]


def read_frame(
    data: bytes, options: ReadingOptions, earlier: Precedent
) -> tuple[pd.DataFrame, Notes]:
    """An earlier table's sheet, header row and so on are kept if they give its columns."""
    options = replace(options, missing=[*options.missing, *earlier.options.get("missing", [])])
    inherited = {
        name: earlier.options[name]
        for name in LAYOUT_OPTIONS
        if name in earlier.options and getattr(options, name) is None
    }
    if "encoding" in inherited and is_unicode(data):
        del inherited["encoding"]
    if inherited:
        with suppress(ShapleyError):
            frame, notes = _read(data, replace(options, **inherited), earlier)
            if len(set(frame) & set(earlier.types)) > 1:
                return frame, notes
    return _read(data, options, earlier)


def _read(data: bytes, options: ReadingOptions, earlier: Precedent) -> tuple[pd.DataFrame, Notes]:
    notes = Notes()
    contents = read_contents(data, options, notes)
    if isinstance(contents, Grid):
        columns = _from_grid(contents, options, earlier, notes)
    else:
        columns = _from_stored(contents, options, earlier, notes)
    doubt_markers(columns, notes)
    doubt_correlations(columns, notes)
    return pd.DataFrame(columns, copy=False), notes


def _from_grid(grid: Grid, options: ReadingOptions, earlier: Precedent, notes: Notes) -> Columns:
    layout = find_layout(grid, options.header_row, options.markers, notes)
    fields = split_keys(grid, layout.names, layout.rows, options, notes)
    names = unique_names([field.name for field in fields], notes)
    _check_table(len(layout.rows), names, options, separated=grid.separator is not None)

    def spellings(rows: np.ndarray) -> Iterator[Spellings]:
        for field, name in zip(fields, names, strict=True):
            yield Spellings.of(name, field.cells(grid, rows), grid.stored(field.position, rows))

    sample = layout.rows[:: 1 + len(layout.rows) // SAMPLE_ROWS]
    reader = ColumnReader(options, notes, list(spellings(sample)), grid.separator, earlier)
    columns = {column.name: reader.read(column) for column in spellings(layout.rows)}
    if all(field.name for field in fields[1:]):
        columns[names[0]] = reader.row_names(names[0], fields[0].name, columns[names[0]])
    return columns


def _from_stored(
    stored: list[StoredColumn], options: ReadingOptions, earlier: Precedent, notes: Notes
) -> Columns:
    names = unique_names([column.name.strip() for column in stored], notes)
    _check_table(len(stored[0].values) if stored else 0, names, options, separated=False)
    reader = ColumnReader(options, notes, samples=[], separator=None, earlier=earlier)
    columns = {}
    for name, column in zip(names, stored, strict=True):
        as_before = earlier.types.get(name) in ("text", "category")
        changed = name in options.types or options.missing or column.labels or as_before
        short_dates = SHORT_DATE.match(spelled(pc.min(column.values).as_py()))
        if column.values.type == "large_string" or changed or short_dates:
            is_number = np.broadcast_to(column.is_number, len(column.values))
            spellings = Spellings.of(name, as_text(column.values), is_number)
            spellings.labels, spellings.is_scale = column.labels, column.is_scale
            columns[name] = reader.read(spellings)
        else:
            columns[name] = column.values.to_pandas().copy()  # Arrow's own memory is read-only
    return columns


def _check_table(rows: int, names: list[str], options: ReadingOptions, *, separated: bool) -> None:
    check_shape(rows, len(names))
    if not rows:
        raise ShapleyError("The table has no rows. Export it again with its data.")
    if len(names) == 1:
        mend = "Set the separator if it has more" if separated else "Put each in its own column"
        raise ShapleyError(
            f"The table has only one column, {shown(names)}, and needs a target and at least "
            f"one feature. {mend}."
        )
    for name in options.types:
        if name not in names:
            raise unknown("column", name, names)
