"""scikit-learn estimators, really refitted for every coalition."""

import inspect
import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pickle import PicklingError
from threading import Event
from typing import Any

import joblib
import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils import get_tags
from threadpoolctl import threadpool_limits

from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.refit.models.base import Model, Predictor, Stopped
from shapley_core.refit.models.design import Design, Style, check_size, width
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Mask


class Refitted(Model):
    """Any estimator. Subclasses fix the estimator and know what a fit of it costs."""

    releases_gil = False
    order_matters = True
    quick_for_one_row = False

    def __init__(self, problem: Problem, estimator: Any, options: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.estimator = _configured(estimator, options, problem)
        self.style = Style(fill_blanks=not get_tags(self.estimator).input_tags.allow_nan)
        check_size(problem)

    @cached_property
    def fingerprint(self) -> str | None:
        # A pickle names a class but not its code, which its author may have changed since.
        parts = [self.estimator, *self.estimator.get_params().values()]
        try:
            return joblib.hash([self.estimator, [_code_of(part) for part in parts]])
        except (PicklingError, OSError, TypeError):
            return None

    def seconds(self, n_coalitions: int) -> float:
        terms = sum(map(width, self.problem.columns)) / 2
        fits = (self.fit_seconds(len(train), terms) for train, _ in self.problem.splits)
        return n_coalitions * sum(fits)

    def is_brief(self, n_coalitions: int) -> bool:
        # Of a caller's own estimator we know neither the cost nor that it will not crash.
        return type(self) is not Refitted and super().is_brief(n_coalitions)

    def fit_seconds(self, rows: int, terms: float) -> float:
        return 0.005 + 1e-6 * rows * terms

    def fit_predict(self, coalitions: Mask, stop: Event) -> Floats:
        predictions = np.empty((len(coalitions), *self.problem.shape))
        with threadpool_limits(1, "openmp"):  # this limit holds for one thread only
            for train, rows in self.problem.splits:
                design = Design(self.problem, train, self.style)
                known, asked = design.of_train(), design.of_query(rows)
                for prediction, coalition in zip(predictions, coalitions, strict=True):
                    if stop.is_set():
                        raise Stopped
                    used = coalition[design.players]
                    try:
                        fitted = self._fit(design, used, known, self.problem.target[train])
                        prediction[rows] = self._predict(fitted, asked[used])
                    except Exception as error:
                        raise self._failure(coalition, error) from error
        return predictions

    def full_model(self) -> "FittedEstimator":
        design = Design(self.problem, np.arange(len(self.problem.target)), self.style)
        used = np.ones(len(design.players), bool)
        fitted = self._fit(design, used, design.of_train(), self.problem.target)
        return FittedEstimator(fitted, design, lambda terms: self._predict(fitted, terms))

    def for_terms(self, design: Design, used: Mask) -> Any:
        return clone(self.estimator)

    def _fit(self, design: Design, used: Mask, terms: Floats, target: Floats) -> Any:
        labels = target.argmax(axis=1) if self.problem.has_classes else target[:, 0]
        if self.problem.has_classes and (labels == labels[0]).all():
            return target[0]  # a fold with one class left can only predict that class
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return self.for_terms(design, used).fit(terms[used].T, labels)

    def _predict(self, fitted: Any, terms: Floats) -> Floats:
        predictions = np.zeros((terms.shape[1], self.problem.shape[1]))
        if isinstance(fitted, np.ndarray):
            predictions[:] = fitted
        elif self.problem.has_classes:
            predictions[:, fitted.classes_] = fitted.predict_proba(terms.T)
        else:
            predictions[:, 0] = np.ravel(fitted.predict(terms.T))
        if not np.isfinite(predictions).all():
            raise ValueError("it predicted NaN or infinity")
        return predictions

    def _failure(self, coalition: Mask, error: Exception) -> ShapleyError:
        names = quoted(np.array(self.problem.players)[coalition])
        cause = " ".join(str(error).split())[:300].rstrip(".")
        return ShapleyError(
            f"The model failed on the coalition {names}: {type(error).__name__}: {cause}. "
            "Every coalition is needed, so change the model or its options, or drop a feature."
        )


class FittedEstimator:
    def __init__(self, estimator: Any, design: Design, from_terms: Predictor) -> None:
        self.estimator, self.design, self.from_terms = estimator, design, from_terms

    def __call__(self, table: Floats) -> Floats:
        return self.from_terms(self.design.of_table(table))


class SklearnForest(Refitted):
    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        family = RandomForestClassifier if problem.has_classes else RandomForestRegressor
        super().__init__(problem, family(), options)

    def fit_seconds(self, rows: int, terms: float) -> float:
        columns = len(self.problem.columns) / 2
        searched = 4e-8 * columns**0.5 if self.problem.has_classes else 6.5e-8 * columns**0.8
        return float(self.estimator.n_estimators * (5.5e-4 + rows * np.log(rows) * searched))


class Logistic(Refitted):
    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        super().__init__(problem, LogisticRegression(max_iter=1000), options)
        self.style = Style(standardise=True)

    def fit_seconds(self, rows: int, terms: float) -> float:
        return (0.003 + 4e-8 * rows * (terms + 10)) * (self.problem.shape[1] - 1) ** 0.8


class Boosting(Refitted):
    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        classes = problem.has_classes
        family = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
        super().__init__(problem, family(), options)
        self.style = Style(spread_categories=False, fill_blanks=False)

    def for_terms(self, design: Design, used: Mask) -> Any:
        categorical = np.array([column.levels > 2 for column in design.columns])[used]
        return clone(self.estimator).set_params(categorical_features=categorical)

    def fit_seconds(self, rows: int, terms: float) -> float:
        outputs, columns = self.problem.shape[1], len(self.problem.columns) / 2
        tree = min(rows / 800, 1) * (5e-4 + 4e-5 * columns) + 1e-4 + 3e-9 * rows * (columns + 8)
        return self.estimator.max_iter * tree * (outputs if outputs > 2 else 1)


def _configured(estimator: Any, options: Mapping[str, Any], problem: Problem) -> Any:
    """A seeded copy of the estimator, once it is known to suit the target."""
    if not isinstance(estimator, BaseEstimator):
        raise ShapleyError("The model must be a name, or a scikit-learn estimator such as Ridge().")
    name = type(estimator).__name__
    if problem.has_classes and not hasattr(estimator, "predict_proba"):
        raise ShapleyError(f"Classes need a model that gives probabilities, and {name} does not.")
    if not problem.has_classes and is_classifier(estimator):
        raise ShapleyError(f"{name} is a classifier. Set the task to classification.")
    parameters = estimator.get_params()
    for option in options:
        if option not in parameters:
            raise unknown("model option", option, parameters)
    unseeded = [k for k, v in parameters.items() if k.endswith("random_state") and v is None]
    return clone(estimator).set_params(**{**dict.fromkeys(unseeded, problem.seed), **options})


def _code_of(part: Any) -> str:
    """The version of a part's package, or else its source; raises if it has neither."""
    if not (isinstance(part, BaseEstimator) or inspect.isfunction(part)):
        return ""
    code = part if inspect.isfunction(part) else type(part)
    with suppress(AttributeError):
        return str(sys.modules[code.__module__.partition(".")[0]].__version__)
    return inspect.getsource(code)
