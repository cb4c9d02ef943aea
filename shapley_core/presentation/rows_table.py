"""The table of explained rows, as the Explore page and the report show it."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, level_name, levels_of, to_numbers
from shapley_core.errors import unknown
from shapley_core.presentation.numbers import MINUS, cell, decimals_for, in_percent
from shapley_core.presentation.units import Units, actual_levels
from shapley_core.result import Result
from shapley_core.support.arrays import Ints, Mask
from shapley_core.support.words import left_to_right

LONGEST_NUMBER = 1e15  # a larger one is written with an exponent
NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+|(?=\.\d))(\.(?P<decimals>\d+))?")
DATE = re.compile(r"\d{4}(-\d\d){0,2}")


@dataclass(frozen=True)
class RowsTable:
    frame: pd.DataFrame  # indexed by position
    computed: list[str]  # the columns in the predictions' units
    decimals: int  # that those need
    identities: list[str]  # the columns that name a row, whose numbers are no amounts

    def of_rows(self, rows: Ints) -> Self:
        return replace(self, frame=self.frame.iloc[rows])

    def texts(self) -> list[tuple[str, ...]]:
        """By row, each cell as it is shown. A blank is empty."""
        columns = [
            [self._text(name, value) for value in column.tolist()]
            for name, column in self.frame.items()
        ]
        return list(zip(*columns, strict=True))

    def _text(self, name: str, value: Any) -> str:
        if pd.isna(value):
            return ""
        if name in self.computed and abs(value) < LONGEST_NUMBER:
            return f"{value:z,.{self.decimals}f}".replace("-", MINUS)
        is_whole = isinstance(value, int | float) and value % 1 == 0
        return left_to_right(
            level_name(value) if is_whole and name in self.identities else cell(value)
        )


def rows_table(result: Result, output: int) -> RowsTable:
    """Identity, actual, predicted and error, then the features from the most important down."""
    data, settings = result.data.reset_index(drop=True), result.request.settings

    def own(name: str) -> str:
        return own(f"{name} ") if name in settings.kept_columns else name

    predicted, units = result.predictions[:, output], Units.of(result, output)
    identity = result.row_ids if result.row_ids.dtype.kind in "iu" else result.row_ids.map(str)
    columns = {own("row"): identity, settings.label: data.get(settings.label)}
    if result.has_classes:
        if result.target in data:
            columns[own("actual")] = data[result.target].map(level_name, na_action="ignore")
        columns[own("predicted")] = np.array(result.output_names)[result.predictions.argmax(axis=1)]
        predicted = in_percent(predicted)
        computed = {own(chance_of(result.output_names[output])): predicted}
    else:
        computed = {own("actual"): actual_levels(result)} if result.target in data else {}
        computed[own("predicted")] = predicted = units.levels(predicted)
    if result.target in data:
        missed = result.predictions[:, output] - result.actual(output)
        computed[own("% error" if settings.scale == "log" else "error")] = units.effects(missed)
    names = [name for feature in result.ranking(output) for name in result.columns_of(feature)]
    names += [*settings.dates, *([result.target] if settings.per else []), *settings.role_columns]
    features = {name: data[name] for name in names if name in data}
    present = {name: column for name, column in columns.items() if column is not None}
    frame = pd.DataFrame(present | computed | features, copy=False)
    decimals = 1 if result.has_classes else decimals_for(predicted)
    return RowsTable(frame, list(computed), decimals, list(filter(None, present)))


def column_named(result: Result, output: int, name: str) -> pd.Series:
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
    """Positions in the column's order. Ties keep the table's order, and blanks come last."""
    if kind_of(column) == "category":
        places = {level: place for place, level in enumerate(levels_of(column))}
        codes, present = pd.factorize(column)
        keys = np.array([*(places[level_name(level)] for level in present), np.nan])[codes]
    else:
        keys = to_numbers(column)
    return np.argsort(-keys if descending else keys, kind="stable")


def searched(table: RowsTable, text: str) -> Mask:
    """The rows with a cell that is this number, lies in this day, month or year, or has this text.

    Text must start a word, so that "male" leaves "female" out; only if none does may it stand
    anywhere. In quotation marks, it must be the whole cell.
    """
    text = text.strip()
    whole = len(text) > 2 and text[0] in '"“„' and text[-1] in '"”“'
    text = text[1:-1].strip() if whole else text
    words = re.escape(text.casefold())
    shown = table.frame.round(dict.fromkeys(table.computed, table.decimals))
    found = np.zeros(len(shown), bool)
    for pattern in [rf"^{words}\Z"] if whole else [rf"(?<![^\W_]){words}", words]:
        for _, column in shown.items():
            if kind_of(column) == "category":
                found |= _has_text(column, re.compile(pattern))
            else:
                found |= (_in_period if kind_of(column) == "date" else _is_number)(column, text)
        if found.any():
            break
    return found


def _has_text(column: pd.Series, pattern: re.Pattern[str]) -> Mask:
    codes, present = pd.factorize(column)
    matches = [bool(pattern.search(level_name(level).casefold())) for level in present.tolist()]
    return np.array([*matches, False])[codes]


def _is_number(column: pd.Series, text: str) -> Mask:
    """A number with decimals matches what rounds to it, since the table shows rounded numbers."""
    if not (typed := NUMBER.fullmatch(text.replace("−", "-"))):
        return np.zeros(len(column), bool)
    margin = 0.5 * 10.0 ** -len(typed["decimals"]) if typed["decimals"] else 0
    return np.abs(to_numbers(column) - float(typed[0].replace(",", ""))) <= margin


def _in_period(column: pd.Series, text: str) -> Mask:
    found = np.full(len(column), bool(DATE.fullmatch(text)))
    if found.any():
        for part, typed in zip(("year", "month", "day"), text.split("-"), strict=False):
            found &= getattr(column.dt, part).to_numpy() == int(typed)
    return found
