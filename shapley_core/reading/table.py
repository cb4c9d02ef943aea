"""From a file to a typed frame."""

import io
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from shapley_core import limits
from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.catalogue import format_of, list_sheets, read_contents
from shapley_core.reading.frame import read_frame
from shapley_core.reading.grid import Grid
from shapley_core.reading.memory import T, within_memory_limit
from shapley_core.reading.notes import Notes, one_line
from shapley_core.reading.options import ReadingOptions, plain
from shapley_core.reading.precedent import Precedent, as_decisions
from shapley_core.reading.sizes import check_file_size

File = str | os.PathLike[str] | IO[bytes]

SMALL_TEXT_BYTES = 10 * limits.MEGABYTE  # whatever it holds, it cannot strain the memory limit


def read_table(
    source: File,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    last_year: int | None = None,
    missing: Iterable[str | float] = (),
    types: Mapping[str, str] | None = None,
    like: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Read a table from a file, and work out whatever the keywords do not say.

    Parameters
    ----------
    source : a path, or a file open in binary mode
        Separated or aligned text, a workbook, Parquet, SPSS, Stata, SAS, JSON or ARFF, as it is or
        compressed.
    sheet : a name, or a position from 0
        The sheet of a workbook, or the file in a zip file of several.
    encoding, separator : str
        Of a text file. The separator is one character, "tab" or "space".
    header_row : int
        Counts from 1, and 0 means no header.
    decimal : "." or ","
    date_order : "day-first" or "month-first"
    last_year : int
        The latest year that two digits can stand for.
    missing : texts or numbers
        More markers of a missing value, such as -200.
    types : dict
        Maps columns to "number", "category", "date", "min:sec", "hours:min" or "time of day".
    like : DataFrame
        A table that was read before. Its columns keep their types and spellings, and its reading
        settles whatever this file leaves open.

    Returns
    -------
    DataFrame
        `attrs["notes"]` says what was skipped or assumed, and `attrs["doubts"]` repeats the notes
        that need attention. `attrs["name"]` is the file's name and `attrs["options"]` holds the
        keywords that were given, apart from `like`. `attrs["units"]` and `attrs["labels"]` hold the
        file's currency signs, units and variable labels by column, for figures and sentences.

    Examples
    --------
    >>> from io import BytesIO
    >>> read_table(BytesIO(b"town;rent\\nKiel;1.250,50"))["rent"].tolist()
    [1250.5]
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
            last_year=plain(last_year),
            missing=[plain(marker) for marker in markers],
            types={str(name): kind for name, kind in (types or {}).items()},
        )
        frame, notes = _bounded(read_frame, _load(source), options, earlier)
    except ShapleyError as error:
        error.args = (one_line(str(error)),)  # names and cells can hold line breaks
        raise
    frame.attrs = {"name": _name_of(source), "options": options.given(), **notes.as_attrs()}
    if isinstance(source, str | os.PathLike):
        frame.attrs["path"] = str(Path(source).expanduser().absolute())
    frame.attrs["decisions"] = as_decisions(notes.choices) | {"like": like is not None}
    if notes.units:  # shows later whether the numbers are still in those units
        extents = {name: [unit, *_extent(frame[name])] for name, unit in notes.units.items()}
        frame.attrs["decisions"]["extent"] = extents
    return frame


def _extent(column: pd.Series) -> list[float]:
    """The least, the mean and the largest size of the numbers."""
    return np.nan_to_num(column.abs().agg(["min", "mean", "max"]).to_numpy(float)).tolist()


def sheet_names(source: File) -> list[str]:
    """The sheets of a workbook, or the files in a zip file of several. Any other file has none."""
    data = _load(source)
    return within_memory_limit(list_sheets, data) if format_of(data) else []


def read_grid(data: bytes) -> Grid | None:
    """A file's cells as they stand. None if its format holds typed columns instead."""
    contents = _bounded(read_contents, data, ReadingOptions(), Notes())
    return contents if isinstance(contents, Grid) else None


def _bounded(read: Callable[..., T], data: bytes, *arguments: Any) -> T:
    if format_of(data) is None and len(data) <= SMALL_TEXT_BYTES:
        return read(data, *arguments)
    return within_memory_limit(read, data, *arguments)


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
