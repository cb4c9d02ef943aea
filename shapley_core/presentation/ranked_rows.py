"""Rows to act on, each with its prediction and its main reasons in words."""

import numpy as np
import pandas as pd

from shapley_core.data.columns import level_name
from shapley_core.explanation import Explanation
from shapley_core.presentation import findings
from shapley_core.presentation.numbers import decimals_for, in_percent
from shapley_core.presentation.rows_table import RowsTable, chance_of, sorted_rows
from shapley_core.presentation.units import Units, actual_levels
from shapley_core.support.arrays import Ints
from shapley_core.support.words import left_to_right

ORDERS = {"highest": "Highest", "lowest": "Lowest", "wrong": "Most wrong"}
REASONS = 3
RANK = "rank"
IDENTITIES = [RANK, "row", "ID"]


def ranked(result: Explanation, output: int, order: str) -> Ints:
    """The rows' positions in a shortlist's order. Only rows with a target can be wrong."""
    predicted = result.predictions[:, output]
    if order != "wrong":
        return np.argsort(predicted if order == "lowest" else -predicted, kind="stable")
    misses = np.abs(predicted - result.actual(output))
    return np.argsort(-misses, kind="stable")[: (~np.isnan(misses)).sum()]


def list_title(result: Explanation, output: int, order: str) -> str:
    units = Units.of(result, output)
    if order == "wrong":
        return f"Rows where {units} is predicted worst"
    return f"Rows where {units} is predicted to be {order}"


def _strongest(result: Explanation, output: int, rows: Ints) -> Ints:
    """Each row's features, from its largest effect down."""
    return np.argsort(-np.abs(result.values[rows, :, output]), axis=1, kind="stable")


def reasons_of(result: Explanation, output: int, rows: Ints, count: int) -> dict[str, list[str]]:
    """A column for each row's largest effect, one for its second largest, and so on."""
    units, values = Units.of(result, output), result.values[rows, :, output]
    strongest = _strongest(result, output, rows)[:, :count]
    labels = np.empty(strongest.shape, object)
    for feature in np.unique(strongest):
        lines, places = np.nonzero(strongest == feature)
        labels[lines, places] = findings.feature_labels(result, rows[lines], feature)
    effects = np.take_along_axis(values, strongest, axis=1)
    return {
        f"reason {place + 1}": [
            left_to_right(f"{label} ({units.effect(effect)})")
            for label, effect in zip(labels[:, place], effects[:, place].tolist(), strict=True)
        ]
        for place in range(strongest.shape[1])
    }


def list_table(result: Explanation, output: int, rows: Ints, count: int = REASONS) -> pd.DataFrame:
    """The shortlist as a table, with each row's number and ID. A chance is in percent."""
    settings, data = result.request.settings, result.data.iloc[rows]
    columns = {"row": result.row_ids[rows].to_numpy()}
    groups = settings.hold_out_by if len(settings.hold_out_by) == 1 else []
    if names := [name for name in (settings.label, *groups) if name in data]:
        columns["ID"] = data[names[0]].to_numpy()
    predicted, units = result.predictions[rows, output], Units.of(result, output)
    if result.has_classes:
        classes = np.array(result.output_names)
        columns[chance_of(classes[output])] = in_percent(predicted)
        columns["predicted"] = classes[result.predictions[rows].argmax(axis=1)]
    else:
        columns[f"predicted {units}" if settings.per else "prediction"] = units.levels(predicted)
    if settings.per:
        if not np.isnan(rates := actual_levels(result)[rows]).all():
            columns["actual"] = rates
    elif (actual := data.get(result.target)) is not None and actual.notna().any():
        named = actual.astype(object).map(level_name, na_action="ignore")
        columns["actual"] = (named if result.has_classes else actual).to_numpy()
    return pd.DataFrame(columns | reasons_of(result, output, rows, count), rows)


class Shortlist:
    """Ranked rows as a page lists them. Reasons are put into words only for the rows in sight."""

    def __init__(self, result: Explanation, output: int, rows: Ints) -> None:
        self.result, self.output, self.rows = result, output, rows
        self.facts = list_table(result, output, rows, 0)
        self.facts.insert(0, RANK, np.arange(1, len(rows) + 1))
        levels = Units.of(result, 0).levels(result.predictions)
        self.decimals = 1 if result.has_classes else decimals_for(levels)
        self.names = list(self.table_of(rows[:1]).frame)

    def table_of(self, rows: Ints) -> RowsTable:
        frame = self.facts.loc[rows].assign(**reasons_of(self.result, self.output, rows, REASONS))
        amounts = frame.select_dtypes("number").columns.difference(IDENTITIES)
        clocks = dict.fromkeys(amounts, Units.of(self.result, self.output).clock)
        return RowsTable(frame, list(amounts), self.decimals, IDENTITIES, clocks)

    def sorted_by(self, name: str, *, descending: bool) -> Ints:
        """Ties keep their ranks' order. A reason goes by its feature's name, then by its value."""
        if name in self.facts:
            return self.rows[sorted_rows(self.facts[name], descending=descending)]
        place = self.names.index(name) - self.facts.shape[1]
        features = _strongest(self.result, self.output, self.rows)[:, place]
        names, parts = self.result.feature_names, []
        for feature in sorted(
            set(features), key=lambda at: names[at].casefold(), reverse=descending
        ):
            rows = self.rows[features == feature]
            if (column := self.result.column_of(feature)) is not None:
                rows = rows[sorted_rows(column.iloc[rows], descending=descending)]
            parts.append(rows)
        return np.concatenate(parts)
