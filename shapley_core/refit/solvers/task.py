"""What a solver is given, and what it gives back."""

from dataclasses import dataclass

from shapley_core.refit.game import Resources
from shapley_core.refit.models.base import Model
from shapley_core.refit.scoring import Scorer
from shapley_core.request import Plan
from shapley_core.support.arrays import Floats
from shapley_core.theory.scores import CoalitionScores

PREVIEW_FROM_SECONDS = 22  # of one core
STEPS = 1_000  # of progress, where the work has no common unit


@dataclass(frozen=True, eq=False)
class Task:
    model: Model
    scorer: Scorer
    explained: slice  # the query rows that get Shapley values
    plan: Plan
    tolerance: float
    resources: Resources
    watched: bool = False  # whether anyone would look at an early estimate

    @property
    def previews(self) -> bool:
        return self.watched and self.plan.seconds > PREVIEW_FROM_SECONDS

    def solution(
        self,
        values: Floats,
        errors: Floats | None,
        full: Floats,
        scores: CoalitionScores,
        plan: Plan,
        n_fitted: int,
        warnings: list[str],
    ) -> "Solution":
        """From a solver's players and free outputs to all features and outputs."""
        problem = self.model.problem
        values = problem.outputs.values(values)
        if errors is not None:
            errors = problem.lineup.by_feature(problem.outputs.errors(errors), 0, axis=1)
        if problem.has_controls:
            of_controls = full[self.explained] - problem.base - values.sum(axis=1)
            values = problem.lineup.by_feature(values, of_controls, axis=1)
            scores = scores.after_controls()
        return Solution(values, errors, full, scores, plan, n_fitted, warnings)


@dataclass(frozen=True, eq=False)
class Solution:
    """The values add up to the full coalition's prediction less the base value."""

    values: Floats  # (explained rows, features, outputs)
    errors: Floats | None  # None when exact
    full: Floats  # (query rows, outputs): the full coalition's predictions
    scores: CoalitionScores
    plan: Plan  # what was done
    n_fitted: int
    warnings: list[str]
