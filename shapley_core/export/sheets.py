"""Writes tables to a workbook's sheets. Numbers are numbers, and text is never a formula."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import cycle
from numbers import Real
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from xlsxwriter import Workbook

from shapley_core.plots import theme
from shapley_core.presentation import numbers
from shapley_core.presentation.units import Chance, Ratio, Units
from shapley_core.support.arrays import Floats
from shapley_core.support.words import shortened

LONGEST_CELL, LARGEST_EXACT, FIRST_DAY = 32_767, 1e15, datetime(1900, 3, 1)  # Excel's limits
NARROWEST, WIDEST, LINE = 9, 48, 13.5  # characters, and a line's points
TALLEST, SAMPLED_ROWS = 409, 200
CLOCKS = {"min:sec": "[m]:ss", "hours:min": "[h]:mm:ss", "time of day": "hh:mm"}
FONT = {"font_name": "Arial", "font_size": 10}
PERCENT = "0.0%"
LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15},
    "text": {},
    "quiet": {"font_color": theme.QUIET},
    "warning": {"bg_color": "#fff6dd"},
    "heading": {"bold": True, "font_color": "white", "bg_color": theme.ACCENT},
}


@dataclass(frozen=True)
class Amounts:
    """Numbers as a spreadsheet or a native chart holds them, with the format that shows them."""

    values: Floats
    code: str

    @property
    def characters(self) -> int:
        """About how many the longest number takes."""
        largest = np.nanmax(np.abs(self.values), initial=0)
        return len(f"{largest:,.0f}") + len(re.sub(r'[#,"]', "", self.code.partition(";")[0]))

    @classmethod
    def of_levels(cls, units: Units, levels: Floats) -> "Amounts":
        if isinstance(units, Chance):
            return cls(levels, PERCENT)
        shown = units.levels(levels)
        return cls(shown, format_of(shown, units.measure, units.clock))

    @classmethod
    def of_effects(cls, units: Units, effects: Floats) -> "Amounts":
        """A difference of chances is in points, and one of times in days."""
        shown, unit = units.effects(effects), "days" if units.clock else units.on_axis(effects=True)
        is_ratio = isinstance(units, Ratio)
        code = PERCENT if is_ratio else format_of(shown, unit)
        return cls(shown / 100 if is_ratio else shown, f"+{code};-{code};{code}")


def format_of(values: ArrayLike, unit: str = "", clock: str = "") -> str:
    """A number format with the decimals that the values need, and their unit."""
    if clock:  # Excel cannot show a negative time
        return f'{CLOCKS.get(clock, CLOCKS["hours:min"])};-0.000 "days"'
    known = pd.Series(np.ravel(values)).dropna().to_numpy(float)
    largest = np.abs(known).max(initial=0)
    decimals = max(numbers.decimals_for(values, 2), numbers.decimals_for([largest]))
    text = '"{}"'.format(re.sub('[";]', " ", unit))
    is_money = bool(numbers.CURRENCY_SIGN.fullmatch(unit))
    if is_money and (known % 1).any() and (known.round(2) == known).all():  # prices, with cents
        decimals = 2
    code = "#,##0" + ("." + "0" * max(decimals, 2 * is_money)) * bool(decimals)
    if not unit:
        return code
    return text + code if is_money else code + " " * (unit != "%") + text


class Book(Workbook):
    def __init__(self, file: Any) -> None:
        super().__init__(file, {"in_memory": True, "default_format_properties": FONT})
        self.look = cache(lambda **look: self.add_format({"valign": "top", **look}))


class Sheet:
    """A sheet that is filled from the top down."""

    def __init__(self, book: Book, name: str) -> None:
        self.book, self.page, self.row = book, book.add_worksheet(name), 0
        self.widths: dict[int, float] = {}
        self.page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})  # codes such as 02134
        self.page.set_landscape()
        self.page.fit_to_pages(1, 0)

    def set_widths(self, widths: Iterable[float]) -> None:
        """Sets the columns' widths. Call it first, as the heights of lines depend on them."""
        self.widths = dict(enumerate(widths))
        self.page.hide_gridlines(2)
        for column, width in self.widths.items():
            self.page.set_column(column, column, width)

    def say(self, text: str, look: str = "text") -> None:
        """A line across all columns."""
        if not text:
            return
        style, scale = self.book.look(text_wrap=True, **LOOKS[look]), 1.5 if look == "title" else 1
        self.page.merge_range(self.row, 0, self.row, len(self.widths) - 1, "", style)
        self.page.write_string(self.row, 0, shortened(text, LONGEST_CELL), style)
        self.page.set_row(self.row, scale * _height([text], [sum(self.widths.values()) / scale]))
        self.row += 1

    def skip(self) -> None:
        self.row += 1

    def table(self, frame: pd.DataFrame, codes: Mapping[str, str | list[str]] = {}) -> None:
        """Writes a table: wrapped into the widths if they are set, or else as the whole sheet.

        `codes` are number formats by column: one for all of its rows, or one for each.
        """
        is_alone, top, widths = not self.widths, self.row, list(self.widths.values())
        for at, (name, column) in enumerate(frame.items()):
            is_amount = column.dtype.kind in "iufM"
            look: dict[str, Any] = (
                {"align": "right"} if is_amount else {"indent": 1, "align": "left"}
            )
            heading = self.book.look(text_wrap=True, **LOOKS["heading"], **look)
            self.page.write_string(top, at, shortened(str(name), LONGEST_CELL), heading)
            look |= {} if is_alone else {"text_wrap": True, "bottom": 1, "bottom_color": "#e3e6ec"}
            own = codes.get(str(name)) or _own_format(column)
            own = [own] if isinstance(own, str) else own
            styles = cycle([self.book.look(num_format=code, **look) for code in own])
            for row, value in enumerate(column.tolist(), top + 1):
                self._write(row, at, value, next(styles))
            if is_alone:
                widths.append(_width(str(name), column, own[0]))
                self.page.set_column(at, at, widths[-1])
        for row, cells in enumerate([list(frame), *([] if is_alone else frame.to_numpy())], top):
            self.page.set_row(row, _height(cells, widths))
        if is_alone:
            self.page.freeze_panes(1, 1)
            self.page.repeat_rows(0)
            self.page.autofilter(0, 0, len(frame), frame.shape[1] - 1)
            if frame.shape[1] > 12:  # too small to read on one page's width
                self.page.fit_to_pages(0, 0)
        self.row += len(frame) + 1

    def add_bars(self, column: int, n_rows: int) -> None:
        """Bars behind the numbers of the last table."""
        look = {"type": "data_bar", "bar_color": "#c9c3f7", "bar_solid": True}
        look |= {"min_type": "num", "min_value": 0}
        self.page.conditional_format(self.row - n_rows, column, self.row - 1, column, look)

    def _write(self, row: int, column: int, value: Any, style: Any) -> None:
        if isinstance(value, float) and math.isfinite(value):
            self.page.write_number(row, column, value, style)
        elif pd.isna(value) or (isinstance(value, str) and not value):
            self.page.write_blank(row, column, None, style)
        elif isinstance(value, bool | np.bool_):
            self.page.write_boolean(row, column, value, style)
        elif isinstance(value, Real) and abs(float(value)) < LARGEST_EXACT:
            self.page.write_number(row, column, value, style)
        elif isinstance(value, datetime) and value >= FIRST_DAY:
            self.page.write_datetime(row, column, value, style)
        else:
            self.page.write_string(row, column, shortened(str(value), LONGEST_CELL), style)


