"""The sides that one column offers: its values, or for a date its periods."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, level_name, levels_of
from shapley_core.data.likely_target import likely_event
from shapley_core.data.times import is_time
from shapley_core.presentation.row_filter import Condition

MOST_LEVELS, MOST_NUMBERS, MOST_PERIODS = 50, 12, 400
FEWEST_ROWS, TELLING_ROWS = 3, 25  # of a side, and of a typical period of the usual length
PERIODS = {
    "month": ("M", "%B %Y"),
    "quarter": ("Q", "Q%q %Y"),
    "year": ("Y", "%Y"),
    "week": ("W", ""),
    "day": ("D", "%Y-%m-%d"),
}


@dataclass(frozen=True)
class Split:
    """A column's possible sides, and the two to start with."""

    conditions: dict[str, Condition]  # by the label of a value or a period
    these: str
    those: str
    prefix: str = ""  # before a label, to name a side

    def chosen(self, those: str, these: str) -> tuple[str, str]:
        """These two labels, if they are two of the column's; else the two to start with."""
        is_valid = those != these and {those, these} <= set(self.conditions)
        return (those, these) if is_valid else (self.those, self.these)


def can_split(column: pd.Series) -> bool:
    """Whether it has two values or more, and few enough to choose from."""
    if kind_of(column) == "date":
        return bool(period_lengths(column))
    most = MOST_LEVELS if kind_of(column) == "category" or is_time(column) else MOST_NUMBERS
    if column.iloc[:1_000].nunique() > most:  # spares a long table the count
        return False
    counts = column.value_counts()
    return len(counts) <= most and (counts >= FEWEST_ROWS).sum() > 1


def by_value(column: pd.Series, shown_name: str) -> Split:
    """A split by values: at first a time's latest two, or the commonest two, any "yes" second."""
    name, counts = str(column.name), column.value_counts()
    values, sizes = {level_name(value): value for value in counts.index}, counts.rename(level_name)
    levels = [level for level in levels_of(column) if sizes[level] >= FEWEST_ROWS]
    if kind_of(column) == "number":
        conditions = {
            v: Condition(name, low=float(values[v]), high=float(values[v])) for v in levels
        }
        pair = levels[-2:] if is_time(column) or len(levels) == 2 else sizes.index[:2].tolist()
    else:
        conditions, pair = {v: Condition(name, (v,)) for v in levels}, sizes.index[:2].tolist()
        pair = (
            pair if likely_event(pair, (sizes[pair] / sizes[pair].sum()).to_numpy()) else pair[::-1]
        )
    return Split(conditions, pair[1], pair[0], f"{shown_name} = ")


def period_lengths(column: pd.Series) -> list[str]:
    """The lengths of period of which the dates span two or more. The usual one is first."""
    days = column.dropna().dt.normalize().value_counts()
    counts = {
        length: days.groupby(days.index.to_period(code)).sum()
        for length, (code, _) in PERIODS.items()
    }
    lengths = [length for length, each in counts.items() if 1 < len(each) <= MOST_PERIODS]
    return sorted(lengths, key=lambda length: counts[length].median() < TELLING_ROWS)


def by_period(column: pd.Series, length: str) -> Split:
    """A split by periods, at first the last two whole ones. One only partly covered says so."""
    code, form = PERIODS[length]
    days = pd.DatetimeIndex(np.unique(column.dropna().dt.normalize()))
    periods = days.to_period(code)
    # Dates that are stamped once a month, or never on a weekend, still fill their periods.
    step = (days[1:] - days[:-1]).to_series().quantile(0.9, "higher")
    conditions, whole = {}, []
    for period in periods.unique():
        start, end = period.start_time, period.end_time.normalize()
        label = period.strftime(form) if form else f"week of {start.date()}"
        ends = [f"from {days[0].date()}"] if days[0] - step >= start else []
        ends += [f"to {days[-1].date()}"] if days[-1] + step <= end else []
        label += f" ({' '.join(ends)})" if ends else ""
        conditions[label] = Condition(str(column.name), low=str(start.date()), high=str(end.date()))
        whole += [] if ends else [label]
    those, these = (whole if len(whole) > 1 else list(conditions))[-2:]
    return Split(conditions, these, those)
