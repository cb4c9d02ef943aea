"""From a model's name, or a caller's estimator, to a model."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from shapley_core.errors import unknown
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.problem import Problem

OWN_ESTIMATOR = "estimators:Refitted"


def make_model(problem: Problem, model: Any, options: Mapping[str, Any]) -> Model:
    """Only the chosen model's code is imported: scikit-learn and Numba each take a second."""
    if not isinstance(model, str):
        return resolve_name(f"{__package__}.{OWN_ESTIMATOR}")(problem, model, options)
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    return resolve_name(f"{__package__}.{MODELS[model].maker}")(problem, options)
