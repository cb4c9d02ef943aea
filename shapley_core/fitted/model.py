"""A caller's fitted estimator, pipeline or function, as one function of the table's rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data.columns import level_name, places_in, tidied
from shapley_core.errors import ShapleyError, quoted
from shapley_core.limits import MAX_CLASSES, MAX_MAGNITUDE
from shapley_core.support.arrays import Floats, Ints, Mask, some_rows
from shapley_core.support.words import counted

CHUNK_CELLS = 2_000_000  # that the model is given at one time
ROUNDING, SINGLE_ROUNDING = 1e-11, 1e-4  # of the largest prediction, in double and single precision
CHECKED_ROWS = 50


class FittedModel:
    """The model, bound to a table. It only ever gets that table's own cells, in their own types.

    A mixed row is given by its `donors`: for each column, the position of the row that lends it.
    """

    def __init__(self, given: Any, frame: pd.DataFrame, target: str | None) -> None:
        owner = getattr(given, "__self__", given)  # of a method, such as decision_function
        self.predict, self.name = _method_of(given), _name_of(owner)
        self.is_regressor = self.predict == getattr(owner, "predict", None) and _has(owner, "fit")
        self.inputs = frame[_input_columns(owner, frame, target)]
        self.inputs.attrs = {}  # pandas would copy them at every step of the model
        self.columns = list(map(str, self.inputs.columns))
        self.takes_array = _has(owner, "n_features_in_") and not _has(owner, "feature_names_in_")
        # Equal cells have equal codes, from a column's least value up. Blanks are last.
        cells = (tidied(column) for _, column in self.inputs.items())
        self.codes = np.array([pd.factorize(c, True, use_na_sentinel=False)[0] for c in cells])
        self.own = np.broadcast_to(np.arange(len(frame)), self.codes.shape)
        answer = self._answer(self.own)
        self.classes = _classes_of(answer, owner)  # none for one number
        self.predictions = self._as_numbers(answer)
        self._check()

    def __call__(self, donors: Ints) -> Floats:
        """Predict (rows, outputs) from (columns, rows)."""
        step = max(CHUNK_CELLS // len(donors), 1)
        parts = np.split(donors, range(step, donors.shape[1], step), axis=1)
        return np.vstack([self._as_numbers(self._answer(part)) for part in parts])

    def used_columns(self, random: np.random.Generator) -> Mask:
        """Which columns move any prediction, in the table's rows or in shuffled ones.

        Every row is tried with the column's least value, its greatest, and two others.
        """
        shuffled = random.permuted(self.own, axis=1)
        starts = (self.own, self(self.own)), (shuffled, self(shuffled))
        margin = ROUNDING * np.abs(self.predictions).max()

        def moves(column: int) -> bool:
            codes = self.codes[column]
            holders = np.unique(codes, return_index=True)[1]
            count, has_blanks = len(holders), self.inputs.iloc[:, column].hasnans
            for start, before in starts:
                others = codes[start[column]] + random.integers(1, max(count, 2), len(codes))
                ends = [0, count - 1 - has_blanks] if start is self.own else []
                for new in (others % count, *ends):
                    donors = start.copy()
                    donors[column] = holders[new]
                    if np.abs(self(donors) - before).max() > margin:
                        return True
            return False

        return np.array([moves(column) for column in range(len(self.columns))])

    def _answer(self, donors: Ints) -> Any:
        taken = (column.iloc[at] for (_, column), at in zip(self.inputs.items(), donors))  # noqa: B905
        rows = pd.DataFrame({c.name: c.reset_index(drop=True) for c in taken}, copy=False)
        try:
            answer = self.predict(rows.to_numpy() if self.takes_array else rows)
        except Exception as error:
            is_mixed = (donors != donors[0]).any()
            what = "rows that mix the cells of two, which SHAP needs" if is_mixed else "the table"
            raise ShapleyError(
                f"The model failed on {what}. {type(error).__name__}: {error}"
            ) from error
        if np.ndim(answer) not in (1, 2) or len(answer) != len(rows):
            raise ShapleyError(
                f"The model must give one prediction for each row, but for "
                f"{counted(len(rows), 'row')} it gave the shape {np.shape(answer)}. A function of "
                "one row can be wrapped: lambda rows: rows.apply(function, axis=1)."
            )
        index = answer.index if isinstance(answer, pd.Series | pd.DataFrame) else rows.index
        if not index.equals(rows.index) and index.is_unique and index.isin(rows.index).all():
            answer = answer.sort_index()  # a function may have sorted or grouped the rows
        return np.asarray(answer)[:, 0] if np.shape(answer)[1:] == (1,) else answer

    def _as_numbers(self, answer: Any) -> Floats:
        if np.ndim(answer) == 1 and self.classes:  # a decision, which is a chance of 0 or 1
            places = places_in(pd.Series(answer), self.classes)
            return (places[:, None] == np.arange(len(self.classes))).astype(float)
        numbers = pd.DataFrame(answer).apply(pd.to_numeric, errors="coerce")
        found = numbers.to_numpy(float, na_value=np.nan)
        if not (np.abs(found) <= MAX_MAGNITUDE).all():
            raise ShapleyError(
                "The model gives a blank or infinite prediction for some rows, or for rows that "
                "mix the cells of two, which SHAP needs. Have it fill in blanks, or drop such rows."
            )
        return found

    def _check(self) -> None:
        own = self.predictions
        if not np.ptp(own, axis=0).any():
            raise ShapleyError("The model predicts the same for every row: nothing to explain.")
        if self.classes and not (own.min() >= 0 and np.allclose(own.sum(axis=1), 1, atol=1e-3)):
            raise ShapleyError(
                f"The model gives {own.shape[1]} outputs for a row, which are not chances that add "
                "up to 1. Explain one at a time, by a function that picks it."
            )
        rows = some_rows(len(own), min(CHECKED_ROWS, len(own) // 2))[::-1]
        if np.abs(self(self.own[:, rows]) - own[rows]).max() > SINGLE_ROUNDING * np.abs(own).max():
            raise ShapleyError(
                "The model's prediction for a row changes with the rows beside it, or from call to "
                "call. Have it use fixed averages, ranks and seeds."
            )


def _has(owner: Any, name: str) -> bool:
    return getattr(owner, name, None) is not None


def _method_of(given: Any) -> Callable[[Any], Any]:
    if _has(given, "predict_proba"):
        return given.predict_proba
    if _has(given, "decision_function") and _has(given, "classes_"):
        raise ShapleyError(
            "This classifier gives no chances. Pass model.decision_function to explain its score, "
            "or model.predict to explain its decisions."
        )
    if isinstance(given, type) or not callable(method := getattr(given, "predict", given)):
        raise ShapleyError(
            "The model must be a fitted estimator, or a function from a DataFrame to predictions. "
            "Load a saved model yourself: nothing is unpickled here."
        )
    return method


def _name_of(owner: Any) -> str:
    """Only a class's or a function's name, as an estimator's options can hold data."""
    last = owner.steps[-1][1] if _has(owner, "steps") else owner
    return "fitted " + getattr(last, "__name__", type(last).__name__).replace(
        "<lambda>", "function"
    )


