"""One model, trained on every column and every training row: what SHAP explains."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np

from shapley_core.data.columns import Encoder
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints

KERNEL_ROWS, KERNEL_BACKGROUND, PARTIAL_BACKGROUND = 30, 20, 150
TREE_STEPS = 500_000_000  # about half a second of TreeSHAP
TREE_ROWS = 20, 1_000  # the fewest and the most

_global_random = Lock()


class FixedModel(ABC):
    """Tables are (rows, columns). What is here suits any model; a subclass may know better."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @abstractmethod
    def __call__(self, table: Floats) -> Floats:
        """Predictions as (rows, outputs)."""

    @property
    def quick_rows(self) -> int | None:
        """How many rows' SHAP values take a second or two; None for any number."""
        return KERNEL_ROWS

    def shap_values(self, table: Floats) -> Floats:
        """(rows, features, outputs), with any controls as the first feature."""
        import shap  # slow to import

        # shap mixes row numbers rather than cells, so groups and blanks need no special care.
        pool = np.vstack([table, self.problem.training_sample(KERNEL_BACKGROUND)])
        features = self.problem.features
        n = features.max() + 1
        numbers = np.arange(len(pool))[:, None].repeat(n, axis=1)

        def predict(mixed: Floats) -> Floats:
            return self(pool[mixed.astype(int)[:, features], np.arange(len(features))])

        explainer, values = shap.KernelExplainer(predict, numbers[len(table) :]), []
        with _global_random:  # shap draws from NumPy's global generator, and takes no seed
            state = np.random.get_state()
            try:
                for row in numbers[: len(table)]:
                    np.random.seed(self.problem.seed)  # so a row is the same alone or among many
                    values.append(explainer.shap_values(row, nsamples=2 * n + 256, l1_reg=0))
            finally:
                np.random.set_state(state)
        return np.reshape(values, (len(table), n, -1))

    def partial_dependence(self, column: int, grid: Floats) -> Floats:
        """The average prediction with the column at each value, as (values, outputs)."""
        background = self.problem.training_sample(PARTIAL_BACKGROUND)
        table = np.tile(background, (len(grid), 1))
        table[:, column] = grid.repeat(len(background))
        return self(table).reshape(len(grid), len(background), -1).mean(axis=1)

    def equation(self, columns: Sequence[tuple[str, Encoder]]) -> list[tuple[str, float]] | None:
        """If the model is a line: each term with its coefficient, after "" for the intercept."""
        return None

    def by_feature(self, values: Floats, features: Ints) -> Floats:
        """(rows, terms, outputs) -> (rows, features, outputs)"""
        return np.eye(features.max() + 1)[features].T @ values


def tree_shap(trees: Any, table: Floats) -> Floats:
    import shap

    values = shap.TreeExplainer(trees).shap_values(table, check_additivity=False)
    return np.reshape(values, (*table.shape, -1))


def quick_tree_rows(steps_per_row: float) -> int:
    return int(np.clip(TREE_STEPS / (steps_per_row + 1), *TREE_ROWS))
