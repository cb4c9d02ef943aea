"""A request made ready to run: checked, encoded and planned."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from shapley_core.data.cautions import cautions
from shapley_core.refit.game import Resources
from shapley_core.refit.models.make import make_model
from shapley_core.refit.plan import make_plan
from shapley_core.refit.solve import Solution, solve
from shapley_core.refit.study import make_study
from shapley_core.request import Request
from shapley_core.result import Result
from shapley_core.theory.sampled import relative_error

USELESS_SCORE = 0.02
ROUGH_ERROR = 0.25


class Job:
    """Making one raises every mistake that can be seen without training."""

    def __init__(self, request: Request, estimator: Any = None, on_cluster: bool = False) -> None:
        settings = request.settings
        self.request, self.study = request, make_study(request)
        chosen = settings.model if estimator is None else estimator
        self.model = make_model(self.study.problem, chosen, settings.model_options)
        self.plan = make_plan(self.model, settings, on_cluster=on_cluster)

    @cached_property
    def cautions(self) -> list[str]:
        new_rows = self.request.rows_source.doubts if self.request.rows_source else []
        request, study = self.request, self.study
        features = request.table[request.settings.columns].iloc[study.trained]
        found = cautions(features, study.problem.target, study.output_names)
        return [*found, *self.request.source.doubts, *new_rows]

    def run(self, resources: Resources) -> Result:
        return self._explanation(deque(self._solve(resources, previews=False), maxlen=1)[0])

    def stages(self, resources: Resources) -> Iterator[Result]:
        """Early estimates where the run is long, then the answer."""
        return map(self._explanation, self._solve(resources, previews=True))

    def _solve(self, resources: Resources, previews: bool) -> Iterator[Solution]:
        tolerance = self.request.settings.tolerance
        return solve(self.study, self.model, self.plan, tolerance, resources, previews)

    def _explanation(self, solution: Solution) -> Result:
        study, errors = self.study, solution.errors
        score = float(solution.scores.best_scores[-1])
        return Result(
            values=solution.values,
            standard_errors=np.broadcast_to(0.0, solution.values.shape)
            if errors is None
            else errors,
            base_values=study.problem.base,
            predictions=solution.full[study.explained],
            output_names=study.output_names,
            exact=errors is None,
            n_coalitions=solution.n_coalitions,
            n_fitted=solution.n_fitted,
            score=score,
            warnings=[
                *self.cautions,
                *self._score_warnings(score),
                *_sampling_warnings(solution),
                *solution.warnings,
            ],
            data=study.shown,
            request=self.request,
            scores=solution.scores,
            score_error=study.score_error(solution.full),
        )

    def _score_warnings(self, score: float) -> list[str]:
        if score > USELESS_SCORE:
            return []
        guess = "the class frequencies" if self.study.problem.has_classes else "the mean"
        return [
            f"The model does no better than guessing {guess} (score {score:.2f}). "
            "The values show what it did, but say little about the target."
        ]


def _sampling_warnings(solution: Solution) -> list[str]:
    error = 0 if solution.errors is None else relative_error(solution.values, solution.errors)
    if error < ROUGH_ERROR:
        return []
    return [
        f"The estimates are rough: a typical standard error is {error:.0%} of a typical value. "
        "Trust only bars longer than their error bars. More coalitions, or fewer features or "
        "groups of them, make the errors smaller."
    ]
