"""SHAP values: one model, trained on everything, with absent features averaged out."""

from dataclasses import replace

import numpy as np

from shapley_core.explanation import Assessment, Explanation
from shapley_core.followups import replay
from shapley_core.presentation.comparison import of_equation
from shapley_core.presentation.warnings import OUTDATED
from shapley_core.request import Notice
from shapley_core.result_kinds import Shap
from shapley_core.support.arrays import some_rows


def fixed_model_values(result: Explanation, row: int | None = None) -> Explanation:
    """SHAP values of one model, trained on every row and feature.

    Parameters
    ----------
    result : a finished run.
    row : a position from 0; by default all rows, or as many as take a second or two.

    Returns
    -------
    A result that the figures take.

    Examples
    --------
    >>> followups.fixed_model_values(result, 3).values.shape
    (1, 4, 1)
    """
    values = _values(result, None if row is None else result.row_index(row))
    if not replay.is_outdated(result):
        return values
    notices = [Notice("outdated", OUTDATED), *values.notices]
    return replace(values, notices=notices, rerun=lambda: replay.up_to_date(result))


def equation(result: Explanation) -> str | None:
    """The fitted line, if the model is least squares."""
    columns = list(replay.job_of(result).encoders.items())
    terms = replay.full_model(result).equation(columns)
    return of_equation(result, terms) if terms else None


@replay.remembered
def _values(result: Explanation, row: int | None) -> Explanation:
    model, n_rows = replay.full_model(result), len(result.data)
    rows = some_rows(n_rows, model.quick_rows or n_rows) if row is None else np.array([row])
    table = replay.encoded(result, rows)
    values, predictions = model.shap_values(table), model(table)
    return replace(
        result.of_rows(rows),
        values=values,
        standard_errors=np.broadcast_to(0.0, values.shape),
        base_values=predictions[0] - values[0].sum(axis=0),
        predictions=predictions,
        assessment=Assessment(result.scores),
        kind=Shap(result.changed, of_subset=result.rows is not None),
    )
