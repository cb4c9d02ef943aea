"""Dates as people write them: 2025-01-30, 30.01.25, 1/30/2025 2:05 PM, 30 Jan 2025."""

import re
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.context import Context
from shapley_core.reading.cells.spellings import Spellings, matches
from shapley_core.reading.cells.strays import Insist, holds
from shapley_core.reading.notes import shown
from shapley_core.support.zones import zone_of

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
LAST_YEAR = 2068  # two digits stand for one of the hundred years up to this one, as in POSIX
NEAR_FUTURE = 2039  # a constant, so that a file reads the same on any day
BIRTH = re.compile(r"(?i)birth|born|(?<![a-z])dob(?![a-z])|geb(u|oo?)r|naiss|na[sc]+im|nascita")
# Versions such as 1.2.10, and scores such as 1-2-3.
LOOKALIKE = r"^(\d\.\d+\.\d\d?|\d\d?\.\d\.\d\d?|\d\d?\D\d\d?\D\d|\d+ \d+ \d+)$"


class Dates:
    """The moments that some texts stand for, in each date order; NaT where there is none."""

    def __init__(
        self, texts: pa.Array, *, insist: bool = False, last_year: int = LAST_YEAR
    ) -> None:
        iso = matches(texts, ISO)
        other = ~iso & matches(texts, DATE) & (insist | ~matches(texts, LOOKALIKE))
        moments = np.full(len(texts), np.datetime64("NaT", "us"))
        if iso.any():
            moments[iso] = _from_iso(texts.filter(iso).to_pandas())
        self.readings = {"day-first": moments, "month-first": moments.copy()}
        self.offsets, self.short_years = np.full(len(texts), "", object), np.zeros(0, int)
        if other.any():
            found = pc.extract_regex(pc.utf8_lower(texts.filter(other)), DATE)
            parts = pa.Table.from_struct_array(found).to_pandas().fillna("")
            self.offsets[other] = parts["zone"]
            short = ~parts.a.str.fullmatch(r"\d{4}") & (parts.c.str.len() < 4)
            years = last_year - (last_year - parts.c[short].astype("int64")) % 100
            parts.loc[short, "c"], self.short_years = years.astype("str"), np.unique(years)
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


def _calendar(parts: pd.DataFrame, order: str) -> pd.Series:
    a, b, c = parts.a, parts.b, parts.c
    year_first = a.str.fullmatch(r"\d{4}")
    month_first = a.isin(MONTHS) | (~b.isin(MONTHS) & ~year_first & (order == "month-first"))
    year, month = a.where(year_first, c), a.where(month_first, b)
    day = c.where(year_first, b.where(month_first, a))
    month = month.replace({name: str(MONTHS[name]) for name in month.unique() if name in MONTHS})
    return year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)


def _clock(parts: pd.DataFrame) -> pd.Series:
    hour = parts["hour"].str.zfill(2).astype("int64")
    hour = hour.where(parts["half"] == "", hour % 12 + 12 * (parts["half"] == "pm"))
    second = parts["second"].str.zfill(2).str.slice(0, 9)
    return "T" + hour.astype("str").str.zfill(2) + ":" + parts["minute"].str.zfill(2) + ":" + second


def _from_iso(texts: pd.Series) -> np.ndarray:
    return pd.to_datetime(texts, format="ISO8601", errors="coerce").to_numpy("datetime64[us]")


class DateReader(Context):
    def dates(self, column: Spellings, missing: np.ndarray, insist: Insist) -> pd.Series | None:
        """The column as dates, or None if it holds something else."""
        dates = Dates(column.texts, insist=bool(insist))
        if (last_year := self._last_year(column.name, dates.short_years)) != LAST_YEAR:
            dates = Dates(column.texts, insist=bool(insist), last_year=last_year)
        order = self.options.date_order
        own = dates.proven_orders()
        if len(own) == 2 and order is None:
            order = max(dates.only, key=lambda each: column.rows(dates.only[each]))
            if column.rows(dates.readable) * 2 > column.rows(~missing):
                day, month = (shown(column.listed(only, 1)) for only in dates.only.values())
                self.notes.doubt(
                    f'"{column.name}" mixes day-first dates ({day}) with month-first dates '
                    f"({month}); write them one way, or set the date order."
                )
                if not insist:
                    return None
        elif order is None and own:
            order = min(own)
        readable = (dates.valid[order] if order else dates.readable) & ~missing
        if order and own and order not in own and (dates.readable | missing).all():
            self.notes.doubt(
                f'"{column.name}" was read {min(own)} despite the date order, since '
                f"{shown(column.listed(dates.only[min(own)], 1))} cannot be {order}."
            )
            order, readable = min(own), dates.readable & ~missing
        if not holds(column, "date", readable, missing, insist, self.notes):
            return None
        if order := order or self._order(column, dates):
            self.notes.chose("date_order", column.name, order)
        moments = dates.readings[order or "day-first"]
        if (zoned := readable & (dates.offsets != "")).any():
            self.notes.chose_zone(column.name, zone_of(moments[zoned], dates.offsets[zoned]))
        if len(years := dates.short_years):
            self.notes.chose("last_year", column.name, str(last_year))
            unusual = years[0] <= LAST_YEAR - 100 or years[-1] > NEAR_FUTURE
            self.notes.add(
                f'"{column.name}": years of two digits were read as {years[0]} to {years[-1]}; '
                "set the last year that two digits can mean if that is the wrong century.",
                doubt=unusual and not self.options.last_year,
            )
        return pd.Series(np.where(readable, moments, np.datetime64("NaT", "us"))[column.codes])

    def _last_year(self, name: str, years: np.ndarray) -> int:
        """The last year that two digits mean. Far years go back a century, from the widest gap."""
        if told := self.options.last_year or self.earlier.choice("last_year", name):
            return int(told)
        if not len(years) or years[-1] <= NEAR_FUTURE:
            return LAST_YEAR
        ends = np.union1d(years[years >= 2000], 2000)
        if not BIRTH.search(name):  # the widest gap may follow them all, as with the ends of loans
            ends = np.r_[ends, min(years[0], 2000) + 100]
        widest = np.diff(ends).argmax()
        return min(int(ends[widest : widest + 2].mean()), LAST_YEAR)

    def _order(self, column: Spellings, dates: Dates) -> str | None:
        if not dates.ambiguous.any():
            return None
        if order := self.followed("date_order", column.name, self._proven_orders):
            return order
        first = np.argmax(dates.ambiguous)
        order = min(set().union(*self._proven_orders.values()), default="day-first")
        day, month = (
            f"{moment.day} {moment.month_name()} {moment.year}"
            for moment in (pd.Timestamp(reading[first]) for reading in dates.readings.values())
        )
        self.notes.doubt(
            f'"{column.name}": "{column.texts[first]}" can be {day} (day-first) or {month} '
            f"(month-first), and was read {order}; set the date order to confirm or change that."
        )
        return order

    @cached_property
    def _proven_orders(self) -> dict[str, set[str]]:
        return {sample.name: Dates(sample.texts).proven_orders() for sample in self.samples}
