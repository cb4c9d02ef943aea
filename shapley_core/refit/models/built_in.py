"""The scikit-learn estimators that can be asked for by name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from shapley_core.refit.models.base import Model
from shapley_core.refit.models.design import Design, Style, extreme_scale
from shapley_core.refit.models.estimators import FittedEstimator, Refitted
from shapley_core.refit.models.fit_target import FitTarget
from shapley_core.refit.models.fixed import quick_tree_rows, tree_shap
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints, Mask

EARLY_STOPPING_ROWS = 10_000  # past this, scikit-learn's "auto" sets rows of every class aside


class BuiltIn(Refitted):
    """A named estimator. Subclasses state its defaults, which scikit-learn could change."""

    @property
    def warnings(self) -> list[str]:
        return []

    def is_brief(self, n_coalitions: int) -> bool:
        return Model.is_brief(self, n_coalitions)

    def needs_two_of_each_class(self, n_rows: int) -> bool:
        return False

    def target_of(self, train: Ints) -> FitTarget:
        problem, weights = self.problem, self.problem.weights_of(train)
        return FitTarget(
            problem.target[train],
            None if weights is None else weights / weights.mean(),  # so their unit cannot matter
            problem.class_order(train),
            None if problem.has_classes else extreme_scale(problem.target[train, 0]),
            repeat_lone=self.needs_two_of_each_class(len(train)),
        )


class Logistic(BuiltIn):
    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        super().__init__(problem, LogisticRegression(), {"C": 1.0, "max_iter": 1000, **options})
        self.style = Style(standardise=True)

    def fit_seconds(self, rows: int, terms: float) -> float:
        return (0.003 + 4e-8 * rows * (terms + 10)) * (self.problem.shape[1] - 1) ** 0.8


class Boosting(BuiltIn):
    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        estimator = ensemble.HistGradientBoostingRegressor()
        if problem.has_classes:
            estimator = ensemble.HistGradientBoostingClassifier()
        trees = {"max_iter": 100, "max_leaf_nodes": 31, "min_samples_leaf": 20}
        pace = {"learning_rate": 0.1, "l2_regularization": 0.0, "early_stopping": "auto"}
        super().__init__(problem, estimator, {**trees, **pace, **options})
        self.style = Style(spread_categories=False, fill_blanks=False)

    def needs_two_of_each_class(self, n_rows: int) -> bool:
        stopping = self.estimator.early_stopping
        return n_rows > EARLY_STOPPING_ROWS if stopping == "auto" else bool(stopping)

    def for_terms(self, design: Design, used: Mask) -> Any:
        categorical = np.array([column.levels > 2 for column in design.columns])[used]
        return clone(self.estimator).set_params(categorical_features=categorical)

    def fit_seconds(self, rows: int, terms: float) -> float:
        outputs, columns = self.problem.shape[1], len(self.problem.columns) / 2
        tree = min(rows / 800, 1) * (5e-4 + 4e-5 * columns) + 1e-4 + 3e-9 * rows * (columns + 8)
        return self.estimator.max_iter * tree * (outputs if outputs > 2 else 1)


class SklearnForest(BuiltIn):
    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        classes = problem.has_classes
        family = ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor
        trees = {"n_estimators": 100, "max_depth": None, "min_samples_leaf": 1}
        searched = {"max_features": "sqrt" if classes else 1.0}
        super().__init__(problem, family(), {**trees, **searched, **options})
        self.style = replace(self.style, rescale_extremes=True)

    def fit_seconds(self, rows: int, terms: float) -> float:
        columns = len(self.problem.columns) / 2
        searched = 4e-8 * columns**0.5 if self.problem.has_classes else 6.5e-8 * columns**0.8
        return float(self.estimator.n_estimators * (5.5e-4 + rows * np.log(rows) * searched))

    def full_model(self) -> FittedEstimator:
        return FittedSklearnForest(self)


class FittedSklearnForest(FittedEstimator):
    def __init__(self, model: Refitted) -> None:
        """A node weighs all training rows that pass it, so SHAP starts from their average."""
        super().__init__(model)
        terms, weights = self.design.of_train().T.astype(np.float32), self.problem.weights
        weights = np.ones(len(terms)) if weights is None else weights
        for tree in self.estimator or []:
            tree.tree_.weighted_n_node_samples[:] = weights @ tree.decision_path(terms)

    @property
    def quick_rows(self) -> int:
        trees = self.estimator or []
        return quick_tree_rows(sum(t.tree_.node_count * t.get_depth() ** 2 for t in trees) / 3)

    def shap_values(self, table: Floats) -> Floats:
        terms, target = self.design.of_table(table).T, self.target
        values = np.zeros((*terms.shape, target.n_outputs))
        if self.estimator is not None:
            values[:, :, target.classes] = tree_shap(self.estimator, terms) * target.spread
        return self.by_feature(values, self.design.features)