def _input_columns(owner: Any, frame: pd.DataFrame, target: str | None) -> list[Any]:
    columns = [name for name in frame.columns if str(name) != target]
    if _has(owner, "feature_names_in_"):
        known, wanted = {str(name): name for name in columns}, list(owner.feature_names_in_)
        if target in wanted:
            raise ShapleyError(f'The model takes "{target}" as an input, so it is not the target.')
        if missing := [name for name in wanted if name not in known]:
            raise ShapleyError(
                f"The table lacks {counted(len(missing), 'column')} that the model takes: "
                f"{quoted(missing)}. If you encode the table first, pass a pipeline or a function "
                "that does so."
            )
        return [known[name] for name in wanted]
    if not columns:
        raise ShapleyError("The table has no column besides the target.")
    if (count := getattr(owner, "n_features_in_", len(columns))) != len(columns):
        raise ShapleyError(
            f"The model was fitted on {counted(count, 'column')} without names, but the table has "
            f"{len(columns):,}. Give it just those, in the same order, and name any target."
        )
    return columns


def _classes_of(answer: Any, owner: Any) -> list[str]:
    known = list(map(level_name, getattr(owner, "classes_", [])))
    if np.ndim(answer) == 2:
        named = list(map(level_name, pd.DataFrame(answer).columns))
        classes = known if len(known) == len(named) else named
    else:
        cells = tidied(pd.Series(answer))
        if cells.dtype.kind in "mM":
            raise ShapleyError("The model gives dates. Have it give a number, such as days.")
        given = [level_name(level) for level in cells.dropna().drop_duplicates().sort_values()]
        is_decision = bool(known) and set(given) <= set(known)
        classes = known if is_decision else [] if cells.dtype.kind in "iuf" else given
    if len(classes) > MAX_CLASSES:
        raise ShapleyError(
            f"The model gives {len(classes):,} classes, past the limit of {MAX_CLASSES}."
        )
    return classes
