"""What "linear" means for a quantity and for classes."""

from collections.abc import Mapping
from typing import Any

from shapley_core.errors import ShapleyError
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.linear.model import LeastSquares
from shapley_core.refit.problem import Problem


def linear_model(problem: Problem, options: Mapping[str, Any]) -> Model:
    if problem.has_classes:
        from shapley_core.refit.models.built_in import Logistic  # scikit-learn is slow to import

        return Logistic(problem, options)
    if options:
        raise ShapleyError("Least squares has no options. Pass an estimator such as Ridge().")
    return LeastSquares(problem)
