"""The table of explained rows, as the Explore page and the report show it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, level_name
from shapley_core.errors import ShapleyError
from shapley_core.presentation.numbers import decimals_for
from shapley_core.result import Result


@dataclass(frozen=True)
class RowsTable:
    frame: pd.DataFrame  # indexed by position
    computed: list[str]  # the columns in the predictions' units
    decimals: int  # that those need


def rows_table(result: Result, output: int) -> RowsTable:
    """Identity, actual, predicted and error, then the features from the most important down."""
    data, settings = result.data.reset_index(drop=True), result.request.settings

    def own(name: str) -> str:
        return own(f"{name} ") if name in settings.kept_columns else name

    predicted = result.predictions[:, output]
    identity = result.row_ids if result.row_ids.dtype.kind in "iu" else result.row_ids.map(str)
    columns = {own("row"): identity, settings.label: data.get(settings.label)}
    if result.has_classes:
        if result.target in data:
            columns[own("actual")] = data[result.target].map(level_name, na_action="ignore")
        columns[own("predicted")] = np.array(result.output_names)[result.predictions.argmax(axis=1)]
        computed = {own(f"P({result.output_names[output]})"): predicted}
    else:
        computed = {own("actual"): result.actual(output)} if result.target in data else {}
        computed[own("predicted")] = predicted
    if result.target in data:
        computed[own("error")] = predicted - result.actual(output)
    features = {name: data[name] for f in result.ranking(output) for name in result.columns_of(f)}
    present = {name: column for name, column in columns.items() if column is not None}
    return RowsTable(
        pd.DataFrame(present | computed | features), list(computed), decimals_for(predicted)
    )


def containing(table: pd.DataFrame, text: str) -> pd.DataFrame:
    """The rows in which a text cell holds `text`, or whose number it is."""
    found = table.iloc[:, 0].astype("str") == text.strip()
    for _, column in table.items():
        if kind_of(column) == "category":
            levels = [
                c for c in column.dropna().unique() if text.strip().casefold() in str(c).casefold()
            ]
            found |= column.isin(levels)
    return _not_empty(table[found])


def between(table: pd.DataFrame, name: str, low: object, high: object) -> pd.DataFrame:
    """Either end may be None. Dates count whole days."""
    column = table[name].dt.date if kind_of(table[name]) == "date" else table[name]
    keep = pd.Series(True, table.index)
    for end, compare in ((low, column.ge), (high, column.le)):
        if end is not None:
            keep &= compare(end).fillna(False)
    return _not_empty(table[keep])


def among(table: pd.DataFrame, name: str, levels: Sequence[str]) -> pd.DataFrame:
    wanted = [cell for cell in table[name].dropna().unique() if level_name(cell) in levels]
    return _not_empty(table[table[name].isin(wanted)]) if levels else table


def _not_empty(table: pd.DataFrame) -> pd.DataFrame:
    if table.empty:
        raise ShapleyError("No row matches the filter. Widen it or clear it.")
    return table
