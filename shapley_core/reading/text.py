"""CSV, TSV and other separated text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import charset_normalizer
import clevercsv

from shapley_core import limits
from shapley_core.errors import ShapleyError
from shapley_core.reading.grid import Grid, Record, build_grid
from shapley_core.reading.notes import Notes
from shapley_core.reading.sizes import SPARE_ROWS, check_shape

SEPARATORS = [",", ";", "\t", "|"]
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
HEAD_CHARACTERS = 200_000
SNIFFED_LINES = 60
SNIFFED_CHARACTERS = 10_000
END_MARK = "\0end\0"


def read_text(
    data: bytes, encoding: str | None, separator: str | None, notes: Notes
) -> tuple[Grid, str]:
    """The file's cells, and the separator between them."""
    encoding = encoding or _detect_encoding(data, notes)
    try:
        head = _open(data, encoding).read(HEAD_CHARACTERS).lstrip("\ufeff")
        if re.search(r"\0[^\0\s,;|\"]", head):  # NULs at the end of a cell are only padding
            raise ShapleyError(
                "The file is not text, a workbook or Parquet. Save the table as CSV, "
                "or set the encoding if it is text."
            )
        declared = re.match(r'"?sep=(.)"?[,;\t]*\r?$', head, re.IGNORECASE | re.MULTILINE)
        if declared:
            notes.add("Skipped line 1, which names the separator.")
        dialect = _dialect(head, separator or (declared[1] if declared else None), notes)
        skipped = 1 if declared else 0
        if data.count(b"\n") > limits.MAX_ROWS + SPARE_ROWS:
            _count_rows(_records(_open(data, encoding), dialect, skipped, Notes()))
        records = _records(_open(data, encoding), dialect, skipped, notes)
        return build_grid(records, "line"), dialect["delimiter"]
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
    # The library's own threshold and ranking take a column of € or £ signs for garbled text.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=0.5, preemptive_behaviour=False
    )
    match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if match is None:
        raise ShapleyError(
            "The file's encoding was not recognised, or it is not text. "
            'Set the encoding (such as cp1252, cp1251 or gbk), or save the table as "CSV UTF-8".'
        )
    if match.encoding != "utf_8":
        notes.add(
            f"Read the text as {match.encoding}; if letters or signs look wrong, "
            "set the encoding (such as utf-8)."
        )
    return match.encoding


def _open(data: bytes, encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding)
    except (LookupError, ValueError):
        raise ShapleyError(
            f'There is no encoding named "{encoding}". Use a name such as utf-8, cp1252 or gbk.'
        ) from None


def _dialect(head: str, separator: str | None, notes: Notes) -> dict[str, Any]:
    lines = [line for line in head.split("\n") if line.strip()][:SNIFFED_LINES]
    if separator is None:
        separator = _detect_separator(lines)
    separator = SEPARATOR_NAMES.get(separator.lower(), separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise ShapleyError(
            f'The separator cannot be "{separator}". Give one character, "tab" or "space".'
        )
    dialect = {"delimiter": separator, "skipinitialspace": True}
    # One endless line is refused here, before it is split in memory.
    check_shape(1, max(sum(map(bool, line.split(separator))) for line in _unquoted(lines)))
    edge = re.escape(separator)
    if re.search(rf'\\"[^"{edge}\n]', head) and not re.search(rf'[^{edge}\n\\]""', head):
        notes.add('Read \\" as a quotation mark inside a cell.')
        dialect["escapechar"] = "\\"
    single_quoted = re.compile(rf"(^|{edge})'[^']*'({edge}|$)")
    if '"' not in head and separator != "'" and lines and all(map(single_quoted.search, lines)):
        notes.add("Read single quotation marks as enclosing cells.")
        dialect["quotechar"] = "'"
    return dialect


def _unquoted(lines: list[str]) -> list[str]:
    """What is inside quotation marks says nothing about the separator."""
    return re.sub(r'"[^"]*"', "x", "\n".join(lines)).replace('"', "").split("\n")


def _detect_separator(lines: list[str]) -> str:
    unquoted = _unquoted(lines)
    # Long lines slow the sniffer.
    kept = max(5, SNIFFED_CHARACTERS // max(1, *map(len, unquoted)))
    sample = "\n".join(sorted(unquoted, key=len)[-kept:]).replace("\0", "")
    present = [separator for separator in SEPARATORS if separator in sample]
    if len(present) > 1:
        # A separator is in the header too, which decimal commas are not.
        spread = {mark: sum(mark in line for line in unquoted) for mark in present}
        present = [mark for mark in present if spread[mark] == max(spread.values())]
    if len(present) > 1:
        found = clevercsv.Sniffer().sniff(sample, delimiters=present)
        return found.delimiter if found and found.delimiter in present else present[-1]
    if present:
        return present[0]
    words = {len(line.split()) for line in unquoted}
    return " " if len(words) == 1 and re.search(r"(^| )-?[\d.]+( |$)", unquoted[-1]) else ","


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
    rows = (row for _, row in records if any(row))
    count = sum(1 for _ in islice(rows, limits.MAX_ROWS + SPARE_ROWS + 1))
    check_shape(count, 1, spare_rows=SPARE_ROWS)
