"""Carries a job out: previews while it is long, then the result with its warnings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.refit.cache import LIBRARIES
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.solvers import solve
from shapley_core.refit.solvers.task import Solution, Task
from shapley_core.result import Result
from shapley_core.support.arrays import Floats, some_rows
from shapley_core.support.words import counted
from shapley_core.theory.measures import ranks_better_than_chance
from shapley_core.theory.sampled import relative_error

USELESS_SCORE = 0.02
ROUGH_ERROR = 0.25
SAMPLE_FROM_ROWS = 20_000
SAMPLE_ROWS, SAMPLE_TREES, SAMPLE_EFFORT = 3_000, 30, 3


@dataclass(frozen=True)
class Preview:
    """Something to look at while a run goes on."""

    result: Result
    can_keep: bool  # an estimate of the run's own values, rather than those of a sample of rows


def carry_out(
    job: Job, resources: Resources, on_preview: Callable[[Preview], object] | None = None
) -> Result:
    tolerance, watched = job.request.settings.tolerance, on_preview is not None
    task = Task(job.model, job.scorer, job.explained, job.plan, tolerance, resources, watched)
    if on_preview and task.previews and (rough := _of_a_sample(job, resources)):
        on_preview(Preview(rough, can_keep=False))
    for solution in solve(task):
        if on_preview:
            on_preview(Preview(result := _result(job, solution), can_keep=True))
    return result if on_preview else _result(job, solution)


def _of_a_sample(job: Job, resources: Resources) -> Result | None:
    """A small forest's values on some rows, as a long table's own first estimate takes a while."""
    request = job.request
    if job.plan.effort and len(request.table) >= SAMPLE_FROM_ROWS and request.rows is None:
        sample = replace(
            request, table=request.table.iloc[some_rows(len(request.table), SAMPLE_ROWS)]
        )
        sample = sample.with_model("forest", {"n_estimators": SAMPLE_TREES})
        rough = sample.changed(effort=SAMPLE_EFFORT, budget=2, tolerance=0)
        with suppress(ShapleyError):  # such as a sample that misses a rare class
            standing_still = Resources(progress=lambda *_: resources.report(0, 1))
            return carry_out(Job(rough), standing_still)
    return None


def _result(job: Job, solution: Solution) -> Result:
    problem, scorer, settings = job.problem, job.scorer, job.request.settings
    values, errors, score = solution.values, solution.errors, solution.scores.best_scores[-1]
    unlearnt = np.zeros(values.shape[1])
    by_column = [scorer.unlearnt(solution.full, column.query) for column in problem.columns]
    np.maximum.at(unlearnt, problem.features, by_column)
    result = Result(
        values=values,
        standard_errors=np.broadcast_to(0.0, values.shape) if errors is None else errors,
        base_values=problem.base,
        predictions=solution.full[job.explained],
        output_names=list(problem.output_names),
        n_fitted=solution.n_fitted,
        score=float(score),
        warnings=[
            *job.cautions,
            *map(str, job.request.notices),
            *_score_warnings(job, score, solution.full),
            *_sampling_warnings(solution),
            *solution.warnings,
        ],
        data=job.shown,
        request=job.request,
        plan=solution.plan,
        scores=replace(solution.scores, unlearnt=unlearnt),
        score_error=scorer.score_error(
            solution.full, by_block=bool(settings.hold_out_by or settings.time)
        ),
        n_left_out=job.n_left_out,
        drift=_drift(job),
        libraries=LIBRARIES,
    )
    result = replace(result, warnings=[*_far_outside(job, result), *result.warnings])
    return result if scorer.exists else result.without_score()


def _drift(job: Job) -> float:
    problem = job.problem
    if problem.has_controls:  # they take it all
        return 0.0
    guesses = np.empty((1, *problem.shape))
    for train, query in problem.evaluation.by_period:
        guesses[0, query] = problem.mean_of(train)
    return float(job.scorer.scores(guesses)[0] / len(problem.lineup.stages[0]))


def _far_outside(job: Job, result: Result) -> list[str]:
    """Predictions more than the target's whole range beyond either of its ends.

    A value is an average of differences between predictions, so one of over three ranges shows
    such a prediction too, from a smaller coalition.
    """
    low, high = job.problem.target.min(), job.problem.target.max()
    if job.problem.has_classes or low == high:
        return []
    values = np.abs(result.values[:, :, 0])
    from_middle = np.abs(result.predictions[:, 0] - (low + high) / 2)
    ranges_beyond = np.maximum(2 * from_middle, values.max(axis=1)) / (high - low) / 2 - 0.5
    if not (count := int((ranges_beyond > 1).sum())):
        return []
    row = int(ranges_beyond.argmax())
    name = _oddest_column(job, job.explained.start + row)
    return [
        f'Predictions for {counted(count, "row")} fall far outside the range of "{result.target}", '
        f"which distorts the averages and scores. The worst is row {result.row_ids[row]}; look at "
        f'its "{name or result.feature_names[values[row].argmax()]}". Correct that cell, leave the '
        "column out, or choose the forest, which stays within the range."
    ]


def _oddest_column(job: Job, row: int) -> str | None:
    """The numbers in which a query row lies furthest beyond most training rows, if it does."""
    oddest, furthest = None, 0.0
    for name, column in zip(job.encoders, job.problem.columns, strict=True):
        if not column.levels and not np.isnan(column.train).all():
            low, high = np.nanpercentile(column.train, (5, 95))
            cell = column.query[row]
            if high > low and (beyond := max(low - cell, cell - high) / (high - low)) > furthest:
                oddest, furthest = name, beyond
    return oddest if furthest > 1 else None


def _score_warnings(job: Job, score: float, full: Floats) -> list[str]:
    if not job.scorer.exists or score > USELESS_SCORE or _ranks_classes(job, full):
        return []
    guess = "the class frequencies" if job.problem.has_classes else "the mean"
    measure = "Brier skill" if job.problem.has_classes else "R²"
    better = "hardly" if score > 0 else "no"
    return [
        f"The model does {better} better than guessing {guess} ({measure} {score:z.2f}). "
        "The values show what it did, but say little about the target."
    ]


def _ranks_classes(job: Job, full: Floats) -> bool:
    """With a rare class, chances can put rows in a useful order and still score near zero."""
    scorer = job.scorer
    pairs = zip(scorer.truth.T, full[scorer.rows].T, strict=True)
    return job.problem.has_classes and any(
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
