"""A request made ready to run: checked, encoded and planned."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from shapley_core.data.cautions import cautions
from shapley_core.data.other_rows import surprises
from shapley_core.refit.game import Resources
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.make import make_model
from shapley_core.refit.plan import make_plan, plan_warnings
from shapley_core.refit.solvers import solve
from shapley_core.refit.solvers.task import Solution, Task
from shapley_core.refit.study import Study, make_study
from shapley_core.request import Request, Settings
from shapley_core.result import Result
from shapley_core.support.arrays import Floats
from shapley_core.theory.measures import ranks_better_than_chance
from shapley_core.theory.sampled import relative_error

OwnMaker = Callable[[Study, Settings], Model]

USELESS_SCORE = 0.02
ROUGH_ERROR = 0.25


class Job:
    """Making one raises every mistake that can be seen without training."""

    def __init__(
        self, request: Request, own: OwnMaker | None = None, on_cluster: bool = False
    ) -> None:
        settings, self.study = request.settings, make_study(request)
        if own:
            self.model = own(self.study, settings)
        else:
            self.model = make_model(self.study.problem, settings.model, settings.model_options)
        self.request = request.changed(model_options=self.model.options)
        self.plan = make_plan(self.model, settings, on_cluster=on_cluster)

    @cached_property
    def cautions(self) -> list[str]:
        request, study = self.request, self.study
        features = request.table[request.settings.columns].iloc[study.trained]
        return [
            *surprises(request, has_classes=study.problem.has_classes),
            *cautions(features, study.problem.target, study.output_names),
            *self.model.warnings,
            *request.source.doubts,
            *(request.rows_source.doubts if request.rows_source else []),
        ]

    def run(self, resources: Resources) -> Result:
        return self._result(deque(self._solve(resources, watched=False), maxlen=1)[0])

    def stages(self, resources: Resources) -> Iterator[Result]:
        """Early estimates where the run is long, then the answer."""
        return map(self._result, self._solve(resources, watched=True))

    def _solve(self, resources: Resources, watched: bool) -> Iterator[Solution]:
        study, tolerance = self.study, self.request.settings.tolerance
        return solve(
            Task(
                self.model, study.scorer, study.explained, self.plan, tolerance, resources, watched
            )
        )

    def _result(self, solution: Solution) -> Result:
        study, settings, base = self.study, self.request.settings, self.study.problem.base
        values, errors, scores = solution.values, solution.errors, solution.scores
        predictions = solution.full[study.explained]
        if settings.controls:
            of_controls = predictions - base - values.sum(axis=1)
            values = np.concatenate([of_controls[:, None], values], axis=1)
            errors = None if errors is None else np.pad(errors, ((0, 0), (1, 0), (0, 0)))
            scores = scores.after_controls()
        unlearnt = np.zeros(len(scores.shares))
        for column in study.problem.columns:
            at = column.player + bool(settings.controls)
            unlearnt[at] = max(unlearnt[at], study.scorer.unlearnt(solution.full, column.query))
        score, clustered = (
            float(scores.best_scores[-1]),
            bool(settings.hold_out_by or settings.time),
        )
        return Result(
            values=values,
            standard_errors=np.broadcast_to(0.0, values.shape) if errors is None else errors,
            base_values=base,
            predictions=predictions,
            output_names=study.output_names,
            n_fitted=solution.n_fitted,
            score=score,
            warnings=[
                *self.cautions,
                *map(str, self.request.notices),
                *self._score_warnings(score, solution.full),
                *plan_warnings(self.plan, settings),
                *_sampling_warnings(solution),
                *solution.warnings,
            ],
            data=study.shown,
            request=self.request,
            plan=solution.plan,
            scores=replace(scores, unlearnt=unlearnt),
            score_error=study.scorer.score_error(solution.full, by_block=clustered),
            n_left_out=study.n_left_out,
            drift=self._drift(),
        )

    def _drift(self) -> float:
        problem = self.study.problem
        if problem.has_controls:  # they take it all
            return 0.0
        guesses = np.empty((1, *problem.shape))
        for train, query in problem.evaluation.stages:
            guesses[0, query] = problem.mean_of(train)
        return float(self.study.scorer.scores(guesses)[0] / problem.n_players)

    def _score_warnings(self, score: float, full: Floats) -> list[str]:
        if score > USELESS_SCORE or self._ranks_classes(full):
            return []
        guess = "the class frequencies" if self.study.problem.has_classes else "the mean"
        return [
            f"The model does no better than guessing {guess} (score {score:.2f}). "
            "The values show what it did, but say little about the target."
        ]

    def _ranks_classes(self, full: Floats) -> bool:
        """With a rare class, chances can put rows in a useful order and still score near zero."""
        scorer = self.study.scorer
        pairs = zip(scorer.truth.T, full[scorer.rows].T, strict=True)
        return self.study.problem.has_classes and any(
            ranks_better_than_chance(truth, chances, scorer.weights) for truth, chances in pairs
        )


def _sampling_warnings(solution: Solution) -> list[str]:
    error = 0 if solution.errors is None else relative_error(solution.values, solution.errors)
    if error < ROUGH_ERROR:
        return []
    return [
        f"The estimates are rough: a typical standard error is {error:.0%} of a typical value. "
        "Trust only bars longer than their error bars. Refining the run, or fewer features "
        "or groups of them, make the errors smaller."
    ]
