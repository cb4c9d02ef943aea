"""One model, trained on every column and every training row: what SHAP explains."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from shapley_core.data.columns import Encoder
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.game import latin_squares

ROW_PREDICTIONS = 10_000  # for one row's SHAP values
ORDERINGS = 64, 2_000  # the fewest and the most
CURVE_BANDS = 16  # of the column's own values, that a sample is spread over
CHUNK_ROWS = 10_000
TREE_STEPS = 500_000_000  # about half a second of TreeSHAP
TREE_ROWS = 20, 1_000  # the fewest and the most


class FixedModel(ABC):
    """A fitted model of tables as (rows, columns). A subclass may know quicker ways than these."""

    quick_predictions = 100_000  # that take well under a second

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @abstractmethod
    def __call__(self, table: Floats) -> Floats:
        """Predict (rows, outputs)."""

    @property
    def quick_rows(self) -> int | None:
        """How many rows' SHAP values take a second or two; None for any number."""
        return self.quick_predictions // 1_000

    @cached_property
    def expected(self) -> Floats:
        """The average prediction for all training rows, from which SHAP values start."""
        return np.average(self._fitted, axis=0, weights=self.problem.weights)

    def shap_values(self, table: Floats) -> Floats:
        """Sample SHAP values as (rows, features, outputs), with any controls first.

        Training rows turn into each row, a feature at a time (Štrumbelj and Kononenko 2014). Every
        ordering starts from another, so that hundreds of them serve for the price of a few.
        """
        n = len(self.problem.lineup.features)
        half = int(np.clip(ROW_PREDICTIONS // n, *ORDERINGS)) // 2
        places = latin_squares(n, -(-half // n))[:half].repeat(2, axis=0)
        places[1::2] = n - 1 - places[1::2]  # an ordering and its reverse err in opposite ways
        starts, step = self._spread_over(len(places)), CHUNK_ROWS // len(places)
        parts = np.split(table, range(step, len(table), step))
        return np.vstack([self._mean_steps(part, starts, places) for part in parts])

    def _mean_steps(self, table: Floats, starts: Ints, places: Ints) -> Floats:
        """Average each feature's step over orderings, whose `places` are (starts, features)."""
        (count, n), features = places.shape, self.problem.features
        background, before = self.problem.training_table(starts), self._fitted[starts]
        missed = before.mean(axis=0) - self.expected
        means, squares = np.zeros((2, len(table), n, before.shape[1]))
        for place in range(n):
            mixed = np.where(places[:, features] <= place, table[:, None], background)
            after = self(mixed.reshape(-1, len(features))).reshape(len(table), count, -1)
            joining = (places == place).T / count
            means += joining @ (after - before)
            squares += joining @ np.square(after - before)
            before = after
        # What the sample misses of the whole table's average goes to the least certain values.
        doubts = np.maximum(squares - np.square(means), 0) + np.finfo(float).tiny
        return means + missed * (doubts / doubts.sum(axis=1, keepdims=True))

    def curve_rows(self, n_values: int) -> int:
        """How many training rows a partial dependence at this many values rests on."""
        return min(self.quick_predictions // n_values, CHUNK_ROWS, len(self.problem.target))

    def partial_dependence(self, column: int, grid: Floats) -> Floats:
        """The average prediction with the column at each value, as (values, outputs)."""
        problem, count = self.problem, self.curve_rows(len(grid))
        rows, weights = np.arange(len(problem.target)), problem.weights
        if count < len(rows):
            own = problem.columns[column].train
            bands = np.sort(own).searchsorted(own) * CURVE_BANDS // len(own)
            rows, weights = self._spread_over(count, bands), None
        table, moves = problem.training_table(rows), []
        for value in grid:
            table[:, column] = value
            moves.append(np.average(self(table) - self._fitted[rows], axis=0, weights=weights))
        # A sample knows how far its rows move much better than where the whole table lies.
        averages = self.expected + np.array(moves)
        return averages.clip(0, 1) if problem.has_classes else averages

    @cached_property
    def _fitted(self) -> Floats:
        rows = np.arange(len(self.problem.target))
        chunks = np.split(rows, rows[CHUNK_ROWS::CHUNK_ROWS])
        return np.vstack([self(self.problem.training_table(chunk)) for chunk in chunks])

    def _spread_over(self, count: int, *bands: Ints) -> Ints:
        """Training rows that stand for all: from low predictions to high, within any bands."""
        order = np.lexsort((self._fitted.max(axis=1), self._fitted.argmax(axis=1), *bands))
        weights = self.problem.weights_of(order)
        reached = np.cumsum(np.ones(len(order)) if weights is None else weights)
        return order[np.searchsorted(reached, (np.arange(count) + 0.5) * reached[-1] / count)]

    def equation(self, columns: Sequence[tuple[str, Encoder]]) -> list[tuple[str, float]] | None:
        """A line's terms with their coefficients, after "" for the intercept; None for others."""
        return None

    def by_feature(self, values: Floats, features: Ints) -> Floats:
        """Add up (rows, terms, outputs) into (rows, features, outputs)."""
        return np.eye(features.max() + 1)[features].T @ values


def tree_shap(trees: Any, table: Floats) -> Floats:
    import shap

    values = shap.TreeExplainer(trees).shap_values(table, check_additivity=False)
    return np.reshape(values, (*table.shape, -1))


def quick_tree_rows(steps_per_row: float) -> int:
    return int(np.clip(TREE_STEPS / (steps_per_row + 1), *TREE_ROWS))
