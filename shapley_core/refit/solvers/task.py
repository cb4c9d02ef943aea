"""What a solver is given, and what it gives back."""

from dataclasses import dataclass

from shapley_core.refit.game import Resources
from shapley_core.refit.models.base import Model
from shapley_core.refit.scoring import Scorer
from shapley_core.request import Plan
from shapley_core.support.arrays import Floats
from shapley_core.theory.scores import CoalitionScores

PREVIEW_FROM_SECONDS = 22  # of one core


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


@dataclass(frozen=True, eq=False)
class Solution:
    """The values add up to the full coalition's prediction less the empty one's."""

    values: Floats  # (explained rows, players, outputs)
    errors: Floats | None  # None when exact
    full: Floats  # (query rows, outputs): the full coalition's predictions
    scores: CoalitionScores  # of the players alone, but `by_block` counts any controls
    plan: Plan  # what was done
    n_fitted: int
    warnings: list[str]
