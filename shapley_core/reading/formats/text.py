"""CSV, TSV and other separated text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import charset_normalizer

from shapley_core import limits
from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.foreign import CONTROL_BYTES, refusal
from shapley_core.reading.formats.separators import likeliest_mark, may_be_spaced, unquoted
from shapley_core.reading.formats.spaced import spaced_records
from shapley_core.reading.grid import Grid, Record, build_grid
from shapley_core.reading.notes import Notes
from shapley_core.reading.sizes import CELL_BYTES, SPARE_ROWS, check_shape, check_unpacked_bytes

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
HEAD_CHARACTERS = 200_000
SNIFFED_LINES = 60
MORE_LINES = 400  # enough to outnumber a long preface
LINES_PER_ROW = 3  # some programs write an empty line or two after each row
UNUSUAL_TEXT = 0.2  # the library's own limit for its measure of garbled text
END_MARK = "\0end\0"


def read_text(data: bytes, encoding: str | None, separator: str | None, notes: Notes) -> Grid:
    encoding = encoding or _detect_encoding(data, notes)
    with _encoding_explained(encoding):
        head = _open(data, encoding).read(HEAD_CHARACTERS).lstrip("\ufeff")
        if re.search(r"\0[^\0\s,;|\"]", head):  # NULs at the end of a cell are only padding
            raise ShapleyError(
                "The file is not text, or a table of another known format. Save the table as CSV, "
                "or set the encoding if it is text."
            )
        if declared := re.match(r'(?im)"?sep=(.)"?[,;\t]*\r?$', head):
            notes.add("Skipped line 1, which names the separator.")
        skipped = 1 if declared else 0
        told = _checked(separator) if separator is not None else declared[1] if declared else None
        filled = [line for line in head.split("\n") if line.strip()]
        lines = filled[:SNIFFED_LINES]
        mark = told or likeliest_mark(unquoted(lines))
        dialect = _dialect(head, lines, mark, notes)
        if mark != " " and mark.isascii():
            check_unpacked_bytes(CELL_BYTES * data.count(mark.encode()))
        if max(data.count(b"\n"), data.count(b"\r")) > limits.MAX_ROWS + SPARE_ROWS:
            _count_rows(_records(_open(data, encoding), dialect, skipped, Notes()))
        spaced = None
        if told == " " or (not told and may_be_spaced(unquoted(filled[:MORE_LINES]), mark)):
            every = decoded(data, encoding, notes).removesuffix("\n").split("\n")
            spaced = spaced_records([""] * skipped + every[skipped:], insist=bool(told))
        grid = build_grid(
            spaced or _records(_open(data, encoding), dialect, skipped, notes), "line"
        )
    grid.separator = " " if spaced else mark
    return grid


def decoded(data: bytes, encoding: str | None, notes: Notes) -> str:
    encoding = encoding or _detect_encoding(data, notes)
    with _encoding_explained(encoding):
        return _open(data, encoding).read().lstrip("\ufeff").rstrip("\x1a")


def start_of(data: bytes) -> bytes:
    """Enough of a text to tell its format, with ASCII letters as such in any encoding."""
    return data[:HEAD_CHARACTERS].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")


@contextmanager
def _encoding_explained(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise ShapleyError(
            f'The file is not text in the encoding "{encoding}". Set the encoding that it was '
            'saved in, or save it as "CSV UTF-8".'
        ) from None


def is_unicode(data: bytes) -> bool:
    return bool(
        charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16"], threshold=0.5)
    )


def _detect_encoding(data: bytes, notes: Notes) -> str:
    # The library's own threshold and ranking take many accents or € signs for garbled text.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, preemptive_behaviour=False
    )
    match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if match is None and len(CONTROL_BYTES.findall(data[:1_000].replace(b"\0", b""))) > 10:
        raise refusal("binary data of an unknown kind")
    if match is None:
        raise ShapleyError(
            "The file's encoding was not recognised, or it is not text. "
            'Set the encoding (such as cp1252, cp1251 or gbk), or save the table as "CSV UTF-8".'
        )
    if match.encoding != "utf_8":
        notes.add(
            f"Read the text as {match.encoding}; if letters or signs look wrong, "
            "set the encoding (such as utf-8).",
            doubt=match.encoding == "cp1252" and match.chaos > UNUSUAL_TEXT,
        )
    return match.encoding


def _open(data: bytes, encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding)
    except (LookupError, ValueError):
        raise unknown_encoding(encoding) from None


def unknown_encoding(encoding: str) -> ShapleyError:
    return ShapleyError(
        f'There is no encoding named "{encoding}". Use a name such as utf-8, cp1252 or gbk.'
    )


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


def _records(
    stream: io.TextIOWrapper, dialect: dict[str, Any], skipped: int, notes: Notes
) -> Iterator[Record]:
    # A quotation mark that is never closed swallows the end mark, which gives it away.
    first = stream.readline().lstrip("\ufeff")
    reader = csv.reader(islice(chain([first], stream, [END_MARK]), skipped, None), **dialect)
    line, width, ended, warned = skipped + 1, 0, False, False
    try:
        for row in reader:
            if ended := bool(row) and row[-1].endswith(END_MARK):
                break
            following = reader.line_num + skipped + 1
            if following == line + 1:
                width = len(row)
            elif not warned and _holds_rows(row, dialect["delimiter"], width):
                warned = True
                notes.doubt(
                    f"Lines {line}–{following - 1} are one row, since a quoted cell spans them; "
                    f"if they are separate rows, remove the stray quotation mark on line {line}."
                )
            if row != ["\x1a"]:  # the end-of-file mark of old Windows programs
                yield line, row
            line = following
    except csv.Error:
        ended = False
    if not ended or row != [END_MARK]:
        raise ShapleyError(
            f"A quotation mark on line {line} is never closed, or a cell there is longer than "
            f"{csv.field_size_limit():,} characters. Mend that line."
        )


def _holds_rows(row: list[str], separator: str, width: int) -> bool:
    return any("\n" in cell and cell.count(separator) >= max(1, width - 1) for cell in row)


def _count_rows(records: Iterable[Record]) -> None:
    """Refuse too many rows without holding any of them."""
    most = limits.MAX_ROWS + SPARE_ROWS
    rows = 0
    for lines, (_, row) in enumerate(records):
        rows += any(row)
        if rows > most or lines > LINES_PER_ROW * most:
            check_shape(lines, 1)
