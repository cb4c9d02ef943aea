"""From a file to a typed frame."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from shapley_core import limits
from shapley_core.errors import ShapleyError, unknown
from shapley_core.reading import parquet, workbook
from shapley_core.reading.columns import ColumnReader
from shapley_core.reading.grid import Grid
from shapley_core.reading.header import unique_names
from shapley_core.reading.layout import find_layout
from shapley_core.reading.notes import Notes, one_line, shown
from shapley_core.reading.options import ReadingOptions, plain
from shapley_core.reading.precedent import Precedent, as_decisions
from shapley_core.reading.sizes import check_file_size, check_shape
from shapley_core.reading.spellings import Spellings
from shapley_core.reading.text import is_unicode, read_text

File = str | os.PathLike[str] | IO[bytes]

SAMPLE_ROWS = 2_000
OTHER_FORMATS = {
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"),
    "a PDF document": (b"%PDF-",),
    "a compressed archive": (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a"),
    "a web page or XML": (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"),
    "JSON": (b'[{"', b'{"', b"[\n", b"{\n", b"[\r\n", b"{\r\n"),
}


def read_table(
    source: File,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: Iterable[str | float] = (),
    types: Mapping[str, str] | None = None,
    like: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Read separated text, an Excel workbook or Parquet from a path or a binary file.

    Whatever is not given is worked out from the file. `sheet` is a name or a position from 0.
    `header_row` counts from 1, and 0 means no header. `decimal` is "." or ",". `date_order` is
    "day-first" or "month-first". `missing` adds markers such as -200. `types` maps columns to
    "number", "category" or "date". `like` is a table that was read before: its columns keep their
    types and spellings, and its reading settles whatever this file leaves open.

    `attrs["notes"]` of the result says what was skipped or assumed, and `attrs["doubts"]` repeats
    the notes that need attention. `attrs["name"]` is the file's name and `attrs["options"]` holds
    the keywords that were given, so `read_table(name, **options)` repeats the read.
    """
    markers = [missing] if isinstance(missing, str | Real) else missing
    if not isinstance(like, pd.DataFrame | None):
        raise ShapleyError("`like` must be a table that read_table returned.")
    earlier = Precedent() if like is None else Precedent.of(like)
    try:
        options = ReadingOptions(
            sheet=plain(sheet),
            encoding=encoding,
            separator=separator,
            header_row=plain(header_row),
            decimal=decimal,
            date_order=date_order,
            missing=[plain(marker) for marker in markers],
            types={str(name): kind for name, kind in (types or {}).items()},
        )
        frame, notes = _read_following(_load(source), options, earlier)
    except ShapleyError as error:
        error.args = (one_line(str(error)),)  # names and cells can hold line breaks
        raise
    frame.attrs = {"name": _name_of(source), "options": options.given(), **notes.as_attrs()}
    frame.attrs["decisions"] = as_decisions(notes.choices) | {"like": like is not None}
    return frame


def sheet_names(source: File) -> list[str]:
    """The sheets of a workbook. Any other file has none."""
    data = _load(source)
    return workbook.list_sheets(data) if workbook.is_workbook(data) else []


def _read_following(
    data: bytes, options: ReadingOptions, earlier: Precedent
) -> tuple[pd.DataFrame, Notes]:
    """The earlier table's sheet, header row and so on are kept if they give its columns."""
    options = replace(options, missing=[*options.missing, *earlier.options.get("missing", [])])
    inherited = {
        name: earlier.options[name]
        for name in ("sheet", "encoding", "separator", "header_row")
        if name in earlier.options and getattr(options, name) is None
    }
    if "encoding" in inherited and is_unicode(data):
        del inherited["encoding"]
    if inherited:
        with suppress(ShapleyError):
            columns = _read_columns(data, replace(options, **inherited), earlier, notes := Notes())
            if len(set(columns) & set(earlier.table)) > 1:
                return pd.DataFrame(columns), notes
    return pd.DataFrame(_read_columns(data, options, earlier, notes := Notes())), notes


def _read_columns(
    data: bytes, options: ReadingOptions, earlier: Precedent, notes: Notes
) -> dict[str, pd.Series]:
    if parquet.is_parquet(data):
        return _from_parquet(data, options, earlier, notes)
    if workbook.is_workbook(data):
        grid, separator = workbook.read_sheet(data, options.sheet, notes), None
    else:
        _refuse_other_formats(data)
        grid, separator = read_text(data, options.encoding, options.separator, notes)
    return _from_grid(grid, separator, options, earlier, notes)


def _name_of(source: File) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return (Path(path).name if isinstance(path, str | os.PathLike) else "") or "table.csv"


def _load(source: File) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).expanduser().open("rb") as file:
                return _read_whole(file)
        return _read_whole(source)
    except ShapleyError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        name = source if isinstance(source, str | os.PathLike) else "the file"
        raise ShapleyError(
            f"Cannot read {name}: {cause}. Give the path of a file on this computer."
        ) from None


def _read_whole(file: IO[bytes]) -> bytes:
    if isinstance(file, io.TextIOBase):
        raise ShapleyError('The file is open as text. Open it with mode "rb", or give its path.')
    if file.seekable():  # from the start, since an upload is read again when a setting changes
        check_file_size(file.seek(0, os.SEEK_END))
        file.seek(0)
    data = file.read(limits.MAX_FILE_BYTES + 1)
    check_file_size(len(data))
    return data


def _refuse_other_formats(data: bytes) -> None:
    for description, signatures in OTHER_FORMATS.items():
        if data.startswith(signatures):
            raise ShapleyError(
                f"The file is {description}, not a table. "
                "Choose a CSV, text, Excel or Parquet file."
            )


def _from_grid(
    grid: Grid, separator: str | None, options: ReadingOptions, earlier: Precedent, notes: Notes
) -> dict[str, pd.Series]:
    layout = find_layout(grid, options.header_row, options.markers, notes)
    names = unique_names(list(layout.names.values()), notes)
    _check_table(len(layout.rows), names, options, separated=separator is not None)

    def spellings(rows: np.ndarray) -> Iterator[Spellings]:
        for position, name in zip(layout.names, names, strict=True):
            yield Spellings.of(name, grid.column(position, rows), grid.stored(position, rows))

    sample = layout.rows[:: 1 + len(layout.rows) // SAMPLE_ROWS]
    reader = ColumnReader(options, notes, list(spellings(sample)), separator, earlier)
    return {column.name: reader.read(column) for column in spellings(layout.rows)}


def _from_parquet(
    data: bytes, options: ReadingOptions, earlier: Precedent, notes: Notes
) -> dict[str, pd.Series]:
    typed_names, arrays = parquet.read_columns(data, notes)
    names = unique_names(typed_names, notes)
    _check_table(len(arrays[0][0]) if arrays else 0, names, options, separated=False)
    reader = ColumnReader(options, notes, samples=[], separator=None, earlier=earlier)
    columns = {}
    for name, (array, is_number) in zip(names, arrays, strict=True):
        if not pa.types.is_large_string(array.type):
            as_text = earlier.type_of(name) in ("text", "category")
            if name not in options.types and not options.missing and not as_text:
                columns[name] = array.to_pandas()
                continue
            array = array.cast(pa.large_string()).fill_null("")
        columns[name] = reader.read(Spellings.of(name, array, np.full(len(array), is_number)))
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
