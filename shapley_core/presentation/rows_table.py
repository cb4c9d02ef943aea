"""The table of explained rows, as the Explore page and the report show it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, level_name, levels_of, to_numbers
from shapley_core.errors import unknown
from shapley_core.explanation import Explanation
from shapley_core.presentation.clock import cell, written
from shapley_core.presentation.numbers import decimals_for, in_percent, in_unit, rounded
from shapley_core.presentation.units import Units, actual_levels
from shapley_core.support.arrays import Ints
from shapley_core.support.words import left_to_right

LONGEST_NUMBER = 1e15  # a larger one is written with an exponent


@dataclass(frozen=True)
class RowsTable:
    frame: pd.DataFrame  # indexed by position
    decimals: dict[str, int]  # of the columns that were worked out, such as the predictions
    identities: list[str]  # the columns that name a row, whose numbers are no amounts
    clocks: dict[str, str]  # how columns of times are written
    units: dict[str, str]  # currency signs and the like, by column

    def of_rows(self, rows: Ints) -> Self:
        return replace(self, frame=self.frame.iloc[rows])

    def texts(self) -> list[tuple[str, ...]]:
        """Each row's cells as they are shown. A blank is empty."""
        columns = [
            [self._text(name, value) for value in column.tolist()]
            for name, column in self.frame.items()
        ]
        return list(zip(*columns, strict=True))

    def _text(self, name: str, value: Any) -> str:
        if pd.isna(value):
            return ""
        if clock := self.clocks.get(name):
            return written(
                value, clock, 10.0 ** -self.decimals[name] if name in self.decimals else 0
            )
        unit = self.units.get(name, "")
        if name in self.decimals and abs(value) < LONGEST_NUMBER:
            return in_unit(rounded(value, self.decimals[name]), unit)
        is_whole = isinstance(value, int | float) and value % 1 == 0
        return left_to_right(
            level_name(value) if is_whole and name in self.identities else cell(value, unit=unit)
        )


def rows_table(result: Explanation, output: int) -> RowsTable:
    """Identity, actual, predicted and error, then the features from the most important down."""
    data, settings = result.data.reset_index(drop=True), result.request.settings

    def own(name: str) -> str:
        return own(f"{name} ") if name in settings.kept_columns else name

    predicted, units = result.predictions[:, output], Units.of(result, output)
    identity = result.row_ids if result.row_ids.dtype.kind in "iu" else result.row_ids.map(str)
    columns = {own("row"): identity, settings.label: data.get(settings.label)}
    if result.target in data and (result.has_classes or settings.steps):
        columns[own("actual")] = data[result.target].map(level_name, na_action="ignore")
    if result.has_classes:
        columns[own("predicted")] = np.array(result.output_names)[result.predictions.argmax(axis=1)]
        predicted = in_percent(predicted)
        computed = {own(chance_of(result.output_names[output])): predicted}
    else:
        has_amount = result.target in data and not settings.steps
        computed = {own("actual"): actual_levels(result)} if has_amount else {}
        computed[own("predicted")] = predicted = units.levels(predicted)
    if result.target in data:
        missed = result.predictions[:, output] - result.actual(output)
        computed[own("% error" if settings.scale == "log" else "error")] = units.effects(missed)
    names = result.ranked_columns(output)
    names += [*settings.dates, *([result.target] if settings.per else []), *settings.role_columns]
    features = {name: data[name] for name in names if name in data}
    present = {name: column for name, column in columns.items() if column is not None}
    frame = pd.DataFrame(present | computed | features, copy=False)
    decimals = dict.fromkeys(computed, 1 if result.has_classes else decimals_for(predicted))
    clocks = {name: result.request.clock_of(name) for name in features}
    measures = {name: result.request.unit_of(name) for name in features}
    for name in computed:  # an error is a duration, or else a percentage
        is_error = name.strip().endswith("error")
        clocks[name] = "" if is_error and settings.scale == "log" else units.clock
        measures[name] = units.measure and units.on_axis(effects=is_error)
    return RowsTable(frame, decimals, list(filter(None, present)), clocks, measures)


def column_named(result: Explanation, output: int, name: str) -> pd.Series:
    """A column of the table, or the probability of a class that the table does not show."""
    frame = rows_table(result, output).frame
    others = list(map(chance_of, result.output_names)) if result.has_classes else []
    if name in frame:
        return frame[name]
    if name in others:
        return pd.Series(in_percent(result.predictions[:, others.index(name)]), name=name)
    raise unknown("column", name, frame)


def chance_of(level: str) -> str:
    return f"% chance of {level}"


def sorted_rows(column: pd.Series, *, descending: bool = False) -> Ints:
    """The rows' positions, sorted by a column. Ties keep their order, and blanks come last."""
    if kind_of(column) == "category":
        places = {level: place for place, level in enumerate(levels_of(column))}
        codes, present = pd.factorize(column)
        keys = np.array([*(places[level_name(level)] for level in present), np.nan])[codes]
    else:
        keys = to_numbers(column)
    return np.argsort(-keys if descending else keys, kind="stable")
