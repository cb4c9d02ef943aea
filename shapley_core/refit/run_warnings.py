"""What a reader must know about a result, now that its models are trained."""

import numpy as np

from shapley_core.data.copies import COPY_OF
from shapley_core.errors import quoted
from shapley_core.explanation import SCORE, Explanation
from shapley_core.refit.job import Job
from shapley_core.refit.solvers.solution import Solution
from shapley_core.request import Notice, Remedy, as_notices
from shapley_core.support.arrays import Floats
from shapley_core.support.words import counted
from shapley_core.theory.measures import ranks_better_than_chance

USELESS_SCORE = 0.02
ROUGH_ERROR = 0.25


def warnings_about(result: Explanation, job: Job, solution: Solution) -> list[Notice]:
    """With those that were known before the run."""
    return [
        *_far_outside(job, result),
        *job.cautions,
        *as_notices(SCORE, _score_warnings(job, result.score, solution.full)),
        *as_notices("estimates", _sampling_warnings(result)),
        *as_notices("cache", solution.warnings),
    ]


def _far_outside(job: Job, result: Explanation) -> list[Notice]:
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
    oddest = _oddest_column(job, job.explained.start + row)
    names = [oddest] if oddest else result.columns_of(int(values[row].argmax()))
    text = (
        f'Predictions for {counted(count, "row")} fall far outside the range of "{result.target}", '
        f"which distorts the averages and scores. The worst is row {result.row_ids[row]}; look at "
        f"its {quoted(names)}. Correct that cell, leave the column out, or choose the forest, "
        "which stays within the range."
    )
    remedy = Remedy(f"Leave out {quoted(names, 3)}", ticks=dict.fromkeys(names, False))
    return [Notice("far predictions", text, names, [remedy] * (len(names) < len(job.encoders)))]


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
    if not job.scorer.exists or score > USELESS_SCORE:
        return []
    if (ranks := _ranks_classes(job, full)) and score >= 0:
        return []
    guess = "the class frequencies" if job.problem.has_classes else "the mean"
    measure = "Brier skill" if job.problem.has_classes else "R²"
    figure = f"{score:z.2f}" if abs(score) >= 0.005 or score >= 0 else f"{score:.1g}"
    better = "hardly" if score > 0 else "no"
    start = f"The model does {better} better than guessing {guess} ({measure} {figure})."
    if ranks:
        return [f"{start} It puts the rows in a useful order, but its chances are off."]
    why = _why_below_zero(job) if score < 0 else ""
    return [f"{start} {why}The values show what it did, but say little about the target."]


def _why_below_zero(job: Job) -> str:
    request = job.request
    unlike = "from some rows does not hold for the others"
    if request.rows_scored:
        unlike = "from the first table does not hold for these rows"
    elif request.settings.time or request.settings.series:
        unlike = "at one time does not hold at another"
    elif len(groups := request.settings.hold_out_by) == 1 and groups != [COPY_OF]:
        unlike = f"does not hold for a new {quoted(groups)}"
    return f"A score below zero means that what it learnt {unlike}. "


def _ranks_classes(job: Job, full: Floats) -> bool:
    """With a rare class, chances can put rows in a useful order and still score near zero."""
    scorer = job.scorer
    pairs = zip(scorer.truth.T, full[scorer.rows].T, strict=True)
    return job.problem.has_classes and any(
        ranks_better_than_chance(truth, chances, scorer.weights) for truth, chances in pairs
    )


def _sampling_warnings(result: Explanation) -> list[str]:
    if result.exact or (error := result.relative_error) < ROUGH_ERROR:
        return []
    return [
        f"The estimates are rough: a typical standard error is {error:.0%} of a typical value. "
        "Trust only bars longer than their error bars. Refining the run, or fewer features "
        "or groups of them, make the errors smaller."
    ]
