"""Excel and OpenDocument workbooks."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.archives import zip_names
from shapley_core.reading.formats.foreign import refusal
from shapley_core.reading.formats.number_formats import units_by_column
from shapley_core.reading.grid import Grid, Record, build_grid
from shapley_core.reading.notes import Notes
from shapley_core.reading.options import ReadingOptions, chosen_sheet
from shapley_core.reading.sizes import SPARE_ROWS, check_shape, check_unpacked_bytes
from shapley_core.reading.stored import spelled

WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
OLD_DOCUMENTS = {"WordDocument": "a Word document", "PowerPoint Document": "a presentation"}
SAMPLED_ROWS = 1_000
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Merge = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell, as row and column


def is_workbook(data: bytes) -> bool:
    return data.startswith(OLD_OFFICE) or not WORKBOOK_PARTS.isdisjoint(zip_names(data))


def list_sheets(data: bytes) -> list[str]:
    with _opened(data) as book:
        return _worksheets(book)


def read_sheet(data: bytes, options: ReadingOptions, notes: Notes) -> Grid:
    with _opened(data) as book:
        names = _worksheets(book)
        if options.sheet is None:
            name = names[0] if len(names) == 1 else max(names, key=lambda n: _sheet_rank(book, n))
            notes.chose_sheet("the sheet", name, names)
        else:
            name = chosen_sheet(options.sheet, names)
        sheet = _sheet(book, name)
        grid = _to_grid(sheet, sheet.merged_cell_ranges or _ods_merges(data, name), notes)
        left = sheet.start[1] if sheet.start else 0
    if not len(grid):
        raise ShapleyError(f'The sheet "{name}" is empty. Choose a sheet that holds a table.')
    grid.measures = {column - left: unit for column, unit in units_by_column(data, name).items()}
    return grid


def _opened(data: bytes) -> CalamineWorkbook:
    if not data.startswith(OLD_OFFICE):
        archive = ZipFile(io.BytesIO(data))  # which never returns more than a member states
        check_unpacked_bytes(sum(member.file_size for member in archive.infolist()))
        if "mimetype" in archive.namelist() and b"spreadsheet" not in archive.read("mimetype"):
            raise refusal("an OpenDocument text or presentation")
    elif "Workbook\0".encode("utf-16-le") not in data:
        for stream, description in OLD_DOCUMENTS.items():
            if stream.encode("utf-16-le") in data:
                raise refusal(description)
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(data))
    except CalamineError:
        # The library reads an .ods file whole as it opens it, and then gives no cause.
        if _ods_content(data).rstrip().endswith(b"document-content>"):
            raise _too_far("A sheet") from None
        raise


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name)
    except CalamineError as error:
        if "limit" not in str(error):
            raise
        raise _too_far(f'The sheet "{name}"') from None


def _too_far(sheet: str) -> ShapleyError:
    return ShapleyError(
        f"{sheet} reaches too far, even if it is mostly empty. "
        "Delete the cells far from the table, or save it as CSV."
    )


def _ods_content(data: bytes) -> bytes:
    is_ods = "content.xml" in zip_names(data)
    return ZipFile(io.BytesIO(data)).read("content.xml") if is_ods else b""


def _worksheets(book: CalamineWorkbook) -> list[str]:
    return [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def _sheet_rank(book: CalamineWorkbook, name: str) -> tuple[bool, bool, float]:
    """The visible sheet with the most cells is read, preferring one that has rows and columns."""
    visible = any(
        s.name == name and s.visible == SheetVisibleEnum.Visible for s in book.sheets_metadata
    )
    sheet = _sheet(book, name)
    if not sheet.start:
        return False, visible, 0
    rows = islice(sheet.iter_rows(), sheet.start[0], sheet.start[0] + SAMPLED_ROWS)
    filled = sum(len(row) - row.count("") for row in rows)
    return min(sheet.height, sheet.width) > 1, visible, filled * max(1, sheet.height / SAMPLED_ROWS)


def _ods_merges(data: bytes, name: str) -> list[Merge]:
    """The library lists merged cells for Excel's formats only."""
    content = _ods_content(data)
    if not re.search(rb"number-rows-spanned=.(?!1\D)", content):
        return []
    merges, row, column = list[Merge](), 0, 0
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        tag = element.tag.removeprefix(ODS)
        if tag in ("table-cell", "covered-table-cell"):
            down, across = (_count(element, f"{way}-spanned") for way in ("rows", "columns"))
            if down > 1:
                merges.append(((row, column), (row + down - 1, column + across - 1)))
            column += _count(element, "columns-repeated")
        elif tag == "table-row":
            row, column = row + _count(element, "rows-repeated"), 0
        elif tag == "table" and element.get(f"{ODS}name") == name:
            return merges
        elif tag == "table":
            merges, row = [], 0
        element.clear()
    return []


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{ODS}number-{what}", 1))


def _to_grid(sheet: CalamineSheet, merges: list[Merge], notes: Notes) -> Grid:
    check_shape(sheet.height, sheet.width, spare_rows=SPARE_ROWS)
    stored_numbers = bytearray()
    left = sheet.start[1] if sheet.start else 0
    # A cell merged downwards shows one value for all of its rows.
    merged = {
        (top, column - left): bottom
        for (top, column), (bottom, right) in merges
        if column == right and bottom > top and column >= left
    }

    def records() -> Iterator[Record]:
        carried: dict[int, tuple[int, Any]] = {}
        for index, row in enumerate(sheet.iter_rows() if sheet.start else []):
            for column in range(len(row) if merged else 0):
                if (index, column) in merged:
                    carried[column] = merged[index, column], row[column]
                elif column in carried and index <= carried[column][0]:
                    row[column] = carried[column][1]
            if row.count("") == len(row):
                row = [""]
            stored_numbers.extend([type(cell) is float for cell in row])
            yield index + 1, [spelled(cell) for cell in row]

    grid = build_grid(records(), "row")
    grid.stored_numbers = np.frombuffer(stored_numbers, bool)
    if merged:
        notes.add("Repeated the value of each merged cell in every row that it spans.")
    return grid
