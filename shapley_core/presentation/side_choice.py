"""Which two sides a person has chosen to compare, and what to call them."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation, Position
from shapley_core.presentation.numbers import cell
from shapley_core.presentation.row_filter import RowFilter
from shapley_core.request import Request
from shapley_core.support.arrays import Mask

NOT_KEPT = (
    'This run does not keep "{column}", so only whoever uploaded the file can compare by it. If '
    "that is you, upload the file again on Data and come back."
)


@dataclass(frozen=True)
class SideChoice:
    """Why `these` rows differ from `those`, or from the rest. With neither, it is the two files.

    It is plain data, which an address can hold.
    """

    these: RowFilter = field(default_factory=RowFilter)
    those: RowFilter = field(default_factory=RowFilter)
    output: int = 0
    names: tuple[str, ...] = ()  # those, then these; by default from the filters
    swapped: bool = False
    total: bool = False
    without: tuple[str, ...] = ()

    def to_text(self) -> str:
        fields = asdict(self) | {"these": self.these.to_text(), "those": self.those.to_text()}
        return json.dumps({k: v for k, v in fields.items() if v}, separators=(",", ":"))

    @classmethod
    def from_text(cls, text: str) -> Self:
        try:
            read = cls(**json.loads(text))
            return replace(
                read,
                these=RowFilter.from_text(read.these or ""),  # type: ignore[arg-type]
                those=RowFilter.from_text(read.those or ""),  # type: ignore[arg-type]
                output=int(read.output),
                names=tuple(map(str, read.names)),
                swapped=bool(read.swapped),
                total=bool(read.total),
                without=tuple(map(str, read.without)),
            )
        except (ValueError, TypeError, OverflowError):
            raise ShapleyError("The comparison in this address is damaged.") from None

    def checked(self, result: Explanation, table: pd.DataFrame) -> Self:
        """Return the choice, or raise if it needs a class, a file or a column that is missing."""
        if self.output not in range(len(result.output_names)) or not (
            self.these or result.request.rows is not None
        ):
            raise ShapleyError("The comparison in this address is damaged.")
        for condition in self.these.conditions if self.names else ():
            if condition.column not in table and condition not in self.those.conditions:
                raise ShapleyError(NOT_KEPT.format(column=condition.column))
        if self.these:
            self.masks(result, table)
        return self

    def masks(
        self, result: Explanation, table: pd.DataFrame, *, explained_only: bool = False
    ) -> tuple[Mask, Mask]:
        """The reference's rows, then the other side's. `table` has those of `table_behind`.

        They cover the whole table, unless a condition is on a prediction.
        """
        conditions = (*self.these.conditions, *self.those.conditions)
        if explained_only or not all(each.column in table for each in conditions):
            extra = table.columns.difference(result.data.columns)
            table = result.data.join(table[extra]) if len(extra) else result.data

        def mask(row_filter: RowFilter) -> Mask:
            plain = [each for each in row_filter.conditions if each and each.column in table]
            found = [each.holds_in(table[each.column]) for each in plain]
            if others := RowFilter(tuple(set(row_filter.conditions) - set(plain))):
                found.append(others.mask(result, Position(self.output)))
            return np.all(found, axis=0)

        those, these = mask(self.those) if self.those else ~mask(self.these), mask(self.these)
        return (these, those) if self.swapped else (those, these)

    def side_names(self, table: pd.DataFrame, request: Request) -> tuple[str, str]:
        """The two names, the reference's first. A side that is one value is called by that."""

        def name(row_filter: RowFilter, *, inside: bool) -> str:
            condition, *more = row_filter.conditions
            if not more and condition.column in table:
                column = table[condition.column]
                values = column[condition.holds_in(column) == inside].drop_duplicates()
                if len(values) == 1:
                    return f"{request.shown(condition.column)} = {cell(values.iloc[0])}"
            return row_filter.in_words(request.shown) if inside else "the rest"

        if len(self.names) == 2:
            those, these = self.names
        else:
            those = name(self.those or self.these, inside=bool(self.those))
            these = name(self.these, inside=True)
        return (these, those) if self.swapped else (those, these)

    @property
    def shared(self) -> RowFilter:
        """The conditions that both sides have, which only narrow them."""
        return RowFilter(tuple(c for c in self.these.conditions if c in self.those.conditions))

    def defining_columns(self, result: Explanation) -> list[str]:
        differing = {c.column for c in set(self.these.conditions) ^ set(self.those.conditions)}
        return [name for name in result.request.settings.columns if name in differing]


def table_behind(result: Explanation) -> pd.DataFrame:
    """The explained rows, with any that a split or a time leaves unexplained."""
    if result.rows is not None:
        return result.data
    return result.request.table if result.request.rows is None else result.request.rows


def file_names(request: Request) -> tuple[str, str]:
    """What to call the training table and the new rows."""
    first, second = request.source.name, (request.rows_source or request.source).name
    return ("the first table", "the new rows") if first == second else (first, second)


def has_totals(result: Explanation) -> bool:
    """Whether the target's sum over rows means anything."""
    is_time_of_day = result.request.clock_of(result.target) == "time of day"
    return not (result.has_classes or result.request.settings.steps or is_time_of_day)
