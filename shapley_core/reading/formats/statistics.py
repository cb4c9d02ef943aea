"""The data files of SPSS, Stata and SAS, with their value labels."""

import codecs
import io
import re
from typing import Any

import numpy as np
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

# What a number counts, by the format in which it is displayed.
SPSS_FORMATS = {"second": "[AEJS]?DATE|(Q|MO|WK)YR|DATETIME|YMDHMS", "clock": "[DM]?TIME"}
SAS_FORMATS = {
    "second": r"DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM\w*|EURDFDT"
    "|(B|E|IS)8601(D[NTXZ]|LX)",
    "day": r"DATE|DAY|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|DOWNAME|JUL(DAY|IAN)|QTRR?"
    r"|MON(NAME|TH|YY)|(WEEK|WORD)DAT[EX]|WEEK(DAY|[UVW])|YEAR|YYMON|NLDATE\w*|EURDF\w+"
    "|(B|E|IS)8601DA",
    "clock": "TIME(AMPM)?|TOD|HHMM|HOUR|MMSS|NLTIM(E|AP)|(B|E|IS)8601(T[MXZ]|LZ)",
}
STATA_FORMATS = {
    "clock": "%-?t[cC][Hh][HhMmSsAaPp:._]*",
    "second": "%-?t[cC].*",
    "day": "%-?t?d.*",
    "week": "%-?tw.*",
    "month": "%-?tm.*",
    "quarter": "%-?tq.*",
    "half": "%-?th.*",
}
FORMATS = {"read_sav": SPSS_FORMATS, "read_por": SPSS_FORMATS, "read_dta": STATA_FORMATS}
UNITS = {"DOLLAR": "$", "DOLLARX": "$", "EURO": "€", "EUROX": "€", "PCT": "%"}  # by format
MONTHS_IN = {"month": 1, "quarter": 3, "half": 6}
DAY_SECONDS = 86_400
LONGEST_DURATION = 3_650 * DAY_SECONDS  # more is a date, of which only the time is displayed
FARTHEST = 1e12  # in seconds: past the year 9999, and short of an overflow


def is_statistics(data: bytes) -> bool:
    return any(re.match(signature, data) for signature in READERS.values())


def read_columns(
    data: bytes, options: ReadingOptions, notes: Notes, catalog: bytes | None = None
) -> list[StoredColumn]:
    import pyreadstat  # only the process that unpacks files need wait for it

    if data[15:16] == b"\x63" and data.startswith(bytes(12)):
        raise ShapleyError("The file is a SAS catalog of labels. Zip it with its .sas7bdat file.")
    reader = next(name for name, signature in READERS.items() if re.match(signature, data))
    more: dict[str, Any] = {"encoding": _iconv_name(options.encoding)} if options.encoding else {}
    try:
        _, about = getattr(pyreadstat, reader)(io.BytesIO(data), metadataonly=True, **more)
        check_shape(about.number_rows or 0, about.number_columns)
        # The library's own conversion knows few formats, and wraps durations at 24 hours.
        frame, about = getattr(pyreadstat, reader)(
            io.BytesIO(data), disable_datetime_conversion=True, **more
        )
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
    columns = []
    for name, cells in frame.items():
        values, own = pa.chunked_array(pa.array(cells)).combine_chunks(), labels.get(name, {})
        unit = _time_unit(
            about.original_variable_types[name] or "", FORMATS.get(reader, SAS_FORMATS)
        )
        as_number = options.types.get(name) == "number" and unit != "clock"
        if unit and not (as_number or cells.dtype == "str"):
            if (coded := cells.isin(own)).any():
                meanings = shown(own[code] for code in cells[coded].unique())
                notes.add(f'"{name}": read {meanings} among its dates or times as missing.')
            times = _times(cells.mask(coded).to_numpy(float), unit, reader)
            values, own = pa.array(times, from_pandas=True), {}
        column = StoredColumn.of(name, values, notes)
        assert column  # these formats hold nothing but numbers, dates and text
        codes = sorted(own, key=lambda code: (isinstance(code, str), code))
        column.labels = {spelled(code).strip(): own[code].strip() for code in codes}
        column.is_scale = about.variable_measure.get(name) == "scale"
        column.title = (about.column_names_to_labels.get(name) or "").strip()
        column.unit = UNITS.get(
            (about.original_variable_types[name] or "").rstrip(".0123456789"), ""
        )
        columns.append(column)
    return columns


def _iconv_name(encoding: str) -> str:
    name = codecs.lookup(encoding).name.replace("_", "-")
    return {"utf-8-sig": "utf-8", "mac-roman": "macintosh"}.get(name, name)


def _with_own_formats(formats: dict[str, str]) -> list[str]:
    built_in = r"\$?(|BEST|F|Z|CHAR|COMMAX?|DOLLAR|PERCENT)[\d.]*"
    return [
        name
        for name, used in formats.items()
        if not (re.fullmatch(built_in, used) or _time_unit(used, SAS_FORMATS))
    ]


def _time_unit(used: str, formats: dict[str, str]) -> str | None:
    fitting = (unit for unit, names in formats.items() if re.fullmatch(rf"({names})[\d.]*", used))
    return next(fitting, None)


def _times(counts: np.ndarray, unit: str, reader: str) -> np.ndarray:
    """Dates or durations. A week, month, quarter or half-year is its first day."""
    epoch = np.datetime64("1582-10-14" if FORMATS.get(reader) is SPSS_FORMATS else "1960-01-01")
    if unit in MONTHS_IN or unit == "week":
        counts = np.floor(counts.clip(-1e6, 1e6))
        # Stata's year has 52 weeks, of which the last is longer.
        months = counts // 52 * 12 if unit == "week" else counts * MONTHS_IN[unit]
        first = epoch.astype("datetime64[M]") + months.astype("timedelta64[M]")
        days = counts % 52 * 7 if unit == "week" else np.zeros(len(counts))
        return first.astype("datetime64[s]") + days.astype("timedelta64[D]")
    seconds = counts * (DAY_SECONDS if unit == "day" else 0.001 if reader == "read_dta" else 1)
    lengths = np.round(seconds.clip(-FARTHEST, FARTHEST) * 1e6).astype("timedelta64[us]")
    if unit == "clock" and not pd.Series(seconds).median() > LONGEST_DURATION:
        return lengths
    return epoch + lengths
