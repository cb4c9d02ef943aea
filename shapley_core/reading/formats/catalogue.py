"""Which format a file is in. The content decides, not the name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from shapley_core.errors import ShapleyError
from shapley_core.reading.formats import (
    archives,
    foreign,
    json_records,
    parquet,
    statistics,
    text,
    weka,
    workbook,
)
from shapley_core.reading.formats.decoding import decoded
from shapley_core.reading.grid import Grid
from shapley_core.reading.notes import Notes
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.stored import StoredColumn

Contents = Grid | list[StoredColumn]


@dataclass(frozen=True)
class Format:
    name: str
    fits: Callable[[bytes], bool]
    read: Callable[[bytes, ReadingOptions, Notes], Contents]
    sheets: Callable[[bytes], list[str]] = lambda _: []


def _read_archive(data: bytes, options: ReadingOptions, notes: Notes) -> Contents:
    several = len(archives.members(data)) > 1
    inner, catalog = archives.unpack(data, options.sheet if several else None, notes)
    if archives.is_archive(inner) and not workbook.is_workbook(inner):
        raise ShapleyError("The file is an archive within an archive. Unpack it first.")
    options = replace(options, sheet=None) if several else options
    if catalog and statistics.is_statistics(inner):
        return statistics.read_columns(inner, options, notes, catalog)
    return read_contents(inner, options, notes)


def _archive_sheets(data: bytes) -> list[str]:
    if len(names := archives.members(data)) > 1:
        return names
    inner, _ = archives.unpack(data, None, Notes())
    return workbook.list_sheets(inner) if workbook.is_workbook(inner) else []


FORMATS = [
    Format("Parquet file", parquet.is_parquet, parquet.read_columns),
    Format("workbook", workbook.is_workbook, workbook.read_sheet, workbook.list_sheets),
    Format("compressed file", archives.is_archive, _read_archive, _archive_sheets),
    Format("SPSS, Stata or SAS file", statistics.is_statistics, statistics.read_columns),
    Format("JSON file", json_records.is_json, json_records.read_columns),
    Format("ARFF file", weka.is_arff, weka.read_columns),
]


def format_of(data: bytes) -> Format | None:
    """The file's format, or None for text. A file that is known to be no table is refused."""
    found = next((each for each in FORMATS if each.fits(data)), None)
    if found is None:
        foreign.refuse_if_known(data)
    return found


def read_contents(data: bytes, options: ReadingOptions, notes: Notes) -> Contents:
    if (found := format_of(data)) is None:
        return text.read_text(decoded(data, options.encoding, notes), options.separator, notes)
    with _damage_explained(found):
        return found.read(data, options, notes)


def list_sheets(data: bytes) -> list[str]:
    if (found := format_of(data)) is None:
        return []
    with _damage_explained(found):
        return found.sheets(data)


@contextmanager
def _damage_explained(found: Format) -> Iterator[None]:
    try:
        yield
    except (ShapleyError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # each parser has its own, and a panic in Rust is no Exception
        raise ShapleyError(
            f"The {found.name} is damaged, cut short or has a password. Save it again, or as CSV."
        ) from error
