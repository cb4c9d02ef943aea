"""scikit-learn estimators, really refitted for every coalition."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from pickle import PicklingError
from threading import Event
from typing import Any

import joblib
import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import get_tags

from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.refit.models.base import Model, Stopped
from shapley_core.refit.models.design import Design, Style, check_size, extreme_scale, width
from shapley_core.refit.models.fit_target import FitTarget, weight_keyword, with_class_positions
from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.support.threads import one_thread

NEEDS_NAMES = re.compile(r"(?i)data ?frame|ndarray' object has no attribute|only integers, slices")
BY_NAME = (
    "An estimator gets a plain matrix. To pick columns by name, pass a function instead, such as "
    "model=lambda columns: pipeline, whose estimator gets those columns as a DataFrame."
)


class Refitted(Model):
    """A caller's own estimator. Subclasses fix the estimator and know what a fit of it costs."""

    releases_gil = False
    order_matters = True
    quick_for_one_row = False

    def __init__(self, problem: Problem, estimator: Any, options: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.given_options = dict(options)
        self.estimator = configured(estimator, options, problem)
        self.style = Style(fill_blanks=not get_tags(self.estimator).input_tags.allow_nan)
        check_size(problem)

    @property
    def options(self) -> dict[str, Any]:
        return self.given_options

    def for_problem(self, problem: Problem) -> Model:
        model = copy(self)
        model.problem = problem
        return model

    @cached_property
    def fingerprint(self) -> str | None:
        # A pickle names a class but not its code, which its author may have changed since.
        parts = [self.estimator, *self.estimator.get_params().values()]
        try:
            return joblib.hash([self.estimator, [_code_of(part) for part in parts]])
        except (PicklingError, OSError, TypeError):
            return None

    @property
    def warnings(self) -> list[str]:
        problem = self.problem
        names = [
            problem.lineup.features[c.feature] for c in problem.columns if extreme_scale(c.train)
        ]
        if extreme_scale(problem.target[:, 0]):
            names.append(problem.output_names[0])
        advice = "Many estimators, such as scikit-learn's trees, lose them. Centre and scale them."
        return [f"The values of {quoted(names)} differ only slightly. {advice}"] if names else []

    def seconds(self, n_coalitions: int) -> float:
        terms = sum(map(width, self.problem.columns)) / 2
        fits = (self.fit_seconds(len(train), terms) for train, _ in self.problem.evaluation.splits)
        return n_coalitions * sum(fits)

    def is_brief(self, n_coalitions: int) -> bool:
        return False  # we know neither the estimator's cost nor that it will not crash

    def fit_seconds(self, rows: int, terms: float) -> float:
        return 0.005 + 1e-6 * rows * terms

    def fit_predict(self, coalitions: Mask, stop: Event) -> Floats:
        predictions = np.empty((len(coalitions), *self.problem.shape))
        with one_thread("openmp"):  # this limit holds for one thread only
            for train, rows in self.problem.evaluation.splits:
                prepared, target = self.inputs(train, rows), self.target_of(train)
                for prediction, coalition in zip(predictions, coalitions, strict=True):
                    if stop.is_set():
                        raise Stopped
                    try:
                        estimator, known, asked = prepared(coalition)
                        prediction[rows] = target.predict(target.fit(estimator, known), asked)
                    except Exception as error:
                        raise self._failure(coalition, error) from error
        return predictions

    def inputs(self, train: Ints, rows: Ints) -> Callable[[Mask], tuple[Any, Any, Any]]:
        """Gives a coalition's unfitted estimator, its training columns and its query columns."""
        design = Design(self.problem, train, self.style)
        known, asked = design.of_train(), design.of_query(rows)

        def prepared(coalition: Mask) -> tuple[Any, Any, Any]:
            used = self.problem.lineup.held_by(coalition)[design.features]
            return self.for_terms(design, used), known[used].T, asked[used].T

        return prepared

    def for_terms(self, design: Design, used: Mask) -> Any:
        return clone(self.estimator)

    def target_of(self, train: Ints) -> FitTarget:
        problem = self.problem
        return FitTarget(
            problem.target[train], problem.weights_of(train), np.arange(problem.shape[1])
        )

    def full_model(self) -> "FittedEstimator":
        return FittedEstimator(self)

    def advice_after(self, cause: str) -> str:
        if NEEDS_NAMES.search(cause):
            return BY_NAME
        return "Every coalition is needed, so change the model or its options, or drop a feature."

    def _failure(self, coalition: Mask, error: Exception) -> ShapleyError:
        names = quoted(np.array(self.problem.lineup.players)[coalition]) or "of the controls alone"
        cause = " ".join(str(error).split())[:300].rstrip(".")
        advice = self.advice_after(cause)
        return ShapleyError(
            f"The model failed on the coalition {names}: {type(error).__name__}: {cause}. {advice}"
        )


class FittedEstimator(FixedModel):
    quick_predictions = 30_000

    def __init__(self, model: Refitted) -> None:
        super().__init__(model.problem)
        everyone = np.arange(len(model.problem.target))
        self.design = Design(model.problem, everyone, model.style)
        self.target = model.target_of(everyone)
        estimator = model.for_terms(self.design, np.ones(len(self.design.features), bool))
        self.estimator = self.target.fit(estimator, self.design.of_train().T)

    def __call__(self, table: Floats) -> Floats:
        return self.target.predict(self.estimator, self.design.of_table(table).T)


def configured(estimator: Any, options: Mapping[str, Any], problem: Problem) -> Any:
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
    seeded = clone(estimator).set_params(**{**dict.fromkeys(unseeded, problem.seed), **options})
    if problem.weights is not None and not weight_keyword(seeded):
        raise ShapleyError(f"{name} takes no sample_weight. Choose another model, or no weights.")
    return with_class_positions(seeded, problem.output_names)


def _code_of(part: Any) -> str:
    """The version of a part's package, or else its source; raises if it has neither."""
    if not (isinstance(part, BaseEstimator) or inspect.isfunction(part)):
        return ""
    code = part if inspect.isfunction(part) else type(part)
    with suppress(AttributeError):
        return str(sys.modules[code.__module__.partition(".")[0]].__version__)
    return inspect.getsource(code)
