"""Carries a job out: previews while it is long, then the result with its warnings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Assessment, Explanation
from shapley_core.refit.cache import LIBRARIES
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import FIRST_LOOK
from shapley_core.refit.run_warnings import warnings_about
from shapley_core.refit.solvers import solve
from shapley_core.refit.solvers.solution import Solution
from shapley_core.support.arrays import some_rows

SAMPLE_FROM_ROWS = 20_000
SAMPLE_ROWS, SAMPLE_EFFORT = 3_000, 3


@dataclass(frozen=True)
class Preview:
    """Something to look at while a run goes on."""

    result: Explanation
    can_keep: bool  # an estimate of the run's own values, rather than those of a sample of rows


def carry_out(
    job: Job, resources: Resources, on_preview: Callable[[Preview], object] | None = None
) -> Explanation:
    resources = replace(resources, watched=on_preview is not None)
    if (
        on_preview
        and resources.wants_previews(job.plan)
        and (rough := _of_a_sample(job, resources))
    ):
        on_preview(Preview(rough, can_keep=False))
    for solution in solve(job, resources):
        if on_preview:
            on_preview(Preview(result := _result(job, solution, resources), can_keep=True))
    return result if on_preview else _result(job, solution, resources)


def _of_a_sample(job: Job, resources: Resources) -> Explanation | None:
    """A small model's values on some rows, as a long table's own first estimate takes a while."""
    request = job.request
    if job.plan.effort and len(request.table) >= SAMPLE_FROM_ROWS and request.rows is None:
        sample = replace(
            request, table=request.table.iloc[some_rows(len(request.table), SAMPLE_ROWS)]
        )
        sample = sample.with_model(*FIRST_LOOK)
        rough = sample.changed(effort=SAMPLE_EFFORT, budget=2, tolerance=0)
        with suppress(ShapleyError):  # such as a sample that misses a rare class
            standing_still = Resources(progress=lambda *_: resources.report(0, 1))
            return carry_out(Job(rough), standing_still)
    return None


def _result(job: Job, solution: Solution, resources: Resources) -> Explanation:
    problem, scorer, settings = job.problem, job.scorer, job.request.settings
    values, errors, score = solution.values, solution.errors, solution.scores.best_scores[-1]
    unlearnt = np.zeros(values.shape[1])
    by_column = [scorer.unlearnt(solution.full, column.query) for column in problem.columns]
    np.maximum.at(unlearnt, problem.features, by_column)
    result = Explanation(
        values=values,
        standard_errors=np.broadcast_to(0.0, values.shape) if errors is None else errors,
        base_values=problem.base,
        predictions=solution.full[job.explained],
        output_names=list(problem.output_names),
        n_fitted=solution.n_fitted,
        score=float(score),
        notices=[],
        data=job.shown,
        request=job.request,
        plan=solution.plan,
        assessment=Assessment(replace(solution.scores, unlearnt=unlearnt)),
        score_error=scorer.score_error(
            solution.full, by_block=bool(settings.hold_out_by or settings.time)
        ),
        n_left_out=job.n_left_out,
        drift=_drift(job),
        libraries=LIBRARIES,
        cache=resources.cache,
    )
    result = replace(result, notices=warnings_about(result, job, solution))
    return result if scorer.exists else result.without_score()


def _drift(job: Job) -> float:
    problem = job.problem
    if problem.has_controls:  # they take it all
        return 0.0
    guesses = np.empty((1, *problem.shape))
    for train, query in problem.evaluation.by_period:
        guesses[0, query] = problem.mean_of(train)
    return float(job.scorer.scores(guesses)[0] / len(problem.lineup.stages[0]))
