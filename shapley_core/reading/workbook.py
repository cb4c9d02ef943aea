"""Excel workbooks."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from shapley_core import limits
from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.reading.grid import Grid, Record, build_grid
from shapley_core.reading.notes import Notes
from shapley_core.reading.sizes import SPARE_ROWS, check_shape, check_unpacked_size

XLSX_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
CALAMINE_CELL_BYTES = 32
# Calamine holds every cell up to the farthest one, filled or not.
SMALL_GRID_CELLS = 2_000_000
LEAST_FILLED_SHARE = 0.01


def is_workbook(data: bytes) -> bool:
    return data.startswith((XLSX_SIGNATURE, XLS_SIGNATURE))


def list_sheets(data: bytes) -> list[str]:
    with _opened(data) as book:
        return _worksheets(book)


def read_sheet(data: bytes, sheet: str | int | None, notes: Notes) -> Grid:
    with _opened(data) as book:
        names = _worksheets(book)
        name = _fullest(data, book) if sheet is None else _named(sheet, names)
        if data.startswith(XLSX_SIGNATURE):
            _measure_xlsx_sheet(data, name).check(name)
        if sheet is None and len(names) > 1:
            others = quoted(other for other in names if other != name)
            notes.add(f'Read the sheet "{name}"; set the sheet to read another: {others}.')
        grid = _to_grid(book.get_sheet_by_name(name), notes)
    if not len(grid):
        raise ShapleyError(f'The sheet "{name}" is empty. Choose a sheet that holds a table.')
    return grid


@contextmanager
def _opened(data: bytes) -> Iterator[CalamineWorkbook]:
    try:
        if data.startswith(XLSX_SIGNATURE):
            archive = ZipFile(io.BytesIO(data))
            if "xl/workbook.xml" not in archive.namelist():
                raise ShapleyError(
                    "The file is a zip archive or a document, not an .xlsx workbook. "
                    "Unpack it, or save the table as .xlsx or CSV."
                )
            check_unpacked_size(archive)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            yield book
    except (ShapleyError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise ShapleyError(
            "The workbook is damaged or has a password. "
            "Open it in Excel and save it again without one, or as CSV."
        ) from error


def _worksheets(book: CalamineWorkbook) -> list[str]:
    return [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def _named(sheet: str | int, names: list[str]) -> str:
    if str(sheet) in names and isinstance(sheet, str):
        return sheet
    if not re.fullmatch(r"-?[0-9]{1,9}", str(sheet)):
        raise unknown("sheet", sheet, names)
    if not 0 <= int(sheet) < len(names):
        raise ShapleyError(
            f"There is no sheet at position {sheet}, counting from 0. Choose from {quoted(names)}."
        )
    return names[int(sheet)]


def _fullest(data: bytes, book: CalamineWorkbook) -> str:
    """The visible sheet with the most cells, preferring one that has rows and columns."""
    visible = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}

    def rank(name: str) -> tuple[bool, bool, int]:
        if data.startswith(XLSX_SIGNATURE):
            reach = _measure_xlsx_sheet(data, name)
            rows, columns, cells = reach.rows, reach.columns, reach.cells
        else:
            sheet = book.get_sheet_by_name(name)
            rows, columns, cells = sheet.height, sheet.width, sheet.height * sheet.width
        return min(rows, columns) > 1, name in visible, cells

    names = _worksheets(book)
    return names[0] if len(names) == 1 else max(names, key=rank)


class _Reach:
    """How far the filled cells of a sheet go."""

    rows = columns = cells = 0

    def extend(self, addresses: list[tuple[bytes, bytes]]) -> None:
        self.cells += len(addresses)
        self.rows = max([self.rows, *map(int, {row for _, row in addresses})])
        self.columns = max([self.columns, *map(_column_number, {name for name, _ in addresses})])

    def check(self, name: str) -> None:
        area = self.rows * self.columns
        if area > SMALL_GRID_CELLS and self.cells < LEAST_FILLED_SHARE * area:
            raise ShapleyError(
                f'The sheet "{name}" is mostly empty but reaches row {self.rows:,} and column '
                f"{self.columns:,}. Delete the cells far from the table, or save it as CSV."
            )
        check_shape(self.rows, self.columns, CALAMINE_CELL_BYTES, SPARE_ROWS)


def _column_number(letters: bytes) -> int:
    return sum(26**power * (letter - 64) for power, letter in enumerate(letters.upper()[::-1]))


def _measure_xlsx_sheet(data: bytes, name: str) -> _Reach:
    """Scan the cells' addresses, since the size that a sheet states for itself is often wrong."""
    archive = ZipFile(io.BytesIO(data))
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    path = "xl/" + target.removeprefix("/").removeprefix("xl/")
    reach, rest = _Reach(), b""
    with archive.open({m.lower(): m for m in archive.namelist()}[path.lower()]) as member:
        while (chunk := member.read(limits.MEGABYTE)) and reach.columns <= limits.MAX_COLUMNS:
            whole_tags, _, rest = (rest[-limits.MEGABYTE :] + chunk).rpartition(b">")
            reach.extend(FILLED_CELL.findall(whole_tags + b">"))
    return reach


def _to_grid(sheet: CalamineSheet, notes: Notes) -> Grid:
    stored_numbers = bytearray()
    left = sheet.start[1] if sheet.start else 0
    # A cell merged downwards shows one value for all of its rows.
    merged = {
        (top, column - left): bottom
        for (top, column), (bottom, right) in sheet.merged_cell_ranges or []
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
            stored_numbers.extend([type(cell) is float for cell in row] or [False])
            yield index + 1, [_spell(cell) for cell in row]

    grid = build_grid(records(), "row")
    grid.stored_numbers = np.frombuffer(stored_numbers, bool)
    if merged:
        notes.add("Repeated the value of each merged cell in every row that it spans.")
    return grid


def _spell(cell: object) -> str:
    return repr(cell).removesuffix(".0") if type(cell) is float else str(cell)
