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
from shapley_core.support.words import counted

YEAR, GAP = r"(1[7-9]\d\d|20\d\d)", "[-/.:_ ]*"
FULL_FORMS = {
    rf"{YEAR}(\d\d)(\d\d)": r"\1-\2-\3",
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
    """Short dates written out, if the whole column has them or is to hold dates."""
    present = ~missing & ~matches(column.texts, MISSING_AMONG_VALUES)
    texts = _without_day_counts(column, present, insist, notes)
    if not insist and not _seem_dates(column.name, texts.filter(present)):
        return replace(column, texts=texts)
    for short, full in (FULL_FORMS | {r"(\d{4})": r"\1-01-01"}).items():
        texts = pc.replace_substring_regex(texts, f"(?i)^{short}$", full)
    if not insist:
        if not (dates := Dates(texts.filter(present))).readable.all():
            return column
        notes.add(
            f'"{column.name}" was read as dates, so that {shown(column.listed(present, 1))} is '
            f"{dates.readings['day-first'][0].astype('datetime64[D]')}; "
            "set its type to category if these are codes."
        )
    return replace(column, texts=texts)


def _seem_dates(name: str, texts: pa.Array) -> bool:
    """Few numbers fit the calendar by chance, but codes, seasons and terms can look the same."""
    if not len(texts) or not SHORT_DATE.match(first := texts[0].as_py()):
        return False
    named = bool(DATE_NAME.search(name))
    if not matches(texts, SHORT_DATE.pattern).all() or (CODE_NAME.search(name) and not named):
        return False
    if re.fullmatch(r"[\d.]+", first):
        return named or len(texts) > (FEW_CELLS if len(first) >= 8 else 12)
    cells = texts.to_pylist()
    if re.fullmatch(r"\D+\d\d", first):  # Jan-15 may be a day, but days would run up to the 28th
        ends = np.unique([int(cell[-2:]) for cell in cells])
        years = ends[-1] < 28 and np.ptp(ends) < len(ends) < len(cells) / 2
        return bool(years or ends[0] == 0 or ends[-1] > 31)
    terms = r"^(\d{4}[-/_][1-4]|[1-4][-/]\d{4})$"
    return not (matches(texts, terms).all() or set(cells) <= SEASONS)


def _without_day_counts(
    column: Spellings, present: np.ndarray, insist: bool, notes: Notes
) -> pa.Array:
    """45658 as 2025-01-01, if the other cells are dates or the column is to hold dates."""
    if not (counts := matches(column.texts, DAY_COUNT) & present).any():
        return column.texts
    days = column.texts.filter(counts).cast(pa.float64()).to_numpy()
    moments = EXCEL_EPOCH + np.round(days * 86_400).astype("timedelta64[s]")
    if not insist:
        others = present & ~counts
        among_dates = others.any() and Dates(column.texts.filter(others)).readable.all()
        if not among_dates or moments.max() > np.datetime64(f"{LAST_YEAR}-12-31"):
            return column.texts
        notes.add(
            f'"{column.name}" holds dates and {counted(column.rows(counts), "number")}, read '
            f"as Excel's day counts, so that {shown(column.listed(counts, 1))} is "
            f"{moments[0].astype('datetime64[D]')}; set its type to number if they are not.",
            doubt=column.rows(others) < MENTIONED_FRACTION * column.rows(present),
        )
    written = pa.array(moments.astype(str), column.texts.type)
    return pc.replace_with_mask(column.texts, counts, written)
