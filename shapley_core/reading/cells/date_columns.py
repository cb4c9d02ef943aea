"""Columns of dates, and the order of day and month in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from shapley_core.reading.cells.dates import Dates
from shapley_core.reading.cells.spellings import Spellings
from shapley_core.reading.cells.strays import Insist, holds
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.precedent import Precedent


@dataclass
class DateReader:
    options: ReadingOptions
    notes: Notes
    samples: list[Spellings]
    earlier: Precedent

    def read(self, column: Spellings, missing: np.ndarray, insist: Insist) -> pd.Series | None:
        """The column as dates, or None if it holds something else."""
        dates = Dates(column.texts, insist=bool(insist))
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
        if dates.has_zones:
            self.notes.add(f'"{column.name}": times with a time zone were converted to UTC.')
        if dates.has_short_years:
            self.notes.add(f'"{column.name}": years of two digits were read as 1969 to 2068.')
        return pd.Series(np.where(readable, moments, np.datetime64("NaT", "us"))[column.codes])

    def _order(self, column: Spellings, dates: Dates) -> str | None:
        if not dates.ambiguous.any():
            return None
        if order := self.earlier.followed("date_order", column.name, self._proven):
            self.notes.add(f'"{column.name}" was read {order}, as in the first table.')
            return order
        first = np.argmax(dates.ambiguous)
        order = min(set().union(*self._proven.values()), default="day-first")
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
    def _proven(self) -> dict[str, set[str]]:
        return {sample.name: Dates(sample.texts).proven_orders() for sample in self.samples}
