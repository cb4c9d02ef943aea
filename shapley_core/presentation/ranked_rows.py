"""Rows to act on, each with its prediction and its main reasons in words."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data.columns import level_name
from shapley_core.explanation import Explanation
from shapley_core.presentation import findings
from shapley_core.presentation.numbers import decimals_for, in_percent
from shapley_core.presentation.proposals import GAIN, Proposals
from shapley_core.presentation.rows_table import RowsTable, chance_of, sorted_rows
from shapley_core.presentation.units import Units, actual_levels
from shapley_core.support.arrays import Ints
from shapley_core.support.words import left_to_right

ORDERS = {"highest": "Highest", "lowest": "Lowest", "wrong": "Most wrong"}
REASONS = 3
ROUNDING = 1e-9  # of a row's largest effect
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


def _strongest(result: Explanation, output: int, rows: Ints, order: str) -> Ints:
    """Each row's features that push it towards the end being listed, strongest first, then -1.

    For a wrong prediction, that end is the side on which it errs.
    """
    signs = np.full(len(rows), -1.0 if order == "lowest" else 1.0)
    if order == "wrong":
        signs = np.sign(result.predictions[rows, output] - result.actual(output)[rows])
    pushes = signs[:, None] * result.values[rows, :, output]
    features = np.argsort(-pushes, axis=1, kind="stable")
    least = ROUNDING * np.abs(pushes).max(axis=1, keepdims=True)
    return np.where(np.take_along_axis(pushes, features, axis=1) > least, features, -1)


def reasons_of(
    result: Explanation, output: int, rows: Ints, count: int, order: str
) -> dict[str, Any]:
    """A column for each row's strongest push, one for its second, and so on; perhaps blank."""
    units, strongest = Units.of(result, output), _strongest(result, output, rows, order)[:, :count]
    texts = np.full(strongest.shape, None, object)
    for feature in np.unique(strongest[strongest >= 0]):
        lines, places = np.nonzero(strongest == feature)
        labels = findings.feature_labels(result, rows[lines], feature)
        effects = result.values[rows[lines], feature, output].tolist()
        texts[lines, places] = [
            left_to_right(f"{label} ({units.effect(effect)})")
            for label, effect in zip(labels, effects, strict=True)
        ]
    return {f"reason {at + 1}": pd.array(column, "str") for at, column in enumerate(texts.T)}


def of_reasons(order: str) -> str:
    push = {"highest": "raises a row's prediction", "lowest": "lowers a row's prediction"}
    return f"A reason is what {push.get(order, 'pushes a prediction the wrong way')} most."


def list_table(result: Explanation, output: int, rows: Ints) -> pd.DataFrame:
    """Each row's number, ID, prediction and actual value. A chance is in percent."""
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
    return pd.DataFrame(columns, rows)


class Shortlist:
    """Ranked rows as a page lists them. Reasons are put into words only for the rows in sight.

    `order` is the end that the reasons push towards. A `worth` multiplies the gain of `proposals`.
    """

    def __init__(
        self,
        result: Explanation,
        output: int,
        rows: Ints,
        order: str = "highest",
        proposals: Proposals | None = None,
        worth: str | None = None,
    ) -> None:
        self.result, self.output, self.rows, self.order = result, output, rows, order
        self.facts = list_table(result, output, rows)
        if proposals:
            facts = self.facts.drop(columns="predicted", errors="ignore")
            last = {"actual": facts.pop("actual")} if "actual" in facts else {}
            self.facts = facts.assign(**proposals.table(rows, worth) | last)
        self.facts.insert(0, RANK, np.arange(1, len(rows) + 1))
        units = Units.of(result, output)
        amounts = list(self.facts.select_dtypes("number").columns.difference(IDENTITIES))
        usual = 1 if result.has_classes else decimals_for(units.levels(result.predictions))
        decimals, clocks = dict.fromkeys(amounts, usual), dict.fromkeys(amounts, units.clock)
        measures = dict.fromkeys(amounts, units.measure) | {GAIN: units.step_measure}
        if proposals and worth:
            name, unit = proposals.name_of(worth), result.request.unit_of(worth)
            decimals[name] = decimals_for(self.facts[name])
            clocks[name], measures[name] = "", unit * result.has_classes
        self.look = RowsTable(self.facts, decimals, IDENTITIES, clocks, measures)
        self.names = list(self.frame(rows[:1]))

    def frame(self, rows: Ints) -> pd.DataFrame:
        reasons = reasons_of(self.result, self.output, rows, REASONS, self.order)
        return self.facts.loc[rows].assign(**reasons)

    def table_of(self, rows: Ints) -> RowsTable:
        return replace(self.look, frame=self.frame(rows))

    def sorted_by(self, name: str, *, descending: bool) -> Ints:
        """The rows by a column, with ties by rank. A reason goes by its name, then its value."""
        if name in self.facts:
            return self.rows[sorted_rows(self.facts[name], descending=descending)]
        place = self.names.index(name) - self.facts.shape[1]
        features = _strongest(self.result, self.output, self.rows, self.order)[:, place]
        names, parts = self.result.shown_names, []
        for feature in sorted(
            set(features) - {-1}, key=lambda at: names[at].casefold(), reverse=descending
        ):
            rows = self.rows[features == feature]
            if (column := self.result.column_of(feature)) is not None:
                rows = rows[sorted_rows(column.iloc[rows], descending=descending)]
            parts.append(rows)
        return np.concatenate([*parts, self.rows[features < 0]])
