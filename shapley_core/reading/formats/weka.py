"""ARFF, the format of Weka and OpenML."""

import re
from typing import Any

import arff
import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.decoding import decoded, start_of
from shapley_core.reading.notes import Notes
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.sizes import SPARE_ROWS, check_shape
from shapley_core.reading.stored import StoredColumn

QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
# The library has no dates, and would cut 2.5 down to 2 where an integer is declared.
OTHER_TYPES = rf"(?im)^@attribute ({QUOTED}|\S+) +(date|integer)\b(.*)"
JAVA_FIELDS = {  # of SimpleDateFormat, as strptime writes them
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM?": "%m", "dd?": "%d"},
    **{"HH?": "%H", "hh?": "%I", "mm?": "%M", "ss?": "%S", "SSS": "%f", "a": "%p", "Z|X+": "%z"},
}


def is_arff(data: bytes) -> bool:
    return bool(re.match(rb"(?i)(\s*+%[^\r\n]*+)*+\s*@relation\s", start_of(data)))


def read_columns(data: bytes, options: ReadingOptions, notes: Notes) -> list[StoredColumn]:
    text = _tidied(decoded(data, options.encoding, notes))
    date_formats = {}

    def known_type(line: re.Match[str]) -> str:
        if line[2].lower() == "integer":
            return f"@attribute {line[1]} real"
        date_formats[line[1].strip("\"'")] = line[3].strip()
        return f"@attribute {line[1]} string"

    text = re.sub(OTHER_TYPES, known_type, text)
    attributes = len(re.findall("(?im)^@attribute", text))
    check_shape(text.count("\n") - attributes, attributes, spare_rows=SPARE_ROWS)
    try:
        content = arff.loads(text)
    except arff.ArffException as error:
        raise ShapleyError(f"Line {error.line} is not valid ARFF. Mend that line.") from None
    columns = []
    for position, (name, kind) in enumerate(content["attributes"]):
        cells = [row[position] for row in content["data"]]
        if date_formats.get(name):
            cells = _in_iso_format(cells, date_formats[name])
        columns.append(StoredColumn.of_cells(name, cells))
        if isinstance(kind, list):
            columns[-1].labels = {level.strip(): level.strip() for level in kind if level}
    return columns


def _tidied(text: str) -> str:
    """The text without trailing comments and tabs, which Weka takes and the library does not."""

    def replaced(pattern: str, by: str, text: str) -> str:
        return re.sub(rf"({QUOTED})|{pattern}", lambda found: found[1] or by, text)

    text = replaced(r"(?:(?<!\S)|(?<=}))%.*", "", text)
    text = re.sub(r"(?m)^[ \t]*+(@\w+)[ \t]++", r"\1 ", text)
    lines = [line.strip() for line in text.split("\n")]
    for number, line in enumerate(lines):
        if "\t" in line and line.startswith(("@", "{")):
            lines[number] = replaced(r"\t", " ", line)
        elif "\t" in line:
            lines[number] = replaced(r"(?<!\s)\s*+,\s*+|\t\s*+", ",", line)
    return "\n".join(lines)


def _in_iso_format(cells: list[Any], declared: str) -> list[Any]:
    """The cells as they are if some do not fit the declared format, to be read like any text."""

    def directive(found: re.Match[str]) -> str:
        fitting = (code for field, code in JAVA_FIELDS.items() if re.fullmatch(field, found[0]))
        return next(fitting, found[0].strip("'"))

    unquoted = declared[1:-1] if declared[0] in "\"'" else declared
    pattern = re.sub(r"'[^']*'|([a-zA-Z])\1*", directive, unquoted.replace("\\'", "'"))
    try:
        dates = pd.to_datetime(cells, format=pattern)
    except (ValueError, re.error):
        return cells
    return [None if pd.isna(date) else date.isoformat() for date in dates]
