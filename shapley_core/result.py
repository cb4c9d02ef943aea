"""The result of a run, as frozen data."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from numbers import Integral

import numpy as np
import pandas as pd

from shapley_core.data.columns import level_name, to_numbers
from shapley_core.errors import ShapleyError, unknown
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.scores import CoalitionScores

Choice = int | str | None  # a feature or a class: its name, its position, or the usual one


class Position(int):
    """A choice that has been resolved. Unlike a plain number, it is never taken for a name."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """For every row, base value + values = prediction. Callers get it as an `Explanation`."""

    values: Floats  # (rows, features, outputs)
    standard_errors: Floats  # likewise; zero when exact
    base_values: Floats  # (outputs,)
    predictions: Floats  # (rows, outputs)
    output_names: list[str]
    exact: bool
    n_coalitions: int
    n_fitted: int
    score: float
    warnings: list[str]
    data: pd.DataFrame  # the explained rows: label, feature columns and target

    request: Request
    scores: CoalitionScores
    score_error: float
    noise_floor: Floats | None = None  # (outputs,): the mean absolute value that noise can reach
    fixed_model: bool = False  # these are SHAP values of one model, not refit values
    rows: Ints | None = None  # if these are some rows of another result, their positions in it

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(array := getattr(self, field.name), np.ndarray):
                array.setflags(write=False)

    def __repr__(self) -> str:
        rows, features, _ = self.values.shape
        return f"<Explanation of {self.target!r}: {rows:,} rows, {features} features, {self.basis}>"

    @property
    def feature_names(self) -> list[str]:
        return list(self.request.settings.players)

    @property
    def performance(self) -> pd.Series:
        """Each feature's Shapley share of the score."""
        return pd.Series(self.scores.shares, self.feature_names, name="performance")

    def to_frame(self, output: Choice = None) -> pd.DataFrame:
        """Values by row and feature. Without a class named, columns are (class, feature)."""
        index, features = self.data.index, self.feature_names
        if output is None and self.has_classes:
            columns = pd.MultiIndex.from_product([self.output_names, features])
            return pd.DataFrame(self.values.swapaxes(1, 2).reshape(len(index), -1), index, columns)
        return pd.DataFrame(self.values[:, :, self.output_index(output)], index, features)

    @property
    def target(self) -> str:
        return self.request.settings.target

    @property
    def has_classes(self) -> bool:
        return len(self.output_names) > 1

    @property
    def basis(self) -> str:
        """How far to trust the values, in the words that every chart carries."""
        if self.fixed_model:
            return "SHAP on one fixed model"
        if self.exact:
            return f"exact, from all {self.n_coalitions:,} coalitions"
        return f"estimated from {self.n_coalitions:,} coalitions"

    @property
    def score_name(self) -> str:
        evaluation = self.request.settings.evaluation
        rows = "test" if evaluation == "split" else evaluation
        return f"{rows} {'Brier skill' if self.has_classes else 'R²'}"

    @cached_property
    def importances(self) -> Floats:
        """Mean absolute values as (features, outputs)."""
        return np.abs(self.values).mean(axis=0)

    @cached_property
    def row_ids(self) -> pd.Index:
        """Rows count from 1, unless the caller's table had an index of its own."""
        index, source = self.data.index, self.request.table.index
        if self.request.rows is not None:
            source = self.request.rows.index
        return index + 1 if source.equals(pd.RangeIndex(len(source))) else index.to_flat_index()

    def ranking(self, output: int) -> list[int]:
        """Features from the most important down."""
        return np.argsort(-self.importances[:, output], kind="stable").tolist()

    def columns_of(self, feature: int) -> list[str]:
        return self.request.settings.players[self.feature_names[feature]]

    def column_of(self, feature: int) -> pd.Series | None:
        """A feature's own values; a group has none."""
        columns = self.columns_of(feature)
        return self.data[columns[0]] if len(columns) == 1 else None

    def actual(self, output: int) -> Floats:
        """The target on the predictions' scale; NaN where it is not known."""
        column = self.data.get(self.target)
        if column is None or not (self.has_classes or column.dtype.kind in "iufb"):
            return np.full(len(self.data), np.nan)
        if not self.has_classes:
            return to_numbers(column)
        codes, present = pd.factorize(column)
        matches = [level_name(level) == self.output_names[output] for level in present]
        return np.array([*matches, np.nan], dtype=float)[codes]

    def of_rows(self, rows: Ints) -> "Result":
        return replace(
            self,
            values=self.values[rows],
            standard_errors=self.standard_errors[rows],
            predictions=self.predictions[rows],
            data=self.data.iloc[rows],
            rows=rows,
        )

    def output_index(self, output: Choice) -> Position:
        """By default the last class, which of two is the "yes"."""
        if output is None:
            return Position(len(self.output_names) - 1)
        # Classes are often numbers, and then a caller's number means the class of that name.
        if not isinstance(output, Position) and level_name(output) in self.output_names:
            output = level_name(output)
        return _position(output, self.output_names, "class" if self.has_classes else "output")

    def feature_index(self, feature: Choice) -> Position:
        if feature is None:
            return Position(self.importances.sum(axis=1).argmax())
        return _position(feature, self.feature_names, "feature")

    def row_index(self, row: int) -> int:
        if not (isinstance(row, Integral) and -len(self.data) <= row < len(self.data)):
            raise ShapleyError(f"Rows are numbered 0 to {len(self.data) - 1:,}, so not {row!r}.")
        return int(row) % len(self.data)


def _position(choice: int | str, names: list[str], kind: str) -> Position:
    if not isinstance(choice, str) and choice in range(len(names)):
        return Position(choice)
    if level_name(choice) in names:
        return Position(names.index(level_name(choice)))
    raise unknown(kind, choice, names)
