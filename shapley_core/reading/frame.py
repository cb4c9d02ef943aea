"""From a file's bytes to typed columns."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError, unknown
from shapley_core.reading.cells.columns import ColumnReader
from shapley_core.reading.cells.spellings import Spellings
from shapley_core.reading.formats.catalogue import Contents, read_contents
from shapley_core.reading.formats.decoding import recognised
from shapley_core.reading.grid import Grid
from shapley_core.reading.layout.extent import find_layout
from shapley_core.reading.layout.names import split_keys, unique_names
from shapley_core.reading.layout.totals import without_totals
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.precedent import Precedent
from shapley_core.reading.sizes import check_shape
from shapley_core.reading.stored import StoredColumn, StoredTable
from shapley_core.reading.suspects import doubt_correlations, doubt_markers

SAMPLE_ROWS = 2_000
LAYOUT_OPTIONS = ("sheet", "encoding", "separator", "header_row")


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
    if "encoding" in inherited and recognised(data) in ("utf_8", "utf_16"):
        del inherited["encoding"]
    if inherited:
        with suppress(ShapleyError):
            frame, notes = _read(data, replace(options, **inherited), earlier)
            if len(set(frame) & set(earlier.types)) > 1:
                return frame, notes
    return _read(data, options, earlier)


def _read(data: bytes, options: ReadingOptions, earlier: Precedent) -> tuple[pd.DataFrame, Notes]:
    notes = Notes()
    table = _table(read_contents(data, options, notes), options, notes)
    names = unique_names([column.name.strip() for column in table.columns], notes)
    _check_table(len(table.lines), names, options, separated=table.separator is not None)
    frame = _typed(table, names, options, earlier, typing := Notes())
    kept = without_totals(frame, table.place, notes).index.to_numpy()
    if len(kept) < len(frame):  # the totals' cells had a say in the columns' types
        table.columns = [column.take(kept) for column in table.columns]
        frame = _typed(table, names, options, earlier, typing := Notes())
    notes.take(typing)
    for name in notes.choices.get("duration", {}):  # shows later whether they are still days
        notes.chose("longest", name, str(frame[name].abs().max()))
    doubt_markers(dict(frame.items()), notes)
    doubt_correlations(dict(frame.items()), notes)
    return frame, notes


def _table(contents: Contents, options: ReadingOptions, notes: Notes) -> StoredTable:
    if not isinstance(contents, Grid):
        return StoredTable(contents, np.arange(len(contents[0].values) if contents else 0) + 1)
    names, rows = find_layout(contents, options.header_row, options.markers, notes)
    columns = [
        StoredColumn(name, contents.column(at, rows), contents.stored(at, rows))
        for at, name in names.items()
    ]
    if len(columns) > 1:
        columns = [key for column in columns for key in split_keys(column, options, notes)]
    return StoredTable(columns, contents.lines[rows], contents.unit, contents.separator)


def _typed(
    table: StoredTable, names: list[str], options: ReadingOptions, earlier: Precedent, notes: Notes
) -> pd.DataFrame:
    named = dict(zip(names, table.columns, strict=True))
    some = np.arange(0, size := len(table.columns[0].values), 1 + size // SAMPLE_ROWS)
    samples = [Spellings.of(name, each.take(some)) for name, each in named.items() if each.is_text]
    reader = ColumnReader(options, notes, samples, table.separator, earlier)
    columns = {name: reader.typed(name, column) for name, column in named.items()}
    if table.columns[0].is_text and all(column.name for column in table.columns[1:]):
        columns[names[0]] = reader.row_names(names[0], table.columns[0].name, columns[names[0]])
    return pd.DataFrame(columns, copy=False)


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
