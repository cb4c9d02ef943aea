"""A caller's own model: an estimator, or a function from a coalition's columns to one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator, is_classifier, is_regressor

from shapley_core.data.missing_codes import blanked
from shapley_core.data.other_rows import respelt, without_unknown
from shapley_core.errors import ShapleyError
from shapley_core.refit.job import Job
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.estimators import Refitted, configured
from shapley_core.support.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class OwnModel:
    given: Any
    frames: list[pd.DataFrame]  # the caller's table, then any other rows, in their own types

    @property
    def is_function(self) -> bool:
        return callable(self.given) and not hasattr(self.given, "fit")

    def __str__(self) -> str:
        if self.is_function:
            return f"{getattr(self.given, '__name__', 'function')}(columns)"
        return " ".join(repr(self.given).split())

    def task(self, columns: list[str]) -> str:
        """What the estimator says of itself, else "auto"."""
        estimator = _called(self.given, columns) if self.is_function else self.given
        if not isinstance(estimator, BaseEstimator):
            return "auto"
        if is_classifier(estimator):
            return "classification"
        return "regression" if is_regressor(estimator) else "auto"

    def model(self, job: Job) -> Model:
        settings = job.request.settings
        if not self.is_function:
            return Refitted(job.problem, self.given, settings.model_options)
        named = [frame.set_axis(list(map(str, frame.columns)), axis=1) for frame in self.frames]
        named = [blanked(frame, settings.blanks) for frame in named]
        for frame, checked in zip(named, (job.request.table, job.request.rows), strict=False):
            for name in settings.calendar:
                if checked is not None and name in checked and name not in frame:
                    frame[name] = checked[name].array
        first, *others = (frame[settings.columns] for frame in named)
        others = [_as_known(rows, first) for rows in others]
        table = pd.concat([first, *others]) if others else first
        if others:  # two lists of categories would otherwise end as plain objects
            table = table.astype(dict.fromkeys(first.select_dtypes("category"), "category"))
        return RefittedByName(job, self.given, table)


class RefittedByName(Refitted):
    """A model for which each coalition gets its own estimator, and its columns as a DataFrame."""

    fingerprint = None  # a function can depend on anything

    def __init__(self, job: Job, function: Any, table: pd.DataFrame) -> None:
        settings = job.request.settings
        super().__init__(job.problem, _called(function, settings.columns), settings.model_options)
        self.function = function
        self.train, self.query = table.iloc[job.trained], table.iloc[job.queried]

    def advice_after(self, cause: str) -> str:
        return "Every coalition is needed, so have the function's estimator use just its columns."

    def inputs(self, train: Ints, rows: Ints) -> Callable[[Mask], tuple[Any, Any, Any]]:
        known, asked = self.train.iloc[train], self.query.iloc[rows]

        def prepared(coalition: Mask) -> tuple[Any, Any, Any]:
            held = self.problem.lineup.held_by(coalition)
            names = [column.name for column in self.problem.columns if held[column.feature]]
            estimator = configured(self.function(list(names)), self.options, self.problem)
            return estimator, known[names], asked[names]

        return prepared


def _as_known(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Text in the table's own spellings, and blank where the table lacks it."""
    texts = [name for name in table if infer_dtype(table[name].astype(object)) == "string"]
    spelt = respelt(rows[texts], table)
    return rows.assign(**{name: without_unknown(spelt[name], table[name]) for name in texts})


def _called(function: Any, columns: list[str]) -> Any:
    try:
        return function(list(columns))
    except Exception as error:
        raise ShapleyError(
            f"The model's function failed on the list of columns: {type(error).__name__}: {error}"
        ) from error
