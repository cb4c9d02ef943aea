"""Carries a job out: previews while it is long, then the result with its warnings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Assessment, Explanation
from shapley_core.presentation.warnings import with_warnings, without_score
from shapley_core.refit.cache import LIBRARIES
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import QUICK_MODEL
from shapley_core.refit.solvers import solve
from shapley_core.refit.solvers.solution import Solution
from shapley_core.request import Request, as_notices
from shapley_core.support.arrays import some_rows
from shapley_core.theory.measures import ranks_better_than_chance

FIRST_LOOK_FROM_SECONDS = 2  # of one core
FIRST_LOOK_CELLS, FIRST_LOOK_ROWS, FIRST_LOOK_EFFORT = 40_000, (500, 2_000), 10


def carry_out(
    job: Job, resources: Resources, on_preview: Callable[[Explanation], object] | None = None
) -> Explanation:
    """Run a job. A preview is an estimate of its values, or at first those of a sample of rows."""
    resources = replace(resources, watched=on_preview is not None)
    if on_preview and job.plan.seconds > FIRST_LOOK_FROM_SECONDS:
        with suppress(ShapleyError):  # such as a sample that misses a rare class
            on_preview(_first_look(job.request, resources))
    for solution in solve(job, resources):
        if on_preview:
            on_preview(result := _result(job, solution, resources))
    return result if on_preview else _result(job, solution, resources)


def _first_look(request: Request, resources: Resources) -> Explanation:
    """A small model's rough values for some of the rows, which take under a second."""

    def some(table: pd.DataFrame) -> pd.DataFrame:
        most = int(np.clip(FIRST_LOOK_CELLS // len(request.settings.columns), *FIRST_LOOK_ROWS))
        rows = table.iloc[np.append(0, some_rows(len(table), most)[1:])]
        is_numbered = len(rows) < len(table) and table.index.equals(pd.RangeIndex(len(table)))
        return rows.set_axis(rows.index + 1) if is_numbered else rows  # as the pages count

    rows = None if request.rows is None else some(request.rows)
    sample = replace(request, table=some(request.table), rows=rows).with_model(*QUICK_MODEL)
    rough = sample.changed(effort=FIRST_LOOK_EFFORT, budget=2, tolerance=0)
    look = carry_out(Job(rough), Resources(progress=lambda *_: resources.report(0, 1)))
    # Its own errors would hide how far it is from the run's values.
    return replace(look, standard_errors=np.zeros_like(look.values))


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
