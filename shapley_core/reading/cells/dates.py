"""Dates as people write them: 2025-01-30, 30.01.25, 1/30/2025 2:05 PM, 30 Jan 2025."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.spellings import matches

# English, German, French and Spanish.
MONTH_NAMES = (
    "jan january januar janv janvier ene enero",
    "feb february februar févr février febrero",
    "mar march mär mrz märz mars marzo",
    "apr april avr avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre dic diciembre",
)
MONTHS = {name: number for number, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
MONTH = "|".join(MONTHS)
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|(?:utc|gmt)?[-+]\d\d(?::?\d\d)?)?)?"
)
DATE = (
    rf"(?i)^{WEEKDAY}(?P<a>\d{{4}}|\d\d?|{MONTH})(?:st|nd|rd|th)?(?:[-/. ]|\. )"
    rf"(?P<b>\d\d?|{MONTH})(?:st|nd|rd|th)?(?:[-/. ]|[.,] )(?P<c>\d{{4}}|\d\d?){TIME}$"
)
ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?$"
SERIAL = r"^\d{5}(\.\d+)?$"  # days as Excel counts them, read only when the person says so
EXCEL_EPOCH = np.datetime64("1899-12-30")
# Versions such as 1.2.10, and scores such as 1-2-3.
LOOKALIKE = r"^(\d\.\d+\.\d\d?|\d\d?\.\d\.\d\d?|\d\d?\D\d\d?\D\d|\d+ \d+ \d+)$"


class Dates:
    """The moments that some texts stand for, in each date order; NaT where there is none."""

    def __init__(self, texts: pa.Array, *, insist: bool = False) -> None:
        if insist:
            texts = _completed(texts)
        iso = matches(texts, ISO)
        other = ~iso & matches(texts, DATE) & (insist | ~matches(texts, LOOKALIKE))
        moments = np.full(len(texts), np.datetime64("NaT", "us"))
        if iso.any():
            moments[iso] = _from_iso(texts.filter(iso).to_pandas())
        if insist and (serial := matches(texts, SERIAL)).any():
            days = texts.filter(serial).cast(pa.float64()).to_numpy()
            moments[serial] = EXCEL_EPOCH + np.round(days * 86_400).astype("timedelta64[s]")
        self.readings = {"day-first": moments, "month-first": moments.copy()}
        self.has_zones = self.has_short_years = False
        if other.any():
            found = pc.extract_regex(pc.utf8_lower(texts.filter(other)), DATE)
            parts = pa.Table.from_struct_array(found).to_pandas().fillna("")
            self.has_zones = bool((parts["zone"] != "").any())
            self.has_short_years = bool(((parts.a.str.len() < 4) & (parts.c.str.len() < 4)).any())
            clock = _clock(parts)
            for order, reading in self.readings.items():
                reading[other] = _from_iso(_calendar(parts, order) + clock)
        self.valid = {order: ~np.isnat(reading) for order, reading in self.readings.items()}
        day, month = self.valid.values()
        self.readable = day | month
        self.ambiguous = day & month & (moments != self.readings["month-first"])
        self.only = {"day-first": day & ~month, "month-first": month & ~day}

    def proven_orders(self) -> set[str]:
        return {order for order, only in self.only.items() if only.any()}


def _completed(texts: pa.Array) -> pa.Array:
    """Spellings that are dates only when the person says so: 20250130, 2025-01, Jan 2025, 2025."""
    for short, full in (
        (r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"),
        (r"^(\d{4})[-/](\d\d?)$", r"\1-\2-01"),
        (r"^(\d\d?)[-/.](\d{4})$", r"\2-\1-01"),
        (r"^(\pL+)[- ](\d{4})$", r"1 \1 \2"),
        (r"^(\d{4})$", r"\1-01-01"),
    ):
        texts = pc.replace_substring_regex(texts, short, full)
    return texts


def _calendar(parts: pd.DataFrame, order: str) -> pd.Series:
    a, b, c = parts.a, parts.b, parts.c
    year_first = a.str.fullmatch(r"\d{4}")
    month_first = a.isin(MONTHS) | (~b.isin(MONTHS) & ~year_first & (order == "month-first"))
    year, month = a.where(year_first, c), a.where(month_first, b)
    day = c.where(year_first, b.where(month_first, a))
    month = month.replace({name: str(MONTHS[name]) for name in month.unique() if name in MONTHS})
    short = _padded(year)
    year = year.where(year.str.len() == 4, ("20" + short).where(short < "69", "19" + short))
    return year + "-" + _padded(month) + "-" + _padded(day)


def _clock(parts: pd.DataFrame) -> pd.Series:
    hour = _padded(parts["hour"]).astype("int64")
    hour = hour.where(parts["half"] == "", hour % 12 + 12 * (parts["half"] == "pm"))
    zone = parts["zone"].str.replace("z|utc|gmt", "", regex=True)
    second = _padded(parts["second"]).str.slice(0, 9)
    return "T" + _padded(hour.astype("str")) + ":" + _padded(parts["minute"]) + ":" + second + zone


def _padded(digits: pd.Series) -> pd.Series:
    return digits.str.pad(2, fillchar="0")


def _from_iso(texts: pd.Series) -> np.ndarray:
    moments = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    return moments.dt.tz_localize(None).to_numpy("datetime64[us]")
