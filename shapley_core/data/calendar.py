"""A date's weekday, month and hour as columns of their own, named like "sold: weekday"."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from shapley_core.data.columns import kind_of
from shapley_core.errors import ShapleyError
from shapley_core.reading.cells.dates import BIRTH
from shapley_core.support.arrays import some_rows

# Spelt out here, as the names must not change with the machine's language.
LEVELS = {
    "weekday": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "month": [
        *("January", "February", "March", "April", "May", "June", "July"),
        *("August", "September", "October", "November", "December"),
    ],
    "hour": [str(hour) for hour in range(24)],
}
FEWEST_LEVELS = 3  # two can be a month's turn, or summer time
SAMPLE_ROWS = 2_000


def date_of(name: str) -> str | None:
    """The column that a name such as "sold: weekday" refers to."""
    date, joint, part = name.rpartition(": ")
    return date if joint and part in LEVELS else None


def with_calendar(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The table, with those of `names` that it lacks and its dates give."""
    table = table.copy(deep=False)
    for name in names:
        if name not in table and date_of(name) in table:
            table[name] = _derived(table, name)
    return table


def with_days(row: pd.DataFrame, days: Mapping[str, Any], calendar: list[str]) -> pd.DataFrame:
    """One row with the weekday and month of other days, by date column. Its dates stay."""
    row = row.copy()
    for name in calendar:
        date, _, part = name.rpartition(": ")
        if date in days and part != "hour":
            row[name] = _derived(pd.DataFrame({date: pd.Timestamp(days[date])}, row.index), name)
    return row


def derived_among(table: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """The names that hold a part of a date. A table's own column can be named so too."""
    return [
        name
        for name in dict.fromkeys(names)
        if date_of(name) in table
        and kind_of(table[date_of(name)]) == "date"
        and table[name].astype("str").equals(_derived(table, name).astype("str"))
    ]


def calendar_columns(table: pd.DataFrame) -> list[str]:
    """The parts of dates worth proposing: they vary, and no column says the same."""
    rows = table.iloc[some_rows(len(table), SAMPLE_ROWS)]
    dates = [name for name in rows if kind_of(rows[name]) == "date" and not BIRTH.search(name)]
    found = []
    for date in dates:
        days = rows[date].dropna().dt.normalize()
        for part in LEVELS:
            # Monthly figures carry a day, such as the first, whose weekday means nothing.
            if part == "weekday" and days.nunique() == days.dt.to_period("M").nunique():
                continue
            column = _derived(rows, name := f"{date}: {part}")
            if name in rows or column.nunique() < FEWEST_LEVELS:
                continue
            if not any(_says_the_same(column, rows[other]) for other in rows if other != date):
                found.append(name)
    return found


def _derived(table: pd.DataFrame, name: str) -> pd.Series:
    date, _, part = name.rpartition(": ")
    if kind_of(table[date]) != "date" and table[date].notna().any():
        raise ShapleyError(
            f'"{name}" is worked out from "{date}", which does not hold dates. Set its type to '
            "date, or leave that feature out."
        )
    dates = pd.to_datetime(table[date]).dt
    places = {"weekday": dates.day_of_week, "month": dates.month - 1, "hour": dates.hour}[part]
    levels = pd.Index(LEVELS[part], dtype="str")
    codes = places.fillna(-1).to_numpy(int)
    return pd.Series(pd.Categorical.from_codes(codes, levels, ordered=True), table.index, name=name)


def _says_the_same(part: pd.Series, other: pd.Series) -> bool:
    if other.nunique() != part.nunique():
        return False
    pairs = pd.DataFrame({"part": part.array, "other": other.array}).dropna()
    return len(pairs.drop_duplicates()) == part.nunique()
