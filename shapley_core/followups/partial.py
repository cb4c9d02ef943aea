"""Partial dependence: the full model's average prediction as one column is moved."""

import numpy as np
import pandas as pd

from shapley_core.data.columns import DAY, EPOCH
from shapley_core.errors import ShapleyError
from shapley_core.followups import replay
from shapley_core.refit.models.linear.fit import GramFit
from shapley_core.result import Choice, Result

BACKGROUND_ROWS = 150
GRID_POINTS = 16  # evenly spaced, and as many again at quantiles
MOST_CATEGORIES = 20


def partial_dependence(result: Result, feature: Choice = None) -> pd.DataFrame:
    """By the feature's value, the average prediction of each output."""
    return _curve(result, result.feature_index(feature)).copy()


@replay.remembered
def _curve(result: Result, feature: int) -> pd.DataFrame:
    name, *others = result.columns_of(feature)
    if others:
        raise ShapleyError("A group of columns has no single value to move. Choose one column.")
    study, model = replay.job_of(result).study, replay.full_model(result)
    encoder, position = study.encoders[name], list(study.encoders).index(name)
    known = pd.Series(study.problem.columns[position].train).dropna()
    if known.empty:
        raise ShapleyError(f'"{name}" is blank in every training row, so there is nothing to move.')
    if encoder.levels:
        grid = np.sort(known.value_counts().index[:MOST_CATEGORIES])
    elif len(grid := np.unique(known)) > 2 * GRID_POINTS:
        steps = np.linspace(0, 1, GRID_POINTS)
        grid = np.union1d(known.quantile(steps), np.interp(steps, [0, 1], grid[[0, -1]]))

    background = study.problem.training_sample(1 if isinstance(model, GramFit) else BACKGROUND_ROWS)
    table = np.tile(background, (len(grid), 1))
    table[:, position] = grid.repeat(len(background))
    if isinstance(model, GramFit):  # the other effects average to zero over all training rows
        averages = model.intercept + model.effects(table)[:, [feature]]
    else:
        averages = model(table).reshape(len(grid), len(background), -1).mean(axis=1)
    if encoder.levels:
        index = pd.Index([encoder.level(int(code)) for code in grid])
    else:
        index = EPOCH + pd.Index(grid) * DAY if encoder.kind == "date" else pd.Index(grid)
    return pd.DataFrame(averages, index.rename(name), result.output_names)
