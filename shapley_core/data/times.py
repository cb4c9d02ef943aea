"""Columns of times, and whether a table's rows form a series."""

import re

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.roles import times_of
from shapley_core.errors import ShapleyError
from shapley_core.reading.cells.dates import BIRTH
from shapley_core.support.arrays import Floats, correlation, ranks
from shapley_core.support.words import words_in

ROW_ORDER = "the table"  # in place of a column, where only the order of the rows tells the time
STRETCH, N_STRETCHES = "stretch of ", 16
TIME_WORD = re.compile(
    r"date|(date)?time(stamp)?|period|wave|t|(year|quarter|month|week|day|hour)s?|yr|qtr"
    r"|jahr|monat|woche|datum|zeit|ann[eé]e|mois|a[nñ]o|anno|mes|fecha|jaar"
)
YEARS = 1500, 2100
FEWEST_TIMES = 24
PERSISTENT = 0.4  # the correlation between neighbours in time
PERSISTENT_UNDATED = 0.8  # where nothing else says that the rows follow each other
MOST_SIDE_BY_SIDE = 8  # series in one table, such as one for each shop
SORTED = 0.9  # of the steps from row to row, that go one way
MOST_ROWS, MOST_COLUMNS = 20_000, 30


def is_time(column: pd.Series) -> bool:
    """Whether it holds dates or years, or is named like a time."""
    if kind_of(column) == "date":
        return True
    words = words_in(str(column.name))
    return (bool(words) and bool(TIME_WORD.fullmatch(words[-1]))) or _holds_years(column)


def series_in(table: pd.DataFrame, target: Floats, names: list[str]) -> str | None:
    """The column along which the target persists, ROW_ORDER, or None if the rows are no series."""
    clocks = [name for name in names if _is_clock(table[name])]
    alike = {name: persistence(to_numbers(table[name]), target) for name in clocks}
    if clocks and alike[best := max(alike, key=alike.__getitem__)] > _least_persistence(len(table)):
        return best
    numbers = [name for name in names if kind_of(table[name]) == "number"][:MOST_COLUMNS]
    head = table[numbers].iloc[:MOST_ROWS]
    return ROW_ORDER if not clocks and _autocorrelated(head, target[:MOST_ROWS]) else None


def persistence(times: Floats, values: Floats) -> float:
    """The rank correlation of values that are neighbours in time."""
    known = np.flatnonzero(~np.isnan(times + values))
    known = np.random.default_rng(0).permutation(known)  # a table can be sorted by these values
    order = known[np.argsort(times[known], kind="stable")]
    sizes = np.unique(times[order], return_counts=True)[1]
    if len(sizes) < FEWEST_TIMES:
        return 0.0
    if sizes.max() <= MOST_SIDE_BY_SIDE and (sizes == sizes.max()).mean() > SORTED:
        return autocorrelation(np.add.reduceat(values[order], sizes.cumsum() - sizes) / sizes)
    return autocorrelation(values[order[:: 1 + len(order) // (5 * MOST_ROWS)]])


def autocorrelation(values: Floats) -> float:
    ranked = ranks(values[~np.isnan(values)])
    return correlation(ranked[:-1], ranked[1:]) if len(np.unique(ranked[1:-1])) > 1 else 0.0


def clock(table: pd.DataFrame, time: str) -> Floats:
    """Each row's time as a number."""
    return times_of(table[time]) if time in table else np.arange(len(table), dtype=float)


def stretches(table: pd.DataFrame, time: str) -> Floats:
    """Each row's stretch of time, from 1. They are equally full, and never part equal times."""
    times = pd.Series(clock(table, time))
    if times.isna().all():
        raise ShapleyError(f'"{time}" is blank, so it has no stretches to hold out.')
    return (1 + (times.rank(method="min") - 1) * N_STRETCHES // times.count()).to_numpy()


def _least_persistence(n_rows: int) -> float:
    return max(PERSISTENT, 3 / n_rows**0.5)


def _holds_years(column: pd.Series) -> bool:
    if kind_of(column) != "number" or not YEARS[0] <= column.min() < column.max() <= YEARS[1]:
        return False
    steps = np.diff(np.unique(to_numbers(column.dropna())))
    return bool(np.median(steps) <= 10 and np.isclose(steps, steps.min(), 0.05).mean() >= 0.7)


def _is_clock(column: pd.Series) -> bool:
    """Whether it orders the table or ticks evenly, unlike a duration or a year of building."""
    if kind_of(column) == "category" or not is_time(column) or BIRTH.search(str(column.name)):
        return False
    ticks, sizes = np.unique(to_numbers(column.dropna()), return_counts=True)
    if len(ticks) < FEWEST_TIMES:
        return False
    if column.dropna().is_monotonic_increasing or column.dropna().is_monotonic_decreasing:
        return True
    is_even = np.median(np.diff(ticks)) < 1.2 * np.diff(ticks).min()
    return bool(is_even and (kind_of(column) == "date" or (sizes == sizes.max()).mean() > SORTED))


def _autocorrelated(numbers: pd.DataFrame, target: Floats) -> bool:
    """Whether the target and most numbers persist from row to row, and not for being sorted."""
    if len(target) < FEWEST_TIMES or (own := autocorrelation(target)) < _least_persistence(
        len(target)
    ):
        return False
    columns = [to_numbers(column) for _, column in numbers.items()]
    if _is_sorted(target) or any(_is_sorted(c) and _is_uneven(c) for c in columns):
        return False
    fewest = 1 if own > PERSISTENT_UNDATED else 2  # a noisy target needs more signs
    return sum(autocorrelation(c) > PERSISTENT_UNDATED for c in columns) >= max(
        len(columns) / 2, fewest
    )


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool(len(steps) and max((steps >= 0).mean(), (steps <= 0).mean()) > SORTED)


def _is_uneven(values: Floats) -> bool:
    """Whether the steps vary, unlike those of a counter or a year."""
    return len(np.unique(np.diff(values).round(6))) > 5
