"""From a built-in model's name to the model."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from shapley_core.errors import unknown
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.problem import Problem


def make_model(problem: Problem, model: str, options: Mapping[str, Any]) -> Model:
    """Only the chosen model's code is imported: scikit-learn and Numba each take a second."""
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    return resolve_name(f"{__package__}.{MODELS[model].maker}")(problem, options)
