"""Carries a job out: previews while it is long, then the result with its warnings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Assessment, Explanation
from shapley_core.presentation.warnings import with_warnings, without_score
from shapley_core.refit.cache import LIBRARIES
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import FIRST_LOOK
from shapley_core.refit.solvers import solve
from shapley_core.refit.solvers.solution import Solution
from shapley_core.request import as_notices
from shapley_core.support.arrays import some_rows
from shapley_core.theory.measures import ranks_better_than_chance

SAMPLE_FROM_ROWS = 20_000
SAMPLE_ROWS, SAMPLE_EFFORT = 3_000, 3


def carry_out(
    job: Job, resources: Resources, on_preview: Callable[[Explanation], object] | None = None
) -> Explanation:
    """Run a job. A preview is an estimate of its values, or at first those of a sample of rows."""
    resources = replace(resources, watched=on_preview is not None)
    if (
        on_preview
        and resources.wants_previews(job.plan)
        and (rough := _of_a_sample(job, resources))
    ):
        on_preview(rough)
    for solution in solve(job, resources):
        if on_preview:
            on_preview(result := _result(job, solution, resources))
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
    rare_value_gains = np.zeros(values.shape[1])
    by_column = [scorer.rare_value_gain(solution.full, column.query) for column in problem.columns]
    np.maximum.at(rare_value_gains, problem.features, by_column)
    result = Explanation(
        values=values,
        standard_errors=np.broadcast_to(0.0, values.shape) if errors is None else errors,
        base_values=problem.base,
        predictions=solution.full[job.explained],
        output_names=list(problem.output_names),
        n_fitted=solution.n_fitted,
        score=float(score),
        notices=[*job.cautions, *as_notices("cache", solution.warnings)],
        data=job.shown,
        request=job.request,
        plan=solution.plan,
        assessment=Assessment(replace(solution.scores, rare_value_gains=rare_value_gains)),
        score_error=scorer.score_error(
            solution.full, by_block=bool(settings.hold_out_by or settings.time)
        ),
        n_left_out=job.n_left_out,
        drift=_drift(job),
        libraries=LIBRARIES,
        cache=resources.cache,
    )
    by_class = zip(scorer.truth.T, solution.full[scorer.rows].T, strict=True)
    ranks = (ranks_better_than_chance(*of_class, scorer.weights) for of_class in by_class)
    result = result if scorer.exists else without_score(result)
    return with_warnings(result, ranks_classes=problem.has_classes and any(ranks))


def _drift(job: Job) -> float:
    problem = job.problem
    if problem.has_controls:  # they take it all
        return 0.0
    guesses = np.empty((1, *problem.shape))
    for train, query in problem.evaluation.by_period:
        guesses[0, query] = problem.mean_of(train)
    return float(job.scorer.scores(guesses)[0] / len(problem.lineup.stages[0]))
