"""The one list of built-in models."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from shapley_core.errors import unknown

if TYPE_CHECKING:  # the command's help lists the models, and must not wait for NumPy
    from shapley_core.refit.models.base import Model
    from shapley_core.refit.problem import Problem


@dataclass(frozen=True)
class Entry:
    title: str
    maker: str  # under this package: a callable of a problem and options that gives the model


MODELS = {
    "blend": Entry("Forest and smooth curves", "blend:Blend"),
    "forest": Entry("Forest (fast)", "forest.model:Forest"),
    "smooth": Entry("Smooth curves", "smooth.model:Smooth"),
    "linear": Entry("Linear or logistic", "linear.model:linear_model"),
    "boosting": Entry("Gradient boosting", "built_in:Boosting"),
    "sklearn-forest": Entry("scikit-learn's forest (slow)", "built_in:SklearnForest"),
}


def make_model(problem: "Problem", model: str, options: Mapping[str, Any]) -> "Model":
    """Only the chosen model's code is imported: scikit-learn and Numba each take a second."""
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    return resolve_name(f"{__package__}.{MODELS[model].maker}")(problem, options)