def _height(cells: Iterable[object], widths: list[float]) -> float:
    """The height of a row of wrapped texts, in points, which not every program works out."""
    texts = (shortened(cell, 4_000) if isinstance(cell, str) else "" for cell in cells)
    lines = (len(wrap(text, int(width) - 2)) for text, width in zip(texts, widths, strict=False))
    return min(LINE * max(1, *lines) + 4, TALLEST)


def _own_format(column: pd.Series) -> str:
    if column.dtype.kind != "M":
        return "General"
    has_times = (column.dropna() != column.dropna().dt.normalize()).any()
    return "yyyy-mm-dd" + " hh:mm" * bool(has_times)


def _width(name: str, column: pd.Series, code: str) -> float:
    """Room for the cells, and for the heading on two lines beside its filter's button."""
    if column.dtype.kind in "iuf" and code != "General":
        cells = Amounts(column.to_numpy(float, na_value=np.nan), code).characters
    else:
        cells = max(map(len, map(str, column.iloc[:SAMPLED_ROWS].tolist())), default=0)
        cells = min(cells, 10) if column.dtype.kind == "f" else cells
    longest_word = max(map(len, name.split()), default=0)
    return min(max(cells + 3, len(name) / 2 + 5, longest_word + 5, NARROWEST), WIDEST)
