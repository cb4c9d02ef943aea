"""CSV, TSV and other separated text."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from shapley_core import limits
from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.decoding import HEAD_CHARACTERS
from shapley_core.reading.formats.separators import likeliest_mark, may_be_spaced, unquoted
from shapley_core.reading.formats.spaced import spaced_records
from shapley_core.reading.grid import Grid, Record, build_grid
from shapley_core.reading.notes import Notes
from shapley_core.reading.sizes import CELL_BYTES, SPARE_ROWS, check_shape, check_unpacked_bytes

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
SNIFFED_LINES = 60
MORE_LINES = 400  # enough to outnumber a long preface
LINES_PER_ROW = 3  # some programs write an empty line or two after each row
END_MARK = "\0end\0"


csv.field_size_limit(limits.MAX_FILE_BYTES)  # Python's own is less than the outline of a county


def read_text(text: str, separator: str | None, notes: Notes) -> Grid:
    head = text[:HEAD_CHARACTERS]
    if re.search(r"\0[^\0\s,;|\"]", head):  # NULs at the end of a cell are only padding
        raise ShapleyError(
            "The file is not text, or a table of another known format. Save the table as CSV, "
            "or set the encoding if it is text."
        )
    if declared := re.match(r'(?im)"?sep=(.)"?[,;\t]*$', head):
        notes.add("Skipped line 1, which names the separator.")
    skipped = 1 if declared else 0
    told = _checked(separator) if separator is not None else declared[1] if declared else None
    filled = [line for line in head.split("\n") if line.strip()]
    lines = unquoted(filled)
    lines = lines[:-1] if len(text) > len(head) and len(lines) > 1 else lines  # the last is cut
    mark = told or likeliest_mark(lines[:SNIFFED_LINES])
    dialect = _dialect(head, filled[:SNIFFED_LINES], mark, notes)
    check_shape(text.count("\n") // LINES_PER_ROW, 1, spare_rows=SPARE_ROWS)
    check_unpacked_bytes(CELL_BYTES * text.count(mark) if mark != " " else 0)
    spaced = None
    if told == " " or (not told and may_be_spaced(lines[:MORE_LINES], mark)):
        every = text.removesuffix("\n").split("\n")
        spaced = spaced_records([""] * skipped + every[skipped:], insist=bool(told))
    grid = build_grid(spaced or _records(text, dialect, skipped, notes), "line")
    grid.separator = " " if spaced else mark
    return grid


def _checked(separator: str) -> str:
    separator = SEPARATOR_NAMES.get(separator.lower(), separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise ShapleyError(
            f'The separator cannot be "{separator}". Give one character, "tab" or "space".'
        )
    return separator


def _dialect(head: str, lines: list[str], separator: str, notes: Notes) -> dict[str, Any]:
    dialect = {"delimiter": separator, "skipinitialspace": True}
    # One endless line is refused here, before it is split in memory.
    check_shape(1, max(sum(map(bool, line.split(separator))) for line in unquoted(lines)))
    edge = re.escape(separator)
    if re.search(rf'\\"[^"{edge}\n]', head) and not re.search(rf'[^{edge}\n\\]""', head):
        notes.add('Read \\" as a quotation mark inside a cell.')
        dialect["escapechar"] = "\\"
    single_quoted = re.compile(rf"(^|{edge})'[^']*'({edge}|$)")
    if '"' not in head and separator != "'" and lines and all(map(single_quoted.search, lines)):
        notes.add("Read single quotation marks as enclosing cells.")
        dialect["quotechar"] = "'"
    return dialect


def _records(text: str, dialect: dict[str, Any], skipped: int, notes: Notes) -> Iterator[Record]:
    # A quotation mark that is never closed swallows the end mark, which gives it away.
    lines = (line[0] for line in re.finditer(".*\n|.+", text))
    reader = csv.reader(islice(chain(lines, [END_MARK]), skipped, None), **dialect)
    line, width, warned, mark = skipped + 1, 0, False, dialect["delimiter"]
    for row in reader:
        if row == [END_MARK]:
            return
        following = reader.line_num + skipped + 1
        if row and row[-1].endswith(END_MARK):
            raise ShapleyError(f"A quotation mark on line {line} is never closed. Mend that line.")
        if following == line + 1:
            width = len(row)
        elif not warned and any("\n" in c and c.count(mark) >= max(1, width - 1) for c in row):
            warned = True
            notes.doubt(
                f"Lines {line}–{following - 1} are one row, since a quoted cell spans them; "
                f"if they are separate rows, remove the stray quotation mark on line {line}."
            )
        yield line, row
        line = following
