"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.decoding import decoded, start_of
from shapley_core.reading.formats.foreign import refusal
from shapley_core.reading.grid import Grid, build_grid
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.sizes import check_shape
from shapley_core.reading.stored import StoredColumn, spelled

ASIDES = r"(?:\s|(?<=[}\]]),|(?:```|//)[^\r\n]*+)*+"  # as where it was copied from a page or a chat
START = rb"""(\[\s*(\[\s*["\d\[n-]|\{|"[^"]*"\s*,|\]\s*$)|\{\s*("(\\.|[^"\\])*"\s*:|\}\s*$))"""
NAME_KEYS = ("columns", "fields", "header", "headers")


def is_json(data: bytes) -> bool:
    return bool(re.match(ASIDES.encode() + START, start_of(data)))


def read_columns(data: bytes, options: ReadingOptions, notes: Notes) -> Grid | list[StoredColumn]:
    for line_end in (b"}\n{", b"}\r\n{", b"]\n[", b"]\r\n["):  # of JSON Lines, before any is parsed
        check_shape(data.count(line_end), 1)
    documents = list(_documents(decoded(data, options.encoding, notes)))
    rows = _rows(documents[0] if len(documents) == 1 else documents, notes)
    if not rows:
        raise refusal("JSON without a list of records")
    check_shape(len(rows), 1)
    if isinstance(rows[0], list):
        grid = build_grid(enumerate(([spelled(c) for c in row] for row in rows), 1), "row")
        grid.separator = ","  # so that 1.234 is a decimal number, as in any program's output
        return grid
    records = [dict(_flattened(row)) for row in rows]
    names = list(dict.fromkeys(name for record in records for name in record))
    check_shape(len(rows), len(names))
    columns, unusable = [], []
    for name in names:
        cells = [record.get(name) for record in records]
        if any(isinstance(cell, list) for cell in cells):
            unusable.append(name)
        elif any(c is not None for c in cells) or not any(n.startswith(f"{name}.") for n in names):
            columns.append(StoredColumn.of_cells(name, cells))
    notes.left_out(unusable)
    return columns


def _documents(text: str) -> Iterator[Any]:
    """The documents: one for a JSON file, and one a line for JSON Lines."""
    decoder, asides, position = json.JSONDecoder(), re.compile(ASIDES), 0
    while (gap := asides.match(text, position)) and gap.end() < len(text):
        try:
            document, position = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise ShapleyError(
                f"The JSON is broken or cut short on line {error.lineno}, at character "
                f"{error.colno}. Mend it there, or export it again."
            ) from None
        yield document


def _rows(document: Any, notes: Notes) -> list[Any]:
    """A list of objects or of lists, from the shapes in which programs write a table."""
    if isinstance(document, list):
        if len(document) == 2 and [type(part) for part in document] == [dict, list]:
            return _rows(document[1], notes)  # a description, and then the records
        return document if set(map(type, document)) in ({dict}, {list}) else []
    if not isinstance(document, dict):
        return []
    parts = list(document.values())
    inner = {key: _rows(part, Notes()) for key, part in document.items() if _holds_records(part)}
    if inner:
        key = max(inner, key=lambda key: (key == "data", key not in NAME_KEYS, len(inner[key])))
        rows, names = inner[key], _column_names(document)
        if names and all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return [dict(zip(names, row, strict=True)) for row in rows]
        notes.add(f'Read the records under "{key}".')
        return rows
    if set(map(type, parts)) == {list} and len(set(map(len, parts))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if set(map(type, parts)) == {dict}:
        return _from_nested(document, notes)
    return [] if {list, dict} & set(map(type, parts)) else [document]


def _column_names(document: dict[str, Any]) -> list[str]:
    listed: list[Any] = next(
        (document[key] for key in NAME_KEYS if isinstance(document.get(key), list)), []
    )
    return [
        str(each.get("name", each.get("id", "")) if type(each) is dict else each) for each in listed
    ]


def _from_nested(document: dict[str, dict[str, Any]], notes: Notes) -> list[Any]:
    """Records or columns under their names. A column holds one type, and rows may be numbered."""
    parts = list(document.values())
    keys = dict.fromkeys(key for part in parts for key in part)
    check_shape(max(len(keys), len(parts)), min(len(keys), len(parts)))
    turned = {key: {name: part.get(key) for name, part in document.items()} for key in keys}

    def like_columns(columns: dict[str, dict[str, Any]]) -> tuple[int, bool]:
        mixed = sum(
            len({type(cell) is str for cell in cells.values() if cell is not None}) > 1
            for cells in columns.values()
        )
        return -mixed, not all(map(str.isdigit, columns))

    outer, inner = like_columns(document), like_columns(turned)
    are_records = inner > outer or (inner == outer and len(keys) <= len(parts))
    if inner == outer:
        names = shown(keys if are_records else document, 3)
        notes.doubt(
            f"The JSON can be read either way round, and {names} were taken as its columns; "
            "save it as a list of records if they are its rows."
        )
    return parts if are_records else list(turned.values())


def _holds_records(part: Any) -> bool:
    if isinstance(part, dict):
        return any(map(_holds_records, part.values()))
    return isinstance(part, list) and bool(part) and isinstance(part[0], dict | list)


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
