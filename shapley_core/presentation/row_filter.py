"""Which of a result's rows to look at, as plain data that an address can hold."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, level_name, to_numbers
from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.presentation.clock import cell
from shapley_core.presentation.rows_table import column_named
from shapley_core.support.arrays import Mask

End = float | str | None  # a number, a day as 2024-12-31, or no limit
MOST_NAMED = 4


@dataclass(frozen=True)
class Condition:
    """A column is one of `levels`, or lies from `low` to `high`, or (if `blank`) is blank."""

    column: str
    levels: tuple[str, ...] = ()
    low: End = None
    high: End = None
    blank: bool = False
    clock: str | None = None  # how the ends are written, if they are times

    @property
    def has_range(self) -> bool:
        return self.low is not None or self.high is not None

    def __bool__(self) -> bool:
        """False while only the column is chosen."""
        return bool(self.levels) or self.has_range or self.blank

    def in_words(self, shown: Callable[[str], str] = str) -> str:
        """Such as "age is 30 or more". `shown` gives what people call a column."""
        low, high = (cell(end, self.clock or "") for end in (self.low, self.high))
        choices = list(self.levels[:MOST_NAMED])
        if (rest := len(self.levels) - MOST_NAMED) > 0:
            choices.append(f"{rest:,} more")
        if self.low is not None and self.high is not None:
            choices.append(low if self.low == self.high else f"from {low} to {high}")
        elif self.low is not None:
            choices.append(f"{low} or {'later' if isinstance(self.low, str) else 'more'}")
        elif self.high is not None:
            choices.append(f"{high} or {'earlier' if isinstance(self.high, str) else 'less'}")
        if self.blank:
            choices = [*choices, "blank"]
        return f"{shown(self.column)} is {' or '.join(choices) or 'anything'}"

    def holds_in(self, column: pd.Series) -> Mask:
        found = column.isna().to_numpy() & self.blank
        if self.levels:
            wanted = [c for c in column.dropna().unique() if level_name(c) in self.levels]
            found |= column.isin(wanted).to_numpy(bool)
        return found | self._in_range(column) if self.has_range else found

    def _in_range(self, column: pd.Series) -> Mask:
        """Both ends are included, and dates count whole days."""
        kind, inside = kind_of(column), np.ones(len(column), bool)
        for end, compare in ((self.low, np.greater_equal), (self.high, np.less_equal)):
            if end is None:
                continue
            if kind != ("date" if isinstance(end, str) else "number"):
                raise ShapleyError(f'"{self.column}" cannot be compared with {cell(end)}.')
            if isinstance(end, str):
                inside &= compare(column.to_numpy().astype("datetime64[D]"), np.datetime64(end))
            else:
                inside &= compare(to_numbers(column), end)
        return inside


@dataclass(frozen=True)
class RowFilter:
    """The rows that meet every condition. With none, it is false and keeps all rows."""

    conditions: tuple[Condition, ...] = ()

    def __bool__(self) -> bool:
        return any(self.conditions)

    def __str__(self) -> str:
        return self.in_words()

    def in_words(self, shown: Callable[[str], str] = str) -> str:
        return " and ".join(each.in_words(shown) for each in self.conditions if each) or "all rows"

    def mask(self, result: Explanation, output: Choice = None) -> Mask:
        """Which explained rows pass. The class matters only to a condition on the error."""
        output, kept = result.output_index(output), np.ones(len(result.data), bool)
        for condition in filter(None, self.conditions):
            kept &= condition.holds_in(column_named(result, output, condition.column))
        return kept

    def with_condition(self, condition: Condition) -> Self:
        """Add a condition in place of any other on its column; an empty one only removes that."""
        by_column = {old.column: old for old in self.conditions} | {condition.column: condition}
        return type(self)(tuple(filter(None, by_column.values())))

    def to_text(self) -> str:
        """JSON by column, with only what is set, such as {"area":{"low":50}}."""
        fields = {
            condition.column: {
                name: value
                for name, value in asdict(condition).items()
                if name != "column" and value not in (None, ()) and value is not False
            }
            for condition in filter(None, self.conditions)
        }
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")) if fields else ""

    @classmethod
    def from_text(cls, text: str) -> Self:
        try:
            return cls(
                tuple(
                    _checked(Condition(name, **own))
                    for name, own in json.loads(text or "{}").items()
                )
            )
        except (ValueError, TypeError, AttributeError, OverflowError):
            raise ShapleyError("The filter in this address is damaged.") from None


def _checked(read: Condition) -> Condition:
    """A condition from JSON, with each field in its proper type."""

    def end(value: End) -> End:
        if isinstance(value, str):
            return date.fromisoformat(value).isoformat()
        return None if value is None else float(value)

    levels, clock = tuple(map(str, read.levels)), read.clock and str(read.clock)
    return Condition(read.column, levels, end(read.low), end(read.high), bool(read.blank), clock)
