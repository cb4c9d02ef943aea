"""The warnings that can only be given once a run's models are trained."""

from dataclasses import replace

import numpy as np

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.copies import COPY_OF
from shapley_core.data.outcome import target_in
from shapley_core.explanation import SCORE, Assessment, Explanation
from shapley_core.limits import MAX_BUDGET
from shapley_core.presentation.cautions import to_leave_out
from shapley_core.request import Notice, Request, as_notices
from shapley_core.support.words import counted
from shapley_core.theory.scores import CoalitionScores

USELESS_SCORE = 0.02
ROUGH_ERROR = 0.25
OUTDATED = (
    "The models have changed since this run was saved. This answer comes wholly from today's, so "
    "its numbers differ from the saved ones."
)


def with_warnings(result: Explanation, *, ranks_classes: bool) -> Explanation:
    """Add to the warnings that were known before the run.

    `ranks_classes` says that the chances order the rows usefully, as they can for a rare class
    that scores near zero.
    """
    later = [
        *as_notices(SCORE, _poor_score(result, ranks_classes)),
        *as_notices("estimates", _rough_estimates(result)),
    ]
    return replace(result, notices=[*_far_predictions(result), *result.notices, *later])


def without_score(result: Explanation) -> Explanation:
    """Withdraw the score of a run whose scored rows all have the same target, and say why."""
    why = (
        "There is no score: every row that was tested has the same "
        f"{result.request.source.quoted(result.target)}, so there is no variation to account for. "
        "The values show what the models did, unchecked. Test on other rows, or on more."
    )
    return replace(
        result,
        score=np.nan,
        score_error=np.nan,
        drift=0.0,
        assessment=Assessment(CoalitionScores.undefined(len(result.feature_names))),
        notices=[Notice(SCORE, why), *result.notices],
    )


def _far_predictions(result: Explanation) -> list[Notice]:
    """Warn of predictions more than the target's whole range beyond either of its ends.

    A value is an average of differences between predictions, so one of over three ranges shows
    such a prediction too, from a smaller coalition.
    """
    settings = result.request.settings
    target = target_in(result.request.table, settings, result.output_names)
    low, high = np.nanmin(target), np.nanmax(target)
    if result.has_classes or low == high:
        return []
    values = np.abs(result.values[:, :, 0])
    from_middle = np.abs(result.predictions[:, 0] - (low + high) / 2)
    ranges_beyond = np.maximum(2 * from_middle, values.max(axis=1)) / (high - low) / 2 - 0.5
    if not (count := int((ranges_beyond > 1).sum())):
        return []
    row = int(ranges_beyond.argmax())
    names = _most_extreme_column(result, row) or result.columns_of(int(values[row].argmax()))
    named = result.request.source.quoted
    text = (
        f"Predictions for {counted(count, 'row')} fall far outside the range of "
        f"{named(result.target)}, which distorts the averages and scores. The worst is row "
        f"{result.row_ids[row]}; look at its {named(*names)}. Correct that cell, leave the column "
        "out, or choose the forest, which stays within the range."
    )
    return [to_leave_out(result.request, "far predictions", text, names)]


def _most_extreme_column(result: Explanation, row: int) -> list[str]:
    """The column of numbers in which a row lies furthest beyond most others, if there is one."""
    found, furthest, table = [], 1.0, result.request.table
    for name in result.request.settings.columns:
        if kind_of(table[name]) != "category" and table[name].count():
            low, high = np.nanpercentile(to_numbers(table[name]), (5, 95))
            cell = to_numbers(result.data[name].iloc[[row]])[0]
            if high > low and (beyond := max(low - cell, cell - high) / (high - low)) > furthest:
                found, furthest = [name], beyond
    return found


def _poor_score(result: Explanation, ranks_classes: bool) -> list[str]:
    if not (score := result.score) <= USELESS_SCORE or (ranks_classes and score >= 0):
        return []
    guess = "the class frequencies" if result.has_classes else "the mean"
    measure = "Brier skill" if result.has_classes else "R²"
    figure = f"{score:z.2f}" if abs(score) >= 0.005 or score >= 0 else f"{score:.1g}"
    better = "hardly" if score > 0 else "no"
    start = f"The model does {better} better than guessing {guess} ({measure} {figure})."
    if ranks_classes:
        return [f"{start} It puts the rows in a useful order, but its chances are off."]
    why = _why_below_zero(result.request) if score < 0 else ""
    return [f"{start} {why}The values show what it did, but say little about the target."]


def _why_below_zero(request: Request) -> str:
    unlike = "from some rows does not hold for the others"
    if request.rows_scored:
        unlike = "from the first table does not hold for these rows"
    elif request.settings.time or request.settings.series:
        unlike = "at one time does not hold at another"
    elif len(groups := request.settings.hold_out_by) == 1 and groups != [COPY_OF]:
        unlike = f"does not hold for a new {request.source.quoted(*groups)}"
    return f"A score below zero means that what it learnt {unlike}. "


def _rough_estimates(result: Explanation) -> list[str]:
    found, budget = [], result.request.settings.budget or 0
    if not result.exact and budget > MAX_BUDGET:
        found.append(
            f"The budget of {budget:,} coalitions is past the limit, so at most {MAX_BUDGET:,} "
            "were sampled."
        )
    if not result.exact and (error := result.relative_error) >= ROUGH_ERROR:
        found.append(
            f"The estimates are rough: a typical standard error is {error:.0%} of a typical value. "
            "Trust only bars longer than their error bars. Refining the run, or fewer features "
            "or groups of them, make the errors smaller."
        )
    return found
