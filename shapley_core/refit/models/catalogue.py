"""The built-in models by name."""

from collections.abc import Callable, Mapping
from typing import Any

from shapley_core.data.problem import Problem
from shapley_core.errors import ShapleyError, unknown
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.estimators import Boosting, Logistic, Refitted, SklearnForest
from shapley_core.refit.models.forest.model import Forest
from shapley_core.refit.models.linear.model import LeastSquares


def _linear(problem: Problem, options: Mapping[str, Any]) -> Model:
    if problem.has_classes:
        return Logistic(problem, options)
    if options:
        raise ShapleyError("Least squares has no options. Pass an estimator such as Ridge().")
    return LeastSquares(problem)


MODELS: dict[str, Callable[[Problem, Mapping[str, Any]], Model]] = {
    "forest": Forest,
    "linear": _linear,
    "boosting": Boosting,
    "sklearn-forest": SklearnForest,
}


def make_model(problem: Problem, model: Any, options: Mapping[str, Any]) -> Model:
    if not isinstance(model, str):
        return Refitted(problem, model, options)
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    return MODELS[model](problem, options)
