"""What a solver gives back."""

from dataclasses import dataclass, replace

from shapley_core.refit.problem import Problem
from shapley_core.request import Plan
from shapley_core.support.arrays import Floats
from shapley_core.theory.scores import CoalitionScores

STEPS = 1_000  # of progress, where the work has no common unit


@dataclass(frozen=True, eq=False)
class Solution:
    """A solver's values, which add up to the full coalition's prediction less the base value."""

    values: Floats  # (explained rows, features, outputs)
    errors: Floats | None  # None when exact
    full: Floats  # (query rows, outputs): the full coalition's predictions
    scores: CoalitionScores
    plan: Plan  # what was done
    n_fitted: int
    warnings: list[str]

    def for_all_features(self, problem: Problem, explained: slice) -> "Solution":
        """Add the controls' values, and those of a class that was not modelled."""
        errors, scores = self.errors, self.scores
        values = problem.outputs.values(self.values)
        if errors is not None:
            errors = problem.lineup.by_feature(problem.outputs.errors(errors), 0, axis=1)
        if problem.has_controls:
            of_controls = self.full[explained] - problem.base - values.sum(axis=1)
            values = problem.lineup.by_feature(values, of_controls, axis=1)
            scores = scores.after_controls()
        return replace(self, values=values, errors=errors, scores=scores)
