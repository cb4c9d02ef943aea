"""ARFF, the format of Weka and OpenML."""

import re

import arff

from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.text import decoded, start_of
from shapley_core.reading.notes import Notes
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.sizes import SPARE_ROWS, check_shape
from shapley_core.reading.stored import StoredColumn

# The library has no dates, and would cut 2.5 down to 2 where an integer is declared.
OTHER_TYPES = r"""(?im)^(@attribute (?:'[^']*'|"[^"]*"|\S+)\s+)(?:(date)\b.*|integer\b.*)"""


def is_arff(data: bytes) -> bool:
    return bool(re.match(rb"(?i)(\s*+%[^\r\n]*+)*+\s*@relation\s", start_of(data)))


def read_columns(data: bytes, options: ReadingOptions, notes: Notes) -> list[StoredColumn]:
    text = re.sub(r"(?im)^[ \t]*(@\w+)[ \t]+", r"\1 ", decoded(data, options.encoding, notes))
    text = re.sub(OTHER_TYPES, lambda line: line[1] + ("string" if line[2] else "real"), text)
    attributes = len(re.findall("(?im)^@attribute", text))
    check_shape(text.count("\n") - attributes, attributes, spare_rows=SPARE_ROWS)
    try:
        content = arff.loads(text)
    except arff.ArffException as error:
        raise ShapleyError(f"Line {error.line} is not valid ARFF. Mend that line.") from None
    columns = []
    for position, (name, kind) in enumerate(content["attributes"]):
        columns.append(StoredColumn.of_cells(name, [row[position] for row in content["data"]]))
        if isinstance(kind, list):
            columns[-1].labels = {level.strip(): level.strip() for level in kind if level}
    return columns
