"""How the model sees two segments of the rows. It needs no training."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from shapley_core.explanation import Explanation
from shapley_core.followups.clusters import clusters_of, effective_shares, few_events_allowance
from shapley_core.presentation.sides import averages_of
from shapley_core.result_kinds import Gap
from shapley_core.theory.intervals import NORMAL_95, margin_of_gap


def gap(
    result: Explanation, a: ArrayLike, b: ArrayLike, *, names: tuple[str, str] = ("A", "B")
) -> Explanation:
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
    weights = result.weights_or_ones
    everyone = np.array([mask * weights / (mask @ weights) for mask in masks])
    known = everyone * ~np.isnan(result.truth[:, 0])
    with np.errstate(invalid="ignore"):
        known /= known.sum(axis=1, keepdims=True)
    truth, clusters = np.nan_to_num(result.truth), clusters_of(result.data, result.request.settings)
    actual, predicted = known @ truth, known @ result.predictions
    actual_margin = margin_of_gap(truth, known, clusters)
    missed = truth - result.predictions
    error_margin, shift = margin_of_gap(missed, known, clusters), np.zeros_like(actual_margin)
    for output, chances in enumerate(result.predictions.T if result.has_classes else ()):
        shift[output], extra = few_events_allowance(truth[:, output], known, clusters)
        actual_margin[output] = np.hypot(actual_margin[output], extra)
        # Few events can all be missing by chance, so the error has at least the predicted variance.
        first, second = effective_shares(missed[:, output], known, clusters)
        variance = np.square(second - first) @ np.maximum(chances * (1 - chances), 0)
        error_margin[output] = np.maximum(error_margin[output], NORMAL_95 * np.sqrt(variance))
    columns = list(map(result.column_of, range(len(result.feature_names))))
    names_of = [getattr(column, "name", None) for column in columns]
    forms = [(result.request.clock_of(name), result.request.unit_of(name)) for name in names_of]
    labels = [
        [
            averages_of(c, everyone, own, *form)
            for c, own, form in zip(columns, values, forms, strict=True)
        ]
        for values in result.values.T
    ]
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
        kind=Gap(result.kind, names, actual, predicted, labels, actual_margin, shift, error_margin),
    )
