"""How the model sees two segments of the rows. It needs no training."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from shapley_core.data import roles
from shapley_core.data.columns import DAY, EPOCH, kind_of, level_name, to_numbers
from shapley_core.presentation import numbers
from shapley_core.presentation.units import percent
from shapley_core.refit.scoring import blocks_of
from shapley_core.request import Settings
from shapley_core.result import Gap, Result
from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.intervals import COVERAGE, NORMAL_95


def gap(
    result: Result, a: ArrayLike, b: ArrayLike, *, names: tuple[str, str] = ("A", "B")
) -> Result:
    """From one segment's average prediction to another's, feature by feature.

    It shows what the model relies on. For why two sides differ, see `decompose`.

    Parameters
    ----------
    result : a finished run.
    a, b : true or false for each explained row.
    names : what the figure calls the two.

    Returns
    -------
    A one-row result for `plots.waterfall`. Its base value is the mean prediction of `a`, its
    prediction that of `b`, and each value is the feature's mean in `b` less its mean in `a`.

    Examples
    --------
    >>> harbour = result.data["district"] == "harbour"
    >>> followups.gap(result, ~harbour, harbour).to_frame().iloc[0].idxmax()
    'district'
    """
    masks = result.checked_mask(a), result.checked_mask(b)
    weights = np.ones(len(result.data)) if result.weights is None else result.weights
    everyone = np.array([mask * weights / (mask @ weights) for mask in masks])
    known = everyone * ~np.isnan(result.truth[:, 0])
    with np.errstate(invalid="ignore"):
        known /= known.sum(axis=1, keepdims=True)
    truth, clusters = np.nan_to_num(result.truth), clusters_of(result.data, result.request.settings)
    actual, predicted = known @ truth, known @ result.predictions
    actual_margin = margin_of_gap(truth, known, clusters)
    error_margin = margin_of_gap(truth - result.predictions, known, clusters)
    if result.has_classes:
        actual_margin = np.hypot(actual_margin, few_events_margin(actual, known))
        variances = np.square(known[1] - known[0]) @ (result.predictions * (1 - result.predictions))
        error_margin = np.maximum(error_margin, NORMAL_95 * np.sqrt(np.maximum(variances, 0)))
    columns = map(result.column_of, range(len(result.feature_names)))
    labels = [typical(column, everyone) for column in columns]
    # Estimates for different rows can err together, so their errors are not taken to cancel.
    errors = np.tensordot(np.abs(everyone[1] - everyone[0]), result.standard_errors, axes=1)
    return replace(
        result,
        values=np.tensordot(everyone[1] - everyone[0], result.values, axes=1)[None],
        standard_errors=errors[None],
        base_values=everyone[0] @ result.predictions,
        predictions=everyone[1:] @ result.predictions,
        data=result.data.iloc[:0].reindex([0]),
        rows=None,
        kind=Gap(result.kind, names, actual, predicted, labels, actual_margin, error_margin),
    )


def clusters_of(data: pd.DataFrame, settings: Settings) -> list[Ints]:
    """How rows come and go together in another sample: by group, by time, or alone."""
    found = []
    if settings.hold_out_by and set(settings.hold_out_by) <= set(data):
        found.append(roles.group_codes([[data[name]] for name in settings.hold_out_by]))
    if settings.time in data:
        found.append(blocks_of(len(data), None, to_numbers(data[settings.time]))[1])
    return found or [np.arange(len(data))]


def few_events_margin(means: Floats, shares: Floats) -> Floats:
    """What Agresti and Caffo's interval adds for two proportions. At 0%, rows show no spread."""
    sizes = 1 / np.square(shares).sum(axis=1, keepdims=True)
    nudged = (means * sizes + 1) / (sizes + 2)
    extra = nudged * (1 - nudged) / (sizes + 2) - means * (1 - means) / sizes
    return NORMAL_95 * np.sqrt(np.maximum(extra, 0).sum(axis=0))


def margin_of_gap(by_row: Floats, shares: Floats, clusters: list[Ints]) -> Floats:
    """Cluster-robust, for a difference of two means. NaN where a side is one row or cluster."""
    first, second = (of[:, None] * (by_row - of @ by_row) for of in shares)
    margins = []
    for cluster in clusters:
        n = min(len(np.unique(cluster[of > 0])) for of in shares)
        sums = np.array([np.bincount(cluster, of_output) for of_output in (second - first).T])
        factor = (
            scipy.special.stdtrit(n - 1, (1 + COVERAGE) / 2) * np.sqrt(n / (n - 1))
            if n > 1
            else np.nan
        )
        margins.append(factor * np.linalg.norm(sums, axis=1))
    return np.max(margins, axis=0)


def typical(column: pd.Series | None, shares: Floats) -> str:
    """A number's two averages, or the two shares of the level that the second side has more of."""
    if column is None:
        return ""
    if kind_of(column) == "category":
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        first, second = (np.bincount(codes, of) for of in shares)
        level = int((second - first).argmax())
        name = numbers.MISSING if pd.isna(levels[level]) else level_name(levels[level])
        return f" = {name}: {percent(round(first[level], 9))} → {percent(round(second[level], 9))}"
    values, said = to_numbers(column), []
    for of in shares * ~np.isnan(values):
        mean = of @ np.nan_to_num(values) / of.sum() if of.any() else np.nan
        is_date = kind_of(column) == "date" and of.any()
        spread = float(np.nanstd(values)) if of.any() else 0
        said.append(
            str((EPOCH + mean * DAY).date()) if is_date else numbers.figure(mean, 2, beside=spread)
        )
    return f": {said[0]} → {said[1]}"
