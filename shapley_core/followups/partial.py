"""Partial dependence: the full model's average prediction as one column is moved."""

import numpy as np
import pandas as pd

from shapley_core.data.columns import DAY, EPOCH, levels_of
from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.followups import replay

GRID_POINTS = 16  # evenly spaced, and as many again at quantiles
MOST_CATEGORIES = 24  # every hour of a day


def partial_dependence(result: Explanation, feature: Choice = None) -> pd.DataFrame:
    """The full model's average prediction as one column is moved.

    Parameters
    ----------
    result : a finished run.
    feature : a name or a position, or one column of a group; by default the most important.

    Returns
    -------
    A frame by the feature's value, with a column for each output. `attrs` holds the number of
    training `rows` that it averages over, and how many of them were `sampled` for that.

    Examples
    --------
    >>> followups.partial_dependence(result, "district")["price"].idxmax()
    'harbour'
    """
    return _curve(result, result.column_index(feature)[1]).copy()


@replay.remembered
def _curve(result: Explanation, name: str) -> pd.DataFrame:
    job, model = replay.job_of(result), replay.full_model(result)
    encoder, position = job.encoders[name], list(job.encoders).index(name)
    known = pd.Series(job.problem.columns[position].train).dropna()
    if known.empty:
        raise ShapleyError(f'"{name}" is blank in every training row, so there is nothing to move.')
    if encoder.levels:
        common = set(known.value_counts().index[:MOST_CATEGORIES])
        codes = dict.fromkeys(encoder.codes[level] for level in levels_of(job.request.table[name]))
        grid = np.array([code for code in codes if code in common], float)
    elif len(grid := np.unique(known)) > 2 * GRID_POINTS:
        steps = np.linspace(0, 1, GRID_POINTS)
        grid = np.union1d(known.quantile(steps), np.interp(steps, [0, 1], grid[[0, -1]]))

    averages = model.partial_dependence(position, grid)
    if encoder.levels:
        index = pd.Index([encoder.level(int(code)) for code in grid])
    else:
        index = EPOCH + pd.Index(grid) * DAY if encoder.kind == "date" else pd.Index(grid)
    curve = pd.DataFrame(averages, index.rename(name), result.output_names)
    curve.attrs = {"rows": len(job.problem.target), "sampled": model.curve_rows(len(grid))}
    return curve
