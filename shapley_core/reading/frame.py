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
from shapley_core.reading.grid import Grid, named_runs
from shapley_core.reading.layout.extent import find_layout
from shapley_core.reading.layout.names import split_keys, unique_names
from shapley_core.reading.layout.totals import Place, without_totals
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.precedent import Precedent
from shapley_core.reading.sizes import check_shape
from shapley_core.reading.stored import StoredColumn
from shapley_core.reading.suspects import doubt_correlations, doubt_markers

SAMPLE_ROWS = 2_000
LAYOUT_OPTIONS = ("sheet", "encoding", "separator", "header_row")

Columns = dict[str, StoredColumn]


def read_frame(
    data: bytes, options: ReadingOptions, earlier: Precedent
) -> tuple[pd.DataFrame, Notes]:
    """The table and its notes. An earlier table's layout is kept if it gives its columns."""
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
    contents = read_contents(data, options, notes)
    separator = contents.separator if isinstance(contents, Grid) else None
    columns, place = _columns(contents, options, notes)
    del contents  # a grid is as large again as its columns
    named = dict(zip(unique_names([c.name.strip() for c in columns], notes), columns, strict=True))
    _check_table(named, options, separated=separator is not None)
    frame = _typed(named, separator, options, earlier, typing := Notes())
    kept = without_totals(frame, place, notes).index.to_numpy()
    if len(kept) < len(frame):  # the totals' cells had a say in the columns' types
        named = {name: column.take(kept) for name, column in named.items()}
        frame = _typed(named, separator, options, earlier, typing := Notes())
    notes.take(typing)
    for name in notes.choices.get("duration", {}):  # shows later whether they are still days
        notes.chose("longest", name, str(frame[name].abs().max()))
    _keep_names(frame, named, notes)
    doubt_markers(dict(frame.items()), notes)
    doubt_correlations(dict(frame.items()), notes)
    return frame, notes


def _keep_names(frame: pd.DataFrame, named: Columns, notes: Notes) -> None:
    """Notes the variable labels, and the units of numbers. A unit in the cells comes first."""
    notes.labels = {name: own.title for name, own in named.items() if own.title not in ("", name)}
    units = {name: column.unit for name, column in named.items()} | notes.units
    notes.units = {n: unit for n, unit in units.items() if unit and frame[n].dtype.kind in "iuf"}


def _columns(
    contents: Contents, options: ReadingOptions, notes: Notes
) -> tuple[list[StoredColumn], Place]:
    if not isinstance(contents, Grid):
        return contents, lambda some: named_runs("row", some + 1)
    names, rows = find_layout(contents, options.header_row, options.markers, notes)
    columns = [
        StoredColumn(
            name,
            contents.column(at, rows),
            contents.stored(at, rows),
            unit=contents.measures.get(at, ""),
        )
        for at, name in names.items()
    ]
    if len(columns) > 1:
        columns = [key for column in columns for key in split_keys(column, options, notes)]
    unit, lines = contents.unit, contents.lines[rows]
    return columns, lambda some: named_runs(unit, lines[some])


def _typed(
    named: Columns, separator: str | None, options: ReadingOptions, earlier: Precedent, notes: Notes
) -> pd.DataFrame:
    (title, first), *others = named.items()
    some = np.arange(0, len(first.values), 1 + len(first.values) // SAMPLE_ROWS)
    samples = [Spellings.of(name, each.take(some)) for name, each in named.items() if each.is_text]
    reader = ColumnReader(options, notes, samples, separator, earlier)
    columns = {name: reader.typed(name, column) for name, column in named.items()}
    if first.is_text and all(column.name for _, column in others):
        columns[title] = reader.row_names(title, first.name, columns[title])
    return pd.DataFrame(columns, copy=False)


def _check_table(named: Columns, options: ReadingOptions, *, separated: bool) -> None:
    names, rows = list(named), max((len(column.values) for column in named.values()), default=0)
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
