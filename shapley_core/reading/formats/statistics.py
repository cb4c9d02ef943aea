"""The data files of SPSS, Stata and SAS, with their value labels."""

import io
import re
from typing import Any

import pandas as pd
import pyarrow as pa

from shapley_core.errors import ShapleyError
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.sizes import check_shape
from shapley_core.reading.stored import StoredColumn, spelled

READERS = {
    "read_sav": rb"\$FL[23]@\(#\)",
    "read_por": rb"(?s).{40}ASCII SPSS PORT FILE",
    "read_dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "read_sas7bdat": rb"\0{12}\xc2\xea\x81[\x60\x63]",
    "read_xport": rb"HEADER RECORD\*{7}LIB",
}


def is_statistics(data: bytes) -> bool:
    return any(re.match(signature, data) for signature in READERS.values())


def read_columns(
    data: bytes, options: ReadingOptions, notes: Notes, catalog: bytes | None = None
) -> list[StoredColumn]:
    import pyreadstat  # only the process that unpacks files need wait for it

    if data[15:16] == b"\x63" and data.startswith(bytes(12)):
        raise ShapleyError("The file is a SAS catalog of labels. Zip it with its .sas7bdat file.")
    reader = next(name for name, signature in READERS.items() if re.match(signature, data))
    more: dict[str, Any] = {"encoding": options.encoding} if options.encoding else {}
    try:
        _, about = getattr(pyreadstat, reader)(io.BytesIO(data), metadataonly=True, **more)
        check_shape(about.number_rows or 0, about.number_columns)
        frame, about = getattr(pyreadstat, reader)(io.BytesIO(data), **more)
    except (UnicodeError, pyreadstat.ReadstatError) as error:
        if not re.search("encoding|codec|character set", str(error)):
            raise
        raise ShapleyError(
            "The file's text is not in the encoding that it states. Set the encoding, "
            "such as cp1252."
        ) from None
    for name, kind in about.readstat_variable_types.items():
        if kind == "float" and frame[name].dtype == float:  # 5.1, not 5.099999904632568
            frame[name] = pa.array(frame[name], pa.float32()).cast("string").cast("f8").to_pandas()
    labels = about.variable_value_labels
    if catalog:
        sets = pyreadstat.read_sas7bcat(io.BytesIO(catalog), **more)[1].value_labels
        labels = {name: sets.get(used, {}) for name, used in about.variable_to_label.items()}
    elif reader == "read_sas7bdat" and (named := _with_own_formats(about.variable_to_label)):
        notes.add(
            f"SAS keeps any labels of {shown(named)} in a .sas7bcat file; "
            "zip both files together to read them."
        )
    return [_column(name, frame[name], labels.get(name, {}), notes) for name in frame]


def _with_own_formats(formats: dict[str, str]) -> list[str]:
    built_in = r"\$?(|BEST|F|Z|CHAR|COMMAX?|DOLLAR|PERCENT|.*(DATE|TIME|YY|8601).*)[\d.]*"
    return [name for name, used in formats.items() if not re.fullmatch(built_in, used)]


def _column(name: str, cells: pd.Series, labels: dict[Any, str], notes: Notes) -> StoredColumn:
    column = StoredColumn.of(name, pa.chunked_array(pa.array(cells)).combine_chunks(), notes)
    assert column  # these formats hold nothing but numbers, dates and text
    codes = sorted(labels, key=lambda code: (isinstance(code, str), code))
    column.labels = {spelled(code).strip(): labels[code].strip() for code in codes}
    return column
