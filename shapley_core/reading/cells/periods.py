"""Dates that are written short: 2003-01, Q1 1984, 20210101, and Excel's count of days."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.dates import LAST_YEAR, MONTH, Dates
from shapley_core.reading.cells.spellings import MISSING_AMONG_VALUES, Spellings, matches
from shapley_core.reading.cells.strays import FEW_CELLS, MENTIONED_FRACTION
from shapley_core.reading.notes import Notes, shown

YEAR, GAP = r"(1[7-9]\d\d|20\d\d)", "[-/.:_ ]*"
FULL_FORMS = {
    rf"{YEAR}(\d\d)(\d\d)(?:[.,]0+)?": r"\1-\2-\3",
    rf"{YEAR}(\d\d)(\d\d)[T ]?(\d\d):?(\d\d):?(\d\d)": r"\1-\2-\3 \4:\5:\6",
    rf"{YEAR}(\d\d)": r"\1-\2-01",
    rf"{YEAR}(?:[-/_]|{GAP}M)(\d\d?)": r"\1-\2-01",
    rf"(\d\d?)[-/.]{YEAR}": r"\2-\1-01",
    rf"({MONTH})[-/.,' ]*({YEAR}|\d\d)": r"1 \1 \2",
    rf"{YEAR}{GAP}({MONTH})\.?": r"1 \2 \1",
    **{rf"{YEAR}{GAP}(?:[QT]{q}|{q}Q)": rf"\1-{3 * q - 2}-01" for q in range(1, 5)},
    **{rf"(?:[QT]{q}|{q}Q){GAP}{YEAR}": rf"\1-{3 * q - 2}-01" for q in range(1, 5)},
}
SHORT_DATE = re.compile(f"(?i)^({'|'.join(FULL_FORMS)})$")
DATE_NAME = re.compile(r"(?i)(?<!candi)date|datum|fecha|month|monat|mois|period|yy|ymd|^(day|dt)$")
CODE_NAME = re.compile(r"(?i)(id|code|key|\bn[or]\.?|_no|number|num|ref|sku|serial|week|lot|#)$")
SEASONS = {f"{year}{mark}{year - 1999:02}" for year in range(1999, 2012) for mark in "-/_"}
DAY_COUNT = r"^\d{5}(\.\d+)?$"  # as Excel shows a date that has lost its format
EXCEL_EPOCH = np.datetime64("1899-12-30")


def in_full(column: Spellings, missing: np.ndarray, insist: bool, notes: Notes) -> Spellings:
    """Short dates written out, if all cells are then dates, or the column is to hold dates."""
    texts, present = column.texts, ~missing & ~matches(column.texts, MISSING_AMONG_VALUES)
    counts = matches(texts, DAY_COUNT) & present
    named = re.search(r"(?i)(\b|_)dat(e|um)$", column.name) and not matches(texts, "^[0-2]").any()
    if counts.any() and (insist or named or Dates(texts.filter(present & ~counts)).readable.any()):
        days = texts.filter(counts).cast(pa.float64()).to_numpy()
        moments = EXCEL_EPOCH + np.round(days * 86_400).astype("timedelta64[s]")
        if insist or moments.max() < np.datetime64(str(LAST_YEAR)):
            texts = pc.replace_with_mask(texts, counts, pa.array(moments.astype(str), texts.type))
    if insist or _seem_dates(column.name, texts.filter(present)):
        for short, full in (FULL_FORMS | {r"(\d{4})": r"\1-01-01"}).items():
            texts = pc.replace_substring_regex(texts, f"(?i)^{short}$", full)
    if not insist and (short_ones := pc.not_equal(texts, column.texts).to_numpy(False)).any():
        if not (dates := Dates(texts)).readable[present].all():
            return column
        day = dates.readings["day-first"][short_ones][0].astype("datetime64[D]")
        notes.add(
            f'"{column.name}" was read as dates, so that {shown(column.listed(short_ones, 1))} is '
            f"{day}; set its type to category or number if that is not meant.",
            doubt=column.rows(counts) > (1 - MENTIONED_FRACTION) * column.rows(present),
        )
    return replace(column, texts=texts)


def _seem_dates(name: str, texts: pa.Array) -> bool:
    """Whether they are short dates, and not codes, seasons or terms that look the same."""
    if not len(texts) or not SHORT_DATE.match(first := texts[0].as_py()):
        return False
    named = bool(DATE_NAME.search(name))
    if not matches(texts, SHORT_DATE.pattern).all() or (CODE_NAME.search(name) and not named):
        return False
    if re.fullmatch(r"[\d.,]+", first):
        return named or len(texts) > (FEW_CELLS if len(first) >= 8 else 12)
    cells = texts.to_pylist()
    if re.fullmatch(r"\D+\d\d", first):  # Jan-15 may be a day, but days would run up to the 28th
        ends = np.unique([int(cell[-2:]) for cell in cells])
        years = ends[-1] < 28 and np.ptp(ends) < len(ends) < len(cells) / 2
        return bool(years or ends[0] == 0 or ends[-1] > 31)
    terms = r"^(\d{4}[-/_][1-4]|[1-4][-/]\d{4})$"
    return not (matches(texts, terms).all() or set(cells) <= SEASONS)
