"""Whether a model still holds: its score on new rows, against that on held-out training rows."""

from dataclasses import replace

import numpy as np

from shapley_core.explanation import Explanation
from shapley_core.followups import replay
from shapley_core.followups.two_sides import TwoSides
from shapley_core.presentation.drift import BIASED, HOLDS, UNCLEAR, WORSE, ScoreChange
from shapley_core.presentation.model_quality import CheckedRows
from shapley_core.refit.game import full_predictions
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.intervals import RETRAINING, margin_of_gap
from shapley_core.theory.measures import varies

FEWEST_ROWS = 5  # in each table, and of each outcome
NOTABLE_FALL = 0.01  # of the score
NOTABLE_BIAS = 0.05  # of the target's deviation
TOLERATED = {"AUC": 0.05, "R²": 0.1}  # the fall that must be ruled out, for a model to hold
STRICTER = 1.15  # turns a 95% margin into one of 97.5%, as the bias is a second test


def score_change(sides: TwoSides) -> ScoreChange | None:
    """Both scores and a verdict; None without a target, or a model that can be trained again."""
    if not sides.result.request.rows_scored or sides.settings.model not in MODELS:
        return None
    result = replay.up_to_date(sides.result)
    (rows, before, guess), n_before = _held_out(result), len(result.request.table)
    predicted, checked = np.full(n_before + len(result.data), np.nan), CheckedRows.rows_of(result)
    predicted[rows] = before[:, sides.output]
    predicted[n_before + checked] = result.predictions[checked, sides.output]
    predicted = predicted[sides.origins]
    sides, predicted = sides.among(~np.isnan(predicted)), predicted[~np.isnan(predicted)]

    scores, influences = [], []
    for side, shares, own_guess in zip(sides.masks, sides.shares, (guess, None), strict=True):
        truth = sides.truth[side]
        fewest = min(truth.sum(), (1 - truth).sum()) if result.has_classes else len(truth)
        if fewest < FEWEST_ROWS or not varies(truth[:, None]):
            return None
        if result.has_classes:
            score, influence = _auc(truth, predicted[side], shares[side])
        else:
            score, influence = _r_squared(truth, predicted[side], shares[side], own_guess)
        scores.append(score)
        influences.append(influence)
    return _judged(sides, sides.truth - predicted, scores, np.hstack(influences))


def _judged(
    sides: TwoSides, errors: Floats, scores: list[float], influences: Floats
) -> ScoreChange:
    by_row = np.column_stack([RETRAINING * influences, STRICTER * errors, np.square(errors)])
    margin, bias_margin, loss_margin = margin_of_gap(by_row, sides.shares, sides.clusters).tolist()
    (old_bias, bias), (old_loss, loss) = (sides.shares @ e for e in (errors, np.square(errors)))
    bias_margin = max(bias_margin, NOTABLE_BIAS * float(sides.truth.std()))
    measure, change = "AUC" if sides.result.has_classes else "R²", scores[1] - scores[0]
    if -change > max(margin, NOTABLE_FALL):
        verdict = WORSE
    elif min(abs(bias), abs(bias - old_bias)) > bias_margin:
        verdict = BIASED
    else:
        verdict = HOLDS if change - margin > -TOLERATED[measure] else UNCLEAR
    actual = float(sides.shares[1] @ sides.truth)
    return ScoreChange(
        measure=measure,
        before=scores[0],
        after=scores[1],
        low=change - margin,
        high=change + margin,
        predicted=actual - float(bias),
        actual=actual,
        bias_margin=bias_margin,
        errs_more=bool(loss - old_loss > loss_margin),
        verdict=verdict,
    )


@replay.remembered
def _held_out(result: Explanation) -> tuple[Ints, Floats, float]:
    """The training rows that a run without new rows scores, their predictions, and its guess."""
    request = replace(result.request, rows=None, rows_scored=False, has_repeats=False)
    if request.settings.evaluation == "in-sample":
        request = request.changed(evaluation="held-out")
    first = replace(result, request=request)
    job, resources = replay.job_of(first), replay.resources_for(result, None)
    predictions, scored = full_predictions(replay.tuned_model(first), resources), job.scorer.rows
    return job.queried[scored], predictions[scored], float(job.scorer.guess[0])


def _r_squared(
    truth: Floats, predicted: Floats, shares: Floats, guess: float | None
) -> tuple[float, Floats]:
    """R², and how each row moves it."""
    errors = np.square(truth - predicted)
    spreads = np.square(truth - (shares @ truth if guess is None else guess))
    missed = (shares @ errors) / (shares @ spreads)
    return float(1 - missed), (missed * spreads - errors) / (shares @ spreads)


def _auc(truth: Floats, chances: Floats, shares: Floats) -> tuple[float, Floats]:
    """The AUC, and how each row moves it, from DeLong's placements."""
    ranks, rate = np.unique(chances, return_inverse=True)[1], shares @ truth
    inside, outside = (
        np.bincount(ranks, shares * own / (shares @ own)) for own in (truth, 1 - truth)
    )
    beaten, above = outside.cumsum() - outside / 2, 1 - inside.cumsum() + inside / 2
    auc = inside @ beaten
    return float(auc), np.where(
        truth > 0, (beaten[ranks] - auc) / rate, (above[ranks] - auc) / (1 - rate)
    )
